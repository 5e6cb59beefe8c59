//! Values that are null until a time has passed, as in "an invoice that is unpaid at the cutoff".
//!
//! The kernels need filters that are the same for every example. So a row with such values stands
//! once for each state that it is seen in, and each cutoff gets lists of its own.

use relsep_core::{Database, NULL, Time};

use super::draft::{Draft, Lookup};
use super::lists::Lists;

/// The list entries allowed for all of that. Beyond it, delayed values of a path are not searched.
const SPARE_ENTRIES: usize = 4_000_000;

/// Splits the rows at the end of the examples' lists by state.
pub(super) fn split(db: &Database, nodes: &mut Vec<Draft>, cutoffs: &[Time]) {
    let (mut spare, known) = (SPARE_ENTRIES, nodes.len());
    for at in 0..nodes[0].lists.len() {
        let lists = &nodes[0].lists[at];
        if let Some((mut lists, end)) = by_state(db, lists, &nodes[lists.end], cutoffs, spare) {
            (spare, lists.end) = (spare - lists.targets.len(), nodes.len());
            nodes[0].lists[at] = lists;
            nodes.push(end);
        }
    }
    // A node that was replaced, and that nothing else lists, needs no columns.
    for at in 1..known {
        if nodes
            .iter()
            .flat_map(|node| &node.lists)
            .all(|lists| lists.end != at)
        {
            nodes[at] = Draft::default();
        }
    }
}

fn by_state(
    db: &Database,
    lists: &Lists,
    end: &Draft,
    cutoffs: &[Time],
    spare: usize,
) -> Option<(Lists, Draft)> {
    let own = &end.lookups[0];
    let sort = &db.sorts()[own.sort];
    let delays: Vec<&[Time]> = (sort
        .attributes()
        .filter_map(|(name, _)| db.delays(sort, name)))
    .collect();
    if delays.is_empty() {
        return None;
    }
    let asked = || lists.owner.iter().copied().zip(cutoffs.iter().copied());
    let mut views: Vec<(u32, Time)> = asked().filter(|view| view.0 != NULL).collect();
    views.sort_unstable();
    views.dedup();
    let visible = |&(list, cutoff): &(u32, Time)| {
        let all = lists.list(list as usize);
        let times = lists.times.get(all.clone());
        all.start..times.map_or(all.end, |times| {
            all.start + times.partition_point(|&t| t < cutoff)
        })
    };
    if views.iter().map(|view| visible(view).len()).sum::<usize>() > spare {
        return None;
    }

    // Values only ever become known, so their number tells the state.
    let states = delays.len() + 1;
    let (mut index, mut rows, mut moments) = (vec![NULL; end.len * states], Vec::new(), Vec::new());
    let owner = asked().map(|view| views.binary_search(&view).map_or(NULL, |at| at as u32));
    let lists = Lists::collect(
        lists.path.clone(),
        0,
        owner.collect(),
        views.len(),
        |view, entries| {
            let cutoff = views[view].1;
            for entry in visible(&views[view]) {
                let row = lists.targets[entry] as usize;
                let in_sort = (own.elements[row] - sort.elements().start) as usize;
                let state = delays.iter().filter(|at| at[in_sort] < cutoff).count();
                let slot = &mut index[row * states + state];
                if *slot == NULL {
                    *slot = rows.len() as u32;
                    rows.push(row);
                    moments.push(cutoff);
                }
                entries.push((lists.time(entry), *slot));
            }
        },
    );

    let spread = |cells: &[u32]| rows.iter().map(|&row| cells[row]).collect();
    let lookup = |old: &Lookup| Lookup {
        elements: spread(&old.elements),
        path: old.path.clone(),
        ..*old
    };
    let onward = end.lists.iter().filter(|old| old.path.dated.is_none());
    let node = Draft {
        len: rows.len(),
        lookups: end.lookups.iter().map(lookup).collect(),
        lists: (onward.map(|old| Lists {
            owner: spread(&old.owner),
            ..old.clone()
        }))
        .collect(),
        steps: end.steps,
        moments,
        ..Draft::default()
    };
    (node.len > 0).then_some((lists, node))
}
