//! What one pass tells of a column, in bounded memory.
//!
//! Values are kept or dropped by their hash, and never by their place. So a value that is kept is
//! counted exactly, the order of rows is of no account, and two columns keep the same values.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::Time;

use crate::hash;
use crate::raw::{Cells, CellsBuilder, RawTable};
use crate::source::Sink;
use crate::source::engine::Value;
use crate::value::number;

/// The most values that are kept of a column. Tests have small tables.
pub(super) const VALUES: usize = if cfg!(test) { 1 << 9 } else { 1 << 15 };
/// The same for all columns of a table.
const VALUES_OF_TABLE: usize = 1 << 22;
/// Whole numbers are kept in runs of this many, so that counted ids still look counted.
const RUN: i64 = 16;
/// A word counts as one more value for so many bytes.
const WORD_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Number {
    Whole(i64),
    Real(u64),
    Time(Time),
}

impl Number {
    /// The highest level that keeps it.
    #[inline]
    fn depth(self) -> u32 {
        let bits = match self {
            Self::Whole(whole) => whole.div_euclid(RUN) as u64,
            Self::Real(bits) => bits,
            Self::Time(time) => time as u64,
        };
        hash::mix(0, bits).leading_zeros()
    }

    fn value(self) -> Value<'static> {
        match self {
            Self::Whole(whole) => Value::Whole(whole),
            Self::Real(bits) => Value::Real(f64::from_bits(bits)),
            Self::Time(time) => Value::Time(time),
        }
    }
}

fn depth(word: &str) -> u32 {
    if let Some(whole) = number::whole(word) {
        return Number::Whole(whole).depth();
    }
    let packed = |bytes: &[u8]| bytes.iter().fold(0, |all, &it| all << 8 | u64::from(it));
    let words = word.as_bytes().chunks(8).map(packed);
    words.fold(0, hash::mix).leading_zeros()
}

/// Some values of a column, with the number of rows of each.
#[derive(Clone, Default)]
pub(super) struct Sketch {
    /// Each level keeps half of the values of the one before, and level 0 all.
    pub(super) level: u32,
    numbers: HashMap<Number, usize>,
    words: HashMap<Box<str>, usize>,
    word_bytes: usize,
    /// The cells that are not null.
    filled: usize,
    pub(super) has_repeats: bool,
}

impl Sketch {
    fn add(&mut self, cells: &Cells) {
        if let Cells::Text(text) = cells {
            let mut rows = vec![0; text.words.len()];
            for &code in &text.codes {
                rows.get_mut(code as usize)
                    .into_iter()
                    .for_each(|rows| *rows += 1);
            }
            return (text.words.iter().zip(rows))
                .for_each(|(word, rows)| self.add_word(word, rows));
        }
        for row in 0..cells.len() {
            let number = match Value::of(cells, row) {
                Value::Whole(whole) => Number::Whole(whole),
                Value::Real(real) if real as i64 as f64 == real => Number::Whole(real as i64),
                Value::Real(real) => Number::Real(real.to_bits()),
                Value::Time(time) => Number::Time(time),
                _ => continue,
            };
            self.add_number(number, 1);
        }
    }

    #[inline]
    fn add_number(&mut self, number: Number, rows: usize) {
        self.filled += rows;
        if number.depth() >= self.level {
            let count = self.numbers.entry(number).or_default();
            *count += rows;
            self.has_repeats |= *count > 1;
        }
    }

    pub(super) fn add_word(&mut self, word: &str, rows: usize) {
        if let Some(whole) = number::integer(word) {
            return self.add_number(Number::Whole(whole), rows);
        }
        self.filled += rows;
        if depth(word) >= self.level {
            let count = self.words.entry_ref(word).or_default();
            self.word_bytes += if *count == 0 { word.len() } else { 0 };
            *count += rows;
            self.has_repeats |= *count > 1;
        }
    }

    fn merge(&mut self, other: Self) {
        let filled = self.filled + other.filled;
        self.rise_to(other.level);
        for (number, rows) in other.numbers {
            self.add_number(number, rows);
        }
        for (word, rows) in other.words {
            self.add_word(&word, rows);
        }
        self.filled = filled;
        self.has_repeats |= other.has_repeats;
    }

