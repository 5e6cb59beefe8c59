//! What `predict` and `features` share: a model, the data for it, and a place for the rows.

use std::path::{Path, PathBuf};

use clap::Args;
use relsep::model::Model;
use relsep::report::counted;
use relsep::workflow::{self, Error, Inputs};

use super::task::{DATA, Scoring};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Apply {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    pub(crate) data: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) scoring: Scoring,
}

impl Apply {
    /// The file to write, if any.
    pub(crate) fn output(&self) -> Option<&Path> {
        (self.output.as_deref()).filter(|path| *path != Path::new("-"))
    }

    /// The same, if it is named as a Parquet file is.
    pub(crate) fn parquet(&self) -> Option<&Path> {
        let is_parquet = |end: &std::ffi::OsStr| end.eq_ignore_ascii_case("parquet");
        (self.output()).filter(|path| path.extension().is_some_and(is_parquet))
    }

    /// Reads the model, and checks that the output replaces none of its inputs.
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let model = workflow::open(&self.model)?;
        let inputs = Inputs::new(&self.data, &self.scoring.options()).and([&self.model]);
        inputs.read_by(&model).check(self.output())?;
        Ok(model)
    }

    /// What to say of so many rows, if they went to a file.
    pub(crate) fn receipt(&self, rows: usize) -> Option<String> {
        let (rows, path) = (counted(rows, "row"), self.output()?);
        Some(format!("Wrote {rows} to {}", path.display()))
    }
}
