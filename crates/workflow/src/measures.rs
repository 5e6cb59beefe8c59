//! The value of each line of a card, before it is put in a band.

use relsep_core::{Line, LinearClassifier, Values};
use relsep_io::{Options, Source};
use relsep_model::Model;

use crate::Control;
use crate::apply::{classifier, ids};
use crate::error::Result;

/// What each line asks of each entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// The name of each line's column.
    pub names: Vec<String>,
    /// Each line in words.
    pub texts: Vec<String>,
    /// For each line, the values in the unit of the card. A rule is 1 or 0, and a share at most 1.
    pub columns: Vec<Values>,
    /// The id of each entity.
    pub ids: Vec<String>,
    /// The cutoff of each as it is written, if they bring their own.
    pub cutoffs: Option<Vec<String>>,
}

/// Evaluates each line of a model that is made of queries. A feature that is in no line is a rule.
/// `task` counts as for [`predict`](crate::predict).
pub fn measures(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Measures> {
    let cards = classifier(model, "features")?.scorecards();
    let lines = Vec::from_iter(cards.iter().flat_map(LinearClassifier::as_lines));
    let data = control.load_for(model, &source.into(), task)?;
    let (db, entities) = (data.database(), data.entities()?);
    let column = |line: &Line| -> Result<Values> {
        let (mut values, unit) = (
            line.subject.answers(db, entities)?,
            line.unit(model.schema()),
        );
        if let Values::Number(numbers) = &mut values {
            numbers
                .iter_mut()
                .for_each(|number| *number = *number / unit + 0.0);
        }
        Ok(values)
    };
    Ok(Measures {
        names: (1..=lines.len()).map(|n| format!("line_{n}")).collect(),
        texts: lines.iter().map(|line| line.name(model.schema())).collect(),
        columns: lines.iter().map(column).collect::<Result<_>>()?,
        ids: ids(&data)?,
        cutoffs: data.written_cutoffs(),
    })
}

impl Measures {
    /// Saves them as a Parquet file, with a column of ids, one for each line, and any cutoffs.
    #[cfg(feature = "parquet")]
    pub fn write_parquet(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        let columns = Vec::from_iter(self.names.iter().map(String::as_str).zip(&self.columns));
        relsep_io::write_parquet_values(path.as_ref(), &self.ids, &columns, self.cutoffs.as_deref())
            .map_err(crate::Error::Output)
    }
}
