//! Foreign keys of one column, from names and inclusion.

use std::cmp::Reverse;

use rayon::prelude::*;
use relsep_core::NULL;

use super::directory::{Directory, Listing, RIVALS};
use super::primary::{Candidate, Claim};
use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::names::{self, folded};
use crate::raw::{Cells, RawTable};
use crate::tables::{ForeignKey, Layout};

/// Words for another row of the same table.
const HIERARCHY: &[&str] = &[
    "parent",
    "manager",
    "mgr",
    "boss",
    "supervisor",
    "reports",
    "mentor",
    "referrer",
    "referred",
    "spouse",
    "mother",
    "father",
    "previous",
    "prev",
    "next",
];

/// Words for the two ends of an edge.
const ENDS: &[&str] = &[
    "src",
    "dst",
    "source",
    "target",
    "from",
    "to",
    "sender",
    "receiver",
    "recipient",
];

/// What a column's name says of a parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Nothing,
    /// It is the name of some id.
    Id,
    /// It is the table's or its key's name, but could be a plain value's: `status`, `year`.
    Plain,
    /// It ends as the key's name does, with this many letters: `citing_paper_id`.
    Ends(usize),
    Key,
}

/// A parent that a column may refer to.
struct Match {
    parent: usize,
    naming: Naming,
    /// The share of the set values that are among the parent's keys.
    found: f64,
    /// The share of the parent's rows that are referred to.
    covered: f64,
}

/// Of two tables with the same key, the one that ranks higher is the parent.
type Rank = (Option<Claim>, usize, bool, Reverse<usize>);

struct Search<'a, 'b> {
    tables: &'a [RawTable],
    directory: &'b Directory,
    candidates: &'b [Option<Candidate<'a>>],
    ranks: Vec<Rank>,
    /// The parents by the name of their key.
    by_key: Listing,
    /// The parents that values alone can point to: those with whole numbers, and those with text.
    unnamed: [Vec<usize>; 2],
    /// Whether the source declares foreign keys, so that only plain omissions are made good.
    is_declared: bool,
}

pub(super) fn infer<'a>(
    tables: &'a [RawTable],
    directory: &Directory,
    layouts: &mut [Layout],
    candidates: &[Option<Candidate<'a>>],
    warnings: &mut Vec<String>,
) {
    let search = Search::new(tables, directory, layouts, candidates);
    let columns: Vec<(usize, usize)> = (0..tables.len())
        .flat_map(|t| (0..tables[t].headers.len()).map(move |c| (t, c)))
        .filter(|&(t, c)| {
            layouts[t].is_open && !layouts[t].is_barred(c) && !layouts[t].refers_with(c)
        })
        .collect();
    let found: Vec<_> = columns
        .par_iter()
        .map(|&(t, c)| search.best(t, c))
        .collect();
    for ((t, c), found) in columns.into_iter().zip(found) {
        let Some(Match {
            parent,
            naming,
            found,
            ..
        }) = found
        else {
            continue;
        };
        let key = candidates[parent]
            .as_ref()
            .map_or(0, |candidate| candidate.column);
        let (child, key) = (tables[t].label(&[c]), tables[parent].label(&[key]));
        if found == 0.0 {
            warnings.push(format!(
                "{child} is named like {key} but shares no value with it, so they are not joined"
            ));
            continue;
        }
        let share = match (found * 100.0).floor() {
            100.0 => "all".into(),
            share => format!("{share}%"),
        };
        let why = match naming {
            Naming::Nothing | Naming::Id => format!("{share} of its values are in {key}"),
            _ => format!("named like {key}, which has {share} of its values"),
        };
        layouts[t]
            .joins
            .push(ForeignKey::new(vec![c], parent, Reason::Inferred(why)));
    }
}

