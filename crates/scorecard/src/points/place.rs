//! Bins only propose. The cuts of a chosen line are placed on the raw values of all examples.

use std::sync::Arc;

use relsep_core::{BitSet, DAY, Database, Error, Range, Subject, Tuples};

use crate::column::{Cells, Split};
use crate::cuts::{Unit, digits, roundest};
use crate::search::{Line, Selection, Term};
use crate::tuning::FINE_BANDS;

/// What a line's column holds of each example, and the order of those that are quantities.
pub(super) struct Raw {
    values: Vec<f64>,
    order: Vec<u32>,
}

impl Raw {
    /// The examples from each of some evenly spread cuts on.
    pub(super) fn finer(&self) -> Vec<Arc<BitSet>> {
        let spread = self.order.iter().step_by(1 + self.order.len() / FINE_BANDS);
        let mut cuts = Vec::from_iter(spread.skip(1).map(|&row| self.values[row as usize]));
        cuts.dedup();
        let from = |cut| BitSet::from_fn(self.values.len(), |row| self.values[row] >= cut).into();
        cuts.into_iter().map(from).collect()
    }
}

/// The line as prediction sees it on the `tuples`, where the search saw a sample and rounded numbers.
pub(super) fn evaluated(
    line: &Line,
    db: &Database,
    tuples: &Tuples,
) -> Result<(Line, Option<Raw>), Error> {
    if line.is_kept() {
        return Ok((line.clone(), None));
    } else if let Some(column) = line
        .column()
        .filter(|column| matches!(column.cells, Cells::Ordered { .. }))
    {
        let values = column.subject(tuples.arity()).values(db, tuples)?;
        let line = recut(line, &values, &steps(line));
        let mut order = Vec::from_iter(0..values.len() as u32);
        let apart = Vec::from_iter(line.terms.iter().filter(|term| term.is_given()));
        order.retain(|&row| {
            !values[row as usize].is_nan()
                && !apart.iter().any(|term| term.rows.contains(row as usize))
        });
        order.sort_unstable_by(|&a, &b| {
            values[a as usize]
                .total_cmp(&values[b as usize])
                .then(a.cmp(&b))
        });
        return Ok((line, Some(Raw { values, order })));
    }
    let term = |term: &Term| {
        let is_known = term.rows.universe() == tuples.len()
            && term.rule.is_discrete()
            && !db.schema().is_timed();
        let query = match line.column().filter(|_| term.is_given()) {
            _ if is_known => return Ok(term.clone()),
            Some(column) => relsep_core::Line::new(column.subject(tuples.arity()), Vec::new())
                .query(&Range::Missing),
            None => None,
        };
        let rows = query
            .unwrap_or_else(|| term.rule.query(tuples.arity()))
            .evaluate(db, tuples)?;
        Ok(Term {
            rule: term.rule.clone(),
            rows: rows.into(),
        })
    };
    Ok((
        Line::new(
            line.terms.iter().map(term).collect::<Result<_, Error>>()?,
            line.words,
        ),
        None,
    ))
}

fn cuts_of(line: &Line) -> &[f64] {
    line.column().map_or(&[], |column| column.cuts())
}

/// The number at each step of a line.
fn steps(line: &Line) -> Vec<f64> {
    let steps = line.terms.iter().filter_map(Term::step);
    steps
        .map(|step| cuts_of(line)[usize::from(step.0)])
        .collect()
}

/// The same terms on a column that has just the cuts which they need, with these numbers at the steps.
fn recut(line: &Line, values: &[f64], steps: &[f64]) -> Line {
    let (old, old_cuts) = (&line.terms[0].rule.0[0].column, cuts_of(line));
    let edges = |&bin: &u8| {
        old_cuts[usize::from(bin).saturating_sub(2)..old_cuts.len().min(bin.into())].iter()
    };
    let mut cuts = Vec::from_iter(
        steps
            .iter()
            .chain(old.special.iter().flat_map(edges))
            .copied(),
    );
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup();
    let reached = |number: f64| cuts.partition_point(|&cut| cut <= number) as u8;
    let moved = |bin: u8| match bin {
        0 | 1 => bin,
        _ => 1 + reached(old_cuts[usize::from(bin) - 2]),
    };
    let mut numbers = steps.iter().map(|&number| reached(number) - 1);
    let split = |term: &Term| match term.rule.0[0].split {
        Split::Bin(bin) => Split::Bin(moved(bin)),
        Split::Below(_) => Split::Below(numbers.next().unwrap_or(0)),
        _ => Split::AtLeast(numbers.next().unwrap_or(0)),
    };
    let splits = line.terms.iter().map(split).collect();
    let special = old.special.iter().copied().map(moved).collect();
    let slack = match old.subject(1) {
        Subject::Quantity(_, quantity) => Some(quantity.measure),
        _ => None,
    };
    let column = old.recut(values, cuts, special, |cut| {
        slack.as_ref().map_or(0.0, |measure| measure.slack(cut))
    });
    Line::of_splits(&Arc::new(column), splits, line.words)
}

