//! A cell of any type as the text that relsep's reader would get from it.

use crate::Dialect::{self, Duckdb, Postgres, Spark, Sqlite};

/// The cell as the engine prints it.
pub(super) fn untrimmed(raw: &str, dialect: Dialect) -> String {
    exact(&cast(raw, dialect), dialect)
}

/// The same, trimmed.
pub(super) fn printed(raw: &str, dialect: Dialect) -> String {
    match dialect {
        Sqlite => dialect.trimmed(raw),
        _ => exact(&dialect.trimmed(&cast(raw, dialect)), dialect),
    }
}

/// The same with dates in ISO 8601, whatever the session's style.
pub(super) fn with_iso_dates(raw: &str, dialect: Dialect) -> String {
    match dialect {
        Postgres => exact(&dialect.trimmed(&json(raw)), dialect),
        _ => printed(raw, dialect),
    }
}

/// The one spelling of a key or category: times in UTC and as dates at midnight, bytes in
/// hexadecimal, and numbers with no zeros at the end.
pub(super) fn canonical(raw: &str, dialect: Dialect) -> String {
    let text = cast(raw, dialect);
    let replace = |text: &str, pattern: &str| replaced(text, pattern, dialect);
    let short = |text: &str| {
        replace(
            &replace(text, "([.][0-9]*?)0+$"),
            "(?:[ T]00:00:00)?[.]?()$",
        )
    };
    let cases = match dialect {
        Sqlite => format!(
            "CASE typeof({raw}) WHEN 'blob' THEN hex({raw})\n  \
             WHEN 'real' THEN IIF({raw} = CAST({raw} AS INTEGER), CAST({raw} AS INTEGER), {raw})\n  \
             ELSE {raw} END"
        ),
        Duckdb => {
            let bytes = format!("CAST({text} AS BLOB)");
            let utc = format!("make_timestamp(epoch_us(CAST({text} AS TIMESTAMPTZ)))");
            format!(
                "CASE WHEN typeof({raw}) = 'TIMESTAMP WITH TIME ZONE'\n  THEN {}\n  \
                 WHEN regexp_matches(typeof({raw}), '^(TIMESTAMP|DECIMAL|DOUBLE|FLOAT)')\n  THEN {}\n  \
                 WHEN typeof({raw}) = 'BLOB'\n  \
                 THEN IF(regexp_matches(TRY(decode({bytes})), '{WORDS}'), TRY(decode({bytes})), hex({bytes}))\n  \
                 ELSE {text} END",
                replace(&cast(&utc, dialect), " 00:00:00()$"),
                short(&text),
            )
        }
        Postgres => {
            let date = |time: &str| format!("REPLACE({}, 'T', ' ')", replace(time, "T00:00:00()$"));
            let utc = format!("CAST({} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'", json(raw));
            // `COALESCE` gives the base type of a domain.
            format!(
                "CASE pg_typeof(COALESCE({raw}, NULL))\n  \
                 WHEN CAST('timestamptz' AS regtype) THEN {}\n  \
                 WHEN CAST('timestamp' AS regtype) THEN {}\n  \
                 WHEN CAST('bytea' AS regtype) THEN UPPER(ENCODE(CAST({text} AS BYTEA), 'hex'))\n  \
                 WHEN CAST('numeric' AS regtype) THEN CAST(trim_scale(CAST({text} AS NUMERIC)) AS TEXT)\n  \
                 ELSE {} END",
                date(&json(&utc)),
                date(&json(raw)),
                json(raw),
            )
        }
        Spark => {
            let utc = format!(
                "get_json_object(to_json(named_struct('v', {raw}),\n    \
                 map('timeZone', 'UTC', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')), '$.v')"
            );
            // Spark prints doubles from ten million on with an exponent, and a decimal zero too.
            format!(
                "CASE WHEN typeof({raw}) = 'timestamp'\n  THEN {}\n  \
                 WHEN typeof({raw}) RLIKE '^(timestamp|decimal|double|float)'\n  \
                 THEN COALESCE(CAST(TRY_CAST({text} AS DECIMAL(38, 0)) AS STRING)\n    \
                 || IF(TRY_CAST({text} AS DOUBLE) % 1 = 0 AND {text} LIKE '%E%', '', NULL),\n    {})\n  \
                 WHEN typeof({raw}) = 'binary' AND NOT {text} RLIKE '{}' THEN hex({text})\n  \
                 ELSE {text} END",
                short(&utc),
                short(&text),
                WORDS.replace('\\', r"\\"),
            )
        }
    };
    exact(&dialect.trimmed(&cases), dialect)
}

/// Bytes that are read as text: not only white space, and with no control or broken character.
const WORDS: &str = r"^\s*[^\s\p{Cc}\x{FFFD}]([^\p{Cc}\x{FFFD}]|[\t\n\r])*$";

/// Whether the engine holds the cell as text.
pub(super) fn is_text(raw: &str, dialect: Dialect) -> String {
    match dialect {
        Sqlite => format!("typeof({raw}) = 'text'"),
        Duckdb => format!("regexp_matches(typeof({raw}), '^(VARCHAR|ENUM)')"),
        Postgres => format!("json_typeof(to_json({raw})) = 'string'"),
        Spark => format!("typeof({raw}) LIKE 'string%'"),
    }
}

/// The text with what `pattern` matches cut down to its first group.
pub(super) fn replaced(text: &str, pattern: &str, dialect: Dialect) -> String {
    let group = match dialect {
        Spark => "'$1'",
        Postgres => r"E'\\1'",
        _ => r"'\1'",
    };
    format!("regexp_replace({text}, '{pattern}', {group})")
}

fn cast(value: &str, dialect: Dialect) -> String {
    format!("CAST({value} AS {})", dialect.string())
}

/// Unlike a cast, this spells dates the same under every `DateStyle`, and adds no mask to an address.
fn json(value: &str) -> String {
    format!("to_json({value}) #>> '{{}}'")
}

/// Text that is compared letter by letter, whatever the collation of its column.
fn exact(text: &str, dialect: Dialect) -> String {
    match dialect {
        Postgres | Duckdb => format!("{text} COLLATE \"C\""),
        // A function in SQLite and a cast in Spark have dropped it.
        Sqlite | Spark => text.into(),
    }
}
