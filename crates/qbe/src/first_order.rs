//! Query by example for the languages with disjunction, where each positive can be taken alone.

use relsep_certificate::Claim;
use relsep_core::{Budget, Database, Examples, Language, Stop, Structure, Verdict};
use relsep_cover_game::{Board, Game, Separator, select};

use crate::conjunctive::{no_evidence, refutation, too_large};
use crate::multiplication::single;
use crate::{Explanation, Options, Refutation};

pub(crate) fn explain(
    db: &Database,
    examples: &Examples,
    language: Language,
    options: &Options,
    budget: &Budget,
) -> Result<Verdict<Explanation, Refutation>, Stop> {
    let game = Game::of(language).expect("a first-order language has a game");
    let board = Board::new(db, examples.tuples(), game, budget)?;
    if language == Language::EfoPositive {
        if let Some((positive, negative)) = single(&board, &Structure::of(db), examples, budget)? {
            let reason = refutation(db, examples, vec![positive], negative, options, budget);
            return Ok(Verdict::No(reason));
        }
    } else {
        let separation = board.separate(examples, budget)?;
        if let Some(&(positive, negative)) = separation.clashes().first() {
            let claim = options.evidence.then(|| {
                let clashes = separation.evidence(budget);
                clashes.map_or_else(no_evidence, |clashes| Claim::Indistinguishable { clashes })
            });
            let (positives, negatives) = (vec![positive], vec![negative]);
            return Ok(Verdict::No(Refutation {
                positives,
                negatives,
                claims: Vec::from_iter(claim),
            }));
        }
    }
    drop(board);
    let separator = select(db, examples, language, budget)?;
    let claim = match &separator {
        Separator::Formula(definition) => Claim::Formula {
            definition: definition.clone(),
            misclassified: Vec::new(),
        },
        _ => too_large(),
    };
    Ok(Verdict::Yes(Explanation {
        separator,
        least_atoms: 0,
        claims: vec![claim],
    }))
}
