//! Semi-naive evaluation: each round joins only what the last one derived.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::plan::Plan;
use super::rule::{Fault, Goal, Predicate, Rule};
use super::strata::strata;
use crate::{Budget, Database, Element, Relation, Stop, Tuples};

/// The most arguments in all derived facts. With their indexes they take about a gibibyte.
const MAX_ARGUMENTS: usize = 1 << 26;

/// The facts of one predicate.
#[derive(Default)]
struct Growing {
    /// Each is over twice the size of the next, but for the last, so there are few.
    batches: Vec<Relation>,
    /// The number of them from before the last round.
    old: usize,
}

/// What one round has derived of one predicate.
struct Derived {
    arity: usize,
    elements: Vec<Element>,
    /// Their number when repeats were last removed.
    distinct: usize,
}

struct Evaluation<'a> {
    db: &'a Database,
    facts: BTreeMap<(String, usize), usize>,
    growing: Vec<Growing>,
    room: usize,
    budget: &'a Budget,
}

impl Database {
    /// These facts with all that follow from them by the `rules`, whose constants they must have.
    pub fn with_derived(&self, rules: &[Rule], budget: &Budget) -> Result<Self, Fault> {
        let mut evaluation = Evaluation {
            db: self,
            facts: BTreeMap::new(),
            growing: Vec::new(),
            room: MAX_ARGUMENTS,
            budget,
        };
        for relation in self.relations() {
            let at = evaluation.number((relation.name(), relation.arity()));
            evaluation.growing[at].batches.push(relation.clone());
        }
        for (index, rule) in rules.iter().enumerate() {
            let lacking = rule.constants().find(|name| self.constant(name).is_none());
            let cause = lacking.map(|name| format!("the database lacks the constant {name}"));
            if let Some(cause) = rule.ordered().err().or(cause) {
                return Err(Fault::Rule(index, cause));
            }
            evaluation.number(rule.head.predicate());
        }
        for stratum in strata(rules, budget)? {
            evaluation.saturate(&Vec::from_iter(stratum.iter().map(|&index| &rules[index])))?;
        }
        let whole = |((name, arity), &at): (&(String, usize), &usize)| match &evaluation.growing[at]
            .batches[..]
        {
            [] => None,
            [only] if only.name() == name => Some(only.clone()),
            batches => Some(union(name, *arity, batches)),
        };
        Ok(self.with_only(evaluation.facts.iter().filter_map(whole).collect()))
    }
}

fn union(name: &str, arity: usize, batches: &[Relation]) -> Relation {
    let tuples = batches.iter().flat_map(|batch| batch.tuples().iter());
    Relation::new(
        name,
        Tuples::new(arity, tuples.flatten().copied().collect()),
    )
}

impl Evaluation<'_> {
    fn number(&mut self, (name, arity): Predicate<'_>) -> usize {
        let at = *(self.facts.entry((name.into(), arity))).or_insert(self.growing.len());
        self.growing.resize_with(self.facts.len(), Growing::default);
        at
    }

    /// Applies rules that call each other, and finished predicates, until nothing is new.
    fn saturate(&mut self, rules: &[&Rule]) -> Result<(), Stop> {
        let mut numbers = BTreeMap::new();
        for rule in rules {
            let calls = rule.calls().into_iter().map(|call| call.0);
            for call in calls.chain([&rule.head]) {
                numbers.insert(call.predicate(), self.number(call.predicate()));
            }
        }
        let is_own = |goal: &Goal| {
            let mut heads = rules.iter().map(|rule| rule.head.predicate());
            matches!(goal, Goal::Holds(call) if heads.any(|head| head == call.predicate()))
        };
        // Each rule is run once on all facts, and then with each recursive call on the new ones.
        let mut bodies = Vec::new();
        for &rule in rules {
            let recursive = (0..rule.body.len()).filter(|&at| is_own(&rule.body[at]));
            for delta in recursive.map(Some).chain([None]) {
                let body = rule.starting_with(delta).expect("the rule was checked");
                bodies.push((rule, delta, body));
            }
        }
        let plans = bodies.iter().map(|it| Plan::new(self.db, it.0, &it.2));
        let plans = Vec::from_iter(plans);
        self.growing.iter_mut().for_each(Growing::settle);

        for is_first in std::iter::once(true).chain(std::iter::repeat(false)) {
            let mut round = BTreeMap::new();
            for (&(rule, delta, _), plan) in bodies.iter().zip(&plans) {
                let head = numbers[&rule.head.predicate()];
                let derived = (round.entry(head)).or_insert_with(|| Derived::of(rule));
                if delta.is_none() != is_first {
                    continue;
                }
                let facts = |predicate: Predicate<'_>, goal: Option<usize>| {
                    let Growing { batches, old } = &self.growing[numbers[&predicate]];
                    match goal.zip(delta).map(|(goal, delta)| goal.cmp(&delta)) {
                        Some(Ordering::Less) => &batches[..*old],
                        Some(Ordering::Equal) => &batches[*old..],
                        _ => &batches[..],
                    }
                };
                let known = &self.growing[head].batches;
                let mut derive = |tuple: &[Element]| match known.iter().any(|it| it.contains(tuple))
                {
                    true => Ok(()),
                    false => derived.add(tuple, self.room),
                };
                plan.run(self.db, &facts, &mut derive, self.budget)?;
            }
            let mut has_grown = false;
            for (head, derived) in round {
                let (growing, new) = (&mut self.growing[head], derived.finish());
                let size = new.arity() * new.tuples().len();
                self.room = self.room.checked_sub(size).ok_or(Stop::Memory)?;
                self.budget.spend(40 * size as u64)?;
                growing.settle();
                growing.batches.extend((size > 0).then_some(new));
                has_grown |= size > 0;
            }
            if !has_grown {
                break;
            }
        }
        Ok(())
    }
}

impl Growing {
    /// Makes the new facts old.
    fn settle(&mut self) {
        while let [.., before, last] = &self.batches[..]
            && before.tuples().len() <= 2 * last.tuples().len()
        {
            let both = self.batches.split_off(self.batches.len() - 2);
            self.batches.push(union("", both[0].arity(), &both));
        }
        self.old = self.batches.len();
    }
}

impl Derived {
    fn of(rule: &Rule) -> Self {
        Self {
            arity: rule.head.arguments.len(),
            elements: Vec::new(),
            distinct: 0,
        }
    }

    fn add(&mut self, tuple: &[Element], room: usize) -> Result<(), Stop> {
        self.elements.extend_from_slice(tuple);
        if self.elements.len() > (2 * self.distinct).max(1 << 20) {
            let all = Tuples::new(self.arity, std::mem::take(&mut self.elements));
            let all = Relation::new("", all);
            self.elements.extend(all.tuples().iter().flatten());
            self.distinct = self.elements.len();
        }
        (self.distinct <= room).then_some(()).ok_or(Stop::Memory)
    }

    fn finish(self) -> Relation {
        Relation::new("", Tuples::new(self.arity, self.elements))
    }
}
