//! Unfolding the schema from the examples into a tree of the rows that they reach.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{Database, Element, NULL, Time, Tuples, Values, Var};

use super::attributes::unary_relations;
use super::cycles::Cycles;
use super::hop::Hop;
use super::lists::{Lists, renumber};
use super::numbering::Numbering;
use crate::column::{Path, mix};

/// The most joins from an example to a list of rows, and from a row to a row that it refers to.
const MAX_STEPS: usize = 4;
const MAX_LOOKUP_STEPS: usize = 3;
/// Shorter paths come first, so these limits cut off the longest.
const MAX_NODES: usize = 40;
const MAX_LOOKUPS: usize = 24;
/// The list entries allowed beyond those of the examples' own lists.
const SPARE_ENTRIES: usize = 1_000_000;

/// The one row, if any, that each row of a node reaches by joins to one row.
pub(super) struct Lookup {
    pub(super) path: Arc<Path>,
    pub(super) sort: usize,
    pub(super) elements: Vec<Element>,
    /// The hop that led to these elements.
    last: Option<usize>,
}

impl Lookup {
    /// The elements of a variable themselves.
    pub(super) fn own(var: Var, sort: usize, elements: Vec<Element>) -> Self {
        Self {
            path: Arc::new(Path {
                var,
                ..Path::default()
            }),
            sort,
            elements,
            last: None,
        }
    }
}

/// The examples, or the rows at the end of one path from them.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) len: usize,
    /// First the rows themselves, for each position.
    pub(super) lookups: Vec<Lookup>,
    pub(super) lists: Vec<Lists>,
    /// The joins from the examples, which are more than its parent's.
    pub(super) steps: usize,
    after_dated_step: bool,
    /// Whether the path has had the choice of either end of a bond. It then takes both together.
    after_bond: bool,
    /// For each row, the one example that reaches it; empty unless each has just one.
    origins: Vec<Element>,
}

struct Unfolding<'a> {
    db: &'a Database,
    hops: Vec<Hop<'a>>,
    cutoffs: &'a [Time],
    /// The numbers at each position of the examples.
    starts: Vec<Option<Numbering>>,
    max_steps: usize,
}

