//! `relsep sql`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use relsep::sql::{Dialect, Options};
use relsep::workflow::{self, Inputs};
use serde_json::json;

use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Sql {
    /// A saved model
    model: PathBuf,
    /// The engine that will run the statement
    #[arg(
        long,
        value_name = "ENGINE",
        default_value = "sqlite",
        ignore_case = true
    )]
    dialect: Engine,
    /// Select a 0/1 column for each feature, instead of the prediction and score
    #[arg(long, conflicts_with_all = ["probability", "reasons"])]
    features: bool,
    /// Add the probability that `predict` gives
    #[arg(long)]
    probability: bool,
    /// Add the N lines that give each entity the most points, with its band, as reason_1, reason_2, ...
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=100))]
    reasons: Option<u8>,
    /// Trust the columns to have proper types and nulls; the statement is shorter and faster
    #[arg(long)]
    typed: bool,
    /// Score only the ids in this table, which has the columns arg1, arg2, ... and, for a model
    /// fitted on examples with their own cutoffs, cutoff
    #[arg(long, value_name = "TABLE")]
    entities: Option<String>,
    /// Score at this cutoff [default: the model's own cutoffs, or else the end of the data]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    as_of: Option<String>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Engine {
    Sqlite,
    Duckdb,
    #[value(alias = "postgresql")]
    Postgres,
    Spark,
}

impl From<Engine> for Dialect {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Sqlite => Self::Sqlite,
            Engine::Duckdb => Self::Duckdb,
            Engine::Postgres => Self::Postgres,
            Engine::Spark => Self::Spark,
        }
    }
}

impl Sql {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let path = self.output.as_deref();
        Inputs::default().and([&self.model]).check(path)?;
        let model = workflow::open(&self.model)?;
        let mut options = Options::default();
        (options.typed, options.entities) = (self.typed, self.entities);
        (options.probability, options.reasons) =
            (self.probability, self.reasons.map_or(0, usize::from));
        options.dialect = self.dialect.into();
        let statement = workflow::sql(&model, self.features, self.as_of.as_deref(), &options)?;
        let features = model.classifier().into_iter().flat_map(|it| it.features());
        let used = BTreeSet::from_iter(features.flat_map(|it| it.query.relations()));
        for (name, _) in (used.into_iter()).filter(|&it| model.schema().background.derives(it)) {
            cx.warn(format_args!(
                "the statement does not run the rules for {name}, so that table or view must have all that they derive"
            ));
        }
        if path.is_some() || !cx.json {
            context::write(path, |out| out.write_all(statement.as_bytes()))?;
        }
        if cx.json {
            let dialect = self.dialect.to_possible_value();
            let dialect = dialect.as_ref().map(|value| value.get_name());
            context::print_json(&json!({ "dialect": dialect, "sql": statement }))?;
        }
        Ok(Outcome::Answered)
    }
}
