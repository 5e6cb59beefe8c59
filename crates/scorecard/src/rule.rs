//! The rows that a rule passes, and the query that it stands for.

use std::sync::Arc;

use relsep_core::{
    Aggregate, Atom, Attribute, BitSet, Bound, Condition, Kind, Measure, Position, Quantity, Query,
    Step, Subject, Test, Var,
};

use crate::column::{Cells, Column, Literal, Rule, Source, Split};
use crate::cuts::Unit;

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.column, &other.column) && self.split == other.split
    }
}

impl Literal {
    pub(crate) fn new(column: &Arc<Column>, split: Split) -> Self {
        let column = column.clone();
        Self { column, split }
    }

    pub(crate) fn rows(&self) -> BitSet {
        match (&self.column.cells, &self.split) {
            (Cells::Ordered { bins, .. }, Split::AtLeast(cut)) => {
                BitSet::from_bytes(bins, cut + 2..=u8::MAX)
            }
            (Cells::Ordered { bins, .. }, Split::Below(cut)) => {
                BitSet::from_bytes(bins, 1..=cut + 1)
            }
            (Cells::Ordered { bins, .. }, Split::Bin(bin)) => BitSet::from_bytes(bins, *bin..=*bin),
            (Cells::Category { codes, .. }, Split::Bin(_)) => with_codes(codes, |code| code == 0),
            (Cells::Category { codes, .. }, Split::Not(other)) => {
                with_codes(codes, |code| code != 0 && code != *other)
            }
            (Cells::Category { codes, names }, Split::In(listed)) => match listed[..] {
                [only] => with_codes(codes, |code| code == only),
                _ => {
                    let mut passes = vec![false; names.len() + 1];
                    listed.iter().for_each(|&code| passes[code as usize] = true);
                    with_codes(codes, |code| passes[code as usize])
                }
            },
            _ => unreachable!("a test fits the kind of its column"),
        }
    }

    /// The test that passes the other rows with a value, if a query can say that.
    pub(crate) fn opposite(&self) -> Option<Self> {
        let split = match &self.split {
            _ if self.column.monotone => return None,
            Split::AtLeast(cut) => Split::Below(*cut),
            Split::Below(cut) => Split::AtLeast(*cut),
            Split::Not(code) => Split::In(vec![*code]),
            Split::In(codes) if codes.len() == 1 => Split::Not(codes[0]),
            Split::In(_) | Split::Bin(_) => return None,
        };
        Some(Self::new(&self.column, split))
    }

    fn bound(&self) -> Bound {
        match (&self.column.cells, &self.split) {
            (Cells::Ordered { cuts, .. }, Split::AtLeast(c)) => Bound::AtLeast(cuts[*c as usize]),
            (Cells::Ordered { cuts, .. }, Split::Below(c)) => Bound::Below(cuts[*c as usize]),
            _ => unreachable!("only a cut is a bound"),
        }
    }

    fn test(&self) -> Test {
        match &self.column.cells {
            Cells::Category { names, .. } => {
                let name = |&code: &u32| names[code as usize - 1].clone();
                match &self.split {
                    Split::In(codes) => Test::In(codes.iter().map(name).collect()),
                    Split::Not(code) if names.len() == 2 => Test::In(vec![name(&(3 - code))]),
                    Split::Not(code) => Test::NotIn(vec![name(code)]),
                    _ => unreachable!("a category has no cuts"),
                }
            }
            Cells::Ordered { unit, .. } => match (self.bound(), unit) {
                (Bound::AtLeast(time), Unit::Instant) => Test::Since(time as i64),
                (Bound::Below(time), Unit::Instant) => Test::Before(time as i64),
                (Bound::AtLeast(number), _) => Test::AtLeast(number),
                (Bound::Below(number), _) => Test::Below(number),
            },
        }
    }

