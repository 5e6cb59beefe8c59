//! A model of facts as a Prolog program.

use std::collections::{BTreeMap, BTreeSet};

use relsep_core::datalog::{Call, Goal, Rule, Term, atom, constant, needed, number};
use relsep_core::{
    Aggregate, Atom, Background, Bound, Condition, LinearClassifier, Measure, Query, Test, Var,
    Weight,
};

use crate::{Error, Model};

type Result<T> = std::result::Result<T, Error>;

/// The term of each variable of one query.
type Terms = BTreeMap<Var, String>;

/// What the variables of a clause are called, before those that occur once become `_`.
const MARK: char = '\0';

impl Model {
    /// A program for SWI-Prolog whose predicate is true of the tuples that the model accepts.
    /// It is to be loaded together with the facts.
    pub fn prolog(&self) -> Result<String> {
        let background = &self.schema().background;
        let card = match self.classifier().map(|it| it.scorecards()) {
            _ if !self.schema().is_facts() => return unfit("is of tables; use `sql`"),
            Some([card]) if self.classes().len() == 2 => card,
            Some(_) => return unfit("does not have two classes"),
            None => return unfit("is not made of queries; use `predict`"),
        };
        let used = Vec::from_iter(card.features.iter().flat_map(|it| it.query.relations()));
        let used = needed(&background.rules, used);
        let arity = card
            .features
            .first()
            .map_or(background.arity.max(1), |it| it.query.head.len());
        let mut name = background.target.clone().unwrap_or("positive".into());
        if used.contains(&(&name, arity)) {
            name += "_predicted";
        }
        let mut out = format!(
            "% {}/{arity} is true of the tuples that the model labels {}. Load the facts as well.\n",
            atom(&name),
            atom(&self.classes()[1])
        );
        // Without `entity` an error is better than an answer, as relsep may have made it up.
        for (name, arity) in used
            .iter()
            .filter(|&&it| !background.derives(it) && it != ("entity", 1))
        {
            out += &format!(":- dynamic({}/{arity}).\n", atom(name));
        }
        out += &format!("\n{}", scorecard(card, (&name, arity), background)?);
        for &(name, arity) in used.iter().filter(|&&it| background.derives(it)) {
            out += &format!("\n{}", derived((name, arity), background)?);
        }
        Ok(out)
    }
}

fn unfit<T>(cause: &str) -> Result<T> {
    let start = "a Prolog program needs a scorecard for two classes of facts, and this model";
    Err(Error::Unfit(format!("{start} {cause}")))
}

/// A clause for each rule if any one is enough, and else the points and their sum.
fn scorecard(
    card: &LinearClassifier,
    (name, arity): (&str, usize),
    background: &Background,
) -> Result<String> {
    let zero = Weight::default();
    let are_rules = !card.features.is_empty()
        && card.threshold > zero
        && card.features.iter().all(|it| it.weight >= card.threshold);
    let [name, score, points] = ["", "_score", "_points"].map(|end| atom(&format!("{name}{end}")));
    let mut out = String::new();
    if !are_rules {
        let tuple = Vec::from_iter((0..arity).map(variable)).join(",");
        let sum = match card.features.len() {
            0 => format!("Score = 0, ground([{tuple}])"),
            _ => format!("aggregate_all(sum(Points), {points}({tuple},Points), Score)"),
        };
        let least = &card.threshold;
        out += &format!("{name}({tuple}) :- {score}({tuple},Score), Score >= {least}.\n");
        out += &format!("{score}({tuple},Score) :- {sum}.\n\n");
    }
    for feature in &card.features {
        let (mut writer, mut terms) = (
            Writer {
                background,
                vars: 0,
            },
            Terms::new(),
        );
        let head = writer
            .terms(&feature.query, &feature.query.head, &mut terms)
            .join(",");
        let body = writer.goals(&feature.query, terms)?;
        out += &named(&match (are_rules, body.is_empty()) {
            (true, true) => format!("{name}({head}).\n"),
            (true, false) => format!("{name}({head}) :- {}.\n", body.join(", ")),
            (false, true) => format!("{points}({head},{}).\n", feature.weight),
            (false, false) => format!("{points}({head},{}) :- {}.\n", feature.weight, once(&body)),
        });
    }
    Ok(out)
}

