//! The parser: precedence climbing over one grammar for formulas and terms, so that a bracket never
//! needs a second look.

mod atoms;
mod lexer;
mod state;

use std::str::FromStr;

use crate::sorts::Variables;
use crate::{Comparison, Error, Formula, Predicates, Term};
use lexer::{Sign, Token};
use state::{Level, Parsed, Parser, Read};

pub(crate) use lexer::is_plain;

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, &Predicates::default())
    }
}

impl Formula {
    /// Parses a formula that may use these numerical predicates.
    pub fn parse_with(text: &str, predicates: &Predicates) -> Result<Self, Error> {
        let parse = || {
            let mut parser = Parser {
                text,
                tokens: lexer::tokens(text)?,
                next: 0,
                depth: 0,
                mentions: Vec::new(),
                predicates,
            };
            let formula = parser.formula(Level::Iff)?;
            if *parser.peek() != Token::End {
                return Err(parser.expected("a connective or the end of the formula"));
            }
            if let Err((mention, error)) = Variables::of(&formula) {
                let at = parser.mentions.get(mention).copied().unwrap_or_default();
                return Err((at, error.to_string()));
            }
            Ok(formula)
        };
        parse().map_err(|(at, cause)| locate(text, at, cause))
    }
}

fn locate(text: &str, at: usize, cause: String) -> Error {
    const SHOWN: usize = 40;
    let before = text[..at].rsplit('\n').next().unwrap_or_default();
    let column = before.chars().count();
    let after = text[at..].lines().next().unwrap_or_default().chars();
    let shown = before.chars().skip(column.saturating_sub(SHOWN));
    let shown = shown.chain(after.take(SHOWN));
    let shown: String = shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    Error::Syntax {
        line: text[..at].matches('\n').count() + 1,
        column: column + 1,
        cause,
        excerpt: format!("  {shown}\n  {}^", " ".repeat(column.min(SHOWN))),
    }
}

