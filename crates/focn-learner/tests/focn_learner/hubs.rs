use relsep_core::Database;
use relsep_core::{Budget, Examples, Relation, Stop, Tuples, Verdict};
use relsep_focn_learner::{Unknown, learn};

use crate::support::{Task, options, parse};

/// Two stars with a loop on the first centre, and an example on a leaf of each.
fn stars() -> Task {
    let leaves = (0..15_000).map(|leaf| format!("e(hub,a{leaf}). e(nub,b{leaf})."));
    parse(&(String::from_iter(leaves) + "e(hub,hub). pos(t(a0)). neg(t(b0))."))
}

#[test]
fn a_hub_inside_a_sphere_is_named_and_one_on_its_rim_is_not_read() {
    let task = stars();
    let Verdict::Unknown(Unknown::Hub {
        element, degree, ..
    }) = task.learn(&options(2, 1)).verdict
    else {
        panic!()
    };
    assert_eq!((&*element, degree), ("hub", 15_000));
    let budget = Budget::default().with_work(100_000);
    let learned = learn(&mut task.access(), &task.examples, &options(1, 0), &budget).unwrap();
    let Verdict::Yes(hypothesis) = learned.verdict else {
        panic!("{learned:?}")
    };
    task.check(&hypothesis, &[]);
}

#[test]
fn running_out_is_unknown() {
    let (task, budget) = (stars(), Budget::default().with_work(10));
    let learned = learn(&mut task.access(), &task.examples, &options(1, 0), &budget).unwrap();
    assert_eq!(
        learned.verdict,
        Verdict::Unknown(Unknown::Stopped(Stop::Work))
    );
}

#[test]
fn probes_do_not_depend_on_the_size_of_the_structure() {
    let probes = [1_000, 100_000].map(|size| {
        let edges = (0..size)
            .flat_map(|a| [a, (a + 1) % size, a, (a + 7) % size])
            .collect();
        let db = Database::from_relations(size, vec![Relation::new("E", Tuples::new(2, edges))]);
        let examples = Examples::binary(Tuples::new(1, (2..8).map(|i| 100 * i).collect()), |i| {
            i == 3
        });
        let learned = Task { db, examples }.learn(&options(1, 1));
        assert!(matches!(learned.verdict, Verdict::Yes(_)));
        learned.probes
    });
    assert!(probes[0] == probes[1] && probes[0] < 200, "{probes:?}");
}
