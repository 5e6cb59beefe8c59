//! Which rules depend on which.

use std::collections::{BTreeMap, BTreeSet};

use super::rule::{Fault, Predicate, Rule};
use crate::Budget;

/// The `wanted` predicates, and all that their rules call in turn.
pub fn needed<'a>(
    rules: &'a [Rule],
    wanted: impl IntoIterator<Item = Predicate<'a>>,
) -> BTreeSet<Predicate<'a>> {
    reached(&callees(rules), wanted)
}

type Graph<'a> = BTreeMap<Predicate<'a>, BTreeSet<Predicate<'a>>>;

fn callees(rules: &[Rule]) -> Graph<'_> {
    let mut graph = Graph::new();
    for rule in rules {
        let calls = rule.calls().into_iter().map(|(call, _)| call.predicate());
        graph
            .entry(rule.head.predicate())
            .or_default()
            .extend(calls);
    }
    graph
}

fn reached<'a>(
    graph: &Graph<'a>,
    starts: impl IntoIterator<Item = Predicate<'a>>,
) -> BTreeSet<Predicate<'a>> {
    let (mut open, mut seen) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(next) = open.pop() {
        if seen.insert(next) {
            open.extend(graph.get(&next).into_iter().flatten());
        }
    }
    seen
}

/// The indices of the rules, in groups that call each other and earlier groups alone.
pub(super) fn strata(rules: &[Rule], budget: &Budget) -> Result<Vec<Vec<usize>>, Fault> {
    let (graph, mut reach) = (callees(rules), BTreeMap::new());
    for &head in graph.keys() {
        let all = reached(&graph, [head]);
        budget.spend(50 * all.len() as u64)?;
        reach.insert(head, all);
    }
    // Predicates that call each other reach the same ones, and more than any that they only call.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        let own = &reach[&rule.head.predicate()];
        let mut negated = rule.calls().into_iter().filter(|call| call.1);
        if let Some((call, _)) = negated.find(|call| reach.get(&call.0.predicate()) == Some(own)) {
            let (name, arity) = call.predicate();
            let cause = format!("{name}/{arity} depends on its own negation");
            return Err(Fault::Rule(index, cause));
        }
        groups.entry((own.len(), own)).or_default().push(index);
    }
    Ok(groups.into_values().collect())
}
