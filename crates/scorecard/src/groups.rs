//! Examples of one group are not independent evidence.

use hashbrown::HashMap;
use relsep_core::Time;

use crate::metrics::ranks;
use crate::objective::Regression;

/// More would also bar what varies within groups, for which each example does count.
const MOST_REDUNDANCY: f64 = 10.0;

/// Each group's number of values and their sum.
fn by_group(mut values: Vec<(u32, f64)>) -> Vec<(f64, f64)> {
    values.sort_by_key(|value| value.0);
    let total = |own: &[(u32, f64)]| (own.len() as f64, own.iter().map(|value| value.1).sum());
    values.chunk_by(|a, b| a.0 == b.0).map(total).collect()
}

/// The stretches of time over which a line must hold up, and the fewest that can show that.
const PERIODS: f64 = 60.0;
const FEWEST_PERIODS: usize = 15;

/// The ways in which examples share their luck: by group, and by period. Each has the cluster of
/// every example, and the number of clusters.
#[derive(Default)]
pub(crate) struct Clusters(Vec<(Vec<u32>, usize)>);

impl Clusters {
    pub(crate) fn new(groups: Option<&[u32]>, cutoffs: &[Time]) -> Self {
        let numbered = |keys: &[u32]| {
            let mut places = HashMap::new();
            let place = |&key: &u32| {
                let next = places.len() as u32;
                *places.entry(key).or_insert(next)
            };
            (Vec::from_iter(keys.iter().map(place)), places.len())
        };
        let periods = Vec::from_iter(ranks(cutoffs).into_iter().map(|rank| (rank * PERIODS) as u32));
        let periods = Some(numbered(&periods)).filter(|it| it.1 >= FEWEST_PERIODS);
        Self(groups.map(numbered).into_iter().chain(periods).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many times as much the sum of the examples' `gains` varies as if they were independent.
    /// It is large for a line that owes its gain to one storm, or to one customer.
    pub(crate) fn design_effect(&self, gains: &[f32]) -> f64 {
        let total = f64::from(gains.iter().sum::<f32>());
        let alone = f64::from(gains.iter().map(|gain| gain * gain).sum::<f32>());
        let together = |(clusters, count): &(Vec<u32>, usize)| {
            let mut sums = vec![[0f32; 2]; *count];
            for (&cluster, &gain) in clusters.iter().zip(gains) {
                let sum = &mut sums[cluster as usize];
                *sum = [sum[0] + gain, sum[1] + f32::from(gain != 0.0)];
            }
            let mean = total / f64::from(sums.iter().map(|sum| sum[1]).sum::<f32>()).max(1.0);
            sums.iter().map(|sum| (f64::from(sum[0]) - mean * f64::from(sum[1])).powi(2)).sum::<f64>()
        };
        self.0.iter().map(|way| together(way) / alone.max(1e-12)).fold(1.0, f64::max)
    }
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
                &Objective::new(&examples, &[]).bare(&BitSet::full(400)),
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
