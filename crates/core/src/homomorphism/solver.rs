//! The search for a homomorphism: arc consistency at every node, the variable with the fewest
//! values per conflict first, and restarts.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use hashbrown::HashSet;

use crate::{Budget, Element, Stop, Structure};

/// A variable stays open, with no list of values, until a neighbour narrows it to this many or is
/// itself decided. So the cost follows the part of the target that the search reaches.
const LISTED: usize = 256;

/// The most values held in domains and on the trail.
const MAX_VALUES: usize = 1 << 27;

impl Structure {
    /// A homomorphism to `target` that takes `tuple` to `image`, as the image of each element.
    ///
    /// # Panics
    /// If the tuples differ in length or have an element that their structure lacks.
    pub fn homomorphism(
        &self,
        tuple: &[Element],
        target: &Self,
        image: &[Element],
        budget: &Budget,
    ) -> Result<Option<Vec<Element>>, Stop> {
        assert_eq!(tuple.len(), image.len());
        let mut solver = Solver::new(self, target, budget);
        if solver.pin(tuple, image)? {
            solver.solve(None)
        } else {
            Ok(None)
        }
    }
}

/// The sorted values that a variable may take, or `None` while it is open.
type Domain = Option<Vec<Element>>;

pub(super) struct Solver<'a> {
    source: &'a Structure,
    target: &'a Structure,
    budget: &'a Budget,
    domains: Vec<Domain>,
    trail: Vec<(Element, Domain)>,
    held: usize,
    queue: VecDeque<u32>,
    queued: Vec<bool>,
    conflicts: Vec<u32>,
    /// Undecided variables by [`priority`](Self::priority). Stale entries are skipped.
    agenda: BinaryHeap<Reverse<(u64, Element)>>,
    /// A value that no variable may take.
    avoided: Option<Element>,
    /// Values chosen so far. Choosing them again keeps the image small.
    used: HashSet<Element>,
    steps: u64,
}

impl<'a> Solver<'a> {
    pub(super) fn new(source: &'a Structure, target: &'a Structure, budget: &'a Budget) -> Self {
        Self {
            source,
            target,
            budget,
            domains: vec![None; source.size()],
            trail: Vec::new(),
            held: 0,
            queue: VecDeque::new(),
            queued: vec![false; source.facts().len()],
            conflicts: vec![0; source.size()],
            agenda: BinaryHeap::new(),
            avoided: None,
            used: HashSet::new(),
            steps: 0,
        }
    }

    /// Maps `tuple` to `image` for good. False if that alone rules out a homomorphism.
    pub(super) fn pin(&mut self, tuple: &[Element], image: &[Element]) -> Result<bool, Stop> {
        for (&var, &value) in tuple.iter().zip(image) {
            if !self.allows(var, value) {
                return Ok(false);
            }
            self.narrow(var, vec![value]);
        }
        self.propagate()
    }

    /// Whether `var` has one value left.
    pub(super) fn is_decided(&self, var: Element) -> bool {
        self.width(var) == 1
    }

    /// A homomorphism whose image lacks `avoided`. The solver is left as it was.
    pub(super) fn solve(&mut self, avoided: Option<Element>) -> Result<Option<Vec<Element>>, Stop> {
        let root = self.trail.len();
        self.avoided = avoided;
        self.used.clear();
        self.rebuild_agenda();
        let mut alive = true;
        if let Some(value) = avoided {
            for var in 0..self.source.size() as Element {
                let listed = self.domains[var as usize].as_ref();
                if listed.is_some_and(|values| values.binary_search(&value).is_ok()) {
                    alive &= self.exclude(var, value);
                }
            }
        }
        let found = if self.propagate()? && alive {
            self.search()?
        } else {
            None
        };
        self.undo(root);
        self.avoided = None;
        self.settle()?;
        Ok(found)
    }

    fn search(&mut self) -> Result<Option<Vec<Element>>, Stop> {
        let mut decisions: Vec<(usize, Element, Element)> = Vec::new();
        let (mut failures, mut patience) = (0u64, 64);
        while let Some(var) = self.next_variable() {
            let mut alive = if self.domains[var as usize].is_none() {
                self.open(var)
            } else {
                let value = self.choose(var);
                decisions.push((self.trail.len(), var, value));
                self.narrow(var, vec![value]);
                true
            };
            while !(alive && self.propagate()?) {
                let Some((mark, var, value)) = decisions.pop() else {
                    return Ok(None);
                };
                self.undo(mark);
                alive = self.exclude(var, value);
                failures += 1;
            }
            // A restart lets the conflicts counted so far reorder the first decisions.
            if let Some(&(mark, ..)) = decisions.first().filter(|_| failures >= patience) {
                self.undo(mark);
                decisions.clear();
                (failures, patience) = (0, patience + patience / 2);
            }
        }
        Ok(Some(self.domains.iter().flatten().map(|d| d[0]).collect()))
    }

    fn width(&self, var: Element) -> usize {
        let domain = self.domains[var as usize].as_ref();
        domain.map_or(u32::MAX as usize, Vec::len)
    }

    fn priority(&self, var: Element) -> u64 {
        let weight = self.source.places(var).len() as u64 + 1;
        let conflicts = u64::from(self.conflicts[var as usize]);
        match &self.domains[var as usize] {
            Some(values) => ((values.len() as u64) << 20) / (weight + conflicts),
            None => u64::MAX - weight,
        }
    }

