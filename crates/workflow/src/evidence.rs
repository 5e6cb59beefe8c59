//! The rows behind a true feature, by their names and values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use relsep_core::{
    Atom, Database, Element, Measure, Measurement, Query, Schema, Time, Values, Witness,
};
use serde::Serialize;

/// A row of a table, or a constant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Which it is.
    #[serde(flatten)]
    pub name: Name,
    /// The rows on the way to it.
    pub via: Vec<Name>,
    /// Its date and the columns that the feature reads. For a constant, its unary relations.
    pub values: BTreeMap<String, Option<Cell>>,
    /// The joins of a cycle or a tuple that this row completes.
    pub joins: Vec<Link>,
    /// The aggregates that start from it.
    pub aggregates: Vec<Summary>,
}

/// What a row or a constant is called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Name {
    /// A constant has none.
    pub table: Option<String>,
    /// Its key.
    pub id: String,
}

/// A value that is not null, or a prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// A category, or a time in UTC.
    Text(String),
    /// A number.
    Number(f64),
    /// Whether a unary relation holds.
    Holds(bool),
}

/// One tuple of a relation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// Its name.
    pub relation: String,
    /// The id at each position.
    pub ids: Vec<String>,
}

/// What one aggregate comes to, and from which rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The aggregate in words.
    pub text: String,
    /// What is measured.
    #[serde(skip)]
    pub measure: Measure,
    /// A time is in milliseconds.
    pub value: Option<f64>,
    /// How many rows bear on it.
    pub total_rows: usize,
    /// The first few of them.
    pub rows: Vec<Row>,
}

impl Row {
    pub(crate) fn new(db: &Database, witness: &Witness, cutoff: Option<Time>) -> Self {
        let Witness { element, .. } = *witness;
        let sort = &db.sorts()[db.sort_of(element)];
        let table = db.schema().table(sort.name());
        let date = table.and_then(|table| table.time.as_ref());
        let value = |column: &String| {
            let Some((values, row)) = sort.values(column).zip(sort.row(element)) else {
                return (table.is_none()).then(|| (column.clone(), Some(Cell::Holds(true))));
            };
            let delays = db.delays(sort, column).zip(cutoff);
            let is_known = delays.is_none_or(|(at, cutoff)| at[row] < cutoff);
            let cell = (is_known && !values.is_null(row)).then(|| cell(db.schema(), values, row));
            Some((column.clone(), cell))
        };
        let link = |(relation, tuple): &(String, Vec<Element>)| Link {
            relation: relation.clone(),
            ids: tuple.iter().map(|&element| db.id(&[element])).collect(),
        };
        let columns = date.into_iter().chain(&witness.columns);
        let summary = |measurement| Summary::new(db, measurement, cutoff);
        Self {
            name: Name::new(db, element),
            via: witness.via.iter().map(|&e| Name::new(db, e)).collect(),
            values: columns.filter_map(value).collect(),
            joins: witness.joins.iter().map(link).collect(),
            aggregates: witness.measurements.iter().map(summary).collect(),
        }
    }
}

impl Name {
    pub(crate) fn new(db: &Database, element: Element) -> Self {
        let sort = &db.sorts()[db.sort_of(element)];
        Self {
            table: (!db.schema().is_facts()).then(|| sort.name().into()),
            id: sort.id(element).into(),
        }
    }
}

impl Summary {
    fn new(db: &Database, measurement: &Measurement, cutoff: Option<Time>) -> Self {
        let alone = Query::unary(vec![Atom::Aggregate(0, measurement.aggregate.clone())]);
        let row = |witness| Row::new(db, witness, cutoff);
        Self {
            text: alone.describe(db.schema()),
            measure: measurement.aggregate.measure.clone(),
            value: measurement.value,
            total_rows: measurement.total,
            rows: measurement.rows.iter().map(row).collect(),
        }
    }
}

fn cell(schema: &Schema, values: &Values, row: usize) -> Cell {
    match values {
        Values::Category { codes, names } => Cell::Text(names[codes[row] as usize].clone()),
        Values::Time(times) => Cell::Text(instant(schema, times[row])),
        _ => Cell::Number(values.number(row)),
    }
}

/// A date, with its time of day in UTC unless that is midnight; or else a number of steps.
pub(crate) fn instant(schema: &Schema, time: Time) -> String {
    if (schema.clock.as_ref()).is_some_and(|clock| clock.coding.is_steps()) {
        return schema.spell_cutoff(time);
    }
    let stamp = Timestamp::from_millisecond(time);
    stamp.map_or(format!("{time} ms"), |stamp| {
        stamp.to_string().replace("T00:00:00Z", "")
    })
}
