//! Reading data to see it, or to store it.

use std::path::Path;

use relsep_io::{Dataset, Options, Source};

use crate::error::{Error, Result};
use crate::{Control, Inputs};

/// Data with an account of how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The data, which has the findings and the warnings.
    pub data: Dataset,
    /// Warnings about columns that all but give the label away.
    pub leaks: Vec<String>,
}

/// Reads the data, and saves all that was read or inferred in `schema_file` if one is given.
///
/// What a user has written in that file counts, and is kept.
pub fn inspect(
    source: impl Into<Source>,
    task: &Options,
    schema_file: Option<&Path>,
    control: &Control,
) -> Result<Inspection> {
    let (source, mut task) = (source.into(), task.clone());
    // The task's own schema file may be brought up to date.
    let own = task.schema.take();
    Inputs::new(&source, &task).check(schema_file)?;
    let old = schema_file.filter(|path| path.is_file());
    task.schema = own.or(old.map(Into::into));
    let data = control.load(&source, &task)?;
    let leaks = data.leaks();
    control.warn_all(&leaks);
    if let Some(path) = schema_file {
        let text = old.map_or_else(|| Ok(data.schema_file()), |old| data.schema_file_over(old))?;
        relsep_io::write_atomically(path, |out| out.write_all(text.as_bytes()))
            .map_err(Error::Output)?;
    }
    Ok(Inspection { data, leaks })
}

/// Reads the data, and saves it as a snapshot, which every job reads much sooner.
pub fn pack(
    source: impl Into<Source>,
    task: &Options,
    snapshot: impl AsRef<Path>,
    control: &Control,
) -> Result<Dataset> {
    let source = source.into();
    Inputs::new(&source, task).check([&snapshot])?;
    let data = relsep_io::pack(source, &control.limit(task), snapshot)?;
    control.warn_all(data.warnings());
    Ok(data)
}
