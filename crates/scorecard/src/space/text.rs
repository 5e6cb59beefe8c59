//! The words of a column of free text.

use std::sync::Arc;

use hashbrown::HashMap;
use relsep_core::{NULL, Test};

use crate::column::Path;

/// A word must be in this many rows to say anything of others.
const FEWEST: usize = 10;
/// The commonest words that are kept.
const MOST: usize = 2000;

pub(crate) struct Vocabulary {
    pub(crate) path: Arc<Path>,
    pub(crate) table: String,
    pub(crate) column: String,
    /// Each word with the rows that have it.
    pub(crate) words: Vec<(String, Vec<u32>)>,
}

/// The words of rows with these `codes`. Numbers are left out, as versions and ids only rise with time.
pub(super) fn words(codes: impl Iterator<Item = u32>, texts: &[String]) -> Vec<(String, Vec<u32>)> {
    let (mut rows, mut lower, mut len) = (HashMap::<String, Vec<u32>>::new(), String::new(), 0);
    for (row, code) in (0..).zip(codes).filter(|cell| cell.1 != NULL) {
        len += 1;
        lower.clone_from(&texts[code as usize]);
        lower.make_ascii_lowercase();
        for word in Test::words(&lower)
            .filter(|word| word.len() > 2 && word.bytes().all(|c| c.is_ascii_alphabetic()))
        {
            let rows = rows.entry_ref(word).or_default();
            rows.extend((rows.last() != Some(&row)).then_some(row));
        }
    }
    // What most texts have is grammar.
    let mut words = Vec::from_iter(
        rows.into_iter()
            .filter(|word| (FEWEST..=len / 2).contains(&word.1.len())),
    );
    words.sort_unstable_by(|a, b| b.1.len().cmp(&a.1.len()).then(a.0.cmp(&b.0)));
    words.truncate(MOST);
    words
}
