//! What a fit promises on any data.

use fastrand::Rng;
use relsep_core::{Budget, Database, Error, Examples, NEVER, Stop};

use super::synthetic::{DAY, Order, Shop};
use crate::{Fit, Folds, Options, cross_validate, fit};

/// Labels that depend a little on several things.
fn task(shop: &Shop) -> (Database, Examples) {
    let ((db, tuples), mut rng) = (shop.database(), Rng::with_seed(2));
    let examples = Examples::binary(tuples, |at| {
        let customer = &shop.customers[at];
        customer.recent(90).count() + usize::from(customer.age < 40.0) + rng.usize(..3) > 3
    });
    (db, examples)
}

fn fitted((db, examples): &(Database, Examples), options: &Options) -> Fit {
    fit(db, examples, options, &Budget::default()).unwrap()
}

#[test]
fn threads_and_the_order_of_examples_change_nothing() {
    let mut task = task(&Shop::new(300, 1));
    let on = |threads, task: &_| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| fitted(task, &Options::default()))
    };
    let first = on(1, &task);
    assert_eq!(first, on(3, &task));
    task.1 = task.1.select(&(0..300).rev().collect::<Vec<_>>());
    assert_eq!(first.classifier, on(2, &task).classifier);
}

#[test]
fn rows_from_the_cutoff_on_change_nothing() {
    let mut shop = Shop::new(300, 2);
    shop.customers
        .iter_mut()
        .for_each(|customer| customer.cutoff = 350 * DAY);
    let before = fitted(&task(&shop), &Options::default());
    let rng = &mut Rng::with_seed(3);
    for customer in &mut shop.customers {
        customer
            .orders
            .retain(|order| order.date < customer.cutoff || order.date == NEVER);
        customer
            .orders
            .extend([0, 9].map(|days| Order::random(rng, customer.cutoff + days * DAY)));
    }
    assert_eq!(before, fitted(&task(&shop), &Options::default()));
}

#[test]
fn held_out_labels_change_no_prediction() {
    let (db, examples) = task(&Shop::new(200, 3));
    let folds = Folds::Given((0..200).map(|at| at % 2).collect());
    let of_odd_fold = |examples: &Examples| {
        let all = cross_validate(
            &db,
            examples,
            &folds,
            &Options::default(),
            &Budget::default(),
        );
        all.unwrap()
            .held_out
            .into_iter()
            .skip(1)
            .step_by(2)
            .collect::<Vec<_>>()
    };
    let flipped = Examples::binary(examples.tuples().clone(), |at| {
        (examples.labels()[at] == 1) ^ (at % 2 == 1)
    });
    assert_eq!(of_odd_fold(&examples), of_odd_fold(&flipped));
}

#[test]
fn limits_on_features_and_atoms_hold() {
    let task = task(&Shop::new(300, 4));
    for (max_features, atoms) in [(0, 5), (1, 1), (3, 2), (7, 3), (usize::MAX, 1), (4, 0)] {
        let options = Options {
            max_features,
            max_atoms: Some(atoms),
            ..Options::default()
        };
        let model = fitted(&task, &options).classifier;
        assert!(model.features().count() <= max_features);
        assert_eq!(
            model.features().count() == 0,
            max_features == 0 || atoms == 0
        );
        let lines = model.scorecards()[0].lines();
        assert!(lines.iter().all(|line| line.subject.size() <= atoms));
    }
}

#[test]
fn accuracy_and_coverage_are_those_of_the_classifier() {
    let shop = Shop::new(400, 5);
    let (db, tuples) = shop.database();
    let class = |at: usize| shop.customers[at].recent(90).count().min(2) as u32;
    let names = ["none", "one", "more"].map(String::from).to_vec();
    let task = (
        db,
        Examples::new(tuples.clone(), (0..400).map(class).collect(), names).unwrap(),
    );
    let fit = fitted(&task, &Options::default());
    assert_eq!(fit.classifier.scorecards().len(), 3);
    let predictions = fit.classifier.predict(&task.0, &tuples).unwrap();
    let hits = (0..400)
        .filter(|&at| predictions[at].class == class(at) as usize)
        .count();
    assert_eq!((fit.train_accuracy, hits), (1.0, 400));
    let covered = fit
        .classifier
        .features()
        .map(|f| f.query.evaluate(&task.0, &tuples).unwrap().count());
    assert_eq!(fit.coverage, covered.collect::<Vec<_>>());
}

#[test]
fn a_cancelled_fit_returns_a_model_and_says_so() {
    let ((db, examples), budget) = (task(&Shop::new(100, 6)), Budget::default());
    budget.cancel();
    let fit = fit(&db, &examples, &Options::default(), &budget).unwrap();
    assert_eq!((fit.stopped, fit.validation), (Some(Stop::Cancelled), None));
    assert_eq!(
        fit.classifier
            .predict(&db, examples.tuples())
            .unwrap()
            .len(),
        100
    );
}

#[test]
fn very_few_examples_fit_or_get_an_error() {
    let (db, tuples) = Shop::new(30, 7).database();
    for len in 0..30 {
        let examples = Examples::binary(tuples.select(0..len), |at| at == 1);
        match fit(&db, &examples, &Options::default(), &Budget::default()) {
            Ok(fit) => assert!(fit.train_accuracy >= (len - 1) as f64 / len as f64, "{len}"),
            Err(error) => assert!(len < 2 && matches!(error, Error::Examples(_))),
        }
    }
}
