//! What a user may say about the data.

use std::path::PathBuf;

/// How to [`load`](crate::load) data. What is set here overrides the schema file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The column with the labels, as `TABLE.COLUMN`.
    pub target: Option<String>,
    /// The positive label. All other labels are then negative.
    pub positive: Option<String>,
    /// The time column, as `TABLE.COLUMN`, that ends what each entity may see; or one time for all.
    pub cutoff: Option<String>,
    /// How long after its cutoff a label is known, such as `60d`.
    pub within: Option<String>,
    /// The table of the entities, or `TABLE.COLUMN` for an entity for each value.
    pub entity: Option<String>,
    /// A measure of what happens [`within`](Self::within) a span after each cutoff. It makes the examples.
    pub predict: Option<String>,
    /// The test that an entity must pass at a cutoff to be one of those.
    pub among: Option<String>,
    /// The time from one of their cutoffs to the next; by default, `within`.
    pub every: Option<String>,
    /// The first of those cutoffs.
    pub from: Option<String>,
    /// None is later than this.
    pub until: Option<String>,
    /// Those before this are passed over, and the others stay where they are.
    pub since: Option<relsep_core::Time>,
    /// In place of `every`, a time column as `TABLE.COLUMN`, with a cutoff for each row.
    pub at: Option<String>,
    /// A wait from the cutoff to the span.
    pub gap: Option<String>,
    /// The column, as `TABLE.COLUMN`, whose examples validation keeps together; or `none`.
    pub group: Option<String>,
    /// What it is to be wrong. By default, numbers with more than 20 values have the squared loss.
    pub loss: Option<relsep_core::Loss>,
    /// The column, as `TABLE.COLUMN` beside the target, that says how much each example counts.
    pub weight: Option<String>,
    /// Tables, and columns as `TABLE.COLUMN`, to [keep off](crate::Dataset::keep_off) a card.
    pub ignore: Vec<String>,
    /// Columns to keep off it too, for each of whose groups its results are reported.
    pub protect: Vec<String>,
    /// For [`load_as`](crate::load_as), the one cutoff at which all entities are scored.
    pub as_of: Option<String>,
    /// A schema file in TOML.
    pub schema: Option<PathBuf>,
    /// A CSV file of examples: a column for each position, headed `TABLE.KEY` or `argN`, and `label`.
    /// With a column `cutoff`, an entity may stand at many.
    pub examples: Option<PathBuf>,
    /// Whether a program may have made the examples' labels from a column of the entities, as with
    /// scikit-learn's `y`. A fit then leaves out each column that decides them.
    pub derived_labels: bool,
    /// What those labels were called. A column of that name is left out too.
    pub label_name: Option<String>,
    /// Keep only this many labelled examples.
    pub sample: Option<usize>,
    /// Chooses the sample.
    pub seed: u64,
    /// How to read `01/02/2024` where the data does not tell.
    pub dates: Option<DateOrder>,
    /// How to read `1,234` where the data does not tell.
    pub decimal: Option<DecimalMark>,
    /// The encoding of text files that are not Unicode, such as `windows-1250` or `shift_jis`.
    pub encoding: Option<String>,
    /// Whether, in facts, every tuple of the right kinds that is not a positive example is a negative one.
    pub closed_world: bool,
    /// Whether facts are [typed](relsep_core::Database::typed), so that conditions can name their constants.
    pub typed: bool,
    /// What limits the evaluation of rules.
    pub budget: relsep_core::Budget,
}

/// Which comes first in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}
