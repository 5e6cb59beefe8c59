//! A formula as a classifier.

use std::fmt;

use relsep_core::{Budget, Database, Element, Prediction, Tuples};
use serde::{Deserialize, Serialize};

use crate::{Error, Evaluator, Formula, Predicates};

/// A classifier that accepts the tuples of which a formula is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Definition {
    /// The class of the rejected tuples, then that of the accepted ones.
    pub classes: [String; 2],
    /// The variable for each position of a tuple.
    pub head: Vec<String>,
    /// The formula.
    pub formula: Formula,
    /// The elements that its other free variables stand for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
}

/// A variable that stands for one element, in any database that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The variable.
    pub variable: String,
    /// The table of the element; empty for a constant of a fact.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub table: String,
    /// Its id.
    pub id: String,
}

impl Parameter {
    /// The parameter that lets `variable` stand for the row `id` of `table`.
    pub fn new(
        variable: impl Into<String>,
        table: impl Into<String>,
        id: impl Into<String>,
    ) -> Self {
        Self {
            variable: variable.into(),
            table: table.into(),
            id: id.into(),
        }
    }

    /// The element in `db`.
    pub fn find(&self, db: &Database) -> Result<Element, Error> {
        let sort = db.sort(&self.table);
        let found = sort.and_then(|sort| sort.elements().find(|&e| sort.id(e) == self.id));
        let missing = || {
            format!(
                "the data lacks {}, the parameter {}",
                self.id, self.variable
            )
        };
        found.ok_or_else(|| Error::Formula(missing()))
    }
}

/// `q(x) := φ`.
impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "q({}) := ", self.head.join(","))?;
        self.formula.fmt(f)
    }
}

impl Definition {
    /// The classifier for `formula`, without parameters.
    pub fn new(classes: [String; 2], head: Vec<String>, formula: Formula) -> Self {
        let parameters = Vec::new();
        Self {
            classes,
            head,
            formula,
            parameters,
        }
    }

    /// The usual names for `count` variables: `x`, or `x1`, `x2` and so on.
    pub fn variables(letter: char, count: usize) -> Vec<String> {
        match count {
            1 => vec![letter.into()],
            _ => (1..=count).map(|i| format!("{letter}{i}")).collect(),
        }
    }

    /// The prediction for each of the `tuples`. The score is 1 if the formula is true, or else 0.
    pub fn predict(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        if tuples.arity() != self.head.len() {
            let (wanted, got) = (self.head.len(), tuples.arity());
            let cause = format!("the formula classifies tuples of length {wanted}, not {got}");
            return Err(Error::Formula(cause));
        }
        let fixed = self.parameters.iter().map(|parameter| parameter.find(db));
        let fixed = fixed.collect::<Result<Vec<_>, _>>()?;
        let names = self.parameters.iter().map(|parameter| &parameter.variable);
        let given: Vec<_> = self.head.iter().chain(names).collect();
        let predicates = Predicates::default();
        let mut evaluator = Evaluator::new(&self.formula, &given, db, &predicates, budget)?;
        let predict = |tuple: &[Element]| {
            let accepted = evaluator.holds(&[tuple, &fixed].concat())?;
            Ok(Prediction::new(accepted.into(), i64::from(accepted).into()))
        };
        tuples.iter().map(predict).collect()
    }
}
