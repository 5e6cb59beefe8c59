//! Answers in the logic with counting.

use std::io::{self, Write};

use relsep_core::Verdict;
use relsep_focn_learner::{Hypothesis, Options, Unknown};
use relsep_io::csv_field;
use relsep_logic::Range;
use relsep_workflow::focn::{Answers, Clash, Learned, Parameters, qualified};
use serde_json::{Value, json};

use crate::words::{counted, grouped, unfinished, verdict_word, visible};
use crate::{Look, Report, Rows};

/// The most atoms of a formula that is printed for a person, and of one in JSON.
pub(crate) const READABLE: usize = 60;
const PRINTABLE: usize = 50_000;

impl Report for Learned {
    fn text(&self, look: Look) -> String {
        let (sentence, lines) = match &self.verdict {
            Verdict::Yes(found) => (summary(self, found), lines(found, self.options.simplify)),
            Verdict::No(clash) => (rejection(&self.options.search, clash), Vec::new()),
            Verdict::Unknown(unknown) => (why_open(unknown), Vec::new()),
        };
        look.headline(&self.verdict, &visible(&sentence)) + &indented(lines)
    }

    fn json(&self) -> Value {
        let mut result = fields(&self.verdict);
        (result["radius"], result["probes"]) = (self.radius.into(), self.probes.into());
        (result["examples"], result["parameters"]) = (self.examples.into(), json!([]));
        if let Verdict::Yes(hypothesis) = &self.verdict {
            let parameters = hypothesis.parameters().iter();
            result["parameters"] = parameters.map(|it| qualified(&it.table, &it.id)).collect();
            result["errors"] = self.misclassified.len().into();
            result["misclassified"] = json!(self.misclassified);
            result["spheres"] = json!(hypothesis.spheres());
            result["formula"] = json!(hypothesis.definition(PRINTABLE).map(|it| it.formula));
        } else if let Verdict::No(clash) = &self.verdict {
            result["clash"] = json!({ "positive": clash.positive, "negative": clash.negative });
            result["reason"] = rejection(&self.options.search, clash).into();
        }
        result
    }
}

impl Report for Parameters {
    fn text(&self, look: Look) -> String {
        let (sentence, values) = match &self.verdict {
            Verdict::Yes(fitting) => {
                let examples = counted(self.examples, "example");
                (
                    format!("the formula fits the {examples}."),
                    &fitting.values[..],
                )
            }
            Verdict::No(()) => (no_values(self).into(), &[][..]),
            Verdict::Unknown(unknown) => (why_open(unknown), &[][..]),
        };
        let lines = (self.variables.iter().zip(values))
            .map(|((name, _), value)| format!("{name} = {value}"));
        look.headline(&self.verdict, &visible(&sentence)) + &indented(lines)
    }

    fn json(&self) -> Value {
        let mut result = fields(&self.verdict);
        if let Verdict::Yes(fitting) = &self.verdict {
            let (mut elements, mut values) = (Vec::new(), json!({}));
            for ((name, range), value) in self.variables.iter().zip(&fitting.values) {
                let number = value
                    .parse::<u32>()
                    .ok()
                    .filter(|_| *range == Range::Numbers);
                values[name] = number.map_or_else(|| json!(value), Value::from);
                elements.extend(number.is_none().then_some(value));
            }
            (result["parameters"], result["values"]) = (json!(elements), values);
        } else if let Verdict::No(()) = self.verdict {
            result["reason"] = no_values(self).into();
        }
        result
    }
}

