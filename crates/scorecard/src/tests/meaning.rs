//! What the search believes of each test must be what its query says under the plain evaluator.

use fastrand::Rng;
use relsep_core::{BitSet, Budget, Database, Examples, Tuples};

use super::synthetic::{Molecule, Shop, invoices, scene_facts, scenes};
use crate::column::{Cells, Literal, Rule, Split};
use crate::limits::Limits;
use crate::objective::Objective;
use crate::progress::Stretch;
use crate::search::Search;
use crate::space::Space;
use crate::{Kinds, Options};

/// Checks a test on each seed column, and each rule that a search for random labels keeps.
/// Returns the checked rules in Datalog.
fn check((db, tuples): &(Database, Tuples), kinds: Kinds, seed: u64) -> String {
    let (rng, len, budget) = (&mut Rng::with_seed(seed), tuples.len(), Budget::default());
    let options = Options {
        kinds,
        max_lines: Some(15),
        max_atoms: Some(12),
        ..Options::default()
    };
    let space = Space::new(db, tuples, &options, &budget);
    let mut rules = Vec::new();
    for column in &space.nodes[0].columns {
        let test = Literal::new(
            column,
            match &column.cells {
                Cells::Ordered { cuts, .. } => Split::AtLeast(rng.u8(..cuts.len() as u8)),
                Cells::Category { names, .. } => Split::In(vec![rng.u32(1..=names.len() as u32)]),
            },
        );
        rules.push(Rule(vec![
            test.opposite().filter(|_| rng.bool()).unwrap_or(test),
        ]));
    }
    let limits = &Limits::new(db.schema(), tuples.arity(), &options).unwrap();
    for _ in 0..3 {
        let search = Search {
            space: &space,
            objective: &Objective::new(&Examples::binary(tuples.clone(), |_| rng.bool())),
            limits,
            kept: &[],
            price: 0.3,
            budget: &budget,
        };
        let stages = search.run(&BitSet::full(len), &Stretch::silent()).stages;
        let lines = stages.into_iter().flat_map(|stage| stage.lines).flatten();
        let terms = lines.flat_map(|line| line.terms.to_vec());
        rules.extend(terms.filter(|term| !term.is_given()).map(|term| term.rule));
    }
    let mut texts = String::new();
    for rule in rules {
        let query = rule.query(tuples.arity());
        query.check().unwrap();
        assert_eq!(
            rule.rows(len),
            query.evaluate(db, tuples).unwrap(),
            "{}",
            query.rule()
        );
        assert!(query.size() <= rule.atoms(), "{}", query.rule());
        texts += &(query.rule() + "\n");
    }
    texts
}

#[test]
fn dated_tables_mean_what_their_queries_say() {
    for (seed, kinds) in [
        (1, Kinds::Aggregate),
        (2, Kinds::Aggregate),
        (3, Kinds::Count),
        (4, Kinds::Exists),
    ] {
        let texts = check(&Shop::new(120, seed).database(), kinds, seed);
        assert_eq!(texts.contains("mean"), kinds == Kinds::Aggregate);
        assert_eq!(texts.contains("count"), kinds >= Kinds::Count);
    }
}

#[test]
fn delayed_values_mean_what_their_queries_say() {
    for seed in 0..3 {
        let texts = check(&invoices(seed), Kinds::Aggregate, seed);
        for part in [
            "end(Y) is missing",
            "fee(Y)",
            "means(Y)",
            "reason(X)",
            "kind(Y)",
        ] {
            assert!(texts.contains(part), "{part}");
        }
    }
}

#[test]
fn motifs_mean_what_their_queries_say() {
    for seed in 0..3 {
        let texts = check(
            &Molecule::database(&Molecule::many(200, seed)),
            Kinds::Aggregate,
            seed,
        );
        assert!(texts.contains("bond"));
    }
}

#[test]
fn cycles_mean_what_their_queries_say() {
    for seed in 0..3 {
        let (db, scenes) = scene_facts(&scenes(80, seed));
        let pairs = scenes
            .iter()
            .zip(scenes.iter().skip(1))
            .flat_map(|(a, b)| [a[0], b[0]]);
        let pairs = Tuples::new(2, pairs.collect());
        let mut data = (db, scenes);
        let closes = |rule: &str| rule.matches("column(").count() > 1;
        assert!(check(&data, Kinds::Aggregate, seed).lines().any(closes));
        data.1 = pairs;
        assert!(check(&data, Kinds::Exists, seed).lines().any(closes));
    }
}
