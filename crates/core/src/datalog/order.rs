//! An order of a rule's goals in which each test comes after the facts that give it its values.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::rule::{Goal, Operator, Rule, Term};

type Names<'a> = BTreeSet<&'a str>;

impl Rule {
    /// The same rule in an order that Prolog can run, or else why it is not Datalog.
    pub fn ordered(&self) -> Result<Self, String> {
        let body = self.starting_with(None)?.into_iter().map(|(_, goal)| goal);
        Ok(Self {
            head: self.head.clone(),
            body: body.collect(),
        })
    }

    /// The goals with their indices, in an order that begins with that call.
    pub(super) fn starting_with(&self, first: Option<usize>) -> Result<Vec<(usize, Goal)>, String> {
        let mut goals = 0;
        (self.body.iter()).for_each(|goal| goal.visit(&mut |_| goals += 1));
        let mut calls = self.calls().into_iter().map(|call| call.0);
        if goals > Self::MAX_GOALS {
            return Err(format!("the rule has over {} goals", Self::MAX_GOALS));
        } else if self.head.arguments.is_empty() || calls.any(|call| call.arguments.is_empty()) {
            return Err("the rule uses a predicate that has no arguments".into());
        }
        let mut bound = Names::new();
        let body = order(&self.body, first, &mut bound)?;
        let mut head = self.head.arguments.iter();
        (head.find(|term| !is_known(term, &bound))).map_or(Ok(body), |term| Err(unbound(term)))
    }
}

fn unbound(term: &Term) -> String {
    format!("no fact in the rule's body gives the variable {term} its values")
}

fn is_known(term: &Term, bound: &Names<'_>) -> bool {
    match term {
        Term::Any => false,
        Term::Variable(name) => bound.contains(&**name),
        Term::Constant(_) => true,
    }
}

fn variables(goal: &Goal) -> impl Iterator<Item = &str> {
    goal.terms().into_iter().filter_map(Term::variable)
}

/// Tests as soon as they can be made, and else the call with the fewest open arguments.
fn order<'a>(
    goals: &'a [Goal],
    mut first: Option<usize>,
    bound: &mut Names<'a>,
) -> Result<Vec<(usize, Goal)>, String> {
    let positive = goals.iter().filter(|goal| !matches!(goal, Goal::Not(_)));
    let shared: Names = positive.flat_map(variables).collect();
    let (mut open, mut ordered) = (Vec::from_iter(0..goals.len()), Vec::new());
    while !open.is_empty() {
        let known = |term: &&Term| is_known(term, bound);
        let is_ready = |&at: &usize| match &goals[at] {
            Goal::Holds(_) => false,
            Goal::Compare(left, Operator::Same, right) => known(&left) || known(&right),
            goal @ Goal::Not(_) => {
                variables(goal).all(|name| bound.contains(name) || !shared.contains(name))
            }
            test => test.terms().iter().all(known),
        };
        let rank = |at: usize| {
            let Goal::Holds(call) = &goals[at] else {
                return None;
            };
            let given = call.arguments.iter().filter(known).count();
            Some((
                (given == 0, call.arguments.len() - given, Reverse(given)),
                at,
            ))
        };
        let call = || Some(open.iter().copied().filter_map(rank).min()?.1);
        let ready = || open.iter().copied().find(is_ready);
        let Some(next) = first.take().or_else(ready).or_else(call) else {
            let mut terms = open.iter().flat_map(|&at| goals[at].terms());
            return Err(unbound(terms.find(|it| !known(it)).unwrap_or(&Term::Any)));
        };
        open.retain(|&at| at != next);
        ordered.push(match &goals[next] {
            Goal::Not(inner) => {
                let inner = order(inner, None, &mut bound.clone())?.into_iter();
                (next, Goal::Not(inner.map(|(_, goal)| goal).collect()))
            }
            goal => {
                bound.extend(variables(goal));
                (next, goal.clone())
            }
        });
    }
    Ok(ordered)
}
