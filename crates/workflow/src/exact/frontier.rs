//! How the fewest errors fall as features may be longer and more.

use std::path::{Path, PathBuf};

use relsep_approx_sep::{Bounds, Cell, Question};
use relsep_core::Language;
use relsep_io::Source;

use super::setting::{Findings, Options, Setting, WORK};
use crate::Control;
use crate::error::Result;

/// The fewest errors for each bound on atoms and on features.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frontier {
    /// The data.
    pub setting: Setting,
    /// For 1 atom and more, the cells for 1 feature and more. The last is for any number.
    pub rows: Vec<Vec<Cell>>,
}

/// Finds the fewest errors within each number of atoms up to the language's, and each number of
/// features up to the dimension. `listener` gets the bounds of each row once they are final.
pub fn frontier(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    mut listener: impl FnMut(&Setting, Language, &[Bounds]),
    control: &Control,
) -> Result<Frontier> {
    let setting = Setting::load(source.into(), task, options, control)?;
    let mut question = Question::new(options.language);
    (question.dimension, question.evidence) = (options.dimension, options.certificate);
    let (db, examples, budget) = (&setting.db, &setting.examples, control.search(WORK));
    let mut tell = |language, row: &[Bounds]| listener(&setting, language, row);
    let rows = relsep_approx_sep::frontier(db, examples, &question, &mut tell, &budget)?;
    Ok(Frontier { setting, rows })
}

impl Frontier {
    /// Whether the search ended before the bounds of every cell met.
    pub fn is_open(&self) -> bool {
        (self.rows.iter().flatten()).any(|cell| cell.answer.errors.exact().is_none())
    }

    /// The model and the certificate of one of its cells.
    pub fn findings<'a>(&'a self, cell: &'a Cell) -> Findings<'a> {
        Findings {
            setting: &self.setting,
            language: cell.language,
            separator: cell.answer.separator.as_ref(),
            claims: &cell.answer.claims,
            stopped: cell.answer.stopped,
        }
    }

    /// Saves each cell in an existing folder, as `3-atoms-2-features.model.json` and
    /// `3-atoms-2-features.certificate.json`. Gives the files that it has written.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for (atoms, row) in (1..).zip(&self.rows) {
            for cell in row {
                let features = cell.dimension.map_or("any".into(), |most| most.to_string());
                let [model, certificate] = ["model", "certificate"].map(|kind| {
                    (folder.as_ref()).join(format!("{atoms}-atoms-{features}-features.{kind}.json"))
                });
                let findings = self.findings(cell);
                written.extend(findings.save_model(&model)?.then_some(model));
                written.extend(
                    findings
                        .save_certificate(&certificate)?
                        .then_some(certificate),
                );
            }
        }
        Ok(written)
    }
}
