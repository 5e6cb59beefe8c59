//! Small tasks, and the checks that every hypothesis must pass.

use fastrand::Rng;
use relsep_core::{
    Budget, Database, Examples, Facts, InMemory, Prediction, Relation, Symbol, Tuples, Verdict,
};
use relsep_focn_learner::{Hypothesis, Learned, Options, learn};

pub(crate) struct Task {
    pub(crate) db: Database,
    pub(crate) examples: Examples,
}

pub(crate) fn parse(text: &str) -> Task {
    let data = relsep_io::parse_facts(text).unwrap();
    let mut db = data.database().clone();
    if !text.contains("entity(") {
        let mut facts = Facts::default();
        (0..db.size() as u32).for_each(|element| facts.add_constant(&db.id(&[element])));
        let stated = db
            .relations()
            .iter()
            .filter(|relation| relation.name() != "entity");
        db = facts.build().with_relations(stated.cloned());
    }
    Task {
        db,
        examples: data.examples().unwrap().clone(),
    }
}

/// Paths and cycles over `E`, with a few chords and a few marks `P`. No degree is above 4.
pub(crate) fn sparse(rng: &mut Rng, size: u32) -> Database {
    let (mut edges, mut start, mirrored) = (Vec::new(), 0, rng.bool());
    for element in 0..size {
        if element + 1 < size && rng.u8(..8) > 0 {
            edges.push([element, element + 1]);
        } else {
            edges.extend(rng.bool().then_some([element, start]));
            start = element + 1;
        }
    }
    edges.extend((0..rng.u32(..3)).map(|_| [rng.u32(..size), rng.u32(..size)]));
    if mirrored {
        edges.extend(edges.clone().iter().map(|&[a, b]| [b, a]));
    }
    let marks = (0..rng.u32(..4)).map(|_| rng.u32(..size)).collect();
    let relations = [
        ("E", Tuples::new(2, edges.concat())),
        ("P", Tuples::new(1, marks)),
    ];
    Database::from_relations(
        size,
        relations
            .map(|(name, tuples)| Relation::new(name, tuples))
            .into(),
    )
}

pub(crate) fn options(radius: impl Into<Option<usize>>, parameters: usize) -> Options {
    let mut options = Options::default();
    (options.radius, options.parameters) = (radius.into(), parameters);
    options
}

impl Task {
    pub(crate) fn access(&self) -> InMemory {
        InMemory::new(&self.db, Symbol::all(&self.db)).unwrap()
    }

    pub(crate) fn learn(&self, options: &Options) -> Learned {
        learn(
            &mut self.access(),
            &self.examples,
            options,
            &Budget::default(),
        )
        .unwrap()
    }

    /// The hypothesis with its number of errors, after [`check`](Self::check).
    pub(crate) fn fit(&self, options: &Options) -> Option<(Hypothesis, usize)> {
        let learned = self.learn(options);
        match learned.verdict {
            Verdict::Yes(hypothesis) => {
                self.check(&hypothesis, &learned.misclassified);
                Some((hypothesis, learned.misclassified.len()))
            }
            Verdict::No(_) => None,
            Verdict::Unknown(unknown) => panic!("{unknown}"),
        }
    }

    /// Once saved, and once printed as a formula, the hypothesis must make just these errors.
    pub(crate) fn check(&self, hypothesis: &Hypothesis, misclassified: &[usize]) {
        let (tuples, budget) = (self.examples.tuples(), Budget::default());
        let wrong = |predictions: Vec<Prediction>| {
            Vec::from_iter(
                (0..tuples.len())
                    .filter(|&i| predictions[i].class != self.examples.labels()[i] as usize),
            )
        };
        let saved = serde_json::to_string(hypothesis).unwrap();
        let hypothesis: Hypothesis = serde_json::from_str(&saved).unwrap();
        assert_eq!(
            wrong(
                hypothesis
                    .predict(&mut self.access(), tuples, &budget)
                    .unwrap()
            ),
            misclassified
        );
        let mut definition = hypothesis.definition(usize::MAX).unwrap();
        definition.formula = definition.formula.to_string().parse().unwrap();
        let predictions = definition.predict(&self.db, tuples, &budget).unwrap();
        assert_eq!(wrong(predictions), misclassified, "{}", definition.formula);
    }
}
