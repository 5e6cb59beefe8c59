//! One `SELECT`, built up a join and a filter at a time.

use relsep_core::Time;

use crate::aliases::{Aliases, reads};
use crate::{Dialect, times};

/// The cutoff of an entity that has none. It is before every date.
pub(crate) const NO_CUTOFF: Time = -9_000_000_000_000_000;
/// Before every cutoff.
pub(crate) const START: Time = -9_100_000_000_000_000;
/// After every cutoff.
pub(crate) const END: Time = 9_000_000_000_000_000;
/// Joins are shared up to so many tables, which is well under SQLite's 64.
const MAX_TABLES: usize = 40;

/// The `FROM` and `WHERE` of a `SELECT`.
///
/// If its rows come with a [`cutoff`](Self::cutoff), limits on time are filters like any other.
/// If not, they are gathered, and each row holds for the cutoffs with `since < cutoff <= until`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Select {
    joins: Vec<Join>,
    members: Vec<Member>,
    filters: Vec<String>,
    since: Vec<String>,
    until: Vec<String>,
    pub(crate) cutoff: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Join {
    table: String,
    alias: String,
    on: Vec<String>,
    is_left: bool,
    /// Whether it is one of the user's tables, joined by its key.
    is_parent: bool,
    /// A condition that a left join would pass only where it found a row.
    found: Option<String>,
}

/// The test that a `value` is in the `column` of a `table`, which repeats no value.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Member {
    value: String,
    table: String,
    column: String,
}

/// One `SELECT` as a part of another: the rows that pass some conditions.
pub(crate) struct Absorbed {
    pub(crate) conditions: Vec<String>,
    pub(crate) aliases: Aliases,
}

impl Absorbed {
    /// A `value` of the part, which is null in the other rows.
    pub(crate) fn value(&self, value: &str) -> String {
        only_if(&self.conditions, &self.aliases.apply(value))
    }

    /// 1 in the rows of the part, and 0 in the others.
    pub(crate) fn indicator(&self) -> String {
        match &self.conditions[..] {
            [] => "1".into(),
            all => format!("CASE WHEN {} THEN 1 ELSE 0 END", all.join(" AND ")),
        }
    }
}

/// How an answer depends on the cutoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timing {
    /// Not at all.
    Fixed,
    /// Once true, it stays true.
    Since,
    /// It may come and go.
    Spans,
}

impl Select {
    /// Joins `table` where its `columns` equal `values`, and returns its alias.
    pub(crate) fn join(&mut self, table: &str, columns: &[String], values: &[String]) -> String {
        let alias = self.alias_for(table);
        let columns = qualify(&alias, columns);
        self.joins.push(Join {
            table: table.into(),
            alias: alias.clone(),
            on: equal(&columns, values),
            is_left: false,
            is_parent: false,
            found: columns.first().map(|it| format!("{it} IS NOT NULL")),
        });
        alias
    }

    pub(crate) fn left_join(&mut self, table: &str, columns: &[String], to: &[String]) -> String {
        let alias = self.join(table, columns, to);
        self.amend(|join| join.is_left = true);
        alias
    }

    fn alias_for(&self, table: &str) -> String {
        let initial = &table[..1];
        let namesakes = self.joins.iter().filter(|it| it.alias.starts_with(initial));
        match namesakes.count() {
            0 => initial.to_owned(),
            taken => format!("{initial}{}", taken + 1),
        }
    }

    fn amend(&mut self, change: impl FnOnce(&mut Join)) {
        if let Some(join) = self.joins.last_mut() {
            change(join);
        }
    }

    /// Notes that the latest join is to one of the user's tables, by its key.
    pub(crate) fn mark_parent(&mut self) {
        self.amend(|join| join.is_parent = true);
    }

    /// Adds a condition to the latest join.
    pub(crate) fn and_on(&mut self, condition: &str) {
        self.amend(|join| join.on.push(condition.into()));
    }

    /// Adds a filter that no row passes unless the latest join finds one for it.
    pub(crate) fn filter_found(&mut self, condition: String) {
        self.amend(|join| join.found = Some(condition.clone()));
        self.filter(condition);
    }

    /// Keeps the rows whose `value` is in the `column` of a `table` that repeats no value.
    pub(crate) fn member(&mut self, value: &str, table: &str, column: &str) {
        let member = Member {
            value: value.into(),
            table: table.into(),
            column: column.into(),
        };
        if !self.members.contains(&member) {
            self.members.push(member);
        }
    }

    pub(crate) fn filter(&mut self, condition: String) {
        if !self.filters.contains(&condition) {
            self.filters.push(condition);
        }
    }

