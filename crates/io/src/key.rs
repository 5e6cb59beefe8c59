//! Key values in the form in which they are compared, and an index from key to row.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable, hash_table::Entry};
use relsep_core::NULL;

use crate::error::{Error, quoted};
use crate::order;
use crate::raw::{Cells, Interner, NO_WHOLE, RawTable, Text};
use crate::value::{is_missing, number};

/// Joins the parts of a composite key. Unlike `|`, it is in no real value.
pub(crate) const JOINT: char = '\u{1f}';

/// The values of a primary or foreign key, a row each.
#[derive(Clone, Debug)]
pub(crate) enum Key<'a> {
    /// Every value is a whole number, however it was written.
    Whole(Cow<'a, [i64]>),
    Text(Cow<'a, Text>),
}

impl<'a> Key<'a> {
    pub(crate) fn of(table: &'a RawTable, columns: &[usize]) -> Self {
        match columns {
            [one] => Self::single(&table.columns[*one]),
            _ => Self::composite(table, columns),
        }
    }

    fn single(cells: &'a Cells) -> Self {
        if let Cells::Whole(wholes) = cells {
            return Self::Whole(wholes.into());
        }
        let text = cells.to_text();
        let whole = |word| number::whole(word).or_else(|| is_missing(word).then_some(NO_WHOLE));
        match text.words.iter().map(whole).collect::<Option<Vec<_>>>() {
            Some(wholes) if wholes.iter().any(|&whole| whole != NO_WHOLE) => {
                Self::Whole(text.spread(&wholes, NO_WHOLE).into())
            }
            _ => Self::Text(text),
        }
    }

    fn composite(table: &'a RawTable, columns: &[usize]) -> Self {
        let parts: Vec<_> = columns
            .iter()
            .map(|&c| Self::single(&table.columns[c]))
            .collect();
        let (mut text, mut interner) = (Text::default(), Interner::default());
        let mut joined = String::new();
        for row in 0..table.len {
            joined.clear();
            let is_whole = parts.iter().all(|part| {
                part.get(row).is_some_and(|value| {
                    joined.push_str(&value);
                    joined.push(JOINT);
                    true
                })
            });
            joined.pop();
            interner.push(&mut text, is_whole.then_some(&joined));
        }
        Self::Text(Cow::Owned(text))
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Whole(wholes) => wholes.len(),
            Self::Text(text) => text.codes.len(),
        }
    }

    fn get(&self, row: usize) -> Option<Cow<'_, str>> {
        match self {
            Self::Whole(all) => (all[row] != NO_WHOLE).then(|| all[row].to_string().into()),
            Self::Text(text) => text.get(row).map(Cow::from),
        }
    }

    /// The value as users see it.
    pub(crate) fn id(&self, row: usize) -> Cow<'_, str> {
        match self.get(row).unwrap_or_default() {
            parts if parts.contains(JOINT) => parts.replace(JOINT, "|").into(),
            id => id,
        }
    }

    /// Whether the row has a value that should match something.
    pub(crate) fn is_set(&self, row: usize) -> bool {
        match self {
            Self::Whole(wholes) => wholes[row] != NO_WHOLE,
            Self::Text(text) => text.get(row).is_some_and(|word| !is_missing(word)),
        }
    }

    /// The number of rows that are [set](Self::is_set).
    pub(crate) fn count_set(&self) -> usize {
        match self {
            Self::Whole(wholes) => wholes.iter().filter(|&&whole| whole != NO_WHOLE).count(),
            Self::Text(text) => {
                let by_word: Vec<bool> = text.words.iter().map(|w| !is_missing(w)).collect();
                text.spread(&by_word, false)
                    .into_iter()
                    .filter(|&set| set)
                    .count()
            }
        }
    }
}

/// Why some columns are no primary key.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flaw {
    Null(usize),
    Repeat(usize, usize),
}

impl Flaw {
    pub(crate) fn error(self, table: &RawTable, columns: &[usize], advice: &str) -> Error {
        let (label, origin) = (table.label(columns), &table.origin);
        table.fault(match self {
            Self::Null(row) => format!("the key {label} is empty on {}{advice}", origin.row(row)),
            Self::Repeat(first, second) => format!(
                "duplicate key: {label} is {} on both {} and {}{advice}",
                quoted(&Key::of(table, columns).id(first)),
                origin.row(first),
                origin.row(second)
            ),
        })
    }
}

