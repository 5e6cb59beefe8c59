//! The rows or tuples to score, and those of them that a query is true of.

use relsep_core::{Column, Kind, Query, Table};

use super::{Compiler, Place, Row};
use crate::cells;
use crate::error::{Result, misfit};
use crate::select::{END, NO_CUTOFF, Select, as_ids, qualify};

/// Every entity once.
pub(crate) struct Entities<'a> {
    select: Select,
    head: Vec<Row<'a>>,
    key: Vec<String>,
}

impl Entities<'_> {
    /// The number of key columns.
    pub(crate) fn width(&self) -> usize {
        self.key.len()
    }
}

impl<'a> Compiler<'a> {
    /// The rows of the entity table.
    pub(crate) fn entity_rows(&mut self) -> Result<Entities<'a>> {
        let [name] = &self.schema.entities[..] else {
            return misfit("the schema names no entity table");
        };
        let (table, mut select) = (self.table(name)?, Select::default());
        let alias = select.join(&self.statement.source(name), &[], &[]);
        if self.has_cutoff() {
            let time = match self.cutoff_of(table) {
                Some(column) => self.reader.attribute(column)?,
                None => "NULL".into(),
            };
            let cutoff = format!("COALESCE({time}, {NO_CUTOFF})");
            let column = self.statement.column(name, "cutoff", cutoff)?;
            select.cutoff = Some(format!("{alias}.{column}"));
        }
        let row = Row::new(Place::Table { table, alias });
        let key = self.key(&row)?;
        Ok(Self::entities(select, vec![row], key))
    }

    /// The tuples that the table `listing` has in its columns `arg1`, `arg2`, ...
    pub(crate) fn listed_entities(&mut self, listing: &str, arity: usize) -> Result<Entities<'a>> {
        let link = self.listing(listing, arity)?;
        let mut select = Select::default();
        let alias = select.join(&link.name, &[], &[]);
        let (mut head, mut key, mut times) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (_, columns)) in link.positions.iter().enumerate() {
            let id = qualify(&alias, columns);
            if let Some(name) = self.schema.entities.get(position) {
                let table = self.table(name)?;
                let column = match &table.key[..] {
                    [] | [_] => self.primary_key(table)?,
                    parts => {
                        let parts = parts.iter().map(|part| self.reader.key(part));
                        let joined = cells::id(&parts.collect::<Result<Vec<_>>>()?);
                        vec![self.statement.column(name, "id", joined)?]
                    }
                };
                let row = self.join(&mut select, table, &column, &id);
                if let Some(column) = self.cutoff_of(table) {
                    let time = self.value(&row, &column.name, Some(Kind::Time))?;
                    times.push(format!("COALESCE({time}, {END})"));
                }
                head.push(row);
            } else {
                head.push(self.member(&mut select, (&link, &alias), position)?);
            }
            key.extend(id);
        }
        if self.has_cutoff() {
            let earliest = self
                .dialect
                .least(&times)
                .unwrap_or_else(|| END.to_string());
            select.cutoff = Some(format!("COALESCE(NULLIF({earliest}, {END}), {NO_CUTOFF})"));
        }
        Ok(Self::entities(select, head, key))
    }

    fn entities(select: Select, mut head: Vec<Row<'a>>, key: Vec<String>) -> Entities<'a> {
        let private = head.len() == 1;
        for row in &mut head {
            row.reach = select.cutoff.is_some().then(|| select.clone());
            row.private = private;
        }
        Entities { select, head, key }
    }

    fn cutoff_of(&self, table: &'a Table) -> Option<&'a Column> {
        let name = self.schema.cutoff.as_ref()?;
        let mut columns = table.columns.iter();
        columns.find(|column| name.table == table.name && name.column == column.name)
    }

    /// A `SELECT` of the keys of the entities that `query` is true of, or of all of them.
    pub(crate) fn select(&mut self, all: &Entities<'a>, query: Option<&Query>) -> Result<String> {
        let mut select = all.select.clone();
        if let Some(query) = query {
            self.require(&mut select, &all.head, query)?;
        }
        Ok(select.sql(&as_ids(&all.key)))
    }
}
