//! Keeping a command's outputs apart from its inputs, and from each other.

use std::path::{Path, PathBuf};

use relsep_core::Schema;

use crate::error::{Error, Result};
use crate::output::destination;
use crate::source::{Opened, Wanted, files_of};

/// Refuses an output that cannot be written, or that would replace another output, one of the
/// `inputs`, or a file that is read as a part of one.
///
/// If only the tables of `read` are read, a folder's other tables are no inputs.
pub fn check_apart(outputs: &[&Path], inputs: &[&Path], read: Option<&Schema>) -> Result<()> {
    let mut taken = Vec::new();
    for &output in outputs {
        let refuse = |cause: String| Error::at(format!("cannot write {}", output.display()), cause);
        let folder = output.parent().filter(|folder| *folder != Path::new(""));
        if output.is_dir() {
            return Err(refuse("it is a folder".into()));
        } else if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            return Err(refuse(format!("there is no folder {}", folder.display())));
        } else if output.exists() && !output.is_file() {
            // Writing to a device or a pipe replaces nothing.
            continue;
        }
        let real = destination(output);
        if taken.contains(&real) {
            let cause = "two outputs would replace each other; give each a file of its own";
            return Err(refuse(cause.into()));
        }
        let mut files = inputs.iter().flat_map(|input| parts(input, read));
        if output.exists() && files.any(|file| destination(&file) == real) {
            return Err(Error::new(format_args!(
                "the output would replace the input {}",
                output.display()
            )));
        }
        taken.push(real);
    }
    Ok(())
}

/// Every file that reading `input` may touch.
fn parts(input: &Path, read: Option<&Schema>) -> Vec<PathBuf> {
    let mut files = files_of(input);
    if input.is_file() {
        // SQLite may hold committed rows in these.
        files.extend(["-wal", "-shm", "-journal"].map(|ending| {
            let mut name = destination(input).into_os_string();
            name.push(ending);
            name.into()
        }));
    } else if let Some(schema) = read.filter(|schema| !schema.is_facts()) {
        files.retain(|file| file.parent() != Some(input) || may_hold(file, schema));
    }
    if !files.is_empty()
        && let Ok(Opened::Facts(first)) = Opened::open(input)
    {
        files.extend(crate::facts::with_loaded(&first));
    }
    files
}

/// Whether a table of `schema` may be in the file. That of an earlier prediction has none.
fn may_hold(file: &Path, schema: &Schema) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = name.to_lowercase();
    let is_one_table = [".csv", ".tsv", ".txt", ".parquet"].map(|ending| name.ends_with(ending));
    let mut stems = name.match_indices('.').map(|(dot, _)| &name[..dot]);
    !is_one_table.contains(&true) || stems.any(|stem| Wanted::Only(schema).table(stem))
}
