//! One cover game between two structures, with the winner's strategy.

use relsep_core::{Budget, Element, Query, Stop, Strategy, Structure, Weight};

use crate::cover::{Arena, Play, Unravelling};
use crate::numbering::Numbering;
use crate::parts::{Part, Pointed};

/// Who wins a game, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Winner {
    /// Each query of the width that is true of the source is true of the target.
    Duplicator(Strategy),
    /// His strategy is a query of the width that is true of the source and false of the target.
    Spoiler {
        /// The number of its atoms.
        atoms: Weight,
        /// Its body and head, unless that number is past [`Query::MAX_ATOMS`].
        query: Option<(Structure, Vec<Element>)>,
    },
}

/// Plays the existential k-cover game from all of `source` to all of `target`, with the tuples
/// pinned. [`Structure::over`] gives two databases the same symbols.
///
/// # Panics
/// If the tuples differ in length or have an element that their structure lacks.
pub fn play(
    k: usize,
    (source, from): (&Structure, &[Element]),
    (target, to): (&Structure, &[Element]),
    budget: &Budget,
) -> Result<Winner, Stop> {
    assert_eq!(from.len(), to.len());
    let mut names = Numbering::default();
    let tuple = from.iter().map(|&element| names.of(element)).collect();
    (0..source.size() as Element).for_each(|element| _ = names.of(element));
    let names = names.into_values();
    let source = Pointed {
        part: Part::new(source.induced(&names)),
        tuple,
    };
    let target = Pointed {
        part: Part::new(target.clone()),
        tuple: to.into(),
    };

    let arena = Arena::anywhere(&source, k, budget)?;
    let play = Play::new(&arena, &target, None, budget)?;
    if play.lost_in().is_none() {
        return Ok(Winner::Duplicator(
            play.strategy(|e| names[e as usize], |e| e),
        ));
    }
    let unravelling = Unravelling::new(&play, budget)?;
    let atoms = unravelling.size();
    let fits = atoms <= Weight::from(Query::MAX_ATOMS as i64);
    let query = fits.then(|| (unravelling.expand(), source.tuple.clone()));
    Ok(Winner::Spoiler { atoms, query })
}
