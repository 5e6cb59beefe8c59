//! The frontier as a table, whose rows can be printed one by one.

use relsep_approx_sep::{Bounds, Cell};
use relsep_core::Language;
use relsep_workflow::exact::{Frontier, Setting};
use serde_json::{Value, json};

use super::answer::{add_classifier, conditions, scope};
use crate::words::{counted, ended_early, grouped};
use crate::{Look, Report};

fn atoms(language: Language) -> usize {
    match language {
        Language::CqAtoms { atoms, .. } => atoms,
        _ => 0,
    }
}

/// One row of the table, after its heading if it is the first.
pub fn frontier_row(setting: &Setting, language: Language, row: &[Bounds], look: Look) -> String {
    let examples = setting.examples.len();
    // The width is fixed before any bound is known.
    let width = (2 * grouped(examples / 2).len() + 6).max(12);
    let line = |lead: &str, cells: Vec<String>| {
        let cells = String::from_iter(cells.iter().map(|cell| format!("{cell:>width$}")));
        format!("  {lead:>5}{cells}\n")
    };
    let mut out = String::new();
    if atoms(language) == 1 {
        out += &look.paragraph(&format!(
            "The fewest errors of a linear classifier on the {}, by the most atoms in a feature and \
             the most features:",
            counted(examples, "example")
        ));
        let columns = (1..row.len()).map(|most| counted(most, "feature"));
        let heading = line("Atoms", columns.chain(["Any number".into()]).collect());
        out += &format!("\n{}\n", look.style(heading.trim_end()).bold());
    }
    let cell = |bounds: &Bounds| match (grouped(bounds.lower), bounds.upper) {
        (lower, Some(upper)) if upper > bounds.lower => format!("{lower} to {}", grouped(upper)),
        (lower, _) => lower,
    };
    out + &line(&atoms(language).to_string(), row.iter().map(cell).collect())
}

/// What follows the table.
pub fn frontier_notes(frontier: &Frontier, look: Look) -> String {
    let (setting, cells) = (&frontier.setting, || frontier.rows.iter().flatten());
    let minority = setting.examples.class_sizes().into_iter().min();
    let mut notes = format!("With no feature it is {}. ", grouped(minority.unwrap_or(0)));
    notes += &match cells().find_map(|cell| cell.answer.stopped) {
        Some(stop) => format!(
            "A single number is proved. Of two, the first is proved and the second is achieved. {}",
            ended_early(stop)
        ),
        None => "Every number is proved to be the fewest.".into(),
    };
    format!("\n{}", look.paragraph(&notes)) + &scope(setting.db.schema(), &setting.conditions, look)
}

impl Report for Frontier {
    fn text(&self, look: Look) -> String {
        let row = |cells: &Vec<Cell>| {
            let bounds = Vec::from_iter(cells.iter().map(|cell| cell.answer.errors));
            frontier_row(&self.setting, cells[0].language, &bounds, look)
        };
        String::from_iter(self.rows.iter().map(row)) + &frontier_notes(self, look)
    }

    fn json(&self) -> Value {
        let (setting, cells) = (&self.setting, || self.rows.iter().flatten());
        let cell = |cell: &Cell| {
            let errors = cell.answer.errors;
            let mut result = json!({
                "atoms": atoms(cell.language),
                "dimension": cell.dimension,
                "errors": errors.exact(),
                "errors_bounds": { "lower": errors.lower, "upper": errors.upper },
            });
            if let Some(separator) = &cell.answer.separator {
                add_classifier(setting.db.schema(), separator, &mut result);
            }
            result
        };
        json!({
            "language": setting.language,
            "examples": setting.examples.len(),
            "conditions": conditions(&setting.conditions),
            "cells": cells().map(cell).collect::<Value>(),
            "stopped": cells().find_map(|cell| cell.answer.stopped),
        })
    }
}
