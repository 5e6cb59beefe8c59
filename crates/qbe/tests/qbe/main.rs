//! Query by example against brute-force answers, with every certificate checked.

use fastrand::Rng;
use relsep_certificate::{Certificate, Claim};
use relsep_core::{BitSet, Budget, Database, Examples, Language, Stop, Verdict};
use relsep_cover_game::Separator;
use relsep_qbe::{Explanation, Options, Refutation, Selectable, closure_test, explain};
use serde_json::Value;

struct Task {
    db: Database,
    examples: Examples,
}

impl Task {
    fn new(facts: &str) -> Self {
        let data = relsep_io::parse_facts(facts).unwrap();
        Self {
            db: data.database().clone(),
            examples: data.examples().unwrap().clone(),
        }
    }

    fn random(rng: &mut Rng, arity: usize) -> Self {
        let size = rng.usize(3..7);
        let mut facts = format!("p(a{}).", rng.usize(..size));
        for _ in 0..rng.usize(size..2 * size) {
            facts += &format!("r(a{},a{}).", rng.usize(..size), rng.usize(..size));
        }
        for first in 0..size.min(5) {
            let rest = if arity == 2 {
                format!(",a{}", rng.usize(..size))
            } else {
                String::new()
            };
            facts += &format!(
                "{}(t(a{first}{rest})).",
                if rng.u8(..3) == 0 { "pos" } else { "neg" }
            );
        }
        Self::new(&facts)
    }

    /// The answer, once its model has been applied and its certificate checked.
    fn ask(&self, language: &str) -> Result<Explanation, Refutation> {
        let (Self { db, examples }, budget) = (self, &Budget::default());
        let (language, mut options) = (language.parse().unwrap(), Options::default());
        (options.evidence, options.polish) = (true, 1 << 24);
        let answer = match explain(db, examples, language, &options, budget).unwrap() {
            Verdict::Yes(found) => Ok(found),
            Verdict::No(reason) => Err(reason),
            Verdict::Unknown(stop) => panic!("{stop}"),
        };
        let claims = answer
            .as_ref()
            .map_or_else(|no| no.claims.clone(), |yes| yes.claims.clone());
        let report = Certificate::new(db, examples, language, claims)
            .verify(db, examples, budget)
            .unwrap();
        assert!(report.unchecked.is_empty());
        match &answer {
            Ok(found) => {
                let predictions = found
                    .separator
                    .predict(db, examples.tuples(), budget)
                    .unwrap();
                assert!(
                    predictions
                        .iter()
                        .map(|it| it.class as u32)
                        .eq(examples.labels().iter().copied())
                );
                assert!(
                    report.unproved.is_empty() || matches!(found.separator, Separator::Implicit(_))
                );
            }
            Err(reason) => {
                assert!(report.unproved.is_empty());
                let few = examples.select(&[&reason.positives[..], &reason.negatives].concat());
                assert!(matches!(
                    explain(db, &few, language, &options, budget),
                    Ok(Verdict::No(_))
                ));
            }
        }
        answer
    }
}

#[test]
fn the_brute_force_cases_are_right() {
    let lines = include_str!("../../../../fixtures/exact.jsonl").lines();
    let cases: Vec<Value> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for case in cases.iter().filter(|case| case["problem"] == "qbe") {
        println!("{}", case["id"]);
        let task = Task::new(case["facts"].as_str().unwrap());
        let answer = task.ask(case["language"].as_str().unwrap());
        assert_eq!(case["expect"]["exists"], answer.is_ok());
        if let Some(atoms) = case["expect"].get("min_atoms") {
            let found = answer.unwrap();
            assert_eq!(*atoms, found.query().unwrap().size());
            assert!(found.is_minimal());
        }
        if case["language"] == "fo" {
            for language in ["efo", "sigma:2"] {
                assert_eq!(case["expect"]["exists"], task.ask(language).is_ok());
            }
        }
    }
}

#[test]
fn larger_languages_explain_more() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let task = Task::random(&mut rng, 1 + round % 2);
        for chain in [
            &["cq:2:1", "cq:2", "cq:3", "cq", "efo+", "fo"][..],
            &["cq:1", "ghw:1", "ghw:2", "cq"],
        ] {
            println!("round {round}: {chain:?}");
            assert!(
                chain
                    .iter()
                    .map(|language| task.ask(language).is_ok())
                    .is_sorted()
            );
        }
    }
}

#[test]
fn the_closed_sets_are_those_with_an_explanation() {
    let (mut rng, budget) = (Rng::with_seed(2), Budget::default());
    let mut options = Options::default();
    options.polish = 0;
    for round in 0..12 {
        let Task { db, examples } = Task::random(&mut rng, 1 + round % 2);
        let (tuples, language) = (examples.tuples(), ["cq", "ghw:1", "cq"][round % 3]);
        let language = language.parse().unwrap();
        let sets = Selectable::all(&db, tuples, language, &budget).unwrap();
        for bits in 1..1 << tuples.len() {
            let examples = Examples::binary(tuples.clone(), |i| bits >> i & 1 == 1);
            let listed = (0..sets.len())
                .filter(|&i| *sets.set(i) == examples.positives())
                .count();
            let verdict = explain(&db, &examples, language, &options, &budget).unwrap();
            let is_explained = matches!(verdict, Verdict::Yes(_));
            assert_eq!(
                listed,
                usize::from(is_explained),
                "round {round}, set {bits:b}"
            );
        }
    }
}

