//! The columns of a row, and the joins that lead from it to another.

use relsep_core::{Arrival, Edge, Join, Kind, Reference, Step, Table};

use super::compiler::{Compiler, Place, Row};
use crate::cells::Origin;
use crate::error::{Result, misfit};
use crate::select::{NO_CUTOFF, Select, Timing, as_ids, ids, named, qualify};
use crate::statement::plain;

/// A relation as a table with some columns for each position.
pub(super) struct Link<'a> {
    pub(super) name: String,
    /// The table of each position, unless it holds constants, and the columns with its key.
    pub(super) positions: Vec<(Option<&'a Table>, Vec<String>)>,
}

/// The shape of a step.
#[derive(Clone, Copy)]
pub(super) enum Way<'a> {
    /// From a row of this table to its parent.
    Up(&'a Table, &'a Reference),
    /// From a row to its children in this table.
    Down(&'a Table, &'a Reference),
    /// From many rows to many.
    Across,
}

impl<'a> Row<'a> {
    pub(super) fn new(place: Place<'a>) -> Self {
        Self {
            place,
            reach: None,
            private: false,
            earlier: false,
        }
    }

    pub(super) fn table(&self) -> Option<&'a Table> {
        match self.place {
            Place::Table { table, .. } => Some(table),
            Place::Constant { .. } => None,
        }
    }

    /// The alias of the row, which must be one of `table`.
    fn alias_in(&self, expected: &str) -> Result<&str> {
        match &self.place {
            Place::Table { table, alias } if table.name == expected => Ok(alias),
            _ => misfit(format!(
                "it takes another kind of row for one of {expected}"
            )),
        }
    }

    /// Drops the row under a null cutoff, from which no age can be measured.
    pub(super) fn needs_cutoff(&self, select: &mut Select) {
        if !self.earlier {
            select.since(NO_CUTOFF.to_string());
        }
    }

    pub(super) fn expect(&self, table: Option<&Table>) -> Result<()> {
        table.map_or(Ok(()), |table| self.alias_in(&table.name).map(drop))
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn table(&self, name: &str) -> Result<&'a Table> {
        match self.schema.table(name) {
            Some(table) => Ok(table),
            None => misfit(format!("the schema has no table {name}")),
        }
    }

    pub(super) fn origin<'s>(&'s mut self, table: &'s str, column: &'s str) -> Origin<'s> {
        Origin {
            statement: &mut self.statement,
            table,
            column,
        }
    }

    pub(super) fn read_key(&mut self, table: &str, column: &str) -> Result<String> {
        let is_words = |table: &Table| table.text_keys.iter().any(|key| key == column);
        let is_words = self.schema.table(table).is_some_and(is_words);
        self.reader.key(self.origin(table, column), is_words)
    }

    /// The source columns that hold these key columns of `table`.
    pub(super) fn keys(&mut self, table: &str, columns: &[String]) -> Result<Vec<String>> {
        let column = |name: &String| {
            let expression = self.read_key(table, name)?;
            self.statement.column(table, name, expression)
        };
        columns.iter().map(column).collect()
    }

    /// The source columns that tell the rows of `table` apart.
    pub(super) fn primary_key(&mut self, table: &Table) -> Result<Vec<String>> {
        if table.key.is_empty() {
            let number = self.reader.row_number();
            return Ok(vec![self.statement.column(&table.name, "row", number)?]);
        }
        self.keys(&table.name, &table.key)
    }

    pub(super) fn key(&mut self, row: &Row) -> Result<Vec<String>> {
        match &row.place {
            Place::Table { table, alias } => Ok(qualify(alias, &self.primary_key(table)?)),
            Place::Constant { value, .. } => Ok(vec![value.clone()]),
        }
    }

    pub(super) fn foreign_key(
        &mut self,
        row: &Row,
        table: &Table,
        reference: &Reference,
    ) -> Result<Vec<String>> {
        let columns = self.keys(&table.name, &reference.columns)?;
        Ok(qualify(row.alias_in(&table.name)?, &columns))
    }

    /// The value of an attribute of `row`, which must be of that kind if one is given.
    pub(super) fn value(&mut self, row: &Row, name: &str, kind: Option<Kind>) -> Result<String> {
        self.read(row, name, kind, |value| (name.into(), value))
    }

    /// A category in lower case, which is worked out before any join repeats its row.
    pub(super) fn lowered(&mut self, row: &Row, name: &str) -> Result<String> {
        let lower = |value| (format!("lower_{name}"), format!("LOWER({value})"));
        self.read(row, name, Some(Kind::Category), lower)
    }

    /// A source column, whose name and expression `derive` makes of an attribute.
    fn read(
        &mut self,
        row: &Row,
        name: &str,
        kind: Option<Kind>,
        derive: impl FnOnce(String) -> (String, String),
    ) -> Result<String> {
        let Place::Table { table, alias } = &row.place else {
            return misfit(format!("a constant has no column {name}"));
        };
        let mut columns = table.columns.iter();
        let Some(column) = columns.find(|c| c.name == name && kind.is_none_or(|k| k == c.kind))
        else {
            return misfit(format!("{} has no fitting column {name}", table.name));
        };
        let expression = self
            .reader
            .attribute(self.origin(&table.name, name), column)?;
        let (hint, expression) = derive(expression);
        let column = self.statement.column(&table.name, &hint, expression)?;
        Ok(format!("{alias}.{column}"))
    }

    /// Joins the rows of `table` whose `columns` equal `values`, whenever they date from.
    pub(super) fn join(
        &mut self,
        select: &mut Select,
        table: &'a Table,
        columns: &[String],
        values: &[String],
    ) -> Row<'a> {
        let alias = select.join(&self.statement.source(&table.name), columns, values);
        Row::new(Place::Table { table, alias })
    }

    /// Joins the row of `table` whose key is `values`, whenever it dates from.
    pub(super) fn join_parent(
        &mut self,
        select: &mut Select,
        table: &'a Table,
        values: &[String],
    ) -> Result<Row<'a>> {
        let key = self.primary_key(table)?;
        let row = self.join(select, table, &key, values);
        select.mark_parent();
        Ok(row)
    }

    /// The row at one position of `link`, which is joined as `alias`.
    pub(super) fn member(
        &mut self,
        select: &mut Select,
        (link, alias): (&Link<'a>, &str),
        position: usize,
    ) -> Result<Row<'a>> {
        let (table, columns) = &link.positions[position];
        let mut values = qualify(alias, columns);
        Ok(match table {
            Some(table) => self.join_parent(select, table, &values)?,
            None => Row::new(Place::Constant {
                value: values.remove(0),
                domain: (link.name.clone(), columns[0].clone()),
            }),
        })
    }

    /// The relation of that name and arity.
    pub(super) fn link(&mut self, relation: &str, arity: usize) -> Result<Link<'a>> {
        if self.schema.is_facts() {
            let namesakes = self.relations.iter().filter(|(name, _)| name == relation);
            return match namesakes.count() {
                1 => self.listing(relation, arity),
                _ => self.listing(&format!("{relation}/{arity}"), arity),
            };
        }
        let join = self.schema.join(relation);
        let Some(join) = join.filter(|join| join.tables().len() == arity) else {
            return misfit(format!("the schema has no relation {relation}/{arity}"));
        };
        let (name, table, mut positions, references) = match join {
            Join::Link(table) => {
                let name = self.statement.distinct_source(&table.name);
                (name, table, Vec::new(), &table.references[..])
            }
            Join::ForeignKey(table, reference) => {
                let own = vec![(Some(table), self.primary_key(table)?)];
                let name = self.statement.source(&table.name);
                (name, table, own, std::slice::from_ref(reference))
            }
        };
        for reference in references {
            let parent = self.table(&reference.table)?;
            positions.push((Some(parent), self.keys(&table.name, &reference.columns)?));
        }
        Ok(Link { name, positions })
    }

    /// A table with the columns `arg1`, `arg2`, ...
    pub(super) fn listing(&mut self, table: &str, arity: usize) -> Result<Link<'a>> {
        let name = self.statement.distinct_source(table);
        let position = |place| {
            let column = format!("arg{place}");
            let expression = match self.schema.is_facts() {
                true => self.reader.constant(self.origin(table, &column))?,
                false => self.read_key(table, &column)?,
            };
            Ok((
                None,
                vec![self.statement.column(table, &column, expression)?],
            ))
        };
        let positions = (1..=arity).map(position).collect::<Result<_>>()?;
        Ok(Link { name, positions })
    }

    pub(super) fn way(&self, step: &Step) -> Way<'a> {
        let [edge] = &step.edges[..] else {
            return Way::Across;
        };
        match (self.schema.join(&edge.relation), edge.from, edge.to) {
            (Some(Join::ForeignKey(table, reference)), 0, 1) => Way::Up(table, reference),
            (Some(Join::ForeignKey(table, reference)), 1, 0) => Way::Down(table, reference),
            _ => Way::Across,
        }
    }

    /// The table at one position of the relation of `edge`, unless that holds constants.
    pub(super) fn end(&self, edge: &Edge, position: usize) -> Option<&'a Table> {
        let tables = self.schema.join(&edge.relation)?.tables();
        self.schema.table(tables.get(position)?)
    }

    /// The values of `row` that `step` leaves it by.
    pub(super) fn port(&mut self, row: &Row, step: &Step) -> Result<Vec<String>> {
        for edge in &step.edges {
            row.expect(self.end(edge, edge.from))?;
        }
        match self.way(step) {
            Way::Up(table, reference) => self.foreign_key(row, table, reference),
            _ => self.key(row),
        }
    }

    /// Takes `step` from `from`.
    pub(super) fn step(&mut self, select: &mut Select, from: &Row, step: &Step) -> Result<Row<'a>> {
        let port = self.port(from, step)?;
        Ok(self.enter(select, Some((from, &port)), step)?.0)
    }

    /// Takes `step` from a row with its port, or else starts `select` with every way to take it.
    /// Returns the row reached, and the values that the port equals.
    pub(super) fn enter(
        &mut self,
        select: &mut Select,
        from: Option<(&Row, &[String])>,
        step: &Step,
    ) -> Result<(Row<'a>, Vec<String>)> {
        let (port, way) = (from.map_or(&[][..], |(_, port)| port), self.way(step));
        let before = select.clone();
        let (mut row, start) = match way {
            Way::Up(_, reference) => {
                let row = self.join_parent(select, self.table(&reference.table)?, port)?;
                let start = self.key(&row)?;
                (row, start)
            }
            Way::Down(table, reference) => {
                let key = self.keys(&table.name, &reference.columns)?;
                let row = self.join(select, table, &key, port);
                let start = self.foreign_key(&row, table, reference)?;
                (row, start)
            }
            Way::Across => self.across(select, step, port)?,
        };
        let arrival = match way {
            Way::Up(..) => Arrival::FromChild,
            Way::Down(_, reference) => Arrival::FromParent(reference),
            Way::Across => Arrival::Anyhow,
        };
        if !self.is_seen_by_edge(step) {
            self.see(select, &row, arrival, step.window)?;
        }
        row.earlier = row.table().is_some_and(|table| table.time.is_some());
        if let Some((from, _)) = from {
            row.private = from.private && matches!(way, Way::Down(..));
            row.reach = from.reach.clone();
            if let Some(reach) = &mut row.reach {
                reach.replay(&before, select);
            }
        }
        if let Some(filter) = &step.filter {
            self.require(select, std::slice::from_ref(&row), filter)?;
        }
        Ok((row, start))
    }

    fn across(
        &mut self,
        select: &mut Select,
        step: &Step,
        port: &[String],
    ) -> Result<(Row<'a>, Vec<String>)> {
        let (link, alias, from, to) = match &step.edges[..] {
            [edge] => {
                let (link, alias) = self.follow(select, edge, port)?;
                (link, alias, edge.from, edge.to)
            }
            _ => {
                let (link, timing) = self.either(step)?;
                let alias = select.join(&link.name, &link.positions[0].1, port);
                select.inherit(&alias, timing);
                (link, alias, 0, 1)
            }
        };
        let row = self.member(select, (&link, &alias), to)?;
        Ok((row, qualify(&alias, &link.positions[from].1)))
    }

    /// Joins the tuples of `edge` whose rows, at the positions that it passes by, exist and are seen.
    fn follow(
        &mut self,
        select: &mut Select,
        edge: &Edge,
        port: &[String],
    ) -> Result<(Link<'a>, String)> {
        let link = self.link(&edge.relation, edge.arity)?;
        let alias = select.join(&link.name, &link.positions[edge.from].1, port);
        for position in (0..edge.arity).filter(|p| ![edge.from, edge.to].contains(p)) {
            let row = self.member(select, (&link, &alias), position)?;
            self.see(select, &row, Arrival::Anyhow, None)?;
        }
        Ok((link, alias))
    }

    /// Whether a step has several edges to rows that take their time from parents, so that what is
    /// visible depends on the edge.
    fn is_seen_by_edge(&self, step: &Step) -> bool {
        let inherits = |table| {
            self.schema
                .guards(table, Arrival::Anyhow)
                .iter()
                .any(|guard| !guard.is_empty())
        };
        matches!(&step.edges[..], [edge, _, ..] if self.end(edge, edge.to).is_some_and(inherits))
    }

    /// One table of the pairs of all edges of `step`.
    fn either(&mut self, step: &Step) -> Result<(Link<'a>, Timing)> {
        let (edges, mut parts) = (&step.edges, Vec::new());
        for edge in edges {
            let mut select = Select::default();
            let (link, alias) = self.follow(&mut select, edge, &[])?;
            if self.is_seen_by_edge(step) {
                let row = self.member(&mut select, (&link, &alias), edge.to)?;
                self.see(
                    &mut select,
                    &row,
                    self.schema.arrival(edge, edge.to),
                    step.window,
                )?;
            }
            let end = |position: usize| qualify(&alias, &link.positions[position].1);
            parts.push((select, end(edge.from), end(edge.to)));
        }
        let (Some(first), Some((_, from, to))) = (edges.first(), parts.first()) else {
            return misfit("a step has no edge");
        };
        let table = self.end(first, first.to);
        if edges.iter().any(|edge| self.end(edge, edge.to) != table) {
            return misfit("the edges of a step lead to different tables");
        }
        let targets: Vec<_> = ids(to.len()).iter().map(|id| format!("to_{id}")).collect();
        let timings = parts.iter().map(|(select, ..)| select.timing());
        let timing = timings.fold(Timing::Fixed, Timing::max);
        let branch = |(select, from, to): &(Select, Vec<String>, Vec<String>)| {
            let mut columns = as_ids(from);
            columns.extend(to.iter().zip(&targets).map(|(v, name)| named(v, name)));
            columns.extend(select.time_columns(timing, self.dialect));
            select.sql(&columns)
        };
        let branches: Vec<_> = parts.iter().map(branch).collect();
        let name = self.statement.derive(
            &format!("{}_pairs", plain(&first.relation)),
            "The pairs that any of several joins links.",
            branches.join("\nUNION ALL\n"),
        );
        let positions = vec![(None, ids(from.len())), (table, targets)];
        Ok((Link { name, positions }, timing))
    }
}
