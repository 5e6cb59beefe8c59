use fastrand::Rng;
use relsep_certificate::Claim;
use relsep_core::{BitSet, Budget, Examples, Language, Structure};
use relsep_cover_game::{Game, Separator, Winner, play, select};

use crate::literal;
use crate::support::{Task, random};

/// Set `RELSEP_FUZZ` to the number of tasks for a longer run.
fn tasks(seed: u64, count: usize, most: u32) -> impl Iterator<Item = Task> {
    let count = std::env::var("RELSEP_FUZZ").map_or(count, |count| count.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    (0..count).map(move |_| random(&mut rng, most))
}

/// Whether Duplicator wins, for each pair of examples.
fn wins(task: &Task, game: Game) -> Vec<Vec<bool>> {
    let preorder = task.board(game).preorder(&Budget::default()).unwrap();
    let classes = || preorder.classes().iter().map(|&class| class as usize);
    classes()
        .map(|a| classes().map(|b| preorder.above(a).contains(b)).collect())
        .collect()
}

fn assert_agrees(task: &Task, game: Game, literal: impl Fn(&[u32], &[u32]) -> bool) {
    let (tuples, structure) = (task.examples.tuples(), Structure::of(&task.db));
    let row = |a| tuples.iter().map(|b| literal(a, b)).collect::<Vec<_>>();
    let expected: Vec<_> = tuples.iter().map(row).collect();
    let facts: Vec<_> = structure.facts().collect();
    assert_eq!(
        wins(task, game),
        expected,
        "{game:?} on {tuples:?} in {facts:?}"
    );
    let (board, all) = (task.board(game), BitSet::from_fn(tuples.len(), |_| true));
    let reached = board.reached(&structure, tuples.get(0), &all, &Budget::default());
    assert_eq!(
        reached,
        Ok(BitSet::from_fn(tuples.len(), |b| expected[0][b])),
        "{game:?} in {facts:?}"
    );
}

#[test]
fn cover_games_agree_with_the_literal_game() {
    for (k, count, most) in [(1, 150, 6), (2, 40, 5), (3, 10, 4)] {
        for task in tasks(k as u64, count, most) {
            let structure = Structure::of(&task.db);
            assert_agrees(&task, Game::Cover(k), |a, b| {
                literal::cover_game((&structure, a), (&structure, b), k)
            });
        }
    }
}

#[test]
fn the_winner_between_two_structures_has_a_strategy() {
    let (budget, mut tasks, mut wins) = (Budget::default(), tasks(11, 400, 4), [0, 0]);
    while let (Some(left), Some(right)) = (tasks.next(), tasks.next()) {
        let arities = |task: &Task| Vec::from_iter(task.db.relations().iter().map(|it| it.arity()));
        if arities(&left)
            .iter()
            .zip(arities(&right))
            .any(|(a, b)| *a != b)
        {
            continue;
        }
        let [source, target] = [left, right].map(|task| Structure::of(&task.db));
        for k in [1, 2] {
            let expected = literal::cover_game((&source, &[0]), (&target, &[1]), k);
            wins[usize::from(expected)] += 1;
            match play(k, (&source, &[0]), (&target, &[1]), &budget).unwrap() {
                Winner::Duplicator(_) => assert!(expected),
                Winner::Spoiler { atoms, query } => {
                    let (body, head) = query.unwrap();
                    let holds = |structure, at| {
                        body.homomorphism(&head, structure, &[at], &budget)
                            .unwrap()
                            .is_some()
                    };
                    assert!(!expected && holds(&source, 0) && !holds(&target, 1));
                    assert!(atoms >= (body.facts().len() as i64).into());
                }
            }
        }
    }
    assert!(wins.iter().all(|&count| count > 20), "{wins:?}");
}

#[test]
fn homomorphisms_and_orbits_agree_with_trying_every_map() {
    for task in tasks(4, 80, 5) {
        let structure = Structure::of(&task.db);
        assert_agrees(&task, Game::Homomorphism, |a, b| {
            literal::maps(&structure, a, b, false)
        });
        assert_agrees(&task, Game::Isomorphism, |a, b| {
            literal::maps(&structure, a, b, true)
        });
    }
}

#[test]
fn pebble_games_agree_with_the_literal_game() {
    for (k, count, most) in [(1, 30, 6), (2, 150, 7), (3, 25, 5)] {
        for task in tasks(4 + k as u64, count, most) {
            let pebbles = task.examples.tuples().arity().max(k);
            let standing = literal::pebble_game(&Structure::of(&task.db), pebbles);
            let padded = |tuple: &[u32]| tuple.iter().cycle().take(pebbles).copied().collect();
            assert_agrees(&task, Game::Pebble(k), |a, b| {
                standing.contains(&[padded(a), padded(b)])
            });
        }
    }
}

#[test]
fn a_win_in_a_harder_game_is_a_win_in_an_easier_one() {
    let mut strict = 0;
    for task in tasks(8, 300, 8) {
        let games = [
            Game::Isomorphism,
            Game::Homomorphism,
            Game::Cover(2),
            Game::Cover(1),
        ];
        let outcomes = games.map(|game| wins(&task, game).concat());
        for pair in outcomes.windows(2) {
            assert!(
                pair[0]
                    .iter()
                    .zip(&pair[1])
                    .all(|(harder, easier)| harder <= easier)
            );
        }
        strict += usize::from(outcomes[2] != outcomes[3]);
    }
    assert!(strict > 0);
}

#[test]
fn classifiers_and_evidence_pass_the_checker() {
    for task in tasks(9, 150, 7) {
        let [ghw1, ghw2, cq, positive] =
            ["ghw:1", "ghw:2", "cq", "efo+"].map(|name| task.errors(name));
        let [fo1, fo2, fo3, fo] = ["fo:1", "fo:2", "fo:3", "fo"].map(|name| task.errors(name));
        assert!(ghw1 >= ghw2 && ghw2 >= cq && cq >= fo && fo1 >= fo2 && fo2 >= fo3 && fo3 >= fo);
        assert_eq!(
            [positive, task.errors("efo"), task.errors("sigma:2")],
            [cq, fo, fo]
        );
    }
}

#[test]
fn one_union_of_queries_selects_any_upward_closed_set() {
    for mut task in tasks(10, 100, 7) {
        let (wins, seeds) = (wins(&task, Game::Homomorphism), task.examples.positives());
        task.examples = Examples::binary(task.examples.tuples().clone(), |b| {
            seeds.iter().any(|a| wins[a][b])
        });
        let selected = select(
            &task.db,
            &task.examples,
            Language::EfoPositive,
            &Budget::default(),
        );
        let Ok(Separator::Formula(definition)) = selected else {
            panic!("{selected:?}")
        };
        let claim = Claim::Formula {
            definition,
            misclassified: Vec::new(),
        };
        assert_eq!(task.accepts(Language::EfoPositive, claim), Ok(()));
    }
}
