//! What `fit` and `cv` learn from, and how far they search.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use relsep::scorecard::{Kinds, Options};
use relsep::workflow::{self, Inputs};

use super::task::{DATA, Sampling, Task};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Search {
    #[arg(help = DATA)]
    pub(crate) data: PathBuf,
    #[command(flatten)]
    task: Task,
    /// The most features, for each class if there are more than two; validation may choose fewer
    #[arg(long, value_name = "L", help_heading = "Search")]
    #[arg(default_value_t = Options::default().max_features as u16)]
    #[arg(value_parser = value_parser!(u16).range(1..=1000))]
    max_features: u16,
    /// The most joins, conditions and windows in one feature [default: 24]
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
        self.task.sampled(&self.sampling)
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.task.inputs(&self.data)
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.max_features = self.max_features.into();
        options.max_atoms = self.max_atoms.map(usize::from);
        options.seed = self.sampling.seed;
        options.kinds = match self.kinds {
            Kind::Exists => Kinds::Exists,
            Kind::Count => Kinds::Count,
            Kind::Aggregate => Kinds::Aggregate,
        };
        options
    }
}
