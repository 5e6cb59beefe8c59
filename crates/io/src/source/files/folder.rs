//! Which files of a folder or archive make which tables.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::entry::Entry;
use super::format::Data;
use super::name::{Kind, Name};
use crate::error::{Error, Result};
use crate::source::Wanted;

/// A file, or a folder of the parts of one table.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) path: PathBuf,
    pub(super) name: Name,
    /// The file itself, or all that are below the folder.
    pub(super) entries: Vec<Entry>,
}

/// The items of a folder, from all the files below it. It is the only one if it holds parts.
pub(super) fn items(folder: &Path, entries: Vec<Entry>) -> Vec<Item> {
    let top = |entry: &Entry| folder.join(below(folder, entry).iter().next().unwrap_or_default());
    let groups = entries.chunk_by(|a, b| top(a) == top(b));
    let items = groups.map(|entries| Item::new(top(&entries[0]), entries.into()));
    let is_kept = |item: &Item| item.name.kind != Kind::Note && item.name.whole != "__MACOSX";
    let mut items: Vec<_> = items.filter(is_kept).collect();

    // The name of `.` is that of the folder.
    let mut whole = Item::new(folder.into(), entries);
    whole.name = Item::name_of_folder(&std::path::absolute(folder).unwrap_or(folder.into()));
    let is_part = |item: &Item| item.name.is_part() || item.name.whole.contains('=');
    let is_table =
        |item: &Item| !is_part(item) && !item.name.whole.starts_with('_') && item.is_data();
    let holds_parts = items.iter().any(is_part) && !items.iter().any(is_table);
    if holds_parts || Name::of(folder).extension == "parquet" || whole.check_no_log().is_err() {
        return vec![whole];
    }
    // An archive of a folder has that folder at its top.
    match items.pop_if(|_| whole.entries.iter().all(|entry| !entry.is_on_disk())) {
        Some(only) if items.is_empty() && only.is_folder() => self::items(&only.path, only.entries),
        last => items.into_iter().chain(last).collect(),
    }
}

/// The path of an entry within a folder.
pub(super) fn below<'a>(folder: &Path, entry: &'a Entry) -> &'a Path {
    entry.path.strip_prefix(folder).unwrap_or(&entry.path)
}

impl Item {
    pub(super) fn new(path: PathBuf, entries: Vec<Entry>) -> Self {
        let name = match entries.first().is_some_and(|entry| entry.path == path) {
            true => Name::of(&path),
            false => Self::name_of_folder(&path),
        };
        Self {
            path,
            name,
            entries,
        }
    }

    /// A folder may have the extension of its parts. Any other dot is a part of its name.
    fn name_of_folder(path: &Path) -> Name {
        let mut name = Name::of(path);
        if !matches!(name.kind, Kind::Table | Kind::Zip) && name.extension != "json" {
            name.stem = name.whole.trim().into();
        }
        if !name.whole.starts_with('.') {
            name.kind = Kind::Perhaps;
        }
        name
    }

    /// Models and schema files may call the table in `sale.snappy.parquet` by the name `sale.snappy`.
    pub(super) fn keep_codec(&mut self, wanted: Wanted<'_>) {
        let stem = self.name.whole.strip_suffix(".parquet");
        if let Some(stem) = stem.filter(|stem| wanted.names(stem)) {
            self.name.stem = stem.trim().into();
        }
    }

    pub(super) fn is_folder(&self) -> bool {
        self.entries.first().is_none_or(|e| e.path != self.path)
    }

    /// The files below a folder, without those that programs keep beside their data.
    fn contents(&self) -> impl Iterator<Item = (&Entry, Name)> {
        let is_aside = |step: &std::ffi::OsStr| match step.as_encoded_bytes() {
            step @ [b'_', ..] => !step.contains(&b'='),
            step => step.starts_with(b"."),
        };
        let entries = self.entries.iter();
        let entries = entries.filter(move |e| !below(&self.path, e).iter().any(is_aside));
        let named = entries.map(|entry| (entry, Name::of(&entry.path)));
        named.filter(|(_, name)| name.kind != Kind::Note)
    }

    /// The files that may hold rows.
    pub(super) fn parts(&self) -> Vec<&Entry> {
        let is_part = |(entry, name): &(&Entry, Name)| match name.kind {
            _ if name.is_part() => true,
            Kind::Other => false,
            // One that cannot be opened is kept, so that reading it says why.
            Kind::Perhaps => {
                let has_digit = name.stem.contains(|c: char| c.is_ascii_digit());
                has_digit || Data::open(entry).map_or(true, |data| data.looks_like_table())
            }
            _ => true,
        };
        self.contents().filter(is_part).map(|part| part.0).collect()
    }

    /// What a user may have meant as data, though it is not read as such.
    pub(super) fn passed_over(&self, parts: &[&Entry]) -> Vec<String> {
        let read: HashSet<_> = parts.iter().map(|part| &part.path).collect();
        let is_doubtful = |(entry, name): &(&Entry, Name)| match &*name.extension {
            _ if read.contains(&entry.path) => false,
            "json" => !Data::open(entry).is_ok_and(|data| data.is_document()),
            "txt" | "dat" | "data" | "xml" | "pkl" | "pickle" | "h5" | "hdf5" => true,
            _ => self.is_folder(),
        };
        let paths = self
            .contents()
            .filter(is_doubtful)
            .map(|(entry, _)| entry.path.display());
        paths
            .map(|path| format!("{path} is not read as a table, and is left out"))
            .collect()
    }

    /// Whether a program has laid this folder out as one table.
    pub(super) fn is_laid_out(&self) -> bool {
        self.contents().any(|(entry, name)| {
            let folders = below(&self.path, entry).parent().unwrap_or(Path::new(""));
            name.is_part() || folders.to_string_lossy().contains('=')
        })
    }

    /// Whether this looks like data, as against notes, programs or models.
    pub(super) fn is_data(&self) -> bool {
        if self.is_folder() {
            let is_known = |(_, name): &(_, Name)| name.kind != Kind::Other;
            let (known, all) = (self.contents().filter(is_known), self.contents());
            let is_mostly_known = 2 * known.count() >= all.count();
            return self.check_no_log().is_err()
                || ((self.is_laid_out() || is_mostly_known) && !self.parts().is_empty());
        }
        match self.name.kind {
            Kind::Note | Kind::Other => false,
            Kind::Perhaps if self.name.whole.starts_with('_') => false,
            Kind::Perhaps => Data::open(&self.entries[0]).map_or(true, |d| d.looks_like_table()),
            _ => true,
        }
    }

    /// Refuses a table whose log tells which of its files are current.
    pub(super) fn check_no_log(&self) -> Result<()> {
        let log = self.entries.iter().find_map(|entry| {
            let path = below(&self.path, entry);
            let is_metadata = || path.to_string_lossy().contains(".metadata.json");
            match path.iter().next()?.to_str()? {
                "_delta_log" => Some(("a Delta", Some("delta_scan"))),
                "metadata" if is_metadata() => Some(("an Iceberg", Some("iceberg_scan"))),
                ".hoodie" => Some(("a Hudi", None)),
                _ => None,
            }
        });
        let Some((kind, scan)) = log else {
            return Ok(());
        };
        let (from, to) = (self.path.display(), &self.name.stem);
        let command = scan.map_or(String::new(), |scan| {
            format!(": duckdb -c \"COPY (FROM {scan}('{from}')) TO '{to}.parquet'\"")
        });
        let cause = "whose files may hold rows that were removed; export its current rows";
        Err(Error::at(
            from,
            format_args!("this is {kind} table, {cause}{command}"),
        ))
    }
}
