//! What was made of a database of facts.

use std::collections::BTreeSet;

use relsep_core::{Argument, Condition, Relation, Role, Schema};
use relsep_io::Dataset;
use relsep_workflow::exact::Setting;
use serde_json::{Value, json};

use crate::Look;
use crate::words::{counted, grouped, listed, visible};

/// What each argument holds, where there are examples to tell the ids by.
fn arguments(data: &Dataset) -> Vec<Argument> {
    let tuples = data.examples().map(|it| it.tuples()).or(data.entities());
    tuples.map_or(Vec::new(), |tuples| data.database().arguments(tuples))
}

fn of<'a>(all: &'a [Argument], relation: &Relation) -> impl Iterator<Item = &'a Argument> {
    (all.iter()).filter(|it| it.predicate() == Some((relation.name(), relation.arity())))
}

/// A line for each relation.
pub(crate) fn relations(data: &Dataset, look: Look) -> String {
    let (db, all) = (data.database(), arguments(data));
    let background = &db.schema().background;
    let role = |argument: &Argument| match argument.role {
        Role::Category => "category",
        Role::Quantity => "quantity",
        Role::Level => "category or quantity",
        _ => "thing",
    };
    let line = |relation: &Relation| {
        let predicate = (relation.name(), relation.arity());
        let mut about = Vec::from_iter(of(&all, relation).map(role)).join(", ");
        if background.derives(predicate) {
            about += " (derived by rules)";
        }
        if !background.admits(predicate) && predicate != ("entity", 1) {
            about += " (in no mode, so fit leaves it out)";
        }
        let name = format!("{}/{}", visible(relation.name()), relation.arity());
        vec![name, grouped(relation.tuples().len()), about.trim().into()]
    };
    look.table(&Vec::from_iter(db.relations().iter().map(line)), "<>")
}

/// The field `relations`.
pub(crate) fn relations_json(data: &Dataset) -> Value {
    let db = data.database();
    let all = db.schema().is_facts().then(|| arguments(data));
    let relation = |it: &Relation| {
        let mut object =
            json!({ "name": it.name(), "arity": it.arity(), "tuples": it.tuples().len() });
        if let Some(all) = &all {
            object["roles"] = of(all, it).map(|argument| json!(argument.role)).collect();
            object["derived"] = db
                .schema()
                .background
                .derives((it.name(), it.arity()))
                .into();
        }
        object
    };
    db.relations().iter().map(relation).collect()
}

/// What queries may use beside the stated relations, if anything.
pub(crate) fn scope(schema: &Schema, conditions: &[Condition]) -> Option<String> {
    let (background, mut sentences) = (&schema.background, Vec::new());
    if !background.arguments.is_empty() {
        let names = Vec::from_iter(
            conditions
                .iter()
                .filter_map(|it| it.constant().map(String::from)),
        );
        let cuts = (conditions.len() - names.len()) / 2;
        let named = match names.len() {
            0 => "no constant".into(),
            _ => format!("the constants {}", listed(&names)),
        };
        sentences.push(format!(
            "Queries may name {named}, and compare quantities at {}; --json lists these conditions. \
             Numbers join only where `fit` would join them.",
            counted(cuts, "cut")
        ));
    }
    let heads = BTreeSet::from_iter(background.rules.iter().map(|rule| rule.head.predicate()));
    let heads = Vec::from_iter(heads.iter().map(|(name, arity)| format!("{name}/{arity}")));
    if !heads.is_empty() {
        let rules = counted(background.rules.len(), "rule");
        sentences.push(format!(
            "Queries may use {}, as derived by {rules}.",
            listed(&heads)
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// What to add to a no, if the facts have values that the question did not let queries test.
pub(crate) fn unused_constants(setting: &Setting, look: Look) -> String {
    let schema = setting.db.schema();
    let arguments = || setting.db.arguments(setting.examples.tuples());
    let are_unused = schema.is_facts()
        && schema.background.arguments.is_empty()
        && arguments().iter().any(|it| it.role != Role::Thing);
    match are_unused {
        true => look.paragraph(
            "These queries name no constant and compare no number; --constants lets them.",
        ),
        false => String::new(),
    }
}

/// The field `rules`.
pub(crate) fn rules(schema: &Schema) -> Value {
    schema
        .background
        .rules
        .iter()
        .map(ToString::to_string)
        .collect()
}
