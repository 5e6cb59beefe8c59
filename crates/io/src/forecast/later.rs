//! The other times of a row, and the columns that are written with them.

use relsep_core::{Coding, Kind, NEVER, NULL, Time, Values};

use super::draft::Draft;
use super::evidence::{bins, correlation, ranks, sample, tally};
use super::words::word_bins;
use crate::Role;
use crate::finding::Reason;
use crate::infer::time_names::{Sense, sense};

/// The share of rows, with a time and without, in which a column must tell which is which.
pub(super) const NEARLY_ALL: f64 = 0.99;

/// The evidence, in nats, from which a pattern is no accident.
const CLEAR: f64 = 12.0;

/// How well a value must set its rows apart by the time of their update, as an AUC, to tell it.
const APART: f64 = 0.9;

/// A row that is updated within this time of its making has not changed.
const AT_ONCE: Time = 60_000;

impl Draft<'_> {
    pub(super) fn delay_times(&mut self, horizons: &[Vec<Time>]) {
        for (t, horizons) in horizons.iter().enumerate() {
            for (column, time) in &self.hints[t].known_at {
                self.delay(t, column, time, &Reason::SchemaFile);
            }
            let is_time = |name: &String| {
                self.table(t)
                    .column(name)
                    .is_some_and(|c| c.kind == Kind::Time)
            };
            let mut times: Vec<String> = self.open_columns(t).into_iter().filter(is_time).collect();
            times.extend(
                self.hints[t]
                    .known_at
                    .iter()
                    .map(|(_, time)| time.clone())
                    .filter(|time| self.is_free(t, time)),
            );
            // A column that tells of several times waits for the latest, which is seen last.
            times.sort_by_cached_key(|name| (self.mean_lag(t, name), name.clone()));
            times.dedup();
            for name in times {
                self.settle_time(t, &name, horizons);
            }
            self.settle_own_time(t, horizons);
            for suspect in self.hints[t]
                .suspects
                .iter()
                .filter(|suspect| suspect.is_likely)
            {
                if self.open_columns(t).contains(&suspect.column)
                    && !self.is_declared(t, &suspect.column)
                {
                    self.withhold(
                        t,
                        &suspect.column,
                        "it may hold times, which cannot be read",
                    );
                }
            }
        }
    }

    fn is_declared(&self, t: usize, column: &str) -> bool {
        self.findings
            .iter()
            .any(|f| f.table == self.table(t).name && f.columns == [column] && !f.inferred)
    }

    /// Whether a time is neither the row's own nor declared to be known.
    fn is_free(&self, t: usize, time: &String) -> bool {
        let hints = &self.hints[t];
        self.table(t).time.as_ref() != Some(time)
            && !hints.known.contains(time)
            && hints.known_at.iter().all(|(column, _)| column != time)
    }

    /// How long a time follows its row's on average.
    fn mean_lag(&self, t: usize, column: &str) -> Time {
        let (times, own) = (self.times(t, column), self.clock(t));
        let lags = sample(times.len())
            .filter(|&row| times[row] != NEVER)
            .filter_map(|row| match own.map(|own| own[row]) {
                Some(NEVER | Time::MIN) => None,
                own => Some((times[row] - own.unwrap_or(0)) as f64),
            });
        (lags.clone().sum::<f64>() / lags.count().max(1) as f64) as Time
    }

    /// Whether a time is ever after its row's own, and has not passed when an example sees that row.
    fn follows_cutoffs(&self, t: usize, column: &str, horizons: &[Time]) -> bool {
        let period = self
            .table(t)
            .column(column)
            .and_then(|column| column.period);
        let own = self
            .table(t)
            .time
            .as_ref()
            .filter(|own| *own != column)
            .map(|own| self.times(t, own));
        self.times(t, column)
            .iter()
            .zip(horizons)
            .enumerate()
            .any(|(row, (&time, &horizon))| {
                time != NEVER
                    && horizon != NEVER
                    && period.map_or(time, |period| period.last(time)) >= horizon
                    && own.is_none_or(|own| time != own[row])
            })
    }

    fn settle_time(&mut self, t: usize, name: &str, horizons: &[Time]) {
        let sense = sense(&self.table(t).name, name);
        let is_event = !self.is_entity(t) && self.clock(t).is_some();
        let why = match sense {
            Sense::Promised => {
                if self
                    .table(t)
                    .column(name)
                    .is_some_and(|column| column.known_at.is_none())
                {
                    self.note(
                        t,
                        name,
                        Role::Time,
                        &Reason::inferred("a promised time, which is known with its row"),
                    );
                }
                return;
            }
            Sense::Updated | Sense::Latest => {
                Some("it is overwritten and follows cutoffs, so even its being null would tell")
            }
            Sense::Unknown if !is_event => Some("it may be overwritten, and follows cutoffs"),
            _ => None,
        };
        let is_overwritten = why.is_some() && self.follows_cutoffs(t, name, horizons);
        let is_first = matches!(sense, Sense::Birth | Sense::Made | Sense::Start);
        let is_past = || {
            self.clock(t).is_some_and(|own| {
                self.times(t, name)
                    .iter()
                    .zip(own)
                    .all(|(&time, &own)| time == NEVER || time <= own)
            })
        };
        if is_event && is_first && is_past() {
            return;
        }
        let (told, keys) = match is_first && !self.follows_cutoffs(t, name, horizons) {
            true => Default::default(),
            false => self.told_by(
                t,
                name,
                (is_overwritten && sense == Sense::Updated).then_some(horizons),
            ),
        };
        for column in told {
            match is_overwritten {
                true => self.withhold(
                    t,
                    &column,
                    &format!("it tells whether or when {name} was written"),
                ),
                false => self.delay(
                    t,
                    &column,
                    name,
                    &Reason::inferred(format!(
                        "it is filled in with {name}, and null until that has passed"
                    )),
                ),
            }
        }
        for columns in keys {
            self.drop_key(t, &columns, name);
        }
        self.delay(t, name, name, &Reason::inferred("null until it has passed"));
        match why.filter(|_| is_overwritten) {
            Some(why) => {
                self.withhold(t, name, why);
                if sense == Sense::Unknown {
                    let advice = format!("known_at = {{ {name:?} = {name:?} }}, if it is set once");
                    self.note(t, name, Role::LeftOut, &Reason::inferred(why))
                        .overrule = Some(advice);
                }
            }
            None if sense == Sense::Later => self.suggest(t, name),
            None => {}
        }
        if self.hints[t].ignored.iter().any(|ignored| ignored == name) {
            self.column_mut(t, name)
                .into_iter()
                .for_each(|column| column.hidden = true);
            self.note(t, name, Role::LeftOut, &Reason::SchemaFile);
        }
    }

    /// An example sees its own row whenever that is dated, so it must wait for that date as for others.
    fn settle_own_time(&mut self, t: usize, horizons: &[Time]) {
        let is_cutoff = |name: &String| {
            (self.schema.cutoff.as_ref())
                .is_some_and(|c| c.column == *name && c.table == self.table(t).name)
        };
        let Some(name) = self
            .table(t)
            .time
            .clone()
            .filter(|name| self.is_entity(t) && !is_cutoff(name))
        else {
            return;
        };
        let sense = sense(&self.table(t).name, &name);
        if sense != Sense::Promised && !self.hints[t].known.contains(&name) {
            let hidden = !matches!(sense, Sense::Made | Sense::Start | Sense::Later)
                && self.follows_cutoffs(t, &name, horizons);
            if let Some(column) = self.column_mut(t, &name) {
                (column.known_at, column.hidden) = (Some(name.clone()), hidden);
            }
        }
    }

    fn delay(&mut self, t: usize, column: &str, time: &str, reason: &Reason) {
        let Some(own) = self
            .column_mut(t, column)
            .filter(|own| column != time || own.known_at.is_none())
        else {
            return;
        };
        own.known_at = Some(time.into());
        let role = Role::of(own);
        let finding = self.note(t, column, role, reason);
        finding.known_at = Some(time.into());
        finding.overrule = finding.inferred.then(|| format!("known = {:?}", [column]));
    }

    /// An amount may grow until its row ends, and that leaves no trace.
    fn suggest(&mut self, t: usize, end: &str) {
        let table = &self.schema.tables[t];
        let is_open = |f: &&mut crate::Finding| {
            f.table == table.name && f.role == Role::Number && f.known_at.is_none()
        };
        for finding in self
            .findings
            .iter_mut()
            .filter(is_open)
            .filter(|f| !self.hints[t].known.contains(&f.columns[0]))
        {
            let column = &finding.columns[0];
            finding.overrule = Some(format!(
                "known_at = {{ {column:?} = {end:?} }}, if it is final only then"
            ));
        }
    }

    fn drop_key(&mut self, t: usize, columns: &[String], time: &str) {
        let table = &mut self.schema.tables[t];
        table.references.retain(|key| key.columns != columns);
        for finding in self
            .findings
            .iter_mut()
            .filter(|f| f.table == table.name && f.columns == columns)
        {
            let why = Reason::inferred(format!("a foreign key that is filled in with {time}"));
            *finding = why.finding(&table.name, columns.into(), Role::LeftOut);
            finding.overrule = Some(format!("known = {columns:?}"));
        }
    }

    /// The attributes and the foreign keys that tell whether `time` is null. With `horizons`, also the
    /// attributes that tell whether or how late it is an update.
    fn told_by(
        &self,
        t: usize,
        time: &str,
        horizons: Option<&[Time]>,
    ) -> (Vec<String>, Vec<Vec<String>>) {
        let times = self.times(t, time);
        let rows: Vec<usize> = sample(times.len()).collect();
        let is_set: Vec<bool> = rows.iter().map(|&row| times[row] != NEVER).collect();
        let updates = horizons.map(|horizons| {
            Updates::new(
                times,
                self.table(t).time.as_ref().map(|own| self.times(t, own)),
                horizons,
                &rows,
            )
        });
        let tells = |name: &String| {
            let is_promise = || sense(&self.table(t).name, name) == Sense::Promised;
            match self.values(t, name) {
                Some(Values::Time(other)) if is_promise() => is_filled_with(
                    &rows
                        .iter()
                        .map(|&row| if other[row] == NEVER { NULL } else { 0 })
                        .collect::<Vec<_>>(),
                    &is_set,
                ),
                Some(Values::Time(_)) | None => false,
                Some(values) => {
                    let mut all = vec![bins(values, &rows)];
                    if (self.table(t).column(name)).is_some_and(|c| c.coding == Coding::Text) {
                        all.extend(word_bins(values, &rows));
                    }
                    all.iter().any(|bins| {
                        is_filled_with(bins, &is_set)
                            || (updates.as_ref()).is_some_and(|it| it.are_told(values, &rows, bins))
                    })
                }
            }
        };
        let may_tell = updates.is_some() || (is_set.contains(&true) && is_set.contains(&false));
        let columns = self
            .open_columns(t)
            .into_iter()
            .filter(|name| may_tell && tells(name));
        let keys = self
            .table(t)
            .references
            .iter()
            .enumerate()
            .filter(|(k, key)| {
                let is_free = may_tell
                    && !key
                        .columns
                        .iter()
                        .any(|column| self.hints[t].known.contains(column));
                is_free && {
                    let parents = self.parents(t, *k);
                    let parents: Vec<u32> = rows.iter().map(|&row| parents.of(row)).collect();
                    // A parent is a value too: a status may have a table of its own.
                    let is_lookup = tally(&parents, &is_set).len() <= 30;
                    let coarse = parents.iter().map(|&parent| {
                        if is_lookup || parent == NULL {
                            parent
                        } else {
                            0
                        }
                    });
                    is_filled_with(&coarse.collect::<Vec<_>>(), &is_set)
                }
            });
        (
            columns.collect(),
            keys.map(|(_, key)| key.columns.clone()).collect(),
        )
    }
}

