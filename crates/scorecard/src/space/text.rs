//! The words of a column of free text.

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashMap;
use relsep_core::Test;

use super::lists::renumber;
use crate::column::Path;

/// A word must be in this many rows to say anything of others.
const FEWEST: usize = 10;
/// The commonest words that are kept.
const MOST: usize = 2000;

pub(crate) struct Vocabulary {
    pub(crate) path: Arc<Path>,
    pub(crate) table: String,
    pub(crate) column: String,
    pub(crate) index: Index,
}

/// Many rows may share a text, so words lead to texts, and rows are only met through those.
pub(crate) struct Index {
    /// The text of each row. Nulls share the last one, which has no words.
    pub(crate) of_row: Vec<u32>,
    pub(crate) texts: usize,
    /// Each word with the texts that have it.
    pub(crate) words: Vec<(String, Vec<u32>)>,
}

impl Index {
    /// Of rows with these `codes`. Numbers are left out, as versions and ids only rise with time.
    pub(super) fn new(mut codes: Vec<u32>, names: &[String]) -> Self {
        let distinct = renumber(&mut codes);
        let mut sizes = vec![0; distinct.len() + 1];
        for code in &mut codes {
            *code = (*code).min(distinct.len() as u32);
            sizes[*code as usize] += 1;
        }
        let (mut holders, mut lower) = (HashMap::<String, Vec<u32>>::new(), String::new());
        for (text, &code) in (0..).zip(&distinct) {
            lower.clone_from(&names[code as usize]);
            lower.make_ascii_lowercase();
            let is_word =
                |word: &&str| word.len() > 2 && word.bytes().all(|c| c.is_ascii_alphabetic());
            for word in Test::words(&lower).filter(is_word) {
                let texts = holders.entry_ref(word).or_default();
                texts.extend((texts.last() != Some(&text)).then_some(text));
            }
        }
        let rows = |texts: &[u32]| {
            texts
                .iter()
                .map(|&text| sizes[text as usize])
                .sum::<usize>()
        };
        // What most rows have is grammar.
        let telling = FEWEST..=(codes.len() - sizes[distinct.len()]) / 2;
        let mut words = Vec::from_iter(
            holders
                .into_iter()
                .filter(|word| telling.contains(&rows(&word.1))),
        );
        words.sort_by_cached_key(|word| (Reverse(rows(&word.1)), word.0.clone()));
        words.truncate(MOST);
        Self {
            of_row: codes,
            texts: sizes.len(),
            words,
        }
    }
}

#[cfg(test)]
mod tests {
    use relsep_core::NULL;

    use super::*;

    #[test]
    fn a_word_counts_once_for_each_row_that_has_it() {
        let names = [
            "Red mug, red",
            "the unused",
            "blue MUG 2024",
            "the red tin",
            "the bag",
        ]
        .map(String::from);
        let counts = [(0, 6), (NULL, 30), (2, 5), (3, 9), (4, 20)];
        let codes = Vec::from_iter(counts.into_iter().flat_map(|(code, rows)| vec![code; rows]));
        let index = Index::new(codes, &names);
        let rows = |texts: &[u32]| {
            index
                .of_row
                .iter()
                .filter(|text| texts.contains(text))
                .count()
        };
        let words = Vec::from_iter(index.words.iter().map(|word| (&*word.0, rows(&word.1))));
        assert_eq!(words, [("bag", 20), ("red", 15), ("mug", 11)]);
    }
}
