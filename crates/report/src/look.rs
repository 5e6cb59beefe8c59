//! Lines and columns for a terminal.

use console::{StyledObject, measure_text_width};
use relsep_core::Verdict;

/// Wider lines than this are hard to read, and a file gets the same lines on any terminal.
const WIDEST: usize = 110;
/// The eye must find its way from a name to its figures.
const LEDGER: usize = 96;

/// How text is laid out. By default it is plain, and as wide as in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    width: usize,
    has_colours: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self::new(WIDEST, false)
    }
}

impl Look {
    /// For a terminal with so many columns, which may take ANSI colours.
    pub fn new(columns: usize, has_colours: bool) -> Self {
        let width = columns.min(WIDEST);
        Self { width, has_colours }
    }

    pub(crate) fn style<D>(self, text: D) -> StyledObject<D> {
        console::style(text).force_styling(self.has_colours)
    }

    /// `lead` and then `text`, with further lines of the text starting under its first.
    pub(crate) fn hanging(self, lead: &str, text: &str) -> String {
        let indent = measure_text_width(lead);
        let room = self.width.saturating_sub(indent).max(30);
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

    pub(crate) fn paragraph(self, sentences: &str) -> String {
        self.hanging("", sentences)
    }

    /// A sentence that begins with the verdict.
    pub(crate) fn headline<Y, N, U>(self, verdict: &Verdict<Y, N, U>, sentence: &str) -> String {
        let word = match verdict {
            Verdict::Yes(_) => self.style("Yes:").green(),
            Verdict::No(_) => self.style("No:").red(),
            Verdict::Unknown(_) => self.style("Unknown:").yellow(),
        };
        self.paragraph(&format!("{} {sentence}", word.bold()))
    }

    /// Rows of a lead, a text that is wrapped under itself, and figures that stand in columns at
    /// the end of its last line.
    pub(crate) fn ledger(self, rows: &[(String, String, Vec<String>)]) -> String {
        let columns = rows.iter().map(|row| row.2.len()).max().unwrap_or(0);
        let widest = |c: usize| {
            rows.iter()
                .filter_map(|row| Some(measure_text_width(row.2.get(c)?)))
                .max()
        };
        let widths = Vec::from_iter((0..columns).filter_map(widest).map(|width| width + 3));
        let narrow = Self {
            width: self.width.min(LEDGER).saturating_sub(widths.iter().sum()),
            ..self
        };
        let wrapped = Vec::from_iter(rows.iter().map(|(lead, text, cells)| {
            let look = if cells.is_empty() {
                Self {
                    width: self.width.min(LEDGER),
                    ..self
                }
            } else {
                narrow
            };
            look.hanging(lead, text).trim_end().to_owned()
        }));
        let last = |text: &str| measure_text_width(text.rsplit('\n').next().unwrap_or(text));
        let edge = wrapped
            .iter()
            .map(|text| last(text))
            .max()
            .unwrap_or(0)
            .min(narrow.width);
        let line = |(mut text, row): (String, &(String, String, Vec<String>))| {
            let mut gap = edge.saturating_sub(last(&text));
            for (cell, width) in row.2.iter().zip(&widths) {
                text += &format!(
                    "{:1$}{cell}",
                    "",
                    std::mem::take(&mut gap) + width - measure_text_width(cell)
                );
            }
            text.trim_end().to_owned() + "\n"
        };
        wrapped.into_iter().zip(rows).map(line).collect()
    }

    /// Rows with two spaces between columns. `aligns` has `<` or `>` for each column but the last,
    /// which is wrapped.
    pub(crate) fn table(self, rows: &[Vec<String>], aligns: &str) -> String {
        let widest = |c: usize| rows.iter().map(|row| measure_text_width(&row[c])).max();
        let widths: Vec<_> = (0..aligns.len()).filter_map(widest).collect();
        let line = |row: &Vec<String>| {
            let mut lead = String::from("  ");
            for ((cell, width), align) in row.iter().zip(&widths).zip(aligns.chars()) {
                let gap = " ".repeat(width - measure_text_width(cell));
                lead += &match align {
                    '>' => format!("{gap}{cell}  "),
                    _ => format!("{cell}{gap}  "),
                };
            }
            self.hanging(&lead, row.get(aligns.len()).map_or("", |last| last))
        };
        rows.iter().map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_under_itself() {
        let words = ["größe"; 6].join(" ");
        let expected = "+1  größe größe größe größe größe\n    größe\n";
        assert_eq!(Look::new(34, false).hanging("+1  ", &words), expected);
    }
}
