//! The languages with negation: automorphism orbits, the pebble game, and separating formulas.

mod formula;
mod orbits;
mod pebble;
mod strategy;
mod two_pebbles;

use relsep_core::{Budget, Element, Stop, Strategy, Structure};

use crate::Game;
use crate::numbering::{groups, numbered, set_of};
use crate::parts::{Part, Pointed, distinct_parts, places, split};
use pebble::Pebbles;
use two_pebbles::TwoPebbles;

/// Tuples of one structure.
pub(crate) type Side<'a> = (&'a Structure, Vec<&'a [Element]>);

/// Whether Spoiler can keep Duplicator inside a component: he needs a pebble for each element of a
/// fact to walk along it, and one more to leave behind.
fn stays_connected<'a>(structures: impl IntoIterator<Item = &'a Structure>, game: Game) -> bool {
    let mut facts = structures.into_iter().flat_map(Structure::facts);
    match game {
        Game::Pebble(k) => k > 2 && facts.all(|(_, args)| args.len() < k),
        _ => true,
    }
}

/// What must be kept of `whole` to compare these tuples with those of another structure.
pub(crate) fn prototypes(
    whole: &Structure,
    tuples: &[&[Element]],
    game: Game,
    budget: &Budget,
) -> Result<Vec<Pointed>, Stop> {
    let game = game.on_tuples(tuples.first().map_or(0, |tuple| tuple.len()));
    let (Game::Pebble(k), false) = (game, stays_connected([whole], game)) else {
        return split(whole, tuples.iter().copied(), budget);
    };
    // k pebbles cannot count the elements that are in no fact past k.
    let elements = 0..whole.size() as Element;
    let (bare, used): (Vec<_>, Vec<_>) = elements.partition(|&e| whole.occurrences(e).len() == 0);
    let kept = set_of(
        used.into_iter()
            .chain(bare.into_iter().take(k))
            .chain(tuples.concat()),
    );
    let part = Part::new(whole.induced(&kept));
    let pointed = |tuple: &&[Element]| Pointed {
        part: part.clone(),
        tuple: places(&kept, tuple),
    };
    Ok(tuples.iter().map(pointed).collect())
}

/// The class of each tuple of each side, in one numbering.
///
/// Where the game stays connected, tuples are compared by their components. Within one structure
/// that is the same as comparing them in all of it.
pub(crate) fn classes(sides: &[Side], game: Game, budget: &Budget) -> Result<Vec<u32>, Stop> {
    let arity = sides
        .iter()
        .flat_map(|side| &side.1)
        .next()
        .map_or(0, |tuple| tuple.len());
    let game = game.on_tuples(arity);
    let is_local = stays_connected(sides.iter().map(|side| side.0), game);
    let mut tuples = Vec::new();
    for (structure, own) in sides {
        if is_local {
            tuples.extend(split(structure, own.iter().copied(), budget)?);
        } else {
            let same = tuples
                .first()
                .filter(|first: &&Pointed| first.structure() == *structure);
            let part = same.map_or_else(
                || Part::new((*structure).clone()),
                |first| first.part.clone(),
            );
            tuples.extend(own.iter().map(|tuple| Pointed {
                part: part.clone(),
                tuple: tuple.to_vec(),
            }));
        }
    }
    match game {
        Game::Pebble(k @ (1 | 2)) => two_pebble_classes(&tuples, k, budget),
        Game::Pebble(k) => pebble_classes(&tuples, k, budget),
        _ => orbits::classes(&tuples, budget),
    }
}

fn two_pebble_classes(tuples: &[Pointed], k: usize, budget: &Budget) -> Result<Vec<u32>, Stop> {
    let (parts, part_of) = distinct_parts(tuples);
    let mut game = TwoPebbles::new(parts.iter().map(|part| &part.structure), k);
    while game.refine(budget)? {}
    let colours = |(pointed, part): (&Pointed, usize)| game.key(part, &pointed.tuple);
    Ok(numbered(tuples.iter().zip(part_of).map(colours)))
}

/// Isomorphic tuples are equivalent, and those that fewer pebbles tell apart are not. So each
/// further pebble is played only where there is still doubt.
fn pebble_classes(tuples: &[Pointed], k: usize, budget: &Budget) -> Result<Vec<u32>, Stop> {
    let orbit_of = orbits::classes(tuples, budget)?;
    let leaders: Vec<_> = groups(&orbit_of)
        .iter()
        .map(|orbit| tuples[orbit[0]].clone())
        .collect();
    let mut classes = two_pebble_classes(&leaders, 2, budget)?;
    let arity = tuples.first().map_or(0, |first| first.tuple.len());
    for pebbles in arity.max(3)..=k {
        let mut refined = vec![(0, 0); leaders.len()];
        let mut doubtful = groups(&classes);
        doubtful.retain(|members| members.len() > 1);
        // Tuples that share a structure share its table.
        let shared = distinct_parts(&leaders).0.len() < leaders.len();
        for members in if shared {
            vec![doubtful.concat()]
        } else {
            doubtful
        } {
            let (parts, part_of) = distinct_parts(members.iter().map(|&i| &leaders[i]));
            if parts.iter().all(|part| part.structure.size() < k) {
                // With a pebble to spare, Spoiler shows any difference that there is.
                members.iter().for_each(|&i| refined[i] = (1, i as u32));
                continue;
            }
            let mut game = Pebbles::new(parts.iter().map(|part| &part.structure), pebbles, budget)?;
            while game.refine(budget)? {}
            for (&i, part) in members.iter().zip(part_of) {
                refined[i] = (2, game.colour(part, &leaders[i].tuple));
            }
        }
        classes = numbered(classes.iter().zip(refined));
    }
    Ok(numbered(
        orbit_of.iter().map(|&orbit| classes[orbit as usize]),
    ))
}

/// Duplicator's strategy in the k-pebble game between two tuples of `whole`, if she has one.
pub(crate) fn colouring(
    whole: &Structure,
    [from, to]: [&[Element]; 2],
    k: usize,
    budget: &Budget,
) -> Result<Option<Strategy>, Stop> {
    let near = set_of(whole.component(&[from, to].concat()));
    let is_enough = near.len() == whole.size() || stays_connected([whole], Game::Pebble(k));
    let all = (!is_enough).then(|| (0..whole.size() as Element).collect());
    for elements in [near].into_iter().chain(all) {
        let structure = whole.induced(&elements);
        let mut game = Pebbles::new([&structure], k.max(from.len()), budget)?;
        while game.refine(budget)? {}
        if game.colour(0, &places(&elements, from)) == game.colour(0, &places(&elements, to)) {
            let colours = game.full_placements(0);
            return Ok(Some(Strategy::Colouring { elements, colours }));
        }
    }
    Ok(None)
}
