//! Round thresholds that split a column's values into bins. No label has a say in them.

use multiversion::multiversion;
use relsep_core::{DAY, Database, YEAR};

/// The most thresholds on one column. With the null bin that makes 32 bins.
pub(crate) const MAX_CUTS: usize = 30;
const CUT_SAMPLE: usize = 100;
/// Finer at the ends, where rare but telling values lie.
const QUANTILES: [f32; 21] = [
    0.0, 0.015, 0.04, 0.08, 0.13, 0.19, 0.25, 0.31, 0.37, 0.44, 0.5, 0.56, 0.63, 0.69, 0.75, 0.81,
    0.87, 0.92, 0.96, 0.985, 1.0,
];
const TIME_UNITS: [f64; 4] = [864e5, 36e5, 6e4, 1e3];

/// What the values are, which decides what counts as round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Plain,
    Count,
    Duration,
    /// A duration in steps, each of which counts as a day.
    Steps,
    Instant,
}

impl Unit {
    /// That of an age in a database.
    pub(crate) fn of_age(db: &Database) -> Self {
        match db.schema().counts_steps() {
            true => Self::Steps,
            false => Self::Duration,
        }
    }
}

/// Rising thresholds, each between two of the `values`. NaN is null.
/// They lie at the quantiles of `len` rows, each of which has one of the values.
pub(crate) fn cuts(
    values: &[f32],
    (len, of_row): (usize, impl Fn(usize) -> f32),
    unit: Unit,
) -> Vec<f64> {
    let (least, most) = range(values);
    if least >= most {
        return Vec::new();
    }
    if unit == Unit::Count && most - least <= 16.0 {
        return (least as u32 + 1..=most as u32).map(f64::from).collect();
    }
    // An odd step of the golden ratio, since a plain stride could keep time with the rows.
    let spread = |i: u32| (u64::from(i.wrapping_mul(0x9E37_79B9)) * len as u64) >> 32;
    let mut sample: Vec<f32> = match len <= CUT_SAMPLE {
        true => (0..len).map(of_row).collect(),
        false => (0..(CUT_SAMPLE + len / 64).min(4 * CUT_SAMPLE) as u32)
            .map(|i| of_row(spread(i) as usize))
            .collect(),
    };
    sample.retain(|value| value.is_finite());
    sample.extend([least, most]);
    sample.sort_unstable_by(f32::total_cmp);
    // Where nearly all are one value, the sample says little of the others, which are the telling ones.
    let usual = sample[sample.len() / 2];
    if len > CUT_SAMPLE
        && 10 * sample.iter().filter(|&&value| value == usual).count() > 9 * sample.len()
    {
        let mut others = Vec::from_iter(
            values
                .iter()
                .copied()
                .filter(|&value| value != usual && value.is_finite()),
        );
        others.sort_unstable_by(f32::total_cmp);
        let at = others.partition_point(|&value| value < usual);
        sample = Vec::from_iter(others.iter().copied().step_by(1 + others.len() / 8));
        sample.extend(
            others[at.saturating_sub(1)..others.len().min(at + 1)]
                .iter()
                .chain([&usual]),
        );
        sample.sort_unstable_by(f32::total_cmp);
    }

    let mut gaps: Vec<(f32, f32)> = (sample.windows(2).map(|pair| (pair[0], pair[1])))
        .filter(|(low, high)| low < high)
        .collect();
    if gaps.len() > QUANTILES.len() {
        gaps = around_quantiles(&sample);
    }
    let mut cuts: Vec<f64> = gaps.iter().map(|&(a, b)| roundest(a, b, unit)).collect();
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup_by_key(|cut| sample.partition_point(|&value| value < *cut as f32));
    while cuts.len() > MAX_CUTS {
        cuts = cuts.into_iter().step_by(2).collect();
    }
    cuts
}

/// Adds cuts that give each `special` code and each infinity among the `values` a bin of its own.
pub(crate) fn set_apart(cuts: &mut Vec<f64>, values: &[f32], special: &[f32]) {
    let all = || values.iter().copied();
    let odd = [f32::NEG_INFINITY, f32::INFINITY].iter().chain(special);
    let mut apart = Vec::new();
    for &odd in odd.filter(|odd| values.contains(odd)).take(MAX_CUTS / 4) {
        let below = all().filter(|&value| value < odd).reduce(f32::max);
        let above = all().filter(|&value| value > odd).reduce(f32::min);
        let gaps = below.map(|low| (low, odd)).into_iter();
        for gap in gaps.chain(above.map(|high| (odd, high))) {
            let (low, high) = match (gap.0.is_finite(), gap.1.is_finite()) {
                (true, true) => gap,
                (true, false) => (gap.0, (gap.0 + gap.0.abs().max(1.0)).min(f32::MAX)),
                (false, true) => ((gap.1 - gap.1.abs().max(1.0)).max(f32::MIN), gap.1),
                (false, false) => (-1.0, 1.0),
            };
            cuts.retain(|&cut| !(gap.0 < cut as f32 && cut as f32 <= gap.1));
            apart.push(roundest(low, high, Unit::Plain));
        }
    }
    while cuts.len() + apart.len() > MAX_CUTS {
        *cuts = cuts.iter().copied().step_by(2).collect();
    }
    cuts.append(&mut apart);
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup();
}

