use std::collections::HashMap;

use fastrand::Rng;
use relsep_core::{Budget, Examples, Structure, Tuples};
use relsep_focn_learner::sufficient_radius;
use relsep_logic::{Evaluator, Formula, Predicates};

use crate::support::{Task, options, sparse};

/// Set `RELSEP_FUZZ` to the number of tasks for a longer run.
fn runs(default: usize) -> usize {
    std::env::var("RELSEP_FUZZ").map_or(default, |runs| runs.parse().unwrap())
}

/// The text of a formula in `free` and κ, of at most that binding rank and width.
fn formula(rng: &mut Rng, free: &[String], rank: usize, width: usize) -> String {
    let mut variable = || rng.choice(free).unwrap().clone();
    let (a, b) = (variable(), variable());
    let bound: Vec<_> = (0..rng.usize(1..=width))
        .map(|i| format!("z{rank}{i}"))
        .collect();
    let inner = |rng: &mut Rng, bound: &[String]| {
        let free = [free, bound, bound].concat();
        let [one, other] = [0; 2].map(|_| formula(rng, &free, rank - 1, width));
        let guard = format!("E({a},{})", bound[0]);
        format!(
            "({} and {one} {} {other})",
            [&guard, "true"][rng.usize(..2)],
            ["and", "or"][rng.usize(..2)]
        )
    };
    let count = |rng: &mut Rng| format!("#({}).{}", bound.join(","), inner(rng, &bound));
    match rng.usize(if rank == 0 { 0..5 } else { 5..11 }) {
        0 | 1 => format!("E({a},{b})"),
        2 => format!("not E({a},{b})"),
        3 => format!("P({a})"),
        4 => format!("{a} = {b}"),
        5 => format!("(exists {} {})", bound[0], inner(rng, &bound[..1])),
        6 => format!("even({})", count(rng)),
        7 => format!("prime({} + κ)", count(rng)),
        8 => format!("({} * 2 > {} + κ)", count(rng), count(rng)),
        9 => format!("(exists λ ({} = λ + λ + λ))", count(rng)),
        _ => format!("({} = κ)", count(rng)),
    }
}

fn tuples(rng: &mut Rng, size: u32, arity: usize, count: usize) -> Tuples {
    let mut all: Vec<_> = (0..size.pow(arity as u32))
        .map(|at| [at % size, at / size][..arity].to_vec())
        .collect();
    rng.shuffle(&mut all);
    all.truncate(count);
    Tuples::new(arity, all.concat())
}

#[test]
fn a_concept_of_the_logic_is_never_rejected() {
    let (mut rng, budget, mut mixed) = (Rng::with_seed(1), Budget::default(), 0);
    while mixed < runs(100) {
        let (db, arity, most) = (sparse(&mut rng, 30), rng.usize(1..=2), rng.usize(..=2));
        let names: Vec<_> = (0..arity + most).map(|i| format!("v{i}")).collect();
        let (rank, width) = [(1, 1), (1, 2), (2, 1), (1, 1)][rng.usize(..4)];
        let formula: Formula = formula(&mut rng, &names, rank, width).parse().unwrap();
        let (rank, width) = formula.rank_and_width().unwrap();
        let given = [&names[..], &["κ".into()]].concat();
        let mut evaluator =
            Evaluator::new(&formula, &given, &db, &Predicates::default(), &budget).unwrap();
        let mut fixed: Vec<_> = (0..most).map(|_| rng.u32(..30)).collect();
        fixed.push(rng.u32(..4));
        let tuples = tuples(&mut rng, 30, arity, 30);
        let examples = Examples::binary(tuples.clone(), |i| {
            evaluator.holds(&[tuples.get(i), &fixed].concat()).unwrap()
        });
        if !(1..30).contains(&examples.positives().count()) {
            continue;
        }
        mixed += 1;
        let task = Task {
            db: db.clone(),
            examples,
        };
        // Half the radius is enough too, and is the harder test on a small structure.
        for radius in [
            sufficient_radius(rank, width),
            sufficient_radius(rank, width) / 2,
        ] {
            let errors = task.fit(&options(radius, most)).map(|(_, errors)| errors);
            assert_eq!(errors, Some(0), "{formula} at radius {radius}");
        }
    }
}

/// The errors of the slides' hypothesis with majority labels, from spheres built by definition.
fn errors(task: &Task, parameters: &[u32], radius: usize) -> usize {
    let (whole, mut counts) = (Structure::of(&task.db), HashMap::<_, [usize; 2]>::new());
    for (tuple, &label) in task.examples.tuples().iter().zip(task.examples.labels()) {
        let centres = [tuple, parameters].concat();
        let mut ball = centres.clone();
        for _ in 0..radius {
            let near = whole
                .facts()
                .filter(|(_, args)| args.iter().any(|e| ball.contains(e)));
            ball.extend(Vec::from_iter(near.flat_map(|(_, args)| args)));
        }
        ball.sort_unstable();
        ball.dedup();
        let places: Vec<_> = centres
            .iter()
            .map(|e| ball.binary_search(e).unwrap() as u32)
            .collect();
        let form = whole
            .induced(&ball)
            .canonical_form(&places, &Budget::default())
            .unwrap();
        counts.entry(form).or_default()[label as usize] += 1;
    }
    counts
        .values()
        .map(|[negative, positive]| negative.min(positive))
        .sum()
}

#[test]
fn errors_and_parameters_are_as_few_as_by_trying_all() {
    const SIZE: u32 = 16;
    let (mut rng, mut two) = (Rng::with_seed(2), 0);
    for _ in 0..runs(80) {
        let (db, arity, radius) = (
            sparse(&mut rng, SIZE),
            [1, 1, 2][rng.usize(..3)],
            rng.usize(..2),
        );
        let examples = Examples::binary(tuples(&mut rng, SIZE, arity, 12), |_| rng.bool());
        let task = Task { db, examples };
        let singles = (0..SIZE).map(|a| vec![a]);
        let pairs = (0..SIZE).flat_map(|a| (0..a).map(move |b| vec![a, b]));
        let all = [Vec::new()].into_iter().chain(singles).chain(pairs);
        let expected = all
            .map(|chosen| (errors(&task, &chosen, radius), chosen.len()))
            .min()
            .unwrap();
        two += usize::from(expected.1 == 2);
        for allowed in [0, expected.0.saturating_sub(1), expected.0, 12] {
            let mut options = options(radius, 2);
            options.errors = allowed;
            let found = task
                .fit(&options)
                .map(|(hypothesis, errors)| (errors, hypothesis.parameters().len()));
            assert_eq!(found, (expected.0 <= allowed).then_some(expected));
        }
    }
    assert!(two > 10, "{two}");
}