/// Whether the `bins` tell in nearly all rows of both kinds whether a time is set, or are only
/// filled where it is.
fn is_filled_with(bins: &[u32], is_set: &[bool]) -> bool {
    let tally = tally(bins, is_set);
    let all = [0, 1].map(|kind| tally.values().map(|counts| counts[kind]).sum::<f64>());
    let (len, rarer) = (all[0] + all[1], all[0].min(all[1]));
    // Each row is judged by the others in its bin, so that a column of ids tells nothing.
    let right = |kind: usize| -> f64 {
        let is_told = |counts: &&[f64; 2]| {
            let (own, other) = (
                (counts[kind] - 1.0) / all[kind],
                counts[1 - kind] / all[1 - kind],
            );
            own > other || (own == other && all[kind] > all[1 - kind])
        };
        tally
            .values()
            .filter(is_told)
            .map(|counts| counts[kind])
            .sum()
    };
    let is_both = rarer * (len / rarer).ln() >= CLEAR
        && [0, 1]
            .into_iter()
            .all(|kind| right(kind) >= NEARLY_ALL * all[kind]);
    let nulls = tally.get(&NULL).copied().unwrap_or_default();
    let (early, filled) = (all[0] - nulls[0], len - nulls[0] - nulls[1]);
    let expected = filled * all[0] / len;
    is_both || (expected >= CLEAR && early <= (1.0 - NEARLY_ALL) * expected)
}

