//! The rules of all files: which of them count, and the facts that they derive.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use relsep_core::datalog::{Call, Fault, Goal, Operator, Predicate, Rule, Term, needed};
use relsep_core::{Background, Budget, Database, Facts};

use super::rule::{ARITHMETIC, FUNCTIONS, LISTS, Stated, both};
use crate::error::{Error, Result};
use crate::limits;

/// Prolog's own predicates, after what a rule that calls one is told.
const BUILT_IN: [(&str, &str); 4] = [
    (
        LISTS,
        "append bagof delete exclude findall flatten foldl include is_list last length list_to_set \
         maplist max_list member memberchk min_list msort nth nth0 nth1 nth_member numlist \
         permutation reverse select setof sort subtract sum_list sumlist",
    ),
    (FUNCTIONS, "arg compound copy_term functor"),
    (ARITHMETIC, "abs between plus succ succ_or_zero"),
    (
        "",
        "aggregate_all assert asserta assertz atom atom_chars atom_codes atom_concat atom_length \
         atom_number atomic call catch clause compare forall format ignore name nl once print \
         retract string sub_atom write writeln",
    ),
];

/// Helpers may call helpers to this depth.
const UNFOLDINGS: usize = 8;

#[derive(Default)]
pub(super) struct Program {
    stated: Vec<(PathBuf, Stated)>,
}

impl Program {
    pub(super) fn add(&mut self, path: &Path, rules: Vec<Stated>) {
        // As a fact with no arguments says nothing of any constant, so does such a rule.
        let rules = rules.into_iter().filter(|rule| rule.arity > 0);
        self.stated.extend(rules.map(|rule| (path.into(), rule)));
    }

    /// The facts with all that the rules derive, and warnings. The `inherited` rules stand in for
    /// those that the files lack.
    pub(super) fn run(
        &self,
        mut facts: Facts,
        mut background: Background,
        inherited: &[Rule],
        budget: &Budget,
    ) -> Result<(Database, Vec<String>)> {
        let mut warnings = Vec::new();
        let own = self.needed(&background, inherited)?;
        let own = self.without_helpers(own, &background, &mut warnings)?;
        let (origins, mut rules): (Vec<usize>, Vec<Rule>) = own.into_iter().unzip();
        let heads = BTreeSet::from_iter(self.stated.iter().map(|it| (&*it.1.name, it.1.arity)));
        let lacking = inherited
            .iter()
            .filter(|it| !heads.contains(&it.head.predicate()));
        rules.extend(lacking.cloned());
        (rules.iter().flat_map(Rule::constants)).for_each(|name| facts.add_constant(name));
        background.rules = rules;
        let db = facts.build().with_background(background);
        let background = &db.schema().background;
        if background.rules.is_empty() {
            return Ok((db, warnings));
        }

        let mut undefined = BTreeSet::new();
        for (rule, &origin) in background.rules.iter().zip(&origins) {
            for (name, arity) in rule.calls().into_iter().map(|it| it.0.predicate()) {
                if db.relation(name, arity).is_some() || background.derives((name, arity)) {
                    continue;
                }
                let is_listed = |it: &&(_, &str)| it.1.split(' ').any(|own| own == name);
                match BUILT_IN.iter().find(is_listed) {
                    Some(("", _)) => {
                        let cause = format!(
                            "this rule needs Prolog's {name}/{arity}, which Datalog does not have"
                        );
                        return Err(self.fault(origin, cause));
                    }
                    Some((cause, _)) => return Err(self.fault(origin, cause)),
                    None if undefined.insert((name, arity)) => {
                        let cause =
                            format!("no fact or rule defines {name}/{arity}, so it is never true");
                        warnings.push(self.fault(origin, cause).to_string());
                    }
                    None => {}
                }
            }
        }
        let _step = tracing::debug_span!("derive").entered();
        match db.with_derived(&background.rules, budget) {
            Ok(db) => Ok((db, warnings)),
            Err(Fault::Stopped(stop)) => Err(Error::stopped(stop, "deriving facts by the rules")),
            Err(Fault::Rule(at, cause)) if at < origins.len() => {
                Err(self.fault(origins[at], cause))
            }
            Err(fault) => Err(Error::at("a stored rule", fault)),
        }
    }

    fn fault(&self, origin: usize, cause: impl std::fmt::Display) -> Error {
        let (path, stated) = &self.stated[origin];
        Error::line(path, stated.line, cause)
    }

