//! Duplicator's winning strategy, in a form that simple code can check.

use rayon::prelude::*;
use relsep_core::{Budget, Clash, Element, Stop, Strategy};

use crate::challenger::Challenger;
use crate::parts::Pointed;
use crate::{Board, Game, Separation, first_order};

impl Board {
    /// Duplicator's strategy from the tuple at `from` to that at `to`, if she has one.
    pub fn witness(
        &self,
        from: usize,
        to: usize,
        budget: &Budget,
    ) -> Result<Option<Strategy>, Stop> {
        let tuples = [from, to].map(|index| self.tuples.get(index));
        let [(source, left), (target, right)] =
            tuples.map(|tuple| Pointed::around(&self.whole, tuple));
        let rename = |elements: &[Element], names: &[Element]| -> Vec<Element> {
            elements.iter().map(|&e| names[e as usize]).collect()
        };
        if !self.game.is_positive() {
            let a = source.structure().canonical_form(&source.tuple, budget)?;
            let b = target.structure().canonical_form(&target.tuple, budget)?;
            let pairs = rename(a.order(), &left)
                .into_iter()
                .zip(rename(b.order(), &right));
            return match self.game {
                _ if a == b => Ok(Some(Strategy::Isomorphism(pairs.collect()))),
                Game::Pebble(k) => first_order::colouring(&self.whole, tuples, k, budget),
                _ => Ok(None),
            };
        }
        let challenger = Challenger::numbered(source);
        let map = match self.game {
            Game::Cover(_) => challenger.quick_homomorphism(&target, budget)?,
            _ => challenger.homomorphism(&target, budget)?,
        };
        let k = match (map, self.game) {
            (Some(map), _) => {
                let pairs = left.into_iter().zip(rename(&map, &right));
                return Ok(Some(Strategy::Homomorphism(pairs.collect())));
            }
            (None, Game::Cover(k)) => k,
            _ => return Ok(None),
        };
        let play = challenger.play(k, &target, budget)?;
        if play.lost_in().is_some() {
            return Ok(None);
        }
        Ok(Some(
            play.strategy(|e| left[e as usize], |e| right[e as usize]),
        ))
    }
}

impl Separation<'_> {
    /// The [`clashes`](Self::clashes), each with Duplicator's strategies.
    pub fn evidence(&self, budget: &Budget) -> Result<Vec<Clash>, Stop> {
        let board = self.board;
        let witness = |from, to| {
            let found = board.witness(from, to, budget)?;
            Ok::<_, Stop>(found.expect("Duplicator wins within a class"))
        };
        let clash = |&(positive, negative): &(usize, usize)| {
            let back = board
                .game
                .is_positive()
                .then(|| witness(negative, positive));
            Ok(Clash {
                positive,
                negative,
                forth: witness(positive, negative)?,
                back: back.transpose()?,
            })
        };
        self.clashes().par_iter().map(clash).collect()
    }
}
