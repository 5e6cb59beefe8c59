//! Scoring every test on a column, within eight parents at once, from one histogram.

use std::sync::Arc;

use multiversion::multiversion;
use rayon::prelude::*;

use super::gradients::{BATCH, PARENTS, Panel, Sums};
use crate::column::{Cells, Column, Split, list_charge};
use crate::cuts::MAX_CUTS;
use crate::tuning::LONGEST_LIST;

const BINS: usize = MAX_CUTS + 2;

/// It has a spare bin. Processors confuse addresses that are 4 KiB apart, which would triple the time.
pub(super) type Histogram = [Sums; BINS + 1];
pub(super) const EMPTY: Histogram = [Sums([0; PARENTS]); BINS + 1];

/// The columns that are read together, so that additions to one crowded bin need not wait.
pub(super) const WIDTH: usize = 8;

/// A test on a column that improves on a parent.
pub(super) struct Found {
    pub(super) column: usize,
    pub(super) parent: usize,
    pub(super) split: Split,
    /// The gain of the parent with the test, less the charge for the test.
    pub(super) score: f32,
}

/// One pass over some columns.
pub(super) struct Scan {
    pub(super) panel: Panel,
    /// The score that a test must pass, for each parent.
    pub(super) bars: [f32; PARENTS],
    /// What a nat of description costs.
    pub(super) price: f32,
}

impl Scan {
    /// The best tests on each column.
    pub(super) fn run(&self, columns: &[&Arc<Column>]) -> Vec<Found> {
        let length = WIDTH * (1 + 50_000 / (self.panel.rows.len() + 100));
        let part = |(at, columns)| self.part(columns, at * length);
        match columns.len() <= length {
            true => part((0, columns)),
            false => (columns.par_chunks(length).enumerate().flat_map_iter(part)).collect(),
        }
    }

    fn part(&self, columns: &[&Arc<Column>], first: usize) -> Vec<Found> {
        let (mut found, mut ordered) = (Vec::new(), Vec::new());
        for (at, column) in (first..).zip(columns) {
            let charge = self.price * column.charge as f32;
            let mut offer = |parent: usize, gain: f32, split: &dyn Fn() -> Split| {
                if gain - charge > self.bars[parent] {
                    found.push(Found {
                        column: at,
                        parent,
                        split: split(),
                        score: gain - charge,
                    });
                }
            };
            match &column.cells {
                Cells::Ordered { bins, cuts, .. } => ordered.push((at, &bins[..], cuts.len())),
                Cells::Category { codes, names } => self.lists(codes, names.len(), &mut offer),
            }
        }
        let (mut tallies, mut scratch) = ([EMPTY; WIDTH], Scratch::EMPTY);
        for group in ordered.chunks(WIDTH) {
            let group_of = |at: usize| group[at % group.len()];
            for (at, histogram) in tallies.iter_mut().enumerate() {
                histogram[..group_of(at).2 + 2].fill(Sums::default());
            }
            histograms(
                &self.panel,
                std::array::from_fn(|at| group_of(at).1),
                &mut tallies,
            );
            for (&(at, _, cuts), histogram) in group.iter().zip(&tallies) {
                let column = columns[at - first];
                let bins = &histogram[..=cuts];
                let best = best_cuts(&self.panel, bins, column.monotone, &mut scratch);
                for (parent, key) in best.into_iter().enumerate() {
                    let score = f32::from_bits(key as u32) - self.price * column.charge as f32;
                    if score > self.bars[parent] {
                        let side = [Split::Below, Split::AtLeast][key as usize % 2];
                        found.push(Found {
                            column: at,
                            parent,
                            split: side(key as u8 % 64 / 2),
                            score,
                        });
                    }
                }
            }
        }
        found
    }

