//! Numbers as people write them.

/// The null of [`Cells::Whole`].
pub(crate) const NO_WHOLE: i64 = i64::MIN;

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

/// The same, or an infinity.
#[inline]
pub(crate) fn quantity(word: &str, comma: bool) -> Option<f64> {
    parse(word, comma).or_else(|| {
        let size = word.strip_prefix(['+', '-']).unwrap_or(word);
        let sign = if word.starts_with('-') { -1.0 } else { 1.0 };
        let is_infinite = ["inf", "infinity"].map(|name| size.eq_ignore_ascii_case(name));
        is_infinite.contains(&true).then_some(sign * f64::INFINITY)
    })
}

/// The hours since midnight of `14:30`, `14:30:00` or `2:30 PM`.
pub(crate) fn hours(word: &str) -> Option<f64> {
    let (clock, half) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let (hour, rest) = clock.trim_end().split_once(':')?;
    let (minute, second) = rest.split_once(':').unwrap_or((rest, "00"));
    let (whole, fraction) = second.split_once('.').unwrap_or((second, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let is_sixtieth = |part: &str| part.len() == 2 && part < "60";
    if !([hour, minute, whole, fraction].into_iter().all(is_digits)
        && hour.len() <= 2
        && is_sixtieth(minute)
        && is_sixtieth(whole))
    {
        return None;
    }
    let hour = match (hour.parse().ok()?, &*half.to_ascii_lowercase()) {
        (hour @ 0..=24u8, "") => hour,
        (hour @ 1..=12, "am") => hour % 12,
        (hour @ 1..=12, "pm") => hour % 12 + 12,
        _ => return None,
    };
    let minutes = f64::from(hour) * 60.0 + minute.parse::<f64>().ok()?;
    Some((minutes * 60.0 + second.parse::<f64>().ok()?) / 3600.0)
}

/// Whether the words look like whole numbers with `mark` between their thousands: `2.301` beside `987`.
pub(crate) fn may_be_grouped<'a>(words: impl Iterator<Item = &'a str>, mark: char) -> bool {
    /// So many numbers with a fraction would show one with fewer digits, where whole ones have none.
    const TELLING: usize = 8;
    let (mut marked, mut widest) = (Vec::new(), 0);
    for word in words.filter(|word| !super::is_missing(word)) {
        let digits = word.trim_matches(|c: char| !c.is_ascii_digit());
        match digits.split_once(mark) {
            Some((whole, group)) if group.len() == 3 && whole.len() <= 3 && whole != "0" => {
                marked.extend((marked.len() < TELLING && !marked.contains(&word)).then_some(word));
            }
            None if (1..=3).contains(&digits.len()) => widest = widest.max(digits.len()),
            _ => return false,
        }
    }
    (widest == 3 && !marked.is_empty()) || (widest > 0 && marked.len() == TELLING)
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
    fn times_of_day_are_hours() {
        let read = [
            "14:30", "9:15:36", "12:30 AM", "2:30pm", "25:00", "1:5", "3:60",
        ]
        .map(hours);
        assert_eq!(read[..4], [14.5, 9.26, 0.5, 14.5].map(Some));
        assert_eq!(read[4..], [None; 3]);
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
