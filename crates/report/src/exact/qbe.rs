//! Answers on what single queries can select.

use relsep_core::{BitSet, Query, Verdict};
use relsep_qbe::{Explanation, Gap, Refutation};
use relsep_workflow::exact::{Closure, Selection, Setting};
use serde_json::{Value, json};

use super::answer::{add_classifier, classifier, fields, scope};
use crate::words::{counted, ended_early, listed, visible};
use crate::{Look, Report};

impl Report for Selection {
    fn text(&self, look: Look) -> String {
        let Self {
            setting, verdict, ..
        } = self;
        let fits = format!(
            "query in {} selects exactly the {} among the {}",
            setting.language,
            counted(setting.examples.positives().count(), "positive"),
            counted(setting.examples.len(), "example")
        );
        let (lead, detail) = match verdict {
            Verdict::Yes(found) => match found.query() {
                Some(query) => ("a", forms(self, found, query, look)),
                None => (
                    "a",
                    format!("\n{}", classifier(setting, &found.separator, &[], look)),
                ),
            },
            Verdict::No(reason) => (
                "no",
                look.paragraph(&refutation(setting, reason))
                    + &crate::facts::unused_constants(setting, look),
            ),
            Verdict::Unknown(stop) => ("it is open whether a", look.paragraph(&ended_early(*stop))),
        };
        let scope = scope(setting.db.schema(), &setting.conditions, look);
        look.headline(verdict, &format!("{lead} {fits}.")) + &detail + &scope
    }

    fn json(&self) -> Value {
        let (setting, schema) = (&self.setting, self.setting.db.schema());
        let mut result = fields(setting, &self.verdict);
        match &self.verdict {
            Verdict::Yes(found) => match found.query() {
                Some(query) => {
                    result["rule"] = json!(query.rule());
                    result["atoms"] = query.size().into();
                    result["minimal"] = found.is_minimal().into();
                    result["least_atoms"] = found.least_atoms.into();
                    result["text"] = json!(query.describe(schema));
                    result["sql"] = json!(self.sql);
                }
                None => add_classifier(schema, &found.separator, &mut result),
            },
            Verdict::No(reason) => {
                let [positives, negatives] =
                    [&reason.positives, &reason.negatives].map(|all| setting.ids(all));
                result["reason"] = json!({ "positives": positives, "negatives": negatives });
            }
            Verdict::Unknown(stop) => result["stopped"] = json!(stop),
        }
        result
    }
}

/// The query in words, in Datalog and in SQL.
fn forms(selection: &Selection, found: &Explanation, query: &Query, look: Look) -> String {
    let (schema, atoms) = (selection.setting.db.schema(), counted(query.size(), "atom"));
    let mut out = look.paragraph(&match found.is_minimal() {
        true => format!("It has {atoms}, which is the fewest."),
        false => format!(
            "It has {atoms}, which is not proved to be the fewest: the search for smaller queries \
             stopped once it had shown that it takes at least {}. --time-limit SECONDS sets how long \
             it goes on.",
            found.least_atoms
        ),
    });
    let words = match (query.describe(schema), schema.is_facts()) {
        _ if query.atoms.is_empty() => "It selects every example.".into(),
        (words, true) => format!(
            "It selects an example if this holds for some values of the other variables: {words}"
        ),
        (words, false) => words,
    };
    let heading = |name: &str| format!("\n{}\n", look.style(name).dim());
    for (name, form) in [("In words", words), ("Datalog", query.rule())] {
        out += &(heading(name) + &look.hanging("  ", &visible(&form)));
    }
    if let Some(statement) = &selection.sql {
        out += &heading("SQL");
        let lines = statement.lines().filter(|line| !line.is_empty());
        out.extend(lines.map(|line| format!("  {}\n", visible(line))));
    }
    out
}

fn refutation(setting: &Setting, reason: &Refutation) -> String {
    let [positives, negatives] =
        [&reason.positives, &reason.negatives].map(|all| listed(&setting.ids(all)));
    let given = match reason.positives.len() {
        0 => String::new(),
        1 => format!(" that selects the positive {positives}"),
        _ => format!(" that selects the positives {positives}"),
    };
    match reason.negatives.len() {
        1 => format!("Every query{given} selects the negative {negatives}."),
        _ => format!("Every query{given} selects one of the negatives {negatives}."),
    }
}

impl Report for Closure {
    fn text(&self, look: Look) -> String {
        let Self {
            setting, verdict, ..
        } = self;
        let (lead, negation, detail) = match verdict {
            Verdict::Yes(()) => (
                "",
                "",
                "So on this data one feature does all that many can.".into(),
            ),
            Verdict::No(gap) => {
                let [a, b, both] = sets(setting, gap).map(|ids| listed(&ids));
                let gap = format!(
                    "One of them holds {a}, and another {b}. None holds just {both}, so that takes two \
                     features."
                );
                ("", "not ", gap)
            }
            Verdict::Unknown(stop) => ("it is open whether ", "", ended_early(*stop)),
        };
        let sentence = format!(
            "{lead}the sets of examples that {} defines, with their complements, are \
             {negation}closed under intersection.",
            setting.language
        );
        let scope = scope(setting.db.schema(), &setting.conditions, look);
        look.headline(verdict, &sentence) + &look.paragraph(&detail) + &scope
    }

    fn json(&self) -> Value {
        let mut result = fields(&self.setting, &self.verdict);
        match &self.verdict {
            Verdict::Yes(()) => {}
            Verdict::No(gap) => {
                let [a, b, both] = sets(&self.setting, gap);
                (result["sets"], result["intersection"]) = (json!([a, b]), json!(both));
            }
            Verdict::Unknown(stop) => result["stopped"] = json!(stop),
        }
        result
    }
}

/// The ids in the two sets, and in both.
fn sets(setting: &Setting, gap: &Gap) -> [Vec<String>; 3] {
    let [a, b] = &gap.sets;
    [a, b, &a.intersection(b)].map(|set: &BitSet| setting.ids(&Vec::from_iter(set.iter())))
}
