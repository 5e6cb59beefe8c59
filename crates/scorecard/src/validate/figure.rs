//! A held-out AUC, accuracy or mean error with its interval.
//!
//! Each example has an influence on the figure, as in DeLong's method. Examples of one group or of
//! one stretch of time err together, so their influences are added up before they are squared.

use hashbrown::HashMap;
use relsep_core::Time;

use crate::metrics::mean;

/// The stretches of time that a test period is cut into.
const STRETCHES: usize = 8;

/// What the figure needs of one held-out example.
#[derive(Clone, Copy)]
pub(super) struct Tested {
    pub(super) fold: u32,
    pub(super) score: f64,
    pub(super) is_positive: bool,
    pub(super) is_right: bool,
    /// How far off an amount is.
    pub(super) error: Option<f64>,
    /// The predicted chance or amount, and what came about.
    pub(super) outcome: [f64; 2],
    pub(super) weight: f64,
    pub(super) group: Option<u32>,
    pub(super) cutoff: Option<Time>,
}

/// A mean over folds, with the influence of each example.
pub(super) struct Figure {
    pub(super) value: f64,
    influences: Vec<(Tested, f64)>,
    /// The examples that it rests on: for an AUC, about those of the rarer class. An error is no share,
    /// and has none.
    support: Option<f64>,
    /// Its value in each fold.
    folds: Vec<f64>,
}

impl Figure {
    /// The share of right predictions. The examples of a fold stand together.
    pub(super) fn accuracy(tested: &[Tested]) -> Option<Self> {
        Self::mean(tested, |t| Some(t.is_right.into()))
    }

    /// The mean absolute error, if the labels are amounts.
    pub(super) fn mae(tested: &[Tested]) -> Option<Self> {
        Self::mean(tested, |t| t.error).map(|figure| Self {
            support: None,
            ..figure
        })
    }

    fn mean(tested: &[Tested], of: impl Fn(&Tested) -> Option<f64>) -> Option<Self> {
        Self::over_folds(tested, |fold| {
            let all: f64 = fold.iter().map(|t| t.weight).sum();
            let value = fold
                .iter()
                .map(|t| Some(t.weight * of(t)?))
                .sum::<Option<f64>>()?
                / all;
            let influence = |t: &Tested| Some((*t, t.weight * (of(t)? - value) / all));
            let (influences, support) = (
                fold.iter().filter_map(influence).collect(),
                Some(fold.len() as f64),
            );
            Some(Self {
                value,
                influences,
                support,
                folds: Vec::new(),
            })
        })
    }

    /// The area under the ROC curve, of the folds that have both classes.
    pub(super) fn auc(tested: &[Tested]) -> Option<Self> {
        Self::over_folds(tested, |fold| {
            let mut sorted = fold.to_vec();
            sorted.sort_by(|a, b| a.score.total_cmp(&b.score));
            let count = |some: &[Tested]| {
                let of = |class| some.iter().filter(move |t| t.is_positive == class);
                [false, true].map(|class| of(class).map(|t| t.weight).sum::<f64>())
            };
            let (all, mut below, mut wins) = (count(fold), [0.0; 2], Vec::new());
            for tied in sorted.chunk_by(|a, b| a.score == b.score) {
                let here = count(tied);
                let under = [0, 1].map(|class| (below[class] + here[class] / 2.0) / all[class]);
                wins.extend(tied.iter().map(|t| {
                    (
                        *t,
                        if t.is_positive {
                            under[0]
                        } else {
                            1.0 - under[1]
                        },
                    )
                }));
                below = [below[0] + here[0], below[1] + here[1]];
            }
            let won = wins
                .iter()
                .filter(|w| w.0.is_positive)
                .map(|w| w.0.weight * w.1);
            let value = (all[0] > 0.0 && all[1] > 0.0).then(|| won.sum::<f64>() / all[1])?;
            let positives = fold.iter().filter(|t| t.is_positive).count() as f64;
            let influence = |(t, won): (Tested, f64)| {
                (
                    t,
                    t.weight * (won - value) / all[usize::from(t.is_positive)],
                )
            };
            Some(Self {
                value,
                influences: wins.into_iter().map(influence).collect(),
                folds: Vec::new(),
                // On noise, the AUC varies as a share of this many would.
                support: Some(3.0 * positives * (1.0 - positives / fold.len() as f64)),
            })
        })
    }

    fn over_folds(tested: &[Tested], of: impl Fn(&[Tested]) -> Option<Self>) -> Option<Self> {
        let folds: Vec<Self> = tested
            .chunk_by(|a, b| a.fold == b.fold)
            .filter_map(of)
            .collect();
        let influences = folds.iter().flat_map(|fold| &fold.influences);
        Some(Self {
            value: mean(folds.iter().map(|fold| fold.value))?,
            influences: influences
                .map(|&(t, own)| (t, own / folds.len() as f64))
                .collect(),
            folds: folds.iter().map(|fold| fold.value).collect(),
            support: folds.iter().map(|fold| fold.support).sum(),
        })
    }

