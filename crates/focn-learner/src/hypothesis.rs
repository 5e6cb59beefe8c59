//! What the learner returns, and its evaluation by local access.

use hashbrown::HashSet;
use relsep_core::{Budget, Element, Examples, LocalAccess, Prediction, Symbol, Tuples};
use relsep_logic::{Definition, Formula, Parameter};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::explorer::{Explorer, Sphere, spelled};
use crate::patch::{Legend, patch};
use crate::search::Group;

/// A classifier that looks no further from a tuple and its parameters than a fixed radius.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Hypothesis(pub(crate) Saved);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub(crate) classes: [String; 2],
    pub(crate) arity: usize,
    pub(crate) radius: usize,
    pub(crate) max_sphere: usize,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) accepts: Test,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Test {
    /// The sphere around the tuple and the parameters is one of these.
    Spheres(Vec<Sphere>),
    /// This formula holds. It looks no further than the radius.
    Formula(Formula),
}

impl Saved {
    pub(crate) fn legend(&self) -> Legend<'_> {
        Legend {
            symbols: &self.symbols,
            parameters: &self.parameters,
        }
    }
}

impl From<Hypothesis> for Saved {
    fn from(hypothesis: Hypothesis) -> Self {
        hypothesis.0
    }
}

impl TryFrom<Saved> for Hypothesis {
    type Error = &'static str;

    fn try_from(saved: Saved) -> Result<Self, Self::Error> {
        /// Far above any real arity, so that a short file cannot ask for much memory.
        const MAX_ARITY: usize = 1 << 12;
        let fits = |sphere: &Sphere| {
            sphere.centres.len() == saved.arity + saved.parameters.len()
                && sphere
                    .centres
                    .iter()
                    .all(|&e| (e as usize) < sphere.structure.size())
                && sphere.structure.is_over(&saved.symbols)
        };
        let mut arities = saved.symbols.iter().map(Symbol::arity).chain([saved.arity]);
        let is_sound = arities.all(|arity| (1..=MAX_ARITY).contains(&arity))
            && match &saved.accepts {
                Test::Spheres(spheres) => spheres.iter().all(fits),
                Test::Formula(formula) => saved.legend().localise(formula.clone()).is_some(),
            };
        is_sound
            .then_some(Self(saved))
            .ok_or("the spheres or the formula do not fit the hypothesis")
    }
}

impl Hypothesis {
    /// Accepts each sphere that more positive than negative examples have. Also gives its errors.
    pub(crate) fn of_spheres(
        explorer: &mut Explorer,
        examples: &Examples,
        groups: Vec<Group>,
        parameters: &[Element],
        radius: usize,
        max_sphere: usize,
    ) -> Result<(Self, Vec<usize>), Error> {
        let (mut accepted, mut misclassified) = (Vec::new(), Vec::new());
        for [negatives, positives] in groups.into_iter().map(|group| group.members) {
            let is_accepted = positives.len() > negatives.len();
            accepted.extend(positives.first().filter(|_| is_accepted));
            misclassified.extend(if is_accepted { negatives } else { positives });
        }
        accepted.sort_unstable();
        misclassified.sort_unstable();
        let sphere = |example| {
            let sphere = explorer.sphere(
                &[examples.tuples().get(example), parameters].concat(),
                radius,
            )?;
            // In canonical order a sphere is the same from every back end. Its centres come first.
            let structure = sphere
                .structure
                .induced(sphere.form(explorer.budget)?.order());
            Ok(Sphere {
                structure,
                ..sphere
            })
        };
        let spheres = accepted
            .into_iter()
            .map(sphere)
            .collect::<Result<_, Error>>()?;
        let parameter = |(variable, &element): (String, &Element)| {
            let (table, id) = explorer.access.name(element);
            Parameter::new(variable, table, id)
        };
        let variables = Definition::variables('y', parameters.len()).into_iter();
        let saved = Saved {
            classes: [0, 1].map(|class| examples.classes()[class].clone()),
            arity: examples.tuples().arity(),
            radius,
            max_sphere,
            parameters: variables.zip(parameters).map(parameter).collect(),
            symbols: explorer.access.symbols().to_vec(),
            accepts: Test::Spheres(spheres),
        };
        Ok((Self(saved), misclassified))
    }

    /// The class of the rejected tuples, then that of the accepted ones.
    pub fn classes(&self) -> &[String] {
        &self.0.classes
    }

    /// How far it looks.
    pub fn radius(&self) -> usize {
        self.0.radius
    }

    /// The elements that it singles out.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The relations and conditions that it looks at.
    pub fn symbols(&self) -> &[Symbol] {
        &self.0.symbols
    }

