//! The schema file: what a user declares, in TOML.

use std::collections::BTreeMap;
use std::path::Path;

use relsep_core::{Kind, Table};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use crate::error::{Error, Result};
use crate::text::Encoding;
use crate::{Dataset, DateOrder, DecimalMark, Options, Role, limits, text};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SchemaFile {
    version: Option<u32>,
    pub(crate) target: Option<String>,
    #[serde(deserialize_with = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) positive: Option<String>,
    pub(crate) cutoff: Option<String>,
    pub(crate) dates: Option<DateOrder>,
    pub(crate) decimal: Option<DecimalMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) encoding: Option<Encoding>,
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
    pub(crate) ignore: Names,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReferenceEntry {
    pub(crate) columns: Names,
    pub(crate) table: String,
    /// Whether the data has only some of the rows that refer to each parent.
    #[serde(default)]
    pub(crate) hub: bool,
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

/// People write `positive = 1` and `positive = true` too.
fn label<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        other => other.to_string(),
    }))
}

impl SchemaFile {
    /// The file that `options` names, or else this one, with the other options laid over it.
    pub(crate) fn with(self, options: &Options) -> Result<Self> {
        let mut file = options.schema.as_deref().map_or(Ok(self), Self::read)?;
        if options.target.is_some() && file.target.is_some() && options.target != file.target {
            // It is a label of another column.
            file.positive = None;
        }
        let encoding = options.encoding.clone().map(Encoding::try_from);
        Ok(Self {
            target: options.target.clone().or(file.target),
            positive: options.positive.clone().or(file.positive),
            cutoff: options.cutoff.clone().or(file.cutoff),
            dates: options.dates.or(file.dates),
            decimal: options.decimal.or(file.decimal),
            encoding: encoding.transpose()?.or(file.encoding),
            ..file
        })
    }

    fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, limits::SCHEMA_BYTES)?;
        let file: Self = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            Error::line(path, 1 + text::line_breaks(before), error.message())
        })?;
        match file.version {
            None | Some(VERSION) => Ok(file),
            Some(other) => Err(Error::file(
                path,
                format_args!("version {other} is not one that this release of relsep reads"),
            )),
        }
    }
}

impl Dataset {
    /// A schema file that declares all that was declared or inferred, for a person to edit.
    pub fn schema_file(&self) -> String {
        let schema = self.database.schema();
        let mut text = format!("version = {VERSION}\n");
        let binary = self
            .examples
            .iter()
            .find(|examples| examples.classes().len() == 2);
        let (declared, ignored) = (&self.declared, &self.declared.ignore.0);
        let entries = [
            (
                "target",
                schema.target.as_ref().map(|name| name.to_string().into()),
            ),
            (
                "positive",
                binary.map(|examples| examples.classes()[1].as_str().into()),
            ),
            (
                "cutoff",
                schema.cutoff.as_ref().map(|name| name.to_string().into()),
            ),
            ("dates", Value::try_from(declared.dates).ok()),
            ("decimal", Value::try_from(declared.decimal).ok()),
            ("encoding", Value::try_from(declared.encoding).ok()),
            ("ignore", list(ignored.clone())),
        ];
        text.extend(entries.into_iter().filter_map(line));
        text.extend(schema.tables.iter().map(|table| self.table_entry(table)));
        text
    }

    fn table_entry(&self, table: &Table) -> String {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut text = match table.name.chars().all(is_bare) {
            true => format!("\n[tables.{}]\n", table.name),
            false => format!("\n[tables.{}]\n", Value::from(&*table.name)),
        };
        let of_kind = |kind| {
            let columns = table.columns.iter().filter(|column| column.kind == kind);
            list(columns.map(|column| column.name.clone()).collect())
        };
        let time = of_kind(Kind::Time).map(|_| table.time.as_deref().unwrap_or("").into());
        let entries = [("key", Some(table.key.clone().into())), ("time", time)];
        text.extend(entries.into_iter().filter_map(line));

        text += "references = [";
        for key in &table.references {
            let (columns, parent) = (Value::from(key.columns.clone()), Value::from(&*key.table));
            let hub = if key.hub { ", hub = true" } else { "" };
            text += &format!("\n    {{ columns = {columns}, table = {parent}{hub} }},");
        }
        text += if table.references.is_empty() {
            "]\n"
        } else {
            "\n]\n"
        };

        let own = self.findings.iter().filter(|f| f.table == table.name);
        let left_out = own
            .filter(|f| f.role == Role::LeftOut)
            .flat_map(|f| f.columns.clone());
        let entries = [
            ("categorical", of_kind(Kind::Category)),
            ("numeric", of_kind(Kind::Number)),
            ("ignore", list(left_out.collect())),
        ];
        text.extend(entries.into_iter().filter_map(line));
        text
    }
}

fn list(names: Vec<String>) -> Option<Value> {
    (!names.is_empty()).then(|| names.into())
}

fn line((name, value): (&str, Option<Value>)) -> Option<String> {
    Some(format!("{name} = {}\n", value?))
}
