//! Passes over rows, each of which works out all the aggregates that are asked of those rows.
//!
//! A pass gains a column for each aggregate, with that aggregate's own filters inside it, so its
//! text is written last.

use relsep_core::Time;

use crate::select::{Select, Timing, as_ids, ids, named, only_if};
use crate::statement::{Statement, numbered};
use crate::{Dialect, times};

/// Keeps a table far below every engine's limit on columns.
const MAX_COLUMNS: usize = 100;

/// How the values of many rows make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    Sum,
    Max,
    Min,
    /// The number of different ones. It needs all the rows at once.
    Distinct,
    /// The sum of those that came into view last. It needs an engine that [slides](Dialect::slides).
    Latest,
}

impl Fold {
    fn of(self, value: &str) -> String {
        match self {
            Self::Sum => format!("SUM({value})"),
            Self::Max => format!("MAX({value})"),
            Self::Min => format!("MIN({value})"),
            Self::Distinct => format!("COUNT(DISTINCT {value})"),
            Self::Latest => format!("LAST_VALUE({value} IGNORE NULLS)"),
        }
    }
}

/// How a pass comes to its totals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    /// It groups the rows by key, and by cutoff if they come with one.
    Grouped,
    /// A row is an event that adds it and one that takes it away. A running total over a key's
    /// events gives its totals at each `cutoff` of the table `asked`, or else at each `instant`.
    Running { asked: Option<String> },
    /// The same with no second event, as each total is over a frame as long as the `window`.
    Sliding { asked: String, window: Time },
    /// An extreme cannot be taken back. So time is cut into blocks as long as the `window` that each
    /// row stays for, and a row counts up to the end of one block and from the start of the next.
    Blocks { asked: String, window: Time },
}

/// One aggregate of a pass.
#[derive(Debug, PartialEq, Eq)]
struct Aggregate {
    fold: Fold,
    value: String,
    conditions: Vec<String>,
    /// The time of the event that adds a row, and of that which takes it away if there is one.
    times: Vec<String>,
    /// The length of its frame, if that slides.
    window: Option<Time>,
}

#[derive(Debug)]
struct Pass {
    plan: Plan,
    topic: String,
    stem: Select,
    key: Vec<String>,
    /// The stem, with the parents that the aggregates look up.
    select: Select,
    columns: Vec<(String, Aggregate)>,
    /// The table of the rows, which a grouped pass does without, and that of the totals.
    rows: String,
    name: String,
}

/// The passes of one statement.
#[derive(Debug, Default)]
pub(crate) struct Passes(Vec<Pass>);

/// What is asked of the rows of a `select`, for each `key`.
pub(crate) struct Request<'r> {
    pub(crate) plan: Plan,
    /// A word for the rows.
    pub(crate) topic: &'r str,
    pub(crate) select: &'r Select,
    pub(crate) key: &'r [String],
    /// Each value with its fold, and a name for the result.
    pub(crate) values: Vec<(&'r str, Fold, &'r str)>,
}

impl Passes {
    /// The table that answers `request`, and its column for each value. Where no row matches, a
    /// key may be missing or have nulls, or a count of 0.
    pub(crate) fn answer(
        &mut self,
        mut request: Request,
        statement: &mut Statement,
        dialect: Dialect,
    ) -> (String, Vec<String>) {
        // Frames of all lengths share one sort.
        let mut frame = None;
        if let Plan::Sliding { asked, window } = request.plan {
            (request.plan, frame) = (Plan::Running { asked: Some(asked) }, Some(window));
        }
        let (select, stem) = (request.select, request.select.stem(request.key));
        let fits = |pass: &Pass| {
            (&pass.plan, &pass.stem, &pass.key[..]) == (&request.plan, &stem, request.key)
                && pass.columns.len() < MAX_COLUMNS
                && pass.select.has_room_for(select, stem.tables())
        };
        let at = self.0.iter().position(fits).unwrap_or_else(|| {
            self.0.push(Pass::new(&request, stem.clone(), statement));
            self.0.len() - 1
        });
        let pass = &mut self.0[at];
        let part = pass.select.absorb(select, stem.tables());
        let start = select.start(dialect);
        let times = match (&request.plan, select.timing()) {
            (Plan::Grouped, _) => Vec::new(),
            (Plan::Blocks { window, .. }, _) => {
                vec![start.clone(), times::later(&start, window - 1)]
            }
            (_, Timing::Spans) if frame.is_none() => vec![start, select.end(dialect)],
            _ => vec![start],
        };
        let column = |&(hint, fold, value): &(&str, Fold, &str)| {
            let aggregate = Aggregate {
                fold,
                value: part.aliases.apply(value),
                conditions: part.conditions.clone(),
                times: times.iter().map(|time| part.aliases.apply(time)).collect(),
                window: frame,
            };
            pass.column(hint, aggregate)
        };
        let columns = request.values.iter().map(column).collect();
        (pass.name.clone(), columns)
    }

