//! The cases of `fixtures/exact.jsonl`.

use serde_json::Value;

use crate::Task;

fn check(is_chosen: impl Fn(&str) -> bool) {
    let lines = include_str!("../../../../fixtures/exact.jsonl").lines();
    let cases: Vec<Value> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut checked = 0;
    for case in cases.iter().filter(|case| case["problem"] == "separate") {
        let (language, expect) = (case["language"].as_str().unwrap(), &case["expect"]);
        if !is_chosen(language) {
            continue;
        }
        println!("{}", case["id"]);
        let task = Task::new(case["facts"].as_str().unwrap());
        let dimension = case["dimension"].as_u64().map(|most| most as usize);
        assert_eq!(expect["separable"], task.separates(language, dimension, 0));
        assert_eq!(
            expect["min_errors"],
            task.fewest_errors(language, dimension)
        );
        if let Some(fewest) = expect.get("min_dimension") {
            assert_eq!(*fewest, task.fewest_features(language, 0).unwrap());
        }
        checked += 1;
    }
    assert!(checked > 20);
}

#[test]
fn bounded_atoms() {
    check(|language| language.starts_with("cq:"));
}

#[test]
fn unbounded_conjunctive_queries() {
    check(|language| language == "cq" || language.starts_with("ghw"));
}

#[test]
fn first_order_logic() {
    check(|language| language.starts_with("fo"));
}
