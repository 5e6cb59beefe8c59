//! `relsep separate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::Verdict;
use relsep::approx_sep::{Goal, separate};

use super::closure;
use super::setting::{Features, Limits, Outputs, Setting, budget};
use super::told::Told;
use crate::args::{DATA, Task};
use crate::context::Context;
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
        self.outputs.check(&self.data, &self.task)?;
        let setting = Setting::load(cx, &self.data, &self.task, &self.features)?;
        if self.closure_test {
            return closure::run(cx, &setting);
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
        let lacks =
            |is_asked: bool, is_known: bool| is_asked && !is_known && answer.stopped.is_some();
        let is_open = matches!(answer.verdict, Verdict::Unknown(_))
            || lacks(self.min_errors, answer.errors.exact().is_some())
            || lacks(self.min_dimension, answer.dimension.exact().is_some())
            || lacks(self.outputs.output.is_some(), answer.separator.is_some());
        Ok(if is_open {
            Outcome::Unknown
        } else {
            Outcome::Answered
        })
    }
}
