#![doc = include_str!("../README.md")]

mod args;
mod command;
mod commands;
mod context;
mod interrupt;
mod passwords;
mod progress;
mod run;
mod settings;

pub use run::run;
pub use settings::Settings;
