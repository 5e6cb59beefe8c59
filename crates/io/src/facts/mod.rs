//! Databases of facts, from Prolog files or from tables with the columns `arg1`, `arg2`, ...

mod parser;

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use relsep_core::{Element, Facts, Tuples};

use self::parser::{Fact, Parser};
use crate::error::{Error, Result, quoted};
use crate::examples_file::argument;
use crate::labels::Labels;
use crate::raw::{Interner, RawTable, Text};
use crate::{Dataset, limits, text};

/// Reads ground facts, with labels such as `pos(t(a)).` and `neg(t(b)).`
///
/// ```
/// let data = relsep_io::parse_facts("edge(a,b). pos(t(a)). neg(t(b)).")?;
/// assert_eq!(data.examples()?.labels(), [1, 0]);
/// # Ok::<(), relsep_io::Error>(())
/// ```
pub fn parse_facts(text: &str) -> Result<Dataset> {
    let mut collected = Collected::default();
    collected.parse(Path::new("facts"), text)?;
    let mut data = collected.finish()?;
    default_entities(&mut data);
    Ok(data)
}

pub(crate) fn read(paths: &[PathBuf]) -> Result<Dataset> {
    let mut collected = Collected::default();
    for path in paths {
        collected.parse(path, &text::read(path, limits::FACT_BYTES)?)?;
    }
    if !collected.has_facts && collected.labels.is_empty() {
        return Err(Error::file(&paths[0], "there are no facts in the file"));
    }
    collected.finish()
}

/// Whether the tables are relations: each has just the columns `arg1` to `argN`.
pub(crate) fn are_relations(tables: &[RawTable]) -> bool {
    tables.iter().all(|table| arguments(table).is_some())
}

pub(crate) fn arguments(table: &RawTable) -> Option<Vec<usize>> {
    let column = |n| {
        table
            .headers
            .iter()
            .position(|header| argument(header) == Some(n))
    };
    (1..=table.headers.len().max(1)).map(column).collect()
}

/// The facts in tables that [`are_relations`]. The tables `pos` and `neg` are labels.
pub(crate) fn from_tables(tables: &[RawTable]) -> Result<Dataset> {
    let mut collected = Collected::default();
    for table in tables {
        collected
            .places
            .push(format!("{}, row", table.origin.place));
        let columns = arguments(table).unwrap_or_default();
        if columns.len() > limits::ARITY {
            return Err(table.fault(limits::passed(limits::ARITY, "arguments")));
        }
        let mut fact = Fact {
            label: ["neg", "pos"]
                .iter()
                .position(|name| *name == table.name)
                .map(|sign| sign == 1),
            ..Fact::default()
        };
        fact.name = if fact.label.is_some() {
            "t"
        } else {
            &table.name
        }
        .into();
        for row in 0..table.len {
            fact.line = row + 1;
            fact.args.clear();
            fact.args.extend(
                columns
                    .iter()
                    .filter_map(|&c| table.columns[c].spelled(row)),
            );
            // A null is equal to nothing, so its row says nothing.
            if fact.args.len() == columns.len() {
                collected.add(&fact)?;
            }
        }
    }
    collected.finish()
}

/// Without `entity/1`, the entities are the labelled elements.
pub(crate) fn default_entities(data: &mut Dataset) {
    if let (None, Ok(entities)) = (data.database.relation("entity", 1), &data.entities)
        && entities.arity() == 1
    {
        let relation = relsep_core::Relation::new("entity", entities.clone());
        data.database = data.database.with_relations([relation]);
        data.has_default_entities = true;
    }
}

struct Label {
    is_positive: bool,
    place: usize,
    line: usize,
}

#[derive(Default)]
struct Collected {
    facts: Facts,
    has_facts: bool,
    /// The start of a message about each file or table so far.
    places: Vec<String>,
    labels: Vec<Label>,
    /// The name and arity that all labels have.
    labelled: Option<(String, usize)>,
    /// The arguments of the labels, end to end.
    arguments: (Text, Interner),
    entities: Vec<String>,
}

