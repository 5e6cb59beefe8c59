//! The distinct sets of tuples that small queries select in one database.
//!
//! A connected query is a tree of blocks glued at cut variables. What hangs from a cut variable
//! matters only through the set of elements that it selects, so each such set is made once, with
//! a smallest query, and shared. Only the blocks themselves are enumerated by their syntax.

mod blocks;
mod level;
mod matcher;
mod memory;
mod table;
mod world;

use hashbrown::HashSet;
use relsep_core::{Atom, BitSet, Budget, Database, Language, Query, Stop, Tuples, Var};

use self::blocks::{Block, Growth};
use self::level::{Level, Place};
use self::table::{Recipe, Table};
use self::world::World;
use crate::Options;
use crate::body::Literal;
use memory::Memory;

/// Every non-empty set of the given tuples that a query of the class selects, each with a query
/// of the fewest atoms. They come smallest query first; set 0 is all tuples, by no atoms.
pub struct Extensions {
    db: Database,
    arity: usize,
    /// The relation of each link.
    sources: Vec<usize>,
    blocks: Vec<Block>,
    /// A table for each sort.
    inner: Vec<Table>,
    head: Table,
    /// The first entry of `head` for each set.
    listed: Vec<usize>,
}

impl Extensions {
    /// Enumerates and evaluates the class. It ignores the cutoff of `db`, if there is one.
    ///
    /// # Panics
    /// If a tuple has an element that the database lacks, or `options` allows more than 64 atoms.
    pub fn new(
        db: &Database,
        tuples: &Tuples,
        options: &Options,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        assert!(options.atoms <= Language::MAX_PARAMETER);
        let uses = |arity| vec![0; options.occurrences.map_or(0, |_| arity)];
        let mut all = Self {
            db: db.clone(),
            arity: tuples.arity(),
            sources: Vec::new(),
            blocks: Vec::new(),
            inner: Vec::new(),
            head: Table::new(BitSet::full(tuples.len()), uses(tuples.arity())),
            listed: Vec::new(),
        };
        if !tuples.is_empty() {
            let world = World::new(db, tuples, options, budget)?;
            all.sources = world.links.iter().map(|link| link.source).collect();
            let table = |balls: &Vec<BitSet>| Table::new(balls[options.atoms].clone(), uses(1));
            all.inner = world.balls.iter().map(table).collect();
            all.fill(&world, options, budget)?;
        }
        let mut seen = HashSet::new();
        let is_first =
            |&at: &usize| options.occurrences.is_none() || seen.insert(&all.head.entries[at].set);
        all.listed = (0..all.head.entries.len()).filter(is_first).collect();
        drop(seen);
        Ok(all)
    }

