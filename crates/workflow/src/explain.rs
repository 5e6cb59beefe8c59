//! Why one entity has its score.

use relsep_core::{Schema, Time, Weight};
use relsep_forecast::Moment;
use relsep_io::{Options, Source};
use relsep_model::Model;
use serde::Serialize;

use crate::Control;
use crate::apply::classifier;
use crate::error::Result;
use crate::evidence::{Cell, Name, Row, instant};

/// One entity's prediction, with the features and rows behind it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its id, as in a prediction.
    pub id: String,
    /// The row at each of its positions.
    #[serde(skip)]
    pub entity: Vec<Name>,
    /// The time before which it sees, or `missing`.
    pub cutoff: Option<String>,
    /// The predicted class or amount.
    pub prediction: Cell,
    /// The decimals of all points, if they add up to an amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    /// The score of the first scorecard.
    pub score: Weight,
    /// The chance of the first scorecard's class.
    pub probability: Option<f64>,
    /// Of several, the one furthest above its threshold is first.
    pub scorecards: Vec<Card>,
    /// The schema of the data.
    #[serde(skip)]
    pub schema: Schema,
}

/// One scorecard, as it turns out for the entity.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// The class that it speaks for. It is empty for an amount.
    pub class: String,
    /// The points of the true features.
    pub points: Weight,
    /// The points that it takes.
    pub threshold: Weight,
    /// All its features.
    pub features: Vec<Item>,
}

/// One feature, as it turns out for the entity.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// The feature in words.
    pub text: String,
    /// What it is worth if true.
    pub points: Weight,
    /// Whether it is true.
    pub fired: bool,
    /// The rows that make it so.
    pub rows: Vec<Row>,
}

/// Explains the entity with that `id`, listing at most so many `rows` for each aggregate.
/// Of several cutoffs, the last counts. `task` counts as for [`predict`](crate::predict).
pub fn explain(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    id: &str,
    rows: usize,
    control: &Control,
) -> Result<Explanation> {
    let classifier = classifier(model, "explain")?;
    let mut scope = model.scope(&relsep_io::as_of(model.schema(), task)?);
    let test = scope.as_mut().and_then(|scope| scope.test.take());
    let data = control.load_in(model, scope, &source.into(), task)?;
    let (db, example) = (
        &data.database().within(control.budget()),
        &data.find_latest(id)?,
    );
    if test
        .map(|test| test.values(db, example, Moment::at))
        .transpose()?
        .is_some_and(|passes| passes != [1.0])
    {
        control.warn("the card is not for this entity at that time, as it does not pass --among or is not yet known to exist");
    }
    let (entity, cutoff) = (example.get(0), db.cutoffs(example).pop());
    let (classes, cards) = (classifier.classes(), classifier.scorecards());
    let mut scorecards = Vec::new();
    let mut names = classifier.feature_names(db.schema()).into_iter();
    let mut owners = classes[classes.len().saturating_sub(cards.len())..].iter();
    for card in cards {
        let mut features = Vec::new();
        for feature in &card.features {
            let witnesses = feature.query.witness_of(db, example, rows)?;
            let row = |(place, witness)| {
                let mut row = Row::new(db, witness, cutoff);
                // The date of the entity is given once, above all its features.
                (row.values)
                    .retain(|name, _| place >= entity.len() || witness.columns.contains(name));
                row
            };
            features.push(Item {
                text: names.next().unwrap_or_default(),
                points: feature.weight.clone(),
                fired: witnesses.is_some(),
                rows: witnesses.iter().flatten().enumerate().map(row).collect(),
            });
        }
        let fired = features.iter().filter(|item| item.fired);
        scorecards.push(Card {
            class: owners.next().cloned().unwrap_or_default(),
            points: fired.map(|item| &item.points).sum(),
            threshold: card.threshold.clone(),
            features,
        });
    }
    scorecards.sort_by_key(|card| &card.threshold - &card.points);
    let prediction = classifier.predict(db, example)?.remove(0);
    Ok(Explanation {
        id: db.id(entity),
        entity: entity.iter().map(|&e| Name::new(db, e)).collect(),
        cutoff: cutoff.map(|time| match time {
            Time::MIN => "missing".into(),
            time => instant(db.schema(), time),
        }),
        prediction: (prediction.amount).map_or_else(
            || Cell::Text(classes[prediction.class].clone()),
            Cell::Number,
        ),
        decimals: classifier.decimals(),
        score: prediction.score,
        probability: prediction.probability,
        scorecards,
        schema: db.schema().clone(),
    })
}
