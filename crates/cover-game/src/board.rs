//! One game on many tuples of one database.

use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Element, Stop, Structure, Tuples};

use crate::challenger::Challenger;
use crate::numbering::{Numbering, groups, numbered, set_of};
use crate::parts::{Pointed, places, split};
use crate::walks::{Signature, Walks};
use crate::{Game, first_order};

/// Tuples of a database, indexed for a [`Game`]. A structure given to it must number its symbols as
/// [`Structure::of`] the database does, and its tuple must be as long as these.
///
/// A game without negation is played from the connected component of a tuple. Within one database
/// that changes no outcome.
pub struct Board {
    pub(crate) db: Database,
    pub(crate) game: Game,
    pub(crate) tuples: Tuples,
    pub(crate) whole: Structure,
    /// Each tuple in its component, less the elements that others can stand in for.
    pub(crate) pointed: Vec<Pointed>,
    pub(crate) walks: Walks,
    pub(crate) signatures: Vec<Signature>,
    classes: OnceLock<Vec<u32>>,
}

/// Each tuple in its component, in a smaller structure that is homomorphically equivalent.
pub(crate) fn reduced(
    whole: &Structure,
    tuples: &Tuples,
    budget: &Budget,
) -> Result<Vec<Pointed>, Stop> {
    let fixed: Vec<Element> = tuples.iter().flatten().copied().collect();
    let kept = whole.without_dominated(&fixed, budget)?;
    let tuples = Tuples::new(tuples.arity(), places(&kept, &fixed));
    split(&whole.induced(&kept), tuples.iter(), budget)
}

impl Board {
    /// Indexes `tuples` for `game`.
    ///
    /// # Panics
    /// If a tuple has an element that the database lacks.
    pub fn new(db: &Database, tuples: &Tuples, game: Game, budget: &Budget) -> Result<Self, Stop> {
        let whole = Structure::of(db);
        let pointed = if game.is_positive() {
            reduced(&whole, tuples, budget)?
        } else {
            Vec::new()
        };
        let walks = Walks::sample(&pointed);
        Ok(Self {
            db: db.clone(),
            game,
            tuples: tuples.clone(),
            whole,
            signatures: walks.signatures(&pointed, budget)?,
            pointed,
            walks,
            classes: OnceLock::new(),
        })
    }

    /// The class of each tuple. Two share one if no query of the language tells them apart.
    /// Classes are numbered in the order of their first tuples.
    pub fn classes(&self, budget: &Budget) -> Result<&[u32], Stop> {
        if let Some(classes) = self.classes.get() {
            return Ok(classes);
        }
        let alike = self.up_to_twins();
        let firsts = Vec::from_iter(groups(&alike).iter().map(|members| members[0]));
        let classes = if self.game.is_positive() {
            self.mutual_wins(&firsts, budget)?
        } else {
            let tuples = firsts.iter().map(|&first| self.tuples.get(first)).collect();
            first_order::classes(&[(&self.whole, tuples)], self.game, budget)?
        };
        let classes = alike.iter().map(|&first| classes[first as usize]);
        Ok(self.classes.get_or_init(|| classes.collect()))
    }

    /// A number for each tuple, shared by those that swapping twins maps to one another. Twins are
    /// elements with the same facts.
    fn up_to_twins(&self) -> Vec<u32> {
        let (mut kinds, mut kind_of) = (Numbering::default(), HashMap::new());
        let mut kind = |element: Element| {
            let fact = |(fact, _)| {
                let (symbol, args) = self.whole.fact(fact);
                let others = args.iter().map(|&e| (e != element).then_some(e));
                (symbol, Vec::from_iter(others))
            };
            let facts = || set_of(self.whole.occurrences(element).map(fact));
            *kind_of.entry(element).or_insert_with(|| kinds.of(facts()))
        };
        let key = |tuple: &[Element]| {
            let first = |element| tuple.iter().position(|&other| other == element);
            Vec::from_iter(tuple.iter().map(|&e| (kind(e), first(e))))
        };
        numbered(self.tuples.iter().map(key))
    }

