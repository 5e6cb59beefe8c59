//! Training and test sets, as `fit` and `cv` both make them.

use relsep_core::{Database, Examples, Time};

use super::folds;
use super::validation::Scheme;

/// The folds of a fit's own validation.
const FOLDS: usize = 5;

/// With fewer examples than this, a fit has no validation.
const FEWEST: usize = 12;

/// A fit tests on this many examples or on one fold, whichever is more.
pub(super) const ENOUGH: usize = 1500;

/// The latest period has at most this share of the examples, so that it is still recent.
const LATEST: f64 = 1.0 / 3.0;

/// Cutoffs vary if some instant has this share of the examples on each side.
const LEAST_SHARE: f64 = 0.1;

/// A test set is made longer, up to half of the examples, to have this many outside its largest class.
const RARE: usize = 10;

/// The examples that a model learns from, and those that it is then tested on.
/// Some may be in neither.
pub(super) struct Split {
    pub(super) fold: u32,
    pub(super) train: Vec<usize>,
    pub(super) test: Vec<usize>,
}

impl Split {
    /// Whether it leaves enough to learn from.
    pub(super) fn teaches(&self, examples: &Examples) -> bool {
        examples.len() >= FEWEST
            && 2 * self.train.len() >= FEWEST
            && examples.select(&self.train).varies()
    }
}

/// The splits for `count` periods, or else the one that gives a fit its figure. There are none if
/// the cutoffs hardly vary.
pub(super) fn latest(db: &Database, examples: &Examples, count: Option<usize>) -> Vec<Split> {
    let cutoffs = db.cutoffs(examples.tuples());
    let share = match count {
        Some(_) => LATEST,
        None => (ENOUGH as f64 / examples.len() as f64).clamp(1.0 / FOLDS as f64, LATEST),
    };
    let starts = periods(examples, &cutoffs, share, count.unwrap_or(1));
    forward(examples, &cutoffs, &starts)
}

/// The splits for `count` folds, or else the few that give a fit its figure.
pub(super) fn splits(
    db: &Database,
    examples: &Examples,
    count: Option<usize>,
    seed: u64,
) -> (Scheme, Vec<Split>) {
    let latest = latest(db, examples, count);
    if !latest.is_empty() {
        return (Scheme::Time, latest);
    }
    let folds = count.unwrap_or(FOLDS);
    let grouped =
        (examples.groups()).and_then(|groups| folds::grouped(examples, groups, folds, seed));
    let (scheme, fold_of) = match grouped {
        Some(fold_of) => (Scheme::Group, fold_of),
        None => (Scheme::Random, folds::stratified(examples, folds, seed)),
    };
    let mut splits = of_folds(&fold_of);
    splits.truncate(count.unwrap_or((ENOUGH * FOLDS).div_ceil(examples.len())));
    (scheme, splits)
}

/// Each fold against all the others.
pub(super) fn of_folds(fold_of: &[u32]) -> Vec<Split> {
    let split = |fold| {
        let (test, train) = (0..fold_of.len()).partition(|&i| fold_of[i] == fold);
        Split { fold, train, test }
    };
    let names = std::collections::BTreeSet::from_iter(fold_of.iter().copied());
    names.into_iter().map(split).collect()
}

/// The first cutoffs of up to `count` periods that end the examples and hold about `share` of them.
/// There are none if the cutoffs hardly vary.
fn periods(examples: &Examples, cutoffs: &[Time], share: f64, count: usize) -> Vec<Time> {
    let mut order: Vec<usize> = (0..cutoffs.len()).collect();
    order.sort_by_key(|&i| (cutoffs[i], examples.labels()[i]));
    let (len, least) = (order.len(), (LEAST_SHARE * order.len() as f64) as usize);
    let breaks: Vec<usize> = (1..len)
        .filter(|&at| cutoffs[order[at - 1]] < cutoffs[order[at]])
        .collect();
    let nearest = |wanted: usize, from: usize, to: usize| {
        let within = breaks.iter().copied().filter(|at| (from..=to).contains(at));
        within.min_by_key(|at| at.abs_diff(wanted))
    };
    let is_enough = |&first: &usize| {
        if examples.amounts().is_some() {
            return len - first >= RARE;
        }
        let mut sizes = vec![0; examples.classes().len()];
        (order[first..].iter()).for_each(|&i| sizes[examples.labels()[i] as usize] += 1);
        len - first - sizes.iter().max().unwrap_or(&0) >= RARE
    };
    let start = |share: f64| nearest(((1.0 - share) * len as f64) as usize, least, len - least);
    let Some(first) = start(share).filter(is_enough).or_else(|| start(0.5)) else {
        return Vec::new();
    };
    let starts =
        (0..count).filter_map(|turn| nearest(first + turn * (len - first) / count, first, len));
    let mut starts: Vec<Time> = starts.map(|at| cutoffs[order[at]]).collect();
    starts.dedup();
    starts
}

/// Each period against the examples whose labels were known when it began.
fn forward(examples: &Examples, cutoffs: &[Time], starts: &[Time]) -> Vec<Split> {
    let known = examples.known_at().unwrap_or(cutoffs);
    let split = |(fold, &start): (u32, &Time)| {
        let end = starts.get(fold as usize + 1).copied().unwrap_or(Time::MAX);
        let all = || 0..cutoffs.len();
        Split {
            fold,
            train: all()
                .filter(|&i| cutoffs[i] < start && known[i] <= start)
                .collect(),
            test: all()
                .filter(|&i| (start..end).contains(&cutoffs[i]))
                .collect(),
        }
    };
    (0..).zip(starts).map(split).collect()
}

#[cfg(test)]
mod tests {
    use relsep_core::Tuples;

    use super::*;

    #[test]
    fn no_label_is_learnt_before_it_is_known() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let (len, days, count) = (rng.usize(40..300), rng.i64(3..100), rng.usize(1..6));
            let cutoffs: Vec<Time> = (0..len).map(|_| rng.i64(0..days)).collect();
            let known: Vec<Time> = cutoffs.iter().map(|c| c + rng.i64(0..10)).collect();
            let tuples = Tuples::new(1, (0..len as u32).collect());
            let examples = Examples::binary(tuples, |_| rng.bool()).labelled_at(known.clone());
            let splits = forward(
                &examples,
                &cutoffs,
                &periods(&examples, &cutoffs, LATEST, count),
            );
            assert!((1..=count).contains(&splits.len()));
            let mut tested: Vec<usize> = splits.iter().flat_map(|s| s.test.clone()).collect();
            for Split { train, test, .. } in &splits {
                let first = test.iter().map(|&i| cutoffs[i]).min().unwrap();
                let usable = (0..len).filter(|&i| cutoffs[i] < first && known[i] <= first);
                assert_eq!(*train, usable.collect::<Vec<_>>());
            }
            let first = tested.iter().map(|&i| cutoffs[i]).min().unwrap();
            tested.sort_unstable();
            assert_eq!(
                tested,
                Vec::from_iter((0..len).filter(|&i| cutoffs[i] >= first))
            );
        }
    }

    #[test]
    fn a_few_stray_cutoffs_make_no_period() {
        let cutoffs: Vec<Time> = (0..100).map(|i| Time::from(i > 96)).collect();
        let examples = Examples::binary(Tuples::new(1, (0..100).collect()), |i| i % 2 == 0);
        assert_eq!(periods(&examples, &cutoffs, LATEST, 1), [] as [Time; 0]);
    }
}
