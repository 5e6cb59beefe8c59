//! The part of a database that a query of bounded size can reach, split into sorts.

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget, Database, Element, Relation, Stop, Tuples};

use crate::Options;

const FAR: u8 = u8::MAX;

/// Elements are numbered afresh within each sort, so that sets of them are short.
pub(super) struct World {
    pub(super) links: Vec<Link>,
    /// For each sort and each d, the elements within d atoms of an example.
    pub(super) balls: Vec<Vec<BitSet>>,
    pub(super) examples: Tuples,
    /// The sort of each position of the examples.
    pub(super) head: Vec<usize>,
    /// For each d, sort and element, which of some required examples lie within d atoms of it.
    anchors: Vec<Vec<Vec<u32>>>,
    all_anchors: u32,
}

/// The reachable tuples of a relation. A unary relation gives a link for each sort that it meets.
pub(super) struct Link {
    /// The index of the relation in the database.
    pub(super) source: usize,
    pub(super) sorts: Vec<usize>,
    pub(super) rows: Relation,
    /// The elements at each position.
    pub(super) columns: Vec<BitSet>,
    /// Whether each position determines the whole tuple, and that may be used to prune.
    pub(super) keys: Vec<bool>,
    /// The ways in which tuples repeat elements: for each position, the first with its element.
    pub(super) patterns: Vec<Vec<usize>>,
    /// For each position, the most atoms in a part of a query that hangs by that position from a
    /// quantified variable.
    pub(super) room: Vec<usize>,
}

impl World {
    pub(super) fn new(
        db: &Database,
        examples: &Tuples,
        options: &Options,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let depth = options.atoms;
        let distance = distances(db, examples, depth, budget)?;
        let reached = |tuple: &&[Element]| {
            tuple
                .iter()
                .any(|&e| (distance[e as usize] as usize) < depth)
        };
        let (sort_of, sorts) = infer_sorts(db, examples, &reached);
        let mut members = vec![Vec::new(); sorts];
        let mut local = vec![0; db.size()];
        for element in (0..db.size()).filter(|&element| distance[element] != FAR) {
            let members = &mut members[sort_of[element] as usize];
            local[element] = members.len() as Element;
            members.push(distance[element] as usize);
        }
        let sorts_of = |tuple: &[Element]| -> Vec<usize> {
            tuple
                .iter()
                .map(|&e| sort_of[e as usize] as usize)
                .collect()
        };
        let renumbered = |tuple: &[Element], into: &mut Vec<Element>| {
            into.extend(tuple.iter().map(|&element| local[element as usize]));
        };

        // Merging two variables adds up their occurrences, and may widen a query.
        let use_keys = options.occurrences.is_none() && options.admit.is_none();
        let mut links = Vec::new();
        for (source, relation) in db.relations().iter().enumerate() {
            budget.spend((4 * relation.tuples().len() * relation.arity()) as u64)?;
            let mut parts: Vec<(Vec<usize>, Vec<Element>)> = Vec::new();
            for tuple in relation.tuples().iter().filter(reached) {
                let sort = sort_of[tuple[0] as usize] as usize;
                let at = parts.iter().position(|(sorts, _)| sorts[0] == sort);
                let at = at.unwrap_or_else(|| {
                    parts.push((sorts_of(tuple), Vec::new()));
                    parts.len() - 1
                });
                renumbered(tuple, &mut parts[at].1);
            }
            for (sorts, elements) in parts {
                let sizes: Vec<usize> = sorts.iter().map(|&sort| members[sort].len()).collect();
                links.push(Link::new(source, sorts, &sizes, elements, use_keys));
            }
        }
        let mut elements = Vec::new();
        examples
            .iter()
            .for_each(|tuple| renumbered(tuple, &mut elements));
        let balls = |distances: &Vec<usize>| {
            let ball = |d| BitSet::from_fn(distances.len(), |element| distances[element] <= d);
            (0..=depth).map(ball).collect()
        };
        let mut world = Self {
            links,
            balls: members.iter().map(balls).collect(),
            examples: Tuples::new(examples.arity(), elements),
            head: sorts_of(examples.get(0)),
            anchors: Vec::new(),
            all_anchors: 0,
        };
        world.share_out_room(depth);
        if let Some(required) = options.required {
            world.anchor(required, depth, budget)?;
        }
        Ok(world)
    }

    /// Walks outwards from the head. Leaving a variable by the key through which it was entered
    /// leads back to the same tuple, so no smallest query does that.
    fn share_out_room(&mut self, atoms: usize) {
        let mut entered: HashSet<_> = self.head.iter().map(|&sort| (sort, None)).collect();
        for room in (1..=atoms).rev() {
            let mut next = HashSet::new();
            for (index, link) in self.links.iter_mut().enumerate() {
                let arity = link.sorts.len();
                for from in 0..arity {
                    let open =
                        |&(sort, key): &_| sort == link.sorts[from] && key != Some((index, from));
                    if !entered.iter().any(open) {
                        continue;
                    }
                    if room < atoms {
                        link.room[from] = link.room[from].max(room);
                    }
                    let entry = |to: usize| (link.sorts[to], link.keys[to].then_some((index, to)));
                    next.extend((0..arity).filter(|&to| to != from).map(entry));
                }
            }
            entered = next;
        }
    }

