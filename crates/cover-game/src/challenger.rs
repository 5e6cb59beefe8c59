//! One source, made ready to be played against many targets by the cheapest sound means.

use std::sync::OnceLock;

use relsep_core::{Budget, Element, Stop, Structure};

use crate::Game;
use crate::cover::{Arena, Automaton, Play};
use crate::parts::Pointed;

pub(crate) struct Challenger {
    pub(crate) source: Pointed,
    automaton: Option<Automaton>,
    narrow: OnceLock<Result<Arena, Stop>>,
    wide: OnceLock<Result<Arena, Stop>>,
}

impl Challenger {
    /// Plays from what is connected to `tuple`.
    pub(crate) fn new(structure: &Structure, tuple: &[Element]) -> Self {
        Self::numbered(Pointed::around(structure, tuple).0)
    }

    /// Plays from a source that [`Pointed::around`] made.
    pub(crate) fn numbered(source: Pointed) -> Self {
        Self {
            automaton: Automaton::new(&source),
            source,
            narrow: OnceLock::new(),
            wide: OnceLock::new(),
        }
    }

    pub(crate) fn of(pointed: &Pointed) -> Self {
        Self::new(pointed.structure(), &pointed.tuple)
    }

    /// The arena of the k-cover game. A challenger serves 1 and one other k.
    pub(crate) fn arena(&self, k: usize, budget: &Budget) -> Result<&Arena, Stop> {
        let cell = if k > 1 { &self.wide } else { &self.narrow };
        let arena = cell.get_or_init(|| Arena::new(&self.source, k, budget));
        arena.as_ref().map_err(|&stop| stop)
    }

    /// The round in which Spoiler wins the 1-cover game, if he does within `rounds`.
    pub(crate) fn lost_in(
        &self,
        target: &Pointed,
        rounds: u32,
        budget: &Budget,
    ) -> Result<Option<u32>, Stop> {
        if let Some(automaton) = &self.automaton {
            return automaton.lost_in(target, rounds, budget);
        }
        let play = Play::new(self.arena(1, budget)?, target, None, budget)?;
        Ok(play.lost_in().filter(|&round| round <= rounds))
    }

    pub(crate) fn homomorphism(
        &self,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Option<Vec<Element>>, Stop> {
        let (from, to) = (self.source.structure(), target.structure());
        from.homomorphism(&self.source.tuple, to, &target.tuple, budget)
    }

    /// A homomorphism search that gives up after about the work of a game.
    pub(crate) fn quick_homomorphism(
        &self,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Option<Option<Vec<Element>>>, Stop> {
        let steps = 100_000 + 2000 * self.source.structure().facts().len() as u64;
        budget.attempt(steps, |budget| self.homomorphism(target, budget))
    }

    /// The k-cover game, with Duplicator held to the answers that win for k = 1.
    pub(crate) fn play(
        &self,
        k: usize,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Play<'_>, Stop> {
        let narrow = Play::new(self.arena(1, budget)?, target, None, budget)?;
        if k <= 1 || narrow.lost_in().is_some() {
            return Ok(narrow);
        }
        let values = narrow.values(target.structure().size());
        Play::new(self.arena(k, budget)?, target, Some(&values), budget)
    }

    /// Whether Duplicator wins a game without negation.
    pub(crate) fn maps_to(
        &self,
        game: Game,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        // A game looks at all pairs of elements, and the solver only at what the tuple leads to.
        if self.source.structure().size() * target.structure().size() > 1 << 20 {
            if game == Game::Homomorphism {
                return Ok(self.homomorphism(target, budget)?.is_some());
            } else if let Some(Some(_)) = self.quick_homomorphism(target, budget)? {
                return Ok(true);
            }
        }
        Ok(self.lost_in(target, u32::MAX, budget)?.is_none()
            && self.wins_on(game, target, budget)?)
    }

    /// Whether Duplicator wins `game`, given that she wins the 1-cover game.
    pub(crate) fn wins_on(
        &self,
        game: Game,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        Ok(match game {
            Game::Cover(0 | 1) => true,
            Game::Cover(k) => {
                matches!(self.quick_homomorphism(target, budget)?, Some(Some(_)))
                    || self.play(k, target, budget)?.lost_in().is_none()
            }
            _ => self.homomorphism(target, budget)?.is_some(),
        })
    }
}
