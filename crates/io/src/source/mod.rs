//! The readers, each of which gives raw tables.

#[cfg(feature = "arrow")]
pub(crate) mod arrow;
pub(crate) mod csv;
pub(crate) mod engine;
mod fault;
mod files;
mod given;
mod heading;
mod open;
#[cfg(feature = "postgres")]
mod postgres;
mod sieve;
#[cfg(feature = "sqlite")]
pub(crate) mod sqlite;
mod stream;
mod wanted;
#[cfg(feature = "workbooks")]
mod workbook;

pub use self::files::TABLE_EXTENSIONS;
pub(crate) use self::files::streamed::Streamed;
pub use self::given::Source;
pub(crate) use self::open::{Opened, files_of};
pub(crate) use self::sieve::ROW_NUMBER;
pub(crate) use self::stream::Sink;
pub(crate) use self::wanted::Wanted;
