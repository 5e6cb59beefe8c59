//! A CSV file of examples: a column for each position, and `label`.

use std::path::Path;

use relsep_core::{Element, Sort, Tuples};

use crate::error::{Error, Result, quoted};
use crate::ids::Ids;
use crate::labels::Labels;
use crate::raw::RawTable;
use crate::source::{Wanted, csv};
use crate::{Dataset, limits, names};

pub(crate) struct ExamplesFile {
    table: RawTable,
    label: Option<usize>,
    /// The other columns.
    ids: Vec<usize>,
}

/// One position of the examples: its table, if the header tells, and the columns with its id.
struct Position {
    table: Option<String>,
    columns: Vec<usize>,
}

impl ExamplesFile {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let table = csv::read_any(path, "examples", Wanted::All)?;
        let label = table.position("label");
        let mut ids: Vec<_> = (0..table.headers.len())
            .filter(|&c| Some(c) != label)
            .collect();
        let number = |&c: &usize| argument(&table.headers[c]);
        let is_position = |c: &usize| number(c).is_some() || table.headers[*c].contains('.');
        if ids.iter().any(is_position) {
            ids.retain(is_position);
        }
        if ids.iter().all(|c| number(c).is_some()) {
            ids.sort_by_key(number);
        }
        match ids.len() {
            0 => Err(table.fault("the examples need a column headed TABLE.KEY or arg1")),
            1..=limits::ARITY => Ok(Self { table, label, ids }),
            _ => Err(table.fault(limits::passed(limits::ARITY, "positions"))),
        }
    }

    /// Each cell that names an element.
    #[cfg(feature = "sqlite")]
    pub(crate) fn ids(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        let cells = move |&column: &usize| {
            (0..self.table.len).filter_map(move |row| self.table.columns[column].spelled(row))
        };
        self.ids.iter().flat_map(cells)
    }

    /// `TABLE.A, TABLE.B` side by side are the parts of one composite key.
    fn positions<'a>(&self, tables: impl Iterator<Item = &'a str> + Clone) -> Vec<Position> {
        let mut positions: Vec<Position> = Vec::new();
        for &column in &self.ids {
            let header = &self.table.headers[column];
            let mut prefixes = header.rmatch_indices('.').map(|(dot, _)| &header[..dot]);
            let table = prefixes.find_map(|prefix| names::find(tables.clone(), prefix));
            let table = table.and_then(|t| tables.clone().nth(t)).map(String::from);
            // pandas writes a repeated header with `.1` after it.
            let is_new_part = |&other: &usize| !header.starts_with(&self.table.headers[other]);
            match positions.last_mut() {
                Some(last)
                    if table.is_some()
                        && last.table == table
                        && last.columns.iter().all(is_new_part) =>
                {
                    last.columns.push(column);
                }
                _ => positions.push(Position {
                    table,
                    columns: vec![column],
                }),
            }
        }
        positions
    }

    /// The table of each position. `known` has them for headers that do not tell.
    pub(crate) fn tables<'a>(
        &self,
        tables: impl Iterator<Item = &'a str> + Clone,
        known: &[String],
    ) -> Result<Vec<String>> {
        let table = |(index, position): (usize, Position)| {
            position
                .table
                .or_else(|| known.get(index).cloned())
                .ok_or_else(|| {
                    let header = quoted(&self.table.headers[position.columns[0]]);
                    self.table.fault(format_args!(
                        "the header {header} names no table of the data; write it as TABLE.KEY"
                    ))
                })
        };
        self.positions(tables)
            .into_iter()
            .enumerate()
            .map(table)
            .collect()
    }

    /// Makes these the entities and examples of `data`.
    pub(crate) fn apply(&self, data: &mut Dataset, positive: Option<&str>) -> Result<()> {
        let (db, table) = (&data.database, &self.table);
        let names = || db.schema().tables.iter().map(|table| &*table.name);
        let tables = match db.schema().is_facts() {
            true => vec![String::new(); self.ids.len()],
            false => self.tables(names(), &db.schema().entities)?,
        };
        if !db.schema().is_facts() && tables != db.schema().entities {
            let (found, wanted) = (tables.join(", "), db.schema().entities.join(", "));
            return Err(table.fault(format_args!(
                "the examples are of ({found}), but must be of ({wanted})"
            )));
        }
        let mut elements = vec![0; table.len * tables.len()];
        for (index, (position, name)) in self.positions(names()).iter().zip(&tables).enumerate() {
            let sort = db
                .sort(name)
                .ok_or_else(|| table.fault(format_args!("{name} has no rows of its own")))?;
            let found = self.elements(sort, self.in_key_order(position, data))?;
            (elements.iter_mut().skip(index).step_by(tables.len()))
                .zip(found)
                .for_each(|(slot, e)| *slot = e);
        }
        let tuples = Tuples::new(tables.len(), elements);
        data.examples = match self.label {
            None => Err(table.fault("the examples need a column headed label")),
            Some(label) => {
                let labels = Labels::read(&table.columns[label], &table.origin.place, positive)?;
                Ok(labels.examples(&tuples).map_err(|[first, second]| {
                    table.fault(format_args!(
                        "the example {} is labelled both ways, on {} and {}",
                        quoted(&db.id(tuples.get(first))),
                        table.origin.row(first),
                        table.origin.row(second)
                    ))
                })?)
            }
        };
        data.entities = Ok(tuples);
        Ok(())
    }

    fn in_key_order(&self, position: &Position, data: &Dataset) -> Vec<usize> {
        let table = position
            .table
            .as_ref()
            .and_then(|name| data.database.schema().table(name));
        let mut columns = position.columns.clone();
        columns.sort_by_key(|&column| {
            let part = self.table.headers[column].rsplit('.').next()?;
            names::find(table?.key.iter().map(String::as_str), part)
        });
        columns
    }

    fn elements(&self, sort: &Sort, columns: Vec<usize>) -> Result<Vec<Element>> {
        let ids = Ids::new(sort.elements().map(|element| sort.id(element)));
        let element = |row| {
            let part =
                |&column: &usize| self.table.columns[column].spelled(row).unwrap_or_default();
            let id = columns.iter().map(part).collect::<Vec<_>>().join("|");
            let unknown = || -> Error {
                let cause = match sort.name() {
                    "" => format!("unknown id: no fact mentions {}", quoted(&id)),
                    table => format!("unknown id: {table} has no row {}", quoted(&id)),
                };
                self.table
                    .origin
                    .cell(row, &self.table.headers[columns[0]], cause)
            };
            ids.get(&id)
                .map(|row| sort.elements().start + row)
                .ok_or_else(unknown)
        };
        (0..self.table.len).map(element).collect()
    }
}

/// The number in `arg1`, `arg2`, ...
pub(crate) fn argument(header: &str) -> Option<usize> {
    names::folded(header).strip_prefix("arg")?.parse().ok()
}