    /// Keeps a row only under cutoffs after `time`, which is not null.
    pub(crate) fn since(&mut self, time: String) {
        match &self.cutoff {
            Some(cutoff) => self.filter(format!("{time} < {cutoff}")),
            None if self.since.contains(&time) => {}
            None => self.since.push(time),
        }
    }

    /// Keeps a row only under cutoffs no later than `time`, which is not null.
    pub(crate) fn until(&mut self, time: String) {
        match &self.cutoff {
            Some(cutoff) => self.filter(format!("{cutoff} <= {time}")),
            None => self.until.push(time),
        }
    }

    /// Drops the rows where a time that is about to be used as a limit is null.
    pub(crate) fn needs_time(&mut self, time: &str) {
        if self.cutoff.is_none() {
            self.filter(format!("{time} IS NOT NULL"));
        }
    }

    pub(crate) fn tables(&self) -> usize {
        self.joins.len()
    }

    pub(crate) fn timing(&self) -> Timing {
        match (&self.since[..], &self.until[..]) {
            ([], []) => Timing::Fixed,
            (_, []) => Timing::Since,
            _ => Timing::Spans,
        }
    }

    /// Whether each row's span is this long.
    pub(crate) fn lasts(&self, window: Time) -> bool {
        let is_one = |since| self.until == [times::later(since, window)];
        window <= times::LONGEST && matches!(&self.since[..], [since] if is_one(since))
    }

    /// Whether each row's span starts at this `time`.
    pub(crate) fn starts_at(&self, time: &str) -> bool {
        self.since == [time]
    }

    /// The start of each row's span.
    pub(crate) fn start(&self, dialect: Dialect) -> String {
        let latest = dialect.greatest(&self.since);
        latest.unwrap_or_else(|| START.to_string())
    }

    /// The end of each row's span.
    pub(crate) fn end(&self, dialect: Dialect) -> String {
        let earliest = dialect.least(&self.until);
        earliest.unwrap_or_else(|| END.to_string())
    }

    /// The columns that carry the cutoff, or as much of the span as `timing` calls for.
    pub(crate) fn time_columns(&self, timing: Timing, dialect: Dialect) -> Vec<String> {
        let cutoff = self.cutoff.as_ref().map(|cutoff| named(cutoff, "cutoff"));
        let since = (timing >= Timing::Since).then(|| named(&self.start(dialect), "since"));
        let until = (timing == Timing::Spans).then(|| named(&self.end(dialect), "until"));
        [cutoff, since, until].into_iter().flatten().collect()
    }

    /// Takes over the [`time_columns`](Self::time_columns) of the latest join, which has that `alias`.
    pub(crate) fn inherit(&mut self, alias: &str, timing: Timing) {
        let kept = self.filters.len();
        if timing >= Timing::Since {
            self.since(format!("{alias}.since"));
        }
        if timing == Timing::Spans {
            self.until(format!("{alias}.until"));
        }
        if timing == Timing::Spans && self.tables() > 1 {
            // A key has many spans, and the join must find only the one with the cutoff.
            let limits = self.filters.split_off(kept);
            self.amend(|join| join.on.extend(limits));
        }
    }

    /// Whether each row holds for the same cutoffs as in `other`.
    pub(crate) fn has_span_of(&self, other: &Self) -> bool {
        (&self.since, &self.until) == (&other.since, &other.until)
    }

    /// Whether the joins of `other` past the first `shared` may be added.
    pub(crate) fn has_room_for(&self, other: &Self, shared: usize) -> bool {
        self.tables() + other.tables() + other.members.len() - shared <= MAX_TABLES
    }

    /// Takes in `part`, which starts with the same `shared` joins and repeats none of their rows.
    /// Its other joins become left joins, each made once, so that no row is lost.
    pub(crate) fn absorb(&mut self, part: &Self, shared: usize) -> Absorbed {
        let mut part = part.clone();
        for member in std::mem::take(&mut part.members) {
            // Engines turn `IN (SELECT ...)` into a join only at the top of a `WHERE`.
            if !self.members.contains(&member) {
                part.join(&member.table, &[member.column], &[member.value]);
            }
        }
        let (mut aliases, mut conditions) = (Aliases::default(), Vec::new());
        for join in &part.joins[shared..] {
            let called = |alias: &str| {
                let mut aliases = aliases.clone();
                aliases.add(&join.alias, alias);
                Join {
                    alias: alias.into(),
                    on: join.on.iter().map(|it| aliases.apply(it)).collect(),
                    is_left: true,
                    found: join.found.as_ref().map(|it| aliases.apply(it)),
                    ..join.clone()
                }
            };
            let is_same = |it: &&Join| it.table == join.table && it.on == called(&it.alias).on;
            let known = self.joins[shared..].iter().find(is_same).cloned();
            let alias = (known.as_ref()).map_or(self.alias_for(&join.table), |it| it.alias.clone());
            let joined = called(&alias);
            conditions.extend(joined.found.clone().filter(|_| !join.is_left));
            self.joins.extend(known.is_none().then_some(joined));
            aliases.add(&join.alias, &alias);
        }
        for filter in part.filters.iter().map(|filter| aliases.apply(filter)) {
            if !self.filters.contains(&filter) && !conditions.contains(&filter) {
                conditions.push(filter);
            }
        }
        Absorbed {
            conditions,
            aliases,
        }
    }

