//! The order in which the decisions are made.

use relsep_core::{Database, Time};
use relsep_forecast::Forecast;

use super::draft::Draft;
use super::hints::Hints;
use super::{clock, question, reach};
use crate::Dataset;
use crate::error::Result;

/// Completes the schema of `data`, makes the examples of its question, and gives examples their groups.
/// `labels` has theirs as a file of examples spells them, if they come from one.
pub(crate) fn settle(data: &mut Dataset, hints: &[Hints], labels: &[String]) -> Result<()> {
    let (mut read, question) = (data.database.clone(), data.declared.question());
    let mut draft = Draft::new(&read, hints, std::mem::take(&mut data.findings));
    if let (Ok(examples), [_, ..]) = (&data.examples, labels) {
        draft.hide_spelt_labels(examples, labels);
    }
    let given = data.examples.as_ref().map(|examples| examples.tuples());
    let given = given
        .or(data.entities.as_ref())
        .ok()
        .filter(|_| question.is_none());
    let first_cutoff = match given {
        Some(given) => read
            .cutoffs(given)
            .into_iter()
            .filter(|&it| it != Time::MIN)
            .min(),
        // Those of a question follow from the dates of the rows, and may be early.
        None => question.as_ref().map(|_| Time::MIN),
    };
    draft.date_rows(first_cutoff)?;
    draft.take_own_time();
    let candidates = question
        .as_ref()
        .map(|it| question::candidates(it, &draft.with_asked(&read)?, data))
        .transpose()?;
    let mut later = 0;
    if draft.schema.is_timed() {
        draft.db = draft.db.with_schema(draft.schema.clone())?;
        let asked = candidates.as_ref().map(|it| it.tuples()).or(given);
        let cutoffs = asked.map_or(Vec::new(), |asked| draft.db.cutoffs(asked));
        let rows = asked.map_or(Vec::new(), |asked| {
            reach::entity_rows(&draft.db, asked, &cutoffs)
        });
        let cutoffs = reach::distinct(cutoffs);
        let horizons = draft.horizons(&rows, &cutoffs);
        draft.delay_times(&horizons);
        draft.drop_totals(&horizons);
        later = draft.withheld.len();
        draft.drop_drift(&rows);
        draft.offer_calendar(&cutoffs, &data.declared);
    }
    if let Some((question, candidates)) = question.zip(candidates) {
        draft.note_initial_values();
        read = draft.with_asked(&read)?;
        let forecast = Forecast::new(&question, read.schema())?;
        draft.guard(&forecast, read.schema(), later)?;
        question::label(&forecast, candidates, &read, data)?;
        draft.hide_made_labels(data.examples()?);
    }
    group(&mut draft, data)?;
    for (table, hints) in draft.schema.tables.iter_mut().zip(hints) {
        table
            .columns
            .retain(|column| !hints.ids.contains(&column.name));
    }
    (data.database, data.findings) = (draft.with_asked(&read)?, draft.findings);
    clock::label_times(data)
}

/// The same for data that was read with a settled schema, which stays as it is.
pub(crate) fn label(data: &mut Dataset) -> Result<()> {
    let db: Database = data.database.clone();
    if let Some(question) = data.declared.question() {
        let candidates = question::candidates(&question, &db, data)?;
        question::label(
            &Forecast::new(&question, db.schema())?,
            candidates,
            &db,
            data,
        )?;
    }
    let hints = vec![Hints::default(); db.schema().tables.len()];
    if let Err(error) = group(&mut Draft::new(&db, &hints, Vec::new()), data) {
        data.warnings
            .push(format!("the examples form no groups here: {error}"));
    }
    clock::label_times(data)
}

fn group(draft: &mut Draft, data: &mut Dataset) -> Result<()> {
    if let Ok(examples) = &mut data.examples
        && let Some((name, groups)) = draft.group(examples, data.declared.group.as_deref())?
    {
        *examples = examples.clone().in_groups(groups);
        data.group = Some(name);
    }
    Ok(())
}
