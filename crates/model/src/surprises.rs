//! How the categories of new data differ from those of training.

use std::collections::BTreeSet;

use relsep_core::{
    Atom, Classifier, Column, Database, Measure, NULL, Query, Schema, Step, Test, Values,
};

/// A category has vanished if at its rate in training it would fill this many rows.
const EXPECTED: f64 = 5.0;

/// The most categories that one warning names.
const NAMED: usize = 3;

/// Each category that a condition names, after its table and column.
type Tested<'a> = BTreeSet<[&'a str; 3]>;

pub(crate) fn of(classifier: Option<&Classifier>, schema: &Schema, db: &Database) -> Vec<String> {
    let mut tested = Tested::new();
    for feature in classifier.into_iter().flat_map(|c| c.features()) {
        add_tested(&feature.query, &mut tested);
    }
    let mut warnings = Vec::new();
    for table in &schema.tables {
        for column in table.columns.iter().filter(|c| !c.categories.is_empty()) {
            let values = db.sort(&table.name).and_then(|s| s.values(&column.name));
            if let Some(Values::Category { codes, names }) = values {
                let is_tested = |name: &str| tested.contains(&[&table.name, &column.name, name]);
                let causes = [
                    new(column, codes, names),
                    vanished(column, codes, names, is_tested),
                ];
                let warning = |cause| format!("{}.{}: {cause}", table.name, column.name);
                warnings.extend(causes.into_iter().flatten().map(warning));
            }
        }
    }
    warnings
}

fn new(column: &Column, codes: &[u32], names: &[String]) -> Option<String> {
    let is_new = |name: &String| !column.categories.contains_key(name);
    let flags: Vec<bool> = names.iter().map(is_new).collect();
    let is_flagged = |&&code: &&u32| flags.get(code as usize) == Some(&true);
    let rows = codes.iter().filter(is_flagged).count();
    let have = if rows == 1 { "has" } else { "have" };
    (rows > 0).then(|| {
        format!(
            "{rows} of {} rows {have} a category that training did not have: {}",
            codes.len(),
            listed(names.iter().filter(|name| is_new(name)).collect())
        )
    })
}

fn vanished(
    column: &Column,
    codes: &[u32],
    names: &[String],
    is_tested: impl Fn(&str) -> bool,
) -> Option<String> {
    let trained: f64 = column.categories.values().copied().map(f64::from).sum();
    // A column that has gone empty has lost its categories too.
    let filled = codes.iter().filter(|&&code| code != NULL).count();
    let rows = if filled == 0 { codes.len() } else { filled };
    let is_gone = |&(name, &count): &(&String, &u32)| {
        f64::from(count) / trained * rows as f64 >= EXPECTED
            && is_tested(name)
            && names.binary_search(name).is_err()
    };
    let gone = column.categories.iter().filter(is_gone);
    let gone: Vec<&String> = gone.map(|(name, _)| name).collect();
    (!gone.is_empty()).then(|| {
        format!(
            "the model tests for {}, which none of the {} rows has",
            listed(gone),
            codes.len()
        )
    })
}

fn listed(names: Vec<&String>) -> String {
    let first = names.iter().take(NAMED).map(|name| format!("{name:?}"));
    let first = first.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

fn add_tested<'a>(query: &'a Query, tested: &mut Tested<'a>) {
    for atom in &query.atoms {
        match atom {
            Atom::Condition(_, condition) => {
                if let Test::In(names) | Test::NotIn(names) = &condition.test {
                    let (table, column) = (&*condition.table, &*condition.column);
                    tested.extend(names.iter().map(|name| [table, column, name]));
                }
            }
            Atom::Aggregate(_, it) => add_measured(&it.path, &it.measure, tested),
            _ => {}
        }
    }
}

fn add_measured<'a>(path: &'a [Step], measure: &'a Measure, tested: &mut Tested<'a>) {
    for filter in path.iter().flat_map(|step| &step.filter) {
        add_tested(filter, tested);
    }
    if let Measure::Share(inner) = measure {
        add_tested(inner, tested);
    }
    for part in measure.parts() {
        add_measured(&part.path, &part.measure, tested);
    }
}
