//! `relsep features`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use relsep::report::{self, Rows};
use relsep::workflow;

use crate::args::Apply;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Features {
    #[command(flatten)]
    apply: Apply,
}

impl Features {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let apply = &self.apply;
        let rows = workflow::features(
            &apply.model()?,
            &apply.data,
            &apply.scoring.options(),
            &cx.control,
        )?;
        if let Some(path) = apply.parquet() {
            write_parquet(&rows, path)?;
            if cx.json {
                context::print_json(&rows.json(false))?;
            }
        } else {
            cx.deliver(&rows, apply.output())?;
        }
        if let Some(receipt) = apply.receipt(rows.ids.len()).filter(|_| !cx.json) {
            cx.note(format_args!(
                "{}\n{receipt}",
                report::legend(&rows, cx.look)
            ));
        }
        Ok(Outcome::Answered)
    }
}

#[cfg(feature = "parquet")]
fn write_parquet(rows: &workflow::Features, path: &Path) -> Result<()> {
    Ok(rows.write_parquet(path)?)
}

#[cfg(not(feature = "parquet"))]
fn write_parquet(_: &workflow::Features, _: &Path) -> Result<()> {
    anyhow::bail!("Parquet needs a build of relsep with the cargo feature `parquet`")
}
