//! A classifier from a game, in whichever form it could be given.

use std::fmt;

use relsep_core::{
    Budget, Classifier, Database, Examples, Language, Prediction, Stop, Symbol, Tuples,
};
use relsep_logic::{Definition, Formula};

use crate::challenger::Challenger;
use crate::distinguish::check_size;
use crate::error::Error;
use crate::implicit::Draft;
use crate::{Board, Game, ImplicitClassifier, Unwritten};

/// A classifier over the queries of some language.
#[derive(Clone, Debug, PartialEq)]
pub enum Separator {
    /// Conjunctive queries with weights.
    Queries(Classifier),
    /// Features too large to write down.
    Implicit(ImplicitClassifier),
    /// One first-order formula.
    Formula(Definition),
}

impl Separator {
    /// The prediction for each of the `tuples`.
    pub fn predict(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        match self {
            Self::Queries(classifier) => Ok(classifier.predict(db, tuples)?),
            Self::Implicit(classifier) => classifier.predict(db, tuples, budget),
            Self::Formula(definition) => Ok(definition.predict(db, tuples, budget)?),
        }
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        match self {
            Self::Queries(classifier) => classifier.features().count(),
            Self::Implicit(classifier) => classifier.weights().len(),
            Self::Formula(_) => 1,
        }
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Queries(classifier) => {
                let lines = classifier
                    .features()
                    .map(|it| format!("{:+} {}", it.weight, it.query.rule()));
                f.write_str(&lines.collect::<Vec<_>>().join("\n"))
            }
            Self::Implicit(classifier) => classifier.fmt(f),
            Self::Formula(definition) => definition.fmt(f),
        }
    }
}

/// One feature of a first-order language that accepts exactly the positive examples: a formula if it
/// fits, or else an implicit one. The positives must be a union of classes, and for `efo+` have no
/// negative above them.
///
/// # Panics
/// If the language is a conjunctive one.
pub fn select(
    db: &Database,
    examples: &Examples,
    language: Language,
    budget: &Budget,
) -> Result<Separator, Stop> {
    let game = Game::of(language).filter(|_| !language.is_conjunctive());
    let board = Board::new(
        db,
        examples.tuples(),
        game.expect("a first-order language"),
        budget,
    )?;
    let mut separation = board.separate(examples, budget)?;
    separation.majority = false;
    if language != Language::EfoPositive {
        return separation.separator(language, budget);
    }
    let positives = examples.positives();
    let mut open = positives.clone();
    let mut lowest = Vec::new();
    while let Some(next) = open.iter().min_by_key(|&i| board.signatures[i].count()) {
        let challenger = Challenger::of(&board.pointed[next]);
        open.subtract(&board.beaten(&challenger, board.game, &open, budget)?);
        lowest.push(next);
    }
    let head = Definition::variables('x', examples.tuples().arity());
    let union = || {
        let (mut open, mut disjuncts, mut atoms) = (positives.clone(), Vec::new(), 0);
        for &next in &lowest {
            if open.contains(next) {
                let challenger = Challenger::of(&board.pointed[next]);
                let body = board.body(&challenger, &positives.clone().complement(), budget)?;
                atoms += body.structure().facts().len();
                check_size(atoms)?;
                open.subtract(&board.beaten(&Challenger::of(&body), board.game, &open, budget)?);
                disjuncts.extend(Formula::of_query(
                    &body.structure().query(db, &body.tuple),
                    &head,
                ));
            }
        }
        Ok(Formula::any(disjuncts))
    };
    match union() {
        Ok(formula) => Ok(Separator::Formula(Definition::new(
            separation.names,
            head,
            formula,
        ))),
        Err(Unwritten::Stopped(stop)) => Err(stop),
        Err(reason) => {
            let mut draft = Draft::new(board.game, separation.names, Symbol::all(db), 1.into());
            draft.add(
                1.into(),
                None,
                &Vec::from_iter(lowest.iter().map(|&i| board.pointed[i].clone())),
            );
            Ok(Separator::Implicit(draft.finish().instead(reason)))
        }
    }
}
