//! A measure as it is written. Operators bind as in SQL.

use std::ops::Range;

use super::lexer::{Token, tokens};
use super::names;
use super::term::{Comparison, Function, Operator};
use crate::error::Mistake;

/// The most operators and brackets, so that neither a stack nor an engine's parser runs out.
const MAX_OPERATORS: usize = 64;

const FUNCTIONS: [(&str, Function); 8] = [
    ("count", Function::Count),
    ("distinct", Function::Distinct),
    ("sum", Function::Sum),
    ("mean", Function::Mean),
    ("min", Function::Min),
    ("max", Function::Max),
    ("latest", Function::Latest),
    ("avg", Function::Mean),
];

/// The words that may follow a value.
const KEYWORDS: [&str; 9] = [
    "and", "or", "not", "in", "is", "like", "between", "where", "via",
];

type Parsed<T = Expression> = Result<T, Mistake>;

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub(super) shape: Shape,
    pub(super) at: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Number(f64),
    /// Such as `3d`.
    Span(String),
    Text(String),
    /// A name, with the tables or keys that the path to it must take.
    Name(Name, Vec<Name>),
    Call(Box<Call>),
    Arithmetic(Operator, Box<[Expression; 2]>),
    Compare(Comparison, Box<[Expression; 2]>),
    In(Box<Expression>, Vec<Expression>),
    Like(Box<Expression>, String),
    IsNull(Box<Expression>),
    Not(Box<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
}

/// The parts of a name with dots, each with its bytes.
pub(super) type Name = Vec<(String, Range<usize>)>;

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) function: Function,
    pub(super) value: Expression,
    pub(super) filter: Option<Expression>,
    pub(super) last: Option<(String, Range<usize>)>,
}

