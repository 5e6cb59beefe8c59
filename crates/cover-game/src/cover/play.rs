//! One cover game, played round by round. A position is a partial homomorphism on a bag, and it
//! falls when some overlapping bag has no standing position that agrees with it.

use relsep_core::{BitSet, Budget, Element, Stop, Strategy, Structure};

use super::Arena;
use super::pins::{Mismatch, pin};
use crate::numbering::{Numbering, as_set};
use crate::parts::Pointed;

/// The most numbers that the positions of one game may take.
const MAX_CELLS: usize = 1 << 26;

const UNSET: u32 = u32::MAX;

/// How a position fell.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fall {
    pub(super) round: u32,
    /// The link by which Spoiler leaves the bag.
    pub(super) link: u32,
}

const STANDING: Fall = Fall {
    round: UNSET,
    link: UNSET,
};

pub(super) enum Loss {
    Pins(Mismatch),
    /// Spoiler begins on this bag, and wins in this round at the latest.
    Opening {
        bag: usize,
        round: u32,
    },
}

pub(crate) struct Play<'a> {
    pub(super) arena: &'a Arena,
    /// For each bag, the images of its elements in each position, one after another.
    images: Vec<Vec<Element>>,
    pub(super) falls: Vec<Vec<Fall>>,
    /// For each link, what each position of its bag does on the overlap, as a number.
    pub(super) keys: Vec<Vec<u32>>,
    /// For each overlap and key, the link to a bag that has no answer to it.
    pub(super) blockers: Vec<Vec<u32>>,
    pub(super) loss: Option<Loss>,
}

impl<'a> Play<'a> {
    /// Plays to the end. Duplicator may answer an element only with its `allowed` values, if given.
    pub(crate) fn new(
        arena: &'a Arena,
        target: &Pointed,
        allowed: Option<&[BitSet]>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut play = Self {
            arena,
            images: Vec::new(),
            falls: Vec::new(),
            keys: Vec::new(),
            blockers: Vec::new(),
            loss: None,
        };
        match pin(&arena.source, &arena.pinned, target) {
            Ok(images) => {
                play.list_positions(images, target.structure(), allowed, budget)?;
                play.number_overlaps(budget)?;
                play.loss = play.run(budget)?;
            }
            Err(mismatch) => play.loss = Some(Loss::Pins(mismatch)),
        }
        Ok(play)
    }

    /// The round in which Spoiler wins, if he does.
    pub(crate) fn lost_in(&self) -> Option<u32> {
        self.loss.as_ref().map(|loss| match loss {
            Loss::Pins(_) => 0,
            Loss::Opening { round, .. } => *round,
        })
    }

    /// Duplicator's standing answers on a bag.
    fn answers(&self, bag: usize) -> impl Iterator<Item = &[Element]> {
        let positions = self.images[bag].chunks_exact(self.arena.bags[bag].elements.len());
        let standing = positions
            .zip(&self.falls[bag])
            .filter(|(_, fall)| **fall == STANDING);
        standing.map(|(images, _)| images)
    }

    /// All her standing answers, with the elements of the source and of the target renamed.
    pub(crate) fn strategy(
        &self,
        left: impl Fn(Element) -> Element,
        right: impl Fn(Element) -> Element,
    ) -> Strategy {
        let bags = self.arena.bags.iter().enumerate().map(|(index, bag)| {
            let answers = self
                .answers(index)
                .map(|answer| answer.iter().map(|&e| right(e)).collect());
            (
                bag.elements.iter().map(|&e| left(e)).collect(),
                answers.collect(),
            )
        });
        Strategy::Answers(bags.collect())
    }

    /// The values that Duplicator's strategy uses for each element, in a target of that size.
    pub(crate) fn values(&self, size: usize) -> Vec<BitSet> {
        let mut values = vec![BitSet::empty(size); self.arena.source.structure().size()];
        for (index, bag) in self.arena.bags.iter().enumerate() {
            for (&element, &image) in self.answers(index).flat_map(|a| bag.elements.iter().zip(a)) {
                values[element as usize].insert(image as usize);
            }
        }
        values
    }

    fn list_positions(
        &mut self,
        mut map: Vec<Element>,
        target: &Structure,
        allowed: Option<&[BitSet]>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let source = self.arena.source.structure();
        map.resize(source.size(), UNSET);
        let mut join = Join {
            source,
            target,
            allowed,
            budget,
            map,
            args: Vec::new(),
            steps: 0,
        };
        let mut room = MAX_CELLS;
        for bag in &self.arena.bags {
            let (mut images, cells) = (Vec::new(), bag.elements.len() + bag.links.len() + 2);
            join.extend(&bag.facts, &mut |map| {
                room = room.checked_sub(cells).ok_or(Stop::Memory)?;
                images.extend(bag.elements.iter().map(|&e| map[e as usize]));
                Ok(())
            })?;
            self.falls
                .push(vec![STANDING; images.len() / bag.elements.len()]);
            self.images.push(images);
        }
        budget.spend(join.steps)
    }