/// Moves each cut of a line to the roundest number that loses at most `allowed` beside the best.
pub(super) fn place<'a>(
    chosen: Selection<'a>,
    at: usize,
    raw: &Raw,
    allowed: f64,
) -> Selection<'a> {
    let (line, model) = (&chosen.lines[at], &chosen.model);
    let Some(Cells::Ordered { unit, .. }) = line.column().map(|column| &column.cells) else {
        return chosen;
    };
    let (old, value) = (steps(line), |row: &u32| raw.values[*row as usize]);
    let rises = Vec::from_iter(line.rises(chosen.weights(at)).map(|rise| rise.1));
    // What the line gives a value, less what it gives the lowest.
    let level = |cuts: &[f64], number: f64| {
        rises[..cuts.partition_point(|&cut| cut <= number)]
            .iter()
            .sum::<f64>()
    };
    let (mut new, support) = (old.clone(), model.support() as usize);
    for step in 0..new.len() {
        let end = |cut: Option<&f64>, or| {
            cut.map_or(or, |&cut| raw.order.partition_point(|row| value(row) < cut))
        };
        let rows = &raw.order[end(new[..step].last(), 0)..end(new.get(step + 1), raw.order.len())];
        let (below, mut cost, mut gaps) = (rises[..step].iter().sum::<f64>(), 0.0, Vec::new());
        for (count, pair) in (1..).zip(rows.windows(2)) {
            let (row, by) = (pair[0] as usize, below - level(&old, value(&pair[0])));
            cost += model.loss_of(row, by) - model.loss_of(row, by + rises[step]);
            let [low, high] = [0, 1].map(|side| value(&pair[side]) as f32);
            gaps.extend(
                (low < high && count.min(rows.len() - count) >= support)
                    .then_some((cost, low, high)),
            );
        }
        let least = gaps.iter().map(|gap| gap.0).fold(f64::MAX, f64::min);
        let is_near = |gap: &(f64, f32, f32)| gap.0 <= least + allowed;
        let runs = gaps
            .chunk_by(|a, b| is_near(a) == is_near(b))
            .filter(|run| is_near(&run[0]));
        let ends = runs.map(|run| {
            (
                run.iter().map(|gap| gap.0).fold(f64::MAX, f64::min),
                run[0].1,
                run[run.len() - 1].2,
            )
        });
        let cuts = ends
            .filter(|run| run.1.is_finite() && run.2.is_finite())
            .map(|(cost, low, high)| (roundest(low, high, *unit), cost));
        let best = cuts.min_by(|a, b| {
            digits(a.0, *unit)
                .cmp(&digits(b.0, *unit))
                .then(a.1.total_cmp(&b.1))
        });
        if let Some((cut, _)) = best {
            // Nobody counts weeks in hours.
            let day = (cut / DAY as f64).round() * DAY as f64;
            let is_between = new[..step].iter().all(|&own| own < day)
                && new[step + 1..].iter().all(|&own| day < own);
            let is_long = *unit == Unit::Duration && cut.abs() >= 7.0 * DAY as f64;
            new[step] = if is_long && is_between && allowed > 0.0 {
                day
            } else {
                cut
            };
        }
    }
    if new == old {
        return chosen;
    }
    let mut lines = chosen.lines.clone();
    lines[at] = recut(line, &raw.values, &new);
    chosen
        .with(lines, chosen.model.weights[1..].iter().copied())
        .in_direction()
}
