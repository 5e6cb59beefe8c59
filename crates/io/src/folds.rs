//! The folds in a user's file.

use std::path::Path;

use crate::Dataset;
use crate::error::{Error, Result, listed, quoted};
use crate::ids::Ids;
use crate::source::csv;
use crate::value::number;

impl Dataset {
    /// The fold of each of the [`examples`](Self::examples), from a file with columns `id` and `fold`.
    pub fn read_folds(&self, path: impl AsRef<Path>) -> Result<Vec<u32>> {
        let (path, examples) = (path.as_ref(), self.examples()?);
        let table = csv::read(path, "folds", self.declared.encoding)?;
        let [Some(id), Some(fold)] = ["id", "fold"].map(|name| table.position(name)) else {
            let found = listed(&table.headers);
            return Err(table.fault(format_args!("the columns must be id and fold, not {found}")));
        };
        let id_of = |tuple| self.database.id(tuple);
        // An entity at many cutoffs has one fold for all of them.
        let labelled = Ids::new(examples.tuples().iter().map(|tuple| id_of(tuple).into()));
        let mut unlabelled = None;
        let mut folds: Vec<Option<(u32, usize)>> = vec![None; examples.len()];
        for row in 0..table.len {
            let [id, fold] = [id, fold].map(|c| table.columns[c].spelled(row).unwrap_or_default());
            let fault = |column, cause: String| Err(table.origin.cell(row, column, cause));
            let Some(example) = labelled.get(&id) else {
                let entities = self.entities()?.iter().map(|tuple| id_of(tuple).into());
                match unlabelled
                    .get_or_insert_with(|| Ids::new(entities))
                    .get(&id)
                {
                    None if !self.is_sample => {
                        return fault("id", format!("no entity has the id {}", quoted(&id)));
                    }
                    _ => continue,
                }
            };
            let is_whole = |&number: &f64| f64::from(number as u32) == number;
            let parsed = number::parse(&fold, false).or_else(|| number::parse(&fold, true));
            let Some(fold) = parsed.filter(is_whole).map(|number| number as u32) else {
                return fault(
                    "fold",
                    format!("{} is not a whole number from 0 up", quoted(&fold)),
                );
            };
            match folds[example as usize].replace((fold, row)) {
                Some((other, first)) if other != fold => {
                    let first = table.origin.row(first);
                    return fault(
                        "id",
                        format!("{} is in another fold on {first}", quoted(&id)),
                    );
                }
                _ => {}
            }
        }
        let fold = |tuple| {
            let fold = labelled
                .get(&id_of(tuple))
                .and_then(|example| folds[example as usize]);
            let missing = || format!("the entity {} has no fold", quoted(&id_of(tuple)));
            fold.map(|(fold, _)| fold)
                .ok_or_else(|| Error::file(path, missing()))
        };
        examples.tuples().iter().map(fold).collect()
    }
}
