//! The keys and hubs of a sample that another engine is to cut out.

use relsep_core::{ColumnName, Database, Names, Reference, Rows, Schema, Table};

use super::cut::{SLACK, SMALL};
use super::outline::{Evidence, Outline};
use super::reach::{Graph, Link};
use crate::error::{Error, Result};
use crate::schema_file::SchemaFile;
use crate::source::{Opened, Source};
use crate::tables::Layout;
use crate::{Dataset, Options};

/// The tables of files or of a database, with their keys but no rows and no attributes. The hubs of
/// a [sample](Options::sample) of the task's entities are marked, also in the
/// [schema file](Dataset::schema_file).
///
/// Files are streamed. A few rows of each table will do, where keys are named for their tables.
pub fn outline(source: impl Into<Source>, options: &Options) -> Result<Dataset> {
    let (source, mut file) = (source.into(), SchemaFile::default().with(options)?);
    file.check_question(false)?;
    if options.examples.is_some() || source.has_examples() {
        return Err(Error::new(
            "a warehouse cannot see a file of examples; store the labels there as a table, and name them with --target",
        ));
    } else if file.target.is_none() && file.predict.is_none() {
        return Err(Error::new(
            "a sample needs its entities: use --target TABLE.COLUMN, --predict MEASURE or --schema FILE",
        ));
    }
    let outline = Outline::of(&mut Opened::new(source)?, &file, None, Evidence::Names)?;
    let (mut outline, _) = outline.ok_or_else(|| {
        Error::new("the SQL for a sample is made from tables in files or in a database, and not from facts, a snapshot, a pipe or frames")
    })?;
    let graph = Graph {
        tables: &outline.tables,
        layouts: &outline.layouts,
    };
    if let Some(cause) = graph.lacking_key() {
        return Err(Error::new(format_args!(
            "the sample cannot be cut out: {cause}"
        )));
    }
    for (t, j) in hubs(graph, &outline.rows, options.sample.unwrap_or(0)) {
        outline.layouts[t].joins[j].is_hub = true;
    }
    let schema = schema(&outline);
    // The references that the schema file is to state are those of the schema, which has the hubs.
    for (name, entry) in &mut file.tables {
        let table = crate::raw::table(&outline.tables, name).map(|t| &outline.tables[t]);
        for reference in entry.references.iter_mut().flatten() {
            let Ok(table) = table else { continue };
            let columns = table.names(&table.positions(&reference.columns.0)?);
            let mut keys = schema
                .table(&table.name)
                .into_iter()
                .flat_map(|it| &it.references);
            reference.hub |= keys.any(|key| key.hub && key.columns == columns);
        }
    }
    let no_rows = |table: &Table| {
        Rows::new(
            Names::numbered(0),
            Vec::new(),
            vec![Vec::new(); table.references.len()],
        )
    };
    let rows = schema.tables.iter().map(no_rows).collect();
    let mut data = Dataset::new(Database::from_tables(schema, rows)?);
    let read = outline.tables.into_iter().flat_map(|table| table.warnings);
    data.warnings = read.chain(outline.warnings).collect();
    data.declared = file;
    Ok(data)
}

/// With no rows to try, the shape of the schema decides. The sample has all that lies below an
/// entity, and further children only away from the entities, where they are not known to be many.
fn hubs(graph: Graph<'_>, rows: &[usize], size: usize) -> Vec<Link> {
    let mut is_below = Vec::from_iter(graph.layouts.iter().map(|layout| layout.is_entity));
    let ends = || {
        let open = graph.links().filter(|&link| !graph.join(link).is_hub);
        open.map(|link| (link.0, graph.join(link).parent))
    };
    while let Some((t, _)) = ends().find(|&(t, parent)| is_below[parent] && !is_below[t]) {
        is_below[t] = true;
    }
    let distance = graph.distances();
    let is_hub = |&link: &Link| {
        let (t, parent) = (link.0, graph.join(link).parent);
        let is_shared = rows[parent] <= size.saturating_mul(SLACK) && rows[t] > SMALL;
        match is_below[parent] {
            true => t == parent || graph.layouts[t].is_entity,
            false => is_below[t] || distance[t] <= distance[parent] || is_shared,
        }
    };
    graph.links().filter(is_hub).collect()
}

fn schema(outline: &Outline) -> Schema {
    let mut schema = Schema::default();
    for (raw, layout) in outline.tables.iter().zip(&outline.layouts) {
        let Layout {
            target,
            is_entity,
            joins,
            ..
        } = layout;
        let mut table = Table::new(&raw.name);
        (table.key, table.values_of) = (raw.names(layout.key()), raw.values_of.clone());
        for join in joins {
            let mut key =
                Reference::new(raw.names(&join.columns), &outline.tables[join.parent].name);
            key.hub = join.is_hub;
            if !table.references.contains(&key) {
                table.references.push(key);
            }
        }
        schema.entities.extend(is_entity.then(|| raw.name.clone()));
        if let Some(c) = *target {
            let (table, column) = (raw.name.clone(), raw.headers[c].clone());
            schema.target = Some(ColumnName { table, column });
        }
        schema.tables.push(table);
    }
    schema
}
