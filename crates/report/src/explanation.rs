//! One entity's score, with the rows behind each true feature.

use relsep_core::{Measure, Schema, Weight};
use relsep_workflow::{Card, Cell, Explanation, Item, Link, Name, Row, Summary};

use crate::Look;
use crate::card::points;
use crate::words::{age, counted, decimal, grouped, percent, rounded, visible};

/// The explanation in words, with the false features too if `all` are wanted.
/// For JSON, an [`Explanation`] serialises itself.
pub fn explanation(found: &Explanation, all: bool, look: Look) -> String {
    let bold = |text: &str| look.style(visible(text)).bold().to_string();
    let title = Vec::from_iter(found.entity.iter().map(name)).join(", ");
    let prediction = match &found.prediction {
        Cell::Text(class) => class.clone(),
        _ => decimal(
            &(&found.score - &found.scorecards[0].threshold),
            found.decimals,
        ),
    };
    let mut out = format!("{} is predicted {}", bold(&title), bold(&prediction));
    if let Some(chance) = found.probability.map(percent) {
        out += &format!(
            "; the chance of {} is {chance}",
            visible(&found.scorecards[0].class)
        );
    }
    out += &match found.cutoff.as_deref() {
        Some("missing") => ".\nIts cutoff is missing, so it sees nothing dated.\n".into(),
        Some(cutoff) => format!(".\nIt sees what was known before {cutoff}.\n"),
        None => ".\n".into(),
    };
    let features = |card| features(card, found, all, look);
    if let ([card], decimals @ Some(_)) = (&found.scorecards[..], found.decimals) {
        let [start, points] = [&-&card.threshold, &card.points].map(|it| decimal(it, decimals));
        return format!(
            "{out}\n{}\nThat is the start of {start}, and these {points}.",
            features(card)
        );
    } else if let [card] = &found.scorecards[..] {
        let (score, threshold, class) = (&card.points, &card.threshold, visible(&card.class));
        let verdict = if score >= threshold {
            "at least"
        } else {
            "below"
        };
        return format!(
            "{out}\n{}\nThe score is {}, which is {verdict} the {threshold} that predicts {class}.",
            features(card),
            look.style(score).bold(),
        );
    }
    for card in &found.scorecards {
        let (score, start) = (&card.points - &card.threshold, -&card.threshold);
        let (class, features) = (bold(&card.class), features(card));
        out += &format!("\n{class} scores {score}, from a start of {start}\n{features}");
    }
    out
}

fn features(card: &Card, found: &Explanation, all: bool, look: Look) -> String {
    let digits = |points: &Weight| decimal(points, found.decimals).len();
    let widest = card.features.iter().map(|item| digits(&item.points)).max();
    let (column, mut out) = (2 + widest.unwrap_or(0), String::new());
    let heading = |item: &Item| {
        let lead = format!("{:>column$}  ", points(&item.points, found.decimals, look));
        look.hanging(&lead, &visible(&item.text))
    };
    let (fired, others): (Vec<_>, Vec<_>) = card.features.iter().partition(|item| item.fired);
    for item in &fired {
        out += &heading(item);
        for (depth, line) in Outline::of(&item.rows, &found.schema) {
            let lines = look.hanging(&" ".repeat(column + 4 + 2 * depth), &visible(&line));
            out += &look.style(lines).dim().to_string();
        }
    }
    if fired.is_empty() {
        out += "  No line gives it points.\n";
    }
    if all && !others.is_empty() {
        out += "\n  False, and so worth nothing here:\n";
        out.extend(others.into_iter().map(heading));
    }
    out
}

/// The lines for the rows of a feature, each with its depth.
struct Outline<'a> {
    schema: &'a Schema,
    lines: Vec<(usize, String)>,
}

impl<'a> Outline<'a> {
    fn of(rows: &[Row], schema: &'a Schema) -> Vec<(usize, String)> {
        let mut outline = Self {
            schema,
            lines: Vec::new(),
        };
        match rows {
            // The feature's own text says what the one aggregate is.
            [only] if only.aggregates.len() == 1 && only.joins.is_empty() => {
                let (summary, tested) = (&only.aggregates[0], !only.values.is_empty());
                outline.lines.extend(tested.then(|| (0, line(only))));
                outline.lines.push((0, reading(summary, schema)));
                outline.summary(summary, 1);
            }
            _ => rows.iter().for_each(|row| outline.row(row, 0)),
        }
        outline.lines
    }

    fn row(&mut self, row: &Row, depth: usize) {
        self.lines.push((depth, line(row)));
        for summary in &row.aggregates {
            let reading = reading(summary, self.schema);
            self.lines
                .push((depth + 1, format!("{}: {reading}", summary.text)));
            self.summary(summary, depth + 2);
        }
    }

    fn summary(&mut self, summary: &Summary, depth: usize) {
        summary.rows.iter().for_each(|row| self.row(row, depth));
        let unlisted = summary.total_rows - summary.rows.len();
        if unlisted > 0 && !summary.rows.is_empty() {
            self.lines
                .push((depth, format!("and {} more", grouped(unlisted))));
        }
    }
}

fn name(name: &Name) -> String {
    match &name.table {
        Some(table) => format!("{table} {}", name.id),
        None => name.id.clone(),
    }
}

fn line(row: &Row) -> String {
    let value = |(column, value): (&String, &Option<Cell>)| match value {
        None => format!("{column} is missing"),
        Some(Cell::Holds(_)) => format!("{column}({})", row.name.id),
        Some(Cell::Text(text)) => format!("{column} = {text}"),
        Some(Cell::Number(number)) => format!("{column} = {number}"),
    };
    let link = |link: &Link| format!("{}({})", link.relation, link.ids.join(","));
    let facts = row.joins.iter().map(link);
    let facts: Vec<_> = facts.chain(row.values.iter().map(value)).collect();
    let mut line = name(&row.name);
    if !row.via.is_empty() {
        let via: Vec<_> = row.via.iter().map(name).collect();
        line += &format!(" (through {})", via.join(" then "));
    }
    if !facts.is_empty() {
        line += &format!(": {}", facts.join(", "));
    }
    line
}

/// What an aggregate comes to.
fn reading(summary: &Summary, schema: &Schema) -> String {
    let (value, rows) = (
        summary.value.unwrap_or(0.0),
        counted(summary.total_rows, "row"),
    );
    let statistic = |name: &str| format!("{name} {}, of {rows}", rounded(value));
    match summary.measure {
        Measure::Count if summary.total_rows == 0 => "no such row".into(),
        Measure::Count if value == summary.total_rows as f64 => rows,
        Measure::Count => format!("{value} ways to reach {rows}"),
        Measure::Share(_) => format!("{}%, which is {rows}", rounded(100.0 * value)),
        Measure::Sum(_) => statistic("total"),
        Measure::Mean(_) => statistic("mean"),
        Measure::Min(_) => statistic("lowest"),
        Measure::Max(_) => statistic("highest"),
        Measure::Recency(_) => {
            let side = if value < 0.0 { "ahead" } else { "ago" };
            format!("{} {side}, the latest of {rows}", age(schema, value.abs()))
        }
        Measure::Calendar(part) => format!("its {} is {value}", part.name()),
        _ => statistic("value"),
    }
}
