//! The fewest errors for each bound on atoms and on features.
//!
//! The sets of each size are listed once, for all their cells. A classifier counts for every cell
//! that allows as much, and a lower bound for every cell that allows no more. Open cells take turns
//! with growing shares of work, so that one hard proof does not keep the others waiting.

use relsep_core::{Budget, Database, Error, Examples, Language, Stop};
use relsep_qbe::Selectable;

use crate::family::choose_for_each;
use crate::progress::Progress;
use crate::{Answer, Bounds, Goal, Question};

/// The work for each cell in its first turn: some hundredths of a second.
const FIRST_SHARE: u64 = 1 << 25;

/// The fewest errors of the linear classifiers within two bounds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    /// The class of the features.
    pub language: Language,
    /// The most features, if they are bounded.
    pub dimension: Option<usize>,
    /// The bounds on the errors, the best classifier, and the evidence for both.
    pub answer: Answer,
}

/// A row for each number of atoms up to that of `question`'s language, which must be `cq:M` or
/// `cq:M:P`. It has a cell for each number of features up to `question`'s, and one for any number.
///
/// `listener` gets the bounds of each row in turn, as soon as they will not change.
pub fn frontier(
    db: &Database,
    examples: &Examples,
    question: &Question,
    listener: &mut dyn FnMut(Language, &[Bounds]),
    budget: &Budget,
) -> Result<Vec<Vec<Cell>>, Error> {
    question.language.check(db, examples)?;
    let Language::CqAtoms { atoms, occurrences } = question.language else {
        return Err(Error::Examples(format!(
            "a frontier needs a bound on atoms, as in cq:4, and {} has none",
            question.language
        )));
    };
    let columns = || {
        (1..=question.dimension.unwrap_or(0))
            .map(Some)
            .chain([None])
    };
    let row = |atoms| {
        Vec::from_iter(columns().map(|dimension| Question {
            language: Language::CqAtoms { atoms, occurrences },
            goal: Goal::FewestErrors,
            errors: 0,
            dimension,
            ..question.clone()
        }))
    };
    let questions = Vec::from_iter((1..=atoms).map(row));
    let start = |row| Vec::from_iter(<[_]>::iter(row).map(|it| Progress::new(db, examples, it)));
    let mut grid = Grid {
        rows: questions.iter().map(|row| start(row)).collect(),
        sets: Vec::new(),
        told: 0,
        listener,
    };
    let stop = grid.fill(budget).err();
    grid.share_bounds();
    grid.tell(true);
    let cell = |progress: Progress<'_>| {
        Ok(Cell {
            language: progress.question.language,
            dimension: progress.question.dimension,
            answer: progress.finish(stop, budget)?,
        })
    };
    let rows = grid.rows.into_iter();
    rows.map(|row| row.into_iter().map(cell).collect())
        .collect()
}

struct Grid<'a, 'l> {
    rows: Vec<Vec<Progress<'a>>>,
    /// Those of the first rows. A row that is settled needs its own no longer.
    sets: Vec<Option<Selectable>>,
    /// The rows that the listener has had.
    told: usize,
    listener: &'l mut dyn FnMut(Language, &[Bounds]),
}

impl Grid<'_, '_> {
    fn is_settled(&self, row: usize) -> bool {
        self.rows[row].iter().all(Progress::is_settled)
    }

    fn fill(&mut self, budget: &Budget) -> Result<(), Stop> {
        let (mut share, mut listable) = (FIRST_SHARE, self.rows.len());
        while (0..listable).any(|row| !self.is_settled(row)) {
            for row in 0..listable {
                budget.report(relsep_core::Progress::Atoms(row + 1, self.rows.len()));
                if row == self.sets.len() {
                    match self.list(share.saturating_mul(8), budget)? {
                        Ok(()) => {}
                        Err(stop) => {
                            listable = if stop == Stop::Memory { row } else { listable };
                            break;
                        }
                    }
                }
                if let Some(sets) = self.sets[row].take().filter(|_| !self.is_settled(row)) {
                    let outcome = choose_for_each(&mut self.rows[row], &sets, share, budget);
                    self.sets[row] = Some(sets);
                    self.share_bounds();
                    self.tell(false);
                    outcome?;
                }
            }
            // What a whole budget does not settle has run out of memory.
            share = share.checked_mul(4).ok_or(Stop::Memory)?;
        }
        (listable == self.rows.len())
            .then_some(())
            .ok_or(Stop::Memory)
    }

    /// Lists the sets of the next row if it needs them, or else says why they are not listed yet.
    fn list(&mut self, share: u64, budget: &Budget) -> Result<Result<(), Stop>, Stop> {
        let (row, mut cause) = (self.sets.len(), Stop::Work);
        if self.is_settled(row) {
            self.sets.push(None);
            return Ok(Ok(()));
        }
        let (db, examples, language) = {
            let cell = &self.rows[row][0];
            (cell.db, cell.examples, cell.question.language)
        };
        let sets = budget.attempt(share, |budget| {
            Selectable::all(db, examples.tuples(), language, budget).inspect_err(|it| cause = *it)
        })?;
        Ok(sets.map(|sets| self.sets.push(Some(sets))).ok_or(cause))
    }

    fn share_bounds(&mut self) {
        let (rows, columns) = (self.rows.len(), self.rows[0].len());
        let cells = || (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)));
        for (row, column) in cells() {
            for (from, other) in
                (row.saturating_sub(1)..=row).flat_map(|r| (0..columns).map(move |c| (r, c)))
            {
                let best = &self.rows[from][other].best;
                if self.rows[row][column].wants(best.misclassified.len(), best.dimension) {
                    self.rows[row][column].best = best.clone();
                }
            }
        }
        for (row, column) in cells().rev() {
            for (from, other) in [(row + 1, column), (row, column + 1)] {
                let Some(larger) = self.rows.get(from).and_then(|cells| cells.get(other)) else {
                    continue;
                };
                let forced = |it: &Progress<'_>| it.forced.as_ref().map_or(0, |it| it.errors);
                let is_stronger = forced(larger) > forced(&self.rows[row][column]);
                let (least, stronger) = (
                    larger.least_errors,
                    is_stronger.then(|| larger.forced.clone()),
                );
                let own = &mut self.rows[row][column];
                own.least_errors = own.least_errors.max(least);
                own.forced = stronger.unwrap_or(own.forced.take());
            }
        }
    }

    /// Gives the listener the next rows that are settled, or at the end all.
    fn tell(&mut self, is_over: bool) {
        while self.told < self.rows.len() && (is_over || self.is_settled(self.told)) {
            let cells = &self.rows[self.told];
            let bounds = Vec::from_iter(cells.iter().map(Progress::error_bounds));
            (self.listener)(cells[0].question.language, &bounds);
            self.told += 1;
        }
    }
}
