//! `relsep focn parameters`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use relsep::Verdict;
use relsep::focn_learner::{Error, find_parameters};
use relsep::logic::{Comparison, Definition, Formula, Parameter, Predicates, Range, Term};
use relsep::model::Predictor;
use serde_json::{Map, json};

use super::conclude;
use super::formula::{self, spelled};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::{Outcome, output, text};

#[derive(Args)]
pub(crate) struct Parameters {
    #[arg(help = DATA)]
    data: PathBuf,
    #[arg(help = formula::HELP, allow_hyphen_values = true)]
    formula: String,
    /// The variables for the positions of an example; other free ones are parameters [default: x, or x1,x2,...]
    #[arg(long, value_name = "VARIABLES", value_delimiter = ',')]
    head: Vec<String>,
    /// Save the formula with its parameters as a model
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Parameters {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let inputs: Vec<_> = self.task.files().chain([&*self.data]).collect();
        output::check_apart(self.output.as_deref(), &inputs)?;
        let formula = formula::read(&self.formula)?;
        let data = cx.load(&self.data, &self.task.options())?;
        let (db, examples) = (super::timeless(&data)?, data.examples()?);
        super::check_two_classes(examples)?;
        formula::warn_of_unknown_relations(cx, &formula, db);

        let mut free = formula.free_variables()?;
        let head = self.head(&free, examples.tuples().arity())?;
        free.retain(|(name, _)| !head.contains(name));
        let (predicates, budget) = (Predicates::default(), super::budget(cx));
        let values = match find_parameters(db, examples, &formula, &head, &predicates, &budget) {
            Ok(Some(values)) => values,
            Ok(None) => {
                let reason = match free.is_empty() {
                    true => "the formula has no parameters, and does not fit the examples.",
                    false => "no values of the parameters make the formula fit the examples.",
                };
                return conclude(cx, &Verdict::No(reason.into()), json!({}));
            }
            Err(Error::Unknown(unknown)) => {
                return conclude(cx, &Verdict::Unknown(unknown), json!({}));
            }
            Err(error) => return Err(error.into()),
        };

        let classes = [0, 1].map(|class| examples.classes()[class].clone());
        let mut definition = Definition::new(classes, head, formula);
        let (mut lines, mut elements, mut named) = (Vec::new(), Vec::new(), Map::new());
        for ((variable, range), value) in free.into_iter().zip(values) {
            let shown = spelled(db, range, value);
            lines.push(format!("{variable} = {shown}"));
            if range == Range::Elements {
                let (table, id) = super::name(db, value);
                definition
                    .parameters
                    .push(Parameter::new(&variable, table, id));
                named.insert(variable, shown.clone().into());
                elements.push(shown);
            } else {
                let is = Formula::Compare(
                    Term::Variable(variable.clone()),
                    Comparison::Equal,
                    Term::Integer(value.into()),
                );
                definition.formula = Formula::exists(
                    vec![variable.clone()],
                    Formula::all([is, definition.formula]),
                );
                named.insert(variable, value.into());
            }
        }
        let path = self.output.as_deref();
        super::save(cx, path, db.schema(), Predictor::Formula(definition))?;
        let examples = text::counted(examples.len(), "example");
        let answer = Verdict::Yes((format!("the formula fits the {examples}."), lines));
        conclude(
            cx,
            &answer,
            json!({ "parameters": elements, "values": named }),
        )
    }

    fn head(&self, free: &[(String, Range)], arity: usize) -> Result<Vec<String>> {
        let is_free = |name: &String| free.contains(&(name.clone(), Range::Elements));
        let mut head: Vec<String> = self.head.iter().map(|name| name.trim().into()).collect();
        if head.is_empty() {
            head = Definition::variables('x', arity);
            if arity == 1 && !is_free(&head[0]) && is_free(&"x1".into()) {
                head[0] = "x1".into();
            }
            let has_elements = free.iter().any(|(_, range)| *range == Range::Elements);
            ensure!(
                !has_elements || head.iter().all(is_free),
                "the formula does not use {} for the examples; name their variables with --head",
                head.join(",")
            );
        }
        ensure!(
            head.len() == arity,
            "--head needs {}, one for each position of an example",
            text::counted(arity, "variable")
        );
        for (at, name) in head.iter().enumerate() {
            ensure!(!head[..at].contains(name), "--head has {name} twice");
            ensure!(
                !free.contains(&(name.clone(), Range::Numbers)),
                "{name} stands for a number, and an example is made of elements"
            );
        }
        Ok(head)
    }
}
