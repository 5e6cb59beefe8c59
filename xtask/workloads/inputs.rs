//! Seeded databases, and the families that the paper's lower bounds rest on.

use anyhow::{Context, Result};
use fastrand::Rng;
use relsep_core::{Atom, BitSet, Database, Examples, Facts, Query, Relation, Tuples};

const ELEMENTS: [&str; 4] = ["c", "n", "o", "s"];

/// Each has eight atoms of four elements, whose bonds form a tree and one ring.
pub(crate) fn molecules(count: u32) -> (Database, Tuples) {
    let (mut rng, mut rows) = (Rng::with_seed(1), vec![Vec::new(); 2 + ELEMENTS.len()]);
    for molecule in 0..count {
        let first = count + 8 * molecule;
        for atom in first..first + 8 {
            rows[0].extend([molecule, atom]);
            let earlier = if atom == first {
                first + 7
            } else {
                rng.u32(first..atom)
            };
            rows[1].extend([earlier, atom]);
            rows[2 + rng.usize(..ELEMENTS.len())].push(atom);
        }
    }
    let symbols = [("has", 2), ("bond", 2)]
        .into_iter()
        .chain(ELEMENTS.map(|name| (name, 1)));
    let relation = |((name, arity), rows)| Relation::new(name, Tuples::new(arity, rows));
    let db = Database::from_relations(9 * count, symbols.zip(rows).map(relation).collect());
    (db, Tuples::new(1, (0..count).collect()))
}

/// The molecules with a chain of bonded atoms of these elements.
pub(crate) fn with_chain(db: &Database, tuples: &Tuples, elements: &[&str]) -> Result<BitSet> {
    let mut atoms = Vec::new();
    for (var, &element) in (1..).zip(elements) {
        let link = if var == 1 { "has" } else { "bond" };
        atoms.push(Atom::Relation(link.into(), vec![var - 1, var]));
        atoms.push(Atom::Relation(element.into(), vec![var]));
    }
    Ok(Query::unary(atoms).evaluate(db, tuples)?)
}

/// Two random cycles through all elements, which give each four neighbours.
pub(crate) fn regular_graph(size: u32) -> Database {
    let (mut rng, mut order, mut edges) = (Rng::with_seed(1), Vec::from_iter(0..size), Vec::new());
    for _ in 0..2 {
        rng.shuffle(&mut order);
        let pairs = order.iter().zip(order.iter().cycle().skip(1));
        edges.extend(pairs.flat_map(|(&a, &b)| [a, b, b, a]));
    }
    Database::from_relations(size, vec![Relation::new("e", Tuples::new(2, edges))])
}

/// Theorem 5.7(b): a query of width 1 that tells the two examples apart has 5·2^depth − 4 atoms.
pub(crate) fn forks(depth: u32) -> Result<(Database, Examples)> {
    let mut facts = Facts::default();
    facts.add("p", &["a0"]);
    facts.add("p", &["c0"]);
    for level in 0..depth {
        for (top, left, right) in [
            ("a", "a", "a"),
            ("c", "c", "c"),
            ("b", "c", "b"),
            ("b", "b", "c"),
        ] {
            let [h, m] = ["h", "m"].map(|part| format!("{part}{top}{left}{level}"));
            facts.add("s", &[&format!("{top}{}", level + 1), &h]);
            facts.add("l", &[&h, &format!("{left}{level}")]);
            facts.add("r", &[&h, &m]);
            facts.add("r", &[&m, &format!("{right}{level}")]);
        }
    }
    labelled(
        facts,
        [(format!("a{depth}"), true), (format!("b{depth}"), false)].into(),
    )
}

/// Theorem 6.7: positives on cycles of these lengths. A query needs as many atoms as their product.
pub(crate) fn cycles(lengths: &[u32]) -> Result<(Database, Examples)> {
    let (mut facts, mut examples) = (Facts::default(), vec![("negative".into(), false)]);
    for edge in [["u", "u"], ["u", "negative"], ["negative", "v"], ["v", "v"]] {
        facts.add("e", &edge);
    }
    for length in lengths {
        for at in 0..*length {
            facts.add(
                "e",
                &[at, (at + 1) % length].map(|at| format!("{length}-{at}")),
            );
        }
        examples.push((format!("{length}-0"), true));
    }
    labelled(facts, examples)
}

/// Theorem 5.7(a): entity i starts a path of length i, and labels alternate.
pub(crate) fn paths(count: u32) -> Result<(Database, Examples)> {
    let mut facts = Facts::default();
    for length in 1..=count {
        for at in 0..length {
            facts.add("e", &[at, at + 1].map(|at| format!("{length}-{at}")));
        }
    }
    labelled(
        facts,
        (1..=count)
            .map(|i| (format!("{i}-0"), i % 2 == 0))
            .collect(),
    )
}

fn labelled(facts: Facts, examples: Vec<(String, bool)>) -> Result<(Database, Examples)> {
    let db = facts.build();
    let elements: Option<_> = examples.iter().map(|(name, _)| db.constant(name)).collect();
    let tuples = Tuples::new(1, elements.context("an example is in no fact")?);
    Ok((db, Examples::binary(tuples, |at| examples[at].1)))
}
