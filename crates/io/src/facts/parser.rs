//! The names and ground terms of Prolog.

use std::borrow::Cow;

use super::directive::Token;
use crate::error::quoted;
use crate::limits;

/// A line and what is wrong on it.
pub(super) type Fault = (usize, String);

#[derive(Clone)]
pub(super) struct Parser<'a> {
    text: &'a str,
    pub(super) at: usize,
    /// A position, and the line that it is on.
    counted: (usize, usize),
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn is_symbol(c: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(c)
}

/// Whether `f(NAME)` would be the spelling of a term with more arguments.
fn reads_as_several(name: &str) -> bool {
    let mut later = name.split([',', '|', ';']).skip(1);
    later.any(|piece| !piece.starts_with(' '))
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            counted: (0, 1),
        }
    }

    /// The terms up to the closing bracket.
    pub(super) fn arguments(&mut self, args: &mut Vec<Cow<'a, str>>) -> Result<(), Fault> {
        loop {
            if args.len() == limits::ARITY {
                return self.fail(limits::passed(limits::ARITY, "arguments"));
            }
            let is_whole =
                |first: u8, next| !first.is_ascii_uppercase() && matches!(next, b',' | b')');
            args.push(match self.plain(is_whole) {
                Some(word) => word.into(),
                None => self.term(0)?,
            });
            if self.eat(")") {
                return Ok(());
            } else if !self.eat(",") {
                return self.expected("a comma or a closing bracket");
            }
        }
    }

    /// A short cut for the usual ASCII word, if its first byte and the one after it are as wanted.
    #[inline]
    fn plain(&mut self, is_wanted: impl Fn(u8, u8) -> bool) -> Option<&'a str> {
        let (rest, bytes) = (self.rest(), self.rest().as_bytes());
        let len = bytes
            .iter()
            .position(|&b| !b.is_ascii_alphanumeric() && b != b'_')?;
        let is_plain = bytes[0].is_ascii_alphanumeric() && is_wanted(bytes[0], bytes[len]);
        self.at += if is_plain { len } else { 0 };
        is_plain.then(|| &rest[..len])
    }

    /// A ground term, spelled without spaces, comments or needless quotes.
    pub(super) fn term(&mut self, depth: usize) -> Result<Cow<'a, str>, Fault> {
        if depth > limits::NESTING {
            return self.fail(limits::passed(limits::NESTING, "levels of brackets"));
        }
        let mut term = Cow::Borrowed("");
        let mut after_operand = false;
        loop {
            self.skip_space()?;
            let piece = match self.rest().chars().next() {
                Some(open @ ('(' | '[' | '{')) => self.bracketed(open, depth)?.into(),
                Some('.') if self.ends_clause() => break,
                Some(c) if is_symbol(c) => self.run(is_symbol).into(),
                Some(c) if !after_operand && (is_word(c) || c == '\'' || c == '"') => {
                    self.constant(depth)?
                }
                _ => break,
            };
            after_operand = !piece.ends_with(is_symbol) || !piece.starts_with(is_symbol);
            match term.is_empty() {
                true => term = piece,
                false => term.to_mut().push_str(&piece),
            }
        }
        match term.is_empty() {
            true => self.expected("a constant"),
            false => Ok(term),
        }
    }

    pub(super) fn bracketed(&mut self, open: char, depth: usize) -> Result<String, Fault> {
        let close = match open {
            '(' => ")",
            '[' => "]",
            _ => "}",
        };
        self.at += 1;
        let mut term = String::from(open);
        self.skip_space()?;
        while !self.eat(close) {
            if term.len() > 1 {
                match [",", "|", ";"].into_iter().find(|mark| self.eat(mark)) {
                    Some(mark) => term.push_str(mark),
                    None => return self.expected("a comma or a closing bracket"),
                }
            }
            term.push_str(&self.term(depth + 1)?);
        }
        Ok(term + close)
    }

    /// An atom, number or string. It keeps its quotes where it would be something else without.
    pub(super) fn constant(&mut self, depth: usize) -> Result<Cow<'a, str>, Fault> {
        let start = self.at;
        if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            self.run(is_word);
            while let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
                self.at += 1;
                self.run(is_word);
            }
            return Ok(self.text[start..self.at].into());
        }
        let name = self.name()?;
        let is_plain = || match depth {
            0 | 1 => {
                !name.is_empty()
                    && name.parse::<f64>().map_or(true, |n| !n.is_finite())
                    && !name.ends_with([')', ']'])
                    && (depth == 0 || !reads_as_several(&name))
            }
            _ => name.starts_with(char::is_lowercase) && name.chars().all(is_word),
        };
        Ok(match self.text.as_bytes()[start] {
            b'\'' | b'"' if !is_plain() => format!("'{name}'").into(),
            _ => name,
        })
    }

    pub(super) fn name(&mut self) -> Result<Cow<'a, str>, Fault> {
        self.skip_space()?;
        if let Some(name) = self.plain(|first, next| first.is_ascii_lowercase() && next == b'(') {
            return Ok(name.into());
        }
        match self.rest().chars().next() {
            Some(quote @ ('\'' | '"')) => self.quoted(quote).map(Cow::Owned),
            Some(c) if c.is_uppercase() || c == '_' => {
                let variable = quoted(self.run(is_word));
                self.fail(format!(
                    "{variable} is a variable, and facts must be ground; a name that \
                     starts with a capital needs single quotes"
                ))
            }
            Some(c) if c.is_alphabetic() => Ok(self.run(is_word).into()),
            _ => self.expected("a fact such as edge(a,b)"),
        }
    }

    fn quoted(&mut self, quote: char) -> Result<String, Fault> {
        let mut name = String::new();
        let mut chars = self.rest().char_indices().skip(1).peekable();
        while let Some((at, c)) = chars.next() {
            match c {
                '\n' => break,
                '\\' => match chars.next().map(|(_, escaped)| escaped) {
                    Some('n') => name.push('\n'),
                    Some('t') => name.push('\t'),
                    Some(same @ ('\\' | '\'' | '"' | '`')) => name.push(same),
                    Some('\n') | None => {}
                    Some(other) => name.extend(['\\', other]),
                },
                _ if c != quote || chars.next_if(|&(_, next)| next == quote).is_some() => {
                    name.push(c)
                }
                _ => {
                    self.at += at + 1;
                    return Ok(name);
                }
            }
        }
        self.fail("a quote is opened and never closed".into())
    }

    /// The rest of the clause.
    pub(super) fn tokens(&mut self) -> Result<Vec<Token<'a>>, Fault> {
        let (start, mut tokens) = (self.at, Vec::new());
        while self.at - start <= limits::RECORD_BYTES {
            self.skip_space()?;
            let rest = self.rest();
            tokens.push(match rest.chars().next() {
                None => return self.fail("the clause does not end with a full stop".into()),
                Some(quote @ ('\'' | '"')) => Token::Name(self.quoted(quote)?.into()),
                Some('.') if self.ends_clause() => {
                    self.at += 1;
                    return Ok(tokens);
                }
                Some(c) if is_symbol(c) => Token::Mark(self.run(is_symbol)),
                Some(c) if is_word(c) => match self.run(is_word) {
                    word if c.is_uppercase() || c == '_' => Token::Variable(word),
                    word => Token::Name(word.into()),
                },
                Some(c) => {
                    self.at += c.len_utf8();
                    Token::Mark(&rest[..c.len_utf8()])
                }
            });
        }
        self.fail(limits::larger("the clause", limits::RECORD_BYTES as u64))
    }

    fn ends_clause(&self) -> bool {
        self.rest()[1..]
            .chars()
            .next()
            .is_none_or(|c| c.is_whitespace() || c == '%')
    }

    #[inline]
    pub(super) fn skip_space(&mut self) -> Result<(), Fault> {
        match self.text.as_bytes().get(self.at) {
            Some(next) if next.is_ascii_graphic() && !matches!(next, b'%' | b'/') => Ok(()),
            _ => self.skip_layout(),
        }
    }

    /// White space and comments.
    fn skip_layout(&mut self) -> Result<(), Fault> {
        loop {
            self.run(char::is_whitespace);
            if self.rest().starts_with('%') {
                self.run(|c| c != '\n' && c != '\r');
            } else if let Some(comment) = self.rest().strip_prefix("/*") {
                match comment.find("*/") {
                    Some(end) => self.at += end + 4,
                    None => return self.fail("a comment is opened and never closed".into()),
                }
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn run(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let run = &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        self.at += run.len();
        run
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, mark: &str) -> bool {
        let found = self.skip_space().is_ok() && self.rest().starts_with(mark);
        self.at += if found { mark.len() } else { 0 };
        found
    }

    pub(super) fn line(&mut self) -> usize {
        let (from, line) = self.counted;
        let breaks = self.text[from..self.at]
            .bytes()
            .filter(|&byte| byte == b'\n');
        self.counted = (self.at, line + breaks.count());
        self.counted.1
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Result<T, Fault> {
        self.fail(match self.rest().lines().next() {
            Some(found) => format!("expected {what}, but found {}", quoted(found)),
            None => format!("expected {what}, but the file ends"),
        })
    }

    pub(super) fn fail<T>(&mut self, cause: String) -> Result<T, Fault> {
        Err((self.line(), cause))
    }
}
