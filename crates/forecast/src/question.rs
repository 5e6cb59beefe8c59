//! A question as the user puts it.

use serde::{Deserialize, Serialize};

use crate::measure::mentioned;

/// What is to be forecast, of whom, and when. Each part is the text of the option of that name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Question {
    /// The table of the entities, or `TABLE.COLUMN` for an entity for each value.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// The measure that gives the label. Its dated tables mean their rows in the span.
    pub predict: String,
    /// The length of that span.
    pub within: String,
    /// The test that an entity must pass at a cutoff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub among: Option<String>,
    /// The time from one cutoff to the next; by default, `within`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<String>,
    /// The first cutoff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// No cutoff is later than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// A time column, as `TABLE.COLUMN`, with a cutoff for each row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// The wait from the cutoff to the span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
}

impl Question {
    /// What the measure `predict` will be `within` that span, for every entity and at regular cutoffs.
    pub fn new(predict: impl Into<String>, within: impl Into<String>) -> Self {
        Self {
            predict: predict.into(),
            within: within.into(),
            ..Self::default()
        }
    }

    /// The words of its measures that may name a column, which must be read even if no card may use it.
    pub fn names(&self) -> Vec<String> {
        self.among
            .iter()
            .chain([&self.predict])
            .flat_map(|text| mentioned(text))
            .collect()
    }
}
