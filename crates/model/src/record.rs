//! What a model remembers of its fit: the task, the examples, and the validated figures.

use relsep_core::{Examples, Time};
use relsep_scorecard::{Fit, Newcomers, Scheme};
use serde::{Deserialize, Serialize};

/// What was asked, beyond the entities, target and cutoff of the schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// How long after its cutoff a label is known, such as `60d`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The table or the column by which examples form groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// The examples that a scorecard was learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// Their number in each class.
    pub examples: Vec<usize>,
    /// For each feature, the number that it is true of.
    pub covers: Vec<usize>,
    /// The share that it classifies correctly.
    pub accuracy: f64,
}

/// A [validation](relsep_scorecard::Validation) without its predictions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Figures {
    /// The share of correct predictions.
    pub accuracy: f64,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
    /// The 95% interval of the AUC if there is one, and else of the accuracy.
    pub interval: [f64; 2],
    /// How the examples were split.
    pub scheme: Scheme,
    /// The number that were tested.
    pub examples: usize,
    /// The first cutoff among them, if they are the latest.
    pub since: Option<Time>,
    /// The result on new groups, if it clearly differs.
    pub newcomers: Option<Newcomers>,
}

impl Task {
    /// The task with these settings.
    pub fn new(within: Option<&str>, group: Option<&str>) -> Self {
        let (within, group) = (within.map(String::from), group.map(String::from));
        Self { within, group }
    }
}

impl Training {
    pub(crate) fn of(fit: &Fit, examples: &Examples) -> Self {
        Self {
            examples: examples.class_sizes(),
            covers: fit.coverage.clone(),
            accuracy: fit.train_accuracy,
        }
    }
}

impl From<&relsep_scorecard::Validation> for Figures {
    fn from(validation: &relsep_scorecard::Validation) -> Self {
        Self {
            accuracy: validation.accuracy,
            auc: validation.auc,
            interval: validation.interval,
            scheme: validation.scheme,
            examples: validation.held_out.len(),
            since: validation.since,
            newcomers: validation.newcomers,
        }
    }
}
