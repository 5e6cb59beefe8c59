//! A scorecard with its figures, and a cross-validation.

use relsep_core::Examples;
use relsep_scorecard::Validation;
use relsep_workflow::{CrossValidated, Fitted};
use serde_json::{Value, json};

use crate::validation::{self, method, scores, subject};
use crate::words::{counted, visible};
use crate::{Look, Report, card};

impl Report for Fitted {
    fn text(&self, look: Look) -> String {
        let Self {
            fit,
            model,
            data,
            examples,
            ..
        } = self;
        let (schema, undated) = (model.schema(), model.reads_undated());
        let card = card::render(
            &fit.classifier,
            schema,
            (&fit.coverage, &undated),
            examples.len(),
            look,
        );
        let mut rows = match &fit.validation {
            Some(result) => vec![
                row("Validation", scores(result, look)),
                row("", method(result, data)),
            ],
            None => {
                let so_far = (fit.stopped).map_or("", |_| "; this is the best model so far");
                let cause = validation::absence(fit, examples);
                vec![row("Validation", format!("none, as {cause}{so_far}"))]
            }
        };
        rows.push(baseline(examples, fit.validation.as_ref()));
        rows.push(row(
            "Training",
            format!("accuracy {:.3}", fit.train_accuracy),
        ));
        let giveaways = validation::giveaways(fit, schema).into_iter();
        rows.extend(giveaways.map(|text| row("Check", text)));
        let sight = validation::sight(schema).map_or(String::new(), |sight| sight + "\n");
        let (subject, rows) = (subject(schema, examples, look), look.table(&rows, "<"));
        format!("Scorecard for {subject}\n{sight}\n{card}\n{rows}")
    }

    fn json(&self) -> Value {
        let Self { fit, model, .. } = self;
        let (schema, undated) = (model.schema(), model.reads_undated());
        let (classes, cards) = (fit.classifier.classes(), fit.classifier.scorecards());
        let owners = || cards.iter().zip(&classes[classes.len() - cards.len()..]);
        let features =
            owners().flat_map(|(card, class)| card.features.iter().map(move |f| (f, class)));
        let features = features.enumerate().map(|(at, (feature, class))| {
            json!({
                "text": feature.query.describe(schema),
                "rule": feature.query.rule_over(schema),
                "points": feature.weight,
                "atoms": feature.query.size(),
                "class": class,
                "covers": fit.coverage[at],
                "undated": undated[at],
                "giveaway": fit.giveaways.contains(&at),
            })
        });
        let thresholds = owners().map(|(card, class)| (class.clone(), json!(card.threshold)));
        json!({
            "classes": classes,
            "examples": self.examples.len(),
            "features": features.collect::<Value>(),
            "thresholds": thresholds.collect::<Value>(),
            "train_accuracy": fit.train_accuracy,
            "validation": model.validation(),
            "stopped": fit.stopped,
        })
    }
}

impl Report for CrossValidated {
    fn text(&self, look: Look) -> String {
        let Self {
            validation,
            accuracies,
            data,
            examples,
            ..
        } = self;
        let (worst, best) = (accuracies.iter()).fold((1.0, 0.0), |(a, b), &x| (x.min(a), x.max(b)));
        let (scores, folds) = (scores(validation, look), counted(accuracies.len(), "fold"));
        let rows = [
            row("Held out", format!("{scores}, as means over {folds}")),
            row("", method(validation, data)),
            row("Range", format!("accuracy {worst:.3} to {best:.3}")),
            baseline(examples, Some(validation)),
            row(
                "Size",
                format!("{:.1} features on average", validation.features),
            ),
        ];
        let subject = subject(data.database().schema(), examples, look);
        format!(
            "Cross-validation of {subject}\n\n{}",
            look.table(&rows, "<")
        )
    }

    fn json(&self) -> Value {
        let result = &self.validation;
        json!({
            "accuracy": result.accuracy,
            "auc": result.auc,
            "interval": result.interval,
            "scheme": result.scheme,
            "features": result.features,
            "folds": self.accuracies.len(),
            "fold_accuracies": self.accuracies,
            "examples": result.held_out.len(),
            "stopped": result.stopped,
        })
    }
}

fn row(name: &str, text: String) -> Vec<String> {
    vec![name.into(), text]
}

/// What doing nothing gets.
fn baseline(examples: &Examples, validation: Option<&Validation>) -> Vec<String> {
    let (class, accuracy) = validation::baseline(examples, validation);
    let class = visible(class);
    row(
        "Baseline",
        format!("accuracy {accuracy:.3}, by always predicting {class}"),
    )
}
