//! One source, made ready to be played against many targets by the cheapest sound means.

use std::sync::OnceLock;

use relsep_core::{Budget, Element, Stop, Structure};

use crate::Game;
use crate::cover::{Arena, Automaton, Local, Play};
use crate::parts::Pointed;

/// With more pairs of elements than this, cheaper tests go before the whole game.
const LARGE: usize = 1 << 20;

/// In a target with more elements than this, the game first keeps to the pairs that it comes to.
const SPARSE: usize = 1 << 11;

/// The largest radius at which a game is played on balls.
const NEARBY: usize = 6;

pub(crate) struct Challenger {
    origin: Pointed,
    source: OnceLock<Pointed>,
    automaton: OnceLock<Option<Automaton>>,
    narrow: OnceLock<Result<Arena, Stop>>,
    wide: OnceLock<Result<Arena, Stop>>,
    /// The challenger on the ball of each radius from 1, if that is small.
    balls: [OnceLock<Option<Box<Self>>>; NEARBY],
}

/// What games on balls have shown.
#[derive(Debug, PartialEq)]
enum Nearby {
    LostIn(u32),
    /// Duplicator lasts this many rounds.
    Lasts(u32),
}

impl Challenger {
    /// Plays from what is connected to `tuple`.
    pub(crate) fn new(structure: &Structure, tuple: &[Element]) -> Self {
        Self::numbered(Pointed::around(structure, tuple).0)
    }

    /// Plays from a source that [`Pointed::around`] made.
    pub(crate) fn numbered(source: Pointed) -> Self {
        let challenger = Self::of(&source);
        challenger.source.get_or_init(|| source);
        challenger
    }

    pub(crate) fn of(origin: &Pointed) -> Self {
        Self {
            origin: origin.clone(),
            source: OnceLock::new(),
            automaton: OnceLock::new(),
            narrow: OnceLock::new(),
            wide: OnceLock::new(),
            balls: Default::default(),
        }
    }

    /// What is connected to the tuple, numbered nearest first.
    pub(crate) fn source(&self) -> &Pointed {
        let around = || Pointed::around(self.origin.structure(), &self.origin.tuple).0;
        self.source.get_or_init(around)
    }

    fn is_large(&self, target: &Pointed) -> bool {
        self.origin.structure().size() * target.structure().size() > LARGE
    }

    /// The first r rounds of the 1-cover game stay within distance r of the tuples. So they are
    /// played on balls, for as long as those are much smaller than the components.
    fn nearby(&self, target: &Pointed, rounds: u32, budget: &Budget) -> Result<Nearby, Stop> {
        let mut lasts = 0;
        for (radius, ball) in (1..=rounds.max(1)).zip(&self.balls) {
            let own = || Some(Self::numbered(self.origin.ball(radius)?).into());
            let Some(own) = ball.get_or_init(own) else {
                break;
            };
            let Some(other) = target.ball(radius) else {
                break;
            };
            budget.spend(100 * other.structure().facts().len() as u64)?;
            if let Some(round) = own.played(&other, radius.min(rounds), budget)? {
                return Ok(Nearby::LostIn(round));
            }
            lasts = radius;
        }
        Ok(Nearby::Lasts(lasts))
    }

