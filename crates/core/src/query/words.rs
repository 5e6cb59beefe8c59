//! A query over tables in plain words.

use super::calendar::calendar;
use super::condition::{duration, number, time_of_day};
use super::datalog::variable;
use crate::{
    Aggregate, Atom, Bound, Coding, Condition, Edge, Join, Measure, Query, Reference, Schema, Step,
    Test, Var,
};

impl Query {
    /// What the query says of an entity: "has at least 3 trans rows, through account, in the last
    /// 90 days with balance < 1,000". Over facts, this is the body of its [rule](Self::rule).
    pub fn describe(&self, schema: &Schema) -> String {
        if self.atoms.is_empty() {
            "always".into()
        } else if schema.is_facts() {
            self.body()
        } else {
            Words(schema).conjunction(&self.folded(), "; and ")
        }
    }
}

#[derive(Clone, Copy)]
struct Words<'a>(&'a Schema);

impl<'a> Words<'a> {
    fn conjunction(self, query: &Query, and: &str) -> String {
        if query.head.len() > 1 || query.atoms.iter().any(|atom| atom.vars() != query.head) {
            return self.with_variables(query);
        }
        let simple = query.atoms.iter().all(|a| matches!(a, Atom::Condition(..)));
        let clauses: Vec<_> = query
            .atoms
            .iter()
            .filter_map(|atom| self.clause_among(atom, query))
            .collect();
        clauses.join(if simple { " and " } else { and })
    }

    fn is_time_of_day(self, condition: &Condition) -> bool {
        let table = self.0.table(&condition.table);
        let column = table.and_then(|table| table.column(&condition.column));
        column.is_some_and(|column| column.coding == Coding::TimeOfDay)
    }

    fn is_delayed(self, condition: &Condition) -> bool {
        let column = self
            .0
            .table(&condition.table)
            .and_then(|t| t.column(&condition.column));
        column.is_some_and(|column| column.known_at.is_some())
    }

    /// One test of one row.
    fn clause(self, atom: &Atom) -> String {
        match atom {
            Atom::Relation(name, _) => format!("is in {name}"),
            Atom::Condition(_, condition) => match (&condition.test, self.is_delayed(condition)) {
                (Test::Null, true) => format!("has no {} yet", condition.column),
                (Test::NotNull, true) => format!("has its {} already", condition.column),
                (Test::AtLeast(hours), _) if self.is_time_of_day(condition) => {
                    format!("{} >= {}", condition.column, time_of_day(*hours))
                }
                (Test::Below(hours), _) if self.is_time_of_day(condition) => {
                    format!("{} < {}", condition.column, time_of_day(*hours))
                }
                (test, _) => format!("{} {test}", condition.column),
            },
            Atom::Aggregate(_, aggregate) => self.aggregate(aggregate),
        }
    }

    /// The same, but two bounds that leave one count are said once, at the lower.
    fn clause_among(self, atom: &Atom, query: &Query) -> Option<String> {
        let Atom::Aggregate(
            var,
            own @ Aggregate {
                measure: Measure::Count,
                ..
            },
        ) = atom
        else {
            return Some(self.clause(atom));
        };
        let has = |bound| {
            query.atoms.contains(&Atom::Aggregate(
                *var,
                Aggregate {
                    bound,
                    ..own.clone()
                },
            ))
        };
        match own.bound {
            Bound::Below(count) if has(Bound::AtLeast(count - 1.0)) => None,
            Bound::AtLeast(count) if has(Bound::Below(count + 1.0)) => {
                let (count, noun) = (
                    count.ceil(),
                    if count.ceil() == 1.0 { " row" } else { " rows" },
                );
                Some(format!(
                    "has exactly {} {}",
                    number(count),
                    self.rows(&own.path, noun)
                ))
            }
            _ => Some(self.clause(atom)),
        }
    }

