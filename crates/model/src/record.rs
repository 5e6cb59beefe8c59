//! What a model remembers of its fit: the task, the examples, and the validated figures.

use relsep_core::{Examples, Loss, Time};
use relsep_forecast::{Account, Question};
use relsep_scorecard::{Fit, Newcomers, Scheme, Tally};
use serde::{Deserialize, Serialize};

/// What was asked, beyond the entities, target and cutoff of the schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// The question that made the examples, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
    /// Where those examples lay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<Account>,
    /// How long after its cutoff a label is known, such as `60d`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The table or the column by which examples form groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Whether the examples said when each label was known, in one way or the other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub delayed: bool,
    /// The loss, if the labels were amounts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    /// The column that weighed the examples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// The columns with which points could only rise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub increasing: Vec<String>,
    /// Those with which they could only fall.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decreasing: Vec<String>,
}

/// The examples that a scorecard was learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// Their number in each class, or in all if they had amounts.
    pub examples: Vec<usize>,
    /// For each feature, the number that it is true of.
    pub covers: Vec<usize>,
    /// For each line, those in each band.
    #[serde(default)]
    pub bands: Vec<Vec<Tally>>,
    /// The share that it classifies correctly, if they had classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// Its mean absolute error, if they had amounts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
}

/// A [validation](relsep_scorecard::Validation) without its predictions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Figures {
    /// The share of correct predictions, if there are classes.
    pub accuracy: Option<f64>,
    /// The mean absolute error, if the labels are amounts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
    /// The 95% interval of that error or the AUC if there is one, and else of the accuracy.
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
    /// The task of these examples, with these settings.
    pub fn new(within: Option<&str>, group: Option<&str>, examples: &Examples) -> Self {
        let (within, group) = (within.map(String::from), group.map(String::from));
        let (delayed, loss) = (
            examples.known_at().is_some(),
            examples.amounts().map(|_| examples.loss()),
        );
        Self {
            within,
            group,
            delayed,
            loss,
            ..Self::default()
        }
    }
}

impl Training {
    pub(crate) fn of(fit: &Fit, examples: &Examples) -> Self {
        Self {
            examples: examples
                .amounts()
                .map_or_else(|| examples.class_sizes(), |all| vec![all.len()]),
            bands: fit.bands.clone(),
            mae: fit.train_mae,
            covers: fit.coverage.clone(),
            accuracy: fit.train_mae.is_none().then_some(fit.train_accuracy),
        }
    }
}

impl From<&relsep_scorecard::Validation> for Figures {
    fn from(validation: &relsep_scorecard::Validation) -> Self {
        Self {
            accuracy: validation.mae.is_none().then_some(validation.accuracy),
            mae: validation.mae,
            auc: validation.auc,
            interval: validation.interval,
            scheme: validation.scheme,
            examples: validation.held_out.len(),
            since: validation.since,
            newcomers: validation.newcomers,
        }
    }
}
