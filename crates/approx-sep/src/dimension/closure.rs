//! The closed set of greatest weight in a directed graph, by a maximum flow.

use std::collections::VecDeque;

use relsep_core::{BitSet, Budget, Stop};

/// The smallest set of nodes with the greatest sum of `gains` that no edge leaves.
pub(super) fn heaviest(
    mut gains: Vec<i64>,
    edges: &[(usize, usize)],
    budget: &Budget,
) -> Result<BitSet, Stop> {
    let mut touching = vec![Vec::new(); gains.len()];
    for (index, &(from, to)) in edges.iter().enumerate() {
        touching[from].push(index);
        touching[to].push(index);
    }
    // Gain flows along edges without limit, and back against them as far as it has come.
    let mut flows = vec![0; edges.len()];
    loop {
        budget.spend(8 * (gains.len() + edges.len()) as u64)?;
        let mut reached = BitSet::from_fn(gains.len(), |node| gains[node] > 0);
        let (mut queue, mut came_by) =
            (VecDeque::from_iter(reached.iter()), vec![None; gains.len()]);
        let mut sinks = Vec::new();
        while let Some(node) = queue.pop_front() {
            sinks.extend((gains[node] < 0).then_some(node));
            for &edge in &touching[node] {
                let (from, to) = edges[edge];
                let next = if from == node { to } else { from };
                if (from == node || flows[edge] > 0) && !reached.contains(next) {
                    reached.insert(next);
                    came_by[next] = Some((edge, node));
                    queue.push_back(next);
                }
            }
        }
        if sinks.is_empty() {
            return Ok(reached);
        }
        for sink in sinks {
            let path: Vec<(usize, usize)> =
                std::iter::successors(came_by[sink], |&(_, node)| came_by[node]).collect();
            budget.spend(4 * path.len() as u64)?;
            let source = path.last().map_or(sink, |&(_, node)| node);
            let backward = path.iter().filter(|&&(edge, node)| edges[edge].0 != node);
            let amount = backward
                .map(|&(edge, _)| flows[edge])
                .fold(gains[source].min(-gains[sink]), i64::min);
            for (edge, node) in path {
                flows[edge] += if edges[edge].0 == node {
                    amount
                } else {
                    -amount
                };
            }
            gains[source] -= amount;
            gains[sink] += amount;
        }
    }
}
