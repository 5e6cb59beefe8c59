//! Running a planned formula.

use hashbrown::HashMap;
use relsep_core::Budget;

use super::number::Number;
use super::tree::{Block, Guard, Node, Step, Value};
use crate::{Aggregator, Comparison, Error, Range};

/// The most results that are remembered at a time.
const MAX_REMEMBERED: usize = 1 << 21;

pub(super) struct Machine<'a> {
    pub(super) size: usize,
    pub(super) values: Vec<u32>,
    /// The results of blocks with at most two free variables, by block and their values.
    remembered: HashMap<(usize, [u32; 2]), Option<Number>>,
    tuple: Vec<u32>,
    budget: &'a Budget,
    steps: u64,
}

/// The values left to try for one variable.
enum Choices {
    Listed(std::vec::IntoIter<u32>),
    Counted(std::ops::Range<u32>),
}

/// Called with each solution in place. It returns whether to go on.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>) -> Result<bool, Error>;

impl<'a> Machine<'a> {
    pub(super) fn new(size: usize, slots: usize, budget: &'a Budget) -> Self {
        Self {
            size,
            values: vec![0; slots],
            remembered: HashMap::new(),
            tuple: Vec::new(),
            budget,
            steps: 0,
        }
    }

    pub(super) fn settle(&mut self) -> Result<(), Error> {
        Ok(self.budget.spend(std::mem::take(&mut self.steps))?)
    }