    /// The classes of some tuples. Only those with the same walks can be equivalent, and each is
    /// played against just one member of each class found so far.
    fn mutual_wins(&self, tuples: &[usize], budget: &Budget) -> Result<Vec<u32>, Stop> {
        let settle = |bucket: Vec<usize>| {
            let mut open = Vec::from_iter(bucket.iter().map(|&at| tuples[at]));
            let mut leaders = Vec::new();
            while let Some(leader) = open.pop() {
                leaders.push((leader, leader));
                if open.is_empty() {
                    break;
                }
                let challenger = Challenger::of(&self.pointed[leader]);
                let is_same = |&other: &usize| {
                    let (own, other) = (&self.pointed[leader], &self.pointed[other]);
                    Ok(challenger.maps_to(self.game, other, budget)?
                        && Challenger::of(other).maps_to(self.game, own, budget)?)
                };
                let same: Vec<bool> = open.par_iter().map(is_same).collect::<Result<_, Stop>>()?;
                let mut same = same.into_iter();
                let members = open.extract_if(.., |_| same.next() == Some(true));
                leaders.extend(members.map(|member| (member, leader)));
            }
            Ok(leaders)
        };
        let signatures = tuples.iter().map(|&index| &self.signatures[index]);
        let buckets = groups(&numbered(signatures)).into_par_iter();
        let mut leaders = buckets
            .map(settle)
            .collect::<Result<Vec<_>, Stop>>()?
            .concat();
        leaders.sort_unstable();
        Ok(numbered(leaders.into_iter().map(|(_, leader)| leader)))
    }

    /// Those of the tuples in `among` that Duplicator wins on, from `tuple` in `structure`.
    /// The structure numbers its symbols as [`Structure::of`] the board's database does.
    ///
    /// # Panics
    /// If `tuple` has another arity than the board's tuples.
    pub fn reached(
        &self,
        structure: &Structure,
        tuple: &[Element],
        among: &BitSet,
        budget: &Budget,
    ) -> Result<BitSet, Stop> {
        assert_eq!(tuple.len(), self.tuples.arity());
        if !self.game.is_positive() {
            let sides = [
                (structure, vec![tuple]),
                (&self.whole, self.tuples.iter().collect()),
            ];
            let classes = first_order::classes(&sides, self.game, budget)?;
            let same = |index: usize| among.contains(index) && classes[1 + index] == classes[0];
            return Ok(BitSet::from_fn(self.tuples.len(), same));
        }
        self.beaten(&Challenger::new(structure, tuple), self.game, among, budget)
    }

    /// As [`reached`](Self::reached), in any game without negation.
    pub(crate) fn beaten(
        &self,
        challenger: &Challenger,
        game: Game,
        among: &BitSet,
        budget: &Budget,
    ) -> Result<BitSet, Stop> {
        /// Against fewer targets the games cost less than the source's walks.
        const WORTH_FILTERING: usize = 16;
        let mut open: Vec<usize> = among.iter().collect();
        if open.len() >= WORTH_FILTERING {
            let own = self
                .walks
                .signatures(std::slice::from_ref(challenger.source()), budget)?;
            open.retain(|&index| {
                self.walks
                    .refutes(&own[0], &self.signatures[index])
                    .is_none()
            });
        }
        let wins = |&index: &usize| challenger.maps_to(game, &self.pointed[index], budget);
        let wins: Vec<bool> = open
            .par_iter()
            .with_min_len(8)
            .map(wins)
            .collect::<Result<_, _>>()?;
        let won = open
            .into_iter()
            .zip(wins)
            .filter_map(|(index, won)| won.then_some(index));
        Ok(BitSet::from_members(self.tuples.len(), won))
    }
}
