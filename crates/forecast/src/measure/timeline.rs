//! The matches of a path from each row, in order of time, so that a window is two binary searches.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use relsep_core::{Database, Element, Relation, Step, Time};

use crate::error::{Error, Result};

/// The most matches that one measure holds in memory.
pub(super) const MAX_MATCHES: usize = 1 << 28;

type Clock<'a> = Box<dyn Fn(&[Element]) -> Time + Send + Sync + 'a>;

/// One join, with the time after which each of its tuples can be followed.
pub(super) struct Join<'a> {
    relation: &'a Relation,
    from: usize,
    to: usize,
    clock: Clock<'a>,
}

impl<'a> Join<'a> {
    pub(super) fn all(db: &'a Database, path: &[Step]) -> Result<Vec<Self>> {
        let join = |step: &Step| {
            let edge = &step.edges[0];
            let relation = db.relation(&edge.relation, edge.arity);
            let relation = relation.ok_or_else(|| {
                Error::new(format_args!("the data lacks the join {}", edge.relation))
            })?;
            Ok(Self {
                relation,
                from: edge.from,
                to: edge.to,
                clock: Box::new(db.clock(relation, edge.from)),
            })
        };
        path.iter().map(join).collect()
    }

    fn follow(&self, row: Element) -> impl Iterator<Item = (Element, Time)> {
        let tuples = self.relation.matches(self.from, row).iter();
        let tuples = tuples.map(|&at| self.relation.tuples().get(at as usize));
        tuples.map(|tuple| (tuple[self.to], (self.clock)(tuple)))
    }

    /// The parent at the end of `joins`, if each row on the way is dated before `sight`.
    pub(super) fn parent(joins: &[Self], row: Element, sight: Time) -> Option<Element> {
        joins.iter().try_fold(row, |row, join| {
            Some(join.follow(row).find(|it| it.1 < sight)?.0)
        })
    }
}

/// One walk along a path.
#[derive(Clone, Copy)]
pub(super) struct Match {
    /// That of the dated step.
    pub(super) time: Time,
    /// The latest time on the way.
    pub(super) seen: Time,
    pub(super) end: Element,
    /// The entity that it passes, if any.
    pub(super) entity: Option<Element>,
}

pub(super) struct Timeline {
    matches: Vec<Match>,
    /// Whether no match is seen later than its time.
    pub(super) is_punctual: bool,
}

impl Timeline {
    pub(super) fn during(&self, times: Range<Time>) -> &[Match] {
        let place = |time| self.matches.partition_point(|it| it.time < time);
        let end = place(times.end);
        &self.matches[place(times.start).min(end)..end]
    }
}

/// The timeline of each row of a table, made on first use. Rows behind one hub share the hub's.
pub(super) struct Timelines<'a> {
    pub(super) joins: Vec<Join<'a>>,
    pub(super) dated: Option<usize>,
    pub(super) entities: Range<Element>,
    pub(super) first: Element,
    pub(super) made: Vec<OnceLock<Timeline>>,
    /// The matches so far, over all aggregates of the measure.
    pub(super) spent: &'a AtomicUsize,
}

impl Timelines<'_> {
    pub(super) fn of(&self, row: Element) -> &Timeline {
        self.made[(row - self.first) as usize].get_or_init(|| {
            let mut matches = vec![Match {
                time: Time::MIN,
                seen: Time::MIN,
                end: row,
                entity: None,
            }];
            for (at, join) in self.joins.iter().enumerate() {
                let onward = |walk: Match| {
                    join.follow(walk.end).map(move |(end, time)| Match {
                        time: if self.dated == Some(at) {
                            time
                        } else {
                            walk.time
                        },
                        seen: walk.seen.max(time),
                        end,
                        entity: self.entities.contains(&end).then_some(end).or(walk.entity),
                    })
                };
                let room = (MAX_MATCHES + 1).saturating_sub(self.spent.load(Ordering::Relaxed));
                matches = matches.into_iter().flat_map(onward).take(room).collect();
                self.spent.fetch_add(matches.len(), Ordering::Relaxed);
            }
            matches.sort_by_key(|it| it.time);
            Timeline {
                is_punctual: matches.iter().all(|it| it.seen == it.time),
                matches,
            }
        })
    }
}
