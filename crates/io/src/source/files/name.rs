//! What the name of a file says about it.

use std::path::Path;

/// The file extensions, in lower case, that make a file in a folder a table, whatever it holds.
pub const TABLE_EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "psv", "parquet", "parq", "pq", "arrow", "arrows", "feather", "ipc",
    "jsonl", "ndjson",
];
const PACKINGS: &[&str] = &["gz", "gzip", "zst", "zstd"];
/// What Spark puts before the extension.
const CODECS: &[&str] = &[
    "snappy", "gz", "gzip", "zstd", "lz4", "lz4raw", "br", "brotli",
];
/// The names of files that are kept beside data.
const NOTES: &[&str] = &[
    "lost+found",
    "license",
    "licence",
    "copying",
    "changelog",
    "makefile",
    "dockerfile",
    "success",
    "manifest",
    "requirements",
    "thumbs",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Table,
    /// A table or not, as its content shows.
    Perhaps,
    Workbook,
    Database,
    Zip,
    /// Data that cannot be read, and what to do about it.
    Refused(&'static str),
    /// What is kept beside data.
    Note,
    Other,
}

#[derive(Clone)]
pub(super) struct Name {
    pub(super) whole: String,
    /// The name of its table: `sale` for `sale.csv.gz`.
    pub(super) stem: String,
    /// In lower case, and not that of the compression.
    pub(super) extension: String,
    pub(super) kind: Kind,
}

impl Name {
    pub(super) fn of(path: &Path) -> Self {
        let whole = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = without(&whole, PACKINGS);
        let (stem, extension) = plain.rsplit_once('.').unwrap_or((plain, ""));
        let extension = extension.to_lowercase();
        let lower = stem.to_lowercase();
        let is_note = lower.starts_with("readme") || NOTES.contains(&&*lower);
        let kind = match &*extension {
            _ if whole.starts_with('.') || whole.starts_with("~$") => Kind::Note,
            known if TABLE_EXTENSIONS.contains(&known) => Kind::Table,
            "" | "txt" | "json" | "db" if is_note => Kind::Note,
            "" | "txt" | "dat" | "data" | "json" => Kind::Perhaps,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Kind::Workbook,
            "sqlite" | "sqlite3" | "db" | "duckdb" | "ddb" => Kind::Database,
            "zip" => Kind::Zip,
            "tar" | "tgz" | "bz2" | "xz" | "7z" | "rar" | "lz4" | "snappy" | "deflate" => {
                Kind::Refused("only gzip, Zstandard and zip are unpacked; unpack this first")
            }
            "orc" | "avro" | "sav" | "dta" | "sas7bdat" | "xpt" | "dbf" | "mdb" | "accdb"
            | "numbers" | "arff" | "rds" | "rdata" => {
                Kind::Refused("this format is not read; save its tables as CSV or Parquet")
            }
            "md" | "log" | "crc" | "sql" | "toml" | "yaml" | "yml" => Kind::Note,
            _ => Kind::Other,
        };
        let stem = match kind {
            Kind::Table => without(stem, CODECS),
            Kind::Zip | Kind::Refused(_) => without(stem, TABLE_EXTENSIONS),
            _ => stem,
        };
        Self {
            stem: stem.trim().into(),
            whole: whole.to_string(),
            extension,
            kind,
        }
    }

    /// Whether programs name the parts of a table so: `part-0001`, `data_0`, `000000_0`.
    pub(super) fn is_part(&self) -> bool {
        let prefixes = [
            "part-r-", "part-m-", "part-", "part.", "part_", "data_", "00",
        ];
        let mut rests = prefixes.iter().filter_map(|p| self.whole.strip_prefix(p));
        let is_number = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        // `001_customer.csv` is a table of its own.
        let has_word = self.whole.starts_with('0') && self.stem.contains(char::is_alphabetic);
        rests.any(is_number) && !has_word
    }
}

/// The name without its last extension, if that is one of these.
fn without<'a>(name: &'a str, extensions: &[&str]) -> &'a str {
    match name.rsplit_once('.') {
        Some((stem, last)) if extensions.contains(&&*last.to_lowercase()) => stem,
        _ => name,
    }
}
