//! When each row and each delayed value becomes visible, as the schema has it.

use super::store::{Times, Timetable};
use crate::named::position;
use crate::{
    Arrival, Database, Edge, Element, Error, Guard, Join, NEVER, Relation, Sort, Table, Time,
    Tuples, Values,
};

fn instants(times: &Option<Times>) -> Option<&[Time]> {
    times.as_deref()?.times()
}

impl Database {
    /// Works out the timetable of each sort.
    pub(super) fn timed(mut self) -> Result<Self, Error> {
        let tables = self.schema.tables.iter().filter(|table| !table.link);
        let timetables = tables.zip(self.sorts.iter());
        let timetables = timetables.map(|(table, sort)| self.timetable(table, sort));
        self.timetables = timetables.collect::<Result<_, _>>()?;
        if let Some(name) = &self.schema.cutoff {
            self.attribute(&name.table, &name.column, Some(crate::Kind::Time))?;
        }
        Ok(self)
    }

    fn timetable(&self, table: &Table, sort: &Sort) -> Result<Timetable, Error> {
        let mut known: Vec<(Vec<Guard>, Times)> = Vec::new();
        let mut times = |arrival| -> Result<Option<Times>, Error> {
            let guards = self.schema.guards(table, arrival);
            if guards.is_empty() {
                return Ok(None);
            } else if let Some((_, times)) = known.iter().find(|(same, _)| *same == guards) {
                return Ok(Some(times.clone()));
            }
            let times = match &table.time {
                Some(time) => self.passing(table, time)?,
                None => self.latest(sort, &guards)?,
            };
            known.push((guards, times.clone()));
            Ok(Some(times))
        };
        let delays = table.columns.iter().map(|column| {
            let time = column.known_at.as_ref().filter(|_| self.schema.is_timed());
            time.map(|time| self.passing(table, time)).transpose()
        });
        Ok(Timetable {
            anyhow: times(Arrival::Anyhow)?,
            from_child: times(Arrival::FromChild)?,
            from_parent: (table.references.iter())
                .map(|key| times(Arrival::FromParent(key)))
                .collect::<Result<_, _>>()?,
            delays: delays.collect::<Result<_, _>>()?,
        })
    }

    /// The last instant that each value of a time column stands for.
    fn passing(&self, table: &Table, column: &str) -> Result<Times, Error> {
        let at = table.columns.iter().position(|c| c.name == column);
        let values = at.zip(self.sort(&table.name));
        let values = values.map(|(at, sort)| (table.columns[at].period, &sort.attributes[at].1));
        match values.and_then(|(period, values)| Some((period, values, values.times()?))) {
            Some((None, values, _)) => Ok(values.clone()),
            Some((Some(period), _, times)) => {
                let ends = times.iter().map(|&time| period.last(time));
                Ok(Values::Time(ends.collect()).into())
            }
            None => Err(Error::Table {
                table: table.name.clone(),
                cause: format!("{column} is not a time column"),
            }),
        }
    }

    /// For each row of `sort`, the latest time of its guards.
    fn latest(&self, sort: &Sort, guards: &[Guard]) -> Result<Times, Error> {
        if guards.len() > crate::Schema::MAX_GUARDS {
            return Err(Error::Limit {
                what: "paths from a table to the dated tables above it",
                limit: crate::Schema::MAX_GUARDS,
            });
        }
        let mut latest = vec![Time::MIN; sort.elements().len()];
        for guard in guards {
            let times = self.inherited(guard)?;
            let times = times.times().unwrap_or_default();
            (latest.iter_mut().zip(times)).for_each(|(latest, &time)| *latest = time.max(*latest));
        }
        Ok(Values::Time(latest).into())
    }

    /// The times of the rows at the end of a chain of keys, for the rows at its start.
    fn inherited(&self, chain: &[(&Table, &crate::Reference)]) -> Result<Times, Error> {
        let (table, key) = chain[0];
        let found = || {
            let relation = self.relation(&Join::ForeignKey(table, key).relation(), 2)?;
            let sorts = (self.sort(&table.name)?, self.sort(&key.table)?);
            Some((relation, sorts, self.schema.table(&key.table)?))
        };
        let (relation, (own, parents), parent) = found().ok_or_else(|| Error::Table {
            table: table.name.clone(),
            cause: format!("it refers to rows that {} lacks", key.table),
        })?;
        let above = match &parent.time {
            Some(time) => self.passing(parent, time)?,
            None => self.inherited(&chain[1..])?,
        };
        let above = above.times().unwrap_or_default();
        let mut times = vec![Time::MIN; own.elements().len()];
        for pair in relation.tuples().iter() {
            times[(pair[0] - own.first) as usize] = above[(pair[1] - parents.first) as usize];
        }
        Ok(Values::Time(times).into())
    }

    /// The instant before which the entity `tuple` sees dated rows, if the task has cutoffs.
    /// It is [`Time::MIN`] if the cutoff is missing, and then sees none.
    pub fn cutoff(&self, tuple: &[Element]) -> Option<Time> {
        self.schema.is_timed().then(|| self.cutoff_reader()(tuple))
    }

    /// The cutoff of each tuple: [its own](Tuples::at), or else [its entity's](Self::cutoff).
    /// There are none if the task has no cutoffs.
    pub fn cutoffs(&self, tuples: &Tuples) -> Vec<Time> {
        match tuples.cutoffs() {
            _ if !self.schema.is_timed() => Vec::new(),
            Some(own) => own.into(),
            None => tuples.iter().map(self.cutoff_reader()).collect(),
        }
    }

