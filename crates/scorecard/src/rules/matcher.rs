//! The matches of a clause, by backtracking.

use relsep_core::{BitSet, Budget, Element, NULL, Relation, Stop, Tuples};

use super::clause::{Clause, Literal, Slot};
use super::world::World;

/// The steps between two looks at the budget.
const BATCH: u64 = 1 << 15;

pub(super) struct Matcher<'a> {
    world: &'a World<'a>,
    clause: &'a Clause,
    /// For each literal, the number of variables that have values before it.
    known: Vec<usize>,
    /// Where the parts end that share no variable but the head's.
    ends: Vec<usize>,
    values: Vec<Element>,
    budget: &'a Budget,
    steps: u64,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(world: &'a World<'a>, clause: &'a Clause, budget: &'a Budget) -> Self {
        let vars = Vec::from_iter(clause.literals.iter().map(Literal::vars));
        let mut known = vec![clause.arity];
        for (at, own) in vars.iter().enumerate() {
            known.push(own.iter().map(|var| var + 1).fold(known[at], usize::max));
        }
        let is_end = |&end: &usize| {
            let mut later = vars[end..].iter().flatten();
            !later.any(|var| (clause.arity..known[end]).contains(var))
        };
        Self {
            ends: (1..=vars.len()).filter(is_end).collect(),
            values: vec![NULL; clause.vars],
            steps: 200 * vars.len() as u64,
            world,
            clause,
            known,
            budget,
        }
    }

    /// Those of the `tuples` in `among` that the clause accepts.
    pub(super) fn accepted(mut self, tuples: &Tuples, among: &BitSet) -> Result<BitSet, Stop> {
        let mut accepted = BitSet::empty(tuples.len());
        for at in among.iter() {
            if self.accepts(tuples.get(at))? {
                accepted.insert(at);
            }
        }
        self.finish(accepted)
    }

    /// Whether it accepts none of them.
    pub(super) fn rejects(mut self, tuples: &Tuples, among: &BitSet) -> Result<bool, Stop> {
        for at in among.iter() {
            if self.accepts(tuples.get(at))? {
                return self.finish(false);
            }
        }
        self.finish(true)
    }

    /// Appends the values of the variables in up to `most` matches.
    pub(super) fn list(
        &mut self,
        tuple: &[Element],
        most: usize,
        cells: &mut Vec<Element>,
    ) -> Result<(), Stop> {
        self.values[..tuple.len()].copy_from_slice(tuple);
        let full = cells.len() + most * self.values.len();
        let mut note = |values: &[Element]| {
            cells.extend_from_slice(values);
            cells.len() >= full
        };
        (self.matches(0, self.clause.literals.len(), &mut note)).map(drop)
    }

    pub(super) fn finish<T>(self, result: T) -> Result<T, Stop> {
        self.budget.spend(self.steps).map(|()| result)
    }

    fn accepts(&mut self, tuple: &[Element]) -> Result<bool, Stop> {
        self.values[..tuple.len()].copy_from_slice(tuple);
        let mut start = 0;
        for part in 0..self.ends.len() {
            if !self.matches(start, self.ends[part], &mut |_| true)? {
                return Ok(false);
            }
            start = self.ends[part];
        }
        Ok(true)
    }

    /// Calls `found` with each match of the literals from `at` to `end` until it says true.
    fn matches(
        &mut self,
        at: usize,
        end: usize,
        found: &mut impl FnMut(&[Element]) -> bool,
    ) -> Result<bool, Stop> {
        self.steps += 8;
        if self.steps >= BATCH {
            self.budget.spend(std::mem::take(&mut self.steps))?;
        }
        if at == end {
            return Ok(found(&self.values));
        }
        let (world, values) = (self.world, &self.values);
        let holds = match self.clause.literals[at] {
            Literal::Holds(relation, ref args) if args.len() == 1 => {
                world.marks(values[args[0]]).contains(&(relation as u32))
            }
            Literal::Holds(relation, ref args) => {
                let (relation, known) = (world.relation(relation), self.known[at]);
                let given = args.iter().map(|&var| (var < known).then(|| values[var]));
                for &index in candidates(relation, given) {
                    self.steps += 2;
                    let (tuple, mut next) = (relation.tuples().get(index as usize), known);
                    let fits = args.iter().zip(tuple).all(|(&var, &element)| {
                        if var == next {
                            (self.values[var], next) = (element, next + 1);
                        }
                        self.values[var] == element
                    });
                    if fits && self.matches(at + 1, end, found)? {
                        return Ok(true);
                    }
                }
                false
            }
            Literal::Lacks(relation, ref slots) => {
                let given = slots.iter().map(|slot| match *slot {
                    Slot::Var(var) => Some(values[var]),
                    Slot::Constant(element) => Some(element),
                    Slot::Any => None,
                });
                let relation = world.relation(relation);
                let listed = candidates(relation, given.clone());
                self.steps += 2 * listed.len() as u64;
                !listed.iter().any(|&index| {
                    let mut pairs = given.clone().zip(relation.tuples().get(index as usize));
                    pairs.all(|(wanted, &element)| wanted.is_none_or(|it| it == element))
                })
            }
            Literal::Is(var, element) => values[var] == element,
            Literal::IsNot(var, element) => values[var] != element,
            Literal::AtLeast(var, cut) => world.db.number(values[var]) >= cut,
            Literal::Below(var, cut) => world.db.number(values[var]) < cut,
            Literal::Same(a, b) => values[a] == values[b],
            Literal::Compare(how, a, b) => {
                how.holds([values[a], values[b]], |element| world.db.number(element))
            }
        };
        Ok(holds && self.matches(at + 1, end, found)?)
    }
}

/// The tuples that have the rarest of the `given` elements.
#[inline]
fn candidates(relation: &Relation, given: impl Iterator<Item = Option<Element>>) -> &[u32] {
    let lists = given
        .enumerate()
        .filter_map(|(at, it)| Some(relation.matches(at, it?)));
    lists.min_by_key(|list| list.len()).unwrap_or_default()
}
