//! How a card treats the groups of a protected column.

use relsep_model::{Protected, Rates};

use crate::Look;
use crate::sheet::Sheet;
use crate::words::{error, grouped, percent, visible};

pub(crate) fn text(protected: &Protected, sheet: &Sheet, look: Look) -> String {
    let (column, mut rows) = (visible(&protected.column), table(protected, sheet));
    rows[0]
        .iter_mut()
        .for_each(|cell| *cell = look.style(&cell).dim().to_string());
    let row = |mut cells: Vec<String>| ("  ".into(), visible(&cells.remove(0)).into(), cells);
    let table = look.ledger(&Vec::from_iter(rows.into_iter().map(row)));
    format!(
        "\n  The card does not read {column}. On the examples that it learnt from:\n{table}{}",
        look.hanging("  ", &visible(&proxies(protected, sheet)))
    )
}

/// The headings, and a row for each group.
pub(crate) fn table(protected: &Protected, sheet: &Sheet) -> Vec<Vec<String>> {
    let (mean, classes) = (sheet.mean_heading(), sheet.classifier.classes().len());
    let headings = match classes {
        0 => vec![&*mean, "Predicted", "Mean error"],
        2 => vec![&*mean, "Flagged", "False alarms", "Misses"],
        _ => vec!["Errors"],
    };
    let row = |it: &Rates| {
        let figures = match classes {
            0 => vec![it.observed, it.predicted, Some(it.error)],
            2 => vec![it.observed, it.predicted, it.false_alarms, it.misses],
            _ => vec![Some(it.error)],
        };
        let cells = figures
            .into_iter()
            .map(|it| it.map_or("-".into(), if classes == 0 { error } else { percent }));
        Vec::from_iter(
            [it.text.clone(), grouped(it.examples)]
                .into_iter()
                .chain(cells),
        )
    };
    let headings = ["", "Examples"]
        .into_iter()
        .chain(headings)
        .map(String::from)
        .collect();
    [headings]
        .into_iter()
        .chain(protected.groups.iter().map(row))
        .collect()
}

/// Which lines stand in for the column.
pub(crate) fn proxies(protected: &Protected, sheet: &Sheet) -> String {
    let named = protected.proxies.iter().filter_map(|proxy| {
        let entry = sheet
            .cards
            .iter()
            .flatten()
            .find(|entry| entry.number == proxy.line)?;
        Some(format!(
            "line {}, \"{}\" ({:.2})",
            proxy.line, entry.name, proxy.association
        ))
    });
    match Vec::from_iter(named).join("; ") {
        named if named.is_empty() => "No line stands in for it.".into(),
        named => format!("These stand in for it, from 0 for not at all to 1 for wholly: {named}."),
    }
}
