//! A filter that settles most pairs without a game: which of a sample of path queries are true.
//!
//! A path query has width 1, so it is sound for every cover game and for homomorphisms. The sample
//! is drawn from the tuples themselves, and all of it is evaluated at once, a bit for each query.
//! A sample misses most values of a large category, so all walks of one step are hashed as well.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;
use relsep_core::{Budget, Stop, Structure};

use crate::numbering::set_of;
use crate::parts::{Pointed, distinct_parts};

const WORDS: usize = 16;
const MAX_LENGTH: usize = 8;

const STEP_WORDS: usize = 8;

/// A set of walks of one step, of which many may share a bit.
type Steps = [u64; STEP_WORDS];

/// The walks that can be taken from a tuple.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature(Walked, Steps);

/// A set of the sampled walks. Shorter ones have the lower bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Walked([u64; WORDS]);

/// The unary symbols of each element.
fn marks(structure: &Structure) -> Vec<Steps> {
    let mut marks = vec![Steps::default(); structure.size()];
    for (symbol, args) in structure.facts().filter(|(_, args)| args.len() == 1) {
        marks[args[0] as usize][symbol as usize / 64 % STEP_WORDS] |= 1 << (symbol % 64);
    }
    marks
}

/// The marks of the tuple's neighbours, each rotated by a hash of the way to it.
fn steps(from: &Pointed, marks: &[Steps]) -> Steps {
    let (structure, mut steps) = (from.structure(), Steps::default());
    for (start, &element) in from.tuple.iter().enumerate() {
        for (fact, left) in structure.occurrences(element) {
            let (symbol, args) = structure.fact(fact);
            for (reached, &other) in args.iter().enumerate() {
                let turn = 73 * symbol as usize + 151 * start + 211 * left + 307 * reached;
                for (at, word) in marks[other as usize].iter().enumerate() {
                    steps[(at + turn / 64) % STEP_WORDS] |= word.rotate_left(turn as u32);
                }
            }
        }
    }
    steps
}

