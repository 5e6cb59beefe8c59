//! The certificate as it is stored, and the outcome of checking it.

use relsep_core::{Budget, Condition, Database, Examples, Language, Relation, Schema, Stop};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Claim;
use crate::checker::Checker;
use crate::fault::{Fault, ensure};
use crate::fingerprint::fingerprint;

const VERSION: u32 = 1;

/// Claims about one database with labelled examples, and one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a relsep certificate")]
pub struct Certificate {
    // These two come first, so that a document of another kind or of a later release is refused
    // as such, and not for some field further down.
    format: Format,
    #[serde(deserialize_with = "known_version")]
    version: u32,
    language: Language,
    claims: Vec<Claim>,
    /// The SHA-256 of the data and labels.
    fingerprint: String,
    positive: Option<String>,
    conditions: Vec<Condition>,
    schema: Schema,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "relsep-certificate")]
    Certificate,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format_args!(
            "it has format version {other}, and this release reads up to {VERSION}; upgrade relsep"
        ))),
    }
}

/// What a certificate that was not rejected shows, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What the checker has proved.
    pub established: Vec<String>,
    /// What the certificate states without a proof.
    pub unproved: Vec<String>,
    /// What the budget was too small to check, and why.
    pub unchecked: Vec<(String, Stop)>,
}

impl Certificate {
    /// The certificate with these claims. Its conditions are those that are relations of `db`.
    pub fn new(db: &Database, examples: &Examples, language: Language, claims: Vec<Claim>) -> Self {
        Self {
            format: Format::Certificate,
            version: VERSION,
            language,
            conditions: conditions(db).cloned().collect(),
            schema: db.schema().clone(),
            positive: examples
                .labels()
                .contains(&1)
                .then(|| examples.classes()[1].clone()),
            fingerprint: fingerprint(db, examples),
            claims,
        }
    }

    /// The keys and types with which the data was read.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The positive label, if an example has it.
    pub fn positive(&self) -> Option<&str> {
        self.positive.as_deref()
    }

    /// The conditions on attributes that queries may use. The claims hold for these alone.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// Checks every claim against the data, with or without the certificate's conditions.
    pub fn verify(
        &self,
        db: &Database,
        examples: &Examples,
        budget: &Budget,
    ) -> Result<Report, Fault> {
        let fault = |error: relsep_core::Error| Fault::Rejected(error.to_string());
        let has_them = conditions(db).eq(&self.conditions);
        let missing = if has_them { &[] } else { &self.conditions[..] };
        let db = &db.with_conditions(missing).map_err(fault)?;
        db.check(examples.tuples()).map_err(fault)?;
        ensure(
            examples.classes().len() == 2,
            "the examples have more than two classes",
        )?;
        ensure(
            fingerprint(db, examples) == self.fingerprint,
            "the data, labels or conditions are not those that the certificate was written for",
        )?;
        ensure(
            db.schema().background.rules == self.schema.background.rules,
            "the rules are not those that the certificate was written for",
        )?;
        ensure(!self.claims.is_empty(), "the certificate claims nothing")?;
        let language = self.language;
        let checker = Checker {
            db,
            examples,
            language,
            budget,
        };
        let mut report = Report::default();
        for claim in &self.claims {
            match (checker.check(claim), claim) {
                (Ok(()), Claim::Unproved { statement }) => report.unproved.push(statement.clone()),
                (Ok(()), _) => report.established.push(checker.state(claim)),
                (Err(Fault::Stopped(stop)), _) => {
                    report.unchecked.push((checker.state(claim), stop))
                }
                (Err(fault), _) => return Err(fault),
            }
        }
        Ok(report)
    }
}

fn conditions(db: &Database) -> impl Iterator<Item = &Condition> {
    db.relations().iter().filter_map(Relation::condition)
}
