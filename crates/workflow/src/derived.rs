//! The columns from which a program may have made the labels, as scikit-learn's `y` often is.

use std::collections::BTreeMap;

use relsep_core::{Examples, Values};
use relsep_io::Dataset;

/// The examples that must bear a pattern out, beyond those that any column would fit by chance.
const EVIDENCE: usize = 10;

/// The entities' columns, as `TABLE.COLUMN`, that have the labels' `name` or that decide them.
pub(crate) fn origins(data: &Dataset, examples: &Examples, name: Option<&str>) -> Vec<String> {
    let (db, schema) = (data.database(), data.database().schema());
    let entity = schema.entities.first();
    let Some((table, sort)) = entity.and_then(|it| schema.table(it).zip(db.sort(it))) else {
        return Vec::new();
    };
    let labels = examples.amounts().map_or_else(
        || examples.labels().iter().map(|&it| it.into()).collect(),
        Vec::from,
    );
    let rows = examples.tuples().iter().map(|tuple| sort.row(tuple[0]));
    let rows = Vec::from_iter(rows.zip(labels).filter_map(|(row, it)| Some((row?, it))));
    let is_origin = |values: &Values| {
        let value = |row: usize| match values {
            _ if values.is_null(row) => f64::NEG_INFINITY,
            Values::Category { codes, .. } => codes[row].into(),
            _ => values.number(row) + 0.0,
        };
        let pairs = rows.iter().map(|&(row, label)| (value(row), label + 0.0));
        decides(pairs.collect(), !matches!(values, Values::Category { .. }))
    };
    let open = table.columns.iter().filter(|column| !column.hidden);
    open.filter(|it| Some(&*it.name) == name || sort.values(&it.name).is_some_and(is_origin))
        .map(|column| format!("{}.{}", table.name, column.name))
        .collect()
}

/// Whether each label follows from its value, by a lookup or by the order of the values.
fn decides(mut pairs: Vec<(f64, f64)>, is_ordered: bool) -> bool {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let steps = || pairs.iter().zip(pairs.iter().skip(1));
    if steps().any(|(a, b)| a.0 == b.0 && a.1 != b.1) {
        return false;
    }
    let mut sizes = BTreeMap::<u64, usize>::new();
    for (_, label) in &pairs {
        *sizes.entry(label.to_bits()).or_default() += 1;
    }
    let Some((&usual, &most)) = sizes.iter().max_by_key(|it| it.1) else {
        return false;
    };
    // A column of values that never recur fits any labels, and nearly any fits the usual label.
    let repeats = || steps().filter(|(a, b)| a.0 == b.0);
    let unusual = repeats().filter(|(a, _)| a.1.to_bits() != usual).count();
    let is_lookup = repeats().count() >= EVIDENCE && 2 * unusual >= (pairs.len() - most).max(2);
    let known = || steps().filter(|(a, _)| a.0 > f64::NEG_INFINITY);
    let is_monotone = known().all(|(a, b)| a.1 <= b.1) || known().all(|(a, b)| a.1 >= b.1);
    let is_borne_out = known().count() >= EVIDENCE && pairs.len() - most > 1;
    is_lookup || (is_ordered && is_monotone && is_borne_out)
}

#[cfg(test)]
mod tests {
    use super::decides;

    fn check(is_ordered: bool, pair: impl Fn(u32) -> (u32, u32)) -> bool {
        let pairs = (0..60).map(pair).map(|(a, b)| (a.into(), b.into()));
        decides(pairs.collect(), is_ordered)
    }

    #[test]
    fn a_recoding_a_cut_and_a_rescaling_decide() {
        assert!(check(false, |i| (i % 3, u32::from(i % 3 == 1))));
        assert!(check(true, |i| (i, u32::from(i < 20))));
        assert!(check(true, |i| (i, i * i)));
    }

    #[test]
    fn a_name_a_constant_and_a_good_predictor_do_not() {
        assert!(!check(false, |i| (i, i % 2)));
        assert!(!check(true, |i| (i, i % 2)));
        assert!(!check(true, |_| (1, 1)));
        assert!(!check(true, |i| (i % 2, u32::from(i % 2 == 1 && i != 7))));
    }
}
