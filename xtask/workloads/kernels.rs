//! Times the inner loops on one thread, beside the memory bandwidth of that thread.

use std::collections::{HashMap, HashSet};
use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use relsep_core::{Aggregate, Atom, BitSet, Bound, Database, Edge, Query, Relation, Step, Tuples};

const ROWS: usize = 1 << 23;
const CHILDREN_PER_PARENT: usize = 16;
/// Far more than a cache holds.
const MEMORY: usize = 1 << 29;

/// The least seconds of several runs, which other load on the machine can only lengthen.
fn time<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (begin, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let answer = black_box(work());
        least = least.min(start.elapsed().as_secs_f64());
        if begin.elapsed().as_secs_f64() > 1.0 {
            return (least, answer);
        }
    }
}

/// The bytes a second that summing an array reads.
struct Bandwidth(f64);

impl Bandwidth {
    fn measure() -> Self {
        let words: Vec<u64> = (0..MEMORY as u64 / 8).collect();
        let (seconds, _) = time(|| black_box(&words).iter().fold(0, |sum, word| sum ^ word));
        Self(MEMORY as f64 / seconds)
    }

    fn row(&self, name: &str, [rows, bytes]: [usize; 2], seconds: f64, versus: &str) {
        let (rows, bytes) = (rows as f64 / seconds, bytes as f64 / seconds);
        let (rows, share, bytes) = (rows / 1e6, 100.0 * bytes / self.0, bytes / 1e9);
        println!("| {name} | {rows:.0} | {bytes:.1} | {share:.0}% | {versus} |");
    }

    /// Also times the obvious way to do the same work, which must give the same answer.
    fn compare(
        &self,
        names: [&str; 2],
        bytes: usize,
        kernel: impl FnMut() -> usize,
        obvious: impl FnMut() -> usize,
    ) {
        let ((fast, answer), (slow, expected)) = (time(kernel), time(obvious));
        assert_eq!(answer, expected, "{}", names[0]);
        let versus = format!("{:.1} times {}", slow / fast, names[1]);
        self.row(names[0], [ROWS, bytes], fast, &versus);
    }
}

pub(crate) fn print() {
    let (bandwidth, mut rng) = (Bandwidth::measure(), Rng::with_seed(1));
    println!("| Kernel | Million rows/s | GB/s | Of the bandwidth | Speed |");
    println!("|---|--:|--:|--:|---|");
    let read = bandwidth.0 / 1e9;
    println!("| Memory bandwidth: reading 512 MiB | | {read:.1} | 100% | |");
    joins(&bandwidth, &mut rng);
    bitsets(&bandwidth, &mut rng);
    relsep_scorecard::time_kernels(ROWS, |name, rows, bytes, kernel| {
        bandwidth.row(name, [rows, bytes], time(kernel).0, "");
    });
}

fn bitsets(bandwidth: &Bandwidth, rng: &mut Rng) {
    let flags = [(); 2].map(|()| (0..ROWS).map(|_| rng.bool()).collect::<Vec<_>>());
    let [a, b] = [0, 1].map(|side| BitSet::from_fn(ROWS, |row| flags[side][row]));
    let pairs = || black_box(&flags[0]).iter().zip(&flags[1]);
    bandwidth.compare(
        ["Count the rows in two sets", "arrays of bool"],
        2 * ROWS / 8,
        || black_box(&a).count_common(&b),
        || pairs().filter(|&(a, b)| a & b).count(),
    );
}

fn joins(bandwidth: &Bandwidth, rng: &mut Rng) {
    let count = (ROWS / CHILDREN_PER_PARENT) as u32;
    let (children, parents) = (count..count + ROWS as u32, (0..count).collect());
    let marked: Vec<u32> = children.clone().filter(|_| rng.u8(..16) == 0).collect();
    let mut rows: Vec<[u32; 2]> = children.map(|child| [child, rng.u32(..count)]).collect();
    let parents = Tuples::new(1, parents);
    for name in ["children in random order", "children grouped by parent"] {
        let relations = vec![
            Relation::new("parent", Tuples::new(2, rows.concat())),
            Relation::new("marked", Tuples::new(1, marked.clone())),
        ];
        let db = Database::from_relations(count + ROWS as u32, relations);
        let mut step = Step::new(vec![Edge::new("parent", 2, 1, 0)]);
        step.filter = Some(Query::unary(vec![Atom::Relation("marked".into(), vec![0])]));
        let mut two = Aggregate::exists(vec![step]);
        two.bound = Bound::AtLeast(2.0);
        let query = Query::unary(vec![Atom::Aggregate(0, two)]);
        bandwidth.compare(
            [&format!("Counting semi-join, {name}"), "a hash join"],
            size_of_val(&rows[..]),
            || query.evaluate(&db, &parents).map_or(0, |set| set.count()),
            || {
                let (marked, mut counts) = (HashSet::<_>::from_iter(&marked), HashMap::new());
                for [_, parent] in rows.iter().filter(|[child, _]| marked.contains(child)) {
                    *counts.entry(parent).or_insert(0) += 1;
                }
                counts.values().filter(|&&count| count >= 2).count()
            },
        );
        for (at, [_, parent]) in rows.iter_mut().enumerate() {
            *parent = (at / CHILDREN_PER_PARENT) as u32;
        }
    }
}
