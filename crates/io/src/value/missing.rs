//! The words for a missing value.

/// Whether the word is one that programs write for a missing number or date.
#[inline]
pub(crate) fn is_missing(word: &str) -> bool {
    const MISSING: [&str; 13] = [
        "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", ".",
    ];
    word.len() <= 4
        && !word.starts_with(|c: char| c.is_ascii_digit())
        && MISSING.iter().any(|null| word.eq_ignore_ascii_case(null))
}