    fn cutoff_reader(&self) -> impl Fn(&[Element]) -> Time {
        let column = self.schema.cutoff.as_ref().and_then(|name| {
            let sort = self.sort(&name.table)?;
            Some((sort, sort.values(&name.column)?.times()?))
        });
        let constant = self.schema.clock.as_ref().and_then(|clock| clock.constant);
        move |tuple: &[Element]| {
            let own = column.and_then(|(sort, times)| {
                let rows = tuple.iter().filter_map(|&element| sort.row(element));
                rows.map(|row| times[row]).min()
            });
            (own.or(constant).filter(|&time| time != NEVER)).unwrap_or(Time::MIN)
        }
    }

    fn timetable_of(&self, sort: &Sort) -> Option<&Timetable> {
        (self.timetables).get(position(&self.sorts, &sort.name, Sort::name)?)
    }

    /// The instant after which each row of `sort` is visible however it is reached, unless no
    /// cutoff hides any.
    pub fn times(&self, sort: &Sort) -> Option<&[Time]> {
        instants(&self.timetable_of(sort)?.anyhow)
    }

    /// The instant before which no way leads to each row of `sort`, unless no cutoff hides any.
    pub fn earliest(&self, sort: &Sort) -> Option<&[Time]> {
        instants(&self.timetable_of(sort)?.from_child)
    }

    /// For a [delayed](crate::Column::known_at) attribute, the instant after which each value is known.
    pub fn delays(&self, sort: &Sort, column: &str) -> Option<&[Time]> {
        let at = sort.attributes().position(|(name, _)| name == column)?;
        instants(&self.timetable_of(sort)?.delays[at])
    }

    /// The instant after which `element` is visible however it is reached: [`Time::MIN`] if it
    /// always is.
    pub fn time(&self, element: Element) -> Time {
        let at = self.sort_of(element);
        let times = self.timetables.get(at).and_then(|t| instants(&t.anyhow));
        times.map_or(Time::MIN, |times| {
            times[(element - self.sorts[at].first) as usize]
        })
    }

    /// The dated positions of a join other than `from`, with their first elements and times.
    fn dated(&self, join: Join, from: usize) -> Vec<(usize, Element, &[Time])> {
        let dated = |(at, table): (usize, &str)| {
            let sort = self.sort(table).filter(|_| at != from)?;
            let timetable = self.timetable_of(sort)?;
            let times = match join {
                Join::Link(_) => &timetable.anyhow,
                Join::ForeignKey(..) if at == 1 => &timetable.from_child,
                Join::ForeignKey(table, key) => {
                    &timetable.from_parent[table.references.iter().position(|k| k == key)?]
                }
            };
            Some((at, sort.first, instants(times)?))
        };
        join.tables()
            .into_iter()
            .enumerate()
            .filter_map(dated)
            .collect()
    }

    /// Tells the time after which a tuple of `relation` can be followed from position `from`.
    pub fn clock<'a>(
        &'a self,
        relation: &Relation,
        from: usize,
    ) -> impl Fn(&[Element]) -> Time + use<'a> {
        let join = self.schema.join(relation.name());
        let dated = join.map_or(Vec::new(), |join| self.dated(join, from));
        // Only a relation that was added to the tables can mix sorts in one position.
        let mixed = self.schema.is_timed() && join.is_none();
        move |tuple| match mixed {
            true => self.latest_but(tuple, from),
            false => dated.iter().fold(Time::MIN, |time, &(at, start, times)| {
                time.max(times[(tuple[at] - start) as usize])
            }),
        }
    }

    fn latest_but(&self, tuple: &[Element], from: usize) -> Time {
        let others = (0..tuple.len()).filter(|&at| at != from);
        others.fold(Time::MIN, |time, at| time.max(self.time(tuple[at])))
    }

    /// Whether following `edge` gives the same rows under every cutoff.
    /// If `seen`, it is only followed from visible rows, so it may lead to any that are no later.
    pub fn is_always_visible(&self, edge: &Edge, seen: bool) -> bool {
        let Some(relation) = self.relation(&edge.relation, edge.arity) else {
            return true;
        };
        let join = self.schema.join(&edge.relation);
        join.is_some_and(|join| self.dated(join, edge.from).is_empty())
            || self.is_never_later(relation, edge.from, seen, self.clock(relation, edge.from))
    }

    /// The same for a join in a cycle, which vouches for no entity.
    pub(crate) fn is_always_joined(&self, relation: &Relation, from: usize, seen: bool) -> bool {
        self.is_never_later(relation, from, seen, |tuple| self.latest_but(tuple, from))
    }

    fn is_never_later(
        &self,
        relation: &Relation,
        from: usize,
        seen: bool,
        clock: impl Fn(&[Element]) -> Time,
    ) -> bool {
        let join = self.schema.join(relation.name()).filter(|_| seen);
        let sort = join.and_then(|join| self.sort(join.tables().get(from)?));
        let starts = sort.and_then(|sort| Some((sort.first, self.earliest(sort)?)));
        let start = |tuple: &[Element]| {
            starts.map_or(Time::MIN, |(first, times)| {
                times[(tuple[from] - first) as usize]
            })
        };
        !self.schema.is_timed() || relation.tuples().iter().all(|t| clock(t) <= start(t))
    }
}
