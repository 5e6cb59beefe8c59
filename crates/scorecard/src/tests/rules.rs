//! Rules that are planted in facts, and found again.

use fastrand::Rng;
use relsep_core::{Budget, Database, Examples, Facts, Stop, Tuples};

use super::synthetic::{Piece, scene_facts, scenes};
use crate::{Fit, Kinds, Options, fit};

/// Facts and labelled tuples, each written as its words.
#[derive(Default)]
struct Task {
    facts: Facts,
    labels: Vec<(String, bool)>,
}

impl Task {
    fn fact(&mut self, text: String) {
        let words = Vec::from_iter(text.split(' '));
        self.facts.add(words[0], &words[1..]);
    }

    fn label(&mut self, tuple: String, is_positive: bool) {
        tuple.split(' ').for_each(|it| self.facts.add_constant(it));
        self.labels.push((tuple, is_positive));
    }

    fn build(self) -> (Database, Examples) {
        let (db, arity) = (self.facts.build(), self.labels[0].0.split(' ').count());
        let names = self.labels.iter().flat_map(|it| it.0.split(' '));
        let tuples = Tuples::new(arity, names.map(|it| db.constant(it).unwrap()).collect());
        (db, Examples::binary(tuples, |at| self.labels[at].1))
    }
}

/// A fit whose card says of the facts as they were given what it said in training.
fn fitted((db, examples): &(Database, Examples), options: &Options) -> (Fit, Vec<String>) {
    let found = fit(db, examples, options, &Budget::default()).unwrap();
    let truth = found.classifier.truth(db, examples.tuples()).unwrap();
    assert_eq!(
        Vec::from_iter(truth.iter().map(|it| it.count())),
        found.coverage
    );
    let features = found.classifier.features();
    let texts = features.map(|it| it.query.describe(db.schema())).collect();
    (found, texts)
}

fn rules(task: Task) -> Vec<String> {
    let (found, texts) = fitted(&task.build(), &Options::default());
    assert_eq!(found.train_accuracy, 1.0, "{texts:?}");
    texts
}

/// Numbered things, each with a colour, a weight and a price.
fn goods(count: usize, mut label: impl FnMut(usize, &str, u32, u32) -> bool) -> Task {
    let (mut task, mut rng) = (Task::default(), Rng::with_seed(1));
    for id in 0..count {
        let colour = rng.choice(["red", "green", "blue", "grey"]).unwrap();
        let (weight, price) = (rng.u32(..1000), rng.u32(..1000));
        task.fact(format!("colour {id} {colour}"));
        task.fact(format!("weight {id} {weight}"));
        task.fact(format!("price {id} {price}"));
        task.label(id.to_string(), label(id, colour, weight, price));
    }
    task
}

#[test]
fn constants_bounds_and_comparisons_are_found() {
    let heavy = goods(400, |_, colour, weight, _| colour == "red" && weight >= 500);
    let found = rules(heavy);
    assert!(
        found.len() == 1 && found[0].contains("colour(X,red)") && found[0].contains(">= 500"),
        "{found:?}"
    );
    let found = rules(goods(300, |_, _, weight, price| weight < price));
    assert!(
        found.len() == 1 && found[0].contains("Y < Z") != found[0].contains("Z < Y"),
        "{found:?}"
    );
}

#[test]
fn lines_name_constants_and_numbers_but_never_an_id() {
    let mut rng = Rng::with_seed(2);
    let noisy = goods(300, |_, colour, weight, _| {
        rng.u32(..1500) < weight + 500 * u32::from(colour == "red")
    });
    let texts = fitted(&noisy.build(), &Options::default()).1.join("\n");
    assert!(
        texts.contains("weight(X,") && texts.contains("red"),
        "{texts}"
    );
    let (by_id, _) = fitted(
        &goods(200, |id, _, _, _| id < 100).build(),
        &Options::default(),
    );
    assert!(by_id.train_accuracy < 0.7);
}

/// The labels follow one value with noise: alone, among others of its predicate, or after many
/// other predicates.
#[test]
fn a_noisy_value_gets_its_line() {
    for (others, is_word) in [("", false), ("z", false), ("z", true), ("p", false)] {
        let (mut task, mut rng) = (Task::default(), Rng::with_seed(8));
        let value = |number: u32| match is_word {
            true => format!("w{}", number / 250),
            false => number.to_string(),
        };
        for id in 0..200 {
            let number = rng.u32(..1000);
            task.fact(format!("z t{id} {}", value(number)));
            match others {
                "z" => task.fact(format!("z t{id} {}", value(rng.u32(..500)))),
                "p" => (0..25).for_each(|at| task.fact(format!("p{at} t{id} {}", rng.u16(..)))),
                _ => {}
            }
            task.label(format!("t{id}"), (number >= 500) ^ (rng.u8(..9) == 0));
        }
        let (found, texts) = fitted(&task.build(), &Options::default());
        assert!(
            found.train_accuracy > 0.8 && texts.iter().any(|it| it.contains("z(X,")),
            "{others}: {texts:?}"
        );
    }
}

/// A piece moves to a free cell, and all else stays.
fn board() -> Task {
    let (mut task, mut rng) = (Task::default(), Rng::with_seed(3));
    for state in 1..=40 {
        let mut cells = ["x", "x", "o", "o", "blank", "blank"];
        rng.shuffle(&mut cells);
        let player = rng.choice(["x", "o"]).unwrap();
        let mut holding = |mark| rng.choice(Vec::from_iter((0..6).filter(|&it| cells[it] == mark)));
        let (from, to) = (holding(player).unwrap(), holding("blank").unwrap());
        task.fact(format!("moves {state} {player} {from} {to}"));
        let mut next = cells;
        next.swap(from, to);
        for cell in 0..6 {
            task.fact(format!("cell {state} {cell} {}", cells[cell]));
            for mark in ["x", "o", "blank"] {
                task.label(format!("{state} {cell} {mark}"), next[cell] == mark);
            }
        }
    }
    task
}

