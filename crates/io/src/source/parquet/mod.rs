//! Tables in Parquet: one file, or a folder of parts as Spark writes it.

mod column;
mod write;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

pub use self::write::write_parquet;
use super::{Wanted, folder};
use crate::error::{Error, Result, in_order, listed};
use crate::limits;
use crate::raw::{CellsBuilder, Origin, RawTable};

/// A column of one part.
struct Field {
    name: String,
    content: Content,
}

enum Content {
    /// At this position in the file.
    Stored(usize),
    /// The same in every row, and told by a folder such as `year=2024`.
    Partition(String),
}

pub(super) fn read(path: &Path, name: &str, wanted: Wanted<'_>) -> Result<RawTable> {
    let mut table = RawTable {
        name: name.into(),
        origin: Origin::new(path.display()),
        ..RawTable::default()
    };
    // The footers tell the size, so a table that is too long is refused before any row is read.
    let parts = folder::parts(path)?;
    for part in &parts {
        table.len = table.len.saturating_add(rows(&open(part)?));
    }
    if table.len > limits::ROWS {
        return Err(table.fault(limits::passed(limits::ROWS, "rows")));
    }
    let mut builders: Vec<CellsBuilder> = Vec::new();
    for (number, part) in parts.iter().enumerate() {
        let reader = open(part)?;
        let mut fields = fields(&reader, part.strip_prefix(path).unwrap_or(part), &mut table);
        fields.retain(|field| wanted.column(name, &field.name));
        if fields.len() > limits::COLUMNS {
            return Err(table.fault(limits::passed(limits::COLUMNS, "columns")));
        }
        if number == 0 {
            table.headers = fields.iter().map(|field| field.name.clone()).collect();
            builders.resize_with(fields.len(), CellsBuilder::default);
        }
        fields.sort_by_key(|field| table.headers.iter().position(|name| *name == field.name));
        if !fields.iter().map(|field| &field.name).eq(&table.headers) {
            let (own, first) = (
                listed(fields.iter().map(|f| &f.name)),
                listed(&table.headers),
            );
            let cause = format_args!("this part has the columns {own}, but the first has {first}");
            return Err(Error::file(part, cause));
        }
        // Readers of one file share its position, so each thread opens its own.
        let columns = builders.par_iter_mut().zip(&fields);
        let read = columns.map_init(
            || open(part),
            |reader, (cells, field)| {
                fill(reader.as_ref().map_err(Clone::clone)?, field, cells).map_err(|cause| {
                    Error::file(
                        part,
                        format_args!("column {} cannot be read: {cause}", field.name),
                    )
                })
            },
        );
        in_order(read)?;
    }
    table.columns = builders.into_iter().map(CellsBuilder::finish).collect();
    if table.columns.iter().any(|cells| cells.len() != table.len) {
        return Err(table.fault("the table changed while it was read"));
    }
    table.check_headers()?;
    Ok(table)
}

fn rows(reader: &impl FileReader) -> usize {
    let groups = reader.metadata().row_groups().iter();
    groups.fold(0, |rows, group| {
        rows.saturating_add(group.num_rows() as usize)
    })
}

/// The library panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, ParquetError> {
    let damaged = |_| Err(ParquetError::General("the file is damaged".into()));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(damaged)
}

fn open(path: &Path) -> Result<SerializedFileReader<File>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    guarded(|| SerializedFileReader::new(file)).map_err(|error| {
        Error::file(
            path,
            format_args!("the file is cut short, or is not Parquet ({error})"),
        )
    })
}

/// The columns with one value in each row. The fields of a struct are columns named `outer.inner`.
fn fields(reader: &impl FileReader, part: &Path, table: &mut RawTable) -> Vec<Field> {
    let mut fields = Vec::new();
    let columns = reader.metadata().file_metadata().schema_descr().columns();
    for (position, column) in columns.iter().enumerate() {
        let (path, content) = (column.path().parts(), Content::Stored(position));
        if column.max_rep_level() > 0 {
            let warning = format!("{}.{} holds lists, and is left out", table.name, path[0]);
            table
                .warnings
                .extend((!table.warnings.contains(&warning)).then_some(warning));
        } else if !path[0].starts_with("__index_level_") {
            fields.push(Field {
                name: path.join(".").trim().into(),
                content,
            });
        }
    }
    for folder in part.parent().into_iter().flatten() {
        if let Some((name, value)) = folder.to_string_lossy().split_once('=')
            && fields.iter().all(|field| field.name != name)
        {
            let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            let content = Content::Partition(value.replace("__HIVE_DEFAULT_PARTITION__", ""));
            fields.push(Field {
                name: name.into(),
                content,
            });
        }
    }
    fields
}

fn fill(
    reader: &impl FileReader,
    field: &Field,
    cells: &mut CellsBuilder,
) -> Result<(), ParquetError> {
    let rows = rows(reader);
    let position = match &field.content {
        Content::Stored(position) => *position,
        Content::Partition(value) => {
            (0..rows).for_each(|_| cells.push_text(value));
            return Ok(());
        }
    };
    let column = reader
        .metadata()
        .file_metadata()
        .schema_descr()
        .column(position);
    let mut found = 0;
    for group in 0..reader.num_row_groups() {
        found += guarded(|| {
            column::read(
                reader.get_row_group(group)?.get_column_reader(position)?,
                &column,
                cells,
            )
        })?;
    }
    match found == rows {
        true => Ok(()),
        false => Err(ParquetError::General(format!(
            "it has {found} of {rows} rows"
        ))),
    }
}
