//! What a fit returns.

use relsep_core::{Classifier, Stop};

use crate::Validation;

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
