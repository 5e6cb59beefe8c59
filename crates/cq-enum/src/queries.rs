//! Every query of CQ\[m\] or CQ\[m,p\], once up to equivalence, whatever the data.

use hashbrown::HashSet;
use relsep_core::{Budget, Database, Query, Stop, Var};

use crate::Options;
use crate::body::{Body, Literal};

/// The queries over the relations of a database, smallest first, each a core and no two equivalent.
///
/// They may be disconnected or cyclic and may repeat variables. For unary queries a relation
/// `entity/1` is the paper's η: it holds of the free variable without being written or counted.
/// The iterator is lazy, and ends with an error if the budget does.
pub struct Queries<'a> {
    db: &'a Database,
    options: Options<'a>,
    budget: Budget,
    /// η on the free variable.
    given: Option<Literal>,
    /// The bodies with one atom fewer, the last of which is being extended. Those that are no
    /// cores are among them, as a core may consist of nothing else: a cycle is made of paths.
    parents: Vec<Body>,
    /// The atom to try next.
    atom: Option<Literal>,
    seen: HashSet<Body>,
    children: Vec<Body>,
    first: Option<Query>,
}

impl<'a> Queries<'a> {
    /// The queries with `arity` free variables. The tuples of `db` play no part.
    pub fn new(db: &'a Database, arity: usize, options: &Options<'a>, budget: &Budget) -> Self {
        let mut relations = db.relations().iter();
        let entity = relations.position(|r| arity == 1 && r.name() == "entity" && r.arity() == 1);
        let empty = Body::empty(arity);
        Self {
            db,
            options: *options,
            budget: budget.clone(),
            given: entity.and_then(|entity| first_atom(db, entity)),
            first: Some(Query::new(empty.head.clone(), Vec::new())),
            parents: Vec::from_iter((options.atoms > 0).then_some(empty)),
            atom: first_atom(db, 0),
            seen: HashSet::new(),
            children: Vec::new(),
        }
    }

    /// The next parent with one more atom.
    fn candidate(&mut self) -> Option<Body> {
        loop {
            let parent = self.parents.last()?;
            if let Some(atom) = self.atom.take() {
                let next = successor(&atom, parent.vars() as Var);
                self.atom = next.or_else(|| first_atom(self.db, atom.relation + 1));
                if parent.atoms.contains(&atom) {
                    continue;
                }
                return Some(parent.with(atom));
            }
            self.atom = first_atom(self.db, 0);
            self.parents.pop();
            if self.parents.is_empty() {
                self.parents.extend(self.children.drain(..).rev());
                self.seen.clear();
            }
        }
    }

    fn advance(&mut self) -> Result<Option<Query>, Stop> {
        while let Some(body) = self.candidate() {
            self.budget.spend(50)?;
            if !body.occurs_at_most(self.options.occurrences) {
                continue;
            }
            let body = body.canonical(&self.budget)?;
            if !self.seen.insert(body.clone()) {
                continue;
            }
            if self.seen.len() * (body.atoms.len() + 2) * 128 > self.options.memory {
                return Err(Stop::Memory);
            }
            if body.atoms.len() < self.options.atoms {
                self.children.push(body.clone());
            }
            let mut whole = body.clone();
            whole.atoms.extend(self.given.clone());
            if whole.core(&self.budget)?.atoms.len() == whole.atoms.len() {
                let atom = |atom: &Literal| self.db.atom(atom.relation, &atom.args);
                let atoms = body.atoms.iter().map(atom).collect();
                return Ok(Some(Query::new(body.head, atoms)));
            }
        }
        Ok(None)
    }
}

impl Iterator for Queries<'_> {
    type Item = Result<Query, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(first) = self.first.take() {
            return Some(Ok(first));
        }
        let next = self.advance().inspect_err(|_| self.parents.clear());
        next.transpose()
    }
}

fn first_atom(db: &Database, relation: usize) -> Option<Literal> {
    let args = vec![0; db.relations().get(relation)?.arity()];
    Some(Literal { args, relation })
}

/// The next pattern of arguments, in which new variables are numbered from `known` as they appear.
fn successor(atom: &Literal, known: Var) -> Option<Literal> {
    let fresh = |at: usize| atom.args[..at].iter().fold(known, |n, &var| n.max(var + 1));
    let at = (0..atom.args.len()).rfind(|&at| atom.args[at] < fresh(at))?;
    let mut next = atom.clone();
    next.args[at] += 1;
    next.args[at + 1..].fill(0);
    Some(next)
}
