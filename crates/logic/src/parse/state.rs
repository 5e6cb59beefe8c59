//! The place of the parser among the tokens, and what it has read.

use super::lexer::{Sign, Token, Tokens};
use crate::{Formula, Predicates, Term};

/// A result, or the offset and cause of an error.
pub(super) type Parsed<T> = Result<T, (usize, String)>;

/// The operators, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Operand,
}

/// What has been read, before its place shows whether it is a formula or a term.
pub(super) enum Read {
    Formula(Formula),
    Term(Term),
    /// `table.column(x)`: an attribute, or a unary relation with a dot in its name.
    Dotted([String; 3]),
}

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Tokens,
    pub(super) next: usize,
    pub(super) depth: usize,
    /// The offset of each mention of a variable.
    pub(super) mentions: Vec<usize>,
    pub(super) predicates: &'a Predicates,
}

impl Parser<'_> {
    pub(super) fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    pub(super) fn offset(&self) -> usize {
        self.tokens[self.next].1.start
    }

    pub(super) fn eat(&mut self, sign: Sign) -> bool {
        let found = *self.peek() == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, sign: Sign, what: &str) -> Parsed<()> {
        let found = self.eat(sign).then_some(());
        found.ok_or_else(|| self.expected(what))
    }

    pub(super) fn expected(&self, what: &str) -> (usize, String) {
        let found = match &self.tokens[self.next] {
            (Token::End, _) => "the end".into(),
            (_, span) => self.text[span.clone()].chars().take(40).collect::<String>(),
        };
        (self.offset(), format!("expected {what}, found {found}"))
    }
}
