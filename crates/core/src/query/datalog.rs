//! A query as a Datalog rule, with aggregates in the style of answer set programming.

use hashbrown::HashMap;

use super::numbers::{duration, number};
use crate::datalog::{atom as symbol, constant};
use crate::{Aggregate, Atom, Attribute, Bound, Edge, Measure, Quantity, Query, Schema, Step, Var};

impl Query {
    /// The query as a rule: `q(X) :- entity(X), edge(X,Y), red(Y).`
    ///
    /// A condition reads `amount(Y) >= 500`, and an aggregate `#count{Y: edge(X,Y)} >= 3`.
    pub fn rule(&self) -> String {
        self.rule_over(&Schema::default())
    }

    /// The same, with time in steps if that is how `schema` counts it.
    pub fn rule_over(&self, schema: &Schema) -> String {
        let steps = schema.counts_steps();
        let (head, mut body) = Printer { named: 0, steps }.whole(self);
        body.insert(0, format!("entity({head})"));
        format!("q({head}) :- {}.", body.join(", "))
    }

    /// The atoms of the [rule](Self::rule) alone.
    pub(crate) fn body(&self) -> String {
        Printer::default().whole(self).1.join(", ")
    }
}

impl Quantity {
    /// As it stands in a rule, about that position of a tuple: `#count{Y: edge(X,Y)}`.
    pub(crate) fn term(&self, at: Var, arity: Var) -> String {
        let mut printer = Printer::after(arity);
        let (body, end) = printer.walk(&self.path, variable(at as usize), true);
        printer.term(&self.measure, body, end)
    }
}

impl Attribute {
    /// A constant that facts lead to from that position of a tuple: `Y in weight(X,Y)`.
    pub(crate) fn term(&self, at: Var, arity: Var) -> String {
        let mut printer = Printer::after(arity);
        match printer.walk(&self.path, variable(at as usize), true) {
            (body, end) if body.is_empty() => end,
            (body, end) => format!("{end} in {}", body.join(", ")),
        }
    }
}

#[derive(Default)]
struct Printer {
    named: usize,
    steps: bool,
}

impl Printer {
    /// With the first variables taken by a head.
    fn after(arity: Var) -> Self {
        Self {
            named: arity as usize,
            steps: false,
        }
    }

    fn fresh(&mut self) -> String {
        self.named += 1;
        variable(self.named - 1)
    }

    fn whole(&mut self, query: &Query) -> (String, Vec<String>) {
        let mut names = HashMap::new();
        let head = self.list(&query.head, &mut names);
        (head, self.atoms(query, names))
    }

    fn list(&mut self, vars: &[Var], names: &mut HashMap<Var, String>) -> String {
        let name = |var: &Var| names.entry(*var).or_insert_with(|| self.fresh()).clone();
        vars.iter().map(name).collect::<Vec<_>>().join(",")
    }

    fn atoms(&mut self, query: &Query, mut names: HashMap<Var, String>) -> Vec<String> {
        let mut body = Vec::new();
        for atom in &query.atoms {
            for &var in atom.vars() {
                if let Some(name) = pinned(query, var) {
                    names.entry(var).or_insert(name);
                }
            }
            let args = self.list(atom.vars(), &mut names);
            match atom {
                Atom::Condition(_, c) if c.constant().is_some_and(|it| constant(it) == args) => {}
                Atom::Condition(_, c) if c.is_on_constant() => body.push(c.about(&args)),
                Atom::Not(vars, inner) => {
                    let mut own = HashMap::new();
                    for &var in inner.atoms.iter().flat_map(Atom::vars) {
                        let uses = inner.atoms.iter().flat_map(Atom::vars);
                        if uses.filter(|&&other| other == var).count() == 1 {
                            own.insert(var, "_".into());
                        }
                    }
                    let outer = vars.iter().map(|var| names[var].clone());
                    own.extend(inner.head.iter().copied().zip(outer));
                    body.push(match &self.atoms(inner, own)[..] {
                        [only] => format!("not {only}"),
                        all => format!("not ({})", all.join(", ")),
                    });
                }
                Atom::Compare(comparison, [a, b]) => {
                    body.push(format!("{} {} {}", names[a], comparison.symbol(), names[b]));
                }
                Atom::Relation(name, _) => body.push(format!("{}({args})", symbol(name))),
                Atom::Condition(_, c) => {
                    body.push(format!("{}({args}) {}", symbol(&c.column), c.test));
                }
                Atom::Aggregate(_, aggregate) => body.extend(self.aggregate(aggregate, args)),
            }
        }
        body
    }

    fn about(&mut self, query: &Query, row: &str) -> Vec<String> {
        let names = query.head.iter().map(|&var| (var, row.to_owned()));
        self.atoms(query, names.collect())
    }

