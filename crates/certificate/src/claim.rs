//! What a certificate can claim. Examples go by their index, and elements by their number.

use num_bigint::BigInt;
use relsep_core::{Clash, Classifier, Element, Query, Var, Weight};
use relsep_logic::Definition;
use serde::{Deserialize, Serialize};

/// One statement about the data, with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Claim {
    /// This classifier is in the language and is right on all other examples than these.
    Classifier {
        /// The features and their weights.
        classifier: Classifier,
        /// The examples that it gets wrong, rising.
        misclassified: Vec<usize>,
        /// The number of examples that each feature selects.
        selected: Vec<usize>,
        /// The sum of the scores of all examples.
        points: Weight,
    },
    /// Every linear classifier over `cq:M` or `cq:M:P` makes at least this many errors.
    Balanced {
        /// Disjoint groups, within each of which no query tells the examples apart.
        groups: Vec<Vec<usize>>,
        /// Sets in which each query selects as much positive weight as negative weight.
        /// Every classifier is wrong on a member of each.
        sets: Vec<Vec<Share>>,
        /// The errors that those force.
        errors: usize,
    },
    /// This query is in the language, and selects every positive example and no negative one.
    Explanation {
        /// The query.
        query: Query,
    },
    /// No query of the language with at most this many atoms fits these examples.
    NoExplanation {
        /// The most atoms.
        atoms: usize,
        /// Examples of both labels.
        examples: Vec<usize>,
    },
    /// One feature is too few, as no query selects exactly the examples of either label.
    NoSingleFeature {
        /// That no query selects just the positives: `NoExplanation` for the whole language, or `Forced`.
        positives: Box<Self>,
        /// The same, with the labels swapped.
        negatives: Box<Self>,
    },
    /// Every query that selects certain positive examples selects this negative one.
    Forced {
        /// The product of the positives, a factor at a time. With none it is one element of which
        /// everything holds.
        folds: Vec<Fold>,
        /// The negative example.
        negative: usize,
        /// The value of each variable of the last query under a homomorphism to the negative.
        /// For `ghw:K` there may be none, and the checker plays the cover game.
        image: Option<Vec<Element>>,
    },
    /// No query of the language tells the two examples of any of these disjoint pairs apart, so
    /// every classifier makes an error on each pair.
    Indistinguishable {
        /// The pairs, with Duplicator's strategies.
        clashes: Vec<Clash>,
    },
    /// This formula is in the language and is right on all other examples than these. For `efo+` it
    /// may also be a classifier of the shape `A and not (B and not ...)`, or its negation.
    Formula {
        /// The formula.
        definition: Definition,
        /// The examples that it gets wrong, rising.
        misclassified: Vec<usize>,
    },
    /// A statement that rests on a search for which there is no short proof.
    Unproved {
        /// The statement, in words.
        statement: String,
    },
}

impl Claim {
    /// The claim that `classifier` is wrong on `misclassified` alone, where its features select
    /// these numbers of examples.
    pub fn classifier(
        classifier: Classifier,
        misclassified: Vec<usize>,
        selected: Vec<usize>,
    ) -> Self {
        let points = classifier
            .features()
            .zip(&selected)
            .map(|(feature, &count)| integer(&feature.weight) * count);
        let points = points.sum::<BigInt>().to_string().parse();
        Self::Classifier {
            points: points.expect("an integer is a weight"),
            classifier,
            misclassified,
            selected,
        }
    }
}

/// A member of a balanced set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    /// The example.
    pub example: usize,
    /// Its weight, which is positive.
    pub weight: Weight,
}

/// The product of the query so far with one more positive example, folded into a smaller query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    /// The example.
    pub positive: usize,
    /// The query that the product maps into.
    pub query: Query,
    /// The homomorphism: a variable of the query before (0 at first), an element, and their image.
    pub map: Vec<(Var, Element, Var)>,
}

pub(crate) fn integer(weight: &Weight) -> BigInt {
    weight
        .to_string()
        .parse()
        .expect("a weight prints as an integer")
}
