//! Folders of tables.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Wanted, csv};
use crate::error::{Error, Result, in_order};
use crate::raw::RawTable;
use crate::text::Encoding;

/// The file extensions, in lower case, that make a file in a folder a table.
pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv", "parquet"];
/// The most levels of partitions below a table's folder.
const DEPTH: usize = 8;

pub(super) fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Whether this is a table's file, or a folder of its Parquet parts.
pub(super) fn is_table(path: &Path) -> bool {
    match path.is_dir() {
        true => parts(path).is_ok_and(|parts| {
            !parts.is_empty() && parts.iter().all(|part| extension(part) == "parquet")
        }),
        false => TABLE_EXTENSIONS.contains(&&*extension(path)),
    }
}

/// What a folder holds, sorted, without hidden files and those that programs keep beside their own.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Error::file(folder, error))? {
        let entry = entry.map_err(|error| Error::file(folder, error))?;
        let name = entry.file_name();
        if !matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// The file itself, or what is in the folder and its partitions, which are named `COLUMN=VALUE`.
pub(super) fn parts(path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vec![path.to_owned()];
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    for depth in 0..DEPTH {
        for path in std::mem::take(&mut paths) {
            if path.is_dir() && (depth == 0 || name(&path).contains('=')) {
                let is_part = |path: &PathBuf| !name(path).starts_with('_');
                paths.extend(entries(&path)?.into_iter().filter(is_part));
            } else {
                paths.push(path);
            }
        }
    }
    Ok(paths)
}

/// The wanted tables, sorted by name.
pub(super) fn read(
    files: &[PathBuf],
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
) -> Result<Vec<RawTable>> {
    let read = |path: &PathBuf| {
        let name = match path.is_dir() && extension(path) != "parquet" {
            true => path.file_name(),
            false => path.file_stem(),
        };
        let name = name.unwrap_or_default().to_string_lossy();
        wanted
            .table(&name)
            .then(|| table(path, name.trim(), wanted, encoding))
    };
    let mut tables = in_order(files.par_iter().with_max_len(1).filter_map(read))?;
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    match tables.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some([a, b]) => Err(a.fault(format_args!(
            "{} is the table {} too; remove one",
            b.origin.place, a.name
        ))),
        _ => Ok(tables),
    }
}

fn table(
    path: &Path,
    name: &str,
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
) -> Result<RawTable> {
    if !path.is_dir() && extension(path) != "parquet" {
        let table = csv::read_in(path, name, wanted, encoding)?;
        return table.check_headers().map(|()| table);
    }
    #[cfg(feature = "parquet")]
    return super::parquet::read(path, name, wanted);
    #[cfg(not(feature = "parquet"))]
    Err(super::not_built("parquet"))
}
