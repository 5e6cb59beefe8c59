//! Building a database from typed tables whose foreign keys are resolved.

use rayon::prelude::*;

use crate::named::position;
use crate::{
    Database, Element, Error, Join, NULL, Names, Reference, Relation, Schema, Sort, Table, Tuples,
    Values,
};

/// The content of one table, in the order of its [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    ids: Names,
    values: Vec<Values>,
    parents: Vec<Vec<u32>>,
}

impl Rows {
    /// Rows with these ids, the values of each of the table's [`columns`](Table::columns), and for
    /// each of its [`references`](Table::references) each row's parent row, or [`NULL`].
    pub fn new(ids: Names, values: Vec<Values>, parents: Vec<Vec<u32>>) -> Self {
        Self {
            ids,
            values,
            parents,
        }
    }
}

impl Database {
    /// The database with these rows for the tables of `schema`, in its order.
    ///
    /// Searches break ties by element, so give the rows in a canonical order, such as by key.
    pub fn from_tables(schema: Schema, mut rows: Vec<Rows>) -> Result<Self, Error> {
        if rows.len() != schema.tables.len() {
            return Err(Error::Examples(
                "each table of the schema needs its rows".into(),
            ));
        }
        if rows.iter().map(|rows| rows.ids.len()).sum::<usize>() > Self::MAX_SIZE {
            return Err(Error::Limit {
                what: "rows",
                limit: Self::MAX_SIZE,
            });
        }
        let parents: Vec<_> = rows
            .iter_mut()
            .map(|rows| std::mem::take(&mut rows.parents))
            .collect();
        let lengths: Vec<usize> = rows.iter().map(|rows| rows.ids.len()).collect();

        let mut sorts: Vec<Sort> = Vec::new();
        for (table, rows) in schema
            .tables
            .iter()
            .zip(rows)
            .filter(|(table, _)| !table.link)
        {
            let first = sorts.last().map_or(0, |sort| sort.elements().end);
            sorts.push(sort(table, rows, first)?);
        }
        let tables = schema.tables.par_iter().zip(parents).zip(lengths);
        let tables = tables.map(|((table, parents), len)| joins(table, parents, len, &sorts));
        let mut relations = Vec::new();
        for joins in tables.collect::<Vec<_>>() {
            relations.extend(joins?);
        }

        Self::assemble(schema, sorts, relations).timed()
    }

    /// The same rows under a schema that has the same tables, with some or all of their columns and
    /// foreign keys. It may differ in what a cutoff hides.
    pub fn with_schema(&self, schema: Schema) -> Result<Self, Error> {
        let sort = |sort: &Sort| {
            let table = schema.table(&sort.name).ok_or_else(|| Error::Table {
                table: sort.name.clone(),
                cause: "the schema lacks it".into(),
            })?;
            let attribute = |column: &crate::Column| {
                let found = sort
                    .attributes
                    .iter()
                    .find(|(name, _)| *name == column.name);
                found
                    .cloned()
                    .ok_or_else(|| fault(table, format!("it lacks {}", column.name)))
            };
            Ok(Sort {
                constants: None,
                attributes: table
                    .columns
                    .iter()
                    .map(attribute)
                    .collect::<Result<_, _>>()?,
                ..sort.clone()
            })
        };
        let sorts = self.sorts.iter().map(sort).collect::<Result<_, Error>>()?;
        let relations = self
            .relations
            .iter()
            .filter(|r| schema.join(r.name()).is_some());
        let relations = relations.cloned().collect();
        Self::assemble(schema, sorts, relations).timed()
    }
}

fn fault(table: &Table, cause: impl Into<String>) -> Error {
    Error::Table {
        table: table.name.clone(),
        cause: cause.into(),
    }
}

fn sort(table: &Table, rows: Rows, first: Element) -> Result<Sort, Error> {
    if rows.values.len() != table.columns.len() {
        return Err(fault(table, "each column needs its values"));
    }
    for (column, values) in table.columns.iter().zip(&rows.values) {
        if values.kind() != column.kind || values.len() != rows.ids.len() || !is_sound(values) {
            return Err(fault(
                table,
                format!("the values of {} do not fit it", column.name),
            ));
        }
    }
    let names = table.columns.iter().map(|column| column.name.clone());
    Ok(Sort {
        constants: None,
        name: table.name.clone(),
        first,
        ids: rows.ids.into(),
        attributes: names.zip(rows.values.into_iter().map(Into::into)).collect(),
    })
}

/// The loops here never end early, so that they are vectorised.
fn is_sound(values: &Values) -> bool {
    match values {
        Values::Category { codes, names } => {
            names.is_sorted_by(|a, b| a < b) && are_below(codes, names.len())
        }
        Values::Number(_) | Values::Time(_) => true,
    }
}

/// Whether each code is [`NULL`] or less than `end`.
fn are_below(codes: &[u32], end: usize) -> bool {
    let end = u32::try_from(end).unwrap_or(NULL);
    let fits = |code: u32| code.wrapping_add(1) <= end;
    codes.iter().fold(true, |all, &code| all & fits(code))
}

/// The relation of a link table, or else one for each foreign key.
fn joins(
    table: &Table,
    parents: Vec<Vec<u32>>,
    len: usize,
    sorts: &[Sort],
) -> Result<Vec<Relation>, Error> {
    if parents.len() != table.references.len() || parents.iter().any(|rows| rows.len() != len) {
        return Err(fault(table, "each foreign key needs a parent for each row"));
    }
    let sort = |name: &str| position(sorts, name, Sort::name).map(|at| &sorts[at]);
    let first_parent = |(key, rows): (&Reference, &Vec<u32>)| {
        let parent = sort(&key.table).filter(|parent| are_below(rows, parent.ids.len()));
        let missing = || fault(table, format!("it refers to rows that {} lacks", key.table));
        Ok(parent.ok_or_else(missing)?.first)
    };
    let firsts = table.references.iter().zip(&parents).map(first_parent);
    let firsts = firsts.collect::<Result<Vec<Element>, Error>>()?;

    if let Some(own) = sort(&table.name) {
        let keys = table.references.par_iter().zip(parents).zip(firsts);
        let relation = |((key, rows), first): ((&Reference, Vec<u32>), Element)| {
            let pair = |(child, row): (Element, &u32)| [child, first.saturating_add(*row)];
            let mut pairs: Vec<_> = own.elements().zip(&rows).map(pair).collect();
            if rows.contains(&NULL) {
                pairs.retain(|&[_, parent]| parent != NULL);
            }
            let name = Join::ForeignKey(table, key).relation();
            Relation::new(name, Tuples::new(2, pairs.into_flattened()))
        };
        return Ok(keys.map(relation).collect());
    }
    if parents.is_empty() {
        return Err(fault(table, "a link table needs foreign keys"));
    }
    let mut elements = vec![0; len * parents.len()];
    for (position, (rows, first)) in parents.iter().zip(firsts).enumerate() {
        for (tuple, row) in elements.chunks_exact_mut(parents.len()).zip(rows) {
            tuple[position] = first.saturating_add(*row);
        }
    }
    if elements.contains(&NULL) {
        let whole = elements
            .chunks(parents.len())
            .filter(|t| !t.contains(&NULL));
        elements = whole.flatten().copied().collect();
    }
    let tuples = Tuples::new(parents.len(), elements);
    Ok(vec![Relation::new(Join::Link(table).relation(), tuples)])
}
