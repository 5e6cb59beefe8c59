//! Negative examples for a task that lists only the positive ones.

use hashbrown::HashSet;
use relsep_core::{Argument, BitSet, Database, Element, Examples, Tuples};

use crate::error::{Error, Result};
use crate::{Dataset, limits};

/// Labels as negative every other tuple whose constants are of the same kinds as the examples'.
pub(crate) fn close_world(data: &mut Dataset) -> Result<()> {
    let (db, mut background) = (&data.database, data.database.schema().background.clone());
    if background.closed_world {
        return Ok(());
    } else if data.has_default_entities {
        return Err(Error::new(
            "the snapshot has its examples already; pack the facts with --closed-world",
        ));
    }
    let examples = data.examples()?;
    let given = examples.tuples();
    if examples.classes().len() != 2 {
        return Err(Error::new(
            "--closed-world needs positive and negative labels",
        ));
    }
    let columns = match db.relation("entity", 1).filter(|_| given.arity() == 1) {
        Some(entities) => vec![entities.tuples().iter().map(|tuple| tuple[0]).collect()],
        None => {
            let arguments = db.arguments(given);
            Vec::from_iter((0..given.arity()).map(|at| domain(db, given, &arguments, at)))
        }
    };
    let count = (columns.iter()).fold(1, |count: usize, it| count.saturating_mul(it.len()));
    if count > limits::CLOSED_WORLD {
        let sizes = Vec::from_iter(columns.iter().map(|it| it.len().to_string())).join(" × ");
        return Err(Error::new(format_args!(
            "--closed-world would make {sizes} examples, and the limit is {}; list some negative \
             examples instead",
            limits::CLOSED_WORLD
        )));
    }
    let mut elements = Vec::with_capacity(count * columns.len());
    for index in 0..count {
        let mut stride = count;
        for column in &columns {
            stride /= column.len();
            elements.push(column[index / stride % column.len()]);
        }
    }
    let all = Tuples::new(columns.len(), elements);
    let positives: HashSet<_> = examples
        .positives()
        .iter()
        .map(|at| given.get(at))
        .collect();
    if positives.len() == all.len() {
        return Err(Error::new(
            "--closed-world finds no other tuples, as every constant of that kind is a positive example",
        ));
    }
    let labels = all.iter().map(|it| positives.contains(it).into()).collect();
    let closed = Examples::new(all.clone(), labels, examples.classes().into())?;
    background.closed_world = true;
    drop(positives);
    data.database = db.with_background(background);
    (data.entities, data.examples) = (Ok(all), Ok(closed));
    Ok(())
}

/// The constants that may stand at a position of the examples, rising.
fn domain(db: &Database, examples: &Tuples, all: &[Argument], position: usize) -> Vec<Element> {
    let alike = all.iter().filter(|it| it.joins(&all[position]));
    let members = alike.flat_map(|argument| {
        let relation = argument.predicate().and_then(|it| db.relation(it.0, it.1));
        let tuples = relation.map_or(examples, |relation| relation.tuples());
        tuples.iter().map(|tuple| tuple[argument.position] as usize)
    });
    let members = BitSet::from_members(db.size(), members);
    members.iter().map(|element| element as Element).collect()
}
