//! What the scores of the other classes take away from those of one.

use std::sync::Arc;

/// Past this a score's odds would leave no digits for the other classes.
const LARGEST: f32 = 25.0;

/// The odds of each class, with their running total, so that a sweep is linear in the classes.
pub(crate) struct Softmax {
    odds: Vec<Vec<f32>>,
    totals: Vec<f64>,
}

impl Softmax {
    /// There is none for a lone scorecard.
    pub(crate) fn new<'a>(scores: impl ExactSizeIterator<Item = &'a [f32]>) -> Option<Self> {
        let odds = (scores.len() > 1).then(|| Vec::from_iter(scores.map(odds)))?;
        let total = |row: usize| odds.iter().map(|own| f64::from(own[row])).sum();
        let totals = (0..odds[0].len()).map(total).collect();
        Some(Self { odds, totals })
    }

    /// For each row, the log of the summed odds of all other classes.
    pub(crate) fn offsets(&self, class: usize) -> Arc<[f32]> {
        let others = |(total, &own): (&f64, &f32)| (total - f64::from(own)).max(total * 1e-12);
        let rows = self.totals.iter().zip(&self.odds[class]);
        rows.map(|row| (others(row) as f32).ln()).collect()
    }

    /// Notes the new `scores` of a class.
    pub(crate) fn set(&mut self, class: usize, scores: &[f32]) {
        let old = std::mem::replace(&mut self.odds[class], odds(scores));
        for ((total, &new), old) in self.totals.iter_mut().zip(&self.odds[class]).zip(old) {
            *total = (*total - f64::from(old)).max(0.0) + f64::from(new);
        }
    }
}

fn odds(scores: &[f32]) -> Vec<f32> {
    let odds = |score: &f32| score.clamp(-LARGEST, LARGEST).exp();
    scores.iter().map(odds).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_totals_agree_with_adding_afresh() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut draw = || Vec::from_iter((0..50).map(|_| 16.0 * (rng.f32() - 0.5)));
        let mut scores = [(); 4].map(|()| draw());
        let mut softmax = Softmax::new(scores.iter().map(Vec::as_slice)).unwrap();
        for class in (0..4).cycle().take(40) {
            for (row, offset) in softmax.offsets(class).iter().enumerate() {
                let others = (0..4).filter(|&other| other != class);
                let odds: f32 = others.map(|other| scores[other][row].exp()).sum();
                assert!((odds.ln() - offset).abs() < 1e-4);
            }
            scores[class] = draw();
            softmax.set(class, &scores[class]);
        }
    }
}
