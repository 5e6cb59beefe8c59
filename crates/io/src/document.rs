//! Models, certificates and other documents in JSON.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::{limits, text, write_atomically};

/// Reads a JSON document of at most 256 MiB.
pub fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let path = path.as_ref();
    serde_json::from_str(&text::read(path, limits::DOCUMENT_BYTES)?).map_err(|error| {
        let lead = match error.classify() {
            serde_json::error::Category::Eof => "the file is cut short: ",
            serde_json::error::Category::Syntax => "the file is not valid JSON: ",
            _ => "",
        };
        Error::file(path, format_args!("{lead}{error}"))
    })
}

/// Writes a document as indented JSON, [atomically](write_atomically).
pub fn write_json(path: impl AsRef<Path>, document: &impl Serialize) -> Result<()> {
    write_atomically(path, |out| {
        serde_json::to_writer_pretty(&mut *out, document)?;
        out.write_all(b"\n")
    })
}
