//! Tree patterns on the rows of a structure, and the colours that fit each.

use std::sync::Arc;

use hashbrown::HashMap;
use relsep_core::{Aggregate, Atom, BitSet, Bound, Measure, Query};

use crate::column::{Cells, Literal, Rule, Split, mix};
use crate::space::Colouring;

/// The bits of the answers that one search remembers.
const REMEMBERED: usize = 1 << 24;

/// A colour with more neighbours is too rare and long to start from.
pub(super) const MOST_NEIGHBOURS: usize = 12;

/// A conjunction of tests on a row and its neighbours.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Motif(pub(super) Vec<Test>);

#[derive(Clone, PartialEq)]
pub(super) enum Test {
    /// A column of the colouring has this code.
    Code(usize, u32),
    /// At least this many neighbours fit.
    AtLeast(usize, Motif),
    /// There are at most this many neighbours.
    AtMost(usize),
}

impl Motif {
    /// All that is true of a colour, the shortest tests first.
    pub(super) fn of(colouring: &Colouring, colour: u32) -> Self {
        let mut motif = Self::codes(colouring, colour);
        let Some((_, below)) = &colouring.below else {
            return motif;
        };
        let near = colouring.neighbours(colour);
        motif.0.push(Test::AtMost(near.len()));
        let near = &near[..near.len().min(MOST_NEIGHBOURS)];
        // Neighbours are also counted by less than their colour, as they may come to look alike.
        let coarse = near.iter().map(|&other| Self::codes(below, other));
        let fine = near.iter().map(|&other| Self::of(below, other));
        let any = near.first().map(|_| Self::default());
        for inner in any.into_iter().chain(coarse).chain(fine) {
            let count = near.iter().filter(|&&other| inner.holds(below, other));
            let test = Test::AtLeast(count.count(), inner);
            if !motif.0.contains(&test) {
                motif.0.push(test);
            }
        }
        motif
    }

    fn codes(colouring: &Colouring, colour: u32) -> Self {
        let codes = (0..colouring.columns.len()).map(|at| (at, colouring.code(colour, at)));
        let known = codes.filter(|&(_, code)| code != 0);
        Self(known.map(|(at, code)| Test::Code(at, code)).collect())
    }

    fn holds(&self, colouring: &Colouring, colour: u32) -> bool {
        self.0.iter().all(|test| test.holds(colouring, colour))
    }

    pub(super) fn query(&self, colouring: &Colouring) -> Query {
        let literal = |test: &Test| {
            let &Test::Code(at, code) = test else {
                return None;
            };
            let column = &colouring.columns[at];
            Some(match column.cells {
                Cells::Category { .. } => Literal::new(column, Split::In(vec![code])),
                Cells::Ordered { .. } => Literal::new(column, Split::AtLeast(0)),
            })
        };
        let mut query = Rule(self.0.iter().filter_map(literal).collect()).query(1);
        for (test, (path, below)) in self.0.iter().zip(colouring.below.iter().cycle()) {
            let mut steps = path.steps.clone();
            let bound = match (test, steps.last_mut()) {
                (Test::AtLeast(count, inner), Some(last)) => {
                    last.filter = (!inner.0.is_empty()).then(|| inner.query(below));
                    Bound::AtLeast(*count as f64)
                }
                (Test::AtMost(count), _) => Bound::Below(*count as f64 + 1.0),
                _ => continue,
            };
            (query.atoms).push(Atom::Aggregate(
                0,
                Aggregate::new(steps, Measure::Count, bound),
            ));
        }
        query
    }
}

impl Test {
    #[inline]
    fn holds(&self, colouring: &Colouring, colour: u32) -> bool {
        match (self, &colouring.below) {
            (Self::Code(at, code), _) => colouring.code(colour, *at) == *code,
            (Self::AtMost(count), _) => colouring.neighbours(colour).len() <= *count,
            (Self::AtLeast(count, inner), Some((_, below))) => {
                let near = colouring.neighbours(colour);
                let mut fitting = near.iter().filter(|&&other| inner.holds(below, other));
                near.len() >= *count && fitting.nth(count - 1).is_some()
            }
            (Self::AtLeast(..), None) => false,
        }
    }

    fn fingerprint(&self) -> u64 {
        match self {
            Self::Code(at, code) => mix(mix(0, *at as u64), u64::from(*code)),
            Self::AtMost(count) => mix(1, *count as u64),
            Self::AtLeast(count, inner) => {
                (inner.0.iter().map(Self::fingerprint)).fold(mix(2, *count as u64), mix)
            }
        }
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Self::AtLeast(_, inner) => 1 + inner.0.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// The test without the one at `index`, counting back from the end of what is inside it.
    pub(super) fn without(&self, mut index: usize) -> Option<Self> {
        let Self::AtLeast(count, inner) = self else {
            return None;
        };
        let mut inner = inner.clone();
        for at in (0..inner.0.len()).rev() {
            let size = inner.0[at].size();
            if index < size {
                match index {
                    0 => drop(inner.0.remove(at)),
                    _ => inner.0[at] = inner.0[at].without(index - 1)?,
                }
                return Some(Self::AtLeast(*count, inner));
            }
            index -= size;
        }
        None
    }
}

/// The colours that pass each test, remembered since motifs share most of their parts.
#[derive(Default)]
pub(super) struct Matcher {
    /// By the address of the colouring, and the test's fingerprint.
    known: HashMap<(usize, u64), Arc<BitSet>>,
    bits: usize,
    /// Zero for each colour between uses.
    counts: Vec<u32>,
}

impl Matcher {
    /// The colours that pass all the `tests`.
    pub(super) fn all<'a>(
        &mut self,
        colouring: &Colouring,
        tests: impl IntoIterator<Item = &'a Test>,
    ) -> BitSet {
        let mut colours = BitSet::full(colouring.len());
        for test in tests {
            colours.intersect_with(&self.one(colouring, test));
        }
        colours
    }

    pub(super) fn one(&mut self, colouring: &Colouring, test: &Test) -> Arc<BitSet> {
        let key = (std::ptr::from_ref(colouring).addr(), test.fingerprint());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let len = colouring.len();
        let colours = Arc::new(match (test, &colouring.below) {
            // Few colours fit a deep pattern, so it is quicker to go up from those.
            (Test::AtLeast(least, inner), Some((_, below))) if !inner.0.is_empty() => {
                let (fitting, mut colours) = (self.all(below, &inner.0), BitSet::empty(len));
                let above = || fitting.iter().flat_map(|near| colouring.above(near));
                self.counts.resize(self.counts.len().max(len), 0);
                above().for_each(|&colour| self.counts[colour as usize] += 1);
                above().for_each(|&colour| {
                    if std::mem::take(&mut self.counts[colour as usize]) as usize >= *least {
                        colours.insert(colour as usize);
                    }
                });
                colours
            }
            _ => BitSet::from_fn(len, |colour| test.holds(colouring, colour as u32)),
        });
        if self.bits > REMEMBERED {
            (self.known, self.bits) = Default::default();
        }
        self.bits += len;
        self.known.insert(key, colours.clone());
        colours
    }
}
