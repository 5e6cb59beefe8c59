//! Numbers, names and columns for a terminal.

use std::borrow::Cow;

use console::{Term, measure_text_width};

/// Wider lines than this are hard to read, and a file gets the same lines on any terminal.
const WIDEST: usize = 110;

pub(crate) fn width() -> usize {
    let size = Term::stdout().size_checked();
    size.map_or(WIDEST, |(_, columns)| usize::from(columns).min(WIDEST))
}

/// `12,345`.
pub(crate) fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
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

/// `lead` and then `text`, with further lines of the text starting under its first.
pub(crate) fn hanging(lead: &str, text: &str, width: usize) -> String {
    let indent = measure_text_width(lead);
    let room = width.saturating_sub(indent).max(30);
    let (mut out, mut used) = (String::from(lead), 0);
    for word in text.split(' ') {
        let length = measure_text_width(word);
        if used > 0 && used + 1 + length > room {
            out += &format!("\n{:indent$}", "");
            used = 0;
        } else if used > 0 {
            out.push(' ');
            used += 1;
        }
        out += word;
        used += length;
    }
    out.trim_end().to_owned() + "\n"
}

/// Rows with two spaces between columns. `aligns` has `<` or `>` for each column but the last,
/// which is wrapped.
pub(crate) fn table(rows: &[Vec<String>], aligns: &str) -> String {
    let widest = |c: usize| rows.iter().map(|row| measure_text_width(&row[c])).max();
    let widths: Vec<_> = (0..aligns.len()).filter_map(widest).collect();
    let line_width = width();
    let line = |row: &Vec<String>| {
        let mut lead = String::from("  ");
        for ((cell, width), align) in row.iter().zip(&widths).zip(aligns.chars()) {
            let gap = " ".repeat(width - measure_text_width(cell));
            lead += &match align {
                '>' => format!("{gap}{cell}  "),
                _ => format!("{cell}{gap}  "),
            };
        }
        hanging(
            &lead,
            row.get(aligns.len()).map_or("", |last| last),
            line_width,
        )
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1_234_567].map(grouped), ["0", "999", "1,234,567"]);
        let shares = [0.0, 0.001, 0.5, 0.999, 1.0];
        assert_eq!(shares.map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
    }

    #[test]
    fn text_wraps_under_itself() {
        let words = ["größe"; 6].join(" ");
        let expected = "+1  größe größe größe größe größe\n    größe\n";
        assert_eq!(hanging("+1  ", &words, 34), expected);
        assert_eq!(visible("a\u{1b}[2J\n"), "a\\u{1b}[2J\\n");
    }
}
