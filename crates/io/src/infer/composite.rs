//! Keys of several columns: the leading columns of a table, which another table has too.

use relsep_core::NULL;

use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::names;
use crate::raw::RawTable;
use crate::tables::{ForeignKey, Layout, is_parent};

/// The most columns in an inferred key.
const WIDEST: usize = 3;

pub(super) fn infer(tables: &[RawTable], layouts: &mut [Layout]) {
    // Entities first, and then the smaller table of two that could each be the parent.
    let mut parents: Vec<usize> = (0..tables.len()).collect();
    parents.sort_by_key(|&p| (!layouts[p].is_entity, tables[p].len));
    for p in parents {
        let keys: Vec<Vec<usize>> = match &layouts[p].key {
            Some((key, _)) if key.len() > 1 => vec![key.clone()],
            Some(_) => continue,
            None => (2..=WIDEST.min(tables[p].headers.len()))
                .map(|width| (0..width).collect())
                .collect(),
        };
        for key in keys {
            if key.iter().any(|&c| layouts[p].is_barred(c)) || adopt(tables, layouts, p, key) {
                break;
            }
        }
    }
}

/// Joins the tables that refer to `key` of table `p`, and says whether that is its key.
fn adopt(tables: &[RawTable], layouts: &mut [Layout], p: usize, key: Vec<usize>) -> bool {
    let parent = &tables[p];
    let may_refer = |t: usize| {
        let is_linked = layouts[t].joins.iter().any(|j| j.parent == p)
            || layouts[p]
                .joins
                .iter()
                .any(|j| j.parent == t && j.columns.len() > 1);
        t != p && layouts[t].is_open && !is_linked
    };
    let children: Vec<(usize, Vec<usize>)> = (0..tables.len())
        .filter(|&t| may_refer(t))
        .filter_map(|t| Some((t, tables[t].positions(&parent.names(&key)).ok()?)))
        .filter(|(t, columns)| !columns.iter().any(|&c| layouts[*t].is_barred(c)))
        .collect();
    let is_named = |&c: &usize| names::suits_key(&parent.headers[c]) || layouts[p].refers_with(c);
    // Two link tables over the same pairs are two relations, and neither is the other's parent.
    let is_link =
        !layouts[p].is_entity && (0..parent.headers.len()).all(|c| layouts[p].refers_with(c));
    if is_link || (children.is_empty() && !is_parent(layouts, p)) {
        return false;
    }
    let (is_named, Ok(index)) = (key.iter().any(is_named), Index::new(Key::of(parent, &key)))
    else {
        return false;
    };
    for (t, columns) in children {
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
    layouts[p].key.is_some()
}
