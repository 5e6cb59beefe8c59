//! From the terms of a line, each with its points, to the bands that a reader sees.

use relsep_core::{Band, BitSet, Range, Subject};

use crate::column::{Cells, Source, Split};
use crate::search::Line;

/// Up to so many categories that are left over are named, and more are "any other".
const NAMED: usize = 3;

/// A line of the card, with the examples in each of its bands.
pub(super) struct Banded {
    pub(super) line: relsep_core::Line,
    pub(super) rows: Vec<BitSet>,
    /// What was taken from each band, so that the safest has no points.
    pub(super) taken: i64,
}

/// The line, unless it is new and its bands all have the same points. It has at most `features` with points, and
/// says that a rule does not hold only if it `may_negate`.
pub(super) fn banded(
    line: &Line,
    points: &[i64],
    arity: usize,
    features: usize,
    may_negate: bool,
) -> Option<Banded> {
    let (subject, mut bands) = match line.column() {
        Some(column) => (column.subject(arity), graded(line, points)),
        None => {
            let (term, rows) = (&line.terms[0], BitSet::clone(&line.terms[0].rows));
            let fails = (Range::Holds(false), 0, rows.clone().complement());
            (
                Subject::Rule(term.rule.query(arity)),
                vec![fails, (Range::Holds(true), points[0], rows)],
            )
        }
    };
    let is_kept = line.is_kept();
    bands.retain(|band| is_kept || !band.2.is_empty());
    let title = match line.column().map(|column| &column.source) {
        Some(Source::Given(given, _)) => given.title.clone(),
        _ => None,
    };
    let least = bands.iter().map(|band| band.1).min()?;
    let mut line = relsep_core::Line::new(subject, Vec::new());
    line.title = title;
    let is_said = |range: &Range| match range {
        Range::Holds(_) | Range::Missing if !may_negate => false,
        Range::Holds(_) | Range::Missing => {
            line.query(range).is_some_and(|query| query.check().is_ok())
        }
        _ => true,
    };
    let scoring = Vec::from_iter(bands.iter().filter(|band| band.1 != least));
    let can_shift = (is_kept || scoring.len() <= features)
        && scoring.iter().all(|band| band.1 != 0 || is_said(&band.0));
    let (varies, taken) = (!scoring.is_empty(), if can_shift { least } else { 0 });
    let band = |(range, points, rows): (Range, i64, BitSet)| {
        (Band::new(range, (points - taken).into()), rows)
    };
    let rows;
    (line.bands, rows) = bands.into_iter().map(band).unzip();
    (varies || is_kept).then_some(Banded { line, rows, taken })
}

/// Each band with its points and its examples. Neighbours with the same points are one.
pub(super) fn graded(line: &Line, points: &[i64]) -> Vec<(Range, i64, BitSet)> {
    let terms = || {
        line.terms
            .iter()
            .zip(points)
            .map(|(term, &points)| (&term.rule.0[0].split, points, &*term.rows))
    };
    let mut bands: Vec<(Range, i64, BitSet)> = Vec::new();
    let column = &line.terms[0].rule.0[0].column;
    match &column.cells {
        Cells::Ordered { bins, cuts, .. } => {
            let points = |bin: u8| {
                terms()
                    .filter(|term| term.0.has(bin.into()))
                    .map(|term| term.1)
                    .sum::<i64>()
            };
            if let (Source::Given(given, places), true) = (&column.source, line.is_kept()) {
                let band = |(band, &bin): (&Band, &u8)| {
                    (
                        band.range.clone(),
                        points(bin),
                        BitSet::from_bytes(bins, bin..=bin),
                    )
                };
                return given.bands.iter().zip(places).map(band).collect();
            }
            let is_apart = |bin: u8| terms().any(|term| *term.0 == Split::Bin(bin));
            let all = Vec::from_iter(1..=cuts.len() as u8 + 1);
            for run in all.chunk_by(|&a, &b| points(a) == points(b) && is_apart(a) == is_apart(b)) {
                let (first, last) = (run[0], run[run.len() - 1]);
                let cut = |bin: u8| cuts.get(usize::from(bin).checked_sub(2)?).copied();
                // With no cut, the line only asks whether there is a value.
                let range = Range::Between(cut(first), cut(last + 1));
                bands.push((range, points(first), BitSet::from_bytes(bins, first..=last)));
            }
            bands.push((Range::Missing, points(0), BitSet::from_bytes(bins, 0..=0)));
        }
        Cells::Category { names, .. } => {
            let mut others = BitSet::full(line.terms[0].rows.universe());
            for (split, points, rows) in
                terms().filter(|term| term.1 != 0 || *term.0 == Split::Bin(0))
            {
                others.subtract(rows);
                let range = match split {
                    Split::In(codes) => Range::In(
                        codes
                            .iter()
                            .map(|&code| names[code as usize - 1].clone())
                            .collect(),
                    ),
                    _ => Range::Missing,
                };
                bands.push((range, points, rows.clone()));
            }
            let is_listed = |name: &&String| {
                bands
                    .iter()
                    .any(|band| matches!(&band.0, Range::In(own) if own.contains(name)))
            };
            let rest = Vec::from_iter(
                names
                    .iter()
                    .filter(|name| !is_listed(name))
                    .take(NAMED + 1)
                    .cloned(),
            );
            bands.push((
                if !(1..=NAMED).contains(&rest.len()) {
                    Range::Other
                } else {
                    Range::In(rest)
                },
                0,
                others,
            ));
            bands.sort_by_key(|band| (band.0 == Range::Missing, band.0 == Range::Other, -band.1));
        }
    }
    bands
}
