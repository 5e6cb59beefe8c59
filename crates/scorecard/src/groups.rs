//! Examples of one group are not independent evidence.

use crate::objective::Regression;

/// More would also bar what varies within groups, for which each example does count.
const MOST_REDUNDANCY: f64 = 10.0;

/// Each group's number of values and their sum.
fn by_group(mut values: Vec<(u32, f64)>) -> Vec<(f64, f64)> {
    values.sort_by_key(|value| value.0);
    let total = |own: &[(u32, f64)]| (own.len() as f64, own.iter().map(|value| value.1).sum());
    values.chunk_by(|a, b| a.0 == b.0).map(total).collect()
}

/// How many examples count as one, as those of a group have labels alike: the design effect.
/// A line must gain so many times its description.
pub(crate) fn redundancy(groups: Option<&[u32]>, bare: &[Regression]) -> f64 {
    let Some(groups) = groups else {
        return 1.0;
    };
    let (mut together, mut alone) = (0.0, 0.0);
    for model in bare {
        let errors = Vec::from_iter(
            groups
                .iter()
                .zip(model.slopes())
                .map(|(&group, slope)| (group, f64::from(slope[0]))),
        );
        alone += errors.iter().map(|error| error.1 * error.1).sum::<f64>();
        together += by_group(errors)
            .iter()
            .map(|(_, sum)| sum * sum)
            .sum::<f64>();
    }
    (together / f64::max(alone, 1.0)).clamp(1.0, MOST_REDUNDANCY)
}

/// The standard errors by which the gains of some examples, each with its group, exceed nothing.
pub(crate) fn standard_score(gains: Vec<(u32, f64)>) -> f64 {
    let (len, groups) = (gains.len() as f64, by_group(gains));
    let (count, total) = (
        groups.len() as f64,
        groups.iter().map(|group| group.1).sum::<f64>(),
    );
    let squares: f64 = groups
        .iter()
        .map(|(size, sum)| (sum - total * size / len).powi(2))
        .sum();
    total / (squares * count / (count - 1.0).max(1.0)).sqrt().max(1e-12)
}

#[cfg(test)]
mod tests {
    use relsep_core::{BitSet, Examples, Tuples};

    use super::*;
    use crate::objective::Objective;

    #[test]
    fn copies_count_once() {
        let groups: Vec<u32> = (0..400).map(|i| i / 4).collect();
        let of = |label: fn(usize) -> bool| {
            let examples = Examples::binary(Tuples::new(1, (0..400).collect()), label);
            redundancy(
                Some(&groups),
                &Objective::new(&examples).bare(&BitSet::full(400)),
            )
        };
        assert_eq!([of(|i| i % 8 < 4), of(|i| i % 2 == 0)], [4.0, 1.0]);

        let score = |gain: fn(u32) -> f64| {
            standard_score(groups.iter().map(|&group| (group, gain(group))).collect())
        };
        assert!(score(|group| f64::from(group % 3) - 0.5) > 5.0);
        assert!(score(|group| if group == 0 { 100.0 } else { -0.1 }) < 1.0);
    }
}