/// A relation has another name if rules derive it. Those may then be loaded with the facts or not,
/// and need not be such that Prolog's own search ends.
fn relation(predicate: (&str, usize), background: &Background) -> String {
    match background.derives(predicate) {
        true => format!("derived_{}", predicate.0),
        false => predicate.0.into(),
    }
}

fn derived((name, arity): (&str, usize), background: &Background) -> Result<String> {
    let (own, tuple) = (
        atom(&relation((name, arity), background)),
        Vec::from_iter((0..arity).map(variable)).join(","),
    );
    let mut out = format!(
        ":- table({own}/{arity}).\n{own}({tuple}) :- clause({}({tuple}), true).\n",
        atom(name)
    );
    for rule in background
        .rules
        .iter()
        .filter(|it| it.head.predicate() == (name, arity))
    {
        let Rule { head, body } = rule.ordered().map_err(Error::Unfit)?;
        let term = |term: &Term| match term {
            Term::Variable(name) => Term::Variable(format!("{MARK}{name}{MARK}")),
            other => other.clone(),
        };
        let rename = |call: &Call| relation(call.predicate(), background);
        let body = Vec::from_iter(
            body.iter()
                .map(|goal| guarded(&goal.mapped(&term, &rename))),
        );
        let head = Goal::Holds(head).mapped(&term, &rename);
        out += &named(&match body.is_empty() {
            true => format!("{head}.\n"),
            false => format!("{head} :- {}.\n", body.join(", ")),
        });
    }
    Ok(out)
}

/// In Prolog it is an error to compare what is no number.
fn guarded(goal: &Goal) -> String {
    use relsep_core::datalog::Operator::Same;
    match goal {
        Goal::Compare(left, operator, right) if *operator != Same => {
            let is_open =
                |term: &&Term| !matches!(term, Term::Constant(it) if number(it).is_some());
            let open = BTreeSet::from_iter(
                [left, right]
                    .into_iter()
                    .filter(is_open)
                    .map(Term::to_string),
            );
            let guards = String::from_iter(open.iter().map(|term| format!("number({term}), ")));
            format!("{guards}{left} {operator} {right}")
        }
        Goal::Not(goals) if !goals.is_empty() => not(&Vec::from_iter(goals.iter().map(guarded))),
        _ => goal.to_string(),
    }
}

fn not(goals: &[String]) -> String {
    match goals {
        [] => "fail".into(),
        [only] if !only.contains(' ') => format!("\\+ {only}"),
        _ => format!("\\+ ({})", goals.join(", ")),
    }
}

fn once(goals: &[String]) -> String {
    format!("once(({}))", goals.join(", "))
}

/// A to Z, then the same with a number.
fn variable(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => letter.into(),
        round => format!("{letter}{round}"),
    }
}

/// The clause with a letter for each marked variable, or `_` if it occurs once.
fn named(clause: &str) -> String {
    let pieces = Vec::from_iter(clause.split(MARK));
    let vars = Vec::from_iter(pieces.iter().skip(1).step_by(2));
    let mut shared = Vec::new();
    let name = |(at, piece): (usize, &&str)| match at % 2 {
        0 => piece.to_string(),
        _ if vars.iter().filter(|&&other| other == piece).count() == 1 => "_".into(),
        _ => variable(
            shared
                .iter()
                .position(|other| other == piece)
                .unwrap_or_else(|| {
                    shared.push(piece.to_string());
                    shared.len() - 1
                }),
        ),
    };
    pieces.iter().enumerate().map(name).collect()
}

