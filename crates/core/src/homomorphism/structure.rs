//! Facts over numbered relation symbols, indexed by element.

use hashbrown::{HashMap, HashSet};

use crate::{Database, Element, Query};

/// A set of facts over the elements `0..size`: a database without names, a product, the body of a
/// query or a sphere. Structures that are compared must number their symbols alike.
///
/// ```
/// use relsep_core::{Budget, Structure};
///
/// let path = Structure::new(3, [(0, [0, 1]), (0, [1, 2])]);
/// let cycle = Structure::new(2, [(0, [0, 1]), (0, [1, 0])]);
/// let budget = Budget::default();
/// assert_eq!(path.homomorphism(&[0], &cycle, &[1], &budget), Ok(Some(vec![1, 0, 1])));
/// assert_eq!(cycle.homomorphism(&[], &path, &[], &budget), Ok(None));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Structure {
    symbols: Vec<u32>,
    /// Fact `i` has the arguments `args[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    args: Vec<Element>,
    /// Element `e` fills the places `places[offsets[e]..offsets[e + 1]]`, which are sorted.
    offsets: Vec<usize>,
    places: Vec<Place>,
}

/// One argument of one fact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) symbol: u32,
    pub(super) position: u32,
    pub(super) fact: u32,
}

impl Structure {
    /// The structure with these facts, in any order and with repeats.
    ///
    /// # Panics
    /// If a fact has no argument, or one outside `0..size`.
    pub fn new<A: AsRef<[Element]>>(
        size: usize,
        facts: impl IntoIterator<Item = (u32, A)>,
    ) -> Self {
        let (mut symbols, mut starts, mut args) = (Vec::new(), vec![0], Vec::new());
        for (symbol, tuple) in facts {
            assert!(!tuple.as_ref().is_empty(), "a fact needs an argument");
            symbols.push(symbol);
            args.extend_from_slice(tuple.as_ref());
            starts.push(args.len());
        }
        let fact = |i: usize| (symbols[i], &args[starts[i]..starts[i + 1]]);
        if !(0..symbols.len()).map(fact).is_sorted_by(|a, b| a < b) {
            let mut sorted: Vec<_> = (0..symbols.len()).map(fact).collect();
            sorted.sort_unstable();
            sorted.dedup();
            return Self::new::<&[Element]>(size, sorted);
        }

        let mut offsets = vec![0; size + 2];
        args.iter().for_each(|&e| offsets[e as usize + 2] += 1);
        (2..offsets.len()).for_each(|e| offsets[e] += offsets[e - 1]);
        let mut places = vec![Place::default(); args.len()];
        for (index, (symbol, tuple)) in (0..).zip((0..symbols.len()).map(fact)) {
            for (position, &element) in (0..).zip(tuple) {
                let next = &mut offsets[element as usize + 1];
                places[*next] = Place {
                    symbol,
                    position,
                    fact: index,
                };
                *next += 1;
            }
        }
        offsets.pop();
        for range in offsets.windows(2) {
            places[range[0]..range[1]].sort_unstable();
        }
        Self {
            symbols,
            starts,
            args,
            offsets,
            places,
        }
    }

    /// The facts of a database. A symbol is an index into [`Database::relations`].
    pub fn of(db: &Database) -> Self {
        let facts = (0..).zip(db.relations()).flat_map(|(symbol, relation)| {
            relation.tuples().iter().map(move |tuple| (symbol, tuple))
        });
        Self::new(db.size(), facts)
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The fact at `index` in the order of [`facts`](Self::facts): its symbol and arguments.
    #[inline]
    pub fn fact(&self, index: usize) -> (u32, &[Element]) {
        let args = &self.args[self.starts[index]..self.starts[index + 1]];
        (self.symbols[index], args)
    }

    /// The facts, sorted.
    pub fn facts(&self) -> impl ExactSizeIterator<Item = (u32, &[Element])> + Clone {
        (0..self.symbols.len()).map(|index| self.fact(index))
    }

    /// Where `element` occurs: the index of each fact, with the position in it.
    #[inline]
    pub fn occurrences(
        &self,
        element: Element,
    ) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let places = self.places(element).iter();
        places.map(|place| (place.fact as usize, place.position as usize))
    }

