//! Facts in which equal numbers of different domains are different elements.

use std::collections::{BTreeMap, BTreeSet};

use crate::database::quantile_tests;
use crate::{
    Argument, BitSet, Condition, Database, Element, Relation, Role, Sort, Test, Tuples, Values,
};

impl Database {
    /// The relations that have `arguments`, with an element for each constant in each domain, and
    /// the `tuples` over those. No condition holds of a thing.
    ///
    /// A query that can be true there is true of the same tuples as in these facts.
    pub fn typed(&self, arguments: Vec<Argument>, tuples: &[&Tuples]) -> (Self, Vec<Tuples>) {
        let key = |it: &Argument| (it.relation.clone(), it.arity, it.position);
        let domain_of = BTreeMap::from_iter(arguments.iter().map(|it| (key(it), it.domain)));
        let domains = |name: Option<&str>, arity: usize| {
            let domain = |at| domain_of.get(&(name.map(String::from), arity, at)).copied();
            (0..arity).map(domain).collect::<Option<Vec<usize>>>()
        };
        let relations = Vec::from_iter(self.relations().iter().filter_map(|relation| {
            Some((relation, domains(Some(relation.name()), relation.arity())?))
        }));
        let examples = Vec::from_iter(tuples.iter().map(|&tuples| {
            let unknown = || vec![usize::MAX; tuples.arity()];
            (
                tuples,
                domains(None, tuples.arity()).unwrap_or_else(unknown),
            )
        }));

        // Nearly every constant is in one domain, so only the further ones go into a set.
        let (mut first, mut further) = (vec![None; self.size()], BTreeSet::new());
        let all = relations.iter().map(|(it, domains)| (it.tuples(), domains));
        for (tuples, domains) in all.chain(examples.iter().map(|it| (it.0, &it.1))) {
            for (&element, &domain) in tuples.iter().flat_map(|tuple| tuple.iter().zip(domains)) {
                if *first[element as usize].get_or_insert(domain) != domain {
                    further.insert((element, domain));
                }
            }
        }
        let firsts = (0..)
            .zip(first)
            .filter_map(|(e, domain)| Some((e, domain?)));
        let mut elements: Vec<(Element, usize)> = firsts.chain(further).collect();
        elements.sort();
        let mut starts = vec![0; self.size()];
        for (at, &(element, _)) in elements.iter().enumerate().rev() {
            starts[element as usize] = at;
        }
        let renamed = |tuples: &Tuples, domains: &[usize]| {
            let pairs = tuples.iter().flat_map(|tuple| tuple.iter().zip(domains));
            let rename = |(&element, &domain): (&Element, &usize)| {
                let start = starts[element as usize];
                let before = elements[start..].iter().take_while(|it| it.1 != domain);
                (start + before.count()) as Element
            };
            Tuples::new(tuples.arity(), pairs.map(rename).collect())
        };

        let values = arguments.iter().filter(|it| it.role != Role::Thing);
        let values = BTreeSet::from_iter(values.map(|it| it.domain));
        let things = BitSet::from_fn(elements.len(), |at| !values.contains(&elements[at].1));
        let names = Vec::from_iter(elements.iter().map(|it| self.sorts()[0].id(it.0)));
        let sort = Sort::of_typed_constants(names.iter().map(|name| &**name).collect(), things);
        let relation = |(old, domains): &(&Relation, Vec<usize>)| {
            Relation::new(old.name(), renamed(old.tuples(), domains))
        };
        let mut schema = self.schema().clone();
        schema.background.arguments = arguments;
        let db = Self::assemble(schema, vec![sort], relations.iter().map(relation).collect());
        (db, examples.iter().map(|it| renamed(it.0, &it.1)).collect())
    }

    /// The conditions of typed facts: each category, and both sides of the cuts that split each
    /// quantity into `bins` quantiles.
    pub(crate) fn constant_conditions(&self, bins: usize) -> Vec<Condition> {
        let (mut names, mut cuts) = (BTreeSet::new(), Vec::new());
        for argument in &self.schema().background.arguments {
            let relation = argument
                .predicate()
                .and_then(|it| self.relation(it.0, it.1));
            let tuples = relation.into_iter().flat_map(|it| it.tuples().iter());
            let column = tuples.map(|tuple| tuple[argument.position]);
            if argument.role.is_named() {
                names.extend(column.clone().map(|element| self.sorts()[0].id(element)));
            }
            if argument.role.is_ordered() {
                let numbers = Values::Number(column.map(|it| self.number(it)).collect());
                let tests = quantile_tests(&numbers, bins).into_iter();
                cuts.extend(tests.filter_map(|test| match test {
                    Test::AtLeast(cut) => Some(cut),
                    _ => None,
                }));
            }
        }
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup();
        let named = names.into_iter().map(|name| Test::In(vec![name.into()]));
        let sides = cuts
            .iter()
            .flat_map(|&cut| [Test::Below(cut), Test::AtLeast(cut)]);
        named.chain(sides).map(Condition::on_constant).collect()
    }
}
