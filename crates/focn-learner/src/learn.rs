//! The learner: its options, the choice of a radius, and its answer.

use relsep_core::{Budget, Element, Examples, LocalAccess, Verdict};

use crate::explorer::Explorer;
use crate::search::{Group, Search, by_sphere};
use crate::{Error, Hypothesis, Unknown};

/// How to [`learn`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The radius of the spheres. With none, the smallest that works.
    pub radius: Option<usize>,
    /// The most parameters.
    pub parameters: usize,
    /// The most examples that a hypothesis may get wrong. It gets as few wrong as it can.
    pub errors: usize,
    /// The most elements and facts, together, in one sphere.
    pub max_sphere: usize,
}

impl Options {
    /// The most parameters that can be asked for.
    pub const MAX_PARAMETERS: usize = 64;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            radius: None,
            parameters: 0,
            errors: 0,
            max_sphere: 20_000,
        }
    }
}

/// What the learner found, and what that took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// A hypothesis with the fewest errors, and then the fewest parameters; or why there is none.
    pub verdict: Verdict<Hypothesis, Rejection, Unknown>,
    /// The examples that the hypothesis gets wrong.
    pub misclassified: Vec<usize>,
    /// The radius that the verdict is about.
    pub radius: usize,
    /// The local accesses made. One reads the facts of an element, or asks for a single fact.
    pub probes: u64,
}

/// Two examples whose spheres are isomorphic. No allowed parameters settle enough such clashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The index of the positive example.
    pub positive: usize,
    /// The index of the negative example.
    pub negative: usize,
}

/// A radius at which the learner accepts every concept of this binding rank and width:
/// (2 · width + 1) ^ rank − 1.
pub fn sufficient_radius(rank: usize, width: usize) -> usize {
    let rank = u32::try_from(rank).unwrap_or(u32::MAX);
    width
        .saturating_mul(2)
        .saturating_add(1)
        .saturating_pow(rank)
        - 1
}

/// Learns a disjunction of sphere formulas that fits `examples`, which must have two classes.
pub fn learn(
    access: &mut dyn LocalAccess,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    if examples.classes().len() != 2 {
        return Err(Error::examples("the examples have more than two classes"));
    }
    if options.parameters > Options::MAX_PARAMETERS {
        return Err(relsep_core::Error::Limit {
            what: "parameters",
            limit: Options::MAX_PARAMETERS,
        }
        .into());
    }
    let symbols = access.symbols().to_vec();
    let explorer = Explorer::new(access, &symbols, options.max_sphere, budget);
    let mut learner = Learner {
        explorer,
        examples,
        options,
    };
    let (radius, outcome) = match options.radius {
        Some(radius) => (radius, learner.attempt(radius)),
        None => learner.smallest_radius(),
    };
    let mut misclassified = Vec::new();
    let verdict = outcome.and_then(|outcome| match outcome {
        Outcome::Fits(parameters, groups) => {
            let (hypothesis, wrong) = Hypothesis::of_spheres(
                &mut learner.explorer,
                examples,
                groups,
                &parameters,
                radius,
                options.max_sphere,
            )?;
            misclassified = wrong;
            Ok(Verdict::Yes(hypothesis))
        }
        Outcome::Clashes { rejection, .. } => Ok(Verdict::No(rejection)),
    });
    let verdict = match verdict {
        Err(Error::Unknown(unknown)) => Verdict::Unknown(unknown),
        other => other?,
    };
    Ok(Learned {
        verdict,
        misclassified,
        radius,
        probes: learner.explorer.probes,
    })
}

enum Outcome {
    /// The parameters, and all examples sorted by their spheres with those.
    Fits(Vec<Element>, Vec<Group>),
    Clashes {
        rejection: Rejection,
        /// The spheres of the clashing examples are whole components, so no radius does better.
        is_final: bool,
    },
}

struct Learner<'a> {
    explorer: Explorer<'a>,
    examples: &'a Examples,
    options: &'a Options,
}

impl Learner<'_> {
    fn attempt(&mut self, radius: usize) -> Result<Outcome, Error> {
        let Self {
            explorer,
            examples,
            options,
        } = self;
        let mut all = by_sphere(explorer, examples, 0..examples.len(), &[], radius)?;
        let groups = Vec::from_iter(all.iter().filter(|group| group.errors() > 0).cloned());
        let bound = options.errors.saturating_add(1);
        if let Some(parameters) = Search::run(
            explorer,
            examples,
            groups.clone(),
            radius,
            options.parameters,
            bound,
        )? {
            if !parameters.is_empty() {
                all = by_sphere(explorer, examples, 0..examples.len(), &parameters, radius)?;
            }
            return Ok(Outcome::Fits(parameters, all));
        }
        let mut is_final = true;
        for &example in groups
            .iter()
            .flat_map(|group| group.members.iter().flatten())
        {
            is_final = is_final
                && explorer
                    .ball(examples.tuples().get(example), radius)?
                    .is_closed();
        }
        let [negative, positive] = [0, 1].map(|label| groups[0].members[label][0]);
        Ok(Outcome::Clashes {
            rejection: Rejection { positive, negative },
            is_final,
        })
    }

    /// A larger radius tells more apart, so steps may grow and then be halved. They grow slowly,
    /// since the cost can be exponential in the radius.
    fn smallest_radius(&mut self) -> (usize, Result<Outcome, Error>) {
        let is_too_small = |outcome: &_| {
            matches!(
                outcome,
                Ok(Outcome::Clashes {
                    is_final: false,
                    ..
                })
            )
        };
        let (mut low, mut high, mut outcome) = (0, 0, self.attempt(0));
        while is_too_small(&outcome) {
            (low, high) = (high + 1, high + 1 + high / 8);
            outcome = self.attempt(high);
        }
        while low < high
            && matches!(
                outcome,
                Ok(Outcome::Fits(..)) | Err(Error::Unknown(Unknown::Hub { .. }))
            )
        {
            let middle = low.midpoint(high);
            match self.attempt(middle) {
                smaller if is_too_small(&smaller) => low = middle + 1,
                smaller => (high, outcome) = (middle, smaller),
            }
        }
        (high, outcome)
    }
}
