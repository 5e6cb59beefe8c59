//! Foreign keys of one column, from names and inclusion.

use std::cmp::Reverse;

use rayon::prelude::*;
use relsep_core::NULL;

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

struct Search<'a, 'b> {
    tables: &'a [RawTable],
    layouts: &'b [Layout],
    candidates: &'b [Option<Candidate<'a>>],
    /// Whether the source declares foreign keys, so that only plain omissions are made good.
    is_declared: bool,
}

pub(super) fn infer<'a>(
    tables: &'a [RawTable],
    layouts: &mut [Layout],
    candidates: &[Option<Candidate<'a>>],
    warnings: &mut Vec<String>,
) {
    let is_declared = tables.iter().any(|table| !table.references.is_empty());
    let search = Search {
        tables,
        layouts,
        candidates,
        is_declared,
    };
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

impl Search<'_, '_> {
    fn best(&self, t: usize, c: usize) -> Option<Match> {
        let namings: Vec<_> = (0..self.tables.len())
            .filter_map(|p| Some((p, self.naming(t, c, p)?)))
            .collect();
        // A column that is named for one table does not refer to another.
        let best = namings.iter().map(|&(_, naming)| naming).max()?;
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
        let matches = namings.into_iter().filter(|&(_, naming)| naming >= least);
        let mut matches: Vec<Match> = matches
            .filter_map(|(p, naming)| self.test(t, c, &foreign, p, naming))
            .collect();
        let rank = |m: &Match| {
            (
                m.naming,
                self.rank(m.parent).0,
                (m.found * 50.0) as u32,
                (m.covered * 5.0) as u32,
            )
        };
        matches.sort_by_key(|m| (rank(m), self.rank(m.parent)));
        let best = matches.pop()?;
        let is_tied = matches.last().is_some_and(|next| rank(next) == rank(&best));
        // Counted ids that fit two tables equally well point to neither.
        (!(is_tied && best.naming <= Naming::Id && matches!(foreign, Key::Whole(_))))
            .then_some(best)
    }

    /// Of two tables with the same key, the one that ranks higher is the parent.
    fn rank(&self, t: usize) -> (Option<Claim>, usize, bool, Reverse<usize>) {
        let claim = self.candidates[t].as_ref().map(|candidate| {
            let name = &self.tables[t].headers[candidate.column];
            let is_other = |other: &RawTable| names::is_key_of(name, &other.name);
            match names::is_key_of(name, &self.tables[t].name) {
                true => Claim::Sure,
                false if self.tables.iter().any(is_other) => Claim::Borrowed,
                false => candidate.claim,
            }
        });
        (
            claim,
            self.tables[t].len,
            self.layouts[t].is_entity,
            Reverse(t),
        )
    }

    /// None if column `c` of table `t` cannot refer to table `p`.
    fn naming(&self, t: usize, c: usize, p: usize) -> Option<Naming> {
        let parent = self.candidates[p].as_ref()?;
        let (name, table) = (&self.tables[t].headers[c], &self.tables[p].name);
        let key = &self.tables[p].headers[parent.column];
        let own = self.candidates[t].as_ref().filter(|own| own.column == c);
        if own.is_some()
            && (p == t || self.rank(p) < self.rank(t) && !names::is_key_of(name, table))
        {
            return None;
        }
        let is_key = |name: &str| {
            (names::is_key_of(name, table) && parent.claim > Claim::Borrowed)
                || (!names::is_generic(key) && name == folded(key))
        };
        let tails = names::tails(name);
        let has_table_name = |tail: &String| names::stems(table).contains(tail);
        let named = if is_key(&folded(name)) {
            Some(Naming::Key)
        } else if names::is_key_of(name, &self.tables[t].name) {
            // The `order_item_id` of `order_item` is no `item_id`.
            None
        } else {
            tails
                .iter()
                .find(|tail| is_key(tail))
                .map(|tail| Naming::Ends(tail.len()))
        };
        Some(match named {
            Some(naming) if names::suits_key(name) || names::is_key_of(name, table) => naming,
            Some(Naming::Key) => Naming::Plain,
            _ if own.is_some_and(|own| own.claim == Claim::Sure) => {
                // Words that two tables both use as ids are the same things; counted ids are not.
                matches!(self.tables[t].columns[c], Cells::Text(_)).then_some(Naming::Nothing)?
            }
            _ if p != t && tails.iter().any(has_table_name) => Naming::Plain,
            _ if p == t
                && names::mentions(name, HIERARCHY)
                && (names::suits_key(name)
                    || tails.len() == 1
                    || names::ends_with(name, &["to", "by"])) =>
            {
                Naming::Plain
            }
            _ if names::is_id(name) || (tails.len() == 1 && names::mentions(name, ENDS)) => {
                Naming::Id
            }
            _ => Naming::Nothing,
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
