//! The linear program that proposes sparse weights: the least total of weights and hinge losses.
//!
//! Only the rows that have been wrong and the sets that have been worth their price are in it.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT};
use relsep_core::{BitSet, Budget, Stop};

use super::Classes;

/// What a unit of hinge loss costs, against about 1 for a unit of weight.
const PENALTY: f64 = 200.0;
const FIRST_ROWS: usize = 256;
const MAX_ROUNDS: usize = 200;
/// The rounds that go on making the weights sparser once all rows are right.
const TIDYING_ROUNDS: usize = 12;
/// The most rows times sets in one program.
const MAX_CELLS: usize = 1 << 22;

pub(super) struct Relaxation<'a> {
    classes: &'a Classes,
    rows: &'a BitSet,
    /// How much the loss on each class counts.
    pub(super) importance: Vec<f64>,
    /// How much the weight of each set counts.
    prices: Vec<f64>,
    active: Vec<usize>,
    /// The sets in the program, with their weights.
    pub(super) weights: Vec<(usize, f64)>,
    /// How far each class is on its own side; 1 is enough.
    pub(super) margins: Vec<f64>,
}

impl<'a> Relaxation<'a> {
    pub(super) fn new(classes: &'a Classes, rows: &'a BitSet) -> Self {
        // With ties in price, an interior point would spread the weight over all the tied sets.
        let price = |(set, &atoms): (usize, &usize)| {
            0.8 + 0.2 * atoms.min(16) as f64 + 0.02 * (set as f64 * 0.618).fract()
        };
        Self {
            classes,
            rows,
            importance: classes.costs.iter().map(|&cost| cost as f64).collect(),
            prices: classes.atoms.iter().enumerate().map(price).collect(),
            active: rows
                .iter()
                .step_by(rows.count().div_ceil(FIRST_ROWS).max(1))
                .collect(),
            weights: Vec::new(),
            margins: vec![0.0; classes.len()],
        }
    }

    /// Generates rows and columns until the optimum is that of the whole program, or near enough.
    pub(super) fn optimise(&mut self, budget: &Budget) -> Result<(), Stop> {
        let mut tidied = 0;
        for round in 0..MAX_ROUNDS {
            let Some(duals) = self.solve(budget)? else {
                break;
            };
            let is_right = self.rows.iter().all(|row| self.margins[row] > 0.5);
            tidied += usize::from(is_right);
            if tidied > TIDYING_ROUNDS && is_right {
                break;
            }
            let has_columns = self.add_columns(&duals, round < MAX_ROUNDS / 2, budget)?;
            if !self.add_rows() && !has_columns {
                break;
            }
        }
        Ok(())
    }

    /// Makes small weights dearer and solves again, which drives some of them to zero.
    pub(super) fn sharpen(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.weights.retain(|(_, weight)| weight.abs() > 1e-6);
        for &(set, weight) in &self.weights {
            self.prices[set] = 2.0 / (0.1 + weight.abs());
        }
        while self.solve(budget)?.is_some() && self.add_rows() {}
        Ok(())
    }

    fn add_rows(&mut self) -> bool {
        let mut outside = self.rows.clone();
        self.active.iter().for_each(|&row| outside.remove(row));
        let mut short: Vec<usize> = outside
            .iter()
            .filter(|&row| self.margins[row] < 0.99)
            .collect();
        short.sort_by(|&a, &b| self.margins[a].total_cmp(&self.margins[b]));
        short.truncate(self.active.len().max(FIRST_ROWS) / 2);
        self.active.extend(&short);
        !short.is_empty()
    }

