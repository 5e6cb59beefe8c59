use fastrand::Rng;
use relsep_core::{Budget, Database, Examples, Relation, Tuples, Verdict};
use relsep_logic::Definition;

use crate::support::{Task, options, parse};

/// The size of the short formula, which must be consistent.
fn simplified(task: &Task, parameters: usize) -> (usize, String) {
    let mut learned = task.learn(&options(None, parameters));
    let is_short = learned.simplify(&mut task.access(), &task.examples, &Budget::default());
    let (Ok(true), Verdict::Yes(simple)) = (is_short, learned.verdict) else {
        panic!("no short formula")
    };
    task.check(&simple, &[]);
    let formula = simple.definition(usize::MAX).unwrap().formula;
    (formula.size(), formula.to_string())
}

fn labelled_by(concept: &str, examples: u32) -> Task {
    let mut rng = Rng::with_seed(1);
    let edges = Tuples::new(2, (0..900).map(|_| rng.u32(..200)).collect());
    let marks = Tuples::new(1, (0..60).map(|_| rng.u32(..200)).collect());
    let db = Database::from_relations(
        200,
        vec![Relation::new("E", edges), Relation::new("P", marks)],
    );
    let concept = Definition::new(
        Default::default(),
        vec!["x".into()],
        concept.parse().unwrap(),
    );
    let tuples = Tuples::new(1, (0..examples).collect());
    let truth = concept.predict(&db, &tuples, &Budget::default()).unwrap();
    Task {
        examples: Examples::binary(tuples, |index| truth[index].class == 1),
        db,
    }
}

#[test]
fn counting_concepts_come_back_short() {
    for examples in [20, 200] {
        assert_eq!(
            simplified(&labelled_by("#(y).E(x,y) >= 3", examples), 0).1,
            "#(z1).E(x,z1) >= 3"
        );
    }
    for concept in [
        "#(y).E(x,y) = 2",
        "P(x) or exists y (E(y,x) and P(y))",
        "#(y).(E(x,y) and #(z).E(y,z) >= 3) >= 2",
    ] {
        let (size, found) = simplified(&labelled_by(concept, 200), 0);
        assert!(size <= 4, "{found} for {concept}");
    }
}

#[test]
fn a_short_formula_may_use_the_parameters() {
    let (size, found) = simplified(
        &parse(include_str!("../../../../fixtures/slides/triangle.pl")),
        1,
    );
    assert!(size <= 12 && found.contains('y'), "{found}");
}
