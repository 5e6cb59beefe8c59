//! A loaded database, with its examples and an account of how it was read.

use relsep_core::{Database, Element, Examples, Tuples};
use relsep_forecast::{Account, Question};

use crate::error::{Error, Result, listed, quoted};
use crate::raw::Origin;
use crate::schema_file::SchemaFile;
use crate::{Finding, leaks};

/// What [`load`](crate::load) gives.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) database: Database,
    /// Data may lack these two, and still be of use.
    pub(crate) entities: Result<Tuples>,
    pub(crate) examples: Result<Examples>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) views: Vec<String>,
    pub(crate) declared: SchemaFile,
    pub(crate) is_sample: bool,
    pub(crate) has_default_entities: bool,
    /// What the examples are grouped by.
    pub(crate) group: Option<String>,
    /// The cutoff of each entity, as a file of examples writes it.
    pub(crate) cutoff_texts: Option<Vec<String>>,
    pub(crate) cutoff_cells: Option<Written>,
    /// Whether the day comes first in the dates of the tables, if they tell.
    pub(crate) day_first: Option<bool>,
    pub(crate) account: Option<Account>,
}

/// Where the cutoffs of some tuples are written.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub(crate) origin: Origin,
    pub(crate) column: String,
    /// One for each row there.
    pub(crate) tuples: Tuples,
}

impl Dataset {
    /// A database with no entities or labels yet.
    pub(crate) fn new(database: Database) -> Self {
        let (entities, examples) = match database.schema().is_facts() {
            true => (
                "the facts name no entities: add facts such as entity(a), or use --examples FILE",
                "the facts have no labels: add pos(t(a)) and neg(t(b)), or use --examples FILE",
            ),
            false => (
                "no table holds the entities: use --target TABLE.COLUMN or --examples FILE",
                "there are no labels: use --target TABLE.COLUMN, --predict MEASURE, --schema FILE or --examples FILE",
            ),
        };
        Self {
            database,
            entities: Err(Error::new(entities)),
            examples: Err(Error::new(examples)),
            findings: Vec::new(),
            warnings: Vec::new(),
            views: Vec::new(),
            declared: SchemaFile::default(),
            is_sample: false,
            has_default_entities: false,
            group: None,
            cutoff_texts: None,
            cutoff_cells: None,
            day_first: None,
            account: None,
        }
    }

    /// Remembers that the entities, as they are now, are the rows of `origin`.
    pub(crate) fn note_cutoff_cells(&mut self, origin: Option<Origin>) {
        let cells = origin
            .zip(self.database.schema().cutoff.as_ref())
            .zip(self.entities.as_ref().ok());
        self.cutoff_cells = cells.map(|((origin, name), tuples)| Written {
            origin,
            column: name.column.clone(),
            tuples: tuples.clone(),
        });
    }

    /// The cutoff of each of the [`entities`](Self::entities) as it is written, if they bring their own.
    pub fn written_cutoffs(&self) -> Option<Vec<String>> {
        let cutoffs = self.entities.as_ref().ok()?.cutoffs()?;
        let spelt = || {
            cutoffs
                .iter()
                .map(|&cutoff| self.database.schema().spell_cutoff(cutoff))
                .collect()
        };
        Some(self.cutoff_texts.clone().unwrap_or_else(spelt))
    }

    /// The table or the column by which the examples form [groups](Examples::groups), if they do.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// How long after its cutoff a label is known, if the task says.
    pub fn within(&self) -> Option<&str> {
        self.declared.within.as_deref()
    }

    /// The question that made the examples, if one did, and where they lie.
    pub fn question(&self) -> Option<(Question, Account)> {
        self.declared.question().zip(self.account)
    }

    /// The column that weighs the examples, if the task names one.
    pub fn weight(&self) -> Option<&str> {
        self.declared.weight.as_deref()
    }

