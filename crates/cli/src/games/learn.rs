//! `relsep focn learn`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::ErrorRate;
use relsep::focn_learner::{self as learner, Error, Hypothesis, Learned, Options};
use relsep::io::LocalSqlite;
use relsep::model::Predictor;
use relsep::{Budget, Examples, InMemory, LocalAccess, Schema, Symbol, Tuples, Verdict};
use serde_json::json;

use super::marked::{Marked, entity};
use super::{conclude, id, qualified};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::{counted, grouped};
use crate::{Outcome, output};

/// The most atoms of a formula that is printed for a person, and of one in JSON.
const READABLE: usize = 60;
const PRINTABLE: usize = 50_000;

#[derive(Args)]
pub(crate) struct Learn {
    #[arg(help = DATA)]
    data: PathBuf,
    /// How far to look from an example; `auto`, the default, takes the smallest radius that works
    #[arg(long, value_name = "R", value_parser = radius, conflicts_with_all = ["rank", "width"])]
    radius: Option<Radius>,
    /// Take a radius that is enough for every formula of this binding rank
    #[arg(long, value_name = "R", requires = "width")]
    rank: Option<usize>,
    /// ... and of this binding width
    #[arg(long, value_name = "W", requires = "rank", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// The most elements that the formula may single out
    #[arg(long, value_name = "L", default_value_t = 0)]
    parameters: usize,
    /// The share of the examples that may be wrong; the hypothesis has the fewest errors
    #[arg(long, value_name = "EPS")]
    error: Option<ErrorRate>,
    /// Look for a short counting formula that fits the same examples
    #[arg(long)]
    simplify: bool,
    /// Stop as unknown at a sphere with more elements and facts than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_sphere)]
    max_sphere: usize,
    /// Cut each number column into this many quantiles
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    bins: u16,
    /// Save the hypothesis as a model
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

#[derive(Clone, Copy)]
struct Radius(Option<usize>);

fn radius(text: &str) -> Result<Radius, &'static str> {
    match text.eq_ignore_ascii_case("auto") {
        true => Ok(Radius(None)),
        false => text
            .parse()
            .map(|radius| Radius(Some(radius)))
            .map_err(|_| "give a whole number from 0 up, or auto"),
    }
}

impl Learn {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let inputs: Vec<_> = self.task.files().chain([&*self.data]).collect();
        output::check_apart(self.output.as_deref(), &inputs)?;
        if let Some(mut file) = LocalSqlite::open(&self.data, &self.task.options())? {
            let examples = file.examples()?;
            file.warnings(&examples)?.iter().for_each(|it| cx.warn(it));
            let is_default = !file.symbols().contains(&entity()) && examples.tuples().arity() == 1;
            let entities = is_default.then(|| file.entities()).transpose()?;
            let schema = Schema::default();
            return self.learn(cx, &mut file, entities.as_ref(), &examples, &schema);
        }
        let data = cx.load(&self.data, &self.task.options())?;
        let db = super::timeless(&data)?;
        let mut symbols = Symbol::all(db);
        let entities = data.entities().ok().filter(|_| data.has_default_entities());
        symbols.retain(|symbol| entities.is_none() || *symbol != entity());
        symbols.extend(
            db.quantile_conditions(self.bins.into())
                .into_iter()
                .map(Symbol::Condition),
        );
        let mut access = InMemory::new(db, symbols)?;
        self.learn(cx, &mut access, entities, data.examples()?, db.schema())
    }

    fn options(&self, examples: usize) -> Options {
        let sufficient = |(rank, width)| learner::sufficient_radius(rank, width as usize);
        let mut options = Options::default();
        options.radius = self.rank.zip(self.width).map(sufficient);
        options.radius = options.radius.or(self.radius.and_then(|radius| radius.0));
        options.errors = self.error.as_ref().map_or(0, |share| share.of(examples));
        (options.parameters, options.max_sphere) = (self.parameters, self.max_sphere);
        options
    }

    /// `entities` are the default ones, which `access` does not show.
    fn learn(
        &self,
        cx: &Context,
        access: &mut dyn LocalAccess,
        entities: Option<&Tuples>,
        examples: &Examples,
        schema: &Schema,
    ) -> Result<Outcome> {
        super::check_two_classes(examples)?;
        let (options, budget) = (self.options(examples.len()), super::budget(cx));
        let mut learned = learner::learn(access, examples, &options, &budget)?;
        // A sphere is better off not knowing which of its elements happen to be examples. But a
        // formula may know, so a no must hold with that knowledge too.
        let mut marked;
        let mut access: &mut dyn LocalAccess = access;
        if let (Verdict::No(_), Some(entities)) = (&learned.verdict, entities) {
            marked = Marked::new(access, entities);
            access = &mut marked;
            let probes = learned.probes;
            learned = learner::learn(access, examples, &options, &budget)?;
            learned.probes += probes;
            if let Verdict::Yes(_) = learned.verdict {
                cx.warn(
                    "the hypothesis needs `entity`, which holds of the elements that are asked \
                     about, so a prediction depends on the others; state entity facts to fix them",
                );
            }
        }
        if self.simplify {
            simplify(cx, &mut learned, access, examples, &budget)?;
        }
        let Learned {
            verdict,
            misclassified,
            radius,
            probes,
            ..
        } = learned;
        let mut fields = json!({ "radius": radius, "parameters": [], "probes": probes, "examples": examples.len() });
        let id_of = |&example: &usize| id(access, examples.tuples().get(example));
        let answer = match verdict {
            Verdict::Yes(hypothesis) => {
                let wrong = Vec::from_iter(misclassified.iter().map(id_of));
                let parameters = hypothesis.parameters().iter();
                fields["parameters"] = parameters.map(|it| qualified(&it.table, &it.id)).collect();
                fields["errors"] = wrong.len().into();
                fields["misclassified"] = json!(wrong);
                fields["spheres"] = json!(hypothesis.spheres());
                if cx.json {
                    fields["formula"] =
                        json!(hypothesis.definition(PRINTABLE).map(|it| it.formula));
                }
                let summary = summary(&hypothesis, examples.len(), wrong.len(), probes);
                let lines = lines(&hypothesis, self.simplify);
                super::save(
                    cx,
                    self.output.as_deref(),
                    schema,
                    Predictor::Local(hypothesis),
                )?;
                Verdict::Yes((summary, lines))
            }
            Verdict::No(clash) => {
                let [positive, negative] = [&clash.positive, &clash.negative].map(id_of);
                fields["clash"] = json!({ "positive": positive, "negative": negative });
                Verdict::No(rejection(&options, &positive, &negative))
            }
            Verdict::Unknown(unknown) => Verdict::Unknown(unknown),
        };
        conclude(cx, &answer, fields)
    }
}

