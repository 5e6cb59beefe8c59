//! `relsep focn parameters`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::focn;

use crate::args::{DATA, Task, formula};
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Parameters {
    #[arg(help = DATA)]
    data: PathBuf,
    #[arg(help = formula::HELP, allow_hyphen_values = true)]
    formula: String,
    /// The variables for the positions of an example; other free ones are parameters [default: x, or x1,x2,...]
    #[arg(long, value_name = "VARIABLES", value_delimiter = ',')]
    head: Vec<String>,
    /// Save the formula with its parameters as a model
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Parameters {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        self.task.inputs(&self.data).check(&self.output)?;
        let (formula, task) = (formula::read(&self.formula)?, self.task.options());
        let found = focn::parameters(&self.data, &task, formula, &self.head, &cx.control)?;
        if let Some(path) = &self.output
            && found.save(path)?
        {
            cx.note(format_args!("Wrote the model to {}", path.display()));
        }
        cx.show(&found)?;
        Ok(Outcome::of(&found.verdict))
    }
}