    fn number_overlaps(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.keys = vec![Vec::new(); self.arena.links.len()];
        for links in &self.arena.overlaps {
            let (mut prefixes, mut keys) = (Numbering::default(), Numbering::default());
            for &index in links {
                let link = &self.arena.links[index];
                let width = self.arena.bags[link.bag].elements.len();
                let key = |images: &[Element]| {
                    let mut values = link.places.iter().map(|&place| images[place]);
                    let (first, last) = (values.next().unwrap_or(0), values.next_back());
                    keys.of((
                        values.fold(first, |key, value| prefixes.of((key, value))),
                        last,
                    ))
                };
                self.keys[index] = self.images[link.bag].chunks_exact(width).map(key).collect();
                budget.spend(self.keys[index].len() as u64)?;
            }
            self.blockers.push(vec![UNSET; keys.len()]);
        }
        Ok(())
    }

    fn run(&mut self, budget: &Budget) -> Result<Option<Loss>, Stop> {
        let Arena {
            bags,
            links,
            overlaps,
            ..
        } = self.arena;
        let mut changed = Vec::from_iter(0..bags.len());
        let (mut round, mut answered) = (0, Vec::new());
        while !changed.is_empty() {
            round += 1;
            let is_lost =
                |&&bag: &&usize| bags[bag].opening && !self.falls[bag].contains(&STANDING);
            if let Some(&bag) = changed
                .iter()
                .filter(is_lost)
                .min_by_key(|&&b| self.falls[b].len())
            {
                return Ok(Some(Loss::Opening { bag, round }));
            }
            let (mut blocked, mut steps) = (Vec::new(), 0);
            for &link in changed.iter().flat_map(|&bag| &bags[bag].links) {
                let blockers = &mut self.blockers[links[link].overlap];
                answered.clear();
                answered.resize(blockers.len(), false);
                for (&key, fall) in self.keys[link].iter().zip(&self.falls[links[link].bag]) {
                    answered[key as usize] |= *fall == STANDING;
                }
                steps += blockers.len() + self.keys[link].len();
                let unanswered = blockers.iter_mut().zip(&answered);
                let newly =
                    unanswered.filter(|(blocker, answered)| **blocker == UNSET && !**answered);
                if newly.map(|(blocker, _)| *blocker = link as u32).count() > 0 {
                    blocked.push(links[link].overlap);
                }
            }
            changed.clear();
            for &link in as_set(&mut blocked)
                .iter()
                .flat_map(|&overlap| &overlaps[overlap])
            {
                let (bag, blockers) = (links[link].bag, &self.blockers[links[link].overlap]);
                steps += self.keys[link].len();
                for (&key, fall) in self.keys[link].iter().zip(&mut self.falls[bag]) {
                    if *fall == STANDING && blockers[key as usize] != UNSET {
                        *fall = Fall {
                            round,
                            link: link as u32,
                        };
                        changed.extend((changed.last() != Some(&bag)).then_some(bag));
                    }
                }
            }
            as_set(&mut changed);
            budget.spend(steps as u64)?;
        }
        Ok(None)
    }
}

/// Lists the maps that keep some facts.
struct Join<'a> {
    source: &'a Structure,
    target: &'a Structure,
    allowed: Option<&'a [BitSet]>,
    budget: &'a Budget,
    map: Vec<Element>,
    args: Vec<Element>,
    steps: u64,
}

type Found<'a> = &'a mut dyn FnMut(&[Element]) -> Result<(), Stop>;

impl Join<'_> {
    fn extend(&mut self, facts: &[usize], found: Found<'_>) -> Result<(), Stop> {
        let (source, target) = (self.source, self.target);
        for (done, &fact) in facts.iter().enumerate() {
            let (symbol, elements) = source.fact(fact);
            self.steps += 1;
            self.args.clear();
            self.args
                .extend(elements.iter().map(|&e| self.map[e as usize]));
            if !self.args.contains(&UNSET) {
                if target.contains(symbol, &self.args) {
                    continue;
                }
                return Ok(());
            }
            let open: Vec<_> = elements
                .iter()
                .filter(|&&e| self.map[e as usize] == UNSET)
                .collect();
            let known = self
                .args
                .iter()
                .enumerate()
                .filter(|(_, value)| **value != UNSET);
            let indexed = known.map(|(position, &value)| target.matches(symbol, position, value));
            let indexed = indexed.min_by_key(ExactSizeIterator::len);
            let mut try_tuple = |tuple: &[Element]| {
                self.steps += 1;
                if self.steps > 1 << 16 {
                    self.budget.spend(std::mem::take(&mut self.steps))?;
                }
                if elements
                    .iter()
                    .zip(tuple)
                    .all(|(&e, &value)| self.bind(e as usize, value))
                {
                    self.extend(&facts[done + 1..], found)?;
                }
                open.iter().for_each(|&&e| self.map[e as usize] = UNSET);
                Ok(())
            };
            return match indexed {
                Some(mut tuples) => tuples.try_for_each(&mut try_tuple),
                None => target.tuples(symbol).try_for_each(&mut try_tuple),
            };
        }
        found(&self.map)
    }

    fn bind(&mut self, element: usize, value: Element) -> bool {
        let is_allowed = |allowed: &[BitSet]| allowed[element].contains(value as usize);
        if self.map[element] == UNSET && self.allowed.is_none_or(is_allowed) {
            self.map[element] = value;
        }
        self.map[element] == value
    }
}
