//! The paper's examples, families and reductions.

use fastrand::Rng;
use relsep_approx_sep::{ErrorRate, Goal};
use relsep_core::{Budget, Verdict};
use relsep_cover_game::Separator;
use relsep_qbe::{Options, explain};

use crate::random::facts;
use crate::{Task, question};

#[test]
fn example_6_2_takes_two_features_without_negation() {
    let task = Task::new("r(a). s(a). s(c). pos(t(a)). pos(t(b)). neg(t(c)).");
    for language in ["cq", "cq:1", "cq:2:1", "ghw:1", "efo+"] {
        assert_eq!(task.fewest_features(language, 0), Some(2));
        assert_eq!(task.fewest_errors(language, Some(1)), 1);
    }
    for language in ["fo", "fo:1", "sigma:2", "efo"] {
        assert_eq!(task.fewest_features(language, 0), Some(1));
    }
}

#[test]
fn theorem_8_7_takes_one_feature_fewer_than_there_are_entities() {
    for (entities, languages) in [
        (6, &["cq", "cq:5", "ghw:1", "ghw:2", "efo+"][..]),
        (24, &["cq", "ghw:1", "efo+"]),
    ] {
        let mut facts = String::new();
        for i in 0..entities {
            facts += &format!("{}(t(e{i}_0)).", ["pos", "neg"][i % 2]);
            (0..i).for_each(|step| facts += &format!("r(e{i}_{step},e{i}_{}).", step + 1));
        }
        let task = Task::new(&facts);
        for language in languages {
            assert_eq!(
                task.fewest_features(language, 0),
                Some(entities - 1),
                "{language}"
            );
        }
        assert_eq!(task.fewest_features("fo", 0), Some(1));
    }
}

#[test]
fn lemma_6_5_reduces_query_by_example_to_bounded_dimension() {
    let (mut rng, mut explained) = (Rng::with_seed(5), 0);
    for round in 0..45 {
        let (language, dimension) = (["cq", "ghw:1", "cq:2"][round % 3], 1 + round / 15);
        let mut facts = facts(&mut rng, 4, 2, 3);
        let Task { db, examples } = Task::new(&facts);
        let verdict = explain(
            &db,
            &examples,
            language.parse().unwrap(),
            &Options::default(),
            &Budget::default(),
        );
        let is_explained = matches!(verdict.unwrap(), Verdict::Yes(_));
        facts += "entity(c0). neg(t(c0)).";
        (1..dimension).for_each(|i| facts += &format!("entity(c{i}). k{i}(c{i}). pos(t(c{i}))."));
        assert_eq!(
            Task::new(&facts).separates(language, Some(dimension), 0),
            is_explained,
            "{language}: {facts}"
        );
        explained += usize::from(is_explained);
    }
    assert!((5..40).contains(&explained));
}

#[test]
fn proposition_7_1_reduces_exact_to_approximate_separation() {
    let (mut rng, mut separable) = (Rng::with_seed(6), 0);
    for round in 0..36 {
        let (size, tenths) = (6, 1 + round % 4);
        let (language, dimension) = [("cq:1", None), ("cq:2", Some(2)), ("ghw:1", None)][round % 3];
        let mut facts = facts(&mut rng, size, 3, 4);
        let is_separable = Task::new(&facts).separates(language, dimension, 0);
        let pairs = tenths * size / (10 - 2 * tenths);
        (0..pairs).for_each(|i| {
            facts += &format!("entity(x{i}). entity(y{i}). pos(t(x{i})). neg(t(y{i})).")
        });
        let allowed = format!("0.{tenths}")
            .parse::<ErrorRate>()
            .unwrap()
            .of(size + 2 * pairs);
        assert_eq!(
            Task::new(&facts).separates(language, dimension, allowed),
            is_separable,
            "{facts}"
        );
        separable += usize::from(is_separable);
    }
    assert!((5..31).contains(&separable));
}

#[test]
fn allowed_errors_are_worked_out_exactly() {
    for text in ["0.29", ".29", "29%", "29/100", "2.9e-1", " 29 % "] {
        assert_eq!(text.parse::<ErrorRate>().unwrap().of(100), 29, "{text}");
    }
    for text in ["", ".", "1", "100%", "-0.1", "1/0", "nan", "0,1", "1e-999"] {
        assert!(text.parse::<ErrorRate>().is_err(), "{text}");
    }
}

/// The label is the parity of the highest colour, which must outweigh all lower ones of the other
/// parity. So the weights grow as the Fibonacci numbers do.
#[test]
fn weights_past_floating_point_are_found() {
    let mut facts = String::from("neg(t(bare)).");
    for i in 0..90 {
        facts += &format!("{}(t(e{i})). p{i}(e{i}).", ["pos", "neg"][i % 2]);
        (0..i)
            .rev()
            .step_by(2)
            .for_each(|colour| facts += &format!("p{colour}(e{i})."));
    }
    let (answer, _) = Task::new(&facts).ask(&question("cq:1", None, 0, Goal::Verdict));
    let Some(Separator::Queries(classifier)) = answer.separator else {
        panic!("{:?}", answer.verdict)
    };
    assert!(
        classifier
            .features()
            .any(|feature| feature.weight > (1 << 53).into())
    );
}
