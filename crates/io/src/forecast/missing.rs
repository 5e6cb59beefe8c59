//! Entities with no cutoff, from which nothing is learnt and which get no score.

use relsep_core::{Time, Tuples};

use crate::Dataset;
use crate::error::{Error, quoted};

/// Leaves the entities with no cutoff out, with a warning. If one has a label, there are no examples.
pub(crate) fn check_cutoffs(data: &mut Dataset) {
    let db = &data.database;
    if db.schema().clock.is_none() {
        return;
    }
    let fault = |tuples: &Tuples, consequence: &str| {
        let cutoffs = db.cutoffs(tuples);
        let first = cutoffs.iter().position(|&cutoff| cutoff == Time::MIN)?;
        let others = cutoffs
            .iter()
            .filter(|&&cutoff| cutoff == Time::MIN)
            .count()
            - 1;
        let cause = format!(
            "{} has no cutoff{}{consequence}",
            quoted(&db.id(tuples.get(first))),
            if others > 0 {
                format!(" (nor have {others} more)")
            } else {
                String::new()
            }
        );
        let written = data.cutoff_cells.as_ref().and_then(|written| {
            let is_it = |&row: &usize| written.tuples.key(row) == tuples.key(first);
            Some((written, (0..written.tuples.len()).find(is_it)?))
        });
        Some(match (written, &db.schema().cutoff) {
            (Some((written, row)), _) => written.origin.cell(row, &written.column, cause),
            (_, Some(column)) => Error::at(column, cause),
            _ => Error::new(cause),
        })
    };
    if db.schema().needs_cutoffs()
        && data
            .entities
            .as_ref()
            .is_ok_and(|all| all.cutoffs().is_none())
    {
        let error = Error::new(
            "the model was fitted on examples with cutoffs of their own; give --examples FILE with a \
             column `cutoff`, or --as-of TIME",
        );
        (data.entities, data.examples) = (Err(error.clone()), Err(error));
        return;
    }
    let advice = ", so nothing tells what it may see; fill in the cutoff, or empty the label";
    let error = data
        .examples
        .as_ref()
        .ok()
        .and_then(|examples| fault(examples.tuples(), advice));
    let warning = data
        .entities
        .as_ref()
        .ok()
        .and_then(|entities| fault(entities, ", and so no score"));
    if let (Ok(entities), Some(warning)) = (&mut data.entities, warning) {
        let cutoffs = db.cutoffs(entities);
        let kept = || (0..cutoffs.len()).filter(|&at| cutoffs[at] != Time::MIN);
        *entities = entities.select(kept());
        if let Some(texts) = &mut data.cutoff_texts {
            *texts = kept().map(|at| std::mem::take(&mut texts[at])).collect();
        }
        data.warnings.push(warning.to_string());
    }
    if let Some(error) = error {
        data.examples = Err(error);
    }
}
