//! The most promising ways to make a clause more specific.
//!
//! A relation that only brings in variables excludes nothing, so it is judged by what can follow
//! it: a few tests, or a further relation on its new variables.

use std::collections::VecDeque;

use relsep_core::{Argument, Budget, Role, Stop};

use super::clause::{Clause, Literal, Slot, Var};
use super::rows::Rows;
use super::table::{Counts, Table};
use super::trials::{Trials, best_cut};
use super::world::World;

/// The most tests that one step adds, and the first tests that it goes on from.
const TESTS: usize = 3;
const OPENINGS: usize = 2;
/// The most ways in which one join is made to share further variables.
const PATTERNS: usize = 32;
/// A join that gives each row more tuples than this, on average, is through a hub.
const FAN_OUT: f64 = 128.0;
/// The same from a value to the things that have it.
const VALUE_FAN_OUT: f64 = 8.0;

/// How far one step looks.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The most relations that it adds.
    pub(super) relations: usize,
    /// The work after which it only finishes the single relations, each in one way.
    pub(super) steps: u64,
    /// The most proposals.
    pub(super) proposals: usize,
}

/// The clause with some relations added.
struct Node<'a> {
    table: Table<'a>,
    added: Vec<Literal>,
    /// The variables from this one on came with the last of them.
    fresh: Var,
}

/// A join in which some new variables are old ones.
#[derive(Clone)]
struct Pattern {
    /// The variable at each position of the relation.
    args: Vec<Var>,
    rows: Rows,
}

struct Proposal {
    score: f64,
    counts: Counts,
    added: Vec<Literal>,
}

struct Refinement<'a> {
    world: &'a World<'a>,
    clause: &'a Clause,
    /// What the examples that are left, and a cost, are worth.
    score: &'a dyn Fn(Counts, f64) -> f64,
    /// The negative examples of the clause itself.
    negatives: u32,
    reach: Reach,
    /// The best proposals, and apart from them the best that leave no negative example.
    best: [Vec<Proposal>; 2],
    waiting: VecDeque<Node<'a>>,
    steps: u64,
}

/// The clauses that `score` ranks best on the examples of `table`, which has the matches of `clause`.
pub(super) fn refinements<'a>(
    world: &'a World<'a>,
    (clause, table): (&'a Clause, Table<'a>),
    score: &'a dyn Fn(Counts, f64) -> f64,
    reach: Reach,
    budget: &Budget,
) -> Result<Vec<Clause>, Stop> {
    let mut search = Refinement {
        negatives: table.count(&table.whole, &table.whole)[1],
        best: Default::default(),
        waiting: VecDeque::new(),
        steps: 0,
        world,
        clause,
        score,
        reach,
    };
    search.test_alone(&table);
    let (added, fresh, mut spent) = (Vec::new(), 0, 0);
    search.waiting.push_back(Node {
        table,
        added,
        fresh,
    });
    while let Some(node) = search
        .waiting
        .pop_front()
        .filter(|it| it.added.is_empty() || search.has_time())
    {
        for relation in world.beside(&node.table.origins[node.fresh..]) {
            if search.has_time() || node.added.is_empty() {
                search.extend(&node, relation);
                budget.spend(search.steps - std::mem::replace(&mut spent, search.steps))?;
            }
        }
    }
    let longer = |it: Proposal| {
        Clause::new(
            clause.arity,
            clause.literals.iter().cloned().chain(it.added),
        )
    };
    Ok(search.best.into_iter().flatten().map(longer).collect())
}

impl<'a> Refinement<'a> {
    fn has_time(&self) -> bool {
        self.steps <= self.reach.steps
    }

    fn cost(&self, added: &[Literal]) -> f64 {
        self.clause.cost() + added.iter().map(Literal::cost).sum::<f64>()
    }

