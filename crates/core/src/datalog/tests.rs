//! Semi-naive evaluation against trying every assignment of every rule until nothing changes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{Call, Fault, Goal, Operator, Rule, Term, number};
use crate::{Budget, Database, Facts, Stop};

const CONSTANTS: [&str; 5] = ["1", "2", "2.0", "10", "a"];
const VARIABLES: [&str; 3] = ["X", "Y", "Z"];
/// Each relation with its arity and its layer. A rule negates only lower layers.
const RELATIONS: [(&str, usize, u8); 6] = [
    ("e", 2, 0),
    ("u", 1, 0),
    ("p", 2, 1),
    ("q", 2, 1),
    ("r", 1, 2),
    ("s", 2, 2),
];

type Known = BTreeSet<(String, Vec<String>)>;

fn term(rng: &mut Rng) -> Term {
    match rng.u8(..8) {
        0 => Term::Constant(rng.choice(CONSTANTS).unwrap().into()),
        _ => Term::Variable(rng.choice(VARIABLES).unwrap().into()),
    }
}

fn call(rng: &mut Rng, layers: std::ops::Range<u8>, any: bool) -> Call {
    let fitting = RELATIONS.iter().filter(|it| layers.contains(&it.2));
    let (name, arity, _) = *rng.choice(Vec::from_iter(fitting)).unwrap();
    let argument = |_| match any && rng.u8(..5) == 0 {
        true => Term::Any,
        false => term(rng),
    };
    Call {
        relation: name.into(),
        arguments: (0..arity).map(argument).collect(),
    }
}

fn rule(rng: &mut Rng) -> Rule {
    use Operator::*;
    let layer = rng.u8(1..3);
    let goal = |rng: &mut Rng| match rng.u8(..10) {
        0 => Goal::Not(vec![Goal::Holds(call(rng, 0..layer, true))]),
        1 => Goal::Not(vec![Goal::Compare(term(rng), Same, term(rng))]),
        2 => {
            let operator = rng.choice([Same, Equal, Unequal, Less, AtMost, Greater, AtLeast]);
            Goal::Compare(term(rng), operator.unwrap(), term(rng))
        }
        _ => Goal::Holds(call(rng, 0..layer + 1, true)),
    };
    let body: Vec<Goal> = (0..rng.usize(1..5)).map(|_| goal(rng)).collect();
    Rule {
        head: call(rng, layer..layer + 1, false),
        body,
    }
}

/// A variable that has no value matches anything.
fn holds(goal: &Goal, values: &BTreeMap<&str, &str>, known: &Known) -> bool {
    let value = |term: &Term| match term {
        Term::Constant(name) => Some(name.clone()),
        _ => values.get(term.variable()?).map(|it| it.to_string()),
    };
    match goal {
        Goal::Holds(call) => known.iter().any(|(name, args)| {
            let mut pairs = call.arguments.iter().zip(args);
            let is_repeated = call.arguments[0].variable().is_some()
                && call.arguments.get(1) == call.arguments.first();
            *name == call.relation
                && pairs.all(|(term, arg)| value(term).is_none_or(|value| value == *arg))
                && (!is_repeated || args[0] == args[1])
        }),
        Goal::Not(goals) => !holds(&goals[0], values, known),
        Goal::Compare(left, Operator::Same, right) => {
            (value(left).zip(value(right))).is_none_or(|(left, right)| left == right)
        }
        Goal::Compare(left, operator, right) => {
            let [left, right] = [left, right].map(|term| number(&value(term).unwrap()));
            left.zip(right).is_some_and(|(a, b)| operator.holds(a, b))
        }
        Goal::Integer(_) => unreachable!(),
    }
}

fn naive(rules: &[Rule], mut known: Known) -> Known {
    for layer in 1..3 {
        let mut size = None;
        while size.replace(known.len()) != Some(known.len()) {
            for (rule, code) in rules.iter().flat_map(|it| (0..125).map(move |n| (it, n))) {
                let positive = rule.body.iter().filter(|it| !matches!(it, Goal::Not(_)));
                let shared = Vec::from_iter(positive.flat_map(Goal::terms));
                let values = [code % 5, code / 5 % 5, code / 25].map(|at| CONSTANTS[at]);
                let mut values = BTreeMap::from_iter(VARIABLES.into_iter().zip(values));
                values.retain(|name, _| shared.iter().any(|term| term.variable() == Some(name)));
                let is_due = |it: &(&str, usize, u8)| it.0 == rule.head.relation && it.2 == layer;
                if RELATIONS.iter().any(is_due)
                    && rule.body.iter().all(|goal| holds(goal, &values, &known))
                {
                    let value = |term: &Term| match term {
                        Term::Constant(name) => name.clone(),
                        _ => values[term.variable().unwrap()].into(),
                    };
                    let args = rule.head.arguments.iter().map(value).collect();
                    known.insert((rule.head.relation.clone(), args));
                }
            }
        }
    }
    known
}

