//! Reading tables for training: what is not declared is inferred.

use rayon::prelude::*;
use relsep_core::{Clock, Coding, ColumnName, Reference, Schema, Table};

use super::assemble::{Content, assemble};
use super::layout::{Layout, is_parent};
use super::{declared, joins};
use crate::amounts::Target;
use crate::error::{Error, Result, in_order};
use crate::examples_file::ExamplesFile;
use crate::finding::Reason;
use crate::forecast::{self, Hints};
use crate::infer::{self, Timing};
use crate::raw::{self, RawTable};
use crate::schema_file::SchemaFile;
use crate::value::Conventions;
use crate::{Dataset, Finding, Role};

/// What a cutoff hides is yet to be settled, with the help of the hints.
/// `cut` has the keys of tables that were cut out for a sample.
pub(crate) fn settle(
    mut tables: Vec<RawTable>,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    cut: Option<Vec<Layout>>,
) -> Result<(Dataset, Vec<Hints>)> {
    let mut warnings: Vec<_> = tables.iter().flat_map(|t| t.warnings.clone()).collect();
    for empty in tables.extract_if(.., |table| table.headers.is_empty()) {
        let is_named = |name: &str| raw::table(std::slice::from_ref(&empty), name).is_ok();
        let target = file
            .target
            .as_ref()
            .and_then(|name| Some(name.rsplit_once('.')?.0));
        if file
            .tables
            .keys()
            .map(String::as_str)
            .chain(target)
            .any(is_named)
        {
            return Err(empty.fault("the file is empty"));
        }
        warnings.push(format!("{} is empty, and is left out", empty.origin.place));
    }
    if tables.is_empty() {
        return Err(Error::new("the data has no tables with columns"));
    }
    let entities = declared::entities(&tables, file, examples)?;
    let mut layouts = cut.map_or_else(|| declared(&tables, file, examples, &mut warnings), Ok)?;
    forecast::hide_copies(&tables, &mut layouts);
    infer::keys(&tables, &mut layouts, &mut warnings);
    for layout in &mut layouts {
        layout
            .joins
            .sort_by(|a, b| (&a.columns, a.parent).cmp(&(&b.columns, b.parent)));
        layout
            .joins
            .dedup_by(|a, b| (&a.columns, a.parent) == (&b.columns, b.parent));
    }
    let keyed = joins::resolve(&tables, &mut layouts, &mut warnings)?;
    warnings.extend(unreachable(&tables, &layouts));

    let named = |pick: fn(&Layout) -> Option<usize>| {
        let t = layouts.iter().position(|layout| pick(layout).is_some())?;
        let (table, c) = (&tables[t], pick(&layouts[t])?);
        Some((
            ColumnName {
                table: table.name.clone(),
                column: table.headers[c].clone(),
            },
            &table.columns[c],
        ))
    };
    let mut schema = Schema::default();
    schema.entities = entities.iter().map(|&t| tables[t].name.clone()).collect();
    schema.cutoff = named(|layout| layout.cutoff).map(|(name, _)| name);
    schema.encoding = file.encoding.map(String::from);
    let mut labels = None;
    schema.target = named(|layout| layout.target).map(|(name, _)| name);
    let labelled =
        (tables.iter().zip(&layouts)).find_map(|(table, it)| Some((table, it, it.target?)));
    if let (Some((table, layout, label)), None) = (labelled, examples) {
        let (name, is_categorical) = (&table.label(&[label]), layout.categorical.contains(&label));
        labels = Some(
            Target {
                table,
                label,
                name,
                is_categorical,
                weight: layout.weight,
            }
            .read(file)?,
        );
    }

    let conventions = Conventions::of(&tables, file.dates, file.decimal);
    let own_cutoffs = examples.and_then(ExamplesFile::cutoffs);
    let steps = forecast::steps(&tables, &layouts, file, own_cutoffs)?;
    let lone = Conventions {
        semicolons: false,
        ..entities
            .first()
            .map_or_else(Default::default, |&t| conventions[t])
    };
    if let Some(text) = file.constant() {
        let (time, coding) = forecast::read_cutoff(text, steps.as_ref(), lone)?;
        let clock = schema.clock.insert(Clock::default());
        (clock.constant, clock.coding) = (Some(time), coding);
    } else if schema.cutoff.is_some() || own_cutoffs.is_some() || file.predict.is_some() {
        let coding = examples
            .map(|file| file.coding(steps.as_ref()))
            .filter(|_| own_cutoffs.is_some());
        schema.clock.insert(Clock::default()).coding = coding.or(steps.clone()).unwrap_or_default();
    }
    let standing = infer::standings(&tables, &layouts);
    let entity_file = entities.first().map(|&t| tables[t].origin.clone());
    let mut text_keys: Vec<_> = tables.iter().zip(&layouts).map(joins::text_keys).collect();
    let typed = tables.par_iter_mut().enumerate();
    let typed = typed.map(|(t, table)| {
        let own = layouts[t].unit.map(Coding::Units);
        let timing = Timing {
            is_timed: schema.is_timed(),
            steps: own.as_ref().or(steps.as_ref()),
        };
        infer::attributes(table, &layouts[t], standing[t], conventions[t], timing)
    });
    let typed = in_order(typed)?;

    let (mut contents, mut findings, mut hints) = (Vec::new(), Vec::new(), Vec::new());
    let is_parent: Vec<bool> = (0..tables.len()).map(|t| is_parent(&layouts, t)).collect();
    for (t, ((layout, keyed), typed)) in layouts.into_iter().zip(keyed).zip(typed).enumerate() {
        let mut table = keys_of(&tables, t, &layout, &mut findings);
        table.text_keys = std::mem::take(&mut text_keys[t]);
        warnings.extend(infer::doubts(&typed));
        findings.extend(typed.findings);
        hints.push(Hints {
            suspects: typed.suspects,
            ids: typed.ids,
            ..hints_of(&tables[t], &layout)
        });
        let (columns, values): (Vec<_>, _) = typed.attributes.into_iter().unzip();
        let only_keys = (0..tables[t].headers.len())
            .all(|c| layout.refers_with(c) || layout.ignored.contains(&c));
        table.link = only_keys
            && columns.is_empty()
            && layout.joins.len() > 1
            && !layout.is_entity
            && !is_parent[t];
        (table.columns, table.time) = (columns, typed.time);
        table.label.clone_from(&layout.name);
        for column in &mut table.columns {
            let named = layout
                .names
                .iter()
                .find(|it| tables[t].headers[it.0] == column.name);
            column.label = named.map(|it| it.1.clone());
        }
        schema.tables.push(table);
        let parents = layout
            .joins
            .into_iter()
            .map(|join| (join.parent, join.rows))
            .collect();
        contents.push(Content {
            len: tables[t].len,
            keyed,
            values,
            parents,
        });
    }
    drop(tables);
    let mut data = assemble(schema, contents, labels)?;
    (data.findings, data.warnings, data.day_first) = (findings, warnings, lone.day_first);
    data.note_cutoff_cells(entity_file);
    Ok((data, hints))
}

