//! The part of a snapshot that holds the tables as the source had them, for any other task.

use std::io;

use relsep_core::NULL;
use serde::{Deserialize, Serialize};

use super::frames::{Reader, Writer, damaged, require};
use crate::raw::{Cells, ForeignKey, Origin, RawTable, Text, Words};

#[derive(Serialize, Deserialize)]
struct Heading {
    name: String,
    len: usize,
    headers: Vec<String>,
    key: Vec<String>,
    references: Vec<ForeignKey>,
    semicolons: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_blank: bool,
}

const WHOLE: u8 = 0;
const REAL: u8 = 1;
const TIME: u8 = 2;
const TEXT: u8 = 3;

pub(super) fn write(out: &mut Writer<'_>, table: &RawTable) -> io::Result<()> {
    out.document(&Heading {
        name: table.name.clone(),
        len: table.len,
        headers: table.headers.clone(),
        key: table.key.clone(),
        references: table.references.clone(),
        semicolons: table.origin.semicolons,
        is_blank: table.origin.is_blank,
    })?;
    table.columns.iter().try_for_each(|cells| match cells {
        Cells::Whole(wholes) => out.value(WHOLE).and_then(|()| out.list(wholes)),
        Cells::Real(reals) => out.value(REAL).and_then(|()| out.list(reals)),
        Cells::Time(times) => out.value(TIME).and_then(|()| out.list(times)),
        Cells::Text(text) => {
            out.value(TEXT)?;
            out.list(&text.codes)?;
            write_words(out, &text.words)
        }
    })
}

pub(super) fn read(from: &mut Reader, place: &str) -> io::Result<RawTable> {
    let Heading {
        name,
        len,
        headers,
        key,
        references,
        semicolons,
        is_blank,
    } = from.document()?;
    let columns = headers.iter().map(|_| read_cells(from));
    let columns: Vec<Cells> = columns.collect::<io::Result<_>>()?;
    require(columns.iter().all(|cells| cells.len() == len))?;
    let origin = Origin {
        semicolons,
        is_blank,
        ..Origin::new(format_args!("{place}, table {name}"))
    };
    Ok(RawTable {
        name,
        origin,
        len,
        headers,
        columns,
        key,
        references,
        ..RawTable::default()
    })
}

fn read_cells(from: &mut Reader) -> io::Result<Cells> {
    Ok(match from.value()? {
        WHOLE => Cells::Whole(from.list()?),
        REAL => Cells::Real(from.list()?),
        TIME => Cells::Time(from.list()?),
        TEXT => {
            let (codes, words) = (from.list::<u32>()?, read_words(from)?);
            require(
                codes
                    .iter()
                    .all(|&code| code == NULL || (code as usize) < words.len()),
            )?;
            Cells::Text(Text { codes, words })
        }
        _ => return Err(damaged()),
    })
}

pub(super) fn write_words(out: &mut Writer<'_>, words: &Words) -> io::Result<()> {
    out.list(words.text.as_bytes())?;
    out.list(&words.ends)
}

pub(super) fn read_words(from: &mut Reader) -> io::Result<Words> {
    let text = String::from_utf8(from.list()?).map_err(|_| damaged())?;
    let ends: Vec<usize> = from.list()?;
    require(ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end)))?;
    Ok(Words { text, ends })
}
