//! `relsep focn learn`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::ErrorRate;
use relsep::focn_learner::{self as learner, Error, Hypothesis, Learned, Options, Unknown};
use relsep::io::LocalSqlite;
use relsep::model::{Model, Predictor};
use relsep::{Examples, InMemory, LocalAccess, Schema, Symbol, Verdict};
use serde_json::{Value, json};

use super::{conclude, id, qualified};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::{counted, visible};
use crate::{Outcome, output};

/// The most atoms of a formula that is printed for a person, and of one in JSON.
const READABLE: usize = 200;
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
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=1024))]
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
        output::check_apart(self.output.as_deref(), &[&self.data])?;
        if let Some(mut file) = LocalSqlite::open(&self.data, &self.task.options())? {
            let examples = file.examples()?;
            return self.learn(cx, &mut file, &examples, &Schema::default());
        }
        let data = cx.load(&self.data, &self.task.options())?;
        let db = super::timeless(&data)?;
        let mut symbols = Symbol::all(db);
        // Otherwise a sphere would depend on which of its elements happen to be examples.
        symbols.retain(|symbol| {
            !data.has_default_entities() || *symbol != Symbol::Relation("entity".into(), 1)
        });
        symbols.extend(
            db.quantile_conditions(self.bins.into())
                .into_iter()
                .map(Symbol::Condition),
        );
        self.learn(
            cx,
            &mut InMemory::new(db, symbols)?,
            data.examples()?,
            db.schema(),
        )
    }

    fn learn(
        &self,
        cx: &Context,
        access: &mut dyn LocalAccess,
        examples: &Examples,
        schema: &Schema,
    ) -> Result<Outcome> {
        super::check_two_classes(examples)?;
        let mut options = Options::default();
        let sufficient = self
            .rank
            .zip(self.width)
            .map(|(rank, width)| learner::sufficient_radius(rank, width as usize));
        options.radius = sufficient.or(self.radius.and_then(|radius| radius.0));
        options.errors = self
            .error
            .as_ref()
            .map_or(0, |share| share.of(examples.len()));
        (options.parameters, options.max_sphere) = (self.parameters, self.max_sphere);
        let Learned {
            verdict,
            misclassified,
            radius,
            probes,
            ..
        } = learner::learn(access, examples, &options, &cx.budget())?;
        let mut fields = json!({ "radius": radius, "parameters": [], "probes": probes, "examples": examples.len() });
        let id_of = |access: &dyn LocalAccess, example| id(access, examples.tuples().get(example));

        let mut hypothesis = match verdict {
            Verdict::Yes(hypothesis) => hypothesis,
            Verdict::No(clash) => {
                let [positive, negative] =
                    [clash.positive, clash.negative].map(|example| id_of(access, example));
                let reach = options
                    .radius
                    .map_or("every radius".into(), |radius| format!("radius {radius}"));
                let rest = match (self.parameters, options.errors) {
                    (0, 0) => String::new(),
                    (0, errors) => format!(
                        " Such clashes force more than {}.",
                        counted(errors, "error")
                    ),
                    (most, 0) => format!(
                        " No choice of {} settles all such clashes.",
                        counted(most, "parameter")
                    ),
                    (most, errors) => format!(
                        " Such clashes force more than {} under any choice of {}.",
                        counted(errors, "error"),
                        counted(most, "parameter")
                    ),
                };
                let reason = format!(
                    "the positive example {} and the negative example {} have isomorphic spheres of {reach}.{rest}",
                    visible(&positive),
                    visible(&negative)
                );
                fields["clash"] = json!({ "positive": positive, "negative": negative });
                return conclude(cx, "no", reason, fields);
            }
            Verdict::Unknown(unknown) => {
                let mut reason = format!("{}.", visible(&unknown.to_string()));
                if let Unknown::Hub {
                    element, degree, ..
                } = unknown
                {
                    fields["hub"] = json!({ "element": element, "degree": degree });
                    reason += " Lower --radius or raise --max-sphere.";
                }
                return conclude(cx, "unknown", reason, fields);
            }
        };

        let mut wrong = misclassified;
        if self.simplify {
            match learner::simplify(&hypothesis, access, examples, wrong.len(), &cx.budget()) {
                Ok((Some(simple), more)) => {
                    let predictions =
                        simple.predict(access, examples.tuples(), &relsep::Budget::default())?;
                    wrong = (0..examples.len())
                        .filter(|&at| predictions[at].class != examples.labels()[at] as usize)
                        .collect();
                    (hypothesis, fields["probes"]) = (simple, (probes + more).into());
                }
                Ok((None, more)) => {
                    fields["probes"] = (probes + more).into();
                    cx.note("No short formula was found, so the hypothesis lists spheres.");
                }
                Err(Error::Unknown(unknown)) => {
                    cx.warn(format_args!("the hypothesis was not simplified: {unknown}"))
                }
                Err(error) => return Err(error.into()),
            }
        }
        let parameters = hypothesis.parameters().iter();
        fields["parameters"] = parameters.map(|it| qualified(&it.table, &it.id)).collect();
        fields["errors"] = wrong.len().into();
        fields["misclassified"] = wrong
            .iter()
            .map(|&example| id_of(access, example))
            .collect::<Value>();
        fields["spheres"] = json!(hypothesis.spheres());
        let formula = hypothesis.definition(if cx.json { PRINTABLE } else { READABLE });
        fields["formula"] = json!(formula.as_ref().map(|it| &it.formula));
        let formula = formula.map(|it| format!("q({}) := {}", it.head.join(","), it.formula));
        let summary = summary(
            &hypothesis,
            formula,
            examples.len(),
            wrong.len(),
            &fields["probes"],
        );
        if let Some(path) = &self.output {
            relsep::io::write_json(path, &Model::new(schema, Predictor::Local(hypothesis)))?;
        }
        conclude(cx, "yes", summary, fields)
    }
}

fn summary(
    hypothesis: &Hypothesis,
    formula: Option<String>,
    examples: usize,
    errors: usize,
    probes: &Value,
) -> String {
    let kind = match hypothesis.spheres() {
        Some(spheres) => format!(
            "a hypothesis with {} of radius {}",
            counted(spheres, "sphere"),
            hypothesis.radius()
        ),
        None => "a short formula".into(),
    };
    let parameters = counted(hypothesis.parameters().len(), "parameter");
    let (errors, examples) = (counted(errors, "error"), counted(examples, "example"));
    let mut lines = vec![format!(
        "{kind} and {parameters} makes {errors} on the {examples} ({probes} probes)."
    )];
    lines.extend(
        formula
            .as_ref()
            .map(|formula| format!("  {}", visible(formula))),
    );
    let value = |it: &relsep::logic::Parameter| {
        format!(
            "  {} = {}",
            it.variable,
            visible(&qualified(&it.table, &it.id))
        )
    };
    lines.extend(hypothesis.parameters().iter().map(value));
    lines.extend(formula.is_none().then(|| {
        "Its formula is long: --json prints it, and --simplify looks for a short one.".into()
    }));
    lines.join("\n")
}
