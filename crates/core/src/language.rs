//! The classes of queries that an exact question can be about.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Database, Error, Examples};

/// A class of feature queries. It is written, and parsed, as on the command line: `cq:3`, `fo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Language {
    /// `cq`: all conjunctive queries.
    Cq,
    /// `cq:M` and `cq:M:P`: the conjunctive queries of bounded size.
    CqAtoms {
        /// The most atoms, not counting `entity` on the free variable.
        atoms: usize,
        /// The most argument positions that one variable fills.
        occurrences: Option<usize>,
    },
    /// `ghw:K`: the conjunctive queries of generalized hypertree width at most K.
    Ghw(usize),
    /// `fo`: first-order logic with equality.
    Fo,
    /// `fo:K`: its fragment with K variables, the free ones included.
    FoVariables(usize),
    /// `sigma:K`: its prenex fragment with K blocks of quantifiers, the first existential.
    Sigma(usize),
    /// `efo`: existential formulas.
    Efo,
    /// `efo+`: existential formulas without negation, which are unions of conjunctive queries.
    EfoPositive,
}

impl Language {
    /// The largest number in the name of a language.
    pub const MAX_PARAMETER: usize = 64;

    /// Whether every query of the language is a conjunctive query.
    pub fn is_conjunctive(self) -> bool {
        matches!(self, Self::Cq | Self::CqAtoms { .. } | Self::Ghw(_))
    }

    /// Whether one feature does all that many can: the paper's dimension-collapse property.
    pub fn collapses(self) -> bool {
        !self.is_conjunctive() && self != Self::EfoPositive
    }

    /// Checks that an exact question about these examples has a meaning in the language.
    pub fn check(self, db: &Database, examples: &Examples) -> Result<(), Error> {
        db.check(examples.tuples())?;
        let (classes, arity) = (examples.classes().len(), examples.tuples().arity());
        if db.schema().is_timed() {
            return Err(Error::Examples(
                "exact questions are about one database, and a cutoff shows each entity a \
                 different one; leave the cutoff out, or use fit"
                    .into(),
            ));
        }
        if classes != 2 {
            return Err(Error::Examples(format!(
                "exact questions are about two classes, and the labels have {classes}; \
                 name the positive one"
            )));
        }
        if matches!(self, Self::FoVariables(most) if most < arity) {
            let cause = format!("examples of length {arity} need as many variables");
            let name = self.to_string();
            return Err(Error::Language { name, cause });
        }
        // A value that was not parsed can hold any number.
        self.to_string().parse::<Self>().map(drop)
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fail = |cause: String| Error::Language {
            name: text.into(),
            cause,
        };
        let number = |digits: &str| {
            let most = Self::MAX_PARAMETER;
            let parsed = digits.parse().ok().filter(|n| (1..=most).contains(n));
            parsed.ok_or_else(|| fail(format!("{digits:?} is not a number from 1 to {most}")))
        };
        let lower = text.to_ascii_lowercase();
        let parts: Vec<&str> = lower.split(':').map(str::trim).collect();
        Ok(match parts[..] {
            ["cq"] => Self::Cq,
            ["cq", atoms] | ["cq", atoms, _] => Self::CqAtoms {
                atoms: number(atoms)?,
                occurrences: parts.get(2).copied().map(number).transpose()?,
            },
            ["ghw", width] => Self::Ghw(number(width)?),
            ["fo"] => Self::Fo,
            ["fo", variables] => Self::FoVariables(number(variables)?),
            ["sigma", blocks] => Self::Sigma(number(blocks)?),
            ["efo"] => Self::Efo,
            ["efo+"] => Self::EfoPositive,
            _ => {
                let known = "cq, cq:M, cq:M:P, ghw:K, fo, fo:K, sigma:K, efo and efo+";
                return Err(fail(format!("the languages are {known}")));
            }
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cq => write!(f, "cq"),
            Self::CqAtoms { atoms, occurrences } => match occurrences {
                Some(occurrences) => write!(f, "cq:{atoms}:{occurrences}"),
                None => write!(f, "cq:{atoms}"),
            },
            Self::Ghw(width) => write!(f, "ghw:{width}"),
            Self::Fo => write!(f, "fo"),
            Self::FoVariables(variables) => write!(f, "fo:{variables}"),
            Self::Sigma(blocks) => write!(f, "sigma:{blocks}"),
            Self::Efo => write!(f, "efo"),
            Self::EfoPositive => write!(f, "efo+"),
        }
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip_and_others_are_refused() {
        for name in "cq cq:3 cq:3:2 ghw:1 fo fo:2 sigma:2 efo efo+".split(' ') {
            assert_eq!(name.parse::<Language>().unwrap().to_string(), name);
        }
        assert_eq!("GHW: 2".parse(), Ok(Language::Ghw(2)));
        for name in ["", "cq:", "cq:0", "cq:65", "cq:1:2:3", "ghw", "fo:-1"] {
            assert!(name.parse::<Language>().is_err(), "{name}");
        }
    }
}
