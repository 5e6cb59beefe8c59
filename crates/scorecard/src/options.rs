//! What a user can choose about a fit.

use relsep_core::Error;

/// The most atoms of an exact rule, and of any other line. A longer one has too many words.
const RULE_ATOMS: usize = 24;
const LINE_ATOMS: usize = 10;
/// The most exact rules on facts, unless the user says.
const RULES: usize = 20;

/// The settings of [`fit`](crate::fit). The defaults are meant for all data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The most lines in a scorecard. If not set it is 10, or else `max_features` if that is set.
    /// Inner validation may choose fewer.
    pub max_lines: Option<usize>,
    /// The most features in a scorecard: bands that have points. By default there is no limit.
    pub max_features: usize,
    /// The most joins and conditions in a line. If not set, its name has at most 20 words.
    pub max_atoms: Option<usize>,
    /// The richest kind of feature to use.
    pub kinds: Kinds,
    /// Decides the folds, and the sample that the search sees of a large task.
    pub seed: u64,
    /// Number columns, as `TABLE.COLUMN`, with which the points may only rise.
    pub increasing: Vec<String>,
    /// Those with which they may only fall.
    pub decreasing: Vec<String>,
    /// Tables that no line may join to, and foreign keys, as `TABLE.COLUMN`, that none may follow.
    pub barred_joins: Vec<String>,
    /// Whether exact rules on facts are also grown literal by literal. Those may be many, and have
    /// constants and negations. By default they are.
    pub grows_rules: bool,
    /// Where the threshold between two classes goes, if not at even odds.
    pub threshold: Option<Threshold>,
}

/// What a threshold is set by.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Threshold {
    /// It is the lowest that flags at most this share of the examples.
    Flag(f64),
    /// It flags where that is the cheaper mistake to risk.
    Cost {
        /// The cost of not flagging a positive.
        miss: f64,
        /// The cost of flagging a negative.
        false_alarm: f64,
    },
}

/// A fit refuses what is no number.
impl Eq for Threshold {}

impl Threshold {
    /// Reads a share: `0.2` or `20%`.
    pub fn flag(text: &str) -> Result<Self, Error> {
        let (number, whole) = text
            .trim()
            .strip_suffix('%')
            .map_or((text, 1.0), |number| (number, 100.0));
        Self::Flag(
            number
                .trim()
                .parse()
                .map_or(f64::NAN, |number: f64| number / whole),
        )
        .checked()
    }

    /// Reads `MISS:FALSE_ALARM`.
    pub fn cost(text: &str) -> Result<Self, Error> {
        let (miss, false_alarm) = text.split_once(':').unwrap_or_default();
        let [miss, false_alarm] =
            [miss, false_alarm].map(|number| number.trim().parse().unwrap_or(f64::NAN));
        Self::Cost { miss, false_alarm }.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        let fault = match self {
            Self::Flag(share) if !(share > 0.0 && share <= 1.0) => {
                "--flag takes a share above 0 and up to 1, such as 0.2 or 20%"
            }
            Self::Cost { miss, false_alarm }
                if !(miss > 0.0 && (1e-9..1e9).contains(&(false_alarm / miss))) =>
            {
                "--cost takes the costs of a miss and of a false alarm, both above 0, such as 5:1"
            }
            _ => return Ok(self),
        };
        Err(Error::Examples(fault.into()))
    }
}

/// The kinds of feature. Each contains the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kinds {
    /// Conjunctive queries.
    Exists,
    /// Also bounds on the number of matching rows, at any depth.
    Count,
    /// Also sums, means, extremes, shares, latest and distinct values, ratios, windows and ages.
    #[default]
    Aggregate,
}

/// How [`cross_validate`](crate::cross_validate) splits the examples.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// This many folds, or as many as there are periods or groups. Where cutoffs vary they are the
    /// latest periods; otherwise they are drawn with the seed, and keep groups together.
    Count(usize),
    /// The fold of each example.
    Given(Vec<u32>),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_lines: None,
            max_features: usize::MAX,
            max_atoms: None,
            kinds: Kinds::default(),
            seed: 0,
            increasing: Vec::new(),
            decreasing: Vec::new(),
            barred_joins: Vec::new(),
            grows_rules: true,
            threshold: None,
        }
    }
}

impl Options {
    pub(crate) fn atoms(&self) -> usize {
        self.max_atoms.unwrap_or(LINE_ATOMS)
    }

    /// The most exact rules on facts.
    pub(crate) fn rules(&self) -> usize {
        self.lines_or(RULES)
    }

    fn lines_or(&self, usual: usize) -> usize {
        let most = match self.max_features {
            usize::MAX => usual,
            features => features,
        };
        self.max_lines.unwrap_or(most).min(self.max_features)
    }

    /// The options for exact rules from columns, which may be long. On facts they may also be many.
    pub(crate) fn for_rules(&self, on_facts: bool) -> Self {
        Self {
            max_lines: Some(self.lines_or(if on_facts {
                RULES
            } else {
                crate::tuning::LINES
            })),
            max_atoms: self.max_atoms.or(Some(RULE_ATOMS)),
            kinds: Kinds::Exists,
            ..self.clone()
        }
    }
}
