//! What `predict` and `features` share: a model, the data for it, and a place for the rows.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use relsep::model::Model;
use serde_json::Value;

use crate::args::{DATA, Scoring};
use crate::context::{self, Context};
use crate::{output, text};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Inputs {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    pub(super) data: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub(super) scoring: Scoring,
}

impl Inputs {
    /// The file to write, if any.
    pub(super) fn output(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }

    pub(super) fn wants_parquet(&self) -> bool {
        let extension = self.output().and_then(Path::extension);
        extension.is_some_and(|end| end.eq_ignore_ascii_case("parquet"))
    }

    /// Reads the model, and checks that the output replaces none of its inputs.
    pub(super) fn model(&self) -> Result<Model> {
        let model = context::read_model(&self.model)?;
        // Of a folder only the model's tables are read, so earlier predictions there may be replaced.
        let mut inputs = vec![&*self.model, &self.data];
        inputs.extend(self.scoring.reading.examples.as_deref());
        relsep::io::check_apart(self.output().as_slice(), &inputs, Some(model.schema()))?;
        Ok(model)
    }

    /// Says what was written, unless that went to standard output.
    pub(super) fn conclude(&self, cx: &Context, rows: usize, mut result: Value) -> Result<()> {
        if cx.json {
            result["rows"] = rows.into();
            return output::print_json(&result);
        }
        if let Some(path) = self.output() {
            let rows = text::counted(rows, "row");
            cx.note(format_args!("Wrote {rows} to {}", path.display()));
        }
        Ok(())
    }
}
