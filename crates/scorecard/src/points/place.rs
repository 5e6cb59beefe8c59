//! Bins only propose. The cuts of a chosen line are placed on the raw values of all examples.

use std::sync::Arc;

use relsep_core::{BitSet, DAY, Database, Error, Range, Subject, Tuples};

use crate::column::{Cells, Split};
use crate::cuts::{self, Unit, digits, roundest};
use crate::objective::Regression;
use crate::search::{Line, Selection, Term};
use crate::tuning::FINE_BANDS;

/// What a line's column holds of each example, with the order of the quantities that count.
pub(super) struct Raw {
    values: Vec<f64>,
    /// Each once, rising.
    distinct: Vec<f32>,
    /// The number of examples below each of those, and then that of all.
    below: Vec<usize>,
    /// For each example its place among those, or else their number.
    ranks: Vec<u32>,
}

impl Raw {
    fn new(values: Vec<f64>, counted: &BitSet) -> Self {
        // As integers that are ordered as the numbers are, with the row beside each.
        let key = |row: usize| {
            let bits = (values[row] as f32 + 0.0).to_bits() as i32;
            i64::from(bits ^ ((bits >> 31) as u32 >> 1) as i32) << 32 | row as i64
        };
        let rows = counted.iter().filter(|&row| !values[row].is_nan());
        let mut order = Vec::from_iter(rows.map(key));
        order.sort_unstable();
        let (mut distinct, mut below) = (Vec::new(), vec![0]);
        let mut ranks = vec![u32::MAX; values.len()];
        for same in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            let rows = same.iter().map(|&key| key as u32 as usize);
            rows.for_each(|row| ranks[row] = distinct.len() as u32);
            distinct.push(values[same[0] as u32 as usize] as f32);
            below.push(below[below.len() - 1] + same.len());
        }
        (ranks.iter_mut()).for_each(|rank| *rank = (distinct.len() as u32).min(*rank));
        Self {
            values,
            distinct,
            below,
            ranks,
        }
    }

    /// The examples from each of some evenly spread cuts on.
    pub(super) fn finer(&self) -> Vec<Arc<BitSet>> {
        let all = self.below[self.distinct.len()];
        let spread = (0..all).step_by(1 + all / FINE_BANDS).skip(1);
        let rank = |place: usize| self.below.partition_point(|&below| below <= place) - 1;
        let mut cuts = Vec::from_iter(spread.map(|place| self.distinct[rank(place)]));
        cuts.dedup();
        let values = Vec::from_iter(self.values.iter().map(|&value| value as f32));
        let bins = cuts::bins(
            &values,
            &Vec::from_iter(cuts.iter().copied().map(f64::from)),
        );
        let from = |cut: usize| BitSet::from_bytes(&bins, cut as u8 + 2..=u8::MAX).into();
        (0..cuts.len()).map(from).collect()
    }

    /// The number of distinct values below a cut.
    fn rank(&self, cut: f64) -> usize {
        self.distinct.partition_point(|&value| value < cut as f32)
    }

    /// For each distinct value, how much more its examples would lose in the band above their own,
    /// and in that below. The line `rises` so much at its `steps`.
    fn losses(&self, model: &Regression, steps: &[f64], rises: &[f64]) -> Vec<[f64; 2]> {
        let mut shifts = vec![[0.0; 2]; self.distinct.len() + 1];
        let ends = steps.iter().map(|&cut| self.rank(cut));
        let mut start = 0;
        for (band, end) in ends.chain([self.distinct.len()]).enumerate() {
            let rise = |step: usize| rises.get(step).map_or(0.0, |&rise| rise as f32);
            shifts[start..end].fill([rise(band), -rise(band.wrapping_sub(1))]);
            start = end;
        }
        let now = model.losses(std::iter::repeat(0.0));
        let ranks = || self.ranks.iter().map(|&rank| rank as usize);
        let [up, down] = [0, 1].map(|side| model.losses(ranks().map(|rank| shifts[rank][side])));
        let mut sums = vec![[0.0; 2]; shifts.len()];
        for (row, (rank, count)) in ranks().zip(model.counts()).enumerate() {
            sums[rank][0] += f64::from(count * (up[row] - now[row]));
            sums[rank][1] += f64::from(count * (down[row] - now[row]));
        }
        sums
    }
}

/// Whether the best cuts of a line may well lie between those of its bins.
pub(super) fn is_coarse(line: &Line) -> bool {
    let cells = line.column().map(|column| &column.cells);
    matches!(cells, Some(Cells::Ordered { unit, .. }) if *unit != Unit::Count)
}

/// The line as prediction sees it on the `tuples`, where the search saw a sample and rounded numbers.
pub(super) fn evaluated(
    line: &Line,
    db: &Database,
    tuples: &Tuples,
    train: &BitSet,
) -> Result<(Line, Option<Raw>), Error> {
    if line.is_kept() {
        return Ok((line.clone(), None));
    } else if let Some(column) = line
        .column()
        .filter(|column| matches!(column.cells, Cells::Ordered { .. }))
    {
        let values = column.subject(tuples.arity()).values(db, tuples)?;
        let line = recut(line, &values, &steps(line));
        let mut counted = train.clone();
        let apart = line.terms.iter().filter(|term| term.is_given());
        apart.for_each(|term| counted.subtract(&term.rows));
        return Ok((line, Some(Raw::new(values, &counted))));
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
    let old = steps(line);
    let rises = Vec::from_iter(line.rises(chosen.weights(at)).map(|rise| rise.1));
    let losses = raw.losses(model, &old, &rises);
    let (mut new, support) = (old.clone(), model.support() as usize);
    for step in 0..new.len() {
        let first = (step.checked_sub(1)).map_or(0, |last| raw.rank(old[last].max(new[last])));
        let end = (old.get(step + 1)).map_or(raw.distinct.len(), |&next| raw.rank(next));
        let (own, mut cost, mut gaps) = (raw.rank(old[step]), 0.0, Vec::new());
        for (rank, [up, down]) in (first + 1..end).map(|rank| (rank, losses[rank - 1])) {
            cost += if rank <= own { -up } else { down };
            let [before, at, after] = [first, rank, end].map(|rank| raw.below[rank]);
            if (at - before).min(after - at) >= support {
                gaps.push((cost, raw.distinct[rank - 1], raw.distinct[rank]));
            }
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
