//! Classifiers made of queries and whole-number points.

use serde::{Deserialize, Serialize};

use crate::{Band, BitSet, Error, Line, Query, Range, Subject, Weight};

/// A query and the points that a tuple gets for satisfying it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Feature {
    /// The points.
    pub weight: Weight,
    /// The query.
    pub query: Query,
}

/// A scorecard: a tuple is accepted if the weights of its true features reach the threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct LinearClassifier {
    /// The least score that is accepted.
    pub threshold: Weight,
    /// The features.
    pub features: Vec<Feature>,
    lines: Vec<Line>,
}

/// A scorecard of lines stores just those.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    threshold: Weight,
    #[serde(skip_serializing_if = "Option::is_none")]
    features: Option<Vec<Feature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<Line>>,
}

impl TryFrom<Stored> for LinearClassifier {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        match (stored.features, stored.lines) {
            (Some(features), None) => Ok(Self::new(features, stored.threshold)),
            (None, Some(lines)) => Self::of_lines(lines, stored.threshold),
            _ => Err(Error::Query(
                "a scorecard has either features or lines".into(),
            )),
        }
    }
}

impl From<LinearClassifier> for Stored {
    fn from(card: LinearClassifier) -> Self {
        let is_plain = card.lines().is_empty();
        Self {
            threshold: card.threshold,
            features: is_plain.then_some(card.features),
            lines: (!is_plain).then_some(card.lines),
        }
    }
}

/// How a score becomes a probability.
///
/// With two classes, the log-odds of the positive one are `slope * (score - threshold) + offset`.
/// With more, probabilities are the softmax of `slope * (score - threshold)` over the scorecards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Calibration {
    /// The log-odds that a point is worth.
    pub slope: f64,
    /// The log-odds of a score exactly at the threshold.
    pub offset: f64,
}

/// Scorecards with the names of the classes that they choose between.
///
/// Two classes have one scorecard, which accepts the second. More classes have one each, and the
/// class that is furthest above its threshold wins; of equals, the first.
/// An [amount](Self::of_amount) has one scorecard and no class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Classifier {
    classes: Vec<String>,
    scorecards: Vec<LinearClassifier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<Calibration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decimals: Option<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    classes: Vec<String>,
    scorecards: Vec<LinearClassifier>,
    calibration: Option<Calibration>,
    decimals: Option<u8>,
}

/// What a classifier says of one tuple.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The index of the predicted class.
    pub class: usize,
    /// With two classes, the points of the true features. With more, the predicted class's points
    /// less its threshold.
    pub score: Weight,
    /// If calibrated, the probability of the positive class; with more classes, of the predicted one.
    pub probability: Option<f64>,
    /// The predicted amount, if the labels were amounts. The class is then 0.
    pub amount: Option<f64>,
}

impl Feature {
    /// The feature that gives `weight` points for `query`.
    pub fn new(query: Query, weight: Weight) -> Self {
        Self { weight, query }
    }
}

impl LinearClassifier {
    /// The scorecard with these features and threshold.
    pub fn new(features: Vec<Feature>, threshold: Weight) -> Self {
        Self {
            threshold,
            features,
            lines: Vec::new(),
        }
    }

    /// The scorecard with a feature for each band of these lines that has points.
    /// The bands of a line must not overlap.
    pub fn of_lines(lines: Vec<Line>, threshold: Weight) -> Result<Self, Error> {
        lines.iter().try_for_each(Line::check)?;
        let features = lines
            .iter()
            .map(Line::features)
            .collect::<Result<Vec<_>, _>>()?;
        let features = features
            .into_iter()
            .flatten()
            .map(|(query, points)| Feature::new(query, points))
            .collect();
        Ok(Self {
            threshold,
            features,
            lines,
        })
    }

    /// Its [`lines`](Self::lines), or else a rule for each of its features.
    pub fn as_lines(&self) -> Vec<Line> {
        let rule = |feature: &Feature| {
            let bands = [(false, Weight::default()), (true, feature.weight.clone())];
            Line::new(
                Subject::Rule(feature.query.clone()),
                bands
                    .map(|(holds, points)| Band::new(Range::Holds(holds), points))
                    .into(),
            )
        };
        match self.lines() {
            [] => self.features.iter().map(rule).collect(),
            lines => lines.into(),
        }
    }

    /// The lines that its features are the bands of, unless it was made of features or those have changed.
    pub fn lines(&self) -> &[Line] {
        let own = self
            .lines
            .iter()
            .flat_map(|line| line.features().unwrap_or_default());
        let features = self
            .features
            .iter()
            .map(|it| (it.query.clone(), it.weight.clone()));
        if own.eq(features) { &self.lines } else { &[] }
    }
}

impl Calibration {
    /// The calibration with this slope and offset.
    pub fn new(slope: f64, offset: f64) -> Self {
        Self { slope, offset }
    }
}

