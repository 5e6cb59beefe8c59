//! Measures and tests in words. Each may hold the other, so they share this file.

use super::nouns::{self, either, one, plural, value};
use super::paths::{self, is_to_one};
use super::range::Scale;
use crate::query::datalog::variable;
use crate::query::numbers::{duration, number};
use crate::{
    Aggregate, Atom, Bound, Coding, Column, Condition, DAY, Join, Kind, Measure, Quantity, Query,
    Schema, Step, Test, Var,
};

impl Query {
    /// What the query says of an entity: "has 3 or more trans with balance under 1,000 in the last
    /// 90 days". Over facts, this is the body of its [rule](Self::rule).
    pub fn describe(&self, schema: &Schema) -> String {
        if self.atoms.is_empty() {
            "always".into()
        } else if schema.is_facts() {
            self.body()
        } else {
            let own = schema.entities.first().map(String::as_str);
            Words { schema, depth: 0 }.statement(&self.folded(), own)
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub(super) schema: &'a Schema,
    /// How many filters this is inside of.
    pub(super) depth: usize,
}

/// An atom, with the bounds that it and a twin put on one number.
type Bounded<'q> = (&'q Atom, Option<f64>, Option<f64>);

impl<'a> Words<'a> {
    pub(super) fn column(self, table: Option<&str>, name: &str) -> Option<&'a Column> {
        self.schema.table(table?)?.column(name)
    }

    /// The clauses of a query about a row of the table `own`.
    fn statement(self, query: &Query, own: Option<&str>) -> String {
        if query.head.len() > 1 || query.atoms.iter().any(|atom| atom.vars() != query.head) {
            return self.with_variables(query);
        }
        let clauses = Vec::from_iter(
            bounded(&query.atoms)
                .into_iter()
                .map(|it| self.clause(it, own)),
        );
        clauses.join(", and ")
    }

    fn clause(self, (atom, from, below): Bounded, own: Option<&str>) -> String {
        let Atom::Aggregate(_, aggregate @ Aggregate { path, measure, .. }) = atom else {
            return match atom {
                Atom::Condition(_, condition) => {
                    let (name, test) = self.condition(condition, from, below);
                    let verb = if let Test::Mentions(_) = condition.test {
                        "mentions"
                    } else {
                        "is"
                    };
                    format!("{name} {verb} {test}")
                }
                Atom::Relation(name, _) => format!("is in {name}"),
                _ => String::new(),
            };
        };
        if let Some(query) = aggregate.negated() {
            return format!("it is not so that {}", self.statement(query, own));
        } else if let Some(tests) = self.of_parent(aggregate) {
            let owner = paths::owner(self.schema, path);
            let clause = |it: Bounded| match (it.0, self.clause(it, paths::end(self.schema, path)))
            {
                (Atom::Aggregate(_, it), text) if it.measure == Measure::Count => {
                    format!("its {owner} {text}")
                }
                (_, text) => format!("{owner}'s {text}"),
            };
            return Vec::from_iter(bounded(tests).into_iter().map(clause)).join(", and ");
        } else if *measure == Measure::Count {
            return format!("has {}", self.counted(path, from, below));
        }
        let (name, scale) = self.measure(
            path,
            measure,
            own,
            &Vec::from_iter(from.into_iter().chain(below)),
        );
        format!("{name} is {}", scale.range(from, below))
    }

    /// The tests on the one row that an aggregate asks for, if that is all it does.
    fn of_parent(self, aggregate: &Aggregate) -> Option<&[Atom]> {
        let (last, before) = aggregate.path.split_last()?;
        let filter = last
            .filter
            .as_ref()
            .filter(|query| query.atoms.iter().all(|atom| atom.vars() == query.head))?;
        let is_plain = before.iter().all(|step| step.filter.is_none())
            && aggregate.path.iter().all(|step| step.window.is_none());
        (aggregate.is_exists()
            && is_plain
            && is_to_one(self.schema, &aggregate.path)
            && !filter.atoms.is_empty())
        .then_some(&filter.atoms)
    }