    fn add_columns(
        &mut self,
        duals: &[f64],
        may_drop: bool,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let signed = self
            .active
            .iter()
            .zip(duals)
            .filter(|(_, dual)| **dual > 1e-6);
        let signed: Vec<(usize, f64)> = signed
            .map(|(&row, dual)| (row, dual * f64::from(self.classes.sign(row))))
            .collect();
        budget.spend((self.prices.len() * (10 + signed.len())) as u64)?;
        let worth = |(set, price): (&BitSet, &f64)| {
            let terms = signed
                .iter()
                .map(|&(row, dual)| f64::from(u8::from(set.contains(row))) * dual);
            terms.sum::<f64>().abs() / price
        };
        let mut worth: Vec<f64> = self
            .classes
            .columns
            .iter()
            .zip(&self.prices)
            .map(worth)
            .collect();
        self.weights
            .retain(|&(set, weight)| !may_drop || worth[set] > 0.8 || weight.abs() > 1e-6);
        self.weights.iter().for_each(|&(set, _)| worth[set] = 0.0);
        let mut wanted: Vec<usize> = (0..worth.len()).filter(|&set| worth[set] > 1.001).collect();
        wanted.sort_by(|&a, &b| worth[b].total_cmp(&worth[a]));
        wanted.truncate(self.weights.len().max(64) / 2);
        self.weights.extend(wanted.iter().map(|&set| (set, 0.0)));
        Ok(!wanted.is_empty())
    }

    /// Solves the program as it stands, and gives the dual of each active row.
    fn solve(&mut self, budget: &Budget) -> Result<Option<Vec<f64>>, Stop> {
        let (rows, sets) = (self.active.len(), self.weights.len());
        if rows == 0 || rows * sets > MAX_CELLS {
            return Ok(None);
        }
        // The variables are the weights, bounds on their sizes, the offset and the losses. The
        // constraints are the margins, the losses' signs, and the two sides of each bound.
        let (mut starts, mut places, mut values, mut objective) =
            (vec![0], Vec::new(), Vec::new(), Vec::new());
        let mut variable = |cost: f64, entries: &mut dyn Iterator<Item = (usize, f64)>| {
            entries.for_each(|(place, value)| {
                places.push(place);
                values.push(value);
            });
            starts.push(places.len());
            objective.push(cost);
        };
        let margins = || {
            self.active
                .iter()
                .enumerate()
                .map(|(at, &row)| (at, -f64::from(self.classes.sign(row))))
        };
        for (at, &(set, _)) in self.weights.iter().enumerate() {
            let inside =
                margins().filter(|&(at, _)| self.classes.columns[set].contains(self.active[at]));
            let bound = 2 * rows + 2 * at;
            variable(0.0, &mut inside.chain([(bound, 1.0), (bound + 1, -1.0)]));
            variable(
                self.prices[set],
                &mut [(bound, -1.0), (bound + 1, -1.0)].into_iter(),
            );
        }
        variable(0.0, &mut margins());
        for (at, &row) in self.active.iter().enumerate() {
            variable(
                PENALTY * self.importance[row],
                &mut [(at, -1.0), (rows + at, -1.0)].into_iter(),
            );
        }
        let (height, width) = (2 * rows + 2 * sets, objective.len());
        let mut limits = vec![0.0; height];
        limits[..rows].fill(-1.0);
        let constraints = CscMatrix::new(height, width, starts, places, values);

        let settings = DefaultSettings {
            verbose: false,
            max_iter: 80,
            ..DefaultSettings::default()
        };
        let quadratic = CscMatrix::zeros((width, width));
        let solver = DefaultSolver::new(
            &quadratic,
            &objective,
            &constraints,
            &limits,
            &[NonnegativeConeT(height)],
            settings,
        );
        let mut solver = solver.expect("the parts of the program have matching sizes");
        let (share, steps) = (
            budget.clone(),
            (rows * (500 + sets * (40 + sets.min(rows) / 4))) as u64,
        );
        solver.set_termination_callback(move |_: &DefaultInfo<f64>| share.spend(steps).is_err());
        solver.solve();
        budget.spend((sets * self.classes.len()) as u64)?;

        let (primal, duals) = (&solver.solution.x, &solver.solution.z[..rows]);
        if !primal.iter().chain(duals).all(|value| value.is_finite()) {
            return Ok(None);
        }
        self.margins.fill(primal[2 * sets]);
        for (at, (set, weight)) in self.weights.iter_mut().enumerate() {
            *weight = primal[2 * at];
            self.classes.columns[*set]
                .iter()
                .for_each(|class| self.margins[class] += *weight);
        }
        (0..self.margins.len())
            .for_each(|class| self.margins[class] *= f64::from(self.classes.sign(class)));
        Ok(Some(duals.to_vec()))
    }
}
