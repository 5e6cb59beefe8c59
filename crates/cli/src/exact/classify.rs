//! `relsep classify`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use relsep::approx_sep::separate;
use relsep::io::{self, Dataset, csv_field};
use relsep::model::{self, Model};
use relsep::{Prediction, Stop, Verdict};
use serde_json::{Value, json};

use super::setting::{Features, Limits, Setting, budget, inputs};
use super::told::Told;
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::counted;
use crate::{Outcome, output};

#[derive(Args)]
pub(crate) struct Classify {
    #[arg(help = DATA)]
    train: PathBuf,
    /// The data to label, of the same kind
    eval: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
    /// A CSV file of what to label in EVAL [default: its entities, or else the --examples]
    #[arg(long, value_name = "FILE")]
    eval_examples: Option<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Classify {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let mut read = inputs(&self.train, &self.task);
        read.extend(
            [&*self.eval]
                .into_iter()
                .chain(self.eval_examples.as_deref()),
        );
        output::check_apart(self.output.as_deref(), &read)?;
        let setting = Setting::load(cx, &self.train, &self.task, &self.features)?;
        let mut question = setting.question(&self.limits);
        question.implicit = true;
        let answer = separate(&setting.db, &setting.examples, &question, &budget(cx))?;
        let told = Told {
            setting: &setting,
            question: &question,
            answer: &answer,
        };
        let model = match (&answer.verdict, &answer.separator) {
            (Verdict::Yes(()), Some(separator)) => setting.model(separator),
            (Verdict::No(reason), _) => bail!(
                "no {}, so there is none to classify with. {} Allow more errors with --error, or take a \
                 larger class of classifiers.",
                told.statement(),
                told.reason(reason)
            ),
            _ => return Err(answer.stopped.unwrap_or(Stop::Work).into()),
        };

        if !answer.misclassified.is_empty() {
            let wrong = counted(answer.misclassified.len(), "training example");
            cx.note(format_args!("The classifier is wrong on {wrong}."));
        }

        let data = self.load_eval(&model, setting.examples.tuples().arity())?;
        data.warnings().iter().for_each(|text| cx.warn(text));
        let (db, entities, classes) = (data.database(), data.entities()?, model.classes());
        let predictions = match model.predict(db, entities, &budget(cx)) {
            Err(model::Error::Stopped(stop)) => return Err(stop.into()),
            predictions => predictions?,
        };
        let rows = || entities.iter().map(|tuple| db.id(tuple)).zip(&predictions);
        if !cx.json || self.output.is_some() {
            output::write(self.output.as_deref(), |out| {
                writeln!(out, "id,prediction")?;
                rows().try_for_each(|(id, it)| {
                    writeln!(out, "{},{}", csv_field(&id), csv_field(&classes[it.class]))
                })
            })?;
        }
        if cx.json {
            let row = |(id, it): (String, &Prediction)| json!({ "id": id, "prediction": classes[it.class] });
            let mut result = setting.json(&answer.verdict);
            result["train_errors"] = answer.misclassified.len().into();
            result["predictions"] = rows().map(row).collect::<Value>();
            output::print_json(&result)?;
        }
        Ok(Outcome::Answered)
    }

    fn load_eval(&self, model: &Model, arity: usize) -> Result<Dataset> {
        let mut options = self.task.reading.options();
        let of_training = std::mem::replace(&mut options.examples, self.eval_examples.clone());
        let data = io::load_as(&self.eval, &model.inputs(), &options)?;
        let has_own = data
            .entities()
            .is_ok_and(|entities| entities.arity() == arity);
        if has_own || options.examples.is_some() || of_training.is_none() {
            return Ok(data);
        }
        options.examples = of_training;
        Ok(io::load_as(&self.eval, &model.inputs(), &options)?)
    }
}
