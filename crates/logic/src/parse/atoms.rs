//! Atoms, numbers, counts, aggregates and conditions on attributes.

use relsep_core::{Condition, Test, Time};

use super::lexer::{Sign, Token};
use super::state::{Level, Parsed, Parser, Read};
use crate::{Aggregator, Comparison, Formula, Term};

impl Parser<'_> {
    pub(super) fn is_word(&self, wanted: &str) -> bool {
        matches!(self.peek(), Token::Word(word) if word.eq_ignore_ascii_case(wanted))
    }

    fn eat_word(&mut self, wanted: &str) -> bool {
        let found = self.is_word(wanted);
        self.next += usize::from(found);
        found
    }

    fn name(&mut self, what: &str) -> Parsed<String> {
        let (Token::Word(name) | Token::Quoted(name)) = self.peek().clone() else {
            return Err(self.expected(what));
        };
        self.next += 1;
        Ok(name)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Sign::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn variables(&mut self) -> Parsed<Vec<String>> {
        self.list(|parser| {
            parser.mentions.push(parser.offset());
            parser.name("a variable")
        })
    }

    fn closed<T>(&mut self, inside: T) -> Parsed<T> {
        self.expect(Sign::Close, "a comma or a closing bracket")?;
        Ok(inside)
    }

    pub(super) fn atom(&mut self) -> Parsed<Read> {
        let formula = |formula| Ok(Read::Formula(formula));
        if self.eat(Sign::True) {
            formula(Formula::Constant(true))
        } else if self.eat(Sign::False) {
            formula(Formula::Constant(false))
        } else if self.eat(Sign::Distinct) {
            self.expect(Sign::Open, "an opening bracket")?;
            let variables = self.variables()?;
            formula(Formula::Distinct(self.closed(variables)?))
        } else if self.eat(Sign::Hash) {
            self.count().map(Read::Term)
        } else if self.eat(Sign::Minus) {
            Ok(Read::Term(match self.number("-")? {
                Some(literal) => literal,
                None => Term::Negative(self.term(Level::Operand)?.into()),
            }))
        } else if let Some(literal) = self.number("")? {
            Ok(Read::Term(literal))
        } else {
            self.named()
        }
    }

    fn number(&mut self, sign: &str) -> Parsed<Option<Term>> {
        let Token::Number(digits) = self.peek() else {
            return Ok(None);
        };
        let text = format!("{sign}{digits}");
        let literal = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            text.parse().ok().map(Term::Integer)
        } else {
            let value = text.parse().ok().filter(|value: &f64| value.is_finite());
            value.map(Term::Decimal)
        };
        let literal = literal.ok_or((self.offset(), "this number overflows 64 bits".into()))?;
        self.next += 1;
        Ok(Some(literal))
    }

    fn count(&mut self) -> Parsed<Term> {
        let bracketed = self.eat(Sign::Open);
        let mut variables = self.variables()?;
        if bracketed {
            variables = self.closed(variables)?;
        }
        self.expect(Sign::Dot, "a dot, as in #(y).E(x,y)")?;
        Ok(Term::Count(variables, self.formula(Level::Operand)?.into()))
    }

    /// A variable, or a name with arguments.
    fn named(&mut self) -> Parsed<Read> {
        let (at, plain) = (self.offset(), matches!(self.peek(), Token::Word(_)));
        let mut path = vec![self.name("a formula or a term")?];
        while self.eat(Sign::Dot) {
            path.push(self.name("a column")?);
        }
        let name = path.join(".");
        if path.len() == 1 && *self.peek() != Token::Sign(Sign::Open) {
            self.mentions.push(at);
            return Ok(Read::Term(Term::Variable(name)));
        }
        self.expect(Sign::Open, "an opening bracket, as in table.column(x)")?;
        if plain && self.predicates.has(&name) {
            let terms = self.list(|parser| parser.term(Level::Sum))?;
            let known = self.predicates.get(&name, terms.len());
            known.map_err(|cause| (at, cause))?;
            return Ok(Read::Formula(Formula::Predicate(name, self.closed(terms)?)));
        }
        let variables = self.variables()?;
        let mut aggregators = Aggregator::NAMED.into_iter();
        if let Some((_, aggregator)) = aggregators.find(|(n, _)| n.eq_ignore_ascii_case(&name))
            && self.eat(Sign::Semicolon)
        {
            let term = self.term(Level::Sum)?.into();
            self.expect(Sign::Semicolon, "a semicolon, as in sum(y; term; formula)")?;
            let body = self.formula(Level::Iff)?.into();
            self.expect(Sign::Close, "a closing bracket")?;
            let aggregate = Term::Aggregate(aggregator, variables, term, body);
            return Ok(Read::Term(aggregate));
        }
        let variables = self.closed(variables)?;
        Ok(match (&path[..], &variables[..]) {
            ([table, column], [row]) => Read::Dotted([table, column, row].map(String::clone)),
            _ => Read::Formula(Formula::Relation(name, variables)),
        })
    }

    /// Reads the word just mentioned as `Exy` or `Ex1x2`: a capital, then one-letter variables.
    pub(super) fn juxtaposed(&mut self, word: &str, at: usize) -> Option<Formula> {
        let mut letters = word.chars();
        let relation = letters.next().filter(char::is_ascii_uppercase)?;
        let mut args: Vec<String> = Vec::new();
        for letter in letters {
            if letter.is_ascii_lowercase() {
                args.push(letter.into());
            } else {
                args.last_mut()
                    .filter(|_| letter.is_numeric())?
                    .push(letter);
            }
        }
        self.mentions.pop();
        self.mentions.extend(args.iter().map(|_| at));
        (!args.is_empty()).then(|| Formula::Relation(relation.into(), args))
    }

    fn text(&mut self) -> Parsed<String> {
        let Token::Text(text) = self.peek().clone() else {
            return Err(self.expected("a value in single quotes"));
        };
        self.next += 1;
        Ok(text)
    }

    fn instant(&mut self) -> Parsed<Time> {
        let at = self.offset();
        let text = self.text()?;
        let zoned = text.parse::<jiff::Timestamp>().or_else(|_| {
            let civil: jiff::civil::DateTime = text.parse()?;
            jiff::tz::Offset::UTC.to_timestamp(civil)
        });
        let cause = |_| (at, "expected a time such as '2024-12-31'".into());
        zoned.map(|stamp| stamp.as_millisecond()).map_err(cause)
    }

    /// The rest of a test on a category, a time or a null, if that is what follows the attribute.
    pub(super) fn condition(&mut self, attribute: &[String; 3]) -> Parsed<Option<Formula>> {
        let test = if let Token::Compare(comparison) = *self.peek() {
            if !matches!(self.tokens[self.next + 1].0, Token::Text(_)) {
                return Ok(None);
            }
            let at = self.offset();
            self.next += 1;
            match comparison {
                Comparison::Equal => Test::In(vec![self.text()?]),
                Comparison::Unequal => Test::NotIn(vec![self.text()?]),
                Comparison::AtLeast => Test::Since(self.instant()?),
                Comparison::Less => Test::Before(self.instant()?),
                _ => return Err((at, "a time is compared with >= or <".into())),
            }
        } else if self.eat_word("is") {
            let test = if self.eat(Sign::Not) {
                Test::NotNull
            } else {
                Test::Null
            };
            if !self.eat_word("null") {
                return Err(self.expected("null"));
            }
            test
        } else if *self.peek() == Token::Sign(Sign::Divides) {
            return Ok(None);
        } else {
            let test = if self.eat(Sign::Not) {
                Test::NotIn
            } else {
                Test::In
            };
            if !self.eat_word("in") {
                return Err(self.expected("in"));
            }
            self.expect(Sign::Open, "an opening bracket")?;
            let values = self.list(Self::text)?;
            test(self.closed(values)?)
        };
        let [table, column, row] = attribute.clone();
        let condition = Condition::new(table, column, test);
        Ok(Some(Formula::Condition(row, condition)))
    }
}

/// A comparison, as a condition where it is one: those are relations of first-order logic.
pub(super) fn compare(left: Term, comparison: Comparison, right: Term) -> Formula {
    let bound = match right {
        Term::Integer(value) if value.unsigned_abs() < 10u64.pow(16) => {
            Some(value as f64).filter(|&bound| bound as i64 == value)
        }
        Term::Decimal(value) => Some(value),
        _ => None,
    };
    let test = match comparison {
        Comparison::AtLeast => bound.map(Test::AtLeast),
        Comparison::Less => bound.map(Test::Below),
        _ => None,
    };
    match (left, test) {
        (Term::Attribute { table, column, row }, Some(test)) => {
            Formula::Condition(row, Condition::new(table, column, test))
        }
        (left, _) => Formula::Compare(left, comparison, right),
    }
}
