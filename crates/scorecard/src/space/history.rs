//! Measures of an example's own few rows: the latest values, the first time, and distinct values.

use std::sync::Arc;

use relsep_core::Time;

use super::attributes::{Dates, Numbers, age};
use super::node::Node;
use super::route::Route;
use crate::column::{Cells, Column, Source};
use crate::cuts::Unit;

/// Prediction lists these rows for each example, so the average one may have no more.
const MOST_ROWS: usize = 300;
/// A mean is over the rows of so many latest times.
const LATEST: [usize; 3] = [1, 3, 10];

/// The columns of a route from the examples to the rows of `end`.
pub(super) fn columns(route: &Route, end: &Node, cutoffs: &[Time]) -> Vec<Column> {
    let (path, rows) = (&route.path, || 0..route.len());
    let total: usize = rows().map(|row| route.of(row).len()).sum();
    if path.cycle.is_some() || path.steps.len() > 3 || total > MOST_ROWS * route.len() {
        return Vec::new();
    }
    let mut columns = Vec::new();
    if let Some(dates) = end
        .dates
        .as_ref()
        .filter(|_| path.dated.map(|at| at + 1) == Some(path.steps.len()))
    {
        let first = |row: usize| {
            route
                .of(row)
                .first()
                .map(|&first| age(dates.times[first as usize] as f64, cutoffs[row]))
        };
        let ages = Vec::from_iter(rows().map(|row| first(row).unwrap_or(f32::NAN)));
        let source = Source::Tenure(dates.column.into());
        columns.extend(Column::new(
            path,
            None,
            source,
            Cells::ordered(&ages, dates.unit),
        ));
        for numbers in end
            .numbers
            .iter()
            .filter(|numbers| numbers.path.steps.is_empty())
        {
            for (times, means) in LATEST.into_iter().zip(latest(route, numbers, dates)) {
                let column = Column::new(
                    path,
                    None,
                    Source::Last(numbers.name.into(), times),
                    Cells::ordered(&means, Unit::Plain),
                );
                columns.extend(column.map(|column| column.keeping(|| means)));
            }
        }
    }
    for column in end
        .columns
        .iter()
        .filter(|column| column.path.steps.is_empty())
    {
        if let (Source::Value(_, name), Cells::Category { codes, names }) =
            (&column.source, &column.cells)
            && names.len() > 2
        {
            let mut seen = vec![usize::MAX; names.len() + 1];
            let count = |row: usize| {
                seen[0] = row;
                let codes = route
                    .of(row)
                    .iter()
                    .map(|&target| codes[target as usize] as usize);
                codes
                    .filter(|&code| std::mem::replace(&mut seen[code], row) != row)
                    .count() as f32
            };
            let cells = Cells::ordered(&Vec::from_iter(rows().map(count)), Unit::Count);
            columns.extend(Column::new(
                &Arc::clone(path),
                None,
                Source::Distinct(name.clone()),
                cells,
            ));
        }
    }
    columns
}

/// For each of [`LATEST`], each example's mean of the values at so many latest times.
fn latest(route: &Route, numbers: &Numbers, dates: &Dates) -> [Vec<f32>; LATEST.len()] {
    let mut means = LATEST.map(|_| vec![f32::NAN; route.len()]);
    for row in 0..route.len() {
        let (mut sum, mut count, mut times, mut last) = (0f64, 0f64, 0, None);
        for &target in route.of(row).iter().rev() {
            let (value, time) = (numbers.of(target as usize), dates.times[target as usize]);
            if value.is_finite() {
                times += usize::from(last.replace(time) != Some(time));
                if times > LATEST[LATEST.len() - 1] {
                    break;
                }
                (sum, count) = (sum + f64::from(value), count + 1.0);
                let open = means.iter_mut().zip(LATEST).filter(|it| times <= it.1);
                open.for_each(|(means, _)| means[row] = (sum / count) as f32);
            }
        }
    }
    means
}
