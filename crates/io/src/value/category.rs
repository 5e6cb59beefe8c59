//! Categories, and the truth values among them.

use std::borrow::Cow;

use relsep_core::{Coding, NULL, Values};

use super::{is_missing, number};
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

/// The cells as categories, named as `coding` says.
pub(crate) fn categories(cells: &Cells, coding: &Coding) -> Values {
    let text = cells.to_text();
    let named = text.words.iter().map(|word| name(word, coding)).enumerate();
    let mut named: Vec<_> = named
        .filter_map(|(code, name)| Some((name?, code)))
        .collect();
    named.sort_unstable();
    let mut names: Vec<String> = Vec::new();
    let mut ranks = vec![NULL; text.words.len()];
    for (name, code) in named {
        if names.last().is_none_or(|last| *last != name) {
            names.push(name.into_owned());
        }
        ranks[code] = names.len() as u32 - 1;
    }
    let codes = text.spread(&ranks, NULL);
    Values::Category { codes, names }
}

fn name<'a>(word: &'a str, coding: &'a Coding) -> Option<Cow<'a, str>> {
    match coding {
        Coding::Numbers | Coding::Truth(_) if is_missing(word) => None,
        Coding::Truth(names) => Some(truth(word).map_or(word, |t| &names[usize::from(t)]).into()),
        Coding::Numbers if number::integer(word).is_none() => {
            let number = number::parse(word, false).or_else(|| number::parse(word, true));
            Some(number.map_or(word.into(), |number| number.to_string().into()))
        }
        _ => Some(word.into()),
    }
}
