//! One column as a source holds it, before its type is settled.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use relsep_core::{NEVER, NULL, Time};

use crate::value::{number, time};

/// The null of [`Cells::Whole`].
pub(crate) const NO_WHOLE: i64 = i64::MIN;

/// Past this many words a column is unlikely to repeat itself, and hashing stops paying.
const MOST_INTERNED: usize = 1 << 16;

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

/// A code for each row, and the word of each code. A long list of words may have repeats.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub(crate) codes: Vec<u32>,
    pub(crate) words: Words,
}

/// Strings, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    pub(crate) text: String,
    pub(crate) ends: Vec<usize>,
}

impl Words {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn get(&self, code: usize) -> &str {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[code]]
    }

    #[inline]
    pub(crate) fn push(&mut self, word: &str) -> u32 {
        self.text.push_str(word);
        self.ends.push(self.text.len());
        (self.ends.len() - 1) as u32
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|code| self.get(code))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Words {
    fn from_iter<I: IntoIterator<Item = S>>(all: I) -> Self {
        let mut words = Self::default();
        all.into_iter()
            .for_each(|word| _ = words.push(word.as_ref()));
        words
    }
}

impl Text {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> Option<&str> {
        let code = self.codes[row];
        (code != NULL).then(|| self.words.get(code as usize))
    }

    /// For each row, the entry of `by_word` for its word.
    pub(crate) fn spread<T: Copy>(&self, by_word: &[T], null: T) -> Vec<T> {
        let entry = |&code: &u32| by_word.get(code as usize).copied().unwrap_or(null);
        self.codes.iter().map(entry).collect()
    }

    /// The first row with the word of that code.
    pub(crate) fn first_row(&self, code: usize) -> usize {
        let found = self.codes.iter().position(|&c| c as usize == code);
        found.unwrap_or(0)
    }

    /// The number of different words.
    pub(crate) fn distinct(&self) -> usize {
        if self.words.len() < MOST_INTERNED {
            return self.words.len();
        }
        let hasher = DefaultHashBuilder::default();
        let mut hashes: Vec<u64> = self.words.iter().map(|w| hasher.hash_one(w)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.len()
    }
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
        (0..self.len()).filter(|&row| !self.is_null(row)).count()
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
            _ => Cow::Owned(Interner::default().respell(self)),
        }
    }
}

/// Finds the code of a word that a [`Text`] already has.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    codes: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    /// Adds a row with that word.
    #[inline]
    pub(crate) fn push(&mut self, text: &mut Text, word: Option<&str>) {
        let code = word.map_or(NULL, |word| self.code(&mut text.words, word));
        text.codes.push(code);
    }

    #[inline]
    fn code(&mut self, words: &mut Words, word: &str) -> u32 {
        if words.len() >= MOST_INTERNED {
            let last = words.len() - 1;
            if words.get(last) == word {
                return last as u32;
            }
            return words.push(word);
        }
        let hash = self.hasher.hash_one(word);
        if let Some(&code) = self.codes.find(hash, |&c| words.get(c as usize) == word) {
            return code;
        }
        let code = words.push(word);
        let rehash = |&code: &u32| self.hasher.hash_one(words.get(code as usize));
        self.codes.insert_unique(hash, code, rehash);
        code
    }

    fn respell(&mut self, cells: &Cells) -> Text {
        let mut text = Text::default();
        for row in 0..cells.len() {
            match cells {
                Cells::Whole(all) if row > 0 && all[row] == all[row - 1] => {
                    text.codes.push(text.codes[row - 1]);
                }
                _ => self.push(&mut text, cells.spelled(row).as_deref()),
            }
        }
        text
    }
}

/// Collects [`Cells`], widening their form when a value needs it.
#[derive(Debug, Default)]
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
    #[inline]
    pub(crate) fn push_text(&mut self, cell: &str) {
        let cell = trimmed(cell);
        if cell.is_empty() {
            return self.push_null();
        }
        match &mut self.cells {
            Cells::Text(text) => return self.interner.push(text, Some(cell)),
            Cells::Whole(cells) => {
                if let Some(whole) = number::integer(cell) {
                    return cells.push(whole);
                }
            }
            _ => {}
        }
        let mut text = self.interner.respell(&self.cells);
        self.interner.push(&mut text, Some(cell));
        self.cells = Cells::Text(text);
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
            _ if real.is_infinite() => self.push_text(&real.to_string()),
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

    #[test]
    fn words_are_counted_once_when_interning_has_stopped() {
        let mut builder = CellsBuilder::default();
        (0..150_000).for_each(|i| builder.push_text(&format!("w{}", i % 70_000)));
        assert_eq!(builder.finish().to_text().distinct(), 70_000);
    }
}
