//! The clauses of one file: facts, rules and directives.

use std::borrow::Cow;

use relsep_core::Mode;

use super::directive::{CONDITIONAL, Effect, Token};
use super::modes;
use super::parser::{Fault, Parser};
use super::rule::Stated;
use crate::limits;

/// A line, and the name of a file that it loads.
pub(super) type Load = (usize, String);

/// `name(args)`. Each argument is one constant, whatever its structure.
#[derive(Debug, Default)]
pub(super) struct Fact<'a> {
    pub(super) line: usize,
    /// For `pos(t(a))` and `neg(t(a))`, which of them; the rest is then that of `t(a)`.
    pub(super) label: Option<bool>,
    pub(super) name: Cow<'a, str>,
    pub(super) args: Vec<Cow<'a, str>>,
}

/// What a file has besides its facts.
#[derive(Default)]
pub(super) struct Rest {
    pub(super) loads: Vec<Load>,
    pub(super) rules: Vec<Stated>,
    pub(super) modes: Vec<Mode>,
}

pub(super) struct Clauses<'a> {
    parser: Parser<'a>,
    /// The label that each fact is, in Aleph's files and sections of examples.
    label: Option<bool>,
    /// The `:- if` directives that are open.
    conditions: isize,
    has_facts: bool,
    pub(super) rest: Rest,
}

impl<'a> Clauses<'a> {
    pub(super) fn new(text: &'a str, label: Option<bool>) -> Self {
        Self {
            parser: Parser::new(text),
            label,
            conditions: 0,
            has_facts: false,
            rest: Rest::default(),
        }
    }

    /// Reads the next fact into `fact`, if there is one.
    pub(super) fn next(&mut self, fact: &mut Fact<'a>) -> Result<bool, Fault> {
        loop {
            self.parser.skip_space()?;
            if self.parser.eat(":-") || self.parser.eat("?-") {
                self.directive()?;
                continue;
            } else if matches!(self.parser.rest(), "" | "\u{1a}") {
                return Ok(false);
            } else if self.conditions > 0 {
                return self.parser.fail(CONDITIONAL.into());
            }
            (self.has_facts, fact.line) = (true, self.parser.line());
            fact.args.clear();
            let start = self.parser.clone();
            let parsed = self.parser.fact(fact);
            if parsed.is_ok() && self.parser.eat(".") {
                fact.label = fact.label.or(self.label);
                let cause = match self.parser.at - start.at {
                    _ if fact.label.is_some() && fact.args.is_empty() => {
                        "an example needs at least one argument".into()
                    }
                    0..=limits::RECORD_BYTES => return Ok(true),
                    _ => limits::larger("the fact", limits::RECORD_BYTES as u64),
                };
                return Err((fact.line, cause));
            }
            self.parser = start;
            match self.parser.rule() {
                Some(_) if self.label.is_some() => {
                    return Err((fact.line, "an example must be a ground fact".into()));
                }
                Some(rule) => self.rest.rules.push(rule),
                None => {
                    parsed?;
                    return Err((fact.line, "the fact does not end with a full stop".into()));
                }
            }
        }
    }

    fn directive(&mut self) -> Result<(), Fault> {
        let (line, tokens) = (self.parser.line(), self.parser.tokens()?);
        let effect = Effect::of(&tokens).map_err(|cause| (line, cause))?;
        if self.conditions > 0 && !effect.files.is_empty() {
            return Err((line, CONDITIONAL.into()));
        } else if effect.clears && (self.has_facts || !self.rest.loads.is_empty()) {
            let cause = "this directive removes facts, and directives are not run; leave those \
                         facts out instead";
            return Err((line, cause.into()));
        }
        if let [Token::Name(section)] = &tokens[..] {
            self.label = match &**section {
                "begin_in_pos" => Some(true),
                "begin_in_neg" => Some(false),
                "end_in_pos" | "end_in_neg" => None,
                _ => self.label,
            };
        }
        self.conditions = (self.conditions + effect.nesting).max(0);
        self.rest.modes.extend(modes::of_directive(&tokens));
        let files = effect.files.into_iter();
        self.rest.loads.extend(files.map(|file| (line, file)));
        Ok(())
    }
}

impl<'a> Parser<'a> {
    fn fact(&mut self, fact: &mut Fact<'a>) -> Result<(), Fault> {
        fact.name = self.name()?;
        fact.label = None;
        if !self.eat("(") {
            return Ok(());
        }
        if let "pos" | "neg" = &*fact.name {
            let start = self.clone();
            if let Ok(name) = self.name()
                && self.eat("(")
            {
                self.arguments(&mut fact.args)?;
                if self.eat(")") {
                    fact.label = Some(fact.name == "pos");
                    fact.name = name;
                    return Ok(());
                }
            }
            fact.args.clear();
            *self = start;
        }
        self.arguments(&mut fact.args)
    }
}
