//! Linear classifiers over `efo+` that are written as one formula.

use relsep_core::Language;
use relsep_logic::{Definition, Formula};

use crate::Fault;
use crate::checker::Checker;

impl Checker<'_> {
    /// The number of features, if the formula is a linear classifier over `efo+` and no single query.
    pub(crate) fn layers(&self, definition: &Definition) -> Option<usize> {
        let formula = &definition.formula;
        let is_layered = self.language == Language::EfoPositive && !formula.is_in(self.language);
        is_layered.then(|| features(formula))?
    }

    /// Checks a formula that is in the language, or has [`layers`](Self::layers) that are.
    pub(crate) fn definition(
        &self,
        definition: &Definition,
        misclassified: &[usize],
    ) -> Result<(), Fault> {
        let language = self
            .layers(definition)
            .map_or(self.language, |_| Language::Fo);
        Checker { language, ..*self }.formula(definition, misclassified)
    }
}

/// Negating a classifier negates its weights, and joining a query to it by `and` takes one more
/// feature, which outweighs the others.
fn features(formula: &Formula) -> Option<usize> {
    let is_query = |formula: &Formula| formula.is_in(Language::EfoPositive);
    match formula {
        _ if is_query(formula) => Some(1),
        Formula::Not(inner) => features(inner),
        Formula::And(parts) => {
            match Vec::from_iter(parts.iter().filter(|part| !is_query(part)))[..] {
                [rest] => Some(1 + features(rest)?),
                _ => None,
            }
        }
        _ => None,
    }
}
