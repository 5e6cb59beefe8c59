//! Aggregates, worked out from the end of their path back to its start.

use rayon::prelude::*;

use super::is_visible;
use super::join::Plan;
use super::summary::{Fold, Summary, Timelines};
use crate::{
    Aggregate, Bound, Database, Edge, Element, Error, Kind, Measure, Relation, Sort, Step, Time,
    Values,
};

/// An aggregate, ready to be asked of any element under any cutoff.
pub(super) struct Measured<'a> {
    matches: Matches<'a>,
    measure: Measure,
    bound: Bound,
}

/// The summary of the matches of the rest of a path, from each element.
enum Matches<'a> {
    /// At the end of the path, each element is its own one match.
    One,
    Share(Plan<'a>),
    /// A column of whichever of these sorts the element is of, times a sign.
    Column(Vec<(&'a Sort, &'a Values)>, f64),
    /// The same under every cutoff, and so stored for each element from the first on.
    Fixed(Element, Vec<Summary>),
    /// Dated at the next step alone.
    Dated(Element, Timelines, Option<Time>),
    /// Dated further on, and so followed anew for each cutoff.
    Walked(Box<Walk<'a>>),
}

struct Walk<'a> {
    db: &'a Database,
    fold: Fold,
    edges: Vec<(&'a Relation, Edge)>,
    window: Option<Time>,
    filter: Option<Plan<'a>>,
    rest: Matches<'a>,
}

impl<'a> Measured<'a> {
    /// If `seen`, the aggregate will only be asked of visible elements.
    pub(super) fn new(db: &'a Database, aggregate: &Aggregate, seen: bool) -> Result<Self, Error> {
        let Aggregate { path, measure, .. } = aggregate;
        let windowed = path.iter().any(|step| step.window.is_some());
        if (windowed || matches!(measure, Measure::Recency(_))) && db.schema().cutoff.is_none() {
            return Err(Error::Query("windows and recency need a cutoff".into()));
        }
        let mut matches = Matches::end(db, aggregate, seen || !path.is_empty())?;
        for (at, step) in path.iter().enumerate().rev() {
            let walk = Walk::new(db, step, Fold::of(measure), matches)?;
            matches = walk.settle(seen || at > 0);
        }
        Ok(Self {
            matches,
            measure: measure.clone(),
            bound: aggregate.bound,
        })
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.matches.is_fixed() && !matches!(self.measure, Measure::Recency(_))
    }

    pub(super) fn holds(&self, element: Element, cutoff: Option<Time>) -> bool {
        let summary = self.matches.from(element, cutoff);
        summary.is_within(&self.measure, self.bound, cutoff)
    }
}

impl<'a> Matches<'a> {
    fn end(db: &'a Database, aggregate: &Aggregate, seen: bool) -> Result<Self, Error> {
        let (column, kind, sign) = match &aggregate.measure {
            Measure::Count => return Ok(Self::One),
            Measure::Share(query) => return Ok(Self::Share(Plan::new(db, query, seen)?)),
            Measure::Sum(c) | Measure::Mean(c) | Measure::Max(c) => (c, Kind::Number, 1.0),
            Measure::Min(c) => (c, Kind::Number, -1.0),
            Measure::Recency(c) => (c, Kind::Time, 1.0),
        };
        let tables = match aggregate.path.last() {
            Some(step) => {
                let edge = &step.edges[0];
                let join = db.schema().join(&edge.relation);
                Vec::from_iter(join.and_then(|join| join.tables().get(edge.to).copied()))
            }
            None => db.sorts().iter().map(Sort::name).collect(),
        };
        let read = |table| db.attribute(table, column, Some(kind));
        let found: Vec<_> = tables.iter().filter_map(|table| read(table).ok()).collect();
        if found.is_empty() {
            let entity = db.schema().entities.first().map(String::as_str);
            let table = if aggregate.path.is_empty() {
                entity
            } else {
                tables.first().copied()
            };
            table.map(read).transpose()?;
        }
        Ok(Self::Column(found, sign))
    }

    fn is_fixed(&self) -> bool {
        match self {
            Self::Share(plan) => plan.is_fixed(),
            Self::Dated(..) | Self::Walked(_) => false,
            _ => true,
        }
    }

    fn from(&self, element: Element, cutoff: Option<Time>) -> Summary {
        let slot = |first: &Element| element.wrapping_sub(*first) as usize;
        match self {
            Self::One => Summary::of(0.0),
            Self::Share(plan) => Summary::of(f64::from(plan.holds(&[element], cutoff))),
            Self::Column(columns, sign) => {
                let value = |(sort, values): &(&Sort, &Values)| {
                    Some(Summary::of(sign * values.number(sort.row(element)?)))
                };
                columns.iter().find_map(value).unwrap_or_default()
            }
            Self::Fixed(first, summaries) => {
                summaries.get(slot(first)).copied().unwrap_or_default()
            }
            Self::Dated(first, timelines, window) => {
                let visible = |time| is_visible(time, cutoff);
                timelines.merged(slot(first), window_start(*window, cutoff), visible)
            }
            Self::Walked(walk) => walk.from(element, cutoff),
        }
    }
}

/// The earliest time within the window. No undated row is in a window.
fn window_start(window: Option<Time>, cutoff: Option<Time>) -> Time {
    match window.zip(cutoff) {
        Some((window, cutoff)) => cutoff.saturating_sub(window).max(Time::MIN + 1),
        None => Time::MIN,
    }
}

impl<'a> Walk<'a> {
    fn new(db: &'a Database, step: &Step, fold: Fold, rest: Matches<'a>) -> Result<Self, Error> {
        let known = |edge: &Edge| Some((db.relation(&edge.relation, edge.arity)?, edge.clone()));
        let filter = step.filter.as_ref().map(|query| Plan::new(db, query, true));
        Ok(Self {
            db,
            fold,
            edges: step.edges.iter().filter_map(known).collect(),
            window: step.window,
            filter: filter.transpose()?,
            rest,
        })
    }

    /// Each tuple of each edge.
    fn tuples(&self) -> impl Iterator<Item = (&Edge, &[Element])> + Clone {
        let edges = self.edges.iter();
        edges.flat_map(|(relation, edge)| relation.tuples().iter().map(move |tuple| (edge, tuple)))
    }

    /// The time after which the tuple can be followed.
    fn time(&self, edge: &Edge, tuple: &[Element]) -> Time {
        let others = (0..tuple.len()).filter(|&position| position != edge.from);
        others.fold(Time::MIN, |time, at| time.max(self.db.time(tuple[at])))
    }

    fn beyond(&self, reached: Element, cutoff: Option<Time>) -> Summary {
        match &self.filter {
            Some(filter) if !filter.holds(&[reached], cutoff) => Summary::default(),
            _ => self.rest.from(reached, cutoff),
        }
    }

    /// Does now whatever is the same for all cutoffs.
    fn settle(self, seen: bool) -> Matches<'a> {
        let fixed_beyond = self.rest.is_fixed() && self.filter.as_ref().is_none_or(Plan::is_fixed);
        let one_clock = |(edge, tuple)| self.time(edge, tuple) == self.db.time(tuple[edge.to]);
        if !fixed_beyond || (self.window.is_some() && !self.tuples().all(one_clock)) {
            return Matches::Walked(Box::new(self));
        }
        let starts = self.tuples().map(|(edge, tuple)| tuple[edge.from]);
        let first = starts.clone().min().unwrap_or(0);
        let owners = starts.max().map_or(0, |last| (last - first) as usize + 1);
        let reached = self.tuples().map(|(edge, tuple)| {
            let owner = tuple[edge.from] - first;
            (owner, edge, tuple, self.beyond(tuple[edge.to], None))
        });
        let sure = |(_, edge): &(_, Edge)| self.db.is_always_visible(edge, seen);
        if self.window.is_none() && self.edges.iter().all(sure) {
            let mut summaries = vec![Summary::default(); owners];
            for (owner, _, _, summary) in reached {
                summaries[owner as usize] = self.fold.merge(summaries[owner as usize], summary);
            }
            return Matches::Fixed(first, summaries);
        }
        let mut events: Vec<_> = reached
            .filter(|(.., summary)| !summary.is_empty())
            .map(|(owner, edge, tuple, summary)| (owner, self.time(edge, tuple), summary))
            .collect();
        events.par_sort_by_key(|&(owner, time, _)| (owner, time));
        let timelines = Timelines::new(self.fold, owners, &events);
        Matches::Dated(first, timelines, self.window)
    }

    fn from(&self, element: Element, cutoff: Option<Time>) -> Summary {
        let start = window_start(self.window, cutoff);
        let mut merged = Summary::default();
        for (relation, edge) in &self.edges {
            for &index in relation.matches(edge.from, element) {
                let tuple = relation.tuples().get(index as usize);
                let reached = tuple[edge.to];
                if is_visible(self.time(edge, tuple), cutoff) && self.db.time(reached) >= start {
                    merged = self.fold.merge(merged, self.beyond(reached, cutoff));
                }
            }
        }
        merged
    }
}
