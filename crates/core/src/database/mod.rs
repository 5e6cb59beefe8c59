//! The one database type: sorts of elements, relations between them, and attributes.

mod conditions;
mod facts;
mod relation;
mod sort;
mod tables;

use std::sync::Arc;

pub use facts::Facts;
pub use relation::Relation;
pub use sort::{NEVER, NULL, Names, Sort, Time, Values};
pub use tables::Rows;

use crate::{Atom, Edge, Error, Join, Schema, Tuples, Var};

/// A row of a table or a constant of a fact. Ids are dense, and each sort is a range of them.
pub type Element = u32;

/// An indexed relational structure, made [from tables](Self::from_tables) or from [`Facts`].
///
/// Clones share their rows.
#[derive(Clone, Debug)]
pub struct Database {
    schema: Arc<Schema>,
    sorts: Arc<[Sort]>,
    relations: Vec<Relation>,
}

impl Database {
    /// The most elements in a database, and the most tuples in a relation.
    pub const MAX_SIZE: usize = 1 << 31;

    /// A structure on the elements `0..size`, such as a product or the body of a query.
    ///
    /// # Panics
    /// If a tuple has an element outside that range.
    pub fn from_relations(size: u32, relations: Vec<Relation>) -> Self {
        let sort = Sort::of_constants(Names::numbered(size));
        Self::assemble(Schema::default(), vec![sort], Vec::new()).with_relations(relations)
    }

    fn assemble(schema: Schema, sorts: Vec<Sort>, relations: Vec<Relation>) -> Self {
        Self {
            schema: schema.into(),
            sorts: sorts.into(),
            relations,
        }
    }

    /// The same elements with further relations, which come after the present ones.
    ///
    /// # Panics
    /// If a tuple has an element that the database lacks.
    #[must_use]
    pub fn with_relations(&self, more: impl IntoIterator<Item = Relation>) -> Self {
        let mut extended = self.clone();
        for relation in more {
            let known = |&element: &Element| (element as usize) < self.size();
            assert!(relation.tuples().iter().flatten().all(known));
            extended.relations.push(relation);
        }
        extended
    }