    /// Cycles and tuples need names for their rows.
    fn with_variables(self, query: &Query) -> String {
        let mut vars: Vec<Var> = Vec::new();
        for &var in query
            .head
            .iter()
            .chain(query.atoms.iter().flat_map(Atom::vars))
        {
            vars.extend((!vars.contains(&var)).then_some(var));
        }
        let name = |var: &Var| variable(vars.iter().position(|v| v == var).unwrap_or(0));
        let names = |vars: &[Var]| vars.iter().map(name).collect::<Vec<_>>().join(", ");
        let clause = |atom: &Atom| match atom {
            Atom::Relation(relation, args) => match (self.0.join(relation), &args[..]) {
                (Some(Join::ForeignKey(table, key)), [child, parent]) => {
                    let (child, parent, by) = (name(child), name(parent), key.columns.join("+"));
                    let (from, to) = (&table.name, &key.table);
                    format!("{from} {child} refers to {to} {parent} by {by}")
                }
                _ => format!("{relation} links ({})", names(args)),
            },
            _ => format!("for {}, {}", names(atom.vars()), self.clause(atom)),
        };
        let clauses: Vec<_> = query.atoms.iter().map(clause).collect();
        format!("as {}: {}", names(&query.head), clauses.join("; and "))
    }

    fn aggregate(self, aggregate: &Aggregate) -> String {
        let (path, bound) = (&aggregate.path[..], aggregate.bound);
        let (side, threshold) = match bound {
            Bound::AtLeast(threshold) => ("at least", threshold),
            Bound::Below(threshold) => ("less than", threshold),
        };
        let single = path.iter().all(|step| self.is_to_one(step));
        let owner = || match path {
            [] => String::new(),
            _ if single => format!(" of its {}", self.rows(path, "")),
            _ => format!(" of its {}", self.rows(path, " rows")),
        };
        let statistic = |name: &str, column: &str| {
            format!(
                "the {name} {column}{} is {side} {}",
                owner(),
                number(threshold)
            )
        };
        match &aggregate.measure {
            Measure::Count => self.count(path, bound, single),
            Measure::Share(query) => {
                let part = match bound {
                    Bound::AtLeast(1.0) => "all".into(),
                    Bound::Below(1.0) => "not all".into(),
                    _ => format!("{side} {}%", number((threshold * 1e8).round() / 1e6)),
                };
                format!("{part}{} {}", owner(), self.predicate(query, "have", "are"))
            }
            Measure::Sum(column) => statistic("summed", column),
            Measure::Mean(column) => statistic("mean", column),
            Measure::Min(column) => statistic("lowest", column),
            Measure::Max(column) => statistic("highest", column),
            Measure::Calendar(part) => calendar(*part, bound),
            Measure::Recency(column) => {
                let age = duration(threshold.abs(), self.0.counts_steps());
                let end = path.last().and_then(|step| self.ends(&step.edges[0]));
                let dates = |(_, to)| {
                    self.0
                        .table(to)
                        .is_some_and(|t| t.time.as_ref() == Some(column))
                };
                let ahead = |article: &str| {
                    let distance = match (bound, threshold == 0.0) {
                        (Bound::AtLeast(_), true) => "not after the cutoff".into(),
                        (Bound::Below(_), true) => "after the cutoff".into(),
                        (Bound::AtLeast(_), false) => format!("at most {age} ahead"),
                        (Bound::Below(_), false) => format!("more than {age} ahead"),
                    };
                    format!("{article} {column}{} is {distance}", owner())
                };
                match single {
                    true if threshold <= 0.0 => ahead("the"),
                    false if threshold <= 0.0 => ahead("the latest"),
                    true => format!("the {column}{} is {side} {age} ago", owner()),
                    false if end.is_some_and(dates) => {
                        format!("its latest {} is {side} {age} old", self.rows(path, " row"))
                    }
                    false => format!("the latest {column}{} is {side} {age} ago", owner()),
                }
            }
        }
    }

