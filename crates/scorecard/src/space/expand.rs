//! Unfolding the schema from the examples into a tree of the rows that they reach.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::{Budget, Database, Element, NULL, Time, Tuples, Var};

use super::cycles::Cycles;
use super::delays;
use super::draft::{Draft, Lookup, MAX_STEPS};
use super::hop::Hop;
use super::lists::{Lists, renumber};
use super::merge::merge_upwards;
use crate::column::Path;
use crate::metrics::mean;

const MAX_LOOKUP_STEPS: usize = 3;

/// Shorter paths come first, so these limits cut off the longest.
const MAX_NODES: usize = 40;

/// Those that are one join from the examples may be more: in facts, each is a column.
const MAX_LOOKUPS: usize = 24;

/// The list entries allowed beyond those of the examples' own lists.
const SPARE_ENTRIES: usize = 1_000_000;

/// The share of a hop's rows that must be visible at once for it to be [prompt](Sight::Prompt).
const PROMPT: f64 = 0.9;

/// The walks from the examples after which it may be, as prediction takes each of them.
const MAX_WALKS: f64 = 2e7;

/// How the cutoff limits a hop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sight {
    Free,
    Dated,
    /// Only an example knows its cutoff. But nearly all that this hop leads to is visible under the
    /// first cutoff that sees its start, and the search does without the rest.
    Prompt,
}

struct Unfolding<'a> {
    db: &'a Database,
    hops: Vec<Hop<'a>>,
    cutoffs: &'a [Time],
    /// The same in order, each once.
    calendar: Vec<Time>,
    budget: &'a Budget,
    max_steps: usize,
}

/// The nodes, the root first. `cutoffs` is empty if the task has none.
pub(super) fn unfold(
    db: &Database,
    tuples: &Tuples,
    cutoffs: &[Time],
    atoms: usize,
    barred: &[String],
    budget: &Budget,
) -> Vec<Draft> {
    let mut calendar = cutoffs.to_vec();
    calendar.sort_unstable();
    calendar.dedup();
    let unfolding = Unfolding {
        calendar,
        db,
        hops: Hop::all(db, barred),
        cutoffs,
        budget,
        max_steps: MAX_STEPS.min(atoms),
    };
    let tree = || {
        let mut nodes = unfolding.grow(tuples);
        merge_upwards(db, &mut nodes);
        compose(&mut nodes);
        delays::split(db, &mut nodes, cutoffs);
        nodes
    };
    let cycles = Cycles {
        db,
        hops: &unfolding.hops,
        budget,
        tuples,
        cutoffs,
    };
    let (mut nodes, cycles) = rayon::join(tree, || cycles.find(atoms));
    for (mut lists, lookups) in cycles {
        lists.end = nodes.len();
        nodes.push(unfolding.with_lookups(Draft {
            lookups,
            len: lists.targets.len(),
            steps: MAX_STEPS,
            walks: f64::MAX,
            ..Draft::default()
        }));
        nodes[0].lists.push(lists);
    }
    nodes
}

