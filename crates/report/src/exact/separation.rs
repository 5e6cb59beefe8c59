//! An answer about separability, and the labels that follow from it.

use std::io::{self, Write};

use relsep_approx_sep::{Bounds, Goal, Reason};
use relsep_certificate::Share;
use relsep_core::Verdict;
use relsep_io::csv_field;
use relsep_workflow::exact::{Classified, Separation};
use serde_json::{Value, json};

use super::answer::{add_classifier, classifier, fields, scope};
use crate::words::{counted, ended_early, grouped, listed};
use crate::{Look, Report, Rows};

impl Report for Separation {
    fn text(&self, look: Look) -> String {
        let Self {
            setting,
            question,
            answer,
            ..
        } = self;
        let (verdict, statement) = (&answer.verdict, statement(self));
        let mut out = match verdict {
            Verdict::Yes(()) => look.headline(verdict, &format!("a {statement}.")),
            Verdict::No(reason) => {
                look.headline(verdict, &format!("no {statement}."))
                    + &look.paragraph(&cause(self, reason))
                    + &crate::facts::unused_constants(setting, look)
            }
            Verdict::Unknown(_) => {
                look.headline(verdict, &format!("it is open whether a {statement}."))
            }
        };
        match question.goal {
            Goal::FewestErrors => out += &minimum("errors", answer.errors),
            Goal::FewestFeatures if answer.errors.lower <= question.errors => {
                out += &minimum("features", answer.dimension)
            }
            _ => {}
        }
        if has_errors_to_show(self) && !answer.misclassified.is_empty() {
            let count = counted(answer.misclassified.len(), "example");
            let ids = listed(&setting.ids(&answer.misclassified));
            out += &look.paragraph(&format!(
                "The best classifier found is wrong on {count}: {ids}."
            ));
        }
        out.extend(
            answer
                .stopped
                .map(|stop| look.paragraph(&ended_early(stop))),
        );
        if let Some(separator) = &answer.separator {
            out += &format!("\n{}", classifier(setting, separator, &self.coverage, look));
        }
        out + &scope(setting.db.schema(), &setting.conditions, look)
    }

    fn json(&self) -> Value {
        let Self {
            setting,
            question,
            answer,
            ..
        } = self;
        let mut result = fields(setting, &answer.verdict);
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
        if has_errors_to_show(self) {
            result["misclassified"] = setting.ids(&answer.misclassified).into();
        }
        if let Some(separator) = &answer.separator {
            add_classifier(setting.db.schema(), separator, &mut result);
        }
        if let Verdict::No(reason) = &answer.verdict {
            result["reason"] = match reason {
                Reason::Indistinguishable { positive, negative } => {
                    json!({ "kind": "indistinguishable", "positive": setting.id(*positive), "negative": setting.id(*negative) })
                }
                Reason::Balanced(shares) => {
                    let share = |share: &Share| json!({ "id": setting.id(share.example), "weight": share.weight });
                    let [negatives, positives] =
                        [0, 1].map(|label| side(self, shares, label).map(share).collect::<Value>());
                    json!({ "kind": "balanced", "positives": positives, "negatives": negatives })
                }
                _ => json!({ "kind": "dimension" }),
            };
        }
        result
    }
}

impl Rows for Classified {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "id,prediction")?;
        labels(self)
            .try_for_each(|(id, class)| writeln!(out, "{},{}", csv_field(id), csv_field(class)))
    }

    fn json(&self, _: bool) -> Value {
        let Separation {
            setting, answer, ..
        } = &self.separation;
        let mut result = fields(setting, &answer.verdict);
        result["train_errors"] = answer.misclassified.len().into();
        let row = |(id, class)| json!({ "id": id, "prediction": class });
        result["predictions"] = labels(self).map(row).collect();
        result
    }
}

fn labels(classified: &Classified) -> impl Iterator<Item = (&str, &str)> {
    let all = classified.predictions.iter();
    all.flat_map(|all| (all.ids.iter().enumerate()).map(move |(row, id)| (&**id, all.class(row))))
}

/// Why nothing was classified, if that is so.
pub fn refusal(classified: &Classified) -> Option<String> {
    let found = &classified.separation;
    let Verdict::No(reason) = &found.answer.verdict else {
        return None;
    };
    Some(format!(
        "no {}, so there is none to classify with. {} Allow more errors with --error, or take a \
         larger class of classifiers.",
        statement(found),
        cause(found, reason)
    ))
}

fn has_errors_to_show(found: &Separation) -> bool {
    found.answer.verdict == Verdict::Yes(()) || found.question.goal == Goal::FewestErrors
}

/// The members of a balanced set that have that label.
fn side<'s>(
    found: &Separation,
    shares: &'s [Share],
    label: u32,
) -> impl Iterator<Item = &'s Share> {
    let labels = found.setting.examples.labels();
    (shares.iter()).filter(move |share| labels[share.example] == label)
}

/// The question as a statement, less its subject's article.
fn statement(found: &Separation) -> String {
    let question = &found.question;
    let features = question.dimension.map(|most| counted(most, "feature"));
    let errors = (question.errors > 0).then(|| counted(question.errors, "error"));
    let limits = match (features, errors) {
        (Some(features), Some(errors)) => format!(" with at most {features} and {errors}"),
        (Some(limit), None) | (None, Some(limit)) => format!(" with at most {limit}"),
        (None, None) => String::new(),
    };
    let (language, examples) = (
        question.language,
        counted(found.setting.examples.len(), "example"),
    );
    format!("linear classifier over {language} separates the {examples}{limits}")
}

fn cause(found: &Separation, reason: &Reason) -> String {
    let (setting, question) = (&found.setting, &found.question);
    let language = question.language;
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
                .map(|label| listed(&side(found, shares, label).map(name).collect::<Vec<_>>()));
            let lead = match is_short || shares.iter().all(|share| share.weight == 1.into()) {
                true => "Every",
                false => "Counting each example as many times as --json says, every",
            };
            format!(
                "{lead} query in {language} selects as many of the positives {positives} as of the \
                 negatives {negatives}, so no weights rank all the former above the latter."
            )
        }
        _ if (question.dimension, question.errors) == (Some(1), 0) => {
            format!(
                "No query in {language} selects exactly the positives, and none exactly the negatives."
            )
        }
        _ => return "The search has ruled out every choice of so few features.".into(),
    };
    match question.errors {
        0 => cause,
        _ => format!(
            "{cause} Such conflicts force at least {}.",
            counted(found.answer.errors.lower, "error")
        ),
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
