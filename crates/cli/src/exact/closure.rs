//! `relsep separate --closure-test`.

use anyhow::Result;
use relsep::qbe::closure_test;
use relsep::{BitSet, Verdict};
use serde_json::json;

use super::render::{headline, listed, paragraph, unfinished};
use super::setting::{Setting, budget};
use crate::context::Context;
use crate::{Outcome, output};

pub(super) fn run(cx: &Context, setting: &Setting) -> Result<Outcome> {
    let (tuples, language) = (setting.examples.tuples(), setting.language);
    let verdict = closure_test(&setting.db, tuples, language, &budget(cx))?;
    let sets = format!("the sets of examples that {language} defines, with their complements, are");
    let mut result = setting.json(&verdict);
    let (sentence, detail) = match &verdict {
        Verdict::Yes(()) => (
            format!("{sets} closed under intersection."),
            "So on this data one feature does all that many can.".into(),
        ),
        Verdict::No(gap) => {
            let ids = |set: &BitSet| setting.ids(&Vec::from_iter(set.iter()));
            let [a, b] = &gap.sets;
            let [a, b, both] = [ids(a), ids(b), ids(&a.intersection(b))];
            result["sets"] = json!([a, b]);
            result["intersection"] = json!(both);
            let [a, b, both] = [a, b, both].map(|ids| listed(&ids));
            let gap = format!(
                "One of them holds {a}, and another {b}. None holds just {both}, so that takes two \
                 features."
            );
            (format!("{sets} not closed under intersection."), gap)
        }
        Verdict::Unknown(stop) => {
            result["stopped"] = json!(stop);
            let sentence = format!("it is open whether {sets} closed under intersection.");
            (
                sentence,
                format!("The search ended early: {}", unfinished(*stop)),
            )
        }
    };
    match cx.json {
        true => output::print_json(&result)?,
        false => {
            output::print(headline(&verdict, &sentence) + &paragraph(&detail) + &setting.scope())?
        }
    }
    Ok(match verdict {
        Verdict::Unknown(_) => Outcome::Unknown,
        _ => Outcome::Answered,
    })
}
