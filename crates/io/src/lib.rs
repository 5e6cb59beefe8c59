#![doc = include_str!("../README.md")]

mod amounts;
mod apart;
mod dataset;
mod document;
mod error;
mod examples_file;
mod facts;
mod fetch;
mod finding;
mod folds;
mod forecast;
mod hash;
mod ids;
mod infer;
mod key;
mod labels;
mod leaks;
mod limits;
mod load;
#[cfg(feature = "sqlite")]
mod local;
mod names;
mod options;
mod order;
mod output;
mod raw;
mod sample;
mod schema_file;
mod schema_text;
mod snapshot;
mod source;
mod steering;
mod tables;
mod text;
mod value;

pub use apart::check_apart;
pub use dataset::Dataset;
pub use document::{read_json, write_json};
pub use error::Error;
pub use facts::parse_facts;
pub use finding::{Finding, Role};
pub use forecast::{as_of, read_date};
pub use load::{load, load_as, load_labelled, load_to_score, pack};
#[cfg(feature = "sqlite")]
pub use local::LocalSqlite;
pub use options::{DateOrder, DecimalMark, Options};
pub use output::{csv_field, write_atomically};
pub use sample::outline;
#[cfg(feature = "parquet")]
pub use source::arrow::{write_parquet, write_parquet_values};
pub use source::{Source, TABLE_EXTENSIONS};
pub use steering::{Barred, Steering};

/// The Arrow library whose batches a [`Source`] holds.
#[cfg(feature = "arrow")]
pub use arrow_array;
