//! Scoring every test on a column with one histogram of gradients and curvatures.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::BitSet;

use crate::column::{Cells, Column};
use crate::cuts::MAX_CUTS;
use crate::logistic::RIDGE;
use crate::rule::{Literal, Split, list_charge};

/// The lengths of the lists of categories that are tried.
const LIST_LENGTHS: [usize; 7] = [1, 2, 3, 4, 6, 8, MAX_LIST];
const MAX_LIST: usize = 12;

/// A gradient in the high half and a curvature in the low half. One exact addition sums both.
type Packed = i64;

/// The gradient and curvature of each of some rows.
pub(super) struct Pulls {
    /// The rows, unless they are all.
    rows: Option<Vec<u32>>,
    packed: Vec<Packed>,
    total: Packed,
    /// The sum that a candidate is compared with.
    baseline: [f32; 2],
    units: [f32; 2],
}

/// The best tests on one column, each with its gain less its charge.
pub(super) type Scored = Vec<(f32, Literal)>;

impl Pulls {
    pub(super) fn new(pulls: &[[f32; 2]]) -> Self {
        let sum = |part: usize| pulls.iter().map(|p| f64::from(p[part].abs())).sum::<f64>();
        let units = [0, 1].map(|part| (sum(part) / f64::from(1 << 30)).max(1e-20) as f32);
        let scale = units.map(f32::recip);
        let pack = |p: &[f32; 2]| {
            (Packed::from((p[0] * scale[0]) as i32) << 32) + Packed::from((p[1] * scale[1]) as i32)
        };
        let packed: Vec<Packed> = pulls.iter().map(pack).collect();
        let mut all = Self {
            rows: None,
            total: packed.iter().sum(),
            baseline: [0.0; 2],
            packed,
            units,
        };
        all.baseline = all.unpack(all.total);
        all
    }

