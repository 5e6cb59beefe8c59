//! The examples that a question makes, and what it must keep from the card.

use std::collections::BTreeMap;

use relsep_core::{Attribute, Database, Examples, Kind, Loss, NEVER, Schema, Time, Values};
use relsep_forecast::{Candidates, Forecast, Limits, Question, Type};

use super::clock::read_time;
use super::draft::Draft;
use super::later::NEARLY_ALL;
use crate::Dataset;
use crate::error::{Error, Result};
use crate::labels::Labels;
use crate::raw::CellsBuilder;
use crate::value::Conventions;

impl Draft<'_> {
    /// The database as it is settled so far. It has the columns of `read` that the question may name
    /// and that were left out, which are hidden.
    pub(super) fn with_asked(&self, read: &Database) -> Result<Database> {
        let mut schema = self.schema.clone();
        for ((table, old), hints) in schema
            .tables
            .iter_mut()
            .zip(&read.schema().tables)
            .zip(self.hints)
        {
            for mut column in old
                .columns
                .iter()
                .filter(|it| hints.asked.contains(&it.name))
                .cloned()
            {
                if table.column(&column.name).is_none() {
                    column.hidden = true;
                    column.known_at = column
                        .known_at
                        .or_else(|| (column.kind == Kind::Time).then(|| column.name.clone()));
                    table.columns.push(column);
                }
            }
        }
        Ok(read.with_schema(schema)?)
    }

    /// Notes what each delayed column of the question holds before its time has come.
    pub(super) fn note_initial_values(&mut self) {
        for (t, hints) in self.hints.iter().enumerate() {
            for name in &hints.asked {
                let time = self
                    .table(t)
                    .column(name)
                    .and_then(|column| column.known_at.as_ref());
                let initial = self
                    .values(t, name)
                    .zip(time)
                    .map(|(values, time)| initial(values, self.times(t, time)));
                if let Some((column, initial)) = self.column_mut(t, name).zip(initial) {
                    column.initial = initial;
                }
            }
        }
    }

    /// An entity that is asked about at its own time has that as its cutoff.
    pub(super) fn take_own_time(&mut self) {
        for (table, hints) in self.schema.tables.iter().zip(self.hints) {
            if let Some(at) = hints
                .at
                .clone()
                .filter(|_| hints.at == table.time && self.schema.entities.contains(&table.name))
            {
                self.schema.cutoff = Some(relsep_core::ColumnName {
                    table: table.name.clone(),
                    column: at,
                });
            }
        }
    }

    /// Hides the columns that the label is, and checks that `--among` reads nothing that may come later.
    pub(super) fn guard(
        &mut self,
        forecast: &Forecast,
        schema: &Schema,
        later: usize,
    ) -> Result<()> {
        forecast.check_changes(schema)?;
        let mut later = self.withheld[..later].to_vec();
        for Attribute { table, column, .. } in forecast.answers(schema) {
            if let Some(t) = self
                .position(table)
                .filter(|&t| !self.hints[t].known.contains(column))
            {
                self.withhold(
                    t,
                    column,
                    "the label is made from it, and nothing tells when it got its value",
                );
                later.push((t, column.clone()));
            }
        }
        let is_later = |it: &&Attribute| {
            later
                .iter()
                .any(|(t, column)| self.table(*t).name == it.table && *column == it.column)
        };
        let Some(Attribute { table, column, .. }) = forecast
            .among()
            .and_then(|among| among.columns().find(is_later))
        else {
            return Ok(());
        };
        let finding = self
            .findings
            .iter()
            .rfind(|it| it.table == *table && it.columns == [&**column]);
        Err(Error::new(format_args!(
            "--among would see the future through {table}.{column}: {}. If it is fixed when its row is made, write \
             `known = [{column:?}]` under [tables.{table}] in a schema file",
            finding.map_or("it may change", |it| &it.reason)
        )))
    }
}

