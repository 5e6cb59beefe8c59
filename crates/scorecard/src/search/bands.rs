//! The best bands of one column, from its histogram of gradients and curvatures.

use smallvec::SmallVec;

use super::line::turns;
use super::prices::Prices;
use crate::column::{Cells, Column, Split, list_charge};
use crate::tuning::{BANDS, LONGEST_LIST, RIDGE};

/// The gradient, the curvature and the number of the training examples in a bin.
pub(super) type Sums = [f64; 3];

/// The indices of some cuts, rising.
type Cuts = SmallVec<[usize; BANDS]>;

/// What the bands may be.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub(super) prices: Prices,
    /// The fewest examples in a band.
    pub(super) support: f64,
    /// The most terms.
    pub(super) room: usize,
    /// 1 if the score may only rise, and -1 if it may only fall.
    pub(super) direction: f64,
}

/// For each bin or category, the sums of the `rows`' four parts.
pub(super) fn histogram(column: &Column, rows: &[[f32; 4]]) -> Vec<[f32; 4]> {
    fn tally<T: Copy + Into<u32>>(cells: &[T], len: usize, rows: &[[f32; 4]]) -> Vec<[f32; 4]> {
        let mut histogram = vec![[0.0; 4]; len];
        for (&cell, row) in cells.iter().zip(rows) {
            let sums = &mut histogram[cell.into() as usize];
            *sums = std::array::from_fn(|part| sums[part] + row[part]);
        }
        histogram
    }
    match &column.cells {
        Cells::Ordered { bins, cuts, .. } => tally(bins, cuts.len() + 2, rows),
        Cells::Category { codes, names } => tally(codes, names.len() + 1, rows),
    }
}

/// The tests that make the best bands, and what those gain on the rest. There may be none.
pub(super) fn best(column: &Column, mut bins: Vec<Sums>, terms: Terms) -> Vec<Split> {
    let all = bins.iter().fold([0.0; 3], plus);
    let shift = all[0] / all[1].max(1e-9);
    bins.iter_mut().for_each(|bin| bin[0] -= shift * bin[1]);
    let mut apart = Vec::new();
    for bin in [0].into_iter().chain(column.special.iter().copied()) {
        let sums = std::mem::take(&mut bins[usize::from(bin)]);
        apart.extend((sums[2] > 0.0 && sums[2] < all[2]).then_some(Split::Bin(bin)));
    }
    apart.truncate(terms.room.saturating_sub(1));
    let most = (BANDS - 1).min(terms.room - apart.len());
    let mut splits = match column.cells {
        Cells::Ordered { .. } => steps(&bins, most, terms),
        Cells::Category { .. } => lists(&bins, most, terms),
    };
    // Whether a value is there at all is a column of its own.
    if !splits.is_empty() || !column.special.is_empty() {
        splits.append(&mut apart);
    }
    splits
}

fn plus(a: Sums, b: &Sums) -> Sums {
    std::array::from_fn(|part| a[part] + b[part])
}

fn minus(a: Sums, b: Sums) -> Sums {
    std::array::from_fn(|part| a[part] - b[part])
}

/// The loss that a weight of its own saves on a band.
fn gain(band: Sums) -> f64 {
    band[0] * band[0] / (2.0 * (band[1] + RIDGE))
}

/// Adds the best cut while that pays, and after each moves all to their best places.
fn steps(bins: &[Sums], most: usize, terms: Terms) -> Vec<Split> {
    // Entry `c + 1` sums the bins below cut `c`.
    let below = Vec::from_iter(bins.iter().scan([0.0; 3], |sum, bin| {
        *sum = plus(*sum, bin);
        Some(*sum)
    }));
    let places = bins.len() - 2;
    let bands = |cuts: &[usize]| {
        let mut bands = [[0.0; 3]; BANDS];
        let mut start = [0.0; 3];
        for (band, &cut) in bands.iter_mut().zip(cuts.iter().chain([&places])) {
            (*band, start) = (minus(below[cut + 1], start), below[cut + 1]);
        }
        bands
    };
    let value = |band: Sums| band[0] / (band[1] + RIDGE);
    // A new cut changes one band alone.
    let with_best = |cuts: &[usize]| {
        let (old, count) = (bands(cuts), cuts.len() + 1);
        let (gains, values) = (old.map(gain), old.map(value));
        let known = gains.iter().sum::<f64>() - terms.prices.band() * count as f64;
        let (mut best, mut first) = ((f64::MIN, None), 0);
        for (at, &end) in cuts.iter().chain([&places]).enumerate() {
            let start = if at == 0 { [0.0; 3] } else { below[first] };
            for new in std::mem::replace(&mut first, end + 1)..end {
                let halves = [
                    minus(below[new + 1], start),
                    minus(below[end + 1], below[new + 1]),
                ];
                let most = known - gains[at] + gain(halves[0]) + gain(halves[1]);
                if most <= best.0 || halves[0][2].min(halves[1][2]) < terms.support {
                    continue;
                }
                let level = |band: usize| match band.checked_sub(at) {
                    None => values[band],
                    Some(half @ 0..2) => value(halves[half]),
                    Some(_) => values[band - 1],
                };
                let mut rises = [0.0; BANDS];
                (0..count).for_each(|step| rises[step] = level(step + 1) - level(step));
                let rises = rises[..count].iter().copied();
                let worth = most - terms.prices.turn * turns(rises.clone());
                if worth > best.0 && rises.into_iter().all(|it| it * terms.direction >= 0.0) {
                    best = (worth, Some((at, new)));
                }
            }
        }
        let mut cuts = Cuts::from_slice(cuts);
        if let Some((at, new)) = best.1 {
            cuts.insert(at, new);
        }
        (best.0, cuts)
    };
    let mut best = (f64::MIN, Cuts::new());
    while best.1.len() < most {
        let mut more = with_best(&best.1);
        if more.0 > f64::MIN && !best.1.is_empty() {
            for at in 0..more.1.len() {
                more.1.remove(at);
                more = with_best(&more.1);
            }
        }
        if more.0 <= best.0 {
            break;
        }
        best = more;
    }
    // The steps lead away from the largest band, which is what the prior takes a null to be like.
    let sizes = bands(&best.1).map(|band| band[2]);
    let largest = (0..=best.1.len()).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
    let step = |(at, cut): (usize, usize)| match Some(at) < largest {
        true => Split::Below(cut as u8),
        false => Split::AtLeast(cut as u8),
    };
    best.1.into_iter().enumerate().map(step).collect()
}

