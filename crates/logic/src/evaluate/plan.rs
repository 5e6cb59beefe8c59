//! The order in which a quantifier's variables are tried, and where their values come from.

use hashbrown::{HashMap, HashSet};

use super::tree::{Block, Guard, Node, Slot, Step, Value};
use crate::Comparison;
use crate::sorts::Variables;

/// How far a guard is sought through the variables of inner quantifiers.
const MAX_HOPS: usize = 3;

/// The cost of a guard that is not tied to any value, before its length is added.
const SCAN: usize = 1 << 24;

impl Guard {
    /// A rough number of values.
    fn cost(&self) -> usize {
        match self {
            Self::Same(_) | Self::Solved { .. } => 1,
            Self::Index { .. } => 4,
            Self::Union(guards) => guards.iter().map(Self::cost).fold(0, usize::saturating_add),
            Self::Through(_, guards) => guards[0].cost().saturating_mul(guards[1].cost()),
            Self::Column(relation, _) => SCAN + relation.tuples().len(),
            Self::All(_) => usize::MAX,
        }
    }

    /// The cheapest guard for `slot` that `node` implies, given the slots with values.
    fn find(node: &Node, slot: Slot, known: &dyn Fn(Slot) -> bool, hops: usize) -> Option<Self> {
        match node {
            Node::Equal(a, b) if *a == slot && known(*b) => Some(Self::Same(*b)),
            Node::Equal(a, b) if *b == slot && known(*a) => Some(Self::Same(*a)),
            Node::Relation(relation, args) => {
                let (relation, to) = (relation.clone(), args.iter().position(|&a| a == slot)?);
                Some(match args.iter().position(|&arg| known(arg)) {
                    Some(from) => Self::Index {
                        relation,
                        from,
                        slot: args[from],
                        to,
                    },
                    None => Self::Column(relation, to),
                })
            }
            Node::All(parts) => Self::best(parts, slot, known, hops),
            Node::Any(parts) => {
                let guards = parts.iter().map(|part| Self::find(part, slot, known, hops));
                guards.collect::<Option<_>>().map(Self::Union)
            }
            Node::Exists(block) if hops > 0 && block.free.contains(&slot) => {
                let inner: Vec<_> = block.steps.iter().map(|step| step.slot).collect();
                Self::through(&block.conjuncts, &inner, slot, known, hops - 1)
            }
            _ => None,
        }
    }

    fn best(parts: &[Node], slot: Slot, known: &dyn Fn(Slot) -> bool, hops: usize) -> Option<Self> {
        let guards = parts
            .iter()
            .filter_map(|part| Self::find(part, slot, known, hops));
        guards.min_by_key(Self::cost)
    }

    /// A guard for `slot` in a conjunction, by way of its `inner` variables if that avoids a scan.
    fn through(
        parts: &[Node],
        inner: &[Slot],
        slot: Slot,
        known: &dyn Fn(Slot) -> bool,
        hops: usize,
    ) -> Option<Self> {
        let direct = Self::best(parts, slot, known, hops);
        let is_tied = |guard: &Self| guard.cost() < SCAN;
        if hops == 0 || direct.as_ref().is_some_and(is_tied) {
            return direct;
        }
        let mut unknown = inner.iter().filter(|&&via| !known(via)).take(MAX_HOPS + 1);
        let indirect = unknown.find_map(|&via| {
            let first = Self::best(parts, via, known, 0).filter(is_tied)?;
            let known = |other| other == via || known(other);
            let second = Self::through(parts, inner, slot, &known, hops - 1).filter(is_tied)?;
            Some(Self::Through(via, [first, second].into()))
        });
        indirect.or(direct)
    }
}

fn flatten<'a>(node: Node<'a>, conjuncts: &mut Vec<Node<'a>>) {
    match node {
        Node::All(parts) => parts.into_iter().for_each(|part| flatten(part, conjuncts)),
        other => conjuncts.push(other),
    }
}

