//! The examples of a task, and those that a saved model's task makes of new data.

use relsep_core::{Examples, Loss};
use relsep_io::{Dataset, Options, Source};
use relsep_model::Model;

use crate::error::{Error, Result};
use crate::{Control, Event};

/// Data with its labelled entities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The data. It has the [question](Dataset::question), if one made the examples.
    pub data: Dataset,
    /// Its labelled entities.
    pub examples: Examples,
}

/// The cutoffs at which a model's question is asked again, unless the task gives its own limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cutoffs {
    /// Those of training, and on to the end of the data.
    #[default]
    All,
    /// Those of training.
    Same,
    /// Those from the time when the last label of training was known.
    Later,
}

/// What is read of the data for a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// What its lines and its labels need.
    Used,
    /// Every table and column of training, so that other lines can be found.
    Whole,
}

/// The examples that [`fit`](crate::fit) would learn from.
pub fn examples(source: impl Into<Source>, task: &Options, control: &Control) -> Result<Labelled> {
    let data = control.load(&source.into(), task)?;
    let examples = data.examples()?.clone();
    control.tell(Event::Loaded(&data));
    Ok(Labelled { data, examples })
}

/// The examples that the task of `model` makes of the data, which is read with the keys, types and
/// visibility of training. They have the model's classes, and their weights, groups and times.
///
/// What `task` sets overrules what the model remembers. A model that was fitted to a file of examples
/// needs one again.
pub fn examples_for(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    cutoffs: Cutoffs,
    reading: Reading,
    control: &Control,
) -> Result<Labelled> {
    let source = source.into();
    let is_changed = [&task.predict, &task.among, &task.at, &task.group]
        .iter()
        .any(|it| it.is_some());
    let mut schema = match reading {
        Reading::Used if !is_changed => model.labelled_inputs(),
        _ => model.schema().clone(),
    };
    let has_file = task.examples.is_some() || source.has_examples();
    let task = remembered(model, task, has_file, cutoffs);
    if let Some((table, column)) = task.target.as_ref().and_then(|name| name.rsplit_once('.')) {
        schema.target = Some(relsep_core::ColumnName {
            table: table.into(),
            column: column.into(),
        });
    }
    let data = relsep_io::load_labelled(source, &schema, &task)?;
    control.warn_all(&model.surprises(data.database()));
    control.warn_all(data.warnings());
    let examples = in_classes(data.examples()?, model.classes())?;
    Ok(Labelled { data, examples })
}

fn remembered(model: &Model, task: &Options, has_file: bool, cutoffs: Cutoffs) -> Options {
    let (mut task, old, schema) = (
        task.clone(),
        model.task().cloned().unwrap_or_default(),
        model.schema(),
    );
    let positive = match model.classes() {
        [_, positive] => Some(positive.clone()),
        _ => None,
    };
    task.positive = task.positive.or(positive);
    task.loss = task
        .loss
        .or(old.loss)
        .or(task.positive.is_none().then_some(Loss::Logistic));
    task.within = task.within.or(old.within);
    task.group = task.group.or(old.group).or(Some("none".into()));
    task.weight = task.weight.or(old.weight.filter(|_| !has_file));
    let is_asked = !has_file && task.target.is_none();
    let Some(((question, account), forecast)) = old
        .question
        .zip(old.account)
        .zip(model.forecast())
        .filter(|_| is_asked)
    else {
        return task;
    };
    if task.from.is_none() && task.until.is_none() {
        match cutoffs {
            Cutoffs::All => {}
            Cutoffs::Same => {
                task.until = question.until.or(Some(schema.spell_cutoff(account.last)))
            }
            Cutoffs::Later => task.since = task.since.or(Some(forecast.span(account.last).end)),
        }
    }
    // Regular cutoffs stay where they were, though the data now ends elsewhere.
    let first = question
        .at
        .is_none()
        .then(|| schema.spell_cutoff(account.first));
    task.from = task.from.or(question.from).or(first);
    task.entity = schema.entities.first().cloned();
    task.predict = task.predict.or(Some(question.predict));
    task.among = task.among.or(question.among);
    task.gap = task.gap.or(question.gap);
    if task.at.is_none() && task.every.is_none() {
        (task.at, task.every) = (question.at, question.every);
    }
    task
}

/// The same examples, with each label an index into the `classes` of a model.
fn in_classes(examples: &Examples, classes: &[String]) -> Result<Examples> {
    if examples.amounts().is_some() != classes.is_empty() {
        return Err(Error::Labels(
            "the labels are of another kind than the model predicts".into(),
        ));
    } else if classes.is_empty() {
        return Ok(examples.clone());
    }
    let index = |&label: &u32| {
        let name = &examples.classes()[label as usize];
        let exact = classes.iter().position(|class| class == name);
        let found = exact.or_else(|| {
            classes
                .iter()
                .position(|class| class.eq_ignore_ascii_case(name))
        });
        match found {
            // The positive one was named, however the two are spelt here.
            _ if classes.len() == 2 && examples.classes().len() == 2 => Ok(label),
            Some(at) => Ok(at as u32),
            None => Err(Error::Labels(format!(
                "the label {name:?} is none of the model's classes"
            ))),
        }
    };
    let labels = examples.labels().iter().map(index).collect::<Result<_>>()?;
    let mut same = Examples::new(examples.tuples().clone(), labels, classes.into())?;
    if let Some(groups) = examples.groups() {
        same = same.in_groups(groups.into());
    }
    if let Some(times) = examples.known_at() {
        same = same.labelled_at(times.into());
    }
    Ok(examples
        .weights()
        .map_or(Ok(same.clone()), |weights| same.weighted(weights.into()))?)
}
