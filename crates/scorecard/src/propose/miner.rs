//! Motifs, found by taking a telling colour and leaving out what does not matter of it.

use std::sync::Arc;

use relsep_core::BitSet;

use super::motif::{MOST_NEIGHBOURS, Matcher, Motif, Test};
use crate::column::{Cells, Column, Source};
use crate::space::Census;
use crate::tuning::{ATOM_CHARGE, RIDGE};

/// The colours that one try starts from, and the examples that each must occur in.
const MOTIF_SEEDS: usize = 6;

const MOTIF_SUPPORT: usize = 5;

/// Larger counts of a motif are not told apart while it is shortened.
const COUNTS: usize = 32;

/// Scores thresholds on the number of rows with some colours, exactly.
pub(super) struct Miner<'a> {
    slopes: &'a [[f32; 2]],
    total: [f32; 2],
    /// What an atom costs.
    price: f32,
    /// Zero for each example between uses.
    counts: Vec<u32>,
    matcher: &'a mut Matcher,
}

impl<'a> Miner<'a> {
    pub(super) fn new(slopes: &'a [[f32; 2]], price: f32, matcher: &'a mut Matcher) -> Self {
        Self {
            matcher,
            slopes,
            total: slopes.iter().fold([0.0, 1e-9], add),
            price: price * ATOM_CHARGE as f32,
            counts: vec![0; slopes.len()],
        }
    }

    /// Yes/no columns on the end of a route, from colours that gain at least `bar`.
    pub(super) fn mine(&mut self, censuses: &[Census], bar: f32, max_atoms: usize) -> Vec<Column> {
        let mut seeds = Vec::new();
        for (depth, census) in censuses.iter().enumerate() {
            for colour in 0..census.colouring.len() as u32 {
                let holders = census.holders(colour);
                let near = census.colouring.neighbours(colour).len();
                if holders.len() >= MOTIF_SUPPORT && near <= MOST_NEIGHBOURS {
                    let score = self.gain_of_one(holders) - self.price * 2.0 * depth as f32;
                    seeds.extend((score > bar).then_some((score, depth, colour)));
                }
            }
        }
        seeds.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut covered, mut columns) = (Vec::<Vec<u32>>::new(), Vec::new());
        for (_, depth, colour) in seeds.into_iter().take(4 * MOTIF_SEEDS) {
            let census = &censuses[depth];
            if covered.len() == MOTIF_SEEDS
                || covered.iter().any(|c| overlap(c, census.holders(colour)))
            {
                continue;
            }
            let (motif, colours) = self.shorten(census, colour, max_atoms);
            let mut examples: Vec<u32> = census.holders(colour).iter().map(|h| h[0]).collect();
            examples.sort_unstable();
            covered.push(examples);
            let rows = census.colouring.of_row.iter();
            let cells = Cells::flags(rows.map(|&colour| Some(colours.contains(colour as usize))));
            let source = Source::Clause(motif.query(&census.colouring));
            columns.extend(Column::new(&Arc::default(), None, source, cells));
        }
        columns
    }

    /// Drops each test, at any depth, that costs more than it gains. Returns what fits, too.
    fn shorten(&mut self, census: &Census, seed: u32, max_atoms: usize) -> (Motif, BitSet) {
        let colouring = &census.colouring;
        let mut motif = Motif::of(colouring, seed);
        let mut colours = BitSet::from_members(colouring.len(), [seed as usize]);
        let mut gain = self.gain(census, &colours);
        // Nearly free at first, so that what is implied goes before anything that matters.
        let mut price = self.price / 4.0;
        for sweep in 0..6 {
            for at in (0..motif.0.len()).rev() {
                let rest = motif.0[..at].iter().chain(&motif.0[at + 1..]);
                let others = self.matcher.all(colouring, rest);
                let mut index = 0;
                while index < motif.0[at].size() {
                    let weaker = index.checked_sub(1).and_then(|i| motif.0[at].without(i));
                    let mut wider = others.clone();
                    if let Some(weaker) = &weaker {
                        wider.intersect_with(&self.matcher.one(colouring, weaker));
                    }
                    let same = wider.count() == colours.count();
                    let after = if same {
                        gain
                    } else {
                        self.gain(census, &wider)
                    };
                    let saved = motif.0[at].size() - weaker.as_ref().map_or(0, Test::size);
                    if after + price * saved as f32 <= gain {
                        index += 1;
                        continue;
                    }
                    (colours, gain) = (wider, after);
                    match weaker {
                        Some(weaker) => motif.0[at] = weaker,
                        None => {
                            motif.0.remove(at);
                            break;
                        }
                    }
                }
            }
            if sweep > 0 && motif.query(colouring).size() <= max_atoms {
                break;
            }
            price *= 4.0;
        }
        (motif, colours)
    }

    fn gain_of(&self, [gradient, curvature]: [f32; 2]) -> f32 {
        let share = curvature / self.total[1];
        let centred = gradient - self.total[0] * share;
        0.5 * centred * centred / (curvature * (1.0 - share).abs() + RIDGE as f32)
    }

    /// The gain of the best threshold on the number of rows of one colour.
    fn gain_of_one(&self, holders: &[[u32; 2]]) -> f32 {
        let (mut sum, mut best) = ([0.0; 2], 0f32);
        for equal in holders.chunk_by(|a, b| a[1] == b[1]) {
            sum = (equal.iter().map(|h| &self.slopes[h[0] as usize])).fold(sum, add);
            best = best.max(self.gain_of(sum));
        }
        best
    }

    /// The same for the rows of any of some colours.
    fn gain(&mut self, census: &Census, colours: &BitSet) -> f32 {
        let holders = || colours.iter().flat_map(|it| census.holders(it as u32));
        holders().for_each(|holder| self.counts[holder[0] as usize] += holder[1]);
        let mut sums = [[0.0; 2]; COUNTS];
        let mut take = |example: usize| {
            let sum =
                &mut sums[(std::mem::take(&mut self.counts[example]) as usize).min(COUNTS - 1)];
            *sum = add(*sum, &self.slopes[example]);
        };
        match colours.count() * 32 > self.slopes.len() {
            true => (0..self.slopes.len()).for_each(take),
            false => holders().for_each(|holder| take(holder[0] as usize)),
        }
        let (mut sum, mut best) = ([0.0; 2], 0f32);
        for equal in sums[1..].iter().rev() {
            sum = add(sum, equal);
            best = best.max(self.gain_of(sum));
        }
        best
    }
}

fn add(sum: [f32; 2], slope: &[f32; 2]) -> [f32; 2] {
    [sum[0] + slope[0], sum[1] + slope[1]]
}

/// Whether two colours occur in mostly the same examples, the first sorted.
fn overlap(examples: &[u32], holders: &[[u32; 2]]) -> bool {
    let shared = holders
        .iter()
        .filter(|h| examples.binary_search(&h[0]).is_ok());
    3 * shared.count() > 2 * examples.len().max(holders.len())
}
