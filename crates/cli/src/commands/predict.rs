//! `relsep predict`.

use anyhow::{Result, bail};
use clap::Args;
use relsep::workflow;

use crate::args::Apply;
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Predict {
    #[command(flatten)]
    apply: Apply,
}

impl Predict {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let apply = &self.apply;
        if apply.parquet().is_some() {
            bail!("predictions are written as CSV; only `features` writes Parquet");
        }
        let rows = workflow::predict(
            &apply.model()?,
            &apply.data,
            &apply.scoring.options(),
            &cx.control,
        )?;
        cx.deliver(&rows, apply.output())?;
        if let Some(receipt) = apply.receipt(rows.ids.len()).filter(|_| !cx.json) {
            cx.note(receipt);
        }
        Ok(Outcome::Answered)
    }
}
