//! Lower bounds on the errors of every linear classifier over CQ\[m\].
//!
//! If each query selects as much weight among the positives of a set as among its negatives, the
//! two sides have the same mean score under any classifier, so it is wrong on one of them.

use hashbrown::HashMap;
use num_bigint::BigInt;
use relsep_core::{Language, Stop};

use crate::checker::Checker;
use crate::claim::integer;
use crate::fault::ensure;
use crate::{Fault, Share};

impl Checker<'_> {
    pub(crate) fn balanced(
        &self,
        groups: &[Vec<usize>],
        sets: &[Vec<Share>],
        errors: usize,
    ) -> Result<(), Fault> {
        let Language::CqAtoms { atoms, .. } = self.language else {
            return Err(Fault::Rejected(
                "balanced sets need a bound on atoms".into(),
            ));
        };
        let shares = || sets.iter().flatten();
        let mut named: Vec<usize> = groups.iter().flatten().copied().collect();
        let grouped = named.len();
        named.extend(shares().map(|share| share.example));
        self.known(named.iter().copied())?;
        named.sort_unstable();
        named.dedup();
        let places = groups.iter().enumerate();
        let group_of: HashMap<usize, usize> = places
            .flat_map(|(at, group)| group.iter().map(move |&e| (e, at)))
            .collect();
        ensure(group_of.len() == grouped, "the groups overlap")?;
        let is_positive = |share: &Share| share.weight > 0.into();
        ensure(
            shares().all(is_positive),
            "a weight in a balanced set is not positive",
        )?;
        ensure(
            sets.iter().all(|set| !set.is_empty()),
            "a balanced set is empty",
        )?;

        let signed = |share: &Share| {
            let sign = if self.is_positive(share.example) {
                1
            } else {
                -1
            };
            (share.example, integer(&share.weight) * sign)
        };
        let signed: Vec<Vec<(usize, BigInt)>> = sets
            .iter()
            .map(|set| set.iter().map(signed).collect())
            .collect();
        let cost = (grouped + shares().count()) as u64;
        let head = (0..self.examples.tuples().arity()).collect();
        self.exhaust(head, atoms, &named, &mut |query, selected| {
            if selected.is_empty() {
                return Ok(false);
            }
            self.budget.spend(20 * cost)?;
            let holds = |example: &usize| selected.binary_search(example).is_ok();
            let splits = |group: &Vec<usize>| {
                group
                    .iter()
                    .any(|example| holds(example) != holds(&group[0]))
            };
            let tips = |set: &Vec<(usize, BigInt)>| {
                let weights = set
                    .iter()
                    .filter(|(example, _)| holds(example))
                    .map(|(_, weight)| weight);
                weights.sum::<BigInt>() != BigInt::ZERO
            };
            if groups.iter().any(splits) || signed.iter().any(tips) {
                let rule = self.query(query).rule();
                return Err(Fault::Rejected(format!(
                    "this query tells the listed examples apart: {rule}"
                )));
            }
            Ok(true)
        })?;

        // A group gets one label. Its minority is lost at least, and more if a set's member is.
        let count = |group: &[usize], label| {
            group
                .iter()
                .filter(|&&e| self.is_positive(e) == label)
                .count()
        };
        let certain: usize = groups
            .iter()
            .map(|group| count(group, true).min(count(group, false)))
            .sum();
        let further = |share: &Share| {
            let (own, label) = ([share.example], self.is_positive(share.example));
            let group = group_of
                .get(&share.example)
                .map_or(&own[..], |&at| &groups[at]);
            (
                group[0],
                count(group, label).saturating_sub(count(group, !label)),
            )
        };
        let choices: Vec<Vec<Choice>> = sets
            .iter()
            .map(|set| set.iter().map(further).collect())
            .collect();
        let is_forced = errors <= certain || !self.can_hit(&choices, errors - certain - 1)?;
        ensure(
            is_forced,
            format!("the balanced sets do not force {errors} errors"),
        )
    }

    /// Whether some choices that cost at most `allowed` together meet every set.
    fn can_hit(&self, sets: &[Vec<Choice>], allowed: usize) -> Result<bool, Stop> {
        let mut stack = vec![(sets.to_vec(), allowed)];
        while let Some((mut sets, allowed)) = stack.pop() {
            let size = sets.iter().map(Vec::len).sum::<usize>();
            self.budget.spend(100 + 40 * size as u64)?;
            if size * stack.len() > 1 << 26 {
                return Err(Stop::Memory);
            }
            sets.sort_by_key(Vec::len);
            let Some(smallest) = sets.first() else {
                return Ok(true);
            };
            let Some(&choice) = smallest.first().filter(|_| least_cost(&sets) <= allowed) else {
                continue;
            };
            let missed = sets
                .iter()
                .filter(|set| !set.contains(&choice))
                .cloned()
                .collect();
            sets.iter_mut()
                .for_each(|set| set.retain(|other| *other != choice));
            stack.push((sets, allowed));
            stack.extend(allowed.checked_sub(choice.1).map(|left| (missed, left)));
        }
        Ok(false)
    }
}

/// A group, by its first example, and the further errors of getting it wrong.
type Choice = (usize, usize);

/// Each set in turn takes what it can from the costs of all its members, so nothing counts twice.
fn least_cost(sets: &[Vec<Choice>]) -> usize {
    let mut left: HashMap<Choice, usize> = sets
        .iter()
        .flatten()
        .map(|&choice| (choice, choice.1))
        .collect();
    let take = |set: &Vec<Choice>| {
        let share = set.iter().map(|choice| left[choice]).min().unwrap_or(0);
        for choice in set {
            left.entry(*choice)
                .and_modify(|left| *left = left.saturating_sub(share));
        }
        share
    };
    sets.iter().map(take).sum()
}
