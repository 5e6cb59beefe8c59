//! Finding entities by the ids in a user's file.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::output::is_formula;
use crate::value::number;

/// What an id may stand for: itself, `7` if it is `7.0`, `=a` if it is `'=a`.
pub(crate) fn spellings(id: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let whole =
        std::iter::once_with(move || number::whole(id).map(|whole| whole.to_string().into()));
    let unguarded = id.strip_prefix('\'').filter(|rest| is_formula(rest));
    std::iter::once(id.into())
        .chain(whole.flatten())
        .chain(unguarded.map(Cow::from))
}

/// The position of each of a list of ids.
pub(crate) struct Ids<'a> {
    /// In order, as those of a table already are. They take a fraction of the memory of strings.
    integers: Vec<(i64, u32)>,
    others: HashMap<Cow<'a, str>, u32>,
}

impl<'a> Ids<'a> {
    pub(crate) fn new(ids: impl Iterator<Item = Cow<'a, str>>) -> Self {
        let (mut integers, mut others) = (Vec::new(), HashMap::new());
        for (id, at) in ids.zip(0..) {
            match number::integer(&id) {
                Some(integer) => integers.push((integer, at)),
                None => drop(others.insert(id, at)),
            }
        }
        integers.sort_unstable();
        Self { integers, others }
    }

    pub(crate) fn get(&self, id: &str) -> Option<u32> {
        spellings(id).find_map(|id| match number::integer(&id) {
            Some(integer) => {
                let end = self.integers.partition_point(|it| it.0 <= integer);
                let last = self.integers[..end].last();
                last.filter(|it| it.0 == integer).map(|it| it.1)
            }
            None => self.others.get(&*id).copied(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_where_a_scan_finds_it() {
        let words = [
            "7", "07", "7.0", "-7", "0", "-0", "12", "12.0", "a", "=a", "'=a",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let list = Vec::from_iter((0..rng.usize(..9)).filter_map(|_| rng.choice(words)));
            let ids = Ids::new(list.iter().map(|&id| id.into()));
            for word in words {
                let scan = spellings(word).find_map(|id| list.iter().rposition(|it| *it == id));
                assert_eq!(ids.get(word).map(|at| at as usize), scan);
            }
        }
    }
}
