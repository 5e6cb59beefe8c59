//! The relations that rules are made of.

use hashbrown::HashMap;
use relsep_core::{Argument, Database, Element, Relation, Role};

use crate::{Kinds, Options};

/// The most atoms of a rule, unless the user says.
const ATOMS: usize = 12;

#[derive(Clone)]
pub(super) struct World<'a> {
    pub(super) db: &'a Database,
    /// What each position of the examples holds.
    pub(super) head: Vec<&'a Argument>,
    /// The same for each relation.
    pub(super) arguments: Vec<Vec<&'a Argument>>,
    /// For each domain, the relations of several arguments that have it, rising.
    holders: HashMap<usize, Vec<usize>>,
    /// The unary relations of element `e` are `marks[starts[e]..starts[e + 1]]`.
    starts: Vec<u32>,
    marks: Vec<u32>,
    /// Whether rules may go beyond conjunctive queries: by negation, and by comparing variables.
    pub(super) may_negate: bool,
    /// Whether they may name and compare constants.
    pub(super) has_values: bool,
    pub(super) max_atoms: usize,
}

impl<'a> World<'a> {
    /// `db` is [typed](super::typed).
    pub(super) fn new(db: &'a Database, options: &Options) -> Self {
        let all = &db.schema().background.arguments;
        let mut arguments = all.chunk_by(|a, b| a.predicate() == b.predicate());
        let head = arguments.next().into_iter().flatten().collect();
        let arguments: Vec<Vec<_>> = arguments.map(|own| own.iter().collect()).collect();
        let mut holders: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, own) in arguments.iter().enumerate().filter(|it| it.1.len() > 1) {
            for argument in own {
                let all = holders.entry(argument.domain).or_default();
                all.extend((all.last() != Some(&index)).then_some(index));
            }
        }
        let mut pairs = Vec::new();
        for (index, relation) in (0..).zip(db.relations()).filter(|it| it.1.arity() == 1) {
            pairs.extend(relation.tuples().iter().map(|tuple| (tuple[0], index)));
        }
        let mut starts = vec![0; db.size() + 2];
        pairs
            .iter()
            .for_each(|pair| starts[pair.0 as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut marks = vec![0; pairs.len()];
        for (element, index) in pairs {
            let next = &mut starts[element as usize + 1];
            marks[*next as usize] = index;
            *next += 1;
        }
        Self {
            db,
            head,
            arguments,
            holders,
            starts,
            marks,
            may_negate: options.kinds != Kinds::Exists,
            has_values: all.iter().any(|it| it.role != Role::Thing),
            max_atoms: options.max_atoms.unwrap_or(ATOMS),
        }
    }

    /// The same for rules of relations alone.
    pub(super) fn plain(&self) -> Self {
        Self {
            may_negate: false,
            has_values: false,
            ..self.clone()
        }
    }

    pub(super) fn relation(&self, index: usize) -> &'a Relation {
        &self.db.relations()[index]
    }

    /// The indices of the relations of several arguments that may join with one of these, rising.
    pub(super) fn beside(&self, arguments: &[&Argument]) -> Vec<usize> {
        let lists = arguments
            .iter()
            .filter_map(|it| self.holders.get(&it.domain));
        let mut all = Vec::from_iter(lists.flatten().copied());
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The indices of the unary relations that hold of `element`.
    #[inline]
    pub(super) fn marks(&self, element: Element) -> &[u32] {
        let at = element as usize;
        &self.marks[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}
