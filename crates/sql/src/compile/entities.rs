//! The rows or tuples to score, and those of them that a query is true of.

use relsep_core::{Aggregate, Atom, Column, Kind, Measure, Query, Table};

use super::ask::within;
use super::compiler::{Compiler, Entities, OwnCutoff, Place, Row};
use crate::error::{Result, misfit};
use crate::select::{END, NO_CUTOFF, Select, as_ids, qualify};
use crate::{cells, times};

impl<'a> Compiler<'a> {
    /// The rows of the entity table.
    pub(crate) fn entity_rows(&mut self) -> Result<Entities<'a>> {
        let (mut select, row) = self.entity_row()?;
        let own = (row.table().and_then(|table| self.cutoff_of(table)))
            .map(|column| self.value(&row, &column.name, None));
        self.set_cutoff(&mut select, own.transpose()?);
        let key = self.key(&row)?;
        Ok(self.entities(select, vec![row], key, OwnCutoff::None))
    }

    /// The same, under no cutoff yet.
    pub(super) fn entity_row(&mut self) -> Result<(Select, Row<'a>)> {
        match &self.schema.entities[..] {
            [name] => self.rows_of(name),
            _ => misfit("the schema names no entity table"),
        }
    }

    /// The rows of a table, under no cutoff.
    pub(super) fn rows_of(&mut self, name: &str) -> Result<(Select, Row<'a>)> {
        let (table, mut select) = (self.table(name)?, Select::default());
        let alias = select.join(&self.statement.source(name), &[], &[]);
        Ok((select, Row::new(Place::Table { table, alias })))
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
        let own_cutoff = if self.schema.needs_cutoffs() {
            OwnCutoff::Written
        } else {
            OwnCutoff::None
        };
        Ok(self.entities(select, head, key, own_cutoff))
    }

    /// Gives `select` the task's constant cutoff, or else the entities' `own`.
    fn set_cutoff(&mut self, select: &mut Select, own: Option<String>) {
        let own = own.unwrap_or_else(|| "NULL".into());
        select.cutoff = match self.schema.clock.as_ref().map(|clock| clock.constant) {
            // In a join on a literal, PostgreSQL expects one row and loops over whole tables.
            Some(Some(constant)) => {
                self.has_one_cutoff = true;
                let body = format!(
                    "SELECT CAST({} AS BIGINT) AS cutoff",
                    times::instant(constant)
                );
                let table = self
                    .statement
                    .derive("as_of", "The cutoff of every entity.", body);
                Some(format!("{}.cutoff", select.join(&table, &[], &[])))
            }
            Some(None) => {
                select.filter(format!("{own} IS NOT NULL"));
                Some(own)
            }
            None => self
                .has_cutoff()
                .then(|| format!("COALESCE({own}, {NO_CUTOFF})")),
        };
    }

    pub(super) fn entities(
        &self,
        select: Select,
        mut head: Vec<Row<'a>>,
        key: Vec<String>,
        own_cutoff: OwnCutoff,
    ) -> Entities<'a> {
        let private = head.len() == 1 && own_cutoff == OwnCutoff::None;
        for row in &mut head {
            row.reach = select.cutoff.is_some().then(|| select.clone());
            row.private = private;
        }
        Entities {
            select,
            head,
            key,
            own_cutoff,
        }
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
            self.require_of_entities(&mut select, all, &all.positions(), query)?;
        }
        Ok(select.sql(&as_ids(&all.key)))
    }

    /// Keeps the entities in `select` at whose `positions` the query is true.
    pub(super) fn require_of_entities(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        positions: &[usize],
        query: &Query,
    ) -> Result<()> {
        let mut rest = Query::new(query.head.clone(), Vec::new());
        for atom in &query.atoms {
            let place = |var| query.head.iter().zip(positions).find(|it| it.0 == var);
            match atom {
                Atom::Aggregate(var, it) if is_valued(it) => {
                    let Some((_, &at)) = place(var) else {
                        rest.atoms.push(atom.clone());
                        continue;
                    };
                    let test = match it.negated() {
                        Some(query) => format!("{} = 0", self.holds(select, all, &[at], query)?),
                        None => {
                            let value = self.quantity(select, (all, at), &it.path, &it.measure)?;
                            within(&value, &it.measure, it.bound)
                        }
                    };
                    select.filter(test);
                }
                _ => rest.atoms.push(atom.clone()),
            }
        }
        let head = positions.iter().map(|&at| all.row(at).cloned());
        self.require(select, &head.collect::<Result<Vec<_>>>()?, &rest)
    }
}

/// Whether it may ask what only an entity has, and so goes by its value for each entity.
fn is_valued(aggregate: &Aggregate) -> bool {
    match aggregate.measure {
        Measure::Last(..) | Measure::Distinct(_) | Measure::Ratio(_) | Measure::Difference(_) => {
            true
        }
        Measure::Share(_) => aggregate.path.is_empty(),
        _ => false,
    }
}