    /// The database. Its rows are in a canonical order, whatever their order in the source.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// All that there is to predict, labelled or not, in the order of the source.
    /// One whose cutoff is missing is left out, with a warning.
    pub fn entities(&self) -> Result<&Tuples> {
        self.entities.as_ref().map_err(Clone::clone)
    }

    /// Whether the relation `entity` was made from the examples, since the facts state none.
    pub fn has_default_entities(&self) -> bool {
        self.has_default_entities
    }

    /// The labelled entities, in the order of the database. All may be of one class.
    pub fn examples(&self) -> Result<&Examples> {
        self.examples.as_ref().map_err(Clone::clone)
    }

    /// The [`examples`](Self::examples), if a classifier can be fitted to them: they have more
    /// than one label, and far fewer labels than rows.
    pub fn training_examples(&self) -> Result<&Examples> {
        let examples = self.examples()?;
        let target = match &self.database.schema().target {
            Some(name) => format!("the target {name}"),
            None if self.account.is_some() => "the answer to --predict".into(),
            None => "the label".into(),
        };
        if let Some(amounts) = examples.amounts() {
            return match amounts.first() {
                _ if examples.varies() => Ok(examples),
                Some(only) => Err(Error::new(format_args!(
                    "{target} has only one value, {only}, so there is nothing to learn"
                ))),
                None => Err(Error::new(format_args!(
                    "{target} is empty in every row, so there is nothing to learn"
                ))),
            };
        }
        let mut occurs = vec![false; examples.classes().len()];
        examples
            .labels()
            .iter()
            .for_each(|&label| occurs[label as usize] = true);
        let classes = examples
            .classes()
            .iter()
            .zip(occurs)
            .filter(|(_, occurs)| *occurs);
        let classes: Vec<_> = classes.map(|(name, _)| quoted(name)).collect();
        let (values, rows) = (classes.len(), examples.len());
        Err(Error::new(match values {
            0 => format!("{target} is empty in every row, so there is nothing to learn"),
            1 if self.database.schema().is_facts() && examples.labels()[0] == 1 => {
                "every example is positive, so there is nothing to learn; add negative ones, or \
                 take all other tuples as negative with --closed-world"
                    .into()
            }
            1 => format!(
                "{target} has only one value, {}, so there is nothing to learn",
                classes[0]
            ),
            3.. if 2 * values > rows => format!(
                "{target} has a different value in nearly every row ({values} values in {rows} \
                 rows), so it is no class label; choose another column, or group its values"
            ),
            _ if values > crate::limits::CLASSES => format!(
                "{target} has {values} different values ({}), and the limit is {} classes; group \
                 them, or single one out with --positive",
                listed(classes.iter().take(3)),
                crate::limits::CLASSES
            ),
            _ => return Ok(examples),
        }))
    }

    /// The entity with that id, as [`Database::id`] writes it.
    pub fn find(&self, id: &str) -> Result<&[Element]> {
        let entities = self.entities()?;
        let spelled = |id: &str| entities.iter().find(|tuple| self.database.id(tuple) == id);
        let found = crate::ids::spellings(id).find_map(|id| spelled(&id));
        found.ok_or_else(|| Error::new(format_args!("no entity has the id {}", quoted(id))))
    }

    /// The same entity with its cutoff: the last, if it has several.
    pub fn find_latest(&self, id: &str) -> Result<Tuples> {
        let (entity, entities) = (self.find(id)?, self.entities()?);
        let own = (0..entities.len()).filter(|&at| entities.get(at) == entity);
        Ok(entities.select(own.max_by_key(|&at| entities.key(at))))
    }

    /// What each column was taken for, and why, table by table.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What a user should know of the data, such as dangling keys or a table that nothing reaches.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The views of a database that were not read, as neither the task nor the schema file names them.
    pub fn views(&self) -> &[String] {
        &self.views
    }

    /// Warnings about columns that all but give the label away.
    pub fn leaks(&self) -> Vec<String> {
        let examples = self.examples.as_ref();
        examples.map_or(Vec::new(), |examples| leaks::find(&self.database, examples))
    }
}
