//! The checker must reject evidence that is altered, or is offered for a stronger language.

use fastrand::Rng;
use relsep_certificate::{Claim, Fold};
use relsep_core::{Budget, Clash, Language, Strategy, Structure};
use relsep_cover_game::Game;

use crate::support::{Task, cliques, parse, random};

fn clashes(task: &Task, language: Language) -> Vec<Clash> {
    let (board, budget) = (task.board(Game::of(language).unwrap()), Budget::default());
    board
        .separate(&task.examples, &budget)
        .unwrap()
        .evidence(&budget)
        .unwrap()
}

fn accepts(task: &Task, language: Language, clashes: &[Clash]) -> bool {
    task.accepts(
        language,
        Claim::Indistinguishable {
            clashes: clashes.into(),
        },
    )
    .is_ok()
}

#[test]
fn evidence_holds_for_its_own_language_only() {
    let fork = || parse("e(a,b). e(c,d). e(c,f). pos(t(a)). neg(t(c)).");
    for (task, alike, apart) in [
        (cliques(4, 3), "ghw:1", "ghw:2"),
        (cliques(4, 3), "ghw:1", "cq"),
        (cliques(4, 3), "fo:3", "fo:4"),
        (cliques(4, 3), "fo:2", "fo"),
        (fork(), "cq", "fo"),
        (fork(), "efo+", "efo"),
    ] {
        let [alike, apart] = [alike, apart].map(|name| name.parse().unwrap());
        let found = clashes(&task, alike);
        assert!(
            accepts(&task, alike, &found) && !accepts(&task, apart, &found),
            "{alike}"
        );
        assert!(!accepts(&task, alike, &[&found[..], &found].concat()));
        assert_eq!(clashes(&task, apart), []);
    }
}

#[test]
fn altered_evidence_is_rejected() {
    let (task, language) = (cliques(4, 3), Language::Ghw(1));
    let sound = clashes(&task, language).remove(0);
    let Strategy::Answers(bags) = &sound.forth else {
        panic!("{sound:?}")
    };
    let edge = bags.iter().position(|bag| bag.0.len() == 2).unwrap();
    type Change = fn(&mut Vec<(Vec<u32>, Vec<Vec<u32>>)>, usize);
    let changes: [Change; 5] = [
        |bags, at| _ = bags.remove(at),
        |bags, at| _ = bags[at].1.pop(),
        |bags, at| bags[at].1[0][0] = bags[at].1[0][1],
        |bags, at| bags[at].1[0].clear(),
        |bags, _| bags.iter_mut().for_each(|bag| bag.1.clear()),
    ];
    for change in changes {
        let mut bags = bags.clone();
        change(&mut bags, edge);
        assert!(!accepts(
            &task,
            language,
            &[Clash {
                forth: Strategy::Answers(bags),
                ..sound.clone()
            }]
        ));
    }
    let one_way = Clash {
        forth: sound.back.clone().unwrap(),
        back: None,
        ..sound
    };
    assert!(!accepts(&task, language, &[one_way]));
}

#[test]
fn evidence_from_other_data_never_proves_a_falsehood() {
    let (mut rng, mut rejected) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let (task, mut other) = (random(&mut rng, 4), random(&mut rng, 4));
        if task.db.size() != other.db.size() {
            continue;
        }
        other.examples = task.examples.clone();
        for language in ["ghw:1", "cq", "fo:2", "fo"].map(|name| name.parse().unwrap()) {
            let board = other.board(Game::of(language).unwrap());
            let classes = board.classes(&Budget::default()).unwrap();
            for clash in clashes(&task, language) {
                if classes[clash.positive] != classes[clash.negative] {
                    assert!(!accepts(&other, language, &[clash]));
                    rejected += 1;
                }
            }
        }
    }
    assert!(rejected > 50, "{rejected}");
}

#[test]
fn the_checker_plays_the_same_cover_game() {
    let (mut rng, budget) = (Rng::with_seed(2), Budget::default());
    let tasks = (0..150)
        .map(|_| random(&mut rng, 6))
        .chain([cliques(4, 3), cliques(5, 4)]);
    for (task, k) in tasks
        .collect::<Vec<_>>()
        .iter()
        .flat_map(|task| [(task, 1), (task, 2)])
    {
        let labels = task.examples.labels();
        let find = |label| labels.iter().position(|&other| other == label);
        let (Some(positive), Some(negative)) = (find(1), find(0)) else {
            continue;
        };
        let (whole, tuple) = (
            Structure::of(&task.db),
            task.examples.tuples().get(positive),
        );
        // A query numbers its variables as the component lists its elements.
        let elements = whole.component(tuple);
        let head: Vec<_> = tuple
            .iter()
            .map(|e| elements.iter().position(|it| it == e).unwrap() as u32)
            .collect();
        let body = whole.induced(&elements);
        let map = body
            .component(&head)
            .into_iter()
            .zip(0..)
            .map(|(e, var)| (0, elements[e as usize], var));
        let folds = vec![Fold {
            positive,
            query: body.query(&task.db, &head),
            map: map.collect(),
        }];
        let accepted = task.accepts(
            Language::Ghw(k),
            Claim::Forced {
                folds,
                negative,
                image: None,
            },
        );
        let witness = task
            .board(Game::Cover(k))
            .witness(positive, negative, &budget)
            .unwrap();
        assert_eq!(accepted.is_ok(), witness.is_some(), "{accepted:?}");
    }
}
