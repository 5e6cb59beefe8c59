//! Spoiler's strategy in the pebble game, as a formula with that many variables.

use relsep_core::{Budget, Element, Stop, Structure, Symbol};
use relsep_logic::Formula;

use super::pebble::{Literal, Pebbles, atoms};
use super::two_pebbles::TwoPebbles;
use crate::Unwritten;
use crate::distinguish::check_size;
use crate::numbering::set_of;

/// A round takes a negation, a quantifier and a conjunction.
const MAX_ROUNDS: usize = Formula::MAX_DEPTH / 3 - 1;

/// The most colours kept over all rounds.
const MAX_COLOURS: usize = 1 << 26;

/// The colours after each round.
enum History {
    Elements(Vec<Vec<u32>>),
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
    /// Plays with a pebble for each variable, for as many rounds as a formula can be deep.
    pub(super) fn new(
        structure: &'a Structure,
        symbols: &'a [Symbol],
        variables: Vec<String>,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let (history, rounds) = if variables.len() <= 2 {
            let mut game = TwoPebbles::new([structure].into_iter(), variables.len());
            let mut rounds = game.colours.clone();
            while rounds.len() <= MAX_ROUNDS && game.refine(budget)? {
                rounds.extend(game.colours.clone());
            }
            let count = rounds.len();
            (History::Elements(rounds), count)
        } else {
            let mut game = Pebbles::new([structure], variables.len(), budget)?;
            let mut rounds = vec![game.clone()];
            while rounds.len() <= MAX_ROUNDS.min(MAX_COLOURS / game.placements())
                && game.refine(budget)?
            {
                rounds.push(game.clone());
            }
            let count = rounds.len();
            (History::Placements(rounds), count)
        };
        Ok(Self {
            structure,
            symbols,
            variables,
            history,
            rounds,
            atoms: 0,
            budget,
        })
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
                    .filter_map(|&e| rounds[round].get(e as usize));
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
        self.budget.spend(16 * self.structure.size() as u64)?;
        let moved = |element| {
            let mut placement = from.to_vec();
            placement[pebble] = element;
            (self.colour(round, &placement), placement)
        };
        let mut line = set_of((0..self.structure.size() as Element).map(moved));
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
