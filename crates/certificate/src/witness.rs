//! Claims about queries that fit: a classifier, an explanation, and that there is no small one.

use num_bigint::BigInt;
use relsep_core::{Classifier, Examples, Language, Query, Weight};

use crate::checker::Checker;
use crate::claim::integer;
use crate::evaluate::{Evaluator, Flat};
use crate::exhaust::filter;
use crate::fault::ensure;
use crate::{Claim, Fault};

impl Checker<'_> {
    pub(crate) fn classifier(
        &self,
        classifier: &Classifier,
        misclassified: &[usize],
        selected: &[usize],
        points: &Weight,
    ) -> Result<(), Fault> {
        ensure(
            classifier.classes() == self.examples.classes(),
            "the classifier has other classes",
        )?;
        let card = &classifier.scorecards()[0];
        let mut scores = vec![BigInt::ZERO; self.examples.len()];
        let mut counts = Vec::new();
        for feature in &card.features {
            let (members, weight) = (self.select(&feature.query)?, integer(&feature.weight));
            members
                .iter()
                .for_each(|&example| scores[example] += &weight);
            counts.push(members.len());
        }
        let threshold = integer(&card.threshold);
        let is_wrong =
            |&example: &usize| (scores[example] >= threshold) != self.is_positive(example);
        let wrong: Vec<usize> = (0..scores.len()).filter(is_wrong).collect();
        if let Some(&example) = wrong
            .iter()
            .find(|example| misclassified.binary_search(example).is_err())
        {
            return Err(Fault::Rejected(format!(
                "the classifier is wrong on {}",
                self.id(example)
            )));
        }
        ensure(
            wrong == misclassified,
            "the classifier's errors are not those listed",
        )?;
        ensure(
            counts == selected,
            "the features do not select as many examples as stated",
        )?;
        ensure(
            scores.iter().sum::<BigInt>() == integer(points),
            "the scores do not add up as stated",
        )
    }

    pub(crate) fn explanation(&self, query: &Query) -> Result<(), Fault> {
        let members = self.select(query)?;
        let is_wrong =
            |example: &usize| members.binary_search(example).is_ok() != self.is_positive(*example);
        match (0..self.examples.len()).find(is_wrong) {
            Some(example) => Err(Fault::Rejected(format!(
                "the query is wrong on {}",
                self.id(example)
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn no_explanation(&self, atoms: usize, examples: &[usize]) -> Result<(), Fault> {
        self.known(examples.iter().copied())?;
        ensure(
            self.language.is_conjunctive(),
            "only conjunctive queries are counted in atoms",
        )?;
        let positives = |among: &[usize]| {
            among
                .iter()
                .filter(|&&example| self.is_positive(example))
                .count()
        };
        let all = positives(examples);
        // Merging the positions that are equal in every positive keeps a query fitting.
        let (tuples, every) = (self.examples.tuples(), self.examples.positives());
        let may_merge = !matches!(self.language, Language::CqAtoms { .. });
        let is_equal = |a: usize, b: usize| {
            may_merge && every.iter().all(|i| tuples.get(i)[a] == tuples.get(i)[b])
        };
        let first = |at: usize| (0..at).find(|&before| is_equal(before, at)).unwrap_or(at);
        let head = (0..tuples.arity()).map(first).collect();
        self.exhaust(head, atoms, examples, &mut |query, selected| {
            if selected.len() == all && positives(selected) == all {
                let query = self.query(query);
                let fault = format!("this query fits the listed examples: {}", query.rule());
                ensure(!self.is_in_language(&query)?, fault)?;
            }
            Ok(positives(selected) == all)
        })
    }

    pub(crate) fn no_single_feature(
        &self,
        positives: &Claim,
        negatives: &Claim,
    ) -> Result<(), Fault> {
        let covers_language = |claim: &Claim| match (claim, self.language) {
            (Claim::NoExplanation { atoms, .. }, Language::CqAtoms { atoms: most, .. }) => {
                *atoms >= most
            }
            _ => matches!(claim, Claim::Forced { .. }),
        };
        ensure(
            covers_language(positives) && covers_language(negatives),
            "the evidence does not rule out every single feature",
        )?;
        // With one label the constant query fits one side, so constant classifiers are covered too.
        let swapped = Examples::binary(self.examples.tuples().clone(), |i| !self.is_positive(i));
        self.check(positives)?;
        Checker {
            examples: &swapped,
            ..*self
        }
        .check(negatives)
    }

    fn is_in_language(&self, query: &Query) -> Result<bool, Fault> {
        let flat = Flat::new(self.db, query, self.examples.tuples().arity())?;
        Ok(match self.language {
            Language::CqAtoms { atoms, occurrences } => {
                flat.head
                    .iter()
                    .enumerate()
                    .all(|(at, var)| !flat.head[..at].contains(var))
                    && flat.atoms.len() <= atoms
                    && occurrences.is_none_or(|most| flat.most_occurrences() <= most)
            }
            Language::Ghw(width) => self.has_width(&flat, width)?,
            Language::FoVariables(most) => flat.vars <= most,
            _ => true,
        })
    }

    /// The examples that `query` selects, if it is in the language.
    fn select(&self, query: &Query) -> Result<Vec<usize>, Fault> {
        ensure(
            query.atoms.len() <= Query::MAX_ATOMS,
            "a query has too many atoms",
        )?;
        ensure(
            self.is_in_language(query)?,
            format!("a query is not in {}", self.language),
        )?;
        let tuples = self.examples.tuples();
        let flat = Flat::new(self.db, query, tuples.arity())?;
        let evaluator = Evaluator::new(self.db, &flat, self.budget)?;
        let all: Vec<usize> = (0..tuples.len()).collect();
        Ok(filter(&all, |example| {
            evaluator.holds(tuples.get(example))
        })?)
    }
}
