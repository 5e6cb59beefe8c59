//! Products of examples. A conjunctive query is true of a product exactly if it is of each factor.

use hashbrown::HashMap;
use relsep_certificate::{Claim, Fold};
use relsep_core::{BitSet, Budget, Database, Element, Examples, Query, Stop, Structure};
use relsep_cover_game::Board;

/// The most arguments in all facts of a product, which then takes about 500 MiB to work with.
const MAX_ARGUMENTS: usize = 1 << 22;

/// A structure with a tuple in it.
#[derive(Clone)]
pub(crate) struct Product {
    pub(crate) structure: Structure,
    pub(crate) tuple: Vec<Element>,
}

impl Product {
    /// The product of no examples: one element, of which everything holds.
    pub(crate) fn unit(db: &Database, arity: usize) -> Self {
        let loops = db
            .relations()
            .iter()
            .map(|relation| vec![0; relation.arity()]);
        Self {
            structure: Structure::new(1, (0..).zip(loops)),
            tuple: vec![0; arity],
        }
    }

    /// The part of the product with `tuple` in `other` that is connected to its own tuple, and the
    /// pair that each of its elements is. The rest maps to the database whatever the tuple does.
    pub(crate) fn times(
        &self,
        other: &Structure,
        tuple: &[Element],
        budget: &Budget,
    ) -> Result<(Self, Vec<(Element, Element)>), Stop> {
        let (mut numbers, mut pairs) = (HashMap::new(), Vec::new());
        let mut number = |pair: (Element, Element), pairs: &mut Vec<_>| {
            *numbers.entry(pair).or_insert_with(|| {
                pairs.push(pair);
                pairs.len() as Element - 1
            })
        };
        let both = self.tuple.iter().zip(tuple);
        let tuple = both.map(|(&a, &b)| number((a, b), &mut pairs)).collect();
        let (mut facts, mut arguments, mut next) = (Vec::new(), Vec::new(), 0);
        while let Some(&(left, right)) = pairs.get(next) {
            for (fact, position) in self.structure.occurrences(left) {
                let (symbol, own) = self.structure.fact(fact);
                let matches = other.matches(symbol, position, right);
                budget.spend(20 + 40 * (matches.len() * own.len()) as u64)?;
                for theirs in matches.filter(|theirs| theirs.len() == own.len()) {
                    let start = arguments.len();
                    arguments.extend(
                        own.iter()
                            .zip(theirs)
                            .map(|(&a, &b)| number((a, b), &mut pairs)),
                    );
                    // A fact is met once from each position, and kept at the first.
                    match position {
                        0 => facts.push((symbol, start..arguments.len())),
                        _ => arguments.truncate(start),
                    }
                }
                if arguments.len().max(pairs.len()) > MAX_ARGUMENTS {
                    return Err(Stop::Memory);
                }
            }
            next += 1;
        }
        let facts = facts
            .into_iter()
            .map(|(symbol, at)| (symbol, &arguments[at]));
        let structure = Structure::new::<&[Element]>(pairs.len(), facts);
        Ok((Self { structure, tuple }, pairs))
    }

    /// The product with `tuple` in `other`, [reduced](Self::reduced).
    pub(crate) fn with(
        &self,
        other: &Structure,
        tuple: &[Element],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        self.times(other, tuple, budget)?.0.reduced(budget)
    }

    /// Those of the board's tuples in `among` that Duplicator wins on from here.
    pub(crate) fn reached(
        &self,
        board: &Board,
        among: &BitSet,
        budget: &Budget,
    ) -> Result<BitSet, Stop> {
        board.reached(&self.structure, &self.tuple, among, budget)
    }

    /// An equivalent structure: the core, unless that is hard to find.
    pub(crate) fn reduced(&self, budget: &Budget) -> Result<Self, Stop> {
        let kept = self.structure.without_dominated(&self.tuple, budget)?;
        let place = |element: &Element| kept.partition_point(|other| other < element) as Element;
        let (structure, tuple) = (
            self.structure.induced(&kept),
            Vec::from_iter(self.tuple.iter().map(place)),
        );
        let steps = (1 << 24) + 4096 * structure.facts().len() as u64;
        let core = budget.attempt(steps, |budget| structure.core(&tuple, budget))?;
        let (structure, tuple) = core.unwrap_or((structure, tuple));
        Ok(Self { structure, tuple })
    }

    /// The reduced product of these examples, whose facts are `whole`.
    pub(crate) fn of(
        db: &Database,
        whole: &Structure,
        examples: &Examples,
        factors: &[usize],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let tuples = examples.tuples();
        factors
            .iter()
            .try_fold(Self::unit(db, tuples.arity()), |product, &factor| {
                product.with(whole, tuples.get(factor), budget)
            })
    }

    fn map_to(
        &self,
        target: &Structure,
        tuple: &[Element],
        budget: &Budget,
    ) -> Result<Option<Vec<Element>>, Stop> {
        self.structure
            .homomorphism(&self.tuple, target, tuple, budget)
    }
}

/// The evidence that `positives` force `negative` in.
pub(crate) fn forced(
    db: &Database,
    examples: &Examples,
    positives: &[usize],
    negative: usize,
    budget: &Budget,
) -> Result<Claim, Stop> {
    let (whole, tuples) = (Structure::of(db), examples.tuples());
    let (mut product, mut folds) = (Product::unit(db, tuples.arity()), Vec::new());
    for &positive in positives {
        let (full, pairs) = product.times(&whole, tuples.get(positive), budget)?;
        product = full.reduced(budget)?;
        let image = full.map_to(&product.structure, &product.tuple, budget)?;
        let image = image.expect("a structure maps to its core");
        let atoms = product
            .structure
            .facts()
            .map(|(symbol, args)| db.atom(symbol as usize, args));
        folds.push(Fold {
            positive,
            query: Query::new(product.tuple.clone(), atoms.collect()),
            map: pairs
                .into_iter()
                .zip(image)
                .map(|((var, element), to)| (var, element, to))
                .collect(),
        });
    }
    let image = product.map_to(&whole, tuples.get(negative), budget)?;
    Ok(Claim::Forced {
        folds,
        negative,
        image,
    })
}