    /// The 95% interval: the widest of those that take examples, groups, times and folds as independent.
    pub(super) fn interval(&self) -> [f64; 2] {
        let mut cutoffs: Vec<Time> = self
            .influences
            .iter()
            .filter_map(|(t, _)| t.cutoff)
            .collect();
        cutoffs.sort_unstable();
        let stretch = |t: &Tested| {
            let earlier = cutoffs.partition_point(|&cutoff| Some(cutoff) < t.cutoff);
            Some((earlier * STRETCHES).checked_div(cutoffs.len())? as u32)
        };
        let alone = 1.96
            * self
                .influences
                .iter()
                .map(|(_, own)| own * own)
                .sum::<f64>()
                .sqrt();
        let count = self.folds.len() as f64;
        // The fits of different folds share examples, and so luck.
        let shared = if count > 1.0 {
            (count / (count - 1.0)).sqrt()
        } else {
            1.0
        };
        let within = shared * alone.max(self.reach(|t| t.group)).max(self.reach(stretch));
        let reach = within.max(reach(
            self.folds.iter().map(|fold| (fold - self.value) / count),
        ));
        let Some(support) = self.support else {
            return [(self.value - reach).max(0.0), self.value + reach];
        };
        // Wilson's interval stays within 0 and 1, and has a width where no example errs.
        let (value, z2) = (self.value, 1.96f64.powi(2));
        let size = match reach > 0.0 {
            true => (value * (1.0 - value) * z2 / (reach * reach)).clamp(1.0, support.max(1.0)),
            false => support.max(1.0),
        };
        let half = (z2 * (value * (1.0 - value) + z2 / 4.0 / size) / size).sqrt();
        [-half, half]
            .map(|half| ((value + z2 / 2.0 / size + half) / (1.0 + z2 / size)).clamp(0.0, 1.0))
    }

    /// Half the width of the interval if clusters are independent.
    fn reach(&self, cluster: impl Fn(&Tested) -> Option<u32>) -> f64 {
        let mut sums: HashMap<u32, f64> = HashMap::new();
        for (tested, own) in &self.influences {
            cluster(tested)
                .into_iter()
                .for_each(|key| *sums.entry(key).or_default() += own);
        }
        reach(sums.into_values())
    }
}

/// Half the width of the interval, from some independent influences. Fewer than four tell too little.
fn reach(influences: impl Iterator<Item = f64>) -> f64 {
    let mut squares: Vec<f64> = influences.map(|own| own * own).collect();
    squares.sort_unstable_by(f64::total_cmp);
    let count = squares.len() as f64;
    if count < 4.0 {
        return 0.0;
    }
    // Student's quantile, to within 1%.
    let t = 1.96 + 2.37 / (count - 1.0) + 3.8 / (count - 1.0).powi(2);
    t * (squares.iter().sum::<f64>() * count / (count - 1.0)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tested(score: f64, is_positive: bool, group: Option<u32>) -> Tested {
        Tested {
            outcome: [0.0; 2],
            fold: 0,
            score,
            is_positive,
            is_right: true,
            error: None,
            weight: 1.0,
            group,
            cutoff: None,
        }
    }

    #[test]
    fn the_auc_is_that_of_counting_pairs() {
        let mut rng = fastrand::Rng::with_seed(5);
        for len in 0..40 {
            let all: Vec<_> = (0..len)
                .map(|_| tested(rng.u8(..6).into(), rng.bool(), None))
                .collect();
            let plain = crate::metrics::auc(all.iter().map(|t| (t.score, t.is_positive)));
            let found = Figure::auc(&all).map(|figure| figure.value);
            assert_eq!(
                found.map(|auc| (auc * 1e9).round()),
                plain.map(|auc| (auc * 1e9).round())
            );
        }
    }

    /// Each group has five copies of one example, and the true AUC is 7/8.
    #[test]
    fn copies_do_not_narrow_the_interval() {
        let mut rng = fastrand::Rng::with_seed(6);
        let mut covers = || {
            let mut group = |group| {
                let is_positive = rng.bool();
                [tested(
                    rng.f64() + f64::from(is_positive) / 2.0,
                    is_positive,
                    Some(group),
                ); 5]
            };
            let all: Vec<_> = (0..80).flat_map(&mut group).collect();
            let [low, high] = Figure::auc(&all).unwrap().interval();
            (low..=high).contains(&0.875)
        };
        let covered = (0..1000).filter(|_| covers()).count();
        assert!((930..=985).contains(&covered), "{covered}");
    }

    #[test]
    fn a_perfect_result_still_has_a_width() {
        let all: Vec<_> = (0..20)
            .map(|i| tested(f64::from(i), i >= 10, None))
            .collect();
        let [low, high] = Figure::auc(&all).unwrap().interval();
        assert!(
            (0.75..0.85).contains(&low) && high > 0.999,
            "{low} to {high}"
        );
    }
}