    /// The joins that settle which rows there are and what their `key` is. The rest only look up
    /// parents, so selects with one stem can be [absorbed](Self::absorb) into it.
    pub(crate) fn stem(&self, key: &[String]) -> Self {
        let values = self.members.iter().map(|member| &member.value);
        let needed = Vec::from_iter(values.chain(key));
        let matters = |it: &Join| !it.is_parent || needed.iter().any(|sql| reads(sql, &it.alias));
        let last = self.joins.iter().rposition(matters).unwrap_or(0);
        Self {
            joins: self.joins[..=last].into(),
            members: self.members.clone(),
            cutoff: self.cutoff.clone(),
            ..Self::default()
        }
    }

    /// Adds a filter, or if that only asks a left join to find a row, makes the join an inner one.
    pub(crate) fn insist(&mut self, condition: &str) {
        let mut joins = self.joins.iter_mut();
        match joins.find(|join| join.is_parent && join.found.as_deref() == Some(condition)) {
            Some(join) => join.is_left = false,
            None => self.filter(condition.into()),
        }
    }

    /// Adds the joins and filters that `after` has beyond `before`.
    pub(crate) fn replay(&mut self, before: &Self, after: &Self) {
        self.joins
            .extend_from_slice(&after.joins[before.joins.len()..]);
        self.filters
            .extend_from_slice(&after.filters[before.filters.len()..]);
    }

    pub(crate) fn sql(&self, columns: &[String]) -> String {
        self.render("SELECT", columns)
    }

    pub(crate) fn distinct(&self, columns: &[String]) -> String {
        self.render("SELECT DISTINCT", columns)
    }

    fn render(&self, verb: &str, columns: &[String]) -> String {
        // A column may start a line of its own.
        let spaced = |it: &String| format!("{}{it}", if it.starts_with('\n') { "" } else { " " });
        let mut sql = verb.to_owned() + &Vec::from_iter(columns.iter().map(spaced)).join(",");
        for (at, join) in self.joins.iter().enumerate() {
            let Join { table, alias, .. } = join;
            let kind = if join.is_left { "LEFT JOIN" } else { "JOIN" };
            sql += &match (at, &join.on[..]) {
                (0, _) => format!("\nFROM {table} {alias}"),
                (_, []) => format!("\n{kind} {table} {alias} ON 1 = 1"),
                (_, on) => format!("\n{kind} {table} {alias} ON {}", on.join(" AND ")),
            };
        }
        let is_in =
            |it: &Member| format!("{} IN (SELECT {} FROM {})", it.value, it.column, it.table);
        let members = self.members.iter().map(is_in);
        let filters = Vec::from_iter(self.filters.iter().cloned().chain(members));
        if !filters.is_empty() {
            sql = sql + "\nWHERE " + &filters.join("\n  AND ");
        }
        sql
    }
}

/// The `value` where all `conditions` hold, and null elsewhere.
pub(crate) fn only_if(conditions: &[String], value: &str) -> String {
    match conditions {
        [] => value.into(),
        _ => format!("CASE WHEN {} THEN {value} END", conditions.join(" AND ")),
    }
}

/// The names of the key columns of every derived table: `id`, `id2`, ...
pub(crate) fn ids(width: usize) -> Vec<String> {
    let name = |place| match place {
        1 => "id".into(),
        _ => format!("id{place}"),
    };
    (1..=width).map(name).collect()
}

/// `values` as the key columns of a derived table.
pub(crate) fn as_ids(values: &[String]) -> Vec<String> {
    let names = ids(values.len());
    let pairs = values.iter().zip(&names);
    pairs.map(|(value, name)| named(value, name)).collect()
}

pub(crate) fn named(value: &str, name: &str) -> String {
    match value.split_once('.') {
        Some((alias, column)) if column == name && alias.chars().all(char::is_alphanumeric) => {
            value.into()
        }
        _ => format!("{value} AS {name}"),
    }
}

pub(crate) fn qualify(alias: &str, columns: &[String]) -> Vec<String> {
    columns.iter().map(|c| format!("{alias}.{c}")).collect()
}

pub(crate) fn equal(left: &[String], right: &[String]) -> Vec<String> {
    let pairs = left.iter().zip(right);
    pairs.map(|(a, b)| format!("{a} = {b}")).collect()
}
