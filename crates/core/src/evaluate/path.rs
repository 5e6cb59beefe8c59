//! Aggregates: out along the path to see which rows it reaches, then back with their summaries.

use super::listed::{distinct, keep_latest};
use super::plan::{Attribute, Matches, Measured, Plan, Walk, Way};
use super::summary::{Fold, Summary, sign};
use super::timelines::Timelines;
use super::visible::{delays, is_visible};
use crate::{
    Aggregate, BitSet, Bound, Database, Edge, Element, Error, Kind, Measure, Quantity, Query, Sort,
    Step, Time,
};

impl<'a> Measured<'a> {
    /// It will only be asked of the `asked` elements, and if `seen` only while they are visible.
    pub(super) fn new(
        db: &'a Database,
        aggregate: &Aggregate,
        seen: bool,
        asked: BitSet,
    ) -> Result<Self, Error> {
        Self::reading(db, aggregate, None, seen, asked)
    }

    /// The same. If a kind is given as `raw`, it reads a column of that kind with its codes.
    pub(super) fn reading(
        db: &'a Database,
        aggregate: &Aggregate,
        raw: Option<Kind>,
        seen: bool,
        mut asked: BitSet,
    ) -> Result<Self, Error> {
        let Aggregate { path, measure, .. } = aggregate;
        let windowed = path.iter().any(|step| step.window.is_some());
        if (windowed || reads_cutoff(measure)) && !db.schema().is_timed() {
            return Err(Error::Query("windows and recency need a cutoff".into()));
        }
        let part = |it: &Quantity| Self::new(db, &it.within(aggregate.bound), seen, asked.clone());
        let parts = measure.parts().iter().map(part).collect::<Result<_, _>>()?;
        let is_listed = matches!(measure, Measure::Last(..) | Measure::Distinct(_));
        let mut walks = Vec::new();
        for (at, step) in path.iter().enumerate() {
            let mut walk = Walk::new(db, step, Fold::of(measure), seen || at > 0);
            let further = at + 1 < path.len() || matches!(measure, Measure::Share(_));
            let reached = match step.filter.is_some() || further {
                true => walk.open_up(&asked, step.filter.as_ref())?,
                false => BitSet::default(),
            };
            walks.push((walk, std::mem::replace(&mut asked, reached)));
        }
        let mut matches = Matches::end(db, aggregate, raw, seen || !path.is_empty(), &asked)?;
        for (at, (walk, starts)) in walks.into_iter().enumerate().rev() {
            let walk = Walk {
                rest: matches,
                ..walk
            };
            // An entity has few cutoffs, so a timeline of its own rows would seldom be read.
            matches = match is_listed || (walk.dated && at == 0 && !seen) {
                true => Matches::Walked(Box::new(walk)),
                false => walk.settle(&starts, at > 0),
            };
        }
        Ok(Self {
            db,
            matches,
            parts,
            measure: measure.clone(),
            bound: aggregate.bound,
        })
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.matches.is_fixed()
            && !reads_cutoff(&self.measure)
            && self.parts.iter().all(Self::is_fixed)
    }

    pub(super) fn value(&self, element: Element, cutoff: Option<Time>) -> f64 {
        let listed = || {
            let mut ends = Vec::new();
            self.matches.list(element, cutoff, &mut ends);
            ends
        };
        match (&self.measure, &self.parts[..]) {
            (measure, [first, second]) => {
                measure.combine(first.value(element, cutoff), second.value(element, cutoff))
            }
            (Measure::Last(_, times), _) => {
                let dated = |(end, value)| (self.db.time(end), value);
                let mut ends = Vec::from_iter(listed().into_iter().map(dated));
                keep_latest(&mut ends, *times, |end| end.0);
                ends.iter().map(|end| end.1).sum::<f64>() / ends.len() as f64
            }
            (Measure::Distinct(_), _) => distinct(listed().iter().map(|end| end.1).collect()),
            (measure, _) => self.matches.from(element, cutoff).measured(measure, cutoff),
        }
    }

    pub(super) fn holds(&self, element: Element, cutoff: Option<Time>) -> bool {
        self.measure
            .is_within(self.value(element, cutoff), self.bound)
    }