    /// The number of spheres that it accepts, unless it is a simplified formula.
    pub fn spheres(&self) -> Option<usize> {
        match &self.0.accepts {
            Test::Spheres(spheres) => Some(spheres.len()),
            Test::Formula(_) => None,
        }
    }

    /// The same classifier as a formula in `x` (or `x1`, `x2`, ...) and the parameters, unless that
    /// has more than `most` atoms.
    pub fn definition(&self, most: usize) -> Option<Definition> {
        let Saved {
            classes,
            arity,
            radius,
            parameters,
            symbols,
            accepts,
            ..
        } = &self.0;
        let head = Definition::variables('x', *arity);
        let names: Vec<_> = parameters.iter().map(|it| it.variable.clone()).collect();
        let (centres, mut room) = ([&head[..], &names].concat(), most);
        let mut counted = |formula: Formula| {
            room = room.checked_sub(formula.size())?;
            Some(formula)
        };
        let formula = match accepts {
            Test::Spheres(spheres) => {
                let describe = |it: &Sphere| {
                    counted(Formula::sphere(
                        &it.structure,
                        &it.centres,
                        *radius,
                        &centres,
                        symbols,
                    ))
                };
                Formula::any(spheres.iter().map(describe).collect::<Option<Vec<_>>>()?)
            }
            Test::Formula(formula) => counted(formula.clone())?,
        };
        let mut definition = Definition::new(classes.clone(), head, formula);
        definition.parameters.clone_from(parameters);
        Some(definition)
    }

    /// The prediction for each of the `tuples`. The score is 1 if it is accepted, or else 0.
    pub fn predict(
        &self,
        access: &mut dyn LocalAccess,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        let saved = &self.0;
        if tuples.arity() != saved.arity {
            let (wanted, got) = (saved.arity, tuples.arity());
            let cause = format!("the model classifies tuples of length {wanted}, not {got}");
            return Err(Error::examples(cause));
        }
        let parameters = self.find_parameters(access)?;
        let mut explorer = Explorer::new(access, &saved.symbols, saved.max_sphere, budget);
        match &saved.accepts {
            Test::Spheres(spheres) => self.by_spheres(spheres, &mut explorer, tuples, &parameters),
            Test::Formula(formula) => self.by_formula(formula, &mut explorer, tuples, &parameters),
        }
    }

    fn by_spheres(
        &self,
        spheres: &[Sphere],
        explorer: &mut Explorer,
        tuples: &Tuples,
        parameters: &[Element],
    ) -> Result<Vec<Prediction>, Error> {
        let (radius, budget) = (self.0.radius, explorer.budget);
        let forms = spheres.iter().map(|sphere| sphere.form(budget));
        let forms: HashSet<_> = forms.collect::<Result<_, _>>()?;
        let size = |it: &Sphere| it.structure.size().max(it.structure.facts().len());
        let largest = spheres.iter().map(size).max().unwrap_or(0);
        let predict = |tuple: &[Element]| {
            let centres = [tuple, parameters].concat();
            // What outgrows every listed sphere is none of them, so a new hub is never read.
            let accepted = explorer.ball_within(&centres, radius, largest)?.is_ok()
                && forms.contains(&explorer.sphere(&centres, radius)?.form(budget)?);
            Ok(Prediction::new(accepted.into(), i64::from(accepted).into()))
        };
        tuples.iter().map(predict).collect()
    }

    fn by_formula(
        &self,
        formula: &Formula,
        explorer: &mut Explorer,
        tuples: &Tuples,
        parameters: &[Element],
    ) -> Result<Vec<Prediction>, Error> {
        /// Tuples that share one patch.
        const BATCH: usize = 256;
        let saved = &self.0;
        let formula = saved.legend().localise(formula.clone());
        let formula = formula.expect("a hypothesis is checked when it is made or read");
        let head = Definition::variables('x', saved.arity);
        let definition = Definition::new(saved.classes.clone(), head, formula);
        let mut predictions = Vec::new();
        for start in (0..tuples.len()).step_by(BATCH) {
            let batch = tuples.select(start..tuples.len().min(start + BATCH));
            let (db, batch) = patch(explorer, &saved.symbols, &batch, parameters, saved.radius)?;
            predictions.extend(definition.predict(&db, &batch, explorer.budget)?);
        }
        Ok(predictions)
    }

    pub(crate) fn find_parameters(
        &self,
        access: &mut dyn LocalAccess,
    ) -> Result<Vec<Element>, Error> {
        let find = |it: &Parameter| {
            let name = spelled((it.table.clone(), it.id.clone()));
            let missing = || {
                Error::examples(format!(
                    "the data lacks {name}, the parameter {}",
                    it.variable
                ))
            };
            access.find(&it.table, &it.id)?.ok_or_else(missing)
        };
        self.0.parameters.iter().map(find).collect()
    }
}
