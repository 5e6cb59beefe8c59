//! The tables and keys of a source, found without holding its rows.

use super::keys::{self, Sketched};
use super::sketch::{Sketch, Survey};
use crate::error::Result;
use crate::examples_file::ExamplesFile;
use crate::raw::{self, RawTable};
use crate::schema_file::SchemaFile;
use crate::source::engine::Engine;
use crate::source::{Opened, Streamed, Wanted};
use crate::tables::{self, Layout};
use crate::{facts, fetch};

#[derive(Clone, Default)]
pub(super) struct Outline {
    /// With no rows.
    pub(super) tables: Vec<RawTable>,
    /// The number of rows that each has in the source.
    pub(super) rows: Vec<usize>,
    pub(super) layouts: Vec<Layout>,
    /// The files that have not even a header.
    pub(super) blanks: Vec<RawTable>,
    /// The views that are not read.
    pub(super) views: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// What the keys of files may rest on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    Values,
    /// Names suffice, as the files may be excerpts that share no values.
    Names,
}

impl Outline {
    /// With the files to scan, unless the source is a database. Other sources have no outline.
    pub(super) fn of(
        source: &mut Opened,
        file: &SchemaFile,
        examples: Option<&ExamplesFile>,
        evidence: Evidence,
    ) -> Result<Option<(Self, Option<Streamed>)>> {
        let _step = tracing::debug_span!("survey").entered();
        let (mut files, surveyed) = match source {
            Opened::Database(engine) => {
                return Ok(Self::of_database(&mut **engine, file, examples)?.map(|it| (it, None)));
            }
            Opened::Files(files) => {
                match Streamed::open(files, Wanted::Declared(file), file.encoding)? {
                    Some(opened) => opened,
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let (mut outline, mut sketches) = Self::sketched(surveyed);
        if are_facts(&outline.tables, file) {
            return Ok(None);
        }
        outline.add_entities(&mut sketches, file)?;
        let Self {
            tables,
            rows,
            layouts,
            warnings,
            ..
        } = &mut outline;
        *layouts = tables::declared(tables, file, examples, warnings)?;
        let sketched = Sketched {
            tables,
            rows,
            sketches: &sketches,
        };
        let unjoined = sketched.infer_single(layouts);
        sketched.infer_composite(&mut files, layouts)?;
        match evidence {
            Evidence::Values => warnings.extend(unjoined),
            Evidence::Names => keys::join_by_name(tables, layouts),
        }
        keys::close(layouts);
        Ok(Some((outline, Some(files))))
    }

    fn of_database(
        engine: &mut dyn Engine,
        file: &SchemaFile,
        examples: Option<&ExamplesFile>,
    ) -> Result<Option<Self>> {
        let (found, counts) = fetch::counted(engine, file, examples)?;
        let (mut tables, mut warnings) = (found.tables, found.warnings);
        if are_facts(&tables, file) {
            return Ok(None);
        }
        tables::add_entities(&mut tables, file)?;
        let mut layouts = tables::declared(&tables, file, examples, &mut warnings)?;
        keys::join_by_name(&tables, &mut layouts);
        let count = |table: &RawTable| counts.get(&table.name).copied().unwrap_or(0);
        Ok(Some(Self {
            rows: tables.iter().map(count).collect(),
            tables,
            layouts,
            blanks: Vec::new(),
            views: found.views,
            warnings,
        }))
    }

    /// With no layouts yet, and with a sketch of each column.
    fn sketched(surveyed: Vec<(RawTable, Survey)>) -> (Self, Vec<Vec<Sketch>>) {
        let (mut outline, mut sketches) = (Self::default(), Vec::new());
        for (mut table, Survey { mut all, .. }) in surveyed {
            let named = table.headers.iter().map(|name| all.columns.remove(name));
            let mut own = Vec::from_iter(named.map(Option::unwrap_or_default));
            // A column with no header may be empty in the last rows of its file.
            for (name, sketch) in all.columns {
                table.headers.push(name);
                own.push(sketch);
            }
            table.clear();
            if table.headers.is_empty() {
                outline.blanks.push(table);
            } else {
                outline.tables.push(table);
                outline.rows.push(all.rows);
                sketches.push(own);
            }
        }
        (outline, sketches)
    }

    /// Adds the table of the entities, if they are the values of a column that no table lists.
    fn add_entities(&mut self, sketches: &mut Vec<Vec<Sketch>>, file: &SchemaFile) -> Result<()> {
        let column = file
            .entity
            .as_ref()
            .map(|name| raw::qualified(&self.tables, name));
        let Some(Ok((t, c))) = column else {
            return Ok(());
        };
        // Whether the column is its own table's key depends on its values.
        let cells = sketches[t][c].cells(0, self.rows[t]);
        (self.tables[t].len, self.tables[t].columns[c]) = (cells.len(), cells);
        tables::add_entities(&mut self.tables, file)?;
        self.tables.iter_mut().for_each(RawTable::clear);
        if let Some(added) = self.tables.iter().position(|it| it.values_of.is_some()) {
            let (sketch, rows) = sketches[t][c].distinct();
            sketches.insert(added, vec![sketch]);
            self.rows.insert(added, rows);
        }
        Ok(())
    }
}

fn are_facts(tables: &[RawTable], file: &SchemaFile) -> bool {
    file.target.is_none() && file.entity.is_none() && facts::are_relations(tables)
}
