//! Whether any linear classifier over a class of queries separates the labels.

use relsep_approx_sep::{Answer, Goal, Question};
use relsep_core::Verdict;
use relsep_io::Source;

use super::setting::{Findings, Options, Setting, WORK};
use crate::Control;
use crate::error::Result;

/// An answer on separability, with what it is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Separation {
    /// The data.
    pub setting: Setting,
    /// What was asked.
    pub question: Question,
    /// The verdict, the bounds and the best classifier.
    pub answer: Answer,
    /// For each query of that classifier, the number of examples that it is true of.
    pub coverage: Vec<usize>,
    /// Whether the search ended before it had all that was asked.
    pub is_open: bool,
}

/// Decides whether a linear classifier over the language separates the labels.
pub fn separate(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    control: &Control,
) -> Result<Separation> {
    let setting = Setting::load(source.into(), task, options, control)?;
    let mut found = Separation::new(setting, options, false, control)?;
    found.coverage = found.setting.coverage(found.answer.separator.as_ref())?;
    Ok(found)
}

impl Separation {
    /// An `implicit` classifier will do where no one is to read it.
    pub(super) fn new(
        setting: Setting,
        options: &Options,
        implicit: bool,
        control: &Control,
    ) -> Result<Self> {
        let (examples, mut question) = (&setting.examples, Question::new(options.language));
        (question.dimension, question.goal) = (options.dimension, options.goal);
        question.errors = (options.error.as_ref()).map_or(0, |rate| rate.of(examples.len()));
        (question.evidence, question.implicit) = (options.certificate, implicit);
        question.best_model =
            options.goal == Goal::FewestErrors && (options.certificate || options.model);
        let budget = control.search(WORK);
        let answer = relsep_approx_sep::separate(&setting.db, examples, &question, &budget)?;
        let lacks = match options.goal {
            _ if options.model && answer.separator.is_none() => true,
            Goal::FewestErrors => answer.errors.exact().is_none(),
            Goal::FewestFeatures => answer.dimension.exact().is_none(),
            _ => false,
        };
        let is_unknown = matches!(answer.verdict, Verdict::Unknown(_));
        Ok(Self {
            is_open: is_unknown || (lacks && answer.stopped.is_some()),
            coverage: Vec::new(),
            setting,
            question,
            answer,
        })
    }

    /// The model and the certificate.
    pub fn findings(&self) -> Findings<'_> {
        Findings {
            setting: &self.setting,
            language: self.setting.language,
            separator: self.answer.separator.as_ref(),
            claims: &self.answer.claims,
            stopped: self.answer.stopped,
        }
    }
}
