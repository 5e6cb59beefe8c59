//! The matches of a clause for a few examples, and their join with one more relation.

use multiversion::multiversion;
use relsep_core::{Argument, Budget, Element, NULL, Relation, Stop, Tuples};

use super::clause::{Clause, Var};
use super::matcher::Matcher;
use super::rows::{Rows, any};
use super::world::World;

/// The most rows of one example. A table only proposes, so it may leave some out.
const ROWS_EACH: usize = 256;

/// The positive and the negative examples that have a row.
pub(super) type Counts = [u32; 2];

pub(super) struct Table<'a> {
    /// The values of each variable. In a row that is not `whole`, the new ones are null.
    pub(super) columns: Vec<Vec<Element>>,
    pub(super) origins: Vec<&'a Argument>,
    pub(super) len: usize,
    /// The last row of each example, and of each positive one.
    pub(super) ends: Rows,
    pub(super) positive_ends: Rows,
    /// After a join, the last row from each old one, and the rows that found a tuple.
    pub(super) old_ends: Rows,
    pub(super) whole: Rows,
}

impl<'a> Table<'a> {
    /// `examples` has the indices of some positive and some negative `tuples`.
    pub(super) fn new(
        world: &'a World<'a>,
        clause: &Clause,
        (tuples, examples): (&Tuples, [&[usize]; 2]),
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut matcher, mut cells) = (Matcher::new(world, clause, budget), Vec::new());
        let mut lasts = Vec::new();
        for (side, indices) in examples.into_iter().enumerate() {
            for &example in indices {
                matcher.list(tuples.get(example), ROWS_EACH / 4, &mut cells)?;
                lasts.push((cells.len() / clause.vars, side == 0));
            }
        }
        let column = |var| {
            cells
                .iter()
                .skip(var)
                .step_by(clause.vars)
                .copied()
                .collect()
        };
        let columns = (0..clause.vars).map(column).collect();
        matcher.finish(Self::assemble(columns, clause.origins(world), &lasts))
    }

    /// `lasts` has, for each example, the number of rows up to its own and whether it is positive.
    fn assemble(
        columns: Vec<Vec<Element>>,
        origins: Vec<&'a Argument>,
        lasts: &[(usize, bool)],
    ) -> Self {
        let len = columns[0].len();
        let (mut ends, mut positive_ends, mut before) = (Rows::none(len), Rows::none(len), 0);
        for &(rows, is_positive) in lasts {
            if std::mem::replace(&mut before, rows) < rows {
                ends.insert(rows - 1);
                if is_positive {
                    positive_ends.insert(rows - 1);
                }
            }
        }
        let whole = Rows::all(len);
        Self {
            old_ends: whole.clone(),
            columns,
            origins,
            len,
            ends,
            positive_ends,
            whole,
        }
    }

    /// Each row with each tuple that has the value of `var` at `key`, or else with nulls. Every
    /// position of the relation is a new variable.
    pub(super) fn join(
        &self,
        (relation, arguments): (&Relation, &[&'a Argument]),
        (key, var): (usize, Var),
    ) -> Self {
        let (mut pairs, mut lasts) = (
            Vec::with_capacity(2 * self.len),
            Vec::with_capacity(self.len),
        );
        let mut start = 0;
        for (row, &value) in self.columns[var].iter().enumerate() {
            let matches = relation.matches(key, value);
            let room = (start + ROWS_EACH).saturating_sub(pairs.len());
            match matches {
                _ if room == 0 => {}
                [] => pairs.push((row as u32, NULL)),
                _ => pairs.extend(matches.iter().take(room).map(|&at| (row as u32, at))),
            }
            if self.ends.contains(row) {
                start = pairs.len();
                lasts.push((start, self.positive_ends.contains(row)));
            }
        }
        let old = |column: &Vec<Element>| pairs.iter().map(|it| column[it.0 as usize]).collect();
        let new = |position: usize| {
            let value = |&(_, at): &(u32, u32)| match at {
                NULL => NULL,
                _ => relation.tuples().get(at as usize)[position],
            };
            pairs.iter().map(value).collect()
        };
        let columns = self.columns.iter().map(old);
        let columns = columns.chain((0..relation.arity()).map(new)).collect();
        let is_last = |at: usize| pairs.get(at + 1).is_none_or(|next| next.0 != pairs[at].0);
        Self {
            old_ends: Rows::of((0..pairs.len()).map(is_last)),
            whole: Rows::of(pairs.iter().map(|pair| pair.1 != NULL)),
            ..Self::assemble(columns, [&self.origins, arguments].concat(), &lasts)
        }
    }

    /// These rows, of these variables.
    pub(super) fn select(&self, rows: &Rows, vars: &[Var]) -> Self {
        let (mut kept, mut lasts) = (Vec::with_capacity(self.len), Vec::with_capacity(self.len));
        for row in 0..self.len {
            kept.extend(rows.contains(row).then_some(row));
            if self.ends.contains(row) {
                lasts.push((kept.len(), self.positive_ends.contains(row)));
            }
        }
        let column = |&var: &Var| kept.iter().map(|&row| self.columns[var][row]).collect();
        let origins = vars.iter().map(|&var| self.origins[var]).collect();
        Self::assemble(vars.iter().map(column).collect(), origins, &lasts)
    }

    /// The rows in which two variables have one value.
    pub(super) fn equal(&self, a: Var, b: Var) -> Rows {
        Rows::comparing(&self.columns[a], &self.columns[b], |a, b| a == b)
    }

    /// The examples with a row in both sets.
    pub(super) fn count(&self, rows: &Rows, others: &Rows) -> Counts {
        count(&rows.0, &others.0, &self.ends, &self.positive_ends.0)
    }

    /// The examples with an old row that joins none of these.
    pub(super) fn count_lacking(&self, rows: &Rows) -> Counts {
        let lacking = self.old_ends.less(&rows.any(&self.old_ends));
        self.count(&lacking, &lacking)
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn count(rows: &[u64], others: &[u64], ends: &Rows, positive_ends: &[u64]) -> Counts {
    let (mut all, mut positives) = (0, 0);
    let both = rows.iter().zip(others).map(|(a, b)| a & b);
    for (word, positive) in any(both, ends).zip(positive_ends) {
        all += word.count_ones();
        positives += (word & positive).count_ones();
    }
    [positives, all - positives]
}
