//! How the cells of each PostgreSQL type are selected, read and compared.

use relsep_core::Time;

use crate::source::engine::Value;
use crate::value::{number, time};

/// 0001-01-01 and 9999-12-31, which stand for all times beyond them.
const EARLIEST: Time = -62_135_596_800_000;
const LATEST: Time = 253_402_214_400_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Whole,
    Number,
    Money,
    Time,
    /// A time in a key, where microseconds tell rows apart.
    TimeKey,
    Truth,
    Bytes,
    Uuid,
    Text,
}

impl Type {
    pub(super) fn named(name: &str, is_key: bool) -> Self {
        match name {
            "int2" | "int4" | "int8" => Self::Whole,
            "float4" | "float8" | "numeric" => Self::Number,
            "money" => Self::Money,
            "timestamp" | "timestamptz" if is_key => Self::TimeKey,
            "date" | "timestamp" | "timestamptz" => Self::Time,
            "bool" => Self::Truth,
            "bytea" => Self::Bytes,
            "uuid" => Self::Uuid,
            _ => Self::Text,
        }
    }

    pub(super) fn selected(self, column: &str) -> String {
        match self {
            Self::Truth => format!("{column}::text"),
            Self::Money => format!("{column}::numeric"),
            Self::Bytes => {
                format!("CASE WHEN length({column}) <= 32 THEN upper(encode({column}, 'hex')) END")
            }
            _ => column.into(),
        }
    }

    pub(super) fn read(self, text: &str) -> Value<'_> {
        let is_whole = || text.bytes().all(|b| b.is_ascii_digit() || b == b'-');
        let in_utc = || text.trim_end_matches("+00");
        match self {
            // Longer whole numbers stay text, where they lose no digit.
            Self::Whole | Self::Number if is_whole() => {
                number::integer(text).map_or(Value::Text(text), Value::Whole)
            }
            Self::Number | Self::Money => text.parse().map_or(Value::Text(text), Value::Real),
            Self::Time | Self::TimeKey if text == "-infinity" || text.ends_with("BC") => {
                Value::Time(EARLIEST)
            }
            Self::Time | Self::TimeKey if text.find('-') != Some("2024".len()) => {
                Value::Time(LATEST)
            }
            Self::TimeKey if in_utc().len() > "2024-01-01 00:00:00.123".len() => {
                Value::Text(in_utc())
            }
            Self::Time | Self::TimeKey => {
                time::parse(text, false).map_or(Value::Text(text), Value::Time)
            }
            _ => Value::Text(text),
        }
    }

    /// A test that `column` holds one of `values`: in its own type, so that its index serves.
    pub(super) fn test(self, column: &str, values: &[&str]) -> String {
        let is_uuid = |value: &str| {
            let fits = |(at, c): (usize, char)| match at {
                8 | 13 | 18 | 23 => c == '-',
                _ => c.is_ascii_hexdigit(),
            };
            value.len() == 36 && value.char_indices().all(fits)
        };
        let (name, fits): (_, &dyn Fn(&str) -> bool) = match self {
            Self::Whole => ("int8", &|value| number::integer(value).is_some()),
            Self::Number | Self::Money => ("numeric", &|value| value.parse::<f64>().is_ok()),
            Self::Uuid => ("uuid", &is_uuid),
            Self::Text | Self::Bytes => ("text", &|_| true),
            Self::Time | Self::TimeKey | Self::Truth => return "true".into(),
        };
        let item =
            |value: &&str| format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""));
        let items = values.iter().filter(|value| fits(value)).map(item);
        let list = Vec::from_iter(items).join(",").replace('\'', "''");
        let cast = if self == Self::Text { "::text" } else { "" };
        let column = self.selected(column);
        format!("{column}{cast} IN (SELECT unnest('{{{list}}}'::{name}[]))")
    }
}