    /// "a ticket", "no orders", "3 or more orders".
    fn counted(self, path: &[Step], from: Option<f64>, below: Option<f64>) -> String {
        let (least, most) = (
            from.map_or(0.0, f64::ceil),
            below.map(|end| end.ceil() - 1.0),
        );
        match (self.listed(path), most) {
            (Some(values), None) if least == 1.0 => return values,
            (Some(values), Some(0.0)) => return format!("no {values}"),
            _ => {}
        }
        let rows = |count: f64| self.rows(path, count != 1.0);
        match most {
            None if least == 1.0 => one(&rows(1.0)),
            None if self.depth > 0 => format!("{}+ {}", number(least), rows(least)),
            None => format!("{} or more {}", number(least), rows(least)),
            Some(0.0) => format!("no {}", rows(1.0)),
            Some(most) if most == least => format!("exactly {} {}", number(most), rows(most)),
            Some(most) if from.is_none() => format!("at most {} {}", number(most), rows(most)),
            Some(most) => format!("{} to {} {}", number(least), number(most), rows(most)),
        }
    }

    /// The column, and what it must be.
    fn condition(
        self,
        condition: &Condition,
        from: Option<f64>,
        below: Option<f64>,
    ) -> (String, String) {
        let (table, column) = (Some(&*condition.table), &condition.column);
        let is_delayed = self
            .column(table, column)
            .is_some_and(|it| it.known_at.is_some());
        let test = match &condition.test {
            Test::In(names) => either(names.iter().map(|name| value(name))),
            Test::NotIn(names) => format!(
                "other than {}",
                either(names.iter().map(|name| value(name)))
            ),
            Test::Mentions(words) => either(words.iter().map(|word| format!("\"{word}\""))),
            Test::Null if is_delayed => "not yet known".into(),
            Test::Null => "missing".into(),
            Test::NotNull => "known".into(),
            _ => self.scale(table, column).range(from, below),
        };
        (nouns::column(self.schema, table, column), test)
    }

    pub(super) fn scale(self, table: Option<&str>, column: &str) -> Scale {
        match self.column(table, column) {
            Some(column) if column.kind == Kind::Time => Scale::Instant,
            Some(column) if column.coding == Coding::TimeOfDay => Scale::TimeOfDay,
            Some(column) if column.spelling.whole && nouns::is_year(&column.name) => Scale::Year,
            Some(column) if column.spelling.whole => Scale::Whole(false),
            _ => Scale::Plain,
        }
    }

    /// "trans with balance under 1,000 in the last 90 days".
    fn rows(self, path: &[Step], many: bool) -> String {
        self.rows_with(path, many, "") + &self.window(path)
    }

    /// The same without the window, and with `more` after its tests.
    fn rows_with(self, path: &[Step], many: bool, more: &str) -> String {
        let (mut noun, which) = paths::rows(self.schema, path, many);
        let (table, inner) = (
            paths::end(self.schema, path),
            Self {
                depth: self.depth + 1,
                ..self
            },
        );
        let mut filter = path.last().and_then(|step| step.filter.clone());
        // In a pattern of like things, each goes by its kind: "c atoms with 2+ element-8 neighbours".
        let kind = |atom: &Atom| {
            let Atom::Condition(
                _,
                Condition {
                    test: Test::In(names),
                    column,
                    ..
                },
            ) = atom
            else {
                return None;
            };
            match (&names[..], self.schema.table(table?)?.columns.len()) {
                ([name], 1) if name.chars().all(char::is_alphabetic) => Some(name.clone()),
                ([name], 1) if name.chars().all(|it| it.is_ascii_digit()) => Some(format!(
                    "{}-{name}",
                    nouns::column(self.schema, table, column)
                )),
                _ => None,
            }
        };
        if let Some(atoms) = filter.as_mut().map(|query| &mut query.atoms)
            && (self.depth > 0 || atoms.len() > 1)
            && let Some((at, kind)) = (0..atoms.len()).find_map(|at| Some((at, kind(&atoms[at])?)))
        {
            atoms.remove(at);
            noun = format!("{kind} {noun}");
        }
        let tests = filter.map_or(String::new(), |query| inner.tests(&query, table));
        let on_the_way = (0..path.len().saturating_sub(1)).filter_map(|at| {
            path[at]
                .filter
                .as_ref()
                .map(|_| format!(" via {}", inner.rows_with(&path[at..=at], true, "")))
        });
        let way = String::from_iter(on_the_way);
        match (tests.as_str(), self.depth) {
            ("", _) => format!("{noun}{which}{way}{more}"),
            (_, 1) if self.has_plain_tests(path) => format!("{noun}{which}{way} ({tests}){more}"),
            (_, 1) => format!("{noun}{which}{way} (with {tests}){more}"),
            _ if more.is_empty() => format!("{noun}{which}{way} with {tests}"),
            _ => format!("{noun}{which}{way} with {tests}, those{more}"),
        }
    }

