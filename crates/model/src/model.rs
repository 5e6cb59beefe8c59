//! The saved model.

use relsep_core::{Budget, Classifier, Database, InMemory, Prediction, Schema, Stop, Tuples};
use serde::{Deserialize, Serialize};

use crate::header::{Format, Version};
use crate::{Error, inputs};

/// A classifier with the keys and types of the data that it was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a relsep model")]
pub struct Model {
    format: Format,
    version: Version,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopped: Option<Stop>,
    predictor: Predictor,
    schema: Schema,
}

/// The kinds of classifier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Predictor {
    /// Queries with whole-number points. Only this kind has features, SQL and explanations.
    Scorecard(Classifier),
    /// Points for queries that are too large to write, and that a game evaluates instead.
    Implicit(relsep_cover_game::ImplicitClassifier),
    /// A formula of FOCN(P).
    Formula(relsep_logic::Definition),
    /// A hypothesis that looks only near a tuple, and so needs no more than local access.
    Local(relsep_focn_learner::Hypothesis),
}

impl Model {
    /// The model that applies `predictor` to data of that schema.
    pub fn new(schema: &Schema, predictor: Predictor) -> Self {
        Self {
            format: Format,
            version: Version,
            stopped: None,
            predictor,
            schema: schema.clone(),
        }
    }

    /// Marks the model as the best that a search had found when it was stopped.
    #[must_use]
    pub fn with_stop(self, stopped: Option<Stop>) -> Self {
        Self { stopped, ..self }
    }

    /// Why the search for this model ended early, if it did.
    pub fn stopped(&self) -> Option<Stop> {
        self.stopped
    }

    /// The schema of the training data.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The part of the [`schema`](Self::schema) that prediction reads. New data needs no more.
    pub fn inputs(&self) -> Schema {
        match self.classifier() {
            Some(classifier) => inputs::of(classifier, &self.schema),
            None => self.schema.clone(),
        }
    }

    /// The classifier, of whichever kind.
    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// The scorecards, if the model is made of queries.
    pub fn classifier(&self) -> Option<&Classifier> {
        match &self.predictor {
            Predictor::Scorecard(classifier) => Some(classifier),
            _ => None,
        }
    }

    /// The classes, as the user wrote them. Of two, the second is the positive one.
    pub fn classes(&self) -> &[String] {
        match &self.predictor {
            Predictor::Scorecard(classifier) => classifier.classes(),
            Predictor::Implicit(classifier) => classifier.classes(),
            Predictor::Formula(definition) => &definition.classes,
            Predictor::Local(hypothesis) => hypothesis.classes(),
        }
    }

    /// The prediction for each of the `tuples`. A scorecard needs no search, and so no budget.
    pub fn predict(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        match &self.predictor {
            Predictor::Scorecard(classifier) => Ok(classifier.predict(db, tuples)?),
            Predictor::Implicit(classifier) => classifier
                .predict(db, tuples, budget)
                .map_err(|error| Error::of(error, budget)),
            Predictor::Local(hypothesis) => {
                let mut access = InMemory::new(db, hypothesis.symbols().into())?;
                hypothesis
                    .predict(&mut access, tuples, budget)
                    .map_err(|error| Error::of(error, budget))
            }
            Predictor::Formula(definition) => definition
                .predict(db, tuples, budget)
                .map_err(|error| Error::of(error, budget)),
        }
    }
}