/// A guard for a number variable from an equation `slot = term`.
fn solve(node: &Node, conjunct: usize, slot: Slot, known: &dyn Fn(Slot) -> bool) -> Option<Guard> {
    let Node::Compare(a, Comparison::Equal, b) = node else {
        return None;
    };
    let is_it = |value: &Value| matches!(value, Value::Variable(s) if *s == slot);
    let (side, left) = [(b, a, true), (a, b, false)]
        .into_iter()
        .find_map(|(it, side, left)| is_it(it).then_some((side, left)))?;
    let mut free = Vec::new();
    side.free(&mut free);
    let solved = Guard::Solved { conjunct, left };
    free.into_iter().all(known).then_some(solved)
}

impl<'a> Block<'a> {
    /// Plans the search for `slots`. The block and all inside it make these `mentions`.
    pub(super) fn plan(
        id: usize,
        slots: &[Slot],
        body: Node<'a>,
        mentions: std::ops::Range<usize>,
        variables: &Variables,
    ) -> Self {
        /// Variables weighed for each step, so that planning stays linear in a long formula.
        const CONSIDERED: usize = 16;
        let mut conjuncts = Vec::new();
        flatten(body, &mut conjuncts);
        let mut uses: HashMap<Slot, Vec<usize>> = slots.iter().map(|&s| (s, Vec::new())).collect();
        let mut waiting = Vec::new();
        for (index, conjunct) in conjuncts.iter().enumerate() {
            let mut free = Vec::new();
            conjunct.free(&mut free);
            free.sort_unstable();
            free.dedup();
            free.retain(|slot| uses.contains_key(slot));
            free.iter()
                .for_each(|&s| uses.entry(s).or_default().push(index));
            waiting.push(free.len());
        }
        let first = (0..conjuncts.len()).filter(|&i| waiting[i] == 0).collect();

        let is_outer = |slot: Slot| {
            let earlier = variables.declared[slot] < mentions.start;
            !uses.contains_key(&slot) && (earlier || variables.free.contains(&slot))
        };
        let mentions = &variables.mentions[mentions.clone()];
        let mut free: Vec<_> = mentions.iter().copied().filter(|&s| is_outer(s)).collect();
        free.sort_unstable();
        free.dedup();

        let (mut open, mut done, mut steps) = (slots.to_vec(), HashSet::new(), Vec::new());
        while !open.is_empty() {
            let known = |slot: Slot| done.contains(&slot) || free.binary_search(&slot).is_ok();
            let guard = |&slot: &Slot| {
                let guards = uses[&slot].iter().filter_map(|&i| {
                    let solved = solve(&conjuncts[i], i, slot, &known);
                    solved.or_else(|| Guard::find(&conjuncts[i], slot, &known, MAX_HOPS))
                });
                let all = Guard::All(variables.range(slot));
                guards.min_by_key(Guard::cost).unwrap_or(all)
            };
            let weighed = open.iter().take(CONSIDERED).map(guard).enumerate();
            let Some((at, guard)) = weighed.min_by_key(|(_, guard)| guard.cost()) else {
                break;
            };
            let slot = open.remove(at);
            done.insert(slot);
            let mut tests = uses[&slot].clone();
            tests.retain(|&i| {
                waiting[i] -= 1;
                waiting[i] == 0
            });
            let differs = Vec::new();
            steps.push(Step {
                slot,
                guard,
                tests,
                differs,
            });
        }

        let step_of: HashMap<Slot, usize> = steps.iter().map(|step| step.slot).zip(0..).collect();
        for (index, conjunct) in conjuncts.iter_mut().enumerate() {
            if let Node::Distinct(list) = conjunct {
                list.sort_by_key(|slot| step_of.get(slot));
                for (place, slot) in list.iter().enumerate() {
                    if let Some(&step) = step_of.get(slot) {
                        steps[step].differs.push((index, place));
                    }
                }
            }
        }
        Self {
            id,
            free,
            conjuncts,
            first,
            steps,
        }
    }
}
