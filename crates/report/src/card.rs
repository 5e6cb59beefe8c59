//! Scorecards for a terminal.

use console::StyledObject;
use relsep_core::{Calibration, Classifier, LinearClassifier, Schema, Weight};

use crate::Look;
use crate::validation::UNDATED;
use crate::words::{grouped, percent, visible};

/// The most scores in the line that turns points into probabilities.
const SCALE: i64 = 9;

/// Each scorecard with its features in words, and how points become a prediction.
/// `coverage` has, for each feature, how many of `examples` it is true of, and `undated` whether it
/// rests on rows with no time.
pub(crate) fn render(
    classifier: &Classifier,
    schema: &Schema,
    (coverage, undated): (&[usize], &[bool]),
    examples: usize,
    look: Look,
) -> String {
    let classes: Vec<_> = classifier.classes().iter().map(|c| visible(c)).collect();
    let note = match undated.contains(&true) {
        true => format!("\n  * {UNDATED}\n"),
        false => String::new(),
    };
    let mut coverage = coverage.iter().copied().zip(undated.iter().copied());
    let mut features = |card| features(card, schema, &mut coverage, examples, look);
    if let [card] = classifier.scorecards() {
        let [no, yes] = [0, 1].map(|class| look.style(&classes[class]).bold());
        if card.features.is_empty() {
            let always = if card.threshold > Weight::default() {
                no
            } else {
                yes
            };
            return format!("  It has no feature, so it always predicts {always}.\n");
        }
        let threshold = look
            .style(format_args!("{} or more", card.threshold))
            .bold()
            .to_string();
        let mut out = features(card) + &note;
        out += &format!(
            "\n  Add up the points: {threshold} predicts {yes}, and less predicts {no}.\n"
        );
        out.extend(
            classifier
                .calibration()
                .and_then(|c| scale(card, c, &classes[1], look)),
        );
        return out;
    }
    let mut out = String::new();
    for (class, card) in classes.iter().zip(classifier.scorecards()) {
        let (class, start) = (look.style(class).bold(), -&card.threshold);
        out += &format!("  {class}: start at {start}\n{}\n", features(card));
    }
    out + note.trim_start_matches('\n')
        + "  Add up the points of each class, and predict the one with the most.\n"
}

fn features(
    card: &LinearClassifier,
    schema: &Schema,
    coverage: &mut impl Iterator<Item = (usize, bool)>,
    examples: usize,
    look: Look,
) -> String {
    if card.features.is_empty() {
        return String::new();
    }
    let heading = |name: &str| look.style(name).dim().to_string();
    let mut rows = vec![["Points", "Covers", "", "Feature"].map(heading).to_vec()];
    for (feature, (covered, undated)) in card.features.iter().zip(coverage) {
        rows.push(vec![
            points(&feature.weight, look).to_string(),
            grouped(covered),
            heading(&percent(covered as f64 / examples as f64)),
            visible(&feature.query.describe(schema)).into_owned() + if undated { " *" } else { "" },
        ]);
    }
    look.table(&rows, ">>>")
}

/// Points with their sign.
pub(crate) fn points(weight: &Weight, look: Look) -> StyledObject<String> {
    match *weight > Weight::default() {
        true => look.style(format!("+{weight}")).green().bold(),
        false => look.style(weight.to_string()).red().bold(),
    }
}

/// Scores round the threshold that can be reached, over the probability of each.
fn scale(
    card: &LinearClassifier,
    calibration: Calibration,
    positive: &str,
    look: Look,
) -> Option<String> {
    let points = card.features.iter().map(|feature| feature.weight.to_i64());
    let points: Vec<i64> = points.collect::<Option<_>>()?;
    let least: i64 = points.iter().filter(|&&points| points < 0).sum();
    let most: i64 = points.iter().filter(|&&points| points > 0).sum();
    let threshold = card.threshold.to_i64()?;
    // A step is about one unit of log-odds, and small enough to show a short range.
    let step = (1.0 / calibration.slope).round() as i64;
    let step = step.min((most - least) / (SCALE - 1)).max(1);
    let scores = (-SCALE / 2..=SCALE / 2).map(|steps| threshold + steps * step);
    let mut scores: Vec<i64> = scores.map(|score| score.clamp(least, most)).collect();
    scores.dedup();
    let chance = |&score: &i64| {
        let log_odds = calibration.slope * (score - threshold) as f64 + calibration.offset;
        percent((1.0 / (1.0 + (-log_odds).exp())).clamp(1e-9, 1.0 - 1e-9))
    };
    let row = |name: String, cells: Vec<String>| {
        [vec![look.style(name).dim().to_string()], cells].concat()
    };
    let rows = [
        row("Score".into(), scores.iter().map(i64::to_string).collect()),
        row(
            format!("Chance of {positive}"),
            scores.iter().map(chance).collect(),
        ),
    ];
    let aligns = format!("<{}", ">".repeat(scores.len()));
    Some(format!("\n{}", look.table(&rows, &aligns)))
}
