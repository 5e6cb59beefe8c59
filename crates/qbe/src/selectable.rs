//! The sets of examples that one conjunctive query can select.
//!
//! Without a bound on atoms they are the closed sets of the product construction: the closure of a
//! set is whatever Duplicator wins on from the product of its members.

use hashbrown::HashSet;
use relsep_core::{
    BitSet, Budget, Database, Examples, Feature, Language, Query, Stop, Structure, Tuples, Weight,
};
use relsep_cover_game::{Board, Game, ImplicitClassifier, Separator, Unwritten};
use relsep_cq_enum::Extensions;

use crate::answer::classifier;
use crate::by_size::{is_narrow, options};
use crate::product::Product;
use crate::smallest;

/// The most bytes held in closed sets and their products.
const MAX_BYTES: usize = 512 << 20;

/// Distinct non-empty sets of tuples, each of which a query of one language selects.
/// Set 0 is all tuples.
pub struct Selectable(Source);

enum Source {
    Small(Box<Extensions>),
    Closed(Box<Closed>),
}

struct Closed {
    db: Database,
    language: Language,
    game: Game,
    board: Board,
    sets: Vec<(BitSet, Product)>,
}

impl Selectable {
    /// The sets of the queries of a conjunctive `language` that have at most `atoms` atoms.
    ///
    /// # Panics
    /// If a tuple has an element that the database lacks, or `atoms` is above 64.
    pub fn small(
        db: &Database,
        tuples: &Tuples,
        language: Language,
        atoms: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let is_narrow = |query: &Query| is_narrow(query, language, budget);
        let mut options = options(language, atoms);
        if matches!(language, Language::Ghw(_)) {
            options.admit = Some(&is_narrow);
        }
        let sets = Extensions::new(db, tuples, &options, budget)?;
        Ok(Self(Source::Small(Box::new(sets))))
    }

    /// The sets of all queries of `language`. There can be exponentially many.
    ///
    /// # Panics
    /// If the language is not conjunctive, or a tuple has an element that the database lacks.
    pub fn all(
        db: &Database,
        tuples: &Tuples,
        language: Language,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        if let Language::CqAtoms { atoms, .. } = language {
            return Self::small(db, tuples, language, atoms, budget);
        }
        let game = Game::of(language).filter(|_| language.is_conjunctive());
        let game = game.expect("a conjunctive language");
        let board = Board::new(db, tuples, game, budget)?;
        let sets = closed_sets(db, tuples, &board, budget)?;
        Ok(Self(Source::Closed(Box::new(Closed {
            db: db.clone(),
            language,
            game,
            board,
            sets,
        }))))
    }

    /// The number of sets.
    #[expect(clippy::len_without_is_empty, reason = "there is always set 0")]
    pub fn len(&self) -> usize {
        match &self.0 {
            Source::Small(sets) => sets.len(),
            Source::Closed(closed) => closed.sets.len(),
        }
    }

    /// The indices of the tuples in set `index`.
    pub fn set(&self, index: usize) -> &BitSet {
        match &self.0 {
            Source::Small(sets) => sets.set(index),
            Source::Closed(closed) => &closed.sets[index].0,
        }
    }

    /// A number of atoms that is enough for set `index` in `cq`. For small queries it is the fewest.
    pub fn atoms(&self, index: usize) -> usize {
        match &self.0 {
            Source::Small(sets) => sets.atoms(index),
            Source::Closed(closed) => closed.sets[index].1.structure.facts().len(),
        }
    }

