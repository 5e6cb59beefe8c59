//! A line as one `CASE` over its measure.

use relsep_core::{Bound, Kind, Line, Range, Subject};

use super::ask::within;
use super::compiler::{Compiler, Entities};
use crate::error::{Result, misfit};
use crate::select::Select;
use crate::spelling::{comment, number};
use crate::{cells, times};

/// What a line gives the entities in one of its bands.
pub(crate) struct Arm<'l> {
    pub(crate) range: &'l Range,
    pub(crate) result: i64,
    pub(crate) about: String,
    /// The band as a reason, if those are asked for and it has points.
    pub(crate) reason: Option<String>,
}

/// What a line makes of its measure.
pub(crate) struct Cases {
    /// The result of its arm, or else 0.
    pub(crate) result: String,
    /// The reason of its arm, or else null. It is of use only if some arm has a reason.
    pub(crate) reason: String,
}

impl<'a> Compiler<'a> {
    /// The `arms` of `line`, whose measure is in that `column`.
    pub(crate) fn cases(&self, line: &Line, arms: &[Arm], column: &str) -> Result<Cases> {
        let (mut results, mut reasons) = (String::new(), String::new());
        for arm in arms {
            let test = self.band(line, arm.range, column)?;
            results += &format!(
                "  {}  WHEN {test} THEN {}\n",
                comment(&arm.about),
                arm.result
            );
            if let Some(reason) = &arm.reason {
                reasons += &format!("  WHEN {test} THEN {}\n", self.dialect.text(reason)?);
            }
        }
        Ok(Cases {
            result: format!("CASE\n{results}  ELSE 0 END"),
            reason: format!("CASE\n{reasons}  END"),
        })
    }

    /// The measure of `subject`, which for a rule is 1 or 0. `select` keeps all the entities.
    pub(crate) fn answer(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        subject: &Subject,
    ) -> Result<String> {
        match subject {
            Subject::Rule(query) => self.holds(select, all, &all.positions(), query),
            Subject::Quantity(position, it) => {
                self.quantity(select, (all, position.at as usize), &it.path, &it.measure)
            }
            Subject::Attribute(position, it) => {
                self.attribute(select, (all, position.at as usize), it)
            }
            _ => misfit("it has an unknown kind of line"),
        }
    }

    /// The condition that the `answer` to `line` is in `range`.
    fn band(&self, line: &Line, range: &Range, answer: &str) -> Result<String> {
        let among = |names: &[String]| match &line.subject {
            Subject::Attribute(_, it) => match self.table(&it.table)?.column(&it.column) {
                Some(column) => cells::is_among(answer, names, column, self.dialect),
                None => misfit(format!("{} has no column {}", it.table, it.column)),
            },
            _ => misfit("a band lists categories of what has none"),
        };
        let side = |bound| match &line.subject {
            Subject::Quantity(_, it) => within(answer, &it.measure, bound),
            subject => {
                let (operator, cut) = match bound {
                    Bound::AtLeast(cut) => (">=", cut),
                    Bound::Below(cut) => ("<", cut),
                };
                let cut = match subject {
                    Subject::Attribute(_, it) if it.kind == Kind::Time => {
                        times::instant(cut as i64)
                    }
                    _ => number(cut),
                };
                format!("{answer} {operator} {cut}")
            }
        };
        let listed = Vec::from_iter(line.listed().cloned());
        Ok(match range {
            &Range::Holds(holds) => format!("{answer} = {}", u8::from(holds)),
            Range::Missing => format!("{answer} IS NULL"),
            Range::In(names) => among(names)?,
            Range::Other if !listed.is_empty() => format!("NOT {}", among(&listed)?),
            Range::Other | Range::Between(None, None) => format!("{answer} IS NOT NULL"),
            Range::Between(..) => {
                Vec::from_iter(range.bounds().into_iter().map(side)).join(" AND ")
            }
            _ => return misfit("it has an unknown kind of band"),
        })
    }
}