    fn anchor(&mut self, required: &BitSet, depth: usize, budget: &Budget) -> Result<(), Stop> {
        let blank = |balls: &Vec<BitSet>| vec![0; balls[0].universe()];
        let mut near: Vec<Vec<u32>> = self.balls.iter().map(blank).collect();
        for (bit, example) in (0..u32::BITS).zip(required.iter()) {
            self.all_anchors |= 1 << bit;
            for (&sort, &element) in self.head.iter().zip(self.examples.get(example)) {
                near[sort][element as usize] |= 1 << bit;
            }
        }
        for _ in 0..=depth {
            let mut further = near.clone();
            for link in self.links.iter().filter(|link| link.sorts.len() > 1) {
                budget.spend(4 * link.rows.tuples().len() as u64)?;
                for tuple in link.rows.tuples().iter() {
                    let places = || link.sorts.iter().zip(tuple);
                    let bits = places().fold(0, |bits, (&sort, &e)| bits | near[sort][e as usize]);
                    places().for_each(|(&sort, &e)| further[sort][e as usize] |= bits);
                }
            }
            self.anchors.push(std::mem::replace(&mut near, further));
        }
        Ok(())
    }

    /// Whether `set` has an element within `distance` of some example, and of each required one.
    pub(super) fn serves(&self, sort: usize, set: &BitSet, distance: usize) -> bool {
        if self.all_anchors == 0 {
            return set.intersects(&self.balls[sort][distance]);
        }
        let mut met = 0;
        set.iter().any(|element| {
            met |= self.anchors[distance][sort][element];
            met == self.all_anchors
        })
    }

    /// The elements at `position` of these examples.
    pub(super) fn column(&self, position: usize, examples: &BitSet) -> BitSet {
        let members = examples
            .iter()
            .map(|i| self.examples.get(i)[position] as usize);
        BitSet::from_members(self.balls[self.head[position]][0].universe(), members)
    }
}

impl Link {
    fn new(
        source: usize,
        sorts: Vec<usize>,
        sizes: &[usize],
        elements: Vec<Element>,
        use_keys: bool,
    ) -> Self {
        let arity = sorts.len();
        let rows = Relation::new("", Tuples::new(arity, elements));
        let column = |at: usize| {
            BitSet::from_members(
                sizes[at],
                rows.tuples().iter().map(|tuple| tuple[at] as usize),
            )
        };
        let columns: Vec<BitSet> = (0..arity).map(column).collect();
        let mut patterns = HashSet::new();
        let mut pattern = Vec::new();
        let may_repeat = (1..arity).any(|at| sorts[..at].contains(&sorts[at]));
        for tuple in rows
            .tuples()
            .iter()
            .take(if may_repeat { usize::MAX } else { 1 })
        {
            let same = |a: usize, b: usize| sorts[a] == sorts[b] && tuple[a] == tuple[b];
            pattern.clear();
            pattern.extend((0..arity).map(|at| (0..at).find(|&b| same(at, b)).unwrap_or(at)));
            patterns.get_or_insert_with(&pattern, Vec::clone);
        }
        let is_key = |column: &BitSet| use_keys && column.count() == rows.tuples().len();
        Self {
            source,
            sorts,
            keys: columns.iter().map(is_key).collect(),
            rows,
            columns,
            patterns: patterns.into_iter().collect(),
            room: vec![0; arity],
        }
    }
}

/// The fewest atoms from an example to each element, up to `depth`.
fn distances(
    db: &Database,
    examples: &Tuples,
    depth: usize,
    budget: &Budget,
) -> Result<Vec<u8>, Stop> {
    let mut distance = vec![FAR; db.size()];
    examples
        .iter()
        .flatten()
        .for_each(|&element| distance[element as usize] = 0);
    for d in 0..depth as u8 {
        for relation in db
            .relations()
            .iter()
            .filter(|relation| relation.arity() > 1)
        {
            budget.spend(2 * relation.tuples().len() as u64)?;
            for tuple in relation.tuples().iter() {
                if tuple.iter().any(|&element| distance[element as usize] == d) {
                    for &element in tuple {
                        distance[element as usize] = distance[element as usize].min(d + 1);
                    }
                }
            }
        }
    }
    Ok(distance)
}

/// The sort of each reached element, and the number of sorts. Two positions that share an element
/// have one sort. Unary relations join nothing, so they do not merge sorts.
fn infer_sorts(
    db: &Database,
    examples: &Tuples,
    reached: &impl Fn(&&[Element]) -> bool,
) -> (Vec<u32>, usize) {
    fn root(parent: &[u32], mut slot: u32) -> u32 {
        while parent[slot as usize] != slot {
            slot = parent[slot as usize];
        }
        slot
    }
    let mut slot_of = vec![u32::MAX; db.size()];
    let mut parent: Vec<u32> = Vec::new();
    let joins = db
        .relations()
        .iter()
        .filter(|relation| relation.arity() > 1);
    for (index, tuples) in [examples]
        .into_iter()
        .chain(joins.map(Relation::tuples))
        .enumerate()
    {
        let first = parent.len() as u32;
        parent.extend(first..first + tuples.arity() as u32);
        for tuple in tuples.iter().filter(|tuple| index == 0 || reached(tuple)) {
            for (slot, &element) in (first..).zip(tuple) {
                let known = &mut slot_of[element as usize];
                if *known == u32::MAX {
                    *known = slot;
                }
                let (a, b) = (root(&parent, *known), root(&parent, slot));
                parent[a.max(b) as usize] = a.min(b);
            }
        }
    }
    let mut number = vec![u32::MAX; parent.len()];
    let mut sorts = 0;
    for slot in slot_of.iter_mut().filter(|slot| **slot != u32::MAX) {
        let number = &mut number[root(&parent, *slot) as usize];
        if *number == u32::MAX {
            *number = sorts;
            sorts += 1;
        }
        *slot = *number;
    }
    (slot_of, sorts as usize)
}
