//! The attributes of one table: declared types first, then inferred ones.

use rayon::prelude::*;
use relsep_core::{Coding, Column, Kind, Values};

use super::use_of::{self, Use};
use super::{Standing, row_time};
use crate::error::Result;
use crate::finding::Reason;
use crate::names::{self, folded};
use crate::raw::{Cells, RawTable};
use crate::tables::{Attribute, Layout};
use crate::value::{ColumnReader, Conventions, categories, is_missing, number, truth_names};
use crate::{Finding, Role};

/// The attributes of a table, sorted by name so that nothing depends on the order of columns.
#[derive(Default)]
pub(crate) struct Typed {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) time: Option<String>,
    pub(crate) findings: Vec<Finding>,
}

/// What is to be done with a column.
enum Plan {
    Skip,
    Ignore,
    Read(Kind, Reason),
    /// A key, which is an attribute only if it holds dates.
    DatesOnly,
    Infer,
}

/// Types the columns of `table`, and uses up their cells.
pub(crate) fn attributes(
    table: &mut RawTable,
    layout: &Layout,
    standing: Standing,
    conventions: Conventions,
) -> Result<Typed> {
    let naming = (standing == Standing::Lookup)
        .then(|| naming_column(table, layout))
        .flatten();
    let columns = std::mem::take(&mut table.columns)
        .into_par_iter()
        .enumerate();
    let read = columns.map(|(c, cells)| {
        let reader = ColumnReader {
            origin: &table.origin,
            name: &table.headers[c],
            conventions,
        };
        let inferred = |decided| match decided {
            Use::Attribute(values, coding, why) => (Some((values, coding)), Reason::Inferred(why)),
            Use::LeftOut(why) => (None, Reason::inferred(why)),
        };
        Ok(match plan(layout, c, standing, naming) {
            Plan::Skip => None,
            Plan::Ignore => Some((None, Reason::SchemaFile)),
            Plan::Read(kind, reason) => Some((Some(read(cells, kind, &reader)?), reason)),
            Plan::DatesOnly => dates(cells, &reader)?
                .map(|times| (Some((times, Coding::Plain)), Reason::inferred("dates"))),
            Plan::Infer => Some(inferred(use_of::decide(cells, &reader, layout.is_entity)?)),
        })
    });

    let mut typed = Typed::default();
    for (name, read) in table.headers.iter().zip(read.collect::<Vec<Result<_>>>()) {
        let Some((content, reason)) = read? else {
            continue;
        };
        let role = match content.as_ref().map(|(values, _)| values.kind()) {
            None => Role::LeftOut,
            Some(Kind::Number) => Role::Number,
            Some(Kind::Time) => Role::Time,
            Some(_) => Role::Category,
        };
        typed
            .findings
            .push(reason.finding(&table.name, vec![name.clone()], role));
        if let Some((values, coding)) = content {
            let mut column = Column::new(name, values.kind());
            column.coding = coding;
            typed.attributes.push((column, values));
        }
    }
    typed
        .attributes
        .sort_by_cached_key(|(column, _)| (folded(&column.name), column.name.clone()));
    let time = match (&layout.time, layout.cutoff) {
        (Some((column, reason)), _) => column.map(|c| (table.headers[c].clone(), reason.clone())),
        (None, Some(c)) => Some((table.headers[c].clone(), Reason::inferred("the cutoff"))),
        (None, None) => row_time::choose(&typed.attributes),
    };
    if let Some((name, reason)) = time {
        typed.findings.retain(|finding| finding.columns[0] != name);
        typed
            .findings
            .push(reason.finding(&table.name, vec![name.clone()], Role::RowTime));
        typed.time = Some(name);
    }
    Ok(typed)
}

fn plan(layout: &Layout, c: usize, standing: Standing, naming: Option<usize>) -> Plan {
    // The parts of a key that nothing refers to are data: the word in (paper, word).
    let is_data = standing == Standing::Leaf && layout.key().len() > 1;
    if layout.target == Some(c) {
        Plan::Skip
    } else if layout.cutoff == Some(c) {
        Plan::Read(Kind::Time, Reason::Task)
    } else if layout
        .time
        .as_ref()
        .is_some_and(|(time, _)| *time == Some(c))
    {
        Plan::Read(Kind::Time, Reason::SchemaFile)
    } else if layout.ignored.contains(&c) {
        Plan::Ignore
    } else if layout.categorical.contains(&c) {
        Plan::Read(Kind::Category, Reason::SchemaFile)
    } else if layout.numeric.contains(&c) {
        Plan::Read(Kind::Number, Reason::SchemaFile)
    } else if naming == Some(c) {
        Plan::Read(
            Kind::Category,
            Reason::inferred("names a row that many rows refer to"),
        )
    } else if layout.refers_with(c) || (layout.key().contains(&c) && !is_data) {
        Plan::DatesOnly
    } else {
        Plan::Infer
    }
}

