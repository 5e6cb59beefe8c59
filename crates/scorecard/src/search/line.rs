//! A line as the search holds it: yes/no terms that come and go together.

use std::mem::discriminant;
use std::sync::Arc;

use relsep_core::BitSet;

use super::profile::Profile;
use crate::column::{Cells, Column, Literal, Rule, Source, Split, mix};
use crate::tuning::{
    AKIN, AND_WORDS, ATOM_CHARGE, BAND_CHARGE, BAND_WORDS, LINE_WORDS, SLIVER, TURN_CHARGE, TWINS,
};

/// One rule, or else tests on one column. Each test on a number is a step between two bands.
#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) terms: Arc<[Term]>,
    /// Its description length.
    pub(crate) charge: f64,
    /// The length of its name.
    pub(crate) words: usize,
    /// Equal for lines that split the examples alike.
    pub(crate) fingerprint: u64,
    profile: Arc<Profile>,
}

#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) rule: Rule,
    pub(crate) rows: Arc<BitSet>,
}

impl Term {
    /// The cut that it steps over, and 1 or -1 as its weight is a step up or down.
    pub(crate) fn step(&self) -> Option<(u8, f64)> {
        match &self.rule.0[..] {
            [
                Literal {
                    split: Split::AtLeast(cut),
                    ..
                },
            ] => Some((*cut, 1.0)),
            [
                Literal {
                    split: Split::Below(cut),
                    ..
                },
            ] => Some((*cut, -1.0)),
            _ => None,
        }
    }

    /// Whether it sets apart the nulls or a code, which it does whatever that gains.
    pub(crate) fn is_given(&self) -> bool {
        matches!(
            &self.rule.0[..],
            [Literal {
                split: Split::Bin(_),
                ..
            }]
        )
    }
}

impl Line {
    pub(crate) fn of_rule(rule: Rule, len: usize, words: usize) -> Self {
        let rows = rule.rows(len).into();
        Self::new(vec![Term { rule, rows }], words)
    }

    /// The steps must be in the order of their cuts.
    pub(crate) fn of_splits(column: &Arc<Column>, splits: Vec<Split>, words: usize) -> Self {
        let term = |split| {
            let test = Literal::new(column, split);
            let rows = test.rows().into();
            Term {
                rule: Rule(vec![test]),
                rows,
            }
        };
        Self::new(splits.into_iter().map(term).collect(), words)
    }

    pub(crate) fn new(terms: Vec<Term>, words: usize) -> Self {
        let (first, len) = (&terms[0], terms[0].rows.universe());
        let column = graded(&terms);
        let profile = match column.map(|column| &column.cells) {
            Some(Cells::Ordered { bins, .. }) => Profile::new(len, |row| bins[row]),
            _ => Profile::new(len, |row| first.rows.contains(row).into()),
        };
        // The column is paid for once, and then each band.
        let shared = column.map_or(0.0, |column| column.charge);
        let chosen = terms.iter().filter(|term| !term.is_given());
        let bands = chosen.map(|term| term.rule.charge() - shared + BAND_CHARGE);
        let split = |term: &Term| term.rows.words().iter().copied().fold(0, mix);
        Self {
            charge: (shared - BAND_CHARGE + bands.sum::<f64>()).max(ATOM_CHARGE),
            fingerprint: terms.iter().map(split).fold(0, u64::wrapping_add),
            profile: profile.into(),
            terms: terms.into(),
            words,
        }
    }

    /// Whether the user has given it with its bands, so that only its points can change.
    pub(crate) fn is_kept(&self) -> bool {
        self.column().is_some_and(
            |column| matches!(&column.source, Source::Given(_, bins) if !bins.is_empty()),
        )
    }

    /// The column that it cuts into bands, unless it is a rule.
    pub(crate) fn column(&self) -> Option<&Arc<Column>> {
        graded(&self.terms)
    }

    pub(crate) fn atoms(&self) -> usize {
        self.terms[0].rule.atoms()
    }

