//! The games as they are defined, on a whole database, with no shortcut.

use std::collections::{BTreeMap, BTreeSet};

use relsep_core::Structure;

type Map = BTreeMap<u32, u32>;

/// The map with these pairs, if it is a function that keeps the facts within its domain.
fn maps_into(
    structure: &Structure,
    target: &Structure,
    pairs: impl Iterator<Item = (u32, u32)> + Clone,
) -> bool {
    let map: Map = pairs.clone().collect();
    let is_kept = |(symbol, args): (u32, &[u32])| {
        let image: Option<Vec<_>> = args.iter().map(|e| map.get(e).copied()).collect();
        image.is_none_or(|image| target.facts().any(|fact| fact == (symbol, &image[..])))
    };
    pairs.into_iter().all(|(from, to)| map[&from] == to) && structure.facts().all(is_kept)
}

fn partial_homomorphism(
    structure: &Structure,
    pairs: impl Iterator<Item = (u32, u32)> + Clone,
) -> bool {
    maps_into(structure, structure, pairs)
}

fn partial_isomorphism(
    structure: &Structure,
    pairs: impl Iterator<Item = (u32, u32)> + Clone,
) -> bool {
    partial_homomorphism(structure, pairs.clone())
        && partial_homomorphism(structure, pairs.map(|(a, b)| (b, a)))
}

fn pairs<'a>(from: &'a [u32], to: &'a [u32]) -> impl Iterator<Item = (u32, u32)> + Clone {
    from.iter().copied().zip(to.iter().copied())
}

pub(crate) fn tuples(size: usize, length: usize) -> Vec<Vec<u32>> {
    let digits = |index: usize| {
        (0..length as u32)
            .map(|at| (index / size.pow(at) % size) as u32)
            .collect()
    };
    (0..size.pow(length as u32)).map(digits).collect()
}

/// Whether some map of all elements takes `from` to `to` and keeps the facts, one way or both.
pub(crate) fn maps(structure: &Structure, from: &[u32], to: &[u32], both_ways: bool) -> bool {
    let all: Vec<_> = (0..structure.size() as u32).collect();
    let test = if both_ways {
        partial_isomorphism
    } else {
        partial_homomorphism
    };
    let maps = tuples(all.len(), all.len());
    let mut pinned = maps
        .iter()
        .filter(|map| pairs(from, to).all(|(a, b)| map[a as usize] == b));
    pinned.any(|map| test(structure, pairs(&all, map)))
}

/// Spoiler places or lifts one pebble at a time, while k facts cover the pebbled elements.
pub(crate) fn cover_game(
    (structure, from): (&Structure, &[u32]),
    (target, to): (&Structure, &[u32]),
    k: usize,
) -> bool {
    let size = structure.size() as u32;
    let mut covered = BTreeSet::from([0u32]);
    for _ in 0..k {
        let masks = structure
            .facts()
            .map(|(_, args)| args.iter().fold(0, |mask, e| mask | 1 << e));
        covered.extend(Vec::from_iter(
            masks.flat_map(|mask| covered.iter().map(move |set| set | mask)),
        ));
    }
    let is_legal = |set: u32| covered.iter().any(|cover| set & !cover == 0);
    let mut standing = BTreeSet::<Map>::new();
    for set in (0..1 << size).filter(|&set| is_legal(set)) {
        let elements: Vec<_> = (0..size).filter(|e| set >> e & 1 == 1).collect();
        for images in tuples(target.size(), elements.len()) {
            if maps_into(
                structure,
                target,
                pairs(&elements, &images).chain(pairs(from, to)),
            ) {
                standing.insert(pairs(&elements, &images).collect());
            }
        }
    }
    loop {
        let before = standing.clone();
        standing.retain(|map| {
            (0..size).all(|element| {
                let mut next = map.clone();
                if next.remove(&element).is_some() {
                    return before.contains(&next);
                }
                !is_legal(map.keys().fold(1 << element, |set, e| set | 1 << e))
                    || (0..target.size() as u32).any(|image| {
                        next.insert(element, image);
                        before.contains(&next)
                    })
            })
        });
        if standing.len() == before.len() {
            return standing.contains(&Map::new());
        }
    }
}

/// The pairs of placements of k pebbles from which Duplicator wins.
pub(crate) fn pebble_game(structure: &Structure, k: usize) -> BTreeSet<[Vec<u32>; 2]> {
    let (size, placements) = (structure.size() as u32, tuples(structure.size(), k));
    let all = placements
        .iter()
        .flat_map(|a| placements.iter().map(move |b| [a.clone(), b.clone()]));
    let mut standing: BTreeSet<_> = all
        .filter(|[a, b]| partial_isomorphism(structure, pairs(a, b)))
        .collect();
    loop {
        let before = standing.clone();
        standing.retain(|position| {
            let mut moves = (0..k).flat_map(|pebble| {
                (0..2).flat_map(move |side| (0..size).map(move |e| (pebble, side, e)))
            });
            moves.all(|(pebble, side, element)| {
                let mut next = position.clone();
                next[side][pebble] = element;
                (0..size).any(|answer| {
                    next[1 - side][pebble] = answer;
                    before.contains(&next)
                })
            })
        });
        if standing.len() == before.len() {
            return standing;
        }
    }
}
