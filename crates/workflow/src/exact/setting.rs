//! What the exact questions share: their options, their data, and what may be saved of an answer.

use std::path::Path;

use relsep_approx_sep::{ErrorRate, Goal};
use relsep_certificate::{Certificate, Claim};
use relsep_core::{BitSet, Condition, Database, Examples, Language, Schema, Stop};
use relsep_cover_game::Separator;
use relsep_io::Source;
use relsep_model::{Model, Predictor};

use crate::error::Result;
use crate::inputs::would_lose;
use crate::{Control, Inputs};

/// The steps that a search gets with no time limit: some minutes' worth.
pub(super) const WORK: Option<u64> = Some(1 << 37);

/// What is asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The class of queries.
    pub language: Language,
    /// On tables, queries test the cuts that split each numeric column into this many quantiles.
    pub bins: usize,
    /// On facts, whether queries may name categories and compare quantities, at such cuts.
    pub constants: bool,
    /// The most features of a linear classifier.
    pub dimension: Option<usize>,
    /// The share of the examples that it may get wrong.
    pub error: Option<ErrorRate>,
    /// What to minimise besides.
    pub goal: Goal,
    /// Whether the answer counts as open without a model.
    pub model: bool,
    /// Whether to gather the evidence for a certificate.
    pub certificate: bool,
}

impl Options {
    /// The usual number of quantiles.
    pub const BINS: u16 = 4;

    /// Asks for no error, with any number of features.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            bins: Self::BINS.into(),
            constants: false,
            dimension: None,
            error: None,
            goal: Goal::Verdict,
            model: false,
            certificate: false,
        }
    }
}

/// The data of one question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// The class of queries.
    pub language: Language,
    /// The tests on columns that queries may use.
    pub conditions: Vec<Condition>,
    /// The database, with a relation for each condition.
    pub db: Database,
    /// The labelled tuples.
    pub examples: Examples,
    schema: Schema,
    inputs: Inputs,
}

impl Setting {
    pub(super) fn load(
        source: Source,
        task: &relsep_io::Options,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        let mut typed = task.clone();
        typed.typed = options.constants;
        let data = control.load_classes(&source, &typed)?;
        let (db, examples) = (data.database(), data.examples()?.clone());
        options.language.check(db, &examples)?;
        let conditions = db.quantile_conditions(options.bins);
        Ok(Self {
            language: options.language,
            db: db.with_conditions(&conditions)?,
            conditions,
            examples,
            schema: db.schema().clone(),
            inputs: Inputs::new(source, task),
        })
    }

    /// The id of the example with that index.
    pub fn id(&self, example: usize) -> String {
        self.db.id(self.examples.tuples().get(example))
    }

    /// The ids of the examples with these indices.
    pub fn ids(&self, examples: &[usize]) -> Vec<String> {
        examples.iter().map(|&example| self.id(example)).collect()
    }

    /// For each query of `separator`, the number of examples that it is true of.
    pub(super) fn coverage(&self, separator: Option<&Separator>) -> Result<Vec<usize>> {
        let Some(Separator::Queries(classifier)) = separator else {
            return Ok(Vec::new());
        };
        let truth = classifier.truth(&self.db, self.examples.tuples())?;
        Ok(truth.iter().map(BitSet::count).collect())
    }
}

/// What may be kept of an answer.
#[derive(Clone, Copy, Debug)]
pub struct Findings<'a> {
    pub(super) setting: &'a Setting,
    pub(super) language: Language,
    pub(super) separator: Option<&'a Separator>,
    pub(super) claims: &'a [Claim],
    pub(super) stopped: Option<Stop>,
}

impl Findings<'_> {
    /// The classifier, if one was found.
    pub fn model(self) -> Option<Model> {
        let predictor = match self.separator?.clone() {
            Separator::Queries(classifier) => Predictor::Scorecard(classifier),
            Separator::Implicit(classifier) => Predictor::Implicit(classifier),
            Separator::Formula(definition) => Predictor::Formula(definition),
        };
        Some(Model::new(&self.setting.schema, predictor).with_stop(self.stopped))
    }

    /// The evidence, if it [was asked for](Options::certificate) and anything was established.
    pub fn certificate(self) -> Option<Certificate> {
        let Setting { db, examples, .. } = self.setting;
        (!self.claims.is_empty())
            .then(|| Certificate::new(db, examples, self.language, self.claims.into()))
    }

    /// Saves the model, and says whether there was one. An empty one replaces no file.
    pub fn save_model(self, path: impl AsRef<Path>) -> Result<bool> {
        let model = self
            .model()
            .filter(|model| !would_lose(path.as_ref(), model));
        self.setting.inputs.save(path.as_ref(), model)
    }

    /// Saves the certificate, and says whether there was one.
    pub fn save_certificate(self, path: impl AsRef<Path>) -> Result<bool> {
        self.setting.inputs.save(path.as_ref(), self.certificate())
    }
}
