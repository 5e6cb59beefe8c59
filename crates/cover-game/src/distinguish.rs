//! Feature generation (Proposition 5.6): small queries that tell one tuple from others.

use relsep_core::{BitSet, Budget, Element, Query, Stop, Structure, Weight};

use crate::challenger::Challenger;
use crate::cover::{Play, Unravelling};
use crate::decomposition::has_width;
use crate::parts::Pointed;
use crate::{Board, Game};

/// Why features were not written down.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unwritten {
    /// They are past [`Query::MAX_ATOMS`].
    #[error(
        "the features found have at least {atoms} atoms, and the limit is {}",
        Query::MAX_ATOMS
    )]
    TooLarge {
        /// The size that they had reached.
        atoms: Weight,
    },
    /// The language has no such feature.
    #[error("no query of the language tells these examples apart")]
    Indistinguishable,
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// Refuses a number of atoms that is past the limit.
pub(crate) fn check_size(atoms: usize) -> Result<(), Unwritten> {
    match atoms {
        0..=Query::MAX_ATOMS => Ok(()),
        _ => Err(Unwritten::TooLarge {
            atoms: Weight::from(atoms as i64),
        }),
    }
}

fn atoms(body: &Pointed) -> usize {
    body.structure().facts().len()
}

impl Board {
    /// A query of the language that is true of `tuple` in `structure` and false of the tuples in
    /// `exclude`. It is made small, though not always the smallest. The game must lack negation.
    pub fn distinguish(
        &self,
        structure: &Structure,
        tuple: &[Element],
        exclude: &BitSet,
        budget: &Budget,
    ) -> Result<Query, Unwritten> {
        assert!(self.game.is_positive() && tuple.len() == self.tuples.arity());
        let body = self.body(&Challenger::new(structure, tuple), exclude, budget)?;
        Ok(body.structure().query(&self.db, &body.tuple))
    }

    /// The game that tells exactly whether a query of the language is true.
    pub(crate) fn truth_game(&self) -> Game {
        if self.game == Game::Cover(1) {
            self.game
        } else {
            Game::Homomorphism
        }
    }

    /// A conjunction of one query after another, each against a tuple that is still let in.
    pub(crate) fn body(
        &self,
        challenger: &Challenger,
        exclude: &BitSet,
        budget: &Budget,
    ) -> Result<Pointed, Unwritten> {
        let (tuple, pins) = (&challenger.source().tuple, challenger.source().pins());
        let (mut open, mut facts, mut size) = (exclude.clone(), Vec::new(), pins);
        // A tuple that satisfies much is hard to exclude, and its query excludes many others too.
        while let Some(hardest) = open.iter().max_by_key(|&i| self.signatures[i].count()) {
            let part = self.against(challenger, &self.pointed[hardest], budget)?;
            let shift = |&e: &Element| if e < pins { e } else { e + size - pins };
            let shifted = |(symbol, args): (u32, &[Element])| {
                (symbol, Vec::from_iter(args.iter().map(shift)))
            };
            facts.extend(part.structure().facts().map(shifted));
            size += part.structure().size() as Element - pins;
            check_size(facts.len())?;
            open.remove(hardest);
            open = self.beaten(&Challenger::of(&part), self.truth_game(), &open, budget)?;
        }
        let (body, _) = Pointed::around(&Structure::new(size as usize, facts), tuple);
        let mut excluded: Vec<_> = exclude.iter().map(|index| &self.pointed[index]).collect();
        let body = self.minimise(body, &mut excluded, true, budget)?;
        let core = budget.attempt(1 << 24, |budget| body.structure().core(tuple, budget))?;
        Ok(core.map_or(body, |(core, tuple)| Pointed::around(&core, &tuple).0))
    }

