//! One `SELECT`, built up a join and a filter at a time.

use relsep_core::Time;

use crate::{Dialect, times};

/// The cutoff of an entity that has none. It is before every date.
pub(crate) const NO_CUTOFF: Time = -9_000_000_000_000_000;
/// Before every cutoff.
pub(crate) const START: Time = -9_100_000_000_000_000;
/// After every cutoff.
pub(crate) const END: Time = 9_000_000_000_000_000;

/// The `FROM` and `WHERE` of a `SELECT`.
///
/// If its rows come with a [`cutoff`](Self::cutoff), limits on time are filters like any other.
/// If not, they are gathered, and each row holds for the cutoffs with `since < cutoff <= until`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Select {
    joins: Vec<String>,
    filters: Vec<String>,
    aliases: Vec<String>,
    since: Vec<String>,
    until: Vec<String>,
    pub(crate) cutoff: Option<String>,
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
        self.join_as("JOIN", table, columns, values)
    }

    pub(crate) fn left_join(&mut self, table: &str, columns: &[String], to: &[String]) -> String {
        self.join_as("LEFT JOIN", table, columns, to)
    }

    fn join_as(&mut self, kind: &str, table: &str, columns: &[String], to: &[String]) -> String {
        let initial = &table[..1];
        let namesakes = self.aliases.iter().filter(|a| a.starts_with(initial));
        let alias = match namesakes.count() {
            0 => initial.to_owned(),
            taken => format!("{initial}{}", taken + 1),
        };
        let on = equal(&qualify(&alias, columns), to);
        self.joins.push(match (&self.joins[..], &on[..]) {
            ([], _) => format!("FROM {table} {alias}"),
            (_, []) => format!("{kind} {table} {alias} ON 1 = 1"),
            _ => format!("{kind} {table} {alias} ON {}", on.join(" AND ")),
        });
        self.aliases.push(alias.clone());
        alias
    }

    /// Adds a condition to the latest join.
    pub(crate) fn and_on(&mut self, condition: &str) {
        if let Some(join) = self.joins.last_mut() {
            *join = format!("{join} AND {condition}");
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

    /// Takes over the [`time_columns`](Self::time_columns) of the table joined as `alias`.
    pub(crate) fn inherit(&mut self, alias: &str, timing: Timing) {
        if timing >= Timing::Since {
            self.since(format!("{alias}.since"));
        }
        if timing == Timing::Spans {
            self.until(format!("{alias}.until"));
        }
    }

    /// If this is `earlier` with more filters and nothing else, those filters as one condition.
    pub(crate) fn only_filters_more_than(&self, earlier: &Self) -> Option<String> {
        let shape = |s: &Self| (s.joins.len(), s.since.len(), s.until.len());
        let added = &self.filters[earlier.filters.len()..];
        // Engines turn `IN (SELECT ...)` into a join only at the top of a `WHERE`.
        let plain = !added.iter().any(|filter| filter.contains("IN (SELECT "));
        (shape(self) == shape(earlier) && plain).then(|| match added {
            [] => "1 = 1".into(),
            _ => added.join(" AND "),
        })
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
        let mut sql = format!("{verb} {}\n{}", columns.join(", "), self.joins.join("\n"));
        if !self.filters.is_empty() {
            sql = sql + "\nWHERE " + &self.filters.join("\n  AND ");
        }
        sql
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
