//! An answer about separability, in words and as JSON.

use anyhow::Result;
use relsep::Verdict;
use relsep::approx_sep::{Answer, Bounds, Goal, Question, Reason};
use relsep::certificate::Share;
use serde_json::{Value, json};

use super::render::{headline, listed, paragraph, unfinished};
use super::setting::Setting;
use crate::text::{counted, grouped};

/// An answer with what it is about.
pub(super) struct Told<'a> {
    pub(super) setting: &'a Setting,
    pub(super) question: &'a Question,
    pub(super) answer: &'a Answer,
}

impl Told<'_> {
    fn has_errors_to_show(&self) -> bool {
        self.answer.verdict == Verdict::Yes(()) || self.question.goal == Goal::FewestErrors
    }

    /// The members of a balanced set that have that label.
    fn side<'s>(&self, shares: &'s [Share], label: u32) -> impl Iterator<Item = &'s Share> {
        shares
            .iter()
            .filter(move |share| self.setting.examples.labels()[share.example] == label)
    }

    pub(super) fn json(&self) -> Value {
        let Self {
            setting,
            question,
            answer,
        } = self;
        let mut result = setting.json(&answer.verdict);
        result["allowed_errors"] = question.errors.into();
        result["stopped"] = json!(answer.stopped);
        let minimum = match question.goal {
            Goal::FewestErrors => Some(("errors", answer.errors)),
            Goal::FewestFeatures => Some(("dimension", answer.dimension)),
            _ => None,
        };
        if let Some((name, bounds)) = minimum {
            result[name] = json!(bounds.exact());
            result[format!("{name}_bounds")] =
                json!({ "lower": bounds.lower, "upper": bounds.upper });
        }
        if self.has_errors_to_show() {
            result["misclassified"] = setting.ids(&answer.misclassified).into();
        }
        if let Some(separator) = &answer.separator {
            setting.add_classifier(separator, &mut result);
        }
        if let Verdict::No(reason) = &answer.verdict {
            result["reason"] = match reason {
                Reason::Indistinguishable { positive, negative } => {
                    json!({ "kind": "indistinguishable", "positive": setting.id(*positive), "negative": setting.id(*negative) })
                }
                Reason::Balanced(shares) => {
                    let share = |share: &Share| json!({ "id": setting.id(share.example), "weight": share.weight });
                    let [negatives, positives] =
                        [0, 1].map(|label| self.side(shares, label).map(share).collect::<Value>());
                    json!({ "kind": "balanced", "positives": positives, "negatives": negatives })
                }
                _ => json!({ "kind": "dimension" }),
            };
        }
        result
    }

    /// The question as a statement, less its subject's article.
    pub(super) fn statement(&self) -> String {
        let Question {
            language,
            dimension,
            errors,
            ..
        } = self.question;
        let features = dimension.map(|most| counted(most, "feature"));
        let errors = (*errors > 0).then(|| counted(*errors, "error"));
        let limits = match (features, errors) {
            (Some(features), Some(errors)) => format!(" with at most {features} and {errors}"),
            (Some(limit), None) | (None, Some(limit)) => format!(" with at most {limit}"),
            (None, None) => String::new(),
        };
        let examples = counted(self.setting.examples.len(), "example");
        format!("linear classifier over {language} separates the {examples}{limits}")
    }

    pub(super) fn reason(&self, reason: &Reason) -> String {
        let (setting, language) = (self.setting, self.question.language);
        let cause = match reason {
            Reason::Indistinguishable { positive, negative } => {
                let [positive, negative] =
                    [positive, negative].map(|&example| listed(&[setting.id(example)]));
                format!(
                    "No query in {language} tells the positive example {positive} from the negative \
                     example {negative}."
                )
            }
            Reason::Balanced(shares) => {
                let is_short = shares.len() <= 8;
                let name = |share: &Share| match is_short && share.weight != 1.into() {
                    true => format!("{} ({} times)", setting.id(share.example), share.weight),
                    false => setting.id(share.example),
                };
                let [negatives, positives] = [0, 1]
                    .map(|label| listed(&self.side(shares, label).map(name).collect::<Vec<_>>()));
                let lead = match is_short || shares.iter().all(|share| share.weight == 1.into()) {
                    true => "Every",
                    false => "Counting each example as many times as --json says, every",
                };
                format!(
                    "{lead} query in {language} selects as many of the positives {positives} as of the \
                     negatives {negatives}, so no weights rank all the former above the latter."
                )
            }
            _ if (self.question.dimension, self.question.errors) == (Some(1), 0) => {
                format!(
                    "No query in {language} selects exactly the positives, and none exactly the negatives."
                )
            }
            _ => return "The search has ruled out every choice of so few features.".into(),
        };
        match self.question.errors {
            0 => cause,
            _ => format!(
                "{cause} Such conflicts force at least {}.",
                counted(self.answer.errors.lower, "error")
            ),
        }
    }

    pub(super) fn text(&self) -> Result<String> {
        let Self {
            setting,
            question,
            answer,
        } = self;
        let mut out = match &answer.verdict {
            Verdict::Yes(()) => headline(&answer.verdict, &format!("a {}.", self.statement())),
            Verdict::No(reason) => {
                headline(&answer.verdict, &format!("no {}.", self.statement()))
                    + &paragraph(&self.reason(reason))
            }
            Verdict::Unknown(_) => headline(
                &answer.verdict,
                &format!("it is open whether a {}.", self.statement()),
            ),
        };
        match question.goal {
            Goal::FewestErrors => out += &minimum("errors", answer.errors),
            Goal::FewestFeatures if answer.errors.lower <= question.errors => {
                out += &minimum("features", answer.dimension)
            }
            _ => {}
        }
        if self.has_errors_to_show() && !answer.misclassified.is_empty() {
            let (count, ids) = (
                counted(answer.misclassified.len(), "example"),
                listed(&setting.ids(&answer.misclassified)),
            );
            out += &paragraph(&format!(
                "The best classifier found is wrong on {count}: {ids}."
            ));
        }
        if let Some(stop) = answer.stopped {
            out += &paragraph(&format!("The search ended early: {}", unfinished(stop)));
        }
        if let Some(separator) = &answer.separator {
            out += &format!("\n{}", setting.classifier(separator)?);
        }
        Ok(out + &setting.scope())
    }
}

fn minimum(what: &str, bounds: Bounds) -> String {
    let lower = grouped(bounds.lower);
    match bounds.upper {
        Some(upper) if upper == bounds.lower => format!("Fewest {what}: {lower} (proved).\n"),
        Some(upper) => format!("Fewest {what}: from {lower} to {}.\n", grouped(upper)),
        None => format!("Fewest {what}: at least {lower}.\n"),
    }
}