/// When some rows were last written.
struct Updates {
    /// Whether each has changed since it was made, or else since an example saw it.
    changed: Vec<bool>,
    /// The rank of how long after that.
    lateness: Vec<f64>,
}

impl Updates {
    fn new(times: &[Time], own: Option<&[Time]>, horizons: &[Time], rows: &[usize]) -> Self {
        let first = horizons.iter().copied().min().unwrap_or(NEVER);
        let lag = |&row: &usize| match (times[row], own.map(|own| own[row]), horizons[row]) {
            (NEVER, ..) | (_, Some(NEVER), _) => f64::MIN,
            (time, Some(own), _) => (time - own - AT_ONCE) as f64,
            (time, None, NEVER) => time.saturating_sub(first) as f64,
            (time, None, horizon) => (time - horizon + 1) as f64,
        };
        let lags: Vec<f64> = rows.iter().map(lag).collect();
        Self {
            changed: lags.iter().map(|&lag| lag > 0.0).collect(),
            lateness: ranks(&lags),
        }
    }

    fn are_told(&self, values: &Values, rows: &[usize], bins: &[u32]) -> bool {
        let (len, tally) = (rows.len() as f64, tally(bins, &self.changed));
        let changed = self.changed.iter().filter(|&&changed| changed).count() as f64;
        let mut rank_sums: hashbrown::HashMap<u32, f64> = hashbrown::HashMap::new();
        (bins.iter().zip(&self.lateness))
            .for_each(|(&bin, rank)| *rank_sums.entry(bin).or_default() += rank);
        let clear = CLEAR + (tally.len() as f64).ln();
        let is_telling = |(bin, counts): (&u32, &[f64; 2])| {
            let size = counts[0] + counts[1];
            let (own, others) = (counts[1] / size, (changed - counts[1]) / (len - size));
            // A value that an update writes is in changed rows alone, and one that it replaces in none.
            let is_written = own >= NEARLY_ALL && others <= 0.9 && -size * others.ln() >= clear;
            let is_replaced =
                own <= 1.0 - NEARLY_ALL && others >= 0.5 && -size * (1.0 - others).ln() >= clear;
            let lead = (rank_sums[bin] / size - 0.5) * len / (len - size);
            let is_apart =
                lead.abs() >= APART - 0.5 && 6.0 * lead * lead * size * (len - size) / len >= clear;
            size >= 10.0 && len - size >= 10.0 && (is_written || is_replaced || is_apart)
        };
        let is_in_step = || {
            let numbers: Vec<f64> = rows.iter().map(|&row| values.number(row)).collect();
            values.kind() == Kind::Number
                && len >= 30.0
                && correlation(&ranks(&numbers), &self.lateness).abs() >= 2.0 * APART - 1.0
        };
        tally.iter().any(is_telling) || is_in_step()
    }
}
