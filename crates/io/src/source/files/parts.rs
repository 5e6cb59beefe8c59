//! One table from a folder of parts, with `COLUMN=VALUE` partitions if any.

use std::path::Path;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::entry::Entry;
use super::folder::{Item, below};
use super::format::{Data, Format, Reading};
use super::name::{Kind, Name};
use crate::error::{Error, Result, in_order, listed};
use crate::limits;
use crate::raw::{Cells, CellsBuilder, RawTable};
use crate::source::Wanted;
use crate::source::stream::Stream;

/// The table, or else why the folder's files seem to be different tables.
pub(super) fn read(
    item: &Item,
    reading: Reading<'_>,
    stream: &mut Stream<'_>,
) -> Result<Result<RawTable>> {
    let mut table = RawTable::empty(&item.name.stem, item.path.display());
    item.check_no_log()?;
    let entries = entries(item, &mut table.warnings)?;
    #[cfg(feature = "parquet")]
    if !stream.has_sink() {
        check_rows(&entries, &table)?;
    }
    let mut builders = Vec::new();
    let (mut first_headers, is_laid_out) = (None, item.is_laid_out());
    table.origin.is_blank = true;
    // A few at a time, so that no second copy of the table is held.
    for entries in entries.chunks(rayon::current_num_threads()) {
        let read = |entry, stream: &mut Stream<'_>| part(item, entry, reading, stream);
        let parts = match stream.has_sink() {
            true => entries.iter().map(|entry| read(entry, stream)).collect(),
            false => in_order(
                entries
                    .par_iter()
                    .map(|it| read(it, &mut Stream::default())),
            ),
        };
        for (entry, (mut part, is_json)) in entries.iter().zip(parts?) {
            table.origin.is_blank &= part.origin.is_blank;
            table.origin.semicolons |= part.origin.semicolons;
            let is_checked = matches!(reading.wanted, Wanted::Columns(_));
            if is_checked || (part.len == 0 && part.headers.is_empty()) {
                continue;
            }
            let first = first_headers.get_or_insert_with(|| part.headers.clone());
            let own: HashSet<_> = part.headers.iter().cloned().collect();
            let shared = first.iter().filter(|name| own.contains(*name)).count();
            let most = own.len().max(first.len());
            if shared < most {
                let is_akin = 2 * shared > most || is_laid_out;
                let error = part.fault(format_args!(
                    "this part has the columns {}, but the first has {}",
                    listed(&part.headers),
                    listed(first)
                ));
                match is_akin {
                    // A row of JSON leaves out its nulls.
                    true if is_json => {}
                    true => return Err(error),
                    false => return Ok(Err(error)),
                }
            }
            part.origin.place = below(&item.path, entry).display().to_string();
            append(&mut table, &mut builders, part)?;
        }
    }
    let finish = |mut cells: CellsBuilder| {
        cells.pad(table.len);
        cells.finish()
    };
    table.columns = builders.into_iter().map(finish).collect();
    Ok(Ok(table))
}

/// The parts, with those in an archive in its place.
fn entries(item: &Item, warnings: &mut Vec<String>) -> Result<Vec<Entry>> {
    let (parts, mut all) = (item.parts(), Vec::new());
    warnings.extend(item.passed_over(&parts));
    for entry in parts {
        match Name::of(&entry.path).kind {
            Kind::Zip => {
                let archive = Item::new(entry.path.clone(), entry.members()?);
                all.extend(entries(&archive, warnings)?);
            }
            _ => all.push(entry.clone()),
        }
    }
    Ok(all)
}

/// The footers tell the size, so a table that is too long is refused before any row is read.
#[cfg(feature = "parquet")]
fn check_rows(entries: &[Entry], table: &RawTable) -> Result<()> {
    let mut rows = 0usize;
    for entry in entries.iter().filter(|entry| entry.is_on_disk()) {
        if entry.path.extension().is_some_and(|e| e == "parquet") {
            let file = entry.open()?.file;
            rows = rows.saturating_add(crate::source::arrow::parquet::rows(&entry.path, &file)?);
        }
    }
    match rows > limits::ROWS {
        true => Err(table.fault(limits::passed(limits::ROWS, "rows"))),
        false => Ok(()),
    }
}

/// The rows of one file, and whether it is JSON.
fn part(
    item: &Item,
    entry: &Entry,
    reading: Reading<'_>,
    stream: &mut Stream<'_>,
) -> Result<(RawTable, bool)> {
    stream.constants = partitions(below(&item.path, entry));
    (stream.constants).retain(|(name, _)| reading.wanted.column(&item.name.stem, name));
    let data = Data::open(entry)?;
    let is_json = data.format == Format::Json;
    match <[_; 1]>::try_from(data.read(&item.name.stem, reading, stream)?) {
        Ok([part]) => Ok((part, is_json)),
        Err(_) => Err(Error::file(&entry.path, "a part must hold just one table")),
    }
}

/// The column and the value of each folder such as `year=2024` on the way to a part.
fn partitions(path: &Path) -> Vec<(String, String)> {
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
    let folders = path.parent().unwrap_or(path).to_string_lossy();
    let folders = folders.split(std::path::is_separator);
    let partition = |(name, value)| {
        let value = decoded(value).replace("__HIVE_DEFAULT_PARTITION__", "");
        (decoded(name).into_owned(), value)
    };
    folders
        .filter_map(|it| it.split_once('='))
        .map(partition)
        .collect()
}

/// Adds the rows of the part to the builders, of which there is one for each header of the table.
fn append(table: &mut RawTable, builders: &mut Vec<CellsBuilder>, part: RawTable) -> Result<()> {
    let mut columns: HashMap<&String, &Cells> = part.headers.iter().zip(&part.columns).collect();
    let mut ordered: Vec<_> = table.headers.iter().map(|h| columns.remove(h)).collect();
    for header in &part.headers {
        if let Some(cells) = columns.remove(header) {
            table.headers.push(header.clone());
            ordered.push(Some(cells));
        }
    }
    if table.headers.len() > limits::COLUMNS {
        return Err(table.fault(limits::passed(limits::COLUMNS, "columns")));
    } else if table.len + part.len > limits::ROWS {
        return Err(table.fault(limits::passed(limits::ROWS, "rows")));
    }
    builders.resize_with(ordered.len(), CellsBuilder::default);
    (builders.par_iter_mut().zip(ordered)).for_each(|(builder, cells)| {
        builder.pad(table.len);
        cells.inspect(|cells| builder.extend(cells, part.len));
    });
    for warning in part.warnings {
        if !table.warnings.contains(&warning) {
            table.warnings.push(warning);
        }
    }
    table.origin.parts.push((table.len, part.origin));
    table.len += part.len;
    Ok(())
}
