//! Results as Arrow batches, with the columns of their CSV.

use std::sync::Arc;

use relsep_core::{Prediction, Values};
use relsep_io::arrow_array::{
    ArrayRef, Float64Array, Int8Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use relsep_workflow::{CrossValidated, Features, Labelled, Measures, Predictions, Probabilities};

use crate::question::{in_order, key_header, label};

/// A result that is a table, for a data frame.
pub trait Batch {
    /// Its rows. Ids, classes and cutoffs are text.
    fn batch(&self) -> RecordBatch;
}

type Column = (String, ArrayRef);

impl Batch for Predictions {
    fn batch(&self) -> RecordBatch {
        let mut columns = predicted(&self.classes, self.rows.iter());
        if let Some(reasons) = &self.reasons {
            for place in 0..reasons.count {
                let cells = (0..self.ids.len()).map(|row| reasons.get(row, place));
                let name = format!("reason_{}", place + 1);
                columns.push((name, Arc::new(StringArray::from_iter(cells))));
            }
        }
        of_entities(&self.ids, columns, &self.cutoffs)
    }
}

impl Batch for Probabilities {
    fn batch(&self) -> RecordBatch {
        let column = |(at, class): (usize, &String)| {
            numbers(
                &format!("probability_{class}"),
                self.rows.iter().map(|row| row[at]),
            )
        };
        let columns = self.classes.iter().enumerate().map(column);
        of_entities(&self.ids, columns.collect(), &self.cutoffs)
    }
}

impl Batch for Features {
    fn batch(&self) -> RecordBatch {
        let columns = self.names.iter().zip(&self.truth).map(|(name, set)| {
            let bits = (0..self.ids.len()).map(|row| i8::from(set.contains(row)));
            (
                name.clone(),
                Arc::new(Int8Array::from_iter_values(bits)) as _,
            )
        });
        of_entities(&self.ids, columns.collect(), &self.cutoffs)
    }
}

impl Batch for Measures {
    fn batch(&self) -> RecordBatch {
        let array = |values: &Values| -> ArrayRef {
            let rows = (0..self.ids.len()).map(|row| (!values.is_null(row)).then_some(row));
            match values {
                Values::Category { codes, names } => Arc::new(StringArray::from_iter(
                    rows.map(|row| Some(&names[codes[row?] as usize])),
                )),
                Values::Time(times) => Arc::new(TimestampMillisecondArray::from_iter(
                    rows.map(|row| Some(times[row?])),
                )),
                _ => Arc::new(Float64Array::from_iter(
                    rows.map(|row| Some(values.number(row?))),
                )),
            }
        };
        let columns = (self.names.iter().cloned()).zip(self.columns.iter().map(array));
        of_entities(&self.ids, columns.collect(), &self.cutoffs)
    }
}

/// Each example's held-out prediction, with its label and fold.
impl Batch for CrossValidated {
    fn batch(&self) -> RecordBatch {
        let (db, examples) = (self.data.database(), &self.examples);
        let held_out = &self.validation.held_out;
        let order = || held_out.iter().map(|entry| entry.example);
        let predictions = held_out.iter().map(|entry| &entry.prediction);
        let mut columns = predicted(examples.classes(), predictions);
        columns.push(match examples.amounts() {
            Some(amounts) => numbers("label", order().map(|at| amounts[at])),
            None => {
                let class = |at: usize| &examples.classes()[examples.labels()[at] as usize];
                texts("label", order().map(class))
            }
        });
        let folds = Int64Array::from_iter_values(held_out.iter().map(|it| it.fold.into()));
        columns.push(("fold".into(), Arc::new(folds)));
        let ids = Vec::from_iter(order().map(|at| db.id(examples.tuples().get(at))));
        let cutoffs = (examples.tuples().cutoffs())
            .map(|all| Vec::from_iter(order().map(|at| db.schema().spell_cutoff(all[at]))));
        of_entities(&ids, columns, &cutoffs)
    }
}

impl Batch for Labelled {
    fn batch(&self) -> RecordBatch {
        let (db, examples) = (self.data.database(), &self.examples);
        let (schema, tuples) = (db.schema(), examples.tuples());
        let cutoffs = db.cutoffs(tuples);
        let order = in_order(self, &cutoffs);
        let order = || order.iter().copied();
        let times = |name, all: &[i64]| texts(name, order().map(|at| schema.spell_cutoff(all[at])));
        let mut columns = Vec::from_iter((0..tuples.arity()).map(|position| {
            let ids = order().map(|at| db.id(&[tuples.get(at)[position]]));
            texts(&key_header(schema, position), ids)
        }));
        columns.extend(schema.is_timed().then(|| times("cutoff", &cutoffs)));
        columns.push(match examples.amounts() {
            Some(amounts) => numbers("label", order().map(|at| amounts[at])),
            None => {
                let spelt = |at| match label(self, at) {
                    serde_json::Value::String(class) => class,
                    number => number.to_string(),
                };
                texts("label", order().map(spelt))
            }
        });
        columns.extend(examples.known_at().map(|all| times("known_at", all)));
        columns
            .extend((examples.weights()).map(|all| numbers("weight", order().map(|at| all[at]))));
        joined(columns)
    }
}

fn predicted<'a>(
    classes: &[String],
    rows: impl Iterator<Item = &'a Prediction> + Clone,
) -> Vec<Column> {
    let prediction = match classes {
        [] => numbers("prediction", rows.clone().filter_map(|it| it.amount)),
        _ => texts("prediction", rows.clone().map(|it| &classes[it.class])),
    };
    let small = rows.clone().map(|it| it.score.to_i64());
    let score = match small.collect::<Option<Vec<_>>>() {
        Some(scores) => ("score".into(), Arc::new(Int64Array::from(scores)) as _),
        // The weights of an exact classifier can pass any fixed width.
        None => texts("score", rows.clone().map(|it| it.score.to_string())),
    };
    let probability = Float64Array::from_iter(rows.map(|it| it.probability));
    vec![
        prediction,
        score,
        ("probability".into(), Arc::new(probability)),
    ]
}

fn of_entities(ids: &[String], own: Vec<Column>, cutoffs: &Option<Vec<String>>) -> RecordBatch {
    let cutoffs = cutoffs.as_ref().map(|all| texts("cutoff", all));
    joined([texts("id", ids)].into_iter().chain(own).chain(cutoffs))
}

fn joined(columns: impl IntoIterator<Item = Column>) -> RecordBatch {
    let columns = columns.into_iter().map(|(name, it)| (name, it, true));
    RecordBatch::try_from_iter_with_nullable(columns).expect("each column has every row")
}

fn texts(name: &str, cells: impl IntoIterator<Item: AsRef<str>>) -> Column {
    let cells = cells.into_iter().map(Some);
    (name.into(), Arc::new(StringArray::from_iter(cells)))
}

fn numbers(name: &str, cells: impl Iterator<Item = f64>) -> Column {
    (name.into(), Arc::new(Float64Array::from_iter_values(cells)))
}
