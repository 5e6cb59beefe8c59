//! Databases of facts, from Prolog files or from tables with the columns `arg1`, `arg2`, ...

mod clauses;
mod closed_world;
mod directive;
mod files;
mod modes;
mod parser;
mod program;
mod rule;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use relsep_core::datalog::Rule;
use relsep_core::{Argument, Background, BitSet, Budget, Element, Examples, Facts, Role, Tuples};

use self::clauses::{Fact, Load};
pub(crate) use self::closed_world::close_world;
use self::files::Files;
pub(crate) use self::files::{in_folder, with_companions, with_loaded};
use self::program::Program;
use crate::error::{Error, Result, listed, quoted};
use crate::examples_file::argument;
use crate::labels::Labels;
use crate::raw::{Interner, RawTable, Text};
use crate::{Dataset, limits};

/// Reads ground facts and Datalog rules, with labels such as `pos(t(a)).` and `neg(t(b)).`
///
/// A directive that loads a file is an error here; [`load`](crate::load) follows it.
///
/// ```
/// let data = relsep_io::parse_facts("edge(a,b). pos(t(a)). neg(t(b)).")?;
/// assert_eq!(data.examples()?.labels(), [1, 0]);
/// # Ok::<(), relsep_io::Error>(())
/// ```
pub fn parse_facts(text: &str) -> Result<Dataset> {
    let (rules, budget) = (&[], &Budget::default());
    let mut data = from_text(text, Derivation { rules, budget })?;
    default_entities(&mut data);
    Ok(data)
}

/// What deriving facts is given.
#[derive(Clone, Copy)]
pub(crate) struct Derivation<'a> {
    /// Those of a model or a certificate, for the predicates that the data has no rules of its own for.
    pub(crate) rules: &'a [Rule],
    pub(crate) budget: &'a Budget,
}

pub(crate) fn from_text(text: &str, derivation: Derivation<'_>) -> Result<Dataset> {
    let mut collected = Collected::default();
    let place = Path::new("facts");
    if let Some((line, name)) = collected.parse(place, text)?.first() {
        let cause = format_args!("only a file can load another, such as {}", quoted(name));
        return Err(Error::line(place, line, cause));
    }
    collected.finish(derivation)
}

