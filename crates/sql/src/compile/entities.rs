//! The rows or tuples to score, and those of them that a query is true of.

use relsep_core::{Column, Kind, Query, Table};

use super::compiler::{Compiler, Place, Row};
use crate::error::{Result, misfit};
use crate::select::{END, NO_CUTOFF, Select, as_ids, qualify};
use crate::{cells, times};

/// Every entity once.
pub(crate) struct Entities<'a> {
    select: Select,
    head: Vec<Row<'a>>,
    /// The parts of the id, and then the cutoff as it is written if each has its own.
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
        let row = Row::new(Place::Table { table, alias });
        let own = self
            .cutoff_of(table)
            .map(|column| self.value(&row, &column.name, None));
        self.set_cutoff(&mut select, own.transpose()?);
        let key = self.key(&row)?;
        Ok(self.entities(select, vec![row], key))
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
                        let parts = parts.iter().map(|part| self.read_key(name, part));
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
        let earliest = self.dialect.least(&times);
        let mut own = earliest.map(|time| format!("NULLIF({time}, {END})"));
        if let Some(clock) = self
            .schema
            .clock
            .as_ref()
            .filter(|_| self.schema.needs_cutoffs())
        {
            let mut column = Column::new("cutoff", Kind::Time);
            column.coding = clock.coding.clone();
            let time = self
                .reader
                .attribute(self.origin(listing, "cutoff"), &column)?;
            let time = self.statement.column(listing, "cutoff", time)?;
            let text = self.reader.text(self.origin(listing, "cutoff"))?;
            let text = self.statement.column(listing, "written", text)?;
            own = Some(format!("{alias}.{time}"));
            key.push(format!("{alias}.{text}"));
        }
        self.set_cutoff(&mut select, own);
        Ok(self.entities(select, head, key))
    }

    /// Gives `select` the task's constant cutoff, or else the entities' `own`.
    fn set_cutoff(&self, select: &mut Select, own: Option<String>) {
        let own = own.unwrap_or_else(|| "NULL".into());
        select.cutoff = match self.schema.clock.as_ref().map(|clock| clock.constant) {
            Some(Some(constant)) => Some(format!("CAST({} AS BIGINT)", times::instant(constant))),
            Some(None) => {
                select.filter(format!("{own} IS NOT NULL"));
                Some(own)
            }
            None => self
                .has_cutoff()
                .then(|| format!("COALESCE({own}, {NO_CUTOFF})")),
        };
    }

    fn entities(&self, select: Select, mut head: Vec<Row<'a>>, key: Vec<String>) -> Entities<'a> {
        let private = head.len() == 1 && !self.schema.needs_cutoffs();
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
