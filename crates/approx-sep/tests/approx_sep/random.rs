//! The searches against the obvious ones, on small random databases.

use std::collections::BTreeSet;

use fastrand::Rng;
use relsep_approx_sep::{Goal, frontier};
use relsep_certificate::Certificate;
use relsep_core::{BitSet, Budget, Structure};
use relsep_cq_enum::{Options, Queries};

use crate::{Task, question};

/// Facts about `a0`, `a1`, ..., each of which is labelled.
pub(crate) fn facts(rng: &mut Rng, size: usize, colours: usize, edges: usize) -> String {
    let mut facts = String::new();
    for i in 0..size {
        let is_positive = i == 0 || i > 1 && rng.bool();
        facts += &format!(
            "entity(a{i}). {}(t(a{i})).",
            if is_positive { "pos" } else { "neg" }
        );
        (0..colours)
            .filter(|_| rng.bool())
            .for_each(|colour| facts += &format!("p{colour}(a{i})."));
    }
    (0..edges).for_each(|_| facts += &format!("r(a{},a{}).", rng.usize(..size), rng.usize(..size)));
    facts
}

/// The fewest errors with at most three of `sets`, for which weights up to 2 are enough.
fn brute_force(sets: &[BitSet], labels: &[u32], scores: &[i32], features: usize) -> usize {
    let errors = |threshold: i32| {
        scores
            .iter()
            .zip(labels)
            .filter(|(score, label)| (**score >= threshold) != (**label == 1))
            .count()
    };
    let mut best = (-6..=7).map(errors).min().unwrap();
    for (at, set) in sets.iter().enumerate().filter(|_| features > 0) {
        for weight in [-2, -1, 1, 2] {
            let scores: Vec<i32> = (0..scores.len())
                .map(|i| scores[i] + weight * i32::from(set.contains(i)))
                .collect();
            best = best.min(brute_force(&sets[at + 1..], labels, &scores, features - 1));
        }
    }
    best
}

fn agrees(task: &Task, language: &str, sets: &[BitSet], most: usize) {
    let labels = task.examples.labels();
    let fewest: Vec<usize> = (0..=most)
        .map(|features| brute_force(sets, labels, &vec![0; labels.len()], features))
        .collect();
    for (dimension, &errors) in fewest.iter().enumerate() {
        assert_eq!(task.fewest_errors(language, Some(dimension)), errors);
        assert!(task.separates(language, Some(dimension), errors));
        assert!(errors == 0 || !task.separates(language, Some(dimension), errors - 1));
        assert_eq!(
            task.fewest_features(language, errors),
            fewest.iter().position(|&other| other <= errors)
        );
    }
}

/// The sets that the queries of at most so many atoms select.
fn selected(task: &Task, atoms: usize) -> Vec<BitSet> {
    let queries = Queries::new(&task.db, 1, &Options::new(atoms), &Budget::default());
    let sets = queries.map(|query| query.unwrap().evaluate(&task.db, task.examples.tuples()));
    Vec::from_iter(BTreeSet::from_iter(sets.map(Result::unwrap)))
}

#[test]
fn the_frontier_matches_trying_every_query_and_weight_under_any_budget() {
    let (mut rng, mut open) = (Rng::with_seed(6), 0);
    for _ in 0..8 {
        let task = Task::new(&facts(&mut rng, 14, 2, 10));
        let (Task { db, examples }, labels) = (&task, task.examples.labels());
        let fewest = [1, 2].map(|atoms| {
            let sets = selected(&task, atoms);
            let bounded = |most| brute_force(&sets, labels, &vec![0; labels.len()], most);
            [
                bounded(1),
                bounded(2),
                task.fewest_errors(&format!("cq:{atoms}"), None),
            ]
        });
        for work in [u64::MAX, 1 << 21, 1 << 17, 0] {
            let (mut told, budget) = (Vec::new(), &Budget::default().with_work(work));
            let asked = question("cq:2", Some(2), 0, Goal::Verdict);
            let rows = frontier(
                db,
                examples,
                &asked,
                &mut |_, row| told.extend_from_slice(row),
                budget,
            );
            let cells = rows.unwrap().concat();
            assert_eq!(
                Vec::from_iter(cells.iter().map(|it| it.answer.errors)),
                told
            );
            assert_eq!(cells.len(), 6);
            for (cell, &errors) in cells.iter().zip(fewest.as_flattened()) {
                let (answer, unlimited) = (&cell.answer, &Budget::default());
                assert!(answer.errors.lower <= errors && Some(errors) <= answer.errors.upper);
                assert_eq!(answer.errors.exact().is_some(), answer.stopped.is_none());
                assert!(answer.stopped.is_none() || work < u64::MAX);
                open += usize::from(answer.stopped.is_some());
                let features = answer.separator.as_ref().unwrap().dimension();
                assert!(cell.dimension.is_none_or(|most| features <= most));
                let certificate =
                    Certificate::new(db, examples, cell.language, answer.claims.clone());
                let report = certificate.verify(db, examples, unlimited).unwrap();
                let makes = format!("makes {} error", answer.errors.upper.unwrap());
                assert!(report.established[0].contains(&makes), "{report:?}");
            }
        }
    }
    assert!(open > 8 * 6, "{open}");
}

