//! Workbooks, with a table in each sheet.

mod cell;
mod sheet;

use std::fs::File;
use std::io::{BufReader, Seek};
use std::iter;
use std::path::Path;

use calamine::{Cell, DataRef, Reader, SheetType, Sheets};

use super::Wanted;
use super::files::unpacked_size;
use crate::error::{Error, Result};
use crate::limits;
use crate::names::folded;
use crate::raw::RawTable;

/// Names of a first sheet that say nothing of its rows, folded.
const UNNAMED: &[&str] = &[
    "data",
    "export",
    "sheet",
    "sheet1",
    "tabelle1",
    "feuil1",
    "hoja1",
    "foglio1",
    "blad1",
    "planilha1",
    "ark1",
    "arkusz1",
    "лист1",
];

/// The wanted sheets. `stem` is the name of the file, and of its table if it has just one.
pub(super) fn read(
    path: &Path,
    mut file: &File,
    stem: &str,
    wanted: Wanted<'_>,
) -> Result<Vec<RawTable>> {
    let bytes = file.metadata().map_or(0, |metadata| metadata.len());
    // All formats but the oldest are zip archives.
    if let Ok(archive) = zip::ZipArchive::new(BufReader::new(file)) {
        limits::check_unpacked(unpacked_size(&archive), bytes).map_err(|e| Error::file(path, e))?;
    }
    file.rewind().map_err(|error| Error::file(path, error))?;
    let mut book = calamine::open_workbook_auto_from_rs(file).map_err(|_| {
        let cause = "the file is cut short, has a password, or is not a workbook; open it, and \
                     save it as .xlsx";
        Error::file(path, cause)
    })?;
    let sheets = book.sheets_metadata().iter();
    let sheets = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    let has_own_sheet = sheets.iter().any(|sheet| folded(sheet) == folded(stem));

    let mut tables = Vec::new();
    for (position, sheet) in sheets.iter().enumerate() {
        let is_unnamed = sheets.len() == 1 || UNNAMED.contains(&&*folded(sheet));
        let stands_for_file = position == 0 && !has_own_sheet && (is_unnamed || wanted.names(stem));
        let name = match stands_for_file && !wanted.names(sheet) {
            true => stem,
            false => sheet.trim(),
        };
        if wanted.table(name) && !wanted.ignores(sheet) {
            let table = RawTable::empty(name, format_args!("{}, sheet {sheet}", path.display()));
            let table = read_sheet(&mut book, sheet, table, wanted, bytes)?;
            tables.extend((!table.origin.is_blank || wanted.names(name)).then_some(table));
        }
    }
    Ok(tables)
}

fn read_sheet(
    book: &mut Sheets<&File>,
    name: &str,
    table: RawTable,
    wanted: Wanted<'_>,
    bytes: u64,
) -> Result<RawTable> {
    let place = table.origin.place.clone();
    // A range has room for every cell between its corners, so the usual format is streamed.
    if let Sheets::Xlsx(book) = book {
        let fault = |error| Error::at(&place, error);
        let mut cells = book.worksheet_cells_reader(name).map_err(fault)?;
        let owned =
            |cell: Cell<DataRef<'_>>| (cell.get_position(), cell.get_value().clone().into());
        let cells = iter::from_fn(|| cells.next_cell().transpose()).fuse();
        return sheet::fill(
            table,
            cells.map(|cell| cell.map(owned).map_err(fault)),
            wanted,
            bytes,
        );
    }
    let range = (book.worksheet_range(name)).map_err(|error| Error::at(&place, error))?;
    let (top, left) = range.start().unwrap_or_default();
    let cells = range
        .used_cells()
        .map(|(row, column, value)| Ok(((top + row as u32, left + column as u32), value.clone())));
    sheet::fill(table, cells, wanted, bytes)
}
