//! `relsep sample`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum, value_parser};
use relsep::sql::Sampling;
use relsep::workflow;
use serde_json::json;

use super::sql::Engine;
use crate::args::Task;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Sample {
    /// The warehouse's tables, or a few rows of each: files, a SQLite file or a PostgreSQL URL
    data: PathBuf,
    /// The number of entities
    #[arg(long, value_name = "N")]
    sample: NonZeroUsize,
    /// Decides the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The engine that will run the statements
    #[arg(
        long,
        value_name = "ENGINE",
        default_value = "sqlite",
        ignore_case = true
    )]
    dialect: Engine,
    /// The new schema that gets the sample; in SQLite, the file NAME.db
    #[arg(long, value_name = "NAME", default_value = "sample", value_parser = NonEmptyStringValueParser::new())]
    into: String,
    /// Trust the engine to compare keys; the statements are shorter and faster
    #[arg(long)]
    typed: bool,
    /// The most times that a table is made, where keys form a circle
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=100))]
    rounds: u8,
    /// Save the task, the keys and the hubs here, to pass to `fit --schema` with the sample
    #[arg(long, value_name = "FILE")]
    save_schema: PathBuf,
    /// Write the SQL to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Sample {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (path, schema_file) = (context::file(self.output.as_deref()), &*self.save_schema);
        (self.task.inputs(&self.data)).check(path.into_iter().chain([schema_file]))?;
        let mut sampling = Sampling::new(self.dialect.into(), self.sample.get());
        (sampling.seed, sampling.into) = (self.seed, self.into);
        (sampling.typed, sampling.rounds) = (self.typed, self.rounds.into());
        let made = workflow::sample(&self.data, &self.task.options(), &sampling, &cx.control)?;
        relsep::io::write_atomically(schema_file, |out| {
            out.write_all(made.schema_file.as_bytes())
        })?;
        if path.is_some() || !cx.json {
            context::write(path, |out| out.write_all(made.sql.as_bytes()))?;
        }
        let mut hubs = Vec::new();
        for table in &made.schema.tables {
            for key in &table.references {
                let name = format!("{}.{}", table.name, key.columns.join("+"));
                cx.note(format_args!(
                    "{name} -> {}{}",
                    key.table,
                    if key.hub { ", a hub" } else { "" }
                ));
                hubs.extend(key.hub.then_some(name));
            }
        }
        cx.note(format_args!(
            "Saved the schema as {}",
            schema_file.display()
        ));
        if cx.json {
            let dialect = self.dialect.to_possible_value();
            let dialect = dialect.as_ref().map(|value| value.get_name());
            context::print_json(&json!({ "dialect": dialect, "sql": made.sql, "hubs": hubs }))?;
        }
        Ok(Outcome::Answered)
    }
}
