//! Short cycles through the examples: two people in the same film, two pieces in the same column.
//!
//! A cycle is two walks of up to two hops that meet. Its matches become the rows of a node, so the
//! search finds conditions on its variables as it does for any other row.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Element, NULL, Query, Time, Tuples, Var};

use super::draft::Lookup;
use super::hop::Hop;
use super::lists::{Lists, renumber};
use crate::column::Path;

/// The examples on which cycles are tried out, and those of them that must close one.
const PROBED: usize = 256;

const LEAST_CLOSED: usize = 2;

/// The walks that all examples may have along one arm, and along the arms of all cycles.
const ARM_WALKS: usize = 600_000;

const CYCLE_WALKS: usize = 1_000_000;

/// The mean number of walks of an arm whose hops both lead to many rows.
const BUSHY_WALKS: usize = 48;

/// The walks of all pairs of arms that are tried out, the shortest first.
const PROBED_WALKS: usize = 20_000_000;

/// The arms that are tried, the shortest first.
const MAX_ARMS: usize = 1024;

const MAX_CYCLES: usize = 24;

/// Up to two hops from one position of the examples.
#[derive(Clone)]
struct Arm {
    var: usize,
    hops: Vec<usize>,
}

/// For each example, the walks of an arm as their end and the element before it, sorted.
struct Walks {
    offsets: Vec<u32>,
    walks: Vec<[Element; 2]>,
}

pub(super) struct Cycles<'a> {
    pub(super) db: &'a Database,
    pub(super) hops: &'a [Hop<'a>],
    pub(super) budget: &'a Budget,
    pub(super) tuples: &'a Tuples,
    pub(super) cutoffs: &'a [Time],
}

impl Walks {
    fn of(&self, example: usize) -> &[[Element; 2]] {
        &self.walks[self.offsets[example] as usize..self.offsets[example + 1] as usize]
    }

    /// Rising, and each once.
    fn ends(&self) -> Vec<Element> {
        renumber(&mut Vec::from_iter(self.walks.iter().map(|walk| walk[0])))
    }

    /// Calls `visit` with the example, each walk, and the other's walks to the same end.
    fn meet(&self, other: &Self, mut visit: impl FnMut(usize, [Element; 2], &[[Element; 2]])) {
        for example in 0..self.offsets.len() - 1 {
            let mut others = other.of(example);
            for &walk in self.of(example) {
                others = &others[others.iter().take_while(|o| o[0] < walk[0]).count()..];
                let same = others.iter().take_while(|o| o[0] == walk[0]).count();
                visit(example, walk, &others[..same]);
            }
        }
    }
}

/// Whether two rising lists share an element.
fn intersect<'a>(mut one: &'a [Element], mut other: &'a [Element]) -> bool {
    while let Some(&first) = one.first() {
        other = &other[other.partition_point(|&it| it < first)..];
        if other.first() == Some(&first) {
            return true;
        }
        (one, other) = (other, one);
    }
    false
}

