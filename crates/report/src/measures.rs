//! The value of each line, a row for each entity.

use std::io::{self, Write};

use relsep_core::{Values, spell_time};
use relsep_io::csv_field;
use relsep_workflow::Measures;
use serde_json::{Value, json};

use crate::Rows;
use crate::rows::{cutoff, end_row, named, with_cutoff, write_header};

impl Rows for Measures {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        write_header(out, &self.names, self.cutoffs.is_some())?;
        for (row, id) in self.ids.iter().enumerate() {
            write!(out, "{}", csv_field(id))?;
            for column in &self.columns {
                match (column, cell(column, row)) {
                    _ if column.is_null(row) => write!(out, ",")?,
                    (_, Value::String(text)) => write!(out, ",{}", csv_field(&text))?,
                    _ => write!(out, ",{}", column.number(row))?,
                }
            }
            end_row(out, cutoff(&self.cutoffs, row))?;
        }
        Ok(())
    }

    fn json(&self, with_rows: bool) -> Value {
        let mut result =
            json!({ "rows": self.ids.len(), "features": named(&self.names, &self.texts) });
        let entry = |(row, id)| {
            let values: Value = self
                .columns
                .iter()
                .map(|column| cell(column, row))
                .collect();
            with_cutoff(
                json!({ "id": id, "values": values }),
                cutoff(&self.cutoffs, row),
            )
        };
        if with_rows {
            result["matrix"] = self.ids.iter().enumerate().map(entry).collect();
        }
        result
    }
}

fn cell(column: &Values, row: usize) -> Value {
    match column {
        _ if column.is_null(row) => Value::Null,
        Values::Category { codes, names } => names[codes[row] as usize].clone().into(),
        Values::Time(times) => spell_time(times[row]).into(),
        _ => column.number(row).into(),
    }
}
