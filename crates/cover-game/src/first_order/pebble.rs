//! The k-pebble game on all placements at once. After r rounds, two placements have one colour
//! exactly if no formula with k variables and quantifier rank r tells them apart.

use relsep_core::{Budget, Element, Stop, Structure};

use crate::numbering::Numbering;

/// The most placements in one game.
const MAX_PLACEMENTS: usize = 1 << 24;

/// An atom over pebbles: a symbol, or none for equality, and the pebble at each argument.
pub(super) type Literal = (Option<u32>, Vec<usize>);

/// The atoms that are true of a placement. A pebble that is off the board has the value `size`.
pub(super) fn atoms(structure: &Structure, placement: &[Element]) -> Vec<Literal> {
    let first = |element: &Element| placement.iter().position(|other| other == element);
    let mut atoms = Vec::new();
    for (pebble, &element) in placement.iter().enumerate() {
        if element as usize == structure.size() {
            continue;
        }
        let earliest = first(&element).unwrap_or(pebble);
        atoms.push((None, vec![earliest, pebble]));
        for (fact, _) in structure
            .occurrences(element)
            .filter(|&(_, at)| at == 0 && earliest == pebble)
        {
            let (symbol, args) = structure.fact(fact);
            if args.iter().all(|arg| placement.contains(arg)) {
                atoms.push((Some(symbol), args.iter().filter_map(first).collect()));
            }
        }
    }
    atoms.sort_unstable();
    atoms
}

#[derive(Clone)]
pub(super) struct Pebbles {
    k: usize,
    /// For each structure, one more than its size.
    radices: Vec<usize>,
    /// For each structure, the colour of each placement.
    colours: Vec<Vec<u32>>,
    count: usize,
}

impl Pebbles {
    pub(super) fn new<'a>(
        structures: impl IntoIterator<Item = &'a Structure>,
        k: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut radices, mut colours, mut room) = (Vec::new(), Vec::new(), MAX_PLACEMENTS);
        let mut numbering = Numbering::default();
        for structure in structures {
            let radix = structure.size() + 1;
            let count = u32::try_from(k).ok().and_then(|k| radix.checked_pow(k));
            let count = count.filter(|&count| count <= room).ok_or(Stop::Memory)?;
            room -= count;
            let (mut table, mut placement) = (Vec::with_capacity(count), vec![0; k]);
            for index in 0..count {
                if index % radix == 0 {
                    budget.spend((k * (20 * radix + structure.facts().len())) as u64)?;
                }
                let mut rest = index;
                for element in placement.iter_mut().rev() {
                    (*element, rest) = ((rest % radix) as Element, rest / radix);
                }
                table.push(numbering.of(atoms(structure, &placement)));
            }
            radices.push(radix);
            colours.push(table);
        }
        Ok(Self {
            k,
            radices,
            colours,
            count: numbering.len(),
        })
    }

    /// Plays one more round. False if that changed nothing.
    pub(super) fn refine(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let (mut next, mut count) = (self.colours.clone(), 0);
        for pebble in 0..self.k {
            let (mut lines, mut refined, mut line) =
                (Numbering::default(), Numbering::default(), Vec::new());
            for ((&radix, old), new) in self.radices.iter().zip(&self.colours).zip(&mut next) {
                budget.spend(10 * old.len() as u64)?;
                let stride = radix.pow((self.k - 1 - pebble) as u32);
                let starts = (0..old.len())
                    .step_by(stride * radix)
                    .flat_map(|at| at..at + stride);
                for start in starts {
                    let along = (start..start + stride * radix).step_by(stride);
                    line.extend(along.clone().take(radix - 1).map(|at| old[at]));
                    let reached = lines.of_set(&mut line);
                    along.for_each(|at| new[at] = refined.of((new[at], reached)));
                }
            }
            count = refined.len();
        }
        self.colours = next;
        Ok(std::mem::replace(&mut self.count, count) < count)
    }

    /// The colour of a placement in a structure. Pebbles past its end are off the board.
    pub(super) fn colour(&self, structure: usize, placement: &[Element]) -> u32 {
        let radix = self.radices[structure];
        let digit = |pebble| {
            placement
                .get(pebble)
                .map_or(radix - 1, |&e: &Element| e as usize)
        };
        self.colours[structure][(0..self.k).fold(0, |index, pebble| index * radix + digit(pebble))]
    }

    /// The colours of the placements with every pebble on the board, in lexicographic order.
    pub(super) fn full_placements(&self, structure: usize) -> Vec<u32> {
        let radix = self.radices[structure];
        let is_full = |index: usize| {
            (0..self.k as u32).all(|digit| index / radix.pow(digit) % radix < radix - 1)
        };
        let colours = self.colours[structure].iter().enumerate();
        colours
            .filter_map(|(index, &colour)| is_full(index).then_some(colour))
            .collect()
    }

    pub(super) fn placements(&self) -> usize {
        self.colours.iter().map(Vec::len).sum()
    }
}