    fn offer(&mut self, counts: Counts, added: &[Literal]) {
        let atoms = self.clause.atoms() + added.iter().map(Literal::atoms).sum::<usize>();
        if counts[0] == 0 || counts[1] >= self.negatives || atoms > self.world.max_atoms {
            return;
        }
        let score = (self.score)(counts, self.cost(added));
        let (best, room) = match counts[1] {
            0 => (&mut self.best[1], self.reach.proposals / 2),
            _ => (&mut self.best[0], self.reach.proposals),
        };
        // Equal counts nearly always mean the same examples.
        match best.iter().position(|it| it.counts == counts) {
            Some(at) if best[at].score >= score => return,
            Some(at) => drop(best.remove(at)),
            None => {}
        }
        let at = best.partition_point(|it| it.score >= score);
        if at < room {
            let added = added.into();
            best.insert(
                at,
                Proposal {
                    score,
                    counts,
                    added,
                },
            );
            best.truncate(room);
        }
    }

    /// Tests on the variables that the clause has.
    fn test_alone(&mut self, table: &Table<'_>) {
        let vars = Vec::from_iter(0..table.columns.len());
        let trials = Trials::new(self.world, table, &vars, None);
        self.add_tests(table, (&trials, &vars), &table.whole, &mut Vec::new(), 0);
        for (a, b) in (0..self.clause.arity).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if table.origins[a].joins(table.origins[b]) {
                let counts = table.count(&table.equal(a, b), &table.whole);
                self.offer(counts, &[Literal::Same(a, b)]);
            }
        }
    }

    /// Each way to add `relation` on a fresh variable of the node.
    fn extend(&mut self, node: &Node<'a>, relation: usize) {
        let (table, arguments) = (&node.table, &self.world.arguments[relation]);
        let width = table.columns.len();
        let places = (0..arguments.len()).flat_map(|at| (0..width).map(move |var| (at, var)));
        let mut shared =
            Vec::from_iter(places.filter(|&(at, var)| table.origins[var].joins(arguments[at])));
        if shared.iter().all(|place| place.1 < node.fresh) {
            return;
        }
        let key = |&place: &(usize, Var)| Some((self.fan_out(table, relation, place)?, place));
        let mut keys = Vec::from_iter(shared.iter().filter_map(key));
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.steps += 100 * shared.len() as u64;
        // An atom is made through its most selective place, so later keys do without that place.
        for (_, key) in keys {
            let has_fresh = shared
                .iter()
                .any(|it| it.1 >= node.fresh && (it.0 != key.0 || *it == key));
            shared.retain(|&place| place != key);
            if has_fresh && !self.repeats(node, relation, key) {
                let joined = table.join((self.world.relation(relation), arguments), key);
                self.steps += (joined.len * (4 + joined.columns.len())) as u64;
                let patterns = self.patterns(&joined, width, key, &shared);
                self.try_patterns(node, (relation, &joined), width + key.0, patterns);
                if !self.has_time() {
                    break;
                }
            }
        }
    }

    /// The mean number of tuples that a row joins, unless that makes no sense as a step.
    fn fan_out(&self, table: &Table<'_>, relation: usize, (at, var): (usize, Var)) -> Option<f64> {
        let (own, arguments) = (
            self.world.relation(relation),
            &self.world.arguments[relation],
        );
        let probes = table.columns[var].iter().step_by(table.len / 32 + 1);
        let found = probes.clone().map(|&it| own.matches(at, it).len());
        let mean = found.sum::<usize>() as f64 / probes.count() as f64;
        let is_thing = |it: &&Argument| it.role == Role::Thing;
        let is_backwards = at > 0 && !is_thing(&arguments[at]) && arguments.iter().any(is_thing);
        (mean <= if is_backwards { VALUE_FAN_OUT } else { FAN_OUT }).then_some(mean)
    }

    /// Whether the join could only find a tuple that the clause has already.
    fn repeats(&self, node: &Node<'_>, relation: usize, (at, var): (usize, Var)) -> bool {
        let mut literals = self.clause.literals.iter().chain(&node.added);
        let is_alone = |&it: &u32| self.world.relation(relation).matches(at, it).len() == 1;
        literals.any(
            |it| matches!(it, Literal::Holds(own, args) if *own == relation && args[at] == var),
        ) && node.table.columns[var].iter().all(is_alone)
    }

    /// The ways to give further positions of a join the old variables of `shared`, or each other's.
    fn patterns(
        &mut self,
        joined: &Table<'_>,
        width: usize,
        key: (usize, Var),
        shared: &[(usize, Var)],
    ) -> Vec<Pattern> {
        let mut args = Vec::from_iter(width..joined.columns.len());
        args[key.0] = key.1;
        let (arity, rows) = (args.len(), joined.whole.clone());
        let mut patterns = vec![Pattern { args, rows }];
        for at in (0..arity).filter(|&at| at != key.0) {
            if patterns.len() == PATTERNS {
                break;
            }
            let old = shared.iter().filter(|it| it.0 == at).map(|it| it.1);
            let is_alike = |&var: &Var| {
                var != width + key.0 && joined.origins[var].joins(joined.origins[width + at])
            };
            let before = patterns.len();
            for var in old.chain((width..width + at).filter(is_alike)) {
                let equal = joined.equal(var, width + at);
                self.steps += joined.len as u64;
                for parent in 0..before {
                    let is_there = var < width || patterns[parent].args.contains(&var);
                    let rows = patterns[parent].rows.and(&equal);
                    if is_there && patterns.len() < PATTERNS && rows.first().is_some() {
                        let mut args = patterns[parent].args.clone();
                        args[at] = var;
                        patterns.push(Pattern { args, rows });
                    }
                }
            }
        }
        patterns
    }

    fn try_patterns(
        &mut self,
        node: &Node<'a>,
        (relation, joined): (usize, &Table<'a>),
        key: Var,
        mut patterns: Vec<Pattern>,
    ) {
        let width = node.table.columns.len();
        patterns.retain(|it| it.args.iter().any(|var| (node.fresh..width).contains(var)));
        if patterns.is_empty() {
            return;
        }
        let tested =
            Vec::from_iter((self.clause.vars..joined.columns.len()).filter(|&it| it != key));
        let trials = Trials::new(self.world, joined, &tested, Some(key));
        self.steps += (joined.len * (8 * tested.len() + trials.all.len() / 4)) as u64;
        for (place, Pattern { args, rows }) in patterns.into_iter().enumerate() {
            if place > 0 && !self.has_time() {
                break;
            }
            if self.world.may_negate {
                self.negate(node, (relation, joined), &trials, (&args, &rows));
            }
            let counts = joined.count(&rows, &rows);
            let is_kept = |var: &Var| *var < width || args[*var - width] == *var;
            let vars = Vec::from_iter((0..joined.columns.len()).filter(is_kept));
            let mut added = node.added.clone();
            added.push(Literal::Holds(relation, args.clone()));
            self.offer(counts, &added);
            if !self.may_improve(counts, &added) {
                continue;
            }
            self.add_tests(joined, (&trials, &vars), &rows, &mut added, 0);
            let has_room = added.len() < self.reach.relations && self.has_time();
            if has_room && vars.len() > width {
                let renumbered = args.iter().map(|var| vars.partition_point(|it| it < var));
                added.pop();
                added.push(Literal::Holds(relation, renumbered.collect()));
                // A waiting table is paid for ahead, which bounds their memory too.
                self.steps += (joined.len * vars.len()) as u64;
                self.waiting.push_back(Node {
                    table: joined.select(&rows, &vars),
                    added,
                    fresh: width,
                });
            }
        }
    }

    /// Whether it would be among the best if it lost all its negatives.
    fn may_improve(&self, counts: Counts, added: &[Literal]) -> bool {
        let ideal = (self.score)([counts[0], 0], self.cost(added));
        let bars = [
            self.best[0].get(self.reach.proposals - 1),
            self.best[1].first(),
        ];
        counts[0] > 0 && counts[1] > 0 && bars.iter().flatten().all(|bar| ideal > bar.score)
    }

    /// The negated relation, and that with a constant.
    fn negate(
        &mut self,
        node: &Node<'_>,
        (relation, joined): (usize, &Table<'_>),
        trials: &Trials,
        (args, rows): (&[Var], &Rows),
    ) {
        let width = node.table.columns.len();
        if (0..args.len()).any(|at| args[at] >= width && args[at] != width + at) {
            return;
        }
        let slot = |&var: &Var| {
            if var < width {
                Slot::Var(var)
            } else {
                Slot::Any
            }
        };
        let slots = Vec::from_iter(args.iter().map(slot));
        let with = |slots| [&node.added[..], &[Literal::Lacks(relation, slots)]].concat();
        self.offer(joined.count_lacking(rows), &with(slots.clone()));
        for trial in &trials.all {
            if let Literal::Is(var, element) = trial.literal
                && var >= width
                && args[var - width] == var
            {
                let mut slots = slots.clone();
                slots[var - width] = Slot::Constant(element);
                self.steps += 100 + 8 * rows.0.len() as u64;
                self.offer(joined.count_lacking(&rows.and(&trial.rows)), &with(slots));
            }
        }
    }

    /// Goes on from the best tests of the `rows`, on `vars` alone, which rise.
    fn add_tests(
        &mut self,
        table: &Table<'_>,
        (trials, vars): (&Trials, &[Var]),
        rows: &Rows,
        added: &mut Vec<Literal>,
        depth: usize,
    ) {
        let (score, cost, before) = (self.score, self.cost(added), table.count(rows, rows));
        let mut ranked = Vec::new();
        let is_tested = |var: &Var| vars.binary_search(var).is_ok();
        let rank = |counts: Counts, literal: &Literal| {
            (counts[0] > 0 && counts[1] < before[1]).then(|| score(counts, cost + literal.cost()))
        };
        for (at, trial) in trials.all.iter().enumerate() {
            if trial.vars.iter().all(is_tested) {
                let counts = table.count(rows, &trial.rows);
                self.steps += 20 + 2 * rows.0.len() as u64;
                let score = rank(counts, &trial.literal);
                ranked.extend(score.map(|score| (score, counts, at, None)));
            }
        }
        for (at, numbers) in trials
            .numbers
            .iter()
            .enumerate()
            .filter(|it| is_tested(&it.1.0))
        {
            for is_lower in [true, false] {
                self.steps += 4000 + 2 * table.len as u64;
                let cut = best_cut(table, numbers, (rows, is_lower), |it| score(it, cost));
                if let Some((literal, counts)) = cut {
                    let score = rank(counts, &literal);
                    ranked.extend(score.map(|score| (score, counts, at, Some(literal))));
                }
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.dedup_by_key(|it| it.1);
        let onward = if depth == 0 { OPENINGS } else { 1 };
        for (place, (_, counts, at, cut)) in ranked.into_iter().take(2 * onward).enumerate() {
            let passing = || {
                let numbers = || trials.numbers[at].1.iter();
                match cut {
                    Some(Literal::AtLeast(_, cut)) => {
                        rows.and(&Rows::of(numbers().map(|&it| it >= cut)))
                    }
                    Some(Literal::Below(_, cut)) => {
                        rows.and(&Rows::of(numbers().map(|&it| it < cut)))
                    }
                    _ => rows.and(&trials.all[at].rows),
                }
            };
            added.push(
                cut.clone()
                    .unwrap_or_else(|| trials.all[at].literal.clone()),
            );
            self.offer(counts, added);
            if place < onward && depth + 1 < TESTS && self.may_improve(counts, added) {
                self.add_tests(table, (trials, vars), &passing(), added, depth + 1);
            }
            added.pop();
        }
    }
}