    /// Defines the table of each pass.
    pub(crate) fn write(self, statement: &mut Statement, dialect: Dialect) {
        for mut pass in self.0 {
            pass.filter_early();
            match &pass.plan {
                Plan::Grouped => pass.write_grouped(statement),
                Plan::Running { asked } => pass.write_events(asked.as_deref(), statement, dialect),
                Plan::Sliding { asked, .. } | Plan::Blocks { asked, .. } => {
                    pass.write_events(Some(asked), statement, dialect);
                }
            }
        }
    }
}

impl Pass {
    fn new(request: &Request, stem: Select, statement: &mut Statement) -> Self {
        let mut reserve = |suffix| statement.reserve(&format!("{}_{suffix}", request.topic));
        let (rows, name) = match request.plan {
            Plan::Grouped => (String::new(), reserve("totals")),
            _ => (reserve("matches"), reserve("running")),
        };
        Self {
            plan: request.plan.clone(),
            topic: request.topic.into(),
            select: stem.clone(),
            stem,
            key: request.key.into(),
            columns: Vec::new(),
            rows,
            name,
        }
    }

    fn column(&mut self, hint: &str, aggregate: Aggregate) -> String {
        if let Some((name, _)) = self.columns.iter().find(|known| known.1 == aggregate) {
            return name.clone();
        }
        let name = numbered(hint, |name| self.columns.iter().any(|it| it.0 == name));
        self.columns.push((name.clone(), aggregate));
        name
    }

    /// Moves the conditions that all aggregates have into the `WHERE`.
    fn filter_early(&mut self) {
        let mut shared = self.columns[0].1.conditions.clone();
        for (_, aggregate) in &self.columns {
            shared.retain(|it| aggregate.conditions.contains(it));
        }
        for (_, aggregate) in &mut self.columns {
            aggregate.conditions.retain(|it| !shared.contains(it));
        }
        shared.iter().for_each(|it| self.select.insist(it));
    }

    fn write_grouped(&self, statement: &mut Statement) {
        let (mut columns, mut key) = (as_ids(&self.key), self.key.clone());
        if let Some(cutoff) = &self.select.cutoff {
            columns.push(named(cutoff, "cutoff"));
            key.push(cutoff.clone());
        }
        for (name, it) in &self.columns {
            let total = match (it.fold, &*it.value, only_if(&it.conditions, &it.value)) {
                (Fold::Sum, "1", _) if it.conditions.is_empty() => "COUNT(*)".into(),
                (Fold::Sum, "1", one) => format!("COUNT({one})"),
                (fold, _, value) => fold.of(&value),
            };
            columns.push(format!("\n  {total} AS {name}"));
        }
        let about = format!("The {} rows that each key leads to, summed up.", self.topic);
        let body = format!("{}\nGROUP BY {}", self.select.sql(&columns), key.join(", "));
        statement.define(&self.name, &about, &body);
    }

    /// The different times of a row's events.
    fn times(&self) -> Vec<&String> {
        let mut times = Vec::new();
        for time in self.columns.iter().flat_map(|(_, it)| &it.times) {
            times.extend((!times.contains(&time)).then_some(time));
        }
        times
    }

