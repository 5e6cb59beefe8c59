//! Classifiers, examples and conditions in the answers of the exact commands.

use anyhow::Result;
use console::style;
use relsep::cover_game::Separator;
use relsep::{Condition, Feature, Schema, Stop, Verdict};
use serde_json::{Value, json};

use super::setting::Setting;
use crate::scorecard;
use crate::text::{self, counted, grouped, visible};

/// The most ids or columns named in a sentence. `--json` lists them all.
const NAMED: usize = 12;

/// A sentence that begins with the verdict.
pub(crate) fn headline<Y, N, U>(verdict: &Verdict<Y, N, U>, sentence: &str) -> String {
    let word = match verdict {
        Verdict::Yes(_) => style("Yes:").green(),
        Verdict::No(_) => style("No:").red(),
        Verdict::Unknown(_) => style("Unknown:").yellow(),
    };
    paragraph(&format!("{} {sentence}", word.bold()))
}

pub(super) fn paragraph(sentences: &str) -> String {
    text::hanging("", sentences, text::width())
}

pub(crate) fn unfinished(stop: Stop) -> String {
    let advice = match stop {
        Stop::Work => " --time-limit SECONDS replaces the work budget.",
        Stop::Memory => " A smaller language needs less.",
        _ => "",
    };
    format!("{stop}.{advice}")
}

/// `a, b and 7 more`.
pub(super) fn listed(names: &[String]) -> String {
    let mut shown: Vec<String> = names
        .iter()
        .take(NAMED)
        .map(|name| visible(name).into())
        .collect();
    shown.extend((names.len() > NAMED).then(|| format!("{} more", grouped(names.len() - NAMED))));
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// What an answer holds for, if the data is tables.
pub(super) fn scope(schema: &Schema, conditions: &[Condition]) -> String {
    if schema.is_facts() {
        return String::new();
    }
    let columns: Vec<_> = conditions
        .chunk_by(|a, b| (&a.table, &a.column) == (&b.table, &b.column))
        .map(|all| {
            format!(
                "{}.{} ({})",
                all[0].table,
                all[0].column,
                grouped(all.len())
            )
        })
        .collect();
    let sentence = match conditions.len() {
        0 => "Queries range over the joins alone, as no column gives a condition.".into(),
        count => format!(
            "Queries range over the joins and {}, which --json lists: the categories, nulls and \
             quantile cuts of {}.",
            counted(count, "condition"),
            listed(&columns)
        ),
    };
    format!("\n{}", paragraph(&sentence))
}

/// The field `conditions`.
pub(super) fn conditions(conditions: &[Condition]) -> Value {
    conditions.iter().map(ToString::to_string).collect()
}

impl Setting {
    /// The fields that every answer has.
    pub(super) fn json<Y, N>(&self, verdict: &Verdict<Y, N>) -> Value {
        let word = match verdict {
            Verdict::Yes(_) => "yes",
            Verdict::No(_) => "no",
            Verdict::Unknown(_) => "unknown",
        };
        json!({
            "verdict": word,
            "language": self.language,
            "examples": self.examples.len(),
            "conditions": conditions(&self.conditions),
        })
    }

    pub(super) fn scope(&self) -> String {
        scope(self.db.schema(), &self.conditions)
    }

    pub(super) fn classifier(&self, separator: &Separator) -> Result<String> {
        let Separator::Queries(classifier) = separator else {
            return Ok(text::hanging(
                "  ",
                &visible(&separator.to_string()),
                text::width(),
            ));
        };
        let card = &classifier.scorecards()[0];
        if card.features.is_empty() {
            let class = &classifier.classes()[usize::from(card.threshold <= 0.into())];
            return Ok(format!("  Always predict {}.\n", visible(class)));
        }
        let truth = classifier.truth(&self.db, self.examples.tuples())?;
        let coverage: Vec<_> = truth.iter().map(|set| set.count()).collect();
        let (schema, examples) = (self.db.schema(), self.examples.len());
        Ok(scorecard::render(
            classifier,
            schema,
            (&coverage, &vec![false; coverage.len()]),
            examples,
        ))
    }

    pub(super) fn add_classifier(&self, separator: &Separator, result: &mut Value) {
        match separator {
            Separator::Queries(classifier) => {
                let feature = |it: &Feature| {
                    let text = it.query.describe(self.db.schema());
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
}
