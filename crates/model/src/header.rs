//! The first two fields of a saved model. Each is checked as it is read, so a document of another
//! kind or of a later release is refused as such, and not for some field further down.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const FORMAT: &str = "relsep-model";
const VERSION: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Version;

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(FORMAT)
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match &*String::deserialize(deserializer)? {
            FORMAT => Ok(Self),
            other => Err(D::Error::custom(format_args!(
                "its format is {other:?}, and not {FORMAT:?}"
            ))),
        }
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(VERSION)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            // Format 2 only adds fields, and means by their absence what format 1 meant.
            1..=VERSION => Ok(Self),
            other => Err(D::Error::custom(format_args!(
                "it has format version {other}, and this release reads up to {VERSION}; \
                 upgrade relsep"
            ))),
        }
    }
}
