//! Running totals in the parents of hubs, such as the sales of each product.
//!
//! They would let the future in. The sample may have too few children of each parent to show that
//! a column sums them up, so some parents are cut out with all their children.

use relsep_core::{Kind, Table};

use super::cut::{SLACK, SMALL, cut};
use super::outline::Outline;
use super::reach::Link;
use crate::error::Result;
use crate::schema_file::SchemaFile;
use crate::source::engine::Scan;
use crate::{Dataset, Finding, Role, forecast, tables};

/// The parents that are looked at. Where fewer fit, the sample has many children of each.
const PARENTS: std::ops::RangeInclusive<usize> = 20..=1000;

/// Leaves out the columns of the hub's parent that follow its children past the examples' cutoffs.
pub(super) fn drop_totals(
    data: &mut Dataset,
    scan: &mut dyn Scan,
    outline: &Outline,
    (t, j): Link,
) -> Result<()> {
    let p = outline.layouts[t].joins[j].parent;
    let (name, mut schema) = (&outline.tables[p].name, data.database.schema().clone());
    let cutoffs = data.examples().map(|it| data.database.cutoffs(it.tuples()));
    let first = cutoffs
        .ok()
        .and_then(|all| all.into_iter().min())
        .filter(|_| schema.is_timed());
    let room = SMALL.max(data.database.size()) as f64 / outline.rows[t].max(1) as f64;
    let size = (outline.rows[p] as f64 * room.min(0.9 / SLACK as f64)) as usize;
    let may_be_total = |table: &Table| table.columns.iter().any(|it| it.kind != Kind::Category);
    let is_due = size >= *PARENTS.start() && schema.table(name).is_some_and(may_be_total);
    let Some(first) = first.filter(|_| is_due) else {
        return Ok(());
    };
    let mut file = data.declared.clone();
    file.forget_task();
    (file.entity, file.cutoff) = (Some(name.clone()), Some(schema.spell_cutoff(first)));
    let findings = findings(scan, outline, (t, j), file, size.min(*PARENTS.end()))?;
    let Some(table) = schema.tables.iter_mut().find(|it| it.name == *name) else {
        return Ok(());
    };
    let is_total = |it: &Finding| {
        it.table == *name
            && it.role == Role::LeftOut
            && it.reason.starts_with(forecast::RUNNING_TOTAL)
    };
    for total in findings.into_iter().filter(is_total) {
        // A question or a delayed column may still need its values.
        let mut columns = table.columns.iter_mut();
        if let Some(column) = columns.find(|it| total.columns == [&*it.name]) {
            column.hidden = true;
            data.findings
                .retain(|it| (&it.table, &it.columns) != (name, &total.columns));
            let after = data.findings.iter().rposition(|it| it.table == *name);
            data.findings.insert(after.map_or(0, |at| at + 1), total);
        }
    }
    data.database = data.database.with_schema(schema)?;
    Ok(())
}

/// What the task of `file` makes of `size` parents, with all their children by the `hub`.
fn findings(
    scan: &mut dyn Scan,
    outline: &Outline,
    hub: Link,
    file: SchemaFile,
    size: usize,
) -> Result<Vec<Finding>> {
    let (p, mut outline) = (outline.layouts[hub.0].joins[hub.1].parent, outline.clone());
    for (t, layout) in outline.layouts.iter_mut().enumerate() {
        layout.ignored.extend(layout.target.take());
        (layout.is_entity, layout.cutoff, layout.at, layout.weight) = (t == p, None, None, None);
        for (j, join) in layout.joins.iter_mut().enumerate() {
            join.is_hub = (t, j) != hub;
        }
    }
    let Ok(cut) = cut(scan, &outline, None, (size, 0))? else {
        return Ok(Vec::new());
    };
    let (mut data, hints) = tables::settle(cut.tables, &file, None, Some(cut.layouts))?;
    data.declared = file;
    forecast::settle(&mut data, &hints, &[])?;
    Ok(data.findings)
}
