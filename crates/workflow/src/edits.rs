//! A user's changes to the lines of a card.

use relsep_core::{Band, Kind, Line, Measure, Range, Schema, Subject};

use crate::error::{Error, Result};

/// The most cuts of a line.
const CUTS: usize = 50;

/// What [`refit`](crate::refit) changes. A line is named by its number on the card, from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edits {
    /// The lines to drop.
    pub drop: Vec<usize>,
    /// Measures to add, such as `count(invoice, last 90d)`. With more than two classes, each card gets them.
    pub add: Vec<String>,
    /// New cuts for some lines, as the card would write them: `30`, `20%` or `2024-07-01`.
    pub cuts: Vec<(usize, Vec<String>)>,
    /// New names. An empty one gives a line its own name back.
    pub names: Vec<(usize, String)>,
    /// Whether to search for further lines, up to the limit.
    pub fill: bool,
}

impl Edits {
    /// The lines of each scorecard after the edits. Added ones get the numbers after the last.
    pub(crate) fn applied(&self, cards: &[Vec<Line>], schema: &Schema) -> Result<Vec<Vec<Line>>> {
        let numbered = cards
            .iter()
            .enumerate()
            .flat_map(|(card, lines)| lines.iter().map(move |line| (Some(card), line.clone())));
        let mut lines = Vec::from_iter(numbered);
        let old = lines.len();
        for text in &self.add {
            let subject = relsep_forecast::subject(schema, "--add", text)?;
            if let Some(at) = (0..lines.len()).find(|at| {
                lines[*at].1.subject == subject
                    && !self.drop.contains(&(at + 1))
                    && cards.len() == 1
            }) {
                return Err(Error::Edit(format!(
                    "--add {text:?}: that is line {} already; --cuts changes its bands",
                    at + 1
                )));
            }
            lines.push((None, Line::new(subject, Vec::new())));
        }
        let find = |option: &str, number: usize, count: usize| match number
            .checked_sub(1)
            .filter(|&at| at < count)
        {
            Some(at) if option == "--drop" || !self.drop.contains(&number) => Ok(at),
            Some(_) => Err(Error::Edit(format!(
                "{option} {number}: that line is also to be dropped"
            ))),
            None if count == 0 => Err(Error::Edit(format!(
                "{option} {number}: the card has no line"
            ))),
            None => Err(Error::Edit(format!(
                "{option} {number}: the lines are numbered from 1 to {count}"
            ))),
        };
        for (number, cuts) in &self.cuts {
            let at = find("--cuts", *number, lines.len())?;
            let line = &mut lines[at].1;
            line.bands = bands(line, cuts, schema)
                .map_err(|cause| Error::Edit(format!("--cuts {number}: {cause}")))?;
        }
        for (number, name) in &self.names {
            let (at, name) = (
                find("--name", *number, lines.len())?,
                Vec::from_iter(name.split_whitespace()).join(" "),
            );
            lines[at].1.title = Some(name).filter(|name| !name.is_empty());
        }
        let dropped = self
            .drop
            .iter()
            .map(|&number| find("--drop", number, old))
            .collect::<Result<Vec<_>>>()?;
        let card = |card: usize| {
            let mut own: Vec<Line> = Vec::new();
            for (at, (of, line)) in lines.iter().enumerate() {
                let is_own = of.map_or_else(
                    || own.iter().all(|it| it.subject != line.subject),
                    |of| of == card,
                );
                own.extend((is_own && !dropped.contains(&at)).then(|| line.clone()));
            }
            own
        };
        Ok((0..cards.len()).map(card).collect())
    }
}

/// The bands of a line between these `cuts`. Those of nulls and codes stay apart.
fn bands(line: &Line, cuts: &[String], schema: &Schema) -> Result<Vec<Band>, String> {
    let name = line.name(schema);
    let (column, is_share) = match &line.subject {
        Subject::Attribute(_, it) if it.kind != Kind::Category => (
            schema
                .table(&it.table)
                .and_then(|table| table.column(&it.column)),
            false,
        ),
        Subject::Quantity(_, it) => (None, matches!(it.measure, Measure::Share(_))),
        _ => return Err(format!("{name:?} is no number, so it has no cuts")),
    };
    if !(1..=CUTS).contains(&cuts.len()) {
        return Err(format!("a line has from 1 to {CUTS} cuts"));
    }
    let cut = |text: &String| {
        let text = text.trim();
        if column.is_some_and(|column| column.kind == Kind::Time) {
            return relsep_io::read_date(text)
                .map(|time| time as f64)
                .ok_or_else(|| format!("{text:?} is no date such as 2024-07-01"));
        }
        let number = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
        };
        let read = match (text.strip_suffix('%'), text.split_once(':')) {
            (Some(percent), _) if is_share => number(percent).map(|percent| percent / 100.0),
            (_, Some((hours, minutes))) => number(hours)
                .zip(number(minutes))
                .map(|(hours, minutes)| hours + minutes / 60.0),
            _ => number(text),
        };
        match read {
            Some(share) if is_share && !(0.0..=1.0).contains(&share) => {
                Err(format!("{text} is no share; write 0.2 or 20%"))
            }
            Some(number) => Ok(number * line.unit(schema)),
            None => Err(format!("{text:?} is no number in the unit of {name:?}")),
        }
    };
    let mut numbers = cuts.iter().map(cut).collect::<Result<Vec<_>, _>>()?;
    if !numbers.is_sorted_by(|a, b| a * line.unit(schema) < b * line.unit(schema)) {
        return Err("the cuts must rise, and a comma is only between two of them".into());
    }
    let codes = column.map_or(&[][..], |column| &column.special);
    for band in line
        .bands
        .iter()
        .filter(|band| codes.iter().any(|&code| band.range.has(code)))
    {
        if let Range::Between(from, below) = band.range {
            numbers.extend(from.into_iter().chain(below));
        }
    }
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let ends = Vec::from_iter(
        [None]
            .into_iter()
            .chain(numbers.into_iter().map(Some))
            .chain([None]),
    );
    Ok(ends
        .windows(2)
        .map(|pair| Band::new(Range::Between(pair[0], pair[1]), 0.into()))
        .collect())
}
