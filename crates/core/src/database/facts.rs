//! Building a database from ground facts.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::{Background, Condition, Database, Element, Relation, Schema, Sort, Tuples};

/// Collects ground facts. The database does not depend on the order in which they came.
///
/// ```
/// use relsep_core::Facts;
///
/// let mut facts = Facts::default();
/// facts.add("edge", &["b", "a"]);
/// let db = facts.build();
/// assert_eq!(db.constant("a"), Some(0));
/// assert!(db.relation("edge", 2).unwrap().contains(&[1, 0]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Facts {
    constants: HashMap<Box<str>, Element>,
    /// By name, then by arity.
    relations: HashMap<Box<str>, BTreeMap<usize, Vec<Element>>>,
}

impl Facts {
    /// Adds `relation(args)`. A fact with no arguments says nothing of any element and is dropped.
    pub fn add(&mut self, relation: &str, args: &[impl AsRef<str>]) {
        if !args.is_empty() {
            let tuples = self.relations.entry_ref(relation).or_default();
            let elements = args
                .iter()
                .map(|arg| intern(&mut self.constants, arg.as_ref()));
            tuples.entry(args.len()).or_default().extend(elements);
        }
    }

    /// Adds an element that need not occur in any fact.
    pub fn add_constant(&mut self, constant: &str) {
        intern(&mut self.constants, constant);
    }

    /// The database, with elements and relations sorted by name.
    pub fn build(self) -> Database {
        let mut constants: Vec<_> = self.constants.into_iter().collect();
        constants.sort_unstable();
        let mut rank = vec![0; constants.len()];
        for (element, (_, arrival)) in (0..).zip(&constants) {
            rank[*arrival as usize] = element;
        }
        let mut relations = Vec::new();
        for (name, by_arity) in BTreeMap::from_iter(self.relations) {
            for (arity, mut elements) in by_arity {
                elements
                    .iter_mut()
                    .for_each(|element| *element = rank[*element as usize]);
                relations.push(Relation::new(&*name, Tuples::new(arity, elements)));
            }
        }
        let sort = Sort::of_constants(constants.iter().map(|(name, _)| &**name).collect());
        Database::assemble(Schema::default(), vec![sort], relations)
    }
}

fn intern(constants: &mut HashMap<Box<str>, Element>, name: &str) -> Element {
    let next = constants.len() as Element;
    *constants.entry_ref(name).or_insert(next)
}

impl Database {
    /// The same facts, of which this is known.
    #[must_use]
    pub fn with_background(&self, background: Background) -> Self {
        let mut schema = self.schema().clone();
        schema.background = background;
        Self {
            schema: schema.into(),
            ..self.clone()
        }
    }

    /// The value of a constant of some facts, which is NaN if it is no number.
    #[inline]
    pub fn number(&self, element: Element) -> f64 {
        let values = self.sorts[0].of_constant(Condition::NUMBER);
        values.map_or(f64::NAN, |values| values.number(element as usize))
    }

    /// The element of that name, in a database built from [`Facts`].
    pub fn constant(&self, name: &str) -> Option<Element> {
        let sort = self.sort("")?;
        let (mut low, mut high) = (0, sort.elements().end);
        while low < high {
            let middle = low + (high - low) / 2;
            match sort.id(middle).as_ref().cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
