//! The columns of facts: the name of a category, and the value of a quantity.

use relsep_core::{Argument, Condition, Database, Element, NULL, Role};

use super::draft::Lookup;
use super::lists::renumber;
use crate::column::{Cells, Column, Source};
use crate::cuts::Unit;

impl Lookup {
    /// There are none for tables, or for things.
    pub(super) fn constants(&self, db: &Database, is_root: bool) -> Vec<Column> {
        let role = self.role(db, is_root).unwrap_or(Role::Thing);
        let column = |name: &str, cells| {
            Column::new(
                &self.path,
                None,
                Source::Value(String::new(), name.into()),
                cells,
            )
        };
        let mut columns = Vec::new();
        if role.is_ordered() {
            let number = |&it: &Element| {
                if it == NULL {
                    f32::NAN
                } else {
                    db.number(it) as f32
                }
            };
            let numbers = Vec::from_iter(self.elements.iter().map(number));
            columns.extend(column(
                Condition::NUMBER,
                Cells::ordered(&numbers, Unit::Plain),
            ));
        }
        if role.is_named() && !(role.is_ordered() && self.is_scale(db)) {
            let mut codes = self.elements.clone();
            let names = renumber(&mut codes)
                .into_iter()
                .map(|it| db.id(&[it]))
                .collect();
            codes
                .iter_mut()
                .for_each(|code| *code = code.wrapping_add(1));
            columns.extend(column(Condition::NAME, Cells::Category { codes, names }));
        }
        columns
    }

    /// Whether its numbers leave few gaps, and so are no codes. A list of such would fit noise.
    fn is_scale(&self, db: &Database) -> bool {
        let distinct = renumber(&mut self.elements.clone());
        let numbers = || distinct.iter().map(|&element| db.number(element));
        let span = numbers().fold(f64::MIN, f64::max) - numbers().fold(f64::MAX, f64::min);
        span < 2.0 * distinct.len() as f64
    }

    /// In typed facts, the argument at which its path ends, if it has one.
    pub(super) fn end<'a>(&self, db: &'a Database) -> Option<&'a Argument> {
        let edge = &self.path.steps.last()?.edges[0];
        (db.schema().background).argument(Some((&edge.relation, edge.arity)), edge.to)
    }

    fn role(&self, db: &Database, is_root: bool) -> Option<Role> {
        let background = &db.schema().background;
        if !self.path.steps.is_empty() {
            return Some(self.end(db)?.role);
        } else if is_root {
            return Some(background.argument(None, self.path.var as usize)?.role);
        }
        // Rows that were reached in some way are things if any argument holds them as such.
        let element = *self.elements.first()?;
        let holds = |argument: &&Argument| {
            let relation = argument.predicate().and_then(|it| db.relation(it.0, it.1));
            relation.is_some_and(|it| !it.matches(argument.position, element).is_empty())
        };
        let own = background.arguments.iter().find(holds)?;
        let mut alike = background
            .arguments
            .iter()
            .filter(|it| it.domain == own.domain);
        alike.all(|it| it.role != Role::Thing).then_some(own.role)
    }
}
