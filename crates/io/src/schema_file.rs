//! The schema file: what a user declares, in TOML.

use std::collections::BTreeMap;
use std::path::Path;

use relsep_core::Loss;
use relsep_forecast::Question;
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use crate::error::{Error, Result};
use crate::text::Encoding;
use crate::value::time;
use crate::{DateOrder, DecimalMark, Options, limits, text};

pub(crate) const VERSION: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SchemaFile {
    version: Option<u32>,
    pub(crate) target: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) positive: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) cutoff: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) within: Option<String>,
    #[serde(rename = "for")]
    pub(crate) entity: Option<String>,
    pub(crate) predict: Option<String>,
    pub(crate) among: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) every: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) gap: Option<String>,
    pub(crate) at: Option<String>,
    #[serde(skip)]
    pub(crate) since: Option<relsep_core::Time>,
    pub(crate) group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) loss: Option<Loss>,
    pub(crate) weight: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) closed_world: bool,
    pub(crate) max_lines: Option<usize>,
    pub(crate) increasing: Names,
    pub(crate) decreasing: Names,
    pub(crate) protect: Names,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) flag: Option<String>,
    pub(crate) cost: Option<String>,
    /// The length of a step of the cutoffs.
    pub(crate) unit: Option<String>,
    pub(crate) dates: Option<DateOrder>,
    pub(crate) decimal: Option<DecimalMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) encoding: Option<Encoding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) missing: Option<Vec<Missing>>,
    /// Tables to leave out.
    pub(crate) ignore: Names,
    pub(crate) tables: BTreeMap<String, TableEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TableEntry {
    pub(crate) key: Option<Names>,
    /// Empty for an undated table.
    pub(crate) time: Option<String>,
    pub(crate) references: Option<Vec<ReferenceEntry>>,
    pub(crate) categorical: Names,
    pub(crate) numeric: Names,
    pub(crate) text: Names,
    pub(crate) ignore: Names,
    pub(crate) case_sensitive: Names,
    pub(crate) missing: Option<MissingEntry>,
    pub(crate) name: Option<String>,
    pub(crate) names: BTreeMap<String, String>,
    pub(crate) known: Names,
    pub(crate) known_at: BTreeMap<String, String>,
    pub(crate) unit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReferenceEntry {
    pub(crate) columns: Names,
    pub(crate) table: String,
    /// Whether the data has only some of the rows that refer to each parent.
    #[serde(default)]
    pub(crate) hub: bool,
    /// Whether the parent dates a row that has no time.
    #[serde(default)]
    pub(crate) dates: Option<bool>,
}

/// What stands for a missing value in a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list such as [-999, \"unknown\"], or such a list for each column: { level = [-999] }"
)]
pub(crate) enum MissingEntry {
    All(Vec<Missing>),
    ByColumn(BTreeMap<String, Vec<Missing>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a word in quotes")]
pub(crate) enum Missing {
    Number(f64),
    Word(String),
}

impl Missing {
    fn number(&self) -> Option<f64> {
        let number = match self {
            Self::Number(number) => *number,
            Self::Word(word) => word.trim().parse().ok()?,
        };
        number.is_finite().then_some(number + 0.0)
    }

    /// The codes in a list, unless it has only words and so leaves them to be inferred.
    pub(crate) fn numbers(list: &[Self]) -> Option<Vec<f64>> {
        let mut numbers: Vec<f64> = list.iter().filter_map(Self::number).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        (list.is_empty() || !numbers.is_empty()).then_some(numbers)
    }

    pub(crate) fn words(list: Option<&[Self]>) -> Vec<String> {
        let word = |missing: &Self| match missing {
            Self::Word(word) if missing.number().is_none() => Some(word.trim().into()),
            _ => None,
        };
        list.into_iter().flatten().filter_map(word).collect()
    }
}

/// A list of names, or one without its brackets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "OneOrMany")]
pub(crate) struct Names(pub(crate) Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of names, each in quotes")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Names {
    fn from(names: OneOrMany) -> Self {
        match names {
            OneOrMany::One(name) => Self(vec![name]),
            OneOrMany::Many(names) => Self(names),
        }
    }
}

/// People write `positive = 1`, `positive = true` and `cutoff = 2024-01-31` too.
fn label<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(
        Option::<Value>::deserialize(deserializer)?.map(|value| match value {
            Value::String(text) => text,
            Value::Datetime(time) => time.to_string(),
            other => other.to_string(),
        }),
    )
}

impl SchemaFile {
    /// The file that `options` names, or else this one, with the other options laid over it.
    pub(crate) fn with(self, options: &Options) -> Result<Self> {
        let mut file = options.schema.as_deref().map_or(Ok(self), Self::read)?;
        if options.target.is_some() && file.target.is_some() && options.target != file.target {
            // It is a label of another column.
            (file.positive, file.loss) = (None, None);
        }
        if options.positive.is_some() && options.loss.is_some_and(|loss| loss != Loss::Logistic) {
            return Err(Error::new(
                "an amount has no positive label, so give --loss or --positive",
            ));
        }
        if options.predict.is_some() && options.predict != file.predict {
            (
                file.target,
                file.cutoff,
                file.positive,
                file.loss,
                file.weight,
            ) = Default::default();
        } else if options.target.is_some() {
            file.forget_question();
            file.entity = None;
        }
        file.at.take_if(|_| options.every.is_some());
        file.every.take_if(|_| options.at.is_some());
        file.loss.take_if(|_| options.positive.is_some());
        let encoding = options.encoding.clone().map(Encoding::try_from);
        Ok(Self {
            target: options.target.clone().or(file.target),
            positive: options.positive.clone().or(file.positive),
            cutoff: options.cutoff.clone().or(file.cutoff),
            within: options.within.clone().or(file.within),
            entity: options.entity.clone().or(file.entity),
            predict: options.predict.clone().or(file.predict),
            among: options.among.clone().or(file.among),
            every: options.every.clone().or(file.every),
            from: options.from.clone().or(file.from),
            until: options.until.clone().or(file.until),
            gap: options.gap.clone().or(file.gap),
            at: options.at.clone().or(file.at),
            since: options.since,
            group: options.group.clone().or(file.group),
            closed_world: options.closed_world || file.closed_world,
            loss: options.loss.or(file.loss),
            weight: options.weight.clone().or(file.weight),
            dates: options.dates.or(file.dates),
            decimal: options.decimal.or(file.decimal),
            encoding: encoding.transpose()?.or(file.encoding),
            ..file
        })
    }

