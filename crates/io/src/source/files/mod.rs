//! Tables in files: one file, a folder or a zip archive, in any mix of formats.

mod entry;
mod folder;
mod format;
mod name;
mod parts;
pub(super) mod streamed;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::entry::Entry;
use self::folder::Item;
use self::format::Data;
use self::name::{Kind, Name};
use super::Wanted;
use super::stream::Stream;
use crate::error::{Error, Result, in_order};
use crate::names::folded;
use crate::raw::RawTable;
use crate::text::Encoding;
use format::Reading;

#[cfg(feature = "workbooks")]
pub(super) use self::entry::unpacked_size;
pub use self::name::TABLE_EXTENSIONS;

/// The files of a source, not yet read.
pub(crate) struct Files {
    path: PathBuf,
    entries: Vec<Entry>,
    is_folder: bool,
}

/// Tables, and warnings about what was passed over.
#[derive(Default)]
struct Found {
    tables: Vec<RawTable>,
    warnings: Vec<String>,
    /// What is left to be streamed, and whether the user has asked for it by name.
    deferred: Vec<(Item, bool)>,
}

impl Files {
    pub(super) fn folder(path: &Path) -> Result<Self> {
        // Iceberg keeps its log beside the folder of its files, and not in it.
        let log = path.with_file_name("metadata");
        if path.ends_with("data") && log.is_dir() {
            let table = Item::new(path.with_file_name(""), Entry::below(&log)?);
            table.check_no_log()?;
        }
        Ok(Self {
            path: path.into(),
            entries: Entry::below(path)?,
            is_folder: true,
        })
    }

    /// The file, if it holds tables.
    pub(super) fn file(path: &Path) -> Result<Option<Self>> {
        let (entry, name) = (Entry::new(path.into()), Name::of(path));
        let holds_tables = match name.kind {
            // Opening a pipe would use it up.
            Kind::Perhaps | Kind::Note | Kind::Other => {
                let may_be = path.is_file() && !["pl", "toml"].contains(&&*name.extension);
                may_be && Data::open(&entry)?.looks_like_table()
            }
            _ => true,
        };
        Ok(holds_tables.then(|| Self {
            path: path.into(),
            entries: vec![entry],
            is_folder: false,
        }))
    }

    /// The paths of the files that may be read.
    pub(super) fn paths(self) -> Vec<PathBuf> {
        let items = folder::items(&self.path, self.entries);
        let data = items.iter().filter(|item| item.is_data());
        let entries = data.flat_map(|item| match item.is_folder() {
            true => item.parts(),
            false => item.entries.iter().collect(),
        });
        entries.map(|entry| entry.path.clone()).collect()
    }

    /// Drops a file that lies among the tables but is not one.
    pub(super) fn exclude(&mut self, other: &Path) {
        let Ok(other) = other.canonicalize() else {
            return;
        };
        let is_it = |path: &Path| path.canonicalize().is_ok_and(|path| path == other);
        self.entries.retain(|entry| !is_it(&entry.path));
    }

    /// The wanted tables, sorted by name.
    pub(super) fn read(
        self,
        wanted: Wanted<'_>,
        encoding: Option<Encoding>,
    ) -> Result<Vec<RawTable>> {
        let reading = Reading {
            wanted,
            encoding,
            defers: false,
        };
        self.sorted(self.find(reading)?, wanted)
    }

    fn find(&self, reading: Reading<'_>) -> Result<Found> {
        match (self.is_folder, self.entries.clone()) {
            (false, entries) if !entries.is_empty() => {
                let mut item = Item::new(self.path.clone(), entries);
                item.keep_codec(reading.wanted);
                read_item(&item, true, reading, &mut Stream::default())
            }
            (_, entries) => read_all(folder::items(&self.path, entries), reading),
        }
    }

    /// The tables by their names, which must differ. The first has the warnings.
    fn sorted(&self, found: Found, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let Found {
            mut tables,
            mut warnings,
            ..
        } = found;
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([a, b]) = tables.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(a.fault(format_args!(
                "{} is the table {} too; remove one, or list it or its file under `ignore` in a schema file",
                b.origin.place, a.name
            )));
        }
        match (tables.first_mut(), wanted) {
            (Some(first), _) => first.warnings.append(&mut warnings),
            (None, Wanted::Only(_)) => {}
            (None, _) => {
                warnings.insert(0, "there are no tables here, and no bk.pl".into());
                return Err(Error::file(&self.path, warnings.join("; ")));
            }
        }
        Ok(tables)
    }
}

fn read_all(mut items: Vec<Item>, reading: Reading<'_>) -> Result<Found> {
    let wanted = reading.wanted;
    items.iter_mut().for_each(|item| item.keep_codec(wanted));
    let mut stems = hashbrown::HashMap::new();
    for item in items.iter().filter(|item| item.name.kind != Kind::Other) {
        *stems.entry(folded(&item.name.stem)).or_insert(0) += 1;
    }
    let read = |item: &Item| {
        // A table of one row or column does not look like one. But `sale.json` may well be a model.
        let is_named = item.name.kind == Kind::Perhaps
            && wanted.names(&item.name.stem)
            && stems[&folded(&item.name.stem)] == 1;
        if !is_named && !item.is_data() {
            let mut found = Found::default();
            if !item.is_folder() {
                found.warnings = item.passed_over(&[]);
            }
            return Ok(found);
        }
        read_item(item, is_named, reading, &mut Stream::default())
    };
    let items = items
        .iter()
        .filter(|item| !wanted.ignores(&item.name.whole));
    let (own, mut others): (Vec<_>, Vec<_>) = items.partition(|item| wanted.table(&item.name.stem));
    // These hold tables of any name, and are opened only if the others do not have them all.
    others.retain(|item| holds_several(item) && !wanted.ignores(&item.name.stem));
    let mut all = Found::default();
    for items in [own, others] {
        if wanted.lacks(&all.tables) {
            for found in in_order(items.into_par_iter().with_max_len(1).map(read))? {
                all.tables.extend(found.tables);
                all.warnings.extend(found.warnings);
                all.deferred.extend(found.deferred);
            }
        }
    }
    Ok(all)
}

fn holds_several(item: &Item) -> bool {
    matches!(item.name.kind, Kind::Workbook | Kind::Database | Kind::Zip)
}

/// `is_named` says that the user has asked for this very item.
fn read_item(
    item: &Item,
    is_named: bool,
    reading: Reading<'_>,
    stream: &mut Stream<'_>,
) -> Result<Found> {
    let (mut found, stem) = (Found::default(), &item.name.stem);
    if reading.defers && !holds_several(item) {
        found.deferred.push((item.clone(), is_named));
    } else if item.is_folder() {
        match parts::read(item, reading, stream)? {
            Ok(table) => found.tables.push(table),
            Err(error) if is_named => return Err(error),
            Err(error) => (found.warnings).push(format!("the folder {stem} is left out: {error}")),
        }
    } else if item.name.kind == Kind::Zip {
        let mut items = folder::items(&item.path, item.entries[0].members()?);
        if let ([only], true) = (&mut items[..], reading.wanted.names(stem)) {
            only.name.stem.clone_from(stem);
        }
        return read_all(items, reading);
    } else {
        found.tables = Data::open(&item.entries[0])?.read(stem, reading, stream)?;
    }
    Ok(found)
}
