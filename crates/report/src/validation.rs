//! What a card was learnt from, and its validated figures, in words.

use relsep_core::{Examples, Schema};
use relsep_model::{Figures, Task};
use relsep_scorecard::{Fit, Scheme, Validation};

use crate::Look;
use crate::words::{counted, error, grouped, visible};

/// `loan.defaulted, from 354 examples (30 yes, 324 no)`. `sizes` has the examples of each class, or of none.
pub(crate) fn subject(
    schema: &Schema,
    classes: &[String],
    sizes: Option<&[usize]>,
    look: Look,
) -> String {
    let target = match (&schema.target, &schema.entities[..]) {
        (Some(target), _) => target.to_string(),
        (None, []) => "the labels".into(),
        (None, tables) => format!("the labels of {}", tables.join(" and ")),
    };
    let target = look.style(visible(&target)).bold();
    let Some(sizes) = sizes else {
        return target.to_string();
    };
    format!("{target}, from {}", examples(classes, sizes))
}

/// `354 examples (30 yes, 324 no)`.
pub(crate) fn examples(classes: &[String], sizes: &[usize]) -> String {
    let classes = match (classes, sizes) {
        ([no, yes], &[negative, positive]) => {
            // Two numbers in a row would read as one.
            let by = if [no, yes]
                .iter()
                .all(|name| name.starts_with(char::is_alphabetic))
            {
                ""
            } else {
                "labelled "
            };
            format!(
                " ({} {by}{yes}, {} {by}{no})",
                grouped(positive),
                grouped(negative)
            )
        }
        ([], _) => String::new(),
        (classes, _) => format!(" ({} classes)", classes.len()),
    };
    format!(
        "{}{}",
        counted(sizes.iter().sum(), "example"),
        visible(&classes)
    )
}

pub(crate) fn subject_of(schema: &Schema, examples: &Examples, look: Look) -> String {
    subject(schema, examples.classes(), Some(&sizes(examples)), look)
}

pub(crate) fn sizes(examples: &Examples) -> Vec<usize> {
    (examples.amounts()).map_or_else(|| examples.class_sizes(), |all| vec![all.len()])
}

/// `AUC 0.944 (0.921 to 0.960), accuracy 0.932`.
pub(crate) fn scores(figures: &Figures, look: Look) -> String {
    let bold = |value: f64| look.style(figure(figures, value)).bold();
    let (accuracy, interval) = (
        bold(figures.accuracy.unwrap_or(0.0)),
        interval(figures, figures.interval),
    );
    match (figures.mae, figures.auc) {
        (Some(mae), _) => format!("mean error {} {interval}", bold(mae)),
        (_, Some(auc)) => format!("AUC {} {interval}, accuracy {accuracy}", bold(auc)),
        _ => format!("accuracy {accuracy} {interval}"),
    }
}

pub(crate) fn figure(figures: &Figures, value: f64) -> String {
    figures
        .mae
        .map_or_else(|| format!("{value:.3}"), |_| error(value))
}

pub(crate) fn interval(figures: &Figures, [low, high]: [f64; 2]) -> String {
    format!("({} to {})", figure(figures, low), figure(figures, high))
}

/// Which examples were tested, and what the cards that scored them had seen.
pub(crate) fn method(figures: &Figures, schema: &Schema, task: &Task) -> String {
    let discount = figures.discount.map_or(String::new(), |by| {
        format!(" Those examples had helped to choose the lines, so the figure is made {} worse than was measured.", figure(figures, by))
    });
    split(figures, schema, task) + &discount
}

/// What the edits of a refit have changed, from the figure `before` them.
pub(crate) fn change(figures: &Figures, before: f64) -> String {
    let (name, [old, new]) = (
        name(figures),
        [before, figures.main()].map(|it| figure(figures, it)),
    );
    let by = figure(
        figures,
        (old.replace(',', "").parse().unwrap_or(before)
            - new.replace(',', "").parse().unwrap_or(figures.main()))
        .abs(),
    );
    match (
        old == new,
        (figures.main() > before) == figures.mae.is_none(),
    ) {
        (true, _) => format!("{name} {new}, as with the lines as they were"),
        (_, is_better) => format!(
            "{name} {new}, which is {by} {} than the {old} of the lines as they were",
            if is_better { "better" } else { "worse" }
        ),
    }
}