/// Each whole hour that splits some times of day, unless they span too few for that to do.
pub(crate) fn whole_hours(values: &[f32]) -> Option<Vec<f64>> {
    const FEWEST: usize = 6;
    let mut is_taken = [false; 25];
    for &value in values.iter().filter(|value| !value.is_nan()) {
        *is_taken.get_mut(value as usize)? = true;
    }
    let hours = (0..25u8).filter(|&hour| is_taken[usize::from(hour)]);
    let cuts: Vec<f64> = hours.skip(1).map(f64::from).collect();
    (cuts.len() >= FEWEST).then_some(cuts)
}

/// A range of values near each quantile, or the gaps on both sides of a value that fills it.
fn around_quantiles(sorted: &[f32]) -> Vec<(f32, f32)> {
    let at = |quantile: f32| sorted[(quantile * (sorted.len() - 1) as f32).round() as usize];
    let mut gaps = Vec::new();
    for near in QUANTILES.windows(3) {
        let low = at(near[0].midpoint(near[1]));
        let high = at(near[1].midpoint(near[2]));
        if low < high {
            gaps.push((low, high));
            continue;
        }
        let below = sorted[..sorted.partition_point(|&value| value < low)].last();
        let above = sorted.get(sorted.partition_point(|&value| value <= low));
        gaps.extend(below.map(|&below| (below, low)));
        gaps.extend(above.map(|&above| (low, above)));
    }
    gaps.dedup();
    gaps
}

#[multiversion(targets("x86_64+avx512vl", "x86_64+avx2"))]
fn range(values: &[f32]) -> (f32, f32) {
    // As integers that are ordered as the numbers are, since those vectorise.
    let flip = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
    let key = |value: &f32, null: f32| {
        let finite = value.abs() < f32::INFINITY;
        flip(if finite { *value } else { null }.to_bits() as i32)
    };
    let (mut least, mut most) = (key(&f32::MAX, 0.0), key(&f32::MIN, 0.0));
    for value in values {
        least = least.min(key(value, f32::MAX));
    }
    for value in values {
        most = most.max(key(value, f32::MIN));
    }
    [least, most]
        .map(|key| f32::from_bits(flip(key) as u32))
        .into()
}

/// The roundest number above `low` and up to `high`, which it equals only if that is whole.
pub(crate) fn roundest(low: f32, high: f32, unit: Unit) -> f64 {
    let fits =
        |x: f64| low < x as f32 && ((x as f32) < high || x as f32 == high && x.fract() == 0.0);
    let middle = (f64::from(low) + f64::from(high)) / 2.0;
    let in_unit =
        |length: f64| decimal(middle / length, 0, |x| fits(x * length)).map(|x| x * length);
    let whole_units = TIME_UNITS.into_iter();
    let whole_units = whole_units.map(|length| (middle / length).round() * length);
    match unit {
        Unit::Plain => decimal(middle, -45, fits),
        Unit::Count => decimal(middle, 0, fits),
        Unit::Steps => in_unit(DAY as f64).or_else(|| {
            decimal(middle / DAY as f64, -9, |x| fits(x * DAY as f64)).map(|x| x * DAY as f64)
        }),
        Unit::Duration => {
            let years = (middle > 2.0 * YEAR as f64).then_some(YEAR as f64);
            years.into_iter().chain(TIME_UNITS).find_map(in_unit)
        }
        Unit::Instant => calendar(high).chain(whole_units).find(|&x| fits(x)),
    }
    .unwrap_or(high.into())
}

/// How hard a cut is to read: two for each significant digit, but one for a last 5, and two for each
/// step down from days to a shorter unit.
pub(crate) fn digits(cut: f64, unit: Unit) -> usize {
    let is_time = !matches!(unit, Unit::Plain | Unit::Count);
    let whole = TIME_UNITS
        .into_iter()
        .enumerate()
        .find(|(_, length)| is_time && cut % length == 0.0);
    let (finer, length) = whole.unwrap_or((0, 1.0));
    let length = if is_time && cut % YEAR as f64 == 0.0 {
        YEAR as f64
    } else {
        length
    };
    let text = format!("{:e}", cut.abs() / length);
    let significant = text
        .split('e')
        .next()
        .unwrap_or_default()
        .replace(['.'], "");
    2 * (finer + significant.len()) - usize::from(significant.ends_with('5'))
}

