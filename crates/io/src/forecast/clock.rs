//! How a task tells the time: in dates or steps, and with which parts of the calendar.

use hashbrown::HashSet;
use relsep_core::{Calendar, Clock, Coding, Column, DAY, Kind, NEVER, Schema, Time, YEAR};

use super::draft::Draft;
use crate::error::{Error, Result, quoted};
use crate::raw::{Cells, CellsBuilder, Origin, RawTable};
use crate::schema_file::SchemaFile;
use crate::tables::Layout;
use crate::value::{ColumnReader, Conventions, time};
use crate::{Dataset, Options, names};

/// The days on which each hour, and each weekday, must have been seen to be more than a few dates.
const DAYS: usize = 4;

/// How cutoffs are counted, if time is in steps: if a unit is declared, or a declared time holds
/// numbers that are no dates.
pub(crate) fn steps(
    tables: &[RawTable],
    layouts: &[Layout],
    file: &SchemaFile,
    own: Option<&Cells>,
) -> Result<Option<Coding>> {
    let constant = file.constant().map(cell);
    let declared = tables.iter().zip(layouts).flat_map(|(table, layout)| {
        let time = layout.time.as_ref().and_then(|(time, _)| *time);
        time.into_iter()
            .chain(layout.cutoff)
            .chain(layout.at)
            .map(|c| &table.columns[c])
    });
    let counts = |cells: &Cells| {
        let reader = ColumnReader {
            origin: &Origin::default(),
            name: "",
            conventions: Conventions::default(),
        };
        reader.as_numbers(cells).is_some_and(|numbers| {
            numbers.iter().any(|n| !n.is_nan()) && time::coding_of(&numbers).is_none()
        })
    };
    let entity = layouts
        .iter()
        .find(|layout| layout.cutoff.is_some())
        .and_then(|layout| layout.unit);
    let finest = layouts
        .iter()
        .filter_map(|layout| layout.unit)
        .map(Time::abs)
        .min();
    let unit = file
        .unit
        .as_deref()
        .map(unit)
        .transpose()?
        .or(entity)
        .or(finest);
    let is_steps = unit.is_some() || declared.chain(own).chain(&constant).any(counts);
    Ok(is_steps.then(|| unit.map_or(Coding::Steps, Coding::Units)))
}

/// The length of a step, as a schema file has it.
pub(crate) fn unit(text: &str) -> Result<Time> {
    relsep_forecast::unit(text).ok_or_else(|| {
        Error::new(format_args!(
            "the unit {} is no length of time such as \"1d\" or \"1mo\"",
            quoted(text)
        ))
    })
}

fn cell(text: &str) -> Cells {
    let mut cells = CellsBuilder::default();
    cells.push_text(text);
    cells.finish()
}

/// The instant of a date or time as a user types it.
pub fn read_date(text: &str) -> Option<Time> {
    Some(
        read_cutoff(
            text,
            Some(&Coding::Plain),
            Conventions::declared(None, None),
        )
        .ok()?
        .0,
    )
}

/// A lone cutoff, with the coding that it has unless one is `settled`.
pub(crate) fn read_cutoff(
    text: &str,
    settled: Option<&Coding>,
    conventions: Conventions,
) -> Result<(Time, Coding)> {
    read_time("the cutoff", text, settled, conventions)
}

/// The same for a time of that `name`.
pub(super) fn read_time(
    name: &str,
    text: &str,
    settled: Option<&Coding>,
    conventions: Conventions,
) -> Result<(Time, Coding)> {
    let reader = ColumnReader {
        origin: &Origin::default(),
        name: "cutoff",
        conventions,
    };
    let read = reader.cutoffs(cell(text), settled).ok();
    let read = read
        .map(|(times, coding)| (times[0], coding))
        .filter(|(time, _)| *time != NEVER);
    read.ok_or_else(|| {
        let wanted = match settled.is_some_and(Coding::is_steps) {
            true => "a number of steps",
            false => "a date such as 2024-01-31 or 2024-01-31 14:30:00",
        };
        Error::new(format_args!("{name} {} is not {wanted}", quoted(text)))
    })
}

