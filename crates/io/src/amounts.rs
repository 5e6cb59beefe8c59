//! Labels that are amounts, and the weights of examples.

use hashbrown::HashSet;
use relsep_core::{Column, Kind, Loss, NULL, Values};

use crate::error::Result;
use crate::labels::Labels;
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::value::{ColumnReader, Conventions};

/// Numbers with more different values than this are amounts, and no classes.
const MOST_CLASSES: usize = 20;

/// The columns of one table that say what is to be learnt.
pub(crate) struct Target<'a> {
    pub(crate) table: &'a RawTable,
    pub(crate) label: usize,
    /// What the labels are called in a message.
    pub(crate) name: &'a str,
    pub(crate) is_categorical: bool,
    pub(crate) weight: Option<usize>,
}

impl Target<'_> {
    pub(crate) fn read(&self, file: &SchemaFile) -> Result<Labels> {
        let (cells, positive) = (&self.table.columns[self.label], file.positive.as_deref());
        let is_open = positive.is_none() && !self.is_categorical;
        let amounts = match file.loss {
            Some(Loss::Logistic) => None,
            Some(loss) => Some((self.numbers(self.label, file)?, loss)),
            None if is_open && self.may_be_amounts(file) => {
                Some((self.numbers(self.label, file)?, Loss::Squared))
            }
            None => None,
        };
        let mut labels = match amounts {
            None => Labels::read(cells, self.name, positive)?,
            Some((amounts, loss)) => {
                if let Some(row) = amounts.iter().position(|amount| amount.is_infinite()) {
                    return Err(self.fault(row, self.label, "an amount must be finite"));
                }
                let of_row = amounts
                    .iter()
                    .map(|amount| if amount.is_nan() { NULL } else { 0 })
                    .collect();
                Labels {
                    of_row,
                    amounts: Some((amounts, loss)),
                    ..Labels::default()
                }
            }
        };
        if let Some(column) = self.weight {
            let weights = self.numbers(column, file)?;
            for (row, (label, weight)) in labels.of_row.iter_mut().zip(&weights).enumerate() {
                if *weight == 0.0 {
                    *label = NULL;
                } else if *label != NULL && !(weight.is_finite() && *weight > 0.0) {
                    return Err(self.fault(
                        row,
                        column,
                        "a labelled example needs a weight of 0 or more",
                    ));
                }
            }
            labels.weights = Some(weights);
        }
        Ok(labels)
    }

    /// Whether it has many different numbers. If it has a few words too, reading it says so.
    fn may_be_amounts(&self, file: &SchemaFile) -> bool {
        let (cells, mut seen) = (&self.table.columns[self.label], HashSet::new());
        let mut spelt = (0..self.table.len).filter_map(|row| cells.spelled(row));
        let is_varied = spelt.any(|word| {
            word.contains(|c: char| c.is_ascii_digit())
                && seen.insert(word)
                && seen.len() > MOST_CLASSES
        });
        let is_plain = |word: &std::borrow::Cow<str>| word.parse::<f64>().is_ok();
        let is_padded =
            |word: &std::borrow::Cow<str>| matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
        is_varied
            && !seen.iter().any(is_padded)
            && (seen.iter().all(is_plain) || self.numbers(self.label, file).is_ok())
    }

    fn numbers(&self, column: usize, file: &SchemaFile) -> Result<Vec<f64>> {
        let (origin, name) = (&self.table.origin, &self.table.headers[column]);
        let conventions =
            Conventions::of(std::slice::from_ref(self.table), file.dates, file.decimal)[0];
        let reader = ColumnReader {
            origin,
            name,
            conventions,
        };
        match reader.values(
            self.table.columns[column].clone(),
            &mut Column::new(name, Kind::Number),
        )? {
            Values::Number(numbers) => Ok(numbers),
            _ => unreachable!("a column of numbers holds numbers"),
        }
    }

    fn fault(&self, row: usize, column: usize, cause: &str) -> crate::Error {
        self.table
            .origin
            .cell(row, &self.table.headers[column], cause)
    }
}
