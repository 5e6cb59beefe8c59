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
pub(crate) struct Ids<'a>(HashMap<Cow<'a, str>, u32>);

impl<'a> Ids<'a> {
    pub(crate) fn new(ids: impl Iterator<Item = Cow<'a, str>>) -> Self {
        Self(ids.zip(0..).collect())
    }

    pub(crate) fn get(&self, id: &str) -> Option<u32> {
        spellings(id).find_map(|id| self.0.get(&*id).copied())
    }
}
