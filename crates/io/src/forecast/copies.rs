//! Copies of the labels, which are hidden as the target is.

use hashbrown::HashSet;
use relsep_core::{Examples, Sort};

use super::draft::Draft;
use crate::finding::Reason;
use crate::raw::{Cells, RawTable};
use crate::tables::Layout;
use crate::value::{is_missing, number, truth};
use crate::{Role, names};

/// The share of the examples whose label a column must spell out.
const NEARLY_ALL: f64 = 0.99;

/// A label, however it is written.
fn form(word: &str) -> String {
    match (truth(word), number::whole(word)) {
        (Some(truth), _) => u8::from(truth).to_string(),
        (_, Some(whole)) => whole.to_string(),
        _ => word.to_lowercase(),
    }
}

/// Marks the columns of other tables that have the target's name, and mostly its values.
pub(crate) fn hide_copies(tables: &[RawTable], layouts: &mut [Layout]) {
    let Some((own, target)) = layouts
        .iter()
        .enumerate()
        .find_map(|(t, l)| Some((t, l.target?)))
    else {
        return;
    };
    let name = names::folded(&tables[own].headers[target]);
    let forms = |cells: &Cells| -> HashSet<String> {
        cells
            .to_text()
            .words
            .iter()
            .filter(|word| !is_missing(word))
            .map(form)
            .collect()
    };
    let labels = std::cell::LazyCell::new(|| forms(&tables[own].columns[target]));
    for (t, (table, layout)) in tables.iter().zip(layouts).enumerate() {
        // pandas puts `.1` after a repeated name, and `_x` or `_y` after one of a merge.
        let is_namesake = |header: &String| {
            let header = names::folded(header);
            header
                .strip_prefix(&name)
                .is_some_and(|rest| ["", ".1", "x", "y"].contains(&rest))
        };
        for (c, _) in table
            .headers
            .iter()
            .enumerate()
            .filter(|(_, header)| is_namesake(header))
        {
            if (t, c) != (own, target) && !layout.known.contains(&c) {
                let values = forms(&table.columns[c]);
                if 2 * values.intersection(&labels).count() > values.len() {
                    layout.copies.push(c);
                }
            }
        }
    }
}

impl Draft<'_> {
    /// Hides the columns of the entity that spell out the labels which a question made.
    pub(super) fn hide_made_labels(&mut self, examples: &Examples) {
        let entity = self
            .schema
            .entities
            .first()
            .and_then(|name| self.position(name));
        if entity.is_some_and(|t| !self.open_columns(t).is_empty()) {
            let labels = match examples.amounts() {
                Some(amounts) => Vec::from_iter(amounts.iter().map(f64::to_string)),
                None => Vec::from_iter(
                    examples
                        .labels()
                        .iter()
                        .map(|&it| examples.classes()[it as usize].clone()),
                ),
            };
            self.hide_spelt_labels(examples, &labels);
        }
    }

    /// Hides the columns of the entity that spell out the `labels` of a file of examples.
    pub(super) fn hide_spelt_labels(&mut self, examples: &Examples, labels: &[String]) {
        let [name] = &self.schema.entities[..] else {
            return;
        };
        let (Some(t), Some(sort)) = (self.position(name), self.db.sort(name)) else {
            return;
        };
        let copies: Vec<String> = self
            .open_columns(t)
            .into_iter()
            .filter(|name| spells(sort, name, examples, labels))
            .collect();
        for name in copies {
            self.schema.tables[t]
                .columns
                .retain(|column| column.name != name);
            let why = Reason::inferred("it spells out the labels");
            self.note(t, &name, Role::LeftOut, &why).overrule =
                Some(format!("known = {:?}", [&name]));
        }
    }
}

fn spells(sort: &Sort, column: &str, examples: &Examples, labels: &[String]) -> bool {
    let Some(values) = sort.values(column) else {
        return false;
    };
    let differs = |(tuple, label): &(&[u32], &String)| {
        let spelt =
            sort.row(tuple[0])
                .filter(|&row| !values.is_null(row))
                .map(|row| match values {
                    relsep_core::Values::Category { codes, names } => {
                        form(&names[codes[row] as usize])
                    }
                    _ => form(&values.number(row).to_string()),
                });
        spelt != Some(form(label))
    };
    // A rare label is nearly spelt out by a constant.
    let others = examples.len() - examples.class_sizes().into_iter().max().unwrap_or(0);
    let allowed = (((1.0 - NEARLY_ALL) * examples.len() as f64) as usize).min(others / 4);
    others > 0
        && examples
            .tuples()
            .iter()
            .zip(labels)
            .filter(differs)
            .nth(allowed)
            .is_none()
}
