//! The matches of a clause, by backtracking.

use std::rc::Rc;

use relsep_core::{BitSet, Budget, Element, NULL, Relation, Stop, Tuples};

use super::clause::{Clause, Literal, Slot, Var};
use super::world::World;

/// The steps between two looks at the budget.
const BATCH: u64 = 1 << 15;

/// A relation that gives more tuples than this for a value is a hub, and waits for the others.
const HUB: usize = 16;
const PROBES: usize = 4;

pub(super) struct Matcher<'a> {
    world: &'a World<'a>,
    /// In the order of matching, with the number there of each variable of the given clause.
    clause: Rc<Clause>,
    numbers: Vec<Var>,
    /// For each literal, the number of variables that have values before it.
    known: Vec<usize>,
    /// Where the parts end that share no variable but the head's.
    ends: Vec<usize>,
    values: Vec<Element>,
    budget: &'a Budget,
    steps: u64,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(world: &'a World<'a>, clause: &Clause, budget: &'a Budget) -> Self {
        let toll = |literal: &Literal, numbers: &[Option<Var>]| match literal {
            Literal::Holds(relation, args) => {
                let given = (0..args.len()).filter(|&at| numbers[args[at]].is_some());
                let fan_outs = given.map(|at| fan_out(world.relation(*relation), at));
                fan_outs.min().unwrap_or(0).max(HUB)
            }
            _ => 0,
        };
        let (clause, numbers) = Clause::ordered(clause.arity, clause.literals.clone(), toll);
        let vars = Vec::from_iter(clause.literals.iter().map(Literal::vars));
        let mut known = vec![clause.arity];
        for (at, own) in vars.iter().enumerate() {
            known.push(own.iter().map(|var| var + 1).fold(known[at], usize::max));
        }
        let is_end = |&end: &usize| {
            let mut later = vars[end..].iter().flatten();
            !later.any(|var| (clause.arity..known[end]).contains(var))
        };
        Self {
            ends: (1..=vars.len()).filter(is_end).collect(),
            values: vec![NULL; clause.vars],
            steps: 200 * vars.len() as u64,
            world,
            clause: Rc::new(clause),
            numbers: numbers.into_iter().flatten().collect(),
            known,
            budget,
        }
    }

    /// Those of the `tuples` in `among` that the clause accepts.
    pub(super) fn accepted(mut self, tuples: &Tuples, among: &BitSet) -> Result<BitSet, Stop> {
        let mut accepted = BitSet::empty(tuples.len());
        for at in among.iter() {
            if self.accepts(tuples.get(at))? {
                accepted.insert(at);
            }
        }
        self.finish(accepted)
    }

    /// Whether it accepts none of them.
    pub(super) fn rejects(mut self, tuples: &Tuples, among: &BitSet) -> Result<bool, Stop> {
        for at in among.iter() {
            if self.accepts(tuples.get(at))? {
                return self.finish(false);
            }
        }
        self.finish(true)
    }

    /// Appends the values of the variables in up to `most` matches.
    pub(super) fn list(
        &mut self,
        tuple: &[Element],
        most: usize,
        cells: &mut Vec<Element>,
    ) -> Result<(), Stop> {
        self.values[..tuple.len()].copy_from_slice(tuple);
        let full = cells.len() + most * self.values.len();
        let (clause, numbers) = (self.clause.clone(), self.numbers.clone());
        let mut note = |values: &[Element]| {
            cells.extend(numbers.iter().map(|&var| values[var]));
            cells.len() >= full
        };
        (self.matches(&clause.literals, 0, &mut note)).map(drop)
    }

    pub(super) fn finish<T>(self, result: T) -> Result<T, Stop> {
        self.budget.spend(self.steps).map(|()| result)
    }

    fn accepts(&mut self, tuple: &[Element]) -> Result<bool, Stop> {
        self.values[..tuple.len()].copy_from_slice(tuple);
        let (clause, mut start) = (self.clause.clone(), 0);
        for part in 0..self.ends.len() {
            if !self.matches(&clause.literals[..self.ends[part]], start, &mut |_| true)? {
                return Ok(false);
            }
            start = self.ends[part];
        }
        Ok(true)
    }

    /// Calls `found` with each match of the `literals` from `at` on until it says true.
    fn matches(
        &mut self,
        literals: &[Literal],
        at: usize,
        found: &mut impl FnMut(&[Element]) -> bool,
    ) -> Result<bool, Stop> {
        self.steps += 8;
        if self.steps >= BATCH {
            self.budget.spend(std::mem::take(&mut self.steps))?;
        }
        if at == literals.len() {
            return Ok(found(&self.values));
        }
        let (world, values) = (self.world, &self.values);
        let holds = match literals[at] {
            Literal::Holds(relation, ref args) if args.len() == 1 => {
                world.marks(values[args[0]]).contains(&(relation as u32))
            }
            Literal::Holds(relation, ref args) => {
                let (relation, known) = (world.relation(relation), self.known[at]);
                let given = args.iter().map(|&var| (var < known).then(|| values[var]));
                for &index in candidates(relation, given) {
                    self.steps += 2;
                    let (tuple, mut next) = (relation.tuples().get(index as usize), known);
                    let fits = args.iter().zip(tuple).all(|(&var, &element)| {
                        if var == next {
                            (self.values[var], next) = (element, next + 1);
                        }
                        self.values[var] == element
                    });
                    if fits && self.matches(literals, at + 1, found)? {
                        return Ok(true);
                    }
                }
                false
            }
            Literal::Lacks(relation, ref slots) => {
                let given = slots.iter().map(|slot| match *slot {
                    Slot::Var(var) => Some(values[var]),
                    Slot::Constant(element) => Some(element),
                    Slot::Any => None,
                });
                let relation = world.relation(relation);
                let listed = candidates(relation, given.clone());
                self.steps += 2 * listed.len() as u64;
                !listed.iter().any(|&index| {
                    let mut pairs = given.clone().zip(relation.tuples().get(index as usize));
                    pairs.all(|(wanted, &element)| wanted.is_none_or(|it| it == element))
                })
            }
            Literal::Is(var, element) => values[var] == element,
            Literal::IsNot(var, element) => values[var] != element,
            Literal::AtLeast(var, cut) => world.db.number(values[var]) >= cut,
            Literal::Below(var, cut) => world.db.number(values[var]) < cut,
            Literal::Same(a, b) => values[a] == values[b],
            Literal::Compare(how, a, b) => {
                how.holds([values[a], values[b]], |element| world.db.number(element))
            }
        };
        Ok(holds && self.matches(literals, at + 1, found)?)
    }
}

