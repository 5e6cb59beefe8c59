//! The lines of a classifier in words, with what is known of their examples. Text, JSON and HTML
//! all start from this.

use relsep_core::{Classifier, Range, Schema, Weight};
use relsep_model::Model;
use relsep_scorecard::Threshold;
use serde_json::{Value, json};

use crate::words::{percent, visible};

/// What the mark on a line means.
pub(crate) const UNDATED: &str =
    "Reads data that has no date, which is taken never to have changed.";

pub(crate) struct Sheet<'a> {
    pub(crate) classifier: &'a Classifier,
    /// The lines of each scorecard.
    pub(crate) cards: Vec<Vec<Entry>>,
    /// The number of training examples.
    pub(crate) examples: Option<usize>,
    /// What the threshold was set by, if not by even odds.
    threshold: Option<Threshold>,
    /// The share of the training examples that it flags.
    flagged: Option<f64>,
}

/// A line. A feature that is in none is a rule of its own.
pub(crate) struct Entry {
    /// From 1, and on through the cards of all classes.
    pub(crate) number: usize,
    pub(crate) name: String,
    pub(crate) atoms: usize,
    pub(crate) is_undated: bool,
    pub(crate) bands: Vec<Band>,
    is_rule: bool,
    /// Whether it is a feature that is in no line.
    is_plain: bool,
}

pub(crate) struct Band {
    pub(crate) name: String,
    pub(crate) points: Weight,
    pub(crate) covers: Option<usize>,
    /// The share of its examples in the scorecard's class, or their mean amount.
    pub(crate) mean: Option<f64>,
}

impl Entry {
    /// The bands that are features.
    pub(crate) fn scoring(&self) -> impl Iterator<Item = &Band> {
        let is_feature = |band: &&Band| band.points != Weight::default() || self.is_plain;
        self.bands.iter().filter(is_feature)
    }

    /// The band in which a rule holds, if there is nothing to say of the other.
    pub(crate) fn rule(&self) -> Option<&Band> {
        self.bands.last().filter(|_| self.is_rule)
    }
}

impl<'a> Sheet<'a> {
    /// `covers` has the number of examples of each feature, or else nothing.
    pub(crate) fn new(
        classifier: &'a Classifier,
        schema: &Schema,
        covers: &[usize],
        examples: Option<usize>,
    ) -> Self {
        let (mut covers, mut cards) = (covers.iter().copied(), Vec::new());
        for card in classifier.scorecards() {
            let line = |line: &relsep_core::Line| {
                let band = |(band, name): (&relsep_core::Band, _)| Band {
                    name,
                    points: band.points.clone(),
                    covers: None,
                    mean: None,
                };
                Entry {
                    number: 0,
                    name: line.name(schema),
                    atoms: line.subject.size(),
                    is_undated: false,
                    is_rule: line
                        .bands
                        .last()
                        .into_iter()
                        .chain(line.scoring())
                        .all(|band| band.range == Range::Holds(true)),
                    is_plain: false,
                    bands: line
                        .bands
                        .iter()
                        .zip(line.band_names(schema))
                        .map(band)
                        .collect(),
                }
            };
            let mut entries = Vec::from_iter(card.lines().iter().map(line));
            for feature in card.features.iter().filter(|_| card.lines().is_empty()) {
                let name = relsep_core::Subject::Rule(feature.query.clone()).name(schema);
                let holds = Band {
                    name: "yes".into(),
                    points: feature.weight.clone(),
                    covers: covers.next(),
                    mean: None,
                };
                entries.push(Entry {
                    number: 0,
                    name,
                    atoms: feature.query.size(),
                    is_undated: false,
                    is_rule: true,
                    is_plain: true,
                    bands: vec![holds],
                });
            }
            cards.push(entries);
        }
        (cards.iter_mut().flatten().zip(1..)).for_each(|(entry, number)| entry.number = number);
        Self {
            classifier,
            cards,
            examples,
            threshold: None,
            flagged: None,
        }
    }

    /// That of a model, if it is made of queries.
    pub(crate) fn of(model: &'a Model) -> Option<Self> {
        let (training, mut undated) = (model.training(), model.reads_undated().into_iter());
        let covers = training.map_or(&[][..], |it| &it.covers);
        let mut sheet = Self::new(
            model.classifier()?,
            model.schema(),
            covers,
            training.map(|it| it.examples.iter().sum()),
        );
        sheet.threshold = model.task().and_then(|task| task.threshold);
        sheet.flagged = training.and_then(|it| it.flagged);
        let mut tallies = training.into_iter().flat_map(|it| &it.bands);
        for entry in sheet.cards.iter_mut().flatten() {
            let features = entry.scoring().count();
            entry.is_undated = undated
                .by_ref()
                .take(features)
                .fold(false, |any, own| any | own);
            for (band, tally) in entry
                .bands
                .iter_mut()
                .zip(tallies.next().into_iter().flatten())
            {
                (band.covers, band.mean) = (Some(tally.covers), Some(tally.mean));
            }
        }
        Some(sheet)
    }

    /// What to say of a threshold that is not at even odds.
    pub(crate) fn threshold_note(&self) -> Option<String> {
        match self.threshold {
            Some(Threshold::Flag(share)) => {
                let (flagged, most) = (self.flagged?, percent(share));
                let why = if flagged > share + 1e-6 {
                    format!("more than {most}, but all have the top score")
                } else {
                    format!("and no lower threshold stays within {most}")
                };
                Some(format!(
                    "That flags {} of these examples, {why}.",
                    percent(flagged)
                ))
            }
            Some(Threshold::Cost { miss, false_alarm }) => Some(format!(
                "That threshold costs least if a miss costs {miss} and a false alarm {false_alarm}."
            )),
            _ => (self.classifier.calibration()?.offset < -1e-3).then(|| {
                "No score reaches even odds, so that is the threshold with the best F1.".into()
            }),
        }
    }

    /// The class that a scorecard speaks for. That of an amount has none.
    pub(crate) fn class(&self, card: usize) -> Option<&'a str> {
        let classes = self.classifier.classes();
        Some(&classes[(classes.len() + card).checked_sub(self.cards.len())?])
    }

    /// What stands over the mean of each band.
    pub(crate) fn mean_heading(&self) -> String {
        match self.classifier.classes() {
            [] => "Mean".into(),
            [_, yes] if yes.eq_ignore_ascii_case("yes") => "Yes".into(),
            [_, yes] if yes.chars().count() <= 9 => format!("Is {}", visible(yes)),
            _ => "In class".into(),
        }
    }

    /// Points as a number, in the label's units if that is an amount.
    pub(crate) fn points(&self, points: &Weight) -> Value {
        match (self.classifier.decimals(), points.to_i64()) {
            (Some(decimals @ 1..), Some(points)) => {
                json!(points as f64 / 10f64.powi(decimals.into()))
            }
            _ => json!(points),
        }
    }

    /// The field `lines`.
    pub(crate) fn json(&self) -> Value {
        let band = |band: &Band| json!({ "text": band.name, "points": self.points(&band.points), "covers": band.covers, "mean": band.mean });
        let lines = self
            .cards
            .iter()
            .enumerate()
            .flat_map(|(card, entries)| entries.iter().map(move |entry| (card, entry)));
        let line = |(card, entry): (usize, &Entry)| {
            let bands: Value = entry.bands.iter().map(band).collect();
            json!({ "text": entry.name, "class": self.class(card), "atoms": entry.atoms, "undated": entry.is_undated, "bands": bands })
        };
        lines.map(line).collect()
    }
}
