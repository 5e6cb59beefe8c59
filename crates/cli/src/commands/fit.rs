//! `relsep fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::report;
use relsep::workflow::{self, Fitted};

use crate::args::Search;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Fit {
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    search: Search,
}

/// Where a fitted card goes.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Outputs {
    /// Save the model, as JSON
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Write a report with the scorecard, charts and SQL, as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Fit {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let search = &self.search;
        search.inputs().check(self.outputs.paths())?;
        self.outputs.deliver(
            &workflow::fit(&search.data, &search.task(), &search.options(), &cx.control)?,
            cx,
        )
    }
}

impl Outputs {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.report)
    }

    pub(super) fn deliver(&self, fitted: &Fitted, cx: &Context) -> Result<Outcome> {
        self.paths()
            .try_for_each(|path| fitted.check_replaces(path))?;
        if let Some(stop) = fitted.fit.stopped {
            cx.warn(format_args!("{stop}, so this is the best model so far"));
        }

        // If the model cannot be saved, the scorecard is still shown.
        let saved = self.output.as_ref().map(|path| fitted.save(path));
        let shown = cx.show(fitted);
        saved.transpose()?;
        if let Some(path) = &self.output {
            cx.note(format_args!("\nSaved the model as {}", path.display()));
        }
        if let Some(path) = &self.report {
            let page = report::html(fitted)?;
            context::write(Some(path), |out| out.write_all(page.as_bytes()))?;
            cx.note(format_args!("Wrote the report to {}", path.display()));
        }
        shown.map(|()| Outcome::Answered)
    }
}