impl<'a, 'b> Search<'a, 'b> {
    fn new(
        tables: &'a [RawTable],
        directory: &'b Directory,
        layouts: &[Layout],
        candidates: &'b [Option<Candidate<'a>>],
    ) -> Self {
        let key =
            |t: usize, candidate: &Candidate<'_>| folded(&tables[t].headers[candidate.column]);
        let rank = |t: usize| {
            let claim = candidates[t].as_ref().map(|candidate| {
                match directory.by_key_name.get(&key(t, candidate)) {
                    [] => candidate.claim,
                    named if named.contains(&t) => Claim::Sure,
                    _ => Claim::Borrowed,
                }
            });
            (claim, tables[t].len, layouts[t].is_entity, Reverse(t))
        };
        let ranks = Vec::from_iter((0..tables.len()).map(rank));
        let mut parents = Vec::from_iter(0..tables.len());
        parents.sort_by_key(|&p| Reverse((layouts[p].is_entity, ranks[p])));
        let (mut by_key, mut unnamed) = (Listing::default(), [Vec::new(), Vec::new()]);
        for (p, candidate) in parents
            .into_iter()
            .filter_map(|p| Some((p, candidates[p].as_ref()?)))
        {
            let (key, is_weak) = (key(p, candidate), candidate.claim == Claim::Unique);
            // Two tables' `id` are different things, and two tables' `customer_id` the same.
            if by_key.get(&key).len() < RIVALS || (names::is_generic(&key) && !is_weak) {
                by_key.add(key, p);
                match candidate.index.as_ref().map(|index| &index.key) {
                    Some(Key::Whole(_)) if !is_weak => unnamed[0].push(p),
                    Some(Key::Text(_)) => unnamed[1].push(p),
                    _ => {}
                }
            }
        }
        let is_declared = tables.iter().any(|table| !table.references.is_empty());
        Self {
            tables,
            directory,
            candidates,
            ranks,
            by_key,
            unnamed,
            is_declared,
        }
    }

    /// The tables of which the name of a column of table `t` may say something.
    fn named(&self, t: usize, name: &str) -> Vec<usize> {
        let (directory, mut found) = (self.directory, vec![t]);
        for tail in names::tails(name).into_iter().chain([folded(name)]) {
            found.extend(directory.by_key_name.get(&tail));
            found.extend(directory.by_stem.get(&tail));
            if !names::is_generic(&tail) {
                found.extend(self.by_key.get(&tail));
            }
        }
        found.extend(self.agents(name));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// `shippers`, for `shipVia`.
    fn agents(&self, name: &str) -> &[usize] {
        names::deed_of_column(name).map_or(&[], |deed| self.directory.by_deed.get(&deed))
    }

    fn best(&self, t: usize, c: usize) -> Option<Match> {
        let named = self.named(t, &self.tables[t].headers[c]);
        let mut namings = Vec::from_iter(
            named
                .iter()
                .filter_map(|&p| Some((p, self.naming(t, c, p)?))),
        );
        let by_default = self.default_naming(t, c);
        // A column that is named for one table does not refer to another.
        let best = namings
            .iter()
            .map(|&(_, naming)| naming)
            .chain(by_default)
            .max()?;
        let least = if best > Naming::Plain {
            best
        } else {
            Naming::Nothing
        };
        if (self.is_declared && best < Naming::Key)
            || (best == Naming::Nothing && is_quantity(&self.tables[t].columns[c]))
        {
            return None;
        }
        let foreign = Key::of(&self.tables[t], &[c]);
        if let Some(naming) = by_default.filter(|&naming| naming >= least) {
            let others = self.unnamed[usize::from(matches!(foreign, Key::Text(_)))].iter();
            let others = others.filter(|p| named.binary_search(p).is_err());
            let is_above = |&&p: &&usize| self.own(t, c).is_none() || self.ranks[p] > self.ranks[t];
            namings.extend(others.filter(is_above).map(|&p| (p, naming)));
        }
        let matches = namings.into_iter().filter(|&(_, naming)| naming >= least);
        let mut matches: Vec<Match> = matches
            .filter_map(|(p, naming)| self.test(t, c, &foreign, p, naming))
            .collect();
        let rank = |m: &Match| {
            (
                m.naming,
                self.ranks[m.parent].0,
                (m.found * 50.0) as u32,
                (m.covered * 5.0) as u32,
            )
        };
        matches.sort_by_key(|m| (rank(m), self.ranks[m.parent]));
        let best = matches.pop()?;
        let is_tied = matches.last().is_some_and(|next| rank(next) == rank(&best));
        // Counted ids that fit two tables equally well point to neither.
        (!(is_tied && best.naming <= Naming::Id && matches!(foreign, Key::Whole(_))))
            .then_some(best)
    }

    /// The candidate key of table `t`, if it is column `c`.
    fn own(&self, t: usize, c: usize) -> Option<&Candidate<'a>> {
        self.candidates[t].as_ref().filter(|own| own.column == c)
    }

    fn is_sure(&self, t: usize, c: usize) -> bool {
        self.own(t, c).is_some_and(|own| own.claim == Claim::Sure)
    }

    /// The [`naming`](Self::naming) of a table that the column's name says nothing of.
    fn default_naming(&self, t: usize, c: usize) -> Option<Naming> {
        let name = &self.tables[t].headers[c];
        if self.is_sure(t, c) {
            // Words that two tables both use as ids are the same things; counted ids are not.
            return matches!(self.tables[t].columns[c], Cells::Text(_)).then_some(Naming::Nothing);
        }
        let is_end = names::words(name).len() == 1 && names::mentions(name, ENDS);
        Some(if names::is_id(name) || is_end {
            Naming::Id
        } else {
            Naming::Nothing
        })
    }

    /// None if column `c` of table `t` cannot refer to table `p`.
    fn naming(&self, t: usize, c: usize, p: usize) -> Option<Naming> {
        let parent = self.candidates[p].as_ref()?;
        let name = &self.tables[t].headers[c];
        let key = &self.tables[p].headers[parent.column];
        let is_key_of = |name: &str, t| self.directory.by_key_name.get(&folded(name)).contains(&t);
        if self.own(t, c).is_some()
            && (p == t || self.ranks[p] < self.ranks[t] && !is_key_of(name, p))
        {
            return None;
        }
        // In a database, two tables of one name are in two schemas, and each has its own ids.
        if self.is_declared && is_key_of(name, t) && folded(name) != folded(key) && p != t {
            return None;
        }
        let is_key = |name: &str| {
            (is_key_of(name, p) && parent.claim > Claim::Borrowed)
                || (!names::is_generic(key) && name == folded(key))
        };
        let tails = names::tails(name);
        let has_table_name = |tail: &String| self.directory.by_stem.get(tail).contains(&p);
        let named = if is_key(&folded(name)) {
            Some(Naming::Key)
        } else if is_key_of(name, t) {
            // The `order_item_id` of `order_item` is no `item_id`.
            None
        } else {
            tails
                .iter()
                .find(|tail| is_key(tail))
                .map(|tail| Naming::Ends(tail.len()))
        };
        Some(match named {
            Some(naming) if names::suits_key(name) || is_key_of(name, p) => naming,
            Some(Naming::Key) => Naming::Plain,
            _ if self.is_sure(t, c) => self.default_naming(t, c)?,
            _ if p != t && (tails.iter().any(has_table_name) || self.agents(name).contains(&p)) => {
                Naming::Plain
            }
            _ if p == t
                && names::mentions(name, HIERARCHY)
                && (names::suits_key(name)
                    || tails.len() == 1
                    || names::ends_with(name, &["to", "by"])) =>
            {
                Naming::Plain
            }
            _ => self.default_naming(t, c)?,
        })
    }

    fn test(
        &self,
        t: usize,
        c: usize,
        foreign: &Key<'_>,
        parent: usize,
        naming: Naming,
    ) -> Option<Match> {
        let candidate = self.candidates[parent].as_ref()?;
        let is_named = naming > Naming::Plain;
        let sure = Match {
            parent,
            naming,
            found: 1.0,
            covered: 1.0,
        };
        // A key with repeats is reported once something refers to it.
        let Some(index) = &candidate.index else {
            return is_named.then_some(sure);
        };
        let is_weak = candidate.claim == Claim::Unique;
        if naming < Naming::Plain && !may_include(index, foreign, naming) {
            return None;
        }
        let set = foreign.count_set();
        if set == 0 || index.key.len() == 0 {
            return (is_named && !is_weak).then_some(sure);
        }
        let rows = index.resolve(foreign);
        let mut is_referred = vec![false; index.key.len()];
        let hits = rows
            .iter()
            .filter(|&&row| row != NULL)
            .map(|&row| is_referred[row as usize] = true)
            .count();
        let distinct = is_referred.iter().filter(|&&referred| referred).count();
        let (found, covered) = (
            hits as f64 / set as f64,
            distinct as f64 / index.key.len() as f64,
        );
        let is_counted = matches!(index.key, Key::Whole(_));
        let accepted = match naming {
            Naming::Key | Naming::Ends(_) => !is_weak || found >= 0.5,
            // Measures that share a name, as `age` does, may differ in every row of a small table.
            Naming::Plain if is_counted && is_weak => {
                found >= 0.9 && candidate.column == 0 && index.key.len() > 2
            }
            Naming::Plain => found >= if is_counted { 0.9 } else { 0.5 },
            _ if is_counted => {
                let spans = naming == Naming::Id
                    && found >= 0.99
                    && distinct >= 10
                    && covered >= 0.5
                    && self.is_role(t, c);
                // Keys that come in runs or are round are easy to hit, however wide their range.
                let is_beyond_chance = || found >= 0.95 && distinct >= 20 && index.density() <= 0.6;
                !is_weak && (spans || is_beyond_chance())
            }
            _ => {
                found >= 0.8
                    && distinct >= 2
                    && (!is_weak || found == 1.0 && !is_quantity(&self.tables[t].columns[c]))
            }
        };
        accepted.then_some(Match {
            parent,
            naming,
            found,
            covered,
        })
    }

    /// Whether the column is named for a part that a row plays, as `buyer_id` is, and not for a
    /// kind of thing whose table is absent, as `store_id` may be.
    fn is_role(&self, t: usize, c: usize) -> bool {
        const ROLES: &[&str] = &[
            "buyer", "seller", "owner", "author", "follower", "followee", "followed", "friend",
            "payer", "payee", "winner", "loser", "home", "away", "assignee", "reviewer", "by",
            "child", "parent",
        ];
        let name = &self.tables[t].headers[c];
        names::mentions(name, ROLES) || names::mentions(name, ENDS)
    }
}

