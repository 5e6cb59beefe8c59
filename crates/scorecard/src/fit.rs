//! A whole fit: a card from all examples, and its figure from fits to some of them.

use relsep_core::{Budget, Database, Error, Examples};

use crate::card::Effort;
use crate::fitted::Fit;
use crate::given::Given;
use crate::progress::{Part, Stretch};
use crate::{Options, Revision, Validation, card, rules, validate};

/// Finds a few queries and whole-number points that predict the labels.
///
/// The result depends on the data and the options alone, not on threads or the order of examples.
pub fn fit(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
) -> Result<Fit, Error> {
    let typed = rules::typed(db, examples);
    let (db, examples) = typed.as_ref().map_or((db, examples), |it| (&it.0, &it.1));
    validated(db, examples, options, budget, &Given::blank())
}

/// Gives new points to the lines of a `revision`. It also returns the validation of the lines as
/// they were `before`, with new points too and on the same splits.
///
/// Both validations flatter lines that these examples have helped to choose.
pub fn refit(
    db: &Database,
    examples: &Examples,
    [before, revision]: [&Revision; 2],
    options: &Options,
    budget: &Budget,
) -> Result<(Fit, Option<Validation>), Error> {
    card::check(db, examples)?;
    let cards = Some(examples.classes().len())
        .filter(|&classes| classes > 2)
        .unwrap_or(1);
    if before.lines.len() != cards || revision.lines.len() != cards {
        return Err(Error::Examples(format!(
            "these labels need {cards} scorecards"
        )));
    }
    let old = Given::new(db, examples, before, None)?;
    let new = Given::new(db, examples, revision, Some(&old))?;
    let is_changed = before != revision;
    let (fit, before) = rayon::join(
        || validated(db, examples, options, budget, &new),
        || is_changed.then(|| validate::nested(db, examples, options, budget, &old, Effort::Light)),
    );
    let fit = fit?;
    let before = before.unwrap_or_else(|| Ok(fit.validation.clone()))?;
    Ok((fit, before))
}

fn validated(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    given: &Given,
) -> Result<Fit, Error> {
    let fit = card::learn(db, examples, options, budget, given, Effort::Validated)?;
    if fit.validation.is_some() {
        Stretch::new(Part::VALIDATION, 1).advance(1, budget);
        return Ok(fit);
    }
    let _step = tracing::debug_span!("validate").entered();
    let is_exact = fit.curve.is_empty() && fit.train_accuracy == 1.0;
    let effort = if is_exact {
        Effort::Light
    } else {
        Effort::Inexact
    };
    let validation = validate::nested(db, examples, options, budget, given, effort)?;
    Ok(Fit {
        stopped: budget.check().err().filter(|_| validation.is_none()),
        validation,
        ..fit
    })
}
