//! The groups that examples form: an entity at many cutoffs, or the scans of one patient.

use hashbrown::HashMap;
use relsep_core::{Examples, NULL, Values};

use super::draft::Draft;
use crate::error::{Error, Result, listed};
use crate::finding::Reason;
use crate::{Role, names};

/// Fewer parents than this are categories rather than groups.
const FEWEST: usize = 30;

/// The most foreign keys from an example to its group.
const DEPTH: usize = 3;

/// The row of a table that each example leads to, or [`NULL`].
#[derive(Clone)]
struct Ancestor {
    table: usize,
    rows: Vec<u32>,
}

/// One way to group the examples.
struct Grouping {
    name: String,
    keys: Vec<u32>,
    /// The table whose rows are the groups, or else the column whose values are.
    table: usize,
    column: Option<String>,
}

impl Draft<'_> {
    /// What the groups are and the group of each example, unless there are none.
    pub(super) fn group(
        &mut self,
        examples: &Examples,
        declared: Option<&str>,
    ) -> Result<Option<(String, Vec<u32>)>> {
        let tuples = examples.tuples();
        let own = self
            .schema
            .entities
            .iter()
            .enumerate()
            .filter_map(|(at, name)| {
                let first = self.db.sort(name)?.elements().start;
                Some(Ancestor {
                    table: self.position(name)?,
                    rows: tuples.iter().map(|tuple| tuple[at] - first).collect(),
                })
            });
        let own: Vec<Ancestor> = own.collect();
        let grouping = match declared {
            Some(none) if none.eq_ignore_ascii_case("none") => None,
            Some(name) => Some(self.named(own, name)?),
            None if own.len() == 1 && distinct(&own[0].rows).0 < tuples.len() => {
                Some(self.by_row(&own[0]))
            }
            None => self.shared(own),
        };
        let Some(Grouping {
            name,
            mut keys,
            table,
            column,
        }) = grouping
        else {
            return Ok(None);
        };
        self.hide_ids(table, column);
        // An example with no key is a group of its own.
        let mut spare = keys
            .iter()
            .filter(|&&key| key != NULL)
            .max()
            .map_or(0, |most| most + 1)..;
        keys.iter_mut()
            .filter(|key| **key == NULL)
            .for_each(|key| *key = spare.next().unwrap_or(NULL));
        Ok(Some((name, keys)))
    }

    fn by_row(&self, ancestor: &Ancestor) -> Grouping {
        let Ancestor { table, rows } = ancestor.clone();
        Grouping {
            name: self.table(table).name.clone(),
            keys: rows,
            table,
            column: None,
        }
    }

    fn by_value(&self, ancestor: &Ancestor, column: &str) -> Option<Grouping> {
        let (table, values) = (ancestor.table, self.values(ancestor.table, column)?);
        let mut numbers: HashMap<u64, u32> = HashMap::new();
        let key = |&row: &u32| match values {
            _ if row == NULL || values.is_null(row as usize) => NULL,
            Values::Category { codes, .. } => codes[row as usize],
            _ => {
                let next = numbers.len() as u32;
                *numbers
                    .entry(values.number(row as usize).to_bits())
                    .or_insert(next)
            }
        };
        let (name, keys) = (
            format!("{}.{column}", self.table(table).name),
            ancestor.rows.iter().map(key).collect(),
        );
        Some(Grouping {
            name,
            keys,
            table,
            column: Some(column.into()),
        })
    }

    fn above(&self, ancestor: &Ancestor, k: usize) -> Option<Ancestor> {
        let parents = self.parents(ancestor.table, k).inherit(|row| row as u32);
        Some(Ancestor {
            table: self.position(&self.table(ancestor.table).references[k].table)?,
            rows: ancestor
                .rows
                .iter()
                .map(|&row| parents.get(row as usize).copied().unwrap_or(NULL))
                .collect(),
        })
    }

    /// The parents of the `level` that are of no table that has been `seen`.
    fn next_level(&self, level: &[Ancestor], seen: &mut Vec<usize>) -> Vec<Ancestor> {
        seen.extend(level.iter().map(|ancestor| ancestor.table));
        let keys = level
            .iter()
            .flat_map(|a| (0..self.table(a.table).references.len()).map(move |k| (a, k)));
        keys.filter_map(|(ancestor, k)| self.above(ancestor, k))
            .filter(|parent| !seen.contains(&parent.table))
            .collect()
    }

    /// The parent with the most rows that examples share. An id that refers to no table is one too.
    fn shared(&self, mut level: Vec<Ancestor>) -> Option<Grouping> {
        let (mut all, mut seen) = (Vec::new(), Vec::new());
        for _ in 0..=DEPTH {
            level.retain(|ancestor| {
                let sizes = distinct(&ancestor.rows);
                all.extend((sizes.1 > 1).then(|| (sizes, self.by_row(ancestor))));
                sizes.1 <= 1
            });
            for ancestor in &level {
                let ids = self.hints[ancestor.table].ids.iter();
                let groupings = ids.filter_map(|id| self.by_value(ancestor, id));
                all.extend(groupings.map(|it| (distinct(&it.keys), it)));
            }
            level = self.next_level(&level, &mut seen);
        }
        let sound = all.into_iter().filter(|((count, largest), own)| {
            *count >= FEWEST && (2..=own.keys.len() / 2).contains(largest)
        });
        sound
            .min_by_key(|((count, _), _)| std::cmp::Reverse(*count))
            .map(|(_, grouping)| grouping)
    }

    /// The groups of `TABLE.COLUMN`, or of the rows of `TABLE`.
    fn named(&self, mut level: Vec<Ancestor>, wanted: &str) -> Result<Grouping> {
        let is_it = |name: &str| names::folded(name) == names::folded(wanted);
        let mut seen = Vec::new();
        while !level.is_empty() {
            for ancestor in &level {
                let table = self.table(ancestor.table);
                let is_column = |column: &String| is_it(&format!("{}.{column}", table.name));
                let parent = table
                    .references
                    .iter()
                    .position(|key| matches!(&key.columns[..], [only] if is_column(only)));
                let column = table
                    .columns
                    .iter()
                    .map(|column| &column.name)
                    .find(|name| is_column(name));
                let found = match (parent, column) {
                    (Some(k), _) => self.above(ancestor, k).map(|parent| self.by_row(&parent)),
                    _ if is_it(&table.name)
                        || matches!(&table.key[..], [only] if is_column(only)) =>
                    {
                        Some(self.by_row(ancestor))
                    }
                    (_, column) => column.and_then(|column| self.by_value(ancestor, column)),
                };
                match found {
                    Some(found) if distinct(&found.keys).0 < 2 => {
                        return Err(Error::new(format_args!(
                            "the group {wanted} is the same for all examples, so none could be held out"
                        )));
                    }
                    Some(found) => return Ok(found),
                    None => {}
                }
            }
            level = self.next_level(&level, &mut seen);
        }
        Err(Error::new(format_args!(
            "the group {wanted} must be `none`, or TABLE.COLUMN of a table that has one row for each example: {}",
            listed(seen.iter().map(|&t| &self.table(t).name))
        )))
    }

    /// Keeps features from listing groups, by the `column` or by any that names the rows of table `t`.
    fn hide_ids(&mut self, t: usize, column: Option<String>) {
        let names_rows = |name: &String| matches!(self.values(t, name), Some(Values::Category { names, .. }) if 10 * names.len() >= 9 * self.len(t));
        let is_text = |name: &str| {
            (self.table(t).column(name)).is_some_and(|c| c.coding == relsep_core::Coding::Text)
        };
        let columns = column.map_or_else(
            || {
                self.open_columns(t)
                    .into_iter()
                    .filter(|name| names_rows(name) && !is_text(name))
                    .collect()
            },
            |column| vec![column],
        );
        for name in columns
            .into_iter()
            .filter(|name| !self.hints[t].ids.contains(name))
        {
            if let Some(column) = self.column_mut(t, &name) {
                column.hidden = true;
                let why = Reason::inferred(
                    "it names the groups of the examples, and a card must serve new ones",
                );
                self.note(t, &name, Role::LeftOut, &why).overrule =
                    Some("group = \"none\", at the top".into());
            }
        }
    }
}

/// The number of different keys, and how often the commonest occurs.
fn distinct(keys: &[u32]) -> (usize, usize) {
    let set = || keys.iter().filter(|&&key| key != NULL);
    let mut counts = vec![0u32; set().max().map_or(0, |most| *most as usize + 1)];
    set().for_each(|&key| counts[key as usize] += 1);
    (
        counts.iter().filter(|&&count| count > 0).count(),
        counts.iter().max().map_or(0, |&most| most as usize),
    )
}
