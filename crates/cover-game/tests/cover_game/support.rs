//! Small tasks, and the checks that every separation must pass.

use fastrand::Rng;
use relsep_certificate::{Certificate, Claim};
use relsep_core::{
    Budget, Database, Examples, Facts, Language, Prediction, Relation, Tuples, Weight,
};
use relsep_cover_game::{Board, Game, ImplicitClassifier, Separator};

pub(crate) struct Task {
    pub(crate) db: Database,
    pub(crate) examples: Examples,
}

/// Reads facts without quotes or comments, and labels such as `pos(t(a))`.
pub(crate) fn parse(text: &str) -> Task {
    let (mut facts, mut labelled) = (Facts::default(), Vec::new());
    for fact in text
        .split('.')
        .map(str::trim)
        .filter(|fact| !fact.is_empty())
    {
        let words: Vec<_> = fact.trim_end_matches(')').split(['(', ',']).collect();
        match words[0] {
            "pos" | "neg" => labelled.push((words[0] == "pos", words[2..].to_vec())),
            relation => facts.add(relation, &words[1..]),
        }
    }
    labelled
        .iter()
        .flat_map(|it| &it.1)
        .for_each(|name| facts.add_constant(name));
    let db = facts.build();
    let elements = labelled
        .iter()
        .flat_map(|it| &it.1)
        .map(|name| db.constant(name).unwrap());
    let tuples = Tuples::new(labelled[0].1.len(), elements.collect());
    Task {
        examples: Examples::binary(tuples, |index| labelled[index].0),
        db,
    }
}

/// A few elements under one of several schemas, with each element or some pairs labelled.
pub(crate) fn random(rng: &mut Rng, most: u32) -> Task {
    let size = rng.u32(2..=most);
    let schemas: [&[usize]; 5] = [&[2], &[2], &[1, 2], &[2, 2], &[1, 2, 3]];
    let relations = schemas[rng.usize(..5)]
        .iter()
        .enumerate()
        .map(|(index, &arity)| {
            let (count, mirrored) = (
                rng.u32(..=size * 2 / arity.abs_diff(2).max(1) as u32),
                rng.bool(),
            );
            let mut tuples: Vec<Vec<u32>> = Vec::new();
            for _ in 0..if arity == 2 { count } else { count / 3 } {
                let tuple: Vec<_> = (0..arity).map(|_| rng.u32(..size)).collect();
                // A loop makes most tuples alike, so it is kept rare.
                if arity != 2 || tuple[0] != tuple[1] || rng.u8(..8) == 0 {
                    tuples.extend(mirrored.then(|| tuple.iter().rev().copied().collect()));
                    tuples.push(tuple);
                }
            }
            Relation::new(format!("r{index}"), Tuples::new(arity, tuples.concat()))
        });
    let db = Database::from_relations(size, relations.collect());
    let mut pairs: Vec<_> = (0..size * size).map(|at| [at / size, at % size]).collect();
    rng.shuffle(&mut pairs);
    pairs.truncate(6);
    let tuples = match rng.u8(..4) {
        0 => Tuples::new(2, pairs.concat()),
        _ => Tuples::new(1, (0..size).collect()),
    };
    Task {
        db,
        examples: Examples::binary(tuples, |_| rng.bool()),
    }
}

impl Task {
    pub(crate) fn board(&self, game: Game) -> Board {
        Board::new(&self.db, self.examples.tuples(), game, &Budget::default()).unwrap()
    }

    pub(crate) fn wrong(&self, predictions: &[Prediction]) -> Vec<usize> {
        let is_wrong = |&i: &usize| predictions[i].class != self.examples.labels()[i] as usize;
        (0..self.examples.len()).filter(is_wrong).collect()
    }

    pub(crate) fn accepts(&self, language: Language, claim: Claim) -> Result<(), String> {
        let certificate = Certificate::new(&self.db, &self.examples, language, vec![claim]);
        let report = certificate.verify(&self.db, &self.examples, &Budget::default());
        report
            .map(|report| assert_eq!(report.established.len(), 1))
            .map_err(|fault| fault.to_string())
    }

    /// The fewest errors. The checker must accept both bounds, and both classifiers must meet them.
    pub(crate) fn errors(&self, language: &str) -> usize {
        let (language, budget): (Language, _) = (language.parse().unwrap(), Budget::default());
        let (db, tuples) = (&self.db, self.examples.tuples());
        let about = format!(
            "{language}: {:?}, {:?}",
            relsep_core::Structure::of(db).facts().collect::<Vec<_>>(),
            self.examples
        );
        let board = self.board(Game::of(language).unwrap());
        let separation = board.separate(&self.examples, &budget).unwrap();
        let misclassified = separation.misclassified().to_vec();

        let clashes = separation.evidence(&budget).unwrap();
        assert_eq!(clashes.len(), misclassified.len());
        if !clashes.is_empty() {
            assert_eq!(
                self.accepts(language, Claim::Indistinguishable { clashes }),
                Ok(()),
                "{about}"
            );
        }

        let saved = serde_json::to_string(&separation.implicit(&budget).unwrap()).unwrap();
        let implicit: ImplicitClassifier = serde_json::from_str(&saved).unwrap();
        assert_eq!(
            self.wrong(&implicit.predict(db, tuples, &budget).unwrap()),
            misclassified,
            "{about}"
        );

        let separator = separation.separator(language, &budget).unwrap();
        let predictions = separator.predict(db, tuples, &budget).unwrap();
        assert_eq!(
            self.wrong(&predictions),
            misclassified,
            "{separator} in {about}"
        );
        let errors = misclassified.len();
        let claim = match separator {
            Separator::Queries(classifier) => Claim::Classifier {
                selected: classifier
                    .features()
                    .map(|it| it.query.evaluate(db, tuples).unwrap().count())
                    .collect(),
                points: predictions.iter().map(|it| &it.score).sum::<Weight>(),
                classifier,
                misclassified,
            },
            Separator::Formula(definition) => Claim::Formula {
                definition,
                misclassified,
            },
            Separator::Implicit(implicit) => panic!("{implicit} in {about}"),
        };
        assert_eq!(self.accepts(language, claim), Ok(()), "{about}");
        errors
    }
}

/// Two undirected cliques, with a positive in the first and a negative in the second.
pub(crate) fn cliques(first: usize, second: usize) -> Task {
    let clique = |(name, size): (char, usize)| {
        let pairs = (0..size * size).filter(move |at| at / size != at % size);
        pairs.map(move |at| format!("e({name}{},{name}{}).", at / size, at % size))
    };
    let facts: String = [('a', first), ('b', second)]
        .into_iter()
        .flat_map(clique)
        .collect();
    parse(&(facts + "pos(t(a0)). neg(t(b0))."))
}
