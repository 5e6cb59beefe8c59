//! Balls and spheres, from as few probes as possible.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use relsep_core::{Budget, CanonicalForm, Element, LocalAccess, Structure, Symbol};
use serde::{Deserialize, Serialize};

use crate::{Error, Unknown};

/// An element on the rim of a sphere is not read in full if it has more facts than this.
const BUSY: usize = 1 << 10;

/// The most numbers that are remembered from earlier probes.
const MAX_REMEMBERED: usize = 1 << 26;

/// The substructure induced on the elements near a tuple, and that tuple in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sphere {
    pub(crate) centres: Vec<Element>,
    pub(crate) structure: Structure,
}

impl Sphere {
    pub(crate) fn form(&self, budget: &Budget) -> Result<CanonicalForm, Error> {
        budget.spend(100 + 20 * self.structure.facts().len() as u64)?;
        Ok(self.structure.canonical_form(&self.centres, budget)?)
    }
}

/// The facts of one element, each as its symbol, its arity and its arguments.
#[derive(Default)]
struct Facts {
    words: Vec<u32>,
    count: usize,
}

impl Facts {
    fn iter(&self) -> impl Iterator<Item = (u32, &[Element])> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let ([symbol, arity], tail) = rest.split_first_chunk()?;
            let (args, tail) = tail.split_at(*arity as usize);
            rest = tail;
            Some((*symbol, args))
        })
    }
}

enum Known {
    All(Rc<Facts>),
    MoreThan(usize),
}

/// The elements within some distance of a tuple, nearest first.
pub(crate) struct Ball {
    pub(crate) elements: Vec<Element>,
    /// Where those at the full distance begin.
    rim: usize,
}

impl Ball {
    /// Whether a larger radius is known to add nothing.
    pub(crate) fn is_closed(&self) -> bool {
        self.rim == self.elements.len()
    }
}

/// The one way in which the learner and its hypotheses see a structure.
pub(crate) struct Explorer<'a> {
    pub(crate) access: &'a mut dyn LocalAccess,
    pub(crate) budget: &'a Budget,
    pub(crate) probes: u64,
    /// For each symbol of the structure, its number here and its arity, unless it is ignored.
    symbols: Vec<Option<(u32, usize)>>,
    /// The most elements and facts in a sphere.
    limit: usize,
    known: HashMap<Element, Known>,
    remembered: usize,
}

/// An element as messages name it.
pub(crate) fn spelled((table, id): (String, String)) -> String {
    if table.is_empty() {
        id
    } else {
        format!("{table}:{id}")
    }
}

impl<'a> Explorer<'a> {
    /// Sees the facts of `symbols` only, numbered as they are there.
    pub(crate) fn new(
        access: &'a mut dyn LocalAccess,
        symbols: &[Symbol],
        limit: usize,
        budget: &'a Budget,
    ) -> Self {
        let number = |symbol: &Symbol| {
            let at = symbols.iter().position(|other| other == symbol)?;
            Some((at as u32, symbol.arity()))
        };
        let symbols = access.symbols().iter().map(number).collect();
        Self {
            access,
            budget,
            probes: 0,
            symbols,
            limit,
            known: HashMap::new(),
            remembered: 0,
        }
    }

