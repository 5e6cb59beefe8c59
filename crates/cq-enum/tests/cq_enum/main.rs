//! The enumerations against the obvious ones, on small random databases.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use relsep_core::{Atom, BitSet, Budget, Database, Facts, Query, Stop, Tuples, Var};
use relsep_cq_enum::{Extensions, Options, Queries, canonical_form, core, is_contained};

/// Sparse and often functional, so that sorts, keys and distances all get to prune.
fn database(rng: &mut Rng, signature: &[(&str, usize)]) -> Database {
    let (mut facts, size) = (Facts::default(), rng.usize(3..9));
    (0..size).for_each(|i| facts.add_constant(&i.to_string()));
    for &(name, arity) in signature {
        let ranges: Vec<_> = (0..arity)
            .map(|_| {
                rng.choice([0..size, 0..size, 0..size / 2, size / 2..size])
                    .unwrap()
            })
            .collect();
        for _ in 0..rng.usize(1..2 * size) {
            let args: Vec<String> = ranges
                .iter()
                .map(|range| rng.usize(range.clone()).to_string())
                .collect();
            facts.add(name, &args);
        }
    }
    facts.build()
}

fn holds(db: &Database, atoms: &[Atom], values: &[Option<u32>]) -> bool {
    let Some((Atom::Relation(name, args), rest)) = atoms.split_first() else {
        return true;
    };
    db.relation(name, args.len())
        .unwrap()
        .tuples()
        .iter()
        .any(|tuple| {
            let mut values = values.to_vec();
            let mut pairs = args.iter().zip(tuple);
            pairs.all(|(&var, &e)| *values[var as usize].get_or_insert(e) == e)
                && holds(db, rest, &values)
        })
}

fn evaluate(db: &Database, query: &Query, tuples: &Tuples) -> BitSet {
    BitSet::from_fn(tuples.len(), |i| {
        let mut values: Vec<_> = tuples.get(i).iter().copied().map(Some).collect();
        values.resize(16, None);
        holds(db, &query.atoms, &values)
    })
}

fn most_occurrences(query: &Query) -> usize {
    let count = |var| {
        query
            .atoms
            .iter()
            .flat_map(Atom::vars)
            .filter(|&&v| v == var)
            .count()
    };
    (0..16).map(count).max().unwrap()
}

fn options(atoms: usize, occurrences: Option<usize>) -> Options<'static> {
    let mut options = Options::new(atoms);
    options.occurrences = occurrences;
    options
}

fn queries(db: &Database, arity: usize, options: &Options) -> Vec<Query> {
    Queries::new(db, arity, options, &Budget::default())
        .map(Result::unwrap)
        .collect()
}

fn relation(name: &str, args: &[Var]) -> Atom {
    Atom::Relation(name.into(), args.into())
}

#[test]
fn queries_are_all_bodies_up_to_equivalence() {
    let db = database(&mut Rng::with_seed(0), &[("p", 1), ("r", 2)]);
    let budget = Budget::default();
    let mut atoms: Vec<Atom> = (0..6).map(|x| relation("p", &[x])).collect();
    atoms.extend((0..36).map(|i| relation("r", &[i / 6, i % 6])));
    let form = |query: &Query| format!("{:?}", canonical_form(query, &budget).unwrap());
    for occurrences in [None, Some(1), Some(2)] {
        let mut naive = BTreeSet::from([form(&Query::unary(Vec::new()))]);
        for a in 0..atoms.len() {
            for b in a..atoms.len() {
                for c in b..atoms.len() {
                    let query = Query::unary(
                        BTreeSet::from([a, b, c])
                            .iter()
                            .map(|&i| atoms[i].clone())
                            .collect(),
                    );
                    if occurrences.is_none_or(|most| most_occurrences(&query) <= most) {
                        naive.insert(form(&query));
                    }
                }
            }
        }
        let listed = queries(&db, 1, &options(3, occurrences));
        assert!(listed.is_sorted_by_key(Query::size));
        assert_eq!(listed.iter().map(form).collect::<BTreeSet<_>>(), naive);
        assert_eq!(listed.len(), naive.len());
    }
}

#[test]
fn containment_agrees_with_evaluation_on_the_canonical_database() {
    let signature = database(&mut Rng::with_seed(0), &[("r", 2)]);
    let all = queries(&signature, 1, &Options::new(3));
    for specific in all.iter().skip(1) {
        let mut facts = Facts::default();
        facts.add_constant("0");
        for atom in &specific.atoms {
            facts.add(
                "r",
                &atom.vars().iter().map(Var::to_string).collect::<Vec<_>>(),
            );
        }
        let db = facts.build();
        for general in &all {
            let selected = evaluate(&db, general, &Tuples::new(1, vec![0])).contains(0);
            assert_eq!(
                is_contained(specific, general, &Budget::default()),
                Ok(selected)
            );
        }
    }
}

