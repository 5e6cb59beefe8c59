//! The constants at one argument position.

use crate::{BitSet, Database, Element, Relation, Tuples};

pub(super) struct Column<'a> {
    /// The examples have none.
    pub(super) relation: Option<&'a Relation>,
    pub(super) arity: usize,
    pub(super) position: usize,
    /// The number of tuples.
    pub(super) uses: usize,
    /// The different constants that are no numbers, and those that are, each rising.
    pub(super) words: Vec<Element>,
    pub(super) numbers: Vec<Element>,
    /// The type that a mode declares, and whether one lets rules name the constants.
    pub(super) declared: Option<&'a str>,
    pub(super) is_declared_constant: bool,
}

impl<'a> Column<'a> {
    /// Those of the examples, and then those of each relation.
    pub(super) fn all(db: &'a Database, examples: &Tuples) -> Vec<Self> {
        let background = &db.schema().background;
        let relations = db.relations().iter().filter(|it| it.condition().is_none());
        let mut columns = Vec::new();
        for relation in [None].into_iter().chain(relations.map(Some)) {
            let tuples = relation.map_or(examples, Relation::tuples);
            let name = relation
                .map(Relation::name)
                .or(background.target.as_deref());
            let modes = background.modes.iter();
            let modes =
                modes.filter(|it| Some(&*it.relation) == name && it.arity == tuples.arity());
            for position in 0..tuples.arity() {
                let distinct = distinct(db, tuples, position).into_iter();
                let (words, numbers) = distinct.partition(|&element| db.number(element).is_nan());
                let mut types = modes.clone().filter_map(|mode| mode.types.get(position));
                columns.push(Self {
                    relation,
                    arity: tuples.arity(),
                    position,
                    uses: tuples.len(),
                    words,
                    numbers,
                    declared: types.next().map(String::as_str),
                    is_declared_constant: modes.clone().any(|it| it.constants.contains(&position)),
                });
            }
        }
        columns
    }

    pub(super) fn distinct(&self) -> usize {
        self.words.len() + self.numbers.len()
    }

    /// Whether it is what its facts are about, which by custom comes first.
    pub(super) fn is_subject(&self) -> bool {
        self.relation.is_some() && self.position == 0
    }
}

fn distinct(db: &Database, tuples: &Tuples, position: usize) -> Vec<Element> {
    let column = tuples.iter().map(|tuple| tuple[position]);
    if 256 * tuples.len() > db.size() {
        let members = BitSet::from_members(db.size(), column.map(|element| element as usize));
        return members.iter().map(|element| element as Element).collect();
    }
    let mut elements = Vec::from_iter(column);
    elements.sort_unstable();
    elements.dedup();
    elements
}

/// The positions of the examples that name them. The others, such as a player or a mark on a board,
/// take a few values over and over.
pub(super) fn ids(columns: &[Column<'_>]) -> Vec<usize> {
    const FEW: usize = 16;
    const OFTEN: usize = 8;
    let head = &columns[..columns[0].arity];
    let most = head.iter().map(Column::distinct).max().unwrap_or(0);
    let is_id = |&at: &usize| {
        let (distinct, uses) = (head[at].distinct(), head[at].uses);
        let recurs = distinct <= FEW && uses >= OFTEN * distinct && 2 * distinct <= most;
        distinct == most || !(recurs || head[at].is_declared_constant)
    };
    (0..head.len()).filter(is_id).collect()
}