    fn all<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n Node<'n>>,
        wanted: bool,
    ) -> Result<bool, Error> {
        for node in nodes {
            if self.holds(node)? != wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&mut self, node: &Node) -> Result<bool, Error> {
        self.steps += 1;
        Ok(match node {
            Node::Relation(relation, args) => relation.contains(self.gather(args)),
            Node::Equal(a, b) => self.values[*a] == self.values[*b],
            Node::Distinct(args) => {
                self.gather(args).sort_unstable();
                self.tuple.is_sorted_by(|a, b| a < b)
            }
            Node::Compare(a, comparison, b) => {
                let sides = self.value(a)?.zip(self.value(b)?);
                sides.is_some_and(|(a, b)| a.is(*comparison, b))
            }
            Node::Predicate(test, terms) => {
                let whole = |term| Ok(self.value(term)?.and_then(Number::whole));
                let numbers: Result<Option<Vec<_>>, Error> = terms.iter().map(whole).collect();
                numbers?.is_some_and(|numbers| test(&numbers))
            }
            Node::Not(inner) => !self.holds(inner)?,
            Node::All(parts) => self.all(parts.iter(), true)?,
            Node::Any(parts) => !self.all(parts.iter(), false)?,
            Node::Iff(parts) => self.holds(&parts[0])? == self.holds(&parts[1])?,
            Node::Exists(block) => {
                let witness = self.remember(block, |machine| {
                    let exhausted = machine.search(block, &mut |_| Ok(false))?;
                    Ok((!exhausted).then_some(Number::Whole(1)))
                });
                witness?.is_some()
            }
        })
    }

    fn gather(&mut self, slots: &[usize]) -> &mut [u32] {
        self.tuple.clear();
        self.tuple
            .extend(slots.iter().map(|&slot| self.values[slot]));
        &mut self.tuple
    }

    fn value(&mut self, value: &Value) -> Result<Option<Number>, Error> {
        self.steps += 1;
        let (parts, mut total, combine): (_, _, fn(_, _) -> _) = match value {
            Value::Constant(number) => return Ok(Some(*number)),
            Value::Variable(slot) => return Ok(Some(Number::Whole(self.values[*slot].into()))),
            Value::Attribute(sort, values, slot) => {
                let row = sort.row(self.values[*slot]);
                return Ok(row.and_then(|row| Number::read(values.number(row))));
            }
            Value::Count(block) => {
                let one = Value::Constant(Number::Whole(1));
                return self.remember(block, |it| it.aggregate(Aggregator::Sum, &one, block));
            }
            Value::Aggregate(aggregator, term, block) => {
                return self.remember(block, |it| it.aggregate(*aggregator, term, block));
            }
            Value::Sum(parts) => (parts, Number::Whole(0), Number::plus),
            Value::Product(parts) => (parts, Number::Whole(1), Number::times),
        };
        for part in parts {
            let Some(number) = self.value(part)? else {
                return Ok(None);
            };
            total = combine(total, number)?;
        }
        Ok(Some(total))
    }

    fn aggregate(
        &mut self,
        aggregator: Aggregator,
        term: &Value,
        block: &Block,
    ) -> Result<Option<Number>, Error> {
        let (mut total, mut count) = (None::<Number>, 0u64);
        self.search(block, &mut |machine| {
            if let Some(number) = machine.value(term)? {
                count += 1;
                total = Some(match (total, aggregator) {
                    (Some(sum), Aggregator::Sum | Aggregator::Mean) => sum.plus(number)?,
                    (Some(min), Aggregator::Min) if min.is(Comparison::Less, number) => min,
                    (Some(max), Aggregator::Max) if max.is(Comparison::Greater, number) => max,
                    _ => number,
                });
            }
            Ok(true)
        })?;
        Ok(match aggregator {
            Aggregator::Sum => total.or(Some(Number::Whole(0))),
            Aggregator::Mean => total.map(|sum| Number::Real(sum.real() / count as f64)),
            Aggregator::Min | Aggregator::Max => total,
        })
    }

    fn remember(
        &mut self,
        block: &Block,
        work_out: impl FnOnce(&mut Self) -> Result<Option<Number>, Error>,
    ) -> Result<Option<Number>, Error> {
        /// A result that took fewer steps is quicker to work out again.
        const WORTHWHILE: u64 = 16;
        if block.free.len() > 2 {
            return work_out(self);
        }
        let value = |at: usize| block.free.get(at).map_or(0, |&slot| self.values[slot]);
        let key = (block.id, [value(0), value(1)]);
        if let Some(&known) = self.remembered.get(&key) {
            return Ok(known);
        }
        let before = self.steps;
        let result = work_out(self)?;
        if !(before..before + WORTHWHILE).contains(&self.steps) {
            if self.remembered.len() >= MAX_REMEMBERED {
                self.remembered.clear();
            }
            self.remembered.insert(key, result);
        }
        Ok(result)
    }

    /// Visits the solutions of a block. False if a visit ended the search.
    pub(super) fn search(&mut self, block: &Block, visit: Visit<'_, 'a>) -> Result<bool, Error> {
        if !self.all(block.first.iter().map(|&i| &block.conjuncts[i]), true)? {
            return Ok(true);
        }
        let Some(first) = block.steps.first() else {
            return visit(self);
        };
        let mut stack = vec![self.choices(&first.guard, block)?];
        while let Some(choices) = stack.last_mut() {
            let next = match choices {
                Choices::Listed(values) => values.next(),
                Choices::Counted(values) => values.next(),
            };
            let Some(value) = next else {
                stack.pop();
                continue;
            };
            if !self.choose(&block.steps[stack.len() - 1], value, block)? {
                continue;
            }
            match block.steps.get(stack.len()) {
                Some(step) => stack.push(self.choices(&step.guard, block)?),
                None if visit(self)? => {}
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Gives a variable a value. False if that breaks a conjunct.
    fn choose(&mut self, step: &Step, value: u32, block: &Block) -> Result<bool, Error> {
        self.steps += 1;
        if self.steps > 1 << 14 {
            self.settle()?;
        }
        self.values[step.slot] = value;
        for &(conjunct, place) in &step.differs {
            if let Node::Distinct(list) = &block.conjuncts[conjunct] {
                self.steps += place as u64 / 8;
                if list[..place].iter().any(|&slot| self.values[slot] == value) {
                    return Ok(false);
                }
            }
        }
        self.all(step.tests.iter().map(|&i| &block.conjuncts[i]), true)
    }

    fn choices(&mut self, guard: &Guard, block: &Block) -> Result<Choices, Error> {
        if let Guard::All(range) = guard {
            let end = self.size as u32 + u32::from(*range == Range::Numbers);
            return Ok(Choices::Counted(0..end));
        }
        Ok(Choices::Listed(self.listed(guard, block)?.into_iter()))
    }

    fn listed(&mut self, guard: &Guard, block: &Block) -> Result<Vec<u32>, Error> {
        let mut values = Vec::new();
        match guard {
            Guard::Same(slot) => values.push(self.values[*slot]),
            Guard::Solved { conjunct, left } => {
                if let Node::Compare(a, _, b) = &block.conjuncts[*conjunct] {
                    let number = self.value(if *left { a } else { b })?;
                    let whole = number.and_then(Number::whole);
                    values.extend(whole.and_then(|whole| u32::try_from(whole).ok()));
                }
            }
            Guard::Index {
                relation,
                from,
                slot,
                to,
            } => {
                let found = relation.matches(*from, self.values[*slot]).iter();
                values.extend(found.map(|&i| relation.tuples().get(i as usize)[*to]));
            }
            Guard::Column(relation, to) => values.extend(relation.tuples().iter().map(|t| t[*to])),
            Guard::Union(guards) => {
                for guard in guards {
                    values.extend(self.listed(guard, block)?);
                }
            }
            Guard::Through(slot, guards) => {
                for value in self.listed(&guards[0], block)? {
                    self.values[*slot] = value;
                    values.extend(self.listed(&guards[1], block)?);
                }
            }
            Guard::All(_) => {}
        }
        self.steps += values.len() as u64;
        values.retain(|&value| value as usize <= self.size);
        values.sort_unstable();
        values.dedup();
        Ok(values)
    }
}
