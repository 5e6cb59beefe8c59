//! Local access: a structure seen one element at a time, without ever being read as a whole.

use crate::{Database, Element, Error, Structure, Symbol};

/// A structure that answers questions about single elements.
///
/// An element is a handle that [`find`](Self::find) or [`facts`](Self::facts) gave out. A symbol is
/// an index into [`symbols`](Self::symbols).
pub trait LocalAccess {
    /// The relations.
    fn symbols(&self) -> &[Symbol];

    /// The row of `table` with this id, or the constant if `table` is empty.
    fn find(&mut self, table: &str, id: &str) -> Result<Option<Element>, Error>;

    /// The table and the id of an element.
    fn name(&self, element: Element) -> (String, String);

    /// Visits the facts that `element` occurs in, in any order and perhaps with repeats, until
    /// `visit` returns false.
    fn facts(
        &mut self,
        element: Element,
        visit: &mut dyn FnMut(u32, &[Element]) -> bool,
    ) -> Result<(), Error>;

    /// Whether this is a fact.
    fn contains(&mut self, symbol: u32, args: &[Element]) -> Result<bool, Error>;

    /// The number of other elements that share a fact with `element`.
    fn degree(&mut self, element: Element) -> Result<usize, Error> {
        let mut neighbours = hashbrown::HashSet::<Element>::new();
        self.facts(element, &mut |_, args| {
            neighbours.extend(args.iter().filter(|&&other| other != element));
            true
        })?;
        Ok(neighbours.len())
    }
}

/// Local access to a [`Database`], whose own elements are the handles.
#[derive(Clone, Debug)]
pub struct InMemory {
    db: Database,
    symbols: Vec<Symbol>,
    structure: Structure,
}

impl InMemory {
    /// Shows `db` under these symbols alone. A relation that it lacks is empty.
    pub fn new(db: &Database, symbols: Vec<Symbol>) -> Result<Self, Error> {
        let structure = Structure::over(db, &symbols)?;
        Ok(Self {
            db: db.clone(),
            symbols,
            structure,
        })
    }
}

impl LocalAccess for InMemory {
    fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    fn find(&mut self, table: &str, id: &str) -> Result<Option<Element>, Error> {
        let sort = self.db.sort(table);
        Ok(sort.and_then(|sort| sort.elements().find(|&element| sort.id(element) == id)))
    }

    fn name(&self, element: Element) -> (String, String) {
        let sort = &self.db.sorts()[self.db.sort_of(element)];
        (sort.name().into(), sort.id(element).into())
    }

    fn facts(
        &mut self,
        element: Element,
        visit: &mut dyn FnMut(u32, &[Element]) -> bool,
    ) -> Result<(), Error> {
        if element as usize >= self.db.size() {
            return Err(Error::Examples(format!(
                "the database has no element {element}"
            )));
        }
        let mut facts = self
            .structure
            .occurrences(element)
            .map(|(fact, _)| self.structure.fact(fact));
        facts.all(|(symbol, args)| visit(symbol, args));
        Ok(())
    }

    fn contains(&mut self, symbol: u32, args: &[Element]) -> Result<bool, Error> {
        Ok(self.structure.contains(symbol, args))
    }
}
