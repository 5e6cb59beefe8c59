//! Colour refinement along the short lists of a structure, such as the bonds of a molecule.
//!
//! A row's colour at depth 0 is its categories. At the next depth it also has the colours of its
//! neighbours. Thousands of deep patterns are thus at hand without a search for each.

use hashbrown::HashMap;

use super::census::{Census, Colouring};
use super::node::Node;
use super::route::Route;
use crate::column::{Cells, Column, Source, mix};

/// Lists that are longer on average are no neighbourhoods.
const MEAN_DEGREE: usize = 8;

const MAX_DEPTH: usize = 3;

/// A column with more categories, or with more before it, is no part of a colour.
const MOST_LEVELS: usize = 128;

const MOST_COLUMNS: usize = 16;

impl Colouring {
    /// The colouring, if the node has neighbours to that depth.
    fn new(nodes: &[Node], node: usize, depth: usize) -> Option<Self> {
        let node = &nodes[node];
        let below = match depth {
            0 => None,
            _ => {
                let short = |route: &&Route| route.targets.len() <= MEAN_DEGREE * route.len();
                let rank = |route: &&Route| (route.path.steps.len(), !route.targets.len());
                let route = node.routes.iter().filter(short).min_by_key(rank)?;
                Some((route, Self::new(nodes, route.end, depth - 1)?))
            }
        };
        let plain = node.columns.iter().filter(|column| is_colour(column));
        let mut new = Self {
            of_row: Vec::with_capacity(node.len),
            columns: plain.take(MOST_COLUMNS).cloned().collect(),
            codes: Vec::new(),
            below: None,
            offsets: vec![0],
            neighbours: Vec::new(),
            above: vec![Vec::new(); below.as_ref().map_or(0, |below| below.1.len())],
        };
        let mut known = HashMap::new();
        for row in 0..node.len {
            let codes = new.columns.iter().map(|column| code(column, row));
            let (near, colours) = match &below {
                Some((route, below)) => (route.of(row), &below.of_row[..]),
                None => (&[][..], &[][..]),
            };
            let near = near.iter().map(|&target| colours[target as usize]);
            let around = near.clone().map(|colour| mix(1, colour.into()));
            let hash = (codes.clone().map(u64::from)).fold(around.fold(0, u64::wrapping_add), mix);
            let colour = *known.entry(hash).or_insert_with(|| {
                let start = new.neighbours.len();
                new.codes.extend(codes);
                for colour in near {
                    new.neighbours.push(colour);
                    new.above[colour as usize].push(new.offsets.len() as u32 - 1);
                }
                new.neighbours[start..].sort_unstable();
                new.offsets.push(new.neighbours.len() as u32);
                new.offsets.len() as u32 - 2
            });
            new.of_row.push(colour);
        }
        new.below = below.map(|(route, below)| (route.path.clone(), below.into()));
        Some(new)
    }

    /// The number of colours.
    pub(crate) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub(crate) fn code(&self, colour: u32, column: usize) -> u32 {
        self.codes[colour as usize * self.columns.len() + column]
    }

    #[inline]
    pub(crate) fn above(&self, below: usize) -> &[u32] {
        &self.above[below]
    }

    /// The colours of the neighbours, sorted.
    #[inline]
    pub(crate) fn neighbours(&self, colour: u32) -> &[u32] {
        let at = colour as usize;
        &self.neighbours[self.offsets[at] as usize..self.offsets[at + 1] as usize]
    }
}

fn is_colour(column: &Column) -> bool {
    let few = matches!(&column.cells, Cells::Category { names, .. } if names.len() <= MOST_LEVELS);
    column.atoms <= 2 && (few || matches!(column.source, Source::Member(_)))
}

fn code(column: &Column, row: usize) -> u32 {
    match &column.cells {
        Cells::Category { codes, .. } => codes[row],
        Cells::Ordered { bins, .. } => u32::from(bins[row] == 2),
    }
}

impl Census {
    /// One for each depth that the end of an undated route has.
    pub(super) fn all(nodes: &[Node], route: &Route) -> Vec<Self> {
        use rayon::prelude::*;
        let census = |depth| Some(Self::new(Colouring::new(nodes, route.end, depth)?, route));
        (1..MAX_DEPTH + 1)
            .into_par_iter()
            .filter_map(census)
            .collect()
    }

    fn new(colouring: Colouring, route: &Route) -> Self {
        let (mut counts, mut entries) = (vec![0u32; colouring.len()], Vec::new());
        let mut offsets = vec![0; colouring.len() + 1];
        for example in 0..route.len() {
            let colours = route.of(example).iter();
            let colours = colours.map(|&row| colouring.of_row[row as usize] as usize);
            colours.clone().for_each(|colour| counts[colour] += 1);
            for colour in colours {
                if counts[colour] > 0 {
                    entries.push((
                        colour,
                        [example as u32, std::mem::take(&mut counts[colour])],
                    ));
                    offsets[colour] += 1;
                }
            }
        }
        (1..offsets.len()).for_each(|at| offsets[at] += offsets[at - 1]);
        let mut holders = vec![[0; 2]; entries.len()];
        for (colour, holder) in entries {
            offsets[colour] -= 1;
            holders[offsets[colour] as usize] = holder;
        }
        for ends in offsets.windows(2) {
            holders[ends[0] as usize..ends[1] as usize].sort_by_key(|holder| !holder[1]);
        }
        Self {
            colouring,
            offsets,
            holders,
        }
    }

    #[inline]
    pub(crate) fn holders(&self, colour: u32) -> &[[u32; 2]] {
        let at = colour as usize;
        &self.holders[self.offsets[at] as usize..self.offsets[at + 1] as usize]
    }
}
