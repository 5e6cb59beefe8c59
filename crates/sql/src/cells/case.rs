//! Tests a category in any letter case.

use std::collections::BTreeSet;

use relsep_core::Column;

use crate::Dialect::{self, Sqlite};
use crate::error::Result;

/// Whether the text `value` of `column` is read as one of the `names`.
pub(crate) fn is_among(
    value: &str,
    names: &[String],
    column: &Column,
    dialect: Dialect,
) -> Result<String> {
    is_among_by(
        value,
        || Ok(format!("LOWER({value})")),
        names,
        column,
        dialect,
    )
}

/// The same, where `lower` gives the value in lower case if that is needed.
pub(crate) fn is_among_by(
    value: &str,
    lower: impl FnOnce() -> Result<String>,
    names: &[String],
    column: &Column,
    dialect: Dialect,
) -> Result<String> {
    let known = column.caseless_categories();
    let (mut exact, mut forms) = (Vec::new(), Vec::new());
    for name in names {
        match Column::caseless(name) {
            form if known.get(&form) == Some(&&**name) && !others(&form).is_empty() => {
                forms.push(form)
            }
            _ => exact.push(name.clone()),
        }
    }
    let mut tests = Vec::new();
    if !exact.is_empty() || forms.is_empty() {
        tests.push(listed(value, &exact, dialect)?);
    }
    // Engines agree on the lower case of ASCII alone.
    match (&forms[..], dialect) {
        ([], _) => {}
        _ if known.keys().all(|form| form.is_ascii()) => {
            tests.push(listed(&lower()?, &forms, dialect)?);
        }
        (_, Sqlite) => {
            for form in &forms {
                tests.push(format!("{value} GLOB {}", dialect.text(&glob(form))?));
            }
        }
        _ => {
            let from = String::from_iter(others(&forms.concat()));
            let (to, from) = (
                dialect.text(&Column::caseless(&from))?,
                dialect.text(&from)?,
            );
            tests.push(listed(
                &format!("TRANSLATE({value}, {from}, {to})"),
                &forms,
                dialect,
            )?);
        }
    }
    Ok(match &tests[..] {
        [only] => only.clone(),
        _ => format!("({})", tests.join(" OR ")),
    })
}

/// The text `value` of `column`, spelt alike in all the letter cases that are read as one category.
pub(crate) fn one_spelling(value: &str, column: &Column, dialect: Dialect) -> Result<String> {
    let mut known = column.caseless_categories();
    known.retain(|form, _| !others(form).is_empty());
    let (plain, accented): (Vec<_>, Vec<_>) = known.into_iter().partition(|it| it.0.is_ascii());
    let mut arms = String::new();
    for (_, name) in accented {
        let test = is_among(value, &[name.into()], column, dialect)?;
        arms += &format!("WHEN {test} THEN {} ", dialect.text(name)?);
    }
    if !plain.is_empty() {
        let (lower, forms) = (
            format!("LOWER({value})"),
            Vec::from_iter(plain.into_iter().map(|it| it.0)),
        );
        arms += &format!("WHEN {} THEN {lower} ", listed(&lower, &forms, dialect)?);
    }
    Ok(match arms.is_empty() {
        true => value.into(),
        false => format!("CASE {arms}ELSE {value} END"),
    })
}

fn listed(value: &str, names: &[String], dialect: Dialect) -> Result<String> {
    let names: Result<Vec<_>> = names.iter().map(|name| dialect.text(name)).collect();
    Ok(match &names?[..] {
        [name] => format!("{value} = {name}"),
        names => format!("{value} IN ({})", names.join(", ")),
    })
}

/// The other cases of the letters in a caseless form.
fn others(form: &str) -> BTreeSet<char> {
    let cases = form.chars().flat_map(char::to_uppercase).chain(['ς', 'ẞ']);
    let is_other = |&other: &char| {
        !form.contains(other) && form.contains(&Column::caseless(&other.to_string()))
    };
    cases.filter(is_other).collect()
}

fn glob(form: &str) -> String {
    let class = |letter: char| match String::from_iter(others(&letter.to_string())) {
        others if others.is_empty() && !"*?[".contains(letter) => letter.to_string(),
        others => format!("[{letter}{others}]"),
    };
    form.chars().map(class).collect()
}
