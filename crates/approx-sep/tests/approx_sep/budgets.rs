//! What holds however the budget ends.

use fastrand::Rng;
use relsep_approx_sep::{Goal, Question, separate};
use relsep_core::{Budget, Verdict};

use crate::random::facts;
use crate::{Task, question};

/// The verdict within so much work, and the work that was spent.
fn within(task: &Task, question: &Question, work: u64) -> (Option<bool>, u64) {
    let (mut question, budget) = (question.clone(), Budget::default().with_work(work));
    (question.evidence, question.best_model) = (false, false);
    let answer = separate(&task.db, &task.examples, &question, &budget).unwrap();
    let verdict = match answer.verdict {
        Verdict::Yes(()) => Some(true),
        Verdict::No(_) => Some(false),
        Verdict::Unknown(_) => None,
    };
    (verdict, budget.spent())
}

#[test]
fn a_minimum_that_runs_out_keeps_the_verdict() {
    let mut rng = Rng::with_seed(1);
    for (language, dimension) in [("cq:2", None), ("cq:3", Some(3)), ("cq", Some(2))] {
        let task = Task::new(&facts(&mut rng, 120, 4, 40));
        let (verdict, work) = within(
            &task,
            &question(language, dimension, 0, Goal::Verdict),
            u64::MAX,
        );
        assert_eq!(verdict, Some(false));
        for goal in [Goal::FewestErrors, Goal::FewestFeatures] {
            assert_eq!(
                within(&task, &question(language, dimension, 0, goal), work).0,
                verdict
            );
        }
    }
}

/// Two atoms tell the labels, in a dense graph where a homomorphism takes long to find or rule out.
#[test]
fn a_larger_language_says_yes_where_a_smaller_one_soon_does() {
    let (mut rng, mut facts) = (Rng::with_seed(2), String::new());
    for graph in 0..60 {
        let label = ["neg", "pos"][graph % 2];
        facts += &format!("{label}(t(g{graph})). has(g{graph},n{graph}_0).");
        facts += &format!("red(n{graph}_0).").repeat(graph % 2);
        for (a, b) in (0..60).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let edges = format!("e(n{graph}_{a},n{graph}_{b}). e(n{graph}_{b},n{graph}_{a}).");
            facts += &edges.repeat(usize::from(rng.u8(..4) == 0));
        }
    }
    let task = Task::new(&facts);
    for (language, dimension) in [
        ("cq:2", None),
        ("cq", None),
        ("cq", Some(3)),
        ("ghw:2", None),
    ] {
        let asked = question(language, dimension, 0, Goal::Verdict);
        assert_eq!(within(&task, &asked, 1 << 28).0, Some(true), "{language}");
    }
}

#[test]
fn every_search_ends_soon_after_its_work_does() {
    const SLACK: u64 = 1 << 22;
    let task = Task::new(&facts(&mut Rng::with_seed(3), 300, 3, 700));
    let mut stopped = 0;
    for language in ["cq:5", "cq", "ghw:1", "ghw:2", "efo+", "fo:3"] {
        for (dimension, goal) in [(None, Goal::Verdict), (Some(2), Goal::FewestErrors)] {
            for work in [1 << 12, 1 << 23] {
                let (_, spent) = within(&task, &question(language, dimension, 0, goal), work);
                assert!(
                    spent < work + SLACK,
                    "{language} {goal:?}: {spent} of {work}"
                );
                stopped += usize::from(spent > work);
            }
        }
    }
    assert!(stopped >= 16, "{stopped}");
}
