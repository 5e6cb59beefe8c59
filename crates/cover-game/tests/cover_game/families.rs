//! Synthetic instances for the paper's lower bounds.

use relsep_core::{Budget, Language, Weight};
use relsep_cover_game::{Game, Separator};

use crate::support::{Task, cliques, parse};

fn separator(task: &Task, language: &str) -> Separator {
    let (language, budget): (Language, _) = (language.parse().unwrap(), Budget::default());
    let board = task.board(Game::of(language).unwrap());
    let separation = board.separate(&task.examples, &budget).unwrap();
    let separator = separation.separator(language, &budget).unwrap();
    let predictions = separator.predict(&task.db, task.examples.tuples(), &budget);
    assert_eq!(task.wrong(&predictions.unwrap()), [0; 0]);
    separator
}

fn atoms(separator: Separator) -> Weight {
    match separator {
        Separator::Queries(it) => {
            (it.features().map(|it| it.query.size()).sum::<usize>() as i64).into()
        }
        Separator::Implicit(it) => it.atoms().unwrap().clone(),
        Separator::Formula(it) => panic!("{}", it.formula),
    }
}

fn label(positive: bool) -> &'static str {
    if positive { "pos" } else { "neg" }
}

/// Theorem 5.7(b).
fn forks(n: usize) -> Task {
    let mut text = format!("p(a0). p(c0). pos(t(a{n})). neg(t(b{n})).");
    for (i, j) in (0..n).zip(1..) {
        for [t, y, z] in [['a'; 3], ['c'; 3], ['b', 'c', 'b'], ['b', 'b', 'c']] {
            let [h, m] = ['h', 'm'].map(|kind| format!("{kind}{t}{y}{z}{j}"));
            text += &format!("s({t}{j},{h}). l({h},{y}{i}). r({h},{m}). r({m},{z}{i}).");
        }
    }
    parse(&text)
}

#[test]
fn forks_need_exponential_trees_and_are_still_classified() {
    for n in [1, 2, 3, 5, 40] {
        let separator = separator(&forks(n), "ghw:1");
        assert_eq!(matches!(separator, Separator::Implicit(_)), n == 40);
        assert_eq!(atoms(separator), ((5 << n) - 4).into());
    }
    for language in ["ghw:2", "cq"] {
        assert_eq!(atoms(separator(&forks(40), language)), 4.into());
    }
}

#[test]
fn alternating_paths_need_a_feature_for_each_step() {
    let path = |i: usize| {
        let edges: String = (0..i)
            .map(|at| format!("e(v{i}_{at},v{i}_{}).", at + 1))
            .collect();
        format!("{edges} {}(t(v{i}_0)).", label(i % 2 == 1))
    };
    let task = parse(&String::from_iter((0..12).map(path)));
    for (language, dimension) in [("ghw:1", 11), ("cq", 11), ("fo", 1), ("fo:2", 1)] {
        assert_eq!(
            separator(&task, language).dimension(),
            dimension,
            "{language}"
        );
    }
}

#[test]
fn cliques_tell_the_widths_apart() {
    assert_eq!(
        ["ghw:1", "ghw:2", "cq"].map(|name| cliques(4, 3).errors(name)),
        [1, 0, 0]
    );
    assert_eq!(
        ["ghw:1", "ghw:2", "cq"].map(|name| cliques(6, 5).errors(name)),
        [1, 1, 0]
    );
}

#[test]
fn weights_pass_64_bits_on_600_entities() {
    let entity = |index: usize| {
        let earlier = (0..index / 3 * 3).chain([index]);
        let facts: String = earlier.map(|mark| format!("p{mark}(e{index}).")).collect();
        format!(
            "{facts} {}(t(e{index})).",
            label((index / 3).is_multiple_of(2))
        )
    };
    let (task, budget) = (
        parse(&String::from_iter((0..600).map(entity))),
        Budget::default(),
    );
    let board = task.board(Game::Cover(1));
    let classifier = board
        .separate(&task.examples, &budget)
        .unwrap()
        .implicit(&budget)
        .unwrap();
    assert!(classifier.weights().any(|weight| weight.to_i64().is_none()));
    let predictions = classifier.predict(&task.db, task.examples.tuples(), &budget);
    assert_eq!(task.wrong(&predictions.unwrap()), [0; 0]);
}

#[test]
fn examples_in_one_large_component_are_told_apart_nearby() {
    let link = |at: usize| {
        let mark = if at * at % 7 == 2 { "p" } else { "q" };
        format!("e(v{at},v{}). {mark}(v{at}).", at + 1)
    };
    let mut text = String::from_iter((0..3000).map(link));
    for at in 1..=6 {
        text += &format!("{}(t(v{})).", label(at % 2 == 0), 400 * at);
    }
    for language in ["ghw:1", "ghw:2", "cq"] {
        let separator = separator(&parse(&text), language);
        assert!(matches!(separator, Separator::Queries(_)), "{language}");
        assert!(atoms(separator) <= 20.into(), "{language}");
    }
}
