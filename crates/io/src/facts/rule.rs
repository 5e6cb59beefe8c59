//! A rule of Prolog, as far as it is one of Datalog.

use relsep_core::datalog::{Call, Goal, Operator, Rule, Term};

use super::directive::{Token, split};
use super::parser::{Parser, is_symbol, is_word};
use crate::limits;

pub(super) const LISTS: &str = "this rule needs lists, which Datalog does not have";
pub(super) const FUNCTIONS: &str = "this rule needs function symbols, which Datalog does not have";
pub(super) const ARITHMETIC: &str =
    "this rule needs function symbols for its arithmetic, which Datalog does not have";

/// A rule as a file has it. That it cannot be read matters only if its predicate is needed.
pub(super) struct Stated {
    pub(super) line: usize,
    pub(super) name: String,
    pub(super) arity: usize,
    /// One for each way through its disjunctions, or else why there is none.
    pub(super) rules: Result<Vec<Rule>, String>,
}

/// A disjunction of conjunctions.
type Alternatives = Vec<Vec<Goal>>;

impl Parser<'_> {
    /// Reads the clause, if it is a rule or a fact whose variables are meant as such.
    pub(super) fn rule(&mut self) -> Option<Stated> {
        let (line, mut reader) = (self.line(), self.clone());
        let tokens = self.tokens().ok()?;
        let mut depth = 0;
        let neck = tokens.iter().position(|token| {
            let Token::Mark(mark) = token else {
                return false;
            };
            depth +=
                isize::from(matches!(*mark, "(" | "[")) - isize::from(matches!(*mark, ")" | "]"));
            depth == 0 && (mark.starts_with(":-") || *mark == "-->")
        });
        let is_grammar = neck.is_some_and(|at| tokens[at] == Token::Mark("-->"));
        let (name, arguments) = match &tokens[..neck.unwrap_or(tokens.len())] {
            [
                Token::Name(name),
                Token::Mark("("),
                all @ ..,
                Token::Mark(")"),
            ] => (name, split(all, &[","])),
            [Token::Name(name)] => (name, Vec::new()),
            _ => return None,
        };
        // A lone name with a capital is far more often a constant that lacks its quotes.
        let is_meant = |token: &Token<'_>| match token {
            Token::Variable(name) => {
                let mut nested = arguments.iter().filter(|it| it.len() > 1);
                name.starts_with('_')
                    || tokens.iter().filter(|&other| other == token).count() > 1
                    || tokens.contains(&Token::Mark("|")) && nested.any(|it| it.contains(token))
            }
            _ => false,
        };
        let is_label = matches!(&**name, "pos" | "neg") && neck.is_none();
        if is_label || neck.is_none() && !tokens.iter().take(4 * limits::ARITY).any(is_meant) {
            return None;
        }
        let rules = match is_grammar {
            true => Err(LISTS.into()),
            false => reader.clause(),
        };
        Some(Stated {
            line,
            name: name.to_string(),
            arity: arguments.len() + 2 * usize::from(is_grammar),
            rules,
        })
    }

    fn clause(&mut self) -> Result<Vec<Rule>, String> {
        let relation = self.name().map_err(|fault| fault.1)?.into_owned();
        let head = self.call(relation)?;
        let bodies = match self.eat(":-") {
            true => self.disjunction(0)?,
            false => vec![Vec::new()],
        };
        self.expect(".", "a comma or a full stop")?;
        let rule = |body| Rule {
            head: head.clone(),
            body,
        };
        Ok(bodies.into_iter().map(rule).collect())
    }

    fn expect(&mut self, mark: &str, what: &str) -> Result<(), String> {
        if self.eat(mark) {
            Ok(())
        } else if self.eat("->") || self.eat("*->") {
            Err("this rule needs if-then-else, which Datalog does not have".into())
        } else if self.rest().starts_with(['+', '-', '*', '/', '^']) {
            Err(ARITHMETIC.into())
        } else {
            self.expected(what).map_err(|fault| fault.1)
        }
    }

    fn disjunction(&mut self, depth: usize) -> Result<Alternatives, String> {
        let mut all = self.conjunction(depth)?;
        while self.eat(";") {
            all.extend(self.conjunction(depth)?);
        }
        Ok(all)
    }

    fn conjunction(&mut self, depth: usize) -> Result<Alternatives, String> {
        let mut all = self.goal(depth)?;
        while self.eat(",") {
            all = both(&all, &self.goal(depth)?)?;
        }
        Ok(all)
    }

    fn goal(&mut self, depth: usize) -> Result<Alternatives, String> {
        if depth > limits::NESTING {
            return Err(limits::passed(limits::NESTING, "levels of brackets"));
        } else if self.eat("\\+") || self.eat_word("not") {
            return Ok(vec![
                self.goal(depth + 1)?.into_iter().map(Goal::Not).collect(),
            ]);
        } else if self.eat("(") {
            let inner = self.disjunction(depth + 1)?;
            return self
                .expect(")", "a comma or a closing bracket")
                .map(|()| inner);
        } else if self.eat("!") {
            return Err("this rule needs a cut, which Datalog does not have".into());
        }
        let mut ahead = self.clone();
        if let Ok(name) = ahead.name() {
            let call = ahead.call(name.into_owned())?;
            let is_compared = ahead.clone().operator().is_some();
            if !is_compared {
                *self = ahead;
                return Ok(vec![built_in(call)]);
            } else if !call
                .arguments
                .iter()
                .all(|it| matches!(it, Term::Constant(_)))
            {
                return Err(FUNCTIONS.into());
            }
        }
        let left = self.operand()?;
        if self.eat_word("is") || self.eat_word("mod") {
            return Err(ARITHMETIC.into());
        } else if self.eat("=..") {
            return Err(LISTS.into());
        }
        let Some((operator, is_negated)) = self.operator() else {
            return self.expect("=", "a comparison").map(|()| Vec::new());
        };
        let right = self.operand()?;
        let is_sum = |term: &Term| matches!(term, Term::Constant(it) if it.ends_with(')'));
        if self.eat_word("mod") || operator != Operator::Same && (is_sum(&left) || is_sum(&right)) {
            return Err(ARITHMETIC.into());
        }
        let goal = Goal::Compare(left, operator, right);
        Ok(vec![vec![if is_negated { not(goal) } else { goal }]])
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = self.clone();
        let is_there = ahead.skip_space().is_ok() && ahead.run(is_word) == word;
        if is_there {
            *self = ahead;
        }
        is_there
    }

    /// A comparison, and whether it is negated.
    fn operator(&mut self) -> Option<(Operator, bool)> {
        const OPERATORS: [(&str, Operator, bool); 10] = [
            ("=:=", Operator::Equal, false),
            ("=\\=", Operator::Unequal, false),
            ("\\==", Operator::Same, true),
            ("\\=", Operator::Same, true),
            ("==", Operator::Same, false),
            ("=<", Operator::AtMost, false),
            (">=", Operator::AtLeast, false),
            ("=", Operator::Same, false),
            ("<", Operator::Less, false),
            (">", Operator::Greater, false),
        ];
        let found = OPERATORS.into_iter().find(|it| self.eat(it.0));
        found.map(|(_, operator, is_negated)| (operator, is_negated))
    }

    fn call(&mut self, relation: String) -> Result<Call, String> {
        let mut arguments = Vec::new();
        while self.eat(if arguments.is_empty() { "(" } else { "," }) {
            if arguments.len() == limits::ARITY {
                return Err(limits::passed(limits::ARITY, "arguments"));
            }
            arguments.push(match self.variable() {
                Some(_) if self.rest().starts_with(is_symbol) => return Err(FUNCTIONS.into()),
                Some(variable) => variable,
                None => self.ground(|parser| Some(parser.term(0).ok()?.into_owned()))?,
            });
            if self.eat(")") {
                return Ok(Call {
                    relation,
                    arguments,
                });
            }
        }
        match arguments.is_empty() {
            true => Ok(Call {
                relation,
                arguments,
            }),
            false => (self.expected("a comma or a closing bracket")).map_err(|fault| fault.1),
        }
    }

    fn variable(&mut self) -> Option<Term> {
        self.skip_space().ok()?;
        let is_start = |c: char| c.is_uppercase() || c == '_';
        let name = self
            .rest()
            .starts_with(is_start)
            .then(|| self.run(is_word))?;
        self.skip_space().ok()?;
        Some(match name {
            "_" => Term::Any,
            _ => Term::Variable(name.into()),
        })
    }

    /// One side of a comparison, which ends before an operator.
    fn operand(&mut self) -> Result<Term, String> {
        let constant = |parser: &mut Self| {
            let mut name = String::from(if parser.eat("-") { "-" } else { "" });
            if !parser.rest().starts_with(['[', '(']) {
                name += &parser.constant(0).ok()?;
            }
            if name.ends_with(['e', 'E']) && name.contains('.') && parser.rest().starts_with('-') {
                name += parser.run(|c| c == '-' || c.is_ascii_digit());
            }
            if let Some(open @ ('(' | '[')) = parser.rest().chars().next() {
                name += &parser.bracketed(open, 0).ok()?;
            }
            Some(name)
        };
        self.variable().map_or_else(|| self.ground(constant), Ok)
    }

    /// The constant that `read` finds, or else what the term needs for its variables.
    fn ground(&mut self, read: impl FnOnce(&mut Self) -> Option<String>) -> Result<Term, String> {
        let mut start = self.clone();
        let cause = move || match start.rest().chars().next() {
            Some('[') => LISTS.into(),
            Some(c) if is_word(c) || is_symbol(c) || "('{".contains(c) => FUNCTIONS.into(),
            _ => start.expected::<()>("a term").err().unwrap_or_default().1,
        };
        read(self).map(Term::Constant).ok_or_else(cause)
    }
}