impl Rows for Answers {
    /// A sentence is just `true` or `false`.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.variables.is_empty() {
            return writeln!(out, "{}", self.holds);
        }
        let header = self.variables.iter().map(|it| it.0.clone()).collect();
        [header]
            .into_iter()
            .chain(self.rows())
            .try_for_each(|line| {
                let fields = Vec::from_iter(line.iter().map(|it| csv_field(it)));
                writeln!(out, "{}", fields.join(","))
            })
    }

    fn json(&self, with_rows: bool) -> Value {
        let (rows, (rank, width)) = (self.rows(), self.rank_and_width);
        let mut result = json!({
            "formula": self.formula,
            "rank": rank,
            "width": width,
            "variables": Vec::from_iter(self.variables.iter().map(|it| &it.0)),
            "holds": self.holds,
            "rows": rows.len(),
        });
        if with_rows {
            result["answers"] = rows.collect();
        }
        result
    }
}

/// The verdict, and all that is known of an unknown one.
fn fields<Y, N>(verdict: &Verdict<Y, N, Unknown>) -> Value {
    let mut result = json!({ "verdict": verdict_word(verdict) });
    if let Verdict::Unknown(unknown) = verdict {
        result["reason"] = why_open(unknown).into();
        if let Unknown::Stopped(stop) = unknown {
            result["stopped"] = json!(stop);
        } else if let Unknown::Hub {
            element, degree, ..
        } = unknown
        {
            result["hub"] = json!({ "element": element, "degree": degree });
        }
    }
    result
}

fn why_open(unknown: &Unknown) -> String {
    match unknown {
        Unknown::Stopped(stop) => unfinished(*stop),
        Unknown::Hub { .. } => format!("{unknown}. Lower --radius or raise --max-sphere."),
        _ => format!("{unknown}."),
    }
}

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    (lines
        .into_iter()
        .map(|line| format!("  {}\n", visible(&line))))
    .collect()
}

fn no_values(found: &Parameters) -> &'static str {
    match found.variables.is_empty() {
        true => "the formula has no parameters, and does not fit the examples.",
        false => "no values of the parameters make the formula fit the examples.",
    }
}

fn rejection(
    options: &Options,
    Clash {
        positive, negative, ..
    }: &Clash,
) -> String {
    let reach = match options.radius {
        Some(radius) => format!("radius {radius}"),
        None => "every radius".into(),
    };
    let errors = counted(options.errors, "error");
    let parameters = counted(options.parameters, "parameter");
    let rest = match (options.parameters, options.errors) {
        (0, 0) => String::new(),
        (0, _) => format!(" Such clashes force more than {errors}."),
        (_, 0) => format!(" No choice of {parameters} settles all such clashes."),
        _ => format!(" Such clashes force more than {errors} under any choice of {parameters}."),
    };
    format!(
        "the positive {positive} and the negative {negative} have isomorphic spheres of {reach}.{rest}"
    )
}

fn summary(learned: &Learned, hypothesis: &Hypothesis) -> String {
    let (radius, examples) = (hypothesis.radius(), counted(learned.examples, "example"));
    let kind = match hypothesis.spheres().map(|count| counted(count, "sphere")) {
        Some(spheres) => format!("a list of {spheres} of radius {radius}"),
        None => "a short formula".into(),
    };
    let parameters = match hypothesis.parameters().len() {
        0 => String::new(),
        count => format!(" with {}", counted(count, "parameter")),
    };
    let fit = match learned.misclassified.len() {
        0 => format!("fits the {examples}"),
        errors => format!("gets {errors} of the {examples} wrong, which --json lists"),
    };
    let probes = counted(learned.probes as usize, "probe");
    format!("{kind}{parameters} {fit}. It took {probes}.")
}

fn lines(hypothesis: &Hypothesis, is_simplified: bool) -> Vec<String> {
    let long = format!(
        "The formula is long; --json prints up to {} atoms.",
        grouped(PRINTABLE)
    );
    let formula = match hypothesis.definition(READABLE) {
        Some(definition) => definition.to_string(),
        None if is_simplified => long,
        None => long + " --simplify looks for a short one.",
    };
    let parameters = hypothesis.parameters().iter();
    let values = parameters.map(|it| format!("{} = {}", it.variable, qualified(&it.table, &it.id)));
    [formula].into_iter().chain(values).collect()
}
