//! How a caller limits, stops and follows a job.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use relsep_core::{Budget, Progress, Stop};
use relsep_forecast::{Cutoff, Forecast, Scope};
use relsep_io::{Dataset, Options, Source};
use relsep_model::Model;

use crate::error::Result;

/// The steps for deriving facts by rules, if there is no time limit: about a minute's worth.
const DERIVING: u64 = 1 << 35;

/// What a job tells while it runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A fit or a cross-validation has read this data, and will learn from it.
    Loaded(&'a Dataset),
    /// Something that the user should know, and that does not stop the job.
    Warning(&'a str),
    /// What was decided for the user, such as the time at which all are scored.
    Note(&'a str),
    /// From now on, [`Control::cancel`] gives the best answer so far.
    Searching,
    /// How far the search has got.
    Progress(Progress),
}

type Listener = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// The limits of a job, and who hears of it. Clones share the cancellation.
///
/// By default there is no time limit, and an exact question gets some minutes' worth of steps.
#[derive(Clone, Default)]
pub struct Control {
    budget: Budget,
    has_time_limit: bool,
    listener: Option<Listener>,
}

impl Control {
    /// Ends searches once `limit` has passed from now. This replaces their limit on steps.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        (self.budget, self.has_time_limit) = (self.budget.with_time_limit(limit), true);
        self
    }

    /// Gives each event to `listener`, on whichever thread has it.
    #[must_use]
    pub fn with_listener(mut self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        let listener = self.listener.insert(Arc::new(listener)).clone();
        self.budget = (self.budget).with_progress(move |step| listener(Event::Progress(step)));
        self
    }

    /// Asks the search to stop soon.
    pub fn cancel(&self) {
        self.budget.cancel();
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.budget.check() == Err(Stop::Cancelled)
    }

    pub(crate) fn is_heard(&self) -> bool {
        self.listener.is_some()
    }

    pub(crate) fn has_time_limit(&self) -> bool {
        self.has_time_limit
    }

    /// The budget for work that has no answer so far to give.
    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The budget for a search, which gets so many `steps` if there is no time limit.
    pub(crate) fn search(&self, steps: Option<u64>) -> Budget {
        self.tell(Event::Searching);
        match steps.filter(|_| !self.has_time_limit) {
            Some(steps) => self.budget.clone().with_work(steps),
            None => self.budget.clone(),
        }
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        self.listener.iter().for_each(|listener| listener(event));
    }

    pub(crate) fn warn(&self, text: impl Display) {
        self.tell(Event::Warning(&text.to_string()));
    }

    pub(crate) fn warn_all(&self, texts: &[String]) {
        texts.iter().for_each(|text| self.warn(text));
    }

    /// The task, with this budget for deriving facts by rules.
    pub(crate) fn limit(&self, task: &Options) -> Options {
        let mut task = task.clone();
        task.budget = match self.has_time_limit {
            true => self.budget.clone(),
            false => self.budget.clone().with_work(DERIVING),
        };
        task
    }

    /// Reads data to learn from.
    pub(crate) fn load(&self, source: &Source, task: &Options) -> Result<Dataset> {
        let data = relsep_io::load(source, &self.limit(task))?;
        self.warn_all(data.warnings());
        Ok(data)
    }

    /// Reads data for a question that is only asked of classes.
    pub(crate) fn load_classes(&self, source: &Source, task: &Options) -> Result<Dataset> {
        let data = self.load(source, task)?;
        match data
            .examples()
            .is_ok_and(|examples| examples.amounts().is_some())
        {
            true => Err(crate::Error::Amounts),
            false => Ok(data),
        }
    }

    /// Reads what `model` uses of the data, with the keys and types of training. The entities are
    /// those that it scores.
    pub(crate) fn load_for(
        &self,
        model: &Model,
        source: &Source,
        task: &Options,
    ) -> Result<Dataset> {
        self.load_in(
            model,
            model.scope(&relsep_io::as_of(model.schema(), task)?),
            source,
            task,
        )
    }

    /// The same for the entities of any `scope`.
    pub(crate) fn load_in(
        &self,
        model: &Model,
        scope: Option<Scope>,
        source: &Source,
        task: &Options,
    ) -> Result<Dataset> {
        let task = &self.limit(task);
        let data = match &scope {
            Some(scope) => relsep_io::load_to_score(source, &model.inputs(), scope, task)?,
            None => relsep_io::load_as(source, &model.inputs(), task)?,
        };
        if scope.is_some() && data.entities().is_ok_and(|all| all.is_empty()) {
            self.warn(
                "no entity gets a score: none is known to exist at that time and passes --among",
            );
        }
        let schema = data.database().schema();
        let end = schema.clock.as_ref().and_then(|clock| clock.constant);
        if let Some(end) =
            end.filter(|_| scope.is_some_and(|scope| matches!(scope.cutoff, Cutoff::End(_))))
        {
            let end = Forecast::spell_end(schema, end);
            self.tell(Event::Note(&format!(
                "Scoring as of the end of the data, {end}; --as-of names another time."
            )));
        }
        self.warn_all(&model.surprises(data.database()));
        self.warn_all(data.warnings());
        Ok(data)
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Control").field(&self.budget).finish()
    }
}
