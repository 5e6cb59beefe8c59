//! A model with its figures, as it is saved and as it was just fitted; and a cross-validation.

use relsep_model::{Figures, Model, Predictor, Task};
use relsep_workflow::{CrossValidated, Fitted};
use serde_json::{Value, json};

use crate::question::Asked;
use crate::sheet::Sheet;
use crate::validation::{self, method, scores, subject};
use crate::words::{counted, error, visible};
use crate::{Look, Report, card, protected};

impl Report for Model {
    fn text(&self, look: Look) -> String {
        let stopped = self
            .stopped()
            .map(|stop| row("Validation", format!("none, as {stop}")));
        whole(self, stopped, Vec::new(), Vec::new(), look)
    }

    fn json(&self) -> Value {
        let (schema, training) = (self.schema(), self.training());
        let mut result = json!({
            "classes": self.classes(),
            "examples": training.map(|it| it.examples.iter().sum::<usize>()),
            "train_accuracy": training.and_then(|it| it.accuracy),
            "validation": self.validation(),
            "stopped": self.stopped(),
        });
        if let Some(asked) = Asked::of_model(self) {
            result["question"] = asked.json();
        }
        let Some(sheet) = Sheet::of(self) else {
            result["text"] = other(self).into();
            return result;
        };
        let (classifier, undated) = (sheet.classifier, self.reads_undated());
        let entries = sheet.cards.iter().flatten();
        let atoms = Vec::from_iter(entries.flat_map(|entry| entry.scoring().map(|_| entry.atoms)));
        let cards = || classifier.scorecards().iter().enumerate();
        let features =
            cards().flat_map(|(at, card)| card.features.iter().map(move |feature| (feature, at)));
        let features = features.zip(classifier.feature_names(schema)).enumerate();
        result["features"] = Value::from_iter(features.map(|(at, ((feature, card), text))| {
            json!({
                "text": text,
                "rule": feature.query.rule_over(schema),
                "points": sheet.points(&feature.weight),
                "atoms": atoms[at],
                "class": sheet.class(card),
                "covers": training.and_then(|it| it.covers.get(at)),
                "undated": undated[at],
            })
        }));
        result["lines"] = sheet.json();
        if let Some(protected) = training.map(|it| &it.protected).filter(|it| !it.is_empty()) {
            result["protected"] = json!(protected);
        }
        result["thresholds"] = json!({});
        for (at, card) in cards() {
            match sheet.class(at) {
                Some(class) => result["thresholds"][class] = json!(card.threshold),
                None => {
                    (result["start"], result["train_mae"]) = (
                        sheet.points(&-&card.threshold),
                        json!(training.and_then(|it| it.mae)),
                    )
                }
            }
        }
        result
    }
}

impl Report for Fitted {
    fn text(&self, look: Look) -> String {
        let Self {
            fit,
            model,
            examples,
            ..
        } = self;
        let so_far = (fit.stopped).map_or("", |_| "; this is the best model so far");
        let absence = row(
            "Validation",
            format!("none, as {}{so_far}", validation::absence(fit, examples)),
        );
        let baseline = row(
            "Baseline",
            validation::baseline(examples, fit.validation.as_ref()),
        );
        let change = model
            .validation()
            .zip(self.before)
            .map(|(figures, before)| row("Edits", validation::change(figures, before)));
        whole(
            model,
            Some(absence),
            Vec::from_iter(change.into_iter().chain([baseline])),
            validation::giveaways(fit, model.schema()),
            look,
        )
    }