    #[inline]
    pub(super) fn places(&self, element: Element) -> &[Place] {
        &self.places[self.offsets[element as usize]..self.offsets[element as usize + 1]]
    }

    #[inline]
    fn places_of(&self, symbol: u32, position: usize, element: Element) -> &[Place] {
        let (places, key) = (self.places(element), (symbol, position as u32));
        let places = &places[places.partition_point(|p| (p.symbol, p.position) < key)..];
        &places[..places.partition_point(|p| (p.symbol, p.position) == key)]
    }

    /// The arguments of the facts of `symbol` that have `element` at `position`.
    #[inline]
    pub fn matches(
        &self,
        symbol: u32,
        position: usize,
        element: Element,
    ) -> impl ExactSizeIterator<Item = &[Element]> + Clone {
        let places = self.places_of(symbol, position, element).iter();
        places.map(|place| self.fact(place.fact as usize).1)
    }

    /// The arguments of all facts of `symbol`.
    pub fn tuples(&self, symbol: u32) -> impl ExactSizeIterator<Item = &[Element]> + Clone {
        let start = self.symbols.partition_point(|&s| s < symbol);
        let end = self.symbols.partition_point(|&s| s <= symbol);
        (start..end).map(|index| self.fact(index).1)
    }

    /// Whether this is a fact.
    #[inline]
    pub fn contains(&self, symbol: u32, args: &[Element]) -> bool {
        self.places_of(symbol, 0, args[0])
            .binary_search_by_key(&args, |place| self.fact(place.fact as usize).1)
            .is_ok()
    }

    /// The elements that facts connect to `tuple`, nearest first, beginning with its own.
    pub fn component(&self, tuple: &[Element]) -> Vec<Element> {
        let mut seen = HashSet::new();
        let mut found: Vec<_> = tuple.iter().copied().filter(|&e| seen.insert(e)).collect();
        let mut next = 0;
        while let Some(&element) = found.get(next) {
            for (fact, _) in self.occurrences(element) {
                found.extend(self.fact(fact).1.iter().filter(|&&e| seen.insert(e)));
            }
            next += 1;
        }
        found
    }

    /// The facts among `elements`, which must be distinct. Each is renamed to its place in the list.
    #[must_use]
    pub fn induced(&self, elements: &[Element]) -> Self {
        let place: HashMap<Element, Element> = elements.iter().copied().zip(0..).collect();
        let (mut facts, mut args) = (Vec::new(), Vec::new());
        for at in elements.iter().flat_map(|&element| self.places(element)) {
            if at.position == 0 {
                let (start, tuple) = (args.len(), self.fact(at.fact as usize).1);
                args.extend(tuple.iter().map_while(|element| place.get(element)));
                if args.len() == start + tuple.len() {
                    facts.push((at.symbol, start..args.len()));
                }
            }
        }
        let facts = facts.into_iter().map(|(symbol, at)| (symbol, &args[at]));
        Self::new::<&[Element]>(elements.len(), facts)
    }

    /// The facts as the body of a query with the head `tuple`, over the relations of `db`.
    pub fn query(&self, db: &Database, tuple: &[Element]) -> Query {
        // Atoms near the head come first, so that the rule reads from the entity outwards.
        let mut var = vec![Element::MAX; self.size()];
        let mut next = 0;
        let elements = self.component(tuple).into_iter();
        for element in elements.chain(0..self.size() as Element) {
            if var[element as usize] == Element::MAX {
                var[element as usize] = next;
                next += 1;
            }
        }
        let rename = |args: &[Element]| args.iter().map(|&e| var[e as usize]).collect::<Vec<_>>();
        let mut facts: Vec<_> = self.facts().map(|(s, args)| (s, rename(args))).collect();
        facts.sort_by_key(|(_, args)| (args.iter().copied().max(), args.len() == 1));
        let atoms = facts.iter().map(|(s, args)| db.atom(*s as usize, args));
        Query::new(rename(tuple), atoms.collect())
    }
}
