//! Finding what a name stands for, and what may have been meant.

/// The most names that one message lists.
const LISTED: usize = 12;

fn folded(name: &str) -> String {
    let kept = name
        .chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    kept.flat_map(char::to_lowercase).collect()
}

/// `wanted` as it is spelt, or else the only name that differs just in case, spaces and underscores.
pub(super) fn find<'a>(names: impl IntoIterator<Item = &'a str>, wanted: &str) -> Option<&'a str> {
    let form = folded(wanted);
    let mut alike = Vec::from_iter(names.into_iter().filter(|name| folded(name) == form));
    alike.dedup();
    match alike[..] {
        [only] => Some(only),
        _ => alike.into_iter().find(|name| *name == wanted),
    }
}

/// The name that is a slip of the keys away from `wanted`, or that starts or ends with it.
pub(super) fn nearest<'a>(
    names: impl IntoIterator<Item = &'a str>,
    wanted: &str,
) -> Option<&'a str> {
    let wanted = folded(wanted);
    let distance = |name: &'a str| {
        let form = folded(name);
        let edits = strsim::damerau_levenshtein(&form, &wanted);
        let is_part = wanted.len() >= 3 && (form.starts_with(&wanted) || form.ends_with(&wanted));
        (edits <= wanted.chars().count().div_ceil(3) || is_part).then_some((edits, name))
    };
    Some(names.into_iter().filter_map(distance).min()?.1)
}

/// How a message about `wanted` ends: with the nearest of the `names`, or else with some of them.
pub(super) fn advice(names: &[&str], wanted: &str, spell: fn(&str) -> String) -> String {
    if let Some(name) = nearest(names.iter().copied(), wanted) {
        return format!("; did you mean {}?", spell(name));
    }
    let listed = Vec::from_iter(names.iter().take(LISTED).map(|name| spell(name))).join(", ");
    match names.len() {
        0 => String::new(),
        1..=LISTED => format!("; choose from {listed}"),
        all => format!("; choose from {listed} and {} more", all - LISTED),
    }
}

/// A name as a measure must have it.
pub(super) fn spelt(name: &str) -> String {
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    match is_plain && name.starts_with(|c: char| !c.is_ascii_digit()) {
        true => name.into(),
        false => format!("\"{}\"", name.replace('"', "\"\"")),
    }
}

/// A category as a measure must have it.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