    fn rise_to(&mut self, level: u32) {
        if level > self.level {
            self.level = level;
            self.numbers.retain(|number, _| number.depth() >= level);
            self.words.retain(|word, _| depth(word) >= level);
            self.word_bytes = self.words.keys().map(|word| word.len()).sum();
        }
    }

    /// Rises until it has at most that many values.
    pub(super) fn shrink(&mut self, most: usize) {
        while self.numbers.len() + self.words.len() + self.word_bytes / WORD_BYTES > most {
            self.rise_to(self.level + 1);
        }
    }

    /// Whether nothing shows that the column of a table with so many rows is no key.
    pub(super) fn may_be_key(&self, rows: usize) -> bool {
        self.filled == rows && !self.has_repeats
    }

    /// The sketch of the column that has each of these values once, and its number of rows.
    pub(super) fn distinct(&self) -> (Self, usize) {
        let mut once = self.clone();
        let counts = once.numbers.values_mut().chain(once.words.values_mut());
        counts.for_each(|count| *count = 1);
        let rows = (once.numbers.len() + once.words.len()) << once.level;
        (once.filled, once.has_repeats) = (rows, false);
        (once, rows)
    }

    /// The values that `level` keeps, in order, each about as often as its share of the rows.
    pub(super) fn values(&self, level: u32) -> Vec<Value<'_>> {
        let numbers = self.numbers.iter().filter(|it| it.0.depth() >= level);
        let words = self.words.iter().filter(|it| depth(it.0) >= level);
        let (mut numbers, mut words) = (Vec::from_iter(numbers), Vec::from_iter(words));
        numbers.sort_unstable();
        words.sort_unstable();
        let numbers = numbers.into_iter().map(|(it, &rows)| (it.value(), rows));
        let words = words.into_iter().map(|(it, &rows)| (Value::Text(it), rows));
        let all = Vec::from_iter(numbers.chain(words));
        let step = 1 + all.iter().map(|it| it.1).sum::<usize>() / (4 * all.len() + 256);
        let repeated = |(value, rows): (_, usize)| std::iter::repeat_n(value, rows.div_ceil(step));
        all.into_iter().flat_map(repeated).collect()
    }

    /// Those as a column of a table with so many `rows`. A null marks one that is no key.
    pub(super) fn cells(&self, level: u32, rows: usize) -> Cells {
        let mut cells = CellsBuilder::default();
        let flaw = (!self.may_be_key(rows)).then_some(Value::Null);
        let values = self.values(level).into_iter().chain(flaw);
        values.for_each(|value| value.push_to(&mut cells));
        cells.finish()
    }
}

/// The number of some rows, and a sketch of each of their columns.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) rows: usize,
    pub(super) columns: BTreeMap<String, Sketch>,
}

impl Tally {
    fn room(&self) -> usize {
        VALUES.min(VALUES_OF_TABLE / self.columns.len().max(1))
    }
}

/// The first pass over a table.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) all: Tally,
    /// The file that is being read.
    file: Tally,
}

impl Sink for Survey {
    fn take(&mut self, rows: &RawTable) -> ControlFlow<()> {
        let given: HashMap<_, _> = rows.headers.iter().zip(&rows.columns).collect();
        for &name in given.keys() {
            self.file.columns.entry(name.clone()).or_default();
        }
        let room = self.file.room();
        self.file.columns.par_iter_mut().for_each(|(name, sketch)| {
            given.get(name).inspect(|cells| sketch.add(cells));
            sketch.shrink(room);
        });
        self.file.rows += rows.len;
        ControlFlow::Continue(())
    }

    fn confirm(&mut self) {
        let (room, file) = (self.file.room(), std::mem::take(&mut self.file));
        self.all.rows += file.rows;
        for (name, sketch) in file.columns {
            let all = self.all.columns.entry(name).or_default();
            all.merge(sketch);
            all.shrink(room);
        }
    }

    fn retract(&mut self) {
        self.file = Tally::default();
    }
}
