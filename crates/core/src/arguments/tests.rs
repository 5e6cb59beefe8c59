//! What is made of the usual shapes of facts.

use fastrand::Rng;

use crate::{Argument, Atom, Database, Facts, Query, Role, Tuples};

/// The facts are written as `name a b`, and the examples as the facts of `t`.
fn read(lines: impl IntoIterator<Item = String>) -> (Database, Tuples) {
    let mut facts = Facts::default();
    for line in lines {
        let words = Vec::from_iter(line.split(' '));
        facts.add(words[0], &words[1..]);
    }
    let db = facts.build();
    let (examples, rest): (Vec<_>, Vec<_>) =
        (db.relations().iter().cloned()).partition(|it| it.name() == "t");
    (db.with_only(rest), examples[0].tuples().clone())
}

fn at<'a>(all: &'a [Argument], name: &str, position: usize) -> &'a Argument {
    let is_it = |it: &&Argument| it.relation.as_deref().unwrap_or("t") == name;
    all.iter().filter(is_it).nth(position).unwrap()
}

/// Numbered scenes of pieces, each with a colour, a size, a column and a weight.
fn scenes() -> (Database, Tuples) {
    let (mut rng, mut lines) = (Rng::with_seed(1), Vec::new());
    for scene in 0..60 {
        lines.push(format!("t {scene}"));
        for piece in (0..3).map(|n| format!("p{scene}_{n}")) {
            let colour = rng.choice(["red", "green"]).unwrap();
            lines.push(format!("piece {scene} {piece}"));
            lines.push(format!("colour {piece} {colour}"));
            lines.push(format!("size {piece} {}", rng.u8(..10)));
            lines.push(format!("column {piece} {}", rng.u8(..10)));
            lines.push(format!("weight {piece} {}", rng.u16(..1000)));
        }
    }
    read(
        lines
            .into_iter()
            .chain((0..3).map(|n| format!("small {n}"))),
    )
}

#[test]
fn ids_and_parts_are_things_and_equal_numbers_need_not_join() {
    let (db, examples) = scenes();
    let all = db.arguments(&examples);
    let at = |name, position| at(&all, name, position);
    let roles = [
        ("t", 0),
        ("piece", 1),
        ("colour", 1),
        ("size", 1),
        ("weight", 1),
    ];
    use Role::*;
    assert_eq!(
        roles.map(|(name, position)| at(name, position).role),
        [Thing, Thing, Category, Level, Quantity]
    );
    assert!(at("t", 0).joins(at("piece", 0)) && at("size", 1).joins(at("small", 0)));
    for other in [at("t", 0), at("column", 1), at("weight", 1)] {
        assert!(!at("size", 1).joins(other), "{other:?}");
    }
    assert!(!at("t", 0).joins(at("small", 0)) && !at("t", 0).joins(at("weight", 1)));
}

#[test]
fn many_weights_do_not_take_in_the_ids() {
    let mut rng = Rng::with_seed(3);
    let parts = (0..900).flat_map(|n| {
        [
            format!("part {} p{n}", n / 3),
            format!("weight p{n} {}", rng.u16(..1000)),
        ]
    });
    let (db, examples) = read(parts.chain((0..300).map(|n| format!("t {n}"))));
    let all = db.arguments(&examples);
    assert!(!all[0].joins(at(&all, "weight", 1)));

    let own = (0..600).flat_map(|n| [format!("t {n}"), format!("weight {n} {}", rng.u16(..1000))]);
    let (db, examples) = read(own);
    let all = db.arguments(&examples);
    assert!(!all[0].joins(at(&all, "weight", 1)));
}

#[test]
fn the_parents_of_a_numbered_tree_join_its_children() {
    let edges = (2..128).map(|child| format!("parent {} {child}", child / 2));
    let (db, examples) = read(edges.chain((1..64).map(|n| format!("t {n}"))));
    let all = db.arguments(&examples);
    assert!(at(&all, "parent", 0).joins(at(&all, "parent", 1)));
}

#[test]
fn numbered_nodes_join_however_few_have_a_property() {
    let mut rng = Rng::with_seed(2);
    let edges = (0..300).map(|_| format!("edge {} {}", rng.u8(..200), rng.u8(..200)));
    let mut lines = Vec::from_iter(edges);
    lines.extend((0..50).map(|n| format!("t {n}")));
    lines.extend([17, 90, 154].map(|n| format!("goal {n}")));
    lines.extend((0..200).map(|n| format!("kind {n} {}", n % 3)));
    lines.extend((0..200).map(|n| format!("score {n} {}", n % 3 * 50 + 25)));
    let (db, examples) = read(lines);
    let all = db.arguments(&examples);
    assert_eq!(at(&all, "score", 1).role, Role::Level);
    for (name, position) in [("edge", 0), ("edge", 1), ("goal", 0), ("kind", 0)] {
        let argument = at(&all, name, position);
        assert!(all[0].joins(argument), "{argument:?}");
        assert_eq!(argument.role, Role::Thing);
    }
    assert!(!all[0].joins(at(&all, "kind", 1)));
}

#[test]
fn of_a_tuple_only_the_id_is_a_thing() {
    let mut lines = Vec::from_iter((1..20).map(|n| format!("succ {n} {}", n + 1)));
    for (state, cell) in (1..50).flat_map(|state| (1..4).map(move |cell| (state, cell))) {
        let mark = ["x", "o"][(state + cell) % 2];
        lines.push(format!("cell {state} {cell} {mark}"));
        lines.extend(["x", "o"].map(|mark| format!("t {state} {cell} {mark}")));
    }
    let (db, examples) = read(lines);
    let all = db.arguments(&examples);
    let roles = [0, 1, 2].map(|position| all[position].role);
    assert_eq!(roles, [Role::Thing, Role::Level, Role::Category]);
    assert!(all[1].joins(at(&all, "succ", 0)) && all[1].joins(at(&all, "succ", 1)));
    assert!(!all[0].joins(&all[1]));
}

#[test]
fn typed_facts_keep_the_joins_that_mean_something_and_name_no_id() {
    let (db, examples) = scenes();
    let (typed, renamed) = db.typed(db.arguments(&examples), &[&examples]);
    let atom = |name: &str, args: &[u32]| Atom::Relation(name.into(), args.into());
    let has_size = [atom("piece", &[0, 1]), atom("size", &[1, 2])];
    let small = Query::unary([&has_size[..], &[atom("small", &[2])]].concat());
    let selected = small.evaluate(&db, &examples).unwrap();
    assert!(!selected.is_empty() && selected.count() < examples.len());
    assert_eq!(small.evaluate(&typed, &renamed[0]).unwrap(), selected);

    let accident = Query::unary(vec![atom("small", &[0])]);
    assert_eq!(accident.evaluate(&db, &examples).unwrap().count(), 3);
    assert!(accident.evaluate(&typed, &renamed[0]).unwrap().is_empty());
    let conditions = typed.quantile_conditions(4);
    assert!(conditions.len() > 12);
    for condition in conditions {
        let query = Query::unary(vec![Atom::Condition(0, condition)]);
        assert!(query.evaluate(&typed, &renamed[0]).unwrap().is_empty());
    }
}
