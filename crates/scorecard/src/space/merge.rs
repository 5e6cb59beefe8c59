//! Merging the rows of a node that no query can tell apart.

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{Condition, Database, Values};

use super::attributes::unary_relations;
use super::draft::{Draft, MAX_STEPS};
use crate::column::mix;

/// Merges the rows of each node but the root, from the leaves up.
pub(super) fn merge_upwards(db: &Database, nodes: &mut [Draft]) {
    for steps in (1..=MAX_STEPS).rev() {
        let merge = |node: &mut Draft| (node.steps == steps).then(|| merge_alike(db, node));
        let classes: Vec<_> = nodes.par_iter_mut().with_max_len(1).map(merge).collect();
        for lists in nodes.iter_mut().flat_map(|node| &mut node.lists) {
            if let Some(classes) = &classes[lists.end] {
                (lists.targets.iter_mut()).for_each(|row| *row = classes[*row as usize]);
            }
        }
    }
}

/// Keeps one of each set of rows that no query over the node's subtree can tell apart, and returns
/// each row's new index. Molecules shrink to their atom types, and texts to their vocabulary.
fn merge_alike(db: &Database, node: &mut Draft) -> Vec<u32> {
    let own = &node.lookups[0];
    let sort = &db.sorts()[own.sort];
    let mut hashes = vec![0; own.elements.len()];
    let mut absorb = |word: &dyn Fn(usize) -> u64| {
        (hashes.iter_mut().enumerate()).for_each(|(row, hash)| *hash = mix(*hash, word(row)));
    };
    let in_sort = |row: usize| (own.elements[row] - sort.elements().start) as usize;
    let attributes = sort.attributes().map(|(_, values)| values);
    // In facts, what is no thing has a name, and by that its number.
    for values in attributes.chain(sort.values(Condition::NAME)) {
        match values {
            Values::Category { codes, .. } => absorb(&|row| codes[in_sort(row)].into()),
            _ => absorb(&|row| values.number(in_sort(row)).to_bits()),
        }
    }
    for relation in unary_relations(db) {
        absorb(&|row| relation.contains(&[own.elements[row]]).into());
    }
    for lookup in node.lookups.iter().filter(|l| l.path.steps.len() == 1) {
        absorb(&|row| lookup.elements[row].into());
    }
    for lists in &node.lists {
        let signatures = lists.signatures();
        absorb(&|row| {
            signatures
                .get(lists.owner[row] as usize)
                .map_or(0, |hash| *hash)
        });
    }
    let mut kept = Vec::new();
    let mut known = HashMap::new();
    let class = |(row, hash): (usize, u64)| {
        *known.entry(hash).or_insert_with(|| {
            kept.push(row);
            kept.len() as u32 - 1
        })
    };
    let classes: Vec<u32> = hashes.into_iter().enumerate().map(class).collect();
    let keep = |column: &mut Vec<u32>| *column = kept.iter().map(|&row| column[row]).collect();
    node.len = kept.len();
    if kept.len() < classes.len() {
        (node.lookups.par_iter_mut()).for_each(|lookup| keep(&mut lookup.elements));
    }
    node.lists.par_iter_mut().for_each(|lists| {
        keep(&mut lists.owner);
        lists.shrink();
    });
    classes
}