    fn count(self, path: &[Step], bound: Bound, single: bool) -> String {
        let plain = |step: &Step| step.window.is_none() && step.filter.is_none();
        if let (Some((last, before)), true, Bound::AtLeast(1.0)) =
            (path.split_last(), single, bound)
            && let (Some(filter), None) = (&last.filter, last.window)
            && before.iter().all(plain)
        {
            let owners: Vec<_> = path.iter().map(|step| self.table(step, "")).collect();
            return format!(
                "its {} {}",
                owners.join("'s "),
                self.predicate(filter, "has", "is")
            );
        }
        let (amount, noun) = match bound {
            Bound::AtLeast(1.0) => ("some".into(), " row"),
            Bound::Below(1.0) => ("no".into(), " row"),
            Bound::AtLeast(count) => (format!("at least {}", number(count)), " rows"),
            Bound::Below(count) => (format!("fewer than {}", number(count)), " rows"),
        };
        format!("has {amount} {}", self.rows(path, noun))
    }

    /// "trans rows, through account, in the last 90 days with balance < 1,000".
    fn rows(self, path: &[Step], noun: &str) -> String {
        let Some((last, before)) = path.split_last() else {
            return format!("own{noun}");
        };
        let mut text = self.table(last, noun);
        let tests = self.tests(last);
        if !before.is_empty() {
            let stop = |step: &Step| self.table(step, "") + &self.tests(step);
            let stops: Vec<_> = before.iter().map(stop).collect();
            text += &match &tests[..] {
                "" => format!(" through {}", stops.join(" then ")),
                _ => format!(", through {},", stops.join(" then ")),
            };
        }
        text + &tests
    }

    fn tests(self, step: &Step) -> String {
        let window = step.window.map(|window| {
            let length = duration(window as f64, self.0.counts_steps());
            format!(
                " in the last {}",
                length.strip_prefix("1 ").unwrap_or(&length)
            )
        });
        let filter = step.filter.iter().filter(|query| !query.atoms.is_empty());
        window
            .into_iter()
            .chain(filter.map(|query| self.such_that(query)))
            .collect()
    }

    /// Conditions come first and need no brackets, but anything nested does.
    fn such_that(self, query: &Query) -> String {
        let own = |atom: &&Atom| query.head.len() == 1 && atom.vars() == query.head;
        if !query.atoms.iter().all(|atom| own(&atom)) {
            return format!(" such that ({})", self.with_variables(query));
        }
        let (mut conditions, mut nested) = (Vec::new(), Vec::new());
        for atom in &query.atoms {
            match atom {
                Atom::Condition(_, condition @ Condition { column, test, .. }) => {
                    conditions.push(match test {
                        Test::Null if self.is_delayed(condition) => format!("no {column} yet"),
                        Test::Null => format!("no {column}"),
                        Test::NotNull => format!("any {column}"),
                        _ => self.clause(atom),
                    })
                }
                _ => nested.extend(self.clause_among(atom, query)),
            }
        }
        let with = (!conditions.is_empty()).then(|| format!(" with {}", conditions.join(" and ")));
        let rest = match &nested[..] {
            [] => String::new(),
            [only] if only.starts_with("its ") && !only.contains(['(', ';']) => {
                format!(" whose {}", &only[4..])
            }
            _ if nested.iter().all(|clause| clause.starts_with("has ")) => {
                let had: Vec<_> = nested.iter().map(|clause| &clause[4..]).collect();
                match had[..] {
                    [only] => format!(" having {only}"),
                    _ => format!(" having ({})", had.join("; and ")),
                }
            }
            _ => format!(" such that ({})", nested.join("; and ")),
        };
        with.unwrap_or_default() + &rest
    }

    fn predicate(self, query: &Query, has: &str, is: &str) -> String {
        let clauses = self.such_that(query);
        let plain = query
            .atoms
            .iter()
            .all(|atom| matches!(atom, Atom::Condition(..)));
        match clauses.strip_prefix(if plain { " with " } else { " having " }) {
            Some(had) => format!("{has} {had}"),
            _ if is == "is" => format!("is one{clauses}"),
            _ => format!("are ones{clauses}"),
        }
    }

