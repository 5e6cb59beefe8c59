//! A CSV file of examples: a column for each position, and perhaps `label`, `cutoff`, `known_at` and `weight`.

use std::borrow::Cow;
use std::path::Path;

use relsep_core::{Coding, DAY, Element, Examples, NEVER, Sort, Time, Tuples};

use crate::amounts::Target;
use crate::dataset::Written;
use crate::error::{Error, Result, quoted};
use crate::ids::Ids;
use crate::raw::{Cells, RawTable};
use crate::source::csv;
use crate::text::Encoding;
use crate::value::{ColumnReader, Conventions, time};
use crate::{Dataset, limits, names};

pub(crate) struct ExamplesFile {
    table: RawTable,
    label: Option<usize>,
    cutoff: Option<usize>,
    known_at: Option<usize>,
    /// The other columns.
    ids: Vec<usize>,
}

/// One position of the examples: its table, if the header tells, and the columns with its id.
struct Position {
    table: Option<String>,
    columns: Vec<usize>,
}

impl ExamplesFile {
    pub(crate) fn read(path: &Path, encoding: Option<Encoding>) -> Result<Self> {
        Self::new(csv::read_any(path, "examples", encoding)?)
    }

    pub(crate) fn new(table: RawTable) -> Result<Self> {
        let named = ["label", "cutoff", "known_at", "weight"].map(|name| table.position(name));
        let [label, cutoff, known_at, _] = named;
        let mut ids: Vec<_> = (0..table.headers.len())
            .filter(|&c| !named.contains(&Some(c)))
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
            1..=limits::ARITY => Ok(Self {
                table,
                label,
                cutoff,
                known_at,
                ids,
            }),
            _ => Err(table.fault(limits::passed(limits::ARITY, "positions"))),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len
    }

