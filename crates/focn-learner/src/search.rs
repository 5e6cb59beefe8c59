//! The search for parameters.
//!
//! A parameter is attached to an example if a chain of parameters, each within distance 2r + 1 of
//! the one before, leads to it. Two examples have isomorphic spheres exactly if they have the same
//! parameters attached, and isomorphic spheres with those alone. So a clash can be settled only by
//! a parameter near one of its two examples, or near one that is attached to them. Branching on
//! those reaches distance (2r + 1)ℓ, and the number of branches does not grow with the examples.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use relsep_core::{Element, Examples};

use crate::explorer::Explorer;
use crate::{Error, Unknown};

/// Examples with isomorphic spheres.
#[derive(Clone, Default)]
pub(crate) struct Group {
    /// The negative examples, then the positive ones.
    pub(crate) members: [Vec<usize>; 2],
    /// A bit for each parameter that is attached to them.
    attached: u64,
}

impl Group {
    /// The errors that its majority label makes.
    pub(crate) fn errors(&self) -> usize {
        self.members[0].len().min(self.members[1].len())
    }
}

/// Sorts examples by their spheres with some parameters.
pub(crate) fn by_sphere(
    explorer: &mut Explorer,
    examples: &Examples,
    among: impl Iterator<Item = usize>,
    parameters: &[Element],
    radius: usize,
) -> Result<Vec<Group>, Error> {
    let (mut index_of, mut groups) = (HashMap::new(), Vec::new());
    for example in among {
        let centres = [examples.tuples().get(example), parameters].concat();
        let form = explorer.sphere(&centres, radius)?.form(explorer.budget)?;
        let index = *index_of.entry(form).or_insert(groups.len());
        groups.resize_with(index_of.len(), Group::default);
        groups[index].members[examples.labels()[example] as usize].push(example);
    }
    Ok(groups)
}

/// Some parameters, and the clashes that they leave.
struct Node {
    parameters: Vec<Element>,
    /// For each parameter, the elements within the radius, and a bit for each parameter that it is
    /// attached to, its own included.
    clusters: Vec<(HashSet<Element>, u64)>,
    groups: Vec<Group>,
    group_of: HashMap<usize, usize>,
    errors: usize,
}

impl Node {
    fn new(
        parameters: Vec<Element>,
        clusters: Vec<(HashSet<Element>, u64)>,
        groups: Vec<Group>,
    ) -> Self {
        let members = groups
            .iter()
            .enumerate()
            .flat_map(|(index, group)| group.members.iter().flatten().map(move |&e| (e, index)));
        let (group_of, errors) = (members.collect(), groups.iter().map(Group::errors).sum());
        Self {
            parameters,
            clusters,
            groups,
            group_of,
            errors,
        }
    }
}

/// The examples that one more parameter is attached to.
struct Touch {
    /// The parameters that it is attached to, itself included.
    cluster: u64,
    /// For each group, those of its members.
    members: BTreeMap<usize, [Vec<usize>; 2]>,
}

pub(crate) struct Search<'a, 'e> {
    explorer: &'a mut Explorer<'e>,
    examples: &'a Examples,
    radius: usize,
    /// For each element, the clashing examples that have it within the radius.
    near: HashMap<Element, Vec<usize>>,
    /// Only fewer errors than this are of interest.
    bound: usize,
    best: Option<Vec<Element>>,
    /// A hub that kept a choice of parameters from being tried.
    skipped: Option<Unknown>,
}

impl<'a, 'e> Search<'a, 'e> {
    /// The fewest parameters, and at most `most`, that leave the fewest errors, if those are fewer
    /// than `bound`. `groups` are the clashes without any.
    pub(crate) fn run(
        explorer: &'a mut Explorer<'e>,
        examples: &'a Examples,
        groups: Vec<Group>,
        radius: usize,
        most: usize,
        bound: usize,
    ) -> Result<Option<Vec<Element>>, Error> {
        let root = Node::new(Vec::new(), Vec::new(), groups);
        let (best, bound) = ((root.errors < bound).then(Vec::new), bound.min(root.errors));
        if most == 0 || bound == 0 {
            return Ok(best);
        }
        let mut near: HashMap<_, Vec<_>> = HashMap::new();
        for &example in root
            .groups
            .iter()
            .flat_map(|group| group.members.iter().flatten())
        {
            let ball = explorer.ball(examples.tuples().get(example), radius)?;
            ball.elements
                .iter()
                .for_each(|&e| near.entry(e).or_default().push(example));
        }
        let mut search = Self {
            explorer,
            examples,
            radius,
            near,
            bound,
            best,
            skipped: None,
        };
        for count in 1..=most {
            search.descend(&root, count, &mut HashSet::new())?;
            match search.skipped.take() {
                _ if search.bound == 0 => break,
                Some(hub) => return Err(hub.into()),
                None => {}
            }
        }
        Ok(search.best)
    }

    /// Tries up to `left` more parameters. Each set that has one of `tried` has been seen.
    fn descend(
        &mut self,
        node: &Node,
        left: usize,
        tried: &mut HashSet<Element>,
    ) -> Result<(), Error> {
        let mut candidates = self.candidates(node)?;
        candidates.retain(|element| !tried.contains(element));
        for &candidate in &candidates {
            if self.bound == 0 {
                break;
            }
            tried.insert(candidate);
            let outcome = self.extend(node, candidate, left, tried);
            self.unless_hub(outcome)?;
        }
        candidates
            .iter()
            .for_each(|element| _ = tried.remove(element));
        Ok(())
    }

