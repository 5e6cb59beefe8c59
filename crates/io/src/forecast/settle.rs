//! The order in which the decisions are made.

use super::draft::Draft;
use super::hints::Hints;
use super::{clock, reach};
use crate::Dataset;
use crate::error::Result;

/// Completes the schema of `data`, and gives its examples their groups.
/// `labels` has theirs as a file of examples spells them, if they come from one.
pub(crate) fn settle(data: &mut Dataset, hints: &[Hints], labels: &[String]) -> Result<()> {
    let mut draft = Draft {
        db: data.database.clone(),
        schema: data.database.schema().clone(),
        hints,
        findings: &mut data.findings,
    };
    let asked = data.examples.as_ref().map(|examples| examples.tuples());
    let asked = asked.or(data.entities.as_ref()).ok();
    let cutoffs = asked.map_or(Vec::new(), |asked| draft.db.cutoffs(asked));
    let rows = asked.map_or(Vec::new(), |asked| {
        reach::entity_rows(&draft.db, asked, &cutoffs)
    });

    if let (Ok(examples), [_, ..]) = (&data.examples, labels) {
        draft.hide_spelt_labels(examples, labels);
    }
    draft.date_rows(&cutoffs)?;
    if draft.schema.is_timed() {
        draft.db = draft.db.with_schema(draft.schema.clone())?;
        let horizons = draft.horizons(&rows);
        draft.delay_times(&horizons);
        draft.drop_totals(&horizons);
        draft.drop_drift(&rows);
        draft.offer_calendar(&cutoffs, &data.declared);
    }
    if let Ok(examples) = &mut data.examples
        && let Some((name, groups)) = draft.group(examples, data.declared.group.as_deref())?
    {
        *examples = examples.clone().in_groups(groups);
        data.group = Some(name);
    }
    for (table, hints) in draft.schema.tables.iter_mut().zip(hints) {
        table
            .columns
            .retain(|column| !hints.ids.contains(&column.name));
    }
    data.database = draft.db.with_schema(draft.schema)?;
    clock::label_times(data)
}
