//! What the name of a column says of a time.

use crate::names;

/// What a time means for its row. The earlier kinds are the likelier to date it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sense {
    /// When the row was made.
    Made,
    /// When the thing began, which is often the same.
    Start,
    Unknown,
    /// Set once, after the row was made.
    Later,
    /// When something is to happen.
    Promised,
    Birth,
    /// Overwritten whenever something happens again.
    Latest,
    /// When the row was last written.
    Updated,
}

/// In the order in which they are tried, so that `last_order_date` is no time of making.
const SENSES: [(Sense, &str); 7] = [
    (
        Sense::Updated,
        "updated update upd modified modification mtime edited etl loaded ingested ingestion synced sync extracted refreshed",
    ),
    (
        Sense::Latest,
        "last latest recent next expiry expires expire expiration renewal renews",
    ),
    (Sense::Birth, "birth birthday dob born"),
    (
        Sense::Promised,
        "due required estimated estimate expected promised planned scheduled sched deadline eta limit maturity",
    ),
    (
        Sense::Later,
        "paid repaid settled end ended ending closed close deleted cancelled canceled cancel cancellation resolved resolution returned return refunded refund shipped ship dispatched delivered delivery received receipt arrived arrival until to thru death died dod discharged discharge disch completed completion finished terminated termination churned churn left exit stop out approved accepted confirmed activated converted verified answered discontinued retired defaulted unsubscribed",
    ),
    (
        Sense::Made,
        "created creation create inserted recorded logged reported occurred event transaction txn booked placed ordered order issued issue purchased purchase submitted posted sent",
    ),
    (
        Sense::Start,
        "start started begin opened open from since first signup signed joined join registered registration enrolled hire hired admit admitted admission founded launch launched release released",
    ),
];
/// Words that say that a column holds times, and no more.
const TIMES: [&str; 8] = [
    "timestamp",
    "datetime",
    "date",
    "time",
    "dttm",
    "dt",
    "ts",
    "epoch",
];
/// Names that say so when they stand alone, though a number there may be a part of a date or a length.
const UNITS: [&str; 12] = [
    "time", "day", "week", "month", "quarter", "period", "step", "cycle", "when", "at", "t", "ds",
];

/// Words that only end as `orderdate` does.
const NO_DATES: [&str; 3] = ["idate", "modate", "mandate"];

/// The words of a name, with those such as `orderdate` taken apart.
fn words(name: &str) -> Vec<String> {
    let known = |word: &str| {
        SENSES
            .iter()
            .any(|(_, all)| all.split(' ').any(|known| known == word))
    };
    let apart = |word: String| {
        let ending = TIMES[..4].iter().find(|ending| word.ends_with(**ending));
        let stem = ending.map(|ending| &word[..word.len() - ending.len()]);
        match (ending, stem) {
            _ if NO_DATES.iter().any(|other| word.ends_with(other)) => vec![word],
            _ if word.len() > 7 && word.starts_with("last") => {
                vec!["last".into(), word[4..].into()]
            }
            (Some(ending), Some(stem))
                if !known(&word) && (known(stem) || (*ending != "time" && stem.len() > 4)) =>
            {
                vec![stem.into(), (*ending).into()]
            }
            _ => vec![word],
        }
    };
    let twice = |word| apart(word).into_iter().flat_map(&apart);
    names::words(name).into_iter().flat_map(twice).collect()
}

fn listed(words: &[String]) -> Option<Sense> {
    let has = |all: &str| {
        all.split(' ')
            .any(|known| words.iter().any(|word| word == known))
    };
    SENSES
        .iter()
        .find(|(_, all)| has(all))
        .map(|(sense, _)| *sense)
}

