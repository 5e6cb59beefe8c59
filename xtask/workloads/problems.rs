//! The problems of each benchmark. Each checks its answer, and its input is made before the meter runs.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use relsep_approx_sep::{Answer, Goal, Question, separate};
use relsep_core::{Database, Examples, InMemory, Language, Structure, Symbol, Tuples, Verdict};
use relsep_cover_game::{Board, Game};
use relsep_cq_enum::Extensions;
use relsep_focn_learner::Learned;
use xtask::record::{Cost, Point};

use crate::meter::{measure, timed};
use crate::{inputs, literal};

pub(crate) struct Problem {
    pub(crate) name: &'static str,
    pub(crate) problem: &'static str,
    pub(crate) grows: &'static str,
    pub(crate) sizes: &'static [u32],
    pub(crate) prediction: &'static str,
    pub(crate) is_exponential: bool,
    pub(crate) run: fn(u32) -> Result<Point>,
}

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem {
        name: "fit",
        problem: "A validated scorecard for a shop, from its CSV files. The labels follow four features, with noise.",
        grows: "Rows",
        sizes: &[5_000, 25_000, 125_000, 625_000, 3_125_000],
        prediction: "nothing, as this search is in neither paper. It is built to grow at most as n^1.",
        is_exponential: false,
        run: fit,
    },
    Problem {
        name: "cq-enum",
        problem: "All sets that CQ[4] selects, among molecules of eight atoms.",
        grows: "Molecules",
        sizes: &[100, 1_000, 10_000, 100_000],
        prediction: "at most n^4, for each of a fixed number of queries (Proposition 4.1).",
        is_exponential: false,
        run: |count| enumerate(count, (count, 4)),
    },
    Problem {
        name: "cq-enum",
        problem: "All sets that CQ[n] selects, among 100 molecules.",
        grows: "Atoms",
        sizes: &[2, 3, 4, 5, 6, 7],
        prediction: "exponential, as the number of queries is (Proposition 4.1).",
        is_exponential: true,
        run: |atoms| enumerate(atoms, (100, atoms)),
    },
    Problem {
        name: "cover-game",
        problem: "The order of molecules under the 1-cover game, which decides and classifies for GHW(1).",
        grows: "Molecules",
        sizes: &[50, 200, 800, 3_200, 12_800],
        prediction: "polynomial (Theorem 5.3); here n^2, for a game of fixed size between each pair.",
        is_exponential: false,
        run: order,
    },
    Problem {
        name: "cover-game",
        problem: "Deciding GHW(1) separability for two towers of forks, whose feature has 5·2^n − 4 atoms.",
        grows: "Levels",
        sizes: &[8, 16, 32, 64, 128],
        prediction: "polynomial (Theorem 5.3), though writing the feature is exponential (Theorem 5.7).",
        is_exponential: false,
        run: towers,
    },
    Problem {
        name: "qbe",
        problem: "The smallest CQ that selects the molecules with a chain of three given elements.",
        grows: "Molecules",
        sizes: &[100, 400, 1_600, 6_400, 25_600],
        prediction: "coNEXPTIME-complete (Theorem 6.1), by a product that is exponential in the positives. \
                     A small answer is found long before that.",
        is_exponential: false,
        run: |count| {
            let (db, tuples) = inputs::molecules(count);
            let chosen = inputs::with_chain(&db, &tuples, &["c", "n", "o"])?;
            explain(
                count,
                (db, Examples::binary(tuples, |at| chosen.contains(at))),
                6,
            )
        },
    },
    Problem {
        name: "qbe",
        problem: "A CQ that selects positives on cycles of the lengths 1, 2, 3, 5 and 7, or the first n of those.",
        grows: "Cycles",
        sizes: &[2, 3, 4, 5],
        prediction: "at least exponential, as the query has as many atoms as the product of the lengths (Theorem 6.7).",
        is_exponential: true,
        run: |count| {
            let lengths = &[1, 2, 3, 5, 7][..count as usize];
            explain(count, inputs::cycles(lengths)?, lengths.iter().product())
        },
    },
    Problem {
        name: "approx-sep",
        problem: "A linear classifier over CQ[4] for molecules that are labelled by a vote of three queries.",
        grows: "Molecules",
        sizes: &[100, 1_000, 10_000, 100_000],
        prediction: "polynomial (Proposition 4.1), with at most n^4 for each of a fixed number of queries.",
        is_exponential: false,
        run: |count| {
            let (answer, cost) = ask(vote(count)?, "cq:4", Goal::Verdict)?;
            ensure!(
                matches!(answer.verdict, Verdict::Yes(())),
                "the vote was not found"
            );
            point(count, "separable".into(), cost, None)
        },
    },
    Problem {
        name: "approx-sep",
        problem: "The fewest errors for those labels over CQ[3], which cannot express the vote.",
        grows: "Examples",
        sizes: &[100, 1_000, 10_000, 100_000],
        prediction: "NP-complete, but polynomial for a fixed schema such as this (Proposition 7.2).",
        is_exponential: false,
        run: |count| {
            let (answer, cost) = ask(vote(count)?, "cq:3", Goal::FewestErrors)?;
            let errors = answer.errors.exact().context("no minimum was proved")?;
            ensure!(errors == answer.misclassified.len(), "it was not reached");
            point(count, format!("{errors} errors"), cost, None)
        },
    },
    Problem {
        name: "approx-sep",
        problem: "The fewest CQ features, proved, for paths of the lengths 1 to n with alternating labels.",
        grows: "Paths",
        sizes: &[4, 8, 16, 32],
        prediction: "coNEXPTIME-complete in general (Theorem 6.6). These need n − 1 features (Theorem 5.7).",
        is_exponential: false,
        run: |count| {
            let (answer, cost) = ask(inputs::paths(count)?, "cq", Goal::FewestFeatures)?;
            ensure!(
                answer.dimension.exact() == Some(count as usize - 1),
                "another minimum"
            );
            point(count, format!("{} features", count - 1), cost, None)
        },
    },
    Problem {
        name: "focn-learner",
        problem: "Learning the neighbours of a hidden element from 200 examples, in a graph of degree 4.",
        grows: "Elements",
        sizes: &[3_000, 30_000, 300_000, 3_000_000],
        prediction: "a power of log n at a fixed degree (the slides' theorem), so about n^0.",
        is_exponential: false,
        run: hidden_element,
    },
    Problem {
        name: "focn-learner",
        problem: "Proving that no parameter fits random labels, in such a graph of 100,000 elements.",
        grows: "Examples",
        sizes: &[20, 80, 320, 1_280, 5_120, 20_480],
        prediction: "polynomial (the slides' theorem). Their loop builds n^2 spheres for one parameter.",
        is_exponential: false,
        run: random_labels,
    },
];

