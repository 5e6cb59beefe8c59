//! The attributes of one table: declared types first, then inferred ones.

use rayon::prelude::*;
use relsep_core::{Coding, Column, Kind, Values};

use super::use_of::{self, Use};
use super::{Standing, time_column};
use crate::error::Result;
use crate::finding::Reason;
use crate::forecast::Suspect;
use crate::names::{self, folded};
use crate::raw::{Cells, RawTable};
use crate::schema_file::Missing;
use crate::tables::{Attribute, Layout};
use crate::value::{
    ColumnReader, Conventions, is_missing, learn_categories, number, special, truth_names,
};
use crate::{Finding, Role};

/// The attributes of a table, sorted by name so that nothing depends on the order of columns.
#[derive(Default)]
pub(crate) struct Typed {
    pub(crate) attributes: Vec<Attribute>,
    /// The time that is declared to date the rows, or else the cutoff.
    pub(crate) time: Option<String>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) suspects: Vec<Suspect>,
    /// The attributes that are only read to put the examples in groups.
    pub(crate) ids: Vec<String>,
}

/// How a table's times are to be read.
#[derive(Clone, Copy)]
pub(crate) struct Timing<'a> {
    /// Whether the task has cutoffs.
    pub(crate) is_timed: bool,
    /// The coding of its declared times, if they are steps.
    pub(crate) steps: Option<&'a Coding>,
}

/// What is to be done with a column.
enum Plan {
    Skip,
    Ignore(Reason),
    Read(Kind, Reason),
    /// Declared to be free text.
    Text,
    /// A key, which is an attribute only if it holds dates.
    DatesOnly,
    Infer,
}

/// What was made of a column.
#[derive(Default)]
struct Read {
    attribute: Option<Attribute>,
    /// There is none for a column that is only a key or the target.
    reason: Option<Reason>,
    suspect: Option<Suspect>,
    /// Its values, if it may group the examples and is no attribute.
    ids: Option<Attribute>,
    warning: Option<String>,
}

