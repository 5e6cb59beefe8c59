//! What an aggregate asks of its matches, and how the answer depends on the cutoff.

use relsep_core::{Aggregate, Arrival, Atom, Bound, Edge, Measure, Query, Step, Test, Time};

use super::compiler::Compiler;
use crate::passes::Fold;
use crate::select::{Select, Timing};
use crate::spelling::number;

/// An aggregate, or the rest of one, that is false of a row with no match.
/// So the rows that it is true of can be found from the matches alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ask<'q> {
    pub(super) path: &'q [Step],
    pub(super) measure: &'q Measure,
    pub(super) bound: Bound,
    /// Whether the value of the measure is wanted, so that the bound plays no part.
    pub(super) is_value: bool,
}

impl<'q> Ask<'q> {
    /// The question behind `aggregate`, and whether that is its negation.
    pub(super) fn new(aggregate: &'q Aggregate) -> (Self, bool) {
        let ask = Self {
            path: &aggregate.path,
            measure: &aggregate.measure,
            bound: aggregate.bound,
            is_value: false,
        };
        if matches!(ask.measure, Measure::Count | Measure::Sum(_)) && ask.admits(0.0) {
            (ask.flipped(), true)
        } else {
            (ask, false)
        }
    }

    /// The question what `measure` comes to.
    pub(super) fn value(path: &'q [Step], measure: &'q Measure) -> Self {
        Self {
            path,
            measure,
            bound: Bound::AtLeast(0.0),
            is_value: true,
        }
    }

    /// The function that makes one total of several.
    pub(super) fn fold(self) -> Fold {
        match self.measure {
            Measure::Max(_) | Measure::Recency(_) | Measure::Length(_) if self.is_value => {
                Fold::Max
            }
            Measure::Min(_) | Measure::Tenure(_) if self.is_value => Fold::Min,
            _ => Fold::Sum,
        }
    }

    /// The window that each row of `select` stays in view for, if all stay for one of the path's.
    pub(super) fn window_of(self, select: &Select) -> Option<Time> {
        let mut windows = self.path.iter().filter_map(|step| step.window);
        windows.find(|&window| select.lasts(window))
    }

    /// The same with the other side of the threshold.
    pub(super) fn flipped(self) -> Self {
        let bound = match self.bound {
            Bound::AtLeast(threshold) => Bound::Below(threshold),
            Bound::Below(threshold) => Bound::AtLeast(threshold),
        };
        Self { bound, ..self }
    }

    /// What is left after some steps.
    pub(super) fn after(self, steps: usize) -> Self {
        let path = &self.path[steps..];
        Self { path, ..self }
    }

    /// Whether `value` is within the bound.
    pub(super) fn admits(self, value: f64) -> bool {
        match self.bound {
            Bound::AtLeast(t) => value >= t - self.measure.slack(t),
            Bound::Below(t) => value < t - self.measure.slack(t),
        }
    }

    /// The condition that `value` is within the bound.
    pub(super) fn test(self, value: &str) -> String {
        within(value, self.measure, self.bound)
    }

    /// Whether this holds as soon as it holds of one match, as "the maximum is at least 5" does.
    pub(super) fn needs_one_match(self) -> bool {
        match (self.measure, self.bound) {
            _ if self.is_value => false,
            (Measure::Count, Bound::AtLeast(count)) => count <= 1.0,
            (Measure::Max(_) | Measure::Length(_) | Measure::Tenure(_), Bound::AtLeast(_)) => true,
            (Measure::Min(_) | Measure::Recency(_), Bound::Below(_)) => true,
            _ => false,
        }
    }
}

/// The condition that a `value` of `measure` is within `bound`.
pub(super) fn within(value: &str, measure: &Measure, bound: Bound) -> String {
    let (operator, threshold) = match bound {
        Bound::AtLeast(threshold) => (">=", threshold),
        Bound::Below(threshold) => ("<", threshold),
    };
    let test = format!("{value} {operator} {}", number(threshold));
    match measure.slack(threshold) {
        0.0 => test,
        slack => format!("{test} - {slack:.6e}").replace(".000000e", "e"),
    }
}

impl Compiler<'_> {
    /// An upper bound on how the answer to `ask` depends on the cutoff.
    pub(super) fn timing(&self, ask: Ask) -> Timing {
        let measure = match ask.measure {
            Measure::Recency(_) | Measure::Tenure(_) if !ask.is_value => Timing::Spans,
            Measure::Share(query) => self.query_timing(query),
            // What is left of a path may not tell its table.
            measure => match measure
                .column()
                .is_some_and(|column| self.is_delayed(None, column))
            {
                true => Timing::Since,
                false => Timing::Fixed,
            },
        };
        let steps = ask.path.iter().map(|step| self.step_timing(step));
        match steps.fold(measure, Timing::max) {
            Timing::Since if !ask.needs_one_match() => Timing::Spans,
            timing => timing,
        }
    }

    fn step_timing(&self, step: &Step) -> Timing {
        if step.window.is_some() {
            return Timing::Spans;
        }
        let edge = |edge: &Edge| self.relation_timing(&edge.relation, Some(edge));
        let filter = step.filter.iter().map(|query| self.query_timing(query));
        let all = step.edges.iter().map(edge).chain(filter);
        all.fold(Timing::Fixed, Timing::max)
    }

    fn query_timing(&self, query: &Query) -> Timing {
        let timing = |atom: &Atom| match atom {
            Atom::Relation(name, _) => self.relation_timing(name, None),
            Atom::Condition(_, test) if self.is_delayed(Some(&test.table), &test.column) => {
                match test.test {
                    Test::Null => Timing::Spans,
                    _ => Timing::Since,
                }
            }
            Atom::Condition(var, condition) if !query.head.contains(var) => {
                self.table_timing(&condition.table, Arrival::Anyhow)
            }
            Atom::Aggregate(var, _) if !query.head.contains(var) && self.has_cutoff() => {
                Timing::Spans
            }
            Atom::Aggregate(_, aggregate) => {
                let (ask, negated) = Ask::new(aggregate);
                match self.timing(ask) {
                    Timing::Since if negated => Timing::Spans,
                    timing => timing,
                }
            }
            _ => Timing::Fixed,
        };
        let atoms = query.atoms.iter().map(timing);
        atoms.fold(Timing::Fixed, Timing::max)
    }

    fn is_delayed(&self, table: Option<&str>, column: &str) -> bool {
        let mut tables = self.schema.tables.iter();
        tables
            .any(|t| table.is_none_or(|name| name == t.name) && self.known_at(t, column).is_some())
    }

    fn relation_timing(&self, relation: &str, edge: Option<&Edge>) -> Timing {
        let tables = self.schema.join(relation).map(|join| join.tables());
        let timing = |(position, table): (usize, &&str)| match edge {
            Some(edge) if position == edge.from => Timing::Fixed,
            Some(edge) => self.table_timing(table, self.schema.arrival(edge, position)),
            None => self.table_timing(table, Arrival::Anyhow),
        };
        let timings = tables.iter().flatten().enumerate().map(timing);
        timings.fold(Timing::Fixed, Timing::max)
    }

    fn table_timing(&self, table: &str, arrival: Arrival) -> Timing {
        match self.schema.table(table) {
            Some(table) if !self.schema.guards(table, arrival).is_empty() => Timing::Since,
            _ => Timing::Fixed,
        }
    }
}