    /// The pulls of some of all rows. If the model already tells those from the others, `apart`
    /// compares candidates within them.
    pub(super) fn within(&self, rows: &BitSet, apart: bool) -> Self {
        let mut kept = Vec::with_capacity(rows.count());
        rows.iter()
            .for_each(|row| kept.extend((self.packed[row] != 0).then_some(row as u32)));
        let packed: Vec<Packed> = kept.iter().map(|&row| self.packed[row as usize]).collect();
        let total = packed.iter().sum();
        Self {
            rows: Some(kept),
            baseline: if apart {
                self.unpack(total)
            } else {
                self.baseline
            },
            packed,
            total,
            units: self.units,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.packed.len()
    }

    #[inline]
    fn unpack(&self, sum: Packed) -> [f32; 2] {
        let curvature = sum as i32;
        [
            (sum >> 32) as i32 as f32 * self.units[0],
            curvature as f32 * self.units[1],
        ]
    }

    /// The signed root of twice the loss that a Newton step on these rows and an intercept saves.
    #[inline]
    fn z(&self, sum: Packed) -> f32 {
        let (gradient, variance) = self.centred(sum);
        gradient / variance.sqrt()
    }

    #[inline]
    fn centred(&self, sum: Packed) -> (f32, f32) {
        let [gradient, curvature] = self.unpack(sum);
        let share = curvature / (self.baseline[1] + 1e-9);
        let variance = curvature * (1.0 - share).max(0.0) + RIDGE as f32;
        (gradient - self.baseline[0] * share, variance)
    }

    #[inline]
    fn gain(&self, sum: Packed) -> f32 {
        let (gradient, variance) = self.centred(sum);
        0.5 * gradient * gradient / variance
    }

    /// The gain of all these rows together.
    pub(super) fn own_gain(&self) -> f32 {
        self.gain(self.total)
    }

    /// The best tests on each column. A nat of description costs `price`.
    pub(super) fn scan(&self, columns: &[&Arc<Column>], price: f32) -> Vec<Scored> {
        let group = |group: &[&Arc<Column>]| {
            let mut histograms = self.histograms(group).into_iter();
            let score = |column: &&Arc<Column>| {
                let histogram = histograms.next().unwrap_or([0; BINS]);
                let mut tests = match &column.cells {
                    Cells::Ordered { cuts, .. } => self.best_cut(column, &histogram, cuts.len()),
                    Cells::Category { codes, names } => {
                        self.best_lists(column, codes, names.len(), price)
                    }
                };
                tests
                    .iter_mut()
                    .for_each(|test| test.0 -= price * column.charge as f32);
                tests
            };
            group.iter().map(score).collect::<Vec<_>>()
        };
        let groups = columns
            .par_chunks(WIDTH)
            .with_min_len(1 + 50_000 / (self.len() + 100));
        groups.flat_map_iter(group).collect()
    }

    /// Several columns at once, so that additions to one crowded bin need not wait for each other.
    fn histograms(&self, group: &[&Arc<Column>]) -> [[Packed; BINS]; WIDTH] {
        let bins = |at: usize| match &group.get(at)?.cells {
            Cells::Ordered { bins, .. } => Some(&bins[..]),
            Cells::Category { .. } => None,
        };
        let mut histograms = [[0; BINS]; WIDTH];
        let Some(any) = (0..WIDTH).find_map(bins) else {
            return histograms;
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| &bins(at).unwrap_or(any)[..any.len()]);
        let mut add = |cells: [u8; WIDTH], pull: Packed| {
            for (histogram, bin) in histograms.iter_mut().zip(cells) {
                histogram[bin as usize % BINS] += pull;
            }
        };
        match &self.rows {
            None => {
                for (row, &pull) in self.packed[..a.len()].iter().enumerate() {
                    add([a[row], b[row], c[row], d[row]], pull);
                }
            }
            Some(rows) => {
                for (row, &pull) in rows.iter().map(|&row| row as usize).zip(&self.packed) {
                    add([a[row], b[row], c[row], d[row]], pull);
                }
            }
        }
        histograms
    }

    fn best_cut(&self, column: &Arc<Column>, histogram: &[Packed; BINS], cuts: usize) -> Scored {
        // With no nulls, the two sides of a cut through all rows are one feature.
        let one_side = column.monotone || (self.rows.is_none() && histogram[0] == 0);
        let mut best = (0.0, None);
        let mut below = 0;
        for cut in 0..cuts as u8 {
            below += histogram[cut as usize + 1];
            let mut offer = |sum: Packed, split| {
                let gain = self.gain(sum);
                if gain > best.0 && sum != self.total {
                    best = (gain, Some(split));
                }
            };
            offer(self.total - histogram[0] - below, Split::AtLeast(cut));
            if !one_side {
                offer(below, Split::Below(cut));
            }
        }
        Vec::from_iter(best.1.map(|split| (best.0, Literal::new(column, split))))
    }

    /// For each sign, the best category and the best list of them; and the best one to exclude.
    fn best_lists(&self, column: &Arc<Column>, codes: &[u32], levels: usize, price: f32) -> Scored {
        let mut histogram = vec![0; levels + 1];
        let mut add = |row: usize, pull: Packed| histogram[codes[row] as usize] += pull;
        match &self.rows {
            None => self
                .packed
                .iter()
                .enumerate()
                .for_each(|(row, &p)| add(row, p)),
            Some(rows) => rows
                .iter()
                .zip(&self.packed)
                .for_each(|(&r, &p)| add(r as usize, p)),
        }
        let present = (1..=levels as u32).filter(|&code| histogram[code as usize] != 0);
        let mut ranked: Vec<(f32, u32)> = present
            .map(|c| (self.z(histogram[c as usize]), c))
            .collect();
        let mut tests = Vec::new();
        if self.rows.is_some() && levels > 2 {
            let rest = |code: u32| self.total - histogram[0] - histogram[code as usize];
            let others = ranked
                .iter()
                .map(|&(_, code)| (self.gain(rest(code)), code));
            let best = others.max_by(|a, b| a.0.total_cmp(&b.0));
            tests.extend(best.map(|(gain, code)| (gain, Split::Not(code))));
        }
        let longest = MAX_LIST.min(ranked.len()).min((levels / 2).max(1));
        for sign in [1.0f32, -1.0].into_iter().filter(|_| longest > 0) {
            let order = |a: &(f32, u32), b: &(f32, u32)| {
                (sign * b.0).total_cmp(&(sign * a.0)).then(a.1.cmp(&b.1))
            };
            ranked.select_nth_unstable_by(longest - 1, order);
            ranked[..longest].sort_unstable_by(order);
            let score = |len: usize| {
                let sum = ranked[..len].iter().map(|c| histogram[c.1 as usize]).sum();
                let gain = if sum == self.total {
                    0.0
                } else {
                    self.gain(sum)
                };
                (gain - price * list_charge(len, levels) as f32, len)
            };
            let lists = LIST_LENGTHS[1..]
                .iter()
                .filter(|&&len| len <= longest)
                .map(|&len| score(len));
            let best = lists.max_by(|a, b| a.0.total_cmp(&b.0));
            for (score, len) in [score(1)].into_iter().chain(best).filter(|s| s.0 > 0.0) {
                let mut codes: Vec<u32> = ranked[..len].iter().map(|c| c.1).collect();
                codes.sort_unstable();
                tests.push((score, Split::In(codes)));
            }
        }
        tests
            .into_iter()
            .map(|(score, split)| (score, Literal::new(column, split)))
            .collect()
    }
}

const BINS: usize = MAX_CUTS + 2;
const WIDTH: usize = 4;
