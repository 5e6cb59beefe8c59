//! Sequential covering: rules are sought for the positives that are left, and chosen afresh.

use relsep_core::{BitSet, Budget, Database, Examples, Query, Stop};

use super::beam::{Breadth, covering, search};
use super::clause::Clause;
use super::matcher::Matcher;
use super::polish::Task;
use super::prospect::{SAVING, is_noisy};
use super::refine::Reach;
use super::shortest::shortest;
use super::world::World;
use crate::Options;
use crate::search::{Covering, choose, cost, uncovered};
use crate::tuning::{FEW_POSITIVES, FOUR_RULES, TWO_RULES};

/// The examples of each label that rules are first learnt from. Those that they get wrong are added.
const FIRST: usize = 2000;
const ROUNDS: usize = 4;

/// Rules that would cost so many times what is allowed are given up.
const HOPELESS: f64 = 1.5;

/// Until it has done this work, some hundredths of a second, a search goes on even if it looks like
/// one on noise. On few examples the true rules often turn up late.
const GRACE: u64 = 1 << 25;

/// The second is for what the first does not cover well.
const NARROW: Breadth = Breadth {
    clauses: 3,
    reach: Reach {
        relations: 3,
        steps: 1 << 21,
        proposals: 4,
    },
};
const WIDE: Breadth = Breadth {
    clauses: 6,
    reach: Reach {
        relations: 4,
        steps: 1 << 23,
        proposals: 8,
    },
};

/// On up to so many examples, a negation fits by chance too easily. Conjunctive rules are then
/// preferred, unless they cost so much more.
const FEW: usize = 30;
const PLAIN_BONUS: f64 = 3.0;

/// A few rules that accept just the positive examples of [typed](super::typed) facts, if
/// they are much shorter than the labels, which take so many `nats`.
pub(crate) fn learn(
    db: &Database,
    examples: &Examples,
    options: &Options,
    nats: f64,
    budget: &Budget,
) -> Result<Option<Vec<Query>>, Stop> {
    let _step = tracing::debug_span!("rules").entered();
    let (world, tuples, most) = (&World::new(db, options), examples.tuples(), options.rules());
    // Few labels cannot pay for any rule, yet a few short ones are what their author has in mind.
    let least = match examples.positives().count() {
        0..=FEW_POSITIVES => FOUR_RULES,
        _ => TWO_RULES,
    };
    let allowed = (nats / SAVING).max(least.min(2.0 * nats));
    // Any first few are then a sample.
    let mut order = Vec::from_iter(0..examples.len());
    fastrand::Rng::with_seed(options.seed).shuffle(&mut order);
    let mut room = [FIRST; 2];
    let mut has_room = |at: &mut usize| {
        let room = &mut room[examples.labels()[*at] as usize];
        room.checked_sub(1).map(|left| *room = left).is_some()
    };
    let mut used = Vec::from_iter(order.extract_if(.., &mut has_room));
    for _ in 0..ROUNDS {
        let positives = BitSet::from_fn(used.len(), |at| examples.labels()[used[at]] == 1);
        let task = Task {
            tuples: tuples.select(used.iter().copied()),
            negatives: positives.clone().complement(),
            positives,
            world,
            budget,
        };
        let mut found = cover(&task, most, allowed)?;
        if world.may_negate && used.len() <= FEW {
            let world = &mut world.clone();
            world.may_negate = false;
            let bar = found.as_ref().map_or(allowed, |it| cost(it) + PLAIN_BONUS);
            let plain = cover(&Task { world, ..task }, most, allowed)?;
            found = plain.filter(|it| cost(it) <= bar).or(found);
        }
        let Some(rules) = found else {
            return Ok(None);
        };
        let mut rejected = BitSet::from_members(tuples.len(), order.iter().copied());
        for rule in &rules {
            let matcher = Matcher::new(world, &rule.rule, budget);
            rejected.subtract(&matcher.accepted(tuples, &rejected)?);
        }
        let (before, is_positive) = (used.len(), |at: usize| examples.labels()[at] == 1);
        let wrong = order.extract_if(.., |at| rejected.contains(*at) == is_positive(*at));
        used.extend(wrong.take(FIRST));
        if used.len() == before {
            return Ok(Some(
                rules
                    .iter()
                    .map(|it| it.rule.in_reading_order().query(world))
                    .collect(),
            ));
        }
    }
    Ok(None)
}