fn dates(cells: Cells, reader: &ColumnReader<'_>) -> Result<Option<Values>> {
    Ok(match cells {
        Cells::Time(times) => Some(Values::Time(times)),
        Cells::Text(text) if !text.words.iter().all(is_missing) => {
            reader.times(&text)?.map(Values::Time)
        }
        _ => None,
    })
}

/// Reads a column of a declared type, in whichever coding it has.
fn read(cells: Cells, kind: Kind, reader: &ColumnReader<'_>) -> Result<(Values, Coding)> {
    let coding = match (kind, &cells) {
        (Kind::Time, Cells::Whole(wholes)) if cells.filled() > 0 => {
            use_of::time_coding(&number::from_wholes(wholes.clone())).unwrap_or_default()
        }
        (Kind::Time, Cells::Real(reals)) => use_of::time_coding(reals).unwrap_or_default(),
        (Kind::Time, Cells::Text(text)) if !text.words.iter().all(is_missing) => reader
            .numbers(text)?
            .and_then(|numbers| use_of::time_coding(&numbers))
            .unwrap_or_default(),
        (Kind::Category, _) => {
            let coding = truth_names(&cells)
                .map(Coding::Truth)
                .unwrap_or_else(|| category_coding(&cells));
            return Ok((categories(&cells, &coding), coding));
        }
        _ => Coding::Plain,
    };
    Ok((reader.values(cells, kind, &coding)?, coding))
}

fn category_coding(cells: &Cells) -> Coding {
    let is_numeric = match cells {
        Cells::Text(text) => {
            let mut words = text
                .words
                .iter()
                .filter(|word| !is_missing(word))
                .peekable();
            let is_plain = |word: &str| {
                // `1.1` and `1.10` are two codes.
                number::whole(word).is_some()
                    || word
                        .parse::<f64>()
                        .is_ok_and(|n| n.is_finite() && n.to_string() == word)
            };
            words.peek().is_some() && words.all(is_plain)
        }
        Cells::Time(_) => false,
        _ => cells.filled() > 0,
    };
    if is_numeric {
        Coding::Numbers
    } else {
        Coding::Plain
    }
}

/// The column by which people know a row of a lookup table.
fn naming_column(table: &RawTable, layout: &Layout) -> Option<usize> {
    let &[key] = layout.key() else { return None };
    let is_time = |word: &str| {
        crate::value::time::parse(word, true).is_some()
            || crate::value::time::parse(word, false).is_some()
    };
    let is_words = |&c: &usize| match &table.columns[c] {
        Cells::Text(text) => {
            let is_unique = text.distinct() == table.len;
            is_unique
                && text
                    .words
                    .iter()
                    .any(|w| w.contains(char::is_alphabetic) && !is_time(w))
                && text.words.text.len() <= 60 * table.len
        }
        _ => false,
    };
    let is_free = |&c: &usize| {
        !layout.is_barred(c) && !layout.refers_with(c) && !use_of::is_personal(&table.headers[c])
    };
    let is_name = |&c: &usize| {
        let name = &table.headers[c];
        names::ends_with(name, &["name", "title", "label"])
            || names::stems(&table.name).contains(&folded(name))
    };
    let others = || (0..table.headers.len()).filter(is_free).filter(is_words);
    let is_dated = match &table.columns[key] {
        Cells::Text(text) => text.words.iter().all(is_time),
        cells => matches!(cells, Cells::Time(_)),
    };
    let code = Some(key)
        .filter(|key| is_free(key) && is_words(key) && !names::is_id(&table.headers[*key]));
    let last_resort = Some(key).filter(|key| is_free(key) && !is_dated);
    code.or(others().find(is_name))
        .or(others().next())
        .or(last_resort)
}