/// That of the figure that has the interval.
pub(crate) fn name(figures: &Figures) -> &'static str {
    figures
        .mae
        .map_or(figures.auc.map_or("accuracy", |_| "AUC"), |_| "mean error")
}

fn split(figures: &Figures, schema: &Schema, task: &Task) -> String {
    let (examples, group) = (
        counted(figures.examples, "example"),
        visible(task.group.as_deref().unwrap_or("group")),
    );
    let Some(since) = figures.since.map(|since| schema.spell_cutoff(since)) else {
        return match figures.scheme {
            Scheme::Group => format!(
                "On {examples}, each scored by a card that had seen no example of its {group}."
            ),
            _ => format!("On {examples}, each scored by a card that had not seen it."),
        };
    };
    let delay = match task.delayed {
        true => "",
        false => {
            " A label is taken as known at its cutoff; if it is known later, say so with --within."
        }
    };
    let newcomers = figures.newcomers.map_or(String::new(), |new| {
        let name = name(figures);
        let (value, interval) = (figure(figures, new.figure), interval(figures, new.interval));
        format!(
            " On the {} of a new {group}, the {name} is {value} {interval}.",
            counted(new.examples, "example")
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

/// What one answer for all gets on the tested examples, or else on all.
pub(crate) fn baseline(examples: &Examples, validation: Option<&Validation>) -> String {
    let (value, answer) = constant(examples, validation);
    let figure = examples.amounts().map_or_else(
        || format!("accuracy {value:.3}"),
        |_| format!("mean error {}", error(value)),
    );
    format!("{figure}, by always predicting {answer}")
}

/// That mean error or accuracy, and the answer.
pub(crate) fn constant(examples: &Examples, validation: Option<&Validation>) -> (f64, String) {
    let tested = validation.map(|it| {
        examples.select(&Vec::from_iter(
            it.held_out.iter().map(|entry| entry.example),
        ))
    });
    let tested = tested.as_ref().unwrap_or(examples);
    let weight = |at: usize| tested.weights().map_or(1.0, |all| all[at]);
    let all: f64 = (0..tested.len()).map(weight).sum();
    let mean = |of: &dyn Fn(usize) -> f64| {
        (0..tested.len()).map(|at| weight(at) * of(at)).sum::<f64>() / all
    };
    if let Some(amounts) = tested.amounts() {
        let mut sorted = amounts.to_vec();
        let median = *sorted
            .select_nth_unstable_by(amounts.len() / 2, f64::total_cmp)
            .1;
        return (
            mean(&|at| (amounts[at] - median).abs()),
            "the median".into(),
        );
    }
    let shares = (0..)
        .zip(examples.classes())
        .map(|(class, name)| (mean(&|at| f64::from(tested.labels()[at] == class)), name));
    let (share, class) = shares
        .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)))
        .expect("there are classes");
    (share, visible(class).into())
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

/// What to say of each line that alone all but gives the label away.
pub(crate) fn giveaways(fit: &Fit, schema: &Schema) -> Vec<String> {
    let lines = fit
        .classifier
        .scorecards()
        .iter()
        .flat_map(|card| card.lines());
    let starts = lines.scan(0, |next, line| {
        Some((
            std::mem::replace(next, *next + line.scoring().count()),
            line,
        ))
    });
    let named = starts.filter(|(at, _)| fit.giveaways.contains(at) && !schema.is_facts());
    let words = |(_, line): (usize, &relsep_core::Line)| {
        format!(
            "\"{}\" alone all but gives the label away. Unless that is the rule, it is a leak: check \
             that it is known at the time of prediction.",
            visible(&line.name(schema))
        )
    };
    named.map(words).collect()
}
