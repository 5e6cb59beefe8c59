//! Times `ghw:1` and `fo` on a task, and `ghw:1` against a fixpoint for each pair of entities.
//!
//! Usage: `pair_by_pair TASK_FOLDER [ENTITIES]`. All of it runs on one thread.

use std::path::PathBuf;
use std::time::Instant;

use relsep_core::{Budget, Database, Element, Relation, Structure, Tuples};
use relsep_cover_game::{Board, Game};

/// The 1-cover game between two components with relations of arity at most 2, from element 0 of
/// each. Answers are struck out until each has a match along every fact.
fn duplicator_wins(source: &Structure, target: &Structure) -> bool {
    let (size, mut changed) = (target.size(), true);
    let allowed = |a: Element, b: Element| {
        let facts = source.occurrences(a).map(|(fact, _)| source.fact(fact));
        let mut pinned = facts.filter(|(_, args)| args.iter().all(|&e| e == a || e == 0));
        (a != 0 || b == 0)
            && pinned
                .all(|(symbol, args)| keeps(target, symbol, args, |e| if e == a { b } else { 0 }))
    };
    let mut answers: Vec<bool> = (0..source.size() * size)
        .map(|at| allowed((at / size) as Element, (at % size) as Element))
        .collect();
    while std::mem::take(&mut changed) {
        for a in 0..source.size() as Element {
            for b in 0..size as Element {
                let at = a as usize * size + b as usize;
                let is_matched = |(fact, position): (usize, usize)| {
                    let (symbol, args) = source.fact(fact);
                    let other = args.len() - 1 - position;
                    target.matches(symbol, position, b).any(|image| {
                        let (c, d) = (args[other], image[other]);
                        let mut both = source
                            .occurrences(a)
                            .map(|(fact, _)| source.fact(fact))
                            .filter(|(_, args)| args.contains(&c));
                        answers[c as usize * size + d as usize]
                            && (c == a
                                || a == 0
                                || both.all(|(symbol, args)| {
                                    keeps(target, symbol, args, |e| if e == a { b } else { d })
                                }))
                    })
                };
                if answers[at] && !source.occurrences(a).all(is_matched) {
                    (answers[at], changed) = (false, true);
                }
            }
            if !answers[a as usize * size..][..size].contains(&true) {
                return false;
            }
        }
    }
    true
}

fn keeps(
    target: &Structure,
    symbol: u32,
    args: &[Element],
    map: impl Fn(Element) -> Element,
) -> bool {
    target.contains(
        symbol,
        &[map(args[0]), map(args[args.len() - 1])][..args.len()],
    )
}

/// The least of three times, in seconds.
fn timed<T>(mut run: impl FnMut() -> T) -> (T, f64) {
    let once = |_| {
        let start = Instant::now();
        (run(), start.elapsed().as_secs_f64())
    };
    (0..3)
        .map(once)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("three runs")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let mut args = std::env::args().skip(1);
    let folder = PathBuf::from(args.next().ok_or("name a task folder")?);
    let count = args.next().map_or(Ok(200), |count| count.parse())?;
    let mut options = relsep_io::Options::default();
    options.schema = Some(folder.join("relsep.toml"));
    let data = relsep_io::load(folder.join("tables"), &options)?;
    let db = data
        .database()
        .with_conditions(&data.database().quantile_conditions(4))?;
    let (all, budget) = (data.examples()?.tuples(), Budget::default());
    let board = |db: &Database, tuples: &Tuples, game| {
        Board::new(db, tuples, game, &budget).expect("no limit")
    };
    let classes = |board: Board| {
        board
            .classes(&budget)
            .expect("no limit")
            .iter()
            .max()
            .map_or(0, |last| last + 1)
    };
    for (name, game) in [("ghw:1", Game::Cover(1)), ("fo", Game::Isomorphism)] {
        let (found, time) = timed(|| classes(board(&db, all, game)));
        println!(
            "{name} on all {} entities: {found} classes in {time:.3} s",
            all.len()
        );
    }

    let whole = Structure::of(&db);
    let chosen: Vec<_> = (0..count)
        .map(|at| all.get(at * all.len() / count)[0])
        .collect();
    let part = whole.induced(&whole.component(&chosen));
    let relation = |(symbol, it): (u32, &Relation)| {
        Relation::new(
            it.name(),
            Tuples::new(it.arity(), part.tuples(symbol).flatten().copied().collect()),
        )
    };
    let db = Database::from_relations(
        part.size() as u32,
        (0..).zip(db.relations()).map(relation).collect(),
    );
    let tuples = Tuples::new(1, (0..count as Element).collect());
    let (expected, slow) = timed(|| {
        let parts: Vec<_> = tuples
            .iter()
            .map(|tuple| part.induced(&part.component(tuple)))
            .collect();
        Vec::from_iter(
            parts
                .iter()
                .flat_map(|a| parts.iter().map(move |b| duplicator_wins(a, b))),
        )
    });
    let (_, verdict) = timed(|| classes(board(&db, &tuples, Game::Cover(1))));
    let (preorder, order) = timed(|| {
        board(&db, &tuples, Game::Cover(1))
            .preorder(&budget)
            .expect("no limit")
    });
    let class = |at: usize| preorder.classes()[at] as usize;
    assert!((0..count * count).all(|at| {
        expected[at]
            == preorder
                .above(class(at / count))
                .contains(class(at % count))
    }));
    println!("ghw:1 on {count} entities, pair by pair: {slow:.3} s");
    println!(
        "  the classes, which decide separability: {verdict:.4} s, {:.0} times faster",
        slow / verdict
    );
    println!(
        "  the whole preorder, which is the same: {order:.4} s, {:.0} times faster",
        slow / order
    );
    Ok(())
}
