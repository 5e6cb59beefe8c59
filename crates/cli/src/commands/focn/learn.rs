//! `relsep focn learn`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::ErrorRate;
use relsep::focn_learner::{Options, sufficient_radius};
use relsep::workflow::{exact, focn};

use crate::args::{DATA, Task};
use crate::context::{Context, Outcome};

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
    #[arg(long, value_name = "N", default_value_t = exact::Options::BINS, value_parser = clap::value_parser!(u16).range(1..))]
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
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        self.task.inputs(&self.data).check(&self.output)?;
        let mut options = focn::Options::default();
        let (search, bounds) = (&mut options.search, self.rank.zip(self.width));
        let sufficient = bounds.map(|(rank, width)| sufficient_radius(rank, width as usize));
        search.radius = sufficient.or(self.radius.and_then(|radius| radius.0));
        (search.parameters, search.max_sphere) = (self.parameters, self.max_sphere);
        (options.error, options.simplify, options.bins) =
            (self.error, self.simplify, self.bins.into());
        let found = focn::learn(&self.data, &self.task.options(), &options, &cx.control)?;
        if found.has_no_short_formula {
            cx.note("No short formula was found, so the hypothesis lists spheres.");
        }
        if let Some(path) = &self.output
            && found.save(path)?
        {
            cx.note(format_args!("Wrote the model to {}", path.display()));
        }
        cx.show(&found)?;
        Ok(Outcome::of(&found.verdict))
    }
}
