//! `relsep frontier`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, value_parser};
use relsep::report::{self, counted};
use relsep::workflow::exact;

use crate::args::{DATA, Features, Limits, Task};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Frontier {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    features: Features,
    /// The most features that get a column; one more is for any number
    #[arg(long, value_name = "L", default_value_t = 3, value_parser = value_parser!(u8).range(..=64))]
    dimension: u8,
    /// Save the model and the certificate of each cell in this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Frontier {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let mut options = self.features.options(Limits::default());
        options.dimension = Some(self.dimension.into());
        options.certificate = self.save.is_some();
        if let Some(folder) = &self.save {
            let failure = || format!("cannot make the folder {}", folder.display());
            fs::create_dir_all(folder).with_context(failure)?;
        }
        let mut printed = Ok(());
        let print = |setting: &_, language, row: &[_]| {
            if !cx.json && printed.is_ok() {
                printed = context::print(&report::frontier_row(setting, language, row, cx.look));
            }
        };
        let found = exact::frontier(
            &self.data,
            &self.task.options(),
            &options,
            print,
            &cx.control,
        )?;
        printed?;
        match cx.json {
            true => cx.show(&found)?,
            false => context::print(&report::frontier_notes(&found, cx.look))?,
        }
        if let Some(folder) = &self.save {
            let files = counted(found.save(folder)?.len(), "file");
            cx.note(format_args!("\nWrote {files} to {}", folder.display()));
        }
        Ok(Outcome::unless(found.is_open()))
    }
}
