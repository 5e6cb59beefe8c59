//! What validation says of the model.

use relsep_scorecard::{SizeScore, Validation};

use super::chart::{Axis, Chart};
use super::curves::{self, Outcome};
use super::markup::{Html, all, html};
use super::subject::Subject;
use crate::words::{counted, error, grouped, percent};

const DIAGONAL: [(f64, f64); 2] = [(0.0, 0.0), (1.0, 1.0)];

pub(super) fn section(subject: Subject) -> Html {
    let Some(validation) = &subject.fit.validation else {
        let cause = crate::validation::absence(subject.fit, subject.examples);
        return html!("<p>There are no held-out results, as {}.</p>\n", cause);
    };
    let task = subject.model.task().cloned().unwrap_or_default();
    let method = crate::validation::method(&validation.into(), subject.db.schema(), &task);
    let reading = "Lower is better, and this decides the size.";
    let loss = by_size(subject, "Loss", reading, |size| Some(size.log_loss));
    let section = |charts: Html, rest: Html| {
        html!(
            "<p>{} The card above was then fitted to all examples. The charts by number of lines come \
             from the inner searches that chose its size, and so flatter that size.</p>\n\
             <div class=\"charts\">{}{}</div>\n{}",
            method,
            charts,
            loss,
            rest,
        )
    };
    if let Some(amounts) = subject.examples.amounts() {
        return section(by_prediction(validation, amounts), Html::default());
    }
    let (labels, classes) = (subject.examples.labels(), subject.classes().len());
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
    let ranking = match subject.positive() {
        Some(yes) => roc(&outcomes, &confusion, validation, yes),
        None => surest(&outcomes),
    };
    let by_size = match validation.auc {
        Some(_) => by_size(subject, "AUC", "Higher is better.", |size| size.auc),
        None => by_size(subject, "Accuracy", "Higher is better.", |size| {
            Some(size.accuracy)
        }),
    };
    let charts = all([ranking, calibration(&outcomes, subject.positive()), by_size]);
    section(charts, matrix(&confusion, subject.classes()))
}

/// The mean amount of each tenth of the held-out examples, by their predictions.
fn by_prediction(validation: &Validation, amounts: &[f64]) -> Html {
    let pairs = validation
        .held_out
        .iter()
        .map(|it| (it.prediction.amount.unwrap_or(0.0), amounts[it.example]));
    let mut pairs = Vec::from_iter(pairs);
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

fn roc(outcomes: &[Outcome], confusion: &[Vec<usize>], validation: &Validation, yes: &str) -> Html {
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
    let auc = validation
        .auc
        .map(|auc| format!("The AUC is {auc:.3}, as a mean over the folds. "));
    let caption = format!(
        "{}The dot is the threshold, which {reading}.",
        auc.unwrap_or_default()
    );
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
    let points: Vec<_> = subject.fit.curve.iter().filter_map(point).collect();
    if points.is_empty() {
        return Html::default();
    }
    let cards = subject.fit.classifier.scorecards().iter();
    let chosen = cards.map(|card| card.lines().len()).max().unwrap_or(0) as f64;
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