    fn add_to(&self, query: &mut Query) {
        let Column { path, source, .. } = &*self.column;
        let condition = |table: &str, column: &str, test| {
            let condition = Condition::new(table, column, test);
            move |var| Atom::Condition(var, condition)
        };
        if let Some(cycle) = &path.cycle {
            let mut clause = Query::clone(cycle);
            let tests = source.filter().into_iter().flat_map(|rule| &rule.0);
            tests.for_each(|test| test.add_to(&mut clause));
            return conjoin(query, &clause);
        }
        let atoms = &mut query.atoms;
        match source {
            Source::Value(table, column) => nest(
                atoms,
                path.var,
                &path.steps,
                condition(table, column, self.test()),
            ),
            Source::Missing(table, column) => {
                let missing = matches!(self.split, Split::AtLeast(_));
                let test = if missing { Test::Null } else { Test::NotNull };
                nest(atoms, path.var, &path.steps, condition(table, column, test))
            }
            Source::Member(relation) => {
                let member = |var| Atom::Relation(relation.clone(), vec![var]);
                nest(atoms, path.var, &path.steps, member)
            }
            Source::Mentions(table, column, words, _) => nest(
                atoms,
                path.var,
                &path.steps,
                condition(table, column, Test::Mentions(words.clone())),
            ),
            Source::Clause(clause) => conjoin(query, clause),
            _ => atoms.push(Atom::Aggregate(
                path.var,
                self.column.quantity().within(self.bound()),
            )),
        }
    }
}

impl Column {
    /// What its line asks of tuples of that length.
    pub(crate) fn subject(&self, arity: usize) -> Subject {
        let position = Position {
            at: self.path.var,
            of: arity as Var,
        };
        let (table, column) = match &self.source {
            Source::Value(table, column) => (table, column),
            Source::Given(line, _) => return line.subject.clone(),
            _ => return Subject::Quantity(position, self.quantity()),
        };
        let kind = match self.cells {
            Cells::Category { .. } => Kind::Category,
            Cells::Ordered {
                unit: Unit::Instant,
                ..
            } => Kind::Time,
            Cells::Ordered { .. } => Kind::Number,
        };
        let (path, table, column) = (self.path.steps.clone(), table.clone(), column.clone());
        Subject::Attribute(
            position,
            Attribute {
                path,
                table,
                column,
                kind,
            },
        )
    }

    /// The number that it holds.
    pub(crate) fn quantity(&self) -> Quantity {
        let both = |parts: &[Arc<Self>; 2]| Box::new([0, 1].map(|at| parts[at].quantity()));
        let measure = match &self.source {
            Source::Share(rule) => Measure::Share(rule.query(1)),
            Source::Sum(column) => Measure::Sum(column.clone()),
            Source::Mean(column) => Measure::Mean(column.clone()),
            Source::Min(column) => Measure::Min(column.clone()),
            Source::Max(column) | Source::Value(_, column) => Measure::Max(column.clone()),
            Source::Last(column, times) => Measure::Last(column.clone(), *times),
            Source::Distinct(column) => Measure::Distinct(column.clone()),
            Source::Length(column) => Measure::Length(column.clone()),
            Source::Recency(column, _) => Measure::Recency(column.clone()),
            Source::Tenure(column) => Measure::Tenure(column.clone()),
            Source::Calendar(part) => Measure::Calendar(*part),
            Source::Ratio(parts) => Measure::Ratio(both(parts)),
            Source::Difference(parts) => Measure::Difference(both(parts)),
            _ => Measure::Count,
        };
        let mut steps = self.path.steps.clone();
        if let Some(at) = self.path.dated {
            steps[at].window = self.window;
        }
        if let Some(last) = steps
            .last_mut()
            .filter(|_| !matches!(measure, Measure::Share(_)))
        {
            last.filter = self.source.filter().map(|rule| rule.query(1));
        }
        Quantity::new(steps, measure)
    }
}

/// The rows whose code passes, by way of bytes, as that vectorises.
fn with_codes(codes: &[u32], passes: impl Fn(u32) -> bool) -> BitSet {
    let flags: Vec<u8> = codes.iter().map(|&code| u8::from(passes(code))).collect();
    BitSet::from_bytes(&flags, 1..=1)
}

/// Adds a test on the one row that `steps` lead to, sharing the joins with other tests on it.
fn nest(atoms: &mut Vec<Atom>, var: Var, steps: &[Step], test: impl FnOnce(Var) -> Atom) {
    if steps.is_empty() {
        return atoms.push(test(var));
    }
    let same = |a: &Aggregate| {
        a.is_exists()
            && a.path
                .iter()
                .map(|s| &s.edges)
                .eq(steps.iter().map(|s| &s.edges))
    };
    for atom in atoms.iter_mut() {
        if let Atom::Aggregate(at, aggregate) = atom
            && *at == var
            && same(aggregate)
            && let Some(filter) = &mut aggregate.path[steps.len() - 1].filter
        {
            return filter.atoms.push(test(0));
        }
    }
    let mut path = steps.to_vec();
    path[steps.len() - 1].filter = Some(Query::unary(vec![test(0)]));
    atoms.push(Atom::Aggregate(var, Aggregate::exists(path)));
}

