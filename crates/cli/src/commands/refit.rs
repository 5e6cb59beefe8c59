//! `relsep refit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::{self, Edits};

use super::fit::Outputs;
use crate::args::Search;
use crate::context::{Context, Outcome};

const EDITS: &str = "Edits, where LINE is a number on the card";

#[derive(Args)]
pub(crate) struct Refit {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    outputs: Outputs,
    /// Drop a line, for good
    #[arg(long, value_name = "LINE", value_delimiter = ',', help_heading = EDITS)]
    drop: Vec<usize>,
    /// Add a line, such as "count(invoice, last 90d)" or "customer.plan = 'monthly'"
    #[arg(long, value_name = "MEASURE", allow_hyphen_values = true, help_heading = EDITS)]
    add: Vec<String>,
    /// Cut a line at these numbers, in the unit of the card
    #[arg(long, value_name = "LINE=A,B", value_parser = of_line, help_heading = EDITS)]
    cuts: Vec<(usize, String)>,
    /// Give a line another name
    #[arg(long, value_name = "LINE=TEXT", value_parser = of_line, help_heading = EDITS)]
    name: Vec<(usize, String)>,
    /// Search for further lines, up to --max-lines
    #[arg(long, help_heading = EDITS)]
    fill: bool,
    #[command(flatten)]
    search: Search,
}

fn of_line(text: &str) -> Result<(usize, String), &'static str> {
    let parts = text
        .split_once('=')
        .and_then(|(line, rest)| Some((line.trim().parse().ok()?, rest.into())));
    parts.ok_or("it must start with the number of a line and =")
}

impl Refit {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (search, model) = (&self.search, workflow::open(&self.model)?);
        search
            .inputs()
            .and([&self.model])
            .check(self.outputs.paths())?;
        let mut edits = Edits::default();
        (edits.drop, edits.add, edits.names, edits.fill) =
            (self.drop, self.add, self.name, self.fill);
        let listed =
            |(line, cuts): (usize, String)| (line, cuts.split(',').map(Into::into).collect());
        edits.cuts = self.cuts.into_iter().map(listed).collect();
        self.outputs.deliver(
            &workflow::refit(
                &model,
                &search.data,
                &search.task(),
                &edits,
                &search.options(),
                &cx.control,
            )?,
            cx,
        )
    }
}