fn cover(
    task: &Task<'_>,
    most: usize,
    allowed: f64,
) -> Result<Option<Vec<Covering<Clause>>>, Stop> {
    let (mut rules, positives) = (add_rules(task, most, allowed)?, &task.positives);
    let is_complete = |rules: &[Covering<Clause>]| uncovered(positives, rules).is_empty();
    let atoms = match &rules[..] {
        _ if !is_complete(&rules) || cost(&rules) >= allowed => allowed as usize,
        [only] => only.rule.atoms().saturating_sub(1),
        all => all.iter().map(|it| it.rule.atoms()).sum(),
    };
    if let Some(rule) = shortest(task, atoms)? {
        rules = vec![covering(rule, positives.clone())];
    }
    Ok((is_complete(&rules) && cost(&rules) < allowed).then_some(rules))
}

/// The best cover that the searches lead to, which may leave some positives out.
fn add_rules(task: &Task<'_>, most: usize, allowed: f64) -> Result<Vec<Covering<Clause>>, Stop> {
    let (positives, pure) = (&task.positives, &mut Vec::new());
    let world = &task.world.plain();
    let plain = &Task {
        world,
        ..task.clone()
    };
    // Bounds, constants and negations are so many that some fit by chance, and would crowd out the
    // relations. So those get a search of their own. Without values, that one is usually enough.
    let searches = |breadth| [(plain, breadth), (task, breadth)];
    let usual = 1 + usize::from(task.world.has_values);
    let (mut rules, mut left) = (Vec::new(), positives.clone());
    for _ in 0..most.saturating_mul(2) {
        let (spent, count, before) = (cost(&rules), rules.len(), left.clone());
        let mut outlook = f64::MAX;
        for (done, (task, breadth)) in (1..).zip([NARROW, WIDE].into_iter().flat_map(searches)) {
            search(task, &before, breadth, pure)?;
            rules = choose(pure, positives, most);
            left = uncovered(positives, &rules);
            // The cost of a whole cover, if the rest goes at the rate of this step. Too many rules
            // count as too costly.
            let gained = before.count() as f64 - left.count() as f64;
            if gained > 0.0 {
                let whole = |now: f64, then: f64| {
                    now + (now - then).max(0.0) / gained * left.count() as f64
                };
                let crowding = whole(rules.len() as f64, count as f64) / (most + 1) as f64;
                outlook = whole(cost(&rules), spent).max(crowding * allowed);
            }
            if outlook < allowed && done >= usual {
                break;
            }
            // The wide searches cost several times as much, and would only find more of the same.
            if done == 2 && task.budget.spent() > GRACE && is_noisy(task, &rules, most) {
                return Ok(rules);
            }
        }
        if left.is_empty() || outlook > HOPELESS * allowed || count == most {
            break;
        }
    }
    if left.is_empty() && rules.len() > 1 && cost(&rules) < HOPELESS * allowed {
        // Each rule was learnt without knowing what the later ones would cover.
        for at in 0..rules.len() {
            let others = [&rules[..at], &rules[at + 1..]].concat();
            for (task, breadth) in searches(NARROW).into_iter().take(usual) {
                search(task, &uncovered(positives, &others), breadth, pure)?;
            }
        }
        let again = choose(pure, positives, most);
        if cost(&again) < cost(&rules) && uncovered(positives, &again).is_empty() {
            rules = again;
        }
    }
    Ok(rules)
}
