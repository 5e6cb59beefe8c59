//! Words that differ only in letter case.

use hashbrown::HashMap;
use relsep_core::Column;

/// A spelling of a code is common if it has one in this many of that code's rows.
const COMMON: u64 = 10;

/// For each of some different words with their rows, the position of the one that it is read as:
/// the commonest that differs from it only in letter case.
pub(crate) fn merged(words: &[(&str, u32)]) -> Vec<usize> {
    let mut alike: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, (word, _)) in words.iter().enumerate() {
        alike.entry(Column::caseless(word)).or_default().push(at);
    }
    let mut read_as: Vec<usize> = (0..words.len()).collect();
    for (form, group) in alike.iter().filter(|(_, group)| group.len() > 1) {
        let rows = || group.iter().map(|&at| u64::from(words[at].1));
        let total: u64 = rows().sum();
        if is_code(form) && rows().filter(|rows| COMMON * rows >= total).count() > 1 {
            continue;
        }
        let commonest = group.iter().max_by_key(|&&at| (words[at].1, words[at].0));
        for &at in group {
            read_as[at] = commonest.copied().unwrap_or(at);
        }
    }
    read_as
}

/// Case has meaning in symbols such as `Co` and `CO`, which have no three letters in a row.
fn is_code(form: &str) -> bool {
    let mut runs = form.split(|c: char| !c.is_alphabetic());
    form != "no" && runs.all(|run| run.chars().count() < 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_merge_and_common_codes_do_not() {
        assert_eq!(merged(&[("Été", 5), ("ÉTÉ", 9), ("x", 1)]), [1, 1, 2]);
        assert_eq!(merged(&[("Co", 50), ("CO", 20), ("co", 1)]), [0, 1, 2]);
        assert_eq!(merged(&[("NY", 50), ("ny", 2)]), [0, 0]);
    }
}