fn hints_of(table: &RawTable, layout: &Layout) -> Hints {
    let name = |c: usize| table.headers[c].clone();
    let undating = layout.joins.iter().filter(|join| !join.dates);
    Hints {
        place: table.origin.place.clone(),
        is_settled: layout.time.is_some(),
        known: table.names(&layout.known),
        known_at: layout
            .known_at
            .iter()
            .map(|&(column, time)| (name(column), name(time)))
            .collect(),
        at: layout.at.map(name),
        asked: table.names(&layout.asked),
        ignored: table.names(&layout.ignored),
        undating: undating.map(|join| table.names(&join.columns)).collect(),
        ..Hints::default()
    }
}

/// The table with its keys alone.
fn keys_of(tables: &[RawTable], t: usize, layout: &Layout, findings: &mut Vec<Finding>) -> Table {
    let raw = &tables[t];
    let mut table = Table::new(&raw.name);
    (table.key, table.values_of) = (raw.names(layout.key()), raw.values_of.clone());
    if let Some((key @ [_, ..], reason)) =
        layout.key.as_ref().map(|(key, reason)| (&key[..], reason))
    {
        findings.push(reason.finding(&raw.name, raw.names(key), Role::Key));
    }
    for join in &layout.joins {
        let (columns, parent) = (raw.names(&join.columns), &tables[join.parent].name);
        let finding = join
            .reason
            .finding(&raw.name, columns.clone(), Role::Reference);
        findings.push(Finding {
            parent: Some(parent.clone()),
            ..finding
        });
        let mut reference = Reference::new(columns, parent);
        (reference.hub, reference.matched) = (join.is_hub, join.matched);
        table.references.push(reference);
    }
    let target = layout.target.map(|column| raw.names(&[column]));
    findings.extend(target.map(|column| Reason::Task.finding(&raw.name, column, Role::Target)));
    table
}

/// A warning for each table that no chain of foreign keys links to the entities.
fn unreachable(tables: &[RawTable], layouts: &[Layout]) -> Vec<String> {
    let mut reached: Vec<bool> = layouts.iter().map(|layout| layout.is_entity).collect();
    if !reached.contains(&true) {
        return Vec::new();
    }
    let edges = || {
        (layouts.iter().enumerate()).flat_map(|(t, l)| l.joins.iter().map(move |j| (t, j.parent)))
    };
    while let Some((a, b)) = edges().find(|&(a, b)| reached[a] != reached[b]) {
        (reached[a], reached[b]) = (true, true);
    }
    let apart = tables.iter().zip(reached).filter(|(_, reached)| !reached);
    let warning = |(table, _): (&RawTable, _)| {
        format!(
            "the table {} is not linked to the entities, so no feature uses it; declare its \
             `references` in a schema file",
            table.name
        )
    };
    apart.map(warning).collect()
}