/// A primary key, with the row of each value.
#[derive(Debug)]
pub(crate) struct Index<'a> {
    pub(crate) key: Key<'a>,
    rows: Rows,
}

#[derive(Debug)]
enum Rows {
    /// Row `i` has this value plus `i`.
    Counted(i64),
    /// A slot for each value from this one on.
    Dense(i64, Vec<u32>),
    Sparse(HashMap<i64, u32>),
    Hashed(HashTable<u32>, DefaultHashBuilder),
}

impl<'a> Index<'a> {
    pub(crate) fn new(key: Key<'a>) -> Result<Self, Flaw> {
        let rows = match &key {
            Key::Whole(wholes) => index_wholes(wholes)?,
            Key::Text(text) => index_text(text)?,
        };
        Ok(Self { key, rows })
    }

    /// The row that each value of `foreign` refers to, or [`NULL`].
    pub(crate) fn resolve(&self, foreign: &Key<'_>) -> Vec<u32> {
        match foreign {
            Key::Whole(wholes) => wholes
                .iter()
                .map(|&whole| self.row_of_whole(whole))
                .collect(),
            Key::Text(text) => {
                let rows: Vec<u32> = text
                    .words
                    .iter()
                    .map(|word| self.row_of_word(word))
                    .collect();
                text.spread(&rows, NULL)
            }
        }
    }

    /// The rows in the order of their keys, unless that is their own order.
    pub(crate) fn order(&self) -> Option<Vec<u32>> {
        let order: Vec<u32> = match (&self.rows, &self.key) {
            (Rows::Counted(_), _) => return None,
            (Rows::Dense(_, rows), _) => rows.iter().copied().filter(|&row| row != NULL).collect(),
            (_, Key::Whole(wholes)) => order::by_key(wholes.iter().copied()),
            (_, Key::Text(text)) => order::by_key((0..self.key.len()).map(|row| text.get(row))),
        };
        (!order.is_sorted()).then_some(order)
    }

    /// The share of the keys that are round numbers, or that the next number follows.
    pub(crate) fn density(&self) -> f64 {
        let Key::Whole(keys) = &self.key else {
            return 0.0;
        };
        let is_easy =
            |&&key: &&i64| key % 5 == 0 || self.row_of_whole(key.saturating_add(1)) != NULL;
        keys.iter().filter(is_easy).count() as f64 / keys.len() as f64
    }

    /// Whether the keys are numbers with wide gaps between them.
    pub(crate) fn is_sparse(&self) -> bool {
        match &self.rows {
            Rows::Dense(_, slots) => slots.len() > 2 * self.key.len(),
            rows => matches!(rows, Rows::Sparse(_)),
        }
    }

    /// Whether the value in `row` of `foreign` is among the keys.
    pub(crate) fn has(&self, foreign: &Key<'_>, row: usize) -> bool {
        NULL != match foreign {
            Key::Whole(wholes) => self.row_of_whole(wholes[row]),
            Key::Text(text) => text.get(row).map_or(NULL, |word| self.row_of_word(word)),
        }
    }

    #[inline(always)]
    fn row_of_whole(&self, whole: i64) -> u32 {
        let slot = |first: &i64| usize::try_from(whole.checked_sub(*first)?).ok();
        let row = match &self.rows {
            _ if whole == NO_WHOLE => None,
            Rows::Counted(first) => slot(first)
                .filter(|&s| s < self.key.len())
                .map(|s| s as u32),
            Rows::Dense(first, rows) => slot(first).and_then(|slot| rows.get(slot).copied()),
            Rows::Sparse(rows) => rows.get(&whole).copied(),
            Rows::Hashed(..) => Some(self.row_of_word(&whole.to_string())),
        };
        row.unwrap_or(NULL)
    }