/// Types the columns of `table`, and uses up their cells.
pub(crate) fn attributes(
    table: &mut RawTable,
    layout: &Layout,
    standing: Standing,
    conventions: Conventions,
    timing: Timing,
) -> Result<Typed> {
    let naming = (standing == Standing::Lookup)
        .then(|| naming_column(table, layout, timing.is_timed))
        .flatten();
    let columns = std::mem::take(&mut table.columns)
        .into_par_iter()
        .enumerate();
    let read = columns.map(|(c, cells)| {
        let name = &table.headers[c];
        let reader = ColumnReader {
            origin: &table.origin,
            name,
            conventions,
        };
        let is_key = layout.refers_with(c) || layout.key() == [c];
        let may_group = layout.group == Some(c) || (layout.is_entity && names::is_id(name));
        let ids = (may_group && !is_key && layout.target != Some(c))
            .then(|| read(cells.clone(), Kind::Category, &reader, None));
        let plan = plan(layout, c, standing, naming, timing);
        let missing = layout.missing.get(c).and_then(Option::as_deref);
        let blanks = if is_key {
            Vec::new()
        } else {
            Missing::words(missing)
        };
        let cells = special::blanked(cells, &blanks);
        let may_date =
            timing.is_timed && !is_key && !matches!(plan, Plan::Skip | Plan::Read(Kind::Time, _));
        let suspect = may_date
            .then(|| time_column::suspect(&cells, &reader))
            .flatten();
        let spare = (layout.asked.contains(&c) && !is_key).then(|| cells.clone());
        let (mut attribute, mut reason) = match plan {
            Plan::Skip => (None, None),
            Plan::Ignore(reason) => (None, Some(reason)),
            Plan::Read(kind, reason) => (
                Some(read(cells, kind, &reader, timing.steps)?),
                Some(reason),
            ),
            Plan::Text => {
                let mut column = Column::new(name, Kind::Category);
                column.coding = Coding::Text;
                let values = reader.values(cells, &mut column)?;
                (Some((column, values)), Some(Reason::SchemaFile))
            }
            Plan::DatesOnly => use_of::dated_key(&cells, &reader)?
                .zip(Some(Reason::inferred("dates")))
                .unzip(),
            Plan::Infer => match use_of::decide(cells, &reader, layout.is_entity, timing.is_timed)?
            {
                Use::Attribute(attribute, why) => (Some(attribute), Some(Reason::Inferred(why))),
                Use::LeftOut(why) => (None, Some(Reason::inferred(why))),
            },
        };
        // A question may read what no card may.
        if let Some(cells) = spare.filter(|_| attribute.is_none() || layout.ignored.contains(&c)) {
            let is_number = !names::suits_key(name) && reader.as_numbers(&cells).is_some();
            let kind = if is_number {
                Kind::Number
            } else {
                Kind::Category
            };
            let (mut column, values) =
                attribute.map_or_else(|| read(cells, kind, &reader, None), Ok)?;
            column.hidden = true;
            attribute = Some((column, values));
            reason = reason
                .filter(|_| !layout.ignored.contains(&c))
                .or(Some(Reason::SchemaFile));
        }
        let mut warning = None;
        if let Some((column, values)) = &mut attribute {
            column.blanks = blanks;
            if !layout.case_sensitive.contains(&c) && column.coding != Coding::Text {
                learn_categories(column, values);
            }
            warning = learn_numbers(column, values, missing, &table.name);
        }
        // Where time is in steps, a date is no time.
        let is_time = attribute
            .as_ref()
            .is_some_and(|(column, _)| column.kind == Kind::Time)
            && timing.steps.is_none();
        Ok(Read {
            suspect: suspect.filter(|_| !is_time),
            ids: ids
                .filter(|_| attribute.as_ref().is_none_or(|it| it.0.hidden))
                .transpose()?,
            attribute,
            reason,
            warning,
        })
    });

    let mut typed = Typed::default();
    for (name, read) in table
        .headers
        .iter()
        .zip(read.collect::<Vec<Result<Read>>>())
    {
        let Read {
            attribute,
            reason,
            suspect,
            ids,
            warning,
        } = read?;
        typed.warnings.extend(warning);
        let role = attribute
            .as_ref()
            .filter(|(column, _)| !column.hidden)
            .map_or(Role::LeftOut, |(column, _)| Role::of(column));
        let is_copy = layout.copies.iter().any(|&c| table.headers[c] == *name);
        typed.findings.extend(reason.map(|reason| Finding {
            overrule: is_copy.then(|| format!("known = {:?}", [name])),
            ..reason.finding(&table.name, vec![name.clone()], role)
        }));
        typed.ids.extend(ids.as_ref().map(|_| name.clone()));
        typed.attributes.extend(attribute.or(ids));
        typed.suspects.extend(suspect);
    }
    typed
        .attributes
        .sort_by_cached_key(|(column, _)| (folded(&column.name), column.name.clone()));
    let time = match (&layout.time, layout.cutoff) {
        _ if timing.steps.is_some() && !timing.is_timed => None,
        (Some((column, reason)), _) => column.map(|c| (table.headers[c].clone(), reason.clone())),
        (None, cutoff) => {
            cutoff.map(|c| (table.headers[c].clone(), Reason::inferred("the cutoff")))
        }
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

/// Notes in `column` whether its numbers are whole, and which are codes. Warns of inferred codes.
fn learn_numbers(
    column: &mut Column,
    values: &Values,
    missing: Option<&[Missing]>,
    table: &str,
) -> Option<String> {
    let (Values::Number(numbers), Coding::Plain) = (values, &column.coding) else {
        return None;
    };
    column.spelling.whole = (numbers.iter()).all(|&n| n as i64 as f64 == n || !n.is_finite());
    if let Some(declared) = missing.and_then(Missing::numbers) {
        column.special = declared;
        return None;
    }
    column.special = special::codes(numbers);
    let (name, codes) = (&column.name, column.special.iter().map(f64::to_string));
    (codes.len() > 0).then(|| {
        format!(
            "{table}.{name} has {} far from its other values, which is taken for a code and is in \
             no sum, mean or extreme; if it is a quantity, give the table `missing = {{ {name:?} = [] }}` \
             in a schema file",
            crate::error::listed(codes)
        )
    })
}

fn plan(
    layout: &Layout,
    c: usize,
    standing: Standing,
    naming: Option<usize>,
    timing: Timing,
) -> Plan {
    // The parts of a key that nothing refers to are data: the word in (paper, word).
    let is_data = standing == Standing::Leaf && layout.key().len() > 1;
    let is_time = layout
        .time
        .as_ref()
        .is_some_and(|(time, _)| *time == Some(c))
        || (timing.is_timed && layout.known_at.iter().any(|&(_, time)| time == c));
    if layout.target == Some(c) {
        Plan::Skip
    } else if layout.cutoff == Some(c) || layout.at == Some(c) {
        Plan::Read(Kind::Time, Reason::Task)
    } else if is_time {
        // With no cutoff to count from, steps are only numbers.
        let is_count = timing.steps.is_some() && !timing.is_timed;
        Plan::Read(
            if is_count { Kind::Number } else { Kind::Time },
            Reason::SchemaFile,
        )
    } else if layout.ignored.contains(&c) && !layout.asked.contains(&c) {
        Plan::Ignore(Reason::SchemaFile)
    } else if layout.copies.contains(&c) {
        Plan::Ignore(Reason::inferred("it has the target's name and values"))
    } else if layout.categorical.contains(&c) {
        Plan::Read(Kind::Category, Reason::SchemaFile)
    } else if layout.text.contains(&c) {
        Plan::Text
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

/// Reads a column of a declared type, in whichever coding it has.
fn read(
    cells: Cells,
    kind: Kind,
    reader: &ColumnReader<'_>,
    steps: Option<&Coding>,
) -> Result<Attribute> {
    let mut column = Column::new(reader.name, kind);
    match kind {
        Kind::Time => return time_column::declared(cells, reader, steps),
        Kind::Category => {
            column.coding =
                truth_names(&cells).map_or_else(|| category_coding(&cells), Coding::Truth)
        }
        _ => {}
    }
    let values = reader.values(cells, &mut column)?;
    Ok((column, values))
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
fn naming_column(table: &RawTable, layout: &Layout, is_timed: bool) -> Option<usize> {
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
    // Ids are handed out as time goes on, and mean nothing to a reader of a forecast.
    let is_serial = is_timed && names::is_id(&table.headers[key]);
    let last_resort = Some(key).filter(|key| is_free(key) && !is_dated && !is_serial);
    code.or(others().find(is_name))
        .or(others().next())
        .or(last_resort)
}