    /// The tables that the database was made from.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.sorts
            .last()
            .map_or(0, |sort| sort.elements().end as usize)
    }

    /// A sort for each table but the link tables; for facts, one sort.
    pub fn sorts(&self) -> &[Sort] {
        &self.sorts
    }

    /// The sort of that table.
    pub fn sort(&self, name: &str) -> Option<&Sort> {
        self.sorts.iter().find(|sort| sort.name() == name)
    }

    /// The index in [`sorts`](Self::sorts) of the sort of `element`.
    pub fn sort_of(&self, element: Element) -> usize {
        self.sorts
            .partition_point(|sort| sort.elements().end <= element)
    }

    /// The relations. A relation goes by its name and arity together.
    pub fn relations(&self) -> &[Relation] {
        &self.relations
    }

    /// The relation of that name and arity. Queries take a missing one as empty.
    pub fn relation(&self, name: &str, arity: usize) -> Option<&Relation> {
        self.relations
            .iter()
            .find(|r| r.arity() == arity && r.name() == name)
    }

    /// The id of a tuple as users see it: the names of its elements, joined with `|`.
    pub fn id(&self, tuple: &[Element]) -> String {
        let name = |&element: &Element| self.sorts[self.sort_of(element)].id(element);
        tuple.iter().map(name).collect::<Vec<_>>().join("|")
    }

    /// The instant before which `tuple` sees dated rows, if the task has a cutoff.
    /// With a null cutoff it sees none.
    pub fn cutoff(&self, tuple: &[Element]) -> Option<Time> {
        Some(self.cutoff_reader()?(tuple))
    }

    /// The [`cutoff`](Self::cutoff) of each tuple; none if the task has no cutoff.
    pub fn cutoffs(&self, tuples: &Tuples) -> Vec<Time> {
        let cutoffs = |read| tuples.iter().map(read).collect();
        self.cutoff_reader().map(cutoffs).unwrap_or_default()
    }

    fn cutoff_reader(&self) -> Option<impl Fn(&[Element]) -> Time> {
        let name = self.schema.cutoff.as_ref()?;
        let sort = self.sort(&name.table)?;
        let Values::Time(times) = sort.values(&name.column)? else {
            return None;
        };
        Some(move |tuple: &[Element]| {
            let own = tuple.iter().filter_map(|&element| sort.row(element));
            let earliest = own.map(|row| times[row]).min();
            earliest.filter(|&time| time != NEVER).unwrap_or(Time::MIN)
        })
    }

    /// The date of each row of `sort`, if the task has a cutoff and the sort is dated.
    pub fn times<'a>(&self, sort: &'a Sort) -> Option<&'a [Time]> {
        self.schema.cutoff.as_ref().and(sort.times())
    }

    /// The instant after which `element` is visible: [`Time::MIN`] if it always is.
    pub fn time(&self, element: Element) -> Time {
        let sort = &self.sorts[self.sort_of(element)];
        let row = (element - sort.elements().start) as usize;
        self.times(sort).map_or(Time::MIN, |times| times[row])
    }

    /// Tells the time after which a tuple of `relation` can be followed from position `from`.
    /// It is quicker than [`time`](Self::time), as it looks up the tables once.
    #[doc(hidden)]
    pub fn clock<'a>(
        &'a self,
        relation: &Relation,
        from: usize,
    ) -> impl Fn(&[Element]) -> Time + use<'a> {
        let first = relation.tuples().iter().next().unwrap_or_default();
        let dated = |(at, &element): (usize, &Element)| {
            let sort = &self.sorts[self.sort_of(element)];
            Some((
                at,
                sort.elements().start,
                self.times(sort).filter(|_| at != from)?,
            ))
        };
        let dated: Vec<_> = first.iter().enumerate().filter_map(dated).collect();
        // Only a relation that was added to the tables can mix sorts in one position.
        let mixed = self.schema.cutoff.is_some() && self.schema.join(relation.name()).is_none();
        move |tuple| match mixed {
            true => (0..tuple.len())
                .filter(|&at| at != from)
                .fold(Time::MIN, |t, at| t.max(self.time(tuple[at]))),
            false => dated.iter().fold(Time::MIN, |time, &(at, start, times)| {
                time.max(times[(tuple[at] - start) as usize])
            }),
        }
    }

    /// Whether following `edge` gives the same rows under every cutoff.
    /// If `seen`, it is only followed from visible rows, so it may lead to any that are no later.
    #[doc(hidden)]
    pub fn is_always_visible(&self, edge: &Edge, seen: bool) -> bool {
        let Some(relation) = self.relation(&edge.relation, edge.arity) else {
            return true;
        };
        let clock = self.clock(relation, edge.from);
        let start = |tuple: &[Element]| {
            if seen {
                self.time(tuple[edge.from])
            } else {
                Time::MIN
            }
        };
        let dated = |table: &str| {
            self.sort(table)
                .is_some_and(|sort| self.times(sort).is_some())
        };
        let undated = |join: Join| {
            (0..)
                .zip(join.tables())
                .all(|(at, t)| at == edge.from || !dated(t))
        };
        self.schema.cutoff.is_none()
            || self.schema.join(&edge.relation).is_some_and(undated)
            || relation
                .tuples()
                .iter()
                .all(|tuple| clock(tuple) <= start(tuple))
    }

    /// The atom that says that `args` is a tuple of the relation at `index`.
    /// For a relation made from a condition it is that condition, so it fits the plain tables too.
    pub fn atom(&self, index: usize, args: &[Var]) -> Atom {
        let relation = &self.relations[index];
        match relation.condition() {
            Some(condition) => Atom::Condition(args[0], condition.clone()),
            None => Atom::Relation(relation.name().into(), args.into()),
        }
    }

    /// Checks that every element of `tuples` is one of this database.
    pub fn check(&self, tuples: &Tuples) -> Result<(), Error> {
        match tuples
            .iter()
            .flatten()
            .find(|&&element| element as usize >= self.size())
        {
            Some(element) => Err(Error::Examples(format!(
                "the database has no element {element}"
            ))),
            None => Ok(()),
        }
    }
}
