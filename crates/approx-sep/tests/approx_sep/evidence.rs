//! Reasons, budgets, and certificates that have been tampered with.

use fastrand::Rng;
use relsep_approx_sep::{Goal, Reason, separate};
use relsep_certificate::{Certificate, Claim, Fault};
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
fn a_balanced_set_is_short_where_one_is() {
    let mut facts = crate::random::facts(&mut Rng::with_seed(9), 60, 20, 0);
    facts += "p0(w). p1(x). p0(y). p1(y). pos(t(w)). pos(t(x)). neg(t(y)). neg(t(z)).";
    facts += "entity(w). entity(x). entity(y). entity(z).";
    let (answer, _) = Task::new(&facts).ask(&question("cq:1", None, 0, Goal::Verdict));
    let Verdict::No(Reason::Balanced(shares)) = answer.verdict else {
        panic!("{answer:?}")
    };
    assert_eq!(shares.len(), 4);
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
fn that_one_feature_is_too_few_has_a_proof() {
    let task = Task::new("r(a). s(a). s(c). pos(t(a)). pos(t(b)). neg(t(c)).");
    let verify = |language: &str, claim: Claim| {
        let certificate = Certificate::new(
            &task.db,
            &task.examples,
            language.parse().unwrap(),
            vec![claim],
        );
        certificate.verify(&task.db, &task.examples, &Budget::default())
    };
    for language in ["cq:2", "cq", "ghw:1", "efo+"] {
        let (mut answer, report) = task.ask(&question(language, None, 0, Goal::FewestFeatures));
        assert!(
            report
                .established
                .last()
                .unwrap()
                .contains("at most 1 feature")
        );
        let claim = answer.claims.pop().unwrap();
        assert!(verify("fo", claim.clone()).is_err());
        let Claim::NoSingleFeature { positives, .. } = claim else {
            panic!("{claim:?}")
        };
        let negatives = positives.clone();
        assert!(
            verify(
                language,
                Claim::NoSingleFeature {
                    positives,
                    negatives
                }
            )
            .is_err()
        );
    }
}

#[test]
fn layers_of_unions_are_written_down_and_checked() {
    let task = Task::new(XOR);
    let (answer, report) = task.ask(&question("efo+", None, 0, Goal::FewestFeatures));
    assert!(report.unproved.is_empty());
    assert!(report.established[0].contains("2 features in efo+ makes 0 errors"));
    let mut claim = json!(answer.claims[0]);
    claim["formula"]["definition"]["formula"] = json!("p(x) and not q(x) or q(x) and not p(x)");
    let claims = vec![serde_json::from_value(claim).unwrap()];
    let verify = |language: &str| {
        let certificate = Certificate::new(
            &task.db,
            &task.examples,
            language.parse().unwrap(),
            claims.clone(),
        );
        certificate.verify(&task.db, &task.examples, &Budget::default())
    };
    assert!(verify("fo").is_ok() && verify("efo+").is_err());
}

#[test]
fn other_documents_are_refused_as_such() {
    let refusal = |text: &str| {
        serde_json::from_str::<Certificate>(text)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(r#"{"format": "relsep-model", "version": 1}"#).contains("relsep-certificate"));
    let later = r#"{"format": "relsep-certificate", "version": 2, "claims": ["new"]}"#;
    assert!(refusal(later).contains("upgrade"));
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
