//! The tests that can be made of the variables of a table, each with the rows that pass it.

use std::collections::BTreeMap;

use relsep_core::{Comparison, Element, NULL, Test};

use super::clause::{Literal, Slot, Var};
use super::rows::Rows;
use super::table::{Counts, Table};
use super::world::World;

/// The most constants of one variable that are tried: those of the first positive examples.
const CONSTANTS: usize = 32;
/// The most variables that one is compared with: the latest before it. All pairs would cost the
/// square of a predicate's arguments.
const PARTNERS: usize = 32;

pub(super) struct Trial {
    pub(super) literal: Literal,
    pub(super) vars: [Var; 2],
    pub(super) rows: Rows,
}

pub(super) struct Trials {
    pub(super) all: Vec<Trial>,
    /// The numbers of each variable that may be compared, in the order of those.
    pub(super) numbers: Vec<(Var, Vec<f64>)>,
}

impl Trials {
    /// The tests of each of `vars`, which rise: alone, and against the other variables but the `hidden` one.
    pub(super) fn new(
        world: &World<'_>,
        table: &Table<'_>,
        vars: &[Var],
        hidden: Option<Var>,
    ) -> Self {
        let others = (0..table.columns.len()).filter(|&var| Some(var) != hidden);
        let is_tested = |var: &Var| vars.binary_search(var).is_ok();
        let is_wanted = |var: &Var| world.may_negate || is_tested(var);
        let ordered = others
            .clone()
            .filter(|&var| world.has_values && table.origins[var].role.is_ordered());
        let numbers = |var: Var| {
            let number = |&it: &Element| {
                if it == NULL {
                    f64::NAN
                } else {
                    world.db.number(it)
                }
            };
            (var, table.columns[var].iter().map(number).collect())
        };
        let mut trials = Self {
            all: Vec::new(),
            numbers: ordered.filter(is_wanted).map(numbers).collect(),
        };
        for &var in vars {
            trials.add_marks(world, table, var);
            if world.has_values && table.origins[var].role.is_named() {
                trials.add_constants(world, table, var);
            }
            let earlier = others
                .clone()
                .filter(|other| *other < var || !is_tested(other));
            let partners =
                Vec::from_iter(
                    earlier
                        .rev()
                        .take(if world.may_negate { PARTNERS } else { 0 }),
                );
            for other in partners.into_iter().rev() {
                trials.add_comparisons(table, other, var);
            }
        }
        trials.numbers.retain(|it| is_tested(&it.0));
        trials
    }

    fn add(&mut self, table: &Table<'_>, literal: Literal, vars: [Var; 2], mut rows: Rows) {
        (rows.0.iter_mut().zip(&table.whole.0)).for_each(|(own, whole)| *own &= whole);
        if rows != table.whole && rows.first().is_some() {
            self.all.push(Trial {
                literal,
                vars,
                rows,
            });
        }
    }

    fn add_marks(&mut self, world: &World<'_>, table: &Table<'_>, var: Var) {
        let mut marked = BTreeMap::new();
        for (row, &element) in table.columns[var]
            .iter()
            .enumerate()
            .filter(|it| *it.1 != NULL)
        {
            for &mark in world.marks(element) {
                let rows = marked
                    .entry(mark as usize)
                    .or_insert_with(|| Rows::none(table.len));
                rows.insert(row);
            }
        }
        for (mark, rows) in marked {
            // A relation that only stands for one constant reads worse than that constant.
            if world.relation(mark).tuples().len() == 1 && table.origins[var].role.is_named() {
                continue;
            }
            let lacking = table.whole.less(&rows);
            self.add(table, Literal::Holds(mark, vec![var]), [var; 2], rows);
            if world.may_negate {
                let literal = Literal::Lacks(mark, vec![Slot::Var(var)]);
                self.add(table, literal, [var; 2], lacking);
            }
        }
    }

    fn add_constants(&mut self, world: &World<'_>, table: &Table<'_>, var: Var) {
        let (column, mut constants) = (&table.columns[var], Vec::new());
        let mut left = table.whole.clone();
        while let Some(row) = left.first().filter(|_| constants.len() < CONSTANTS) {
            let element = column[row];
            let rows = Rows::comparing(column, column, |own, _| own == element);
            left = left.less(&rows);
            constants.push((element, rows));
        }
        let are_many = constants.len() > 2;
        for (element, rows) in constants {
            if world.may_negate && are_many {
                let others = table.whole.less(&rows);
                self.add(table, Literal::IsNot(var, element), [var; 2], others);
            }
            self.add(table, Literal::Is(var, element), [var; 2], rows);
        }
    }

    fn add_comparisons(&mut self, table: &Table<'_>, a: Var, b: Var) {
        let (first, second) = (table.origins[a], table.origins[b]);
        if first.joins(second) {
            let different = table.whole.less(&table.equal(a, b));
            let literal = Literal::Compare(Comparison::Different, a, b);
            self.add(table, literal, [a, b], different);
        }
        let numbers = |var: Var| {
            Some(&self.numbers[self.numbers.binary_search_by_key(&var, |it| it.0).ok()?].1)
        };
        // An income and an expense compare, but a coordinate and a count do not.
        let are_alike = first.joins(second) || !(first.role.is_named() || second.role.is_named());
        let Some((left, right)) = numbers(a).zip(numbers(b)).filter(|_| are_alike) else {
            return;
        };
        let less = Rows::comparing(left, right, |a, b| a < b);
        let more = Rows::comparing(left, right, |a, b| a > b);
        let known = Rows::comparing(left, right, |a, b| !(a + b).is_nan());
        for (low, high, strictly, opposite) in [(a, b, &less, &more), (b, a, &more, &less)] {
            let literal = |how| Literal::Compare(how, low, high);
            self.add(table, literal(Comparison::Less), [a, b], strictly.clone());
            self.add(
                table,
                literal(Comparison::AtMost),
                [a, b],
                known.less(opposite),
            );
        }
    }
}

/// The bound on `numbers`, from below if it `is_lower`, whose examples among `rows` score best.
pub(super) fn best_cut(
    table: &Table<'_>,
    (var, numbers): &(Var, Vec<f64>),
    (rows, is_lower): (&Rows, bool),
    score: impl Fn(Counts) -> f64,
) -> Option<(Literal, Counts)> {
    let sign = if is_lower { 1.0 } else { -1.0 };
    let (mut extremes, mut extreme) = (Vec::new(), f64::NAN);
    for (row, &number) in numbers.iter().enumerate() {
        if rows.contains(row) {
            extreme = extreme.max(sign * number);
        }
        if table.ends.contains(row) && !extreme.is_nan() {
            let side = usize::from(!table.positive_ends.contains(row));
            extremes.push((std::mem::replace(&mut extreme, f64::NAN), side));
        }
    }
    extremes.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut counts, mut best) = ([0; 2], None::<(f64, Counts, [f64; 2])>);
    for pair in extremes.windows(2) {
        counts[pair[0].1] += 1;
        if pair[0].0 > pair[1].0 && counts[0] > 0 && best.is_none_or(|it| score(counts) > it.0) {
            best = Some((score(counts), counts, [sign * pair[0].0, sign * pair[1].0]));
        }
    }
    best.map(|(_, counts, [inside, outside])| match is_lower {
        true => (
            Literal::AtLeast(*var, Test::cut_between(outside, inside)),
            counts,
        ),
        false => (
            Literal::Below(*var, Test::cut_between(inside, outside)),
            counts,
        ),
    })
}
