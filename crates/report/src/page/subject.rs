//! What the page is about.

use relsep_core::{Database, Examples};
use relsep_model::Model;
use relsep_scorecard::Fit;

/// A fit with what it was fitted to.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) fit: &'a Fit,
    pub(super) model: &'a Model,
    pub(super) db: &'a Database,
    pub(super) examples: &'a Examples,
}

impl Subject<'_> {
    pub(super) fn classes(&self) -> &[String] {
        self.examples.classes()
    }

    /// The positive class, if there are two.
    pub(super) fn positive(&self) -> Option<&str> {
        match self.classes() {
            [_, yes] => Some(yes),
            _ => None,
        }
    }

    pub(super) fn class_size(&self, class: usize) -> usize {
        let labels = self.examples.labels().iter();
        labels.filter(|&&label| label as usize == class).count()
    }
}
