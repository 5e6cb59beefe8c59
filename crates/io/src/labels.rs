//! From a column of labels to classes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use relsep_core::{Element, Examples, Loss, NULL, Tuples};

use crate::error::{Error, Result, listed, quoted};
use crate::order;
use crate::raw::Cells;
use crate::value::{case, is_missing, number, truth};

/// A class for each row, or [`NULL`]. Of two classes the second is positive.
#[derive(Default)]
pub(crate) struct Labels {
    pub(crate) of_row: Vec<u32>,
    pub(crate) classes: Vec<String>,
    /// In place of classes, each row's amount. A row that has one is of class 0.
    pub(crate) amounts: Option<(Vec<f64>, Loss)>,
    pub(crate) weights: Option<Vec<f64>>,
}

/// One label, however it is written.
#[derive(Default)]
struct Class<'a> {
    rows: usize,
    /// Each spelling, with its rows.
    spellings: BTreeMap<&'a str, usize>,
}

impl Class<'_> {
    fn name(&self) -> &str {
        let commonest = self.spellings.iter().max_by_key(|(_, rows)| **rows);
        commonest.map_or("", |(spelling, _)| spelling)
    }
}

/// Whether the word is plainly the positive or the negative one of two.
fn sign(word: &str) -> Option<bool> {
    truth(word).or_else(|| match &*word.to_lowercase() {
        "pos" | "positive" | "+" | "+1" => Some(true),
        "neg" | "negative" | "-" | "-1" => Some(false),
        _ => None,
    })
}

impl Labels {
    /// Reads the column called `name`.
    pub(crate) fn read(cells: &Cells, name: &str, positive: Option<&str>) -> Result<Self> {
        let text = cells.to_text();
        let is_blank = |word: &str| is_missing(word) && word != "-" && Some(word) != positive;
        let words = || text.words.iter().filter(|word| !is_blank(word));
        let all_truth = words().all(|word| truth(word).is_some());
        let is_coded = all_truth || words().all(|word| number::whole(word).is_some());
        // Among words `none` may well be a class, and among codes such as `EU` so may `NA`.
        let is_code = |word: &str| word.len() <= 5 && !word.contains(char::is_lowercase);
        let has_codes = words().any(is_code);
        let is_null = |word: &str| match &*word.to_ascii_lowercase() {
            _ if !is_blank(word) => false,
            _ if is_coded => true,
            "na" => positive.is_some() || !has_codes,
            lower => !["none", "nat", "nan", "--", "."].contains(&lower) || word == "NaN",
        };

        let mut rows = vec![0; text.words.len()];
        text.codes
            .iter()
            .filter(|&&code| code != NULL)
            .for_each(|&code| rows[code as usize] += 1);
        let mut counted = BTreeMap::<&str, u32>::new();
        for (word, &rows) in text.words.iter().zip(&rows) {
            *counted.entry(word).or_default() += rows as u32;
        }
        let counted = Vec::from_iter(counted);
        let read_as = case::merged(&counted);
        let form = |word: &'_ str| -> String {
            match (truth(word).filter(|_| all_truth), number::whole(word)) {
                (Some(truth), _) => truth.to_string(),
                (None, Some(whole)) => whole.to_string(),
                (None, None) => match counted.binary_search_by_key(&word, |entry| entry.0) {
                    Ok(at) => counted[read_as[at]].0.into(),
                    Err(_) => word.into(),
                },
            }
        };
        let mut found: BTreeMap<String, Class<'_>> = BTreeMap::new();
        for (word, rows) in text
            .words
            .iter()
            .zip(rows)
            .filter(|(word, _)| !is_null(word))
        {
            let class = found.entry(form(word)).or_default();
            class.rows += rows;
            *class.spellings.entry(word).or_default() += rows;
        }
        let forms: Vec<&String> = found.keys().collect();
        let found: Vec<&Class<'_>> = found.values().collect();