    /// The classifier that gives these weights to these sets. `examples` must label the tuples.
    /// If the queries cannot be written down within the budget, it is implicit.
    pub fn classifier(
        &self,
        examples: &Examples,
        weights: &[(usize, Weight)],
        threshold: Weight,
        budget: &Budget,
    ) -> Separator {
        let closed = match &self.0 {
            Source::Small(sets) => {
                let feature = |(index, weight): &(usize, Weight)| {
                    Feature::new(sets.query(*index), weight.clone())
                };
                return classifier(examples, weights.iter().map(feature).collect(), threshold);
            }
            Source::Closed(closed) => closed,
        };
        let written = weights.iter().map(|(index, weight)| {
            let query = closed.query(examples.tuples(), *index, budget)?;
            Ok(Feature::new(query, weight.clone()))
        });
        let reason: Unwritten = match written.collect() {
            Ok(features) => return classifier(examples, features, threshold),
            Err(reason) => reason,
        };
        let features = weights.iter().map(|(index, weight)| {
            let Product { structure, tuple } = closed.sets[*index].1.clone();
            (weight.clone(), vec![(structure, tuple)])
        });
        let (classes, features) = (examples.classes().to_vec(), features.collect());
        let implicit =
            ImplicitClassifier::new(&closed.db, closed.game, classes, features, threshold);
        Separator::Implicit(implicit.instead(reason))
    }
}

impl Closed {
    fn query(&self, tuples: &Tuples, index: usize, budget: &Budget) -> Result<Query, Unwritten> {
        let (set, product) = &self.sets[index];
        let known = self.board.distinguish(
            &product.structure,
            &product.tuple,
            &set.clone().complement(),
            budget,
        )?;
        let examples = Examples::binary(tuples.clone(), |i| set.contains(i));
        let fewer = known.size().saturating_sub(1);
        let smaller = budget.attempt(1 << 23, |budget| {
            smallest(&self.db, &examples, self.language, fewer, budget)
        });
        Ok(smaller.ok().flatten().flatten().unwrap_or(known))
    }
}

/// Breadth first, so that each set is made from the fewest factors.
fn closed_sets(
    db: &Database,
    tuples: &Tuples,
    board: &Board,
    budget: &Budget,
) -> Result<Vec<(BitSet, Product)>, Stop> {
    let (whole, preorder) = (Structure::of(db), board.preorder(budget)?);
    let all = BitSet::full(tuples.len());
    let nothing = Structure::new::<&[u32]>(tuples.arity(), []);
    let mut sets = vec![(
        all.clone(),
        Product {
            structure: nothing,
            tuple: (0..tuples.arity() as u32).collect(),
        },
    )];
    let mut bytes = 0;
    let mut claim = |product: Option<&Product>| {
        bytes += 64 + tuples.len() / 4 + product.map_or(0, |it| 64 * it.structure.facts().len());
        if bytes > MAX_BYTES {
            Err(Stop::Memory)
        } else {
            Ok(())
        }
    };
    let mut classes = HashSet::new();
    let unit = Product::unit(db, tuples.arity());
    for (leader, &class) in preorder
        .classes()
        .iter()
        .enumerate()
        .filter(|(_, class)| classes.insert(**class))
    {
        let above = preorder.above(class as usize);
        let set = BitSet::from_fn(tuples.len(), |i| {
            above.contains(preorder.classes()[i] as usize)
        });
        if set != all {
            let product = unit.with(&whole, tuples.get(leader), budget)?;
            claim(Some(&product))?;
            sets.push((set, product));
        }
    }
    let principal = 1..sets.len();
    let mut seen: HashSet<BitSet> = sets.iter().map(|(set, _)| set.clone()).collect();
    let mut next = 1;
    while next < sets.len() {
        for factor in principal.clone() {
            let mut least = sets[next].0.clone();
            least.union_with(&sets[factor].0);
            budget.spend(40 + tuples.len() as u64 / 16)?;
            if !seen.insert(least.clone()) {
                continue;
            }
            // Closed sets are closed under intersection, so those known bound the closure.
            budget.spend(sets.len() as u64 * (4 + tuples.len() as u64 / 256))?;
            let mut doubtful = least.clone().complement();
            sets.iter()
                .filter(|(set, _)| least.is_subset(set))
                .for_each(|(set, _)| doubtful.intersect_with(set));
            let other = &sets[factor].1;
            let (product, _) = sets[next].1.times(&other.structure, &other.tuple, budget)?;
            let mut closure = product.reached(board, &doubtful, budget)?;
            closure.union_with(&least);
            claim(None)?;
            if closure == least || seen.insert(closure.clone()) {
                let product = product.reduced(budget)?;
                claim(Some(&product))?;
                sets.push((closure, product));
            }
        }
        next += 1;
    }
    Ok(sets)
}
