//! The search for a fitting query in order of size.
//!
//! It enumerates against a sample of the examples. A query that fits the sample is tried on all of
//! them, and some that it gets wrong join the sample. If none fits the sample, none fits at all.

use relsep_core::{
    BitSet, Budget, Database, Examples, Language, Progress, Query, Stop, Tuples, Var,
};
use relsep_cover_game::decompose;
use relsep_cq_enum::{Extensions, Options, Queries};

const FIRST_POSITIVES: usize = 32;
const FIRST_NEGATIVES: usize = 96;

/// A search that can be taken up again after its budget has run out.
pub(crate) struct BySize<'a> {
    pub(crate) db: &'a Database,
    pub(crate) examples: &'a Examples,
    pub(crate) language: Language,
    positives: BitSet,
    /// The variable at each position. Positions that are equal in every positive share one, which
    /// loses no positive and costs no atom.
    head: Vec<Var>,
    pub(crate) sample: Vec<usize>,
    /// No query with fewer atoms fits the sample.
    pub(crate) atoms: usize,
}

impl<'a> BySize<'a> {
    pub(crate) fn new(db: &'a Database, examples: &'a Examples, language: Language) -> Self {
        let (positives, tuples) = (examples.positives(), examples.tuples());
        let may_merge = !matches!(language, Language::CqAtoms { .. });
        let mut head: Vec<Var> = Vec::new();
        for at in 0..tuples.arity() {
            let is_equal = |&before: &usize| {
                may_merge
                    && positives
                        .iter()
                        .all(|i| tuples.get(i)[before] == tuples.get(i)[at])
            };
            let fresh = head.iter().max().map_or(0, |last| last + 1);
            head.push((0..at).find(is_equal).map_or(fresh, |before| head[before]));
        }
        let mut search = Self {
            db,
            examples,
            language,
            positives,
            head,
            sample: Vec::new(),
            atoms: 0,
        };
        let negatives = BitSet::from_fn(tuples.len(), |i| {
            !search.positives.contains(i) && search.fits_head(i)
        });
        search.sample = spread(&search.positives, FIRST_POSITIVES);
        let wanted = if search.positives.is_empty() {
            usize::MAX
        } else {
            FIRST_NEGATIVES
        };
        search.sample.extend(spread(&negatives, wanted));
        search
    }

    fn first_position(&self, var: Var) -> Option<usize> {
        self.head.iter().position(|&other| other == var)
    }

    fn fits_head(&self, example: usize) -> bool {
        let tuple = self.examples.tuples().get(example);
        let agrees = |(&var, &element): (&Var, _)| {
            self.first_position(var).map(|at| tuple[at]) == Some(element)
        };
        self.head.iter().zip(tuple).all(agrees)
    }

    /// These examples, with one position for each variable of the head.
    fn projected(&self, examples: &[usize]) -> Tuples {
        let positions: Vec<usize> = (0..).map_while(|var| self.first_position(var)).collect();
        let tuples = examples.iter().map(|&i| self.examples.tuples().get(i));
        let elements = tuples.flat_map(|tuple| positions.iter().map(move |&at| tuple[at]));
        Tuples::new(positions.len(), elements.collect())
    }

    /// A smallest query that fits all examples, unless it has more than `most` atoms.
    pub(crate) fn advance(&mut self, most: usize, budget: &Budget) -> Result<Option<Query>, Stop> {
        while self.atoms <= most.min(Language::MAX_PARAMETER) {
            budget.report(Progress::Atoms(self.atoms, most.min(self.atoms + 2)));
            let _step = tracing::debug_span!("try", atoms = self.atoms).entered();
            let Some(query) = self.fit(&self.sample, self.atoms, budget)? else {
                self.atoms += 1;
                continue;
            };
            let selected = select(self.db, &query, self.examples.tuples(), budget)?;
            let is_wrong = |i: usize| selected.contains(i) != self.positives.contains(i);
            let wrong = BitSet::from_fn(self.examples.len(), is_wrong);
            if wrong.is_empty() {
                return Ok(Some(query));
            }
            self.sample
                .extend(spread(&wrong, self.sample.len().div_ceil(2)));
        }
        Ok(None)
    }