fn point(size: u32, answer: String, cost: Cost, literal: Option<f64>) -> Result<Point> {
    Ok(Point {
        size,
        answer,
        cost,
        literal,
    })
}

/// The seconds of the paper's own algorithm, if it is to run. It says whether it agrees.
fn beside(is_run: bool, agrees: impl FnOnce() -> Result<bool>) -> Result<Option<f64>> {
    let Some((agrees, seconds)) = is_run.then(|| timed(agrees)) else {
        return Ok(None);
    };
    ensure!(agrees?, "the paper's algorithm has another answer");
    Ok(Some(seconds))
}

fn fit(rows: u32) -> Result<Point> {
    let folder = tempfile::tempdir()?;
    xtask::shop::generate(folder.path(), rows.into())?;
    let mut options = relsep_io::Options::default();
    options.schema = Some(folder.path().join("relsep.toml"));
    let (fit, cost) = measure(|budget| {
        let data = relsep_io::load(folder.path().join("tables"), &options)?;
        let (db, examples) = (data.database(), data.training_examples()?);
        Ok(relsep_scorecard::fit(
            db,
            examples,
            &Default::default(),
            budget,
        )?)
    })?;
    let auc = fit
        .validation
        .and_then(|it| it.auc)
        .context("no validation")?;
    let features = fit.classifier.features().count();
    point(
        rows,
        format!("{features} features, AUC {auc:.3}"),
        cost,
        None,
    )
}

fn enumerate(size: u32, (molecules, atoms): (u32, u32)) -> Result<Point> {
    let (db, tuples) = inputs::molecules(molecules);
    let options = relsep_cq_enum::Options::new(atoms as usize);
    let (sets, cost) =
        measure(|budget| Ok(Extensions::new(&db, &tuples, &options, budget)?.len()))?;
    let literal = beside(atoms <= 3, || {
        Ok(literal::sets(&db, &tuples, options.atoms)? == sets)
    })?;
    point(size, format!("{sets} sets"), cost, literal)
}

