//! Spoiler's strategy in the pebble game, as a formula with that many variables.

use relsep_core::{Budget, Element, Stop, Structure, Symbol};
use relsep_logic::Formula;

use super::pebble::{Literal, Pebbles, atoms};
use super::two_pebbles::TwoPebbles;
use crate::Unwritten;
use crate::distinguish::check_size;
use crate::numbering::{groups, set_of};

/// A round takes a negation, a quantifier and a conjunction.
const MAX_ROUNDS: usize = Formula::MAX_DEPTH / 3 - 1;

/// The most colours kept over all rounds.
const MAX_COLOURS: usize = 1 << 26;

/// The colours after each round.
enum History {
    /// The colour of each element, and the elements of each colour.
    Elements(Vec<(Vec<u32>, Vec<Vec<usize>>)>),
    Placements(Vec<Pebbles>),
}

type Placement = Vec<Element>;
type Colour = (Vec<u32>, Vec<Literal>);

pub(super) struct Spoiler<'a> {
    structure: &'a Structure,
    symbols: &'a [Symbol],
    /// The variable of each pebble.
    variables: Vec<String>,
    history: History,
    rounds: usize,
    atoms: usize,
    budget: &'a Budget,
}

impl<'a> Spoiler<'a> {
    /// Plays with a pebble for each variable, until no tuple of one side is like one of the other.
    pub(super) fn new(
        structure: &'a Structure,
        symbols: &'a [Symbol],
        variables: Vec<String>,
        sides: [&[&[Element]]; 2],
        budget: &'a Budget,
    ) -> Result<Self, Unwritten> {
        let k = variables.len();
        let history = if k <= 2 {
            History::Elements(Vec::new())
        } else {
            History::Placements(Vec::new())
        };
        let mut this = Self {
            structure,
            symbols,
            variables,
            history,
            rounds: 0,
            atoms: 0,
            budget,
        };
        let mut two = (k <= 2).then(|| TwoPebbles::new([structure].into_iter(), k));
        loop {
            let is_new = match (&mut this.history, &mut two) {
                (History::Elements(rounds), Some(game)) => {
                    let is_new = rounds.is_empty() || game.refine(budget)?;
                    rounds.push((game.colours[0].clone(), groups(&game.colours[0])));
                    is_new
                }
                (History::Placements(rounds), _) => {
                    let first = || Pebbles::new([structure], k, budget);
                    let mut game = rounds.last().cloned().map_or_else(first, Ok)?;
                    if rounds.len() * game.placements() > MAX_COLOURS {
                        return Err(Stop::Memory.into());
                    }
                    let is_new = rounds.is_empty() || game.refine(budget)?;
                    rounds.push(game);
                    is_new
                }
                _ => false,
            };
            let colour = |tuple: &&[Element]| this.colour(this.rounds, &this.placement(tuple));
            let first = set_of(sides[0].iter().map(colour));
            let is_apart = sides[1]
                .iter()
                .all(|tuple| first.binary_search(&colour(tuple)).is_err());
            this.rounds += 1;
            if is_apart {
                return Ok(this);
            } else if !is_new || this.rounds > MAX_ROUNDS {
                return Err(Unwritten::Indistinguishable);
            }
        }
    }

    /// The placement with the first pebbles on `tuple` and the others off the board.
    pub(super) fn placement(&self, tuple: &[Element]) -> Placement {
        let mut placement = tuple.to_vec();
        placement.resize(self.variables.len(), self.structure.size() as Element);
        placement
    }

    fn colour(&self, round: usize, placement: &[Element]) -> Colour {
        match &self.history {
            History::Elements(rounds) => {
                let colours = placement
                    .iter()
                    .filter_map(|&e| rounds[round].0.get(e as usize));
                (colours.copied().collect(), atoms(self.structure, placement))
            }
            History::Placements(rounds) => (vec![rounds[round].colour(0, placement)], Vec::new()),
        }
    }

    /// The colours that moving `pebble` leads to, each with one placement, sorted.
    fn line(
        &self,
        round: usize,
        from: &[Element],
        pebble: usize,
    ) -> Result<Vec<(Colour, Placement)>, Stop> {
        let size = self.structure.size() as Element;
        let elements = match &self.history {
            // Away from the other pebble, one element of a colour is as good as another.
            History::Elements(rounds) => {
                let others = from
                    .iter()
                    .enumerate()
                    .filter(|&(at, &e)| at != pebble && e < size)
                    .map(|(_, &e)| e);
                let facts = others.clone().flat_map(|e| self.structure.occurrences(e));
                let near = set_of(
                    facts
                        .flat_map(|(fact, _)| self.structure.fact(fact).1)
                        .copied()
                        .chain(others),
                );
                let stranger = |members: &Vec<usize>| {
                    members
                        .iter()
                        .map(|&e| e as Element)
                        .find(|e| near.binary_search(e).is_err())
                };
                rounds[round]
                    .1
                    .iter()
                    .filter_map(stranger)
                    .chain(near.iter().copied())
                    .collect()
            }
            History::Placements(_) => Vec::from_iter(0..size),
        };
        self.budget.spend(100 * elements.len() as u64)?;
        let moved = |element| {
            let mut placement = from.to_vec();
            placement[pebble] = element;
            (self.colour(round, &placement), placement)
        };
        let mut line = set_of(elements.into_iter().map(moved));
        line.dedup_by(|a, b| a.0 == b.0);
        Ok(line)
    }

