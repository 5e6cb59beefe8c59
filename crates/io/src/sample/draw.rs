//! A sample of the examples of a large source, with memory that follows the sample.

use relsep_forecast::Forecast;

use super::audit;
use super::cut::{Cut, SMALL, cut};
use super::outline::{Evidence, Outline};
use super::rank::count_within;
use super::reach::Graph;
use crate::Dataset;
use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::finding::Reason;
use crate::forecast::Hints;
use crate::raw::{self, RawTable};
use crate::schema_file::SchemaFile;
use crate::source::engine::Scan;
use crate::source::{Opened, ROW_NUMBER};
use crate::tables::{self, Layout};

/// The most by which a cut that has too few examples or rows grows at once.
const GROWTH: f64 = 64.0;

/// Gives tables their examples, and settles what those may see.
type Label<'a> = dyn Fn(&mut Dataset, Option<&[Hints]>, Option<&ExamplesFile>) -> Result<()> + 'a;

/// Data that has the `size` examples of least rank with their neighbourhoods, and perhaps a few
/// more. Gives nothing if the source is better read whole, and a warning if it has to be.
pub(crate) fn draw(
    source: &mut Opened,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    (size, seed): (usize, u64),
    label: &Label<'_>,
    warnings: &mut Vec<String>,
) -> Result<Option<Dataset>> {
    if file.target.is_none() && file.predict.is_none() && examples.is_none() {
        return Ok(None);
    }
    let Some((mut outline, mut files)) = Outline::of(source, file, examples, Evidence::Values)?
    else {
        return Ok(None);
    };
    let all: usize = outline.rows.iter().sum();
    let scan: &mut dyn Scan = match (&mut files, source) {
        _ if all <= SMALL => return Ok(None),
        (Some(files), _) => {
            number_rows(&mut outline);
            files
        }
        (None, Opened::Database(engine)) => &mut **engine,
        _ => return Ok(None),
    };
    let mut entities = size.max(1);
    let cause = loop {
        let Cut {
            mut tables,
            layouts,
            examples,
            bound,
            hubs,
        } = match cut(scan, &outline, examples, (entities, seed))? {
            Ok(cut) => cut,
            Err(None) => return Ok(None),
            Err(Some(cause)) => break cause,
        };
        let unmet = hub_before_question(file, &tables, &layouts);
        tables.extend(outline.blanks.iter().cloned());
        let (mut data, hints) = tables::settle(tables, file, examples.as_ref(), Some(layouts))?;
        forget_row_numbers(&mut data)?;
        // A question takes its cutoffs and categories from the rows, and a few may not show them.
        let is_question = file.predict.is_some();
        let is_thin = is_question && data.database.size() < SMALL && bound < u64::MAX;
        let shortage = match (label(&mut data, Some(&hints), examples.as_ref()), unmet) {
            (Err(_), Some(cause)) => break cause,
            _ if is_thin => SMALL as f64 / data.database.size() as f64,
            (Err(error), _) if is_question => {
                return Err(Error::new(format_args!(
                    "{error} (in a sample of {entities} entities)"
                )));
            }
            (Err(error), _) => return Err(error),
            // An entity may have no example, as when it never passes `--among`.
            (Ok(()), _) => {
                count_within(&data, bound, seed).map_or(1.0, |it| size as f64 / it as f64)
            }
        };
        if let Some(cause) = hub_in_question(&data) {
            break cause;
        }
        if shortage <= 1.0 || bound == u64::MAX {
            data.warnings.append(&mut outline.warnings);
            for (hub, warning) in hubs {
                data.warnings.push(warning);
                if let Err(error) = audit::drop_totals(&mut data, scan, &outline, hub) {
                    data.warnings.push(format!(
                        "running totals of that hub may go unnoticed: {error}"
                    ));
                }
            }
            data.views = outline.views;
            return Ok(Some(data));
        }
        entities = (entities as f64 * GROWTH.min(1.25 * shortage)).ceil() as usize;
    };
    warnings.push(format!(
        "the sample cannot be cut out, so all {all} rows are read: {cause}"
    ));
    Ok(None)
}

/// Says so, if the data lacks rows that the labels or the choice of examples depend on.
pub(crate) fn hub_in_question(data: &Dataset) -> Option<String> {
    let schema = data.database.schema();
    let forecast = Forecast::new(&data.declared.question()?, schema).ok()?;
    let terms = forecast.among().into_iter().chain([forecast.label()]);
    let mut edges = terms
        .flat_map(|term| term.steps())
        .flat_map(|step| &step.edges);
    let hub = edges.find(|edge| {
        schema
            .join(&edge.relation)
            .is_some_and(|it| !it.is_whole_from(edge.from))
    })?;
    Some(needs(&hub.relation))
}

/// The same where the cut has no row of a table that the question names, as only a hub leads there.
fn hub_before_question(
    file: &SchemaFile,
    tables: &[RawTable],
    layouts: &[Layout],
) -> Option<String> {
    let graph = Graph { tables, layouts };
    let names = file.question()?.names();
    let mut named = names.iter().flat_map(|name| raw::table(tables, name));
    let hub = named.find_map(|t| graph.hub_before(t))?;
    Some(needs(&graph.label(hub)))
}

fn needs(hub: &str) -> String {
    format!("the question needs all rows through {hub}, which is a hub")
}

/// Entities that have no key go by their row numbers, which a cut must keep as a column.
fn number_rows(outline: &mut Outline) {
    for t in 0..outline.tables.len() {
        let is_parent = tables::is_parent(&outline.layouts, t);
        let (table, layout) = (&mut outline.tables[t], &mut outline.layouts[t]);
        if layout.is_entity && layout.key().is_empty() && !is_parent {
            layout.key = Some((vec![table.headers.len()], Reason::Task));
            layout.missing.push(None);
            table.headers.push(ROW_NUMBER.into());
            table.clear();
        }
    }
}

/// Keeps those numbers as ids, and takes their column out of the schema.
fn forget_row_numbers(data: &mut Dataset) -> Result<()> {
    let mut schema = data.database.schema().clone();
    for table in schema.tables.iter_mut().filter(|it| it.key == [ROW_NUMBER]) {
        table.key.clear();
    }
    if schema != *data.database.schema() {
        data.database = data.database.with_schema(schema)?;
        data.findings.retain(|it| it.columns != [ROW_NUMBER]);
    }
    Ok(())
}