fn not(goal: Goal) -> Goal {
    Goal::Not(vec![goal])
}

/// Each of the first with each of the second.
pub(super) fn both(first: &[Vec<Goal>], second: &[Vec<Goal>]) -> Result<Alternatives, String> {
    let longest = |all: &[Vec<Goal>]| all.iter().map(Vec::len).max().unwrap_or(0);
    if first.len() * second.len() > limits::ALTERNATIVES {
        return Err(limits::passed(
            limits::ALTERNATIVES,
            "alternatives in a rule",
        ));
    } else if longest(first) + longest(second) > Rule::MAX_GOALS {
        return Err(limits::passed(Rule::MAX_GOALS, "goals in a rule"));
    }
    let with_each = |a: &Vec<Goal>| Vec::from_iter(second.iter().map(|b| [&a[..], b].concat()));
    Ok(first.iter().flat_map(with_each).collect())
}

/// The goals that a call stands for. Every variable has a constant by the time it is tested.
fn built_in(call: Call) -> Vec<Goal> {
    let is_number = |term: &Term| Goal::Compare(term.clone(), Operator::Equal, term.clone());
    match (&*call.relation, &call.arguments[..]) {
        ("true", []) | ("ground" | "nonvar", [_]) => Vec::new(),
        ("fail" | "false", []) | ("var", [_]) => vec![Goal::Not(Vec::new())],
        ("dif", [a, b]) => vec![not(Goal::Compare(a.clone(), Operator::Same, b.clone()))],
        ("number", [term]) => vec![is_number(term)],
        ("integer", [term]) => vec![Goal::Integer(term.clone())],
        ("float", [term]) => vec![is_number(term), not(Goal::Integer(term.clone()))],
        _ => vec![Goal::Holds(call)],
    }
}
