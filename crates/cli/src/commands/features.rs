//! `relsep features`.

use anyhow::Result;
use clap::Args;
use relsep::report::{self, Rows};
use relsep::workflow;

use crate::args::Apply;
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Features {
    /// Write the value of each line, and not a 0 or 1 for each of its bands
    #[arg(long)]
    measures: bool,
    #[command(flatten)]
    apply: Apply,
}

impl Features {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let apply = &self.apply;
        #[cfg(not(feature = "parquet"))]
        anyhow::ensure!(
            apply.parquet().is_none(),
            "Parquet needs a build of relsep with the cargo feature `parquet`"
        );
        let (model, task) = (apply.model()?, apply.scoring.options());
        if self.measures {
            let rows = workflow::measures(&model, &apply.data, &task, &cx.control)?;
            #[cfg(feature = "parquet")]
            apply
                .parquet()
                .map(|path| rows.write_parquet(path))
                .transpose()?;
            self.finish(
                &rows,
                rows.ids.len(),
                &report::legend(&rows.names, &rows.texts, cx.look),
                cx,
            )
        } else {
            let rows = workflow::features(&model, &apply.data, &task, &cx.control)?;
            #[cfg(feature = "parquet")]
            apply
                .parquet()
                .map(|path| rows.write_parquet(path))
                .transpose()?;
            self.finish(
                &rows,
                rows.ids.len(),
                &report::legend(&rows.names, &rows.texts, cx.look),
                cx,
            )
        }
    }

    /// Writes the rows unless they went to a Parquet file, and says what the columns are.
    fn finish(
        &self,
        rows: &(impl Rows + Sync),
        count: usize,
        legend: &str,
        cx: &Context,
    ) -> Result<Outcome> {
        match self.apply.parquet() {
            Some(_) if cx.json => context::print_json(&rows.json(false))?,
            Some(_) => {}
            None => cx.deliver(rows, self.apply.output())?,
        }
        if let Some(receipt) = self.apply.receipt(count).filter(|_| !cx.json) {
            cx.note(format_args!("{legend}\n{receipt}"));
        }
        Ok(Outcome::Answered)
    }
}