/// Puts a short formula in place of the spheres, if one is found.
fn simplify(
    cx: &Context,
    learned: &mut Learned,
    access: &mut dyn LocalAccess,
    examples: &Examples,
    budget: &Budget,
) -> Result<()> {
    match learned.simplify(access, examples, budget) {
        Ok(false) if matches!(learned.verdict, Verdict::Yes(_)) => {
            cx.note("No short formula was found, so the hypothesis lists spheres.");
        }
        Err(Error::Unknown(unknown)) => {
            cx.warn(format_args!("the hypothesis was not simplified: {unknown}"));
        }
        other => _ = other?,
    }
    Ok(())
}

fn rejection(options: &Options, positive: &str, negative: &str) -> String {
    let reach = match options.radius {
        Some(radius) => format!("radius {radius}"),
        None => "every radius".into(),
    };
    let errors = counted(options.errors, "error");
    let parameters = counted(options.parameters, "parameter");
    let rest = match (options.parameters, options.errors) {
        (0, 0) => String::new(),
        (0, _) => format!(" Such clashes force more than {errors}."),
        (_, 0) => format!(" No choice of {parameters} settles all such clashes."),
        _ => format!(" Such clashes force more than {errors} under any choice of {parameters}."),
    };
    format!(
        "the positive {positive} and the negative {negative} have isomorphic spheres of {reach}.{rest}"
    )
}

fn summary(hypothesis: &Hypothesis, examples: usize, errors: usize, probes: u64) -> String {
    let radius = hypothesis.radius();
    let mut kind = match hypothesis.spheres() {
        Some(spheres) => format!(
            "a list of {} of radius {radius}",
            counted(spheres, "sphere")
        ),
        None => "a short formula".into(),
    };
    if !hypothesis.parameters().is_empty() {
        kind += &format!(
            " with {}",
            counted(hypothesis.parameters().len(), "parameter")
        );
    }
    let fit = match errors {
        0 => format!("fits the {}", counted(examples, "example")),
        _ => format!(
            "gets {errors} of the {} wrong, which --json lists",
            counted(examples, "example")
        ),
    };
    format!(
        "{kind} {fit}. It took {}.",
        counted(probes as usize, "probe")
    )
}

fn lines(hypothesis: &Hypothesis, is_simplified: bool) -> Vec<String> {
    let formula = match hypothesis.definition(READABLE) {
        Some(definition) => definition.to_string(),
        None => {
            let most = grouped(PRINTABLE);
            let hint = if is_simplified {
                ""
            } else {
                " --simplify looks for a short one."
            };
            format!("The formula is long; --json prints up to {most} atoms.{hint}")
        }
    };
    let parameters = hypothesis.parameters().iter();
    let values = parameters.map(|it| format!("{} = {}", it.variable, qualified(&it.table, &it.id)));
    [formula].into_iter().chain(values).collect()
}
