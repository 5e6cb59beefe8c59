//! `relsep fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::{report, workflow};

use crate::args::Search;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Fit {
    /// Save the model, as JSON
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Write a report with the scorecard, charts and SQL, as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

impl Fit {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (search, mut outputs) = (&self.search, self.output.iter().chain(&self.report));
        search.inputs().check(outputs.clone())?;
        let fitted = workflow::fit(&search.data, &search.task(), &search.options(), &cx.control)?;
        outputs.try_for_each(|path| fitted.check_replaces(path))?;
        if let Some(stop) = fitted.fit.stopped {
            cx.warn(format_args!("{stop}, so this is the best model so far"));
        }

        // If the model cannot be saved, the scorecard is still shown.
        let saved = self.output.as_ref().map(|path| fitted.save(path));
        let shown = cx.show(&fitted);
        saved.transpose()?;
        if let Some(path) = &self.output {
            cx.note(format_args!("\nSaved the model as {}", path.display()));
        }
        if let Some(path) = &self.report {
            let page = report::html(&fitted)?;
            context::write(Some(path), |out| out.write_all(page.as_bytes()))?;
            cx.note(format_args!("Wrote the report to {}", path.display()));
        }
        shown.map(|()| Outcome::Answered)
    }
}
