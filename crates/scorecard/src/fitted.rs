//! What a fit returns.

use relsep_core::{BitSet, Classifier, Examples, Line, Prediction, Stop};

use crate::Validation;
use crate::metrics::weighted_mean;
use crate::points::Card;

/// A line gives a class away if it alone errs on no more examples than this share of that class.
const GIVEAWAY: f64 = 0.15;
/// A smaller class is matched by chance.
const FEWEST: usize = 5;

/// A fitted classifier, with how well it does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The scorecards, each with its weightiest lines first.
    pub classifier: Classifier,
    /// For each feature, the number of examples that it is true of.
    pub coverage: Vec<usize>,
    /// For each line of each scorecard in turn, the examples in each band.
    pub bands: Vec<Vec<Tally>>,
    /// The share of the examples that it classifies correctly; 0 for an amount.
    pub train_accuracy: f64,
    /// Its mean absolute error on the examples, if they have amounts.
    pub train_mae: Option<f64>,
    /// A feature, by its index, of each line that alone all but gives the label away. It may be the
    /// true rule, or a leak.
    pub giveaways: Vec<usize>,
    /// How the same kind of fit did on examples that had no say in it. There is none if too few
    /// labels are left to learn from, or if the fit was stopped.
    pub validation: Option<Validation>,
    /// The results by which the size was chosen. They flatter the best size.
    pub curve: Vec<SizeScore>,
    /// The share of the examples that it predicts as positive, if there are two classes.
    pub flagged: Option<f64>,
    /// The factor on the weights that fitted held-out labels best.
    pub shrinkage: f64,
    /// The scores in up to ten stretches of about equal size: the lowest of each, and its examples.
    pub scores: Vec<(i64, usize)>,
    /// Why the search ended early, if it did. The classifier is then the best found so far.
    pub stopped: Option<Stop>,
}

/// The training examples in one band.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tally {
    /// Their number.
    pub covers: usize,
    /// The weighted share of them that is of the scorecard's class, or their weighted mean amount.
    pub mean: f64,
}

impl Tally {
    /// That of some `rows` of the `examples`, for the scorecard of a `class`.
    pub fn of(rows: &BitSet, examples: &Examples, class: u32) -> Self {
        let label = |row: usize| {
            examples
                .amounts()
                .map_or((examples.labels()[row] == class).into(), |all| all[row])
        };
        Self {
            covers: rows.count(),
            mean: (weighted_mean(examples, rows, &label) * 1e6).round() / 1e6,
        }
    }
}

/// The held-out results of scorecards of one size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizeScore {
    /// The most lines in each scorecard.
    pub features: usize,
    /// The share of correct predictions.
    pub accuracy: f64,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
    /// The mean negative log-likelihood, by which the size is chosen.
    pub log_loss: f64,
}

impl Fit {
    pub(crate) fn new(card: Card, examples: &Examples) -> Self {
        let (truth, Card { classifier, rows }) = (card.truth(), card);
        let first_class = u32::from(examples.classes().len() == 2);
        let cards = classifier.scorecards().iter().zip(first_class..);
        let lines =
            cards.flat_map(|(card, class)| card.lines().iter().map(move |line| (line, class)));
        let mean = |rows: &BitSet, of: &dyn Fn(usize) -> f64| weighted_mean(examples, rows, of);
        let (mut features, mut bands, mut giveaways) = (0, Vec::new(), Vec::new());
        for ((line, class), rows) in lines.zip(&rows) {
            let is_own = BitSet::from_fn(examples.len(), |row| examples.labels()[row] == class);
            bands.push(
                rows.iter()
                    .map(|rows| Tally::of(rows, examples, class))
                    .collect(),
            );
            giveaways.extend(gives_away(line, rows, &is_own).then_some(features));
            features += line.scoring().count();
        }
        let everyone = BitSet::full(examples.len());
        let predictions = Vec::from_iter(everyone.iter().map(|row| classifier.decide(&truth, row)));
        let decide = |row: usize| &predictions[row];
        let error = |all: &[f64]| {
            mean(&everyone, &|row| {
                (decide(row).amount.unwrap_or(0.0) - all[row]).abs()
            })
        };
        let train_mae = examples.amounts().map(error);
        let hits = || {
            mean(&everyone, &|row| {
                f64::from(decide(row).class == examples.labels()[row] as usize)
            })
        };
        Self {
            train_accuracy: if train_mae.is_none() { hits() } else { 0.0 },
            train_mae,
            flagged: (examples.classes().len() == 2)
                .then(|| mean(&everyone, &|row| decide(row).class as f64)),
            coverage: truth.iter().map(BitSet::count).collect(),
            classifier,
            bands,
            giveaways,
            validation: None,
            curve: Vec::new(),
            shrinkage: 1.0,
            scores: tenths(&predictions),
            stopped: None,
        }
    }
}

fn tenths(predictions: &[Prediction]) -> Vec<(i64, usize)> {
    let mut scores = Vec::from_iter(predictions.iter().map(|it| it.score.to_i64().unwrap_or(0)));
    scores.sort_unstable();
    let mut stretches: Vec<(i64, usize)> = Vec::new();
    for tied in scores.chunk_by(|a, b| a == b) {
        match stretches
            .last_mut()
            .filter(|last| 10 * last.1 < scores.len())
        {
            Some(last) => last.1 += tied.len(),
            None => stretches.push((tied[0], tied.len())),
        }
    }
    stretches
}

/// Whether the bands with the most points, or all the others, are nearly the rows of `class`, however rare that is.
fn gives_away(line: &Line, rows: &[BitSet], class: &BitSet) -> bool {
    let (len, size) = (class.universe(), class.count());
    let (rarer, mut differing) = (size.min(len - size), size);
    let mut bands = Vec::from_iter(line.bands.iter().zip(rows));
    bands.sort_by(|a, b| b.0.points.cmp(&a.0.points));
    rarer >= FEWEST
        && bands.into_iter().any(|(_, rows)| {
            differing = differing + rows.count() - 2 * rows.count_common(class);
            differing.min(len - differing) as f64 <= GIVEAWAY * rarer as f64
        })
}