    /// The rules, each after the index of its clause. Where modes list the relations to use, only
    /// those that they need.
    fn needed(&self, background: &Background, inherited: &[Rule]) -> Result<Vec<(usize, Rule)>> {
        let stated = || self.stated.iter().map(|it| &it.1);
        let readable = stated().flat_map(|it| it.rules.iter().flatten());
        let readable = Vec::from_iter(readable.chain(inherited).cloned());
        let heads = stated().map(|it| (&*it.name, it.arity));
        let is_wanted = |it: &Predicate<'_>| {
            background.admits(*it) || matches!(it, ("entity" | "pos" | "neg", 1))
        };
        let kept = inherited.iter().map(|rule| rule.head.predicate());
        let needed = needed(&readable, heads.filter(is_wanted).chain(kept));
        let mut rules = Vec::new();
        for (origin, stated) in stated().enumerate() {
            if needed.contains(&(&*stated.name, stated.arity)) {
                let own = stated.rules.as_ref().map_err(|it| self.fault(origin, it))?;
                rules.extend(own.iter().map(|rule| (origin, rule.clone())));
            }
        }
        Ok(rules)
    }

    /// A helper such as `bigger(A,B) :- A > B.` tests what it is given, and lists no facts. Its body
    /// takes the place of each call.
    fn without_helpers(
        &self,
        mut rules: Vec<(usize, Rule)>,
        background: &Background,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(usize, Rule)>> {
        let mut helpers: BTreeMap<(String, usize), Vec<Rule>> = BTreeMap::new();
        let key = |call: &Call| (call.relation.clone(), call.arguments.len());
        let (mut fresh, mut unsafe_rules) = (0, Vec::new());
        for _ in 0..UNFOLDINGS {
            for (origin, rule) in &rules {
                if let Err(cause) = rule.ordered()
                    && helpers.insert(key(&rule.head), Vec::new()).is_none()
                {
                    unsafe_rules.push((*origin, key(&rule.head), cause));
                }
            }
            let is_helper = |it: &mut (usize, Rule)| helpers.contains_key(&key(&it.1.head));
            for (_, rule) in Vec::from_iter(rules.extract_if(.., is_helper)) {
                helpers.entry(key(&rule.head)).or_default().push(rule);
            }
            let mut unfolded = Vec::new();
            for (origin, rule) in rules {
                let bodies = unfold(&rule.body, &helpers, &mut fresh);
                for body in bodies.map_err(|cause| self.fault(origin, cause))? {
                    let head = rule.head.clone();
                    unfolded.push((origin, Rule { head, body }));
                }
                if unfolded.len() > self.stated.len() + 16 * limits::ALTERNATIVES {
                    return Err(self.fault(
                        origin,
                        limits::passed(limits::ALTERNATIVES, "alternatives in a rule"),
                    ));
                }
            }
            rules = unfolded;
        }
        let stated = self
            .stated
            .iter()
            .flat_map(|it| it.1.rules.iter().flatten());
        let called = BTreeSet::from_iter(stated.flat_map(Rule::calls).map(|it| key(it.0)));
        let left = rules.iter().flat_map(|it| it.1.calls());
        let left = BTreeSet::from_iter(left.map(|it| key(it.0)));
        for (origin, helper, cause) in unsafe_rules {
            let (name, arity) = &helper;
            let is_idle = background.admits((name, *arity)) && !called.contains(&helper);
            // Without modes, one that reads facts is more likely a slip than a helper.
            let reads_facts = helpers[&helper].iter().any(|it| !it.calls().is_empty());
            if left.contains(&helper) || is_idle && reads_facts && background.modes.is_empty() {
                return Err(self.fault(origin, cause));
            } else if is_idle {
                let cause = format_args!("the rules for {name}/{arity} are left out, as {cause}");
                warnings.push(self.fault(origin, cause).to_string());
            }
        }
        Ok(rules)
    }
}

/// The bodies that `goals` become, with each call of a helper replaced by each of its rules.
fn unfold(
    goals: &[Goal],
    helpers: &BTreeMap<(String, usize), Vec<Rule>>,
    fresh: &mut usize,
) -> Result<Vec<Vec<Goal>>, String> {
    let mut bodies = vec![Vec::new()];
    for goal in goals {
        let ways = match goal {
            Goal::Not(inner) => {
                vec![
                    unfold(inner, helpers, fresh)?
                        .into_iter()
                        .map(Goal::Not)
                        .collect(),
                ]
            }
            Goal::Holds(call) => {
                match helpers.get(&(call.relation.clone(), call.arguments.len())) {
                    Some(rules) => rules.iter().map(|rule| called(rule, call, fresh)).collect(),
                    None => vec![vec![goal.clone()]],
                }
            }
            _ => vec![vec![goal.clone()]],
        };
        bodies = both(&bodies, &ways)?;
    }
    Ok(bodies)
}

/// The body of `rule` for this call, with its own variables kept apart from all others.
fn called(rule: &Rule, call: &Call, fresh: &mut usize) -> Vec<Goal> {
    *fresh += 1;
    let pairs = || {
        let all = rule.head.arguments.iter().zip(&call.arguments);
        all.filter(|(own, given)| **own != Term::Any && **given != Term::Any)
    };
    let rename = |term: &Term| match term {
        Term::Variable(name) => match pairs().find(|(own, _)| *own == term) {
            Some((_, given)) => given.clone(),
            None => Term::Variable(format!("{name}__{fresh}")),
        },
        other => other.clone(),
    };
    let unequal = pairs().filter(|(own, given)| rename(own) != **given);
    let equations =
        unequal.map(|(own, given)| Goal::Compare(rename(own), Operator::Same, given.clone()));
    let body = rule
        .body
        .iter()
        .map(|goal| goal.mapped(&rename, &|call| call.relation.clone()));
    equations.chain(body).collect()
}
