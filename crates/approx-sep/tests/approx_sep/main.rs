//! Separability against brute-force answers, with every classifier applied and every certificate
//! checked.

mod budgets;
mod cases;
mod evidence;
mod paper;
mod random;

use relsep_approx_sep::{Answer, Goal, Question, separate};
use relsep_certificate::{Certificate, Report};
use relsep_core::{Budget, Database, Examples, Verdict};

struct Task {
    db: Database,
    examples: Examples,
}

fn question(language: &str, dimension: Option<usize>, errors: usize, goal: Goal) -> Question {
    let mut question = Question::new(language.parse().unwrap());
    (question.dimension, question.errors, question.goal) = (dimension, errors, goal);
    (question.evidence, question.best_model) = (true, goal == Goal::FewestErrors);
    question
}

impl Task {
    fn new(facts: &str) -> Self {
        let data = relsep_io::parse_facts(facts).unwrap();
        Self {
            db: data.database().clone(),
            examples: data.examples().unwrap().clone(),
        }
    }

    fn ask(&self, question: &Question) -> (Answer, Report) {
        let (Self { db, examples }, budget) = (self, &Budget::default());
        let answer = separate(db, examples, question, budget).unwrap();
        assert_eq!(answer.stopped, None, "{question:?}");
        assert!(answer.separator.is_some() || answer.verdict != Verdict::Yes(()));
        if let Some(separator) = &answer.separator {
            let predictions = separator.predict(db, examples.tuples(), budget).unwrap();
            let wrong = (0..examples.len())
                .filter(|&i| predictions[i].class as u32 != examples.labels()[i]);
            assert_eq!(
                wrong.collect::<Vec<_>>(),
                answer.misclassified,
                "{question:?}"
            );
            let most = answer.dimension.upper.or(question.dimension);
            assert!(
                most.is_none_or(|most| separator.dimension() <= most),
                "{question:?}"
            );
        }
        let certificate = Certificate::new(db, examples, question.language, answer.claims.clone());
        let report = certificate.verify(db, examples, budget).unwrap();
        assert!(report.unchecked.is_empty());
        (answer, report)
    }

    fn separates(&self, language: &str, dimension: Option<usize>, errors: usize) -> bool {
        self.ask(&question(language, dimension, errors, Goal::Verdict))
            .0
            .verdict
            == Verdict::Yes(())
    }

    fn fewest_errors(&self, language: &str, dimension: Option<usize>) -> usize {
        let (answer, report) = self.ask(&question(language, dimension, 0, Goal::FewestErrors));
        assert!(report.unproved.is_empty() || dimension.is_some() || !language.starts_with("cq:"));
        assert_eq!(
            answer.verdict == Verdict::Yes(()),
            answer.misclassified.is_empty()
        );
        answer.errors.exact().unwrap()
    }

    fn fewest_features(&self, language: &str, errors: usize) -> Option<usize> {
        self.ask(&question(language, None, errors, Goal::FewestFeatures))
            .0
            .dimension
            .exact()
    }
}