    /// The facts of `element`, unless there are more than `most`.
    fn facts(&mut self, element: Element, most: usize) -> Result<Option<Rc<Facts>>, Error> {
        match self.known.get(&element) {
            Some(Known::All(facts)) => return Ok((facts.count <= most).then(|| facts.clone())),
            Some(&Known::MoreThan(least)) if least >= most => return Ok(None),
            _ => self.probes += 1,
        }
        let mut found = HashSet::new();
        self.access.facts(element, &mut |symbol, args| {
            if let Some((symbol, _)) = self.symbols[symbol as usize] {
                found.insert([&[symbol, args.len() as u32], args].concat());
            }
            found.len() <= most
        })?;
        self.budget.spend(100 + 20 * found.len() as u64)?;
        if found.len() > most {
            self.known.insert(element, Known::MoreThan(most));
            return Ok(None);
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        let facts = Rc::new(Facts {
            words: found.concat(),
            count: found.len(),
        });
        self.remembered += facts.words.len() + 24;
        if self.remembered > MAX_REMEMBERED {
            (self.known, self.remembered) = (HashMap::new(), 0);
        }
        self.known.insert(element, Known::All(facts.clone()));
        Ok(Some(facts))
    }

    /// The error for a sphere that these elements make too large.
    fn too_large(&mut self, elements: &[Element], radius: usize) -> Error {
        let count = |element: &Element| match self.known.get(element) {
            Some(Known::All(facts)) => facts.count,
            Some(Known::MoreThan(least)) => least + 1,
            None => 0,
        };
        let most = elements.iter().map(count).max();
        let busiest = elements
            .iter()
            .filter(|element| Some(count(element)) == most);
        let hub = *busiest
            .min_by_key(|&&element| self.access.name(element))
            .expect("a sphere has a centre");
        self.probes += 1;
        match self.access.degree(hub) {
            Ok(degree) => {
                let (element, limit) = (spelled(self.access.name(hub)), self.limit);
                Unknown::Hub {
                    element,
                    degree,
                    radius,
                    limit,
                }
                .into()
            }
            Err(error) => error.into(),
        }
    }

    pub(crate) fn ball(&mut self, centres: &[Element], radius: usize) -> Result<Ball, Error> {
        let ball = self.ball_within(centres, radius, self.limit)?;
        ball.map_err(|read| self.too_large(&read, radius))
    }

    /// The ball, or else the elements read until its sphere had more than `most` elements or facts.
    pub(crate) fn ball_within(
        &mut self,
        centres: &[Element],
        radius: usize,
        most: usize,
    ) -> Result<Result<Ball, Vec<Element>>, Error> {
        let mut seen = HashSet::new();
        let mut elements: Vec<_> = centres
            .iter()
            .copied()
            .filter(|&e| seen.insert(e))
            .collect();
        let (mut rim, mut steps) = (0, 0);
        for _ in 0..radius {
            let end = elements.len();
            if rim == end {
                break;
            }
            for at in rim..end {
                let facts = self.facts(elements[at], most)?;
                if let Some(facts) = &facts {
                    steps += facts.words.len() as u64;
                    elements.extend(
                        facts
                            .iter()
                            .flat_map(|fact| fact.1)
                            .filter(|&&e| seen.insert(e)),
                    );
                }
                if facts.is_none() || elements.len() > most {
                    self.budget.spend(steps)?;
                    elements.truncate(at + 1);
                    return Ok(Err(elements));
                }
            }
            rim = end;
        }
        self.budget.spend(steps)?;
        Ok(Ok(Ball { elements, rim }))
    }

    pub(crate) fn sphere(&mut self, centres: &[Element], radius: usize) -> Result<Sphere, Error> {
        let ball = self.ball(centres, radius)?;
        let place = |element| ball.elements.iter().take_while(|e| *e != element).count() as Element;
        let centres = centres.iter().map(place).collect();
        Ok(Sphere {
            centres,
            structure: self.induced(&ball, radius)?,
        })
    }

    /// The facts within a ball, each element renamed to its place there.
    pub(crate) fn induced(&mut self, ball: &Ball, radius: usize) -> Result<Structure, Error> {
        let place: HashMap<Element, Element> = ball.elements.iter().copied().zip(0..).collect();
        let (mut lists, mut busy) = (Vec::new(), Vec::new());
        for (at, &element) in ball.elements.iter().enumerate() {
            let most = if at < ball.rim {
                self.limit
            } else {
                BUSY.min(self.limit)
            };
            lists.push(self.facts(element, most)?);
            busy.extend(lists[at].is_none().then_some(at as Element));
        }
        let mut found = Facts::default();
        if !busy.is_empty() && !self.ask_among(&busy, &ball.elements, &mut found)? {
            for at in busy {
                let Some(facts) = self.facts(ball.elements[at as usize], self.limit)? else {
                    return Err(self.too_large(&ball.elements, radius));
                };
                lists[at as usize] = Some(facts);
            }
        }
        let mut args = Vec::new();
        for (at, facts) in (0..)
            .zip(&lists)
            .filter_map(|(at, facts)| Some((at, facts.as_ref()?)))
        {
            self.budget.spend(facts.words.len() as u64)?;
            for (symbol, tuple) in facts.iter() {
                args.clear();
                args.extend(tuple.iter().map_while(|element| place.get(element)));
                // A fact is taken from the first of its elements that was read.
                let first = args
                    .iter()
                    .find(|&&e: &&Element| lists[e as usize].is_some());
                if args.len() == tuple.len() && first == Some(&at) {
                    found
                        .words
                        .extend([symbol, args.len() as u32].iter().chain(&args));
                    found.count += 1;
                }
            }
            if found.count + ball.elements.len() > self.limit {
                return Err(self.too_large(&ball.elements, radius));
            }
        }
        Ok(Structure::new(ball.elements.len(), found.iter()))
    }

    /// Asks for each possible fact among the elements at some `places`. False if there are too many.
    fn ask_among(
        &mut self,
        places: &[Element],
        elements: &[Element],
        found: &mut Facts,
    ) -> Result<bool, Error> {
        let tuples = |arity: usize| places.len().saturating_pow(arity as u32);
        let symbols = self.symbols.iter().flatten();
        if symbols
            .map(|&(_, arity)| tuples(arity))
            .fold(0, usize::saturating_add)
            > BUSY * places.len()
        {
            return Ok(false);
        }
        for (own, &symbol) in (0..).zip(&self.symbols) {
            let Some((symbol, arity)) = symbol else {
                continue;
            };
            self.budget.spend(100 * tuples(arity) as u64)?;
            for index in 0..tuples(arity) {
                let args = (0..arity).map(|at| places[index / tuples(at) % places.len()]);
                let tuple: Vec<_> = args.clone().map(|at| elements[at as usize]).collect();
                self.probes += 1;
                if self.access.contains(own, &tuple)? {
                    found
                        .words
                        .extend([symbol, arity as u32].into_iter().chain(args));
                    found.count += 1;
                }
            }
        }
        Ok(true)
    }
}