/// What the time column `name` of `table` means.
pub(crate) fn sense(table: &str, name: &str) -> Sense {
    let mut words = words(name);
    // What is left of `payment.payment_date` is as bare as `date`.
    let stems = names::stems(table);
    words.retain(|word| !stems.contains(word));
    let is_bare = |word: &String| {
        TIMES
            .iter()
            .chain(&UNITS)
            .chain(&["on", "utc", "id", "key"])
            .any(|bare| word == bare)
    };
    let unlisted = if words.iter().all(is_bare) {
        Sense::Made
    } else {
        Sense::Unknown
    };
    listed(&words).unwrap_or(unlisted)
}

/// How plainly a name says that its column holds times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    Not,
    /// As `placed`, `paid` and `call_time` do.
    Faintly,
    /// As `day`, `month` and `step` do.
    AsUnit,
    /// As `order_date` and `created_at` do.
    Plainly,
}

pub(crate) fn naming(name: &str) -> Naming {
    let words = words(name);
    let last = words.last().map_or("", String::as_str);
    let is_measure = [
        "days", "amount", "total", "count", "diff", "type", "flag", "zone", "format", "ms",
        "seconds",
    ];
    let mentions = |listed: &[&str]| words.iter().any(|word| listed.contains(&&**word));
    // `year_to_date` and `sales_to_date` are sums.
    let is_sum =
        words.ends_with(&["to".into(), "date".into()]) && words.len() > 2 && words[0] != "valid";
    let is_dated = mentions(&["date", "datetime", "timestamp", "dttm", "dob"])
        || ["dt", "ts", "epoch"].contains(&last);
    if (is_dated && !is_sum && !is_measure.contains(&last)) || (words.len() > 1 && last == "at") {
        Naming::Plainly
    } else if words.len() == 1 && UNITS.contains(&last) {
        Naming::AsUnit
    } else if is_dated
        || UNITS.contains(&last)
        || mentions(&["time", "unix"])
        || last == "on"
        || (listed(&words).is_some() && !mentions(&is_measure))
    {
        Naming::Faintly
    } else {
        Naming::Not
    }
}

/// Whether the name is that of a year.
pub(crate) fn is_year(name: &str) -> bool {
    names::mentions(name, &["year", "yr", "season", "yob"])
}

/// Whether the name is that of the part of a date that follows its year.
pub(crate) fn is_part_of_year(name: &str) -> bool {
    let words = names::words(name);
    (words.last()).is_some_and(|last| ["quarter", "month", "week"].contains(&&**last))
        && !words.iter().any(|word| word == "per")
}

/// Whether the name is that of a month or another period.
pub(crate) fn is_month(name: &str) -> bool {
    names::mentions(
        name,
        &["month", "period", "yearmonth", "ym", "yyyymm", "date"],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_what_a_time_means() {
        let cases = [
            (
                "payment_date date CreatedOn o_orderdate timestamp",
                Sense::Made,
            ),
            ("signup valid_from hire_date", Sense::Start),
            ("taken visit_date", Sense::Unknown),
            (
                "paid_date valid_to l_shipdate deathtime cancelled_at",
                Sense::Later,
            ),
            (
                "DueDate order_estimated_delivery_date duedate",
                Sense::Promised,
            ),
            ("birthdate dob DateOfBirth", Sense::Birth),
            (
                "last_login lastlogin last_order_date next_billing_date",
                Sense::Latest,
            ),
            (
                "updated_at last_update LastModifiedDate lastupdate _fivetran_synced",
                Sense::Updated,
            ),
        ];
        for (names, wanted) in cases {
            names
                .split(' ')
                .for_each(|name| assert_eq!(sense("payments", name), wanted, "{name}"));
        }
    }

    #[test]
    fn names_tell_whether_a_column_holds_times() {
        let cases = [
            (
                "date created_at orderdate event_ts DOB date_id",
                Naming::Plainly,
            ),
            ("day month Time step", Naming::AsUnit),
            ("created placed call_time", Naming::Faintly),
            (
                "amount_paid total candidate_score tenure_months lat",
                Naming::Not,
            ),
        ];
        for (names, wanted) in cases {
            names
                .split(' ')
                .for_each(|name| assert_eq!(naming(name), wanted, "{name}"));
        }
    }
}