    fn write_events(&self, asked: Option<&str>, statement: &mut Statement, dialect: Dialect) {
        let (times, key) = (self.times(), ids(self.key.len()).join(", "));
        let mut columns = as_ids(&self.key);
        columns.extend(
            (1..)
                .zip(&times)
                .map(|(n, it)| format!("\n  {it} AS time_{n}")),
        );
        for (name, it) in &self.columns {
            columns.push(format!(
                "\n  {} AS {name}",
                only_if(&it.conditions, &it.value)
            ));
        }
        let about = format!(
            "The {} rows, with the times at which they come into view and leave it.",
            self.topic
        );
        statement.define(&self.rows, &about, &self.select.sql(&columns));

        let place = |time| times.iter().take_while(|it| **it != time).count() + 1;
        let (mut changes, mut totals, mut results) = (Vec::new(), String::new(), String::new());
        for (name, it) in &self.columns {
            let (fold, places) = (it.fold, Vec::from_iter(it.times.iter().map(place)));
            let mut running = |name: &str, frame: &str, arms: String| {
                changes.push(match times.len() {
                    1 => name.into(),
                    _ => format!("CASE place{arms} END AS {name}"),
                });
                // Sums of integers have types that are slow to add.
                let change = match fold {
                    Fold::Sum | Fold::Latest => {
                        format!("SUM(CAST({name} AS {}))", dialect.double())
                    }
                    _ => fold.of(name),
                };
                totals += &format!(",\n    {} OVER {frame} AS {name}", fold.of(&change));
            };
            let arm = |(place, sign): (&usize, &str)| format!(" WHEN {place} THEN {sign}{name}");
            if let Plan::Blocks { .. } = self.plan {
                let (late, sign) = (format!("{name}_before"), ["<=", ">="]);
                running(name, "so_far", arm((&places[0], "")));
                running(&late, "to_come", arm((&places[1], "")));
                let sign = sign[usize::from(fold == Fold::Max)];
                results += &format!(
                    ",\n  CASE WHEN {name} {sign} {late} OR {late} IS NULL THEN {name} ELSE {late} END AS {name}"
                );
            } else {
                let frame = it.window.map_or("so_far".into(), |window| {
                    format!(
                        "(PARTITION BY {key} ORDER BY instant RANGE {} PRECEDING)",
                        window - 1
                    )
                });
                running(
                    name,
                    &frame,
                    places.iter().zip(["", "-"]).map(arm).collect(),
                );
                results += &format!(", {name}");
            }
        }

        let (instant, repeats) = match times.len() {
            1 => ("time_1".into(), String::new()),
            count => {
                let arms = (1..=count).map(|n| format!(" WHEN {n} THEN time_{n}"));
                let places = statement.places(count);
                (
                    format!("CASE place{} END", String::from_iter(arms)),
                    format!(" CROSS JOIN {places}"),
                )
            }
        };
        let (mut when, mut no_cutoff, mut cutoff, mut cutoffs) = ("instant", "", "", String::new());
        if let Some(asked) = asked {
            // Without a type, SQLite would not put the cutoff into the index for a join.
            cutoff = ", CAST(MAX(cutoff) AS BIGINT) AS cutoff";
            (when, no_cutoff) = ("cutoff", ", NULL AS cutoff");
            // A cutoff sees the events that are strictly earlier.
            let nulls = ", NULL".repeat(changes.len());
            cutoffs =
                format!("\n    UNION ALL SELECT {key}, cutoff - 1, cutoff{nulls} FROM {asked}");
        }
        let frames = match self.plan {
            Plan::Blocks { window, .. } => {
                let block = format!("{key}, instant - (instant % {window} + {window}) % {window}");
                format!(
                    "so_far AS (PARTITION BY {block} ORDER BY instant ROWS UNBOUNDED PRECEDING),
    to_come AS (PARTITION BY {block} ORDER BY instant DESC ROWS UNBOUNDED PRECEDING)"
                )
            }
            _ => {
                format!("so_far AS (PARTITION BY {key} ORDER BY instant ROWS UNBOUNDED PRECEDING)")
            }
        };
        let body = format!(
            "SELECT {key}, {when}{results}
FROM (
  SELECT {key}, instant{cutoff}{totals}
  FROM (
    SELECT {key}, {instant} AS instant{no_cutoff},
      {}
    FROM {}{repeats}{cutoffs}
  ) events
  GROUP BY {key}, instant
  WINDOW {frames}
) totals
WHERE {when} IS NOT NULL",
            changes.join(",\n      "),
            self.rows,
        );
        let about = "Running totals for each key, as those rows come and go.";
        statement.define(&self.name, about, &body);
    }
}
