//! Tree patterns, found by taking a telling colour and leaving out what does not matter of it.

use std::sync::Arc;

use relsep_core::{Aggregate, Atom, Bound, Measure, Query};

use crate::column::{Cells, Column, Literal, Rule, Source, Split};
use crate::space::{Census, Colouring};
use crate::tuning::{ATOM_CHARGE, RIDGE};

/// The colours that one try starts from, and the examples that each must occur in.
const MOTIF_SEEDS: usize = 6;

const MOTIF_SUPPORT: usize = 5;

/// Larger counts of a motif are not told apart while it is shortened.
const COUNTS: usize = 32;

/// A colour with more neighbours is too rare and long to start from.
const MOST_NEIGHBOURS: usize = 12;

/// A conjunction of tests on a row and its neighbours.
#[derive(Clone, Default, PartialEq)]
struct Motif(Vec<Test>);

#[derive(Clone, PartialEq)]
enum Test {
    /// A column of the colouring has this code.
    Code(usize, u32),
    /// At least this many neighbours fit.
    AtLeast(usize, Motif),
    /// There are at most this many neighbours.
    AtMost(usize),
}

impl Motif {
    /// All that is true of a colour, the shortest tests first.
    fn of(colouring: &Colouring, colour: u32) -> Self {
        let mut motif = Self::codes(colouring, colour);
        let Some((_, below)) = &colouring.below else {
            return motif;
        };
        let near = colouring.neighbours(colour);
        motif.0.push(Test::AtMost(near.len()));
        let near = &near[..near.len().min(MOST_NEIGHBOURS)];
        // Neighbours are also counted by less than their colour, as they may come to look alike.
        let coarse = near.iter().map(|&other| Self::codes(below, other));
        let fine = near.iter().map(|&other| Self::of(below, other));
        let any = near.first().map(|_| Self::default());
        for inner in any.into_iter().chain(coarse).chain(fine) {
            let count = near.iter().filter(|&&other| inner.holds(below, other));
            let test = Test::AtLeast(count.count(), inner);
            if !motif.0.contains(&test) {
                motif.0.push(test);
            }
        }
        motif
    }

    fn codes(colouring: &Colouring, colour: u32) -> Self {
        let codes = (0..colouring.columns.len()).map(|at| (at, colouring.code(colour, at)));
        let known = codes.filter(|&(_, code)| code != 0);
        Self(known.map(|(at, code)| Test::Code(at, code)).collect())
    }

    fn holds(&self, colouring: &Colouring, colour: u32) -> bool {
        self.0.iter().all(|test| test.holds(colouring, colour))
    }

    fn query(&self, colouring: &Colouring) -> Query {
        let literal = |test: &Test| {
            let &Test::Code(at, code) = test else {
                return None;
            };
            let column = &colouring.columns[at];
            Some(match column.cells {
                Cells::Category { .. } => Literal::new(column, Split::In(vec![code])),
                Cells::Ordered { .. } => Literal::new(column, Split::AtLeast(0)),
            })
        };
        let mut query = Rule(self.0.iter().filter_map(literal).collect()).query(1);
        for (test, (path, below)) in self.0.iter().zip(colouring.below.iter().cycle()) {
            let mut steps = path.steps.clone();
            let bound = match (test, steps.last_mut()) {
                (Test::AtLeast(count, inner), Some(last)) => {
                    last.filter = (!inner.0.is_empty()).then(|| inner.query(below));
                    Bound::AtLeast(*count as f64)
                }
                (Test::AtMost(count), _) => Bound::Below(*count as f64 + 1.0),
                _ => continue,
            };
            (query.atoms).push(Atom::Aggregate(
                0,
                Aggregate::new(steps, Measure::Count, bound),
            ));
        }
        query
    }
}

impl Test {
    #[inline]
    fn holds(&self, colouring: &Colouring, colour: u32) -> bool {
        match (self, &colouring.below) {
            (Self::Code(at, code), _) => colouring.code(colour, *at) == *code,
            (Self::AtMost(count), _) => colouring.neighbours(colour).len() <= *count,
            (Self::AtLeast(count, inner), Some((_, below))) => {
                let near = colouring.neighbours(colour);
                let mut fitting = near.iter().filter(|&&other| inner.holds(below, other));
                near.len() >= *count && fitting.nth(count - 1).is_some()
            }
            (Self::AtLeast(..), None) => false,
        }
    }