    fn required(&self, sample: &[usize]) -> BitSet {
        BitSet::from_fn(sample.len(), |at| self.positives.contains(sample[at]))
    }

    /// A smallest query with at most `atoms` atoms that fits `sample`.
    fn fit(&self, sample: &[usize], atoms: usize, budget: &Budget) -> Result<Option<Query>, Stop> {
        let (tuples, required) = (self.projected(sample), self.required(sample));
        let is_narrow = |query: &Query| is_narrow(query, self.language, budget);
        let mut options = options(self.language, atoms);
        let headed = |query: Query| Query::new(self.head.clone(), query.atoms);
        // Extensions leave out the empty set, so a query for it is sought by its syntax.
        if required.is_empty() {
            for query in Queries::new(self.db, tuples.arity(), &options, budget) {
                let query = query?;
                if select(self.db, &query, &tuples, budget)?.is_empty() && is_narrow(&query)? {
                    return Ok(Some(headed(query)));
                }
            }
            return Ok(None);
        }
        options.required = Some(&required);
        loop {
            let sets = Extensions::new(self.db, &tuples, &options, budget)?;
            let Some(index) = (0..sets.len()).find(|&i| *sets.set(i) == required) else {
                return Ok(None);
            };
            let query = sets.query(index);
            if options.admit.is_some() || is_narrow(&query)? {
                return Ok(Some(headed(query)));
            }
            // The test of width switches other pruning off, so it is the second resort.
            options.admit = Some(&is_narrow);
        }
    }

    /// Drops examples from the sample while no query with at most `atoms` atoms fits it. The
    /// sample is such a one whenever this ends.
    pub(crate) fn shrink(&mut self, atoms: usize, budget: &Budget) -> Result<(), Stop> {
        let required = self.required(&self.sample);
        if !required.is_empty() {
            let mut options = options(self.language, atoms);
            options.required = Some(&required);
            let sets = Extensions::new(self.db, &self.projected(&self.sample), &options, budget)?;
            let mut forced = required.clone().complement();
            (0..sets.len()).for_each(|i| forced.intersect_with(sets.set(i)));
            if let Some(negative) = forced.iter().next() {
                self.sample = required
                    .iter()
                    .chain([negative])
                    .map(|at| self.sample[at])
                    .collect();
            }
        }
        let mut chunk = self.sample.len();
        while chunk > 1 {
            chunk = chunk.div_ceil(2);
            let mut end = self.sample.len();
            while end > 0 {
                let start = end.saturating_sub(chunk);
                let rest = [&self.sample[..start], &self.sample[end..]].concat();
                let keeps_a_positive =
                    self.positives.is_empty() || !self.required(&rest).is_empty();
                if keeps_a_positive && self.fit(&rest, atoms, budget)?.is_none() {
                    self.sample = rest;
                }
                end = start;
            }
        }
        Ok(())
    }
}

/// The queries of `language` with at most `atoms` atoms, whatever their width.
pub(crate) fn options<'a>(language: Language, atoms: usize) -> Options<'a> {
    let mut options = Options::new(atoms);
    if let Language::CqAtoms { occurrences, .. } = language {
        options.occurrences = occurrences;
    }
    options.memory = 512 << 20;
    options
}

pub(crate) fn is_narrow(query: &Query, language: Language, budget: &Budget) -> Result<bool, Stop> {
    match language {
        Language::Ghw(k) => Ok(decompose(query, k, budget)?.is_some()),
        _ => Ok(true),
    }
}

fn select(db: &Database, query: &Query, tuples: &Tuples, budget: &Budget) -> Result<BitSet, Stop> {
    budget.spend(1000 + 20 * (tuples.len() * (1 + query.size())) as u64)?;
    Ok(query
        .evaluate(db, tuples)
        .expect("the query is over the relations of the database"))
}

/// At most `count` members, evenly spaced.
fn spread(set: &BitSet, count: usize) -> Vec<usize> {
    set.iter()
        .step_by(set.count().div_ceil(count.max(1)).max(1))
        .collect()
}
