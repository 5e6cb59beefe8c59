//! Which of a table's time columns dates its rows.

use relsep_core::{Coding, Column, DAY, Kind, NEVER, Time};

use super::dating::Place;
use super::draft::Draft;
use super::evidence::{median, sample, span};
use crate::Role;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::infer::time_names::{Sense, is_part_of_year, sense};

/// The share of rows that may lack a time which has no telling name, and which dates a lookup.
const FEW: f64 = 0.01;

/// The share of a column's span within which it must follow its parent for the rows to be made with it.
const SOON: f64 = 0.05;

const STAMP: &str = "a stamp of loading, which says nothing of when the row was made";

impl Draft<'_> {
    fn time_columns(&self, t: usize) -> impl Iterator<Item = (&Column, Sense)> {
        let table = self.table(t);
        let times = table
            .columns
            .iter()
            .filter(|column| column.kind == Kind::Time);
        times.map(|column| (column, sense(&table.name, &column.name)))
    }

    /// The span of the times at which things happened in a table.
    fn events(&self, t: usize) -> Option<(Time, Time)> {
        let is_event = |sense| {
            matches!(
                sense,
                Sense::Made | Sense::Start | Sense::Unknown | Sense::Later
            )
        };
        let events = self
            .time_columns(t)
            .filter(|(c, sense)| is_event(*sense) && c.coding != Coding::Year);
        let spans = events.filter_map(|(column, _)| span(self.times(t, &column.name)));
        // What is the same throughout may be a stamp itself.
        spans
            .filter(|(first, last)| last - first >= DAY)
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Leaves out the times that only say when the rows were loaded.
    pub(super) fn drop_stamps(&mut self, places: &[Place]) {
        let events: Vec<_> = (0..places.len()).map(|t| self.events(t)).collect();
        let last_event = events.iter().flatten().map(|span| span.1).max();
        for (t, place) in places.iter().enumerate() {
            let below = place.descendants.iter().filter_map(|&child| events[child]);
            let first_below = below.map(|span| span.0).min();
            for name in self.open_columns(t) {
                let Some((first, last)) = span(self.times(t, &name)) else {
                    continue;
                };
                let is_stamp = match sense(&self.table(t).name, &name) {
                    Sense::Updated => {
                        last - first < DAY || last_event.is_some_and(|event| event < first)
                    }
                    Sense::Birth => false,
                    _ => {
                        last - first < DAY
                            && first_below.is_some_and(|below| below < first)
                            && self.null_share(t, &name) <= FEW
                    }
                };
                if is_stamp {
                    self.withhold(t, &name, STAMP);
                }
            }
        }
    }

    fn null_share(&self, t: usize, column: &str) -> f64 {
        let times = self.times(t, column);
        times.iter().filter(|&&time| time == NEVER).count() as f64 / times.len().max(1) as f64
    }

    /// Dates table `t` if one of its columns can. Its parents are settled.
    pub(super) fn choose_time(&mut self, t: usize, place: &Place) {
        let is_anchored = self.anchor(t, place).is_some();
        let can_date = |(column, sense): &(&Column, Sense)| {
            let nulls = self.null_share(t, &column.name);
            // Rows that mostly lack the time, or that extend their parent, are there before it.
            let is_optional =
                nulls > 0.5 || (nulls > FEW && (place.is_extension || !place.holds_events));
            let is_early = || self.lag(t, place, &column.name).is_some_and(|lag| lag < 0);
            match sense {
                _ if self.hints[t].known.contains(&column.name) && *sense != Sense::Made => false,
                _ if column.coding == Coding::Year => {
                    place.holds_events
                        && !is_anchored
                        && !place.is_extension
                        && *sense != Sense::Birth
                }
                Sense::Made => nulls < 1.0,
                Sense::Start | Sense::Unknown => !is_optional && !is_early(),
                Sense::Later => !is_optional && !self.is_entity(t),
                Sense::Promised => {
                    !is_optional && !is_anchored && !self.is_entity(t) && !place.is_extension
                }
                _ => false,
            }
        };
        let candidates: Vec<_> = self.time_columns(t).filter(can_date).collect();
        let firsts = candidates
            .iter()
            .filter_map(|(column, _)| span(self.times(t, &column.name)));
        let earliest = firsts.map(|span| span.0).min();
        let rank = |&&(column, sense): &&(&Column, Sense)| {
            let times = self.times(t, &column.name);
            // One day throughout, after other times of the rows, is when they were copied.
            let is_copied = span(times)
                .is_some_and(|(first, last)| last - first < DAY && earliest < Some(first));
            let nulls = (self.null_share(t, &column.name) / FEW) as usize;
            // Of equals the latest is safe: it shows no row before its making.
            let set = sample(times.len())
                .map(|row| times[row])
                .filter(|&time| time != NEVER);
            let lateness = std::cmp::Reverse(median(set.collect()));
            let is_vague =
                is_copied || column.coding == Coding::Year || self.is_parents(t, place, times);
            (is_vague, sense, nulls, lateness)
        };
        let chosen = match &candidates[..] {
            [only] => Some(only),
            all => all.iter().min_by_key(rank),
        };
        if let Some(name) = chosen.map(|(column, _)| column.name.clone()) {
            let why = match self.time_columns(t).count() {
                1 => "the only time column",
                _ => "of the time columns, the likeliest to say when a row was made",
            };
            self.note(t, &name, Role::RowTime, &Reason::inferred(why));
            self.schema.tables[t].time = Some(name);
        }
    }

    /// Whether the rows of one parent all have the same time, which then describes that parent.
    fn is_parents(&self, t: usize, place: &Place, times: &[Time]) -> bool {
        let Some(parents) = place.owner.map(|k| self.parents(t, k)) else {
            return false;
        };
        let mut firsts = hashbrown::HashMap::new();
        let rows = parents.pairs().map(|(row, parent)| (parent, times[row]));
        rows.clone()
            .all(|(parent, time)| *firsts.entry(parent).or_insert(time) == time)
            && 3 * firsts.len() < 2 * rows.count()
    }

    /// How long a column usually follows the time of the parent that could date the rows.
    fn lag(&self, t: usize, place: &Place, column: &str) -> Option<Time> {
        let k = self.anchor(t, place)?;
        let parent = self.position(&self.table(t).references[k].table)?;
        let above = self.times(parent, self.table(parent).time.as_ref()?);
        let (parents, times) = (self.parents(t, k), self.times(t, column));
        let pairs = sample(times.len())
            .filter_map(|row| Some((times[row], *above.get(parents.of(row) as usize)?)));
        // A date may stand before a time of the same day.
        let lags = pairs
            .filter(|pair| pair.0 != NEVER && pair.1 != NEVER)
            .map(|(own, above)| (own - above) / DAY * DAY);
        median(lags.collect())
    }

    /// Refuses to leave table `t` undated by mistake, as every cutoff would then see all its rows.
    pub(super) fn check_undated(
        &self,
        t: usize,
        place: &Place,
        first_cutoff: Option<Time>,
    ) -> Result<()> {
        let (table, hints) = (self.table(t), &self.hints[t]);
        let is_coarse =
            |name: &String| table.column(name).is_some_and(|c| c.coding == Coding::Year);
        if hints.is_settled || !place.is_linked || !table.time.as_ref().is_none_or(is_coarse) {
            return Ok(());
        }
        let advice = |column: &str| {
            format!(
                "under [tables.{}] in a schema file, set `time = {column:?}` if it says when each row \
                 was made, or else `time = \"\"` if every cutoff may see all rows",
                table.name
            )
        };
        let has_part = |column: &&Column| is_part_of_year(&column.name);
        if let (Some(year), Some(part)) = (&table.time, table.columns.iter().find(has_part)) {
            return Err(Error::at(
                &hints.place,
                format_args!(
                    "the time of {} is split into the columns {year} and {}; write it in one column, \
                     as in 2024-07-28 or 2024-07, or under [tables.{0}] in a schema file set \
                     `time = {year:?}` to see a row only once its year has ended",
                    table.name, part.name
                ),
            ));
        }
        let inherits = !self
            .schema
            .guards(table, relsep_core::Arrival::FromChild)
            .is_empty();
        let may_be_steps =
            place.holds_events && !inherits && !self.is_entity(t) && !place.is_extension;
        if let Some(suspect) = hints
            .suspects
            .iter()
            .find(|suspect| suspect.is_likely || may_be_steps)
        {
            return Err(Error::new(format_args!(
                "{}, yet {} has no other time, and would show its future; {}",
                suspect.error,
                table.name,
                advice(&suspect.column)
            )));
        }
        let is_all_there_is = |(column, sense): &(&Column, Sense)| {
            let Some((first, last)) = span(self.times(t, &column.name)) else {
                return false;
            };
            let is_soon = |lag: Time| lag as f64 <= SOON * (last - first) as f64;
            (*sense == Sense::Updated || (*sense == Sense::Latest && !place.is_extension))
                && first_cutoff.is_some_and(|cutoff| cutoff <= last)
                && !hints.known.contains(&column.name)
                && !self.lag(t, place, &column.name).is_some_and(is_soon)
        };
        let is_leaf = place.descendants.is_empty() && !self.is_entity(t) && table.time.is_none();
        match self
            .time_columns(t)
            .filter(|_| is_leaf)
            .find(is_all_there_is)
        {
            Some((column, _)) => Err(Error::at(
                &hints.place,
                format_args!(
                    "the only time of {} is {}, which is overwritten and follows cutoffs, so nothing \
                     tells which rows an example may see; {}",
                    table.name,
                    column.name,
                    advice(&column.name)
                ),
            )),
            None => Ok(()),
        }
    }
}
