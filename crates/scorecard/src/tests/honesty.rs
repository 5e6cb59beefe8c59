//! The figure under a card, against what that card then does on later examples.

use fastrand::Rng;
use relsep_core::{Budget, Database, Examples};

use super::synthetic::{DAY, Draft, assemble};
use crate::metrics::{auc, mean};
use crate::{Options, Scheme, Validation, fit};

const LATER: usize = 3000;

/// Labels follow two of five numbers with that `strength`. A group has four examples that share
/// their numbers and much of their luck.
fn task(seed: u64, scheme: Scheme, all: usize, strength: f64) -> (Database, Examples) {
    let mut rng = Rng::with_seed(seed);
    let copies = if scheme == Scheme::Group { 4 } else { 1 };
    let units: Vec<[f64; 6]> = (0..all)
        .map(|_| std::array::from_fn(|_| rng.f64() - 0.5))
        .collect();
    let mut table = Draft::new("t", all).dated((0..all).map(|at| at as i64 * DAY));
    for (column, name) in ["a", "b", "c", "d", "e"].into_iter().enumerate() {
        table = table.numbers(name, (0..all).map(|at| units[at / copies][column]));
    }
    let (db, tuples) = assemble(vec![table], (scheme == Scheme::Time).then_some("date"));
    let mut schema = db.schema().clone();
    schema.tables[0].columns[0].hidden = true;
    let db = db.with_schema(schema).unwrap();
    let examples = Examples::binary(tuples, |at| {
        let [a, b, .., luck] = units[at / copies];
        strength * (a + b) + luck + (rng.f64() - 0.5) / 2.0 > 0.1
    });
    match copies {
        1 => (db, examples),
        _ => (
            db,
            examples.in_groups((0..all).map(|at| (at / copies) as u32).collect()),
        ),
    }
}

/// The validation of a fit to `len` examples, and the AUC of its card on those that follow.
fn simulate(seed: u64, scheme: Scheme, len: usize, strength: f64) -> (Validation, f64) {
    let all = len + LATER;
    let (db, examples) = task(seed, scheme, all, strength);
    let past = examples.select(&Vec::from_iter(0..len));
    let options = Options {
        max_features: 6,
        seed,
        ..Options::default()
    };
    let fit = fit(&db, &past, &options, &Budget::default()).unwrap();
    let later = examples.select(&Vec::from_iter(len..all));
    let scores = fit.classifier.predict(&db, later.tuples()).unwrap();
    let scored = scores
        .iter()
        .zip(later.labels())
        .map(|(p, &label)| (p.score.to_i64().unwrap() as f64, label == 1));
    let validation = fit.validation.unwrap();
    assert_eq!(validation.scheme, scheme);
    (validation, auc(scored).unwrap())
}

/// The mean figure, the mean later result, and the share of intervals that cover theirs.
fn run(scheme: Scheme, strength: f64, runs: u64) -> [f64; 3] {
    let runs = std::env::var("RELSEP_SEEDS").map_or(runs, |seeds| seeds.parse().unwrap());
    let all: Vec<_> = (0..runs)
        .map(|seed| simulate(seed, scheme, 300, strength))
        .collect();
    let covers = |(figure, later): &(Validation, f64)| {
        (figure.interval[0]..=figure.interval[1]).contains(later)
    };
    let means = [
        mean(all.iter().filter_map(|run| run.0.auc)),
        mean(all.iter().map(|run| run.1)),
        mean(all.iter().map(|run| f64::from(covers(run)))),
    ];
    let means = means.map(Option::unwrap);
    println!("{scheme:?}, strength {strength}: {means:.3?}");
    means
}

const SCHEMES: [Scheme; 3] = [Scheme::Time, Scheme::Group, Scheme::Random];

#[test]
fn on_noise_the_figure_averages_one_half() {
    for scheme in SCHEMES {
        let [figure, ..] = run(scheme, 0.0, 30);
        assert!((figure - 0.5).abs() < 0.015, "{scheme:?}: {figure}");
    }
}

#[test]
fn the_interval_covers_the_later_result() {
    for scheme in SCHEMES {
        let [figure, later, covered] = run(scheme, 1.0, 30);
        // The cards behind the figure had fewer examples, so it may be a little low, but not high.
        assert!(
            later > 0.7 && (-0.04..0.015).contains(&(figure - later)),
            "{scheme:?}: {figure} for {later}"
        );
        assert!(covered >= 0.85, "{scheme:?}: {covered}");
    }
}

#[test]
fn a_tested_label_has_no_say_in_its_prediction() {
    // A strong signal gets its figure from the fit's own searches, and a faint one from a whole fit.
    for (seed, strength) in (0..4).flat_map(|seed| [(seed, 2.0), (seed, 0.1)]) {
        let (db, examples) = task(seed, Scheme::Time, 450, strength);
        let held_out = |examples: &Examples| {
            let fit = fit(&db, examples, &Options::default(), &Budget::default());
            fit.unwrap().validation.unwrap().held_out
        };
        let before = held_out(&examples);
        let is_flipped = |at: usize| at >= before[0].example && at.is_multiple_of(10);
        let label = |at: usize| (examples.labels()[at] == 1) != is_flipped(at);
        let after = held_out(&Examples::binary(examples.tuples().clone(), label));
        assert_eq!(
            (before.len(), &before),
            (150, &after),
            "seed {seed}, strength {strength}"
        );
    }
}
