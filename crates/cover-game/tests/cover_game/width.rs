use fastrand::Rng;
use relsep_certificate::Claim;
use relsep_core::{Atom, Budget, Database, Examples, Language, Query, Relation, Tuples};
use relsep_cover_game::width;

use crate::support::Task;

/// The least width over all orders of elimination. Sets of variables are bit masks.
fn by_elimination(atoms: &[u32], cliques: &[u32], left: u32) -> u32 {
    let eliminate = |var: u32| {
        let bag = cliques
            .iter()
            .filter(|&set| set >> var & 1 == 1)
            .fold(0, |bag, set| bag | set)
            & left;
        let union = |chosen: &u32| {
            (0..atoms.len())
                .filter(|at| chosen >> at & 1 == 1)
                .fold(0, |all, at| all | atoms[at])
        };
        let covers = (0..1 << atoms.len()).filter(|chosen| bag & !union(chosen) == 0);
        let rest = by_elimination(atoms, &[cliques, &[bag]].concat(), left & !(1 << var));
        covers.map(u32::count_ones).min().unwrap().max(rest)
    };
    (0..32)
        .filter(|var| left >> var & 1 == 1)
        .map(eliminate)
        .min()
        .unwrap_or(0)
}

#[test]
fn widths_and_answers_agree_with_the_definitions() {
    let (mut rng, budget, mut wide) = (Rng::with_seed(1), Budget::default(), 0);
    for _ in 0..200 {
        let atom = |_| {
            let arity = [1, 2, 2, 2, 2, 3][rng.usize(..6)];
            Atom::Relation("r".into(), (0..arity).map(|_| rng.u32(..6)).collect())
        };
        let query = Query::unary((0..7).map(atom).collect());
        let masks: Vec<u32> = query
            .atoms
            .iter()
            .map(|it| it.vars().iter().fold(0, |set, var| set | 1 << var))
            .collect();
        let expected = by_elimination(
            &masks,
            &masks,
            masks.iter().fold(0, |all, set| all | set) & !1,
        ) as usize;
        let decomposition = width(&query, &budget).unwrap();
        assert_eq!(decomposition.width(), expected, "{}", query.rule());
        for (at, (parent, _, cover)) in decomposition.nodes().enumerate() {
            assert!(cover.len() <= expected && parent.is_none_or(|parent| parent < at));
        }
        wide += usize::from(expected > 1);

        let relation = |arity: usize| {
            let elements = (0..arity * 3 * arity * arity).map(|_| rng.u32(..5));
            Relation::new("r", Tuples::new(arity, elements.collect()))
        };
        let db = Database::from_relations(5, [1, 2, 3].map(relation).into());
        let tuples = Tuples::new(1, (0..5).collect());
        let selected = query.evaluate(&db, &tuples).unwrap();
        assert_eq!(
            decomposition.evaluate(&db, &tuples, &budget).as_ref(),
            Ok(&selected)
        );

        let task = Task {
            db,
            examples: Examples::binary(tuples, |index| selected.contains(index)),
        };
        for k in 1..=3 {
            let accepted = task.accepts(
                Language::Ghw(k),
                Claim::Explanation {
                    query: query.clone(),
                },
            );
            assert_eq!(accepted.is_ok(), k >= expected, "{}", query.rule());
        }
    }
    assert!(wide > 10, "{wide}");
}

#[test]
fn a_triangle_through_the_free_variable_has_width_one() {
    let edges = [[0, 1], [1, 2], [2, 0]].map(|edge| Atom::Relation("e".into(), edge.into()));
    let of = |head| {
        width(&Query::new(vec![head], edges.to_vec()), &Budget::default())
            .unwrap()
            .width()
    };
    assert_eq!([of(0), of(3)], [1, 2]);
}
