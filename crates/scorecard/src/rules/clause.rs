//! The body of a rule, and the query that it stands for.

use relsep_core::{Argument, Atom, Comparison, Condition, Element, Query, Test};

use super::world::World;
use crate::tuning::{CONSTANT_COST, LITERAL_COST, NEGATION_COST, RULE_COST};

/// The variables of the head are the first.
pub(super) type Var = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    /// The relation with this index has the variables.
    Holds(usize, Vec<Var>),
    /// It has no tuple that fits.
    Lacks(usize, Vec<Slot>),
    Is(Var, Element),
    IsNot(Var, Element),
    AtLeast(Var, f64),
    Below(Var, f64),
    Same(Var, Var),
    Compare(Comparison, Var, Var),
}

/// An argument of a negated relation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Var(Var),
    Constant(Element),
    Any,
}

/// Each relation has a variable of an earlier one or of the head, and each test follows the
/// relations that give it its values. Variables are numbered as they first occur.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Clause {
    pub(super) literals: Vec<Literal>,
    pub(super) arity: usize,
    pub(super) vars: usize,
}

impl Literal {
    fn vars_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Self::Holds(_, args) => args.iter_mut().collect(),
            Self::Lacks(_, slots) => {
                let vars = slots.iter_mut().filter_map(|slot| match slot {
                    Slot::Var(var) => Some(var),
                    _ => None,
                });
                vars.collect()
            }
            Self::Is(var, _)
            | Self::IsNot(var, _)
            | Self::AtLeast(var, _)
            | Self::Below(var, _) => {
                vec![var]
            }
            Self::Same(a, b) | Self::Compare(_, a, b) => vec![a, b],
        }
    }

    pub(super) fn vars(&self) -> Vec<Var> {
        self.clone().vars_mut().into_iter().map(|it| *it).collect()
    }

    /// Its description length in nats.
    pub(super) fn cost(&self) -> f64 {
        match self {
            Self::Holds(..) | Self::AtLeast(..) | Self::Below(..) | Self::Same(..) => LITERAL_COST,
            Self::Is(..) => CONSTANT_COST,
            Self::IsNot(..) => LITERAL_COST + NEGATION_COST,
            Self::Compare(..) => LITERAL_COST + NEGATION_COST,
            Self::Lacks(..) => {
                LITERAL_COST + NEGATION_COST + CONSTANT_COST * (self.atoms() - 1) as f64
            }
        }
    }

    /// As [`Query::size`] counts them.
    pub(super) fn atoms(&self) -> usize {
        match self {
            Self::Lacks(_, slots) => {
                1 + (slots.iter().filter(|it| matches!(it, Slot::Constant(_)))).count()
            }
            Self::Same(..) => 0,
            _ => 1,
        }
    }
}

impl Clause {
    /// The clause of those `literals` that the head leads to.
    pub(super) fn new(arity: usize, literals: impl IntoIterator<Item = Literal>) -> Self {
        Self::ordered(arity, literals, |_, _| 0).0
    }

    /// The same with the least `toll` first, and the new number of each variable. A toll is given
    /// the numbers of the variables that have values.
    pub(super) fn ordered(
        arity: usize,
        literals: impl IntoIterator<Item = Literal>,
        toll: impl Fn(&Literal, &[Option<Var>]) -> usize,
    ) -> (Self, Vec<Option<Var>>) {
        let mut open = Vec::from_iter(literals.into_iter().map(|it| (it.vars(), it)));
        let all = open.iter().flat_map(|it| &it.0).max();
        let mut numbers = vec![None; all.map_or(0, |last| last + 1).max(arity)];
        (0..arity).for_each(|var| numbers[var] = Some(var));
        let mut clause = Self {
            literals: Vec::new(),
            arity,
            vars: arity,
        };
        loop {
            // Tests first, and then what goes on from the last part, so that parts stay together.
            let rank = |(vars, literal): &(Vec<Var>, Literal)| {
                let latest = vars.iter().filter_map(|&var| numbers[var]).max()?;
                match vars.iter().all(|&var| numbers[var].is_some()) {
                    true => Some((0, 0)),
                    false => matches!(literal, Literal::Holds(..))
                        .then(|| (toll(literal, &numbers), 1 + u8::from(latest < arity))),
                }
            };
            let ranked = open.iter().enumerate();
            let Some((_, next)) = ranked.filter_map(|(at, it)| Some((rank(it)?, at))).min() else {
                return (clause, numbers);
            };
            let (_, mut literal) = open.remove(next);
            for var in literal.vars_mut() {
                *var = *numbers[*var].get_or_insert(clause.vars);
                clause.vars = clause.vars.max(*var + 1);
            }
            if !clause.literals.contains(&literal) {
                clause.literals.push(literal);
            }
        }
    }