impl Parser<'_> {
    fn formula(&mut self, level: Level) -> Parsed<Formula> {
        let at = self.offset();
        let read = self.expression(level)?;
        self.as_formula(read, at)
    }

    fn term(&mut self, level: Level) -> Parsed<Term> {
        let at = self.offset();
        as_term(self.expression(level)?, at)
    }

    fn expression(&mut self, level: Level) -> Parsed<Read> {
        // A level of a formula takes at most an operator and a pair of brackets.
        self.depth += 1;
        if self.depth > 2 * Formula::MAX_DEPTH + 2 {
            return Err((self.offset(), Error::TooDeep.to_string()));
        }
        let at = self.offset();
        let mut left = self.operand(level)?;
        while let Some(operator) = self.operator().filter(|&operator| operator >= level) {
            left = match operator {
                Level::Sum | Level::Product => Read::Term(self.arithmetic(left, at, operator)?),
                Level::Comparison => Read::Formula(self.comparison(left, at)?),
                _ => Read::Formula(self.connective(left, at, operator)?),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operator(&self) -> Option<Level> {
        Some(match self.peek() {
            Token::Sign(Sign::Iff) => Level::Iff,
            Token::Sign(Sign::Implies) => Level::Implies,
            Token::Sign(Sign::Or) => Level::Or,
            Token::Sign(Sign::And) => Level::And,
            Token::Compare(_) | Token::Sign(Sign::Divides | Sign::Not) => Level::Comparison,
            Token::Word(_) if self.is_word("in") || self.is_word("is") => Level::Comparison,
            Token::Sign(Sign::Plus | Sign::Minus) => Level::Sum,
            Token::Sign(Sign::Times) => Level::Product,
            _ => return None,
        })
    }

    fn connective(&mut self, left: Read, at: usize, operator: Level) -> Parsed<Formula> {
        let left = self.as_formula(left, at)?;
        if operator <= Level::Implies {
            self.next += 1;
            let (left, right) = (left.into(), self.formula(operator)?.into());
            return Ok(match operator {
                Level::Iff => Formula::Iff(left, right),
                _ => Formula::Implies(left, right),
            });
        }
        let (sign, tighter, join): (_, _, fn(_) -> _) = match operator {
            Level::Or => (Sign::Or, Level::And, Formula::Or),
            _ => (Sign::And, Level::Comparison, Formula::And),
        };
        let mut parts = vec![left];
        while self.eat(sign) {
            parts.push(self.formula(tighter)?);
        }
        Ok(join(parts))
    }

    fn arithmetic(&mut self, left: Read, at: usize, operator: Level) -> Parsed<Term> {
        let mut terms = vec![as_term(left, at)?];
        if operator == Level::Product {
            while self.eat(Sign::Times) {
                terms.push(self.term(Level::Operand)?);
            }
            return Ok(Term::Product(terms));
        }
        loop {
            if self.eat(Sign::Plus) {
                terms.push(self.term(Level::Product)?);
            } else if self.eat(Sign::Minus) {
                terms.push(Term::Negative(self.term(Level::Product)?.into()));
            } else {
                return Ok(Term::Sum(terms));
            }
        }
    }

    fn comparison(&mut self, left: Read, at: usize) -> Parsed<Formula> {
        if let Read::Dotted(attribute) = &left
            && let Some(condition) = self.condition(attribute)?
        {
            return Ok(condition);
        }
        let comparison = match *self.peek() {
            Token::Compare(comparison) => Some(comparison),
            Token::Sign(Sign::Divides) => None,
            _ => return Err(self.expected("a connective")),
        };
        let left = as_term(left, at)?;
        self.next += 1;
        Ok(match (left, comparison, self.term(Level::Sum)?) {
            (Term::Variable(a), Some(Comparison::Equal), Term::Variable(b)) => Formula::Equal(a, b),
            (Term::Variable(a), Some(Comparison::Unequal), Term::Variable(b)) => {
                Formula::Equal(a, b).negated()
            }
            (left, Some(comparison), right) => atoms::compare(left, comparison, right),
            (left, None, right) => Formula::Predicate("divides".into(), vec![left, right]),
        })
    }

    /// Something that no operator splits, unless a quantifier's body runs on.
    fn operand(&mut self, level: Level) -> Parsed<Read> {
        // Inside a count, a comparison is about the count: `#(y).not E(x,y) > 2`.
        let body = if level == Level::Operand {
            level
        } else {
            Level::Comparison
        };
        if self.eat(Sign::Open) {
            let inner = self.expression(Level::Iff)?;
            self.expect(Sign::Close, "a closing bracket")?;
            Ok(inner)
        } else if self.eat(Sign::Not) {
            Ok(Read::Formula(Formula::Not(self.formula(body)?.into())))
        } else if let &Token::Sign(sign @ (Sign::Exists | Sign::Forall)) = self.peek() {
            self.next += 1;
            let variables = self.variables()?;
            let reach = if self.eat(Sign::Dot) {
                Level::Iff
            } else {
                body
            };
            let body = self.formula(reach)?.into();
            Ok(Read::Formula(match sign {
                Sign::Exists => Formula::Exists(variables, body),
                _ => Formula::Forall(variables, body),
            }))
        } else {
            self.atom()
        }
    }

    fn as_formula(&mut self, read: Read, at: usize) -> Parsed<Formula> {
        let atom = match read {
            Read::Formula(formula) => Some(formula),
            Read::Dotted([table, column, row]) => {
                Some(Formula::Relation(format!("{table}.{column}"), vec![row]))
            }
            Read::Term(Term::Variable(word)) => self.juxtaposed(&word, at),
            Read::Term(_) => None,
        };
        let cause = "expected a formula, found a term: compare it with something";
        atom.ok_or((at, cause.into()))
    }
}

fn as_term(read: Read, at: usize) -> Parsed<Term> {
    match read {
        Read::Term(term) => Ok(term),
        Read::Dotted([table, column, row]) => Ok(Term::Attribute { table, column, row }),
        Read::Formula(_) => {
            let cause = "expected a term, found a formula (an attribute is table.column(x))";
            Err((at, cause.into()))
        }
    }
}
