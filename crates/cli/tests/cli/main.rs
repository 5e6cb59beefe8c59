//! Runs of the real binary on scratch files.

mod cards;
mod commands;
mod facts;
mod failures;
mod files;
mod forecasts;
mod formats;
mod keys;
mod labels;
mod limits;
mod manual;
mod outputs;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(all(feature = "postgres", unix))]
mod postgres;
mod prediction;
mod prolog;
mod queries;
mod questions;
mod rules;
mod sample;
mod snapshots;
mod sources;
mod sqlite;
mod steering;
mod support;
mod times;
mod values;
mod visibility;