    /// The balls on which Spoiler wins the 1-cover game, if they are much smaller than the whole.
    pub(crate) fn winning_balls(
        &self,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Option<(&Self, Pointed)>, Stop> {
        if self.is_large(target)
            && let Nearby::LostIn(round) = self.nearby(target, u32::MAX, budget)?
        {
            let radius = round.max(1);
            let own = self.balls[radius as usize - 1].get();
            return Ok(own.and_then(Option::as_deref).zip(target.ball(radius)));
        }
        Ok(None)
    }

    /// The arena of the k-cover game. A challenger serves 1 and one other k.
    pub(crate) fn arena(&self, k: usize, budget: &Budget) -> Result<&Arena, Stop> {
        let cell = if k > 1 { &self.wide } else { &self.narrow };
        let arena = cell.get_or_init(|| Arena::new(self.source(), k, budget));
        arena.as_ref().map_err(|&stop| stop)
    }

    /// The round in which Spoiler wins the 1-cover game, if he does within `rounds`.
    pub(crate) fn lost_in(
        &self,
        target: &Pointed,
        rounds: u32,
        budget: &Budget,
    ) -> Result<Option<u32>, Stop> {
        if let Some(lost) = self.locally(target, rounds, budget)? {
            return Ok(lost);
        } else if self.is_large(target) {
            match self.nearby(target, rounds, budget)? {
                Nearby::LostIn(round) => return Ok(Some(round)),
                Nearby::Lasts(lasts) if lasts >= rounds.max(1) => return Ok(None),
                // A game looks at all pairs of elements, and the solver only where the tuple leads.
                _ if self.is_quickly_mapped(target, budget)? => return Ok(None),
                _ => {}
            }
        }
        self.played(target, rounds, budget)
    }

    /// As [`lost_in`](Self::lost_in), if the target is large and few pairs of elements decide it.
    fn locally(
        &self,
        target: &Pointed,
        rounds: u32,
        budget: &Budget,
    ) -> Result<Option<Option<u32>>, Stop> {
        if target.structure().size() <= SPARSE {
            return Ok(None);
        }
        let play = |budget: &Budget| {
            let game = Local::new(&self.origin, target, budget).ok_or(Stop::Memory)?;
            game.lost_in(rounds)
        };
        let facts = self.origin.structure().facts().len() + target.structure().facts().len();
        budget.attempt(2000 * facts as u64, play)
    }

    /// As [`lost_in`](Self::lost_in), by the whole game.
    fn played(&self, target: &Pointed, rounds: u32, budget: &Budget) -> Result<Option<u32>, Stop> {
        if let Some(automaton) = self.automaton.get_or_init(|| Automaton::new(self.source())) {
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
        let (from, to) = (self.source().structure(), target.structure());
        from.homomorphism(&self.source().tuple, to, &target.tuple, budget)
    }

    /// A homomorphism search that gives up after about the work of a game.
    pub(crate) fn quick_homomorphism(
        &self,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Option<Vec<Element>>, Stop> {
        let steps = 100_000 + 2000 * self.source().structure().facts().len() as u64;
        let found = budget.attempt(steps, |budget| self.homomorphism(target, budget))?;
        Ok(found.flatten())
    }

    fn is_quickly_mapped(&self, target: &Pointed, budget: &Budget) -> Result<bool, Stop> {
        Ok(self.quick_homomorphism(target, budget)?.is_some())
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
        if game == Game::Homomorphism && self.is_large(target) {
            let may_win = match self.locally(target, u32::MAX, budget)? {
                Some(lost) => lost.is_none(),
                None => matches!(self.nearby(target, u32::MAX, budget)?, Nearby::Lasts(_)),
            };
            return Ok(may_win && self.homomorphism(target, budget)?.is_some());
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
                self.is_quickly_mapped(target, budget)?
                    || self.play(k, target, budget)?.lost_in().is_none()
            }
            _ => self.homomorphism(target, budget)?.is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::Part;

    #[test]
    fn balls_give_the_round_of_the_whole_game() {
        let (mut rng, budget, mut seen) = (fastrand::Rng::with_seed(0), Budget::default(), [0; 2]);
        for case in 0..150 {
            let (mut facts, size) = (Vec::new(), 200);
            for at in 0..size {
                let mut near = || (at + rng.u32(..3)) % size;
                facts.push((0, vec![at, (at + 1) % size]));
                let extra = [vec![near()], vec![near(), near()], vec![at, near(), near()]];
                let symbol = rng.usize(..2 + case % 2);
                facts
                    .extend((rng.u8(..8) == 0).then(|| (1 + symbol as u32, extra[symbol].clone())));
            }
            let part = Part::new(Structure::new(size as usize, facts));
            let [source, target] = [20, 120].map(|at| Pointed {
                part: part.clone(),
                tuple: (0..1 + case as u32 % 3 / 2).map(|i| at + 2 * i).collect(),
            });
            let challenger = Challenger::of(&source);
            let expected = challenger.played(&target, NEARBY as u32, &budget).unwrap();
            seen[usize::from(expected.is_some_and(|round| round > 2))] += 1;
            let expected = expected.map_or(Nearby::Lasts(NEARBY as u32), Nearby::LostIn);
            assert_eq!(challenger.nearby(&target, u32::MAX, &budget), Ok(expected));
        }
        assert!(seen.iter().all(|&count| count > 3), "{seen:?}");
    }
}
