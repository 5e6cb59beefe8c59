//! One rule as an index nested-loop join.

use std::collections::BTreeMap;

use super::rule::{Goal, Operator, Predicate, Rule, Term};
use crate::{Budget, Database, Element, NULL, Relation, Stop};

/// The steps between two looks at the budget.
const BATCH: u64 = 1 << 14;

/// The facts of one predicate, in disjoint batches. Each has its own indexes, so those of the old
/// facts are not built again in each round.
pub(super) type Batches<'a> = &'a [Relation];

/// A rule whose variables and constants are numbered registers.
pub(super) struct Plan<'a> {
    steps: Vec<Step<'a>>,
    head: Vec<usize>,
    /// From this step on the head has its values, so one match is enough.
    settled: usize,
    /// The constants, and nothing yet for the variables.
    registers: Vec<Element>,
}

enum Step<'a> {
    /// The index of the goal in its rule, unless it is negated.
    Scan(Predicate<'a>, Option<usize>, Vec<Slot>),
    Not(Vec<Step<'a>>),
    Copy {
        from: usize,
        to: usize,
    },
    Compare(usize, Operator, usize),
    Integer(usize),
}

#[derive(Clone, Copy)]
enum Slot {
    /// It has its value before the scan, so an index can serve it.
    Given(usize),
    Set(usize),
    /// An earlier argument of the same call sets it.
    Repeated(usize),
}

struct Compiler<'a> {
    db: &'a Database,
    registers: Vec<Element>,
    bound: BTreeMap<&'a str, usize>,
}

impl<'a> Plan<'a> {
    /// `body` is the rule's, [in order](Rule::starting_with).
    pub(super) fn new(db: &'a Database, rule: &'a Rule, body: &'a [(usize, Goal)]) -> Self {
        let (registers, bound) = (Vec::new(), BTreeMap::new());
        let mut compiler = Compiler {
            db,
            registers,
            bound,
        };
        let (mut steps, mut settled) = (Vec::new(), 0);
        for (index, goal) in body {
            let mut head = rule.head.arguments.iter().filter_map(Term::variable);
            settled += usize::from(head.any(|name| !compiler.bound.contains_key(name)));
            steps.push(compiler.step(goal, Some(*index)));
        }
        let head = rule.head.arguments.iter();
        Self {
            head: head.map(|term| compiler.register(term).0).collect(),
            registers: compiler.registers,
            steps,
            settled,
        }
    }

    /// Calls `derive` with each head, perhaps more than once. `facts` gives what a goal may match.
    pub(super) fn run<'f>(
        &self,
        db: &Database,
        facts: &dyn Fn(Predicate<'_>, Option<usize>) -> Batches<'f>,
        derive: &mut dyn FnMut(&[Element]) -> Result<(), Stop>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut run = Run {
            db,
            facts,
            budget,
            registers: self.registers.clone(),
            steps: 20,
        };
        let (finding, checking) = self.steps.split_at(self.settled);
        let mut tuple = Vec::new();
        run.matches(finding, &mut |run| {
            if run.exists(checking)? {
                tuple.clear();
                tuple.extend(self.head.iter().map(|&at| run.registers[at]));
                run.steps += 20;
                derive(&tuple)?;
            }
            Ok(false)
        })?;
        budget.spend(run.steps)
    }
}

impl<'a> Compiler<'a> {
    /// The register of a term, and whether it has a value yet. From now on it has.
    fn register(&mut self, term: &'a Term) -> (usize, bool) {
        let fresh = self.registers.len();
        let value = match term {
            Term::Constant(name) => self.db.constant(name),
            Term::Variable(name) => match *self.bound.entry(name).or_insert(fresh) {
                known if known != fresh => return (known, true),
                _ => None,
            },
            Term::Any => None,
        };
        self.registers.push(value.unwrap_or(NULL));
        (fresh, matches!(term, Term::Constant(_)))
    }

