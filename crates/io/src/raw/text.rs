//! A column of text, in which a word that comes again is mostly stored once.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};
use relsep_core::NULL;

/// Up to this many words of a column all differ.
const ALL_DISTINCT: usize = 1 << 12;
/// Past this many words a column is unlikely to repeat itself, and hashing stops paying.
const MOST_INTERNED: usize = 1 << 16;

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
    fn range(&self, code: usize) -> Range<usize> {
        let start = if code == 0 { 0 } else { self.ends[code - 1] };
        start..self.ends[code]
    }

    #[inline]
    pub(crate) fn get(&self, code: usize) -> &str {
        &self.text[self.range(code)]
    }

    #[inline]
    fn is(&self, code: usize, word: &str) -> bool {
        self.text.as_bytes()[self.range(code)] == *word.as_bytes()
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
        match self.words.len() {
            len @ ..=ALL_DISTINCT => len,
            _ => HashSet::<&str>::from_iter(self.words.iter()).len(),
        }
    }
}

/// Finds the code of a word that a [`Text`] already has.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    /// Each code with the hash of its word, so that growing the table reads no word.
    codes: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    /// Adds a row with that word.
    #[inline]
    pub(crate) fn push(&mut self, text: &mut Text, word: Option<&str>) {
        let code = match word {
            Some(word) => self.code(text, word),
            None => NULL,
        };
        text.codes.push(code);
    }

    #[inline]
    fn code(&mut self, Text { codes, words }: &mut Text, word: &str) -> u32 {
        // Parsing a number or time twice costs no more than looking it up.
        let is_measure = || word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        let len = words.len();
        if len >= MOST_INTERNED || (len >= ALL_DISTINCT && 2 * len > codes.len() && is_measure()) {
            return match words.is(len - 1, word) {
                true => len as u32 - 1,
                false => words.push(word),
            };
        }
        let mut hasher = self.hasher.build_hasher();
        hasher.write(word.as_bytes());
        let hash = hasher.finish() as u32;
        let doubled = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_it = |&(code, _): &(u32, u32)| words.is(code as usize, word);
        if let Some(&(code, _)) = self.codes.find(doubled(hash), is_it) {
            return code;
        }
        let code = words.push(word);
        self.codes
            .insert_unique(doubled(hash), (code, hash), |&(_, hash)| doubled(hash));
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost_when_interning_stops() {
        for (prefix, distinct) in [("w", 70_000), ("", 5000), ("", 100)] {
            let word = |row: usize| format!("{prefix}{}", row % distinct);
            let (mut text, mut interner) = (Text::default(), Interner::default());
            (0..150_000).for_each(|row| interner.push(&mut text, Some(&word(row))));
            assert!((0..150_000).all(|row| text.get(row) == Some(&word(row))));
            assert_eq!(text.distinct(), distinct);
        }
    }
}