    /// Whether the rows at the end need only have some values.
    fn has_plain_tests(self, path: &[Step]) -> bool {
        let mut atoms = path
            .last()
            .into_iter()
            .flat_map(|step| &step.filter)
            .flat_map(|it| &it.atoms);
        atoms.all(|atom| matches!(atom, Atom::Condition(..)))
    }

    /// "tag red or blue", if the path leads to a mere list of values and asks for some of them.
    fn listed(self, path: &[Step]) -> Option<String> {
        let ([step], table) = (path, self.schema.table(paths::end(self.schema, path)?)?) else {
            return None;
        };
        let is_list =
            table.key.is_empty() && table.references.len() == 1 && table.columns.len() == 1;
        match &step.filter.as_ref()?.atoms[..] {
            [
                atom @ Atom::Condition(
                    _,
                    Condition {
                        test: Test::In(_), ..
                    },
                ),
            ] if is_list => Some(self.test((atom, None, None), Some(&table.name), "")),
            _ => None,
        }
    }

    fn window(self, path: &[Step]) -> String {
        let Some(window) = path.iter().filter_map(|step| step.window).min() else {
            return String::new();
        };
        let length = match (window / DAY, self.schema.counts_steps()) {
            (365, false) if window % DAY == 0 => "year".into(),
            (days @ 730.., false) if days % 365 == 0 => format!("{} years", days / 365),
            (_, false) if window == DAY => "24 hours".into(),
            (_, steps) => duration(window as f64, steps),
        };
        format!(
            " in the last {}",
            length.strip_prefix("1 ").unwrap_or(&length)
        )
    }

    /// What follows "with", for a row of the table `own`. Conditions come first.
    fn tests(self, query: &Query, own: Option<&str>) -> String {
        if query.head.len() > 1 || query.atoms.iter().any(|atom| atom.vars() != query.head) {
            return format!("this pattern, {}", self.with_variables(query));
        }
        let mut atoms = bounded(&query.atoms);
        atoms.sort_by_key(|it| !matches!(it.0, Atom::Condition(..)));
        Vec::from_iter(atoms.into_iter().map(|it| self.test(it, own, ""))).join(" and ")
    }

    fn test(self, (atom, from, below): Bounded, own: Option<&str>, owner: &str) -> String {
        match atom {
            Atom::Relation(name, _) => format!("{owner}{name}"),
            // Only facts have these, and they are told as rules.
            Atom::Not(..) | Atom::Compare(..) => String::new(),
            Atom::Condition(_, condition) => {
                let (name, test) = self.condition(condition, from, below);
                // `status.status` is named once.
                let name = if name.starts_with(owner.trim_end()) {
                    name
                } else {
                    format!("{owner}{name}")
                };
                match &condition.test {
                    Test::Null if test == "missing" => format!("no {name}"),
                    Test::Null => format!("no {name} yet"),
                    Test::Mentions(_) => format!("{name} mentioning {test}"),
                    // Values such as `word12` name their column.
                    Test::In(values)
                        if values
                            .iter()
                            .all(|it| it.len() > name.len() && it.starts_with(&name)) =>
                    {
                        test
                    }
                    _ => format!("{name} {test}"),
                }
            }
            Atom::Aggregate(_, aggregate @ Aggregate { path, measure, .. }) => {
                let is_simple =
                    |tests: &&[Atom]| tests.iter().all(|atom| matches!(atom, Atom::Condition(..)));
                if let Some(tests) = self.of_parent(aggregate).filter(is_simple) {
                    let (owner, table) = (
                        paths::owner(self.schema, path) + " ",
                        paths::end(self.schema, path),
                    );
                    Vec::from_iter(
                        bounded(tests)
                            .into_iter()
                            .map(|it| self.test(it, table, &owner)),
                    )
                    .join(" and ")
                } else if *measure == Measure::Count {
                    self.counted(path, from, below)
                } else {
                    let (name, scale) = self.measure(
                        path,
                        measure,
                        own,
                        &Vec::from_iter(from.into_iter().chain(below)),
                    );
                    format!("{name} {}", scale.range(from, below))
                }
            }
        }
    }