    fn step(&mut self, goal: &'a Goal, index: Option<usize>) -> Step<'a> {
        match goal {
            Goal::Holds(call) => {
                let first = self.registers.len();
                let slot = |term: &'a Term| match self.register(term) {
                    (at, false) => Slot::Set(at),
                    (at, true) if at >= first && term.variable().is_some() => Slot::Repeated(at),
                    (at, true) => Slot::Given(at),
                };
                let slots = call.arguments.iter().map(slot).collect();
                Step::Scan(call.predicate(), index, slots)
            }
            Goal::Not(goals) => {
                let outer = self.bound.clone();
                let steps = goals.iter().map(|goal| self.step(goal, None)).collect();
                self.bound = outer;
                Step::Not(steps)
            }
            Goal::Compare(left, operator, right) => {
                match (self.register(left), self.register(right)) {
                    ((to, false), (from, _)) | ((from, _), (to, false)) => Step::Copy { from, to },
                    ((left, _), (right, _)) => Step::Compare(left, *operator, right),
                }
            }
            Goal::Integer(term) => Step::Integer(self.register(term).0),
        }
    }
}

struct Run<'r, 'f> {
    db: &'r Database,
    facts: &'r dyn Fn(Predicate<'_>, Option<usize>) -> Batches<'f>,
    budget: &'r Budget,
    registers: Vec<Element>,
    steps: u64,
}

impl Run<'_, '_> {
    fn exists(&mut self, steps: &[Step<'_>]) -> Result<bool, Stop> {
        self.matches(steps, &mut |_| Ok(true))
    }

    /// Calls `found` with each match of the steps until it says true, and tells whether it did.
    fn matches(
        &mut self,
        steps: &[Step<'_>],
        found: &mut dyn FnMut(&mut Self) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let Some((step, rest)) = steps.split_first() else {
            return found(self);
        };
        let holds = match *step {
            Step::Scan(predicate, index, ref slots) => {
                for batch in (self.facts)(predicate, index) {
                    if self.scan(batch, slots, rest, found)? {
                        return Ok(true);
                    }
                }
                false
            }
            Step::Not(ref inner) => !self.exists(inner)?,
            Step::Copy { from, to } => {
                self.registers[to] = self.registers[from];
                true
            }
            Step::Compare(left, Operator::Same, right) => {
                self.registers[left] == self.registers[right]
            }
            Step::Compare(left, operator, right) => {
                let [left, right] = [left, right].map(|at| self.db.number(self.registers[at]));
                operator.holds(left, right)
            }
            Step::Integer(at) => {
                let element = self.registers[at];
                !self.db.number(element).is_nan()
                    && !self.db.id(&[element]).contains(['.', 'e', 'E'])
            }
        };
        Ok(holds && self.matches(rest, found)?)
    }

    fn scan(
        &mut self,
        batch: &Relation,
        slots: &[Slot],
        rest: &[Step<'_>],
        found: &mut dyn FnMut(&mut Self) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let lookup = |(position, slot): (usize, &Slot)| match *slot {
            Slot::Given(at) => Some(batch.matches(position, self.registers[at])),
            _ => None,
        };
        let lists = slots.iter().enumerate().filter_map(lookup);
        let listed = lists.min_by_key(|list| list.len());
        self.steps += 8;
        for at in 0..listed.map_or(batch.tuples().len(), <[u32]>::len) {
            self.steps += 2;
            if self.steps >= BATCH {
                self.budget.spend(std::mem::take(&mut self.steps))?;
            }
            let tuple = (batch.tuples()).get(listed.map_or(at, |list| list[at] as usize));
            let fits = slots.iter().zip(tuple).all(|(slot, &element)| match *slot {
                Slot::Given(at) | Slot::Repeated(at) => self.registers[at] == element,
                Slot::Set(at) => {
                    self.registers[at] = element;
                    true
                }
            });
            if fits && self.matches(rest, found)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