    /// A hub leaves the answer open only if no other choice of as many parameters is consistent.
    fn unless_hub<T>(&mut self, outcome: Result<T, Error>) -> Result<Option<T>, Error> {
        match outcome {
            Err(Error::Unknown(hub @ Unknown::Hub { .. })) => {
                self.skipped.get_or_insert(hub);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Of any `bound` disjoint clashes, a better choice settles one. These elements could, in an
    /// order that puts near ones first and depends on nothing but names.
    fn candidates(&mut self, node: &Node) -> Result<Vec<Element>, Error> {
        let pairs = node.groups.iter().flat_map(|group| {
            let pairs = group.members[1].iter().zip(&group.members[0]);
            pairs.map(|(&positive, &negative)| ([positive, negative], group.attached))
        });
        let mut starts = Vec::new();
        for (pair, attached) in pairs.take(self.bound) {
            starts.extend(
                pair.iter()
                    .flat_map(|&example| self.examples.tuples().get(example)),
            );
            starts.extend(selected(&node.parameters, attached));
        }
        let mut seen = HashSet::new();
        let mut found: Vec<Element> = starts.into_iter().filter(|&e| seen.insert(e)).collect();
        let (mut done, mut distance) = (0, 0);
        while done < found.len() && distance <= self.radius.saturating_mul(2) {
            let end = found.len();
            for at in done..end {
                let around = self.explorer.ball(&found[at..=at], 1);
                let around = self
                    .unless_hub(around)?
                    .map_or(Vec::new(), |ball| ball.elements);
                found.extend(around.into_iter().filter(|&e| seen.insert(e)));
            }
            found[end..].sort_by_cached_key(|&element| self.explorer.access.name(element));
            (done, distance) = (end, distance + 1);
        }
        Ok(found)
    }

    fn touch(&mut self, node: &Node, candidate: Element) -> Result<Touch, Error> {
        // Two balls of radius r touch exactly if one meets the other's ball of radius r + 1.
        let reach = self
            .explorer
            .ball(&[candidate], self.radius.saturating_add(1))?
            .elements;
        let met = node
            .clusters
            .iter()
            .filter(|(ball, _)| reach.iter().any(|e| ball.contains(e)));
        let cluster = met.fold(1 << node.parameters.len(), |all, (_, cluster)| {
            all | cluster
        });

        let mut touched: Vec<usize> = reach
            .iter()
            .filter_map(|e| self.near.get(e))
            .flatten()
            .copied()
            .collect();
        if !cluster.is_power_of_two() {
            let through = node
                .groups
                .iter()
                .filter(|group| group.attached & cluster != 0);
            touched.extend(through.flat_map(|group| group.members.iter().flatten()));
        }
        self.explorer
            .budget
            .spend(10 * (reach.len() + touched.len()) as u64)?;
        touched.sort_unstable();
        touched.dedup();
        let mut members: BTreeMap<_, [Vec<_>; 2]> = BTreeMap::new();
        for example in touched {
            if let Some(&group) = node.group_of.get(&example) {
                members.entry(group).or_default()[self.examples.labels()[example] as usize]
                    .push(example);
            }
        }
        Ok(Touch { cluster, members })
    }

    fn extend(
        &mut self,
        node: &Node,
        candidate: Element,
        left: usize,
        tried: &mut HashSet<Element>,
    ) -> Result<(), Error> {
        let Touch { cluster, members } = self.touch(node, candidate)?;
        let mut errors = node.errors;
        for (&index, touched) in &members {
            let group = &node.groups[index];
            let [negative, positive] =
                [0, 1].map(|label| group.members[label].len() - touched[label].len());
            errors -= group.errors() - negative.min(positive);
        }
        let parameters = [&node.parameters[..], &[candidate]].concat();
        let mut groups = Vec::new();
        for (&index, touched) in &members {
            if left == 1 && errors >= self.bound {
                return Ok(());
            }
            if touched.iter().all(|side| !side.is_empty()) {
                let attached = node.groups[index].attached | cluster;
                let (among, centres) = (
                    touched.iter().flatten().copied(),
                    Vec::from_iter(selected(&parameters, attached)),
                );
                let sorted = by_sphere(self.explorer, self.examples, among, &centres, self.radius)?;
                for group in sorted.into_iter().filter(|group| group.errors() > 0) {
                    errors += group.errors();
                    groups.push(Group { attached, ..group });
                }
            }
        }
        if errors < self.bound {
            (self.bound, self.best) = (errors, Some(parameters.clone()));
        }
        if left == 1 || self.bound == 0 {
            return Ok(());
        }

        self.explorer
            .budget
            .spend(20 * node.group_of.len() as u64)?;
        for (index, mut group) in node.groups.iter().cloned().enumerate() {
            for (side, touched) in group
                .members
                .iter_mut()
                .zip(members.get(&index).into_iter().flatten())
            {
                side.retain(|example| touched.binary_search(example).is_err());
            }
            groups.extend((group.errors() > 0).then_some(group));
        }
        let mut clusters = node.clusters.clone();
        clusters
            .iter_mut()
            .filter(|it| it.1 & cluster != 0)
            .for_each(|it| it.1 = cluster);
        let ball = self.explorer.ball(&[candidate], self.radius)?.elements;
        clusters.push((ball.into_iter().collect(), cluster));
        self.descend(&Node::new(parameters, clusters, groups), left - 1, tried)
    }
}

/// The parameters whose bits are set.
fn selected(parameters: &[Element], bits: u64) -> impl Iterator<Item = Element> {
    (0..parameters.len())
        .filter(move |at| bits >> at & 1 == 1)
        .map(|at| parameters[at])
}
