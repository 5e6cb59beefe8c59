//! What an aggregate asks of its matches, and how the answer depends on the cutoff.

use relsep_core::{Aggregate, Atom, Bound, Edge, Measure, Query, Step, Table};

use super::Compiler;
use crate::dialect::number;
use crate::select::Timing;

/// An aggregate, or the rest of one, that is false of a row with no match.
/// So the rows that it is true of can be found from the matches alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ask<'q> {
    pub(super) path: &'q [Step],
    pub(super) measure: &'q Measure,
    pub(super) bound: Bound,
}

impl<'q> Ask<'q> {
    /// The question behind `aggregate`, and whether that is its negation.
    pub(super) fn new(aggregate: &'q Aggregate) -> (Self, bool) {
        let ask = Self {
            path: &aggregate.path,
            measure: &aggregate.measure,
            bound: aggregate.bound,
        };
        if matches!(ask.measure, Measure::Count | Measure::Sum(_)) && ask.admits(0.0) {
            (ask.flipped(), true)
        } else {
            (ask, false)
        }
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
        let (operator, threshold) = match self.bound {
            Bound::AtLeast(threshold) => (">=", threshold),
            Bound::Below(threshold) => ("<", threshold),
        };
        let test = format!("{value} {operator} {}", number(threshold));
        match self.measure.slack(threshold) {
            0.0 => test,
            slack => format!("{test} - {slack:.6e}").replace(".000000e", "e"),
        }
    }

    /// Whether this holds as soon as it holds of one match, as "the maximum is at least 5" does.
    pub(super) fn needs_one_match(self) -> bool {
        match (self.measure, self.bound) {
            (Measure::Count, Bound::AtLeast(count)) => count <= 1.0,
            (Measure::Max(_), Bound::AtLeast(_)) => true,
            (Measure::Min(_) | Measure::Recency(_), Bound::Below(_)) => true,
            _ => false,
        }
    }
}

impl Compiler<'_> {
    /// An upper bound on how the answer to `ask` depends on the cutoff.
    pub(super) fn timing(&self, ask: Ask) -> Timing {
        let measure = match ask.measure {
            Measure::Recency(_) => Timing::Spans,
            Measure::Share(query) => self.query_timing(query),
            _ => Timing::Fixed,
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
        let edge = |edge: &Edge| self.relation_timing(&edge.relation, Some(edge.from));
        let filter = step.filter.iter().map(|query| self.query_timing(query));
        let all = step.edges.iter().map(edge).chain(filter);
        all.fold(Timing::Fixed, Timing::max)
    }

    fn query_timing(&self, query: &Query) -> Timing {
        let timing = |atom: &Atom| match atom {
            Atom::Relation(name, _) => self.relation_timing(name, None),
            Atom::Condition(var, condition) if !query.head.contains(var) => {
                self.table_timing(&condition.table)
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

    fn relation_timing(&self, relation: &str, from: Option<usize>) -> Timing {
        let tables = self.schema.join(relation).map(|join| join.tables());
        let reached = tables.iter().flatten().enumerate();
        let reached = reached.filter(|(position, _)| Some(*position) != from);
        let timings = reached.map(|(_, table)| self.table_timing(table));
        timings.fold(Timing::Fixed, Timing::max)
    }

    fn table_timing(&self, table: &str) -> Timing {
        let dated = |table: &Table| self.has_cutoff() && table.time.is_some();
        if self.schema.table(table).is_some_and(dated) {
            Timing::Since
        } else {
            Timing::Fixed
        }
    }
}
