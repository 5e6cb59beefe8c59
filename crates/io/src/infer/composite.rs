//! Keys of several columns: the leading columns of a table, which another table has too.

use hashbrown::{HashMap, HashSet};
use relsep_core::NULL;

use super::directory::{Directory, RIVALS};
use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::names::{self, folded};
use crate::raw::RawTable;
use crate::tables::{ForeignKey, Layout, is_parent};

/// The most columns in an inferred key.
const WIDEST: usize = 3;

struct Search<'a> {
    tables: &'a [RawTable],
    directory: &'a Directory,
    layouts: &'a mut [Layout],
    /// The number of tables that were tried with a key of these names.
    tried: HashMap<Vec<String>, usize>,
    /// The tables and columns that have a parent for each of their rows.
    settled: HashSet<(usize, Vec<usize>)>,
}

pub(super) fn infer(tables: &[RawTable], directory: &Directory, layouts: &mut [Layout]) {
    // Entities first, and then the smaller table of two that could each be the parent.
    let mut parents: Vec<usize> = (0..tables.len()).collect();
    parents.sort_by_key(|&p| (!layouts[p].is_entity, tables[p].len));
    let (tried, settled) = Default::default();
    let mut search = Search {
        tables,
        directory,
        layouts,
        tried,
        settled,
    };
    for p in parents {
        let keys: Vec<Vec<usize>> = match &search.layouts[p].key {
            Some((key, _)) if key.len() > 1 => vec![key.clone()],
            Some(_) => continue,
            None => (2..=WIDEST.min(tables[p].headers.len()))
                .map(|width| (0..width).collect())
                .collect(),
        };
        for key in keys {
            if key.iter().any(|&c| search.layouts[p].is_barred(c)) || search.adopt(p, key) {
                break;
            }
        }
    }
}

impl Search<'_> {
    /// Joins the tables that refer to `key` of table `p`, and says whether wider keys need no trial.
    fn adopt(&mut self, p: usize, key: Vec<usize>) -> bool {
        let (tables, layouts, parent) = (self.tables, &mut *self.layouts, &self.tables[p]);
        let names = Vec::from_iter(key.iter().map(|&c| folded(&parent.headers[c])));
        let holders = names.iter().map(|name| self.directory.by_column.get(name));
        let holders = holders.min_by_key(|all| all.len()).unwrap_or_default();
        let tried = self.tried.entry(names).or_default();
        if *tried >= RIVALS && layouts[p].key.is_none() && !is_parent(layouts, p) {
            return true;
        }
        let may_refer = |t: usize| {
            let is_linked = layouts[t].joins.iter().any(|j| j.parent == p)
                || layouts[p]
                    .joins
                    .iter()
                    .any(|j| j.parent == t && j.columns.len() > 1);
            t != p && layouts[t].is_open && !is_linked
        };
        let children = || {
            let may_refer = holders.iter().filter(|&&t| may_refer(t));
            may_refer
                .filter_map(|&t| Some((t, tables[t].positions(&parent.names(&key)).ok()?)))
                .filter(|(t, columns)| !columns.iter().any(|&c| layouts[*t].is_barred(c)))
        };
        let is_named =
            |&c: &usize| names::suits_key(&parent.headers[c]) || layouts[p].refers_with(c);
        // Two link tables over the same pairs are two relations, and neither is the other's parent.
        let is_link =
            !layouts[p].is_entity && (0..parent.headers.len()).all(|c| layouts[p].refers_with(c));
        if is_link || (children().next().is_none() && !is_parent(layouts, p)) {
            return false;
        }
        let (is_named, Ok(index)) = (key.iter().any(is_named), Index::new(Key::of(parent, &key)))
        else {
            return false;
        };
        *tried += 1;
        for (t, columns) in Vec::from_iter(children().filter(|it| !self.settled.contains(it))) {
            let foreign = Key::of(&tables[t], &columns);
            let set = foreign.count_set();
            let found = index
                .resolve(&foreign)
                .into_iter()
                .filter(|&row| row != NULL)
                .count();
            if found > 0 && found * 10 >= set * if is_named { 8 } else { 9 } {
                let why = format!(
                    "named like {}, which has {}% of its values",
                    parent.label(&key),
                    100 * found / set
                );
                self.settled
                    .extend((found == set).then(|| (t, columns.clone())));
                layouts[t]
                    .joins
                    .push(ForeignKey::new(columns, p, Reason::Inferred(why)));
            }
        }
        if is_parent(layouts, p) {
            layouts[p]
                .key
                .get_or_insert((key, Reason::inferred("unique together, and referred to")));
        }
        true
    }
}