    /// The entries that only a question has, by their names.
    pub(crate) fn asking(&self) -> [(&'static str, &Option<String>); 7] {
        let Self {
            predict,
            among,
            every,
            from,
            until,
            at,
            gap,
            ..
        } = self;
        [
            ("predict", predict),
            ("among", among),
            ("every", every),
            ("from", from),
            ("until", until),
            ("at", at),
            ("gap", gap),
        ]
    }

    /// Leaves the labels to something else. The entities stay.
    pub(crate) fn forget_question(&mut self) {
        (
            self.predict,
            self.among,
            self.every,
            self.from,
            self.until,
            self.at,
            self.gap,
        ) = Default::default();
    }

    /// Keeps only how the data is read.
    pub(crate) fn forget_task(&mut self) {
        self.forget_question();
        (self.entity, self.within, self.group, self.weight, self.loss) = Default::default();
        (self.target, self.cutoff) = Default::default();
    }

    /// Checks that the parts of a question are there together, and with no other source of labels.
    pub(crate) fn check_question(&self, has_examples: bool) -> Result<()> {
        let rivals = [
            ("--target", self.target.is_some()),
            ("--cutoff", self.cutoff.is_some()),
            ("--examples", has_examples),
            ("--weight", self.weight.is_some()),
        ];
        let (part, rival) = (
            self.asking().into_iter().find(|it| it.1.is_some()),
            rivals.into_iter().find(|it| it.1),
        );
        Err(Error::new(match (part, rival) {
            (None, _) if self.entity.is_some() && self.target.is_some() => {
                "--target names the entities too, so it takes no --for".into()
            }
            (None, _) => return Ok(()),
            (Some((name, _)), _) if self.predict.is_none() => {
                format!("--{name} is a part of a question, and needs --predict MEASURE")
            }
            (_, Some((rival, _))) => format!(
                "--predict makes the examples with their cutoffs and labels, so it takes no {rival}"
            ),
            _ if self.entity.is_none() && self.at.is_none() => {
                "--predict needs --for TABLE, which holds the entities".into()
            }
            _ if self.within.is_none() => {
                "--predict needs --within SPAN, which says how far it looks ahead, such as 60d"
                    .into()
            }
            _ => return Ok(()),
        }))
    }

    /// The question that makes the examples, if there is one.
    pub(crate) fn question(&self) -> Option<Question> {
        let mut question = Question::new(self.predict.as_ref()?, self.within.as_ref()?);
        (question.entity, question.among, question.every) =
            (self.entity.clone(), self.among.clone(), self.every.clone());
        (question.from, question.until) = (self.from.clone(), self.until.clone());
        (question.at, question.gap) = (self.at.clone(), self.gap.clone());
        Some(question)
    }

    /// The cutoff, if it is one time for all entities.
    pub(crate) fn constant(&self) -> Option<&str> {
        let is_time = |text: &&str| {
            text.parse::<f64>().is_ok()
                || !text.contains('.') && text.starts_with(|c: char| c.is_ascii_digit())
                || time::parse(text, true).is_some()
        };
        self.cutoff.as_deref().filter(is_time)
    }

    pub(crate) fn cutoff_column(&self) -> Option<&str> {
        self.cutoff.as_deref().filter(|_| self.constant().is_none())
    }

    fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, limits::SCHEMA_BYTES)?;
        let file: Self = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            Error::line(path, 1 + text::line_breaks(before), error.message())
        })?;
        match file.version {
            None | Some(1..=VERSION) => Ok(file),
            Some(other) => Err(Error::file(
                path,
                format_args!("version {other} is not one that this release of relsep reads"),
            )),
        }
    }
}
