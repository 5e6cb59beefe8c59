//! Putting a model to use: its predictions, the values of its features, and its SQL.

use std::cmp::Reverse;
use std::path::Path;

use relsep_core::{BitSet, Classifier, InMemory, LocalAccess, Prediction, Tuples, Weight};
use relsep_focn_learner::Hypothesis;
use relsep_io::{Dataset, Options, Source};
use relsep_model::{Model, Predictor};

use crate::Control;
use crate::error::{Error, Result};
use crate::local::{self, Marked, entity};

/// A model's answer for each entity, in the order of the source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The classes that the predictions index.
    pub classes: Vec<String>,
    /// The id of each entity.
    pub ids: Vec<String>,
    /// The cutoff of each as it is written, if they bring their own.
    pub cutoffs: Option<Vec<String>>,
    /// The prediction for each.
    pub rows: Vec<Prediction>,
    /// The reasons for each, if they were asked for.
    pub reasons: Option<Reasons>,
}

/// The bands that give each entity the most points. With more than two classes, they are those of
/// the predicted one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reasons {
    /// The most reasons of an entity.
    pub count: usize,
    /// Each feature in words: a line and its band.
    pub texts: Vec<String>,
    /// For each entity, indices into `texts`, from the most points down.
    pub rows: Vec<Vec<usize>>,
}

impl Reasons {
    /// The reason at that `place`, from 0, of the entity in that `row`, if it has so many.
    pub fn get(&self, row: usize, place: usize) -> Option<&str> {
        Some(&self.texts[*self.rows[row].get(place)?])
    }
}

/// Which features are true of each entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Features {
    /// The name of each feature's column.
    pub names: Vec<String>,
    /// Each feature in words.
    pub texts: Vec<String>,
    /// For each feature, the entities that it is true of.
    pub truth: Vec<BitSet>,
    /// The id of each entity.
    pub ids: Vec<String>,
    /// The cutoff of each as it is written, if they bring their own.
    pub cutoffs: Option<Vec<String>>,
}

/// Reads a saved model, of any release.
pub fn open(path: impl AsRef<Path>) -> Result<Model> {
    relsep_io::read_json(path).map_err(|error| Error::Document("model", error))
}

