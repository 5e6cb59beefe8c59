//! Sums that change with the cutoff, worked out with one sort instead of a join.

use relsep_core::Time;

use super::compiler::{Compiler, Set, When};
use super::sets::{Asked, Matches, Totals};
use crate::passes::{Fold, Plan};
use crate::select::{END, START, Timing, ids};

impl Compiler<'_> {
    /// The totals of `matches` under each cutoff asked about. An extreme cannot be taken back, so
    /// there is none unless all matches stay for ever, or for one `window`.
    pub(super) fn running(
        &mut self,
        matches: Matches,
        fold: Fold,
        asked: &Asked,
        window: Option<Time>,
        topic: &str,
    ) -> Option<Totals> {
        let asked = asked.name.clone();
        let length = window.filter(|&window| window > 0);
        let plan = match (fold, matches.select.timing(), length) {
            (.., Some(window)) if self.dialect.slides() => Plan::Sliding { asked, window },
            (Fold::Max | Fold::Min | Fold::Latest, Timing::Spans, _) => Plan::Blocks {
                asked,
                window: length?,
            },
            _ => Plan::Running { asked: Some(asked) },
        };
        let matches = if window.is_some() {
            matches
        } else {
            self.ever_seen(matches)
        };
        Some(self.sum_up(&matches, fold, plan, topic))
    }

    /// Drops the matches that would be taken away before they were added.
    fn ever_seen(&self, mut matches: Matches) -> Matches {
        let select = &mut matches.select;
        if select.timing() == Timing::Spans {
            let (start, end) = (select.start(self.dialect), select.end(self.dialect));
            select.filter(format!("{start} < {end}"));
        }
        matches
    }

    /// The longest spans of cutoffs under which the totals of `matches` pass `test`.
    pub(super) fn spans(
        &mut self,
        matches: Matches,
        test: impl FnOnce(&Self, &Matches) -> String,
        topic: &str,
    ) -> Set {
        let (matches, plan) = (self.ever_seen(matches), Plan::Running { asked: None });
        let running = self.sum_up(&matches, Fold::Sum, plan, topic).rows();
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
