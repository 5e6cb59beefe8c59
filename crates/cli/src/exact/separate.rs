//! `relsep separate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::{Answer, Bounds, Goal, Question, Reason, separate};
use relsep::certificate::Share;
use relsep::qbe::closure_test;
use relsep::{BitSet, Verdict};
use serde_json::{Value, json};

use super::render::{headline, listed, paragraph, unfinished};
use super::setting::{Features, Limits, Outputs, Setting, budget};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::{counted, grouped};
use crate::{Outcome, output};

#[derive(Args)]
pub(crate) struct Separate {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
    /// Also find the fewest errors, and the examples that they fall on
    #[arg(long, conflicts_with = "min_dimension")]
    min_errors: bool,
    /// Also find the fewest features
    #[arg(long)]
    min_dimension: bool,
    /// Ask instead whether the definable sets and their complements are closed under intersection
    #[arg(long, conflicts_with_all = ["min_errors", "min_dimension", "dimension", "error", "output", "certificate"])]
    closure_test: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    task: Task,
}

impl Separate {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        self.outputs.check()?;
        let setting = Setting::load(cx, &self.data, &self.task, &self.features)?;
        if self.closure_test {
            return test_closure(cx, &setting);
        }
        let mut question = setting.question(&self.limits);
        question.goal = match (self.min_errors, self.min_dimension) {
            (true, _) => Goal::FewestErrors,
            (_, true) => Goal::FewestFeatures,
            _ => Goal::Verdict,
        };
        question.evidence = self.outputs.certificate.is_some();
        question.best_model =
            self.min_errors && (question.evidence || self.outputs.output.is_some());
        let mut answer = separate(&setting.db, &setting.examples, &question, &budget(cx))?;

        let claims = std::mem::take(&mut answer.claims);
        self.outputs.write(
            cx,
            &setting,
            answer.separator.as_ref(),
            claims,
            answer.stopped,
        )?;
        let told = Told {
            setting: &setting,
            question: &question,
            answer: &answer,
        };
        match cx.json {
            true => output::print_json(&told.json())?,
            false => output::print(told.text()?)?,
        }
        let is_open = matches!(answer.verdict, Verdict::Unknown(_))
            || self.min_errors && answer.errors.exact().is_none()
            || self.min_dimension && answer.stopped.is_some() && answer.dimension.exact().is_none()
            || self.outputs.output.is_some()
                && answer.stopped.is_some()
                && answer.separator.is_none();
        Ok(if is_open {
            Outcome::Unknown
        } else {
            Outcome::Answered
        })
    }
}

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

    fn json(&self) -> Value {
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
        let features = dimension.map_or(String::new(), |most| {
            format!(" with at most {}", counted(most, "feature"))
        });
        let slack = match errors {
            0 => String::new(),
            _ => format!(" with at most {}", counted(*errors, "error")),
        };
        let examples = counted(self.setting.examples.len(), "example");
        format!("linear classifier over {language}{features} separates the {examples}{slack}")
    }

    pub(super) fn reason(&self, reason: &Reason) -> String {
        let (setting, language) = (self.setting, self.question.language);
        let cause = match reason {
            Reason::Indistinguishable { positive, negative } => {
                let [positive, negative] =
                    [positive, negative].map(|&example| listed(&[setting.id(example)]));
                format!(
                    "No query in {language} tells the positive example {positive} from the negative example {negative}."
                )
            }
            Reason::Balanced(shares) => {
                let name = |share: &Share| match share.weight == 1.into() {
                    true => setting.id(share.example),
                    false => format!("{} ({} times)", setting.id(share.example), share.weight),
                };
                let [negatives, positives] = [0, 1]
                    .map(|label| listed(&self.side(shares, label).map(name).collect::<Vec<_>>()));
                format!(
                    "Every query in {language} selects as many of the positives {positives} as of the negatives {negatives}, \
                     so no weights can rank all the former above the latter."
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

    fn text(&self) -> Result<String> {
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
                &format!("whether a {} is open.", self.statement()),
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

fn test_closure(cx: &Context, setting: &Setting) -> Result<Outcome> {
    let verdict = closure_test(
        &setting.db,
        setting.examples.tuples(),
        setting.language,
        &budget(cx),
    )?;
    let subject = format!(
        "the sets of examples that {} defines, with their complements, are",
        setting.language
    );
    let mut result = setting.json(&verdict);
    let (sentence, outcome) = match &verdict {
        Verdict::Yes(()) => (
            format!("{subject} closed under intersection."),
            Outcome::Answered,
        ),
        Verdict::No(gap) => {
            let ids = |set: &BitSet| setting.ids(&Vec::from_iter(set.iter()));
            let [a, b] = &gap.sets;
            let [a, b, both] = [ids(a), ids(b), ids(&a.intersection(b))];
            result["sets"] = json!([a, b]);
            result["intersection"] = json!(both);
            let [a, b, both] = [a, b, both].map(|ids| listed(&ids));
            let gap = format!("{{{a}}} and {{{b}}} are among them, but {{{both}}} is not");
            (
                format!("{subject} not closed under intersection: {gap}."),
                Outcome::Answered,
            )
        }
        Verdict::Unknown(stop) => (unfinished(*stop), Outcome::Unknown),
    };
    match cx.json {
        true => output::print_json(&result)?,
        false => output::print(headline(&verdict, &sentence) + &setting.scope())?,
    }
    Ok(outcome)
}