        let chosen = match positive.map(str::trim) {
            Some(positive) => {
                let exact = forms.binary_search(&&form(positive)).ok();
                let loose = || {
                    forms
                        .iter()
                        .position(|form| form.eq_ignore_ascii_case(positive))
                };
                match exact.or_else(loose) {
                    None if found.len() > 1 => {
                        return Err(Error::new(format_args!(
                            "the positive label {} does not occur in {name}, whose values are {}",
                            quoted(positive),
                            listed(found.iter().map(|class| quoted(class.name())))
                        )));
                    }
                    chosen => chosen,
                }
            }
            None => default_positive(&found),
        };
        let classes = match (chosen, &found[..]) {
            (None, [_, _, ..]) => found.iter().map(|class| class.name().into()).collect(),
            (None, [only]) => vec![
                only.name().into(),
                positive.map_or(opposite(only.name()), Cow::from).into(),
            ],
            (None, []) => vec!["neg".into(), "pos".into()],
            (Some(one), [_, _]) => vec![found[1 - one].name().into(), found[one].name().into()],
            (Some(one), _) => vec![opposite(found[one].name()).into(), found[one].name().into()],
        };
        let class = |word| match forms.binary_search(&&form(word)) {
            Ok(index) if !is_null(word) => {
                chosen.map_or(index as u32, |one| u32::from(one == index))
            }
            _ => NULL,
        };
        let by_word: Vec<u32> = text.words.iter().map(class).collect();
        Ok(Self {
            of_row: text.spread(&by_word, NULL),
            classes,
            ..Self::default()
        })
    }

    /// All that is said of a row, as numbers that are equal if that is.
    pub(crate) fn bits(&self, row: usize) -> impl Iterator<Item = u64> {
        let numbers = self.amounts.iter().map(|it| &it.0).chain(&self.weights);
        [self.of_row[row].into()]
            .into_iter()
            .chain(numbers.map(move |all| all[row].to_bits()))
    }

    /// The labelled ones of `tuples`, a row each, in the order of the database and without repeats.
    /// They come with their rows. A tuple with two labels gives those two rows.
    pub(crate) fn examples(self, tuples: &Tuples) -> Result<(Examples, Vec<u32>), [usize; 2]> {
        let tuple = |&row: &u32| tuples.key(row as usize);
        let label = |&row: &u32| self.of_row[row as usize];
        // One or two elements sort several times faster as a number than as a slice.
        let packed = |all: &[Element]| all.iter().fold(0, |key, &e| key << 32 | u64::from(e));
        let mut rows = match tuples.arity() {
            _ if tuples.cutoffs().is_some() => {
                order::by_key((0..tuples.len()).map(|row| tuples.key(row)))
            }
            1 | 2 => order::by_key(tuples.iter().map(packed)),
            _ => order::by_key(tuples.iter()),
        };
        rows.retain(|row| label(row) != NULL);
        let mut clash = None;
        rows.dedup_by(|second, first| {
            let is_repeat = tuple(first) == tuple(second);
            if is_repeat && self.bits(*first as usize).ne(self.bits(*second as usize)) {
                clash.get_or_insert([*first as usize, *second as usize]);
            }
            is_repeat
        });
        clash.map_or(Ok(()), Err)?;
        let labels = rows.iter().map(label).collect();
        let tuples = tuples.select(rows.iter().map(|&row| row as usize));
        let pick = |all: &[f64]| rows.iter().map(|&row| all[row as usize]).collect();
        let mut examples = match &self.amounts {
            Some((amounts, loss)) => Examples::of_amounts(tuples, pick(amounts), *loss),
            None => Examples::new(tuples, labels, self.classes),
        };
        if let Some(weights) = &self.weights {
            examples = examples.and_then(|examples| examples.weighted(pick(weights)));
        }
        Ok((examples.expect("the labels and weights were checked"), rows))
    }
}

/// Of two classes, the one that sounds positive, or else the rarer.
fn default_positive(found: &[&Class<'_>]) -> Option<usize> {
    match found {
        [only] => (sign(only.name()) != Some(false)).then_some(0),
        [a, b] => Some(usize::from(match (sign(a.name()), sign(b.name())) {
            (Some(a), Some(b)) if a != b => b,
            (Some(false), None) => true,
            (None, Some(false)) => false,
            _ => b.rows <= a.rows,
        })),
        _ => None,
    }
}

/// A name for all that is not `label`.
fn opposite(label: &str) -> Cow<'static, str> {
    match label {
        "pos" => "neg".into(),
        "neg" => "pos".into(),
        _ => format!("not {label}").into(),
    }
}
