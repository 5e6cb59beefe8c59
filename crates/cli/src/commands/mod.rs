//! A file for each command: its arguments, its call, and what it prints.

pub(crate) mod classify;
pub(crate) mod cv;
pub(crate) mod evaluate;
pub(crate) mod examples;
pub(crate) mod explain;
pub(crate) mod features;
mod findings;
pub(crate) mod fit;
pub(crate) mod focn;
pub(crate) mod frontier;
pub(crate) mod inspect;
pub(crate) mod pack;
pub(crate) mod predict;
pub(crate) mod prolog;
pub(crate) mod qbe;
pub(crate) mod refit;
pub(crate) mod sample;
pub(crate) mod separate;
pub(crate) mod show;
pub(crate) mod sql;
pub(crate) mod verify;
