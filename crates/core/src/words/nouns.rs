//! What tables, columns and values are called.

use crate::{Schema, Table};

/// Endings of nouns that are not counted.
const MASS: [&str; 8] = [
    "weather",
    "data",
    "info",
    "equipment",
    "staff",
    "news",
    "feedback",
    "content",
];

/// The name with spaces for its underscores.
pub(super) fn spaced(name: &str) -> String {
    let words = Vec::from_iter(name.split(['_', ' ']).filter(|word| !word.is_empty()));
    if words.is_empty() {
        name.into()
    } else {
        words.join(" ")
    }
}

/// The name that people use for a column.
pub(super) fn column(schema: &Schema, table: Option<&str>, name: &str) -> String {
    let own = table.and_then(|table| schema.table(table)?.column(name)?.label.clone());
    own.unwrap_or_else(|| spaced(name))
}

/// What one row of the table is: `order` for `orders`.
pub(super) fn singular(schema: &Schema, table: &str) -> String {
    let own = schema.table(table);
    if let Some(label) = own.and_then(|table| table.label.clone()) {
        return label;
    }
    let (name, lower) = (spaced(table), spaced(table).to_ascii_lowercase());
    let cut = |ending: &str| {
        lower
            .ends_with(ending)
            .then(|| &name[..name.len() - ending.len()])
    };
    // A short name may only look plural, as `trans` does, unless its key tells.
    let is_keyed = |table: &Table| {
        table
            .key
            .iter()
            .any(|key| spaced(key).to_ascii_lowercase().starts_with(&lower))
    };
    let is_plural = lower.len() > 3
        && !own.is_some_and(is_keyed)
        && !["ss", "us", "is", "series", "news"]
            .iter()
            .any(|end| lower.ends_with(end));
    match (
        cut("ies"),
        ["sses", "ches", "shes", "xes"]
            .into_iter()
            .find_map(cut)
            .and(cut("es")),
        cut("s"),
    ) {
        (Some(stem), ..) if is_plural => format!("{stem}y"),
        (_, Some(stem), _) | (.., Some(stem)) if is_plural => stem.into(),
        _ if MASS.iter().any(|end| lower.ends_with(end)) => name + " record",
        _ => name,
    }
}

pub(super) fn plural(noun: &str) -> String {
    let lower = noun.to_ascii_lowercase();
    let ends = |endings: &[&str]| endings.iter().any(|end| lower.ends_with(end));
    match noun {
        _ if ends(&["ss", "us", "ch", "sh", "x"]) => format!("{noun}es"),
        _ if ends(&["s"]) => noun.into(),
        _ if ends(&["y"]) && !ends(&["ay", "ey", "oy", "uy"]) => {
            format!("{}ies", &noun[..noun.len() - 1])
        }
        _ => format!("{noun}s"),
    }
}

/// What a foreign key says that its parent is: `home team` for `home_team_id`.
pub(super) fn role(columns: &[String]) -> String {
    let name = spaced(&columns.join(" and "));
    let stem = [" id", " key", " code", " no", "Id", "ID"]
        .into_iter()
        .find_map(|end| name.strip_suffix(end));
    stem.filter(|stem| !stem.is_empty())
        .unwrap_or(&name)
        .trim_end()
        .into()
}

/// Whether the numbers of a column are years of the calendar, which have no separator.
pub(super) fn is_year(column: &str) -> bool {
    let name = spaced(column).to_lowercase();
    name.split(' ')
        .any(|word| ["year", "yr", "season", "vintage"].contains(&word))
}

/// With `a` or `an` before it.
pub(super) fn one(phrase: &str) -> String {
    let is_open = phrase.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
    format!("{} {phrase}", if is_open { "an" } else { "a" })
}

pub(super) fn capital(text: &str) -> String {
    let mut letters = text.chars();
    (letters.next().into_iter().flat_map(char::to_uppercase))
        .chain(letters)
        .collect()
}

/// A category, in quotes unless it is one plain word.
pub(super) fn value(name: &str) -> String {
    let is_plain = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.+/".contains(c));
    match is_plain && !["and", "or", "other", "missing", "under"].contains(&name) {
        true => name.into(),
        false => format!("\"{name}\""),
    }
}

/// `a, b or c`.
pub(super) fn either(items: impl IntoIterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} or {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_have_a_singular_and_a_plural() {
        let mut trans = Table::new("trans");
        trans.key = vec!["trans_id".into()];
        let schema = Schema {
            tables: vec![trans],
            ..Schema::default()
        };
        let cases = [
            ("orders", "order", "orders"),
            ("trans", "trans", "trans"),
            ("invoice_line", "invoice line", "invoice lines"),
            ("companies", "company", "companies"),
            ("addresses", "address", "addresses"),
            ("status", "status", "statuses"),
            ("weather", "weather record", "weather records"),
        ];
        for (table, one, many) in cases {
            assert_eq!(
                [singular(&schema, table), plural(&singular(&schema, table))],
                [one, many]
            );
        }
    }
}
