//! The rows behind a true feature, by their names and values.

use jiff::Timestamp;
use relsep::{
    Atom, Database, Element, Measure, Measurement, Query, Schema, Time, Values, Witness, YEAR,
};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::text::{counted, grouped};

/// A row of a table, or a constant.
#[derive(Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    name: Name,
    /// The rows on the way to it.
    via: Vec<Name>,
    /// Its date and the columns that the feature reads. For a constant, its unary relations.
    values: Map<String, Value>,
    /// The joins of a cycle or a tuple that this row completes.
    joins: Vec<Link>,
    aggregates: Vec<Summary>,
}

#[derive(Serialize)]
struct Name {
    table: Option<String>,
    id: String,
}

#[derive(Serialize)]
struct Link {
    relation: String,
    ids: Vec<String>,
}

/// What one aggregate comes to, and from which rows.
#[derive(Serialize)]
struct Summary {
    text: String,
    value: Option<f64>,
    #[serde(skip)]
    reading: String,
    /// How many rows bear on it, of which `rows` has the first few.
    total_rows: usize,
    rows: Vec<Row>,
}

impl Row {
    pub(super) fn new(db: &Database, witness: &Witness, cutoff: Option<Time>) -> Self {
        let Witness { element, .. } = *witness;
        let sort = &db.sorts()[db.sort_of(element)];
        let table = db.schema().table(sort.name());
        let date = table.and_then(|table| table.time.as_ref());
        let value = |column: &String| match sort.values(column).zip(sort.row(element)) {
            Some((_, row))
                if db
                    .delays(sort, column)
                    .zip(cutoff)
                    .is_some_and(|(at, cutoff)| at[row] >= cutoff) =>
            {
                Some((column.clone(), Value::Null))
            }
            Some((values, row)) => Some((column.clone(), cell(db.schema(), values, row))),
            None => table.is_none().then(|| (column.clone(), true.into())),
        };
        let link = |(relation, tuple): &(String, Vec<Element>)| Link {
            relation: relation.clone(),
            ids: tuple.iter().map(|&element| db.id(&[element])).collect(),
        };
        let columns = date.into_iter().chain(&witness.columns);
        Self {
            name: Name::new(db, element),
            via: witness.via.iter().map(|&e| Name::new(db, e)).collect(),
            values: columns.filter_map(value).collect(),
            joins: witness.joins.iter().map(link).collect(),
            aggregates: (witness
                .measurements
                .iter()
                .map(|f| Summary::new(db, f, cutoff)))
            .collect(),
        }
    }

    /// The lines for the rows of a feature, each with its depth.
    pub(super) fn outline(rows: &[Self]) -> Vec<(usize, String)> {
        let mut lines = Vec::new();
        match rows {
            // The feature's own text says what the one aggregate is.
            [only] if only.aggregates.len() == 1 && only.joins.is_empty() => {
                let (summary, tested) = (&only.aggregates[0], !only.values.is_empty());
                lines.extend(tested.then(|| (0, only.line())));
                lines.push((0, summary.reading.clone()));
                summary.list(1, &mut lines);
            }
            _ => rows.iter().for_each(|row| row.list(0, &mut lines)),
        }
        lines
    }

    /// Leaves out the date of an entity, which is shown once above all its features.
    pub(super) fn undated(mut self, witness: &Witness) -> Self {
        self.values.retain(|name, _| witness.columns.contains(name));
        self
    }

    fn list(&self, depth: usize, lines: &mut Vec<(usize, String)>) {
        lines.push((depth, self.line()));
        for summary in &self.aggregates {
            lines.push((depth + 1, format!("{}: {}", summary.text, summary.reading)));
            summary.list(depth + 2, lines);
        }
    }

    fn line(&self) -> String {
        let Name { table, id } = &self.name;
        let value = |(column, value): (&String, &Value)| match value {
            _ if table.is_none() => format!("{column}({id})"),
            Value::Null => format!("{column} is missing"),
            Value::String(text) => format!("{column} = {text}"),
            number => format!("{column} = {}", number.as_f64().unwrap_or_default()),
        };
        let link = |link: &Link| format!("{}({})", link.relation, link.ids.join(","));
        let facts = self.joins.iter().map(link);
        let facts: Vec<_> = facts.chain(self.values.iter().map(value)).collect();
        let mut line = self.name.text();
        if !self.via.is_empty() {
            let via: Vec<_> = self.via.iter().map(Name::text).collect();
            line += &format!(" (through {})", via.join(" then "));
        }
        if !facts.is_empty() {
            line += &format!(": {}", facts.join(", "));
        }
        line
    }
}

