//! Algorithm 1: a feature for each class, and weights that make the scores come out right.
//!
//! The feature of a class need only be false of the classes with the other label that are not above
//! it. Classes then get their weights from the bottom up, each just enough to outvote the features
//! below it. That is Möbius inversion where the features are the most specific ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Classifier, Feature, LinearClassifier, Stop, Symbol, Weight};

use crate::challenger::Challenger;
use crate::distinguish::check_size;
use crate::implicit::{Draft, Reach};
use crate::preorder::MAX_CLASSES;
use crate::separation::Standing;
use crate::{ImplicitClassifier, Separation, Unwritten, first_order};

/// The scores of the classes under the features chosen so far.
struct Tally<'a> {
    labels: &'a [bool],
    scores: Vec<Weight>,
}

impl Tally<'_> {
    /// The weight that brings a class one point into its own side, if it is not there yet.
    fn lack(&self, class: usize) -> Option<Weight> {
        let goal = Weight::from(if self.labels[class] { 1 } else { -1 });
        let (lack, zero) = (&goal - &self.scores[class], Weight::default());
        (lack.cmp(&zero) == goal.cmp(&zero)).then_some(lack)
    }

    fn add(&mut self, weight: &Weight, classes: impl Iterator<Item = usize>) {
        classes.for_each(|class| self.scores[class] += weight);
    }
}

