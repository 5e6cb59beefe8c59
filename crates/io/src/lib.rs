//! Files and databases in, documents out.
//!
//! Every source becomes the same untyped tables, from which keys, types and times are inferred
//! unless they are declared. So the same data gives the same [`Dataset`] from any source and in any
//! row order. What cannot be read in just one way is an [`Error`] that names the place and the fix.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let shop = folder.path();
//! std::fs::write(shop.join("customer.csv"), "customer_id,left\n1,yes\n2,no\n")?;
//! std::fs::write(shop.join("sale.csv"), "customer_id,amount\n1,9.50\n1,20\n")?;
//!
//! let mut options = relsep_io::Options::default();
//! options.target = Some("customer.left".into());
//! let data = relsep_io::load(shop, &options)?;
//! assert!(data.database().relation("sale.customer_id", 2).is_some());
//! assert_eq!(data.examples()?.classes(), ["no", "yes"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apart;
mod dataset;
mod document;
mod error;
mod examples_file;
mod facts;
mod fetch;
mod finding;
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
mod span;
mod tables;
mod text;
mod value;

/// The Arrow library whose batches a [`Source`] holds.
#[cfg(feature = "arrow")]
pub use arrow_array;

pub use apart::check_apart;
pub use dataset::Dataset;
pub use document::{read_json, write_json};
pub use error::Error;
pub use facts::parse_facts;
pub use finding::{Finding, Role};
pub use forecast::as_of;
pub use load::{load, load_as, pack};
#[cfg(feature = "sqlite")]
pub use local::LocalSqlite;
pub use options::{DateOrder, DecimalMark, Options};
pub use output::{csv_field, write_atomically};
#[cfg(feature = "parquet")]
pub use source::arrow::write_parquet;
pub use source::{Source, TABLE_EXTENSIONS, files_of};
