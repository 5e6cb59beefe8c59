//! Finding tables and sorts by their names, of which there may be thousands.

/// Where `name` is in a list of different names. That is quick if they rise, as a reader makes them.
pub(crate) fn position<T>(all: &[T], name: &str, name_of: impl Fn(&T) -> &str) -> Option<usize> {
    let found = all.binary_search_by(|it| name_of(it).cmp(name)).ok();
    found.or_else(|| all.iter().position(|it| name_of(it) == name))
}
