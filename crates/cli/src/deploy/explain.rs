//! `relsep explain`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use console::style;
use relsep::{Classifier, Database, Time, Tuples, Weight};
use serde::Serialize;

use super::evidence::{self, Row};
use crate::args::{DATA, Scoring};
use crate::context::{self, Context};
use crate::output;
use crate::text::{self, visible};

pub(super) const EXAMPLES: &str = "\
Examples:
  relsep explain model.json tables/ --id 1001
  relsep explain model.json tables/ --id 1001 --rows 20 --all
  relsep explain model.json facts.pl --id 'ann|bob'      a tuple, or a key of two columns";

#[derive(Args)]
pub(crate) struct Explain {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    /// The entity, as `predict` writes its id; of several cutoffs, the last counts
    #[arg(long, allow_hyphen_values = true)]
    id: String,
    /// The most rows to list for each count or aggregate
    #[arg(long, value_name = "N", default_value_t = 3)]
    rows: usize,
    /// Also list the features that are false
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scoring: Scoring,
}

#[derive(Serialize)]
struct Explanation<'a> {
    id: String,
    #[serde(skip)]
    title: String,
    cutoff: Option<String>,
    prediction: &'a str,
    score: Weight,
    probability: Option<f64>,
    /// Of several, the one furthest above its threshold is first.
    scorecards: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    class: &'a str,
    /// The points of the true features.
    points: Weight,
    threshold: &'a Weight,
    features: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    text: String,
    points: &'a Weight,
    fired: bool,
    rows: Vec<Row>,
}

impl Explain {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let model = context::read_model(&self.model)?;
        let classifier = context::classifier(&model, "explain")?;
        let data = cx.load_for(&model, &self.data, &self.scoring)?;
        let explanation =
            self.explain(classifier, data.database(), &data.find_latest(&self.id)?)?;
        match cx.json {
            true => output::print_json(&explanation),
            false => output::print(explanation.text(self.all)),
        }
    }

    fn explain<'a>(
        &self,
        classifier: &'a Classifier,
        db: &Database,
        example: &Tuples,
    ) -> Result<Explanation<'a>> {
        let (entity, cutoff) = (example.get(0), db.cutoffs(example).pop());
        let (classes, cards) = (classifier.classes(), classifier.scorecards());
        let mut scorecards = Vec::new();
        for (card, class) in cards.iter().zip(&classes[classes.len() - cards.len()..]) {
            let mut features = Vec::new();
            for feature in &card.features {
                let witnesses = feature.query.witness_of(db, example, self.rows)?;
                let row = |(place, witness)| match place < entity.len() {
                    true => Row::new(db, witness, cutoff).undated(witness),
                    false => Row::new(db, witness, cutoff),
                };
                features.push(Item {
                    text: feature.query.describe(db.schema()),
                    points: &feature.weight,
                    fired: witnesses.is_some(),
                    rows: witnesses.iter().flatten().enumerate().map(row).collect(),
                });
            }
            let fired = features.iter().filter(|item| item.fired);
            scorecards.push(Card {
                class,
                points: fired.map(|item| item.points).sum(),
                threshold: &card.threshold,
                features,
            });
        }
        scorecards.sort_by_key(|card| card.threshold - &card.points);
        let prediction = classifier.predict(db, example)?.remove(0);
        let cutoff = cutoff.map(|time| match time {
            Time::MIN => "missing".into(),
            time => evidence::instant(db.schema(), time),
        });
        Ok(Explanation {
            id: db.id(entity),
            title: evidence::title(db, entity),
            cutoff,
            prediction: &classes[prediction.class],
            score: prediction.score,
            probability: prediction.probability,
            scorecards,
        })
    }
}

impl Explanation<'_> {
    fn text(&self, all: bool) -> String {
        let bold = |text: &str| style(visible(text)).bold().to_string();
        let mut out = format!(
            "{} is predicted {}",
            bold(&self.title),
            bold(self.prediction)
        );
        let first = &self.scorecards[0];
        if let Some(chance) = self.probability.map(text::percent) {
            out += &format!("; the chance of {} is {chance}", visible(first.class));
        }
        out += &match self.cutoff.as_deref() {
            Some("missing") => ".\nIts cutoff is missing, so it sees no dated row.\n".into(),
            Some(cutoff) => format!(".\nIt sees the rows dated before {cutoff}.\n"),
            None => ".\n".into(),
        };
        if let [card] = &self.scorecards[..] {
            let (score, threshold, class) = (&card.points, card.threshold, visible(card.class));
            let verdict = if score >= threshold {
                "at least"
            } else {
                "below"
            };
            return format!(
                "{out}\n{}\nThe score is {}, which is {verdict} the {threshold} that predicts {class}.",
                card.text(all),
                style(score).bold(),
            );
        }
        for card in &self.scorecards {
            let (score, start) = (&card.points - card.threshold, -card.threshold);
            let (class, features) = (bold(card.class), card.text(all));
            out += &format!("\n{class} scores {score}, from a start of {start}\n{features}");
        }
        out
    }
}

impl Card<'_> {
    fn text(&self, all: bool) -> String {
        let points = |item: &Item| match *item.points > Weight::default() {
            true => style(format!("+{}", item.points)).green(),
            false => style(item.points.to_string()).red(),
        };
        let digits = |item: &Item| item.points.to_string().trim_start_matches('-').len();
        let column = 3 + self.features.iter().map(digits).max().unwrap_or(0);
        let (mut out, width) = (String::new(), text::width());
        let heading = |item: &Item| {
            let lead = format!("{:>column$}  ", points(item).bold());
            text::hanging(&lead, &visible(&item.text), width)
        };
        let (fired, others): (Vec<_>, Vec<_>) = self.features.iter().partition(|item| item.fired);
        for item in &fired {
            out += &heading(item);
            for (depth, line) in Row::outline(&item.rows) {
                let lead = " ".repeat(column + 4 + 2 * depth);
                let lines = text::hanging(&lead, &visible(&line), width);
                out += &style(lines).dim().to_string();
            }
        }
        if fired.is_empty() {
            out += "  No feature is true.\n";
        }
        if all && !others.is_empty() {
            out += "\n  False, and so worth nothing here:\n";
            out.extend(others.into_iter().map(heading));
        }
        out
    }
}