    fn fill(&mut self, world: &World, options: &Options, budget: &Budget) -> Result<(), Stop> {
        let mut memory = Memory(options.memory);
        let mut growing = Block::seeds(world);
        for atoms in 1..=options.atoms {
            let grown = Growth::run(&growing, world, options, budget, &mut memory)?;
            let is_open = |block: &&Block| !block.is_closed;
            memory.0 += growing
                .iter()
                .filter(is_open)
                .map(Block::bytes)
                .sum::<usize>();
            self.blocks
                .extend(grown.iter().filter(|block| block.is_closed).cloned());
            growing = grown;

            let level = Level {
                world,
                options,
                budget,
                atoms,
            };
            level.conjoin(&mut self.head, None, &mut memory)?;
            for (sort, table) in self.inner.iter_mut().enumerate() {
                let mut slots = world
                    .links
                    .iter()
                    .flat_map(|link| link.sorts.iter().zip(&link.room));
                if slots.any(|(&other, &room)| other == sort && room >= atoms) {
                    table.narrow(&world.balls[sort][options.atoms - atoms]);
                    level.conjoin(table, Some(sort), &mut memory)?;
                }
            }
            for (index, block) in self.blocks.iter().enumerate() {
                for place in places(block, world, atoms) {
                    if !self.admits(block, place, options)? {
                        continue;
                    }
                    let Place::Inner(var) = place else {
                        let mut offer = |entry| self.head.offer(entry, &mut memory);
                        level.decorate((index, block), place, &self.inner, &mut offer)?;
                        continue;
                    };
                    // The tables are being read, so new entries wait in one of their own.
                    let table = &self.inner[block.sorts[var]];
                    let mut waiting = Table::new(table.mask.clone(), table.entries[0].uses.clone());
                    let mut spare = Memory(memory.0);
                    let mut offer = |entry| waiting.offer(entry, &mut spare);
                    level.decorate((index, block), place, &self.inner, &mut offer)?;
                    for entry in waiting.entries.into_iter().skip(1) {
                        self.inner[block.sorts[var]].offer(entry, &mut memory)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn admits(&self, block: &Block, place: Place, options: &Options) -> Result<bool, Stop> {
        let Some(admit) = options.admit.filter(|_| block.body.atoms.len() > 1) else {
            return Ok(true);
        };
        let head = match place {
            Place::Head(var, _) => vec![var as Var],
            _ => block.body.head.clone(),
        };
        let atom = |atom: &Literal| self.db.atom(self.sources[atom.relation], &atom.args);
        admit(&Query::new(
            head,
            block.body.atoms.iter().map(atom).collect(),
        ))
    }

    /// The number of sets.
    #[expect(clippy::len_without_is_empty, reason = "there is always set 0")]
    pub fn len(&self) -> usize {
        self.listed.len()
    }

    /// The indices of the tuples in set `index`.
    pub fn set(&self, index: usize) -> &BitSet {
        &self.head.entries[self.listed[index]].set
    }

    /// The fewest atoms that select set `index`.
    pub fn atoms(&self, index: usize) -> usize {
        self.head.entries[self.listed[index]].atoms
    }

    /// A query with that many atoms that selects it.
    pub fn query(&self, index: usize) -> Query {
        let head: Vec<Var> = (0..self.arity as Var).collect();
        let (mut atoms, mut fresh) = (Vec::new(), self.arity as Var);
        self.write(
            &self.head,
            self.listed[index],
            &head,
            &mut fresh,
            &mut atoms,
        );
        Query::new(head, atoms)
    }

    fn write(
        &self,
        table: &Table,
        entry: usize,
        head: &[Var],
        fresh: &mut Var,
        atoms: &mut Vec<Atom>,
    ) {
        match &table.entries[entry].recipe {
            Recipe::True => {}
            Recipe::Both(a, b) => {
                self.write(table, *a, head, fresh, atoms);
                self.write(table, *b, head, fresh, atoms);
            }
            Recipe::Block { block, root, hung } => {
                let block = &self.blocks[*block];
                let name = |var: usize| match *root {
                    Some((root, position)) if root == var => head[position],
                    None if var < head.len() => head[var],
                    _ => std::mem::replace(fresh, *fresh + 1),
                };
                let names: Vec<Var> = (0..block.sorts.len()).map(name).collect();
                for atom in &block.body.atoms {
                    let args: Vec<Var> = atom.args.iter().map(|&var| names[var as usize]).collect();
                    atoms.push(self.db.atom(self.sources[atom.relation], &args));
                }
                for &(var, entry) in hung {
                    self.write(
                        &self.inner[block.sorts[var]],
                        entry,
                        &[names[var]],
                        fresh,
                        atoms,
                    );
                }
            }
        }
    }
}

/// Where a part with `atoms` atoms that starts with `block` can be attached.
fn places(block: &Block, world: &World, atoms: usize) -> Vec<Place> {
    if !block.body.head.is_empty() {
        return vec![Place::Bridge];
    }
    let mut places = Vec::new();
    for (var, &sort) in block.sorts.iter().enumerate() {
        let positions = (0..world.head.len()).filter(|&at| world.head[at] == sort);
        places.extend(positions.map(|position| Place::Head(var, position)));
        let has_room = |atom: &Literal| {
            let mut slots = atom.args.iter().zip(&world.links[atom.relation].room);
            slots.all(|(&arg, &room)| arg as usize != var || room >= atoms)
        };
        if block.body.atoms.iter().all(has_room) {
            places.push(Place::Inner(var));
        }
    }
    places
}