    fn json(&self) -> Value {
        let mut result = self.model.json();
        if let Some(before) = self.before.filter(|_| result["validation"].is_object()) {
            result["validation"]["before"] = before.into();
        }
        for (at, feature) in result["features"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .enumerate()
        {
            feature["giveaway"] = self.fit.giveaways.contains(&at).into();
        }
        result
    }
}

/// The heading, the card and its figures. `absence` stands in place of a validation.
fn whole(
    model: &Model,
    absence: Option<Vec<String>>,
    beside: Vec<Vec<String>>,
    checks: Vec<String>,
    look: Look,
) -> String {
    let Some(sheet) = Sheet::of(model) else {
        return look.paragraph(&visible(&other(model)));
    };
    let (schema, training) = (model.schema(), model.training());
    let mut rows = match model.validation() {
        Some(figures) => {
            let method = method(figures, schema, &model.task().cloned().unwrap_or_default());
            vec![row("Validation", scores(figures, look)), row("", method)]
        }
        None => Vec::from_iter(absence),
    };
    rows.extend(beside);
    rows.extend(
        training
            .and_then(|it| it.accuracy)
            .map(|it| row("Training", format!("accuracy {it:.3}"))),
    );
    rows.extend(
        training
            .and_then(|it| it.mae)
            .map(|it| row("Training", format!("mean error {}", error(it)))),
    );
    rows.extend(checks.into_iter().map(|text| row("Check", text)));
    let sight = validation::sight(schema).map_or(String::new(), |sight| sight + "\n");
    let subject = subject(
        schema,
        model.classes(),
        training.map(|it| &it.examples[..]),
        look,
    );
    let heading = match Asked::of_model(model).zip(training) {
        Some((asked, training)) => asked.title(
            &validation::examples(model.classes(), &training.examples),
            look,
        ),
        None => format!("Scorecard for {subject}\n{sight}"),
    };
    let protected = training.into_iter().flat_map(|it| &it.protected);
    let protected = String::from_iter(protected.map(|it| protected::text(it, &sheet, look)));
    format!(
        "{heading}\n{}\n{}{protected}",
        card::render(&sheet, look),
        look.table(&rows, "<")
    )
}

/// A model that is not made of queries.
fn other(model: &Model) -> String {
    match model.predictor() {
        Predictor::Implicit(classifier) => format!("The model is {classifier}."),
        Predictor::Formula(definition) => definition.to_string(),
        Predictor::Local(hypothesis) => match hypothesis.definition(crate::focn::READABLE) {
            Some(definition) => definition.to_string(),
            None => format!(
                "The model is a list of spheres of radius {}.",
                hypothesis.radius()
            ),
        },
        _ => String::new(),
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
        let (figures, schema) = (Figures::from(validation), data.database().schema());
        let (worst, best) = (accuracies.iter()).fold((1.0, 0.0), |(a, b), &x| (x.min(a), x.max(b)));
        let (scores, folds) = (scores(&figures, look), counted(accuracies.len(), "fold"));
        let mut rows = vec![
            row("Held out", format!("{scores}, as means over {folds}")),
            row(
                "",
                method(
                    &figures,
                    schema,
                    &Task::new(data.within(), data.group(), examples),
                ),
            ),
        ];
        rows.extend(
            figures
                .accuracy
                .map(|_| row("Range", format!("accuracy {worst:.3} to {best:.3}"))),
        );
        rows.push(row(
            "Baseline",
            validation::baseline(examples, Some(validation)),
        ));
        rows.push(row(
            "Size",
            format!(
                "{:.1} lines with {:.1} features on average",
                validation.lines, validation.features
            ),
        ));
        let subject = validation::subject_of(schema, examples, look);
        let heading = match data.question() {
            Some(_) => crate::inspection::task(data, examples, look),
            None => format!("Cross-validation of {subject}\n"),
        };
        format!("{heading}\n{}", look.table(&rows, "<"))
    }

    fn json(&self) -> Value {
        let result = &self.validation;
        let mut json = json!({
            "accuracy": Figures::from(result).accuracy,
            "auc": result.auc,
            "interval": result.interval,
            "scheme": result.scheme,
            "features": result.features,
            "lines": result.lines,
            "folds": self.accuracies.len(),
            "fold_accuracies": result.mae.is_none().then_some(&self.accuracies),
            "examples": result.held_out.len(),
            "stopped": result.stopped,
        });
        if let Some(mae) = result.mae {
            json["mae"] = mae.into();
        }
        json
    }
}

fn row(name: &str, text: String) -> Vec<String> {
    vec![name.into(), text]
}
