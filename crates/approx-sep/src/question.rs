//! The questions that can be asked, and the one entry point.

use std::str::FromStr;

use num_bigint::BigInt;
use relsep_core::{Budget, Database, Error, Examples, Language};

use crate::progress::Progress;
use crate::{Answer, bounded, games};

/// Is there a linear classifier over `language` within these limits?
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// The class of the features.
    pub language: Language,
    /// The most features.
    pub dimension: Option<usize>,
    /// The most examples that it may get wrong.
    pub errors: usize,
    /// What to find out beyond the verdict.
    pub goal: Goal,
    /// Whether a classifier is wanted after a no too, as the one with the fewest errors.
    pub best_model: bool,
    /// Whether features may be left as games without a try at writing them down (Algorithm 1).
    pub implicit: bool,
    /// Whether to gather the claims for a certificate.
    pub evidence: bool,
}

/// What to find out beyond the verdict, whose meaning it leaves alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Nothing more.
    #[default]
    Verdict,
    /// The fewest errors within the bound on features.
    FewestErrors,
    /// The fewest features within the bound on errors.
    FewestFeatures,
}

impl Question {
    /// Plain separability: no errors, and any number of features.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            dimension: None,
            errors: 0,
            goal: Goal::Verdict,
            best_model: false,
            implicit: false,
            evidence: false,
        }
    }
}

/// Answers `question`, or says how far the budget reached.
///
/// On tables, queries test only the conditions that `db` [holds as relations](Database::with_conditions).
pub fn separate(
    db: &Database,
    examples: &Examples,
    question: &Question,
    budget: &Budget,
) -> Result<Answer, Error> {
    question.language.check(db, examples)?;
    let mut progress = Progress::new(db, examples, question);
    let outcome = match question.language {
        _ if progress.is_trivial() => Ok(()),
        Language::CqAtoms { atoms, .. } => bounded::search(&mut progress, atoms, budget),
        _ => games::search(&mut progress, budget),
    };
    progress.finish(outcome.err())
}

/// The paper's ε: a share of the examples below 1, held exactly. It is parsed from `0.05`, `5%`,
/// `1/20` or `5e-2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorRate {
    numerator: BigInt,
    denominator: BigInt,
}

impl ErrorRate {
    /// The errors allowed on that many examples: ⌊ε · examples⌋.
    pub fn of(&self, examples: usize) -> usize {
        usize::try_from(&self.numerator * examples / &self.denominator).unwrap_or(examples)
    }
}

impl FromStr for ErrorRate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let whole = |digits: &str| {
            let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
            digits.parse::<BigInt>().ok().filter(|_| is_plain)
        };
        let decimal = |text: &str, shift: usize| {
            let (mantissa, exponent) = text.split_once("e-").unwrap_or((text, "0"));
            let (units, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let places = fraction.len() + shift + usize::from(exponent.parse::<u8>().ok()?);
            Some((
                whole(&[units, fraction].concat())?,
                num_traits::pow(BigInt::from(10), places),
            ))
        };
        let lower = text.trim().to_ascii_lowercase();
        let parts = match (lower.split_once('/'), lower.strip_suffix('%')) {
            (Some((above, below)), _) => whole(above.trim()).zip(whole(below.trim())),
            (None, Some(percent)) => decimal(percent.trim(), 2),
            (None, None) => decimal(&lower, 0),
        };
        match parts {
            Some((numerator, denominator)) if numerator < denominator => Ok(Self {
                numerator,
                denominator,
            }),
            _ => Err(Error::Examples(format!(
                "{text:?} is not a share from 0 to below 1, such as 0.05, 5% or 1/20"
            ))),
        }
    }
}
