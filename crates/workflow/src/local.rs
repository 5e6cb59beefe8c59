//! Structures under local access: their ids, and the default `entity` for one that states none.

use std::collections::HashSet;

use relsep_core::{Element, Error, LocalAccess, Symbol, Tuples};

/// As [`Database::id`](relsep_core::Database::id).
pub(crate) fn id(access: &dyn LocalAccess, tuple: &[Element]) -> String {
    Vec::from_iter(tuple.iter().map(|&element| access.name(element).1)).join("|")
}

pub(crate) fn entity() -> Symbol {
    Symbol::Relation("entity".into(), 1)
}

/// A structure with [`entity`] as one more symbol, the last.
pub(crate) struct Marked<'a> {
    inner: &'a mut dyn LocalAccess,
    symbols: Vec<Symbol>,
    entities: HashSet<Element>,
}

impl<'a> Marked<'a> {
    pub(crate) fn new(inner: &'a mut dyn LocalAccess, entities: &Tuples) -> Self {
        Self {
            symbols: [inner.symbols(), &[entity()]].concat(),
            inner,
            entities: entities.iter().flatten().copied().collect(),
        }
    }

    fn mark(&self) -> u32 {
        self.inner.symbols().len() as u32
    }
}

impl LocalAccess for Marked<'_> {
    fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    fn find(&mut self, table: &str, id: &str) -> Result<Option<Element>, Error> {
        self.inner.find(table, id)
    }

    fn name(&self, element: Element) -> (String, String) {
        self.inner.name(element)
    }

    fn facts(
        &mut self,
        element: Element,
        visit: &mut dyn FnMut(u32, &[Element]) -> bool,
    ) -> Result<(), Error> {
        if self.entities.contains(&element) && !visit(self.mark(), &[element]) {
            return Ok(());
        }
        self.inner.facts(element, visit)
    }

    fn contains(&mut self, symbol: u32, args: &[Element]) -> Result<bool, Error> {
        match symbol == self.mark() {
            true => Ok(self.entities.contains(&args[0])),
            false => self.inner.contains(symbol, args),
        }
    }

    fn degree(&mut self, element: Element) -> Result<usize, Error> {
        self.inner.degree(element)
    }
}