    /// The effort of reading it, in words.
    pub(crate) fn length(&self) -> f64 {
        let listed = |term: &Term| match &term.rule.0[..] {
            [
                Literal {
                    split: Split::In(codes),
                    ..
                },
            ] => codes.len(),
            _ => 0,
        };
        let words = self.words + self.terms.iter().map(listed).sum::<usize>();
        let joined = self.terms[0].rule.0.len() - 1;
        words as f64 + LINE_WORDS + BAND_WORDS * self.terms.len() as f64 + AND_WORDS * joined as f64
    }

    /// The most bands that can have points.
    pub(crate) fn features(&self) -> usize {
        self.terms.len()
    }

    /// The number of its terms before that of the nulls, if it has that and no codes. These must
    /// pay by themselves, as there are plainer ways to ask whether there is a value.
    pub(super) fn beside_nulls(&self) -> Option<usize> {
        let has_nulls = self.column()?.special.is_empty() && self.terms.last()?.is_given();
        has_nulls.then(|| self.terms.len() - 1)
    }

    /// Without one term, unless no other is left.
    pub(crate) fn without(&self, term: usize) -> Option<Self> {
        let mut terms = self.terms.to_vec();
        terms.remove(term);
        (!terms.is_empty()).then(|| Self::new(terms, self.words))
    }

    /// The steps next to a step that leave only a sliver of the examples between the two.
    pub(super) fn close_to(&self, term: usize) -> impl Iterator<Item = usize> {
        let own = &self.terms[term];
        let is_close = move |other: &Term| {
            let sides = other.step().zip(own.step());
            let between = other.rows.count().abs_diff(own.rows.count());
            sides.is_some_and(|(a, b)| a.1 == b.1)
                && (between as f64) < SLIVER * own.rows.universe() as f64
        };
        [term.wrapping_sub(1), term + 1]
            .into_iter()
            .filter(move |&at| self.terms.get(at).is_some_and(is_close))
    }

    /// The rise of the score at each step, given the weight of each term.
    pub(crate) fn rises<'a>(
        &'a self,
        weights: &'a [f64],
    ) -> impl Iterator<Item = (usize, f64)> + Clone {
        let steps = self.terms.iter().zip(weights).enumerate();
        steps.filter_map(|(at, (term, weight))| Some((at, term.step()?.1 * weight)))
    }

    /// What it is charged for not rising or falling steadily.
    pub(crate) fn turns(&self, weights: &[f64]) -> f64 {
        turns(self.rises(weights).map(|rise| rise.1))
    }

    /// Whether a reader would take the two for the same.
    pub(crate) fn is_twin(&self, other: &Self) -> bool {
        let is_same = (self.column().zip(other.column())).is_some_and(|(a, b)| a.is_same(b));
        is_same || self.profile.correlation(&other.profile) > TWINS
    }

    /// Whether a reader would ask why both are there: one tests the other's measure, or they are one
    /// measure of the same rows with other filters or windows, and mostly agree.
    pub(super) fn is_akin(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|line| &line.terms[0].rule.0);
        let is_shared = own
            .iter()
            .any(|a| others.iter().any(|b| a.column.is_same(&b.column)));
        let is_alike = self.column().zip(other.column()).is_some_and(|(a, b)| {
            a.path == b.path
                && discriminant(&a.source) == discriminant(&b.source)
                && a.source.column() == b.source.column()
        });
        is_shared || is_alike && self.profile.correlation(&other.profile) > AKIN
    }
}

/// The charge for each change of direction among some rises.
pub(crate) fn turns(rises: impl Iterator<Item = f64> + Clone) -> f64 {
    let pairs = rises.clone().zip(rises.skip(1));
    TURN_CHARGE * pairs.filter(|(a, b)| a * b < 0.0).count() as f64
}

fn graded(terms: &[Term]) -> Option<&Arc<Column>> {
    match &terms[0].rule.0[..] {
        [test] if test.column.has_bands() => Some(&test.column),
        _ => None,
    }
}
