//! The 1-cover game on a large graph, played only on the pairs of elements that it comes to.
//!
//! The whole game keeps a bit for every pair. But where elements have marks, nearly every pair is
//! lost in a round or two, and a pair that is not is usually an element with itself.

use hashbrown::HashMap;
use relsep_core::{Budget, Element, Stop};

use super::graph::Graph;
use crate::numbering::is_within;
use crate::parts::Pointed;

/// The most pairs that a game remembers.
const MAX_PAIRS: usize = 1 << 21;
/// The rounds that are played one by one before the endless game, and after it is lost.
const FIRST_ROUNDS: u32 = 3;
const MAX_ROUNDS: u32 = 32;

type Pair = (Element, Element);

pub(crate) struct Local<'a> {
    source: &'a Graph,
    target: &'a Graph,
    /// Each pinned element with its image.
    pins: Vec<Pair>,
    /// For each pair, the most moves that Duplicator is known to last from it, and the fewest that
    /// she is known not to.
    known: HashMap<Pair, (u32, u32)>,
    budget: &'a Budget,
    steps: u64,
}

/// A move of Spoiler's from a pair, with Duplicator's present answer to it.
#[derive(Clone, Copy)]
struct Challenge {
    from: Pair,
    /// The arc of the source.
    arc: (Element, u32),
    /// The answers that have been tried.
    tried: usize,
}

impl<'a> Local<'a> {
    /// The game between two tuples, unless either has a fact of arity above 2 near it.
    pub(crate) fn new(
        source: &'a Pointed,
        target: &'a Pointed,
        budget: &'a Budget,
    ) -> Option<Self> {
        let pins = source
            .tuple
            .iter()
            .copied()
            .zip(target.tuple.iter().copied());
        let game = Self {
            source: source.part.graph(),
            target: target.part.graph(),
            pins: pins.collect(),
            known: HashMap::new(),
            steps: 0,
            budget,
        };
        (game.source.is_whole && game.target.is_whole).then_some(game)
    }

    /// The round in which Spoiler wins, if he does within `rounds`. It runs out of memory where the
    /// whole game is the better way.
    pub(crate) fn lost_in(mut self, rounds: u32) -> Result<Option<u32>, Stop> {
        let pins = self.pins.clone();
        let is_map = |a: &Pair| pins.iter().all(|b| a.0 != b.0 || a.1 == b.1);
        if !pins.iter().all(|pin| is_map(pin) && self.fits(*pin)) {
            return Ok(Some(0));
        }
        let mut lost = None;
        for round in 1..=rounds {
            if round == FIRST_ROUNDS + 1 && rounds > 2 * FIRST_ROUNDS && self.lasts_for_ever()? {
                break;
            } else if round > MAX_ROUNDS {
                return Err(Stop::Memory);
            }
            let mut lasts = true;
            for &pin in &pins {
                lasts = lasts && self.answers_all(pin, round - 1)?;
            }
            if !lasts {
                lost = Some(round);
                break;
            }
        }
        self.budget.spend(self.steps).map(|()| lost)
    }

    fn image(&self, element: Element) -> Option<Element> {
        Some(self.pins.iter().find(|pin| pin.0 == element)?.1)
    }

    fn has_label(&self, own: u32, other: u32) -> bool {
        let (own, other) = (own as usize, other as usize);
        is_within(&self.source.labels[own], &self.target.labels[other])
    }

    /// Whether the pair keeps the facts of the element alone, and those with the pins.
    fn fits(&mut self, (element, answer): Pair) -> bool {
        self.steps += 6;
        let keeps = |&(pin, image): &Pair| {
            self.source.arc(pin, element).is_none_or(|own| {
                (self.target.arc(image, answer)).is_some_and(|other| self.has_label(own, other))
            })
        };
        is_within(self.source.marks(element), self.target.marks(answer))
            && self.pins.iter().all(keeps)
    }

    /// Spoiler's moves from an element.
    fn moves(&self, element: Element) -> Vec<(Element, u32)> {
        let arcs = self.source.arcs(element).iter().copied();
        Vec::from_iter(arcs.filter(|arc| arc.0 != element && self.image(arc.0).is_none()))
    }

    /// The next answer that fits. The element itself comes first.
    fn answer(&mut self, challenge: &mut Challenge) -> Result<Option<Pair>, Stop> {
        if self.steps > 1 << 16 {
            self.budget.spend(std::mem::take(&mut self.steps))?;
        }
        if self.known.len() > MAX_PAIRS {
            return Err(Stop::Memory);
        }
        let ((next, label), arcs) = (challenge.arc, self.target.arcs(challenge.from.1));
        let first = arcs.partition_point(|arc| arc.0 < next);
        while challenge.tried < arcs.len() {
            let (answer, other) = arcs[(first + challenge.tried) % arcs.len()];
            challenge.tried += 1;
            self.steps += 4;
            if self.has_label(label, other) && self.fits((next, answer)) {
                return Ok(Some((next, answer)));
            }
        }
        Ok(None)
    }

