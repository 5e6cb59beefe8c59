//! What a model remembers of its fit: the task, the examples, and the validated figures.

use relsep_core::{Database, Examples, Loss, Subject, Time};
use relsep_forecast::{Account, Question};
use relsep_scorecard::{Fit, Newcomers, Scheme, Tally, Threshold};
use serde::{Deserialize, Serialize};

/// What was asked, beyond the entities, target and cutoff of the schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The most lines, if that was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_lines: Option<usize>,
    /// What the threshold was set by, if not by even odds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Threshold>,
    /// The tables and columns that are kept off the card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// The protected columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protect: Vec<String>,
    /// What the lines asked that a user has dropped. No refit brings them back unasked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<Subject>,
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
    /// The share that it predicts as positive, if there are two classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flagged: Option<f64>,
    /// Their scores in a few stretches: the lowest of each, and its examples.
    pub scores: Vec<(i64, usize)>,
    /// The factor on the weights that fitted held-out labels best.
    pub shrinkage: f64,
    /// The latest of their cutoffs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// How the card treats the groups of each protected column.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub protected: Vec<Protected>,
}

/// A table or column that was left out or delayed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Omission {
    /// As `TABLE` or `TABLE.COLUMN`.
    pub name: String,
    /// If it is only delayed, the time column until which it is null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Why, in words.
    pub reason: String,
}

/// How a card treats the groups of a column that it does not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Protected {
    /// The column, as `TABLE.COLUMN`.
    pub column: String,
    /// Its values, or ranges of them.
    pub groups: Vec<Rates>,
    /// The lines whose bands tell much of the group, the most telling first.
    pub proxies: Vec<Proxy>,
}

/// The results in one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rates {
    /// The group, in words.
    pub text: String,
    /// Its number of examples.
    pub examples: usize,
    /// The share of them that is positive, or their mean amount. More classes have none.
    pub observed: Option<f64>,
    /// The share that is flagged, or their mean prediction.
    pub predicted: Option<f64>,
    /// The share of the negatives that is flagged.
    pub false_alarms: Option<f64>,
    /// The share of the positives that is not.
    pub misses: Option<f64>,
    /// The share of wrong predictions, or the mean absolute error.
    pub error: f64,
}

/// A line that stands in for a protected column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    /// Its number on the card, from 1.
    pub line: usize,
    /// Cramér's V of its bands and the groups, from 0 to 1.
    pub association: f64,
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
    /// After a refit, how much worse the figure is than was measured, as the tested examples had
    /// helped to choose the lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discount: Option<f64>,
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
    /// The record of a `fit` to these examples.
    pub fn of(fit: &Fit, db: &Database, examples: &Examples) -> Self {
        Self {
            flagged: fit.flagged,
            scores: fit.scores.clone(),
            shrinkage: (fit.shrinkage * 1e3).round() / 1e3,
            until: db.cutoffs(examples.tuples()).into_iter().max(),
            protected: Vec::new(),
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

impl Figures {
    /// The figure that the interval is of.
    pub fn main(&self) -> f64 {
        self.mae.or(self.auc).or(self.accuracy).unwrap_or(0.0)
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
            discount: None,
        }
    }
}
