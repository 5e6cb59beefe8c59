//! Scorecards for a terminal.

use console::StyledObject;
use relsep_core::{Calibration, LinearClassifier, Weight};

use crate::Look;
use crate::sheet::{Entry, Sheet, UNDATED};
use crate::words::{amount, decimal, grouped, percent, visible};

/// The most scores in the line that turns points into probabilities.
const SCALE: i64 = 9;

/// Each scorecard with its lines in words, and how points become a prediction.
pub(crate) fn render(sheet: &Sheet, look: Look) -> String {
    let (classifier, bold) = (sheet.classifier, |text: String| look.style(text).bold());
    let classes: Vec<_> = classifier
        .classes()
        .iter()
        .map(|c| bold(visible(c).into()))
        .collect();
    let note = match sheet.cards.iter().flatten().any(|entry| entry.is_undated) {
        true => format!("\n  * {UNDATED}\n"),
        false => String::new(),
    };
    let [card] = classifier.scorecards() else {
        let mut out = String::new();
        for ((class, card), entries) in classes
            .iter()
            .zip(classifier.scorecards())
            .zip(&sheet.cards)
        {
            out += &format!(
                "  {class}: start at {}\n{}\n",
                -&card.threshold,
                lines(sheet, entries, look)
            );
        }
        return out
            + note.trim_start_matches('\n')
            + "  Add up the points of each class, and predict the one with the most.\n";
    };
    let (start, out) = (
        decimal(&-&card.threshold, classifier.decimals()),
        lines(sheet, &sheet.cards[0], look) + &note,
    );
    match (&classes[..], card.features.is_empty()) {
        ([no, yes], true) => {
            let always = if card.threshold > Weight::default() {
                no
            } else {
                yes
            };
            format!("  It has no line, so it always predicts {always}.\n")
        }
        ([no, yes], false) => {
            let threshold = bold(format!("{} or more", card.threshold));
            let mut out = out
                + &format!(
                    "\n  Add up the points: {threshold} predicts {yes}, and less predicts {no}.\n"
                );
            out.extend(sheet.threshold_note().map(|text| format!("  {text}\n")));
            out.extend(
                (classifier.calibration())
                    .and_then(|it| scale(card, it, &visible(&classifier.classes()[1]), look)),
            );
            out
        }
        (_, true) => format!("  It has no line, so it always predicts {}.\n", bold(start)),
        (_, false) => {
            out + &format!(
                "\n  Start at {} and add the points: that is the prediction.\n",
                bold(start)
            )
        }
    }
}

fn lines(sheet: &Sheet, entries: &[Entry], look: Look) -> String {
    let (decimals, mut rows) = (sheet.classifier.decimals(), Vec::new());
    for entry in entries {
        let name = visible(&entry.name).into_owned() + if entry.is_undated { " *" } else { "" };
        let (lead, rule) = (format!("  {:>2}  ", entry.number), entry.rule());
        rows.extend(
            rule.is_none()
                .then(|| (lead.clone(), name.clone(), Vec::new())),
        );
        for band in rule.map_or(&entry.bands[..], std::slice::from_ref) {
            let mut cells = vec![points(&band.points, decimals, look).to_string()];
            cells.extend(band.covers.map(|covers| match sheet.examples {
                Some(all) => percent(covers as f64 / all as f64),
                None => grouped(covers),
            }));
            cells.extend(
                band.mean
                    .map(|mean| decimals.map_or_else(|| percent(mean), |it| amount(mean, it))),
            );
            rows.push(match rule {
                Some(_) => (lead.clone(), name.clone(), cells),
                None => (" ".repeat(10), visible(&band.name).into(), cells),
            });
        }
    }
    let columns = rows.iter().map(|row| row.2.len()).max().unwrap_or(0);
    let heading =
        ["Points", "Share", &sheet.mean_heading()].map(|name| look.style(name).dim().to_string());
    rows.splice(
        0..0,
        (columns > 0).then(|| (String::new(), String::new(), heading[..columns].to_vec())),
    );
    look.ledger(&rows)
}

/// Points, in the label's units if they have `decimals`.
pub(crate) fn points(weight: &Weight, decimals: Option<u8>, look: Look) -> StyledObject<String> {
    let text = look.style(decimal(weight, decimals));
    match weight.cmp(&Weight::default()) {
        std::cmp::Ordering::Greater => text.green().bold(),
        std::cmp::Ordering::Equal => text,
        std::cmp::Ordering::Less => text.red().bold(),
    }
}

/// Scores round the threshold that can be reached, over the probability of each.
fn scale(
    card: &LinearClassifier,
    calibration: Calibration,
    positive: &str,
    look: Look,
) -> Option<String> {
    let whole = |points: &Weight| points.to_i64().unwrap_or(0);
    let mut lines = Vec::from_iter(
        card.lines()
            .iter()
            .map(|line| Vec::from_iter(line.bands.iter().map(|it| whole(&it.points)))),
    );
    if lines.is_empty() {
        lines.extend(
            card.features
                .iter()
                .map(|feature| vec![0, whole(&feature.weight)]),
        );
    }
    let least: i64 = lines.iter().filter_map(|line| line.iter().min()).sum();
    let most: i64 = lines.iter().filter_map(|line| line.iter().max()).sum();
    let threshold = card.threshold.to_i64()?;
    // A step is about one unit of log-odds, and small enough to show a short range.
    let step = (1.0 / calibration.slope).round() as i64;
    let step = step.min((most - least) / (SCALE - 1)).max(1);
    let above = ((most - threshold) / step)
        .clamp(0, SCALE - 1)
        .min((SCALE / 2).max(SCALE - 1 - (threshold - least) / step));
    let scores = (above + 1 - SCALE..=above).map(|steps| threshold + steps * step);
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
        row("Points".into(), scores.iter().map(i64::to_string).collect()),
        row(
            format!("Chance of {positive}"),
            scores.iter().map(chance).collect(),
        ),
    ];
    let aligns = format!("<{}", ">".repeat(scores.len()));
    Some(format!("\n{}", look.table(&rows, &aligns)))
}
