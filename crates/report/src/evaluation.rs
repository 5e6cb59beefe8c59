//! A saved card on later data.

use relsep_core::Schema;
use relsep_model::{Figures, Model};
use relsep_scorecard::{Period, Validation};
use relsep_workflow::Evaluation;
use serde_json::{Value, json};

use crate::question::Asked;
use crate::sheet::Sheet;
use crate::validation::{self, figure, interval};
use crate::words::{counted, error, grouped, percent, visible};
use crate::{Look, Report};

/// From these indices on, credit scoring speaks of some shift and of a large one.
const SHIFTS: [f64; 2] = [0.1, 0.25];
pub(crate) const DRIFT: &str = "Drift is the population stability index against training: under 0.1 is stable, and from 0.25 is large.";

impl Report for Evaluation {
    fn text(&self, look: Look) -> String {
        let mut out = format!(
            "{}\n{}",
            look.style(look.paragraph(&title(&self.model)).trim_end())
                .bold(),
            look.paragraph(&lead(self))
        );
        if let Some((examples, results)) = &self.results {
            let (figures, row) = (Figures::from(results), |name: &str, text| {
                vec![name.to_owned(), text]
            });
            let mut rows = vec![row("Result", validation::scores(&figures, look))];
            rows.extend(self.model.validation().map(|own| {
                row(
                    "Validation",
                    format!(
                        "{}, when the card was made",
                        validation::scores(own, Look::default())
                    ),
                )
            }));
            rows.push(row("Baseline", validation::baseline(examples, None)));
            rows.extend(calibration(self).map(|text| row("Level", text)));
            out += &format!("\n{}", look.table(&rows, "<"));
            out += &ledger(periods(results, &self.model), look);
        }
        let Some(score) = self.stability else {
            return out
                + "\n"
                + &look.hanging(
                    "  ",
                    "The model does not remember its training, so it has no drift.",
                );
        };
        let sheet = Sheet::of(&self.model);
        let lines = sheet
            .iter()
            .flat_map(|sheet| sheet.cards.iter().flatten())
            .zip(&self.lines);
        let lines = lines.filter_map(|(entry, it)| {
            Some((
                format!("  {:>2}  ", entry.number),
                visible(&entry.name).into(),
                it.stability?,
            ))
        });
        let rows = [(" ".repeat(6), "The score".into(), score)]
            .into_iter()
            .chain(lines);
        let rows = rows.map(|(lead, name, index)| {
            (lead, name, vec![format!("{index:.2}"), shift(index).into()])
        });
        let heading = (
            String::new(),
            String::new(),
            vec![look.style("Drift").dim().to_string(), String::new()],
        );
        format!(
            "{out}\n{}\n{}",
            look.ledger(&Vec::from_iter([heading].into_iter().chain(rows))),
            look.hanging("  ", DRIFT)
        )
    }

    fn json(&self) -> Value {
        let (sheet, schema) = (Sheet::of(&self.model), self.model.schema());
        let entries = sheet.iter().flat_map(|sheet| {
            sheet.cards.iter().enumerate().flat_map(move |(card, all)| {
                all.iter().map(move |entry| (sheet.class(card), entry))
            })
        });
        let lines = entries.zip(&self.lines).map(|((class, entry), drift)| {
            // A feature that is in no line has just its last band.
            let bands = entry.bands.iter().zip(drift.covers.len() - entry.bands.len()..);
            let bands = bands.map(|(band, at)| json!({ "text": band.name, "covers": drift.covers[at], "mean": drift.means.as_ref().map(|all| all[at]) }));
            json!({ "text": entry.name, "class": class, "stability": drift.stability, "bands": Value::from_iter(bands) })
        });
        let results = self.results.as_ref().map(|it| &it.1);
        let figures = results.map(Figures::from);
        let period = |it: &Period| {
            let [from, until] = it.cutoffs.map(|time| schema.spell_cutoff(time));
            let name = ["mae", "accuracy", "auc", "accuracy"][self.model.classes().len().min(3)];
            json!({ "from": from, "until": until, "examples": it.examples, name: it.figure.map(|it| it.0), "interval": it.figure.map(|it| it.1), "predicted": it.predicted, "observed": it.observed })
        };
        let mut json = json!({
            "examples": self.scored,
            "interval": figures.as_ref().map(|it| it.interval),
            "periods": Value::from_iter(results.into_iter().flat_map(|it| &it.periods).map(period)),
            "stability": self.stability,
            "lines": Value::from_iter(lines),
        });
        let of = |figure: fn(&Figures) -> Option<f64>| json!(figures.as_ref().and_then(figure));
        match self.model.classes() {
            [] => json["mae"] = of(|it| it.mae),
            _ => (json["auc"], json["accuracy"]) = (of(|it| it.auc), of(|it| it.accuracy)),
        }
        json
    }
}

