//! One column as a source holds it, before its type is settled.

use std::borrow::Cow;

use relsep_core::{NEVER, NULL, Time};

use super::{Interner, Text};
use crate::value::number::{self, NO_WHOLE};
use crate::value::time;

/// The cells of a column, in the narrowest form that loses nothing.
#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// Integers, written in the one usual way.
    Whole(Vec<i64>),
    /// Numbers from a typed source; NaN is null.
    Real(Vec<f64>),
    /// Instants from a typed source.
    Time(Vec<Time>),
    Text(Text),
}

impl Default for Cells {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

impl Cells {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Whole(cells) | Self::Time(cells) => cells.len(),
            Self::Real(cells) => cells.len(),
            Self::Text(text) => text.codes.len(),
        }
    }

    #[inline]
    pub(crate) fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Whole(cells) => cells[row] == NO_WHOLE,
            Self::Real(cells) => cells[row].is_nan(),
            Self::Time(cells) => cells[row] == NEVER,
            Self::Text(text) => text.codes[row] == NULL,
        }
    }

    /// The number of cells that are not null.
    pub(crate) fn filled(&self) -> usize {
        match self {
            Self::Whole(cells) => cells.iter().filter(|&&cell| cell != NO_WHOLE).count(),
            Self::Text(text) => text.codes.iter().filter(|&&code| code != NULL).count(),
            _ => (0..self.len()).filter(|&row| !self.is_null(row)).count(),
        }
    }

    /// The cell as a clean text file would have it.
    pub(crate) fn spelled(&self, row: usize) -> Option<Cow<'_, str>> {
        (!self.is_null(row)).then(|| match self {
            Self::Whole(cells) => cells[row].to_string().into(),
            Self::Real(cells) => (cells[row] + 0.0).to_string().into(),
            Self::Time(cells) => time::spelled(cells[row]).into(),
            Self::Text(text) => text.get(row).unwrap_or_default().into(),
        })
    }

    /// All cells as a clean text file would have them.
    pub(crate) fn to_text(&self) -> Cow<'_, Text> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            _ => Cow::Owned(self.respell(&mut Interner::default())),
        }
    }

    fn respell(&self, interner: &mut Interner) -> Text {
        let mut text = Text::default();
        // Small whole numbers, such as codes, are spelled once each.
        let mut small = [NULL; 1024];
        for row in 0..self.len() {
            let known = match self {
                Self::Whole(all) => usize::try_from(all[row])
                    .ok()
                    .and_then(|n| small.get_mut(n)),
                _ => None,
            };
            match known {
                Some(&mut code) if code != NULL => text.codes.push(code),
                _ => {
                    interner.push(&mut text, self.spelled(row).as_deref());
                    known.into_iter().for_each(|code| *code = text.codes[row]);
                }
            }
        }
        text
    }
}

/// Collects [`Cells`], widening their form when a value needs it.
#[derive(Debug, Default)]
// Threads fill neighbouring builders, which must not share a cache line.
#[repr(align(128))]
pub(crate) struct CellsBuilder {
    cells: Cells,
    interner: Interner,
}

impl CellsBuilder {
    pub(crate) fn push_null(&mut self) {
        match &mut self.cells {
            Cells::Whole(cells) => cells.push(NO_WHOLE),
            Cells::Real(cells) => cells.push(f64::NAN),
            Cells::Time(cells) => cells.push(NEVER),
            Cells::Text(text) => text.codes.push(NULL),
        }
    }

    /// Adds text, trimmed. Empty text is null.
    #[inline(always)]
    pub(crate) fn push_text(&mut self, cell: &str) {
        if let Cells::Whole(cells) = &mut self.cells
            && let Some(whole) = number::integer(cell)
        {
            return cells.push(whole);
        }
        match (&mut self.cells, trimmed(cell)) {
            (_, "") => self.push_null(),
            (Cells::Text(text), word) => self.interner.push(text, Some(word)),
            (_, word) => self.push_unusual(word),
        }
    }

