//! The three statements: scores, the feature matrix, and the answers to a query.

use relsep_core::{Classifier, Feature, LinearClassifier, Query, Schema};

use crate::cells;
use crate::draft::{Award, Draft, Part};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::select::ids;
use crate::spelling::number;

/// A `SELECT` of `id`, `prediction` and `score` for every entity.
/// The prediction of an amount is a number.
pub fn classifier(model: &Classifier, schema: &Schema, options: &Options) -> Result<String> {
    let thresholds = thresholds(model)?;
    let mut draft = start(model, schema, options)?;
    let (all, cards) = (draft.all()?, draft.scorecards(model, Award::Points)?);
    let (key, dialect) = (draft.key(), options.dialect);
    let (id, cutoff) = naming(schema, draft.entities.width());
    let labels: Result<Vec<_>> = model.classes().iter().map(|c| dialect.text(c)).collect();
    let labels = labels?;

    if let ([threshold], [parts]) = (&thresholds[..], &cards[..]) {
        let mut rows = vec![format!("SELECT {key}, 0 AS points FROM {all}")];
        let row = |Part { table, award }: &Part| format!("SELECT {key}, {award} FROM {table}");
        rows.extend(parts.iter().map(row));
        let about = match model.scorecards()[0].lines() {
            [] => "The scorecard: a row for each feature that is true of an entity.",
            _ => "The scorecard: a row for each line and entity.",
        };
        let card = draft.union("scorecard", about, rows);
        let prediction = match model.decimals() {
            Some(decimals) => format!(
                "CAST(SUM(points) - {threshold} AS {}) / {}",
                dialect.double(),
                number(10f64.powi(decimals.into()))
            ),
            None => {
                let (no, yes) = (&labels[0], &labels[1]);
                format!("CASE WHEN SUM(points) >= {threshold} THEN {yes} ELSE {no} END")
            }
        };
        return draft.finish(&format!(
            "SELECT
  {id},
  {prediction} AS prediction,
  CAST(SUM(points) AS BIGINT) AS score{cutoff}
FROM {card}
GROUP BY {key}"
        ));
    }

    let mut rows = Vec::new();
    for (class, (threshold, parts)) in (1..).zip(thresholds.iter().zip(&cards)) {
        let start = -threshold;
        rows.push(format!(
            "SELECT {key}, {class} AS card, {start} AS points FROM {all}"
        ));
        let row =
            |Part { table, award }: &Part| format!("SELECT {key}, {class}, {award} FROM {table}");
        rows.extend(parts.iter().map(row));
    }
    let about = "A scorecard for each class: its threshold, negated, and each true feature.";
    let cards = draft.union("scorecards", about, rows);
    let ranks = draft.compiler.statement.derive(
        "class_ranks",
        "The class with the highest score wins; of equals, the first.",
        format!(
            "SELECT {key}, card, SUM(points) AS score,
  ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY SUM(points) DESC, card) AS place
FROM {cards}
GROUP BY {key}, card"
        ),
    );
    let arm = |(class, label)| format!("    WHEN {class} THEN {label}\n");
    let arms: String = (1..).zip(&labels).map(arm).collect();
    draft.finish(&format!(
        "SELECT
  {id},
  CASE card
{arms}  END AS prediction,
  CAST(score AS BIGINT) AS score{cutoff}
FROM {ranks}
WHERE place = 1"
    ))
}

/// A `SELECT` of `id` and a column of 0 and 1 for each feature: `feature_1`, `feature_2`, ...
pub fn features(model: &Classifier, schema: &Schema, options: &Options) -> Result<String> {
    let (dialect, needed) = (options.dialect, 1 + model.features().count());
    let limit = dialect.max_columns();
    if needed > limit {
        return Err(Error::Columns {
            dialect,
            needed,
            limit,
        });
    }
    let mut draft = start(model, schema, options)?;
    let (all, cards) = (draft.all()?, draft.scorecards(model, Award::Number)?);
    let key = draft.key();
    let mut rows = vec![format!("SELECT {key}, 0 AS feature FROM {all}")];
    let row = |Part { table, award }: &Part| format!("SELECT {key}, {award} FROM {table}");
    rows.extend(cards.iter().flatten().map(row));
    let (id, cutoff) = naming(schema, draft.entities.width());
    let mut columns = vec![id];
    for number in 1..needed {
        columns.push(format!(
            "MAX(CASE WHEN feature = {number} THEN 1 ELSE 0 END) AS feature_{number}"
        ));
    }
    let about = "A row for each feature that is true of an entity.";
    let (fired, columns) = (draft.union("fired", about, rows), columns.join(",\n  "));
    draft.finish(&format!(
        "SELECT\n  {columns}{cutoff}\nFROM {fired}\nGROUP BY {key}"
    ))
}

/// A `SELECT` of the `id` of each entity that `query` is true of.
pub fn query(query: &Query, schema: &Schema, options: &Options) -> Result<String> {
    let mut draft = Draft::new(&[query], schema, options)?;
    let body = draft.compiler.select(&draft.entities, Some(query))?;
    let name = (draft.compiler.statement).declare("answers", &query.describe(schema), body);
    let (id, cutoff) = naming(schema, draft.entities.width());
    draft.finish(&format!("SELECT {id}{cutoff} FROM {name}"))
}

/// The threshold of each scorecard, if no sum of it and the weights can overflow.
fn thresholds(model: &Classifier) -> Result<Vec<i64>> {
    let card = |card: &LinearClassifier| {
        let threshold = card.threshold.to_i64()?;
        let add = |sum: i64, it: &Feature| sum.checked_add(it.weight.to_i64()?.checked_abs()?);
        card.features
            .iter()
            .try_fold(threshold.checked_abs()?, add)?;
        Some(threshold)
    };
    let cards: Option<_> = model.scorecards().iter().map(card).collect();
    cards.ok_or(Error::Overflow)
}

fn start<'a>(model: &Classifier, schema: &'a Schema, options: &Options) -> Result<Draft<'a>> {
    let queries = Vec::from_iter(model.features().map(|feature| &feature.query));
    Draft::new(&queries, schema, options)
}

/// The first column of a result, and what follows the last where examples bring their own cutoffs.
fn naming(schema: &Schema, width: usize) -> (String, String) {
    let mut key = ids(width);
    let cutoff = schema.needs_cutoffs().then(|| key.pop()).flatten();
    let id = match &key[..] {
        [_] => "id".into(),
        parts => format!("{} AS id", cells::id(parts)),
    };
    (
        id,
        cutoff.map_or(String::new(), |part| format!(",\n  {part} AS cutoff")),
    )
}
