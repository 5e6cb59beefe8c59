//! The schema file: what a user declares, in TOML.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use relsep_core::{Kind, Table};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use crate::error::{Error, Result};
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
        Ok(Self {
            target: options.target.clone().or(file.target),
            positive: options.positive.clone().or(file.positive),
            cutoff: options.cutoff.clone().or(file.cutoff),
            dates: options.dates.or(file.dates),
            decimal: options.decimal.or(file.decimal),
            ..file
        })
    }

    fn read(path: &Path) -> Result<Self> {
        let text = text::read(path, limits::SCHEMA_BYTES)?;
        let file: Self = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            Error::line(path, line, error.message())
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
        let mut set = |name: &str, value: Option<Value>| {
            text.extend(value.map(|value| format!("{name} = {value}\n")));
        };
        let binary = self
            .examples
            .as_ref()
            .ok()
            .filter(|e| e.classes().len() == 2);
        set(
            "target",
            schema.target.as_ref().map(|name| name.to_string().into()),
        );
        set(
            "positive",
            binary.map(|examples| examples.classes()[1].as_str().into()),
        );
        set(
            "cutoff",
            schema.cutoff.as_ref().map(|name| name.to_string().into()),
        );
        set(
            "dates",
            self.declared
                .dates
                .and_then(|order| Value::try_from(order).ok()),
        );
        set(
            "decimal",
            self.declared
                .decimal
                .and_then(|mark| Value::try_from(mark).ok()),
        );
        let ignored = &self.declared.ignore.0;
        set(
            "ignore",
            (!ignored.is_empty()).then(|| ignored.clone().into()),
        );
        for table in &schema.tables {
            // Writing to a string does not fail.
            let _ = self.write_table(&mut text, table);
        }
        text
    }

    fn write_table(&self, out: &mut String, table: &Table) -> std::fmt::Result {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_';
        match table.name.chars().all(is_bare) {
            true => writeln!(out, "\n[tables.{}]", table.name)?,
            false => writeln!(out, "\n[tables.{}]", Value::from(&*table.name))?,
        }
        writeln!(out, "key = {}", Value::from(table.key.clone()))?;
        let of_kind = |kind| {
            let columns = table
                .columns
                .iter()
                .filter(move |column| column.kind == kind);
            columns
                .map(|column| column.name.clone())
                .collect::<Vec<_>>()
        };
        if !of_kind(Kind::Time).is_empty() {
            writeln!(
                out,
                "time = {}",
                Value::from(table.time.as_deref().unwrap_or(""))
            )?;
        }
        write!(out, "references = [")?;
        for reference in &table.references {
            let (columns, parent) = (
                Value::from(reference.columns.clone()),
                Value::from(&*reference.table),
            );
            write!(out, "\n    {{ columns = {columns}, table = {parent} }},")?;
        }
        writeln!(
            out,
            "{}]",
            if table.references.is_empty() {
                ""
            } else {
                "\n"
            }
        )?;
        let left_out = self
            .findings
            .iter()
            .filter(|f| f.table == table.name && f.role == Role::LeftOut);
        let lists = [
            ("categorical", of_kind(Kind::Category)),
            ("numeric", of_kind(Kind::Number)),
            (
                "ignore",
                left_out
                    .flat_map(|finding| finding.columns.clone())
                    .collect(),
            ),
        ];
        for (name, columns) in lists.into_iter().filter(|(_, columns)| !columns.is_empty()) {
            writeln!(out, "{name} = {}", Value::from(columns))?;
        }
        Ok(())
    }
}