    /// Keeps the colours that pass. A neighbour that many of them share is tested once.
    fn retain(&self, colouring: &Colouring, colours: &mut Vec<u32>) {
        match (self, &colouring.below) {
            (Self::AtLeast(count, inner), Some((_, below)))
                if colours.len() > 8 && !inner.0.is_empty() =>
            {
                let (mut fits, mut near) = (vec![false; below.len()], Vec::new());
                for &colour in colours.iter() {
                    near.extend_from_slice(colouring.neighbours(colour));
                }
                keep(&mut near, |other| {
                    !std::mem::replace(&mut fits[other as usize], true)
                });
                fits.fill(false);
                inner
                    .0
                    .iter()
                    .for_each(|test| test.retain(below, &mut near));
                near.iter().for_each(|&other| fits[other as usize] = true);
                keep(colours, |colour| {
                    let near = colouring.neighbours(colour).iter();
                    near.map(|&other| usize::from(fits[other as usize]))
                        .sum::<usize>()
                        >= *count
                });
            }
            (Self::AtLeast(count, inner), _) if inner.0.is_empty() => {
                keep(colours, |colour| {
                    colouring.neighbours(colour).len() >= *count
                });
            }
            (Self::Code(at, code), _) => {
                keep(colours, |colour| colouring.code(colour, *at) == *code)
            }
            _ => keep(colours, |colour| self.holds(colouring, colour)),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::AtLeast(_, inner) => 1 + inner.0.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// The test without the one at `index`, counting back from the end of what is inside it.
    fn without(&self, mut index: usize) -> Option<Self> {
        let Self::AtLeast(count, inner) = self else {
            return None;
        };
        let mut inner = inner.clone();
        for at in (0..inner.0.len()).rev() {
            let size = inner.0[at].size();
            if index < size {
                match index {
                    0 => drop(inner.0.remove(at)),
                    _ => inner.0[at] = inner.0[at].without(index - 1)?,
                }
                return Some(Self::AtLeast(*count, inner));
            }
            index -= size;
        }
        None
    }
}

/// Scores thresholds on the number of rows with some colours, exactly.
pub(super) struct Miner<'a> {
    slopes: &'a [[f32; 2]],
    total: [f32; 2],
    /// What an atom costs.
    price: f32,
    /// Zero for each example between uses.
    counts: Vec<u32>,
}

impl<'a> Miner<'a> {
    pub(super) fn new(slopes: &'a [[f32; 2]], price: f32) -> Self {
        Self {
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
            let mut fits = vec![false; census.colouring.len()];
            colours
                .iter()
                .for_each(|&colour| fits[colour as usize] = true);
            let mut examples: Vec<u32> = census.holders(colour).iter().map(|h| h[0]).collect();
            examples.sort_unstable();
            covered.push(examples);
            let rows = census.colouring.of_row.iter();
            let cells = Cells::flags(rows.map(|&colour| Some(fits[colour as usize])));
            let source = Source::Clause(motif.query(&census.colouring));
            columns.extend(Column::new(&Arc::default(), None, source, cells));
        }
        columns
    }

    /// Drops each test, at any depth, that costs more than it gains. Returns what fits, too.
    fn shorten(&mut self, census: &Census, seed: u32, max_atoms: usize) -> (Motif, Vec<u32>) {
        let colouring = &census.colouring;
        let mut motif = Motif::of(colouring, seed);
        let (mut colours, mut gain) = (vec![seed], self.gain(census, &[seed]));
        // Nearly free at first, so that what is implied goes before anything that matters.
        let mut price = self.price / 4.0;
        for sweep in 0..6 {
            // The colours that pass the tests before each one.
            let mut passing = vec![(0..colouring.len() as u32).collect::<Vec<_>>()];
            for test in &motif.0[..motif.0.len().saturating_sub(1)] {
                let mut left = passing[passing.len() - 1].clone();
                test.retain(colouring, &mut left);
                passing.push(left);
            }
            for (at, mut others) in passing.into_iter().take(motif.0.len()).enumerate().rev() {
                (motif.0[at + 1..].iter()).for_each(|test| test.retain(colouring, &mut others));
                let mut index = 0;
                while index < motif.0[at].size() {
                    let weaker = index.checked_sub(1).and_then(|i| motif.0[at].without(i));
                    let mut wider = others.clone();
                    weaker
                        .iter()
                        .for_each(|test| test.retain(colouring, &mut wider));
                    let same = wider.len() == colours.len();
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
    fn gain(&mut self, census: &Census, colours: &[u32]) -> f32 {
        let holders = colours.iter().flat_map(|&colour| census.holders(colour));
        (holders.clone()).for_each(|holder| self.counts[holder[0] as usize] += holder[1]);
        let mut sums = [[0.0; 2]; COUNTS];
        let mut take = |example: usize| {
            let sum =
                &mut sums[(std::mem::take(&mut self.counts[example]) as usize).min(COUNTS - 1)];
            *sum = add(*sum, &self.slopes[example]);
        };
        match colours.len() * 32 > self.slopes.len() {
            true => (0..self.slopes.len()).for_each(take),
            false => holders.for_each(|holder| take(holder[0] as usize)),
        }
        let (mut sum, mut best) = ([0.0; 2], 0f32);
        for equal in sums[1..].iter().rev() {
            sum = add(sum, equal);
            best = best.max(self.gain_of(sum));
        }
        best
    }
}

/// [`Vec::retain`] without the branch, which would be mispredicted half the time.
#[inline]
fn keep(colours: &mut Vec<u32>, mut passes: impl FnMut(u32) -> bool) {
    let mut kept = 0;
    for at in 0..colours.len() {
        colours[kept] = colours[at];
        kept += usize::from(passes(colours[at]));
    }
    colours.truncate(kept);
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
