//! Numbers, names and verdicts in words.

use std::borrow::Cow;

use relsep_core::{Schema, Stop, Verdict, Weight, YEAR};

/// The most ids or columns named in a sentence. `--json` lists them all.
const NAMED: usize = 12;

/// `12,345`.
pub(crate) fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Points, with so many `decimals` behind the mark.
pub(crate) fn decimal(points: &Weight, decimals: Option<u8>) -> String {
    match (decimals, points.to_i64()) {
        (Some(decimals), Some(points)) => {
            amount(points as f64 / 10f64.powi(decimals.into()), decimals)
        }
        _ => points.to_string(),
    }
}

/// `-1,234.5`.
pub(crate) fn amount(value: f64, decimals: u8) -> String {
    let plain = format!("{:.*}", usize::from(decimals), value.abs());
    let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let sign = if value < 0.0 && plain.contains(|c| ('1'..='9').contains(&c)) {
        "-"
    } else {
        ""
    };
    format!(
        "{sign}{}{fraction}",
        whole.parse().map_or(whole.into(), grouped)
    )
}

/// An error on an amount, to three digits.
pub(crate) fn error(value: f64) -> String {
    amount(
        value,
        if value > 0.0 {
            (2.0 - value.log10().floor()).clamp(0.0, 12.0) as u8
        } else {
            0
        },
    )
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

/// A whole percentage that is 0% or 100% only if the share is exactly that.
pub(crate) fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        rounded => format!("{rounded}%"),
    }
}

/// A user's text with its control characters spelled out, so that a terminal does not obey them.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let spelled = |c: char| match c.is_control() {
        true => c.escape_default().to_string(),
        false => c.into(),
    };
    text.chars().map(spelled).collect()
}

pub(crate) fn unfinished(stop: Stop) -> String {
    let advice = match stop {
        Stop::Work => " --time-limit SECONDS replaces the work budget.",
        Stop::Memory => " A smaller language needs less.",
        _ => "",
    };
    format!("{stop}.{advice}")
}

/// `a, b and 7 more`.
pub(crate) fn listed(names: &[String]) -> String {
    let mut shown: Vec<String> = names
        .iter()
        .take(NAMED)
        .map(|name| visible(name).into())
        .collect();
    shown.extend((names.len() > NAMED).then(|| format!("{} more", grouped(names.len() - NAMED))));
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

pub(crate) fn ended_early(stop: Stop) -> String {
    format!("The search ended early: {}", unfinished(stop))
}

pub(crate) fn verdict_word<Y, N, U>(verdict: &Verdict<Y, N, U>) -> &'static str {
    match verdict {
        Verdict::Yes(_) => "yes",
        Verdict::No(_) => "no",
        Verdict::Unknown(_) => "unknown",
    }
}

/// To four significant digits or two decimals, whichever keeps more.
pub(crate) fn rounded(value: f64) -> f64 {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(2.0, 30.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

/// Milliseconds in the largest unit that they fill, up to days.
pub(crate) fn age(schema: &Schema, milliseconds: f64) -> String {
    let units = [("day", 864e5), ("hour", 36e5), ("minute", 6e4)];
    let filled = units.into_iter().find(|unit| milliseconds.abs() >= unit.1);
    let (unit, length) = match schema.counts_steps() {
        true => ("step", 864e5),
        false if milliseconds >= 2.0 * YEAR as f64 && milliseconds % YEAR as f64 == 0.0 => {
            ("year", YEAR as f64)
        }
        false => filled.unwrap_or(("second", 1e3)),
    };
    let amount = (milliseconds / length * 100.0).round() / 100.0;
    format!("{amount} {unit}{}", if amount == 1.0 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1_234_567].map(grouped), ["0", "999", "1,234,567"]);
        let shares = [0.0, 0.001, 0.5, 0.999, 1.0];
        assert_eq!(shares.map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!(visible("a\u{1b}[2J\n"), "a\\u{1b}[2J\\n");
    }

    #[test]
    fn values_are_short_but_keep_their_size() {
        let values = [0.0, 0.000_123_456, 2.0 / 3.0, 1_234_567.891];
        assert_eq!(
            values.map(rounded),
            [0.0, 0.000_123_5, 0.6667, 1_234_567.89]
        );
        let ages = [864e5, 54e5, 500.0];
        assert_eq!(
            ages.map(|ms| age(&Schema::default(), ms)),
            ["1 day", "1.5 hours", "0.5 seconds"]
        );
    }
}