    /// A formula that is true of `own` and false of all `others`.
    pub(super) fn tell(
        &mut self,
        own: &[Element],
        others: Vec<Placement>,
    ) -> Result<Formula, Unwritten> {
        let colours: Vec<_> = (0..self.rounds)
            .map(|round| self.colour(round, own))
            .collect();
        self.budget
            .spend((50 * self.rounds * others.len()) as u64)?;
        let mut open = Vec::new();
        for other in others {
            let round =
                (0..self.rounds).find(|&round| self.colour(round, &other) != colours[round]);
            open.push((round.ok_or(Unwritten::Indistinguishable)?, other));
        }
        open.sort();
        let mut conjuncts = Vec::new();
        while let Some(&(round, _)) = open.first() {
            conjuncts.push(match round {
                0 => self.literal(own, &mut open)?,
                _ => self.quantifier(round - 1, own, &mut open)?,
            });
        }
        Ok(Formula::all(conjuncts))
    }

    /// The literal that is true of `own` and false of the first and the most of `open`, which it
    /// takes out.
    fn literal(
        &mut self,
        own: &[Element],
        open: &mut Vec<(usize, Placement)>,
    ) -> Result<Formula, Unwritten> {
        self.atoms += 1;
        check_size(self.atoms)?;
        let holds = |(symbol, pebbles): &Literal, placement: &[Element]| {
            let args: Vec<_> = pebbles.iter().map(|&pebble| placement[pebble]).collect();
            symbol.map_or_else(
                || args[0] == args[1],
                |symbol| self.structure.contains(symbol, &args),
            )
        };
        let candidates = [
            atoms(self.structure, &open[0].1),
            atoms(self.structure, own),
        ]
        .concat();
        let excluded = |literal: &Literal| {
            let differs =
                |(_, other): &&(usize, Placement)| holds(literal, other) != holds(literal, own);
            open.iter().filter(differs).count()
        };
        let useful = candidates
            .into_iter()
            .filter(|it| holds(it, own) != holds(it, &open[0].1));
        let literal = useful
            .max_by_key(excluded)
            .ok_or(Unwritten::Indistinguishable)?;
        let is_true = holds(&literal, own);
        open.retain(|(_, other)| holds(&literal, other) == is_true);
        let mut args: Vec<_> = literal
            .1
            .iter()
            .map(|&pebble| self.variables[pebble].clone())
            .collect();
        let atom = match literal.0 {
            Some(symbol) => Formula::atom(&self.symbols[symbol as usize], args),
            None => Formula::Equal(args.remove(0), args.remove(0)),
        };
        Ok(if is_true { atom } else { atom.negated() })
    }

    /// A move that beats the first of `open` in `round` more rounds. It takes out all that it beats.
    fn quantifier(
        &mut self,
        round: usize,
        own: &[Element],
        open: &mut Vec<(usize, Placement)>,
    ) -> Result<Formula, Unwritten> {
        let has = |line: &[(Colour, Placement)], colour: &Colour| {
            line.binary_search_by(|it| it.0.cmp(colour)).is_ok()
        };
        let mut moves = Vec::new();
        for pebble in 0..own.len() {
            let lines = [
                self.line(round, own, pebble)?,
                self.line(round, &open[0].1, pebble)?,
            ];
            for (side, positive) in [(0, true), (1, false)] {
                for (colour, placement) in lines[side]
                    .iter()
                    .filter(|it| !has(&lines[1 - side], &it.0))
                {
                    // A move along a fact gives a guarded quantifier, which reads best.
                    let joins = |it: &Literal| {
                        it.0.is_some()
                            && it.1.contains(&pebble)
                            && it.1.iter().any(|&p| p != pebble)
                    };
                    let is_guarded = atoms(self.structure, placement).iter().any(joins);
                    moves.push((
                        is_guarded,
                        positive,
                        pebble,
                        colour.clone(),
                        placement.clone(),
                    ));
                }
            }
        }
        let (_, positive, pebble, colour, placement) = moves
            .into_iter()
            .max()
            .ok_or(Unwritten::Indistinguishable)?;
        let mut answers = if positive {
            Vec::new()
        } else {
            self.line(round, own, pebble)?
        };
        for entry in std::mem::take(open) {
            let line = self.line(round, &entry.1, pebble)?;
            if has(&line, &colour) == positive {
                open.push(entry);
            } else if positive {
                answers.extend(line);
                answers.sort();
                answers.dedup_by(|a, b| a.0 == b.0);
            }
        }
        let body = self.tell(&placement, answers.into_iter().map(|it| it.1).collect())?;
        let formula = Formula::exists(vec![self.variables[pebble].clone()], body);
        Ok(if positive { formula } else { formula.negated() })
    }
}
