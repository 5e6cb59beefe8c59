//! The fields of all rows, in the order in which they first come.
//!
//! The library's own inference sorts them by name, rounds large integers and refuses `NaN`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{ArrayRef, NullArray};
use arrow_json::reader::{ArrayDecoder, DecoderContext, DecoderFactory, Tape, TapeElement};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields};
use indexmap::IndexMap;

use crate::error::quoted;
use crate::limits;

/// A decoder that makes no arrays, and only notes what it sees.
#[derive(Clone, Debug, Default)]
pub(super) struct Survey(Arc<Mutex<Found>>);

#[derive(Debug, Default)]
pub(super) struct Found {
    root: Seen,
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// The first row that cannot be read, and why.
    pub(super) fault: Option<(usize, String)>,
}

/// The kinds of value that one field has had.
#[derive(Debug, Default)]
struct Seen {
    whole: bool,
    real: bool,
    text: bool,
    list: bool,
    fields: IndexMap<String, Seen, hashbrown::DefaultHashBuilder>,
    /// The last row with this field, counted from 1.
    row: usize,
}

impl Survey {
    pub(super) fn found(&self) -> MutexGuard<'_, Found> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl DecoderFactory for Survey {
    fn make_default_decoder(
        &self,
        _: &DecoderContext,
        _: &FieldRef,
        _: bool,
    ) -> Result<Option<Box<dyn ArrayDecoder>>, ArrowError> {
        Ok(Some(Box::new(self.clone())))
    }
}

impl ArrayDecoder for Survey {
    fn decode(&mut self, tape: &Tape<'_>, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
        let found = &mut *self.found();
        for &at in rows {
            found.rows += 1;
            let noted = match tape.get(at) {
                TapeElement::StartObject(_) => {
                    (found.root).note(tape, at, (found.rows, 0), &mut found.columns)
                }
                _ => Err(r#"each row must be an object, such as {"id": 1}"#.into()),
            };
            if let Err(cause) = noted {
                found.fault = Some((found.rows - 1, cause));
                break;
            }
        }
        Ok(Arc::new(NullArray::new(rows.len())))
    }
}

impl Found {
    pub(super) fn fields(&self) -> Fields {
        self.root.fields()
    }
}

impl Seen {
    /// Notes the value at that place on the tape, and gives the place after it.
    fn note(
        &mut self,
        tape: &Tape<'_>,
        at: u32,
        (row, depth): (usize, usize),
        columns: &mut usize,
    ) -> Result<u32, String> {
        match tape.get(at) {
            TapeElement::StartObject(_) if depth >= limits::NESTING => {
                return Err(limits::passed(limits::NESTING, "levels of fields"));
            }
            TapeElement::StartObject(end) => {
                let mut at = at + 1;
                while let TapeElement::String(key) = tape.get(at) {
                    let key = tape.get_string(key);
                    let position = self.fields.get_index_of(key).unwrap_or_else(|| {
                        *columns += 1;
                        self.fields.insert_full(key.into(), Self::default()).0
                    });
                    let field = &mut self.fields[position];
                    if *columns > limits::COLUMNS {
                        return Err(limits::passed(limits::COLUMNS, "columns"));
                    } else if std::mem::replace(&mut field.row, row) == row {
                        return Err(format!("the field {} comes twice", quoted(key)));
                    }
                    at = field.note(tape, at + 1, (row, depth + 1), columns)?;
                }
                return Ok(end + 1);
            }
            TapeElement::StartList(end) => {
                self.list = true;
                return Ok(end + 1);
            }
            TapeElement::Number(digits) => {
                let digits = tape.get_string(digits);
                match digits
                    .trim_start_matches('-')
                    .bytes()
                    .all(|b| b.is_ascii_digit())
                {
                    true => self.whole = true,
                    false if digits.parse::<f64>().is_ok() => self.real = true,
                    false => return Err(format!("{} is not a number", quoted(digits))),
                }
            }
            TapeElement::Null => {}
            _ => self.text = true,
        }
        Ok(at + 1)
    }

    fn fields(&self) -> Fields {
        let field = |(name, seen): (&String, &Self)| Field::new(name, seen.kind(), true);
        self.fields.iter().map(field).collect()
    }

    fn kind(&self) -> DataType {
        let is_object = !self.fields.is_empty();
        if self.list || (is_object && (self.whole || self.real || self.text)) {
            DataType::new_list(DataType::Null, true)
        } else if is_object {
            DataType::Struct(self.fields())
        } else if self.real && !self.text {
            DataType::Float64
        } else {
            // As text, an integer keeps every digit.
            DataType::Utf8View
        }
    }
}
