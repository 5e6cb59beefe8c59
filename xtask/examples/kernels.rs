//! Times the inner loops, each against the obvious way to do the same work in the same run.

use std::collections::{HashMap, HashSet};
use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use relsep_core::{Aggregate, Atom, BitSet, Database, Edge, Query, Relation, Step, Tuples};

const ROWS: usize = 1 << 20;
const PARENTS: u32 = 1 << 16;

/// The least time of several runs, which other load on the machine can only lengthen.
fn time(mut work: impl FnMut() -> usize) -> (Duration, usize) {
    let run = |_| {
        let start = Instant::now();
        let answer = black_box(work());
        (start.elapsed(), answer)
    };
    (0..15).map(run).min().unwrap_or_default()
}

fn compare(names: [&str; 2], kernel: impl FnMut() -> usize, baseline: impl FnMut() -> usize) {
    let ((fast, answer), (slow, expected)) = (time(kernel), time(baseline));
    assert_eq!(answer, expected, "{}", names[0]);
    let (micros, ratio) = (fast.as_secs_f64() * 1e6, slow.div_duration_f64(fast));
    println!("| {} | {micros:.0} | {} | {ratio:.1} |", names[0], names[1]);
}

fn main() {
    let mut rng = Rng::with_seed(1);
    println!("| Kernel, on {ROWS} rows | Time (µs) | Baseline | Times faster |");
    println!("|---|--:|---|--:|");
    bitsets(&mut rng);
    joins(&mut rng);
}

fn bitsets(rng: &mut Rng) {
    let flags = [(); 2].map(|()| (0..ROWS).map(|_| rng.bool()).collect::<Vec<_>>());
    let [a, b] = [0, 1].map(|side| BitSet::from_fn(ROWS, |row| flags[side][row]));
    let pairs = || black_box(&flags[0]).iter().zip(&flags[1]);
    compare(
        ["Count the rows in two sets", "arrays of bool"],
        || black_box(&a).count_common(&b),
        || pairs().filter(|&(a, b)| a & b).count(),
    );
}

fn joins(rng: &mut Rng) {
    let rows: Vec<[u32; 2]> = (PARENTS..)
        .take(ROWS)
        .map(|c| [c, rng.u32(..PARENTS)])
        .collect();
    let marked: Vec<u32> = (PARENTS..)
        .take(ROWS)
        .filter(|_| rng.u8(..16) == 0)
        .collect();
    let relations = vec![
        Relation::new("parent", Tuples::new(2, rows.concat())),
        Relation::new("marked", Tuples::new(1, marked.clone())),
    ];
    let db = Database::from_relations(PARENTS + ROWS as u32, relations);
    let parents = Tuples::new(1, (0..PARENTS).collect());
    let selected = |aggregate: Aggregate| {
        let query = Query::unary(vec![Atom::Aggregate(0, aggregate)]);
        query
            .evaluate(&db, &parents)
            .map_or(0, |truth| truth.count())
    };
    let children = Step::new(vec![Edge::new("parent", 2, 1, 0)]);

    let mut marked_children = children.clone();
    marked_children.filter = Some(Query::unary(vec![Atom::Relation("marked".into(), vec![0])]));
    compare(
        ["Parents with a marked child", "hash join"],
        || selected(Aggregate::exists(vec![marked_children.clone()])),
        || {
            let marked: HashSet<_> = marked.iter().collect();
            let joined = rows.iter().filter(|[child, _]| marked.contains(child));
            joined
                .map(|[_, parent]| parent)
                .collect::<HashSet<_>>()
                .len()
        },
    );

    let mut many = Aggregate::exists(vec![children]);
    many.bound = relsep_core::Bound::AtLeast(16.0);
    compare(
        ["Parents with at least 16 children", "hash aggregation"],
        || selected(many.clone()),
        || {
            let mut counts = HashMap::new();
            rows.iter()
                .for_each(|[_, parent]| *counts.entry(parent).or_insert(0) += 1);
            counts.values().filter(|&&count| count >= 16).count()
        },
    );
}
