//! The three statements: scores, the feature matrix, and the answers to a query.

use relsep_core::{Classifier, Feature, LinearClassifier, Query, Schema};

use crate::chance;
use crate::draft::{Award, Draft, Marks, Part};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::spelling::number;

/// A `SELECT` of `id`, `prediction` and `score` for every entity, and of the `probability` and the
/// reasons if the `options` ask. The prediction of an amount is a number.
pub fn classifier(model: &Classifier, schema: &Schema, options: &Options) -> Result<String> {
    let (thresholds, dialect) = (thresholds(model)?, options.dialect);
    let calibration = options
        .probability
        .then(|| model.calibration().ok_or(Error::Uncalibrated))
        .transpose()?;
    let mut draft = start(model, schema, options)?;
    let award = if options.reasons > 0 {
        Award::Reasons
    } else {
        Award::Points
    };
    let mut cards = draft.scorecards(model, award)?;
    let (key, (id, cutoff)) = (draft.key(), draft.naming());
    let Marks {
        first,
        others,
        having,
        ..
    } = draft.marks();
    let labels: Result<Vec<_>> = model.classes().iter().map(|c| dialect.text(c)).collect();
    let (labels, reach) = (labels?, reach(model));
    let no_reason = match award {
        Award::Reasons => format!(", 0 AS line, CAST(NULL AS {}) AS reason", dialect.string()),
        _ => String::new(),
    };
    let reason = |place| {
        format!(
            ",\n  MAX(CASE WHEN standing = {place} AND points > 0 THEN reason END) AS reason_{place}"
        )
    };
    let reasons: String = (1..=options.reasons).map(reason).collect();

    if let ([threshold], [card]) = (&thresholds[..], &mut cards[..]) {
        let whole = (award == Award::Points).then(|| draft.whole(card));
        let (sum, source) = match whole.transpose()?.flatten() {
            Some(table) => ("points", table),
            None => {
                let (parts, all) = (draft.parts(std::mem::take(card), award), draft.all()?);
                let mut rows = vec![format!(
                    "SELECT {key}, 0 AS points{no_reason}{first} FROM {all}"
                )];
                let row = |Part { table, award }: &Part| {
                    format!("SELECT {key}, {award}{others} FROM {table}")
                };
                rows.extend(parts.iter().map(row));
                let about =
                    "The scorecard: a row for each feature or line that gives an entity points.";
                let card = draft.union("scorecard", about, rows);
                let card = ranked(&mut draft, card, &key, award);
                ("SUM(points)", format!("{card}\nGROUP BY {key}{having}"))
            }
        };
        let prediction = match model.decimals() {
            Some(decimals) => format!(
                "CAST({sum} - {threshold} AS {}) / {}",
                dialect.double(),
                number(10f64.powi(decimals.into()))
            ),
            None => {
                let (no, yes) = (&labels[0], &labels[1]);
                format!("CASE WHEN {sum} >= {threshold} THEN {yes} ELSE {no} END")
            }
        };
        let probability = calibration.map_or(String::new(), |it| {
            format!(
                ",\n  {} AS probability",
                chance::logistic(&format!("{sum} - {threshold}"), reach, it, dialect)
            )
        });
        return draft.finish(&format!(
            "SELECT
  {id},
  {prediction} AS prediction,
  CAST({sum} AS BIGINT) AS score{probability}{reasons}{cutoff}
FROM {source}"
        ));
    }

    let (all, mut rows) = (draft.all()?, Vec::new());
    for (class, (threshold, card)) in (1..).zip(thresholds.iter().zip(cards)) {
        let (start, parts) = (-threshold, draft.parts(card, award));
        rows.push(format!(
            "SELECT {key}, {class} AS card, {start} AS points{no_reason}{first} FROM {all}"
        ));
        let row = |Part { table, award }: &Part| {
            format!("SELECT {key}, {class}, {award}{others} FROM {table}")
        };
        rows.extend(parts.iter().map(row));
    }
    let about = "A scorecard for each class: its threshold, negated, and each true feature.";
    let cards = draft.union("scorecards", about, rows);
    let cards = ranked(&mut draft, cards, &format!("{key}, card"), award);
    let best = calibration.map_or(String::new(), |_| {
        format!(",\n  MAX(SUM(points)) OVER (PARTITION BY {key}) AS best")
    });
    let mut ranks = draft.compiler.statement.derive(
        "class_ranks",
        "The class with the highest score wins; of equals, the first.",
        format!(
            "SELECT {key}, card, SUM(points) AS score,
  ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY SUM(points) DESC, card) AS place{best}{reasons}
FROM {cards}
GROUP BY {key}, card{having}"
        ),
    );
    let mut more = String::new();
    if let Some(calibration) = calibration {
        let odds = chance::decay(
            "best - score",
            reach.saturating_mul(2),
            calibration.slope,
            dialect,
        );
        let body = format!(
            "SELECT r.*,\n  1 / SUM({odds}) OVER (PARTITION BY {key}) AS probability\nFROM {ranks} r"
        );
        ranks = draft.compiler.statement.derive(
            "class_chances",
            "The probability of the winner.",
            body,
        );
        more += ",\n  probability";
    }
    more.extend((1..=options.reasons).map(|place| format!(",\n  reason_{place}")));
    let arm = |(class, label)| format!("    WHEN {class} THEN {label}\n");
    let arms: String = (1..).zip(&labels).map(arm).collect();
    draft.finish(&format!(
        "SELECT
  {id},
  CASE card
{arms}  END AS prediction,
  CAST(score AS BIGINT) AS score{more}{cutoff}
FROM {ranks}
WHERE place = 1"
    ))
}

