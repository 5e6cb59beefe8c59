//! Separability in exact arithmetic.
//!
//! By Farkas' lemma, rows are inseparable exactly if some non-negative multipliers with sum 1 make
//! the positives and the negatives balance on every set. This is phase one of the revised simplex
//! method for those multipliers, without fractions. An equation is added only for a set that the
//! multipliers so far do not balance. If there are no multipliers, the dual prices are the weights.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{CheckedAdd, CheckedMul, CheckedSub, Signed, ToPrimitive};
use relsep_core::{BitSet, Budget, Stop};

use super::classes::Balance;
use super::rule::round;
use super::{Classes, Rule};

pub(crate) enum Outcome {
    Separable(Rule),
    Balanced(Balance),
}

/// The most equations. The inverse of the basis has the square of that in long integers.
const MAX_EQUATIONS: usize = 1400;

/// Decides whether some weights get all of `rows` right.
pub(crate) fn decide(classes: &Classes, rows: &BitSet, budget: &Budget) -> Result<Outcome, Stop> {
    let outcome = match Simplex::<i128>::new(classes, rows, 6).solve(budget) {
        Err(Halt::Overflow) => Simplex::<BigInt>::new(classes, rows, 200).solve(budget),
        outcome => outcome,
    };
    match outcome {
        Ok(outcome) => Ok(outcome),
        Err(Halt::Stopped(stop)) => Err(stop),
        Err(Halt::Overflow) => unreachable!("long integers do not overflow"),
    }
}

/// The same rule with smaller weights, if rounding finds some.
pub(super) fn simplified(
    rule: Rule,
    classes: &Classes,
    rows: &BitSet,
    budget: &Budget,
) -> Result<Rule, Stop> {
    let real = |(column, points): &(usize, BigInt)| (*column, points.to_f64().unwrap_or(0.0));
    let direction: Vec<_> = rule.weights.iter().map(real).collect();
    Ok(round(classes, rows, &direction, budget)?.unwrap_or(rule))
}

trait Whole: Integer + Signed + CheckedAdd + CheckedSub + CheckedMul + Clone + Into<BigInt> {}

impl Whole for i128 {}

impl Whole for BigInt {}

enum Halt {
    Overflow,
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

fn add<T: Whole>(sum: &T, term: &T, sign: i8) -> Result<T, Halt> {
    let result = match sign {
        0 => Some(sum.clone()),
        1 => sum.checked_add(term),
        _ => sum.checked_sub(term),
    };
    result.ok_or(Halt::Overflow)
}

/// a·b − c·d.
fn cross<T: Whole>(a: &T, b: &T, c: &T, d: &T) -> Result<T, Halt> {
    let products = a.checked_mul(b).zip(c.checked_mul(d));
    products
        .and_then(|(ab, cd)| ab.checked_sub(&cd))
        .ok_or(Halt::Overflow)
}

/// Equation 0 makes the multipliers sum to 1, and equation 1 balances the labels. The right-hand
/// side is the first unit vector, so column 0 of the inverse holds the values of the basis.
struct Simplex<'a, T> {
    classes: &'a Classes,
    rows: &'a BitSet,
    /// For each further equation, its set and the sign that it is taken with.
    sets: Vec<(usize, i8)>,
    /// The class of each basic variable, or `None` for an artificial one.
    basis: Vec<Option<usize>>,
    /// The inverse of the basis and the dual prices, times `determinant`.
    inverse: Vec<Vec<T>>,
    prices: Vec<T>,
    determinant: T,
    /// The steps that one operation on numbers counts as.
    cost: u64,
}

impl<'a, T: Whole> Simplex<'a, T> {
    fn new(classes: &'a Classes, rows: &'a BitSet, cost: u64) -> Self {
        Self {
            classes,
            rows,
            sets: Vec::new(),
            basis: vec![None; 2],
            inverse: vec![vec![T::one(), T::zero()], vec![T::zero(), T::one()]],
            prices: vec![T::one(); 2],
            determinant: T::one(),
            cost,
        }
    }

    fn solve(mut self, budget: &Budget) -> Result<Outcome, Halt> {
        loop {
            // Price 0 is the objective: the sum of the artificial variables.
            while self.prices[0].is_positive() {
                let size = self.basis.len();
                budget
                    .spend(100 + self.cost * (size * (3 * size + self.classes.len() / 4)) as u64)?;
                match self.entering()? {
                    Some(class) => self.pivot(class)?,
                    None => return Ok(Outcome::Separable(self.rule())),
                }
            }
            match self.unbalanced(budget)? {
                Some(_) if self.basis.len() >= MAX_EQUATIONS => return Err(Stop::Memory.into()),
                Some((set, sign)) => self.require(set, sign)?,
                None => return Ok(Outcome::Balanced(self.balance())),
            }
        }
    }

    /// The coefficient of a class in the equation for `set`.
    fn coefficient(&self, class: usize, (set, sign): (usize, i8)) -> i8 {
        i8::from(self.classes.columns[set].contains(class)) * sign * self.classes.sign(class)
    }

