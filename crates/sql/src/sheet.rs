//! The lines of a card side by side: a row for each entity, and a column for each measure.

use crate::compile::{Cases, Entities};
use crate::select::{Select, as_ids};
use crate::spelling::comment;
use crate::statement::Statement;

/// Engines limit the depth of an expression, and so the length of a sum.
const MAX_LINES: usize = 100;

/// Some lines of one card, whose measures take each join once.
pub(crate) struct Sheet {
    select: Select,
    /// The entities' own joins, with which every measure starts.
    shared: usize,
    columns: Vec<String>,
    lines: Vec<SheetLine>,
}

pub(crate) struct SheetLine {
    pub(crate) about: String,
    pub(crate) cases: Cases,
    /// Its place among the reasons, if their points are equal.
    pub(crate) order: usize,
}

impl Sheet {
    pub(crate) fn new(entities: &Entities) -> Self {
        Self {
            select: entities.select.clone(),
            shared: entities.select.tables(),
            columns: as_ids(&entities.key),
            lines: Vec::new(),
        }
    }

    pub(crate) fn has_room_for(&self, select: &Select) -> bool {
        self.lines.len() < MAX_LINES && self.select.has_room_for(select, self.shared)
    }

    /// Adds the column `name`, with a `value` of a `select` that has all the entities.
    pub(crate) fn add_column(&mut self, select: &Select, value: &str, name: &str) {
        let value = self.select.absorb(select, self.shared).value(value);
        self.columns.push(format!("\n  {value} AS {name}"));
    }

    pub(crate) fn add_line(&mut self, line: SheetLine) {
        self.lines.push(line);
    }

    /// The table of the measures, whose `SELECT` has this `end`.
    pub(crate) fn measures(&self, statement: &mut Statement, end: &str) -> String {
        let body = self.select.sql(&self.columns) + end;
        statement.declare(
            "measures",
            "The measure of each line, for each entity.",
            body,
        )
    }

    /// The sum of the lines' results, on a row of the measures.
    pub(crate) fn sum(&self) -> String {
        let term = |line: &SheetLine| format!("\n{}+ {}", comment(&line.about), line.cases.result);
        let terms: String = self.lines.iter().map(term).collect();
        format!("CAST(0 AS BIGINT){terms}")
    }

    /// A `SELECT` of a row for each entity and line, with its result as `column`, and as `line` and
    /// `reason` what the reasons need if they are `wanted`.
    pub(crate) fn by_line(
        &self,
        statement: &mut Statement,
        key: &str,
        column: &str,
        wanted: bool,
    ) -> String {
        let pick = |name: &str, value: &dyn Fn(usize, &SheetLine) -> String| {
            let arms: String = (1..).zip(&self.lines).map(|(n, it)| value(n, it)).collect();
            format!(",\nCASE place{arms}\nEND AS {name}")
        };
        let mut columns = pick(column, &|place, line| {
            format!(
                "\n{}WHEN {place} THEN {}",
                comment(&line.about),
                line.cases.result
            )
        });
        if wanted {
            columns += &pick("line", &|place, it| {
                format!(" WHEN {place} THEN {}", it.order)
            });
            columns += &pick("reason", &|place, it| {
                format!("\nWHEN {place} THEN {}", it.cases.reason)
            });
        }
        let (measures, places) = (
            self.measures(statement, ""),
            statement.places(self.lines.len()),
        );
        format!("SELECT {key}{columns}\nFROM {measures}\nCROSS JOIN {places}")
    }
}
