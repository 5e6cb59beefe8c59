//! The lines with their points, and what a score means.

use std::collections::BTreeMap;

use relsep_core::{LinearClassifier, Weight};

use super::markup::{Html, all, html};
use super::subject::Subject;
use crate::sheet::{Entry, Sheet, UNDATED};
use crate::words::{counted, decimal, grouped, percent};

/// The most rows in the table of scores.
const BANDS: i64 = 10;
/// With more lines than this, only the first class starts unfolded.
const UNFOLDED: usize = 30;

pub(super) fn section(subject: Subject) -> Html {
    of_sheet(subject.sheet, subject.classes())
}

pub(super) fn of_sheet(sheet: &Sheet, classes: &[String]) -> Html {
    let [card] = sheet.classifier.scorecards() else {
        let is_short = sheet.cards.iter().flatten().count() <= UNFOLDED;
        let part = |(class, (card, entries)): (usize, (&LinearClassifier, &Vec<Entry>))| {
            html!(
                "<details class=\"class\"{}><summary><b>{}</b> <span class=\"note\">{}; starts at {}</span>\
                 </summary>\n{}</details>\n",
                if class == 0 || is_short { " open" } else { "" },
                classes[class],
                counted(entries.len(), "line"),
                -&card.threshold,
                lines(sheet, entries),
            )
        };
        let parts = sheet
            .classifier
            .scorecards()
            .iter()
            .zip(&sheet.cards)
            .enumerate()
            .map(part);
        return html!(
            "<p>For each class, add up the points of its lines, and predict the class with the most.</p>\n{}",
            all(parts)
        );
    };
    let (start, lines) = (
        decimal(&-&card.threshold, sheet.classifier.decimals()),
        lines(sheet, &sheet.cards[0]),
    );
    match classes {
        _ if sheet.cards[0].is_empty() => {
            let always = classes
                .get(usize::from(card.threshold <= Weight::default()))
                .unwrap_or(&start);
            html!(
                "<p>It has no line, so it always predicts <b>{}</b>.</p>\n",
                always
            )
        }
        [no, yes] => html!(
            "<p>Add up the points: <b>{} or more</b> predicts <b>{}</b>, and less predicts <b>{}</b>. {}</p>\n{}",
            card.threshold,
            yes,
            no,
            sheet.threshold_note().unwrap_or_default(),
            lines,
        ),
        _ => html!(
            "<p>Start at <b>{}</b> and add the points: that is the prediction.</p>\n{}",
            start,
            lines
        ),
    }
}

fn lines(sheet: &Sheet, entries: &[Entry]) -> Html {
    let band = |band: &crate::sheet::Band| {
        html!(
            "<tr><th scope=\"row\">{}</th><td class=\"points{}\">{}</td></tr>\n",
            band.name,
            if band.points == Weight::default() {
                ""
            } else {
                " up"
            },
            decimal(&band.points, sheet.classifier.decimals()).replace('-', "−"),
        )
    };
    let line = |entry: &Entry| {
        html!(
            "<table><caption><small>{}</small> {}{}</caption>\n{}</table>\n",
            entry.number,
            entry.name,
            if entry.is_undated { " *" } else { "" },
            all(entry
                .rule()
                .map_or(&entry.bands[..], std::slice::from_ref)
                .iter()
                .map(band)),
        )
    };
    let note = (entries.iter().any(|entry| entry.is_undated))
        .then(|| html!("<p class=\"note\"><small>* {}</small></p>\n", UNDATED));
    html!(
        "<div class=\"card\">\n{}</div>\n{}",
        all(entries.iter().map(line)),
        all(note)
    )
}

/// The examples whose scores fall in one range.
#[derive(Default)]
struct Band {
    scores: Option<(i64, i64)>,
    examples: usize,
    positives: usize,
    chances: f64,
}

/// The chance that goes with each score, beside what came about.
pub(super) fn scores(subject: Subject) -> Html {
    let (Some((examples, predictions)), Some(_), Some(_)) = (
        subject.scored,
        subject.positive(),
        subject.sheet.classifier.calibration(),
    ) else {
        return Html::default();
    };
    let (labels, threshold) = (
        examples.labels(),
        subject.sheet.classifier.scorecards()[0]
            .threshold
            .to_i64()
            .unwrap_or(0),
    );
    let scored = Vec::from_iter(predictions.iter().map(|it| {
        (
            it.score.to_i64().unwrap_or(0),
            it.probability.unwrap_or(0.0),
        )
    }));
    let scores = || scored.iter().map(|(score, _)| *score);
    let range = scores().max().unwrap_or(0) - scores().min().unwrap_or(0);
    let width = range / (BANDS - 1) + 1;
    let mut bands = BTreeMap::<i64, Band>::new();
    for (&(score, chance), &label) in scored.iter().zip(labels) {
        // No band straddles the threshold.
        let band = bands
            .entry((score - threshold).div_euclid(width))
            .or_default();
        let (least, most) = band.scores.unwrap_or((score, score));
        band.scores = Some((least.min(score), most.max(score)));
        band.examples += 1;
        band.positives += label as usize;
        band.chances += chance;
    }
    let largest = bands.values().map(|band| band.examples).max().unwrap_or(1);
    let row = |(&place, band): (&i64, &Band)| {
        let scores = match band.scores.unwrap_or_default() {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        let length = |count: usize| format!("{:.1}%", 100.0 * count as f64 / largest as f64);
        html!(
            "<tr><th scope=\"row\">{}</th><td class=\"left wide\">{}</td><td>{}</td><td>{}</td><td>{}</td>\
             <td class=\"bar\"><i class=\"up\" style=\"width:{}\"></i><i style=\"width:{}\"></i></td></tr>\n",
            scores.replace('-', "−"),
            subject.classes()[usize::from(place >= 0)],
            percent((band.chances / band.examples as f64).clamp(1e-9, 1.0 - 1e-9)),
            percent(band.positives as f64 / band.examples as f64),
            grouped(band.examples),
            length(band.positives),
            length(band.examples - band.positives),
        )
    };
    html!(
        "<h3>What a score means</h3>\n<p>The chance of <b>{0}</b> that the model gives, beside the \
         share of {3} with that score that were <b>{0}</b>.</p>\n\
         <div class=\"scroll\"><table class=\"bands\"><tr><th>Score</th><th class=\"left wide\">Predicts</th>\
         <th>Chance</th><th>Observed</th><th>Examples</th><th class=\"bar\"><i class=\"up\"></i> {0} <i></i> {2}</th></tr>\n{1}</table></div>\n",
        subject.classes()[1],
        all(bands.iter().rev().map(row)),
        subject.classes()[0],
        subject
            .fit
            .map_or("these examples", |_| "the training examples"),
    )
}