impl Unfolding<'_> {
    fn grow(&self, tuples: &Tuples) -> Vec<Draft> {
        let own = |var: usize| {
            let elements = tuples.iter().map(|tuple| tuple[var]).collect();
            Lookup::own(var as Var, self.db.sort_of(tuples.get(0)[var]), elements)
        };
        let root = Draft {
            len: tuples.len(),
            walks: tuples.len() as f64,
            lookups: (0..tuples.arity()).map(own).collect(),
            origins: tuples.iter().map(|tuple| tuple[0]).collect(),
            ..Draft::default()
        };
        let mut nodes = vec![self.with_lookups(root)];
        let mut spare = SPARE_ENTRIES;
        for steps in 1..=self.max_steps {
            let mut found = Vec::new();
            for (at, node) in nodes.iter().enumerate() {
                let due = |lookup: &&Lookup| node.steps + lookup.path.steps.len() + 1 == steps;
                for lookup in node.lookups.iter().filter(due) {
                    let hops =
                        self.onward(lookup, node, node.after_dated_step)
                            .filter(|&(hop, _)| {
                                // Past a bond only both ways count, or a second step the same way.
                                let is_free =
                                    node.bond.is_none_or(|bond| bond == hop && steps == 2);
                                !self.hops[hop].single && (is_free || !self.hops[hop].in_union)
                            });
                    let mut owner = lookup.elements.clone();
                    let anchors = Arc::new((renumber(&mut owner), owner));
                    for (hop, sight) in hops.filter(|&(hop, _)| self.hops[hop].is_used(&anchors.0))
                    {
                        let size: usize =
                            anchors.0.iter().map(|&e| self.hops[hop].fan_out(e)).sum();
                        let direct = at == 0 && steps <= 2;
                        if self.budget.spend(4 * anchors.0.len() as u64).is_err() {
                            break;
                        }
                        if direct || (size <= spare && nodes.len() + found.len() < MAX_NODES) {
                            spare = if direct { spare } else { spare - size };
                            found.push((at, lookup, anchors.clone(), hop, sight));
                        }
                    }
                }
            }
            let branch =
                |(at, lookup, anchors, hop, sight): (usize, _, Arc<(Vec<_>, Vec<_>)>, _, _)| {
                    let mut lists = self.lists(lookup, &anchors.0, &anchors.1, hop, sight, at == 0);
                    let rows = Lookup {
                        path: Arc::default(),
                        sort: self.hops[hop].to,
                        elements: renumber(&mut lists.targets),
                        last: Some(hop),
                    };
                    let node = Draft {
                        len: rows.elements.len(),
                        origins: lists.pass_on(&nodes[at].origins, rows.elements.len()),
                        lookups: vec![rows],
                        lists: Vec::new(),
                        moments: Vec::new(),
                        walks: nodes[at].walks * lists.mean_len(),
                        steps,
                        after_dated_step: sight == Sight::Dated || nodes[at].after_dated_step,
                        bond: self.hops[hop].is_bond().then_some(hop).or(nodes[at].bond),
                    };
                    (at, lists, self.with_lookups(node))
                };
            let branches: Vec<_> = (found.into_par_iter())
                .filter(|_| self.budget.check().is_ok())
                .map(branch)
                .inspect(|(_, lists, node)| {
                    let cells = lists.targets.len() + node.len * node.lookups.len();
                    let _ = self.budget.spend(10 * cells as u64);
                })
                .collect();
            for (at, mut lists, node) in branches.into_iter().filter(|b| !b.1.targets.is_empty()) {
                lists.end = nodes.len();
                nodes[at].lists.push(lists);
                nodes.push(node);
            }
        }
        nodes
    }

    /// The hops that may follow a lookup of `node`, and how the cutoff limits each.
    /// If the node is `blind`, it can follow none that needs the cutoff itself.
    fn onward(
        &self,
        lookup: &Lookup,
        node: &Draft,
        blind: bool,
    ) -> impl Iterator<Item = (usize, Sight)> + use<'_> {
        let (sort, last) = (lookup.sort, lookup.last.map(|last| &self.hops[last]));
        let (visible, is_near) = (
            node.steps + lookup.path.steps.len() > 0,
            node.walks <= MAX_WALKS,
        );
        let hops = self.hops.iter().enumerate();
        hops.filter(move |(_, hop)| hop.from == sort && hop.may_follow(last))
            .filter_map(move |(at, hop)| match (hop.is_dated(visible), blind) {
                (false, _) => Some((at, Sight::Free)),
                (true, false) => Some((at, Sight::Dated)),
                (true, true) => (is_near && self.is_prompt(at)).then_some((at, Sight::Prompt)),
            })
    }

    /// Tells the first cutoff that sees a row where `hop` starts.
    fn first_cutoff(&self, hop: usize) -> impl Fn(Element) -> Time {
        let sort = &self.db.sorts()[self.hops[hop].from];
        let times = self.db.earliest(sort);
        move |start| {
            let time = times
                .zip(sort.row(start))
                .map_or(Time::MIN, |(times, row)| times[row]);
            let first = self.calendar.partition_point(|&cutoff| cutoff <= time);
            self.calendar.get(first).copied().unwrap_or(Time::MIN)
        }
    }

    fn is_prompt(&self, hop: usize) -> bool {
        let (first_cutoff, last) = (self.first_cutoff(hop), self.calendar.last());
        let seen =
            (self.hops[hop].some_times()).filter(|(_, time)| last.is_some_and(|last| time < last));
        mean(seen.map(|(start, time)| f64::from(time < first_cutoff(start))))
            .is_some_and(|share| share >= PROMPT)
    }

    /// Adds the rows that the node's own refer to, unless they are known already.
    fn with_lookups(&self, mut node: Draft) -> Draft {
        let (mut lookups, steps) = (std::mem::take(&mut node.lookups), node.steps);
        let longest = MAX_LOOKUP_STEPS - usize::from(steps > 0) - usize::from(steps > 2);
        let mut at = 0;
        while at < lookups.len() && lookups[at].path.steps.len() < longest {
            let is_direct = steps == 0 && lookups[at].path.steps.is_empty();
            for (hop, sight) in self.onward(&lookups[at], &node, steps > 0) {
                if self.hops[hop].single && (is_direct || lookups.len() < MAX_LOOKUPS) {
                    let next = self.lookup(&lookups[at], hop, sight);
                    let repeats = |old: &Vec<Element>| {
                        let mut pairs = next.elements.iter().zip(old);
                        !old.is_empty() && pairs.all(|(new, old)| *new == NULL || new == old)
                    };
                    let known = lookups.iter().map(|old| &old.elements);
                    if !known.chain([&node.origins]).any(repeats) {
                        lookups.push(next);
                    }
                }
            }
            at += 1;
        }
        Draft { lookups, ..node }
    }

    fn lookup(&self, from: &Lookup, hop: usize, sight: Sight) -> Lookup {
        let first_cutoff = self.first_cutoff(hop);
        let reach = |(row, &start): (usize, &Element)| {
            let (mut reached, cutoff) = match sight {
                Sight::Free => (NULL, Time::MAX),
                Sight::Dated => (NULL, self.cutoffs[row]),
                Sight::Prompt => (NULL, first_cutoff(start)),
            };
            self.hops[hop].follow(start, sight != Sight::Free, |time, element| {
                if time < cutoff {
                    reached = element;
                }
            });
            reached
        };
        let mut path = Path::clone(&from.path);
        path.steps.push(self.hops[hop].step());
        Lookup {
            path: path.into(),
            sort: self.hops[hop].to,
            elements: from.elements.iter().enumerate().map(reach).collect(),
            last: Some(hop),
        }
    }

    fn lists(
        &self,
        from: &Lookup,
        anchors: &[Element],
        owner: &[u32],
        hop: usize,
        sight: Sight,
        of_examples: bool,
    ) -> Lists {
        let mut path = Path::clone(&from.path);
        path.dated = (sight == Sight::Dated).then_some(path.steps.len());
        path.steps.push(self.hops[hop].step());
        // Rows that no example can see are left out, so they cannot even shift a threshold.
        let latest = self.cutoffs.iter().max().copied().unwrap_or(Time::MIN);
        let mut horizon = vec![if of_examples { Time::MIN } else { latest }; anchors.len()];
        let examples = owner
            .iter()
            .zip(self.cutoffs)
            .filter(|o| of_examples && *o.0 != NULL);
        for (&list, &cutoff) in examples {
            horizon[list as usize] = horizon[list as usize].max(cutoff);
        }
        if sight == Sight::Prompt {
            horizon = anchors
                .iter()
                .copied()
                .map(self.first_cutoff(hop))
                .collect();
        }
        let dated = sight != Sight::Free;
        Lists::collect(path, 0, owner.to_vec(), anchors.len(), |list, entries| {
            self.hops[hop].follow(anchors[list], dated, |time, element| {
                if !dated || time < horizon[list] {
                    entries.push((time, element));
                }
            });
        })
    }
}

/// Gives the examples lists of the rows two or three to-many steps away, the smallest first.
fn compose(nodes: &mut [Draft]) {
    let Some((root, inner)) = nodes.split_first_mut() else {
        return;
    };
    let own: usize = root.lists.iter().map(|lists| lists.targets.len()).sum();
    let mut spare = SPARE_ENTRIES.max(own);
    let mut queue = BinaryHeap::new();
    let mut offered = 0;
    while root.lists.len() < MAX_NODES {
        for (at, first) in root.lists.iter().enumerate().skip(offered) {
            // Prediction walks the undated part anew for each cutoff, so that must be small.
            let short = first.targets.len() <= 64 * first.offsets.len();
            for (index, next) in inner[first.end - 1].lists.iter().enumerate() {
                let steps = first.path.steps.len() + next.path.steps.len();
                if next.path.dated.is_none() || short {
                    queue.push(Reverse((steps, first.size_then(next), at, index)));
                }
            }
        }
        offered = root.lists.len();
        let Some(Reverse((_, size, at, index))) = queue.pop() else {
            break;
        };
        if size <= spare {
            spare -= size;
            let first = &root.lists[at];
            root.lists
                .push(first.then(&inner[first.end - 1].lists[index]));
        }
    }
}