/// Applies a model of any kind. Of `task`, the examples, `as_of` and the ways of reading count.
pub fn predict(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Predictions> {
    let source = source.into();
    if let Predictor::Local(hypothesis) = model.predictor() {
        return predict_locally(model, hypothesis, &source, task, control);
    }
    let data = control.load_for(model, &source, task)?;
    Predictions::new(model, &data, control.budget())
}

/// The same for a model that is made of queries, with up to `count` reasons for each entity.
pub fn predict_with_reasons(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    count: usize,
    control: &Control,
) -> Result<Predictions> {
    let classifier = classifier(model, "--reasons")?;
    let data = control.load_for(model, &source.into(), task)?;
    let (truth, ids) = (
        classifier.truth(data.database(), data.entities()?)?,
        ids(&data)?,
    );
    let rows = Vec::from_iter((0..ids.len()).map(|row| classifier.decide(&truth, row)));
    let cards = classifier.scorecards();
    let owned = cards
        .iter()
        .enumerate()
        .flat_map(|(class, card)| card.features.iter().map(move |it| (class, &it.weight)));
    let mut ranked = Vec::from_iter(
        owned
            .enumerate()
            .filter(|(_, (_, weight))| **weight > Weight::default()),
    );
    ranked.sort_by_key(|&(at, (_, weight))| (Reverse(weight), at));
    let reasons = |(row, prediction): (usize, &Prediction)| {
        let own = ranked.iter().filter(|(at, (class, _))| {
            (cards.len() == 1 || *class == prediction.class) && truth[*at].contains(row)
        });
        own.map(|it| it.0).take(count).collect()
    };
    let reasons = Reasons {
        count,
        texts: classifier.feature_names(model.schema()),
        rows: rows.iter().enumerate().map(reasons).collect(),
    };
    Ok(Predictions {
        classes: model.classes().into(),
        ids,
        cutoffs: data.written_cutoffs(),
        rows,
        reasons: Some(reasons),
    })
}

impl Predictions {
    pub(crate) fn new(model: &Model, data: &Dataset, budget: &relsep_core::Budget) -> Result<Self> {
        Ok(Self {
            rows: model.predict(data.database(), data.entities()?, budget)?,
            classes: model.classes().into(),
            ids: ids(data)?,
            cutoffs: data.written_cutoffs(),
            reasons: None,
        })
    }

    /// The class that is predicted for the entity in that row. It is empty for an amount.
    pub fn class(&self, row: usize) -> &str {
        self.classes
            .get(self.rows[row].class)
            .map_or("", |class| class)
    }
}

/// A SQLite file of relations is queried, and not loaded.
fn predict_locally(
    model: &Model,
    hypothesis: &Hypothesis,
    source: &Source,
    task: &Options,
    control: &Control,
) -> Result<Predictions> {
    let predict = |access: &mut dyn LocalAccess, tuples: &Tuples| {
        Ok(Predictions {
            rows: hypothesis.predict(access, tuples, control.budget())?,
            classes: model.classes().into(),
            ids: tuples
                .iter()
                .map(|tuple| local::id(access, tuple))
                .collect(),
            cutoffs: None,
            reasons: None,
        })
    };
    if model.schema().is_facts()
        && let Some(mut file) = relsep_io::LocalSqlite::of(source, task)?
    {
        let entities = file.entities()?;
        let is_default = !file.symbols().contains(&entity()) && entities.arity() == 1;
        return match is_default && hypothesis.symbols().contains(&entity()) {
            true => predict(&mut Marked::new(&mut file, &entities), &entities),
            false => predict(&mut file, &entities),
        };
    }
    let data = control.load_for(model, source, task)?;
    let mut loaded = InMemory::new(data.database(), hypothesis.symbols().into())?;
    predict(&mut loaded, data.entities()?)
}

/// Evaluates each feature of a model that is made of queries. `task` counts as for [`predict`].
pub fn features(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Features> {
    let classifier = classifier(model, "features")?;
    let data = control.load_for(model, &source.into(), task)?;
    let truth = classifier.truth(&data.database().within(control.budget()), data.entities()?)?;
    Ok(Features {
        names: (1..=truth.len()).map(|n| format!("feature_{n}")).collect(),
        texts: classifier.feature_names(model.schema()),
        truth,
        ids: ids(&data)?,
        cutoffs: data.written_cutoffs(),
    })
}

impl Features {
    /// Saves them as a Parquet file, with a column of ids, one for each feature, and any cutoffs.
    #[cfg(feature = "parquet")]
    pub fn write_parquet(&self, path: impl AsRef<Path>) -> Result<()> {
        let columns = Vec::from_iter(self.names.iter().map(String::as_str).zip(&self.truth));
        relsep_io::write_parquet(path.as_ref(), &self.ids, &columns, self.cutoffs.as_deref())
            .map_err(Error::Output)
    }
}

/// The statement that gives [`predict`]'s ids and scores, or else the values of the `features`.
/// It scores the same entities, at the same cutoffs or else `as_of` that time.
pub fn sql(
    model: &Model,
    features: bool,
    as_of: Option<&str>,
    options: &relsep_sql::Options,
) -> Result<String> {
    let (classifier, mut task) = (classifier(model, "sql")?, Options::default());
    task.as_of = as_of.map(Into::into);
    let schema = relsep_io::as_of(model.schema(), &task)?;
    let mut options = options.clone();
    options.scope = options.scope.or_else(|| model.scope(&schema));
    Ok(match features {
        true => relsep_sql::features(classifier, &schema, &options),
        false => relsep_sql::classifier(classifier, &schema, &options),
    }?)
}

pub(crate) fn ids(data: &Dataset) -> Result<Vec<String>> {
    Ok((data
        .entities()?
        .iter()
        .map(|tuple| data.database().id(tuple)))
    .collect())
}

/// The scorecards of a model, for a `job` that needs queries.
pub(crate) fn classifier<'a>(model: &'a Model, job: &'static str) -> Result<&'a Classifier> {
    model.classifier().ok_or_else(|| match model.predictor() {
        Predictor::Implicit(classifier) => Error::NeedsQueries(job, classifier.to_string()),
        _ => Error::NeedsQueries(job, "not".into()),
    })
}
