//! A whole fit: a card from all examples, and its figure from fits to some of them.

use relsep_core::{Budget, Classifier, Database, Error, Examples, Stop};

use crate::learn::Effort;
use crate::{Options, Validation, card, validate};

/// A fitted classifier, with how well it does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The scorecards, each with its weightiest features first.
    pub classifier: Classifier,
    /// For each feature, the number of examples that it is true of.
    pub coverage: Vec<usize>,
    /// The share of the examples that it classifies correctly.
    pub train_accuracy: f64,
    /// The features, by their index, that alone all but give the label away. Each may be the true
    /// rule, or a leak.
    pub giveaways: Vec<usize>,
    /// How the same kind of fit did on examples that had no say in it. There is none if too few
    /// labels are left to learn from, or if the fit was stopped.
    pub validation: Option<Validation>,
    /// The results by which the size was chosen. They flatter the best size.
    pub curve: Vec<SizeScore>,
    /// Why the search ended early, if it did. The classifier is then the best found so far.
    pub stopped: Option<Stop>,
}

/// The held-out results of scorecards of one size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizeScore {
    /// The most features in each scorecard.
    pub features: usize,
    /// The share of correct predictions.
    pub accuracy: f64,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
    /// The mean negative log-likelihood, by which the size is chosen.
    pub log_loss: f64,
}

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
