//! The unit or currency beside a number.

use hashbrown::HashMap;

use super::missing::is_missing;
use crate::raw::Text;

/// These alone may stand before a number, where other words make a name such as `Room 12`.
const CURRENCIES: &str = "aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp ghs hkd \
    huf idr ils inr isk jpy kes krw kzt lkr mad mxn myr ngn nok nzd pen php pkr pln qar rmb ron rsd \
    rub sar sek sgd thb try twd uah usd vnd zar kr fr sfr rs rp rm zł kč ft lei 円 元 원 руб";

const SIGNS: [char; 15] = [
    '$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '₴', '₦', '₱', '฿', '¢',
];

/// These may follow with no space, where other letters make a code such as `12B`.
const MEASURES: &str = "% ‰ ° °c °f mg g kg lb oz mm cm m km mi m² m³ ml l ms s sec min h hr kb mb \
    gb tb kw kwh hz khz mhz ghz mph km/h px";

/// A column with more words than this that are no numbers is one of words.
const MOST_STRAYS: usize = 3;

/// The unit in a word that is otherwise written as a number.
fn within(word: &str) -> Option<&str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (first, last) = (word.find(is_digit)?, word.rfind(is_digit)?);
    let is_mark = |c: char| c.is_whitespace() || "+-−()".contains(c);
    let mut before = word[..first].trim_matches(is_mark);
    if !before.contains(char::is_alphabetic) {
        before = before.trim_end_matches(['.', ',']).trim_matches(is_mark);
    }
    let after = word[last + 1..].trim_matches(is_mark);
    let is_inner = |c: char| is_digit(c) || c.is_whitespace() || ".,'’".contains(c);
    let unit = match (before, after) {
        ("", "") => return None,
        _ if !word[first..last].chars().all(is_inner) => return None,
        (unit, "") => return is_currency(unit).then_some(unit),
        ("", unit) => unit,
        _ => return None,
    };
    let is_word = word[last + 1..].starts_with(char::is_whitespace)
        && unit.starts_with(char::is_alphabetic)
        && unit
            .chars()
            .all(|c| c.is_alphabetic() || "./²³".contains(c));
    (is_word || is_among(unit, MEASURES) || is_currency(unit)).then_some(unit)
}

fn is_currency(unit: &str) -> bool {
    // `R$` and `US$` name the country first.
    let is_country = |rest: &str| rest.len() <= 2 && rest.bytes().all(|b| b.is_ascii_uppercase());
    unit.strip_suffix(SIGNS).is_some_and(is_country) || is_among(unit, CURRENCIES)
}

fn is_among(unit: &str, list: &str) -> bool {
    let name = name(unit);
    list.split(' ').any(|known| known == name)
}

/// One name for all spellings of a unit: `1 Year` is in the unit of `2 years`.
fn name(unit: &str) -> String {
    let lower = unit.trim_end_matches('.').to_lowercase();
    match &*lower {
        "$" | "us$" => "usd".into(),
        "€" | "euro" | "euros" => "eur".into(),
        "£" => "gbp".into(),
        "lbs" | "hrs" | "yrs" | "kgs" => lower[..2].into(),
        long if long.len() > 3 && !long.contains('/') => long.trim_end_matches('s').into(),
        _ => lower,
    }
}

/// The word without its unit.
pub(crate) fn without(word: &str) -> String {
    let parts = within(word).and_then(|unit| word.split_once(unit));
    parts.map_or(word.into(), |(a, b)| [a.trim(), b.trim()].concat())
}

/// Whether the word starts and ends as a bare number or a date does.
#[inline]
pub(crate) fn is_bare(word: &str) -> bool {
    matches!(word.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9']
        if !word.starts_with('-') || word[1..].starts_with(|c: char| c.is_ascii_digit()))
}

/// The units in a column that is all but wholly numbers, from the commonest down.
pub(crate) fn of(text: &Text) -> Vec<String> {
    let (mut written, mut strays) = (HashMap::<&str, usize>::new(), Vec::new());
    for word in (text.words.iter()).filter(|word| !is_bare(word) && !is_missing(word)) {
        if let Some(unit) = within(word) {
            *written.entry(unit).or_default() += 1;
        } else if word.contains(char::is_alphabetic) && !strays.contains(&word) {
            strays.push(word);
            if strays.len() > MOST_STRAYS {
                return Vec::new();
            }
        }
    }
    let mut named = HashMap::<String, usize>::new();
    for (unit, count) in written {
        *named.entry(name(unit)).or_default() += count;
    }
    let mut named = Vec::from_iter(named);
    named.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    named.into_iter().map(|(name, _)| name).collect()
}

/// Whether a column that has `unit` is written in it. Among `500` and `5 k` it is a factor.
pub(crate) fn is_throughout(text: &Text, unit: &str) -> bool {
    let is_zero = |word: &str| !word.contains(|c| matches!(c, '1'..='9'));
    let is_factor = !is_currency(unit) && (unit == "m" || !is_among(unit, MEASURES));
    !is_factor || (text.words.iter()).all(|word| is_zero(word) || within(word).is_some())
}

/// The first word with another unit than this.
pub(crate) fn other_than(text: &Text, unit: &str) -> Option<usize> {
    (text.words.iter()).position(|word| within(word).is_some_and(|own| name(own) != unit))
}

/// The text without its units.
pub(crate) fn stripped(text: &Text) -> Text {
    Text {
        codes: text.codes.clone(),
        words: text.words.iter().map(without).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_told_from_codes() {
        let amounts = [
            ("12.50 USD", "12.50"),
            ("CHF 1'200", "1'200"),
            ("12 kr.", "12"),
            ("Rs.12", "12"),
            ("-R$ 3,5", "-3,5"),
            ("($.50)", "(.50)"),
            ("3kg", "3"),
            ("36 months", "36"),
        ];
        for (word, number) in amounts {
            assert_eq!(without(word), number);
        }
        for code in [
            "Room 12",
            "12B",
            "3rd",
            "Q1",
            "5 Mar 2024",
            "2:30 PM",
            "1e3",
        ] {
            assert_eq!(within(code), None, "{code}");
        }
    }
}