    /// Whether she has, for each move from the pair, an answer from which she lasts so many more.
    fn answers_all(&mut self, from: Pair, moves: u32) -> Result<bool, Stop> {
        'moves: for arc in self.moves(from.0) {
            let mut challenge = Challenge {
                from,
                arc,
                tried: 0,
            };
            while let Some(pair) = self.answer(&mut challenge)? {
                if self.lasts(pair, moves)? {
                    continue 'moves;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn lasts(&mut self, pair: Pair, moves: u32) -> Result<bool, Stop> {
        if moves == 0 {
            return Ok(true);
        }
        self.steps += 60;
        let (most, fewest) = *self.known.entry(pair).or_insert((0, u32::MAX));
        if moves <= most || moves >= fewest {
            return Ok(moves <= most);
        }
        let lasts = self.answers_all(pair, moves - 1)?;
        let known = self.known.entry(pair).or_insert((0, u32::MAX));
        match lasts {
            true => known.0 = known.0.max(moves),
            false => known.1 = known.1.min(moves),
        }
        Ok(lasts)
    }

    /// Each pair is taken to stand until a move from it has no answer left. The moves that it was
    /// the answer to then look for another.
    fn lasts_for_ever(&mut self) -> Result<bool, Stop> {
        let from = |game: &Self, from: Pair| {
            (game.moves(from.0).into_iter()).map(move |arc| Challenge {
                from,
                arc,
                tried: 0,
            })
        };
        let mut open = Vec::from_iter(self.pins.iter().flat_map(|&pin| from(self, pin)));
        // For each pair that stands, the moves that it is the answer to.
        let mut standing: HashMap<Pair, Option<Vec<Challenge>>> = HashMap::new();
        let mut held = 0;
        while let Some(mut challenge) = open.pop() {
            if matches!(standing.get(&challenge.from), Some(None)) {
                continue;
            }
            let answer = loop {
                self.steps += 100;
                match self.answer(&mut challenge)? {
                    Some(pair) if matches!(standing.get(&pair), Some(None)) => {}
                    // A look ahead keeps a wrong answer from leading the game astray.
                    Some(pair) if pair.0 != pair.1 && !self.lasts(pair, 2)? => {}
                    found => break found,
                }
            };
            match answer {
                Some(pair) => {
                    let answered = standing.entry(pair).or_insert_with(|| {
                        open.extend(from(self, pair));
                        Some(Vec::new())
                    });
                    answered.iter_mut().for_each(|all| all.push(challenge));
                }
                None if self.image(challenge.from.0).is_some() => return Ok(false),
                None => open.extend(
                    standing
                        .insert(challenge.from, None)
                        .flatten()
                        .into_iter()
                        .flatten(),
                ),
            }
            held += 1;
            if held + open.len() > 4 * MAX_PAIRS {
                return Err(Stop::Memory);
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use relsep_core::Structure;

    use super::super::Automaton;
    use super::*;
    use crate::parts::Part;

    #[test]
    fn it_gives_the_round_of_the_whole_game() {
        let (mut rng, budget, mut seen) = (fastrand::Rng::with_seed(0), Budget::default(), [0; 3]);
        for case in 0..3000 {
            let (mut facts, size) = (Vec::new(), rng.u32(2..16));
            for at in 0..size {
                facts.extend((rng.u8(..12) > 0).then(|| (0, vec![at, (at + 1) % size])));
                let extra = [vec![at], vec![at, rng.u32(..size)]];
                let symbol = rng.usize(..2);
                facts
                    .extend((rng.u8(..8) == 0).then(|| (1 + symbol as u32, extra[symbol].clone())));
            }
            let part = Part::new(Structure::new(size as usize, facts));
            let [source, target] = [(); 2].map(|()| Pointed {
                part: part.clone(),
                tuple: (0..1 + case % 4 / 3).map(|_| rng.u32(..size)).collect(),
            });
            let whole = Automaton::new(&Pointed::around(source.structure(), &source.tuple).0);
            let rounds = if case % 3 == 0 {
                rng.u32(..9)
            } else {
                u32::MAX
            };
            let expected = whole.unwrap().lost_in(&target, rounds, &budget).unwrap();
            seen[expected.map_or(0, |round| 1 + usize::from(round > FIRST_ROUNDS))] += 1;
            let local = Local::new(&source, &target, &budget).unwrap();
            assert_eq!(local.lost_in(rounds), Ok(expected), "case {case}");
        }
        assert!(seen.iter().all(|&count| count > 30), "{seen:?}");
    }
}