    /// A whole number that had spaces round it, or else the first cell that needs to be text.
    fn push_unusual(&mut self, word: &str) {
        if let (Cells::Whole(cells), Some(whole)) = (&mut self.cells, number::integer(word)) {
            return cells.push(whole);
        }
        let mut text = self.cells.respell(&mut self.interner);
        self.interner.push(&mut text, Some(word));
        self.cells = Cells::Text(text);
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// Adds nulls up to that length.
    pub(crate) fn pad(&mut self, len: usize) {
        (self.len()..len).for_each(|_| self.push_null());
    }

    /// Adds the first `len` cells of another column.
    pub(crate) fn extend(&mut self, cells: &Cells, len: usize) {
        (0..len).for_each(|row| self.push_cell(cells, row));
    }

    #[inline]
    pub(crate) fn push_cell(&mut self, cells: &Cells, row: usize) {
        match cells {
            _ if cells.is_null(row) => self.push_null(),
            Cells::Whole(all) => self.push_whole(all[row]),
            Cells::Real(all) => self.push_real(all[row]),
            Cells::Time(all) => self.push_time(all[row]),
            Cells::Text(text) => self.push_text(text.get(row).unwrap_or_default()),
        }
    }

    pub(crate) fn finish(self) -> Cells {
        self.cells
    }
}

/// Only sources with types of their own have these values.
impl CellsBuilder {
    pub(crate) fn push_whole(&mut self, whole: i64) {
        match &mut self.cells {
            Cells::Whole(cells) if whole != NO_WHOLE => cells.push(whole),
            Cells::Real(cells) if fits_real(whole) => cells.push(whole as f64),
            _ => self.push_text(&whole.to_string()),
        }
    }

    pub(crate) fn push_real(&mut self, real: f64) {
        let is_whole = real.fract() == 0.0 && fits_real(real as i64);
        match &mut self.cells {
            _ if real.is_nan() => self.push_null(),
            Cells::Real(cells) => cells.push(real),
            Cells::Whole(cells) if is_whole => cells.push(real as i64),
            Cells::Whole(cells) if cells.iter().all(|&c| c == NO_WHOLE || fits_real(c)) => {
                let mut reals = number::from_wholes(std::mem::take(cells));
                reals.push(real);
                self.cells = Cells::Real(reals);
            }
            _ => self.push_text(&real.to_string()),
        }
    }

    /// Adds binary data: in hexadecimal if it is short enough to be a key, and else as null.
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        match bytes.len() {
            0..=32 => self.push_text(&bytes.iter().map(|b| format!("{b:02X}")).collect::<String>()),
            _ => self.push_null(),
        }
    }

    pub(crate) fn push_time(&mut self, time: Time) {
        match &mut self.cells {
            Cells::Time(cells) => cells.push(time),
            Cells::Whole(cells) if cells.iter().all(|&cell| cell == NO_WHOLE) => {
                let mut times = vec![NEVER; cells.len()];
                times.push(time);
                self.cells = Cells::Time(times);
            }
            _ => self.push_text(&time::spelled(time)),
        }
    }
}

fn fits_real(whole: i64) -> bool {
    whole.unsigned_abs() <= 1 << 53
}

/// `str::trim`, with a short cut for the usual cell that needs none.
#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [only] if only.is_ascii_graphic() => cell,
        _ => cell.trim(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_keeps_every_spelling() {
        let given = ["7", "", "7", "-12", "007", "1.50", "x"];
        let mut builder = CellsBuilder::default();
        given.iter().for_each(|cell| builder.push_text(cell));
        let cells = builder.finish();
        let spelled = |row| cells.spelled(row).unwrap_or_default().into_owned();
        assert_eq!((0..7).map(spelled).collect::<Vec<_>>(), given);
    }
}
