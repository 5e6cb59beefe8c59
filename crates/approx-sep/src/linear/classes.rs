//! Examples that lie in the same sets, taken together.

use num_bigint::BigInt;
use relsep_core::{BitSet, Budget, Stop};

/// A classifier gives one label to a whole class. So it is wrong on the class's minority at least,
/// and what is left is a weighted problem on the classes.
pub(crate) struct Classes {
    /// The negative and the positive members of each class.
    members: Vec<[Vec<usize>; 2]>,
    /// The sets, as sets of classes.
    pub(super) columns: Vec<BitSet>,
    pub(super) atoms: Vec<usize>,
    /// The classes with more positives than negatives.
    pub(super) labels: BitSet,
    /// The further errors of giving each class the other label.
    pub(super) costs: Vec<usize>,
    /// The errors on the minorities.
    pub(crate) certain: usize,
}

impl Classes {
    pub(crate) fn new(
        sets: &[&BitSet],
        atoms: impl Fn(usize) -> usize,
        positives: &BitSet,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let count = positives.universe();
        let class_of = refine(sets, count, budget)?;
        let (mut number, mut leaders) = (vec![usize::MAX; count], Vec::new());
        let mut members: Vec<[Vec<usize>; 2]> = Vec::new();
        for (example, &class) in class_of.iter().enumerate() {
            if number[class] == usize::MAX {
                number[class] = leaders.len();
                leaders.push(example);
                members.push(Default::default());
            }
            members[number[class]][usize::from(positives.contains(example))].push(example);
        }
        budget.spend((sets.len() * (40 + leaders.len())) as u64)?;
        let column =
            |set: &&BitSet| BitSet::from_fn(leaders.len(), |class| set.contains(leaders[class]));
        Ok(Self {
            columns: sets.iter().map(column).collect(),
            atoms: (0..sets.len()).map(atoms).collect(),
            labels: BitSet::from_fn(members.len(), |class| {
                members[class][1].len() > members[class][0].len()
            }),
            costs: members
                .iter()
                .map(|[neg, pos]| neg.len().abs_diff(pos.len()))
                .collect(),
            certain: members
                .iter()
                .map(|[neg, pos]| neg.len().min(pos.len()))
                .sum(),
            members,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    /// The classes whose label makes a difference.
    pub(crate) fn rows(&self) -> BitSet {
        BitSet::from_fn(self.len(), |class| self.costs[class] > 0)
    }

    /// 1 for a positive class and -1 for a negative one.
    pub(super) fn sign(&self, class: usize) -> i8 {
        if self.labels.contains(class) { 1 } else { -1 }
    }

    /// An example with the label of its class.
    pub(crate) fn leader(&self, class: usize) -> usize {
        self.members[class][usize::from(self.labels.contains(class))][0]
    }

    /// Disjoint pairs of a positive and a negative in one class, one for each certain error.
    pub(crate) fn clashes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.members
            .iter()
            .flat_map(|[neg, pos]| pos.iter().copied().zip(neg.iter().copied()))
    }

    /// The members of each class that has both labels or is in one of `cores`.
    pub(crate) fn groups(&self, cores: &[Balance]) -> Vec<Vec<usize>> {
        let named =
            BitSet::from_members(self.len(), cores.iter().flatten().map(|(class, _)| *class));
        let matters = |(class, sides): &(usize, &[Vec<usize>; 2])| {
            named.contains(*class) || sides.iter().all(|side| !side.is_empty())
        };
        self.members
            .iter()
            .enumerate()
            .filter(matters)
            .map(|(_, sides)| sides.concat())
            .collect()
    }
}

/// Partition refinement: a number below `count` for each example, equal where no set parts them.
fn refine(sets: &[&BitSet], count: usize, budget: &Budget) -> Result<Vec<usize>, Stop> {
    let (mut class_of, mut sizes) = (vec![0; count], vec![count]);
    let (mut inside, mut moved_to, mut touched) = (vec![0; count], vec![0; count], Vec::new());
    for set in sets {
        if sizes.len() >= count {
            break;
        }
        budget.spend(20 + 4 * set.count() as u64)?;
        for class in set.iter().map(|example| class_of[example]) {
            touched.extend((inside[class] == 0).then_some(class));
            inside[class] += 1;
        }
        for class in touched.drain(..) {
            let part = std::mem::take(&mut inside[class]);
            moved_to[class] = class;
            if part < sizes[class] {
                sizes[class] -= part;
                moved_to[class] = sizes.len();
                sizes.push(part);
            }
        }
        set.iter()
            .for_each(|example| class_of[example] = moved_to[class_of[example]]);
    }
    Ok(class_of)
}

/// Classes with positive multipliers, under which each set holds as much of either label.
pub(crate) type Balance = Vec<(usize, BigInt)>;
