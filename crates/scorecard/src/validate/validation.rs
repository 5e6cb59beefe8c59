//! What a validation returns.

use relsep_core::{Prediction, Stop, Time};

/// How examples are split for validation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scheme {
    /// The latest examples are tested, by fits to labels that were known before them.
    Time,
    /// The examples of a group stay together.
    Group,
    /// At random, with each class's share in each fold.
    Random,
    /// As the caller said.
    Given,
}

/// How fits did on examples that had no say in them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The share of correct predictions, as a mean over the folds.
    pub accuracy: f64,
    /// The area under the ROC curve, as a mean over the folds that have both of two classes.
    pub auc: Option<f64>,
    /// The mean absolute error, if the labels are amounts. The accuracy is then 0.
    pub mae: Option<f64>,
    /// The 95% interval of that error or the AUC if there is one, and else of the accuracy.
    pub interval: [f64; 2],
    /// How the examples were split.
    pub scheme: Scheme,
    /// Under [`Scheme::Time`], the first cutoff that was tested.
    pub since: Option<Time>,
    /// There too, the same figure on groups that training had not seen, if it clearly differs.
    pub newcomers: Option<Newcomers>,
    /// The results by period, if the examples that were tested have several cutoffs.
    pub periods: Vec<Period>,
    /// The mean number of lines, of all scorecards together.
    pub lines: f64,
    /// The mean number of features, of all scorecards together.
    pub features: f64,
    /// The predictions, in the order of the examples.
    pub held_out: Vec<HeldOut>,
    /// Why it ended early, if it did. Only the folds that were begun then count.
    pub stopped: Option<Stop>,
}

/// The result on the examples of one stretch of time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Period {
    /// Their first and their last cutoff.
    pub cutoffs: [Time; 2],
    /// Their number.
    pub examples: usize,
    /// The mean absolute error, the AUC or the accuracy, as for the whole, with its 95% interval.
    /// One class alone has no AUC.
    pub figure: Option<(f64, [f64; 2])>,
    /// The mean prediction: an amount, or the chance of the positive class or else of the predicted one.
    pub predicted: Option<f64>,
    /// What that mean came to in fact.
    pub observed: f64,
}

/// The result on examples of new groups.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Newcomers {
    /// Their number.
    pub examples: usize,
    /// The AUC if the validation has one, and else the accuracy.
    pub figure: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// The prediction for an example by the fit that did not see it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldOut {
    /// The index of the example.
    pub example: usize,
    /// Its fold.
    pub fold: u32,
    /// The prediction.
    pub prediction: Prediction,
}