    /// The row that the weights so far get most wrong.
    fn entering(&self) -> Result<Option<usize>, Halt> {
        let mut scores = vec![self.prices[1].clone(); self.classes.len()];
        for (&(set, sign), price) in self
            .sets
            .iter()
            .zip(&self.prices[2..])
            .filter(|(_, price)| !price.is_zero())
        {
            for class in self.classes.columns[set].iter() {
                scores[class] = add(&scores[class], price, sign)?;
            }
        }
        let mut best = (T::zero(), None);
        for class in self.rows.iter() {
            let gain = add(&self.prices[0], &scores[class], self.classes.sign(class))?;
            if gain > best.0 {
                best = (gain, Some(class));
            }
        }
        Ok(best.1)
    }

    fn pivot(&mut self, class: usize) -> Result<(), Halt> {
        let further = self.sets.iter().map(|&set| self.coefficient(class, set));
        let column: Vec<i8> = [1, self.classes.sign(class)]
            .into_iter()
            .chain(further)
            .collect();
        let dot = |row: &Vec<T>| {
            row.iter()
                .zip(&column)
                .try_fold(T::zero(), |sum, (term, &sign)| add(&sum, term, sign))
        };
        let steps: Vec<T> = self
            .inverse
            .iter()
            .chain([&self.prices])
            .map(dot)
            .collect::<Result<_, _>>()?;

        // Nearly every step is degenerate. The lexicographic rule keeps them from cycling.
        let mut leaving: Option<usize> = None;
        for row in (0..self.basis.len()).filter(|&row| steps[row].is_positive()) {
            let other = *leaving.get_or_insert(row);
            for (own, theirs) in self.inverse[row]
                .iter()
                .zip(&self.inverse[other])
                .filter(|_| row != other)
            {
                let difference = cross(own, &steps[other], theirs, &steps[row])?;
                if !difference.is_zero() {
                    leaving = Some(if difference.is_negative() { row } else { other });
                    break;
                }
            }
        }
        let leaving = leaving.expect("the sum of the artificial variables is bounded below");

        let (pivot_row, pivot) = (self.inverse[leaving].clone(), &steps[leaving]);
        let rows = self
            .inverse
            .iter_mut()
            .chain([&mut self.prices])
            .zip(&steps)
            .enumerate();
        for (_, (row, step)) in rows.filter(|(at, _)| *at != leaving) {
            for (entry, theirs) in row.iter_mut().zip(&pivot_row) {
                if !entry.is_zero() || !theirs.is_zero() {
                    *entry = cross(entry, pivot, step, theirs)? / self.determinant.clone();
                }
            }
        }
        self.determinant = pivot.clone();
        self.basis[leaving] = Some(class);
        Ok(())
    }

    fn multipliers(&self) -> impl Iterator<Item = (usize, &T)> {
        let values = self.basis.iter().zip(&self.inverse);
        values.filter_map(|(class, row)| {
            Some(((*class)?, &row[0])).filter(|(_, value)| value.is_positive())
        })
    }

    /// A set that the multipliers do not balance, with the sign that makes its sum negative.
    fn unbalanced(&self, budget: &Budget) -> Result<Option<(usize, i8)>, Halt> {
        /// The best among this many sets is good enough, and the first sets have the fewest atoms.
        const BATCH: usize = 1024;
        let multipliers: Vec<_> = self.multipliers().collect();
        let mut best = (T::zero(), None);
        for set in 0..self.classes.columns.len() {
            if set % BATCH == 0 && best.1.is_some() {
                break;
            }
            if set % 32 == 0 {
                budget.spend(16 * self.cost * multipliers.len() as u64)?;
            }
            let mut sum = T::zero();
            for &(class, value) in multipliers
                .iter()
                .filter(|(class, _)| self.classes.columns[set].contains(*class))
            {
                sum = add(&sum, value, self.classes.sign(class))?;
            }
            if sum.abs() > best.0 {
                best = (
                    sum.abs(),
                    Some((set, if sum.is_positive() { -1 } else { 1 })),
                );
            }
        }
        Ok(best.1)
    }

    /// Adds an equation, with an artificial variable that takes up what is missing.
    fn require(&mut self, set: usize, sign: i8) -> Result<(), Halt> {
        let mut new = vec![T::zero(); self.basis.len()];
        for (class, row) in self.basis.iter().zip(&self.inverse) {
            let coefficient = class.map_or(0, |class| self.coefficient(class, (set, sign)));
            for (entry, term) in new.iter_mut().zip(row) {
                *entry = add(entry, term, -coefficient)?;
            }
        }
        self.inverse.iter_mut().for_each(|row| row.push(T::zero()));
        new.push(self.determinant.clone());
        self.prices.push(T::zero());
        for (price, term) in self.prices.iter_mut().zip(&new) {
            *price = add(price, term, 1)?;
        }
        self.inverse.push(new);
        self.basis.push(None);
        self.sets.push((set, sign));
        Ok(())
    }

    fn rule(&self) -> Rule {
        let price = |at: usize| -> BigInt { self.prices[at].clone().into() };
        let weights = self
            .sets
            .iter()
            .enumerate()
            .map(|(at, &(set, sign))| (set, price(2 + at) * -sign));
        Rule {
            weights: weights
                .filter(|(_, points)| *points != BigInt::ZERO)
                .collect(),
            threshold: price(1),
        }
    }

    fn balance(&self) -> Balance {
        let divisor = self
            .multipliers()
            .fold(T::zero(), |divisor, (_, value)| divisor.gcd(value));
        let reduced =
            |(class, value): (usize, &T)| (class, (value.clone() / divisor.clone()).into());
        let mut balance: Balance = self.multipliers().map(reduced).collect();
        balance.sort();
        balance
    }
}
