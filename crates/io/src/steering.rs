//! What a user says of the card, and not of how the data is read.

use relsep_core::{Join, Schema};

use crate::error::{Error, Result, listed, quoted};
use crate::{Dataset, Finding, Role, names};

/// The entries of a schema file that steer a card.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Steering<'a> {
    /// The most lines.
    pub max_lines: Option<usize>,
    /// The columns with which points may only rise.
    pub increasing: &'a [String],
    /// Those with which they may only fall.
    pub decreasing: &'a [String],
    /// The protected columns.
    pub protect: &'a [String],
    /// The share to flag.
    pub flag: Option<&'a str>,
    /// The costs of a miss and of a false alarm.
    pub cost: Option<&'a str>,
}

/// What a name that is kept off a card stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Barred {
    /// A table or a foreign key, which the search must be told of.
    Join(String),
    /// A table and its column, which is now hidden.
    Column(String, String),
}

impl Dataset {
    /// What the schema file says of the card.
    pub fn steering(&self) -> Steering<'_> {
        let file = &self.declared;
        Steering {
            max_lines: file.max_lines,
            increasing: &file.increasing.0,
            decreasing: &file.decreasing.0,
            protect: &file.protect.0,
            flag: file.flag.as_deref(),
            cost: file.cost.as_deref(),
        }
    }

    /// Keeps the `TABLE` or `TABLE.COLUMN` that an `option` names off any card. It still dates
    /// other rows, and a question may read it.
    pub fn keep_off(&mut self, option: &str, name: &str) -> Result<Barred> {
        let mut schema = self.database.schema().clone();
        let barred = self
            .named(name)
            .map_err(|cause| Error::new(format_args!("{option} {}: {cause}", quoted(name))))?;
        let (table, columns) = match &barred {
            Barred::Column(table, column) => (table.clone(), vec![column.clone()]),
            Barred::Join(name) => (name.clone(), Vec::new()),
        };
        let own = schema
            .tables
            .iter_mut()
            .filter(|it| it.name == table)
            .flat_map(|it| &mut it.columns);
        own.filter(|it| columns.is_empty() || columns.contains(&it.name))
            .for_each(|it| it.hidden = true);
        if !schema.is_facts() {
            self.database = self.database.with_schema(schema)?;
        }
        let is_read = |role| {
            matches!(
                role,
                Role::Number | Role::Category | Role::Time | Role::Text | Role::LeftOut
            )
        };
        self.findings.retain(|it| {
            !(it.table == table
                && is_read(it.role)
                && (columns.is_empty() || it.columns == columns))
        });
        let (role, reason) = (Role::LeftOut, format!("named by {option}"));
        self.findings.push(Finding {
            table,
            columns,
            role,
            parent: None,
            inferred: false,
            reason,
            known_at: None,
            overrule: None,
        });
        Ok(barred)
    }

    fn named(&self, name: &str) -> Result<Barred, String> {
        let schema = self.database.schema();
        let tables = match schema.is_facts() {
            true => Vec::from_iter(self.database.relations().iter().map(|it| it.name())),
            false => Vec::from_iter(schema.tables.iter().map(|it| &*it.name)),
        };
        let table = |name: &str| names::find(tables.iter().copied(), name).map(|at| tables[at]);
        if let Some(table) = table(name) {
            return match schema.entities.iter().any(|own| own == table) {
                true => Err("that table holds the entities; name its columns".into()),
                false => Ok(Barred::Join(table.into())),
            };
        }
        let mut parts = name
            .match_indices('.')
            .filter_map(|(at, _)| Some((table(&name[..at])?, &name[at + 1..])));
        let Some((table, column)) = parts.next() else {
            return Err(format!(
                "there is no such table; the tables are {}",
                listed(tables.iter())
            ));
        };
        let attributes = schema
            .table(table)
            .into_iter()
            .flat_map(|it| &it.columns)
            .map(|it| &*it.name);
        let others = self
            .findings
            .iter()
            .filter(|it| it.table == table)
            .flat_map(|it| &it.columns)
            .map(|it| &**it);
        let mut columns =
            Vec::from_iter(attributes.chain(others).chain(key_columns(schema, table)));
        columns.sort_unstable();
        columns.dedup();
        let Some(column) = names::find(columns.iter().copied(), column).map(|at| columns[at])
        else {
            return Err(format!(
                "{table} has no such column; it has {}",
                listed(columns.iter())
            ));
        };
        let follows = |join: &Join| match join {
            Join::ForeignKey(child, key) => {
                child.name == table && key.columns.iter().any(|own| own == column)
            }
            Join::Link(link) => link.name == table,
        };
        let join = schema
            .joins()
            .find(follows)
            .map(|join| Barred::Join(join.relation()));
        Ok(join.unwrap_or_else(|| Barred::Column(table.into(), column.into())))
    }
}

fn key_columns<'a>(schema: &'a Schema, table: &str) -> impl Iterator<Item = &'a str> {
    let table = schema.table(table).into_iter();
    table
        .flat_map(|it| {
            it.key
                .iter()
                .chain(it.references.iter().flat_map(|key| &key.columns))
        })
        .map(|it| &**it)
}