    /// With those rows alone.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            table: self.table.select(rows),
            ids: self.ids.clone(),
            ..*self
        }
    }

    /// For each position, the columns of its id in the order of its key, which is one of `keys`.
    pub(crate) fn id_columns(&self, tables: &[RawTable], keys: &[Vec<String>]) -> Vec<Vec<usize>> {
        let positions = self.positions(tables.iter().map(|table| &*table.name));
        let ordered = |(position, key): (&Position, &Vec<String>)| self.in_key_order(position, key);
        positions.iter().zip(keys).map(ordered).collect()
    }

    /// The id in those columns of a row.
    pub(crate) fn id(&self, row: usize, columns: &[usize]) -> Cow<'_, str> {
        let part = |&column: &usize| self.table.columns[column].spelled(row).unwrap_or_default();
        match columns {
            [only] => part(only),
            all => Vec::from_iter(all.iter().map(part)).join("|").into(),
        }
    }

    /// The cells of its own cutoffs, if it has them.
    pub(crate) fn cutoffs(&self) -> Option<&Cells> {
        Some(&self.table.columns[self.cutoff?])
    }

    /// How its cutoffs are written, unless they are `steps`.
    pub(crate) fn coding(&self, steps: Option<&Coding>) -> Coding {
        let reader = self.reader(0, Conventions::default());
        let found = || time::coding_of(&reader.as_numbers(self.cutoffs()?)?);
        steps.cloned().or_else(found).unwrap_or_default()
    }

    fn reader(&self, column: usize, conventions: Conventions) -> ColumnReader<'_> {
        ColumnReader {
            origin: &self.table.origin,
            name: &self.table.headers[column],
            conventions,
        }
    }

    fn times(&self, column: usize, data: &Dataset) -> Result<Vec<Time>> {
        let (dates, decimal) = (data.declared.dates, data.declared.decimal);
        let mut conventions = Conventions::of(std::slice::from_ref(&self.table), dates, decimal)[0];
        conventions.day_first = conventions.day_first.or(data.day_first);
        let coding = data
            .database
            .schema()
            .clock
            .as_ref()
            .map(|clock| &clock.coding);
        Ok(self
            .reader(column, conventions)
            .cutoffs(self.table.columns[column].clone(), coding)?
            .0)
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

    /// Makes these the entities and examples of `data`. Returns each example's label as it is written.
    pub(crate) fn apply(&self, data: &mut Dataset) -> Result<Vec<String>> {
        let (db, table) = (&data.database.clone(), &self.table);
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
            let key = db.schema().table(name).map_or(&[][..], |table| &table.key);
            let found = self.elements(sort, self.in_key_order(position, key))?;
            (elements.iter_mut().skip(index).step_by(tables.len()))
                .zip(found)
                .for_each(|(slot, e)| *slot = e);
        }
        let mut tuples = Tuples::new(tables.len(), elements);
        if let Some(column) = self.cutoff {
            tuples = self.at_cutoffs(tuples, column, data)?;
        }
        let (mut examples, mut spelt) = (
            Err(table.fault("the examples need a column headed label")),
            Vec::new(),
        );
        if let Some(label) = self.label {
            let (labelled, rows) = self.labelled(&tuples, label, data)?;
            let cell = |&row: &u32| {
                table.columns[label]
                    .spelled(row as usize)
                    .unwrap_or_default()
                    .into()
            };
            (examples, spelt) = (Ok(labelled), rows.iter().map(cell).collect());
        }
        (data.entities, data.examples) = (Ok(tuples), examples);
        Ok(spelt)
    }

    fn at_cutoffs(&self, tuples: Tuples, column: usize, data: &mut Dataset) -> Result<Tuples> {
        let (table, schema) = (&self.table, data.database.schema());
        if schema.is_facts() {
            return Err(table.fault("facts have no times, so their examples take no cutoff"));
        } else if !schema.is_timed() {
            data.warnings.push(format!(
                "{}: the model was fitted with no cutoff, so these cutoffs hide no row",
                table.origin.place
            ));
        }
        let cutoffs = self
            .times(column, data)?
            .into_iter()
            .map(|time| if time == NEVER { Time::MIN } else { time });
        let tuples = tuples.at(cutoffs.collect());
        let text = |row| {
            table.columns[column]
                .spelled(row)
                .unwrap_or_default()
                .into()
        };
        data.cutoff_texts = Some((0..table.len).map(text).collect());
        data.cutoff_cells = Some(Written {
            origin: table.origin.clone(),
            column: table.headers[column].clone(),
            tuples: tuples.clone(),
        });
        Ok(tuples)
    }

    /// The examples, with the row of each.
    fn labelled(
        &self,
        tuples: &Tuples,
        label: usize,
        data: &Dataset,
    ) -> Result<(Examples, Vec<u32>)> {
        let (db, table) = (&data.database, &self.table);
        let (name, weight) = (&table.origin.place, table.position("weight"));
        let labels = Target {
            table,
            label,
            name,
            is_categorical: false,
            weight,
        }
        .read(&data.declared)?;
        let (examples, rows) = labels.examples(tuples).map_err(|[first, second]| {
            table.fault(format_args!(
                "the example {} is labelled both ways, on {} and {}",
                quoted(&db.id(tuples.get(first))),
                table.origin.row(first),
                table.origin.row(second)
            ))
        })?;
        let Some(column) = self.known_at.filter(|_| db.schema().is_timed()) else {
            return Ok((examples, rows));
        };
        let (all, cutoffs) = (self.times(column, data)?, db.cutoffs(examples.tuples()));
        let known = |(&row, &cutoff): (&u32, &Time)| match all[row as usize] {
            NEVER => Err(table.origin.cell(
                row as usize,
                &table.headers[column],
                "the label has no time at which it is known",
            )),
            // A date may stand for any time of the cutoff's own day.
            time if time.saturating_add(DAY) <= cutoff => Err(table.origin.cell(
                row as usize,
                &table.headers[column],
                "the label is known before its cutoff",
            )),
            time => Ok(time),
        };
        let known = rows
            .iter()
            .zip(&cutoffs)
            .map(known)
            .collect::<Result<_>>()?;
        Ok((examples.labelled_at(known), rows))
    }

    fn in_key_order(&self, position: &Position, key: &[String]) -> Vec<usize> {
        let mut columns = position.columns.clone();
        columns.sort_by_key(|&column| {
            let part = self.table.headers[column].rsplit('.').next()?;
            names::find(key.iter().map(String::as_str), part)
        });
        columns
    }

    fn elements(&self, sort: &Sort, columns: Vec<usize>) -> Result<Vec<Element>> {
        let ids = Ids::new(sort.elements().map(|element| sort.id(element)));
        let element = |row| {
            let id = self.id(row, &columns);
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
