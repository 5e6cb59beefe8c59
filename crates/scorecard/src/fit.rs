//! A whole fit: a card from all examples, and its figure from fits to some of them.

use relsep_core::{Budget, Database, Error, Examples};

use crate::card::Effort;
use crate::fitted::Fit;
use crate::{Options, card, validate};

/// Finds a few queries and whole-number points that predict the labels.
///
/// The result depends on the data and the options alone, not on threads or the order of examples.
pub fn fit(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
) -> Result<Fit, Error> {
    let fit = card::learn(db, examples, options, budget, Effort::Full(0, 2))?;
    let _step = tracing::debug_span!("validate").entered();
    let validation = validate::of_fit(db, examples, options, budget)?;
    Ok(Fit {
        stopped: budget.check().err().filter(|_| validation.is_none()),
        validation,
        ..fit
    })
}
