//! Views, which are tables once the user names them.

use super::fetched::Fetched;
use crate::error::{Error, Result, listed};
use crate::examples_file::ExamplesFile;
use crate::names::folded;
use crate::raw::{self, RawTable};
use crate::schema_file::SchemaFile;
use crate::source::Wanted;
use crate::source::engine::Engine;

/// The tables and the named views, with no rows yet.
pub(super) fn catalogue(
    engine: &mut dyn Engine,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
) -> Result<Fetched> {
    let (mut views, mut file) = (engine.views()?, file.clone());
    views.sort();
    if let Some(examples) = examples {
        // A header that names no view gets a blank.
        let blanks = vec![String::new(); crate::limits::ARITY];
        let named = examples.tables(views.iter().map(String::as_str), &blanks)?;
        for view in named.into_iter().filter(|name| views.contains(name)) {
            file.tables.entry(view).or_default();
        }
    }
    let wanted = Wanted::Declared(&file);
    let mut found = Fetched {
        tables: engine.catalogue(wanted)?,
        ..Fetched::default()
    };
    views.retain(|view| wanted.table(view) && !wanted.names(view));
    if found.tables.is_empty() && !views.is_empty() {
        return Err(Error::new(format_args!(
            "the database has only views, which are read when --target or a schema file names \
             them: {}",
            listed(&views)
        )));
    }
    found.views = views;
    let named = found
        .tables
        .iter()
        .filter(|table| wanted.names(&table.name));
    for view in Vec::from_iter(named.cloned()) {
        for table in engine.beneath(&view)? {
            cover(&mut found, &view, &table, &file);
        }
    }
    Ok(found)
}

/// Keeps a table that `view` reads from repeating the view's rows, or giving away its labels.
fn cover(found: &mut Fetched, view: &RawTable, name: &str, file: &SchemaFile) {
    let tables = &mut found.tables;
    let Some(t) = tables.iter().position(|table| table.name == name) else {
        return;
    };
    let mut references = tables.iter().flat_map(|table| &table.references);
    let is_needed = Wanted::Declared(file).names(name)
        || references.any(|reference| folded(&reference.table) == folded(name));
    if !is_needed && view.positions(&tables[t].headers).is_ok() {
        let table = tables.remove(t);
        if let Some(view) = tables.iter_mut().find(|table| table.name == view.name) {
            view.references.extend(table.references);
        }
        let cause = format!("{} has its rows and all its columns", view.name);
        found
            .warnings
            .push(format!("the table {name} is left out, as {cause}"));
        return;
    }
    let target = file.target.as_ref();
    let target = target.and_then(|target| raw::qualified(std::slice::from_ref(view), target).ok());
    let Some(copy) = target.and_then(|(_, c)| tables[t].position(&view.headers[c])) else {
        return;
    };
    let entries = file
        .tables
        .iter()
        .filter(|(table, _)| folded(table) == folded(name));
    let lists = entries.flat_map(|(_, it)| [&it.ignore, &it.categorical, &it.numeric, &it.text]);
    let mut declared = lists.flat_map(|list| &list.0);
    if !declared.any(|column| tables[t].position(column) == Some(copy)) {
        let column = tables[t].headers.remove(copy);
        let cause = format!("the target of {} comes from it", view.name);
        found
            .warnings
            .push(format!("{name}.{column} is left out, as {cause}"));
    }
}