/// About how many tuples share the value that one has `at` a position.
fn fan_out(relation: &Relation, at: usize) -> usize {
    let tuples = relation.tuples();
    let probes = tuples.iter().step_by(tuples.len() / PROBES + 1);
    probes
        .map(|it| relation.matches(at, it[at]).len())
        .sum::<usize>()
        / PROBES
}

/// The tuples that have the rarest of the `given` elements.
#[inline]
fn candidates(relation: &Relation, given: impl Iterator<Item = Option<Element>>) -> &[u32] {
    let lists = given
        .enumerate()
        .filter_map(|(at, it)| Some(relation.matches(at, it?)));
    lists.min_by_key(|list| list.len()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use relsep_core::{Examples, Facts};

    use super::*;
    use crate::Options;

    #[test]
    fn the_order_of_matching_changes_no_match() {
        let (mut rng, budget, mut moved) = (fastrand::Rng::with_seed(1), Budget::default(), 0);
        let mut facts = Facts::default();
        // Many tuples of the first relation share their second element.
        for (name, ends) in [("r", 2), ("s", 60)] {
            for from in 0..60 {
                facts.add(name, &[from, rng.u8(..ends)].map(|it| format!("e{it}")));
            }
        }
        let db = facts.build();
        let examples = Examples::binary(Tuples::new(1, (0..60).collect()), |at| at < 30);
        let (db, examples) = super::super::typed(&db, &examples).unwrap();
        let world = World::new(&db, &Options::default());
        for _ in 0..100 {
            let atom = |_| Literal::Holds(rng.usize(..2), vec![rng.usize(..4), rng.usize(..4)]);
            let clause = Clause::new(1, (0..4).map(atom));
            let mut matcher = Matcher::new(&world, &clause, &budget);
            moved += usize::from(*matcher.clause != clause);
            for tuple in examples.tuples().iter().step_by(7) {
                let mut expected = vec![tuple.to_vec()];
                for literal in &clause.literals {
                    let Literal::Holds(relation, args) = literal else {
                        unreachable!()
                    };
                    let joined = |mut row: Vec<Element>, tuple: &[Element]| {
                        for (&var, &element) in args.iter().zip(tuple) {
                            row.extend((var == row.len()).then_some(element));
                            (row[var] == element).then_some(())?;
                        }
                        Some(row)
                    };
                    let tuples = || world.relation(*relation).tuples().iter();
                    let pairs = expected
                        .iter()
                        .flat_map(|row| tuples().map(move |it| (row, it)));
                    expected = pairs
                        .filter_map(|(row, it)| joined(row.clone(), it))
                        .collect();
                }
                let mut cells = Vec::new();
                matcher.list(tuple, 1 << 20, &mut cells).unwrap();
                let mut found = Vec::from_iter(cells.chunks(clause.vars));
                found.sort_unstable();
                expected.sort_unstable();
                assert_eq!(found, expected, "{clause:?}");
                assert_eq!(matcher.accepts(tuple), Ok(!expected.is_empty()));
            }
        }
        assert!(moved > 0);
    }
}
