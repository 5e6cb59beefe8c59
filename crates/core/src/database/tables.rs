//! Building a database from typed tables whose foreign keys are resolved.

use crate::{
    Database, Element, Error, Join, Kind, NULL, Names, Relation, Schema, Sort, Table, Tuples,
    Values,
};

/// The content of one table, in the order of its [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rows {
    /// The id of each row.
    pub ids: Names,
    /// The values of each of the table's [`columns`](Table::columns).
    pub values: Vec<Values>,
    /// For each of its [`references`](Table::references), each row's parent row, or [`NULL`].
    pub parents: Vec<Vec<u32>>,
}

impl Rows {
    /// Rows with these ids, attribute values and parents.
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
        let mut relations = Vec::new();
        for ((table, parents), len) in schema.tables.iter().zip(parents).zip(lengths) {
            let parents = resolve(table, parents, len, &sorts)?;
            relations.extend(joins(table, &parents, len, &sorts));
        }

        let db = Self::assemble(schema, sorts, relations);
        match &db.schema.cutoff {
            Some(name) if db.cutoff(&[]).is_none() => {
                let (table, column) = (name.table.clone(), name.column.clone());
                Err(Error::MissingColumn {
                    table,
                    column,
                    kind: "time",
                })
            }
            _ => Ok(db),
        }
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
    let time = table.time.as_ref().map(|time| {
        let mut columns = table.columns.iter();
        let found = columns.position(|column| column.name == *time && column.kind == Kind::Time);
        found.ok_or_else(|| fault(table, format!("{time} is not a time column")))
    });
    let names = table.columns.iter().map(|column| column.name.clone());
    Ok(Sort {
        name: table.name.clone(),
        first,
        ids: rows.ids,
        attributes: names.zip(rows.values).collect(),
        time: time.transpose()?,
    })
}

fn is_sound(values: &Values) -> bool {
    match values {
        Values::Number(numbers) => !numbers.iter().any(|number| number.is_infinite()),
        Values::Category { codes, names } => {
            names.is_sorted_by(|a, b| a < b)
                && codes
                    .iter()
                    .all(|&code| code == NULL || (code as usize) < names.len())
        }
        Values::Time(_) => true,
    }
}

/// Turns parent rows into elements.
fn resolve(
    table: &Table,
    mut parents: Vec<Vec<u32>>,
    len: usize,
    sorts: &[Sort],
) -> Result<Vec<Vec<Element>>, Error> {
    if parents.len() != table.references.len() || parents.iter().any(|rows| rows.len() != len) {
        return Err(fault(table, "each foreign key needs a parent for each row"));
    }
    if table.link && parents.is_empty() {
        return Err(fault(table, "a link table needs foreign keys"));
    }
    for (reference, rows) in table.references.iter().zip(&mut parents) {
        let missing = || {
            fault(
                table,
                format!("it refers to rows that {} lacks", reference.table),
            )
        };
        let parent = sorts
            .iter()
            .find(|sort| sort.name == reference.table)
            .ok_or_else(missing)?;
        for row in rows.iter_mut().filter(|row| **row != NULL) {
            *row = parent.elements().nth(*row as usize).ok_or_else(missing)?;
        }
    }
    Ok(parents)
}

fn joins(table: &Table, parents: &[Vec<Element>], len: usize, sorts: &[Sort]) -> Vec<Relation> {
    let Some(own) = sorts.iter().find(|sort| sort.name == table.name) else {
        let whole = (0..len).filter(|&row| parents.iter().all(|rows| rows[row] != NULL));
        let elements = whole.flat_map(|row| parents.iter().map(move |rows| rows[row]));
        let tuples = Tuples::new(parents.len(), elements.collect());
        return vec![Relation::new(Join::Link(table).relation(), tuples)];
    };
    let foreign_key = |(reference, parents): (_, &Vec<Element>)| {
        let mut pairs = Vec::with_capacity(2 * len);
        for (child, &parent) in own
            .elements()
            .zip(parents)
            .filter(|(_, parent)| **parent != NULL)
        {
            pairs.extend([child, parent]);
        }
        Relation::new(
            Join::ForeignKey(table, reference).relation(),
            Tuples::new(2, pairs),
        )
    };
    table
        .references
        .iter()
        .zip(parents)
        .map(foreign_key)
        .collect()
}
