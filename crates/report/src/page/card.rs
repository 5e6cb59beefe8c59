//! The features with their points, and what a score means.

use std::collections::BTreeMap;

use relsep_core::{BitSet, Error, Feature, Weight};

use super::markup::{Html, all, html};
use super::subject::Subject;
use super::tree;
use crate::words::{counted, grouped, percent};

/// The most rows in the table of scores.
const BANDS: i64 = 10;
/// With more features than this, only the first class starts unfolded.
const UNFOLDED: usize = 30;

pub(super) fn section(subject: Subject) -> Result<Html, Error> {
    let (classifier, classes) = (&subject.fit.classifier, subject.classes());
    let truth = classifier.truth(subject.db, subject.examples.tuples())?;
    if let [card] = classifier.scorecards() {
        if card.features.is_empty() {
            let always = &classes[usize::from(card.threshold <= Weight::default())];
            return Ok(html!(
                "<p>It has no feature, so it always predicts <b>{}</b>.</p>\n",
                always
            ));
        }
        return Ok(html!(
            "<p>Add up the points of the features that are true. A score of <b>{} or more</b> \
             predicts <b>{}</b>, and less predicts <b>{}</b>. Under each feature are the joins \
             that it follows; click it to fold them away.</p>\n{}{}",
            card.threshold,
            classes[1],
            classes[0],
            features(subject, 1, &card.features, &truth),
            bands(subject, &truth, card.threshold.to_i64().unwrap_or(0)),
        ));
    }
    let (mut parts, mut rest) = (Vec::new(), &truth[..]);
    for (class, card) in classifier.scorecards().iter().enumerate() {
        let own;
        (own, rest) = rest.split_at(card.features.len());
        parts.push(html!(
            "<details class=\"class\"{}><summary><b>{}</b> <span class=\"note\">{}; starts at {}</span>\
             </summary>\n{}</details>\n",
            if class == 0 || truth.len() <= UNFOLDED { " open" } else { "" },
            classes[class],
            counted(own.len(), "feature"),
            -&card.threshold,
            features(subject, class, &card.features, own),
        ));
    }
    Ok(html!(
        "<p>For each class, add up the points of the features that are true, and predict the class \
         with the most. Click a class to see its features, and a feature to see the joins that it follows.</p>\n{}",
        all(parts),
    ))
}

fn features(subject: Subject, class: usize, features: &[Feature], truth: &[BitSet]) -> Html {
    if features.is_empty() {
        return Html::default();
    }
    let (labels, schema) = (subject.examples.labels(), subject.db.schema());
    let (name, size) = (&subject.classes()[class], subject.class_size(class));
    let undated = subject.model.reads_undated();
    let is_undated = |feature: &Feature| {
        subject
            .fit
            .classifier
            .features()
            .zip(&undated)
            .any(|(own, &undated)| undated && own == feature)
    };
    let note = features
        .iter()
        .any(is_undated)
        .then(|| html!("<p class=\"note\">* {}</p>\n", crate::validation::UNDATED));
    let row = |(feature, covered): (&Feature, &BitSet)| {
        let hits = covered.iter().filter(|&i| labels[i] as usize == class);
        let (hits, covers) = (hits.count(), covered.count());
        let rate = |hits: usize, of: usize| percent(hits as f64 / of.max(1) as f64);
        let (sign, side) = match feature.weight > Weight::default() {
            true => ("+", "up"),
            false => ("", "down"),
        };
        html!(
            "<details class=\"feature\"{}><summary><span class=\"points {}\">{}{}</span>\
             <span class=\"text\">{}</span>\
             <span class=\"cell\"><b>{}</b> <small><span class=\"narrow\">of the examples: </span>{}</small></span>\
             <span class=\"cell\"><b>{}</b> <small><span class=\"narrow\">of those are {}; </span>else {}</small></span>\
             </summary>{}</details>\n",
            if subject.positive().is_some() {
                " open"
            } else {
                ""
            },
            side,
            sign,
            feature.weight.to_string().replace('-', "−"),
            feature.query.describe(schema) + if is_undated(feature) { " *" } else { "" },
            rate(covers, labels.len()),
            grouped(covers),
            rate(hits, covers),
            name,
            rate(size - hits, labels.len() - covers),
            tree::draw(&feature.query, schema),
        )
    };
    html!(
        "<div class=\"card\"><div class=\"heading\"><span>Points</span><span>Feature</span>\
         <span class=\"cell\">True of</span><span class=\"cell\">Of those, {}</span></div>\n{}</div>\n{}",
        name,
        all(features.iter().zip(truth).map(row)),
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