    /// The tables that an edge leaves and reaches.
    fn ends(self, edge: &Edge) -> Option<(&'a str, &'a str)> {
        let tables = self.0.join(&edge.relation)?.tables();
        Some((*tables.get(edge.from)?, *tables.get(edge.to)?))
    }

    fn is_to_one(self, step: &Step) -> bool {
        matches!(&step.edges[..], [edge]
            if edge.from == 0 && matches!(self.0.join(&edge.relation), Some(Join::ForeignKey(..))))
    }

    /// The table that a step reaches, and by which key if there is a choice.
    fn table(self, step: &Step, noun: &str) -> String {
        let Some((from, to)) = step.edges.first().and_then(|edge| self.ends(edge)) else {
            let names: Vec<_> = step.edges.iter().map(|edge| &*edge.relation).collect();
            return names.join(" or ") + noun;
        };
        let between = |join: &Join| join.tables().contains(&from) && join.tables().contains(&to);
        if from != to && self.0.joins().filter(between).count() == 1 && step.edges[0].arity == 2 {
            return format!("{to}{noun}");
        }
        let ways: Vec<_> = step.edges.iter().map(|edge| self.way(edge)).collect();
        match &step.edges[..] {
            [a, b] if a.relation == b.relation && (a.from, a.to) == (b.to, b.from) => {
                format!("{to}{noun} via {} either way", a.relation)
            }
            [edge] if self.is_bond(edge) => {
                let reversed = if edge.from == 0 { "" } else { " reversed" };
                format!("{to}{noun} via {}{reversed}", edge.relation)
            }
            _ => format!("{to}{noun} ({})", ways.join(" or ")),
        }
    }

    /// Whether it is a link whose two ends are only numbered, so that their names say nothing.
    fn is_bond(self, edge: &Edge) -> bool {
        let stem = |end: &Reference| {
            end.columns
                .concat()
                .replace(|c: char| c.is_ascii_digit(), "")
        };
        matches!(self.0.join(&edge.relation), Some(Join::Link(table))
            if matches!(&table.references[..], [a, b] if stem(a) == stem(b)))
    }

    fn way(self, edge: &Edge) -> String {
        match self.0.join(&edge.relation) {
            Some(Join::ForeignKey(_, key)) if edge.from == 0 => key.columns.join("+"),
            Some(Join::ForeignKey(_, key)) => format!("by {}", key.columns.join("+")),
            Some(Join::Link(table)) if edge.to < table.references.len() => {
                let columns = table.references[edge.to].columns.join("+");
                format!("as {}.{columns}", table.name)
            }
            _ => format!("by {}", edge.relation),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;

    #[test]
    fn neighbours_read_plainly() {
        let mut bond = Table::new("bond");
        bond.link = true;
        bond.references = ["atom1", "atom2"]
            .map(|end| Reference::new(vec![end.into()], "atom"))
            .into();
        let schema = Schema {
            tables: vec![Table::new("atom"), bond],
            ..Schema::default()
        };
        let count = |from: usize, filter: &[Atom], bound| {
            let mut step = Step::new(vec![Edge::new("bond", 2, from, 1 - from)]);
            step.filter = (!filter.is_empty()).then(|| Query::unary(filter.to_vec()));
            Atom::Aggregate(0, Aggregate::new(vec![step], Measure::Count, bound))
        };
        let two = [Bound::Below(3.0), Bound::AtLeast(2.0)].map(|bound| count(0, &[], bound));
        let query = Query::unary(vec![count(1, &two, Bound::AtLeast(1.0)), two[0].clone()]);
        assert_eq!(
            query.describe(&schema),
            "has some atom row via bond reversed having exactly 2 atom rows via bond; \
             and has fewer than 3 atom rows via bond"
        );
    }
}
