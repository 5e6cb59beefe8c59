//! New points for a saved card, with a user's edits.

use relsep_core::{Database, Examples, Line, LinearClassifier};
use relsep_io::{Options, Source};
use relsep_model::{Figures, Model};
use relsep_scorecard::{self as scorecard, Revision, Validation};

use crate::apply::classifier;
use crate::edits::Edits;
use crate::error::{Error, Result};
use crate::examples::{Cutoffs, Labelled, Reading, examples_for};
use crate::steer::{Steered, omissions};
use crate::{Control, Event, Fitted, Inputs};

/// Gives the lines of a model new points on the examples that its task makes of the data, after the
/// `edits`. What `task` and `search` set overrules what the model remembers.
pub fn refit(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    edits: &Edits,
    search: &scorecard::Options,
    control: &Control,
) -> Result<Fitted> {
    let (source, earlier) = (source.into(), model.task().cloned().unwrap_or_default());
    let cards = Vec::from_iter(
        classifier(model, "refit")?
            .scorecards()
            .iter()
            .map(LinearClassifier::as_lines),
    );
    check(model, task)?;
    let named = [
        &edits.add,
        &task.ignore,
        &task.protect,
        &earlier.ignore,
        &earlier.protect,
        &search.increasing,
        &search.decreasing,
        &earlier.increasing,
        &earlier.decreasing,
    ];
    let changed = [
        &task.target,
        &task.predict,
        &task.among,
        &task.at,
        &task.group,
    ];
    let is_whole = edits.fill
        || task.schema.is_some()
        || named.iter().any(|it| !it.is_empty())
        || changed.iter().any(|it| it.is_some());
    let reading = if is_whole {
        Reading::Whole
    } else {
        Reading::Used
    };
    let Labelled { mut data, examples } =
        examples_for(model, source.clone(), task, Cutoffs::All, reading, control)?;
    let steered = Steered::new(&mut data, task, search, &earlier)?;
    let (db, schema) = (
        data.database(),
        if is_whole {
            data.database().schema()
        } else {
            model.schema()
        },
    );

    let mut lines = edits.applied(&cards, schema)?;
    for card in &mut lines {
        card.retain(|line| {
            let barred = steered.bars(&line.subject, schema);
            barred
                .inspect(|name| {
                    control.tell(Event::Note(&format!(
                        "\"{}\" reads {name}, and so leaves the card.",
                        line.name(schema)
                    )))
                })
                .is_none()
        });
    }
    let is_gone = |line: &&Line| {
        lines
            .iter()
            .flatten()
            .all(|own| own.subject != line.subject)
    };
    let mut dropped = earlier.dropped;
    dropped.retain(|subject| lines.iter().flatten().all(|line| line.subject != *subject));
    let numbered = (1..)
        .zip(cards.iter().flatten())
        .filter(|(number, _)| edits.drop.contains(number));
    dropped.extend(
        numbered
            .map(|it| it.1)
            .filter(is_gone)
            .map(|line| line.subject.clone()),
    );

    let mut before = Revision::new(cards);
    (before.shrinkage, before.barred) = (
        model.training().map_or(1.0, |it| it.shrinkage),
        dropped.clone(),
    );
    let mut revision = before.clone();
    (revision.lines, revision.fill) = (lines, edits.fill);
    let (fit, old) = scorecard::refit(
        db,
        &examples,
        [&before, &revision],
        &steered.search,
        &control.search(None),
    )?;

    let honest = |validation: &Validation| {
        Some(discounted(
            validation.into(),
            flattery(model, old.as_ref()?, db, &examples),
        ))
    };
    let (mut asked, training) = steered.record(&fit, &data, &examples)?;
    asked.dropped = dropped;
    Ok(Fitted {
        model: Model::of_fit(
            schema,
            &fit,
            asked,
            training,
            fit.validation.as_ref().and_then(honest),
        )
        .with_omissions(omissions(&data, model.omissions())),
        before: old
            .as_ref()
            .filter(|_| before != revision)
            .and_then(honest)
            .map(|figures| figures.main()),
        inputs: Inputs::new(source, task),
        fit,
        data,
        examples,
    })
}

