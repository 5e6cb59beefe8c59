//! The cells of a sheet as a table.

use std::iter;

use calamine::Data;

use super::cell::{push, spelled};
use crate::error::{Error, Result};
use crate::limits;
use crate::raw::{CellsBuilder, RawTable};
use crate::source::Wanted;
use crate::source::heading::{self, Shape};

/// A cell's row and column, and its value.
type Cell = ((u32, u32), Data);

/// The cells of a row that are not empty, each with its column.
struct Row {
    number: usize,
    cells: Vec<(usize, Data)>,
}

/// The rows that are not empty.
fn rows(cells: impl Iterator<Item = Result<Cell>>) -> impl Iterator<Item = Result<Row>> {
    let is_empty = |value: &Data| match value {
        Data::String(text) => text.trim().is_empty(),
        value => *value == Data::Empty,
    };
    let filled = cells.filter(move |cell| !cell.as_ref().is_ok_and(|(_, value)| is_empty(value)));
    let mut cells = filled.peekable();
    iter::from_fn(move || {
        Some(cells.next()?.map(|((row, column), value)| {
            let mut filled = vec![(column as usize, value)];
            let in_row = |cell: &Result<Cell>| cell.as_ref().is_ok_and(|((r, _), _)| *r == row);
            let rest = iter::from_fn(|| cells.next_if(in_row)?.ok()).take(limits::COLUMNS);
            filled.extend(rest.map(|((_, column), value)| (column as usize, value)));
            Row {
                number: row as usize + 1,
                cells: filled,
            }
        }))
    })
}

/// Fills an empty table from cells that come row by row, out of a file of that many bytes.
pub(super) fn fill(
    mut table: RawTable,
    cells: impl Iterator<Item = Result<Cell>>,
    wanted: Wanted<'_>,
    bytes: u64,
) -> Result<RawTable> {
    let mut rows = rows(cells);
    let first: Vec<Row> = rows.by_ref().take(heading::ROWS).collect::<Result<_>>()?;
    let left = first.iter().map(|row| row.cells[0].0).min().unwrap_or(0);
    let shape = |row: &Row| Shape {
        fields: limits::COLUMNS,
        filled: row.cells.len(),
        starts_empty: row.cells[0].0 > left,
        is_comment: false,
    };
    let shapes: Vec<_> = first.iter().map(shape).collect();
    let titles = heading::titles(&shapes, limits::COLUMNS);
    let mut rows = first.into_iter().map(Ok).chain(rows).skip(titles);
    let Some(header) = rows.next().transpose()? else {
        table.origin.is_blank = true;
        return Ok(table);
    };
    let names: Vec<_> = header.cells.iter().map(|(_, v)| spelled(v)).collect();
    heading::check(&names, titles).map_err(|cause| table.fault(cause))?;

    let (mut headers, mut builders) = (Vec::new(), Vec::new());
    let mut widen = |builders: &mut Vec<_>, table: &RawTable, column: usize, name: String| {
        if column >= limits::COLUMNS {
            return Err(table.fault(limits::passed(limits::COLUMNS, "columns")));
        }
        if column >= headers.len() {
            headers.resize(column + 1, String::new());
            builders.resize_with(column + 1, || None);
        }
        builders[column] = wanted
            .column(&table.name, &name)
            .then(CellsBuilder::default);
        headers[column] = name;
        Ok(())
    };
    let mut seen = hashbrown::HashSet::new();
    for (&(column, _), name) in header.cells.iter().zip(names) {
        widen(&mut builders, &table, column, name)?;
        seen.insert(column);
    }
    for row in rows {
        let row = row?;
        if row.cells == header.cells && row.cells.len() > 1 {
            continue;
        }
        table.origin.push_line(table.len, row.number);
        for (column, value) in &row.cells {
            if seen.insert(*column) {
                widen(&mut builders, &table, *column, String::new())?;
            }
            let Some(cells) = &mut builders[*column] else {
                continue;
            };
            if matches!(value, Data::String(text) if text.len() > limits::RECORD_BYTES) {
                let cause = limits::larger("a cell", limits::RECORD_BYTES as u64);
                return Err(Error::at(
                    format_args!("{}, line {}", table.origin.place, row.number),
                    cause,
                ));
            } else if cells.len() > table.len {
                return Err(table.fault("the file is damaged: it has a cell twice"));
            }
            cells.pad(table.len);
            push(cells, value);
        }
        table.len += 1;
        limits::check_cells(table.len, seen.len(), bytes).map_err(|cause| table.fault(cause))?;
    }
    (builders.iter_mut().flatten()).for_each(|cells| cells.pad(table.len));
    heading::finish(&mut table, headers, builders);
    Ok(table)
}
