//! How each engine spells names, values and comments.

use crate::dialect::Dialect;
use crate::error::{Error, Result};

/// What programs write for a missing value. None has a digit.
pub(crate) const MISSING: &[&str] = &[
    "", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", ".",
];

impl Dialect {
    /// A quoted identifier.
    pub(crate) fn name(self, name: &str) -> Result<String> {
        // Spark expands `${...}` before it parses, and has no escape for it in a name.
        if name.contains('\0') || (self == Self::Spark && name.contains("${")) {
            return Err(self.cannot_hold(name));
        }
        Ok(match self {
            Self::Spark => format!("`{}`", name.replace('`', "``")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        })
    }

    /// A string literal.
    pub(crate) fn text(self, text: &str) -> Result<String> {
        if text.contains('\0') {
            return Err(self.cannot_hold(text));
        }
        let escaped = || text.replace('\\', r"\\");
        Ok(match self {
            Self::Spark => {
                let text = escaped().replace('\'', r"\047").replace("${", r"$\{");
                format!("'{text}'")
            }
            // This form means the same whatever `standard_conforming_strings` is.
            Self::Postgres if text.contains('\\') => {
                format!("E'{}'", escaped().replace('\'', "''"))
            }
            _ => format!("'{}'", text.replace('\'', "''")),
        })
    }

    fn cannot_hold(self, text: &str) -> Error {
        Error::Text {
            dialect: self,
            text: text.into(),
        }
    }

    /// `text` without the white space round it.
    pub(crate) fn trimmed(self, text: &str) -> String {
        // None is past the ideographic space.
        let spaces = ('\0'..='\u{3000}').filter(|c| c.is_whitespace());
        let escapes: String = spaces.map(|c| format!(r"\u{:04x}", c as u32)).collect();
        match self {
            // Only its JSON has escapes.
            Self::Sqlite => format!("TRIM({text},\n  '\"{escapes}\"' ->> '$')"),
            Self::Duckdb => {
                format!(r"regexp_replace({text}, '^[\s\v\x85\pZ]+|[\s\v\x85\pZ]+$', '', 'g')")
            }
            Self::Postgres => format!("BTRIM({text},\n  E'{escapes}')"),
            Self::Spark => format!("BTRIM({text},\n  '{escapes}')"),
        }
    }

    /// The type of text.
    pub(crate) fn string(self) -> &'static str {
        match self {
            Self::Spark => "STRING",
            _ => "TEXT",
        }
    }

    /// The double that is above all others.
    pub(crate) fn infinity(self) -> String {
        match self {
            Self::Sqlite => "9e999".into(),
            _ => format!("CAST('Infinity' AS {})", self.double()),
        }
    }

    /// The type of a 64-bit float.
    pub(crate) fn double(self) -> &'static str {
        match self {
            Self::Sqlite => "REAL",
            Self::Postgres => "DOUBLE PRECISION",
            Self::Duckdb | Self::Spark => "DOUBLE",
        }
    }

    /// The greatest of some values that are not null.
    pub(crate) fn greatest(self, values: &[String]) -> Option<String> {
        self.extreme("MAX", "GREATEST", values)
    }

    /// The least of some values that are not null.
    pub(crate) fn least(self, values: &[String]) -> Option<String> {
        self.extreme("MIN", "LEAST", values)
    }

    fn extreme(self, in_sqlite: &str, elsewhere: &str, values: &[String]) -> Option<String> {
        match values {
            [] => None,
            [only] => Some(only.clone()),
            _ if self == Self::Sqlite => Some(format!("{in_sqlite}({})", values.join(", "))),
            _ => Some(format!("{elsewhere}({})", values.join(", "))),
        }
    }

    /// The most columns in a result, as the engine is usually built.
    pub(crate) fn max_columns(self) -> usize {
        match self {
            Self::Sqlite => 2000,
            Self::Postgres => 1664,
            Self::Duckdb | Self::Spark => usize::MAX,
        }
    }
}

/// A literal that every engine reads as this double.
pub(crate) fn number(value: f64) -> String {
    // A long literal without an exponent is a decimal, which engines round to a double in two steps.
    let plain = value.to_string();
    if plain.len() <= 15 {
        plain
    } else {
        format!("{value:e}")
    }
}

/// `text` as comment lines that no character of it can end or extend.
pub(crate) fn comment(text: &str) -> String {
    const WIDTH: usize = 96;
    // In Spark a backslash carries a comment on to the next line, and `${...}` is expanded.
    let close = |line: &str| format!("--{line}{}\n", if line.ends_with('\\') { "." } else { "" });
    let text = text.replace("${", "$ {");
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let (mut lines, mut line) = (String::new(), String::new());
    for word in words.filter(|word| !word.is_empty()) {
        if !line.is_empty() && line.len() + word.len() > WIDTH {
            lines += &close(&std::mem::take(&mut line));
        }
        line = line + " " + word;
    }
    lines + &close(&line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_quotes() {
        let text = r"it's a\b ${x}";
        assert_eq!(Dialect::Sqlite.text(text).unwrap(), r"'it''s a\b ${x}'");
        assert_eq!(Dialect::Postgres.text(text).unwrap(), r"E'it''s a\\b ${x}'");
        assert_eq!(Dialect::Spark.text(text).unwrap(), r"'it\047s a\\b $\{x}'");
        assert_eq!(Dialect::Duckdb.name("x\"y").unwrap(), r#""x""y""#);
        assert_eq!(Dialect::Spark.name("x`y").unwrap(), "`x``y`");
        assert!(Dialect::Spark.name("${x}").is_err());
        assert!(Dialect::Sqlite.text("a\0b").is_err());
    }

    #[test]
    fn text_cannot_leave_its_comment() {
        assert_eq!(comment("a\r\nDROP ${x} b\\"), "-- a DROP $ {x} b\\.\n");
    }
}