    /// The name of a measure of a row of the table `own`, and how numbers such as its `cuts` are read.
    pub(super) fn measure(
        self,
        path: &[Step],
        measure: &Measure,
        own: Option<&str>,
        cuts: &[f64],
    ) -> (String, Scale) {
        let (schema, single) = (self.schema, is_to_one(self.schema, path));
        let table = paths::end(schema, path).or(own);
        let name = measure
            .column()
            .map_or(String::new(), |column| nouns::column(schema, table, column));
        let scale = measure
            .column()
            .map_or(Scale::Plain, |column| self.scale(table, column));
        let statistic = |kind: &str| match path {
            _ if single => self.attribute(path, &name),
            // With a window, a column that no other table has needs no table.
            [.., last]
                if last.filter.is_none()
                    && !self.window(path).is_empty()
                    && self.tells_table(path, measure) =>
            {
                format!("{kind} {name}{}", self.window(path))
            }
            _ => format!("{kind} {name} of {}", self.rows(path, true)),
        };
        let fractional = if scale == Scale::TimeOfDay {
            scale
        } else {
            Scale::Plain
        };
        let part = |it: &Quantity| self.measure(&it.path, &it.measure, own, &[]).0;
        match measure {
            Measure::Count => (
                format!("number of {}", self.rows(path, true)),
                Scale::Whole(true),
            ),
            Measure::Share(query) => {
                let tests = format!(
                    " with {}",
                    Self {
                        depth: self.depth + 1,
                        ..self
                    }
                    .tests(query, table)
                );
                (
                    format!(
                        "share of {}{}",
                        self.rows_with(path, true, &tests),
                        self.window(path)
                    ),
                    Scale::Share,
                )
            }
            Measure::Sum(_) => (
                statistic(if name.to_lowercase().contains("total") {
                    "summed"
                } else {
                    "total"
                }),
                scale,
            ),
            Measure::Mean(_) => (statistic("mean"), fractional),
            Measure::Min(_) => (statistic("lowest"), scale),
            Measure::Max(_) => (statistic("highest"), scale),
            Measure::Last(_, 1) => (
                format!("{name} on the latest {}", self.rows(path, false)),
                fractional,
            ),
            Measure::Last(_, rows) => (
                format!("mean {name} of the last {rows} {}", self.rows(path, true)),
                fractional,
            ),
            Measure::Distinct(_) => (
                format!(
                    "number of different {} among {}",
                    plural(&name),
                    self.rows(path, true)
                ),
                Scale::Whole(true),
            ),
            Measure::Length(_) => (
                format!("length of {}", statistic("the longest")),
                Scale::Whole(false),
            ),
            Measure::Calendar(part) => (
                format!("{} of the cutoff", part.name()),
                Scale::Calendar(*part),
            ),
            Measure::Recency(column) | Measure::Tenure(column) => {
                let scale = Scale::of_age(cuts, schema.counts_steps());
                let end = if let Measure::Recency(_) = measure {
                    "latest"
                } else {
                    "first"
                };
                let (unit, side) = match scale {
                    Scale::Age(unit, length) => (
                        unit.to_lowercase(),
                        if length < 0.0 { "until" } else { "since" },
                    ),
                    _ => ("time".into(), "since"),
                };
                let dates =
                    table.and_then(|table| schema.table(table)?.time.as_ref()) == Some(column);
                let is_birth = ["birth", "born", "dob"]
                    .iter()
                    .any(|word| name.to_lowercase().contains(word));
                let name = match single {
                    true if is_birth && unit == "years" => self.attribute(path, "age in years"),
                    true => format!("{unit} {side} {}", self.attribute(path, &name)),
                    false if dates => format!("{unit} {side} the {end} {}", self.rows(path, false)),
                    false => format!(
                        "{unit} {side} the {end} {name} of {}",
                        self.rows(path, true)
                    ),
                };
                (name, scale)
            }
            Measure::Ratio(parts) | Measure::Difference(parts) => {
                let [first, mut second] = [&parts[0], &parts[1]].map(part);
                if parts[0].measure == parts[1].measure
                    && is_same_way(&parts[0].path, &parts[1].path)
                {
                    second = self
                        .window(&parts[1].path)
                        .strip_prefix(' ')
                        .unwrap_or("in all")
                        .into();
                }
                let sign = if let Measure::Ratio(_) = measure {
                    "/"
                } else {
                    "minus"
                };
                (format!("{first} {sign} {second}"), Scale::Plain)
            }
        }
    }

