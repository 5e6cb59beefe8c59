//! The cutoffs as a source of columns, and as a reason to drop some.

use std::sync::Arc;

use relsep_core::{Calendar, Database, Time};

use crate::column::{Cells, Column, Source};
use crate::cuts::Unit;

/// The examples that are enough to show whether a column follows the cutoff.
const SAMPLE: usize = 256;
/// The rank correlation with the cutoff from which a column tells little else.
const FOLLOWS: f64 = 0.95;
/// The same for a total of all time that many examples share. It only grows, at its hub's own pace.
const SHARED_FOLLOWS: f64 = 0.5;

/// The parts of the cutoff that the task allows.
pub(super) fn columns(db: &Database, cutoffs: &[Time]) -> Vec<Column> {
    let column = |&part: &Calendar| {
        let parts = cutoffs
            .iter()
            .map(|&cutoff| part.of(cutoff).map_or(f32::NAN, f32::from));
        let cells = Cells::ordered(&parts.collect::<Vec<_>>(), Unit::Count);
        Column::new(&Arc::default(), None, Source::Calendar(part), cells)
    };
    let parts = db.schema().clock.iter().flat_map(|clock| &clock.calendar);
    parts.filter_map(column).collect()
}

/// Finds the columns that merely rise or fall with time, such as the count of all orders so far.
/// They would fit the examples' period and no later one.
#[derive(Default)]
pub(super) struct Drift {
    /// Some examples, each with the rank of its cutoff less the mean rank.
    ranked: Vec<(usize, f64)>,
}

impl Drift {
    pub(super) fn new(cutoffs: &[Time]) -> Self {
        let mut order: Vec<usize> = (0..cutoffs.len()).collect();
        order.sort_by_key(|&row| cutoffs[row]);
        let sample: Vec<usize> = order
            .into_iter()
            .step_by(1 + cutoffs.len() / SAMPLE)
            .collect();
        let mut ranked = Vec::new();
        for tied in sample.chunk_by(|&a, &b| cutoffs[a] == cutoffs[b]) {
            let rank = ranked.len() as f64 + (tied.len() as f64 - sample.len() as f64) / 2.0;
            ranked.extend(tied.iter().map(|&row| (row, rank)));
        }
        Self { ranked }
    }

    pub(super) fn is_in(&self, column: &Column) -> bool {
        let Cells::Ordered { bins, .. } = &column.cells else {
            return false;
        };
        // Bins are quantiles, and so ranks already.
        let [mut sum, mut squares, mut products, mut spread] = [0.0; 4];
        for &(row, rank) in &self.ranked {
            let bin = f64::from(bins[row]);
            (sum, squares) = (sum + bin, squares + bin * bin);
            (products, spread) = (products + bin * rank, spread + rank * rank);
        }
        let variance = squares - sum * sum / self.ranked.len() as f64;
        let is_total =
            matches!(column.source, Source::Count(_) | Source::Sum(_)) && column.window.is_none();
        let least = if is_total && column.path.dated.is_some_and(|at| at > 0) {
            SHARED_FOLLOWS
        } else {
            FOLLOWS
        };
        products * products > least * least * variance * spread && variance > 0.0
    }
}