impl Name {
    fn new(db: &Database, element: Element) -> Self {
        let sort = &db.sorts()[db.sort_of(element)];
        Self {
            table: (!db.schema().is_facts()).then(|| sort.name().into()),
            id: sort.id(element).into(),
        }
    }

    fn text(&self) -> String {
        match &self.table {
            Some(table) => format!("{table} {}", self.id),
            None => self.id.clone(),
        }
    }
}

/// `customer 1001`, or the parts of a tuple with commas between.
pub(super) fn title(db: &Database, tuple: &[Element]) -> String {
    let names: Vec<_> = tuple.iter().map(|&e| Name::new(db, e).text()).collect();
    names.join(", ")
}

impl Summary {
    fn new(db: &Database, measurement: &Measurement, cutoff: Option<Time>) -> Self {
        let alone = Query::unary(vec![Atom::Aggregate(0, measurement.aggregate.clone())]);
        let (value, rows) = (
            measurement.value.unwrap_or(0.0),
            counted(measurement.total, "row"),
        );
        let statistic = |name: &str| format!("{name} {}, of {rows}", rounded(value));
        let reading = match measurement.aggregate.measure {
            Measure::Count if measurement.total == 0 => "no such row".into(),
            Measure::Count if value == measurement.total as f64 => rows,
            Measure::Count => format!("{value} ways to reach {rows}"),
            Measure::Share(_) => format!("{}%, which is {rows}", rounded(100.0 * value)),
            Measure::Sum(_) => statistic("total"),
            Measure::Mean(_) => statistic("mean"),
            Measure::Min(_) => statistic("lowest"),
            Measure::Max(_) => statistic("highest"),
            Measure::Recency(_) => {
                let side = if value < 0.0 { "ahead" } else { "ago" };
                format!(
                    "{} {side}, the latest of {rows}",
                    age(db.schema(), value.abs())
                )
            }
            Measure::Calendar(part) => format!("its {} is {value}", part.name()),
            _ => statistic("value"),
        };
        Self {
            text: alone.describe(db.schema()),
            value: measurement.value,
            reading,
            total_rows: measurement.total,
            rows: measurement
                .rows
                .iter()
                .map(|row| Row::new(db, row, cutoff))
                .collect(),
        }
    }

    fn list(&self, depth: usize, lines: &mut Vec<(usize, String)>) {
        self.rows.iter().for_each(|row| row.list(depth, lines));
        let unlisted = self.total_rows - self.rows.len();
        if unlisted > 0 && !self.rows.is_empty() {
            lines.push((depth, format!("and {} more", grouped(unlisted))));
        }
    }
}

fn cell(schema: &Schema, values: &Values, row: usize) -> Value {
    match values {
        _ if values.is_null(row) => Value::Null,
        Values::Category { codes, names } => names[codes[row] as usize].clone().into(),
        Values::Time(times) => instant(schema, times[row]).into(),
        _ => values.number(row).into(),
    }
}

/// A date, with its time of day in UTC unless that is midnight; or else a number of steps.
pub(super) fn instant(schema: &Schema, time: Time) -> String {
    if (schema.clock.as_ref()).is_some_and(|clock| clock.coding.is_steps()) {
        return schema.spell_cutoff(time);
    }
    let stamp = Timestamp::from_millisecond(time);
    stamp.map_or(format!("{time} ms"), |stamp| {
        stamp.to_string().replace("T00:00:00Z", "")
    })
}

/// To four significant digits or two decimals, whichever keeps more.
fn rounded(value: f64) -> f64 {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(2.0, 30.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

/// Milliseconds in the largest unit that they fill, up to days.
pub(super) fn age(schema: &Schema, milliseconds: f64) -> String {
    let units = [("day", 864e5), ("hour", 36e5), ("minute", 6e4)];
    let filled = units.into_iter().find(|unit| milliseconds.abs() >= unit.1);
    let (unit, length) = match schema.counts_steps() {
        true => ("step", 864e5),
        false if milliseconds >= 2.0 * YEAR as f64 && milliseconds % YEAR as f64 == 0.0 => {
            ("year", YEAR as f64)
        }
        false => filled.unwrap_or(("second", 1e3)),
    };
    let amount = (milliseconds / length * 100.0).round() / 100.0;
    format!("{amount} {unit}{}", if amount == 1.0 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_short_but_keep_their_size() {
        let values = [0.0, 0.000_123_456, 2.0 / 3.0, 1_234_567.891];
        assert_eq!(
            values.map(rounded),
            [0.0, 0.000_123_5, 0.6667, 1_234_567.89]
        );
        let ages = [864e5, 54e5, 500.0];
        assert_eq!(
            ages.map(|ms| age(&Schema::default(), ms)),
            ["1 day", "1.5 hours", "0.5 seconds"]
        );
    }
}