/// Whether the name of a constant tells how it was written. `a-b` may have been in quotes or not.
fn is_unambiguous(name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == ' ';
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_,()[]".contains(c);
    let is_term = name.ends_with([')', ']']) && name.chars().all(is_plain);
    number(name).is_some() || name.starts_with('\'') || name.chars().all(is_word) || is_term
}

struct Writer<'a> {
    background: &'a Background,
    vars: usize,
}

impl Writer<'_> {
    fn fresh(&mut self) -> String {
        self.vars += 1;
        format!("{MARK}{}{MARK}", self.vars)
    }

    /// The terms of some variables of `query`. A new one is its constant, if a condition names one.
    fn terms(&mut self, query: &Query, vars: &[Var], terms: &mut Terms) -> Vec<String> {
        let term = |&var: &Var| {
            let named = query.atoms.iter().find_map(|atom| match atom {
                Atom::Condition(own, it) if *own == var => {
                    it.constant().filter(|it| is_unambiguous(it))
                }
                _ => None,
            });
            let new = || named.map_or_else(|| self.fresh(), constant);
            terms.entry(var).or_insert_with(new).clone()
        };
        vars.iter().map(term).collect()
    }

    fn call(&self, name: &str, arguments: &[String]) -> String {
        let name = relation((name, arguments.len()), self.background);
        format!("{}({})", atom(&name), arguments.join(","))
    }

    /// The relations in a connected order, and each test as soon as they have given it its values.
    fn goals(&mut self, query: &Query, mut terms: Terms) -> Result<Vec<String>> {
        let (mut open, mut goals) = (Vec::from_iter(&query.atoms), Vec::new());
        let mut joined = BTreeSet::<Var>::new();
        while !open.is_empty() {
            let rank = |atom: &Atom| match (atom, atom.vars()) {
                (_, vars) if vars.iter().all(|var| joined.contains(var)) => 0,
                (Atom::Relation(..), vars) if vars.iter().any(|var| terms.contains_key(var)) => 1,
                (Atom::Relation(..), _) => 2,
                _ => 3,
            };
            let next = (0..open.len()).min_by_key(|&at| rank(open[at]));
            let atom = open.remove(next.unwrap_or(0));
            let is_free = |var: &Var| !terms.contains_key(var);
            if !matches!(atom, Atom::Relation(..)) && atom.vars().iter().any(is_free) {
                return unfit("has a variable that is in no relation");
            }
            let own = self.terms(query, atom.vars(), &mut terms);
            match atom {
                Atom::Relation(name, args) => {
                    joined.extend(args);
                    goals.push(self.call(name, &own));
                }
                Atom::Condition(_, condition) => goals.extend(self.test(&own[0], condition)?),
                Atom::Aggregate(_, aggregate) => goals.extend(self.aggregate(&own[0], aggregate)?),
                Atom::Not(_, inner) => {
                    let given = inner.head.iter().copied().zip(own).collect();
                    goals.push(not(&self.goals(inner, given)?));
                }
                Atom::Compare(how, _) => {
                    let numbers = own
                        .iter()
                        .filter(|_| *how != relsep_core::Comparison::Different);
                    goals.extend(numbers.map(|term| format!("number({term})")));
                    goals.push(format!("{} {} {}", own[0], how.symbol(), own[1]));
                }
                _ => return unfit("has an unknown kind of atom"),
            }
        }
        let mut seen = BTreeSet::new();
        goals.retain(|goal| !goal.starts_with("number(") || seen.insert(goal.clone()));
        Ok(goals)
    }

    fn test(&mut self, term: &str, condition: &Condition) -> Result<Vec<String>> {
        let is_number = format!("number({term})");
        let mut among = |names: &[String]| match names {
            [name] if is_unambiguous(name) => vec![format!("{term} = {}", constant(name))],
            _ if names.iter().all(|name| is_unambiguous(name)) => {
                let all = Vec::from_iter(names.iter().map(|name| constant(name)));
                vec![format!("memberchk({term},[{}])", all.join(","))]
            }
            _ => {
                let (text, all) = (
                    self.fresh(),
                    Vec::from_iter(names.iter().map(|name| atom(name))),
                );
                let spelling = format!("format(atom({text}), '~w', [{term}])");
                vec![spelling, format!("memberchk({text},[{}])", all.join(","))]
            }
        };
        Ok(match (&condition.test, &*condition.column) {
            _ if condition.constant().is_some_and(|it| constant(it) == term) => Vec::new(),
            (Test::In(names), _) => among(names),
            (Test::NotIn(names), _) if names.len() == 1 && is_unambiguous(&names[0]) => {
                vec![format!("{term} \\= {}", constant(&names[0]))]
            }
            (Test::NotIn(names), _) => vec![not(&among(names))],
            (Test::AtLeast(cut), _) => vec![is_number, format!("{term} >= {cut}")],
            (Test::Below(cut), _) => vec![is_number, format!("{term} < {cut}")],
            (Test::NotNull, Condition::NUMBER) => vec![is_number],
            (Test::Null, Condition::NUMBER) => vec![not(&[is_number])],
            (Test::NotNull, _) => Vec::new(),
            (Test::Null, _) => vec![not(&[])],
            _ => return unfit("has an unknown kind of condition"),
        })
    }

    fn about(&mut self, query: &Query, term: &str) -> Result<Vec<String>> {
        let given = query.head.iter().map(|&var| (var, term.into())).collect();
        self.goals(query, given)
    }

    fn aggregate(&mut self, start: &str, aggregate: &Aggregate) -> Result<Vec<String>> {
        if let Some(query) = aggregate.negated() {
            return Ok(vec![not(&self.about(query, start)?)]);
        }
        // The variables of the walk tell its matches apart, and those of its filters do not.
        let (mut walk, mut vars, mut end) = (Vec::new(), Vec::new(), start.to_owned());
        for step in &aggregate.path {
            let [edge] = &step.edges[..] else {
                return unfit("has a step along several relations");
            };
            let argument = |at| {
                if at == edge.from {
                    end.clone()
                } else {
                    self.fresh()
                }
            };
            let mut arguments = Vec::from_iter((0..edge.arity).map(argument));
            walk.push(self.call(&edge.relation, &arguments));
            end.clone_from(&arguments[edge.to]);
            arguments.remove(edge.from);
            vars.append(&mut arguments);
            if let Some(filter) = &step.filter {
                walk.extend(self.about(filter, &end)?);
            }
        }
        let (sign, cut) = match (&aggregate.measure, aggregate.bound) {
            (Measure::Count, Bound::AtLeast(1.0)) => return Ok(walk),
            (Measure::Count, Bound::Below(1.0)) => return Ok(vec![not(&walk)]),
            (_, Bound::AtLeast(cut)) => (">=", cut),
            (_, Bound::Below(cut)) => ("<", cut),
        };
        let count = |goals: &[String], total: &str| {
            let goals = if goals.is_empty() {
                "true".into()
            } else {
                goals.join(", ")
            };
            format!(
                "aggregate_all(count, [{}], ({goals}), {total})",
                vars.join(",")
            )
        };
        let all = self.fresh();
        Ok(match &aggregate.measure {
            Measure::Count => vec![count(&walk, &all), format!("{all} {sign} {cut}")],
            Measure::Share(query) => {
                let (part, passing) = (
                    self.fresh(),
                    [&walk[..], &self.about(query, &end)?].concat(),
                );
                let share = format!("{all} > 0, {part} / {all} {sign} {cut}");
                vec![count(&walk, &all), count(&passing, &part), share]
            }
            _ => return unfit("has a measure that facts do not have"),
        })
    }
}
