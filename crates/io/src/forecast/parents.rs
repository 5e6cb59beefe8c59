//! A foreign key by the positions of rows in their tables.

use relsep_core::{Element, Join, NULL, Tuples};

use super::draft::Draft;

/// The parent of each row of a table. The rows of a link table have none.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    /// Each row that has a parent, in order, with that parent.
    pairs: Option<&'a Tuples>,
    /// The first elements of the two tables.
    firsts: [Element; 2],
    len: usize,
}

impl Draft<'_> {
    /// Those of table `t` by its foreign key `k`.
    pub(super) fn parents(&self, t: usize, k: usize) -> Parents<'_> {
        let (table, key) = (self.table(t), &self.table(t).references[k]);
        let relation = Join::ForeignKey(table, key).relation();
        let sorts = self.db.sort(&table.name).zip(self.db.sort(&key.table));
        Parents {
            pairs: sorts.and(self.db.relation(&relation, 2).map(|it| it.tuples())),
            firsts: sorts.map_or([0; 2], |it| [it.0, it.1].map(|it| it.elements().start)),
            len: sorts.map_or_else(|| self.len(t), |it| it.0.elements().len()),
        }
    }
}

impl Parents<'_> {
    /// Each row that has a parent, with that parent.
    pub(super) fn pairs(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let [own, parent] = self.firsts;
        let pairs = self.pairs.map(Tuples::iter).into_iter().flatten();
        pairs.map(move |pair| ((pair[0] - own) as usize, (pair[1] - parent) as usize))
    }

    /// The parent of one row, or [`NULL`].
    pub(super) fn of(self, row: usize) -> u32 {
        let Some(pairs) = self.pairs else {
            return NULL;
        };
        // Only the rows with no parent can have moved a pair from the place of its row.
        let mut low = row.saturating_sub(self.len - pairs.len());
        let (mut high, element) = (pairs.len().min(row + 1), self.firsts[0] + row as u32);
        while low < high {
            let middle = low.midpoint(high);
            match pairs.get(middle) {
                &[own, parent] if own == element => return parent - self.firsts[1],
                pair if pair[0] < element => low = middle + 1,
                _ => high = middle,
            }
        }
        NULL
    }

    /// What `above` has for the parent of each row, or else [`NULL`].
    pub(super) fn inherit(self, above: impl Fn(usize) -> u32) -> Vec<u32> {
        let mut rows = vec![NULL; self.len];
        (self.pairs()).for_each(|(row, parent)| rows[row] = above(parent));
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parents_are_those_of_a_plain_list() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (len, nulls) = (rng.usize(..40), rng.u8(..5));
            let mut parent = || Some(rng.u32(..5)).filter(|_| rng.u8(..4) >= nulls);
            let list = Vec::from_iter((0..len).map(|_| parent().unwrap_or(NULL)));
            let set = (7..).zip(&list).filter(|it| *it.1 != NULL);
            let pairs = Tuples::new(2, set.flat_map(|(row, it)| [row, it + 2]).collect());
            let parents = Parents {
                pairs: Some(&pairs),
                firsts: [7, 2],
                len,
            };
            assert_eq!(Vec::from_iter((0..len).map(|row| parents.of(row))), list);
            assert_eq!(parents.inherit(|parent| parent as u32), list);
        }
    }
}