/// Takes the best list of categories out of the rest, while that pays.
fn lists(bins: &[Sums], most: usize, terms: Terms) -> Vec<Split> {
    let (price, support) = (terms.prices.nat, terms.support);
    let mut left = Vec::from_iter((1..bins.len()).filter(|&code| bins[code][2] >= support));
    let (mut rest, mut splits) = (bins.iter().fold([0.0; 3], plus), Vec::new());
    while splits.len() < most {
        let shift = rest[0] / rest[1].max(1e-9);
        let lead = |&code: &usize| {
            (bins[code][0] - shift * bins[code][1]) / (bins[code][1] + RIDGE).sqrt()
        };
        left.sort_by(|a, b| lead(a).total_cmp(&lead(b)));
        let mut best = (
            if splits.is_empty() {
                f64::MIN
            } else {
                terms.prices.band()
            },
            Vec::new(),
        );
        for ranked in [
            Vec::from_iter(left.iter().take(LONGEST_LIST)),
            left.iter().rev().take(LONGEST_LIST).collect(),
        ] {
            let mut list = [0.0; 3];
            for (len, &&code) in (1..).zip(&ranked) {
                list = plus(list, &bins[code]);
                let others = minus(rest, list);
                let worth = gain(list) + gain(others)
                    - gain(rest)
                    - price * list_charge(len, bins.len() - 1)
                    - terms.prices.word * len as f64;
                if others[2] >= support && worth > best.0 {
                    best = (
                        worth,
                        ranked[..len].iter().map(|&&code| code as u32).collect(),
                    );
                }
            }
        }
        let mut codes = best.1;
        if codes.is_empty() {
            break;
        }
        codes.sort_unstable();
        left.retain(|&code| !codes.contains(&(code as u32)));
        rest = (codes.iter()).fold(rest, |rest, &code| minus(rest, bins[code as usize]));
        splits.push(Split::In(codes));
    }
    splits
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bins of some planted bands, with a little noise, give back those bands.
    #[test]
    fn steps_find_planted_bands_and_keep_their_direction() {
        let mut rng = fastrand::Rng::with_seed(2);
        for case in 0..200 {
            let mut cuts = rng.choose_multiple(0..20u8, 1 + case % 4);
            cuts.sort_unstable();
            let sign = if rng.bool() { 1.0 } else { -1.0 };
            let mut bin = |at: u8| {
                let level = cuts.iter().filter(|&&cut| cut + 2 <= at).count() as f64;
                [
                    100.0 * (sign * (level - 2.0) + 0.05 * (rng.f64() - 0.5)),
                    100.0,
                    400.0,
                ]
            };
            let bins = Vec::from_iter([[0.0; 3]].into_iter().chain((1..22).map(&mut bin)));
            let found = |direction| {
                let cut = |split| match split {
                    Split::AtLeast(cut) | Split::Below(cut) => cut,
                    other => panic!("{other:?}"),
                };
                let terms = Terms {
                    prices: Prices {
                        nat: 1.0,
                        turn: 1.0,
                        word: 0.0,
                    },
                    support: 3.0,
                    room: 9,
                    direction,
                };
                Vec::from_iter(steps(&bins, BANDS - 1, terms).into_iter().map(cut))
            };
            assert_eq!([found(0.0), found(sign)], [cuts.clone(), cuts.clone()]);
            assert_ne!(found(-sign), cuts);
        }
    }
}