pub(super) fn parse(text: &str) -> Parsed {
    let mut parser = Parser {
        text,
        tokens: tokens(text)?,
        next: 0,
        operators: 0,
    };
    let whole = parser.either()?;
    match parser.peek() {
        Token::End => Ok(whole),
        _ => Err(parser.unexpected("an operator or the end")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    operators: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn here(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    /// Passes that keyword or sign, if it is next.
    fn eat(&mut self, wanted: &str) -> bool {
        let is_it = match self.peek() {
            Token::Word(word) => word.eq_ignore_ascii_case(wanted),
            Token::Sign(sign) => *sign == wanted,
            _ => false,
        };
        self.next += usize::from(is_it);
        is_it
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        match self.eat(wanted) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{wanted}`"))),
        }
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let meant = |word: &str| {
            names::nearest(KEYWORDS.into_iter().chain(["last"]), word)
                .filter(|it| !it.eq_ignore_ascii_case(word))
        };
        let cause = match self.peek() {
            Token::End => format!("the measure ends where {wanted} is due"),
            Token::Word(word) if word.eq_ignore_ascii_case("last") => {
                "a window follows a comma, as in count(orders, last 90d)".into()
            }
            Token::Word(word) => match meant(word) {
                Some(keyword) => format!("expected {wanted}; did you mean `{keyword}`?"),
                None => format!("expected {wanted}; a name with spaces goes in double quotes"),
            },
            _ => format!("expected {wanted}"),
        };
        Mistake::new(&self.here(), cause)
    }

    fn spend(&mut self) -> Parsed<()> {
        self.operators += 1;
        match self.operators <= MAX_OPERATORS {
            true => Ok(()),
            false => Err(Mistake::new(
                &self.tokens[self.next - 1].1,
                format_args!("a measure may have at most {MAX_OPERATORS} operators and brackets"),
            )),
        }
    }

    /// The expression that began at `start`, and has just ended.
    fn since(&self, start: usize, shape: Shape) -> Expression {
        let at = start..self.tokens[self.next - 1].1.end;
        Expression { shape, at }
    }

    /// Operands with any of the `signs` between them, grouped from the left.
    fn chain(
        &mut self,
        signs: &[&str],
        operand: fn(&mut Self) -> Parsed,
        join: fn(usize, Box<[Expression; 2]>) -> Shape,
    ) -> Parsed {
        let (start, mut left) = (self.here().start, operand(self)?);
        while let Some(sign) = signs.iter().position(|sign| self.eat(sign)) {
            self.spend()?;
            let shape = join(sign, Box::new([left, operand(self)?]));
            left = self.since(start, shape);
        }
        Ok(left)
    }

    fn either(&mut self) -> Parsed {
        self.chain(&["or"], Self::both, |_, parts| Shape::Or(parts))
    }

    fn both(&mut self) -> Parsed {
        self.chain(&["and"], Self::negation, |_, parts| Shape::And(parts))
    }

    fn negation(&mut self) -> Parsed {
        let start = self.here().start;
        if !self.eat("not") {
            return self.comparison();
        }
        self.spend()?;
        let shape = Shape::Not(Box::new(self.negation()?));
        Ok(self.since(start, shape))
    }

    fn comparison(&mut self) -> Parsed {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        let (start, left) = (self.here().start, self.sum()?);
        let signs = [
            ("=", Equal),
            ("==", Equal),
            ("!=", Unequal),
            ("<>", Unequal),
            ("<", Less),
            ("<=", AtMost),
            (">", Greater),
            (">=", AtLeast),
        ];
        if let Some((_, comparison)) = signs.into_iter().find(|sign| self.eat(sign.0)) {
            let shape = Shape::Compare(comparison, Box::new([left, self.sum()?]));
            return Ok(self.since(start, shape));
        }
        let (is, not) = (self.eat("is"), self.eat("not"));
        let shape = if is {
            self.expect("null")?;
            Shape::IsNull(Box::new(left))
        } else if self.eat("in") {
            Shape::In(Box::new(left), self.list()?)
        } else if self.eat("like") {
            let Token::Text(pattern) = self.peek().clone() else {
                return Err(self.unexpected("a pattern in single quotes"));
            };
            self.next += 1;
            Shape::Like(Box::new(left), pattern)
        } else if self.eat("between") {
            self.between(start, left)?
        } else if not {
            return Err(self.unexpected("`in`, `like` or `between`"));
        } else {
            return Ok(left);
        };
        let test = self.since(start, shape);
        Ok(if not {
            self.since(start, Shape::Not(Box::new(test)))
        } else {
            test
        })
    }

    fn list(&mut self) -> Parsed<Vec<Expression>> {
        self.expect("(")?;
        self.spend()?;
        let mut items = vec![self.value()?];
        while self.eat(",") {
            // Only categories and ids are looked up in one step.
            if items.len() > 4096 {
                return Err(Mistake::new(
                    &self.here(),
                    "a list may have at most 4,096 values",
                ));
            }
            items.push(self.value()?);
        }
        self.expect(")").map(|()| items)
    }

    fn between(&mut self, start: usize, value: Expression) -> Parsed<Shape> {
        // The value stands twice, so the tests inside it would double with each level.
        if self.tokens[..self.next - 1]
            .iter()
            .any(|(token, at)| at.start >= start && is_between(token))
        {
            return Err(Mistake::new(
                &value.at,
                "write this `between` as two comparisons",
            ));
        }
        let low = self.sum()?;
        self.expect("and")?;
        let high = self.sum()?;
        let side = |comparison, bound| {
            self.since(
                start,
                Shape::Compare(comparison, Box::new([value.clone(), bound])),
            )
        };
        Ok(Shape::And(Box::new([
            side(Comparison::AtLeast, low),
            side(Comparison::AtMost, high),
        ])))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&["+", "-"], Self::product, |sign, parts| {
            Shape::Arithmetic([Operator::Add, Operator::Subtract][sign], parts)
        })
    }

    fn product(&mut self) -> Parsed {
        self.chain(&["*", "/"], Self::value, |sign, parts| {
            Shape::Arithmetic([Operator::Multiply, Operator::Divide][sign], parts)
        })
    }

    fn value(&mut self) -> Parsed {
        let (token, at) = self.tokens[self.next].clone();
        let is_call = matches!(self.tokens.get(self.next + 1), Some((Token::Sign("("), _)));
        let shape = match token {
            Token::Word(word) if is_call => return self.call(&word),
            Token::Word(_) | Token::Quoted(_) => {
                let (name, mut vias) = (self.name()?, Vec::new());
                while self.eat("via") {
                    self.spend()?;
                    vias.push(self.name()?);
                }
                return Ok(self.since(at.start, Shape::Name(name, vias)));
            }
            Token::Sign("(") => {
                self.next += 1;
                self.spend()?;
                let inner = self.either()?;
                self.expect(")")?;
                return Ok(inner);
            }
            Token::Sign("-") => return self.negative(),
            Token::Number(number) => Shape::Number(number),
            Token::Span => Shape::Span(self.text[at.clone()].into()),
            Token::Text(text) => Shape::Text(text),
            Token::Sign("*") => {
                return Err(Mistake::new(
                    &at,
                    "expected a value; to count rows, name their table",
                ));
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.next += 1;
        Ok(Expression { shape, at })
    }

    fn negative(&mut self) -> Parsed {
        let at = self.here();
        self.next += 1;
        if let Token::Number(number) = *self.peek() {
            self.next += 1;
            return Ok(self.since(at.start, Shape::Number(-number)));
        }
        self.spend()?;
        let zero = Expression {
            shape: Shape::Number(0.0),
            at: at.clone(),
        };
        let shape = Shape::Arithmetic(Operator::Subtract, Box::new([zero, self.value()?]));
        Ok(self.since(at.start, shape))
    }

    fn name(&mut self) -> Parsed<Name> {
        let mut parts = Name::new();
        while parts.is_empty() || self.eat(".") {
            let (Token::Word(part) | Token::Quoted(part)) = self.peek() else {
                return Err(self.unexpected("a name"));
            };
            parts.push((part.clone(), self.here()));
            self.next += 1;
        }
        Ok(parts)
    }

    fn call(&mut self, word: &str) -> Parsed {
        let at = self.here();
        let Some(&(_, mut function)) = FUNCTIONS.iter().find(|it| word.eq_ignore_ascii_case(it.0))
        else {
            let advice = names::advice(&FUNCTIONS.map(|it| it.0)[..7], word, names::spelt);
            return Err(Mistake::new(
                &at,
                format_args!("there is no function {word}{advice}"),
            ));
        };
        self.next += 2;
        self.spend()?;
        let is_name_next = matches!(
            self.tokens.get(self.next + 1),
            Some((Token::Word(_) | Token::Quoted(_), _))
        );
        if function == Function::Count && is_name_next && self.eat("distinct") {
            function = Function::Distinct;
        }
        let value = self.either()?;
        let filter = self.eat("where").then(|| self.either()).transpose()?;
        let last = self.eat(",").then(|| self.window()).transpose()?;
        self.expect(")")?;
        Ok(self.since(
            at.start,
            Shape::Call(Box::new(Call {
                function,
                value,
                filter,
                last,
            })),
        ))
    }

    /// The span after `last`, which may be two words.
    fn window(&mut self) -> Parsed<(String, Range<usize>)> {
        self.expect("last")?;
        let mut at = self.here();
        while matches!(self.peek(), Token::Number(_) | Token::Span | Token::Word(_)) {
            if self.eat("where") {
                return Err(Mistake::new(
                    &self.tokens[self.next - 1].1,
                    "`where` comes before the comma",
                ));
            }
            at.end = self.here().end;
            self.next += 1;
        }
        Ok((self.text[at.clone()].into(), at))
    }
}

fn is_between(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.eq_ignore_ascii_case("between"))
}

impl Expression {
    /// Its names outside any call.
    pub(super) fn names(&self) -> Vec<(&Name, &[Name])> {
        match &self.shape {
            Shape::Name(name, vias) => vec![(name, vias)],
            Shape::Arithmetic(_, parts)
            | Shape::Compare(_, parts)
            | Shape::And(parts)
            | Shape::Or(parts) => parts.iter().flat_map(Self::names).collect(),
            Shape::In(it, _) | Shape::Like(it, _) | Shape::IsNull(it) | Shape::Not(it) => {
                it.names()
            }
            _ => Vec::new(),
        }
    }
}