#[test]
fn a_core_drops_what_folds_away() {
    let edges = [[7, 3], [7, 9], [9, 1], [5, 4]];
    let query = Query::new(
        vec![7],
        edges.iter().map(|args| relation("r", args)).collect(),
    );
    assert_eq!(core(&query, &Budget::default()).unwrap().size(), 2);
}

#[test]
fn the_entity_atom_is_free_on_the_head_alone() {
    let db = database(&mut Rng::with_seed(0), &[("entity", 1), ("r", 2)]);
    let all = queries(&db, 1, &Options::new(2));
    assert!(
        all.iter()
            .all(|query| !query.atoms.contains(&relation("entity", &[0])))
    );
    assert!(!all.contains(&Query::unary(vec![relation("entity", &[1])])));
    assert!(all.contains(&Query::unary(vec![
        relation("r", &[0, 1]),
        relation("entity", &[1])
    ])));
}

#[test]
fn queries_come_lazily_at_any_arity() {
    let db = database(&mut Rng::with_seed(0), &[("wide", 30)]);
    assert_eq!(
        Queries::new(&db, 1, &Options::new(9), &Budget::default())
            .take(50)
            .count(),
        50
    );
}

fn check_extensions(
    signature: &[(&str, usize)],
    arity: usize,
    atoms: usize,
    occurrences: Option<usize>,
) {
    let mut rng = Rng::with_seed((arity + 10 * atoms) as u64);
    let options = options(atoms, occurrences);
    let all = queries(&database(&mut rng, signature), arity, &options);
    for round in 0..40 {
        let db = database(&mut rng, signature);
        let elements = (0..arity * rng.usize(1..9)).map(|_| rng.u32(..db.size() as u32));
        let tuples = Tuples::new(arity, elements.collect());
        let required = BitSet::from_fn(tuples.len(), |_| round % 3 == 0 && rng.u8(..3) == 0);
        let mut expected = BTreeMap::new();
        for query in &all {
            let set = evaluate(&db, query, &tuples);
            if !set.is_empty() && required.is_subset(&set) {
                expected.entry(set).or_insert(query.size());
            }
        }
        let mut options = options;
        options.required = (round % 3 == 0).then_some(&required);
        let sets = Extensions::new(&db, &tuples, &options, &Budget::default()).unwrap();
        let found: BTreeMap<_, _> = (0..sets.len())
            .map(|i| (sets.set(i).clone(), sets.atoms(i)))
            .collect();
        assert_eq!(found, expected, "round {round}: {db:?} {tuples:?}");
        assert_eq!(sets.len(), expected.len());
        for i in 0..sets.len() {
            let query = sets.query(i);
            assert_eq!(
                (&evaluate(&db, &query, &tuples), query.size()),
                (sets.set(i), sets.atoms(i))
            );
            assert!(occurrences.is_none_or(|most| most_occurrences(&query) <= most));
        }
    }
}

#[test]
fn extensions_of_entities_match_evaluating_every_query() {
    check_extensions(&[("p", 1), ("r", 2), ("s", 2)], 1, 4, None);
    check_extensions(&[("p", 1), ("r", 2)], 1, 5, None);
    check_extensions(&[("p", 1), ("r", 2), ("t", 3)], 1, 3, None);
    check_extensions(&[("w", 4)], 1, 2, None);
}

#[test]
fn extensions_respect_a_bound_on_occurrences() {
    check_extensions(&[("p", 1), ("r", 2), ("s", 2)], 1, 4, Some(2));
    check_extensions(&[("p", 1), ("r", 2)], 1, 5, Some(3));
    check_extensions(&[("p", 1), ("t", 3)], 1, 3, Some(1));
    check_extensions(&[("p", 1), ("r", 2)], 2, 4, Some(2));
}

#[test]
fn extensions_of_tuples_match_evaluating_every_query() {
    check_extensions(&[("p", 1), ("r", 2)], 2, 4, None);
    check_extensions(&[("r", 2), ("s", 2)], 2, 3, None);
    check_extensions(&[("p", 1), ("r", 2)], 3, 3, None);
    check_extensions(&[("r", 2), ("t", 3)], 2, 2, None);
}

#[test]
fn limits_end_an_enumeration() {
    let db = database(&mut Rng::with_seed(4), &[("r", 2), ("s", 2)]);
    let (tuples, mut options) = (Tuples::new(1, vec![0, 1, 2]), Options::new(6));
    let short = Budget::default().with_work(1000);
    assert_eq!(
        Extensions::new(&db, &tuples, &options, &short).err(),
        Some(Stop::Work)
    );
    assert_eq!(
        Queries::new(&db, 1, &options, &short).last(),
        Some(Err(Stop::Work))
    );
    options.memory = 1000;
    assert_eq!(
        Extensions::new(&db, &tuples, &options, &Budget::default()).err(),
        Some(Stop::Memory)
    );
}
