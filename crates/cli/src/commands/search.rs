//! What `fit` and `cv` share: their options, and the account of what they learn from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use console::style;
use relsep::io::Dataset;
use relsep::scorecard::{Kinds, Options, Validation};
use relsep::{Examples, Schema};

use super::inspect;
use crate::args::{DATA, Sampling, Task};
use crate::context::Context;
use crate::text::{counted, grouped, visible};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Search {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    task: Task,
    /// The most features, for each class if there are more than two; validation may choose fewer
    #[arg(long, value_name = "L", help_heading = "Search", default_value_t = 20)]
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
    /// Reads the data, shows what was inferred, and checks that there is something to learn.
    pub(super) fn load(&self, cx: &Context) -> Result<Dataset> {
        let data = cx.load(&self.data, &self.task.sampled(&self.sampling))?;
        data.training_examples()?;
        if !cx.quiet {
            cx.note(inspect::summary(&data));
            data.leaks().iter().for_each(|leak| cx.warn(leak));
        }
        Ok(data)
    }

    /// The files that no output may replace.
    pub(super) fn inputs(&self) -> Vec<&Path> {
        self.task.files().chain([&*self.data]).collect()
    }

    pub(super) fn options(&self) -> Options {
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

/// `loan.defaulted, from 354 examples (30 yes, 324 no)`.
pub(super) fn subject(schema: &Schema, examples: &Examples) -> String {
    let target = schema.target.as_ref();
    let target = target.map_or("the labels".into(), ToString::to_string);
    let classes = match (examples.classes(), &examples.class_sizes()[..]) {
        ([no, yes], &[negative, positive]) => {
            format!("{} {yes}, {} {no}", grouped(positive), grouped(negative))
        }
        (classes, _) => format!("{} classes", classes.len()),
    };
    let (target, examples) = (visible(&target), counted(examples.len(), "example"));
    format!(
        "{}, from {examples} ({})",
        style(target).bold(),
        visible(&classes)
    )
}

/// The row of a table of scores that says what doing nothing gets.
pub(super) fn baseline(examples: &Examples, validation: Option<&Validation>) -> Vec<String> {
    let (class, accuracy) = crate::validation::baseline(examples, validation);
    let text = format!(
        "accuracy {accuracy:.3}, by always predicting {}",
        visible(class)
    );
    vec!["Baseline".into(), text]
}