/// The values of the rows whose time is null. Rare ones are slips, and a number must be the only one.
fn initial(values: &Values, times: &[Time]) -> Vec<String> {
    let (mut counts, mut all) = (BTreeMap::<String, usize>::new(), 0);
    for row in (0..times.len()).filter(|&row| times[row] == NEVER) {
        all += 1;
        let value = match values {
            _ if values.is_null(row) => continue,
            Values::Category { codes, names } => names[codes[row] as usize].clone(),
            Values::Number(numbers) => numbers[row].to_string(),
            _ => return Vec::new(),
        };
        *counts.entry(value).or_default() += 1;
    }
    let least = if values.kind() == Kind::Number {
        NEARLY_ALL
    } else {
        1.0 - NEARLY_ALL
    };
    counts
        .into_iter()
        .filter(|it| it.1 as f64 >= least * f64::from(all))
        .map(|it| it.0)
        .collect()
}

/// Who is asked about in `db`, which is that of `data` as far as it is settled.
pub(super) fn candidates(question: &Question, db: &Database, data: &Dataset) -> Result<Candidates> {
    let mut conventions = Conventions::declared(data.declared.dates, None);
    conventions.day_first = conventions.day_first.or(data.day_first);
    let coding = db.schema().clock.as_ref().map(|clock| &clock.coding);
    let read = |option: &str, text: &Option<String>| {
        text.as_ref()
            .map(|text| Ok::<_, Error>(read_time(option, text, coding, conventions)?.0))
            .transpose()
    };
    let mut limits = Limits::default();
    (limits.from, limits.until, limits.since) = (
        read("--from", &question.from)?,
        read("--until", &question.until)?,
        data.declared.since,
    );
    Ok(Forecast::new(question, db.schema())?.candidates(db, limits)?)
}

/// Makes the labelled `candidates` the entities and examples of `data`.
pub(super) fn label(
    forecast: &Forecast,
    candidates: Candidates,
    db: &Database,
    data: &mut Dataset,
) -> Result<()> {
    let (made, file) = (forecast.examples(db, candidates)?, &data.declared);
    let (tuples, kind) = (made.tuples.clone(), forecast.label().kind());
    let examples = match (kind, file.loss, &file.positive) {
        (Type::Number, Some(Loss::Logistic), _) | (Type::Number, _, Some(_)) => {
            return Err(Error::new(
                "--predict gives an amount here; for a yes or no, compare it with a number",
            ));
        }
        (Type::Number, loss, _) => {
            Examples::of_amounts(tuples, made.values, loss.unwrap_or(Loss::Squared))?
        }
        (_, Some(Loss::Squared | Loss::Absolute), _) => {
            return Err(Error::new(
                "--loss is for an amount, and --predict gives no number",
            ));
        }
        (Type::Test, _, positive)
            if positive
                .as_ref()
                .is_some_and(|it| crate::value::truth(it) != Some(true)) =>
        {
            return Err(Error::new(
                "--predict is a test, so yes is positive; to turn it round, start it with `not`",
            ));
        }
        (Type::Test, ..) => Examples::new(
            tuples,
            made.values.iter().map(|&it| it as u32).collect(),
            vec!["no".into(), "yes".into()],
        )?,
        (.., positive) => {
            let (names, mut cells) = (forecast.label().categories(db)?, CellsBuilder::default());
            made.values
                .iter()
                .for_each(|&code| cells.push_text(&names[code as usize]));
            let labels = Labels::read(&cells.finish(), "--predict", positive.as_deref())?;
            labels
                .examples(&tuples)
                .expect("no two are one entity at one cutoff")
                .0
        }
    };
    let known_at = db
        .cutoffs(examples.tuples())
        .into_iter()
        .map(|cutoff| forecast.span(cutoff).end)
        .collect();
    if forecast.events().is_none() && made.account.unfinished > 0 {
        data.warnings.push(format!(
            "the data ends on {}, so the cutoffs after {} have no labels yet, and are left out",
            Forecast::spell_end(db.schema(), made.account.end),
            db.schema().spell_cutoff(made.account.last)
        ));
    }
    (data.entities, data.examples, data.account) = (
        Ok(made.tuples),
        Ok(examples.labelled_at(known_at)),
        Some(made.account),
    );
    Ok(())
}
