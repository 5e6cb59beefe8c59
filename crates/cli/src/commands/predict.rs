//! `relsep predict`.

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use relsep::workflow;

use crate::args::Apply;
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Predict {
    /// Add the N lines that give each entity the most points, with its band, as reason_1, reason_2, ...
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=100))]
    reasons: Option<u8>,
    #[command(flatten)]
    apply: Apply,
}

impl Predict {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let apply = &self.apply;
        if apply.parquet().is_some() {
            bail!("predictions are written as CSV; only `features` writes Parquet");
        }
        let (model, task) = (apply.model()?, apply.scoring.options());
        let rows = match self.reasons {
            Some(count) => workflow::predict_with_reasons(
                &model,
                &apply.data,
                &task,
                count.into(),
                &cx.control,
            ),
            None => workflow::predict(&model, &apply.data, &task, &cx.control),
        }?;
        cx.deliver(&rows, apply.output())?;
        if let Some(receipt) = apply.receipt(rows.ids.len()).filter(|_| !cx.json) {
            cx.note(receipt);
        }
        Ok(Outcome::Answered)
    }
}
