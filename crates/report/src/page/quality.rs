//! What validation says of the model.

use relsep_core::Examples;
use relsep_scorecard::{SizeScore, Validation, assess};

use super::chart::{Axis, Chart};
use super::curves::{self, Outcome};
use super::markup::{Html, all, html, table};
use super::subject::Subject;
use super::{card, ranking};
use crate::evaluation;
use crate::words::{counted, error, grouped, percent};

const DIAGONAL: [(f64, f64); 2] = [(0.0, 0.0), (1.0, 1.0)];

pub(super) fn section(subject: Subject) -> Html {
    let (Some((examples, predictions)), Some(validation)) = (subject.scored, subject.tested) else {
        let cause = subject
            .fit
            .zip(subject.scored)
            .map(|(fit, scored)| crate::validation::absence(fit, scored.0));
        return html!(
            "<p>There are no results, as {}.</p>\n{}",
            cause.unwrap_or("the examples have no labels".into()),
            card::scores(subject)
        );
    };
    let task = subject.model.task().cloned().unwrap_or_default();
    let method = subject.fit.and(subject.model.validation()).map(|figures| {
        let method = crate::validation::method(figures, subject.db.schema(), &task);
        html!(
            "<p>{} The card above was then fitted to all examples.</p>\n",
            method
        )
    });
    let (charts, matrix) = charts(subject, examples, validation);
    let reading = "It comes from the searches that chose the size, and so flatters that size.";
    let sizes = match subject.classes().len() {
        0 => by_size(subject, "Loss", reading, |size| Some(size.log_loss)),
        2 => by_size(subject, "AUC", reading, |size| size.auc),
        _ => by_size(subject, "Accuracy", reading, |size| Some(size.accuracy)),
    };
    let seen = "The card has learnt from these examples, so they show whether it holds over time, and not how good it is.";
    let periods = match evaluation::periods(validation, subject.model) {
        rows if rows.is_empty() && subject.fit.is_some() => (
            evaluation::periods(
                &assess(subject.db, examples, predictions.into()),
                subject.model,
            ),
            Some(seen),
        ),
        rows => (rows, None),
    };
    let periods = (!periods.0.is_empty()).then(|| {
        html!(
            "<h3>By period</h3>\n{}{}",
            all(periods.1.map(|it| html!("<p>{}</p>\n", it))),
            table(&periods.0)
        )
    });
    html!(
        "{}<div class=\"charts\">{}{}</div>\n{}{}{}",
        all(method),
        charts,
        sizes,
        all(periods),
        card::scores(subject),
        matrix
    )
}

/// The charts, and the confusion matrix.
fn charts(subject: Subject, examples: &Examples, validation: &Validation) -> (Html, Html) {
    if let Some(amounts) = examples.amounts() {
        let pairs = validation
            .held_out
            .iter()
            .map(|it| (it.prediction.amount.unwrap_or(0.0), amounts[it.example]));
        let pairs = Vec::from_iter(pairs);
        return (
            all([
                ranking::charts(pairs.clone(), "the whole amount"),
                by_prediction(pairs),
            ]),
            Html::default(),
        );
    }
    let (labels, classes) = (examples.labels(), subject.classes().len());
    let mut confusion = vec![vec![0; classes]; classes];
    let mut outcomes = Vec::new();
    for held_out in &validation.held_out {
        let (label, prediction) = (labels[held_out.example] as usize, &held_out.prediction);
        confusion[label][prediction.class] += 1;
        // The probability is that of the positive class, or of more classes the predicted one.
        let event = if classes == 2 { 1 } else { prediction.class };
        outcomes.extend(
            prediction
                .probability
                .map(|chance| (chance, label == event)),
        );
    }
    let calibration = calibration(&outcomes, subject.positive());
    let charts = match subject.positive() {
        _ if outcomes.is_empty() => Html::default(),
        Some(yes) => {
            let pairs = outcomes
                .iter()
                .map(|&(chance, is_positive)| (chance, is_positive.into()))
                .collect();
            all([
                ranking::charts(pairs, &format!("the “{yes}” examples")),
                calibration,
                roc(&outcomes, &confusion, yes),
            ])
        }
        None => all([surest(&outcomes), calibration]),
    };
    (charts, matrix(&confusion, subject.classes()))
}

/// The mean amount of each tenth of the examples, from pairs of a prediction and an amount.
fn by_prediction(mut pairs: Vec<(f64, f64)>) -> Html {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mean = |part: &[(f64, f64)]| {
        let len = part.len() as f64;
        part.iter().fold((0.0, 0.0), |sum, it| {
            (sum.0 + it.0 / len, sum.1 + it.1 / len)
        })
    };
    let points = Vec::from_iter(pairs.chunks(pairs.len().div_ceil(10).max(1)).map(mean));
    let values = || points.iter().flat_map(|point| [point.0, point.1]);
    let (least, most) = values().fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
    let axis = |title: &str| {
        Axis::covering(
            title,
            values(),
            10f64.powf((most - least).max(1e-6).log10().floor() - 1.0),
        )
    };
    let mut chart = Chart::new(axis("Predicted"), axis("Observed mean"));
    chart.line("reference", &[(least, least), (most, most)]);
    for &(predicted, observed) in &points {
        chart.dot(
            "dot",
            (predicted, observed),
            &format!("off by {}", error((observed - predicted).abs())),
        );
    }
    chart.figure(
        "Calibration",
        "Each dot is a tenth of the examples. On the diagonal, a prediction is their mean.",
    )
}

