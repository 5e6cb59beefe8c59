//! Data as a caller names it: by a path, or in memory.

use std::path::{Path, PathBuf};

#[cfg(feature = "arrow")]
use arrow_array::RecordBatch;

/// Where the data is. Any path or PostgreSQL URL converts into one, and clones are cheap.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) data: Data,
    #[cfg(feature = "arrow")]
    pub(crate) examples: Option<Vec<RecordBatch>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Path(PathBuf),
    Facts(std::sync::Arc<str>),
    #[cfg(feature = "arrow")]
    Tables(Vec<(String, Vec<RecordBatch>)>),
}

impl Source {
    fn new(data: Data) -> Self {
        Self {
            data,
            #[cfg(feature = "arrow")]
            examples: None,
        }
    }

    /// The text of a fact file.
    pub fn facts(text: &str) -> Self {
        Self::new(Data::Facts(text.into()))
    }

    /// Tables by their names, each as one or more batches.
    #[cfg(feature = "arrow")]
    pub fn tables<N: Into<String>>(
        tables: impl IntoIterator<Item = (N, Vec<RecordBatch>)>,
    ) -> Self {
        let named = |(name, batches): (N, _)| (name.into(), batches);
        Self::new(Data::Tables(tables.into_iter().map(named).collect()))
    }

    /// Adds a table that stands in place of a [file of examples](crate::Options::examples).
    #[cfg(feature = "arrow")]
    #[must_use]
    pub fn with_examples(self, examples: Vec<RecordBatch>) -> Self {
        let examples = Some(examples);
        Self { examples, ..self }
    }

    /// Whether it brings its own examples.
    pub fn has_examples(&self) -> bool {
        #[cfg(feature = "arrow")]
        return self.examples.is_some();
        #[cfg(not(feature = "arrow"))]
        false
    }

    /// The path or URL, unless the data is in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.data {
            Data::Path(path) => Some(path),
            _ => None,
        }
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::new(Data::Path(path.as_ref().into()))
    }
}

impl From<&Source> for Source {
    fn from(source: &Source) -> Self {
        source.clone()
    }
}
