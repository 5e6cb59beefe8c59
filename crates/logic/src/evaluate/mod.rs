//! The evaluator. A quantified variable takes its values from an index wherever an atom guards it.

mod compile;
mod number;
mod plan;
mod run;
mod tree;

use std::ops::ControlFlow;

use relsep_core::{Budget, Database};

use crate::sorts::Variables;
use crate::{Error, Formula, Predicates, Range};
use compile::Compiler;
use run::Machine;
use tree::{Block, Slot};

/// A formula made ready to be asked about one database. A relation that the database lacks is empty.
///
/// A value is an [`Element`](relsep_core::Element), or the number itself for a number variable.
pub struct Evaluator<'a> {
    /// The slot and range of each given variable, unless the formula does not use it.
    given: Vec<Option<(Slot, Range)>>,
    /// The other free variables.
    sought: Vec<Slot>,
    block: Box<Block<'a>>,
    machine: Machine<'a>,
}

impl<'a> Evaluator<'a> {
    /// Prepares `formula` for calls that give values to the variables in `given`, in that order.
    pub fn new(
        formula: &Formula,
        given: &[impl AsRef<str>],
        db: &'a Database,
        predicates: &Predicates,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let variables = Variables::of(formula).map_err(|(_, error)| error)?;
        let mut sought = variables.free.clone();
        let mut take = |name: &str| {
            let at = sought.iter().position(|&s| variables.names[s] == name)?;
            let slot = sought.remove(at);
            Some((slot, variables.range(slot)))
        };
        let given = given.iter().map(|name| take(name.as_ref())).collect();
        let mut compiler = Compiler::new(db, predicates, &variables);
        let body = compiler.node(formula, true)?;
        let block = compiler.block(0, sought.clone(), body);
        Ok(Self {
            given,
            sought,
            block,
            machine: Machine::new(db.size(), variables.names.len(), budget),
        })
    }

    /// Whether the formula is true of `values`, for some values of its other free variables.
    pub fn holds(&mut self, values: &[u32]) -> Result<bool, Error> {
        let mut found = false;
        self.answers(values, |_| {
            found = true;
            ControlFlow::Break(())
        })?;
        Ok(found)
    }

    /// Visits each way to make the formula true of `values`, as the values of its other free
    /// variables in the order of [`Formula::free_variables`].
    pub fn answers(
        &mut self,
        values: &[u32],
        mut visit: impl FnMut(&[u32]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if values.len() != self.given.len() {
            let (wanted, got) = (self.given.len(), values.len());
            let cause = format!("the formula is about {wanted} values at a time, not {got}");
            return Err(Error::Formula(cause));
        }
        for (given, &value) in self.given.iter().zip(values) {
            match *given {
                Some((_, Range::Elements)) if value as usize >= self.machine.size => {
                    let cause = format!("the database has no element {value}");
                    return Err(Error::Formula(cause));
                }
                Some((slot, _)) => self.machine.values[slot] = value,
                None => {}
            }
        }
        let mut answer = Vec::new();
        self.machine.search(&self.block, &mut |machine| {
            answer.clear();
            answer.extend(self.sought.iter().map(|&slot| machine.values[slot]));
            Ok(visit(&answer).is_continue())
        })?;
        self.machine.settle()
    }
}