    /// A query that is true of the source and false of `target`.
    fn against(
        &self,
        challenger: &Challenger,
        target: &Pointed,
        budget: &Budget,
    ) -> Result<Pointed, Unwritten> {
        let source = challenger.source();
        let balls = challenger.winning_balls(target, budget)?;
        let read = |k: usize| {
            let (challenger, target) = match &balls {
                Some((own, other)) if k == 1 => (*own, other),
                _ => (challenger, target),
            };
            let play = Play::new(challenger.arena(k, budget)?, target, None, budget)?;
            play.lost_in().ok_or(Unwritten::Indistinguishable)?;
            let unravelling = Unravelling::new(&play, budget)?;
            let atoms = unravelling.size();
            if atoms > Weight::from(Query::MAX_ATOMS as i64) {
                return Err(Unwritten::TooLarge { atoms });
            }
            Ok(Pointed::around(&unravelling.expand_connected(), &source.tuple).0)
        };
        let tree = read(1);
        let is_short = tree.as_ref().is_ok_and(|tree| atoms(tree) <= atoms(source));
        let body = if self.game == Game::Cover(1) || is_short {
            tree?
        } else if challenger.homomorphism(target, budget)?.is_some() {
            return Err(Unwritten::Indistinguishable);
        } else {
            // A piece of the source shares what a tree must repeat, and is often narrow enough.
            let piece = self.minimise(source.clone(), &mut [target], false, budget)?;
            match (self.game, tree) {
                (Game::Cover(k), tree) if !has_width(&piece, k, budget)? => {
                    tree.or_else(|_| read(k))?
                }
                _ => piece,
            }
        };
        Ok(self.minimise(body, &mut [target], true, budget)?)
    }

    /// Drops atoms, the furthest from the head first, while the query stays false of `excluded`.
    /// If it is `in_language`, it stays so.
    fn minimise(
        &self,
        mut body: Pointed,
        excluded: &mut [&Pointed],
        in_language: bool,
        budget: &Budget,
    ) -> Result<Pointed, Stop> {
        /// A longer query is tried in this many pieces, and not atom by atom.
        const PIECES: usize = 256;
        let game = if in_language {
            self.truth_game()
        } else {
            Game::Homomorphism
        };
        let is_binary = body.structure().facts().all(|(_, args)| args.len() <= 2);
        let width = match self.game {
            // Part of a forest is a forest. In general, dropping an atom can raise the width.
            Game::Cover(k) if in_language && (k > 1 || !is_binary) => Some(k),
            _ => None,
        };
        let mut chunk = atoms(&body).div_ceil(2);
        while chunk > 0 {
            let structure = body.structure().clone();
            let mut kept: Vec<_> = structure.facts().collect();
            kept.sort_by_key(|(_, args)| (args.iter().max(), args.len() == 1));
            let (tuple, mut end) = (body.tuple.clone(), kept.len());
            while end > 0 {
                let start = end.saturating_sub(chunk);
                let rest = kept[..start].iter().chain(&kept[end..]).copied();
                budget.spend(8 * kept.len() as u64)?;
                let smaller = Challenger::new(&Structure::new(structure.size(), rest), &tuple);
                if excludes(&smaller, game, excluded, budget)?
                    && width.map_or(Ok(true), |k| has_width(smaller.source(), k, budget))?
                {
                    kept.drain(start..end);
                    body = smaller.source().clone();
                }
                end = start;
            }
            chunk = match chunk {
                _ if chunk * PIECES <= atoms(&body) => 0,
                1 => 0,
                _ => chunk.min(atoms(&body)).div_ceil(2),
            };
        }
        Ok(body)
    }
}

/// Whether the query is false of all targets. One that it is true of moves to the front, since it
/// is likely to refute the next try too.
fn excludes(
    query: &Challenger,
    game: Game,
    targets: &mut [&Pointed],
    budget: &Budget,
) -> Result<bool, Stop> {
    for index in 0..targets.len() {
        if query.maps_to(game, targets[index], budget)? {
            targets[..=index].rotate_right(1);
            return Ok(false);
        }
    }
    Ok(true)
}