/// Refuses what could leave a line that sees the future, or its own label.
fn check(model: &Model, task: &Options) -> Result<()> {
    let (schema, question) = (
        model.schema(),
        model.task().and_then(|task| task.question.as_ref()),
    );
    let differs = |new: &Option<String>, old: Option<String>| {
        new.as_ref()
            .is_some_and(|new| old.is_none_or(|old| !old.eq_ignore_ascii_case(new)))
    };
    let changes = [
        (
            "--predict",
            differs(&task.predict, question.map(|it| it.predict.clone())),
        ),
        (
            "--target",
            differs(
                &task.target,
                schema.target.as_ref().map(ToString::to_string),
            ),
        ),
        (
            "--cutoff",
            differs(
                &task.cutoff,
                schema.cutoff.as_ref().map(ToString::to_string),
            ),
        ),
    ];
    match changes.iter().find(|change| change.1) {
        _ if schema.cutoff.is_some() && schema.clock.is_none() => Err(Error::Edit(
            "this model is of format 1, whose lines may see the future; use `fit`".into(),
        )),
        Some((option, _)) => Err(Error::Edit(format!(
            "a refit keeps the model's task, and this {option} is another; use `fit`"
        ))),
        None => Ok(()),
    }
}

/// The figures of a model's lines in the `old` validation, and what those are really worth.
///
/// The model's own figures were made by examples that chose nothing. They count for the share of
/// the tested examples that are no later than its training.
fn flattery(model: &Model, old: &Validation, db: &Database, examples: &Examples) -> [Figures; 2] {
    let (measured, cutoffs) = (Figures::from(old), db.cutoffs(examples.tuples()));
    let until = model.training().and_then(|it| it.until);
    let seen = old
        .held_out
        .iter()
        .filter(|it| until.is_none_or(|until| cutoffs[it.example] <= until));
    let seen = seen.count() as f64 / old.held_out.len().max(1) as f64;
    let mut real = measured.clone();
    if let Some(own) = model.validation() {
        let blend = |now: Option<f64>, then: Option<f64>, worse: fn(f64, f64) -> f64| {
            now.map(|now| now + seen * (worse(now, then.unwrap_or(now)) - now))
        };
        (real.auc, real.accuracy) = (
            blend(real.auc, own.auc, f64::min),
            blend(real.accuracy, own.accuracy, f64::min),
        );
        real.mae = blend(real.mae, own.mae, f64::max);
    }
    [measured, real]
}

/// Some `figures`, made as much worse as the `measured` ones are better than the `real` ones.
fn discounted(mut figures: Figures, [measured, real]: [Figures; 2]) -> Figures {
    let shifted =
        |of: fn(&Figures) -> Option<f64>| Some(of(&figures)? + of(&real)? - of(&measured)?);
    let (before, accuracy, mae) = (
        figures.main(),
        shifted(|it| it.accuracy),
        shifted(|it| it.mae),
    );
    (figures.accuracy, figures.mae) = (accuracy.map(|it| it.max(0.0)), mae);
    // A card that tells less has gained less from luck, and one with no line nothing.
    if let (Some(auc), Some((measured, real))) = (&mut figures.auc, measured.auc.zip(real.auc)) {
        *auc += (real - measured) * ((*auc - 0.5) / (measured - 0.5).max(1e-9)).clamp(0.0, 1.0);
    }
    let by = figures.main() - before;
    if by.abs() >= 5e-4 * before {
        (figures.discount, figures.newcomers) = (Some(by.abs()), None);
        figures.interval = figures.interval.map(|end| (end + by).max(0.0));
    }
    figures
}
