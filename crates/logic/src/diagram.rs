//! First-order formulas that describe a piece of a structure.

use relsep_core::{Element, Structure, Symbol};

use crate::Formula;

/// The variables for the elements of a structure: those of `head` for `tuple`, and `z1`, `z2` and so
/// on for the others.
struct Naming {
    names: Vec<String>,
    bound: Vec<String>,
    /// That the variables differ, but where the tuple repeats an element.
    identities: Vec<Formula>,
}

impl Naming {
    fn new(structure: &Structure, tuple: &[Element], head: &[String]) -> Self {
        let (mut names, mut bound) = (vec![String::new(); structure.size()], Vec::new());
        let mut identities = Vec::new();
        for (&element, variable) in tuple.iter().zip(head) {
            match &mut names[element as usize] {
                name if name.is_empty() => name.clone_from(variable),
                name => identities.push(Formula::Equal(name.clone(), variable.clone())),
            }
        }
        let elements = structure.component(tuple).into_iter();
        for element in elements.chain(0..structure.size() as Element) {
            if names[element as usize].is_empty() {
                names[element as usize] = format!("z{}", bound.len() + 1);
                bound.push(names[element as usize].clone());
            }
        }
        if names.len() > 1 {
            identities.push(Formula::Distinct(names.clone()));
        }
        Self {
            names,
            bound,
            identities,
        }
    }

    fn name(&self, element: &Element) -> String {
        self.names[*element as usize].clone()
    }

    fn close(self, structure: &Structure, symbols: &[Symbol], more: Vec<Formula>) -> Formula {
        let atom = |(symbol, args): (u32, &[Element])| {
            let args = args.iter().map(|element| self.name(element));
            Formula::atom(&symbols[symbol as usize], args.collect())
        };
        let facts: Vec<_> = structure.facts().map(atom).collect();
        let body = Formula::all(self.identities.into_iter().chain(facts).chain(more));
        Formula::exists(self.bound, body)
    }

    /// Says that the facts of `symbol` are among those `listed`, as far as they have the given
    /// element at the given position, or else lie within `among`.
    fn no_others<'a>(
        &self,
        symbol: &Symbol,
        given: Option<(usize, Element)>,
        among: &[Element],
        listed: impl Iterator<Item = &'a [Element]>,
    ) -> Formula {
        let mut args: Vec<_> = (1..=symbol.arity()).map(|i| format!("w{i}")).collect();
        let mut open: Vec<_> = (0..args.len()).collect();
        if let Some((position, element)) = given {
            args[position] = self.name(&element);
            open.remove(position);
        }
        let is = |i: usize, element| Formula::Equal(args[i].clone(), self.name(element));
        let inside = |&i: &usize| Formula::any(among.iter().map(|element| is(i, element)));
        let inside = open.iter().filter(|_| given.is_none()).map(inside);
        let other =
            |fact: &'a [Element]| Formula::all(open.iter().map(|&i| is(i, &fact[i]))).negated();
        let parts = [Formula::atom(symbol, args.clone())]
            .into_iter()
            .chain(inside);
        match Formula::all(parts.chain(listed.map(other))) {
            Formula::Constant(possible) => Formula::Constant(!possible),
            body => {
                Formula::exists(open.iter().map(|&i| args[i].clone()).collect(), body).negated()
            }
        }
    }
}

impl Formula {
    /// The existential formula that is true where `structure` has a one-to-one homomorphism that
    /// takes `tuple` to the variables in `head`.
    pub fn embedding(
        structure: &Structure,
        tuple: &[Element],
        head: &[String],
        symbols: &[Symbol],
    ) -> Self {
        Naming::new(structure, tuple, head).close(structure, symbols, Vec::new())
    }

    /// The sphere formula: true where the sphere of that radius around the variables in `head` is
    /// isomorphic to `sphere` around `tuple`. With a radius past its size it describes a whole
    /// component. It has one block of `exists` and one of `forall`.
    pub fn sphere(
        sphere: &Structure,
        tuple: &[Element],
        radius: usize,
        head: &[String],
        symbols: &[Symbol],
    ) -> Self {
        let naming = Naming::new(sphere, tuple, head);
        let mut distance = vec![usize::MAX; sphere.size()];
        tuple.iter().for_each(|&e| distance[e as usize] = 0);
        let (mut closed, mut rim) = (Vec::new(), Vec::new());
        for element in sphere.component(tuple) {
            let here = distance[element as usize];
            for (fact, _) in sphere.occurrences(element) {
                for &other in sphere.fact(fact).1 {
                    distance[other as usize] = distance[other as usize].min(here + 1);
                }
            }
            for (index, symbol) in (0..).zip(symbols) {
                if here < radius || symbol.arity() == 1 {
                    closed.extend((0..symbol.arity()).map(|position| {
                        let listed = sphere.matches(index, position, element);
                        naming.no_others(symbol, Some((position, element)), &[], listed)
                    }));
                }
            }
            rim.extend((here >= radius).then_some(element));
        }
        // On the rim, only the facts that stay inside the sphere count.
        let on_rim = |fact: &&[Element]| fact.iter().all(|&e| distance[e as usize] >= radius);
        for (index, symbol) in (0..).zip(symbols).filter(|(_, symbol)| symbol.arity() > 1) {
            closed.push(naming.no_others(symbol, None, &rim, sphere.tuples(index).filter(on_rim)));
        }
        naming.close(sphere, symbols, closed)
    }
}