/// Whether the cells are fractions or times, which match a key only by name.
fn is_quantity(cells: &Cells) -> bool {
    let is_value = |word: &str| {
        let is_fraction = word
            .parse::<f64>()
            .is_ok_and(|number| number.fract() != 0.0);
        is_fraction || crate::value::time::parse(word, true).is_some()
    };
    match cells {
        Cells::Whole(_) => false,
        Cells::Real(_) | Cells::Time(_) => true,
        Cells::Text(text) => text.words.iter().any(is_value),
    }
}

/// A quick look that rules out most pairs of columns.
fn may_include(index: &Index<'_>, foreign: &Key<'_>, naming: Naming) -> bool {
    match (&index.key, foreign) {
        (Key::Whole(_), Key::Whole(_)) if naming == Naming::Id || index.is_sparse() => {}
        // Single letters are grades and flags more often than keys.
        (Key::Text(_), Key::Text(text)) if text.words.text.len() > text.words.len() => {}
        _ => return false,
    }
    let spread = (0..foreign.len())
        .step_by(foreign.len() / 200 + 1)
        .filter(|&row| foreign.is_set(row));
    let (looked, found) = spread.fold((0, 0), |(all, found), row| {
        (all + 1, found + usize::from(index.has(foreign, row)))
    });
    looked < 30 || 2 * found >= looked
}
