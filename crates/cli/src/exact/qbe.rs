//! `relsep qbe`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use console::style;
use relsep::qbe::{Explanation, Options, Refutation, explain};
use relsep::{Verdict, sql};
use serde_json::{Value, json};

use super::render::{headline, listed, paragraph, unfinished};
use super::setting::{Features, Outputs, Setting, budget};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::{self, counted, visible};
use crate::{Outcome, output};

#[derive(Args)]
pub(crate) struct Qbe {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    task: Task,
}

impl Qbe {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        self.outputs.check(&self.data, &self.task)?;
        let setting = Setting::load(cx, &self.data, &self.task, &self.features)?;
        let mut options = Options::default();
        options.evidence = self.outputs.certificate.is_some();
        if cx.has_time_limit {
            options.polish = u64::MAX;
        }
        let verdict = explain(
            &setting.db,
            &setting.examples,
            setting.language,
            &options,
            &budget(cx),
        )?;

        let mut result = setting.json(&verdict);
        let positives = setting.examples.positives().count();
        let fits = format!(
            "query in {} selects exactly the {} among the {}",
            setting.language,
            counted(positives, "positive"),
            counted(setting.examples.len(), "example")
        );
        let (text, separator, claims) = match &verdict {
            Verdict::Yes(found) => {
                let text = headline(&verdict, &format!("a {fits}."))
                    + &explanation(cx, &setting, found, &mut result)?;
                (text, Some(&found.separator), found.claims.clone())
            }
            Verdict::No(reason) => {
                let text = headline(&verdict, &format!("no {fits}."))
                    + &refutation(&setting, reason, &mut result);
                (text, None, reason.claims.clone())
            }
            Verdict::Unknown(stop) => {
                result["stopped"] = json!(stop);
                let text = headline(&verdict, &format!("it is open whether a {fits}."))
                    + &paragraph(&format!("The search ended early: {}", unfinished(*stop)));
                (text, None, Vec::new())
            }
        };
        self.outputs.write(cx, &setting, separator, claims, None)?;
        match cx.json {
            true => output::print_json(&result)?,
            false => output::print(text + &setting.scope())?,
        }
        Ok(if matches!(verdict, Verdict::Unknown(_)) {
            Outcome::Unknown
        } else {
            Outcome::Answered
        })
    }
}

fn explanation(
    cx: &Context,
    setting: &Setting,
    found: &Explanation,
    result: &mut Value,
) -> Result<String> {
    let Some(query) = found.query() else {
        setting.add_classifier(&found.separator, result);
        return Ok(format!("\n{}", setting.classifier(&found.separator)?));
    };
    let schema = setting.db.schema();
    let (words, rule) = (query.describe(schema), query.rule());
    let statement = sql::query(query, schema, &sql::Options::default());
    let statement = statement
        .inspect_err(|error| cx.warn(format_args!("the query has no SQL: {error}")))
        .ok();
    result["rule"] = json!(rule);
    result["atoms"] = query.size().into();
    result["minimal"] = found.is_minimal().into();
    result["least_atoms"] = found.least_atoms.into();
    result["text"] = json!(words);
    result["sql"] = json!(statement);

    let atoms = counted(query.size(), "atom");
    let mut out = paragraph(&match found.is_minimal() {
        true => format!("It has {atoms}, which is the fewest."),
        false => format!(
            "It has {atoms}, which is not proved to be the fewest: the search for smaller queries \
             stopped once it had shown that it takes at least {}. --time-limit SECONDS sets how long \
             it goes on.",
            found.least_atoms
        ),
    });
    let words = match schema.is_facts() {
        _ if query.atoms.is_empty() => "It selects every example.".into(),
        true => format!(
            "It selects an example if this holds for some values of the other variables: {words}"
        ),
        false => words,
    };
    let heading = |name: &str| format!("\n{}\n", style(name).dim());
    for (name, form) in [("In words", words), ("Datalog", rule)] {
        out += &(heading(name) + &text::hanging("  ", &visible(&form), text::width()));
    }
    if let Some(statement) = statement {
        out += &heading("SQL");
        let lines = statement.lines().filter(|line| !line.is_empty());
        out.extend(lines.map(|line| format!("  {}\n", visible(line))));
    }
    Ok(out)
}

fn refutation(setting: &Setting, reason: &Refutation, result: &mut Value) -> String {
    let (positives, negatives) = (
        setting.ids(&reason.positives),
        setting.ids(&reason.negatives),
    );
    result["reason"] = json!({ "positives": positives, "negatives": negatives });
    let given = match positives.len() {
        0 => String::new(),
        1 => format!(" that selects the positive {}", listed(&positives)),
        _ => format!(" that selects the positives {}", listed(&positives)),
    };
    let forced = if negatives.len() == 1 {
        "the negative"
    } else {
        "one of the negatives"
    };
    paragraph(&format!(
        "Every query{given} selects {forced} {}.",
        listed(&negatives)
    ))
}
