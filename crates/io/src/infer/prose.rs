//! Tells free text from the names, addresses and ids that also differ from row to row.

use crate::names;
use crate::raw::Text;

/// Last words of the names of columns that hold prose, however it is written.
const PROSE: &[&str] = &[
    "body",
    "comment",
    "comments",
    "description",
    "message",
    "note",
    "notes",
    "review",
    "subject",
    "summary",
    "text",
];
/// Words in the names of columns that say who or where someone is.
const NAMING: &[&str] = &["addr", "address", "name", "names", "street", "url"];

/// Whether a column of varied values holds sentences or phrases.
pub(super) fn is_prose(name: &str, text: &Text) -> bool {
    let (all, values) = (
        text.words.iter().flat_map(str::split_whitespace),
        text.words.len(),
    );
    if names::ends_with(name, PROSE) {
        return all.take(2 * values).count() == 2 * values;
    }
    let (mut words, mut small, mut mails) = (0, 0, 0);
    for word in all {
        words += 1;
        small += usize::from(word.starts_with(char::is_lowercase));
        mails += usize::from(word.bytes().any(|byte| byte == b'@'));
    }
    // The words of names and addresses begin with capitals or digits.
    !names::mentions(name, NAMING)
        && words >= 4 * values
        && 2 * small >= words
        && 10 * mails < words
}
