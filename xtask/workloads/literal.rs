//! The papers' algorithms as they are written, to check the answers and to compare the times.

use std::collections::HashSet;

use anyhow::Result;
use relsep_core::{Budget, Database, Element, Examples, Structure, Tuples};
use relsep_cq_enum::{Options, Queries};

/// Proposition 4.1: evaluates each query with at most so many atoms, and counts the non-empty sets.
pub(crate) fn sets(db: &Database, tuples: &Tuples, atoms: usize) -> Result<usize> {
    let mut sets = HashSet::new();
    for query in Queries::new(db, 1, &Options::new(atoms), &Budget::default()) {
        sets.insert(query?.evaluate(db, tuples)?);
    }
    Ok(sets.iter().filter(|set| set.count() > 0).count())
}

/// Theorem 5.3: a game for each pair of entities, row by row.
pub(crate) fn preorder(db: &Database, tuples: &Tuples) -> Vec<bool> {
    let whole = Structure::of(db);
    let parts = Vec::from_iter(
        tuples
            .iter()
            .map(|tuple| whole.induced(&whole.component(tuple))),
    );
    let row = |a| parts.iter().map(move |b| duplicator_wins(a, b));
    parts.iter().flat_map(row).collect()
}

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

/// The slides' loop: each element near the examples, each example's sphere, and each pair of labels.
/// A sphere is built once for each choice, and isomorphism is the same canonical form as the learner's.
pub(crate) fn parameter(graph: &Structure, examples: &Examples, radius: usize) -> Option<Element> {
    let tuples = examples.tuples();
    let all: Vec<_> = tuples.iter().flatten().copied().collect();
    ball(graph, &all, 2 * radius + 1)
        .into_iter()
        .find(|&parameter| {
            let form = |tuple: &[Element]| {
                let centres = [tuple[0], parameter];
                let ball = ball(graph, &centres, radius);
                let places = centres.map(|e| ball.partition_point(|&other| other < e) as Element);
                graph
                    .induced(&ball)
                    .canonical_form(&places, &Budget::default())
            };
            let forms: Vec<_> = tuples.iter().map(form).collect();
            let with_label = |label| {
                forms
                    .iter()
                    .zip(examples.labels())
                    .filter(move |it| *it.1 == label)
            };
            with_label(0).all(|negative| with_label(1).all(|positive| negative.0 != positive.0))
        })
}

fn ball(graph: &Structure, centres: &[Element], radius: usize) -> Vec<Element> {
    let mut ball = centres.to_vec();
    for _ in 0..radius {
        let facts = ball.iter().flat_map(|&element| graph.occurrences(element));
        ball.extend(Vec::from_iter(
            facts.flat_map(|(fact, _)| graph.fact(fact).1),
        ));
        ball.sort_unstable();
        ball.dedup();
    }
    ball
}