    fn row_of_word(&self, word: &str) -> u32 {
        match (&self.rows, &self.key) {
            (Rows::Hashed(rows, hasher), Key::Text(text)) => {
                let same = |&row: &u32| text.get(row as usize) == Some(word);
                rows.find(hasher.hash_one(word), same)
                    .copied()
                    .unwrap_or(NULL)
            }
            _ => number::whole(word).map_or(NULL, |whole| self.row_of_whole(whole)),
        }
    }
}

fn index_wholes(wholes: &[i64]) -> Result<Rows, Flaw> {
    // Most columns that are no key show it at once.
    if let Some(row) = wholes
        .windows(2)
        .take(100)
        .position(|pair| pair[0] == pair[1])
        && wholes[row] != NO_WHOLE
    {
        return Err(Flaw::Repeat(row, row + 1));
    }
    let first = wholes.iter().copied().min().unwrap_or(0);
    if first == NO_WHOLE {
        return Err(Flaw::Null(
            wholes.iter().take_while(|&&w| w != NO_WHOLE).count(),
        ));
    }
    if (0..)
        .zip(wholes)
        .all(|(row, whole)| whole.abs_diff(first) == row)
    {
        return Ok(Rows::Counted(first));
    }
    let span = wholes.iter().map(|w| w.abs_diff(first)).max().unwrap_or(0);
    let mut rows = match span / 8 < wholes.len() as u64 {
        true => Rows::Dense(first, vec![NULL; span as usize + 1]),
        false => Rows::Sparse(HashMap::with_capacity(wholes.len())),
    };
    for (row, &whole) in wholes.iter().enumerate() {
        let slot = match &mut rows {
            Rows::Sparse(rows) => rows.entry(whole).or_insert(NULL),
            Rows::Dense(_, rows) => &mut rows[whole.abs_diff(first) as usize],
            _ => unreachable!("the rows are dense or sparse"),
        };
        if *slot != NULL {
            return Err(Flaw::Repeat(*slot as usize, row));
        }
        *slot = row as u32;
    }
    Ok(rows)
}

fn index_text(text: &Text) -> Result<Rows, Flaw> {
    let hasher = DefaultHashBuilder::default();
    let mut rows = HashTable::with_capacity(text.words.len());
    let word_of = |&row: &u32| text.get(row as usize).unwrap_or_default();
    for row in 0..text.codes.len() {
        let word = text.get(row).ok_or(Flaw::Null(row))?;
        let rehash = |row: &u32| hasher.hash_one(word_of(row));
        match rows.entry(hasher.hash_one(word), |row| word_of(row) == word, rehash) {
            Entry::Occupied(first) => return Err(Flaw::Repeat(*first.get() as usize, row)),
            Entry::Vacant(slot) => slot.insert(row as u32),
        };
    }
    Ok(Rows::Hashed(rows, hasher))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_index_agrees_with_a_scan() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (step, shuffled) in [(1, false), (1, true), (3, true), (1 << 55, true)] {
            let mut keys: Vec<i64> = (-20..20).map(|i| i * step).collect();
            if shuffled {
                rng.shuffle(&mut keys);
            }
            let mut foreign: Vec<i64> = (0..200).map(|_| rng.i64(-25..25) * step).collect();
            foreign.extend([NO_WHOLE, i64::MAX, 1]);
            let scan = |f: &i64| keys.iter().position(|k| k == f).map_or(NULL, |r| r as u32);
            let expected: Vec<u32> = foreign.iter().map(scan).collect();
            let forms = |wholes: &[i64]| {
                let text = Cells::Whole(wholes.to_vec()).to_text().into_owned();
                [
                    Key::Whole(wholes.to_vec().into()),
                    Key::Text(Cow::Owned(text)),
                ]
            };
            for key in forms(&keys) {
                let index = Index::new(key).unwrap();
                if matches!(index.key, Key::Whole(_)) {
                    let order = index.order().unwrap_or((0..40).collect());
                    assert!(
                        order
                            .iter()
                            .map(|&row| keys[row as usize])
                            .eq((-20..20).map(|i| i * step))
                    );
                }
                for foreign in forms(&foreign) {
                    assert_eq!(index.resolve(&foreign), expected);
                }
            }
        }
    }
}