/// The rows of `cards`, with their `standing` among those of one `key` if reasons are asked for.
fn ranked(draft: &mut Draft, cards: String, key: &str, award: Award) -> String {
    if award != Award::Reasons {
        return cards;
    }
    let Marks { column, .. } = draft.marks();
    let body = format!(
        "SELECT {key}, points, reason{column},
  ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY CASE WHEN line > 0 THEN points ELSE 0 END DESC, line) AS standing
FROM {cards}"
    );
    let about = "The line that gives the most points is the first reason; of equals, the one higher on the card.";
    draft.compiler.statement.derive("reasons", about, body)
}

/// No score is further than this from its threshold.
fn reach(model: &Classifier) -> u64 {
    let card = |card: &LinearClassifier| {
        let weights = card
            .features
            .iter()
            .map(|it| &it.weight)
            .chain([&card.threshold]);
        weights
            .filter_map(|it| it.to_i64())
            .fold(0, |sum: u64, it| sum.saturating_add(it.unsigned_abs()))
    };
    model.scorecards().iter().map(card).max().unwrap_or(0)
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
    let (
        key,
        Marks {
            first,
            others,
            having,
            ..
        },
    ) = (draft.key(), draft.marks());
    let mut rows = vec![format!("SELECT {key}, 0 AS feature{first} FROM {all}")];
    let row = |Part { table, award }: &Part| format!("SELECT {key}, {award}{others} FROM {table}");
    for card in cards {
        rows.extend(draft.parts(card, Award::Number).iter().map(row));
    }
    let (id, cutoff) = draft.naming();
    let mut columns = vec![id];
    for number in 1..needed {
        columns.push(format!(
            "MAX(CASE WHEN feature = {number} THEN 1 ELSE 0 END) AS feature_{number}"
        ));
    }
    let about = "A row for each feature that is true of an entity.";
    let (fired, columns) = (draft.union("fired", about, rows), columns.join(",\n  "));
    draft.finish(&format!(
        "SELECT\n  {columns}{cutoff}\nFROM {fired}\nGROUP BY {key}{having}"
    ))
}

/// A `SELECT` of the `id` of each entity that `query` is true of.
pub fn query(query: &Query, schema: &Schema, options: &Options) -> Result<String> {
    let mut draft = Draft::new(&[query], schema, options)?;
    let mut body = draft.compiler.select(&draft.entities, Some(query))?;
    if draft.among.is_some() {
        body += &format!("\nINTERSECT SELECT * FROM {}", draft.all()?);
    }
    let name = (draft.compiler.statement).declare("answers", &query.describe(schema), body);
    let (id, cutoff) = draft.naming();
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

fn start<'a>(model: &Classifier, schema: &'a Schema, options: &'a Options) -> Result<Draft<'a>> {
    let queries = Vec::from_iter(model.features().map(|feature| &feature.query));
    Draft::new(&queries, schema, options)
}
