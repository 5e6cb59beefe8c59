//! What stands for a missing value in one column: codes such as -999, and declared words.

use relsep_core::NULL;

use crate::raw::{Cells, CellsBuilder};

/// A code recurs in at least this many rows.
const RECURRING: usize = 3;
/// Fewer other values than this, unless they form a scale, are a price list with one high price.
const VARIED: usize = 8;
/// A code lies further from the other values than this many times their range.
const FAR: f64 = 2.0;
/// The same, for one that does not look like a code.
const REMOTE: f64 = 10.0;

/// The numbers that look like codes, recur, and lie far from all others. They are sorted.
pub(crate) fn codes(numbers: &[f64]) -> Vec<f64> {
    let finite = || numbers.iter().copied().filter(|number| number.is_finite());
    let (least, most) = range(finite());
    // A price is round, but the likes of 65535 and 365243 are codes if they are remote.
    let is_odd = |end: f64| end.fract() == 0.0 && (end < -9.0 || (end > 1e4 && end % 10.0 != 0.0));
    let spikes = [least, most].map(|end| {
        let (low, high) = is_odd(end).then(|| range(finite().filter(|&n| n != end)))?;
        ((low - end).max(end - high) > REMOTE * (high - low)).then_some(end)
    });
    let looks_like_code = |number| looks_like_code(number) || spikes.contains(&Some(number));
    if !looks_like_code(least) && !looks_like_code(most) {
        return Vec::new();
    }
    let mut suspects: Vec<f64> = finite().filter(|&n| looks_like_code(n)).collect();
    suspects.sort_unstable_by(f64::total_cmp);
    let others = || finite().filter(|&number| !looks_like_code(number));
    let (mut low, mut high) = range(others());
    let mut seen = Vec::new();
    let is_varied = others().any(|number| {
        seen.extend((!seen.contains(&number)).then_some(number));
        seen.len() >= VARIED
    });
    let is_scale = seen.len() > 1 && high - low < seen.len() as f64;
    if !is_varied && !is_scale {
        return Vec::new();
    }
    let mut found: Vec<&[f64]> = suspects.chunk_by(|a, b| a == b).collect();
    while let Some(at) = found.iter().position(|rows| {
        let (code, margin) = (rows[0], FAR * (high - low));
        // Below a quantity that is never negative, no distance is needed.
        let is_far = code > high + margin || code < low - margin || (code < 0.0 && low >= 0.0);
        !is_far || (rows.len() < RECURRING && code.abs() < least.abs().max(most.abs()) / 2.0)
    }) {
        let number = found.remove(at)[0];
        (low, high) = (low.min(number), high.max(number));
    }
    let recurs = found.iter().any(|rows| rows.len() >= RECURRING);
    found
        .iter()
        .filter(|_| recurs)
        .map(|rows| rows[0])
        .collect()
}

fn range(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), n| {
        (
            if n < low { n } else { low },
            if n > high { n } else { high },
        )
    })
}

/// Such as 99, 998, 9997, 888, 999.9, or -9 and the like.
fn looks_like_code(number: f64) -> bool {
    let size = number.abs();
    let digits = match size.fract() == 0.0 {
        true => size as u64,
        false if size > 99.0 && size == (size.trunc() * 10.0 + 9.0) / 10.0 => size as u64,
        false => return false,
    };
    let Some(all_ones) = (10u64.checked_pow(digits.max(1).ilog10() + 1)).map(|p| p / 9) else {
        return false;
    };
    let is_nines = (9 * all_ones - 2..=9 * all_ones).contains(&digits);
    (is_nines || [7 * all_ones, 8 * all_ones].contains(&digits)) && (digits > 9 || number < 0.0)
}

/// The cells with a null for each of the `blanks`.
pub(crate) fn blanked(cells: Cells, blanks: &[String]) -> Cells {
    match cells {
        Cells::Text(text) if !blanks.is_empty() => {
            let is_blank = |word| blanks.iter().any(|blank| blank == word);
            let mut kept = CellsBuilder::default();
            for &code in &text.codes {
                let word = (code != NULL).then(|| text.words.get(code as usize));
                kept.push_text(word.filter(|word| !is_blank(*word)).unwrap_or_default());
            }
            kept.finish()
        }
        _ => cells,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_recur_far_from_the_rest() {
        let beside = |rest: std::ops::Range<i32>, odd: &[f64], times: usize| {
            codes(&Vec::from_iter(
                rest.map(f64::from).chain(odd.repeat(times)),
            ))
        };
        assert_eq!(beside(20..101, &[-999.0, 9999.0], 3), [-999.0, 9999.0]);
        assert_eq!(beside(0..5000, &[-9.0, -8.0], 3), [-9.0, -8.0]);
        assert_eq!(beside(1..6, &[98.0, 99.0], 3), [98.0, 99.0]);
        assert_eq!(beside(-20..40, &[999.9], 3), [999.9]);
        assert_eq!(beside(-900..0, &[365_243.0], 3), [365_243.0]);
        assert_eq!(beside(0..40, &[-1000.0], 3), [-1000.0]);
        assert_eq!(beside(10..90, &[25_000.0], 9), [0.0; 0]);
        assert_eq!(beside(20..101, &[-999.0], 1), [0.0; 0]);
        assert_eq!(beside(18..70, &[99.0], 9), [0.0; 0]);
        assert_eq!(beside(-5..20, &[-9.0], 9), [0.0; 0]);
        assert_eq!(beside(5..6, &[20.0, 49.0, 999.0], 9), [0.0; 0]);
        assert_eq!(beside(0..0, &[f64::NAN], 2), [0.0; 0]);
    }
}
