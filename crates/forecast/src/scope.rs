//! Whom a card scores, and when, unless a file of examples says.

use relsep_core::{Database, Tuples};

use crate::error::Result;
use crate::measure::Term;
use crate::{End, Events};

/// The entities that get a score, with their cutoffs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scope {
    /// When they are scored.
    pub cutoff: Cutoff,
    /// What they must pass at that time.
    pub test: Option<Term>,
}

// No constant of a term is NaN.
impl Eq for Scope {}

/// When entities are scored.
#[derive(Clone, Debug, PartialEq)]
pub enum Cutoff {
    /// As the schema says: at one time, or each at that of a column.
    Given,
    /// All at the end of the data.
    End(End),
    /// At each of their events.
    Events(Events),
}

impl Scope {
    /// Every entity at the `end` of the data.
    pub fn at(end: End) -> Self {
        Self {
            cutoff: Cutoff::End(end),
            test: None,
        }
    }

    /// The database with the cutoff set if there is one for all, and which of its `entities` are scored.
    pub fn select(&self, db: &Database, entities: &Tuples) -> Result<(Database, Tuples)> {
        let (db, entities) = match &self.cutoff {
            Cutoff::Given => (db.clone(), entities.clone()),
            Cutoff::Events(events) => (db.clone(), events.tuples(db, |_| true)?),
            Cutoff::End(end) => {
                let mut schema = db.schema().clone();
                schema.clock.get_or_insert_default().constant = Some(end.cutoff(db)?);
                (db.with_schema(schema)?, entities.clone())
            }
        };
        let passing = self
            .test
            .as_ref()
            .map(|test| test.passing(&db, &entities))
            .transpose()?;
        Ok((
            db,
            passing
                .map(|passing| entities.select(passing))
                .unwrap_or(entities),
        ))
    }
}