    /// For each parent and sign, the best category and the best list; and the best to exclude.
    fn lists(
        &self,
        codes: &[u32],
        levels: usize,
        offer: &mut impl FnMut(usize, f32, &dyn Fn() -> Split),
    ) {
        let (histogram, gains) = tally(&self.panel, codes, levels);
        let longest = LONGEST_LIST.min((levels / 2).max(1));
        let mut ranked: Vec<(f32, u32)> = Vec::with_capacity(longest + 1);
        for parent in (0..PARENTS).filter(|&parent| self.bars[parent] < f32::INFINITY) {
            let sum = |code: u32| histogram[code as usize].0[parent];
            let gain = |sum: i32| self.panel.signed_gain(parent, sum).abs();
            for sign in [1.0, -1.0] {
                ranked.clear();
                let mut least = 0.05;
                for (code, gains) in (0..).zip(&gains).skip(1) {
                    let own = sign * gains[parent];
                    if own > least {
                        ranked.insert(ranked.partition_point(|r| r.0 >= own), (own, code));
                        ranked.truncate(longest);
                        least = ranked.get(longest - 1).map_or(least, |last| last.0);
                    }
                }
                let Some(&(single, code)) = ranked.first() else {
                    continue;
                };
                offer(parent, single, &|| Split::In(vec![code]));
                if levels > 2 {
                    let present = self.panel.total.0[parent].wrapping_sub(sum(0));
                    let rest = gain(present.wrapping_sub(sum(code)));
                    // Through all rows this is no new split, unless there are nulls.
                    if (rest - single).abs() > 0.01 * single {
                        offer(parent, rest, &|| Split::Not(code));
                    }
                }
                let score = |len: usize| {
                    let sums = ranked[..len].iter().map(|entry| sum(entry.1));
                    let charge = self.price * list_charge(len, levels) as f32;
                    (gain(sums.fold(0, i32::wrapping_add)) - charge, len)
                };
                let lengths = 2..=ranked.len();
                if let Some((score, len)) = lengths.map(score).max_by(|a, b| a.0.total_cmp(&b.0)) {
                    offer(parent, score, &|| {
                        let mut codes: Vec<u32> = ranked[..len].iter().map(|r| r.1).collect();
                        codes.sort_unstable();
                        Split::In(codes)
                    });
                }
            }
        }
    }
}

/// Adds each row's slopes to its bin of each column.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn histograms(
    panel: &Panel,
    columns: [&[u8]; WIDTH],
    histograms: &mut [Histogram; WIDTH],
) {
    let (len, mut columns) = (columns[0].len(), columns);
    columns
        .iter_mut()
        .for_each(|column| *column = &column[..len]);
    for (&row, &slope) in panel.rows.iter().zip(&panel.slopes) {
        let mut bins = [0; WIDTH];
        for (bin, column) in bins.iter_mut().zip(&columns) {
            *bin = column[row as usize];
        }
        for (histogram, bin) in histograms.iter_mut().zip(bins) {
            let sums = &mut histogram[bin as usize % BINS];
            *sums = sums.plus(slope);
        }
    }
}

/// Room for the two sides of each cut, and their gains. Clearing it would take as long as using it.
struct Scratch([[i32; PARENTS]; BATCH], [[f32; PARENTS]; BATCH]);

impl Scratch {
    const EMPTY: Self = Self([[0; PARENTS]; BATCH], [[0.0; PARENTS]; BATCH]);
}

/// For each parent, the bits of the best gain, whose lowest six give the cut and the side.
/// The `bins` are those below the last cut.
#[multiversion(targets("x86_64+avx2"))]
fn best_cuts(
    panel: &Panel,
    bins: &[Sums],
    monotone: bool,
    scratch: &mut Scratch,
) -> [i32; PARENTS] {
    let (present, mut below) = (panel.total.minus(bins[0]), Sums::default());
    let (Scratch(sides, gains), cuts) = (scratch, bins.len() - 1);
    for (sides, &bin) in sides.chunks_exact_mut(2).zip(&bins[1..=cuts]) {
        below = below.plus(bin);
        sides[0] = if monotone { [0; PARENTS] } else { below.0 };
        sides[1] = present.minus(below).0;
    }
    panel.signed_gains(&sides[..2 * cuts], gains);
    let mut best = [0; PARENTS];
    for (test, gains) in (0..).zip(&gains[..2 * cuts]) {
        let test = std::hint::black_box(test);
        for lane in 0..PARENTS {
            best[lane] = best[lane].max(gains[lane].to_bits() as i32 & (i32::MAX - 63) | test);
        }
    }
    best
}