/// Adds the atoms of a clause, with its own variables kept apart from those in use.
fn conjoin(query: &mut Query, clause: &Query) {
    let arity = query.head.len() as Var;
    let used = query.atoms.iter().flat_map(Atom::vars).chain(&query.head);
    let shift = used.max().map_or(0, |last| last + 1 - arity);
    let rename = |&var: &Var| if var < arity { var } else { var + shift };
    query
        .atoms
        .extend(clause.atoms.iter().map(|atom| match atom {
            Atom::Relation(name, args) => {
                Atom::Relation(name.clone(), args.iter().map(rename).collect())
            }
            Atom::Condition(var, condition) => Atom::Condition(rename(var), condition.clone()),
            Atom::Aggregate(var, aggregate) => Atom::Aggregate(rename(var), aggregate.clone()),
            _ => unreachable!("the search makes no other atom"),
        }));
}

impl Rule {
    pub(crate) fn and(&self, literal: Literal) -> Self {
        Self(self.0.iter().cloned().chain([literal]).collect())
    }

    pub(crate) fn without(&self, index: usize) -> Self {
        let mut rule = self.clone();
        rule.0.remove(index);
        rule
    }

    /// The rule with a test left out, a threshold moved, or a category dropped from a list.
    pub(crate) fn neighbours(&self) -> Vec<Self> {
        let mut rules = Vec::new();
        for (at, literal) in self.0.iter().enumerate() {
            rules.extend((self.0.len() > 1).then(|| self.without(at)));
            let moved = |cut: u8, side: fn(u8) -> Split, cuts: usize| {
                let near = [-3, -1, 1, 3].map(|by| cut.wrapping_add_signed(by));
                let known = near.into_iter().filter(|&cut| (cut as usize) < cuts);
                known.map(side).collect()
            };
            let splits = match (&literal.split, &literal.column.cells) {
                (Split::AtLeast(cut), Cells::Ordered { cuts, .. }) => {
                    moved(*cut, Split::AtLeast, cuts.len())
                }
                (Split::Below(cut), Cells::Ordered { cuts, .. }) => {
                    moved(*cut, Split::Below, cuts.len())
                }
                (Split::In(codes), _) if codes.len() > 1 => {
                    let without = |at| Split::In([&codes[..at], &codes[at + 1..]].concat());
                    (0..codes.len()).map(without).collect()
                }
                _ => Vec::new(),
            };
            for split in splits {
                let mut near = self.clone();
                near.0[at].split = split;
                rules.push(near);
            }
        }
        rules
    }

    /// Whether it tests just the columns that `other` does.
    pub(crate) fn shares_columns(&self, other: &Self) -> bool {
        let is_shared = |own: &Literal| other.0.iter().any(|it| it.column.is_same(&own.column));
        self.0.len() == other.0.len() && self.0.iter().all(is_shared)
    }

    /// Whether it compares no rounded number, so that its [`rows`](Self::rows) are exactly its query's.
    pub(crate) fn is_discrete(&self) -> bool {
        self.0.iter().all(
            |Literal { column, .. }| match (&column.source, &column.cells) {
                (Source::Count(filter), Cells::Ordered { cuts, .. }) => {
                    filter.is_discrete()
                        && cuts
                            .iter()
                            .all(|&cut| cut < f64::from(1 << f32::MANTISSA_DIGITS))
                }
                (
                    Source::Missing(..)
                    | Source::Member(_)
                    | Source::Clause(_)
                    | Source::Mentions(..),
                    _,
                ) => true,
                (_, cells) => matches!(cells, Cells::Category { .. }),
            },
        )
    }

    /// The rows that pass, of `len`.
    pub(crate) fn rows(&self, len: usize) -> BitSet {
        let both = |mut a: BitSet, b: BitSet| {
            a.intersect_with(&b);
            a
        };
        let rows = self.0.iter().map(Literal::rows).reduce(both);
        rows.unwrap_or_else(|| BitSet::full(len))
    }

    /// The query about tuples of that length. Short tests come first, as that reads best.
    pub(crate) fn query(&self, arity: usize) -> Query {
        let mut query = Query::new((0..arity as Var).collect(), Vec::new());
        let mut literals: Vec<&Literal> = self.0.iter().collect();
        literals.sort_by_key(|literal| literal.column.atoms);
        literals
            .iter()
            .for_each(|literal| literal.add_to(&mut query));
        query
    }
}