fn listed(db: &Database) -> Known {
    let facts = db.relations().iter().flat_map(|relation| {
        let names = |tuple: &[u32]| tuple.iter().map(|&element| db.id(&[element])).collect();
        (relation.tuples().iter()).map(move |tuple| (relation.name().into(), names(tuple)))
    });
    facts.collect()
}

#[test]
fn it_derives_what_naive_evaluation_does() {
    let (mut rng, mut derived) = (Rng::with_seed(1), 0);
    for _ in 0..200 {
        let mut facts = Facts::default();
        CONSTANTS.iter().for_each(|name| facts.add_constant(name));
        for _ in 0..9 {
            let (name, arity, _) = RELATIONS[rng.choice([0, 0, 0, 0, 1, 2]).unwrap()];
            let args = (0..arity).map(|_| rng.choice(CONSTANTS).unwrap());
            facts.add(name, &Vec::from_iter(args));
        }
        let rules = std::iter::repeat_with(|| rule(&mut rng));
        let rules = Vec::from_iter(rules.filter(|rule| rule.ordered().is_ok()).take(7));
        let db = facts.build();
        let found = listed(&db.with_derived(&rules, &Budget::default()).unwrap());
        let program = Vec::from_iter(rules.iter().map(Rule::to_string));
        assert_eq!(found, naive(&rules, listed(&db)), "{program:#?}");
        derived += found.len() - listed(&db).len();
    }
    assert!(derived > 500, "{derived}");
}

fn written(head: [&str; 3], body: &[[&str; 3]]) -> Rule {
    let call = |[name, a, b]: [&str; 3]| Call {
        relation: name.trim_start_matches('!').into(),
        arguments: [a, b].map(|name| Term::Variable(name.into())).into(),
    };
    let goal = |&goal: &[&str; 3]| match goal[0].starts_with('!') {
        true => Goal::Not(vec![Goal::Holds(call(goal))]),
        false => Goal::Holds(call(goal)),
    };
    Rule {
        head: call(head),
        body: body.iter().map(goal).collect(),
    }
}

#[test]
fn work_follows_the_derived_facts_and_ends_with_the_budget() {
    let rules = [
        written(["r", "X", "Y"], &[["e", "X", "Y"]]),
        written(["r", "X", "Z"], &[["r", "X", "Y"], ["e", "Y", "Z"]]),
    ];
    let mut facts = Facts::default();
    (0..300).for_each(|n| facts.add("e", &[n.to_string(), (n + 1).to_string()]));
    let (db, budget) = (facts.build(), Budget::default());
    let all = db.with_derived(&rules, &budget).unwrap();
    assert_eq!(all.relation("r", 2).unwrap().tuples().len(), 45_150);
    assert!(budget.spent() < 200 * 45_150, "{}", budget.spent());

    let short = Budget::default().with_work(100_000);
    let stopped = db.with_derived(&rules, &short).unwrap_err();
    assert_eq!(stopped, Fault::Stopped(Stop::Work));
    assert!(short.spent() < 150_000);
}

#[test]
fn a_rule_without_a_meaning_is_named() {
    let cause = |rules: &[Rule]| {
        let db = Facts::default().build();
        db.with_derived(rules, &Budget::default()).unwrap_err()
    };
    let circular = [
        written(["p", "X", "Y"], &[["q", "X", "Y"]]),
        written(["q", "X", "Y"], &[["e", "X", "Y"], ["!p", "Y", "X"]]),
    ];
    let expected = Fault::Rule(1, "p/2 depends on its own negation".into());
    assert_eq!(cause(&circular), expected);
    let open = written(["p", "X", "Y"], &[["e", "X", "X"], ["!e", "X", "Y"]]);
    assert!(cause(&[open]).to_string().contains("variable Y"));
}
