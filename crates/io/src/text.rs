//! Text files, decoded.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, quoted};
use crate::limits;

pub(crate) const NOT_UTF8: &str = "the text is not valid UTF-8; save the file as UTF-8";

/// A text encoding that the user has named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Encoding(&'static encoding_rs::Encoding);

impl TryFrom<String> for Encoding {
    type Error = Error;

    fn try_from(label: String) -> Result<Self> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Self).ok_or_else(|| {
            Error::new(format_args!(
                "there is no encoding {}; name one such as utf-8, windows-1252 or shift_jis",
                quoted(&label)
            ))
        })
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name().to_lowercase()
    }
}

/// The bytes of the file as UTF-8, still to be validated. A byte-order mark is honoured and dropped.
pub(crate) fn open(path: &Path, encoding: Option<Encoding>) -> Result<impl Read + Send + use<>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(encoding.map(|encoding| encoding.0))
        .bom_override(true);
    Ok(decoder.utf8_passthru(true).strip_bom(true).build(file))
}

/// The whole of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let too_large = || Error::file(path, limits::larger("the file", limit));
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let reserved = bytes.try_reserve_exact(size as usize);
    reserved.map_err(|_| Error::file(path, "the file does not fit in memory"))?;
    let read = open(path, None)?.take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::file(path, error))? as u64 > limit {
        return Err(too_large());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::line(path, 1 + line_breaks(valid), NOT_UTF8)
    })
}

pub(crate) fn line_breaks(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}
