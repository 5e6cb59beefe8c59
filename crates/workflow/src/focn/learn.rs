//! Learning a formula from what is near the examples.

use std::path::Path;

use relsep_approx_sep::ErrorRate;
use relsep_core::{Examples, InMemory, LocalAccess, Schema, Symbol, Tuples, Verdict};
use relsep_focn_learner::{self as learner, Hypothesis, Unknown};
use relsep_io::{LocalSqlite, Source};
use relsep_model::{Model, Predictor};

use super::structure::{WORK, check_two_classes, timeless};
use crate::error::Result;
use crate::local::{self, Marked, entity};
use crate::{Control, Inputs, exact};

/// What the learner may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The radius, the parameters and the largest sphere. Its errors are set from `error`.
    pub search: learner::Options,
    /// The share of the examples that may be wrong.
    pub error: Option<ErrorRate>,
    /// Whether to look for a short counting formula that fits the same examples.
    pub simplify: bool,
    /// Each number column is cut into this many quantiles.
    pub bins: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            search: learner::Options::default(),
            error: None,
            simplify: false,
            bins: exact::Options::BINS.into(),
        }
    }
}

/// What the learner found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The hypothesis with the fewest errors, or two examples that none tells apart.
    pub verdict: Verdict<Hypothesis, Clash, Unknown>,
    /// What was asked, with the number of errors allowed.
    pub options: Options,
    /// The number of examples.
    pub examples: usize,
    /// The ids of those that the hypothesis gets wrong.
    pub misclassified: Vec<String>,
    /// The radius that was reached.
    pub radius: usize,
    /// How often the structure was asked.
    pub probes: u64,
    /// Whether a short formula was looked for to the end, and there was none.
    pub has_no_short_formula: bool,
    schema: Schema,
    inputs: Inputs,
}

/// Two examples with isomorphic spheres.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clash {
    /// The id of the positive one.
    pub positive: String,
    /// The id of the negative one.
    pub negative: String,
}

/// Learns a formula that fits the examples. A SQLite file of relations is queried, and not loaded.
pub fn learn(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    control: &Control,
) -> Result<Learned> {
    let source = source.into();
    let inputs = Inputs::new(&source, task);
    if let Some(mut file) = LocalSqlite::of(&source, task)? {
        let examples = file.examples()?;
        control.warn_all(&file.warnings(&examples)?);
        let is_default = !file.symbols().contains(&entity()) && examples.tuples().arity() == 1;
        let entities = is_default.then(|| file.entities()).transpose()?;
        let learned = search(&mut file, entities.as_ref(), &examples, options, control)?;
        return Ok(Learned { inputs, ..learned });
    }
    let data = control.load_classes(&source, task)?;
    let db = timeless(&data)?;
    let mut symbols = Symbol::all(db);
    let entities = data.entities().ok().filter(|_| data.has_default_entities());
    symbols.retain(|symbol| entities.is_none() || *symbol != entity());
    symbols.extend((db.quantile_conditions(options.bins).into_iter()).map(Symbol::Condition));
    let mut access = InMemory::new(db, symbols)?;
    let learned = search(&mut access, entities, data.examples()?, options, control)?;
    let schema = db.schema().clone();
    Ok(Learned {
        schema,
        inputs,
        ..learned
    })
}

/// `entities` are the default ones, which `access` does not show.
fn search(
    access: &mut dyn LocalAccess,
    entities: Option<&Tuples>,
    examples: &Examples,
    options: &Options,
    control: &Control,
) -> Result<Learned> {
    check_two_classes(examples)?;
    let (mut options, budget) = (options.clone(), control.search(WORK));
    options.search.errors = (options.error.as_ref()).map_or(0, |share| share.of(examples.len()));
    let mut found = learner::learn(access, examples, &options.search, &budget)?;
    // A sphere is better off not knowing which of its elements happen to be examples. But a
    // formula may know, so a no must hold with that knowledge too.
    let mut marked;
    let mut access: &mut dyn LocalAccess = access;
    if let (Verdict::No(_), Some(entities)) = (&found.verdict, entities) {
        marked = Marked::new(access, entities);
        access = &mut marked;
        let probes = found.probes;
        found = learner::learn(access, examples, &options.search, &budget)?;
        found.probes += probes;
        if let Verdict::Yes(_) = found.verdict {
            control.warn(
                "the hypothesis needs `entity`, which holds of the elements that are asked \
                 about, so a prediction depends on the others; state entity facts to fix them",
            );
        }
    }
    let has_no_short_formula = options.simplify
        && match found.simplify(access, examples, &budget) {
            Err(learner::Error::Unknown(unknown)) => {
                control.warn(format_args!("the hypothesis was not simplified: {unknown}"));
                false
            }
            is_simplified => !is_simplified? && matches!(found.verdict, Verdict::Yes(_)),
        };
    let id = |&example: &usize| local::id(access, examples.tuples().get(example));
    Ok(Learned {
        verdict: match found.verdict {
            Verdict::Yes(hypothesis) => Verdict::Yes(hypothesis),
            Verdict::No(clash) => Verdict::No(Clash {
                positive: id(&clash.positive),
                negative: id(&clash.negative),
            }),
            Verdict::Unknown(unknown) => Verdict::Unknown(unknown),
        },
        options,
        examples: examples.len(),
        misclassified: found.misclassified.iter().map(id).collect(),
        radius: found.radius,
        probes: found.probes,
        has_no_short_formula,
        schema: Schema::default(),
        inputs: Inputs::default(),
    })
}

impl Learned {
    /// The hypothesis as a model, if there is one.
    pub fn model(&self) -> Option<Model> {
        let Verdict::Yes(hypothesis) = &self.verdict else {
            return None;
        };
        Some(Model::new(
            &self.schema,
            Predictor::Local(hypothesis.clone()),
        ))
    }

    /// Saves the model, and says whether there was one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<bool> {
        self.inputs.save(path.as_ref(), self.model())
    }
}
