//! Columns that know too much.

use rayon::prelude::*;
use relsep_core::{Database, Examples, NULL, Sort, Time, Values};

/// Fewer examples than this match a column by chance.
const FEWEST: usize = 20;
/// More examples than this tell no more.
const MOST: usize = 2000;

/// A row of some table for each example, with the example's label.
struct Reached<'a> {
    sort: &'a Sort,
    rows: Vec<(Option<usize>, u32)>,
}

pub(crate) fn find(db: &Database, examples: &Examples) -> Vec<String> {
    if examples.len() < FEWEST
        || examples.amounts().is_some()
        || examples.tuples().arity() != 1
        || db.schema().is_facts()
    {
        return Vec::new();
    }
    let mut taken: Vec<_> = (0..examples.len())
        .step_by(examples.len().div_ceil(MOST))
        .collect();
    taken.dedup_by_key(|example| examples.tuples().get(*example));
    let examples = examples.select(&taken);
    let cutoffs = db.cutoffs(examples.tuples());
    let reached = neighbours(db, &examples, &cutoffs);
    let columns: Vec<_> = (reached.iter())
        .flat_map(|reached| {
            reached
                .sort
                .attributes()
                // What is delayed, hidden or a time is not what a feature under a cutoff sees.
                .filter(|(name, values)| {
                    let column = db
                        .schema()
                        .table(reached.sort.name())
                        .and_then(|t| t.column(name));
                    column.is_some_and(|column| !column.hidden && column.known_at.is_none())
                        && !(db.schema().is_timed() && values.times().is_some())
                })
                .map(move |column| (reached, column))
        })
        .collect();
    let check = |&(reached, (name, values)): &(&Reached<'_>, (&str, &Values))| {
        let name = format!("{}.{name}", reached.sort.name());
        let advice =
            "if it is not known at the time of prediction, list it under `ignore` in a schema file";
        let share = (reveals(values, &reached.rows, examples.classes().len())? * 100.0).floor();
        Some(format!(
            "{name} all but gives the label away: alone it gets {share}% right, and may be a \
             leak; {advice}"
        ))
    };
    let mut warnings: Vec<String> = columns.par_iter().filter_map(check).collect();
    warnings.sort();
    warnings.dedup();
    warnings
}

/// The entity's own row, and for each foreign key to or from it the first visible row.
fn neighbours<'a>(db: &'a Database, examples: &Examples, cutoffs: &[Time]) -> Vec<Reached<'a>> {
    let own = &db.sorts()[db.sort_of(examples.tuples().get(0)[0])];
    let labelled = |rows: Vec<Option<usize>>| {
        rows.into_iter()
            .zip(examples.labels().iter().copied())
            .collect()
    };
    let rows: Vec<_> = examples
        .tuples()
        .iter()
        .map(|tuple| own.row(tuple[0]))
        .collect();
    let mut example_of = vec![NULL; own.elements().len()];
    for (example, row) in (0..).zip(rows.iter().flatten()) {
        example_of[*row] = example;
    }
    let mut all = vec![Reached {
        sort: own,
        rows: labelled(rows),
    }];
    for join in db.schema().joins() {
        let (tables, Some(relation)) = (join.tables(), db.relation(&join.relation(), 2)) else {
            continue;
        };
        for (from, to) in [(0, 1), (1, 0)]
            .into_iter()
            .filter(|&(from, _)| tables[from] == own.name())
        {
            let Some(sort) = db
                .sort(tables[to])
                .filter(|sort| sort.attributes().next().is_some())
            else {
                continue;
            };
            // One scan costs less than the index that a look-up would build.
            let (mut rows, times) = (vec![None; examples.len()], db.clock(relation, from));
            for pair in relation.tuples().iter() {
                let example = own.row(pair[from]).map_or(NULL, |row| example_of[row]) as usize;
                if let Some(first @ None) = rows.get_mut(example) {
                    let is_visible = |_: &usize| {
                        cutoffs
                            .get(example)
                            .is_none_or(|&cutoff| times(pair) < cutoff)
                    };
                    *first = sort.row(pair[to]).filter(is_visible);
                }
            }
            all.push(Reached {
                sort,
                rows: labelled(rows),
            });
        }
    }
    all
}

/// The accuracy of the best rule on this column alone, if that removes nearly all errors.
fn reveals(values: &Values, rows: &[(Option<usize>, u32)], classes: usize) -> Option<f64> {
    let value = |row: usize| match values {
        _ if values.is_null(row) => f64::INFINITY,
        Values::Category { codes, .. } => f64::from(codes[row]),
        _ => values.number(row),
    };
    let mut pairs: Vec<(f64, u32)> = rows
        .iter()
        .map(|&(row, label)| (row.map_or(f64::INFINITY, value), label))
        .collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let groups = || pairs.chunk_by(|a, b| a.0 == b.0);
    let errors_of =
        |counts: &[usize]| counts.iter().sum::<usize>() - counts.iter().max().unwrap_or(&0);
    let mut above = vec![0; classes];
    pairs
        .iter()
        .for_each(|&(_, label)| above[label as usize] += 1);
    let baseline = errors_of(&above);

    let mut errors = baseline;
    if groups().count() * 5 <= pairs.len() {
        let most = |group: &[(f64, u32)]| group.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len).max();
        errors = groups()
            .map(|group| group.len() - most(group).unwrap_or(0))
            .sum();
    }
    if classes == 2 && !matches!(values, Values::Category { .. }) {
        let mut below = [0; 2];
        for group in groups() {
            for &(_, label) in group {
                below[label as usize] += 1;
                above[label as usize] -= 1;
            }
            errors = errors.min(errors_of(&below) + errors_of(&above));
        }
    }
    (baseline >= 5 && errors * 10 <= baseline).then(|| 1.0 - errors as f64 / pairs.len() as f64)
}