fn order(count: u32) -> Result<Point> {
    let (db, tuples) = inputs::molecules(count);
    let (order, cost) =
        measure(|budget| Ok(Board::new(&db, &tuples, Game::Cover(1), budget)?.preorder(budget)?))?;
    let classes = order.classes();
    let literal = beside(count <= 800, || {
        let row = |&a| {
            let above = order.above(a as usize);
            classes.iter().map(move |&b| above.contains(b as usize))
        };
        Ok(classes
            .iter()
            .flat_map(row)
            .eq(literal::preorder(&db, &tuples)))
    })?;
    let found = classes.iter().max().map_or(0, |last| last + 1);
    point(count, format!("{found} classes"), cost, literal)
}

fn towers(levels: u32) -> Result<Point> {
    let (db, examples) = inputs::forks(levels)?;
    let (errors, cost) = measure(|budget| {
        let board = Board::new(&db, examples.tuples(), Game::Cover(1), budget)?;
        Ok(board.separate(&examples, budget)?.misclassified().len())
    })?;
    ensure!(errors == 0, "the towers were not told apart");
    point(levels, "separable".into(), cost, None)
}

fn explain(size: u32, (db, examples): (Database, Examples), most: u32) -> Result<Point> {
    let mut options = relsep_qbe::Options::default();
    // By default, seconds would go on a proof that no smaller query fits the cycles.
    options.polish = 1 << 24;
    let (verdict, cost) = measure(|budget| {
        Ok(relsep_qbe::explain(
            &db,
            &examples,
            Language::Cq,
            &options,
            budget,
        )?)
    })?;
    let Verdict::Yes(found) = verdict else {
        bail!("no query was found");
    };
    let atoms = found.query().context("the query was not written")?.size();
    ensure!(atoms <= most as usize, "{atoms} atoms are too many");
    let proof = if found.is_minimal() {
        ", proved fewest"
    } else {
        ""
    };
    point(size, format!("{atoms} atoms{proof}"), cost, None)
}

/// Molecules under a vote of three tests for a bond.
fn vote(count: u32) -> Result<(Database, Examples)> {
    let (db, tuples) = inputs::molecules(count);
    let [a, b, c] =
        [["c", "n"], ["o", "o"], ["s", "c"]].map(|pair| inputs::with_chain(&db, &tuples, &pair));
    let (a, b, c) = (a?, b?, c?);
    let votes =
        |at| u8::from(a.contains(at)) + u8::from(b.contains(at)) + u8::from(!c.contains(at));
    Ok((db, Examples::binary(tuples, |at| votes(at) >= 2)))
}

fn ask((db, examples): (Database, Examples), language: &str, goal: Goal) -> Result<(Answer, Cost)> {
    let mut question = Question::new(language.parse()?);
    question.goal = goal;
    measure(|budget| Ok(separate(&db, &examples, &question, budget)?))
}

fn hidden_element(size: u32) -> Result<Point> {
    let db = inputs::regular_graph(size);
    let edges = db.relations()[0].tuples().iter();
    let near: Vec<_> = edges
        .filter(|edge| edge[0] == size / 2)
        .map(|edge| edge[1])
        .collect();
    let others = (0..size).filter(|element| !near.contains(element));
    let chosen = near.iter().copied().chain(others).take(200).collect();
    let examples = Examples::binary(Tuples::new(1, chosen), |at| at < near.len());
    let (learned, cost) = learn(&db, &examples)?;
    ensure!(
        matches!(learned.verdict, Verdict::Yes(_)),
        "the element was not found"
    );
    point(size, format!("yes, {} probes", learned.probes), cost, None)
}

fn random_labels(count: u32) -> Result<Point> {
    let (db, mut rng) = (inputs::regular_graph(100_000), Rng::with_seed(1));
    let labels: Vec<_> = (0..count).map(|_| rng.bool()).collect();
    let examples = Examples::binary(Tuples::new(1, (0..count).collect()), |at| labels[at]);
    let (learned, cost) = learn(&db, &examples)?;
    ensure!(
        matches!(learned.verdict, Verdict::No(_)),
        "random labels were not refuted"
    );
    let graph = Structure::of(&db);
    let literal = beside(count <= 80, || {
        Ok(literal::parameter(&graph, &examples, 1).is_none())
    })?;
    point(
        count,
        format!("no, {} probes", learned.probes),
        cost,
        literal,
    )
}

/// At radius 1, with up to one parameter.
fn learn(db: &Database, examples: &Examples) -> Result<(Learned, Cost)> {
    let mut options = relsep_focn_learner::Options::default();
    (options.radius, options.parameters) = (Some(1), 1);
    let mut access = InMemory::new(db, Symbol::all(db))?;
    measure(|budget| {
        Ok(relsep_focn_learner::learn(
            &mut access,
            examples,
            &options,
            budget,
        )?)
    })
}
