//! Categories, and the truth values among them.

use std::borrow::Cow;

use relsep_core::{Coding, Column, NULL, Values};

use super::missing::is_missing;
use super::{case, number};
use crate::raw::{Cells, NO_WHOLE};

/// The truth value that the word spells.
pub(crate) fn truth(word: &str) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|w| word.eq_ignore_ascii_case(w));
    (among(Coding::TRUE) || among(Coding::FALSE)).then(|| among(Coding::TRUE))
}

/// What to call false and true, if the column holds truth values alone.
pub(crate) fn truth_names(cells: &Cells) -> Option<[String; 2]> {
    let names = match cells {
        Cells::Whole(all) if all.iter().all(|c| matches!(*c, 0 | 1 | NO_WHOLE)) => {
            (all.contains(&0) && all.contains(&1)).then_some(["0", "1"])?
        }
        Cells::Text(text) => {
            let words = || text.words.iter().filter(|word| !is_missing(word));
            if !words().all(|word| truth(word).is_some()) {
                return None;
            }
            // A lone `F` or `0` is more likely something else.
            let has = |value| words().any(|word| truth(word) == Some(value));
            let spelled_out = words().any(|word| word.len() > 1 && number::whole(word).is_none());
            let starts = |letters: [char; 4]| words().any(|word| word.starts_with(letters));
            if !(spelled_out || (has(true) && has(false))) {
                return None;
            } else if starts(['y', 'Y', 'n', 'N']) {
                ["no", "yes"]
            } else if starts(['t', 'T', 'f', 'F']) {
                ["false", "true"]
            } else {
                ["0", "1"]
            }
        }
        _ => return None,
    };
    Some(names.map(String::from))
}

/// The cells as categories, named as those of `column` are.
pub(crate) fn categories(cells: &Cells, column: &Column) -> Values {
    let (text, known) = (cells.to_text(), column.caseless_categories());
    let named = text.words.iter().map(|word| {
        let name = name(word, &column.coding)?;
        if known.is_empty() || column.categories.contains_key(&*name) {
            return Some(name);
        }
        Some(
            known
                .get(&Column::caseless(&name))
                .map_or(name, |&known| known.into()),
        )
    });
    let (ranks, names) = ranked(named);
    let codes = text.spread(&ranks, NULL);
    Values::Category { codes, names }
}

/// Makes one category of those that differ only in letter case, and notes all in `column`.
pub(crate) fn learn_categories(column: &mut Column, values: &mut Values) {
    let Values::Category { codes, names } = values else {
        return;
    };
    let mut words: Vec<(&str, u32)> = names.iter().map(|name| (&**name, 0)).collect();
    for &code in codes.iter().filter(|&&code| code != NULL) {
        words[code as usize].1 += 1;
    }
    let read_as = case::merged(&words);
    for (&at, (_, rows)) in read_as.iter().zip(&words) {
        *column.categories.entry(words[at].0.into()).or_default() += rows;
    }
    if column.categories.len() < names.len() {
        let (ranks, merged) = ranked(read_as.iter().map(|&at| Some(words[at].0.into())));
        for code in codes.iter_mut().filter(|code| **code != NULL) {
            *code = ranks[*code as usize];
        }
        *names = merged;
    }
}

/// The place of each name among the different ones, and those in order.
fn ranked<'a>(all: impl ExactSizeIterator<Item = Option<Cow<'a, str>>>) -> (Vec<u32>, Vec<String>) {
    let mut ranks = vec![NULL; all.len()];
    let named = all.enumerate().filter_map(|(at, name)| Some((name?, at)));
    let mut named: Vec<_> = named.collect();
    named.sort_unstable();
    let mut names: Vec<String> = Vec::new();
    for (name, at) in named {
        if names.last().is_none_or(|last| *last != name) {
            names.push(name.into_owned());
        }
        ranks[at] = names.len() as u32 - 1;
    }
    (ranks, names)
}

fn name<'a>(word: &'a str, coding: &'a Coding) -> Option<Cow<'a, str>> {
    match coding {
        Coding::Numbers | Coding::Truth(_) if is_missing(word) => None,
        Coding::Truth(names) => {
            // A decimal column writes its flags as `1.00`.
            let is_zeros = |(_, fraction): &(_, &str)| fraction.bytes().all(|b| b == b'0');
            let flag = word.split_once('.').filter(is_zeros).map(|parts| parts.0);
            let flag = flag.filter(|flag| matches!(*flag, "0" | "1"));
            Some(
                truth(flag.unwrap_or(word))
                    .map_or(word, |t| &names[usize::from(t)])
                    .into(),
            )
        }
        Coding::Numbers if number::integer(word).is_none() => {
            let number = number::parse(word, false).or_else(|| number::parse(word, true));
            Some(number.map_or(word.into(), |number| number.to_string().into()))
        }
        _ => Some(word.into()),
    }
}