/// Positives on cycles of these lengths, and a negative from which walks of any length start and end.
fn cycles(lengths: &[usize]) -> Task {
    let mut facts = String::from("r(u,u). r(u,n). r(n,v). r(v,v). neg(t(n)).");
    for length in lengths {
        facts += &format!("pos(t(c{length}_0)).");
        (0..*length)
            .for_each(|i| facts += &format!("r(c{length}_{i},c{length}_{}).", (i + 1) % length));
    }
    Task::new(&facts)
}

#[test]
fn theorem_6_7_takes_the_product_of_the_primes() {
    for (lengths, atoms) in [
        (&[1, 2][..], 2),
        (&[1, 2, 3], 6),
        (&[1, 2, 3, 5], 30),
        (&[1, 2, 3, 5, 7], 210),
    ] {
        let (task, mut options) = (cycles(lengths), Options::default());
        options.polish = 1 << 25;
        let verdict = explain(
            &task.db,
            &task.examples,
            Language::Cq,
            &options,
            &Budget::default(),
        );
        let Ok(Verdict::Yes(found)) = verdict else {
            panic!("{verdict:?}")
        };
        assert_eq!(found.query().unwrap().size(), atoms);
        assert_eq!(found.is_minimal(), atoms <= 6);
    }
}

#[test]
fn a_no_among_many_examples_names_the_right_ones() {
    let mut facts = String::new();
    for i in 0..3000 {
        let (label, colour) = [
            ("pos", "p"),
            ("pos", "q"),
            ("neg", "s"),
            ("neg", "s"),
            ("neg", "s"),
        ][i % 5];
        facts += &format!("{label}(t(a{i})). {colour}(a{i}).");
    }
    let reason = Task::new(&facts).ask("cq").unwrap_err();
    assert_eq!((reason.positives.len(), reason.negatives.len()), (2, 1));
}

#[test]
fn a_large_bound_on_atoms_gets_its_no_from_the_product() {
    let mut facts = String::from("pos(t(a0)). neg(t(b0)).");
    for (i, name) in (0..12).flat_map(|i| [(i, 'a'), (i, 'b')]) {
        facts += &format!(
            "r({name}{i},{name}{}). s({name}{i},{name}{}).",
            (i + 1) % 12,
            i * i % 12
        );
    }
    let reason = Task::new(&facts).ask("cq:40").unwrap_err();
    assert!(matches!(reason.claims[..], [Claim::Forced { .. }]));
}

#[test]
fn a_spent_budget_is_no_answer() {
    let task = cycles(&[1, 2, 3, 5]);
    for language in ["cq", "cq:9", "ghw:1", "fo", "efo+"] {
        let budget = Budget::default().with_work(10);
        let verdict = explain(
            &task.db,
            &task.examples,
            language.parse().unwrap(),
            &Options::default(),
            &budget,
        );
        assert!(
            matches!(verdict, Ok(Verdict::Unknown(Stop::Work))),
            "{language}"
        );
    }
}

#[test]
fn equal_positions_cost_no_atom_unless_atoms_are_bounded() {
    let task = Task::new("r(a,b). pos(t(a,a)). pos(t(b,b)). neg(t(a,b)).");
    assert_eq!(task.ask("cq").unwrap().query().unwrap().size(), 0);
    assert!(task.ask("cq:3").is_err());
}

#[test]
fn example_6_2_fails_the_closure_test_without_negation() {
    let Task { db, examples } = Task::new("r(a). s(a). s(c). pos(t(a)). pos(t(b)). neg(t(c)).");
    let test = |language: &str| {
        closure_test(
            &db,
            examples.tuples(),
            language.parse().unwrap(),
            &Budget::default(),
        )
        .unwrap()
    };
    for language in ["cq", "cq:1", "ghw:1", "efo+"] {
        let Verdict::No(gap) = test(language) else {
            panic!("{language} passes")
        };
        assert_eq!(
            gap.sets[0].intersection(&gap.sets[1]),
            BitSet::from_members(3, [2])
        );
    }
    assert_eq!(test("fo"), Verdict::Yes(()));
    let pair = examples.tuples().select([0, 2]);
    assert_eq!(
        closure_test(&db, &pair, Language::Cq, &Budget::default()),
        Ok(Verdict::Yes(()))
    );
}

#[test]
fn altered_evidence_is_rejected() {
    let rejects = |task: &Task, claim: Claim| {
        let certificate = Certificate::new(&task.db, &task.examples, Language::Cq, vec![claim]);
        certificate
            .verify(&task.db, &task.examples, &Budget::default())
            .is_err()
    };
    let task = Task::new("r(a,b). p(b). r(c,d). q(d). r(e,f). pos(t(a)). pos(t(c)). neg(t(e)).");
    let reason = task.ask("cq").unwrap_err();
    let Claim::Forced {
        folds,
        negative,
        image,
    } = reason.claims[0].clone()
    else {
        panic!()
    };
    assert_eq!(folds.len(), 2);
    assert!(rejects(
        &task,
        Claim::Forced {
            folds: folds[..1].to_vec(),
            negative,
            image: image.clone()
        }
    ));
    assert!(rejects(
        &task,
        Claim::Forced {
            folds,
            negative: 0,
            image
        }
    ));

    let task = cycles(&[2, 3]);
    let mut query = task.ask("cq").unwrap().query().unwrap().clone();
    query.atoms.pop();
    assert!(rejects(&task, Claim::Explanation { query }));
    assert!(rejects(
        &task,
        Claim::NoExplanation {
            atoms: 6,
            examples: vec![0, 1, 2]
        }
    ));
}
