//! What a database holds, and how its parts are looked up.

use std::sync::{Arc, OnceLock};

use super::relation::Relation;
use super::sort::{Names, Sort};
use crate::limit::Limit;
use crate::named::position;
use crate::{Atom, Budget, Element, Error, Schema, Tuples, Values, Var};

/// An indexed relational structure, made [from tables](Self::from_tables) or from
/// [`Facts`](crate::Facts).
///
/// Clones share their rows.
#[derive(Clone, Debug)]
pub struct Database {
    pub(super) schema: Arc<Schema>,
    pub(super) sorts: Arc<[Sort]>,
    pub(super) relations: Vec<Relation>,
    /// Their indices in the order of their names and arities, once one is looked up.
    pub(super) by_name: OnceLock<Arc<[usize]>>,
    /// One for each sort of a database of tables.
    pub(super) timetables: Arc<[Timetable]>,
    pub(crate) limit: Option<Arc<Limit>>,
}

/// An instant for each row. A cutoff sees the row, or the value, if it is later.
pub(super) type Times = Arc<Values>;

/// The times of one sort. Where there are none, no cutoff hides anything.
#[derive(Clone, Debug, Default)]
pub(super) struct Timetable {
    pub(super) anyhow: Option<Times>,
    /// These are the earliest, by whichever way a row is reached.
    pub(super) from_child: Option<Times>,
    /// For each foreign key of the table.
    pub(super) from_parent: Vec<Option<Times>>,
    /// For each attribute.
    pub(super) delays: Vec<Option<Times>>,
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

    pub(crate) fn assemble(schema: Schema, sorts: Vec<Sort>, relations: Vec<Relation>) -> Self {
        Self {
            schema: schema.into(),
            sorts: sorts.into(),
            relations,
            by_name: OnceLock::new(),
            timetables: Arc::default(),
            limit: None,
        }
    }

    /// The same elements with further relations, which come after the present ones.
    ///
    /// # Panics
    /// If a tuple has an element that the database lacks.
    #[must_use]
    pub fn with_relations(&self, more: impl IntoIterator<Item = Relation>) -> Self {
        let mut extended = self.with_only(self.relations.clone());
        for relation in more {
            let known = |&element: &Element| (element as usize) < self.size();
            assert!(relation.tuples().iter().flatten().all(known));
            extended.relations.push(relation);
        }
        extended
    }

    /// The same database, on which the long joins of a query spend `budget`, and fail when it ends.
    #[must_use]
    pub fn within(&self, budget: &Budget) -> Self {
        Self {
            limit: Some(Arc::new(Limit::new(budget.clone()))),
            ..self.clone()
        }
    }

    /// The result of an evaluation, unless a join has been cut short.
    pub(crate) fn unless_stopped<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        let stop = self.limit.as_ref().and_then(|limit| limit.stopped());
        stop.map_or(result, |stop| Err(Error::Stopped(stop)))
    }

    /// The same elements with these relations alone.
    pub(crate) fn with_only(&self, relations: Vec<Relation>) -> Self {
        Self {
            relations,
            by_name: OnceLock::new(),
            ..self.clone()
        }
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
        position(&self.sorts, name, Sort::name).map(|at| &self.sorts[at])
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
        let key = |&at: &usize| (self.relations[at].name(), self.relations[at].arity());
        let order = self.by_name.get_or_init(|| {
            let mut order = Vec::from_iter(0..self.relations.len());
            order.sort_by_key(key);
            order.into()
        });
        let first = order.get(order.partition_point(|at| key(at) < (name, arity)))?;
        (key(first) == (name, arity)).then(|| &self.relations[*first])
    }

    /// The id of a tuple as users see it: the names of its elements, joined with `|`.
    pub fn id(&self, tuple: &[Element]) -> String {
        let name = |&element: &Element| self.sorts[self.sort_of(element)].id(element);
        tuple.iter().map(name).collect::<Vec<_>>().join("|")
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
