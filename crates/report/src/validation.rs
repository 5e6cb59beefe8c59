//! What a card was learnt from, and its validated figures, in words.

use relsep_core::{Examples, Schema};
use relsep_io::Dataset;
use relsep_scorecard::{Fit, Scheme, Validation};

use crate::Look;
use crate::words::{counted, grouped, visible};

/// `loan.defaulted, from 354 examples (30 yes, 324 no)`.
pub(crate) fn subject(schema: &Schema, examples: &Examples, look: Look) -> String {
    let target = schema.target.as_ref();
    let target = target.map_or("the labels".into(), ToString::to_string);
    let classes = match (examples.classes(), &examples.class_sizes()[..]) {
        ([no, yes], &[negative, positive]) => {
            format!("{} {yes}, {} {no}", grouped(positive), grouped(negative))
        }
        (classes, _) => format!("{} classes", classes.len()),
    };
    let (target, examples) = (visible(&target), counted(examples.len(), "example"));
    format!(
        "{}, from {examples} ({})",
        look.style(target).bold(),
        visible(&classes)
    )
}

/// `AUC 0.944 (0.921 to 0.960), accuracy 0.932`.
pub(crate) fn scores(validation: &Validation, look: Look) -> String {
    let figure = |value: f64| look.style(format!("{value:.3}")).bold();
    let (accuracy, interval) = (figure(validation.accuracy), interval(validation.interval));
    match validation.auc {
        Some(auc) => format!("AUC {} {interval}, accuracy {accuracy}", figure(auc)),
        None => format!("accuracy {accuracy} {interval}"),
    }
}

pub(crate) fn interval([low, high]: [f64; 2]) -> String {
    format!("({low:.3} to {high:.3})")
}

/// Which examples were tested, and what the cards that scored them had seen.
pub(crate) fn method(validation: &Validation, data: &Dataset) -> String {
    let examples = counted(validation.held_out.len(), "example");
    let group = visible(data.group().unwrap_or("group")).into_owned();
    let Some(since) = validation.since else {
        return match validation.scheme {
            Scheme::Group => format!(
                "On {examples}, each scored by a card that had seen no example of its {group}."
            ),
            _ => format!("On {examples}, each scored by a card that had not seen it."),
        };
    };
    let since = data.database().schema().spell_cutoff(since);
    let is_said = data
        .examples()
        .is_ok_and(|examples| examples.known_at().is_some());
    let delay = match is_said {
        true => "",
        false => {
            " A label is taken as known at its cutoff; if it is known later, say so with --within."
        }
    };
    let newcomers = validation.newcomers.map_or(String::new(), |new| {
        let (name, examples) = (
            validation.auc.map_or("accuracy", |_| "AUC"),
            counted(new.examples, "example"),
        );
        format!(
            " On the {examples} of a new {group}, the {name} is {:.3} {}.",
            new.figure,
            interval(new.interval)
        )
    });
    format!(
        "On the latest {examples}, from {since} on, each scored by a card that had seen only labels known before.{delay}{newcomers}"
    )
}

/// Why a fit has no validation.
pub(crate) fn absence(fit: &Fit, examples: &Examples) -> String {
    match (fit.stopped, examples.known_at()) {
        (Some(stop), _) => stop.to_string(),
        (None, Some(_)) => "too few labels are known before the latest examples".into(),
        (None, None) => "there are too few examples".into(),
    }
}

/// The class that is commonest among the tested examples, or else among all, with its share.
pub(crate) fn baseline<'a>(
    examples: &'a Examples,
    validation: Option<&Validation>,
) -> (&'a str, f64) {
    let tested = validation.map(|v| {
        examples.select(&Vec::from_iter(
            v.held_out.iter().map(|entry| entry.example),
        ))
    });
    let tested = tested.as_ref().unwrap_or(examples);
    let sizes = tested.class_sizes().into_iter().zip(examples.classes());
    let (size, class) = sizes.max().expect("there are classes");
    (class, size as f64 / tested.len().max(1) as f64)
}

/// What an example sees, if time has a say in that.
pub(crate) fn sight(schema: &Schema) -> Option<String> {
    let constant = schema.clock.as_ref().and_then(|clock| clock.constant);
    let cutoff = match (&schema.cutoff, constant) {
        (Some(column), _) => format!("its {}", visible(&column.to_string())),
        (_, Some(constant)) => schema.spell_cutoff(constant),
        _ if schema.is_timed() => "its cutoff".into(),
        _ => {
            let is_dated = schema.tables.iter().any(|table| table.time.is_some());
            return is_dated
                .then(|| "There is no cutoff, so all rows are used, whatever their dates.".into());
        }
    };
    Some(format!("Each example sees what was known before {cutoff}."))
}

/// What to say of each feature that alone all but gives the label away.
pub(crate) fn giveaways(fit: &Fit, schema: &Schema) -> Vec<String> {
    let features = fit.classifier.features().enumerate();
    let named = features.filter(|(at, _)| fit.giveaways.contains(at) && !schema.is_facts());
    let words = |(_, feature): (usize, &relsep_core::Feature)| {
        format!(
            "\"{}\" alone all but gives the label away. Unless that is the rule, it is a leak: check \
             that it is known at the time of prediction.",
            visible(&feature.query.describe(schema))
        )
    };
    named.map(words).collect()
}

/// What the mark on a feature means.
pub(crate) const UNDATED: &str =
    "Reads rows that have no time, which are taken never to have changed.";
