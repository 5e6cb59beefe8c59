//! `relsep cv`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use relsep::report::Rows;
use relsep::workflow::{self, Folds};

use crate::args::Search;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Cv {
    /// The number of folds: the latest periods where cutoffs vary, or else parts of all [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// A CSV file with the columns id,fold
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    folds_file: Option<PathBuf>,
    /// Save each example's held-out prediction, with its label and fold, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

impl Cv {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let search = &self.search;
        (search.inputs().and(&self.folds_file)).check(&self.predictions)?;
        let folds = match (self.folds_file, self.folds) {
            (Some(path), _) => Folds::File(path),
            (None, Some(count)) => Folds::Count(count as usize),
            (None, None) => Folds::Usual,
        };
        let result = workflow::cv(
            &search.data,
            &search.task(),
            &search.options(),
            &folds,
            &cx.control,
        )?;
        if let Some(path) = &self.predictions {
            context::write(Some(path), |out| result.write_csv(out))?;
        }
        cx.show(&result)?;
        if let Some(stop) = result.validation.stopped {
            cx.warn(format_args!(
                "{stop}, so these figures are of the folds that were begun"
            ));
        }
        Ok(Outcome::unless(result.validation.stopped.is_some()))
    }
}
