//! The lines with their points, and what a score means.

use std::collections::BTreeMap;

use relsep_core::{BitSet, Error, Weight};

use super::markup::{Html, all, html};
use super::subject::Subject;
use crate::card::below_even_odds;
use crate::sheet::{Entry, Sheet, UNDATED};
use crate::words::{amount, counted, decimal, grouped, percent};

/// The most rows in the table of scores.
const BANDS: i64 = 10;
/// With more lines than this, only the first class starts unfolded.
const UNFOLDED: usize = 30;

pub(super) fn section(subject: Subject) -> Result<Html, Error> {
    let (classifier, classes) = (&subject.fit.classifier, subject.classes());
    let sheet = Sheet::of(subject.model).expect("a fit is made of queries");
    let [card] = classifier.scorecards() else {
        let part = |(class, (card, entries)): (
            usize,
            (&relsep_core::LinearClassifier, &Vec<Entry>),
        )| {
            html!(
                "<details class=\"class\"{}><summary><b>{}</b> <span class=\"note\">{}; starts at {}</span>\
                 </summary>\n{}</details>\n",
                if class == 0 || subject.fit.bands.len() <= UNFOLDED {
                    " open"
                } else {
                    ""
                },
                classes[class],
                counted(entries.len(), "line"),
                -&card.threshold,
                lines(&sheet, entries),
            )
        };
        return Ok(html!(
            "<p>For each class, add up the points of its lines, and predict the class with the most. \
             Click a class to see its lines.</p>\n{}",
            all(classifier
                .scorecards()
                .iter()
                .zip(&sheet.cards)
                .enumerate()
                .map(part)),
        ));
    };
    let (start, lines) = (
        decimal(&-&card.threshold, classifier.decimals()),
        lines(&sheet, &sheet.cards[0]),
    );
    Ok(match classes {
        _ if card.features.is_empty() => {
            let always = classes
                .get(usize::from(card.threshold <= Weight::default()))
                .unwrap_or(&start);
            html!(
                "<p>It has no line, so it always predicts <b>{}</b>.</p>\n",
                always
            )
        }
        [no, yes] => html!(
            "<p>Add up the points of each line. A score of <b>{} or more</b> predicts <b>{}</b>, and \
             less predicts <b>{}</b>. {}</p>\n{}{}",
            card.threshold,
            yes,
            no,
            below_even_odds(classifier).unwrap_or_default(),
            lines,
            bands(
                subject,
                &classifier.truth(subject.db, subject.examples.tuples())?,
                card.threshold.to_i64().unwrap_or(0)
            ),
        ),
        _ => html!(
            "<p>Start at <b>{}</b> and add the points of each line: that is the prediction.</p>\n{}",
            start,
            lines
        ),
    })
}

fn lines(sheet: &Sheet, entries: &[Entry]) -> Html {
    if entries.is_empty() {
        return Html::default();
    }
    let decimals = sheet.classifier.decimals();
    let cells = |band: &crate::sheet::Band| {
        let share = band
            .covers
            .zip(sheet.examples)
            .map(|(covers, all)| percent(covers as f64 / all as f64));
        html!(
            "<td class=\"points{}\">{}</td><td>{}</td><td>{}</td>",
            if band.points == Weight::default() {
                ""
            } else {
                " up"
            },
            decimal(&band.points, decimals).replace('-', "−"),
            share.unwrap_or_default(),
            (band
                .mean
                .map(|mean| decimals.map_or_else(|| percent(mean), |it| amount(mean, it))))
            .unwrap_or_default(),
        )
    };
    let line = |(number, entry): (usize, &Entry)| {
        let name = html!(
            "<small>{}</small> {}{}",
            number,
            entry.name,
            if entry.is_undated { " *" } else { "" }
        );
        let band = |band: &crate::sheet::Band| {
            html!(
                "<tr><td class=\"left band\">{}</td>{}</tr>\n",
                band.name,
                cells(band)
            )
        };
        match entry.rule() {
            Some(holds) => html!(
                "<tbody><tr><th scope=\"row\">{}</th>{}</tr></tbody>\n",
                name,
                cells(holds)
            ),
            None => html!(
                "<tbody><tr><th scope=\"rowgroup\" colspan=\"4\">{}</th></tr>\n{}</tbody>\n",
                name,
                all(entry.bands.iter().map(band))
            ),
        }
    };
    let note = (entries.iter().any(|entry| entry.is_undated))
        .then(|| html!("<p class=\"note\">* {}</p>\n", UNDATED));
    html!(
        "<table class=\"card\"><thead><tr><th></th><th>Points</th><th>Share</th><th>{}</th></tr></thead>\n{}</table>\n{}",
        sheet.mean_heading(),
        all((1..).zip(entries).map(line)),
        all(note),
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

fn bands(subject: Subject, truth: &[BitSet], threshold: i64) -> Html {
    let labels = subject.examples.labels();
    let scored = |index| {
        let prediction = subject.fit.classifier.decide(truth, index);
        let score = prediction.score.to_i64().unwrap_or(0);
        (score, prediction.probability.unwrap_or(0.0))
    };
    let scored: Vec<_> = (0..labels.len()).map(scored).collect();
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
         share of the training examples with that score that were <b>{0}</b>.</p>\n\
         <div class=\"scroll\"><table class=\"bands\"><tr><th>Score</th><th class=\"left wide\">Predicts</th>\
         <th>Chance</th><th>Observed</th><th>Examples</th><th class=\"bar\"><i class=\"up\"></i> {0} <i></i> {2}</th></tr>\n{1}</table></div>\n",
        subject.classes()[1],
        all(bands.iter().rev().map(row)),
        subject.classes()[0],
    )
}