    fn schedule(&mut self, var: Element) {
        if !self.is_decided(var) {
            self.agenda.push(Reverse((self.priority(var), var)));
        }
    }

    fn rebuild_agenda(&mut self) {
        self.agenda.clear();
        (0..self.source.size() as Element).for_each(|var| self.schedule(var));
        self.steps += self.source.size() as u64;
    }

    fn next_variable(&mut self) -> Option<Element> {
        if self.agenda.len() > 8 * self.source.size() + 64 {
            self.rebuild_agenda();
        }
        while let Some(Reverse((priority, var))) = self.agenda.pop() {
            if !self.is_decided(var) && priority == self.priority(var) {
                return Some(var);
            }
        }
        None
    }

    fn choose(&mut self, var: Element) -> Element {
        let values = self.domains[var as usize].as_deref().unwrap_or_default();
        let itself = std::ptr::eq(self.source, self.target) && values.binary_search(&var).is_ok();
        let used = values.iter().find(|value| self.used.contains(*value));
        let value = *used.unwrap_or(if itself { &var } else { &values[0] });
        self.used.insert(value);
        value
    }

    /// Lists the values of a variable that nothing decided leads to.
    fn open(&mut self, var: Element) -> bool {
        let places = self.source.places(var).iter();
        let rarest = places.min_by_key(|place| self.target.tuples(place.symbol).len());
        let mut values: Vec<Element> = match rarest {
            Some(place) => (self.target.tuples(place.symbol))
                .filter_map(|tuple| tuple.get(place.position as usize).copied())
                .collect(),
            None => (0..self.target.size().min(2) as Element).collect(),
        };
        self.steps += values.len() as u64;
        values.retain(|&value| Some(value) != self.avoided);
        values.sort_unstable();
        values.dedup();
        let alive = !values.is_empty();
        self.narrow(var, values);
        alive
    }

    fn allows(&self, var: Element, value: Element) -> bool {
        match &self.domains[var as usize] {
            Some(values) => values.binary_search(&value).is_ok(),
            None => Some(value) != self.avoided,
        }
    }

    fn exclude(&mut self, var: Element, value: Element) -> bool {
        let values = self.domains[var as usize].iter().flatten().copied();
        let rest: Vec<_> = values.filter(|&other| other != value).collect();
        let alive = !rest.is_empty();
        self.narrow(var, rest);
        alive
    }

    fn narrow(&mut self, var: Element, values: Vec<Element>) {
        self.held += values.len();
        let before = self.domains[var as usize].replace(values);
        self.trail.push((var, before));
        self.schedule(var);
        for place in self.source.places(var) {
            if !std::mem::replace(&mut self.queued[place.fact as usize], true) {
                self.queue.push_back(place.fact);
            }
        }
    }

    fn undo(&mut self, mark: usize) {
        for fact in self.queue.drain(..) {
            self.queued[fact as usize] = false;
        }
        for (var, before) in self.trail.split_off(mark).into_iter().rev() {
            let after = std::mem::replace(&mut self.domains[var as usize], before);
            self.held -= after.map_or(0, |values| values.len());
            self.schedule(var);
        }
    }

    fn settle(&mut self) -> Result<(), Stop> {
        if self.held > MAX_VALUES {
            return Err(Stop::Memory);
        }
        self.budget.spend(std::mem::take(&mut self.steps))
    }

    fn propagate(&mut self) -> Result<bool, Stop> {
        let mut alive = true;
        while alive && let Some(fact) = self.queue.pop_front() {
            alive = self.revise(fact as usize);
            self.queued[fact as usize] = false;
            if self.steps > 1 << 14 {
                self.settle()?;
            }
        }
        if !alive {
            self.settle()?;
        }
        Ok(alive)
    }

    /// Keeps the values that some fact of the target supports. False if there is no such fact.
    fn revise(&mut self, fact: usize) -> bool {
        let (symbol, vars) = self.source.fact(fact);
        let narrowest = (0..vars.len()).min_by_key(|&i| self.width(vars[i]));
        let from = narrowest.unwrap_or_default();
        let Some(values) = &self.domains[vars[from] as usize] else {
            return true;
        };
        let first = |i: usize| vars.iter().position(|&var| var == vars[i]).unwrap_or(i);
        let mut supported = vec![Vec::new(); vars.len()];
        for &value in values {
            let tuples = self.target.matches(symbol, from, value);
            self.steps += 1 + tuples.len() as u64;
            for tuple in tuples.filter(|tuple| tuple.len() == vars.len()) {
                let fits = |i: usize| {
                    tuple[i] == tuple[first(i)] && (i == from || self.allows(vars[i], tuple[i]))
                };
                if (0..vars.len()).all(fits) {
                    (supported.iter_mut().zip(tuple)).for_each(|(list, &value)| list.push(value));
                }
            }
        }
        if supported[0].is_empty() {
            for &var in vars {
                self.conflicts[var as usize] = self.conflicts[var as usize].saturating_add(1);
                self.schedule(var);
            }
            return false;
        }
        let decided = supported[from].first() == supported[from].last();
        for (&var, mut values) in vars.iter().zip(supported) {
            values.sort_unstable();
            values.dedup();
            let listed = self.domains[var as usize].is_some();
            if values.len() < self.width(var) && (listed || decided || values.len() <= LISTED) {
                values.shrink_to_fit();
                self.narrow(var, values);
            }
        }
        true
    }
}