    /// Whether the column of a measure leaves no doubt of its rows.
    fn tells_table(self, path: &[Step], measure: &Measure) -> bool {
        let owners = (self.schema.tables.iter()).filter(|table| {
            measure
                .column()
                .is_some_and(|it| table.column(it).is_some())
        });
        owners.count() == 1 && paths::is_only(self.schema, path)
    }

    /// A column of the one row that `path` leads to.
    pub(super) fn attribute(self, path: &[Step], name: &str) -> String {
        match self.rows(path, false) {
            _ if path.is_empty() => name.into(),
            owner if name.starts_with(&owner) => name.into(),
            owner => format!("{name} of the {owner}"),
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
        let names = |vars: &[Var]| vars.iter().map(name).collect::<Vec<_>>().join(",");
        let clause = |it: Bounded| match it.0 {
            Atom::Relation(relation, args) => match (self.schema.join(relation), &args[..]) {
                (Some(Join::ForeignKey(table, key)), [child, parent]) => {
                    let (noun, role) = (
                        nouns::singular(self.schema, &table.name),
                        nouns::role(&key.columns),
                    );
                    format!("{noun} {} has {role} {}", name(child), name(parent))
                }
                _ => format!("{}({})", nouns::spaced(relation), names(args)),
            },
            atom => {
                let at = query.head.iter().position(|var| [*var] == atom.vars());
                let own = at
                    .and_then(|at| self.schema.entities.get(at))
                    .filter(|_| self.depth == 0);
                match (names(atom.vars()), self.clause(it, own.map(String::as_str))) {
                    (var, text) if text.starts_with("has ") || text.starts_with("is ") => {
                        format!("{var} {text}")
                    }
                    (var, text) => {
                        format!("{var}'s {}", text.strip_prefix("its ").unwrap_or(&text))
                    }
                }
            }
        };
        let clauses = Vec::from_iter(bounded(&query.atoms).into_iter().map(clause));
        format!("for {}: {}", names(&query.head), clauses.join("; "))
    }
}

/// The atoms, with a lower and an upper bound on one number as one.
fn bounded(atoms: &[Atom]) -> Vec<Bounded<'_>> {
    let mut all: Vec<Bounded> = Vec::new();
    for atom in atoms {
        let (from, below) = match atom {
            Atom::Condition(_, it) => match it.test {
                Test::AtLeast(cut) => (Some(cut), None),
                Test::Below(cut) => (None, Some(cut)),
                Test::Since(time) => (Some(time as f64), None),
                Test::Before(time) => (None, Some(time as f64)),
                _ => (None, None),
            },
            Atom::Aggregate(_, it) => match it.bound {
                Bound::AtLeast(cut) => (Some(cut), None),
                Bound::Below(cut) => (None, Some(cut)),
            },
            _ => (None, None),
        };
        let is_twin = |old: &&mut Bounded| {
            let is_same = match (old.0, atom) {
                (Atom::Condition(a, x), Atom::Condition(b, y)) => {
                    (a, &x.table, &x.column) == (b, &y.table, &y.column)
                }
                (Atom::Aggregate(a, x), Atom::Aggregate(b, y)) => {
                    (a, &x.path, &x.measure) == (b, &y.path, &y.measure)
                }
                _ => false,
            };
            is_same
                && from.is_some() != below.is_some()
                && (old.1.is_some(), old.2.is_some()) == (below.is_some(), from.is_some())
        };
        match all.iter_mut().find(is_twin) {
            Some(old) => (old.1, old.2) = (old.1.or(from), old.2.or(below)),
            None => all.push((atom, from, below)),
        }
    }
    all
}

/// Whether two paths differ in their windows alone.
fn is_same_way(a: &[Step], b: &[Step]) -> bool {
    let way = |step: &Step| (step.edges.clone(), step.filter.clone());
    a.iter().map(way).eq(b.iter().map(way))
}
