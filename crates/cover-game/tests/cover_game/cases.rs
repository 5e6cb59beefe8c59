use relsep_core::{Budget, Language};
use relsep_cover_game::{Game, ImplicitClassifier};
use serde_json::Value;

use crate::support::parse;

#[test]
fn the_brute_force_cases_are_right() {
    let mut count = 0;
    for line in include_str!("../../../../fixtures/exact.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let name = case["language"].as_str().unwrap();
        if case["problem"] != "separate"
            || !case["dimension"].is_null()
            || Game::of(name.parse::<Language>().unwrap()).is_none()
        {
            continue;
        }
        let task = parse(case["facts"].as_str().unwrap());
        let collapsed: &[&str] = match name {
            "fo" => &["efo", "sigma:2"],
            "cq" => &["efo+"],
            _ => &[],
        };
        for language in [&[name], collapsed].concat() {
            assert_eq!(
                case["expect"]["min_errors"],
                task.errors(language),
                "{} in {language}",
                case["id"]
            );
        }
        count += 1;
    }
    assert_eq!(count, 73);
}

#[test]
fn new_entities_get_general_features_or_the_majority_label() {
    let train = parse(
        "has(a,a1). red(a1). next(a1,a2). big(a2). has(b,b1). blue(b1). has(c,c1). green(c1).
         pos(t(a)). neg(t(b)). neg(t(c)).",
    );
    let new = parse("has(d,d1). red(d1). has(e,e1). odd(e1). pos(t(d)). neg(t(e)). neg(t(f)).");
    let budget = Budget::default();
    for game in [Game::Cover(1), Game::Cover(2), Game::Homomorphism] {
        let board = train.board(game);
        let classifier = board
            .separate(&train.examples, &budget)
            .unwrap()
            .implicit(&budget)
            .unwrap();
        let predictions = classifier.predict(&new.db, new.examples.tuples(), &budget);
        assert_eq!(new.wrong(&predictions.unwrap()), [0; 0]);
    }
}

#[test]
fn a_damaged_classifier_is_an_error() {
    let saved = r#"{"game": {"cover": 1}, "classes": ["neg", "pos"], "threshold": 1,
        "features": [{"weight": 1, "rounds": 1, "prototypes": [[0, [0]]]}],
        "symbols": [{"relation": ["e", 2]}], "structures": [{"size": 2, "facts": [[0, 0, 1]]}]}"#;
    let task = parse("e(a,b). pos(t(a)). neg(t(b)).");
    let classifier: ImplicitClassifier = serde_json::from_str(saved).unwrap();
    let predictions = classifier.predict(&task.db, task.examples.tuples(), &Budget::default());
    assert_eq!(task.wrong(&predictions.unwrap()), [0; 0]);
    for (sound, damaged) in [
        ("[[0, [0]]]", "[[1, [0]]]"),
        ("[[0, [0]]]", "[[0, [2]]]"),
        ("[[0, 0, 1]]", "[[0, 0, 1, 1]]"),
        ("[[0, 0, 1]]", "[[1, 0, 1]]"),
        ("\"size\": 2", "\"size\": 4000000000"),
        ("{\"cover\": 1}", "{\"pebble\": 4000000000}"),
    ] {
        assert!(
            serde_json::from_str::<ImplicitClassifier>(&saved.replace(sound, damaged)).is_err(),
            "{damaged}"
        );
    }
}
