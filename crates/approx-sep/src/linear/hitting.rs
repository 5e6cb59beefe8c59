//! The cheapest way to drop a member of every balanced set.

use relsep_core::{Budget, Stop};

/// A lower bound: each set in turn takes what it can from the costs of all its members.
pub(super) fn packing(sets: &[Vec<usize>], costs: &[usize]) -> usize {
    let mut left = costs.to_vec();
    let take = |set: &Vec<usize>| {
        let share = set.iter().map(|&member| left[member]).min().unwrap_or(0);
        set.iter().for_each(|&member| left[member] -= share);
        share
    };
    sets.iter().map(take).sum()
}

/// Members that meet every set and cost at most `allowed` together, if there are any.
pub(super) fn hit(
    sets: &[Vec<usize>],
    costs: &[usize],
    allowed: usize,
    budget: &Budget,
) -> Result<Option<Vec<usize>>, Stop> {
    let mut stack = vec![(sets.to_vec(), Vec::new(), allowed)];
    while let Some((mut sets, mut chosen, allowed)) = stack.pop() {
        let size = sets.iter().map(|set| 4 + set.len()).sum::<usize>();
        budget.spend((100 + costs.len() + 12 * size) as u64)?;
        if size * stack.len() > 1 << 25 {
            return Err(Stop::Memory);
        }
        sets.sort_by_key(Vec::len);
        let Some(smallest) = sets.first() else {
            return Ok(Some(chosen));
        };
        if packing(&sets, costs) > allowed {
            continue;
        }
        let Some(member) = most_useful(smallest, &sets, costs) else {
            continue;
        };
        let missed = sets
            .iter()
            .filter(|set| !set.contains(&member))
            .cloned()
            .collect();
        sets.iter_mut()
            .for_each(|set| set.retain(|&other| other != member));
        stack.push((sets, chosen.clone(), allowed));
        chosen.push(member);
        stack.extend(
            allowed
                .checked_sub(costs[member])
                .map(|left| (missed, chosen, left)),
        );
    }
    Ok(None)
}

/// The member of `set` that meets the most of `sets` for its cost.
pub(super) fn most_useful(set: &[usize], sets: &[Vec<usize>], costs: &[usize]) -> Option<usize> {
    let mut counts = vec![0usize; costs.len()];
    sets.iter()
        .flatten()
        .for_each(|&member| counts[member] += 1);
    set.iter()
        .copied()
        .max_by(|&a, &b| (counts[a] * costs[b]).cmp(&(counts[b] * costs[a])))
}
