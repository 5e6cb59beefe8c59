//! What single queries can select.

use relsep_core::Verdict;
use relsep_io::Source;
use relsep_qbe::{Explanation, Gap, Refutation};

use super::setting::{Findings, Options, Setting, WORK};
use crate::Control;
use crate::error::Result;

/// Whether one query selects just the positive examples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The data.
    pub setting: Setting,
    /// The smallest query found, or why there is none.
    pub verdict: Verdict<Explanation, Refutation>,
    /// That query in SQL, if it can be written.
    pub sql: Option<String>,
}

/// Whether the definable sets and their complements are closed under intersection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Closure {
    /// The data.
    pub setting: Setting,
    /// A no has two sets whose intersection is missing.
    pub verdict: Verdict<(), Gap>,
}

/// Finds the smallest query that selects the positive examples and no negative one.
pub fn qbe(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    control: &Control,
) -> Result<Selection> {
    let setting = Setting::load(source.into(), task, options, control)?;
    let (db, mut search) = (&setting.db, relsep_qbe::Options::default());
    search.evidence = options.certificate;
    if control.has_time_limit() {
        search.polish = u64::MAX;
    }
    let budget = control.search(WORK);
    let verdict = relsep_qbe::explain(db, &setting.examples, options.language, &search, &budget)?;
    let query = match &verdict {
        Verdict::Yes(found) => found.query(),
        _ => None,
    };
    let sql = query.and_then(|query| {
        let sql = relsep_sql::query(query, db.schema(), &Default::default());
        sql.inspect_err(|error| control.warn(format_args!("the query has no SQL: {error}")))
            .ok()
    });
    Ok(Selection {
        setting,
        verdict,
        sql,
    })
}

impl Selection {
    /// The model and the certificate.
    pub fn findings(&self) -> Findings<'_> {
        let (separator, claims) = match &self.verdict {
            Verdict::Yes(found) => (Some(&found.separator), &found.claims[..]),
            Verdict::No(reason) => (None, &reason.claims[..]),
            Verdict::Unknown(_) => (None, &[][..]),
        };
        Findings {
            setting: &self.setting,
            language: self.setting.language,
            separator,
            claims,
            stopped: None,
        }
    }
}

/// Decides whether, on this data, one feature does all that many can.
pub fn closure(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    control: &Control,
) -> Result<Closure> {
    let setting = Setting::load(source.into(), task, options, control)?;
    let (tuples, budget) = (setting.examples.tuples(), control.search(WORK));
    let verdict = relsep_qbe::closure_test(&setting.db, tuples, options.language, &budget)?;
    Ok(Closure { setting, verdict })
}
