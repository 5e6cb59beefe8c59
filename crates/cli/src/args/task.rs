//! What to predict, and how to read the data.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use relsep::Loss;
use relsep::io::{DateOrder, DecimalMark, Options};
use relsep::workflow::Inputs;

/// The help for a `DATA` argument.
pub(crate) const DATA: &str = "A folder or zip of tables (CSV, Excel, Parquet, Arrow, JSON Lines), \
    one such file, a SQLite file, a PostgreSQL URL, a fact file, a task of Popper's or Aleph's, \
    or a snapshot";

/// What to predict. Facts carry their own labels.
#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Task", about = None, long_about = None)]
pub(crate) struct Task {
    /// The column with the labels
    #[arg(long, value_name = "TABLE.COLUMN")]
    target: Option<String>,
    /// The positive label; all others are then negative
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The time column before which each entity's history ends, or one time for all
    #[arg(long, value_name = "TABLE.COLUMN", allow_negative_numbers = true)]
    cutoff: Option<String>,
    /// How far --predict looks ahead, or how long after its cutoff a label is known: a number and h, d, w, mo or y
    #[arg(long, value_name = "SPAN")]
    within: Option<String>,
    /// The column whose examples validation keeps together, or `none` [default: inferred]
    #[arg(long, value_name = "TABLE.COLUMN")]
    group: Option<String>,
    /// Predict the label as an amount, with this error; or as a class [default: squared for numbers with over 20 values]
    #[arg(long, value_name = "LOSS")]
    loss: Option<Error>,
    /// The column that says how much each example counts
    #[arg(long, value_name = "TABLE.COLUMN")]
    weight: Option<String>,
    /// A schema file, such as `relsep inspect -o` writes
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    question: Question,
}

/// What makes examples of raw events.
#[derive(Args, Debug, Default)]
#[command(about = None, long_about = None)]
struct Question {
    /// The table of the entities; or TABLE.COLUMN, for an entity for each value
    #[arg(long = "for", value_name = "TABLE", help_heading = QUESTION)]
    entity: Option<String>,
    /// What happens --within a span after each cutoff: a test such as "count(invoice) = 0", or an amount such as "sum(invoice.total)"
    #[arg(long, value_name = "MEASURE", allow_hyphen_values = true, help_heading = QUESTION)]
    predict: Option<String>,
    /// What an entity must pass at a cutoff, such as "count(invoice where kind = 'sale', last 90d) > 0"
    #[arg(long, value_name = "TEST", allow_hyphen_values = true, help_heading = QUESTION)]
    among: Option<String>,
    /// The time from one cutoff to the next [default: --within]
    #[arg(long, value_name = "SPAN", help_heading = QUESTION)]
    every: Option<String>,
    /// The first cutoff [default: once the data is as long as the question's spans]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = QUESTION)]
    from: Option<String>,
    /// No cutoff is later than this [default: the last whose span the data covers]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = QUESTION)]
    until: Option<String>,
    /// Ask at each row of this table, at that time, in place of --every
    #[arg(long, value_name = "TABLE.COLUMN", help_heading = QUESTION)]
    at: Option<String>,
    /// A wait from the cutoff to the span of --within
    #[arg(long, value_name = "SPAN", help_heading = QUESTION)]
    gap: Option<String>,
}

const QUESTION: &str = "Question, in place of --target";

/// What a command that applies a model may be told of the data.
#[derive(Args, Debug, Default)]
#[command(about = None, long_about = None)]
struct Reading {
    /// A CSV file of examples: a column for each position, headed TABLE.KEY or argN, and perhaps
    /// label, cutoff, known_at and weight
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// On facts, take every tuple that is not a positive example as a negative one
    #[arg(long)]
    closed_world: bool,
    /// How to read a date such as 01/02/2024, where the data does not tell
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
    /// The decimal mark in a number such as 1,234, where the data does not tell
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The encoding of text that is neither Unicode nor Windows-1252, such as shift_jis
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

/// What a command that scores may be told.
#[derive(Args, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Scoring {
    /// Score at this cutoff [default: the model's own cutoffs, or else the end of the data]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    as_of: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Sampling {
    /// Use a random sample of this many examples; only the rows near them are held in memory
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Decides the sample and the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Error {
    Squared,
    Absolute,
    Logistic,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

impl Task {
    /// The files that no output may replace.
    pub(crate) fn inputs(&self, data: &Path) -> Inputs {
        Inputs::new(data, &self.options())
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = self.reading.options();
        options.target.clone_from(&self.target);
        options.positive.clone_from(&self.positive);
        options.cutoff.clone_from(&self.cutoff);
        options.within.clone_from(&self.within);
        options.group.clone_from(&self.group);
        options.weight.clone_from(&self.weight);
        options.loss = self.loss.map(|loss| match loss {
            Error::Squared => Loss::Squared,
            Error::Absolute => Loss::Absolute,
            Error::Logistic => Loss::Logistic,
        });
        options.schema.clone_from(&self.schema);
        let Question {
            entity,
            predict,
            among,
            every,
            from,
            until,
            at,
            gap,
        } = &self.question;
        [
            options.entity,
            options.predict,
            options.among,
            options.every,
        ] = [entity, predict, among, every].map(Clone::clone);
        [options.from, options.until, options.at, options.gap] =
            [from, until, at, gap].map(Clone::clone);
        options
    }

    pub(crate) fn sampled(&self, sampling: &Sampling) -> Options {
        let mut options = self.options();
        options.sample = sampling.sample.map(NonZeroUsize::get);
        options.seed = sampling.seed;
        options
    }
}

impl Scoring {
    pub(crate) fn options(&self) -> Options {
        let mut options = self.reading.options();
        options.as_of.clone_from(&self.as_of);
        options
    }
}

impl Reading {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.examples.clone_from(&self.examples);
        options.closed_world = self.closed_world;
        options.encoding.clone_from(&self.encoding);
        options.dates = self.dates.map(|dates| match dates {
            Dates::DayFirst => DateOrder::DayFirst,
            Dates::MonthFirst => DateOrder::MonthFirst,
        });
        options.decimal = self.decimal.map(|decimal| match decimal {
            Decimal::Point => DecimalMark::Point,
            Decimal::Comma => DecimalMark::Comma,
        });
        options
    }
}
