//! Recovery of planted rules under label noise and among decoys. `--nocapture` shows the figures.

use fastrand::Rng;
use relsep_core::{Budget, Database, Examples, Tuples};

use super::synthetic::{Customer, Molecule, Order, Piece, Shop, scene_facts, scenes};
use crate::{Folds, Options, cross_validate, fit};

/// The entities past the training ones, on which a model is judged.
const UNSEEN: usize = 2000;

struct Recovery {
    /// The share of unseen entities that get the planted rule's label.
    agreement: f64,
    /// The mean distance between the stated and the true probability.
    miscalibration: f64,
    lines: usize,
}

/// Fits on all but the last [`UNSEEN`] entities, with each label flipped with chance `noise`.
fn recover(name: &str, (db, tuples): &(Database, Tuples), truth: &[bool], noise: f64) -> Recovery {
    let (mut rng, seen) = (Rng::with_seed(11), truth.len() - UNSEEN);
    let examples = Examples::binary(tuples.select(0..seen), |at| truth[at] ^ (rng.f64() < noise));
    // Grown rules have tests of their own.
    let options = Options {
        grows_rules: false,
        ..Options::default()
    };
    let model = fit(db, &examples, &options, &Budget::default())
        .unwrap()
        .classifier;
    let predictions = model
        .predict(db, &tuples.select(seen..truth.len()))
        .unwrap();
    let (mut agreement, mut miscalibration) = (0.0, 0.0);
    for (prediction, &truth) in predictions.iter().zip(&truth[seen..]) {
        let chance = (f64::from(truth) - noise).abs();
        agreement += f64::from(prediction.class == usize::from(truth)) / UNSEEN as f64;
        miscalibration += (prediction.probability.unwrap() - chance).abs() / UNSEEN as f64;
    }
    let lines = model.scorecards()[0].lines().len();
    println!("| {name} | {seen} | {noise} | {agreement:.3} | {miscalibration:.3} | {lines} |");
    Recovery {
        agreement,
        miscalibration,
        lines,
    }
}

fn check(name: &str, data: &(Database, Tuples), truth: &[bool], parts: usize) {
    let clean = recover(name, data, truth, 0.0);
    let noisy = recover(name, data, truth, 0.15);
    assert!(clean.agreement > 0.98 && clean.lines <= parts + 1);
    // A line for each part of a vote gets the rule right, but its chances only to about 0.12.
    let calibrated = if parts > 2 { 0.14 } else { 0.1 };
    assert!(
        noisy.agreement > 0.95 && noisy.miscalibration < calibrated && noisy.lines <= parts + 4
    );
}

fn in_shop(name: &str, parts: usize, rule: fn(&Customer) -> bool) {
    let shop = Shop::new(1000 + UNSEEN, 5);
    let truth: Vec<bool> = shop.customers.iter().map(rule).collect();
    check(name, &shop.database(), &truth, parts);
}

#[test]
fn two_conditions_on_one_row() {
    let fits = |order: &Order| order.channel == 1 && order.kind() == 2;
    let shop = Shop::new(1000 + UNSEEN, 6);
    let truth: Vec<bool> = shop
        .customers
        .iter()
        .map(|c| c.recent(1000).any(fits))
        .collect();
    check(
        "An order by one channel, of one kind of product",
        &shop.database(),
        &truth,
        1,
    );
}

#[test]
fn a_count_in_a_window() {
    in_shop("Two large orders in 90 days", 1, |customer| {
        customer
            .recent(90)
            .filter(|order| order.amount >= 50.0)
            .count()
            >= 2
    });
}

#[test]
fn a_vote_of_three() {
    in_shop(
        "Two of: a plan, under 40, no order in 30 days",
        3,
        |customer| {
            let votes = [
                customer.plan == 0,
                customer.age < 40.0,
                customer.recent(30).count() == 0,
            ];
            votes.into_iter().filter(|&vote| vote).count() >= 2
        },
    );
}

#[test]
fn a_motif() {
    let molecules = Molecule::many(1000 + UNSEEN, 7);
    let has_motif = |molecule: &Molecule| {
        (0..molecule.elements.len()).any(|atom| {
            let near: Vec<u32> = molecule
                .neighbours(atom)
                .map(|at| molecule.elements[at])
                .collect();
            molecule.elements[atom] == 0 && near.len() >= 3 && near.contains(&1)
        })
    };
    let truth: Vec<bool> = molecules.iter().map(has_motif).collect();
    check(
        "An atom with three neighbours, one of a given element",
        &Molecule::database(&molecules),
        &truth,
        1,
    );
}

#[test]
fn a_cycle() {
    let scenes = scenes(1000 + UNSEEN, 8);
    let fits = |pieces: &Vec<Piece>| {
        let beside = |red: &Piece| {
            pieces
                .iter()
                .any(|p| p.colour == 1 && p.column == red.column)
        };
        pieces
            .iter()
            .any(|piece| piece.colour == 0 && beside(piece))
    };
    let truth: Vec<bool> = scenes.iter().map(fits).collect();
    let (name, (db, all)) = (
        "A red and a green piece in one column",
        scene_facts(&scenes),
    );
    let few = (db.clone(), all.select(700..truth.len()));
    check(name, &(db, all), &truth, 1);
    assert!(recover(name, &few, &truth[700..], 0.15).agreement > 0.9);
}

#[test]
fn random_labels_score_at_chance() {
    let (db, tuples) = Shop::new(600, 9).database();
    let mut rng = Rng::with_seed(9);
    let examples = Examples::binary(tuples, |_| rng.bool());
    let held_out = cross_validate(
        &db,
        &examples,
        &Folds::Count(3),
        &Options::default(),
        &Budget::default(),
    )
    .unwrap();
    assert!(
        (held_out.auc.unwrap() - 0.5).abs() < 0.07,
        "{:?}",
        held_out.auc
    );
    let stated = held_out
        .held_out
        .iter()
        .map(|example| example.prediction.probability.unwrap());
    assert!(stated.map(|p| (p - 0.5).abs()).sum::<f64>() / 600.0 < 0.06);
}
