//! What the page is about.

use relsep_core::{Database, Examples, Prediction};
use relsep_model::Model;
use relsep_scorecard::{Fit, Validation};
use relsep_workflow::Evaluation;

use crate::sheet::Sheet;

/// A card with the data that it was fitted to, or evaluated on.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) model: &'a Model,
    pub(super) sheet: &'a Sheet<'a>,
    pub(super) db: &'a Database,
    pub(super) fit: Option<&'a Fit>,
    pub(super) evaluation: Option<&'a Evaluation>,
    /// The labelled examples, with what this very card says of each.
    pub(super) scored: Option<(&'a Examples, &'a [Prediction])>,
    /// The results on examples that had no say in their predictions.
    pub(super) tested: Option<&'a Validation>,
}

impl Subject<'_> {
    pub(super) fn classes(&self) -> &[String] {
        self.model.classes()
    }

    /// The positive class, if there are two.
    pub(super) fn positive(&self) -> Option<&str> {
        match self.classes() {
            [_, yes] => Some(yes),
            _ => None,
        }
    }
}
