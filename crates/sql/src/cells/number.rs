//! Reads a cell as a double.

use relsep_core::Spelling;

use super::cell::Cell;
use super::text;
use crate::Dialect;
use crate::Dialect::{Duckdb, Postgres, Spark, Sqlite};
use crate::error::Result;
use crate::spelling::MISSING;

const NUMBER: &str =
    "[+-]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?|[iI][nN][fF](inity|INITY)?)";

/// A cell of a numeric type. A 32-bit float stands for its shortest numeral, and NaN for null.
pub(super) fn typed(raw: &str, dialect: Dialect) -> String {
    let (double, string) = (dialect.double(), dialect.string());
    let is_single = match dialect {
        Sqlite => return format!("CAST({raw} AS REAL)"),
        Duckdb => format!("typeof({raw}) = 'FLOAT'"),
        Postgres => format!("pg_typeof(COALESCE({raw}, NULL)) = CAST('real' AS regtype)"),
        Spark => format!("typeof({raw}) = 'float'"),
    };
    format!(
        "NULLIF(CASE WHEN {is_single}\n    THEN CAST(CAST({raw} AS {string}) AS {double})\n    \
         ELSE CAST({raw} AS {double}) END, CAST('NaN' AS {double}))"
    )
}

impl Cell {
    pub(super) fn number(&self, spelling: Spelling) -> Result<String> {
        let Self { raw, text, dialect } = self;
        let mut cases = String::new();
        if spelling.comma.unwrap_or(spelling.whole) {
            let glob = "*[0-9].[0-9][0-9][0-9]";
            let mut is_grouped = self.is("[+-]?[1-9][0-9]{0,2}[.][0-9]{3}", glob);
            if *dialect == Sqlite {
                is_grouped += &format!(" AND ABS({text}) >= 1 AND ABS({text}) < 1000");
            }
            cases = format!(
                "\n    WHEN {} AND {is_grouped}\n    THEN {}",
                text::is_text(raw, *dialect),
                self.fail("a number that reads one way")
            );
        }
        cases += &match dialect {
            // Its text has only 15 digits of a double.
            Sqlite => format!(
                "\n    WHEN typeof({raw}) IN ('integer', 'real') THEN CAST({raw} AS REAL)\
                 \n    WHEN CAST({text} AS NUMERIC) = {text} THEN CAST({text} AS REAL)\
                 \n    WHEN {} THEN 9e999\n    WHEN {} THEN -9e999",
                self.among(&["inf", "+inf", "infinity", "+infinity"])?,
                self.among(&["-inf", "-infinity"])?,
            ),
            _ => format!(
                "\n    WHEN {}\n    THEN CAST({text} AS {})",
                self.is(NUMBER, ""),
                dialect.double()
            ),
        };
        let (missing, fail) = (self.among(MISSING)?, self.fail("a number"));
        Ok(format!(
            "CASE{cases}\n    WHEN NOT {missing}\n    THEN {fail} END"
        ))
    }

    /// A time of day as hours. Hours that are already numbers are taken as they are.
    pub(super) fn hours(&self) -> Result<String> {
        let (text, double) = (&self.text, self.dialect.double());
        let clock = format!("CASE WHEN {text} LIKE '_:%' THEN '0' || {text} ELSE {text} END");
        let part = |range: &str| format!("CAST('0' || SUBSTR({clock}, {range}) AS {double})");
        let is_clock = match self.dialect {
            Sqlite => format!(
                "{clock} || ':00' GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]*' AND NOT {}",
                self.has("[^0-9:.]")
            ),
            _ => self.is("[0-2]?[0-9]:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?", ""),
        };
        Ok(format!(
            "CASE WHEN {is_clock}\n    THEN (({} * 60\n    + {}) * 60\n    + {}) / 3600\n    ELSE {} END",
            part("1, 2"),
            part("4, 2"),
            part("7"),
            self.number(Spelling::default())?
        ))
    }
}
