//! Saving what `separate` and `qbe` find.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::Inputs;
use relsep::workflow::exact::{Findings, Options};

use crate::context::Context;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Outputs {
    /// Save the classifier, for `predict` and `sql`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Save the evidence, for `verify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
}

impl Outputs {
    /// Checks the paths, and asks for what is to be saved.
    pub(super) fn prepare(&self, inputs: &Inputs, options: &mut Options) -> Result<()> {
        (options.model, options.certificate) = (self.output.is_some(), self.certificate.is_some());
        Ok(inputs.check(self.output.iter().chain(&self.certificate))?)
    }

    pub(super) fn save(&self, cx: &Context, findings: Findings<'_>) -> Result<()> {
        let tell = |path: &PathBuf, is_saved, what: &str, lack: &str| match is_saved {
            true => cx.note(format_args!("Wrote the {what} to {}", path.display())),
            false => cx.warn(format_args!(
                "{lack}, so {} was not written",
                path.display()
            )),
        };
        if let Some(path) = &self.output {
            tell(
                path,
                findings.save_model(path)?,
                "model",
                "there is no model",
            );
        }
        if let Some(path) = &self.certificate {
            let is_saved = findings.save_certificate(path)?;
            tell(path, is_saved, "certificate", "nothing was established");
        }
        Ok(())
    }
}