    /// Keeps the elements that it holds of. It must be [fixed](Self::is_fixed).
    pub(super) fn narrow(&self, alive: &mut BitSet) {
        if let (Measure::Count, Matches::Walked(walk)) = (&self.measure, &self.matches)
            && let (Some(open), [way]) = (&walk.open, &walk.ways[..])
            && walk.is_count()
            && way.relation.arity() == 2
        {
            let counts = match self.bound {
                Bound::AtLeast(least) => least.ceil() as usize..usize::MAX,
                Bound::Below(end) => 0..end.ceil() as usize,
            };
            way.relation.keep_counted(way.from, alive, open, counts);
        } else {
            alive.retain(|element| self.holds(element as Element, None));
        }
    }
}

fn reads_cutoff(measure: &Measure) -> bool {
    matches!(
        measure,
        Measure::Recency(_) | Measure::Tenure(_) | Measure::Last(..) | Measure::Calendar(_)
    )
}

impl<'a> Matches<'a> {
    fn end(
        db: &'a Database,
        aggregate: &Aggregate,
        raw: Option<Kind>,
        seen: bool,
        asked: &BitSet,
    ) -> Result<Self, Error> {
        let (column, kind) = match &aggregate.measure {
            Measure::Count | Measure::Calendar(_) | Measure::Ratio(_) | Measure::Difference(_) => {
                return Ok(Self::One);
            }
            Measure::Share(query) => return Ok(Self::Share(Plan::among(db, query, seen, asked)?)),
            Measure::Sum(c)
            | Measure::Mean(c)
            | Measure::Max(c)
            | Measure::Min(c)
            | Measure::Last(c, _) => (c, Kind::Number),
            Measure::Recency(c) | Measure::Tenure(c) => (c, Kind::Time),
            Measure::Distinct(c) | Measure::Length(c) => (c, Kind::Category),
        };
        // The joins of facts all end in their one sort.
        let tables = match aggregate.path.last().filter(|_| !db.schema().is_facts()) {
            Some(step) => {
                let edge = &step.edges[0];
                let join = db.schema().join(&edge.relation);
                Vec::from_iter(join.and_then(|join| join.tables().get(edge.to).copied()))
            }
            None => db.sorts().iter().map(Sort::name).collect(),
        };
        let is_undated = |name: &&&str| db.schema().table(name).is_some_and(|t| t.time.is_none());
        if let (Measure::Last(..), Some(table)) =
            (&aggregate.measure, tables.iter().find(is_undated))
        {
            return Err(Error::Query(format!(
                "{table} has no time of its own, and so no latest values"
            )));
        }
        let read = |table| db.attribute(table, column, Some(raw.unwrap_or(kind)));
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
        let delayed = |(sort, values): (&'a Sort, _)| {
            let special = db.schema().special(sort.name(), column);
            let special = if raw.is_some() || kind == Kind::Category {
                &[]
            } else {
                special
            };
            (sort, values, delays(db, sort, column, seen), special)
        };
        let columns = found.into_iter().map(delayed).collect();
        Ok(Self::Column(columns, aggregate.measure.clone()))
    }

    fn is_fixed(&self) -> bool {
        match self {
            Self::Share(plan) => plan.is_fixed(),
            Self::Column(columns, _) => columns.iter().all(|column| column.2.is_none()),
            Self::Dated(..) => false,
            Self::Walked(walk) => !walk.dated && walk.is_fixed_beyond(),
            _ => true,
        }
    }

    #[inline]
    fn from(&self, element: Element, cutoff: Option<Time>) -> Summary {
        let slot = |first: &Element| element.wrapping_sub(*first) as usize;
        match self {
            Self::One => Summary::of(0.0),
            Self::Share(plan) => Summary::of(f64::from(match plan.settled() {
                Some(passing) => passing.contains(element as usize),
                None => plan.holds(&[element], cutoff),
            })),
            Self::Column(columns, measure) => {
                let sign = sign(measure);
                let value = |(sort, values, delays, special): &Attribute| {
                    let is_known =
                        |&row: &usize| delays.is_none_or(|at| is_visible(at[row], cutoff));
                    let value = values.measured(sort.row(element).filter(is_known)?, measure);
                    (measure.takes(value, special)).then(|| Summary::of(sign * value))
                };
                columns.iter().find_map(value).unwrap_or_default()
            }
            Self::Fixed(first, summaries) => {
                summaries.get(slot(first)).copied().unwrap_or_default()
            }
            Self::Dated(first, timelines, window) => {
                timelines.merged(slot(first), window_start(*window, cutoff), cutoff)
            }
            Self::Walked(walk) => walk.from(element, cutoff),
        }
    }

