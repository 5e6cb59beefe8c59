//! Theorem 8.4: one feature does all that many can exactly if, in every database, the definable
//! sets and their complements are closed under intersection.

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget, Database, Error, Examples, Language, Stop, Tuples, Verdict};
use relsep_cover_game::{Board, Game};

use crate::Selectable;

/// Two sets of tuples, each definable or the complement of a definable one, whose intersection is
/// neither. Labelling that intersection positive takes two features.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The indices of the tuples in each set.
    pub sets: [BitSet; 2],
}

/// Whether the sets of `tuples` that `language` defines in `db`, with their complements, are
/// closed under intersection.
pub fn closure_test(
    db: &Database,
    tuples: &Tuples,
    language: Language,
    budget: &Budget,
) -> Result<Verdict<(), Gap>, Error> {
    language.check(db, &Examples::binary(tuples.clone(), |_| false))?;
    let gap = match language {
        // The unions of classes form a Boolean algebra.
        _ if language.collapses() => Ok(None),
        Language::EfoPositive => among_up_sets(db, tuples, budget),
        _ => among_listed(db, tuples, language, budget),
    };
    Ok(match gap {
        Ok(None) => Verdict::Yes(()),
        Ok(Some(sets)) => Verdict::No(Gap { sets }),
        Err(stop) => Verdict::Unknown(stop),
    })
}

fn among_listed(
    db: &Database,
    tuples: &Tuples,
    language: Language,
    budget: &Budget,
) -> Result<Option<[BitSet; 2]>, Stop> {
    let sets = Selectable::all(db, tuples, language, budget)?;
    let known: HashSet<&BitSet> = (0..sets.len()).map(|i| sets.set(i)).collect();
    let signed = |index: usize| {
        let set = sets.set(index / 2).clone();
        if index % 2 == 1 {
            set.complement()
        } else {
            set
        }
    };
    for (a, b) in (0..2 * sets.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        budget.spend(100 + tuples.len() as u64 / 8)?;
        let both = signed(a).intersection(&signed(b));
        if !known.contains(&both) && !known.contains(&both.complement()) {
            return Ok(Some([signed(b), signed(a)]));
        }
    }
    Ok(None)
}

/// An up-set meets a down-set in a convex set. If one such is neither an up-set nor a down-set, so
/// is the convex hull of two of its members: one with something below, one with something above.
fn among_up_sets(
    db: &Database,
    tuples: &Tuples,
    budget: &Budget,
) -> Result<Option<[BitSet; 2]>, Stop> {
    let preorder = Board::new(db, tuples, Game::Homomorphism, budget)?.preorder(budget)?;
    let count = preorder
        .classes()
        .iter()
        .max()
        .map_or(0, |&last| last as usize + 1);
    for (a, b) in (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        budget.spend(100 + 4 * count as u64)?;
        let mut up = preorder.above(a).clone();
        up.union_with(preorder.above(b));
        let down = BitSet::from_fn(count, |c| {
            preorder.above(c).contains(a) || preorder.above(c).contains(b)
        });
        if !up.is_subset(&down) && !down.is_subset(&up) {
            let members = |classes: BitSet| {
                BitSet::from_fn(tuples.len(), |i| {
                    classes.contains(preorder.classes()[i] as usize)
                })
            };
            return Ok(Some([up, down].map(members)));
        }
    }
    Ok(None)
}
