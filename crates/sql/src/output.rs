//! The three statements: scores, the feature matrix, and the answers to a query.

use relsep_core::{Classifier, Query, Schema};

use crate::cells::Reader;
use crate::compile::{Compiler, Entities};
use crate::error::{Error, Result};
use crate::select::ids;
use crate::{Dialect, cells};

/// The table of the entities or tuples to score, where the schema does not settle it.
const LISTING: &str = "entity";
/// SQLite takes at most 500 branches in a `UNION ALL`.
const MAX_BRANCHES: usize = 400;

/// How to write a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The engine that will run it.
    pub dialect: Dialect,
    /// A table with the ids to score, in the columns `arg1`, `arg2`, ...
    /// By default all rows of the entity table are scored; for facts and tuples, the table `entity`.
    /// That goes too for a model whose examples bring their own cutoffs, in a column `cutoff`.
    pub entities: Option<String>,
    /// Trusts the columns to have the right types, and nulls for missing values. The statement is
    /// then shorter and faster, and `id` has the type of the key.
    pub typed: bool,
}

/// A `SELECT` of `id`, `prediction` and `score` for every entity.
pub fn classifier(model: &Classifier, schema: &Schema, options: &Options) -> Result<String> {
    let points = points(model)?;
    let mut draft = Draft::of_features(model, schema, options)?;
    let (key, dialect) = (draft.key(), options.dialect);
    let (id, cutoff) = naming(schema, draft.width);
    let labels: Result<Vec<_>> = model.classes().iter().map(|c| dialect.text(c)).collect();
    let labels = labels?;
    let mut features = std::mem::take(&mut draft.features).into_iter();

    if let [(threshold, weights)] = &points[..] {
        let mut rows = vec![format!("SELECT {key}, 0 AS points FROM {}", draft.all)];
        let row = |(weight, name)| format!("SELECT {key}, {weight} FROM {name}");
        rows.extend(weights.iter().zip(features).map(row));
        let about = "The scorecard: a row for each feature that is true of an entity.";
        let card = draft.union("scorecard", about, rows);
        let (no, yes) = (&labels[0], &labels[1]);
        return draft.finish(&format!(
            "SELECT
  {id},
  CASE WHEN SUM(points) >= {threshold} THEN {yes} ELSE {no} END AS prediction,
  CAST(SUM(points) AS BIGINT) AS score{cutoff}
FROM {card}
GROUP BY {key}"
        ));
    }

    let mut rows = Vec::new();
    for (class, (threshold, weights)) in (1..).zip(&points) {
        let (start, all) = (-threshold, &draft.all);
        rows.push(format!(
            "SELECT {key}, {class} AS card, {start} AS points FROM {all}"
        ));
        let row = |(weight, name)| format!("SELECT {key}, {class}, {weight} FROM {name}");
        rows.extend(weights.iter().zip(&mut features).map(row));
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
    let mut draft = Draft::of_features(model, schema, options)?;
    let key = draft.key();
    let mut rows = vec![format!("SELECT {key}, 0 AS feature FROM {}", draft.all)];
    let (id, cutoff) = naming(schema, draft.width);
    let mut columns = vec![id];
    for (number, name) in (1..).zip(&draft.features) {
        rows.push(format!("SELECT {key}, {number} FROM {name}"));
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
    let (mut compiler, entities) = start(&[query], schema, options)?;
    let body = compiler.select(&entities, Some(query))?;
    let name = compiler
        .statement
        .declare("answers", &query.describe(schema), body);
    let (id, cutoff) = naming(schema, entities.width());
    let select = format!("SELECT {id}{cutoff} FROM {name}");
    compiler
        .statement
        .finish(&heading(schema, options.dialect), &select)
}

/// The threshold and weights of each scorecard, if no sum of them can overflow.
fn points(model: &Classifier) -> Result<Vec<(i64, Vec<i64>)>> {
    let card = |card: &relsep_core::LinearClassifier| {
        let weights = card.features.iter().map(|feature| feature.weight.to_i64());
        let (threshold, weights) = (
            card.threshold.to_i64()?,
            weights.collect::<Option<Vec<_>>>()?,
        );
        let add = |sum: i64, weight: &i64| sum.checked_add(weight.checked_abs()?);
        weights.iter().try_fold(threshold.checked_abs()?, add)?;
        Some((threshold, weights))
    };
    let cards: Option<_> = model.scorecards().iter().map(card).collect();
    cards.ok_or(Error::Overflow)
}

fn start<'a>(
    queries: &[&Query],
    schema: &'a Schema,
    options: &Options,
) -> Result<(Compiler<'a>, Entities<'a>)> {
    let arity = match (schema.is_facts(), queries.first()) {
        (true, Some(query)) => query.head.len(),
        _ => schema.entities.len().max(1),
    };
    let unlisted = !schema.is_facts() && arity == 1 && !schema.needs_cutoffs();
    let listing = options.entities.as_deref();
    let listing = listing.or((!unlisted).then_some(LISTING));
    let reader = Reader {
        dialect: options.dialect,
        typed: options.typed,
    };
    let mut compiler = Compiler::new(schema, queries, reader, listing)?;
    let entities = match listing {
        Some(listing) => compiler.listed_entities(listing, arity)?,
        None => compiler.entity_rows()?,
    };
    Ok((compiler, entities))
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

fn heading(schema: &Schema, dialect: Dialect) -> String {
    let constant = schema.clock.as_ref().and_then(|clock| clock.constant);
    let cutoff = match (&schema.cutoff, constant) {
        (_, Some(constant)) => schema.spell_cutoff(constant),
        (Some(column), _) => format!("its {column}"),
        _ if schema.is_timed() => "its cutoff".into(),
        _ => return format!("Written by relsep for {dialect}."),
    };
    format!(
        "Written by relsep for {dialect}. An entity sees the rows dated before {cutoff}. \
         Times are milliseconds since 1970 in UTC."
    )
}

/// A statement with a table for each feature, which lacks only its end.
struct Draft<'a> {
    compiler: Compiler<'a>,
    heading: String,
    width: usize,
    /// The table of all entities.
    all: String,
    features: Vec<String>,
}

impl<'a> Draft<'a> {
    fn of_features(model: &Classifier, schema: &'a Schema, options: &Options) -> Result<Self> {
        let queries: Vec<_> = model.features().map(|feature| &feature.query).collect();
        let (mut compiler, entities) = start(&queries, schema, options)?;
        let body = compiler.select(&entities, None)?;
        let all = compiler
            .statement
            .derive("entities", "Everything that gets a score.", body);
        let mut features = Vec::new();
        for (card, class) in model.scorecards().iter().zip(model.classes()) {
            let class = match model.scorecards().len() {
                1 => String::new(),
                _ => format!(" for {class}"),
            };
            for feature in &card.features {
                let (number, text) = (features.len() + 1, feature.query.describe(schema));
                let about = format!("Feature {number}, worth {}{class}: {text}", feature.weight);
                let body = compiler.select(&entities, Some(&feature.query))?;
                features.push(compiler.statement.declare(
                    &format!("feature_{number}"),
                    &about,
                    body,
                ));
            }
        }
        Ok(Self {
            compiler,
            heading: heading(schema, options.dialect),
            width: entities.width(),
            all,
            features,
        })
    }

    fn key(&self) -> String {
        ids(self.width).join(", ")
    }

    /// One table of all `rows`, of which the first names the columns.
    fn union(&mut self, hint: &str, about: &str, mut rows: Vec<String>) -> String {
        loop {
            let rest = rows.split_off(rows.len().min(MAX_BRANCHES));
            let body = rows.join("\nUNION ALL ");
            let name = self.compiler.statement.derive(hint, about, body);
            if rest.is_empty() {
                return name;
            }
            rows = [vec![format!("SELECT * FROM {name}")], rest].concat();
        }
    }

    fn finish(self, select: &str) -> Result<String> {
        self.compiler.statement.finish(&self.heading, select)
    }
}
