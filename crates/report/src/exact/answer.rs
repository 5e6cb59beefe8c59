//! What the exact answers share: their classifiers and conditions.

use relsep_core::{Condition, Feature, Schema, Verdict};
use relsep_cover_game::Separator;
use relsep_workflow::exact::Setting;
use serde_json::{Value, json};

use crate::sheet::Sheet;
use crate::words::{counted, grouped, listed, verdict_word, visible};
use crate::{Look, card, facts};

/// What an answer holds for.
pub(super) fn scope(schema: &Schema, conditions: &[Condition], look: Look) -> String {
    if schema.is_facts() {
        let scope = facts::scope(schema, conditions);
        return scope.map_or(String::new(), |it| format!("\n{}", look.paragraph(&it)));
    }
    let column = |all: &[Condition]| {
        let Condition { table, column, .. } = &all[0];
        format!("{table}.{column} ({})", grouped(all.len()))
    };
    let columns = conditions.chunk_by(|a, b| (&a.table, &a.column) == (&b.table, &b.column));
    let sentence = match conditions.len() {
        0 => "Queries range over the joins alone, as no column gives a condition.".into(),
        count => format!(
            "Queries range over the joins and {}, which --json lists: the categories, nulls and \
             quantile cuts of {}.",
            counted(count, "condition"),
            listed(&Vec::from_iter(columns.map(column)))
        ),
    };
    format!("\n{}", look.paragraph(&sentence))
}

/// The field `conditions`.
pub(super) fn conditions(conditions: &[Condition]) -> Value {
    conditions.iter().map(ToString::to_string).collect()
}

/// The fields that every answer has.
pub(super) fn fields<Y, N>(setting: &Setting, verdict: &Verdict<Y, N>) -> Value {
    json!({
        "verdict": verdict_word(verdict),
        "language": setting.language,
        "examples": setting.examples.len(),
        "conditions": conditions(&setting.conditions),
    })
}

/// `coverage` has, for each query, the number of examples that it is true of.
pub(super) fn classifier(
    setting: &Setting,
    separator: &Separator,
    coverage: &[usize],
    look: Look,
) -> String {
    let Separator::Queries(classifier) = separator else {
        return look.hanging("  ", &visible(&separator.to_string()));
    };
    let card = &classifier.scorecards()[0];
    if card.features.is_empty() {
        let class = &classifier.classes()[usize::from(card.threshold <= 0.into())];
        return format!("  Always predict {}.\n", visible(class));
    }
    let (schema, examples) = (setting.db.schema(), setting.examples.len());
    card::render(
        &Sheet::new(classifier, schema, coverage, Some(examples)),
        look,
    )
}

pub(super) fn add_classifier(schema: &Schema, separator: &Separator, result: &mut Value) {
    match separator {
        Separator::Queries(classifier) => {
            let feature = |it: &Feature| {
                let text = it.query.describe(schema);
                json!({ "rule": it.query.rule(), "weight": it.weight, "text": text, "atoms": it.query.size() })
            };
            result["features"] = classifier.features().map(feature).collect();
            result["threshold"] = json!(classifier.scorecards()[0].threshold);
        }
        Separator::Formula(_) => result["formula"] = separator.to_string().into(),
        Separator::Implicit(classifier) => {
            result["implicit"] =
                json!({ "features": separator.dimension(), "least_atoms": classifier.atoms() });
        }
    }
}
