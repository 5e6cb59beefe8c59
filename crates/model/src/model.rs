//! The saved model.

use relsep_core::{Budget, Classifier, Database, InMemory, Prediction, Schema, Stop, Tuples};
use relsep_forecast::{End, Forecast, Scope};
use relsep_scorecard::Fit;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::header::{Format, Version};
use crate::{Error, Figures, Omission, Task, Training, inputs, surprises};

/// A classifier with the keys and types of the data that it was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", expecting = "a relsep model", deny_unknown_fields)]
pub struct Model {
    format: Format,
    version: Version,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopped: Option<Stop>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    task: Option<Task>,
    predictor: Predictor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    training: Option<Training>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    validation: Option<Figures>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    omissions: Vec<Omission>,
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

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A join that the schema lacks would count as empty, and so give other scores in silence.
impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let model = Self::deserialize(deserializer)?;
        for feature in model
            .classifier()
            .into_iter()
            .flat_map(Classifier::features)
        {
            (feature.query.check_over(&model.schema)).map_err(serde::de::Error::custom)?;
        }
        if let Some(question) = model.task().and_then(|task| task.question.as_ref()) {
            Forecast::new(question, &model.schema).map_err(serde::de::Error::custom)?;
        }
        Ok(model)
    }
}

impl Model {
    /// The model that applies `predictor` to data of that schema.
    pub fn new(schema: &Schema, predictor: Predictor) -> Self {
        Self::of_task(schema, predictor, None)
    }

    fn of_task(schema: &Schema, predictor: Predictor, task: Option<Task>) -> Self {
        let mut model = Self {
            format: Format,
            version: Version,
            stopped: None,
            task,
            predictor,
            training: None,
            validation: None,
            omissions: Vec::new(),
            schema: schema.clone(),
        };
        // A model is passed around, so it lists no values of the columns that it does not read.
        let inputs = model.labelled_inputs();
        for table in &mut model.schema.tables {
            let read = inputs.table(&table.name);
            let columns = table.columns.iter_mut();
            let unread = columns.filter(|c| read.and_then(|read| read.column(&c.name)).is_none());
            unread.for_each(|column| column.categories.clear());
        }
        model
    }

    /// The model of a `fit`, with the record of it.
    pub fn of_fit(
        schema: &Schema,
        fit: &Fit,
        task: Task,
        training: Training,
        validation: Option<Figures>,
    ) -> Self {
        let task = Some(task).filter(|task| *task != Task::default());
        Self {
            stopped: fit.stopped,
            training: Some(training),
            validation,
            ..Self::of_task(schema, Predictor::Scorecard(fit.classifier.clone()), task)
        }
    }

    /// What was asked beyond the [`schema`](Self::schema), if anything.
    pub fn task(&self) -> Option<&Task> {
        self.task.as_ref()
    }

    /// The question that it answers, if one made its examples.
    pub fn forecast(&self) -> Option<Forecast> {
        Forecast::new(self.task()?.question.as_ref()?, &self.schema).ok()
    }

    /// Whom it scores and when, unless that is every entity at the cutoff that `schema` gives.
    /// That is its own schema, perhaps with one cutoff set for all.
    pub fn scope(&self, schema: &Schema) -> Option<Scope> {
        match self.forecast() {
            Some(forecast) => Some(forecast.scope(schema)),
            None if !schema.needs_cutoffs() || schema.entities.len() != 1 => None,
            None => End::of_all(
                &self.inputs(),
                self.task().and_then(|task| task.within.as_deref()),
            )
            .map(Scope::at),
        }
    }

    /// The examples that it was learnt from, if it remembers them.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// Notes what the search could not use.
    #[must_use]
    pub fn with_omissions(self, omissions: Vec<Omission>) -> Self {
        Self { omissions, ..self }
    }

    /// What the search could not use, or only after a delay.
    pub fn omissions(&self) -> &[Omission] {
        &self.omissions
    }

    /// Its validated figures, if it has any.
    pub fn validation(&self) -> Option<&Figures> {
        self.validation.as_ref()
    }

    /// For each feature, whether it reads under a cutoff a row that has no time. A change to such a
    /// row leaves no trace, so it is taken as fixed.
    pub fn reads_undated(&self) -> Vec<bool> {
        let features = self.classifier().into_iter().flat_map(Classifier::features);
        features
            .map(|feature| inputs::reads_undated(&feature.query, &self.schema))
            .collect()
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
        self.reading(false)
    }

    /// The same with what its question makes the labels from.
    pub fn labelled_inputs(&self) -> Schema {
        self.reading(true)
    }

    fn reading(&self, is_labelled: bool) -> Schema {
        let Some(classifier) = self.classifier() else {
            return self.schema.clone();
        };
        let forecast = self.forecast();
        let scopes = Vec::from_iter(
            forecast
                .iter()
                .flat_map(|it| it.scopes(&self.schema, is_labelled)),
        );
        inputs::of(
            classifier,
            &self.schema,
            &scopes,
            forecast
                .as_ref()
                .filter(|_| is_labelled)
                .map(Forecast::label),
        )
    }

    /// Warnings about categories in `db` that training never had, and tested ones that have vanished.
    pub fn surprises(&self, db: &Database) -> Vec<String> {
        surprises::of(self.classifier(), &self.schema, db)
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

    /// The prediction for each of the `tuples`.
    pub fn predict(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        match &self.predictor {
            Predictor::Scorecard(classifier) => Ok(classifier.predict(&db.within(budget), tuples)?),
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
