//! The values that make a formula true.

use std::ops::ControlFlow;

use relsep_core::Database;
use relsep_io::{Dataset, Options, Source};
use relsep_logic::{Evaluator, Formula, Parameter, Predicates, Range};

use super::structure::{spelled, timeless, warn_of_unknown_relations};
use crate::Control;
use crate::error::{Error, Result};

/// The most values in all answers together, which are held in order to be sorted.
const MAX_VALUES: usize = 1 << 25;

/// The answers to a formula.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answers {
    /// The formula.
    pub formula: Formula,
    /// Its binding rank and width.
    pub rank_and_width: (usize, usize),
    /// The free variables that were not set. A sentence has none.
    pub variables: Vec<(String, Range)>,
    /// Whether there is any answer.
    pub holds: bool,
    values: Vec<u32>,
    data: Dataset,
}

impl Answers {
    /// The value of each variable in each answer, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Vec<String>> {
        let mut answers = Vec::from_iter(self.values.chunks(self.variables.len().max(1)));
        answers.sort_unstable();
        answers.into_iter().map(|answer| {
            let values = self.variables.iter().zip(answer);
            (values.map(|((_, range), &value)| spelled(self.data.database(), *range, value)))
                .collect()
        })
    }
}

/// Evaluates a formula. `set` gives free variables a value: a number, a constant, or `TABLE:ID`.
pub fn eval(
    source: impl Into<Source>,
    task: &Options,
    formula: Formula,
    set: &[(&str, &str)],
    control: &Control,
) -> Result<Answers> {
    let data = control.load(&source.into(), task)?;
    let db = timeless(&data)?;
    warn_of_unknown_relations(&formula, db, control);
    let (mut free, mut given, mut start) = (formula.free_variables()?, Vec::new(), Vec::new());
    for (variable, value) in set {
        let at = free.iter().position(|(name, _)| name == variable.trim());
        let unknown = || Error::formula(format!("{variable} is no free variable, or is set twice"));
        let (variable, range) = free.remove(at.ok_or_else(unknown)?);
        start.push(value_of(db, range, value.trim())?);
        given.push(variable);
    }
    let (mut values, mut holds) = (Vec::new(), false);
    let collect = |answer: &[u32]| {
        values.extend_from_slice(answer);
        holds = true;
        match values.len() > MAX_VALUES {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    Evaluator::new(
        &formula,
        &given,
        db,
        &Predicates::default(),
        control.budget(),
    )?
    .answers(&start, collect)?;
    if values.len() > MAX_VALUES {
        return Err(Error::formula(format!(
            "the answers have more than {MAX_VALUES} values, which is the limit; quantify or --set a variable"
        )));
    }
    Ok(Answers {
        rank_and_width: formula.rank_and_width()?,
        formula,
        variables: free,
        holds,
        values,
        data,
    })
}

fn value_of(db: &Database, range: Range, text: &str) -> Result<u32> {
    if range == Range::Numbers {
        let cause = |_| format!("{text:?} is not a whole number from 0 to {}", u32::MAX);
        return text.parse().map_err(cause).map_err(Error::formula);
    }
    let rows = (text.match_indices(':')).map(|(at, _)| (&text[..at], &text[at + 1..]));
    let found = (rows.chain([("", text)]))
        .find_map(|(table, id)| Parameter::new("", table, id).find(db).ok());
    let hint = match db.schema().is_facts() {
        true => "",
        false => "; write a row as TABLE:ID",
    };
    found.ok_or_else(|| Error::formula(format!("the data has no element {text:?}{hint}")))
}
