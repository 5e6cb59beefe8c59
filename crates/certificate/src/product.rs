//! That some positive examples force a negative one.
//!
//! A query that holds of two tuples holds of their product, and so of whatever that maps to.

use hashbrown::{HashMap, HashSet};
use relsep_core::{Element, Language};

use crate::checker::Checker;
use crate::evaluate::{Flat, Literal};
use crate::fault::ensure;
use crate::{Fault, Fold};

impl Checker<'_> {
    pub(crate) fn forced(
        &self,
        folds: &[Fold],
        negative: usize,
        image: Option<&[Element]>,
    ) -> Result<(), Fault> {
        self.known(folds.iter().map(|fold| fold.positive).chain([negative]))?;
        let is_labelled =
            folds.iter().all(|fold| self.is_positive(fold.positive)) && !self.is_positive(negative);
        ensure(
            is_labelled,
            "an example does not have the label that the certificate gives it",
        )?;
        ensure(
            self.language.is_conjunctive()
                || self.language == Language::EfoPositive && folds.len() == 1,
            format!("products say nothing about {}", self.language),
        )?;
        let arity = self.examples.tuples().arity();
        let loops = self
            .db
            .relations()
            .iter()
            .map(|relation| vec![0; relation.arity()]);
        let mut query = Flat {
            head: vec![0; arity],
            atoms: loops.enumerate().collect(),
            vars: 1,
        };
        for fold in folds {
            let next = Flat::new(self.db, &fold.query, arity)?;
            self.fold(&query, fold, &next)?;
            query = next;
        }
        let tuple = self.examples.tuples().get(negative);
        let maps = match (image, self.language) {
            (Some(image), _) => {
                let values =
                    |vars: &[usize]| vars.iter().map(|&var| image[var]).collect::<Vec<_>>();
                let holds = |(relation, args): &Literal| {
                    self.db.relations()[*relation].contains(&values(args))
                };
                image.len() == query.vars
                    && values(&query.head) == tuple
                    && query.atoms.iter().all(holds)
            }
            (None, Language::Ghw(k)) => self.cover_game(&query, tuple, k)?,
            _ => false,
        };
        ensure(
            maps,
            format!(
                "the product of the positives does not map to {}",
                self.id(negative)
            ),
        )
    }

    /// Walks the part of `query` × the database that is connected to the head.
    fn fold(&self, query: &Flat, fold: &Fold, next: &Flat) -> Result<(), Fault> {
        let fault = || {
            Fault::Rejected(format!(
                "the product with {} is folded wrongly",
                self.id(fold.positive)
            ))
        };
        let entry =
            |&(var, element, to): &(u32, Element, u32)| ((var as usize, element), to as usize);
        let map: HashMap<(usize, Element), usize> = fold.map.iter().map(entry).collect();
        let targets: HashSet<&Literal> = next.atoms.iter().collect();
        let mut places = vec![Vec::new(); query.vars];
        for atom in &query.atoms {
            atom.1
                .iter()
                .enumerate()
                .for_each(|(at, &var)| places[var].push((atom, at)));
        }
        let (mut seen, mut pending) = (HashSet::new(), Vec::new());
        let mut image = |vars: &[usize], tuple: &[Element], pending: &mut Vec<_>| {
            let pairs = || vars.iter().copied().zip(tuple.iter().copied());
            pending.extend(pairs().filter(|&pair| seen.insert(pair)));
            pairs()
                .map(|pair| map.get(&pair).copied())
                .collect::<Option<Vec<usize>>>()
                .ok_or_else(fault)
        };
        if image(
            &query.head,
            self.examples.tuples().get(fold.positive),
            &mut pending,
        )? != next.head
        {
            return Err(fault());
        }
        while let Some((var, element)) = pending.pop() {
            for &((index, args), at) in &places[var] {
                let relation = &self.db.relations()[*index];
                let rows = relation.matches(at, element);
                self.budget.spend(10 + 100 * rows.len() as u64)?;
                for &row in rows {
                    let args = image(args, relation.tuples().get(row as usize), &mut pending)?;
                    if !targets.contains(&(*index, args)) {
                        return Err(fault());
                    }
                }
            }
        }
        Ok(())
    }
}
