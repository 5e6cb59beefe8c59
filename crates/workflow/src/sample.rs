//! The SQL that cuts a sample out of a warehouse, and the schema file to train on it with.

use relsep_core::Schema;
use relsep_io::{Options, Source};
use relsep_sql::Sampling;

use crate::Control;
use crate::error::Result;

/// What it takes to train on a sample that another engine cuts out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The statements that copy the sample to a new schema.
    pub sql: String,
    /// The text of a schema file with the task, the keys and the hubs.
    pub schema_file: String,
    /// Those keys and hubs.
    pub schema: Schema,
}

/// Finds the keys and hubs of the tables in `source`, which are the warehouse's or a few rows of
/// each, and writes the SQL for a sample of the task's entities.
pub fn sample(
    source: impl Into<Source>,
    task: &Options,
    sampling: &Sampling,
    control: &Control,
) -> Result<Sample> {
    let mut task = task.clone();
    task.sample = Some(sampling.size);
    let data = relsep_io::outline(source, &task)?;
    control.warn_all(data.warnings());
    let schema = data.database().schema().clone();
    Ok(Sample {
        sql: relsep_sql::sample(&schema, sampling)?,
        schema_file: data.schema_file(),
        schema,
    })
}
