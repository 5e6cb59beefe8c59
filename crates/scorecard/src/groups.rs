//! Examples of one group are not independent evidence.

use relsep_core::BitSet;

/// More would also bar what varies within groups, for which each example does count.
const MOST_REDUNDANCY: f64 = 10.0;
/// The standard errors by which the best of several gains must exceed nothing.
const CLEARLY: f64 = 2.5;

/// Each group's number of values and their sum.
fn by_group(mut values: Vec<(u32, f64)>) -> Vec<(f64, f64)> {
    values.sort_by_key(|value| value.0);
    let total = |own: &[(u32, f64)]| (own.len() as f64, own.iter().map(|value| value.1).sum());
    values.chunk_by(|a, b| a.0 == b.0).map(total).collect()
}

/// How many examples count as one, as those of a group have labels alike: the design effect.
/// A feature must gain so many times its description.
pub(crate) fn redundancy(groups: Option<&[u32]>, classes: &[BitSet]) -> f64 {
    let Some(groups) = groups else {
        return 1.0;
    };
    let (mut together, mut alone) = (0.0, 0.0);
    for class in classes {
        let share = class.count() as f64 / groups.len() as f64;
        let errors = (0..groups.len()).map(|i| (groups[i], f64::from(class.contains(i)) - share));
        together += by_group(errors.collect())
            .iter()
            .map(|(_, sum)| sum * sum)
            .sum::<f64>();
        alone += groups.len() as f64 * share * (1.0 - share);
    }
    (together / f64::max(alone, 1.0)).clamp(1.0, MOST_REDUNDANCY)
}

/// Whether the gains of some examples, each with its group, would recur in other groups.
pub(crate) fn clearly_gain(gains: Vec<(u32, f64)>) -> bool {
    let (len, groups) = (gains.len() as f64, by_group(gains));
    let (count, total) = (
        groups.len() as f64,
        groups.iter().map(|group| group.1).sum::<f64>(),
    );
    let squares: f64 = groups
        .iter()
        .map(|(size, sum)| (sum - total * size / len).powi(2))
        .sum();
    total > CLEARLY * (squares * count / (count - 1.0).max(1.0)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_count_once() {
        let groups: Vec<u32> = (0..400).map(|i| i / 4).collect();
        let of =
            |label: fn(usize) -> bool| redundancy(Some(&groups), &[BitSet::from_fn(400, label)]);
        assert_eq!([of(|i| i % 8 < 4), of(|i| i % 2 == 0)], [4.0, 1.0]);

        let gains =
            |gain: fn(u32) -> f64| groups.iter().map(|&group| (group, gain(group))).collect();
        assert!(clearly_gain(gains(|group| f64::from(group % 3) - 0.5)));
        assert!(!clearly_gain(gains(|group| if group == 0 {
            100.0
        } else {
            -0.1
        })));
    }
}
