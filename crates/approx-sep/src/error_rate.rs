//! The share of errors that is allowed.

use std::str::FromStr;

use num_bigint::BigInt;
use relsep_core::Error;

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