impl Cycles<'_> {
    /// For each cycle worth having, the matches of each example and the elements of each variable.
    pub(super) fn find(&self, max_atoms: usize) -> Vec<(Lists, Vec<Lookup>)> {
        let (len, arity) = (self.tuples.len(), self.tuples.arity());
        let probed: Vec<usize> = (0..len)
            .step_by(len.div_ceil(PROBED * arity * arity))
            .collect();
        let arms = self.arms(&probed);
        let ends = Vec::from_iter(arms.iter().map(|arm| arm.1.ends()));
        let mut pairs = Vec::new();
        for (a, b) in (0..arms.len()).flat_map(|a| (0..arms.len()).map(move |b| (a, b))) {
            let (left, right) = (&arms[a].0, &arms[b].0);
            let atoms = left.hops.len() + right.hops.len();
            // Each cycle once: cut in the middle, and read in one direction.
            let forward = match left.var == right.var {
                true if atoms % 2 == 0 => a <= b,
                true => atoms == 1 || left.hops[..].first() <= right.hops.first(),
                false => left.var < right.var,
            };
            let halved = (1..=max_atoms).contains(&atoms) && right.hops.len() == atoms / 2;
            let may_meet = || {
                let last = left.hops.last().zip(right.hops.last());
                last.is_none_or(|(&a, &b)| self.hops[a].may_meet(&self.hops[b]))
            };
            if forward && halved && may_meet() && intersect(&ends[a], &ends[b]) {
                pairs.push((atoms, a, b));
            }
        }
        pairs.sort_unstable();
        let mut spare = PROBED_WALKS;
        pairs.retain(|&(_, a, b)| {
            let left = spare.checked_sub(arms[a].1.walks.len() + arms[b].1.walks.len());
            left.map(|left| spare = left).is_some()
        });
        let size =
            |&(_, a, b): &(_, usize, usize)| Some((a, b, self.size(&arms[a], &arms[b], &probed)?));
        let mut sized: Vec<_> = pairs.par_iter().with_min_len(8).filter_map(size).collect();
        sized.sort_by_key(|&(a, b, (_, closed))| {
            (arms[a].0.hops.len() + arms[b].0.hops.len(), !closed)
        });
        let mut spare = CYCLE_WALKS;
        sized.retain(|&(_, _, (size, _))| {
            let left = spare.checked_sub(size * len / probed.len());
            left.map(|left| spare = left).is_some()
        });
        sized.truncate(MAX_CYCLES);
        let matches = |&(a, b, _): &(usize, usize, _)| self.matches(&arms[a].0, &arms[b].0);
        sized.par_iter().filter_map(matches).collect()
    }

    /// The arms that lead somewhere, but not too far, from the `probed` examples.
    fn arms(&self, probed: &[usize]) -> Vec<(Arm, Walks)> {
        let mut fresh: Vec<Arm> = (0..self.tuples.arity())
            .map(|var| Arm {
                var,
                hops: Vec::new(),
            })
            .collect();
        let (mut arms, mut room) = (Vec::new(), MAX_ARMS);
        while !fresh.is_empty() {
            room -= fresh.len();
            let walk = |arm: Arm| {
                let bushy = arm
                    .hops
                    .iter()
                    .filter(|&&hop| !self.hops[hop].single)
                    .count()
                    > 1;
                let each = (ARM_WALKS / self.tuples.len()).min(if bushy {
                    BUSHY_WALKS
                } else {
                    8 * BUSHY_WALKS
                });
                let walks = self.walks(&arm, probed, each * probed.len())?;
                (!walks.walks.is_empty()).then_some((arm, walks))
            };
            let found: Vec<_> = std::mem::take(&mut fresh)
                .into_par_iter()
                .filter_map(walk)
                .collect();
            for (arm, walks) in found.iter().filter(|found| found.0.hops.len() < 2) {
                let sort = self.db.sort_of(walks.walks[0][0]);
                let last = arm.hops.last().map(|&last| &self.hops[last]);
                let onward = (self.hops.iter().enumerate())
                    .filter(|(_, hop)| hop.from == sort && !hop.is_union() && hop.may_follow(last));
                fresh.extend(onward.take(room - fresh.len()).map(|(hop, _)| Arm {
                    var: arm.var,
                    hops: [&arm.hops[..], &[hop]].concat(),
                }));
            }
            arms.extend(found);
        }
        arms
    }

    /// The visible walks of an arm from some examples, unless there are more than `most`.
    fn walks(&self, arm: &Arm, examples: &[usize], most: usize) -> Option<Walks> {
        let (mut offsets, mut walks, mut last) = (vec![0], Vec::new(), Vec::new());
        self.budget.spend(20 * examples.len() as u64).ok()?;
        for &example in examples {
            let (begin, cutoff) = (walks.len(), self.cutoffs.get(example));
            walks.push([self.tuples.get(example)[arm.var], NULL]);
            for hop in arm.hops.iter().map(|&hop| &self.hops[hop]) {
                last.clear();
                last.extend(walks.drain(begin..));
                for &[start, _] in &last {
                    if walks.len() + hop.fan_out(start) > most {
                        return None;
                    }
                    hop.follow(start, cutoff.is_some(), |time, end| {
                        // A cycle vouches for no entity.
                        let time = cutoff.map_or(time, |_| time.max(self.db.time(end)));
                        let visible = time == Time::MIN || cutoff.is_none_or(|&c| time < c);
                        walks.extend(visible.then_some([end, start]));
                    });
                }
            }
            walks[begin..].sort_unstable();
            offsets.push(walks.len() as u32);
        }
        Some(Walks { offsets, walks })
    }

    /// The work of the cycle on the probed examples, and those that close it, unless a tree would
    /// say the same.
    fn size(
        &self,
        left: &(Arm, Walks),
        right: &(Arm, Walks),
        probed: &[usize],
    ) -> Option<(usize, usize)> {
        let (mut matches, mut closed) = (0, 0);
        let walks = left.1.walks.len() + right.1.walks.len();
        self.budget.spend(10 * walks as u64).ok()?;
        for (one, other) in [(left, right), (right, left)] {
            let back = other.0.hops.last().map(|&hop| &self.hops[hop]);
            let (mut open, mut proper, mut closing) = (0, 0, BitSet::empty(probed.len()));
            matches = 0;
            one.1.meet(&other.1, |example, walk, others| {
                let heads = self.tuples.get(probed[example]);
                // A match that visits an element twice is one of a shorter cycle.
                let is_new = |arm: &Arm, [end, before]: [Element; 2]| {
                    arm.hops.len() < 2 || !(heads.contains(&before) || before == end)
                };
                let apart = |o: &[Element; 2]| {
                    is_new(&other.0, *o)
                        && (o[1] != walk[1]
                            || o[1] == heads[other.0.var] && one.0.hops != other.0.hops)
                };
                let inside = right.0.hops.is_empty() || !heads.contains(&walk[0]);
                if inside && is_new(&one.0, walk) && others.iter().any(apart) {
                    proper += 1;
                    closing.insert(example);
                }
                open += back.map_or(0, |hop| hop.fan_in(walk[0]));
                matches += others.len();
            });
            let always = one.0.var == other.0.var && 50 * proper > 49 * one.1.walks.len();
            let implied = always || open == matches;
            closed = closing.count();
            if implied || closed < LEAST_CLOSED {
                return None;
            }
        }
        Some((
            left.1.walks.len() + right.1.walks.len() + 4 * matches,
            closed,
        ))
    }

    fn matches(&self, left: &Arm, right: &Arm) -> Option<(Lists, Vec<Lookup>)> {
        let all: Vec<usize> = (0..self.tuples.len()).collect();
        let walks = |arm| self.walks(arm, &all, 4 * ARM_WALKS);
        let mut elements = [Vec::new(), Vec::new(), Vec::new()];
        let mut offsets = vec![0; all.len() + 1];
        walks(left)?.meet(&walks(right)?, |example, [end, before], others| {
            for other in others
                .iter()
                .take(CYCLE_WALKS.saturating_sub(elements[0].len()))
            {
                (elements.iter_mut().zip([end, before, other[1]])).for_each(|(all, e)| all.push(e));
                offsets[example + 1] += 1;
            }
        });
        (1..offsets.len()).for_each(|at| offsets[at] += offsets[at - 1]);

        // The variables after the head's: the meeting point, and the middle of each arm.
        let arity = self.tuples.arity() as Var;
        let meeting = if right.hops.is_empty() {
            right.var as Var
        } else {
            arity
        };
        let (mut atoms, mut lookups, mut spare) = (Vec::new(), Vec::new(), arity + 3);
        let [ends, middles @ ..] = elements;
        let mut lookup = |var: Var, elements: Vec<Element>| {
            let sort = self.db.sort_of(*elements.first()?);
            lookups.extend((var >= arity).then(|| Lookup::own(var, sort, elements)));
            Some(())
        };
        let count = ends.len() as u32;
        lookup(meeting, ends)?;
        for ((arm, middle), elements) in [left, right].into_iter().zip(arity + 1..).zip(middles) {
            let mut stops = vec![arm.var as Var, meeting];
            if arm.hops.len() == 2 {
                stops.insert(1, middle);
                lookup(middle, elements)?;
            }
            for (&hop, ends) in arm.hops.iter().zip(stops.windows(2)) {
                atoms.push(self.hops[hop].atom(ends[0], ends[1], &mut spare));
            }
        }
        let lists = Lists {
            path: Path {
                cycle: Some(Arc::new(Query::new((0..arity).collect(), atoms))),
                ..Path::default()
            },
            end: 0,
            owner: (0..all.len() as u32).collect(),
            offsets,
            targets: (0..count).collect(),
            times: Vec::new(),
        };
        ((count as usize) < CYCLE_WALKS).then_some((lists, lookups))
    }
}
