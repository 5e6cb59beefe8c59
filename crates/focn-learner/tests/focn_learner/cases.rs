use relsep_core::{Budget, Verdict};
use relsep_focn_learner::Hypothesis;
use serde_json::Value;

use crate::support::{options, parse};

#[test]
fn the_brute_force_cases_are_right() {
    let lines = include_str!("../../../../fixtures/exact.jsonl").lines();
    let cases = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = cases
        .filter(|case| case["problem"] == "focn-learn")
        .collect();
    for case in &cases {
        let [radius, most] =
            ["radius", "parameters"].map(|key| case[key].as_u64().unwrap() as usize);
        let found = parse(case["facts"].as_str().unwrap()).fit(&options(radius, most));
        let count = found.map(|(hypothesis, _)| hypothesis.parameters().len() as u64);
        assert_eq!(
            count,
            case["expect"]["min_parameters"].as_u64(),
            "{}",
            case["id"]
        );
    }
    assert_eq!(cases.len(), 49);
}

#[test]
fn the_triangle_concept_needs_its_parameter() {
    let task = parse(include_str!("../../../../fixtures/slides/triangle.pl"));
    let Verdict::No(clash) = task.learn(&options(None, 0)).verdict else {
        panic!()
    };
    let ids = [clash.positive, clash.negative].map(|at| task.db.id(task.examples.tuples().get(at)));
    assert_eq!(ids, ["v1|v3", "v1|v2"]);
    assert_eq!(task.fit(&options(2, 2)).unwrap().0.parameters().len(), 1);
}

#[test]
fn the_smallest_radius_is_found() {
    for length in [0, 1, 2, 7, 30, 41] {
        let path = |(name, edges): (char, usize)| {
            (0..edges).map(move |at| format!("e({name}{at},{name}{}).", at + 1))
        };
        let facts: String = [('a', length), ('b', length + 1)]
            .into_iter()
            .flat_map(path)
            .collect();
        let task = parse(&(facts + "pos(t(a0)). neg(t(b0))."));
        assert_eq!(task.fit(&options(None, 0)).unwrap().0.radius(), length + 1);
    }
}

#[test]
fn a_damaged_hypothesis_is_an_error() {
    let saved = r#"{"classes": ["neg", "pos"], "arity": 1, "radius": 1, "max_sphere": 100,
        "parameters": [], "symbols": [{"relation": ["e", 2]}],
        "accepts": {"spheres": [{"centres": [0], "structure": {"size": 2, "facts": [[0, 0, 1]]}}]}}"#;
    let task = parse("e(a,b). other(a). pos(t(a)). neg(t(b)).");
    task.check(&serde_json::from_str(saved).unwrap(), &[]);
    for (sound, damaged) in [
        ("[0],", "[2],"),
        ("[0],", "[],"),
        ("\"e\", 2", "\"e\", 3"),
        ("\"arity\": 1", "\"arity\": 0"),
    ] {
        assert!(
            serde_json::from_str::<Hypothesis>(&saved.replace(sound, damaged)).is_err(),
            "{damaged}"
        );
    }
}

#[test]
fn a_missing_parameter_is_named() {
    let (hypothesis, _) = parse("p(a). p(b). pos(t(a)). neg(t(b)).")
        .fit(&options(0, 1))
        .unwrap();
    let other = parse("p(b). pos(t(b)).");
    let error = hypothesis.predict(
        &mut other.access(),
        other.examples.tuples(),
        &Budget::default(),
    );
    assert_eq!(
        error.unwrap_err().to_string(),
        "the data lacks a, the parameter y"
    );
}
