//! Numbers as people write them.

use crate::raw::NO_WHOLE;

/// An integer in its one usual spelling, so that writing it out gives `word` again.
#[inline(always)]
pub(crate) fn integer(word: &str) -> Option<i64> {
    let (digits, sign) = match word.as_bytes() {
        [b'0'] => return Some(0),
        [b'-', digits @ ..] => (digits, -1),
        digits => (digits, 1),
    };
    if matches!(digits, [] | [b'0', ..]) || digits.len() > 19 {
        return None;
    }
    let mut size = 0u64;
    for &digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        size = size * 10 + u64::from(digit - b'0');
    }
    Some(sign * i64::try_from(size).ok()?)
}

/// `7` or `7.0`, but not `07`.
#[inline]
pub(crate) fn whole(word: &str) -> Option<i64> {
    integer(word).or_else(|| {
        let (digits, fraction) = word.split_once(['.', ','])?;
        // `1,000` and `1.000` may be a thousand.
        let zeros = !matches!(fraction.len(), 0 | 3) && fraction.bytes().all(|b| b == b'0');
        integer(digits).filter(|_| zeros)
    })
}

pub(crate) fn from_wholes(wholes: Vec<i64>) -> Vec<f64> {
    let real = |whole| match whole {
        NO_WHOLE => f64::NAN,
        _ => whole as f64,
    };
    wholes.into_iter().map(real).collect()
}

/// Whether the word is digits with a leading zero, as a code is and a quantity is not.
pub(crate) fn is_padded(word: &str) -> bool {
    word.len() > 1 && word.starts_with('0') && word.bytes().all(|b| b.is_ascii_digit())
}

/// A finite number whose decimal mark is a comma or else a point. It may have marks between its
/// thousands, a currency or percent sign, and an accountant's brackets.
#[inline]
pub(crate) fn parse(word: &str, comma: bool) -> Option<f64> {
    let plain = word.parse().ok().filter(|_| !comma || !word.contains('.'));
    let number: f64 = plain.or_else(|| formatted(word, comma))?;
    // Adding zero turns -0 into 0.
    number.is_finite().then_some(number + 0.0)
}

fn formatted(word: &str, comma: bool) -> Option<f64> {
    let is_unit = |c: char| "$€£¥₹%".contains(c) || c.is_whitespace();
    let word = word.trim_matches(is_unit);
    let bracketed = word.strip_prefix('(').and_then(|w| w.strip_suffix(')'));
    let negative = bracketed
        .or_else(|| word.strip_prefix(['-', '−']))
        .or_else(|| word.strip_suffix('-'));
    let size = negative.or(word.strip_prefix('+')).unwrap_or(word);
    let size = size.trim_matches(is_unit);
    let (mark, other) = if comma { (',', '.') } else { ('.', ',') };
    if !size.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = size.split_once(mark).unwrap_or((size, ""));
    let groups: Vec<&str> = whole
        .split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’'])
        .collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Indian grouping has pairs in the middle: 12,34,567.
        let is_group = |group: &&str| group.len() == 3 || (group.len() == 2 && !comma);
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !(starts_well && middle.iter().all(is_group) && last.len() == 3) {
            return None;
        }
    }
    let size: f64 = format!("{}.{fraction}", groups.concat()).parse().ok()?;
    Some(if negative.is_some() { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_have_one_spelling() {
        for word in ["0", "-5", "9223372036854775807"] {
            assert_eq!(integer(word).unwrap().to_string(), word);
        }
        for word in ["", "-", "-0", "01", "+1", "1.0", "9223372036854775808"] {
            assert_eq!(integer(word), None, "{word}");
        }
        assert_eq!(
            (whole("1.0"), whole("01"), whole("1.5")),
            (Some(1), None, None)
        );
    }

    #[test]
    fn each_decimal_mark_has_its_spellings() {
        let cases = [
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("1 234,5 €", None, Some(1234.5)),
            ("-$12,34,567", Some(-1_234_567.0), None),
            ("(3.50)", Some(-3.5), None),
            ("1,5E3", None, Some(1500.0)),
            ("12%", Some(12.0), Some(12.0)),
            ("1.2.3", None, None),
            ("inf", None, None),
            ("1e999", None, None),
        ];
        for (word, point, comma) in cases {
            assert_eq!(
                (parse(word, false), parse(word, true)),
                (point, comma),
                "{word}"
            );
        }
    }
}
