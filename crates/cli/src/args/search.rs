//! What `fit`, `refit` and `cv` learn from, and how far they search.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use relsep::scorecard::{Kinds, Options, Threshold};
use relsep::workflow::{self, Inputs};

use super::task::{DATA, Sampling, Task};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Search {
    #[arg(help = DATA)]
    pub(crate) data: PathBuf,
    #[command(flatten)]
    task: Task,
    /// The most lines, for each class if there are more than two; validation may choose fewer [default: 10]
    #[arg(long, value_name = "N", help_heading = "Search")]
    #[arg(value_parser = value_parser!(u16).range(1..=1000))]
    max_lines: Option<u16>,
    /// The most bands with points; without --max-lines, there may then be as many lines
    #[arg(long, value_name = "L", help_heading = "Search")]
    #[arg(value_parser = value_parser!(u16).range(1..=1000))]
    max_features: Option<u16>,
    /// A column with which the points may only rise
    #[arg(long, value_name = "TABLE.COLUMN", help_heading = "Search")]
    increasing: Vec<String>,
    /// A column with which the points may only fall
    #[arg(long, value_name = "TABLE.COLUMN", help_heading = "Search")]
    decreasing: Vec<String>,
    /// Keep a table or a column off the card
    #[arg(long, value_name = "TABLE[.COLUMN]", help_heading = "Search")]
    ignore: Vec<String>,
    /// Keep a column off the card, name the lines that stand in for it, and give the rates of its groups
    #[arg(long, value_name = "TABLE.COLUMN", help_heading = "Search")]
    protect: Vec<String>,
    /// Set the threshold so as to flag at most this share, such as 0.2 or 20%
    #[arg(long, value_name = "SHARE", help_heading = "Search", value_parser = Threshold::flag, conflicts_with = "cost")]
    flag: Option<Threshold>,
    /// Set it by the costs of the two mistakes, such as 5:1
    #[arg(long, value_name = "MISS:FALSE_ALARM", help_heading = "Search", value_parser = Threshold::cost)]
    cost: Option<Threshold>,
    /// The most joins, conditions and windows in one line [default: what 20 words can say]
    #[arg(long, value_name = "M", help_heading = "Search")]
    #[arg(value_parser = value_parser!(u16).range(1..=1000))]
    max_atoms: Option<u16>,
    /// The richest kind of feature; each contains those before it
    #[arg(
        long,
        value_name = "KIND",
        help_heading = "Search",
        default_value = "aggregate"
    )]
    kinds: Kind,
    #[command(flatten, next_help_heading = "Search")]
    sampling: Sampling,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Exists,
    Count,
    Aggregate,
}

impl Search {
    pub(crate) fn task(&self) -> workflow::Task {
        let mut task = self.task.sampled(&self.sampling);
        (task.ignore, task.protect) = (self.ignore.clone(), self.protect.clone());
        task
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.task.inputs(&self.data)
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.max_lines = self.max_lines.map(usize::from);
        options.max_features = self.max_features.map_or(options.max_features, usize::from);
        (options.increasing, options.decreasing) =
            (self.increasing.clone(), self.decreasing.clone());
        options.max_atoms = self.max_atoms.map(usize::from);
        options.threshold = self.flag.or(self.cost);
        options.seed = self.sampling.seed;
        options.kinds = match self.kinds {
            Kind::Exists => Kinds::Exists,
            Kind::Count => Kinds::Count,
            Kind::Aggregate => Kinds::Aggregate,
        };
        options
    }
}