impl Separation<'_> {
    fn tally(&self) -> Tally<'_> {
        let scores = vec![Weight::default(); self.labels.len()];
        Tally {
            labels: &self.labels,
            scores,
        }
    }

    /// A score of 0 gets the majority label.
    fn threshold(&self) -> Weight {
        i64::from(!self.majority).into()
    }

    fn challenger(&self, class: usize) -> Challenger {
        Challenger::of(&self.board.pointed[self.leaders[class]])
    }

    /// A round by which Spoiler is known to win from one class to another.
    fn refuted(&self, class: usize, other: usize) -> Option<u32> {
        let signature = |class: usize| &self.board.signatures[self.leaders[class]];
        self.board.walks.refutes(signature(class), signature(other))
    }

    fn opposed(&self, class: usize) -> impl Iterator<Item = usize> {
        (0..self.labels.len()).filter(move |&other| self.labels[other] != self.labels[class])
    }

    fn standing(&self, class: usize, budget: &Budget) -> Result<Standing, Stop> {
        let challenger = self.challenger(class);
        let bounded = |other| (self.refuted(class, other).unwrap_or(u32::MAX), other);
        let mut others: Vec<_> = self.opposed(class).map(bounded).collect();
        budget.spend(others.len() as u64)?;
        others.sort_unstable_by_key(|&(bound, _)| Reverse(bound));
        let mut standing = Standing {
            above: Vec::new(),
            rounds: Some(0),
        };
        for (bound, other) in others {
            if bound < u32::MAX && standing.rounds.is_none_or(|rounds| bound <= rounds) {
                break;
            }
            let target = &self.board.pointed[self.leaders[other]];
            match challenger.lost_in(target, u32::MAX, budget)? {
                Some(round) => standing.rounds = standing.rounds.map(|most| most.max(round)),
                None if challenger.wins_on(self.board.game, target, budget)? => {
                    standing.above.push(other as u32)
                }
                None => standing.rounds = None,
            }
        }
        Ok(standing)
    }

    /// Each class with its standing, after the opposed classes below it. General features go first.
    pub(crate) fn ranked(&self, budget: &Budget) -> Result<&[(usize, Standing)], Stop> {
        if let Some(ranked) = self.ranking.get() {
            return Ok(ranked);
        }
        if self.labels.len() > MAX_CLASSES {
            return Err(Stop::Memory);
        }
        let classes = (0..self.labels.len()).into_par_iter();
        let standings: Vec<_> = classes
            .map(|class| self.standing(class, budget))
            .collect::<Result<_, _>>()?;
        let mut waiting = vec![0usize; standings.len()];
        standings
            .iter()
            .flat_map(|s| &s.above)
            .for_each(|&class| waiting[class as usize] += 1);
        let entry = |class: usize| {
            let walks = self.board.signatures[self.leaders[class]].count();
            Reverse((standings[class].rounds.unwrap_or(u32::MAX), walks, class))
        };
        let mut ready: BinaryHeap<_> = (0..waiting.len())
            .filter(|&c| waiting[c] == 0)
            .map(entry)
            .collect();
        let mut rank = vec![0; standings.len()];
        for next in 0..standings.len() {
            let Some(Reverse((.., class))) = ready.pop() else {
                break;
            };
            rank[class] = next;
            for &other in &standings[class].above {
                waiting[other as usize] -= 1;
                ready.extend((waiting[other as usize] == 0).then(|| entry(other as usize)));
            }
        }
        let mut ranked: Vec<_> = standings.into_iter().enumerate().collect();
        ranked.sort_unstable_by_key(|&(class, _)| rank[class]);
        Ok(self.ranking.get_or_init(|| ranked))
    }

    /// The classifier of Algorithm 1, whose features are games and are never written down.
    ///
    /// Without negation, each game is cut off at the fewest rounds that exclude what it must, so that
    /// it also fires on new tuples. A tuple that no feature fires on gets the majority label.
    pub fn implicit(&self, budget: &Budget) -> Result<ImplicitClassifier, Stop> {
        let board = self.board;
        let mut draft = Draft::new(
            board.game,
            self.names.clone(),
            Symbol::all(&board.db),
            self.threshold(),
        );
        if !board.game.is_positive() {
            let minority = self
                .leaders
                .iter()
                .zip(&self.labels)
                .filter(|(_, label)| **label != self.majority);
            let tuples: Vec<_> = minority
                .map(|(&leader, _)| board.tuples.get(leader))
                .collect();
            let prototypes = first_order::prototypes(&board.whole, &tuples, board.game, budget)?;
            draft.add(
                Weight::from(if self.majority { -1 } else { 1 }),
                None,
                &prototypes,
            );
            return Ok(draft.finish());
        }
        let mut tally = self.tally();
        for &(class, ref standing) in self.ranked(budget)? {
            let Some(weight) = tally.lack(class) else {
                continue;
            };
            let reach = Reach {
                challenger: self.challenger(class),
                game: board.game,
                rounds: standing.rounds,
            };
            let fires = |other: usize| {
                let target = &board.pointed[self.leaders[other]];
                let is_kin = self.labels[other] == self.labels[class];
                Ok(
                    (is_kin && reach.fires(target, self.refuted(class, other), budget)?)
                        .then_some(other),
                )
            };
            let classes = (0..self.labels.len()).into_par_iter().with_min_len(64);
            let kin: Vec<_> = classes.map(fires).collect::<Result<_, Stop>>()?;
            let above = standing.above.iter().map(|&other| other as usize);
            tally.add(&weight, kin.into_iter().flatten().chain(above));
            draft.add(
                weight,
                standing.rounds,
                std::slice::from_ref(&board.pointed[self.leaders[class]]),
            );
        }
        Ok(draft.finish())
    }

    /// The classifier with explicit queries, of at most [`MAX_ATOMS`](relsep_core::Query::MAX_ATOMS)
    /// atoms in all. The game must lack negation.
    pub fn queries(&self, budget: &Budget) -> Result<Classifier, Unwritten> {
        let board = self.board;
        assert!(board.game.is_positive());
        let tuples = |classes: &mut dyn Iterator<Item = usize>| {
            BitSet::from_members(board.tuples.len(), classes.map(|class| self.leaders[class]))
        };
        let (mut tally, mut features, mut atoms) = (self.tally(), Vec::new(), 0);
        for &(class, ref standing) in self.ranked(budget)? {
            let is_right = (tally.scores[class] >= self.threshold()) == self.labels[class];
            let Some(mut weight) = tally.lack(class).filter(|_| !is_right) else {
                continue;
            };
            if self.labels[class] == self.majority {
                weight = -&tally.scores[class];
            }
            let mut exclude = tuples(&mut self.opposed(class));
            standing
                .above
                .iter()
                .for_each(|&other| exclude.remove(self.leaders[other as usize]));
            let body = board.body(&self.challenger(class), &exclude, budget)?;
            atoms += body.structure().facts().len();
            check_size(atoms)?;
            let mut among = tuples(&mut (0..self.labels.len()));
            among.subtract(&exclude);
            let fired = board.beaten(&Challenger::of(&body), board.truth_game(), &among, budget)?;
            tally.add(
                &weight,
                (0..self.labels.len()).filter(|&c| fired.contains(self.leaders[c])),
            );
            features.push(Feature::new(
                body.structure().query(&board.db, &body.tuple),
                weight,
            ));
        }
        let mut threshold = self.threshold();
        let is_constant = |it: &mut Feature| {
            it.query.atoms.is_empty() && it.query.head.is_sorted_by(|a, b| a < b)
        };
        features
            .extract_if(.., is_constant)
            .for_each(|it| threshold += &-&it.weight);
        let scorecard = LinearClassifier::new(features, threshold);
        Ok(Classifier::new(self.names.to_vec(), vec![scorecard], None)
            .expect("two classes have one scorecard"))
    }
}
