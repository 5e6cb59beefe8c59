//! JSON Lines, or an array of objects: one pass finds the fields, and another reads them.

mod feed;
mod survey;

use std::fs::File;
use std::iter;
use std::path::Path;
use std::sync::Arc;

use arrow_json::ReaderBuilder;
use arrow_schema::{DataType, Field, Schema};

use self::feed::Feed;
use self::survey::Survey;
use crate::error::{Error, Result};
use crate::limits;
use crate::raw::RawTable;
use crate::source::Wanted;
use crate::source::stream::Stream;
use crate::text::{self, Encoding};

pub(in crate::source) fn read(
    path: &Path,
    file: &File,
    name: &str,
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let bytes = match file.metadata() {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        _ => return Err(Error::file(path, "JSON cannot be read from a pipe")),
    };
    let (fields, origin) = text::read_with(path, file, encoding, |text| {
        let survey = Survey::default();
        let reader = ReaderBuilder::new_with_field(Field::new("", DataType::Null, true));
        let reader = reader.with_decoder_factory(Arc::new(survey.clone()));
        let mut feed = Feed::new(path, text, reader)?;
        while feed.batch()?.is_some() {
            let found = survey.found();
            if let Some((row, cause)) = &found.fault {
                let place = format_args!("{}, {}", path.display(), feed.origin.row(*row));
                return Err(Error::at(place, cause));
            }
            let checked = limits::check_cells(found.rows, found.columns, bytes);
            checked.map_err(|cause| Error::file(path, cause))?;
        }
        Ok((survey.found().fields(), feed.origin))
    })?;
    let table = RawTable {
        origin,
        ..RawTable::empty(name, "")
    };
    if fields.is_empty() {
        return Ok(table);
    }
    text::read_with(path, file, encoding, |text| {
        // The only conflicts are in lists, which are left out.
        let reader = ReaderBuilder::new(Schema::new(fields.clone()).into())
            .with_coerce_primitive(true)
            .with_ignore_type_conflicts(true);
        let mut feed = Feed::new(path, text, reader)?;
        let batches = iter::from_fn(|| feed.batch().transpose());
        stream.attempt(path, |stream| {
            super::read(table.clone(), &fields, batches, wanted, stream)
        })
    })
}
