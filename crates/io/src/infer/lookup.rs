//! Where a table stands among the others, and so whether its rows are categories.

use relsep_core::NULL;

use crate::raw::RawTable;
use crate::tables::{ForeignKey, Layout, is_parent};

/// The most rows of a lookup table that has attributes of its own.
const SMALL: usize = 2000;
/// The most rows of one that is only a list of names, such as a vocabulary.
const LIST: usize = 100_000;
/// Rows that must refer to each row, on average, through some foreign key.
const MANY: f64 = 10.0;
/// Rows that must do so through every foreign key, lest a row stand for one entity.
const SEVERAL: f64 = 5.0;

/// How a table stands to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// Neither entities nor referred to.
    Leaf,
    /// A small table whose every row many rows refer to, such as airlines or statuses.
    Lookup,
    Other,
}

pub(crate) fn standings(tables: &[RawTable], layouts: &[Layout]) -> Vec<Standing> {
    // A row that belongs to an entity would single that entity out.
    let mut is_owned: Vec<bool> = layouts.iter().map(|layout| layout.is_entity).collect();
    let owner =
        |is_owned: &[bool], t: usize| layouts[t].joins.iter().any(|join| is_owned[join.parent]);
    while let Some(t) = (0..tables.len()).find(|&t| !is_owned[t] && owner(&is_owned, t)) {
        is_owned[t] = true;
    }
    let standing = |(t, table): (usize, &RawTable)| {
        if !layouts[t].is_entity && !is_parent(layouts, t) {
            return Standing::Leaf;
        }
        let most = if table.headers.len() <= 2 {
            LIST
        } else {
            SMALL
        };
        if is_owned[t] || table.len > most {
            return Standing::Other;
        }
        let joins = layouts
            .iter()
            .flat_map(|layout| &layout.joins)
            .filter(|join| join.parent == t);
        let sharing: Vec<f64> = joins.filter_map(|join| sharing(join, table.len)).collect();
        match sharing.iter().any(|&rows| rows >= MANY)
            && sharing.iter().all(|&rows| rows >= SEVERAL)
        {
            true => Standing::Lookup,
            false => Standing::Other,
        }
    };
    tables.iter().enumerate().map(standing).collect()
}

/// The mean number of rows that share a parent.
fn sharing(join: &ForeignKey, parents: usize) -> Option<f64> {
    let mut children = vec![0usize; parents];
    join.rows
        .iter()
        .filter(|&&row| row != NULL)
        .for_each(|&row| children[row as usize] += 1);
    children.retain(|&count| count > 0);
    (!children.is_empty()).then(|| children.iter().sum::<usize>() as f64 / children.len() as f64)
}
