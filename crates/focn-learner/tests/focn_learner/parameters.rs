use fastrand::Rng;
use relsep_core::Budget;
use relsep_focn_learner::find_parameters;
use relsep_logic::{Definition, Formula, Predicates};

use crate::support::{Task, parse};

fn find(task: &Task, formula: &str) -> Option<Vec<u32>> {
    let (formula, head): (Formula, _) = (
        formula.parse().unwrap(),
        Definition::variables('x', task.examples.tuples().arity()),
    );
    find_parameters(
        &task.db,
        &task.examples,
        &formula,
        &head,
        &Predicates::default(),
        &Budget::default(),
    )
    .unwrap()
}

#[test]
fn the_slides_formulas_get_their_parameters() {
    let task = parse(include_str!("../../../../fixtures/slides/triangle.pl"));
    let found = find(&task, "∃x3 (e(x1,x2) ∧ e(x1,x3) ∧ e(x2,x3)) ∨ x2 = y");
    assert_eq!(task.db.id(&found.unwrap()), "v3");

    // From a there are 3 edges and 3 walks of length two; from b, 2 and 1.
    let task = parse(
        "E(a,b). E(a,c). E(a,d). E(b,c). E(b,d). E(c,d). pos(t(a)). neg(t(b))."
            .replace("E(", "'E'(")
            .as_str(),
    );
    assert_eq!(
        find(&task, "#(y).Exy + #(y,z).(Exy ∧ Eyz) = κ + 4"),
        Some(vec![2])
    );

    let regular = "∀y (#(z).e(y,z) = κ)";
    let square = "e(a,b). e(b,c). e(c,d). e(d,a). e(b,a). e(c,b). e(d,c). e(a,d). pos(t(a)).";
    assert_eq!(find(&parse(square), regular), Some(vec![2]));
    assert_eq!(find(&parse(&format!("{square} e(a,c).")), regular), None);
    assert_eq!(find(&parse(square), &format!("∃κ {regular}")), Some(vec![]));
}

#[test]
fn negative_examples_alone_constrain_the_parameters() {
    let task = parse("e(a,a). e(a,b). e(b,b). e(b,d). e(c,a). neg(t(a)). neg(t(b)).");
    assert_eq!(task.db.id(&find(&task, "e(x,y)").unwrap()), "c");
}

/// A parameter that fits is a corner of a q-clique.
#[test]
fn parameter_learning_solves_q_clique() {
    let (mut rng, mut cliques) = (Rng::with_seed(1), 0);
    for q in [3, 4, 5].repeat(20) {
        let pairs = |size: usize| (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
        let edges: Vec<_> = pairs(10).filter(|_| rng.bool()).collect();
        let facts: String = edges
            .iter()
            .map(|(a, b)| format!("e(v{a},v{b}). e(v{b},v{a})."))
            .collect();
        let task = parse(&(facts + "pos(t(extra))."));
        let adjacent: Vec<_> = pairs(q).map(|(a, b)| format!("e(y{a},y{b})")).collect();
        let others: Vec<_> = (1..q).map(|i| format!("y{i}")).collect();
        let found = find(
            &task,
            &format!("exists {} ({})", others.join(","), adjacent.join(" and ")),
        );

        let is_clique = |set: &u32| {
            pairs(10).all(|(a, b)| set >> a & set >> b & 1 == 0 || edges.contains(&(a, b)))
        };
        let corners = (0..1u32 << 10)
            .filter(|set| set.count_ones() as usize == q)
            .filter(is_clique)
            .fold(0, |all, set| all | set);
        let corner = found.map(|values| task.db.id(&values)[1..].parse::<u32>().unwrap());
        assert!(corner.map_or(corners == 0, |corner| corners >> corner & 1 == 1));
        cliques += usize::from(corners != 0);
    }
    assert!((10..50).contains(&cliques), "{cliques}");
}

#[test]
fn a_search_that_starts_again_still_finds_the_values() {
    let marks: String = (0..400).map(|at| format!("p(v{at}).")).collect();
    let task = parse(&(marks + "q(a). pos(t(a)). pos(t(v98)). pos(t(v99)). neg(t(v0))."));
    let mut found = find(&task, "q(x) or x = y1 or x = y2").unwrap();
    found.sort_unstable();
    assert_eq!(task.db.id(&found), "v98|v99");
}
