//! Warnings about columns that are read as they stand, but may be meant otherwise.

use std::borrow::Cow;

use hashbrown::HashMap;
use relsep_core::{Coding, Values};
use unicode_normalization::UnicodeNormalization;

use super::attributes::Typed;
use crate::error::quoted;
use crate::value::{is_missing, number};

pub(crate) fn doubts(typed: &Typed) -> Vec<String> {
    let mut warnings = typed.warnings.clone();
    for finding in &typed.findings {
        let (table, name) = (&finding.table, &finding.columns[0]);
        let attribute = typed
            .attributes
            .iter()
            .find(|(column, _)| column.name == *name && column.coding != Coding::Text);
        if finding.reason == super::use_of::UNITS {
            warnings.push(format!(
                "{table}.{name} is left out, as it has {}; convert them to one",
                finding.reason
            ));
        }
        if let Some((_, Values::Category { names, .. })) = attribute.filter(|_| finding.inferred) {
            let cause = two_spellings(names).or_else(|| stray_word(names));
            warnings.extend(cause.map(|cause| {
                format!(
                    "{table}.{name} {cause}; if that is right, list it under `categorical` in a \
                     schema file"
                )
            }));
        }
    }
    warnings
}

/// These may well be two things, and SQL could not merge them.
fn two_spellings(names: &[String]) -> Option<String> {
    let mut seen = HashMap::new();
    // Case matters in symbols, such as those of chemistry.
    names.iter().filter(|name| name.len() > 2).find_map(|name| {
        let other = seen.insert(plain(name.trim_end_matches('.')), name)?;
        Some(format!(
            "has both {} and {}, which are two categories",
            quoted(other),
            quoted(name)
        ))
    })
}

fn plain(name: &str) -> Cow<'_, str> {
    match name.is_ascii() {
        true if !name.contains(|c: char| c.is_ascii_uppercase()) => name.into(),
        true => name.to_ascii_lowercase().into(),
        false => name.nfkc().flat_map(char::to_lowercase).collect(),
    }
}

/// Among many different numbers a stray is an error. Among a few it may well be a category.
fn stray_word(names: &[String]) -> Option<String> {
    let is_number = |name: &str| {
        number::parse(name, false)
            .or(number::parse(name, true))
            .is_some()
    };
    let mut words = names
        .iter()
        .filter(|name| !is_missing(name) && !is_number(name));
    let word = words
        .next()
        .filter(|_| names.len() > 4 && words.next().is_none())?;
    Some(format!(
        "is read as categories and not as numbers, because of {}",
        quoted(word)
    ))
}