#[test]
fn bounded_dimension_matches_trying_every_query_and_weight() {
    let mut rng = Rng::with_seed(1);
    for round in 0..24 {
        let (atoms, colours, most) = [(1, 5, 3), (2, 1, 2)][round % 2];
        let facts = facts(&mut rng, 12, colours, 10);
        println!("{facts}");
        let task = Task::new(&facts);
        agrees(&task, &format!("cq:{atoms}"), &selected(&task, atoms), most);
    }
}

#[test]
fn unions_of_queries_match_trying_every_up_set() {
    let mut rng = Rng::with_seed(2);
    for round in 0..30 {
        let facts = facts(&mut rng, 7, 2 + round % 2, round % 3);
        println!("{facts}");
        let task = Task::new(&facts);
        let whole = Structure::of(&task.db);
        let maps = |&(a, b): &(u32, u32)| {
            whole
                .homomorphism(&[a], &whole, &[b], &Budget::default())
                .unwrap()
                .is_some()
        };
        let order: Vec<_> = (0..49)
            .map(|pair| (pair / 7, pair % 7))
            .filter(maps)
            .collect();
        let is_up_set = |bits: &u32| order.iter().all(|(a, b)| bits >> a & 1 <= bits >> b & 1);
        let sets: Vec<_> = (0..128)
            .filter(is_up_set)
            .map(|bits| BitSet::from_fn(7, |i| bits >> i & 1 == 1))
            .collect();
        agrees(&task, "efo+", &sets, 2);
    }
}

/// The checker proves both bounds with code of its own.
#[test]
fn the_fewest_errors_are_certified_from_both_sides() {
    let mut rng = Rng::with_seed(3);
    for round in 0..24 {
        let task = Task::new(&facts(&mut rng, 10 + round, 3 + round % 5, 6));
        let errors = task.fewest_errors("cq:1", None);
        assert!(task.separates("cq:1", None, errors));
        assert!(errors == 0 || !task.separates("cq:1", None, errors - 1));
    }
}

/// With four or more features, covering every pair is no longer enough.
#[test]
fn the_fewest_features_match_trying_every_subset() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..12 {
        let facts = facts(&mut rng, 10, 7, 0);
        let with = |bits: u32| {
            let is_kept = |fact: &&str| {
                fact.strip_prefix('p')
                    .and_then(|rest| rest[..1].parse::<u32>().ok())
                    .is_none_or(|colour| bits >> colour & 1 == 1)
            };
            Task::new(
                &facts
                    .split_inclusive('.')
                    .filter(is_kept)
                    .collect::<String>(),
            )
        };
        let enough = (0..128u32).filter(|&bits| with(bits).separates("cq:1", None, 0));
        let fewest = enough.map(|bits| bits.count_ones() as usize).min();
        assert_eq!(
            Task::new(&facts).fewest_features("cq:1", 0),
            fewest,
            "{facts}"
        );
    }
}

/// Labels from a planted rule, with or without a spoilt one.
#[test]
fn samples_of_many_examples_give_the_answer_for_all() {
    let mut rng = Rng::with_seed(5);
    for spoilt in [None, Some(4321)] {
        let mut facts = String::new();
        for i in 0..6000 {
            // Colour 3 is rare, so the first sample is likely to miss it.
            let has = [rng.bool(), rng.bool(), rng.bool(), i % 1499 == 7];
            let is_positive = (has[0] && has[1] || has[3]) != (spoilt == Some(i));
            facts += &format!("{}(t(a{i})).", if is_positive { "pos" } else { "neg" });
            (0..4)
                .filter(|&c| has[c])
                .for_each(|c| facts += &format!("p{c}(a{i})."));
        }
        let task = Task::new(&facts);
        for (language, features) in [("cq:1", 3), ("cq:2", 2), ("cq", 2)] {
            assert_eq!(
                task.fewest_errors(language, None),
                usize::from(spoilt.is_some())
            );
            assert_eq!(task.separates(language, None, 0), spoilt.is_none());
            assert_eq!(
                task.fewest_features(language, 0),
                spoilt.is_none().then_some(features)
            );
        }
    }
}
