//! Making all entries of one size from the smaller ones.

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget, Stop};

use super::blocks::Block;
use super::matcher::Matcher;
use super::memory::Memory;
use super::table::{Entry, Recipe, Table};
use super::world::World;
use crate::Options;

/// Where a block is attached.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// By this variable, to a quantified one.
    Inner(usize),
    /// By this variable, to that position of the head.
    Head(usize, usize),
    /// By its own head.
    Bridge,
}

/// The making of the entries with exactly `atoms` atoms.
pub(super) struct Level<'a> {
    pub(super) world: &'a World,
    pub(super) options: &'a Options<'a>,
    pub(super) budget: &'a Budget,
    pub(super) atoms: usize,
}

impl Level<'_> {
    /// Whether a set over `sort`, or with none over the examples, may be part of an answer.
    fn is_useful(&self, sort: Option<usize>, set: &BitSet) -> bool {
        match sort {
            Some(sort) => self
                .world
                .serves(sort, set, self.options.atoms - self.atoms),
            None => !set.is_empty() && self.options.required.is_none_or(|all| all.is_subset(set)),
        }
    }

    /// Adds the conjunctions. The smallest conjunct has at most half the atoms and is no
    /// conjunction itself.
    pub(super) fn conjoin(
        &self,
        table: &mut Table,
        sort: Option<usize>,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let is_block =
            |table: &Table, at: usize| matches!(table.entries[at].recipe, Recipe::Block { .. });
        let most = self.options.occurrences.unwrap_or(0);
        for small in 1..table.of_size(self.atoms / 2).end {
            if !is_block(table, small) {
                continue;
            }
            let within = table.entries[small].set.intersection(&table.mask);
            for large in table.of_size(self.atoms - table.entries[small].atoms) {
                self.budget.spend(40 + within.universe() as u64 / 32)?;
                let (a, b) = (&table.entries[small], &table.entries[large]);
                let uses: Vec<usize> = a.uses.iter().zip(&b.uses).map(|(a, b)| a + b).collect();
                let is_repeat = large <= small && is_block(table, large);
                if is_repeat || uses.iter().any(|&count| count > most) {
                    continue;
                }
                let set = within.intersection(&b.set);
                if self.is_useful(sort, &set) {
                    let (atoms, recipe) = (self.atoms, Recipe::Both(small, large));
                    table.offer(
                        Entry {
                            set,
                            atoms,
                            uses,
                            recipe,
                        },
                        memory,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Offers to `into` each way to spend the atoms that `block` leaves on its other variables.
    pub(super) fn decorate(
        &self,
        (index, block): (usize, &Block),
        place: Place,
        tables: &[Table],
        into: &mut dyn FnMut(Entry) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let world = self.world;
        let occurrences = block.body.occurrences();
        let arity = world.head.len();
        let all = || BitSet::full(world.examples.len());
        let (root, start, mut uses) = match place {
            Place::Inner(var) => {
                let ball = &world.balls[block.sorts[var]][self.options.atoms - self.atoms];
                (
                    Some((var, 0)),
                    block.domains[var].intersection(ball),
                    vec![occurrences[var]],
                )
            }
            Place::Head(var, position) => {
                let start = block.domains[var].intersection(&world.column(position, &all()));
                let uses = (0..arity).map(|at| if at == position { occurrences[var] } else { 0 });
                (Some((var, position)), start, uses.collect())
            }
            Place::Bridge => (None, all(), occurrences[..arity].to_vec()),
        };
        if self.options.occurrences.is_none() {
            uses.clear();
        }
        let needed = match (place, self.options.required) {
            (Place::Head(_, position), Some(required)) => Some(world.column(position, required)),
            _ => None,
        };
        let is_useful = |set: &BitSet| match place {
            Place::Inner(var) => self.is_useful(Some(block.sorts[var]), set),
            Place::Head(..) => {
                !set.is_empty() && needed.as_ref().is_none_or(|all| all.is_subset(set))
            }
            Place::Bridge => self.is_useful(None, set),
        };
        let root_var = root.map(|(var, _)| var);
        let spare = self.atoms - block.body.atoms.len();
        let free = (block.body.head.len()..block.sorts.len()).filter(|&var| Some(var) != root_var);
        let free: Vec<usize> = free.collect();
        self.budget.spend(200 + world.examples.len() as u64)?;
        if spare > 0 && free.is_empty() || !is_useful(&start) {
            return Ok(());
        }
        let mut matcher = Matcher::new(world, block, root_var, self.budget);
        let start = matcher.select(&start)?;
        if !is_useful(&start) {
            return Ok(());
        }
        let choices = |&var: &usize| {
            let table = &tables[block.sorts[var]];
            let fits = |&at: &usize| {
                let used = table.entries[at].uses.first().zip(self.options.occurrences);
                used.is_none_or(|(used, most)| used + occurrences[var] <= most)
            };
            let entries = match free[..] {
                [_] => table.of_size(spare).filter(fits).collect(),
                _ => self.distinct(
                    table,
                    (0..table.of_size(spare).end).filter(fits),
                    block,
                    var,
                )?,
            };
            Ok((var, table, entries))
        };
        let mut emit = |set: &BitSet, hung: &[(usize, usize)]| {
            let set = match place {
                Place::Head(_, position) => {
                    let element = |i| world.examples.get(i)[position] as usize;
                    BitSet::from_fn(world.examples.len(), |i| set.contains(element(i)))
                }
                _ => set.clone(),
            };
            let (atoms, uses, hung) = (self.atoms, uses.clone(), hung.to_vec());
            let recipe = Recipe::Block {
                block: index,
                root,
                hung,
            };
            into(Entry {
                set,
                atoms,
                uses,
                recipe,
            })
        };
        let choices: Vec<_> = free.iter().map(choices).collect::<Result<_, Stop>>()?;
        let mut hanging = Hanging {
            matcher,
            hung: Vec::new(),
            is_useful: &is_useful,
            emit: &mut emit,
        };
        hanging.spend(&choices, spare, &start)
    }

    /// The first of `entries` for each subset of the values that `var` can take.
    fn distinct(
        &self,
        table: &Table,
        entries: impl Iterator<Item = usize>,
        block: &Block,
        var: usize,
    ) -> Result<Vec<usize>, Stop> {
        let reach = self.options.atoms - self.atoms + block.body.atoms.len();
        let values = block.domains[var].intersection(&self.world.balls[block.sorts[var]][reach]);
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        for at in entries {
            self.budget.spend(40 + values.universe() as u64 / 32)?;
            let set = values.intersection(&table.entries[at].set);
            if self.world.serves(block.sorts[var], &set, reach) && seen.insert(set) {
                kept.push(at);
            }
        }
        Ok(kept)
    }
}

/// A variable, the table of its sort, and the entries that may hang from it, smallest first.
type Choices<'a> = (usize, &'a Table, Vec<usize>);

type Emit<'a> = dyn FnMut(&BitSet, &[(usize, usize)]) -> Result<(), Stop> + 'a;

struct Hanging<'a> {
    matcher: Matcher<'a>,
    hung: Vec<(usize, usize)>,
    is_useful: &'a dyn Fn(&BitSet) -> bool,
    emit: &'a mut Emit<'a>,
}

impl<'a> Hanging<'a> {
    /// Hangs exactly `spare` more atoms. `alive` is what the choices so far select.
    fn spend(&mut self, choices: &[Choices<'a>], spare: usize, alive: &BitSet) -> Result<(), Stop> {
        if spare == 0 {
            return (self.emit)(alive, &self.hung);
        }
        for (at, (var, table, entries)) in choices.iter().enumerate() {
            let rest = &choices[at + 1..];
            let least = if rest.is_empty() { spare } else { 1 };
            let below = |atoms| entries.partition_point(|&at| table.entries[at].atoms < atoms);
            let before = self.matcher.allowed[*var];
            for &index in &entries[below(least)..below(spare + 1)] {
                let entry = &table.entries[index];
                self.matcher.allowed[*var] = &entry.set;
                let alive = self.matcher.select(alive)?;
                if (self.is_useful)(&alive) {
                    self.hung.push((*var, index));
                    self.spend(rest, spare - entry.atoms, &alive)?;
                    self.hung.pop();
                }
            }
            self.matcher.allowed[*var] = before;
        }
        Ok(())
    }
}
