//! What the symbols of a structure stand for, and structures as saved in a model.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Condition, Database, Element, Error, Relation, Structure};

/// What a numbered symbol of a [`Structure`] means in any database.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Symbol {
    /// The relation of this name and arity.
    Relation(String, usize),
    /// The rows that pass a condition.
    Condition(Condition),
}

impl Symbol {
    /// The symbols of [`Structure::of`] that database, in order.
    pub fn all(db: &Database) -> Vec<Self> {
        let symbol = |relation: &Relation| match relation.condition() {
            Some(condition) => Self::Condition(condition.clone()),
            None => Self::Relation(relation.name().into(), relation.arity()),
        };
        db.relations().iter().map(symbol).collect()
    }

    /// The number of arguments.
    pub fn arity(&self) -> usize {
        match self {
            Self::Relation(_, arity) => *arity,
            Self::Condition(_) => 1,
        }
    }
}

impl Structure {
    /// The facts of `db` under these symbols alone. A relation that it lacks is empty.
    pub fn over(db: &Database, symbols: &[Symbol]) -> Result<Self, Error> {
        let mut relations = Vec::new();
        for (index, symbol) in (0..).zip(symbols) {
            let relation = match symbol {
                Symbol::Relation(name, arity) => db.relation(name, *arity).cloned(),
                Symbol::Condition(condition) => {
                    let extended = db.with_conditions(std::slice::from_ref(condition))?;
                    extended.relations().last().cloned()
                }
            };
            relations.extend(relation.map(|relation| (index, relation)));
        }
        let facts = relations.iter().flat_map(|(symbol, relation)| {
            relation.tuples().iter().map(move |tuple| (*symbol, tuple))
        });
        Ok(Self::new(db.size(), facts))
    }

    /// Whether each fact has one of these symbols, with its arity.
    pub fn is_over(&self, symbols: &[Symbol]) -> bool {
        let arity = |symbol: u32| symbols.get(symbol as usize).map(Symbol::arity);
        (self.facts()).all(|(symbol, args)| arity(symbol) == Some(args.len()))
    }
}

/// Each fact is its symbol, then its arguments.
#[derive(Serialize, Deserialize)]
struct Written {
    size: usize,
    facts: Vec<Vec<u32>>,
}

/// The most elements in no fact that a saved structure may have. They take no room in the file, so
/// without a limit a short file could ask for any amount of memory.
const MAX_ISOLATED: usize = 4096;

impl Serialize for Structure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let facts = self
            .facts()
            .map(|(symbol, args)| [&[symbol], args].concat());
        let (size, facts) = (self.size(), facts.collect());
        Written { size, facts }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Structure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Written { size, facts } = Written::deserialize(deserializer)?;
        let known = |&element: &Element| (element as usize) < size;
        let sound = |fact: &Vec<u32>| fact.len() > 1 && fact[1..].iter().all(known);
        if size > facts.iter().map(Vec::len).sum::<usize>() + MAX_ISOLATED
            || !facts.iter().all(sound)
        {
            return Err(de::Error::custom("the facts do not fit their structure"));
        }
        let facts = facts.iter().map(|fact| (fact[0], &fact[1..]));
        Ok(Self::new(size, facts))
    }
}