impl Prediction {
    /// A prediction without a probability.
    pub fn new(class: usize, score: Weight) -> Self {
        Self {
            class,
            score,
            probability: None,
            amount: None,
        }
    }
}

impl TryFrom<Unchecked> for Classifier {
    type Error = Error;

    fn try_from(parts: Unchecked) -> Result<Self, Error> {
        match (parts.decimals, &parts.scorecards[..]) {
            (None, _) => Self::new(parts.classes, parts.scorecards, parts.calibration),
            (Some(decimals), [card]) if parts.classes.is_empty() && parts.calibration.is_none() => {
                Ok(Self::of_amount(card.clone(), decimals))
            }
            _ => Err(Error::Query(
                "an amount has one scorecard, and no class or calibration".into(),
            )),
        }
    }
}

impl Classifier {
    /// Checks that there is one scorecard for two classes, or one for each of more.
    pub fn new(
        classes: Vec<String>,
        scorecards: Vec<LinearClassifier>,
        calibration: Option<Calibration>,
    ) -> Result<Self, Error> {
        let needed = if classes.len() == 2 { 1 } else { classes.len() };
        if classes.len() < 2 || scorecards.len() != needed {
            let (classes, scorecards) = (classes.len(), scorecards.len());
            return Err(Error::Query(format!(
                "{scorecards} scorecards for {classes} classes"
            )));
        }
        Ok(Self {
            classes,
            scorecards,
            calibration,
            decimals: None,
        })
    }

    /// Predicts an amount: the points of the true features less the threshold, with so many
    /// `decimals` behind the mark.
    pub fn of_amount(scorecard: LinearClassifier, decimals: u8) -> Self {
        Self {
            classes: Vec::new(),
            scorecards: vec![scorecard],
            calibration: None,
            decimals: Some(decimals),
        }
    }

    /// The decimals of its points, if it predicts an [amount](Self::of_amount).
    pub fn decimals(&self) -> Option<u8> {
        self.decimals
    }

    /// The classes, as the user wrote them.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The scorecards.
    pub fn scorecards(&self) -> &[LinearClassifier] {
        &self.scorecards
    }

    /// How scores become probabilities, if they do.
    pub fn calibration(&self) -> Option<Calibration> {
        self.calibration
    }

    /// The features of all scorecards, in order.
    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.scorecards.iter().flat_map(|card| &card.features)
    }

    /// The prediction for tuple `index`, given the tuples that each of the
    /// [`features`](Self::features) is true of.
    pub fn decide(&self, truth: &[BitSet], index: usize) -> Prediction {
        let margins = self.margins(truth, index);
        if let ([card], [margin]) = (&self.scorecards[..], &margins[..]) {
            let logistic =
                |c: Calibration| 1.0 / (1.0 + (-c.slope * real(margin) - c.offset).exp());
            return Prediction {
                class: usize::from(*margin >= Weight::default() && self.decimals.is_none()),
                amount: self
                    .decimals
                    .map(|decimals| real(margin) / 10f64.powi(decimals.into())),
                score: margin + &card.threshold,
                probability: self.calibration.map(logistic),
            };
        }
        let first_best = |best: usize, class| {
            if margins[class] > margins[best] {
                class
            } else {
                best
            }
        };
        let class = (0..margins.len()).fold(0, first_best);
        Prediction {
            class,
            score: margins[class].clone(),
            probability: self.calibration.map(|it| softmax(it, &margins, class)),
            amount: None,
        }
    }

    /// The probability of each class for tuple `index`, if the scores are calibrated.
    pub fn probabilities(&self, truth: &[BitSet], index: usize) -> Option<Vec<f64>> {
        if let [_] = self.scorecards[..] {
            let positive = self.decide(truth, index).probability?;
            return Some(vec![1.0 - positive, positive]);
        }
        let (calibration, margins) = (self.calibration?, self.margins(truth, index));
        let of_class = |class| softmax(calibration, &margins, class);
        Some((0..margins.len()).map(of_class).collect())
    }

    /// The points of each scorecard, less its threshold.
    fn margins(&self, truth: &[BitSet], index: usize) -> Vec<Weight> {
        let mut truth = truth.iter();
        let margin = |card: &LinearClassifier| {
            let fired = card
                .features
                .iter()
                .zip(&mut truth)
                .filter(|(_, set)| set.contains(index));
            &fired.map(|(feature, _)| &feature.weight).sum::<Weight>() - &card.threshold
        };
        self.scorecards.iter().map(margin).collect()
    }
}

fn softmax(calibration: Calibration, margins: &[Weight], class: usize) -> f64 {
    let odds = |other| (calibration.slope * real(&(other - &margins[class]))).exp();
    1.0 / margins.iter().map(odds).sum::<f64>()
}

fn real(weight: &Weight) -> f64 {
    let huge = if *weight < Weight::default() {
        f64::MIN
    } else {
        f64::MAX
    };
    weight.to_i64().map_or(huge, |small| small as f64)
}
