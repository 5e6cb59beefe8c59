//! Sums that change with the cutoff, worked out with one sort instead of a join.
//!
//! A match counts during a span of cutoffs. So it is two events, one that adds it and one that takes
//! it away, and a running sum over a key's events gives its totals under every cutoff.

use super::ask::Ask;
use super::compiler::{Compiler, Set, When};
use super::sets::{Asked, Matches};
use crate::select::{END, START, Timing, ids};

impl Compiler<'_> {
    /// The totals of `matches` under each cutoff asked about, or else after each event.
    pub(super) fn running(
        &mut self,
        matches: &Matches,
        asked: Option<&Asked>,
        topic: &str,
    ) -> Matches {
        let timing = matches.select.timing().max(Timing::Since);
        let listed = self.list(matches, timing, topic);

        let key = ids(matches.key.len()).join(", ");
        let sums = &["n", "total"][..1 + usize::from(matches.total.is_some())];
        let each = |write: &dyn Fn(&str) -> String| -> String {
            sums.iter().map(|sum| format!(", {}", write(sum))).collect()
        };
        let mut events = Vec::new();
        let (mut cutoff, mut no_cutoff) = ("", "");
        if let Some(Asked { name, .. }) = asked {
            // A cutoff sees the events that are strictly earlier.
            let zeros = each(&|sum| format!("0 AS {sum}"));
            events.push(format!(
                "SELECT {key}, cutoff - 1 AS instant, cutoff{zeros} FROM {name}"
            ));
            (cutoff, no_cutoff) = (", cutoff", ", NULL");
        }
        let event = |time: &str, sign: &str| {
            let sums = each(&|sum| format!("{sign}{sum}"));
            let real = if timing == Timing::Spans {
                " WHERE since < until"
            } else {
                ""
            };
            format!("SELECT {key}, {time} AS instant{no_cutoff}{sums} FROM {listed}{real}")
        };
        events.push(event("since", ""));
        if timing == Timing::Spans {
            events.push(event("until", "-"));
        }
        let body = format!(
            "SELECT {key}, instant{cutoff}{}\n\
             FROM (\n  {}\n) events\n\
             WINDOW so_far AS (PARTITION BY {key} ORDER BY instant)",
            each(&|sum| format!("SUM({sum}) OVER so_far AS {sum}")),
            events.join("\n  UNION ALL "),
        );
        let about = format!("Running totals for each key, as those {topic} rows come and go.");
        let name = self
            .statement
            .derive(&format!("{topic}_running"), &about, body);
        at_cutoffs(matches.read(&name, asked.is_some(), Timing::Fixed))
    }

    /// The count and the extreme of `matches` under each cutoff asked about. An extreme cannot be
    /// taken back, so there is none unless all matches stay for ever, or for the same time.
    pub(super) fn running_extreme(
        &mut self,
        matches: &Matches,
        asked: &Asked,
        ask: Ask,
        topic: &str,
    ) -> Option<Matches> {
        let mut windows = ask.path.iter().filter_map(|step| step.window);
        let back = match matches.select.timing() {
            Timing::Spans => {
                (windows.find(|&window| matches.select.lasts(window))? - 1).to_string()
            }
            _ => "UNBOUNDED".into(),
        };
        let listed = self.list(matches, Timing::Since, topic);
        let (key, asked) = (ids(matches.key.len()).join(", "), &asked.name);
        let body = format!(
            "SELECT {key}, cutoff, SUM(n) OVER in_view AS n, {} OVER in_view AS total
FROM (
  SELECT {key}, cutoff - 1 AS instant, cutoff, 0 AS n, NULL AS total FROM {asked}
  UNION ALL SELECT {key}, since, NULL, n, total FROM {listed}
) events
WINDOW in_view AS (PARTITION BY {key} ORDER BY instant RANGE BETWEEN {back} PRECEDING AND CURRENT ROW)",
            ask.fold().of("total")
        );
        let about = format!("The extreme of the {topic} rows that are in view at each cutoff.");
        let name = self
            .statement
            .derive(&format!("{topic}_running"), &about, body);
        Some(at_cutoffs(matches.read(&name, true, Timing::Fixed)))
    }

    fn list(&mut self, matches: &Matches, timing: Timing, topic: &str) -> String {
        let times = matches.select.time_columns(timing, self.dialect);
        self.statement.derive(
            &format!("{topic}_matches"),
            &format!("The matching {topic} rows, with the cutoffs that they count under."),
            matches.select.sql(&matches.columns(times)),
        )
    }

    /// The longest spans of cutoffs under which the totals of `matches` pass `test`.
    pub(super) fn spans(
        &mut self,
        matches: &Matches,
        test: impl FnOnce(&Self, &Matches) -> String,
        topic: &str,
    ) -> Set {
        let running = self.running(matches, None, topic);
        let key = ids(matches.key.len()).join(", ");
        let holds = format!(
            "CASE WHEN {} THEN 1 ELSE 0 END AS holds",
            test(self, &running)
        );
        let states = running.select.sql(&[key.clone(), "instant".into(), holds]);
        let states = states.replace('\n', " ");
        let in_order = format!("OVER (PARTITION BY {key} ORDER BY instant)");
        let body = format!(
            "SELECT {key}, since, until
FROM (
  SELECT {key}, holds, instant AS since, COALESCE(LEAD(instant) {in_order}, {END}) AS until
  FROM (
    SELECT {key}, instant, holds, COALESCE(LAG(holds) {in_order}, 0) AS held
    FROM ({states}) states
  ) changes
  WHERE holds <> held
) spans
WHERE holds = 1"
        );
        let about = "The spans of cutoffs under which those totals are within the bound.";
        Set {
            name: self
                .statement
                .derive(&format!("{topic}_spans"), about, body),
            when: When::Always(Timing::Spans),
        }
    }

    /// The spans that lie between, before and after those of each key of `spans`.
    pub(super) fn gaps(&mut self, spans: &str, width: usize) -> String {
        let key = ids(width).join(", ");
        let body = format!(
            "SELECT {key}, COALESCE(LAG(s.until) OVER in_order, {START}) AS since, s.since AS until
FROM {spans} s
WINDOW in_order AS (PARTITION BY {key} ORDER BY s.since)
UNION ALL
SELECT {key}, MAX(until), {END} FROM {spans} GROUP BY {key}"
        );
        let about = format!("The cutoffs that {spans} leaves out.");
        self.statement.derive("gap_spans", &about, body)
    }
}

/// Keeps the events that are cutoffs, if any are.
fn at_cutoffs(mut running: Matches) -> Matches {
    if let Some(cutoff) = running.select.cutoff.clone() {
        running.select.filter(format!("{cutoff} IS NOT NULL"));
    }
    running
}