/// The sums of each category, and its signed gains.
#[multiversion(targets("x86_64+avx2"))]
fn tally(panel: &Panel, codes: &[u32], levels: usize) -> (Vec<Sums>, Vec<[f32; PARENTS]>) {
    let mut histogram = vec![Sums::default(); levels + 1];
    for (&row, &slope) in panel.rows.iter().zip(&panel.slopes) {
        let sums = &mut histogram[codes[row as usize] as usize];
        *sums = sums.plus(slope);
    }
    let mut gains = vec![[0.0; PARENTS]; levels + 1];
    for (sums, gains) in histogram.chunks(BATCH).zip(gains.chunks_mut(BATCH)) {
        let mut batch = [[0; PARENTS]; BATCH];
        (batch.iter_mut().zip(sums)).for_each(|(lanes, sums)| *lanes = sums.0);
        panel.signed_gains(&batch[..sums.len()], gains);
    }
    (histogram, gains)
}

#[cfg(test)]
mod tests {
    use relsep_core::BitSet;

    use super::super::gradients::Gradients;
    use super::*;
    use crate::column::{Literal, Source};
    use crate::cuts::Unit;
    use crate::tuning::RIDGE;

    #[test]
    fn the_best_cut_is_the_one_found_by_trying_each() {
        let (mut rng, len) = (fastrand::Rng::with_seed(1), 900);
        for _ in 0..40 {
            let value = |_| {
                if rng.u8(..9) == 0 {
                    f32::NAN
                } else {
                    rng.f32()
                }
            };
            let (values, step): (Vec<f32>, _) = ((0..len).map(value).collect(), rng.f32());
            let slope = |&value: &f32| {
                [
                    rng.f32() - 0.6 + 0.4 * f32::from(value > step),
                    rng.f32() / 4.0,
                ]
            };
            let slopes: Vec<[f32; 2]> = values.iter().map(slope).collect();
            let cells = Cells::ordered(&values, Unit::Plain);
            let column = Arc::new(
                Column::new(&Arc::default(), None, Source::Sum("x".into()), cells).unwrap(),
            );
            let parents: Vec<BitSet> = (1..=PARENTS)
                .map(|k| BitSet::from_fn(len, |_| rng.usize(..9) < k))
                .collect();

            let sums = |rows: &BitSet| {
                [0, 1].map(|part| rows.iter().map(|row| slopes[row][part]).sum::<f32>())
            };
            let gain = |parent: usize, split: Split| {
                let rows = Literal::new(&column, split)
                    .rows()
                    .intersection(&parents[parent]);
                let all = if parent.is_multiple_of(2) {
                    parents[parent].clone()
                } else {
                    BitSet::full(len)
                };
                let ([g, h], [all_g, all_h]) = (sums(&rows), sums(&all));
                (g - all_g * h / all_h).powi(2) / (h * (1.0 - h / all_h) + RIDGE as f32) / 2.0
            };
            let sets: Vec<_> = parents
                .iter()
                .zip(0..)
                .map(|(rows, at)| (rows, at % 2 == 0))
                .collect();
            let panel = Gradients::new(&slopes, len).panel(&sets);
            let found = Scan {
                panel,
                bars: [f32::MIN; PARENTS],
                price: 0.0,
            }
            .run(&[&column]);
            assert_eq!(found.len(), PARENTS);
            let Cells::Ordered { cuts, .. } = &column.cells else {
                unreachable!()
            };
            for Found {
                parent,
                split,
                score,
                ..
            } in found
            {
                let splits =
                    (0..cuts.len() as u8).flat_map(|cut| [Split::Below(cut), Split::AtLeast(cut)]);
                let best = splits.map(|split| gain(parent, split)).fold(0.0, f32::max);
                // Slopes are rounded.
                let slack = 0.05 + 0.03 * best;
                assert!((score - best).abs() < slack && gain(parent, split) > best - slack);
            }
        }
    }
}