#[test]
fn the_rules_of_a_game_are_few_and_hold_of_unseen_states() {
    let task = board().build();
    let (found, texts) = fitted(&task, &Options::default());
    assert!(
        texts.len() <= 3 && found.train_accuracy == 1.0,
        "{texts:#?}"
    );
    assert!(found.validation.unwrap().accuracy > 0.99);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let reversed = (
        task.0,
        task.1.select(&Vec::from_iter((0..task.1.len()).rev())),
    );
    let again = pool
        .unwrap()
        .install(|| fitted(&reversed, &Options::default()));
    assert_eq!(again.1, texts);
}

#[test]
fn conjunctive_rules_have_no_negation() {
    let lonely = || {
        let mut task = Task::default();
        for id in 0..60 {
            task.fact(format!("person p{id}"));
            (0..id % 3).for_each(|n| task.fact(format!("knows p{id} q{id}_{n}")));
            task.label(format!("p{id}"), id % 3 == 0);
        }
        task
    };
    assert_eq!(rules(lonely()), ["not knows(X,_)"]);
    let kinds = Kinds::Exists;
    let (_, texts) = fitted(
        &lonely().build(),
        &Options {
            kinds,
            ..Options::default()
        },
    );
    assert_eq!(texts, ["knows(X,Y)"]);
}

/// On ten examples the rule is no longer than the one that was planted.
#[test]
fn ten_trains_get_one_short_rule() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..10 {
        let mut task = Task::default();
        while task.labels.len() < 10 {
            let (train, count) = (task.labels.len(), rng.usize(2..5));
            let kinds = [["short", "long"], ["closed", "open"], ["oval", "square"]];
            let cars = Vec::from_iter((0..count).map(|_| kinds.map(|it| it[rng.usize(..2)])));
            if cars.iter().any(|car| car[..2] == ["short", "closed"]) == (train < 5) {
                for (at, car) in cars.iter().enumerate() {
                    task.fact(format!("has_car t{train} c{train}_{at}"));
                    car.iter()
                        .for_each(|word| task.fact(format!("{word} c{train}_{at}")));
                }
                task.label(format!("t{train}"), train < 5);
            }
        }
        let found = rules(task);
        assert!(
            found.len() == 1 && found[0].matches('(').count() <= 3,
            "{found:?}"
        );
    }
}

/// Many attributes that share their values join in a great many ways.
#[test]
fn a_fit_ends_soon_after_its_work_does() {
    let (mut task, mut rng) = (Task::default(), Rng::with_seed(5));
    for id in 0..40 {
        (0..26).for_each(|at| task.fact(format!("a{at} m{id} v{}", rng.u8(..5))));
        task.fact(format!("next v{} v{}", id % 5, (id + 1) % 5));
        task.label(format!("m{id}"), id % 2 == 0);
    }
    for (db, examples) in [task.build(), board().build()] {
        for work in [1 << 10, 1 << 18, 1 << 22] {
            let budget = Budget::default().with_work(work);
            let found = fit(&db, &examples, &Options::default(), &budget).unwrap();
            assert_eq!(found.stopped, Some(Stop::Work));
            assert!(
                budget.spent() < work + (1 << 22),
                "{} of {work}",
                budget.spent()
            );
        }
    }
}

/// The number of grown rules, if there are any, and the work of looking for them.
fn grown((db, examples): &(Database, Examples)) -> (Option<usize>, u64) {
    let (db, examples) = crate::rules::typed(db, examples).unwrap();
    let share = examples.positives().count() as f64 / examples.len() as f64;
    let entropy = -share * share.ln() - (1.0 - share) * (1.0 - share).ln();
    let (nats, budget) = (examples.len() as f64 * entropy, Budget::default());
    let found = crate::rules::learn(&db, &examples, &Options::default(), nats, &budget);
    (found.unwrap().map(|it| it.len()), budget.spent())
}

/// Each column holds a sixth of all pieces, so a rule must not be matched by way of one.
#[test]
fn hubs_do_not_hold_up_the_search() {
    let (scenes, mut rng) = (scenes(1000, 8), Rng::with_seed(6));
    let has = |pieces: &[Piece], colour, column| {
        (pieces.iter()).any(|it| it.colour == colour && it.column == column)
    };
    let fits = |at: usize| (0..6).any(|it| has(&scenes[at], 0, it) && has(&scenes[at], 1, it));
    for (noise, expected) in [(0.0, Some(1)), (0.15, None)] {
        let (db, tuples) = scene_facts(&scenes);
        let examples = Examples::binary(tuples, |at| fits(at) ^ (rng.f64() < noise));
        let (rules, work) = grown(&(db, examples));
        assert!(rules == expected && work < 1 << 27, "{rules:?} in {work}");
    }
}

/// Among many measurements, some bounds set any few examples apart.
#[test]
fn noise_ends_the_search_before_it_widens() {
    let (mut task, mut rng) = (Task::default(), Rng::with_seed(7));
    for id in 0..1000 {
        let numbers = [(); 20].map(|()| rng.u32(..1000));
        for (at, number) in numbers.iter().enumerate() {
            task.fact(format!("a{at} m{id} {number}"));
        }
        task.label(format!("m{id}"), (numbers[0] < 500) ^ (rng.u8(..10) == 0));
    }
    let (rules, work) = grown(&task.build());
    assert!(rules.is_none() && work < 1 << 27, "{rules:?} in {work}");
}
