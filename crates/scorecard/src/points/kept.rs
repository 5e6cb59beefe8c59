//! The lines that a user gives, in the form that the search and the points work on.

use std::sync::{Arc, OnceLock};

use relsep_core::{
    Band, BitSet, Database, Error, Kind, Line as Shown, Measure, Range, Subject, Tuples, Values,
};

use super::bands::graded;
use super::place;
use crate::column::{Cells, Column, Source, Split};
use crate::cuts::{self, Unit};
use crate::search::{self, Line, Selection};
use crate::tuning::ROUNDER;

/// The bin of no band. A term on it stays when all others have gone.
const NOWHERE: u8 = 250;

/// A line with these `rows` in its bands, whose points alone are open.
pub(crate) fn as_kept(db: &Database, line: &Shown, rows: &[BitSet]) -> Result<Line, Error> {
    if line.bands.len() >= usize::from(NOWHERE) {
        return Err(Error::Limit {
            what: "bands of a line",
            limit: usize::from(NOWHERE) - 1,
        });
    }
    let from = |at: &usize| match line.bands[*at].range {
        Range::Between(from, _) => Some(from.unwrap_or(f64::NEG_INFINITY)),
        _ => None,
    };
    let mut order = Vec::from_iter(0..line.bands.len());
    order.sort_by(|a, b| {
        from(a)
            .unwrap_or(f64::NAN)
            .total_cmp(&from(b).unwrap_or(f64::NAN))
    });
    let steps = order.iter().filter_map(from).count();
    // A step leaves out the nulls, which are bin 0.
    let is_null = |at: usize| line.bands[at].range == Range::Missing;
    let (mut places, mut bins) = (vec![0; order.len()], vec![0; rows[0].universe()]);
    for (bin, &at) in (1..).zip(&order).filter(|entry| !is_null(*entry.1)) {
        places[at] = bin;
        rows[at].iter().for_each(|row| bins[row] = bin);
    }
    let largest = order
        .iter()
        .copied()
        .filter(|&at| !is_null(at))
        .max_by_key(|&at| rows[at].count());
    let largest = largest.map_or(0, |at| places[at]);
    let step = |cut: u8| {
        if cut + 2 <= largest {
            Split::Below(cut)
        } else {
            Split::AtLeast(cut)
        }
    };
    let codes = codes(db, &line.subject);
    let is_code = |at: usize| codes.iter().any(|&code| line.bands[at].range.has(code));
    let is_apart = |&&at: &&usize| places[at] != largest && (from(&at).is_none() || is_code(at));
    let apart = order
        .iter()
        .filter(is_apart)
        .map(|&at| places[at])
        .chain([NOWHERE]);
    let splits = (0..steps.saturating_sub(1) as u8)
        .map(step)
        .chain(apart.map(Split::Bin));
    let cells = Cells::Ordered {
        bins,
        cuts: (0..=NOWHERE).map(f64::from).collect(),
        unit: Unit::Count,
    };
    let column = column(db, line, places.clone(), cells).expect("it has cuts");
    let words = line.name(db.schema()).split_whitespace().count();
    Ok(Line::of_splits(&Arc::new(column), splits.collect(), words))
}

/// A line that has no bands, with those that add most to the `chosen` lines on these `tuples`.
pub(crate) fn with_bands(
    db: &Database,
    tuples: &Tuples,
    line: &Shown,
    chosen: &Selection,
) -> Result<Shown, Error> {
    let ranges = match &line.subject {
        Subject::Rule(_) => vec![Range::Holds(false), Range::Holds(true)],
        _ => ranges(db, tuples, line, chosen)?,
    };
    let mut line = line.clone();
    line.bands = ranges
        .into_iter()
        .map(|range| Band::new(range, 0.into()))
        .collect();
    Ok(line)
}

fn ranges(
    db: &Database,
    tuples: &Tuples,
    line: &Shown,
    chosen: &Selection,
) -> Result<Vec<Range>, Error> {
    let (column, whole) = match line.subject.answers(db, tuples)? {
        Values::Category { codes, names } => {
            let codes = codes.into_iter().map(|code| code.wrapping_add(1)).collect();
            (
                column(db, line, Vec::new(), Cells::Category { codes, names }),
                Range::Other,
            )
        }
        _ => (
            numbers(db, line, &line.subject.values(db, tuples)?),
            Range::Between(None, None),
        ),
    };
    let Some(mut found) = column.and_then(|column| search::best_bands(chosen, &Arc::new(column)))
    else {
        return Ok(vec![whole]);
    };
    if whole != Range::Other
        && let (own, Some(raw)) = place::evaluated(&found, db, tuples, chosen.model.train())?
    {
        let (last, mut card) = (
            chosen.lines.len(),
            chosen.with([&chosen.lines[..], &[own]].concat(), []),
        );
        for allowed in [0.0, ROUNDER * card.prices().turn] {
            if card.lines.len() > last {
                card = place::place(card, last, &raw, allowed);
            }
        }
        found = card.lines.get(last).cloned().unwrap_or(found);
    }
    // No two bands get the same sum of these.
    let points = Vec::from_iter((0..found.features()).map(|term| 1 << term));
    let bands = graded(&found, &points).into_iter();
    Ok(bands
        .filter(|band| !band.2.is_empty())
        .map(|band| band.0)
        .collect())
}

fn numbers(db: &Database, line: &Shown, values: &[f64]) -> Option<Column> {
    let unit = match &line.subject {
        Subject::Attribute(_, it) if it.kind == Kind::Time => Unit::Instant,
        Subject::Quantity(_, it) => match it.measure {
            Measure::Count | Measure::Distinct(_) | Measure::Length(_) => Unit::Count,
            Measure::Recency(_) | Measure::Tenure(_) => Unit::of_age(db),
            _ => Unit::Plain,
        },
        _ => Unit::Plain,
    };
    let values = Vec::from_iter(values.iter().map(|&value| value as f32));
    let mut codes = Vec::from_iter(codes(db, &line.subject).iter().map(|&code| code as f32));
    codes.retain(|code| values.contains(code));
    let plain = |row: usize| {
        Some(values[row])
            .filter(|value| !codes.contains(value))
            .unwrap_or(f32::NAN)
    };
    let mut cuts = cuts::cuts(
        &Vec::from_iter((0..values.len()).map(plain)),
        (values.len(), plain),
        unit,
    );
    cuts::set_apart(&mut cuts, &values, &codes);
    let (bins, special) = (cuts::bins(&values, &cuts), cuts::bins(&codes, &cuts));
    let column = column(db, line, Vec::new(), Cells::Ordered { bins, cuts, unit })?;
    Some(Column { special, ..column })
}

/// The numbers that stand for no quantity.
fn codes<'a>(db: &'a Database, subject: &Subject) -> &'a [f64] {
    let Subject::Attribute(_, it) = subject else {
        return &[];
    };
    let column = db
        .schema()
        .table(&it.table)
        .and_then(|table| table.column(&it.column));
    column.map_or(&[], |column| &column.special)
}

fn column(db: &Database, line: &Shown, places: Vec<u8>, cells: Cells) -> Option<Column> {
    let column = Column::new(
        &Arc::default(),
        None,
        Source::Given(line.clone().into(), places),
        cells,
    )?;
    // No limit on words holds for what a user asks for.
    let words = OnceLock::from(Some(line.name(db.schema()).split_whitespace().count()));
    Some(Column { words, ..column })
}
