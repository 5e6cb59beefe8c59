#![doc = include_str!("../README.md")]

mod apply;
mod control;
mod derived;
mod edits;
mod error;
mod evaluate;
mod evidence;
pub mod exact;
mod examples;
mod explain;
mod fit;
pub mod focn;
mod inputs;
mod inspect;
mod local;
mod measures;
mod probabilities;
mod protect;
mod refit;
mod sample;
mod steer;

pub use apply::{
    Features, Predictions, Reasons, features, open, predict, predict_with_reasons, sql,
};
pub use control::{Control, Event};
pub use edits::Edits;
pub use error::Error;
pub use evaluate::{Drift, Evaluation, evaluate};
pub use evidence::{Cell, Link, Name, Row, Summary};
pub use examples::{Cutoffs, Labelled, Reading, examples, examples_for};
pub use explain::{Card, Explanation, Item, explain};
pub use fit::{CrossValidated, Fitted, Folds, cv, fit};
pub use inputs::Inputs;
pub use inspect::{Inspection, inspect, pack};
pub use measures::{Measures, measures};
pub use probabilities::{Probabilities, probabilities};
pub use refit::refit;
pub use relsep_io::{Options as Task, Source};
pub use relsep_scorecard::Options as Search;
pub use sample::{Sample, sample};