    pub(super) fn without(&self, index: usize) -> Self {
        let others = self.literals.iter().enumerate().filter(|it| it.0 != index);
        Self::new(self.arity, others.map(|it| it.1.clone()))
    }

    /// The same from the first variable of the head on, as people write rules.
    pub(super) fn in_reading_order(&self) -> Self {
        let mut literals = self.literals.clone();
        literals
            .sort_by_cached_key(|it| it.vars().into_iter().min().map(|var| var.min(self.arity)));
        Self::new(self.arity, literals)
    }

    pub(super) fn cost(&self) -> f64 {
        RULE_COST + self.literals.iter().map(Literal::cost).sum::<f64>()
    }

    pub(super) fn atoms(&self) -> usize {
        self.literals.iter().map(Literal::atoms).sum()
    }

    /// The argument at which each variable first stands.
    pub(super) fn origins<'a>(&self, world: &World<'a>) -> Vec<&'a Argument> {
        let mut origins = world.head.clone();
        for literal in &self.literals {
            if let Literal::Holds(relation, args) = literal {
                for (&var, &argument) in args.iter().zip(&world.arguments[*relation]) {
                    origins.extend((var == origins.len()).then_some(argument));
                }
            }
        }
        origins
    }

    pub(super) fn query(&self, world: &World<'_>) -> Query {
        let mut names = Vec::from_iter(0..self.vars as u32);
        for literal in &self.literals {
            if let Literal::Same(a, b) = *literal {
                let (kept, merged) = (names[a].min(names[b]), names[a].max(names[b]));
                (names.iter_mut().filter(|it| **it == merged)).for_each(|it| *it = kept);
            }
        }
        let test = |var: u32, test| Atom::Condition(var, Condition::on_constant(test));
        let named = |element: Element| vec![world.db.id(&[element])];
        let name = |relation: usize| world.relation(relation).name().to_owned();
        let atom = |literal: &Literal| {
            Some(match *literal {
                Literal::Holds(relation, ref args) => {
                    Atom::Relation(name(relation), args.iter().map(|&it| names[it]).collect())
                }
                Literal::Lacks(relation, ref slots) => {
                    let (mut args, mut inner) = (Vec::new(), Query::new(Vec::new(), Vec::new()));
                    let all = (0..slots.len() as u32).collect();
                    inner.atoms.push(Atom::Relation(name(relation), all));
                    for (own, &slot) in (0..).zip(slots) {
                        match slot {
                            Slot::Var(var) => {
                                inner.head.push(own);
                                args.push(names[var]);
                            }
                            Slot::Constant(it) => inner.atoms.push(test(own, Test::In(named(it)))),
                            Slot::Any => {}
                        }
                    }
                    Atom::Not(args, inner)
                }
                Literal::Is(var, element) => test(names[var], Test::In(named(element))),
                Literal::IsNot(var, element) => test(names[var], Test::NotIn(named(element))),
                Literal::AtLeast(var, cut) => test(names[var], Test::AtLeast(cut)),
                Literal::Below(var, cut) => test(names[var], Test::Below(cut)),
                Literal::Compare(how, a, b) => Atom::Compare(how, [names[a], names[b]]),
                Literal::Same(..) => return None,
            })
        };
        let atoms = self.literals.iter().filter_map(atom).collect();
        Query::new(names[..self.arity].into(), atoms)
    }
}