/// The number near `middle` with the fewest digits that fits, down to steps of `10^finest`.
fn decimal(middle: f64, finest: i32, fits: impl Fn(f64) -> bool) -> Option<f64> {
    if fits(0.0) {
        return Some(0.0);
    }
    let coarsest = middle.abs().log10().ceil() as i32;
    for exponent in (finest.max(coarsest - 9)..=coarsest).rev() {
        let power = 10f64.powi(exponent.abs());
        // Dividing by a whole power gives the double that the decimal would be read as.
        let (scaled, back): (f64, &dyn Fn(f64) -> f64) = match exponent {
            0.. => (middle / power, &|digits| digits * power),
            _ => (middle * power, &|digits| digits / power),
        };
        let options = [(scaled / 5.0).round() * 5.0, scaled.round(), scaled.ceil()];
        if let Some(found) = options.into_iter().map(back).find(|&x| fits(x)) {
            return Some(found);
        }
    }
    None
}

/// The starts of the year and the month of an instant.
fn calendar(time: f32) -> impl Iterator<Item = f64> {
    let utc = jiff::tz::Offset::UTC;
    let date = jiff::Timestamp::from_millisecond(time as i64).map(|t| utc.to_datetime(t).date());
    let starts = date
        .into_iter()
        .flat_map(|d| [d.first_of_year(), d.first_of_month()]);
    starts.filter_map(move |d| Some(utc.to_timestamp(d.into()).ok()?.as_millisecond() as f64))
}

/// Bin 0 for a null, else one more than the number of cuts that the value reaches.
#[multiversion(targets("x86_64+avx512vl+avx512bw", "x86_64+avx2"))]
pub(crate) fn bins(values: &[f32], cuts: &[f64]) -> Vec<u8> {
    let cuts: Vec<f32> = cuts.iter().map(|&cut| cut as f32).collect();
    let (whole, rest) = values.as_chunks::<32>();
    let mut last = [0.0; 32];
    last[..rest.len()].copy_from_slice(rest);
    let mut bins = vec![[0u8; 32]; whole.len() + 1];
    for (bins, block) in bins.iter_mut().zip(whole.iter().chain([&last])) {
        let mut counts = [0u32; 32];
        for at in 0..32 {
            counts[at] = u32::from(!block[at].is_nan());
        }
        for &cut in &cuts {
            // Keeps the compiler from vectorising across cuts instead of across values.
            let cut = std::hint::black_box(cut);
            for at in 0..32 {
                counts[at] += u32::from(block[at] >= cut);
            }
        }
        for at in 0..32 {
            bins[at] = counts[at] as u8;
        }
    }
    let mut bins = bins.into_flattened();
    bins.truncate(values.len());
    bins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_are_round_and_separate() {
        assert_eq!(roundest(937.0, 1204.0, Unit::Plain), 1000.0);
        assert_eq!(roundest(0.7, 0.8, Unit::Plain), 0.75);
        assert_eq!(roundest(2.0, 3.0, Unit::Plain), 3.0);
        assert_eq!(roundest(-0.31, -0.28, Unit::Plain), -0.3);
        assert_eq!(roundest(-4.0, 9.0, Unit::Plain), 0.0);
        assert_eq!(
            roundest(27.0 * 864e5, 33.0 * 864e5, Unit::Duration),
            30.0 * 864e5
        );
        assert_eq!(roundest(9e11, 1e12, Unit::Duration), 30.0 * YEAR as f64);
        assert_eq!(roundest(9.4e11, 9.5e11, Unit::Instant), 946_684_800_000.0);
    }

    #[test]
    fn bins_follow_the_cuts_whatever_the_values() {
        let mut rng = fastrand::Rng::with_seed(4);
        for case in 0..300 {
            let scale = 10f32.powi(rng.i32(-30..37));
            let levels = rng.i32(1..90);
            let value = |_| match rng.u8(..20) {
                0 => f32::NAN,
                1 if case % 7 == 0 => f32::INFINITY,
                _ => rng.i32(-levels..levels) as f32 * scale,
            };
            let values: Vec<f32> = (0..case * 3).map(value).collect();
            let cuts = cuts(&values, (values.len(), |row| values[row]), Unit::Plain);
            assert!(cuts.len() <= MAX_CUTS && cuts.is_sorted_by(|a, b| a < b));
            assert!(cuts.iter().all(|cut| cut.is_finite()));
            assert!(case < 10 || !cuts.is_empty());
            for (value, bin) in values.iter().zip(bins(&values, &cuts)) {
                let reached = cuts.iter().filter(|&&cut| *value >= cut as f32).count();
                assert_eq!(bin as usize, if value.is_nan() { 0 } else { reached + 1 });
            }
        }
    }
}
