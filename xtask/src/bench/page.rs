//! Markdown, and its place between the markers of a page in `docs`.

use std::fs;

use anyhow::{Result, bail};

use super::plot::Plot;
use crate::shell;

pub(super) const MIB: f64 = 1_048_576.0;

pub(super) struct Section {
    pub(super) text: String,
    plots: Vec<(&'static str, String)>,
}

impl From<String> for Section {
    fn from(text: String) -> Self {
        let plots = Vec::new();
        Self { text, plots }
    }
}

impl Section {
    /// Starts with a table. The columns are set apart by `|`, and all but the first hold figures.
    pub(super) fn table(columns: &str) -> Self {
        let figures = "--:|".repeat(columns.matches('|').count());
        format!("| {columns} |\n|---|{figures}\n").into()
    }

    pub(super) fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        let cells: String = cells.into_iter().map(|c| format!(" {c} |")).collect();
        self.text += &format!("| {name} |{cells}\n");
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        self.text += &format!("\n{text}\n");
    }

    /// Says on which tasks relsep falls short, or that it does on none.
    pub(super) fn losses(&mut self, kinds: &[(&str, Vec<String>)]) {
        let line = |(what, tasks): &(&str, Vec<String>)| match tasks.is_empty() {
            true => format!("- {what}: no task."),
            false => format!("- {what}: {}.", tasks.join(", ")),
        };
        self.paragraph(&kinds.iter().map(line).collect::<Vec<_>>().join("\n"));
    }

    pub(super) fn plot<const TOOLS: usize>(&mut self, name: &'static str, plot: &Plot<TOOLS>) {
        self.paragraph(&format!("![{}](plots/{name}.svg)", plot.title));
        self.plots.push((name, plot.svg()));
    }

    pub(super) fn save(&self, name: &str) -> Result<()> {
        let docs = shell::root().join("docs");
        fs::create_dir_all(docs.join("plots"))?;
        for (name, svg) in &self.plots {
            fs::write(docs.join(format!("plots/{name}.svg")), svg)?;
        }
        for entry in fs::read_dir(docs)? {
            let page = entry?.path();
            let text = fs::read_to_string(&page).unwrap_or_default();
            if let Some(text) = replace(&text, name, &self.text) {
                return Ok(fs::write(page, text)?);
            }
        }
        bail!("no page in docs has the markers for {name}")
    }
}

fn replace(page: &str, name: &str, text: &str) -> Option<String> {
    let (begin, end) = (format!("<!-- bench {name} -->\n"), "<!-- end -->\n");
    let (before, rest) = page.split_once(&begin)?;
    let (_, after) = rest.split_once(end)?;
    Some(format!("{before}{begin}\n{text}\n{end}{after}"))
}

pub(super) fn fixed(value: impl Into<Option<f64>>, digits: usize) -> String {
    (value.into()).map_or(String::new(), |value| format!("{value:.digits$}"))
}

/// Two or three significant digits, which is all that one timing is good for.
pub(super) fn rough(value: impl Into<Option<f64>>) -> String {
    let digits = |value: f64| [0.1, 1.0, 100.0].iter().filter(|&&x| value < x).count();
    let value = value.into();
    fixed(value, value.map_or(0, digits))
}

pub(super) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
