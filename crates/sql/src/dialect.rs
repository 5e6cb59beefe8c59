//! The engines that SQL is written for.

use std::fmt;

/// An SQL engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// SQLite.
    #[default]
    Sqlite,
    /// DuckDB.
    Duckdb,
    /// PostgreSQL.
    Postgres,
    /// Spark, with ANSI mode on or off.
    Spark,
}

impl Dialect {
    /// Whether it finds any total over a sliding frame without going through the frame's rows.
    /// PostgreSQL and Spark go through them for each row, which is quadratic in a hub.
    pub(crate) fn slides(self) -> bool {
        self == Self::Duckdb
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sqlite => "SQLite",
            Self::Duckdb => "DuckDB",
            Self::Postgres => "PostgreSQL",
            Self::Spark => "Spark",
        })
    }
}
