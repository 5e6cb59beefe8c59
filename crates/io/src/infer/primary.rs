//! The column that is most likely the primary key of each table.

use rayon::prelude::*;

use super::directory::Directory;
use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::names::{self, folded};
use crate::raw::{Cells, RawTable};
use crate::tables::{Layout, is_parent};
use crate::value::{number, time};

/// How sure it is that a column is the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// Unique, which may be chance: it is the key only if something refers to it.
    Unique,
    /// Unique, and named for another table: the rows extend that table's.
    Borrowed,
    /// Unique, and named or placed as keys are.
    Likely,
    /// Named for its own table, or declared.
    Sure,
}

pub(super) struct Candidate<'a> {
    pub(super) column: usize,
    pub(super) claim: Claim,
    /// None if the column is named as the key but has repeats or gaps.
    pub(super) index: Option<Index<'a>>,
}

pub(super) fn candidates<'a>(
    tables: &'a [RawTable],
    directory: &Directory,
    layouts: &[Layout],
) -> Vec<Option<Candidate<'a>>> {
    let any_open = layouts.iter().any(|layout| layout.is_open);
    let candidate = |t: usize| match &layouts[t].key {
        None => best(&tables[t], directory, &layouts[t], t),
        Some((key, _)) if key.len() == 1 && any_open => Some(Candidate {
            column: key[0],
            claim: Claim::Sure,
            index: Index::new(Key::of(&tables[t], key)).ok(),
        }),
        Some(_) => None,
    };
    (0..tables.len()).into_par_iter().map(candidate).collect()
}

fn best<'a>(
    table: &'a RawTable,
    directory: &Directory,
    layout: &Layout,
    t: usize,
) -> Option<Candidate<'a>> {
    let mut claims: Vec<(Claim, usize)> = (0..table.headers.len())
        .filter(|&c| !layout.is_barred(c) && !matches!(table.columns[c], Cells::Real(_)))
        .filter_map(|c| Some((claim(table, directory, layout, (t, c))?, c)))
        .collect();
    claims.sort_by_key(|&(claim, c)| (std::cmp::Reverse(claim), c));
    let indexed = |&(claim, column): &(Claim, usize)| {
        let index = Index::new(Key::of(table, &[column])).ok();
        Candidate {
            column,
            claim,
            index,
        }
    };
    let first = claims.first().map(indexed)?;
    if first.index.is_some() {
        return Some(first);
    }
    // A column named as the key that has repeats is a fault to report, unless another serves as well.
    let least = if first.claim == Claim::Sure {
        Claim::Sure
    } else {
        Claim::Unique
    };
    let others = claims[1..].iter().filter(|(claim, _)| *claim >= least);
    let unique = others
        .map(indexed)
        .find(|candidate| candidate.index.is_some());
    unique.or((first.claim == Claim::Sure).then_some(first))
}

/// The claim that the column would have if it were unique.
fn claim(
    table: &RawTable,
    directory: &Directory,
    layout: &Layout,
    (t, c): (usize, usize),
) -> Option<Claim> {
    let name = &table.headers[c];
    let is_own = directory.by_key_name.get(&folded(name)).contains(&t);
    let is_first = table.headers[..c]
        .iter()
        .all(|header| header.starts_with("Unnamed: "));
    let is_foreign = |tail: &String| directory.by_key_name.has_other(tail, t);
    if folded(name) == "id" || (is_own && (names::is_id(name) || is_first)) {
        Some(Claim::Sure)
    } else if is_own {
        Some(Claim::Likely)
    } else if layout.refers_with(c) || names::tails(name).iter().any(is_foreign) {
        is_first.then_some(Claim::Borrowed)
    } else if is_first
        && !name.starts_with("Unnamed: ")
        && (names::suits_key(name) || is_words(&table.columns[c], layout.is_entity))
    {
        Some(Claim::Likely)
    } else if names::is_id(name) && layout.is_entity {
        Some(Claim::Borrowed)
    } else {
        let is_shared = !names::is_generic(name) && directory.by_column.has_other(&folded(name), t);
        (is_shared || is_first || names::suits_key(name)).then_some(Claim::Unique)
    }
}

/// Whether the cells are words, and of the entity table or too many to all differ by chance.
fn is_words(cells: &Cells, is_entity: bool) -> bool {
    let is_value = |word: &str| {
        let is_number = [false, true]
            .iter()
            .any(|&comma| number::parse(word, comma).is_some());
        (is_number && !number::is_padded(word))
            || [false, true]
                .iter()
                .any(|&way| time::parse(word, way).is_some())
    };
    let Cells::Text(text) = cells else {
        return false;
    };
    (is_entity || text.codes.len() >= 8) && !text.words.iter().all(is_value)
}

/// Makes each candidate the key, if it has earned that.
pub(super) fn adopt(layouts: &mut [Layout], candidates: Vec<Option<Candidate<'_>>>) {
    for (t, candidate) in candidates.into_iter().enumerate() {
        let Some(Candidate {
            column,
            claim,
            index,
        }) = candidate.filter(|_| layouts[t].key.is_none())
        else {
            continue;
        };
        let (is_parent, is_entity) = (is_parent(layouts, t), layouts[t].is_entity);
        let why = match claim {
            Claim::Sure if index.is_some() || is_parent || is_entity => {
                "unique, and named for its table"
            }
            Claim::Likely => "unique, and looks like an id",
            Claim::Borrowed if is_entity => "unique, and named as an id",
            _ if is_parent => "unique, and referred to",
            _ => continue,
        };
        layouts[t].key = Some((vec![column], Reason::inferred(why)));
    }
}