/// The question, or what stands for it.
pub(crate) fn title(model: &Model) -> String {
    let plain = || {
        format!(
            "Scorecard for {}",
            validation::subject(model.schema(), model.classes(), None, Look::default())
        )
    };
    Asked::of_model(model).map_or_else(plain, |asked| asked.question())
}

/// What was scored.
pub(crate) fn lead(evaluation: &Evaluation) -> String {
    let Some((examples, _)) = &evaluation.results else {
        return format!(
            "On {} with no label.",
            counted(evaluation.scored, "example")
        );
    };
    let (db, all) = (
        evaluation.data.database(),
        validation::examples(examples.classes(), &validation::sizes(examples)),
    );
    let cutoffs = db.cutoffs(examples.tuples());
    match cutoffs.iter().min().zip(cutoffs.iter().max()) {
        Some((&first, &last)) => format!(
            "On {all}, {} {}.",
            if first == last { "at" } else { "from" },
            span([first, last], db.schema())
        ),
        None => format!("On {all}."),
    }
}

/// The mean prediction beside what came about.
fn calibration(evaluation: &Evaluation) -> Option<String> {
    let (examples, results) = evaluation.results.as_ref()?;
    let weight = |at: usize| examples.weights().map_or(1.0, |all| all[at]);
    let mean = |of: &dyn Fn(usize) -> Option<f64>| {
        Some(
            (0..examples.len())
                .map(|at| Some(weight(at) * of(at)?))
                .sum::<Option<f64>>()?
                / (0..examples.len()).map(weight).sum::<f64>(),
        )
    };
    let prediction = |at: usize| &results.held_out[at].prediction;
    match (examples.amounts(), examples.classes()) {
        (Some(all), _) => Some(format!(
            "it predicted {} on average, and the mean was {}",
            error(mean(&|at| prediction(at).amount)?),
            error(mean(&|at| Some(all[at]))?)
        )),
        (_, [_, yes]) => {
            let (stated, real) = (
                mean(&|at| prediction(at).probability)?,
                mean(&|at| Some(examples.labels()[at].into()))?,
            );
            Some(format!(
                "it gave {} a chance of {} on average, and the share was {}",
                visible(yes),
                percent(stated),
                percent(real)
            ))
        }
        _ => None,
    }
}

pub(crate) fn shift(index: f64) -> &'static str {
    ["", "some", "large"][SHIFTS.partition_point(|&from| from <= index)]
}

/// The headings and a row for each period; nothing if there are none.
pub(crate) fn periods(results: &Validation, model: &Model) -> Vec<Vec<String>> {
    let figures = Figures::from(results);
    let mean = if figures.mae.is_some() {
        error
    } else {
        percent
    };
    let row = |it: &Period| {
        let own = it.figure.map_or("-".into(), |(value, ends)| {
            format!("{} {}", figure(&figures, value), interval(&figures, ends))
        });
        vec![
            span(it.cutoffs, model.schema()),
            grouped(it.examples),
            own,
            it.predicted.map_or("-".into(), mean),
            mean(it.observed),
        ]
    };
    let name = ["Mean error", "", "AUC", "Accuracy"][model.classes().len().min(3)];
    let headings = ["Cutoffs", "Examples", name, "Predicted", "Observed"]
        .map(String::from)
        .into();
    let headings = (!results.periods.is_empty()).then_some(headings);
    headings
        .into_iter()
        .chain(results.periods.iter().map(row))
        .collect()
}

fn ledger(mut rows: Vec<Vec<String>>, look: Look) -> String {
    let Some(headings) = rows.first_mut() else {
        return String::new();
    };
    headings
        .iter_mut()
        .for_each(|cell| *cell = look.style(&cell).dim().to_string());
    format!(
        "\n{}",
        look.ledger(&Vec::from_iter(rows.into_iter().map(|mut cells| (
            "  ".into(),
            cells.remove(0),
            cells
        ))))
    )
}

/// Some cutoffs, by their days unless they are on one.
fn span([first, last]: [i64; 2], schema: &Schema) -> String {
    let [first, last] = [first, last].map(|time| schema.spell_cutoff(time));
    let [from, to] = [&first, &last].map(|time| {
        time.split('T')
            .next()
            .and_then(|it| it.split(' ').next())
            .unwrap_or(time)
    });
    match (first == last, from == to) {
        (true, _) => first,
        (_, true) => format!("{first} to {last}"),
        _ => format!("{from} to {to}"),
    }
}
