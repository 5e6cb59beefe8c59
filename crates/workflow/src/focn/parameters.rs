//! The elements and numbers that make a given formula fit the examples.

use std::path::Path;

use relsep_core::Verdict;
use relsep_focn_learner::{self as learner, Unknown};
use relsep_io::{Options, Source};
use relsep_logic::{Comparison, Definition, Formula, Parameter, Predicates, Range, Term};
use relsep_model::{Model, Predictor};

use super::structure::{
    WORK, check_two_classes, name, spelled, timeless, warn_of_unknown_relations,
};
use crate::error::{Error, Result};
use crate::{Control, Inputs};

/// Whether any values of its parameters make a formula fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameters {
    /// The free variables beside the head.
    pub variables: Vec<(String, Range)>,
    /// A yes has their values.
    pub verdict: Verdict<Fitting, (), Unknown>,
    /// The number of examples.
    pub examples: usize,
    inputs: Inputs,
}

/// Values that make a formula fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitting {
    /// For each variable a number, a constant, or a row as `TABLE:ID`.
    pub values: Vec<String>,
    /// The formula with those values.
    pub model: Model,
}

/// Finds values for the free variables beside the `head`, which defaults to `x`, or `x1`, `x2`, ...
pub fn parameters(
    source: impl Into<Source>,
    task: &Options,
    formula: Formula,
    head: &[String],
    control: &Control,
) -> Result<Parameters> {
    let source = source.into();
    let data = control.load_classes(&source, task)?;
    let (db, examples) = (timeless(&data)?, data.examples()?);
    check_two_classes(examples)?;
    warn_of_unknown_relations(&formula, db, control);

    let mut variables = formula.free_variables()?;
    let head = checked_head(head, &variables, examples.tuples().arity()).map_err(Error::formula)?;
    variables.retain(|(name, _)| !head.contains(name));
    let (predicates, budget) = (Predicates::default(), control.search(WORK));
    let verdict =
        match learner::find_parameters(db, examples, &formula, &head, &predicates, &budget) {
            Ok(None) => Verdict::No(()),
            Err(learner::Error::Unknown(unknown)) => Verdict::Unknown(unknown),
            Err(error) => return Err(error.into()),
            Ok(Some(found)) => {
                let classes = [0, 1].map(|class| examples.classes()[class].clone());
                let (mut definition, mut values) =
                    (Definition::new(classes, head, formula), Vec::new());
                for ((variable, range), value) in variables.iter().zip(found) {
                    values.push(spelled(db, *range, value));
                    if *range == Range::Elements {
                        let (table, id) = name(db, value);
                        (definition.parameters).push(Parameter::new(variable, table, id));
                    } else {
                        definition.formula = with_number(definition.formula, variable, value);
                    }
                }
                let model = Model::new(db.schema(), Predictor::Formula(definition));
                Verdict::Yes(Fitting { values, model })
            }
        };
    Ok(Parameters {
        variables,
        verdict,
        examples: examples.len(),
        inputs: Inputs::new(source, task),
    })
}

impl Parameters {
    /// Saves the model, and says whether there was one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<bool> {
        let Verdict::Yes(fitting) = &self.verdict else {
            return Ok(false);
        };
        self.inputs.save(path.as_ref(), Some(&fitting.model))
    }
}

fn with_number(formula: Formula, variable: &str, value: u32) -> Formula {
    let (name, number) = (Term::Variable(variable.into()), Term::Integer(value.into()));
    let is = Formula::Compare(name, Comparison::Equal, number);
    Formula::exists(vec![variable.into()], Formula::all([is, formula]))
}

fn checked_head(
    given: &[String],
    free: &[(String, Range)],
    arity: usize,
) -> Result<Vec<String>, String> {
    let is_free = |name: &String| free.contains(&(name.clone(), Range::Elements));
    let mut head: Vec<String> = given.iter().map(|name| name.trim().into()).collect();
    if head.is_empty() {
        head = Definition::variables('x', arity);
        if arity == 1 && !is_free(&head[0]) && is_free(&"x1".into()) {
            head[0] = "x1".into();
        }
        if free.iter().any(|(_, range)| *range == Range::Elements) && !head.iter().all(is_free) {
            return Err(format!(
                "the formula does not use {} for the examples; name their variables with --head",
                head.join(",")
            ));
        }
    }
    if head.len() != arity {
        let plural = if arity == 1 { "" } else { "s" };
        return Err(format!(
            "--head needs {arity} variable{plural}, one for each position of an example"
        ));
    }
    for (at, name) in head.iter().enumerate() {
        if head[..at].contains(name) {
            return Err(format!("--head has {name} twice"));
        } else if free.contains(&(name.clone(), Range::Numbers)) {
            return Err(format!(
                "{name} stands for a number, and an example is made of elements"
            ));
        }
    }
    Ok(head)
}