fn roc(outcomes: &[Outcome], confusion: &[Vec<usize>], yes: &str) -> Html {
    let mut chart = Chart::new(
        Axis::share("False positive rate"),
        Axis::share("True positive rate"),
    );
    chart.line("reference", &DIAGONAL);
    chart.line("curve", &curves::roc(outcomes));
    let rate = |row: &[usize]| row[1] as f64 / (row[0] + row[1]).max(1) as f64;
    let point = (rate(&confusion[0]), rate(&confusion[1]));
    let (wrong, found) = (percent(point.0), percent(point.1));
    let reading = format!("finds {found} of the “{yes}” examples and flags {wrong} of the others");
    chart.dot("chosen", point, &reading);
    let caption = format!("The dot is the threshold, which {reading}.");
    chart.figure("ROC curve", &caption)
}

fn surest(outcomes: &[Outcome]) -> Html {
    let mut chart = Chart::new(
        Axis::share("Predictions kept, surest first"),
        Axis::share("Accuracy"),
    );
    chart.line("curve", &curves::surest(outcomes));
    let caption = "How accurate it is if the least sure predictions are left to a person.";
    chart.figure("Accuracy of the surest predictions", caption)
}

fn calibration(outcomes: &[Outcome], positive: Option<&str>) -> Html {
    let mut chart = Chart::new(
        Axis::share("Predicted chance"),
        Axis::share("Observed share"),
    );
    chart.line("reference", &DIAGONAL);
    let bins = curves::calibration(outcomes);
    let points: Vec<_> = bins
        .iter()
        .map(|bin| (bin.predicted, bin.observed))
        .collect();
    chart.line("curve", &points);
    for (bin, point) in bins.iter().zip(points) {
        let (low, high) = bin.interval();
        chart.line("interval", &[(point.0, low), (point.0, high)]);
        let (size, predicted, observed) = (
            counted(bin.size, "example"),
            percent(point.0),
            percent(point.1),
        );
        chart.dot(
            "dot",
            point,
            &format!("{size}: {predicted} predicted, {observed} observed"),
        );
    }
    let event = positive.map_or("the predicted class".into(), |yes| format!("“{yes}”"));
    let caption = format!(
        "On the diagonal, the chance of {event} can be taken at its word. The bars are 95% intervals."
    );
    chart.figure("Calibration", &caption)
}

fn by_size(
    subject: Subject,
    name: &str,
    reading: &str,
    score: impl Fn(&SizeScore) -> Option<f64>,
) -> Html {
    let point = |size: &SizeScore| Some((size.features as f64, score(size)?));
    let points: Vec<_> = subject
        .fit
        .into_iter()
        .flat_map(|fit| &fit.curve)
        .filter_map(point)
        .collect();
    if points.is_empty() {
        return Html::default();
    }
    let cards = subject.sheet.cards.iter();
    let chosen = cards.map(Vec::len).max().unwrap_or(0) as f64;
    let title = match subject.positive() {
        Some(_) => "Lines",
        None => "Lines for each class",
    };
    let sizes = points.iter().map(|point| point.0).chain([chosen]);
    let x = Axis::covering(title, sizes, 1.0);
    let y = Axis::covering(name, points.iter().map(|point| point.1), 0.01);
    let mut chart = Chart::new(x, y);
    chart.upright(chosen);
    chart.line("curve", &points);
    for &(size, score) in &points {
        chart.dot("dot", (size, score), &format!("{score:.3} with {size}"));
    }
    chart.figure(
        &format!("{name} by number of lines"),
        &format!("{reading} The dashed line is the size of this model."),
    )
}

fn matrix(confusion: &[Vec<usize>], classes: &[String]) -> Html {
    let share = |part: usize, whole: usize| match whole {
        0 => "–".into(),
        _ => percent(part as f64 / whole as f64),
    };
    let row = |(actual, counts): (usize, &Vec<usize>)| {
        let total: usize = counts.iter().sum();
        let cell = |(predicted, &count): (usize, &usize)| {
            html!(
                "<td class=\"{}\" style=\"--share:{}\">{}</td>",
                if predicted == actual {
                    "right"
                } else {
                    "wrong"
                },
                percent(count as f64 / total.max(1) as f64).trim_start_matches(['<', '>']),
                grouped(count)
            )
        };
        html!(
            "<tr><th scope=\"row\">{}</th>{}<td class=\"note\">{}</td></tr>\n",
            classes[actual],
            all(counts.iter().enumerate().map(cell)),
            share(counts[actual], total)
        )
    };
    let precision = |class: usize| {
        let predicted = confusion.iter().map(|row| row[class]).sum();
        html!(
            "<td class=\"note\">{}</td>",
            share(confusion[class][class], predicted)
        )
    };
    html!(
        "<h3>Confusion matrix</h3>\n<div class=\"scroll\"><table class=\"matrix{}\">\n\
         <tr><td></td><td class=\"note\" colspan=\"{}\">Predicted</td></tr>\n\
         <tr><td class=\"note\">Actual</td>{}<td class=\"note\">Recall</td></tr>\n\
         {}<tr><td class=\"note\">Precision</td>{}</tr>\n</table></div>\n",
        if classes.len() > 3 { " many" } else { "" },
        classes.len(),
        all(classes
            .iter()
            .map(|class| html!("<th scope=\"col\"><span>{}</span></th>", class))),
        all(confusion.iter().enumerate().map(row)),
        all((0..classes.len()).map(precision)),
    )
}
