//! The examples of a question: who is asked about at which cutoff, and what then happened.

use relsep_core::{Database, Period, Time, Tuples};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::measure::Moment;
use crate::{Forecast, Limits, span};

/// The most pairs of an entity and a cutoff that are looked at.
const MAX_PAIRS: usize = 200_000_000;

/// Where the examples of a question lie, and what was left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Account {
    /// The first cutoff that has an example.
    pub first: Time,
    /// The last.
    pub last: Time,
    /// The number of such cutoffs.
    pub cutoffs: usize,
    /// The first cutoff that sees all the data.
    pub end: Time,
    /// The rows after a gap that ends the data.
    pub strays: usize,
    /// The regular cutoffs, or else the events, whose span passes the end.
    pub unfinished: usize,
    /// The entities at a cutoff whose measure has no value, such as a mean of no rows.
    pub valueless: usize,
}

/// The entities that exist at each cutoff whose span the data covers.
///
/// They depend on the times of rows alone, so they can settle what else a cutoff hides.
#[derive(Clone, Debug)]
pub struct Candidates {
    tuples: Tuples,
    account: Account,
}

/// The examples of a question, in the order of their entities and then of their cutoffs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The entities, with their cutoffs.
    pub tuples: Tuples,
    /// The [value](crate::Term::values) of the label for each. All are finite.
    pub values: Vec<f64>,
    /// What was left out.
    pub account: Account,
}

impl Candidates {
    /// The entities, with their cutoffs.
    pub fn tuples(&self) -> &Tuples {
        &self.tuples
    }
}

impl Forecast {
    /// Who may be asked about, and when.
    pub fn candidates(&self, db: &Database, limits: Limits) -> Result<Candidates> {
        let schema = db.schema();
        if let Some((from, until)) = limits
            .from
            .zip(limits.until)
            .filter(|(from, until)| from > until)
        {
            let [from, until] = [from, until].map(|time| schema.spell_cutoff(time));
            return Err(Error::new(format_args!(
                "--from {from} is after --until {until}"
            )));
        }
        let (end, strays) = self.end.last(db, limits.from.max(limits.until))?;
        let is_due = |cutoff: &Time| limits.since.is_none_or(|since| *cutoff >= since);
        let is_covered = |cutoff: &Time| self.span(*cutoff).end <= end;
        let (tuples, unfinished) = match &self.events {
            Some(events) => {
                // An event at any hour of the last day is within it.
                let until = limits.until.map(|it| {
                    if span::step(schema).is_some() {
                        it
                    } else {
                        Period::Day.last(it)
                    }
                });
                let all = events.tuples(db, |time| {
                    limits.from.is_none_or(|from| time >= from)
                        && until.is_none_or(|until| time <= until)
                })?;
                let cutoffs = db.cutoffs(&all);
                let (kept, late): (Vec<_>, Vec<_>) = (0..all.len())
                    .filter(|&at| is_due(&cutoffs[at]))
                    .partition(|&at| is_covered(&cutoffs[at]));
                (all.select(kept), late.len())
            }
            None => {
                let (kept, late): (Vec<_>, Vec<_>) = self
                    .cutoffs(db, limits, end)?
                    .into_iter()
                    .filter(is_due)
                    .partition(is_covered);
                (self.existing(db, &kept)?, late.len())
            }
        };
        if tuples.is_empty() {
            let start = limits.since.max(limits.from).map_or(String::new(), |it| {
                format!(" from {} on", schema.spell_cutoff(it))
            });
            let first = self.end.first(db).unwrap_or(end);
            let [first, last] =
                [first, end].map(|time| Self::spell_end(schema, time + i64::from(time == first)));
            return Err(Error::new(format_args!(
                "there are no examples: the data runs from {first} to {last}, and no cutoff{start} has both an entity before it and {} of data after it",
                self.reach(schema)
            )));
        }
        Ok(Candidates {
            tuples,
            account: Account {
                end,
                strays,
                unfinished,
                ..Account::default()
            },
        })
    }

    /// The time of the latest row, as users write it, given the first cutoff that sees it.
    pub fn spell_end(schema: &relsep_core::Schema, end: Time) -> String {
        let (last, day) = (end - 1, relsep_core::DAY);
        schema.spell_cutoff(match span::step(schema) {
            Some(step) => last - last.rem_euclid((step as Time).max(1)),
            None if end % day == 0 => end - day,
            None => last,
        })
    }

    fn existing(&self, db: &Database, cutoffs: &[Time]) -> Result<Tuples> {
        let entities = db
            .sort(&db.schema().entities[0])
            .map_or(0..0, |sort| sort.elements());
        if entities.len().saturating_mul(cutoffs.len()) > MAX_PAIRS {
            return Err(Error::new(format_args!(
                "{} entities at {} cutoffs are over the limit of {MAX_PAIRS} examples; give a longer --every, or a later --from",
                entities.len(),
                cutoffs.len()
            )));
        }
        let elements = entities
            .clone()
            .flat_map(|entity| cutoffs.iter().map(move |_| entity));
        let all = Tuples::new(1, elements.collect()).at(cutoffs.repeat(entities.len()));
        match &self.existence {
            Some(test) => Ok(all.select(test.passing(db, &all)?)),
            None => Ok(all),
        }
    }

    /// The `candidates` that `--among` selects and that have a label.
    pub fn examples(&self, db: &Database, candidates: Candidates) -> Result<Labelled> {
        let Candidates {
            mut tuples,
            mut account,
        } = candidates;
        if let Some(among) = &self.among {
            tuples = tuples.select(among.passing(db, &tuples)?);
        }
        let all = self.label.values(db, &tuples, |cutoff| {
            Moment::ahead(cutoff, self.span(cutoff))
        })?;
        let kept = || (0..all.len()).filter(|&at| all[at].is_finite());
        let (tuples, values) = (
            tuples.select(kept()),
            Vec::from_iter(kept().map(|at| without_noise(all[at]))),
        );
        let mut cutoffs = db.cutoffs(&tuples);
        cutoffs.sort_unstable();
        cutoffs.dedup();
        let Some((&first, &last)) = cutoffs.first().zip(cutoffs.last()) else {
            return Err(Error::new(match all.len() {
                0 => "there are no examples: no entity passes --among at any cutoff",
                _ => "there are no examples: --predict never has a value",
            }));
        };
        (
            account.first,
            account.last,
            account.cutoffs,
            account.valueless,
        ) = (first, last, cutoffs.len(), all.len() - values.len());
        Ok(Labelled {
            tuples,
            values,
            account,
        })
    }
}

/// A sum of prices as a price, and not as 0.30000000000000004.
fn without_noise(value: f64) -> f64 {
    let rounded = (value * 1e6).round() / 1e6;
    if (rounded - value).abs() <= 1e-11 * value.abs().max(0.1) {
        rounded + 0.0
    } else {
        value
    }
}
