//! Each line's bands as a chart: how many examples each has, and how they turned out.

use relsep_workflow::Drift;

use super::markup::{Html, all, html};
use super::subject::Subject;
use crate::evaluation::{DRIFT, shift};
use crate::sheet::Entry;
use crate::words::{amount, percent};

pub(super) fn section(subject: Subject) -> Html {
    let (sheet, entries) = (subject.sheet, || subject.sheet.cards.iter().flatten());
    if entries().next().is_none() || (sheet.examples.is_none() && subject.evaluation.is_none()) {
        return Html::default();
    }
    let drifts = subject.evaluation.map_or(&[][..], |it| &it.lines);
    // All lines share one scale, so that their bars can be compared.
    let means = entries()
        .flat_map(|entry| &entry.bands)
        .filter_map(|band| band.mean);
    let means = means.chain(
        drifts
            .iter()
            .flat_map(|it| it.means.iter().flatten().copied()),
    );
    let top = means.fold(1e-9, |top: f64, mean| top.max(mean.abs()));
    let charts = entries().map(|entry| chart(subject, entry, drifts.get(entry.number - 1), top));
    let outcome = match subject.classes() {
        [] => html!("their mean amount"),
        [_, yes] => html!("the part of those that were <b>{}</b>", yes),
        _ => html!("the part of those in the line's class"),
    };
    let reading = subject
        .evaluation
        .map(|_| html!(" The pale bars are those of training. {}", DRIFT));
    html!(
        "<p>Each band's share of the examples, and {}.{}</p>\n<div class=\"charts\">{}</div>\n",
        outcome,
        all(reading),
        all(charts)
    )
}

fn chart(subject: Subject, entry: &Entry, drift: Option<&Drift>, top: f64) -> Html {
    let (sheet, scored) = (subject.sheet, subject.evaluation.map_or(1, |it| it.scored));
    let spell = |mean: f64| {
        sheet
            .classifier
            .decimals()
            .map_or_else(|| percent(mean), |decimals| amount(mean, decimals))
    };
    let bar = |class: &str, length: f64, text: String| {
        html!(
            "<div class=\"{}\"><i style=\"width:{}%\"></i>{}</div>",
            class,
            (65.0 * length).round(),
            text
        )
    };
    let share =
        |class: &str, share: Option<f64>| all(share.map(|share| bar(class, share, percent(share))));
    let mean = |class: &str, mean: Option<f64>| {
        all(mean.map(|mean| bar(class, mean.abs() / top, spell(mean))))
    };
    // A feature that is in no line has just its last band.
    let first = drift.map_or(0, |it| it.covers.len() - entry.bands.len());
    let rows = entry.bands.iter().zip(first..).map(|(band, at)| {
        let then = band
            .covers
            .zip(sheet.examples)
            .map(|(covers, all)| covers as f64 / all as f64);
        let (now, age) = (
            drift.map(|it| it.covers[at] as f64 / scored as f64),
            drift.map_or("", |_| " old"),
        );
        let later = drift
            .and_then(|it| Some(it.means.as_ref()?[at]))
            .filter(|_| now > Some(0.0));
        html!(
            "<tr><th scope=\"row\">{}</th><td>{}{}</td><td>{}{}</td></tr>\n",
            band.name,
            share(&format!("share{age}"), then),
            share("share", now),
            mean(
                &format!("mean{age}"),
                band.mean.filter(|_| then > Some(0.0))
            ),
            mean("mean", later),
        )
    });
    let drifted = drift.and_then(|it| it.stability).map(|index| {
        html!(
            "<figcaption>Drift {} <b>{}</b></figcaption>",
            format!("{index:.2}"),
            shift(index)
        )
    });
    html!(
        "<figure><h3><small>{}</small> {}</h3><table class=\"bars\"><tr><td></td><th>Share</th><th>{}</th></tr>\n{}</table>{}</figure>\n",
        entry.number,
        entry.name,
        sheet.mean_heading(),
        all(rows),
        all(drifted),
    )
}
