//! Ratios and differences of the measures that follow the gradient, where a reader can say what they mean.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::column::{Cells, Column, Source};
use crate::cuts::Unit;
use crate::metrics::mean;

/// The pairs that have been made.
#[derive(Default)]
pub(super) struct Ratios(HashSet<[u64; 2]>);

impl Ratios {
    /// New pairs of a `leading` column with another of those, or with itself over another window.
    pub(super) fn new_pairs(
        &mut self,
        leading: &[&Arc<Column>],
        all: &[Arc<Column>],
    ) -> Vec<Column> {
        let mut found = Vec::new();
        for &lead in leading {
            let windows = all.iter().filter(|other| is_trend(lead, other));
            for other in windows.chain(
                leading
                    .iter()
                    .copied()
                    .filter(|other| is_beside_own(lead, other)),
            ) {
                let mut key = [lead.fingerprint, other.fingerprint];
                key.sort_unstable();
                if key[0] != key[1] && self.0.insert(key) {
                    found.extend(pair(lead, other));
                }
            }
        }
        found
    }
}

/// Whether the two measure the same, one of them in a window.
fn is_trend(a: &Column, b: &Column) -> bool {
    let same = match (&a.source, &b.source) {
        (Source::Count(a), Source::Count(b)) => a == b,
        (Source::Sum(a), Source::Sum(b)) | (Source::Mean(a), Source::Mean(b)) => a == b,
        _ => false,
    };
    same && a.window != b.window && a.path == b.path && b.values.is_some()
}

/// Whether one is a number of the example's own, and the other is in some unit too.
fn is_beside_own(a: &Column, b: &Column) -> bool {
    let is_own = |column: &Column| matches!(column.source, Source::Value(..));
    let has_unit = |column: &Column| !matches!(column.source, Source::Count(_));
    a.path.var == b.path.var && (is_own(a) || is_own(b)) && has_unit(a) && has_unit(b)
}

fn pair(a: &Arc<Column>, b: &Arc<Column>) -> Vec<Column> {
    let (Some(first), Some(second)) = (&a.values, &b.values) else {
        return Vec::new();
    };
    let sample = first
        .iter()
        .zip(second.iter())
        .step_by((first.len() / 256) | 1);
    let sample = Vec::from_iter(
        sample
            .map(|(&x, &y)| [x, y].map(f64::from))
            .filter(|pair| (pair[0] + pair[1]).is_finite()),
    );
    let over = |of: &dyn Fn(&[f64; 2]) -> f64| mean(sample.iter().map(of)).unwrap_or(0.0);
    let centres = [0, 1].map(|side| over(&|pair| pair[side]));
    let spread = |of: &dyn Fn(f64, f64) -> f64| {
        over(&|pair| of(pair[0] - centres[0], pair[1] - centres[1]).powi(2))
    };
    // The recent goes above the long, and else the smaller above the larger.
    let is_turned = match is_trend(a, b) {
        true => a.window.unwrap_or(i64::MAX) > b.window.unwrap_or(i64::MAX),
        false => centres[0] > centres[1],
    };
    let [(above, x), (below, y)] = if is_turned {
        [(b, second), (a, first)]
    } else {
        [(a, first), (b, second)]
    };
    let is_level = is_trend(a, b) && matches!(a.source, Source::Mean(_));
    // Numbers in one unit lie closer to each other than to their own means.
    let is_alike = !is_trend(a, b)
        && over(&|pair| (pair[0] - pair[1]).powi(2)) < spread(&|x, _| x).min(spread(&|_, y| y));
    let has_sign = sample.iter().flatten().any(|&value| value < 0.0);
    let column = |source: fn([Arc<Column>; 2]) -> Source, of: fn(f32, f32) -> f32| {
        let values = Vec::from_iter(x.iter().zip(y.iter()).map(|(&x, &y)| of(x, y)));
        let path = Arc::new(crate::column::Path {
            var: a.path.var,
            ..Default::default()
        });
        Column::new(
            &path,
            None,
            source([above.clone(), below.clone()]),
            Cells::ordered(&values, Unit::Plain),
        )
    };
    let difference = (is_level || is_alike).then(|| column(Source::Difference, |x, y| x - y));
    let ratio = (!is_level && !has_sign).then(|| {
        column(
            Source::Ratio,
            |x, y| if y == 0.0 { f32::NAN } else { x / y },
        )
    });
    difference.into_iter().chain(ratio).flatten().collect()
}
