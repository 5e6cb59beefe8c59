//! Tests a text for words, which are runs of ASCII letters and digits in any letter case.

use crate::Dialect::{self, Duckdb, Postgres, Spark, Sqlite};
use crate::error::Result;

/// Whether the text `value` has any of the `words`, which hold lower-case letters and digits alone.
pub(crate) fn mentions(value: &str, words: &[String], dialect: Dialect) -> Result<String> {
    // Outside SQLite, ignoring case would also take the Kelvin sign for a `k`.
    let either_case = |letter: char| match letter.to_ascii_uppercase() {
        upper if upper == letter => letter.to_string(),
        upper => format!("[{letter}{upper}]"),
    };
    let any = words
        .iter()
        .map(|word| String::from_iter(word.chars().map(either_case)));
    let any = Vec::from_iter(any).join("|");
    let pattern = dialect.text(&format!("(^|[^a-zA-Z0-9])({any})([^a-zA-Z0-9]|$)"))?;
    Ok(match dialect {
        Sqlite => {
            let has =
                |word| format!("' ' || LOWER({value}) || ' ' GLOB '*[^a-z0-9]{word}[^a-z0-9]*'");
            format!("({})", Vec::from_iter(words.iter().map(has)).join(" OR "))
        }
        Duckdb => format!("regexp_matches({value}, {pattern})"),
        Postgres => format!("{value} ~ {pattern}"),
        Spark => format!("{value} RLIKE {pattern}"),
    })
}
