//! The keys of tables that are not in memory: from sketches of their columns, or from names alone.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::reach::spell;
use super::sketch::{Sketch, VALUES};
use crate::error::Result;
use crate::finding::Reason;
use crate::key::JOINT;
use crate::raw::{CellsBuilder, RawTable};
use crate::source::engine::{Scan, Value};
use crate::tables::{ForeignKey, Layout, is_parent};
use crate::{infer, names};

/// Tables with no rows, and what one pass told of each.
pub(super) struct Sketched<'a> {
    pub(super) tables: &'a [RawTable],
    pub(super) rows: &'a [usize],
    pub(super) sketches: &'a [Vec<Sketch>],
}

impl Sketched<'_> {
    /// Infers the keys of one column, and gives warnings about columns that join nothing.
    ///
    /// Two columns compare only at the level of the sparser sketch. So the usual inference runs at
    /// each level, and decides the joins of that level.
    pub(super) fn infer_single(&self, layouts: &mut [Layout]) -> Vec<String> {
        let (declared, mut warnings) = (layouts.to_vec(), Vec::new());
        let levels = self.sketches.iter().flatten().map(|sketch| sketch.level);
        for level in BTreeSet::from_iter(levels.chain([0])) {
            let mut found = declared.clone();
            infer::single_keys(&self.at(level), &mut found, &mut warnings);
            for (t, own) in found.iter().enumerate() {
                if level == 0 {
                    layouts[t].key.clone_from(&own.key);
                }
                for join in &own.joins[declared[t].joins.len()..] {
                    let parent = &found[join.parent];
                    let keys = parent.key().iter().map(|&c| &self.sketches[join.parent][c]);
                    let ends = keys.chain([&self.sketches[t][join.columns[0]]]);
                    if ends.map(|sketch| sketch.level).max() == Some(level) {
                        layouts[t].joins.retain(|it| it.columns != join.columns);
                        layouts[t].joins.push(join.clone());
                        layouts[join.parent].key.clone_from(&parent.key);
                    }
                }
            }
        }
        for (table, layout) in self.tables.iter().zip(layouts) {
            for join in &layout.joins {
                let start = table.label(&join.columns) + " ";
                warnings.retain(|warning| !warning.starts_with(&start));
            }
        }
        BTreeSet::from_iter(warnings).into_iter().collect()
    }

    /// The values that `level` keeps. The columns differ in length.
    fn at(&self, level: u32) -> Vec<RawTable> {
        let table = |t: usize| {
            let (len, sketches) = (self.rows[t], self.sketches[t].iter());
            RawTable {
                len,
                columns: sketches.map(|it| it.cells(level, len)).collect(),
                ..self.tables[t].clone()
            }
        };
        (0..self.tables.len()).map(table).collect()
    }

    /// Infers the keys of several columns. Where names allow one, that takes further passes.
    pub(super) fn infer_composite(
        &self,
        scan: &mut dyn Scan,
        layouts: &mut [Layout],
    ) -> Result<()> {
        let mut parents = Vec::from_iter(0..self.tables.len());
        parents.sort_by_key(|&p| (!layouts[p].is_entity, self.rows[p]));
        for p in parents {
            let keys = match &layouts[p].key {
                Some((key, _)) if key.len() > 1 => vec![key.clone()],
                Some(_) => continue,
                None => vec![vec![0, 1], vec![0, 1, 2]],
            };
            let is_free = |&c: &usize| c < self.tables[p].headers.len() && !layouts[p].is_barred(c);
            for key in Vec::from_iter(keys.into_iter().filter(|key| key.iter().all(is_free))) {
                if self.try_key(scan, layouts, p, key)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Joins the tables that refer to `key` of table `p`, and says whether that is unique.
    fn try_key(
        &self,
        scan: &mut dyn Scan,
        layouts: &mut [Layout],
        p: usize,
        key: Vec<usize>,
    ) -> Result<bool> {
        let names = self.tables[p].names(&key);
        let others = (0..layouts.len()).filter(|&t| t != p && layouts[t].is_open);
        let holders = Vec::from_iter(
            others.filter_map(|t| Some((t, self.tables[t].positions(&names).ok()?))),
        );
        if holders.is_empty() && (layouts[p].key.is_some() || !is_parent(layouts, p)) {
            return Ok(false);
        }
        let own = tuples(scan, &self.tables[p], &key, true)?;
        if !own.may_be_key(self.rows[p]) {
            return Ok(false);
        }
        let reason = Reason::inferred("unique together, and referred to");
        for (t, columns) in holders {
            let other = tuples(scan, &self.tables[t], &columns, false)?;
            let (mut tables, level) = (self.tables.to_vec(), own.level.max(other.level));
            fill(&mut tables[p], &key, own.values(level));
            fill(&mut tables[t], &columns, other.values(level));
            // With no other key to refer to, the usual inference judges this pair alone.
            let mut found = layouts.to_vec();
            for (at, layout) in found.iter_mut().enumerate() {
                let key = if at == p { key.clone() } else { Vec::new() };
                layout.key = Some((key, reason.clone()));
            }
            infer::keys(&tables, &mut found, &mut Vec::new());
            layouts[t].joins = found.swap_remove(t).joins;
        }
        if is_parent(layouts, p) {
            layouts[p].key.get_or_insert((key, reason));
        }
        Ok(true)
    }
}

/// The sketch of some columns together. That of a key ends at the first repeat.
fn tuples(
    scan: &mut dyn Scan,
    table: &RawTable,
    columns: &[usize],
    is_key: bool,
) -> Result<Sketch> {
    let (mut sketch, mut tuple) = (Sketch::default(), String::new());
    scan.scan(table, columns, &[], &mut |row| {
        spell(row, 0..columns.len(), &mut tuple).inspect(|tuple| sketch.add_word(tuple, 1));
        sketch.shrink(VALUES);
        match is_key && sketch.has_repeats {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })?;
    Ok(sketch)
}

/// Gives the table a row for each of the `tuples`, which are of those `columns`.
fn fill(table: &mut RawTable, columns: &[usize], tuples: Vec<Value<'_>>) {
    for (part, &c) in columns.iter().enumerate() {
        let mut cells = CellsBuilder::default();
        for tuple in &tuples {
            if let Value::Text(tuple) = tuple {
                cells.push_text(tuple.split(JOINT).nth(part).unwrap_or_default());
            }
        }
        (table.len, table.columns[c]) = (cells.len(), cells.finish());
    }
}

/// Keeps a sample, in which more columns are unique than in the whole, from gaining keys.
pub(super) fn close(layouts: &mut [Layout]) {
    for t in 0..layouts.len() {
        let is_used = layouts[t].is_entity || is_parent(layouts, t);
        layouts[t].is_open = false;
        layouts[t].key = match layouts[t].key.take() {
            None => Some((Vec::new(), Reason::inferred("no column is unique"))),
            // A sketch may have missed a repeat, which is no fault in a key that nothing needs.
            Some((_, Reason::Inferred(_))) if !is_used => None,
            key => key,
        };
    }
}

/// Before any row is read, only names can tell the keys that nobody declared.
pub(super) fn join_by_name(tables: &[RawTable], layouts: &mut [Layout]) {
    let key_of = |(table, layout): (&RawTable, &Layout)| match &layout.key {
        Some((key, _)) => (key.len() == 1).then(|| key[0]),
        None => (table.headers.iter())
            .position(|name| names::folded(name) == "id" || names::is_key_of(name, &table.name)),
    };
    let keys: Vec<Option<usize>> = tables.iter().zip(&*layouts).map(key_of).collect();
    for (t, table) in tables.iter().enumerate() {
        for (c, name) in table.headers.iter().enumerate() {
            let is_named = |p: usize, tail: &String| {
                keys[p].is_some() && names::is_key_of(tail, &tables[p].name)
            };
            let parent = names::tails(name)
                .iter()
                .find_map(|tail| (0..tables.len()).find(|&p| is_named(p, tail)))
                .filter(|&p| p != t);
            let layout = &mut layouts[t];
            if let Some(p) =
                parent.filter(|_| layout.is_open && !layout.is_barred(c) && !layout.refers_with(c))
            {
                let reason = Reason::Inferred(format!("named for the table {}", tables[p].name));
                layout.joins.push(ForeignKey::new(vec![c], p, reason));
            }
        }
        layouts[t].is_open = false;
    }
    for (t, key) in keys.into_iter().enumerate() {
        if let Some(key) = key.filter(|_| layouts[t].is_entity || is_parent(layouts, t)) {
            layouts[t]
                .key
                .get_or_insert((vec![key], Reason::inferred("named for its table")));
        }
    }
}
