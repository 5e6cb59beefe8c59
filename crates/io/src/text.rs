//! Text files, decoded.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, WINDOWS_1252};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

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

/// The bytes of a file as UTF-8, still to be validated.
pub(crate) type Decoded<'a> = DecodeReaderBytes<&'a File, Vec<u8>>;

/// A byte-order mark is honoured and dropped.
pub(crate) fn decode<'a>(
    file: &'a File,
    encoding: Option<&'static encoding_rs::Encoding>,
) -> Decoded<'a> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true);
    decoder.utf8_passthru(true).strip_bom(true).build(file)
}

/// Has `read` take the file as Unicode. If that fails with [`NOT_UTF8`], `read` gets it again in the
/// encoding that is named, or in Windows-1252 if that is the guess.
///
/// Unicode comes first even where an encoding is named, since a model remembers the name and later
/// exports may be UTF-8.
pub(crate) fn read_with<T>(
    path: &Path,
    mut file: &File,
    named: Option<Encoding>,
    mut read: impl FnMut(Decoded<'_>) -> Result<T>,
) -> Result<T> {
    let named = named.map(|named| named.0).filter(|&named| named != UTF_8);
    // A pipe can be read only once, and some encodings pass for UTF-8.
    let is_once = file.rewind().is_err();
    if is_once || named.is_some_and(|named| !named.is_ascii_compatible()) {
        return read(decode(file, named));
    }
    let error = match read(decode(file, None)) {
        Err(error) if named.is_some() || error.to_string().ends_with(NOT_UTF8) => error,
        read => return read,
    };
    let fault = |error| Error::file(path, error);
    let encoding = match named {
        Some(named) => named,
        None => western(&unusual_lines(file).map_err(fault)?)
            .map_err(|advice| Error::new(format_args!("{error}, or {advice}")))?,
    };
    file.rewind().map_err(fault)?;
    read(decode(file, Some(encoding)))
}

/// The first of the lines that are not ASCII, which alone tell encodings apart.
fn unusual_lines(mut file: &File) -> io::Result<Vec<u8>> {
    const SAMPLE: usize = 1 << 18;
    file.rewind()?;
    let (mut file, mut lines) = (BufReader::new(file), Vec::new());
    loop {
        let start = lines.len();
        let mut line = file.by_ref().take(limits::RECORD_BYTES as u64);
        if start >= SAMPLE || line.read_until(b'\n', &mut lines)? == 0 {
            return Ok(lines);
        } else if lines[start..].is_ascii() {
            lines.truncate(start);
        }
    }
}

/// Windows-1252 if that is the guess, or else advice. Other guesses are too often wrong.
fn western(sample: &[u8]) -> Result<&'static encoding_rs::Encoding, String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let guess = detector.guess(None, Utf8Detection::Allow);
    let (mut unicode, mut other) = (0, 0);
    for word in sample.split(u8::is_ascii).filter(|word| !word.is_empty()) {
        match str::from_utf8(word) {
            // Windows-1252 such as `ß“` is UTF-8 by chance, but for no Latin letter.
            Ok(_) if word.len() > 2 || word[0] <= 0xc5 => unicode += 1,
            _ => other += 1,
        }
    }
    // Code pages share letters, so another guess may well give the same text.
    let is_western = guess.decode(sample).0 == WINDOWS_1252.decode(sample).0;
    if unicode >= other || (is_western && unicode > 0) {
        Err("name its encoding with --encoding".into())
    } else if is_western {
        Ok(WINDOWS_1252)
    } else {
        Err(format!(
            "name its encoding: a guess is --encoding {}, and Western text is mostly --encoding \
             windows-1252",
            guess.name().to_lowercase()
        ))
    }
}

/// The whole of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let too_large = || Error::file(path, limits::larger("the file", limit));
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let reserved = bytes.try_reserve_exact(size as usize);
    reserved.map_err(|_| Error::file(path, "the file does not fit in memory"))?;
    let read = decode(&file, None).take(limit + 1).read_to_end(&mut bytes);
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
