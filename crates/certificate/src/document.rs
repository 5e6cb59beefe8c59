//! The certificate as it is stored, and the outcome of checking it.

use relsep_core::{Budget, Condition, Database, Examples, Language, Schema, Stop};
use serde::{Deserialize, Serialize};

use crate::Claim;
use crate::fingerprint::fingerprint;

/// Claims about one database with labelled examples, and one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Certificate {
    version: u32,
    /// The class of queries.
    pub language: Language,
    /// The conditions on attributes that queries may use.
    pub conditions: Vec<Condition>,
    /// The keys and types with which the data was read.
    #[serde(default)]
    pub schema: Schema,
    /// The positive label, if an example has it.
    #[serde(default)]
    pub positive: Option<String>,
    /// The SHA-256 of the data and labels.
    fingerprint: String,
    /// The claims.
    pub claims: Vec<Claim>,
}

/// Why a certificate was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A claim is false, or its evidence does not show it, or the data is other data.
    #[error("{0}")]
    Rejected(String),
    /// The check did not finish.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The certificate is from a later release.
    #[error("the certificate has format version {0}, which this release cannot read")]
    Version(u32),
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

/// What every check works on. The conditions are relations of `db`.
pub(crate) struct Checker<'a> {
    pub(crate) db: &'a Database,
    pub(crate) examples: &'a Examples,
    pub(crate) language: Language,
    pub(crate) budget: &'a Budget,
}

impl Certificate {
    const VERSION: u32 = 1;

    /// The certificate with these claims. Its conditions are those that are relations of `db`.
    pub fn new(db: &Database, examples: &Examples, language: Language, claims: Vec<Claim>) -> Self {
        let conditions = db
            .relations()
            .iter()
            .filter_map(|relation| relation.condition());
        Self {
            version: Self::VERSION,
            language,
            conditions: conditions.cloned().collect(),
            schema: db.schema().clone(),
            positive: examples
                .labels()
                .contains(&1)
                .then(|| examples.classes()[1].clone()),
            fingerprint: fingerprint(db, examples),
            claims,
        }
    }

    /// Checks every claim against the data, to which it adds the certificate's conditions.
    pub fn verify(
        &self,
        db: &Database,
        examples: &Examples,
        budget: &Budget,
    ) -> Result<Report, Fault> {
        if self.version != Self::VERSION {
            return Err(Fault::Version(self.version));
        }
        let fault = |error: relsep_core::Error| Fault::Rejected(error.to_string());
        let db = &db.with_conditions(&self.conditions).map_err(fault)?;
        db.check(examples.tuples()).map_err(fault)?;
        ensure(
            examples.classes().len() == 2,
            "the examples have more than two classes",
        )?;
        ensure(
            fingerprint(db, examples) == self.fingerprint,
            "the data, labels or conditions are not those that the certificate was written for",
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
                (Ok(statement), Claim::Unproved { .. }) => report.unproved.push(statement),
                (Ok(statement), _) => report.established.push(statement),
                (Err(Fault::Stopped(stop)), _) => {
                    report.unchecked.push((checker.state(claim), stop))
                }
                (Err(fault), _) => return Err(fault),
            }
        }
        Ok(report)
    }
}

impl Checker<'_> {
    fn check(&self, claim: &Claim) -> Result<String, Fault> {
        match claim {
            Claim::Classifier {
                classifier,
                misclassified,
                selected,
                points,
            } => {
                self.classifier(classifier, misclassified, selected, points)?;
            }
            Claim::Balanced {
                groups,
                sets,
                errors,
            } => self.balanced(groups, sets, *errors)?,
            Claim::Explanation { query } => self.explanation(query)?,
            Claim::NoExplanation { atoms, examples } => self.no_explanation(*atoms, examples)?,
            Claim::Forced {
                folds,
                negative,
                image,
            } => self.forced(folds, *negative, image.as_deref())?,
            Claim::Indistinguishable { clashes } => self.indistinguishable(clashes)?,
            Claim::Formula {
                definition,
                misclassified,
            } => self.formula(definition, misclassified)?,
            Claim::Unproved { .. } => {}
        }
        Ok(self.state(claim))
    }

    /// The claim in words. Its examples have been checked to exist.
    fn state(&self, claim: &Claim) -> String {
        let (language, all) = (self.language, counted(self.examples.len(), "example"));
        match claim {
            Claim::Classifier {
                classifier,
                misclassified,
                ..
            } => format!(
                "A linear classifier with {} in {language} makes {} on the {all}.",
                counted(classifier.features().count(), "feature"),
                counted(misclassified.len(), "error"),
            ),
            Claim::Balanced { errors, .. } => format!(
                "Every linear classifier over {language} makes at least {} on the {all}.",
                counted(*errors, "error"),
            ),
            Claim::Explanation { query } => format!(
                "A query in {language} with {} selects every positive example and no negative one.",
                counted(query.size(), "atom"),
            ),
            Claim::NoExplanation { atoms, .. } => format!(
                "No query in {language} with at most {} selects every positive example and no negative one.",
                counted(*atoms, "atom"),
            ),
            Claim::Forced { negative, .. } => format!(
                "Every query in {language} that selects all positive examples selects the negative example {}.",
                self.id(*negative),
            ),
            Claim::Indistinguishable { clashes } => format!(
                "No query in {language} tells {} from {}, and every classifier over {language} makes at least {} on the {all}.",
                self.id(clashes[0].positive),
                self.id(clashes[0].negative),
                counted(clashes.len(), "error"),
            ),
            Claim::Formula { misclassified, .. } => format!(
                "A formula in {language} makes {} on the {all}.",
                counted(misclassified.len(), "error"),
            ),
            Claim::Unproved { statement } => statement.clone(),
        }
    }

    pub(crate) fn id(&self, example: usize) -> String {
        self.db.id(self.examples.tuples().get(example))
    }

    pub(crate) fn is_positive(&self, example: usize) -> bool {
        self.examples.labels()[example] == 1
    }

    pub(crate) fn known(&self, mut examples: impl Iterator<Item = usize>) -> Result<(), Fault> {
        let exist = examples.all(|example| example < self.examples.len());
        ensure(
            exist,
            "the certificate names an example that the data lacks",
        )
    }
}

pub(crate) fn ensure(holds: bool, otherwise: impl Into<String>) -> Result<(), Fault> {
    holds
        .then_some(())
        .ok_or_else(|| Fault::Rejected(otherwise.into()))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
