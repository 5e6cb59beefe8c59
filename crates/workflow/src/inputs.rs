//! The files that a job reads, and that no output may replace.

use std::path::{Path, PathBuf};

use relsep_core::{Classifier, Schema};
use relsep_io::{Options, Source};
use relsep_model::Model;
use serde::Serialize;

use crate::error::{Error, Result};

/// The files that a job reads. [`check`](Self::check) refuses bad outputs before a long search.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    paths: Vec<PathBuf>,
    read: Option<Schema>,
}

impl Inputs {
    /// The source, and the files that the task names.
    pub fn new(source: impl Into<Source>, task: &Options) -> Self {
        let named = Self::default().and(&task.schema).and(&task.examples);
        named.and(source.into().path())
    }

    /// Adds further files or folders.
    #[must_use]
    pub fn and(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        (self.paths).extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// Of a folder only the tables of `model` are read, so earlier predictions there may be replaced.
    #[must_use]
    pub fn read_by(self, model: &Model) -> Self {
        let read = Some(model.schema().clone());
        Self { read, ..self }
    }

    /// Refuses outputs that cannot be written, or that would replace an input or each other.
    pub fn check(&self, outputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        let outputs = Vec::from_iter(outputs);
        let outputs = Vec::from_iter(outputs.iter().map(AsRef::as_ref));
        let inputs = Vec::from_iter(self.paths.iter().map(PathBuf::as_path));
        relsep_io::check_apart(&outputs, &inputs, self.read.as_ref()).map_err(Error::Output)
    }

    /// Saves the document, and says whether there is one.
    pub(crate) fn save(&self, path: &Path, document: Option<impl Serialize>) -> Result<bool> {
        let Some(document) = document else {
            return Ok(false);
        };
        self.check([path])?;
        relsep_io::write_json(path, &document).map_err(Error::Output)?;
        Ok(true)
    }
}

/// Whether `model` is what a search had before it found anything, and would replace a file.
pub(crate) fn would_lose(path: &Path, model: &Model) -> bool {
    let is_bare = |classifier: &Classifier| classifier.features().next().is_none();
    model.stopped().is_some() && model.classifier().is_some_and(is_bare) && path.is_file()
}