impl Walked {
    fn insert(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    /// Adds the walks that both sets have.
    #[inline]
    fn add(&mut self, a: &Self, b: &Self) {
        (0..WORDS).for_each(|i| self.0[i] |= a.0[i] & b.0[i]);
    }
}

impl Signature {
    pub(crate) fn count(&self) -> u32 {
        self.0.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// A step through a fact: its symbol, the position left and the position reached.
type Move = (u32, usize, usize);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Walk {
    length: usize,
    start: usize,
    /// At each element: a unary symbol that it must have, and how the walk goes on.
    stops: Vec<(Option<u32>, Option<Move>)>,
}

/// What the walks ask of the element that they reach after some number of moves.
#[derive(Default)]
struct Stage {
    marks: BTreeMap<Option<u32>, Walked>,
    moves: BTreeMap<Option<Move>, Walked>,
}

pub(crate) struct Walks {
    lengths: Vec<u32>,
    starts: BTreeMap<usize, Walked>,
    stages: Vec<Stage>,
}

impl Walk {
    fn sample(from: &Pointed, rng: &mut Rng) -> Option<Self> {
        let structure = from.structure();
        let start = rng.choice(0..from.tuple.len())?;
        let (mut here, mut stops) = (from.tuple[start], Vec::new());
        let length = rng.usize(..=MAX_LENGTH);
        loop {
            // A few draws find a fact of either kind, at a cost that does not grow at a hub.
            let mut draw = |unary: bool| {
                (0..16).find_map(|_| {
                    let (fact, position) = rng.choice(structure.occurrences(here))?;
                    let (symbol, args) = structure.fact(fact);
                    (unary == (args.len() == 1)).then_some((symbol, position, args))
                })
            };
            let mark = draw(true).map(|(symbol, ..)| symbol);
            let Some((symbol, left, args)) = draw(false).filter(|_| stops.len() < length) else {
                stops.push((mark, None));
                let length = stops.len() - 1;
                return Some(Self {
                    length,
                    start,
                    stops,
                });
            };
            let reached = (left + rng.usize(1..args.len())) % args.len();
            stops.push((mark, Some((symbol, left, reached))));
            here = args[reached];
        }
    }
}

impl Walks {
    pub(crate) fn sample(tuples: &[Pointed]) -> Self {
        let mut rng = Rng::with_seed(0);
        let draws = (32 * tuples.len()).min(256 * WORDS);
        let draw = |_| Walk::sample(rng.choice(tuples)?, &mut rng);
        let mut walks = set_of((0..draws).filter_map(draw));
        rng.shuffle(&mut walks);
        walks.truncate(64 * WORDS);
        walks.sort_unstable();

        let mut starts = BTreeMap::<_, Walked>::new();
        let mut stages: Vec<Stage> = (0..=MAX_LENGTH).map(|_| Stage::default()).collect();
        for (bit, walk) in walks.iter().enumerate() {
            starts.entry(walk.start).or_default().insert(bit);
            for (stage, &(mark, step)) in stages.iter_mut().zip(&walk.stops) {
                stage.marks.entry(mark).or_default().insert(bit);
                stage.moves.entry(step).or_default().insert(bit);
            }
        }
        let lengths = walks.iter().map(|walk| walk.length as u32).collect();
        Self {
            lengths,
            starts,
            stages,
        }
    }

    /// The walks that can be taken from each tuple.
    pub(crate) fn signatures(
        &self,
        tuples: &[Pointed],
        budget: &Budget,
    ) -> Result<Vec<Signature>, Stop> {
        let (parts, part_of) = distinct_parts(tuples);
        let mut members = vec![Vec::new(); parts.len()];
        (0..tuples.len()).for_each(|index| members[part_of[index]].push(index));
        let of_part = |(part, members): (&&crate::parts::Part, Vec<usize>)| {
            budget.spend((MAX_LENGTH * WORDS * part.structure.facts().len()) as u64)?;
            let (from, marks) = (self.evaluate(&part.structure), marks(&part.structure));
            let signature = |index: usize| {
                let mut signature = Signature(Walked::default(), steps(&tuples[index], &marks));
                for (&position, walks) in &self.starts {
                    signature
                        .0
                        .add(walks, &from[tuples[index].tuple[position] as usize]);
                }
                (index, signature)
            };
            Ok(members.into_iter().map(signature).collect::<Vec<_>>())
        };
        let found: Result<Vec<_>, Stop> = parts.par_iter().zip(members).map(of_part).collect();
        let mut signatures = vec![Signature::default(); tuples.len()];
        for (index, signature) in found?.into_iter().flatten() {
            signatures[index] = signature;
        }
        Ok(signatures)
    }

    /// The walks that can start at each element, worked out from their ends.
    fn evaluate(&self, structure: &Structure) -> Vec<Walked> {
        let mut onward = vec![Walked::default(); structure.size()];
        let mut moved = onward.clone();
        for stage in self.stages.iter().rev() {
            moved.fill(stage.moves.get(&None).copied().unwrap_or_default());
            for (step, walks) in &stage.moves {
                let Some((symbol, left, reached)) = *step else {
                    continue;
                };
                for args in structure.tuples(symbol) {
                    moved[args[left] as usize].add(walks, &onward[args[reached] as usize]);
                }
            }
            onward.fill(Walked::default());
            for (mark, walks) in &stage.marks {
                let mut admit = |e: usize| onward[e].add(walks, &moved[e]);
                match *mark {
                    Some(symbol) => structure
                        .tuples(symbol)
                        .for_each(|args| admit(args[0] as usize)),
                    None => (0..structure.size()).for_each(admit),
                }
            }
        }
        onward
    }

    /// A round by which Spoiler wins the 1-cover game, if some walk shows that he does.
    #[inline]
    pub(crate) fn refutes(&self, from: &Signature, to: &Signature) -> Option<u32> {
        let sampled = (0..WORDS).find_map(|i| {
            let lost = from.0.0[i] & !to.0.0[i];
            (lost != 0).then(|| self.lengths[64 * i + lost.trailing_zeros() as usize])
        });
        let lacks_step = || {
            from.1
                .iter()
                .zip(to.1)
                .any(|(own, other)| own & !other != 0)
        };
        match sampled {
            Some(2..) | None if lacks_step() => Some(1),
            _ => sampled,
        }
    }
}
