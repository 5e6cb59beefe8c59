//! One feature with no errors, which is query by example with the labels either way round.

use relsep_core::{Budget, Examples, Feature, Language, Query, Stop, Verdict};

use relsep_qbe::{Options, explain, smallest};

use crate::progress::{Progress, scorecard};

impl Progress<'_> {
    /// The examples, with those that have `label` as the positives.
    pub(crate) fn side(&self, label: bool) -> Examples {
        if label {
            return self.examples.clone();
        }
        Examples::binary(self.examples.tuples().clone(), |i| {
            self.examples.labels()[i] == 0
        })
    }

    fn offer_single(&mut self, query: Query, label: bool) {
        let feature = Feature::new(query, if label { 1 } else { -1 }.into());
        let separator = Some(scorecard(self.examples, vec![feature], i64::from(label)));
        self.offer(Vec::new(), 1, separator);
    }

    /// Looks for a small query, spending at most `share` on each label.
    pub(crate) fn try_single(&mut self, share: u64, budget: &Budget) -> Result<(), Stop> {
        let (db, language) = (self.db, self.question.language);
        let mut is_refuted = matches!(language, Language::CqAtoms { .. });
        for label in [true, false] {
            let side = self.side(label);
            match budget.attempt(share, |budget| {
                smallest(db, &side, language, usize::MAX, budget)
            })? {
                Some(Some(query)) => {
                    self.offer_single(query, label);
                    return Ok(());
                }
                Some(None) => {}
                None => is_refuted = false,
            }
        }
        if is_refuted {
            self.exhaust(1, 1);
        }
        Ok(())
    }

    /// Whether all that is left to know is if one feature separates without error.
    pub(crate) fn hangs_on_single(&self) -> bool {
        let is_open =
            self.least_errors == 0 && self.least_dimension == 1 && self.question.errors == 0;
        let has_two = self.minimises_dimension() && self.is_accurate() && self.best.dimension == 2;
        is_open && (self.bound() == Some(1) || has_two)
    }

    /// Decides that, at whatever cost.
    pub(crate) fn decide_single(&mut self, budget: &Budget) -> Result<(), Stop> {
        let mut options = Options::default();
        options.polish = 1 << 26;
        let mut is_refuted = true;
        for label in [true, false] {
            let side = self.side(label);
            let verdict = explain(self.db, &side, self.question.language, &options, budget);
            match verdict.expect("the examples have been checked") {
                Verdict::Yes(found) => {
                    match (found.query().cloned(), found.separator) {
                        (Some(query), _) => self.offer_single(query, label),
                        // An implicit feature cannot be given a negative weight.
                        (None, implicit) => self.offer(Vec::new(), 1, label.then_some(implicit)),
                    }
                    return Ok(());
                }
                Verdict::No(_) => {}
                Verdict::Unknown(Stop::Memory) => is_refuted = false,
                Verdict::Unknown(stop) => return Err(stop),
            }
        }
        if is_refuted {
            self.exhaust(1, 1);
        }
        Ok(())
    }
}