pub(crate) fn read(paths: &[PathBuf], derivation: Derivation<'_>) -> Result<Dataset> {
    let mut collected = Collected::default();
    let mut files = Files::new(paths);
    while let Some(path) = files.next() {
        let text = files::text(&path)?;
        if files::is_bias(&path) && path != paths[0] {
            collected.background.modes.extend(modes::of_bias(&text));
        } else {
            files.add(&path, collected.parse(&path, &text)?)?;
        }
    }
    if !collected.has_facts && collected.labels.is_empty() {
        return Err(Error::file(&paths[0], "there are no facts in the file"));
    }
    collected.finish(derivation)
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
pub(crate) fn from_tables(tables: &[RawTable], derivation: Derivation<'_>) -> Result<Dataset> {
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
    let mut data = collected.finish(derivation)?;
    let notes = tables.iter().flat_map(|table| table.warnings.clone());
    data.warnings.extend(notes);
    Ok(data)
}

/// Makes `positive` the second of the two classes that facts label their examples with.
pub(crate) fn choose_positive(data: &mut Dataset, positive: Option<&str>) -> Result<()> {
    let (Ok(examples), Some(positive)) = (&mut data.examples, positive) else {
        return Ok(());
    };
    let mut classes = examples.classes().iter();
    let Some(chosen) = classes.position(|class| class.eq_ignore_ascii_case(positive.trim())) else {
        return Err(Error::new(format_args!(
            "the positive label {} does not occur in the facts, whose labels are {}",
            quoted(positive),
            listed(examples.classes().iter().map(|class| quoted(class)))
        )));
    };
    let name = examples.classes()[chosen].clone();
    let other = match examples.classes() {
        [_, _] => examples.classes()[1 - chosen].clone(),
        _ => format!("not {name}"),
    };
    let labels = examples.labels().iter();
    let labels = labels.map(|&label| u32::from(label as usize == chosen));
    *examples = Examples::new(
        examples.tuples().clone(),
        labels.collect(),
        vec![other, name],
    )?;
    Ok(())
}

/// The warning for labelled constants that no fact mentions, which are often misspelt.
pub(crate) fn unmentioned(names: &[String]) -> Option<String> {
    let some = listed(names.iter().take(3).map(|name| quoted(name)));
    let which = match names.len() {
        0 => return None,
        1 => format!("the labelled constant {some}, so nothing is known of it"),
        all => format!("{all} labelled constants, such as {some}, so nothing is known of them"),
    };
    Some(format!("no fact mentions {which}; check the spelling"))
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

/// Keeps apart the equal numbers of different domains, so that conditions can name what is no id.
/// The `arguments` are inferred, unless a model or a certificate has them.
pub(crate) fn keep_apart(data: &mut Dataset, arguments: Option<&[Argument]>) -> Result<()> {
    let infer = |tuples| {
        let mut all = data.database.arguments(tuples);
        let things = all.iter().filter(|it| it.role == Role::Thing);
        let things: HashSet<usize> = things.map(|it| it.domain).collect();
        let among_things = all.iter_mut().filter(|it| things.contains(&it.domain));
        among_things.for_each(|it| it.role = Role::Thing);
        all
    };
    let arguments = match arguments {
        Some(known) => known.into(),
        None => infer(data.examples()?.tuples()),
    };
    let tuples = [
        data.entities().ok(),
        data.examples().ok().map(Examples::tuples),
    ];
    let tuples = Vec::from_iter(tuples.into_iter().flatten());
    let (db, tuples) = data.database.typed(arguments, &tuples);
    let mut tuples = tuples.into_iter();
    data.database = db;
    for (old, new) in data.entities.iter_mut().zip(tuples.by_ref()) {
        *old = new;
    }
    for (old, new) in data.examples.iter_mut().zip(tuples) {
        *old = old.with_tuples(new);
    }
    Ok(())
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
    program: Program,
    background: Background,
}

impl Collected {
    fn parse(&mut self, path: &Path, text: &str) -> Result<Vec<Load>> {
        self.places.push(format!("{}, line", path.display()));
        let rest = files::parse(path, text, |fact| self.add(fact))?;
        self.program.add(path, rest.rules);
        self.background.modes.extend(rest.modes);
        Ok(rest.loads)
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

    fn finish(mut self, derivation: Derivation<'_>) -> Result<Dataset> {
        let (arguments, _) = &self.arguments;
        arguments
            .words
            .iter()
            .for_each(|word| self.facts.add_constant(word));
        let mut background = std::mem::take(&mut self.background);
        background.target = self.labelled.as_ref().map(|(name, _)| name.clone());
        background.arity = self.labelled.as_ref().map_or(0, |(_, arity)| *arity);
        let (facts, program) = (
            std::mem::take(&mut self.facts),
            std::mem::take(&mut self.program),
        );
        let (db, warnings) = program.run(facts, background, derivation.rules, derivation.budget)?;
        let mut data = Dataset::new(db);
        data.warnings = warnings;
        let db = &data.database;
        let element = |name: &str| db.constant(name).expect("each constant was added");
        let mut entities: Vec<Element> = self.entities.iter().map(|name| element(name)).collect();
        if db.schema().background.derives(("entity", 1)) {
            let all = db.relation("entity", 1).into_iter();
            entities.extend(all.flat_map(|it| it.tuples().iter().flatten()));
        }
        let arity = self.labelled.as_ref().map_or(1, |(_, arity)| *arity);
        if !self.labels.is_empty() {
            let elements: Vec<Element> = arguments.words.iter().map(element).collect();
            let facts = db.relations().iter().flat_map(|it| it.tuples().iter());
            let mentioned = BitSet::from_members(db.size(), facts.flatten().map(|&e| e as usize));
            let lone = elements
                .iter()
                .filter(|&&e| !mentioned.contains(e as usize));
            let lone: Vec<_> = lone.map(|&element| db.id(&[element])).collect();
            data.warnings.extend(unmentioned(&lone));
            let tuples = Tuples::new(arity, arguments.spread(&elements, 0));
            let labels = Labels {
                of_row: self
                    .labels
                    .iter()
                    .map(|label| label.is_positive.into())
                    .collect(),
                classes: vec!["neg".into(), "pos".into()],
                ..Labels::default()
            };
            data.examples = Ok(labels
                .examples(&tuples)
                .map(|(examples, _)| examples)
                .map_err(|[first, second]| {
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
