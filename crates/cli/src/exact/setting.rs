//! What the exact commands share: the language, the data with its conditions, and the outputs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::{ErrorRate, Question};
use relsep::certificate::{Certificate, Claim};
use relsep::cover_game::Separator;
use relsep::io::{self, Dataset};
use relsep::model::{Model, Predictor};
use relsep::{Budget, Condition, Database, Examples, Language, Stop};

use crate::args::Task;
use crate::context::Context;
use crate::output;

/// The steps that a search gets without `--time-limit`: some minutes' worth.
const DEFAULT_WORK: u64 = 1 << 37;

pub(crate) fn budget(cx: &Context) -> Budget {
    match cx.has_time_limit {
        true => cx.budget(),
        false => cx.budget().with_work(DEFAULT_WORK),
    }
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Features {
    /// The class of queries: cq, cq:M, cq:M:P, ghw:K, fo, fo:K, sigma:K, efo or efo+
    #[arg(short, long, value_name = "LANG")]
    language: Language,
    /// On tables, queries test the cuts that split each numeric column into this many quantiles
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    bins: u16,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Limits {
    /// The most features
    #[arg(long, value_name = "L")]
    dimension: Option<usize>,
    /// The share of the examples that may be wrong, such as 0.05, 5% or 1/20
    #[arg(long, value_name = "EPS", allow_negative_numbers = true)]
    error: Option<ErrorRate>,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Outputs {
    /// Save the classifier, for `predict` and `sql`
    #[arg(short, long, value_name = "MODEL")]
    pub(super) output: Option<PathBuf>,
    /// Save the evidence, for `verify`
    #[arg(long, value_name = "FILE")]
    pub(super) certificate: Option<PathBuf>,
}

/// The files that no output may replace.
pub(super) fn inputs<'a>(data: &'a Path, task: &'a Task) -> Vec<&'a Path> {
    task.files().chain([data]).collect()
}

/// The data of one exact question.
pub(super) struct Setting {
    data: Dataset,
    pub(super) language: Language,
    pub(super) conditions: Vec<Condition>,
    /// The database with a relation for each condition.
    pub(super) db: Database,
    pub(super) examples: Examples,
}

impl Setting {
    pub(super) fn load(
        cx: &Context,
        source: &Path,
        task: &Task,
        features: &Features,
    ) -> Result<Self> {
        let data = cx.load(source, &task.options())?;
        let examples = data.examples()?.clone();
        features.language.check(data.database(), &examples)?;
        let conditions = data.database().quantile_conditions(features.bins.into());
        let db = data.database().with_conditions(&conditions)?;
        Ok(Self {
            data,
            language: features.language,
            conditions,
            db,
            examples,
        })
    }

    pub(super) fn question(&self, limits: &Limits) -> Question {
        let mut question = Question::new(self.language);
        question.dimension = limits.dimension;
        question.errors = limits
            .error
            .as_ref()
            .map_or(0, |rate| rate.of(self.examples.len()));
        question
    }

    pub(super) fn id(&self, example: usize) -> String {
        self.db.id(self.examples.tuples().get(example))
    }

    pub(super) fn ids(&self, examples: &[usize]) -> Vec<String> {
        examples.iter().map(|&example| self.id(example)).collect()
    }

    pub(super) fn model(&self, separator: &Separator) -> Model {
        let predictor = match separator.clone() {
            Separator::Queries(classifier) => Predictor::Scorecard(classifier),
            Separator::Implicit(classifier) => Predictor::Implicit(classifier),
            Separator::Formula(definition) => Predictor::Formula(definition),
        };
        Model::new(self.data.database().schema(), predictor)
    }
}

impl Outputs {
    pub(super) fn check(&self, data: &Path, task: &Task) -> Result<()> {
        let outputs = self.output.iter().chain(&self.certificate);
        output::check_apart(outputs, &inputs(data, task))
    }

    pub(super) fn write(
        &self,
        cx: &Context,
        setting: &Setting,
        separator: Option<&Separator>,
        claims: Vec<Claim>,
        stopped: Option<Stop>,
    ) -> Result<()> {
        let model = separator.map(|separator| setting.model(separator).with_stop(stopped));
        match (&self.output, model) {
            (Some(path), Some(model)) if !output::would_lose(path, &model) => {
                io::write_json(path, &model)?;
                cx.note(format_args!("Wrote the model to {}", path.display()));
            }
            (Some(path), _) => cx.warn(format_args!(
                "there is no model, so {} was not written",
                path.display()
            )),
            (None, _) => {}
        }
        match &self.certificate {
            Some(path) if claims.is_empty() => {
                cx.warn(format_args!(
                    "nothing was established, so {} was not written",
                    path.display()
                ));
            }
            Some(path) => {
                let (db, examples) = (&setting.db, &setting.examples);
                io::write_json(
                    path,
                    &Certificate::new(db, examples, setting.language, claims),
                )?;
                cx.note(format_args!("Wrote the certificate to {}", path.display()));
            }
            None => {}
        }
        Ok(())
    }
}