/// The nodes, each before its children. `cutoffs` is empty if the task has none.
pub(super) fn unfold(db: &Database, tuples: &Tuples, cutoffs: &[Time], atoms: usize) -> Vec<Draft> {
    let unfolding = Unfolding {
        db,
        hops: Hop::all(db),
        cutoffs,
        starts: (0..tuples.arity())
            .map(|at| Numbering::of(db, tuples.iter().map(|tuple| tuple[at])))
            .collect(),
        max_steps: MAX_STEPS.min(atoms),
    };
    let tree = || {
        let mut nodes = unfolding.grow(tuples);
        merge_upwards(db, &mut nodes);
        compose(&mut nodes);
        nodes
    };
    let cycles = Cycles {
        db,
        hops: &unfolding.hops,
        starts: &unfolding.starts,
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
                    let hops = self.onward(lookup, node.steps).filter(|&(hop, dated)| {
                        let hop = &self.hops[hop];
                        let halved = node.after_bond && hop.in_union;
                        !(hop.single || halved || (dated && node.after_dated_step))
                    });
                    let mut owner = lookup.elements.clone();
                    let anchors = Arc::new((renumber(&mut owner), owner));
                    for (hop, dated) in hops.filter(|&(hop, _)| self.hops[hop].is_used(&anchors.0))
                    {
                        let size: usize =
                            anchors.0.iter().map(|&e| self.hops[hop].fan_out(e)).sum();
                        let direct = at == 0 && steps <= 2;
                        if direct || (size <= spare && nodes.len() + found.len() < MAX_NODES) {
                            spare = if direct { spare } else { spare - size };
                            found.push((at, lookup, anchors.clone(), hop, dated));
                        }
                    }
                }
            }
            let branch =
                |(at, lookup, anchors, hop, dated): (usize, _, Arc<(Vec<_>, Vec<_>)>, _, _)| {
                    let mut lists = self.lists(lookup, &anchors.0, &anchors.1, hop, dated, at == 0);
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
                        steps,
                        after_dated_step: dated || nodes[at].after_dated_step,
                        after_bond: self.hops[hop].is_bond() || nodes[at].after_bond,
                    };
                    (at, lists, self.with_lookups(node))
                };
            let branches: Vec<_> = found.into_par_iter().map(branch).collect();
            for (at, mut lists, node) in branches.into_iter().filter(|b| !b.1.targets.is_empty()) {
                lists.end = nodes.len();
                nodes[at].lists.push(lists);
                nodes.push(node);
            }
        }
        nodes
    }

    /// The hops that may follow a lookup, and whether a cutoff limits each.
    fn onward(
        &self,
        lookup: &Lookup,
        steps: usize,
    ) -> impl Iterator<Item = (usize, bool)> + use<'_> {
        let (sort, last) = (lookup.sort, lookup.last.map(|last| &self.hops[last]));
        let start = self.starts.get(lookup.path.var as usize).copied().flatten();
        let visible = steps + lookup.path.steps.len() > 0;
        let hops = self.hops.iter().enumerate();
        hops.filter(move |(_, hop)| hop.from == sort && hop.may_follow(last, start))
            .map(move |(at, hop)| (at, hop.is_dated(visible)))
    }

    /// Adds the rows that the node's own refer to, unless they are known already.
    fn with_lookups(&self, mut node: Draft) -> Draft {
        let (lookups, steps) = (&mut node.lookups, node.steps);
        let longest = MAX_LOOKUP_STEPS - usize::from(steps > 0) - usize::from(steps > 2);
        let mut at = 0;
        while at < lookups.len() && lookups[at].path.steps.len() < longest {
            for (hop, dated) in self.onward(&lookups[at], steps) {
                // Only an example knows its cutoff.
                if self.hops[hop].single && !(dated && steps > 0) && lookups.len() < MAX_LOOKUPS {
                    let next = self.lookup(&lookups[at], hop, dated);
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
        node
    }

    fn lookup(&self, from: &Lookup, hop: usize, dated: bool) -> Lookup {
        let reach = |(row, &start): (usize, &Element)| {
            let mut reached = NULL;
            self.hops[hop].follow(start, dated, |time, element| {
                if !dated || time < self.cutoffs[row] {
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
        dated: bool,
        of_examples: bool,
    ) -> Lists {
        let mut path = Path::clone(&from.path);
        path.dated = dated.then_some(path.steps.len());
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
        Lists::collect(path, 0, owner.to_vec(), anchors.len(), |list, entries| {
            self.hops[hop].follow(anchors[list], dated, |time, element| {
                if !dated || time < horizon[list] {
                    entries.push((time, element));
                }
            });
        })
    }
}

/// Merges the rows of each node but the root, from the leaves up.
fn merge_upwards(db: &Database, nodes: &mut [Draft]) {
    for steps in (1..=MAX_STEPS).rev() {
        let merge = |node: &mut Draft| (node.steps == steps).then(|| merge_alike(db, node));
        let classes: Vec<_> = nodes.par_iter_mut().with_max_len(1).map(merge).collect();
        for lists in nodes.iter_mut().flat_map(|node| &mut node.lists) {
            if let Some(classes) = &classes[lists.end] {
                (lists.targets.iter_mut()).for_each(|row| *row = classes[*row as usize]);
            }
        }
    }
}

/// Keeps one of each set of rows that no query over the node's subtree can tell apart, and returns
/// each row's new index. Molecules shrink to their atom types, and texts to their vocabulary.
fn merge_alike(db: &Database, node: &mut Draft) -> Vec<u32> {
    let own = &node.lookups[0];
    let sort = &db.sorts()[own.sort];
    let mut hashes = vec![0; own.elements.len()];
    let mut absorb = |word: &dyn Fn(usize) -> u64| {
        (hashes.iter_mut().enumerate()).for_each(|(row, hash)| *hash = mix(*hash, word(row)));
    };
    let in_sort = |row: usize| (own.elements[row] - sort.elements().start) as usize;
    for (_, values) in sort.attributes() {
        match values {
            Values::Category { codes, .. } => absorb(&|row| codes[in_sort(row)].into()),
            _ => absorb(&|row| values.number(in_sort(row)).to_bits()),
        }
    }
    for relation in unary_relations(db) {
        absorb(&|row| relation.contains(&[own.elements[row]]).into());
    }
    for lookup in node.lookups.iter().filter(|l| l.path.steps.len() == 1) {
        absorb(&|row| lookup.elements[row].into());
    }
    for lists in &node.lists {
        let signatures = lists.signatures();
        absorb(&|row| {
            signatures
                .get(lists.owner[row] as usize)
                .map_or(0, |hash| *hash)
        });
    }
    let mut kept = Vec::new();
    let mut known = HashMap::new();
    let class = |(row, hash): (usize, u64)| {
        *known.entry(hash).or_insert_with(|| {
            kept.push(row);
            kept.len() as u32 - 1
        })
    };
    let classes: Vec<u32> = hashes.into_iter().enumerate().map(class).collect();
    let keep = |column: &mut Vec<u32>| *column = kept.iter().map(|&row| column[row]).collect();
    node.len = kept.len();
    if kept.len() < classes.len() {
        (node.lookups.par_iter_mut()).for_each(|lookup| keep(&mut lookup.elements));
    }
    node.lists.par_iter_mut().for_each(|lists| {
        keep(&mut lists.owner);
        lists.shrink();
    });
    classes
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
