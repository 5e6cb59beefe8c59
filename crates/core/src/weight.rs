//! Whole numbers of any size, for the points of a classifier.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};
use std::str::FromStr;

use num_bigint::BigInt;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// Past this, a JSON reader that uses doubles would round the number.
const LARGEST_JSON_NUMBER: u64 = (1 << 53) - 1;

/// An integer of any size. In JSON it is a number, or a string when a double could not hold it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight(BigInt);

impl Weight {
    /// The value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        i64::try_from(&self.0).ok()
    }
}

impl From<i64> for Weight {
    fn from(value: i64) -> Self {
        Self(value.into())
    }
}

impl FromStr for Weight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let not_whole = |_| Error::Query(format!("the weight {text:?} is not a whole number"));
        text.parse().map(Self).map_err(not_whole)
    }
}

impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Add for &Weight {
    type Output = Weight;

    fn add(self, other: Self) -> Weight {
        Weight(&self.0 + &other.0)
    }
}

impl Sub for &Weight {
    type Output = Weight;

    fn sub(self, other: Self) -> Weight {
        Weight(&self.0 - &other.0)
    }
}

impl Neg for &Weight {
    type Output = Weight;

    fn neg(self) -> Weight {
        Weight(-&self.0)
    }
}

impl AddAssign<&Weight> for Weight {
    fn add_assign(&mut self, other: &Weight) {
        self.0 += &other.0;
    }
}

impl<'a> Sum<&'a Weight> for Weight {
    fn sum<I: Iterator<Item = &'a Weight>>(weights: I) -> Self {
        Self(weights.map(|weight| &weight.0).sum())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a whole number")]
enum Written {
    Number(i64),
    Text(String),
}

impl Serialize for Weight {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_i64() {
            Some(small) if small.unsigned_abs() <= LARGEST_JSON_NUMBER => Written::Number(small),
            _ => Written::Text(self.to_string()),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Written::deserialize(deserializer)? {
            Written::Number(small) => Ok(small.into()),
            Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_weights_are_json_strings() {
        for json in [
            "-7",
            "9007199254740991",
            "\"9007199254740992\"",
            "\"-1180591620717411303424\"",
        ] {
            let weight: Weight = serde_json::from_str(json).unwrap();
            assert_eq!(serde_json::to_string(&weight).unwrap(), json);
        }
        assert!(serde_json::from_str::<Weight>("1.5").is_err());
    }
}
