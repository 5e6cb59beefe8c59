//! The entities that a cut starts from: those of least rank.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::rank::rank;
use super::reach::{Graph, Keys, spell};
use crate::error::Result;
use crate::examples_file::ExamplesFile;
use crate::ids::spellings;
use crate::key::JOINT;
use crate::raw;
use crate::source::engine::Scan;
use crate::value::is_missing;

pub(super) struct Seeds {
    /// For each table, the keys of its rows that are chosen.
    pub(super) keys: Vec<Keys>,
    /// Every example of at most this rank is among them.
    pub(super) bound: u64,
    /// Their share of all entities.
    pub(super) share: f64,
    /// The rows that are about them, if a file has the examples.
    pub(super) examples: Option<ExamplesFile>,
}

impl Seeds {
    /// Of the table of the entities. If it has a target, rows with no label are passed over.
    pub(super) fn of_table(
        scan: &mut dyn Scan,
        graph: Graph<'_>,
        entity: usize,
        (size, seed): (usize, u64),
    ) -> Result<Self> {
        let (own, layout) = (&graph.tables[entity], &graph.layouts[entity]);
        let (table, key) = match &own.values_of {
            Some(name) => {
                let source = &graph.tables[raw::table(graph.tables, &name.table)?];
                (source, vec![source.column(&name.column)?])
            }
            None => (own, layout.key().to_vec()),
        };
        let columns = Vec::from_iter(key.iter().copied().chain(layout.target));
        let (mut least, mut bound) = (BTreeSet::<(u64, Box<str>)>::new(), u64::MAX);
        let (mut rows, mut spelled) = (0, String::new());
        scan.scan(table, &columns, &[], &mut |row| {
            rows += 1;
            let has_label =
                layout.target.is_none() || spell(row, [key.len()], &mut spelled).is_some();
            let id = spell(row, 0..key.len(), &mut spelled).filter(|_| has_label);
            if let Some(id) = id.filter(|id| own.values_of.is_none() || !is_missing(id)) {
                let rank = rank(id, seed);
                if rank <= bound && least.insert((rank, id.into())) && least.len() > size {
                    least.pop_last();
                    bound = least.last().map_or(0, |last| last.0);
                }
            }
            ControlFlow::Continue(())
        })?;
        let share = match own.values_of {
            // Nobody has counted the values, but their ranks are spread evenly.
            Some(_) => bound as f64 / u64::MAX as f64,
            None => least.len() as f64 / rows.max(1) as f64,
        };
        let mut keys = vec![Keys::new(); graph.tables.len()];
        keys[entity].extend(least.into_iter().map(|(_, key)| key));
        Ok(Self {
            keys,
            bound,
            share,
            examples: None,
        })
    }

    /// Of a file of examples. The tables have so many `rows`.
    pub(super) fn of_examples(
        file: &ExamplesFile,
        graph: Graph<'_>,
        rows: &[usize],
        (size, seed): (usize, u64),
    ) -> Result<Self> {
        let tables = || graph.tables.iter().zip(graph.layouts);
        let entities = tables().filter(|(_, layout)| layout.is_entity);
        let mut known =
            Vec::from_iter(entities.map(|(table, it)| (it.target.is_none(), table.name.clone())));
        known.sort();
        let known = Vec::from_iter(known.into_iter().map(|it| it.1));
        let names = file.tables(graph.tables.iter().map(|it| &*it.name), &known)?;
        let entities = names.iter().map(|name| raw::table(graph.tables, name));
        let entities = entities.collect::<Result<Vec<_>>>()?;
        let keys = entities
            .iter()
            .map(|&t| graph.tables[t].names(graph.layouts[t].key()));
        let columns = file.id_columns(graph.tables, &Vec::from_iter(keys));
        let keys_in = |row: usize| {
            (entities.iter().zip(&columns)).map(move |(&t, columns)| {
                let (id, parts) = (file.id(row, columns), graph.layouts[t].key().len());
                let parts = id
                    .splitn(parts, '|')
                    .map(|it| spellings(it).last().unwrap_or_default());
                (t, Vec::from_iter(parts).join(&JOINT.to_string()))
            })
        };
        let rank = |row| rank(&Vec::from_iter(keys_in(row).map(|it| it.1)).join("|"), seed);
        let ranks = Vec::from_iter((0..file.len()).map(rank));
        let bound = match ranks.len() > size {
            true => *ranks.clone().select_nth_unstable(size.saturating_sub(1)).1,
            false => u64::MAX,
        };
        let chosen = Vec::from_iter((0..ranks.len()).filter(|&row| ranks[row] <= bound));
        let mut keys = vec![Keys::new(); graph.tables.len()];
        for (t, key) in chosen.iter().flat_map(|&row| keys_in(row)) {
            keys[t].insert(key.into());
        }
        // A table that is only the values of a column has not been counted in a database.
        let rows = |t: usize| if rows[t] == 0 { usize::MAX } else { rows[t] };
        let shares = entities
            .iter()
            .map(|&t| keys[t].len() as f64 / rows(t) as f64);
        Ok(Self {
            share: shares.fold(0.0, f64::max),
            keys,
            bound,
            examples: Some(file.select(&chosen)),
        })
    }
}
