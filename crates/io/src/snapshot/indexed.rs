//! The part of a snapshot that is ready to use: typed values, resolved keys, rows in their order.

use std::io;

use relsep_core::{
    Database, Element, Facts, Join, Kind, NULL, Names, Relation, Rows, Schema, Sort, Table, Tuples,
    Values,
};

use super::frames::{Reader, Writer, damaged, require};
use super::source::{read_words, write_words};
use crate::raw::Words;
use crate::value::number;

pub(super) fn write(out: &mut Writer<'_>, db: &Database) -> io::Result<()> {
    if db.schema().is_facts() {
        return write_facts(out, db);
    }
    for table in &db.schema().tables {
        if let Some(sort) = db.sort(&table.name) {
            write_ids(out, sort)?;
            sort.attributes()
                .try_for_each(|(_, values)| write_values(out, values))?;
        }
        (0..table.references.len())
            .try_for_each(|key| out.list(&parents(db, table, key).ok_or_else(damaged)?))?;
    }
    Ok(())
}

pub(super) fn read(from: &mut Reader, schema: Schema) -> io::Result<Database> {
    if schema.is_facts() {
        return Ok(read_facts(from)?.with_background(schema.background));
    }
    let mut rows = Vec::new();
    for table in &schema.tables {
        let ids = (!table.link).then(|| read_ids(from)).transpose()?;
        let values = table
            .columns
            .iter()
            .map(|column| read_values(from, column.kind));
        let values = values.collect::<io::Result<_>>()?;
        let parents = table.references.iter().map(|_| from.list());
        let parents: Vec<Vec<u32>> = parents.collect::<io::Result<_>>()?;
        let links = || Names::numbered(parents.first().map_or(0, Vec::len) as u32);
        rows.push(Rows::new(ids.unwrap_or_else(links), values, parents));
    }
    Database::from_tables(schema, rows).map_err(|_| damaged())
}

/// For one foreign key, the parent row of each row.
fn parents(db: &Database, table: &Table, key: usize) -> Option<Vec<u32>> {
    let reference = &table.references[key];
    let first = db.sort(&reference.table)?.elements().start;
    if table.link {
        let tuples = db.relation(&table.name, table.references.len())?.tuples();
        return Some(tuples.iter().map(|tuple| tuple[key] - first).collect());
    }
    let own = db.sort(&table.name)?;
    let mut rows = vec![NULL; own.elements().len()];
    for pair in db
        .relation(&Join::ForeignKey(table, reference).relation(), 2)?
        .tuples()
        .iter()
    {
        rows[own.row(pair[0])?] = pair[1] - first;
    }
    Some(rows)
}

const COUNTED: u8 = 0;
const NUMBERS: u8 = 1;
const WORDS: u8 = 2;

fn write_ids(out: &mut Writer<'_>, sort: &Sort) -> io::Result<()> {
    let ids = || sort.elements().map(|element| sort.id(element));
    match ids()
        .map(|id| number::integer(&id))
        .collect::<Option<Vec<i64>>>()
    {
        Some(numbers) if numbers.iter().copied().eq(1..=numbers.len() as i64) => {
            out.value(COUNTED)?;
            out.value(numbers.len() as u32)
        }
        Some(numbers) => {
            out.value(NUMBERS)?;
            out.list(&numbers)
        }
        None => {
            out.value(WORDS)?;
            write_words(out, &ids().collect())
        }
    }
}

fn read_ids(from: &mut Reader) -> io::Result<Names> {
    match from.value()? {
        COUNTED => from.value().map(Names::numbered),
        NUMBERS => Ok(from.list::<i64>()?.into_iter().collect()),
        WORDS => Ok(read_words(from)?.iter().collect()),
        _ => Err(damaged()),
    }
}

fn write_values(out: &mut Writer<'_>, values: &Values) -> io::Result<()> {
    match values {
        Values::Number(numbers) => out.list(numbers),
        Values::Time(times) => out.list(times),
        Values::Category { codes, names } => {
            out.list(codes)?;
            write_words(out, &names.iter().collect())
        }
        _ => unreachable!("the readers make no other kind of values"),
    }
}

fn read_values(from: &mut Reader, kind: Kind) -> io::Result<Values> {
    Ok(match kind {
        Kind::Number => Values::Number(from.list()?),
        Kind::Time => Values::Time(from.list()?),
        _ => Values::Category {
            codes: from.list()?,
            names: read_words(from)?.iter().map(String::from).collect(),
        },
    })
}

fn write_facts(out: &mut Writer<'_>, db: &Database) -> io::Result<()> {
    let constants = (0..db.size() as Element).map(|element| db.id(&[element]));
    write_words(out, &constants.collect())?;
    write_words(
        out,
        &db.relations().iter().map(Relation::name).collect::<Words>(),
    )?;
    db.relations()
        .iter()
        .try_for_each(|relation| write_tuples(out, relation.tuples()))
}

fn read_facts(from: &mut Reader) -> io::Result<Database> {
    let mut facts = Facts::default();
    read_words(from)?
        .iter()
        .for_each(|name| facts.add_constant(name));
    let (db, names) = (facts.build(), read_words(from)?);
    let relations = names
        .iter()
        .map(|name| Ok(Relation::new(name, read_tuples(from, &db)?)));
    Ok(db.with_relations(relations.collect::<io::Result<Vec<_>>>()?))
}

pub(super) fn write_tuples(out: &mut Writer<'_>, tuples: &Tuples) -> io::Result<()> {
    out.value(tuples.arity())?;
    out.list(&tuples.iter().flatten().copied().collect::<Vec<Element>>())?;
    tuples.cutoffs().map_or(Ok(()), |cutoffs| out.list(cutoffs))
}

pub(super) fn read_tuples(from: &mut Reader, db: &Database) -> io::Result<Tuples> {
    let (arity, elements): (usize, Vec<Element>) = (from.value()?, from.list()?);
    require((1..=crate::limits::ARITY).contains(&arity) && elements.len().is_multiple_of(arity))?;
    let last = elements.iter().max();
    require(last.is_none_or(|&last| (last as usize) < db.size()))?;
    Ok(Tuples::new(arity, elements))
}