/// The schema by which a model scores every entity [as of](Options::as_of) one time, if that is asked.
pub fn as_of(schema: &Schema, options: &Options) -> Result<Schema> {
    let mut schema = schema.clone();
    let Some(text) = &options.as_of else {
        return Ok(schema);
    };
    if !schema.is_timed() {
        return Err(Error::new(
            "--as-of needs a model that was fitted with cutoffs, and this one uses all rows",
        ));
    }
    let clock = schema.clock.get_or_insert_with(Clock::default);
    let conventions = Conventions::declared(options.dates, None);
    clock.constant = Some(read_cutoff(text, Some(&clock.coding), conventions)?.0);
    schema.cutoff = None;
    Ok(schema)
}

impl Draft<'_> {
    /// Lets features test the parts of the cutoff that the examples have seen often enough. The
    /// `cutoffs` are in order.
    pub(super) fn offer_calendar(&mut self, cutoffs: &[Time], file: &SchemaFile) {
        let column = self
            .schema
            .cutoff
            .as_ref()
            .and_then(|name| Some((self.position(&name.table)?, &name.column)));
        let is_ignored = |part: Calendar| {
            let names = |name: &String| {
                ["cutoff".into(), format!("cutoff.{}", part.name())].contains(&names::folded(name))
            };
            file.ignore.0.iter().any(names)
                || column.is_some_and(|(t, name)| self.hints[t].ignored.contains(name))
        };
        let hours = cutoffs.chunk_by(|a, b| a.div_euclid(DAY / 24) == b.div_euclid(DAY / 24));
        let hours = Vec::from_iter(hours.map(|same| same[0]));
        let is_seen = |part: Calendar| {
            let mut days =
                Vec::from_iter(hours.iter().map(|&it| (part.of(it), it.div_euclid(DAY))));
            days.dedup();
            let values = days
                .iter()
                .map(|(value, _)| value)
                .collect::<HashSet<_>>()
                .len();
            // The last month of two years may be a little short.
            let is_long = (cutoffs.first().zip(cutoffs.last()))
                .is_some_and(|(first, last)| last - first >= 2 * YEAR - 32 * DAY);
            values > 1
                && if part == Calendar::Month {
                    is_long
                } else {
                    days.len() >= DAYS * values
                }
        };
        let parts = [Calendar::Hour, Calendar::Weekday, Calendar::Month].into_iter();
        let parts = parts
            .filter(|&part| !is_ignored(part) && is_seen(part))
            .collect();
        if let Some(clock) = self
            .schema
            .clock
            .as_mut()
            .filter(|clock| !clock.coding.is_steps())
        {
            clock.calendar = parts;
        }
    }
}

/// Says when each label is known, if `within` tells and the file of examples does not.
pub(super) fn label_times(data: &mut Dataset) -> Result<()> {
    let (Some(text), Ok(examples)) = (&data.declared.within, &mut data.examples) else {
        return Ok(());
    };
    let Some(clock) = &data.database.schema().clock else {
        return Err(Error::new(
            "--within says how long after its cutoff a label is known, and there is no cutoff",
        ));
    };
    let step = clock
        .coding
        .scale()
        .filter(|_| clock.coding.is_steps())
        .map(|(_, unit)| unit);
    let within = relsep_forecast::span(text, step).ok_or_else(|| {
        Error::new(format_args!(
            "--within {} is no span: write a number and h, d, w, mo or y, such as 60d",
            quoted(text)
        ))
    })?;
    if examples.known_at().is_none() {
        let cutoffs = data.database.cutoffs(examples.tuples());
        *examples = examples.clone().labelled_at(
            cutoffs
                .into_iter()
                .map(|cutoff| within.after(cutoff))
                .collect(),
        );
    }
    Ok(())
}

impl ColumnReader<'_> {
    /// Cells as instants, with the coding that they have unless one is `settled`.
    pub(crate) fn cutoffs(
        &self,
        cells: Cells,
        settled: Option<&Coding>,
    ) -> Result<(Vec<Time>, Coding)> {
        let coding = match settled {
            Some(steps) if steps.is_steps() => steps.clone(),
            _ => self
                .as_numbers(&cells)
                .and_then(|numbers| time::coding_of(&numbers))
                .or(settled.cloned())
                .unwrap_or_default(),
        };
        let mut column = Column::new(self.name, Kind::Time);
        column.coding = coding;
        Ok((self.must_be_times(cells, &mut column)?, column.coding))
    }
}