impl Collected {
    fn parse(&mut self, path: &Path, text: &str) -> Result<()> {
        self.places.push(format!("{}, line", path.display()));
        let (mut parser, mut fact) = (Parser::new(text), Fact::default());
        while parser
            .next(&mut fact)
            .map_err(|(line, cause)| Error::line(path, line, cause))?
        {
            self.add(&fact)?;
        }
        Ok(())
    }

    fn add(&mut self, fact: &Fact<'_>) -> Result<()> {
        let Some(is_positive) = fact.label else {
            if let ("entity", [entity]) = (&*fact.name, &fact.args[..]) {
                self.entities.push(entity.to_string());
            }
            self.has_facts = true;
            self.facts.add(&fact.name, &fact.args);
            return Ok(());
        };
        let label = Label {
            is_positive,
            place: self.places.len() - 1,
            line: fact.line,
        };
        let (name, arity) = self
            .labelled
            .get_or_insert_with(|| (fact.name.to_string(), fact.args.len()));
        if *name != fact.name || *arity != fact.args.len() {
            let cause = format!(
                "this label is of {}/{}, but the earlier ones are of {name}/{arity}",
                fact.name,
                fact.args.len()
            );
            return Err(Error::at(self.place(&label), cause));
        }
        let (text, interner) = &mut self.arguments;
        fact.args
            .iter()
            .for_each(|arg| interner.push(text, Some(arg)));
        self.labels.push(label);
        Ok(())
    }

    fn place(&self, label: &Label) -> String {
        format!("{} {}", self.places[label.place], label.line)
    }

    fn finish(mut self) -> Result<Dataset> {
        let (arguments, _) = &self.arguments;
        arguments
            .words
            .iter()
            .for_each(|word| self.facts.add_constant(word));
        let mut data = Dataset::new(std::mem::take(&mut self.facts).build());
        let db = &data.database;
        let element = |name: &str| db.constant(name).expect("each constant was added");
        let mut entities: Vec<Element> = self.entities.iter().map(|name| element(name)).collect();
        let arity = self.labelled.as_ref().map_or(1, |(_, arity)| *arity);
        if !self.labels.is_empty() {
            let elements: Vec<Element> = arguments.words.iter().map(element).collect();
            let tuples = Tuples::new(arity, arguments.spread(&elements, 0));
            let labels = Labels {
                of_row: self
                    .labels
                    .iter()
                    .map(|label| label.is_positive.into())
                    .collect(),
                classes: vec!["neg".into(), "pos".into()],
            };
            data.examples = Ok(labels.examples(&tuples).map_err(|[first, second]| {
                let (id, other) = (
                    quoted(&db.id(tuples.get(first))),
                    self.place(&self.labels[first]),
                );
                let cause =
                    format_args!("the example {id} is labelled both ways, here and at {other}");
                Error::at(self.place(&self.labels[second]), cause)
            })?);
            match db.relation("entity", 1).filter(|_| arity == 1) {
                Some(declared) => {
                    if let Some(row) = tuples.iter().position(|tuple| !declared.contains(tuple)) {
                        let id = db.id(tuples.get(row));
                        let cause = format_args!(
                            "unknown id: {} has a label but no fact entity({id})",
                            quoted(&id)
                        );
                        return Err(Error::at(self.place(&self.labels[row]), cause));
                    }
                }
                None if data.examples()?.len() == tuples.len() => {
                    data.entities = Ok(tuples);
                    return Ok(data);
                }
                None => entities = tuples.iter().flatten().copied().collect(),
            }
        }
        if !entities.is_empty() {
            let (all, mut seen) = (Tuples::new(arity, entities), HashSet::new());
            data.entities = Ok(all.select((0..all.len()).filter(|&i| seen.insert(all.get(i)))));
        }
        Ok(data)
    }
}
