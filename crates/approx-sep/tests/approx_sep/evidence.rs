//! Reasons, budgets, and certificates that have been tampered with.

use fastrand::Rng;
use relsep_approx_sep::{Goal, Reason, separate};
use relsep_certificate::{Certificate, Fault};
use relsep_core::{Budget, Verdict};
use serde_json::{Value, json};

use crate::{Task, question};

const XOR: &str = "p(a). q(b). p(c). q(c). pos(t(a)). pos(t(b)). neg(t(c)). neg(t(d)).";

#[test]
fn a_no_says_why() {
    let task = Task::new(XOR);
    let reason = |language, dimension| {
        task.ask(&question(language, dimension, 0, Goal::Verdict))
            .0
            .verdict
    };
    let Verdict::No(Reason::Balanced(shares)) = reason("cq:1", None) else {
        panic!()
    };
    assert!(shares.len() == 4 && shares.iter().all(|share| share.weight == 1.into()));
    assert_eq!(reason("cq:2", Some(2)), Verdict::No(Reason::TooFewFeatures));
    let twins = Task::new("r(a,b). r(b,c). r(d,e). pos(t(a)). neg(t(d)).");
    let verdict = twins
        .ask(&question("cq:1", None, 0, Goal::Verdict))
        .0
        .verdict;
    assert_eq!(
        verdict,
        Verdict::No(Reason::Indistinguishable {
            positive: 0,
            negative: 1
        })
    );
}

#[test]
fn altered_certificates_are_rejected() {
    let task = Task::new(XOR);
    let written = |language: &str| {
        let question = question(language, None, 0, Goal::Verdict);
        json!(Certificate::new(
            &task.db,
            &task.examples,
            question.language,
            task.ask(&question).0.claims
        ))
    };
    let is_rejected = |document: &Value, task: &Task| {
        let certificate: Certificate = serde_json::from_value(document.clone()).unwrap();
        matches!(
            certificate.verify(&task.db, &task.examples, &Budget::default()),
            Err(Fault::Rejected(_))
        )
    };
    let feature = "/claims/0/classifier/classifier/scorecards/0/features/0";
    let changes = [
        ("cq:2", format!("{feature}/weight"), json!(100)),
        ("cq:2", format!("{feature}/query/atoms"), json!([])),
        ("cq:2", "/language".into(), json!("cq:1")),
        ("cq:1", "/language".into(), json!("cq:2")),
        (
            "cq:1",
            "/claims/0/balanced/sets/0/0/weight".into(),
            json!(2),
        ),
        (
            "cq:1",
            "/claims/0/balanced/sets/0/0/example".into(),
            json!(9),
        ),
        ("cq:1", "/claims/0/balanced/errors".into(), json!(2)),
        ("cq:1", "/claims".into(), json!([])),
    ];
    for (language, place, value) in changes {
        let mut document = written(language);
        assert!(!is_rejected(&document, &task));
        assert!(is_rejected(&document, &Task::new(&format!("{XOR} s(z)."))));
        *document.pointer_mut(&place).unwrap() = value;
        assert!(is_rejected(&document, &task), "{place}");
    }
}

#[test]
fn any_budget_gives_true_bounds_and_never_a_wrong_verdict() {
    let task = Task::new(&crate::random::facts(&mut Rng::with_seed(8), 14, 3, 12));
    let (db, examples) = (&task.db, &task.examples);
    for (language, dimension, goal) in [
        ("cq:1", None, Goal::FewestErrors),
        ("cq:2", Some(2), Goal::FewestErrors),
        ("cq:3", None, Goal::FewestFeatures),
        ("ghw:1", Some(2), Goal::Verdict),
        ("cq", None, Goal::FewestFeatures),
        ("efo+", Some(1), Goal::FewestErrors),
    ] {
        let question = question(language, dimension, 0, goal);
        let (whole, _) = task.ask(&question);
        for steps in (4..24).map(|bits| 1 << bits) {
            let part =
                separate(db, examples, &question, &Budget::default().with_work(steps)).unwrap();
            assert!(
                matches!(part.verdict, Verdict::Unknown(_))
                    || (part.verdict == Verdict::Yes(())) == (whole.verdict == Verdict::Yes(()))
            );
            for (part, whole) in [
                (part.errors, whole.errors),
                (part.dimension, whole.dimension),
            ] {
                assert!(whole.upper.is_none_or(|upper| part.lower <= upper));
                assert!(part.upper.is_none_or(|upper| whole.lower <= upper));
            }
            let certificate =
                Certificate::new(db, examples, question.language, part.claims.clone());
            assert!(
                part.claims.is_empty()
                    || certificate.verify(db, examples, &Budget::default()).is_ok()
            );
        }
    }
}
