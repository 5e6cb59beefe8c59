//! Scopes, and which variables stand for elements and which for numbers.

use hashbrown::HashMap;

use crate::syntax::Part;
use crate::{Error, Formula, Term};

/// What a variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// The elements of the database.
    Elements,
    /// The numbers from 0 to the number of elements.
    Numbers,
}

/// The variables of a formula. Each binding, and each free name, has a slot of its own.
#[derive(Default)]
pub(crate) struct Variables<'a> {
    pub(crate) names: Vec<&'a str>,
    /// The slot of each mention of a variable, bindings included, in the order of the text.
    pub(crate) mentions: Vec<usize>,
    pub(crate) free: Vec<usize>,
    /// The index of each slot's first mention.
    pub(crate) declared: Vec<usize>,
    /// Slots that are equated share a root, which holds their range once a use has shown it.
    parents: Vec<usize>,
    ranges: Vec<Option<Range>>,
    scopes: HashMap<&'a str, Vec<usize>>,
}

/// An error, with the index of the mention at fault.
pub(crate) type Fault = (usize, Error);

impl<'a> Variables<'a> {
    pub(crate) fn of(formula: &'a Formula) -> Result<Self, Fault> {
        let mut variables = Self::default();
        variables.visit(Part::Formula(formula), 0)?;
        for slot in 0..variables.names.len() {
            let root = variables.root(slot);
            if variables.names[slot].starts_with(|first| ('α'..='ω').contains(&first)) {
                variables.ranges[root].get_or_insert(Range::Numbers);
            }
        }
        Ok(variables)
    }

    pub(crate) fn range(&self, slot: usize) -> Range {
        self.ranges[self.root(slot)].unwrap_or(Range::Elements)
    }

    fn root(&self, mut slot: usize) -> usize {
        while self.parents[slot] != slot {
            slot = self.parents[slot];
        }
        slot
    }

    fn fault(&self, cause: String) -> Fault {
        (self.mentions.len().saturating_sub(1), Error::Formula(cause))
    }

    fn declare(&mut self, name: &'a str) -> usize {
        let slot = self.names.len();
        self.names.push(name);
        self.declared.push(self.mentions.len());
        self.parents.push(slot);
        self.ranges.push(None);
        self.scopes.entry(name).or_default().push(slot);
        slot
    }

    /// Records a mention, and returns the root of its slot.
    fn mention(&mut self, name: &'a str, range: Option<Range>) -> Result<usize, Fault> {
        let slot = match self.scopes.get(name).and_then(|slots| slots.last()) {
            Some(&slot) => slot,
            None => {
                self.free.push(self.names.len());
                self.declare(name)
            }
        };
        self.mentions.push(slot);
        let root = self.root(slot);
        self.parents[slot] = root;
        match (self.ranges[root], range) {
            (Some(old), Some(new)) if old != new => {
                Err(self.fault(format!("{name} is used as both an element and a number")))
            }
            (old, new) => {
                self.ranges[root] = old.or(new);
                Ok(root)
            }
        }
    }

    fn visit(&mut self, part: Part<'a>, depth: usize) -> Result<(), Fault> {
        if depth > Formula::MAX_DEPTH {
            return Err((self.mentions.len(), Error::TooDeep));
        }
        let first = self.names.len();
        let counted = matches!(part, Part::Term(_)).then_some(Range::Elements);
        for name in part.binds() {
            let outer = self.scopes.get(&**name).and_then(|slots| slots.last());
            let repeated = outer.is_some_and(|&slot| slot >= first);
            self.declare(name);
            self.mention(name, counted)?;
            if repeated {
                return Err(self.fault(format!("{name} is listed twice")));
            }
        }
        match part {
            Part::Formula(Formula::Relation(_, args) | Formula::Distinct(args)) => {
                if args.is_empty() {
                    return Err(self.fault("an atom needs a variable".into()));
                }
                for name in args {
                    self.mention(name, Some(Range::Elements))?;
                }
            }
            Part::Formula(Formula::Condition(row, _)) | Part::Term(Term::Attribute { row, .. }) => {
                self.mention(row, Some(Range::Elements))?;
            }
            Part::Formula(Formula::Equal(left, right)) => {
                let left = self.mention(left, None)?;
                let right = self.mention(right, self.ranges[left])?;
                self.ranges[left] = self.ranges[right];
                self.parents[left.max(right)] = left.min(right);
            }
            Part::Term(Term::Variable(name)) => {
                self.mention(name, Some(Range::Numbers))?;
            }
            _ => {}
        }
        for child in part.children() {
            self.visit(child, depth + 1)?;
        }
        for name in part.binds() {
            self.scopes.entry(name).or_default().pop();
        }
        Ok(())
    }
}

impl Formula {
    /// The free variables with their ranges, in the order of their first use.
    pub fn free_variables(&self) -> Result<Vec<(String, Range)>, Error> {
        let variables = Variables::of(self).map_err(|(_, error)| error)?;
        let described = |&slot: &usize| (variables.names[slot].into(), variables.range(slot));
        Ok(variables.free.iter().map(described).collect())
    }
}