    /// The atoms of a path from `row`, and the row at its end, which is a variable if it `is_read`.
    fn walk(&mut self, path: &[Step], mut row: String, is_read: bool) -> (Vec<String>, String) {
        let mut body = Vec::new();
        for (at, step) in path.iter().enumerate() {
            let filter = step
                .filter
                .as_ref()
                .filter(|_| !is_read || at + 1 < path.len());
            let named = filter.and_then(|query| pinned(query, *query.head.first()?));
            let next = named.unwrap_or_else(|| self.fresh());
            let ways: Vec<_> = step.edges.iter().map(|e| edge(e, &row, &next)).collect();
            body.push(match &ways[..] {
                [way] => way.clone(),
                _ => format!("({})", ways.join("; ")),
            });
            body.extend(
                step.window
                    .map(|w| format!("age({next}) <= {}", duration(w as f64, self.steps))),
            );
            body.extend(
                step.filter
                    .iter()
                    .flat_map(|query| self.about(query, &next)),
            );
            row = next;
        }
        (body, row)
    }

    fn term(&mut self, measure: &Measure, body: Vec<String>, row: String) -> String {
        let of = |column: &str| format!("{}({row})", symbol(column));
        let (function, term) = match measure {
            Measure::Count => ("count", row.clone()),
            Measure::Share(query) => ("share", self.about(query, &row).join(", ")),
            Measure::Sum(column) => ("sum", of(column)),
            Measure::Mean(column) => ("mean", of(column)),
            Measure::Min(column) => ("min", of(column)),
            Measure::Max(column) => ("max", of(column)),
            Measure::Last(column, times) => ("last", format!("{times}, {}", of(column))),
            Measure::Distinct(column) => ("distinct", of(column)),
            Measure::Length(column) => ("length", of(column)),
            Measure::Recency(column) => ("recency", of(column)),
            Measure::Tenure(column) => ("tenure", of(column)),
            Measure::Calendar(part) => (part.name(), format!("cutoff({row})")),
            Measure::Ratio(parts) | Measure::Difference(parts) => {
                let [first, second] = [&parts[0], &parts[1]].map(|part| {
                    let (body, end) = self.walk(&part.path, row.clone(), true);
                    self.term(&part.measure, body, end)
                });
                let sign = if let Measure::Ratio(_) = measure {
                    '/'
                } else {
                    '-'
                };
                return format!("{first} {sign} {second}");
            }
        };
        let colon = if body.is_empty() { "" } else { ": " };
        format!("#{function}{{{term}{colon}{}}}", body.join(", "))
    }

    fn aggregate(&mut self, aggregate: &Aggregate, row: String) -> Vec<String> {
        let asks_for_a_match = aggregate.measure == Measure::Count
            && matches!(aggregate.bound, Bound::AtLeast(1.0) | Bound::Below(1.0));
        let (body, row) = self.walk(&aggregate.path, row, !asks_for_a_match);
        let not = |body: Vec<String>| vec![format!("not ({})", body.join(", "))];
        let (sign, threshold) = match (&aggregate.measure, aggregate.bound) {
            (Measure::Share(query), _) if aggregate.negated().is_some() => {
                return not(self.about(query, &row));
            }
            (Measure::Count, Bound::AtLeast(1.0)) => return body,
            (Measure::Count, Bound::Below(1.0)) => return not(body),
            (_, Bound::AtLeast(threshold)) => (">=", threshold),
            (_, Bound::Below(threshold)) => ("<", threshold),
        };
        let threshold = match aggregate.measure {
            Measure::Recency(_) | Measure::Tenure(_) => duration(threshold, self.steps),
            _ => number(threshold),
        };
        vec![format!(
            "{} {sign} {threshold}",
            self.term(&aggregate.measure, body, row)
        )]
    }
}

/// X, Y, Z, then A to W, then the same with a number.
pub(crate) fn variable(index: usize) -> String {
    let letter = char::from(b'A' + ((index + 23) % 26) as u8);
    match index / 26 {
        0 => letter.into(),
        round => format!("{letter}{round}"),
    }
}

fn edge(edge: &Edge, from: &str, to: &str) -> String {
    let arg = |position| match position {
        _ if position == edge.from => from,
        _ if position == edge.to => to,
        _ => "_",
    };
    let args: Vec<_> = (0..edge.arity).map(arg).collect();
    format!("{}({})", symbol(&edge.relation), args.join(","))
}

/// The constant that a condition of `query` gives the variable, if any does.
fn pinned(query: &Query, var: Var) -> Option<String> {
    query.atoms.iter().find_map(|atom| match atom {
        Atom::Condition(own, condition) if *own == var => condition.constant().map(constant),
        _ => None,
    })
}