    /// Adds the end and the value of each match that has one. No step may have been settled.
    fn list(&self, element: Element, cutoff: Option<Time>, ends: &mut Vec<(Element, f64)>) {
        match self {
            Self::Walked(walk) => walk.reach(element, cutoff, |reached| {
                if walk.admits(reached, cutoff) {
                    walk.rest.list(reached, cutoff, ends);
                }
            }),
            _ => {
                let own = self.from(element, cutoff);
                ends.extend((!own.is_empty()).then_some((element, own.value)));
            }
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

impl Way<'_> {
    /// The time of the row that a tuple leads to, which a window tests.
    fn time(&self, db: &Database, tuple: &[Element]) -> Time {
        match tuple.len() {
            2 => (self.clock)(tuple),
            _ => db.time(tuple[self.to]),
        }
    }

    /// Whether so many tuples leave the `starts` that one pass over all beats the index.
    fn is_crowded(&self, starts: &BitSet) -> bool {
        let tuples = self.relation.tuples();
        let sample = (0..tuples.len()).step_by(1 + tuples.len() / 64);
        let leaves = |&at: &usize| starts.contains(tuples.get(at)[self.from] as usize);
        8 * sample.clone().filter(leaves).count() >= sample.len()
    }
}

impl<'a> Walk<'a> {
    fn new(db: &'a Database, step: &Step, fold: Fold, seen: bool) -> Self {
        let way = |edge: &Edge| {
            let relation = db.relation(&edge.relation, edge.arity)?;
            let clock = Box::new(db.clock(relation, edge.from));
            Some(Way {
                relation,
                from: edge.from,
                to: edge.to,
                clock,
            })
        };
        let sure = |edge| db.is_always_visible(edge, seen);
        Self {
            db,
            fold,
            ways: step.edges.iter().filter_map(way).collect(),
            window: step.window,
            dated: step.window.is_some() || !step.edges.iter().all(sure),
            open: None,
            filter: None,
            rest: Matches::One,
        }
    }

    /// Calls `visit` with each tuple that leaves `element`.
    #[inline]
    fn follow(&self, element: Element, mut visit: impl FnMut(&Way, &[Element])) {
        for way in &self.ways {
            (way.relation).follow(way.from, element, |tuple| visit(way, tuple));
        }
    }

    /// Sets the filter, and returns the elements that it may let through from `starts`.
    fn open_up(&mut self, starts: &BitSet, filter: Option<&Query>) -> Result<BitSet, Error> {
        let mut reached = BitSet::empty(self.db.size());
        for way in &self.ways {
            let (relation, to) = (way.relation, way.to);
            match relation.arity() {
                2 => relation.reach(way.from, starts, &mut reached),
                _ => starts.iter().for_each(|start| {
                    relation.follow(way.from, start as Element, |tuple| {
                        reached.insert(tuple[to] as usize)
                    });
                }),
            }
        }
        if let Some(filter) = filter {
            let plan = Plan::among(self.db, filter, true, &reached)?;
            match plan.settled() {
                Some(passing) => reached.clone_from(passing),
                None if plan.is_fixed() => reached.retain(|e| plan.holds(&[e as Element], None)),
                None => self.filter = Some(plan),
            }
            self.open = Some(reached.clone());
        }
        Ok(reached)
    }

    fn is_fixed_beyond(&self) -> bool {
        self.filter.is_none() && self.rest.is_fixed()
    }

    #[inline]
    fn is_count(&self) -> bool {
        !self.dated && self.filter.is_none() && matches!(self.rest, Matches::One)
    }

    #[inline]
    fn admits(&self, reached: Element, cutoff: Option<Time>) -> bool {
        (self.open.as_ref()).is_none_or(|open| open.contains(reached as usize))
            && (self.filter.as_ref()).is_none_or(|filter| filter.holds(&[reached], cutoff))
    }

    #[inline]
    fn beyond(&self, reached: Element, cutoff: Option<Time>) -> Summary {
        match self.admits(reached, cutoff) {
            true => self.rest.from(reached, cutoff),
            false => Summary::default(),
        }
    }

    /// Does now whatever is the same for all cutoffs. Many rows may lead to a start that is `shared`.
    fn settle(self, starts: &BitSet, shared: bool) -> Matches<'a> {
        let one_clock = |way: &Way| {
            let same = |tuple: &[Element]| (way.clock)(tuple) == way.time(self.db, tuple);
            way.relation.arity() == 2 || way.relation.tuples().iter().all(same)
        };
        let windows_fit = self.window.is_none() || self.ways.iter().all(one_clock);
        // A count needs only the neighbours of each start, and nothing of each neighbour.
        let crowded = !self.is_count() && self.ways.iter().all(|way| way.is_crowded(starts));
        if !(self.is_fixed_beyond() && windows_fit && (self.dated || shared || crowded)) {
            return Matches::Walked(Box::new(self));
        }
        let first = starts.iter().next().unwrap_or(0);
        if !self.dated && crowded {
            return Matches::Fixed(first as Element, self.scatter(starts, first));
        }
        if !self.dated {
            let mut summaries = Vec::new();
            starts.iter().for_each(|start| {
                summaries.resize(start - first, Summary::default());
                summaries.push(self.from(start as Element, None));
            });
            return Matches::Fixed(first as Element, summaries);
        }
        let (mut events, mut offsets) = (Vec::new(), Vec::new());
        starts.iter().for_each(|start| {
            let begin = events.len();
            offsets.resize(start - first + 1, begin);
            self.follow(start as Element, |way, tuple| {
                let summary = self.beyond(tuple[way.to], None);
                events.extend((!summary.is_empty()).then(|| ((way.clock)(tuple), summary)));
            });
            events[begin..].sort_by_key(|event| event.0);
        });
        offsets.push(events.len());
        Matches::Dated(
            first as Element,
            Timelines::new(self.fold, offsets, events, self.window.is_some()),
            self.window,
        )
    }

    /// The summary of each start from the `first` on, in one pass over the tuples.
    fn scatter(&self, starts: &BitSet, first: usize) -> Vec<Summary> {
        let len = starts.last().map_or(0, |last| last + 1 - first);
        let (mut summaries, open) = (vec![Summary::default(); len], self.open.as_ref());
        for way in &self.ways {
            for tuple in way.relation.tuples().iter() {
                let (start, reached) = (tuple[way.from] as usize, tuple[way.to]);
                if open.is_none_or(|open| open.contains(reached as usize)) && starts.contains(start)
                {
                    let summary = &mut summaries[start - first];
                    *summary = self.fold.merge(*summary, self.rest.from(reached, None));
                }
            }
        }
        summaries
    }

    fn from(&self, element: Element, cutoff: Option<Time>) -> Summary {
        if self.is_count() {
            return Summary::of_count(self.count(element));
        }
        let mut merged = Summary::default();
        self.reach(element, cutoff, |reached| {
            merged = self.fold.merge(merged, self.beyond(reached, cutoff));
        });
        merged
    }

    /// Calls `visit` with each row that the cutoff and the window let `element` lead to.
    #[inline]
    fn reach(&self, element: Element, cutoff: Option<Time>, mut visit: impl FnMut(Element)) {
        let start = window_start(self.window, cutoff);
        self.follow(element, |way, tuple| {
            if !self.dated
                || (is_visible((way.clock)(tuple), cutoff)
                    && (start == Time::MIN || way.time(self.db, tuple) >= start))
            {
                visit(tuple[way.to]);
            }
        });
    }

    /// The tuples from `element` to an open one: the semi-join that most features come down to.
    #[inline]
    fn count(&self, element: Element) -> usize {
        let of_way = |way: &Way| match (&self.open, way.relation) {
            (None, relation) => relation.degree(way.from, element),
            (Some(open), pairs) if pairs.arity() == 2 => {
                open.count_among(pairs.neighbours(way.from, element))
            }
            (Some(open), relation) => {
                let mut count = 0;
                relation.follow(way.from, element, |tuple| {
                    count += usize::from(open.contains(tuple[way.to] as usize));
                });
                count
            }
        };
        self.ways.iter().map(of_way).sum()
    }
}
