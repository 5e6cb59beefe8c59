//! The words and signs of a formula, in both spellings.

use std::ops::Range;

use crate::Comparison;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Word(String),
    /// `"order items"`: a name that is never a keyword.
    Quoted(String),
    /// `'credit'`: a value.
    Text(String),
    Number(String),
    Sign(Sign),
    Compare(Comparison),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sign {
    Open,
    Close,
    Comma,
    Dot,
    Semicolon,
    Hash,
    Plus,
    Minus,
    Times,
    Divides,
    Not,
    And,
    Or,
    Implies,
    Iff,
    Exists,
    Forall,
    True,
    False,
    Distinct,
}

/// Of two spellings that begin alike, the longer comes first.
const SIGNS: [(&str, Token); 25] = [
    ("<-> <=> ↔ ⇔", Token::Sign(Sign::Iff)),
    ("-> => → ⇒", Token::Sign(Sign::Implies)),
    ("!= <> ≠", Token::Compare(Comparison::Unequal)),
    ("<= ≤", Token::Compare(Comparison::AtMost)),
    (">= ≥", Token::Compare(Comparison::AtLeast)),
    ("== =", Token::Compare(Comparison::Equal)),
    ("<", Token::Compare(Comparison::Less)),
    (">", Token::Compare(Comparison::Greater)),
    ("(", Token::Sign(Sign::Open)),
    (")", Token::Sign(Sign::Close)),
    (",", Token::Sign(Sign::Comma)),
    (". :", Token::Sign(Sign::Dot)),
    (";", Token::Sign(Sign::Semicolon)),
    ("#", Token::Sign(Sign::Hash)),
    ("+", Token::Sign(Sign::Plus)),
    ("- −", Token::Sign(Sign::Minus)),
    ("* · ⋅ ×", Token::Sign(Sign::Times)),
    ("∣", Token::Sign(Sign::Divides)),
    ("! ~ ¬", Token::Sign(Sign::Not)),
    ("&& & /\\ ∧", Token::Sign(Sign::And)),
    ("|| | \\/ ∨", Token::Sign(Sign::Or)),
    ("∃", Token::Sign(Sign::Exists)),
    ("∀", Token::Sign(Sign::Forall)),
    ("⊤", Token::Sign(Sign::True)),
    ("⊥", Token::Sign(Sign::False)),
];

/// Words count in any letter case.
const KEYWORDS: [(&str, Sign); 8] = [
    ("not", Sign::Not),
    ("and", Sign::And),
    ("or", Sign::Or),
    ("exists", Sign::Exists),
    ("forall", Sign::Forall),
    ("true", Sign::True),
    ("false", Sign::False),
    ("distinct", Sign::Distinct),
];

fn keyword(word: &str) -> Option<Sign> {
    let found = KEYWORDS.iter().find(|(k, _)| k.eq_ignore_ascii_case(word));
    found.map(|&(_, sign)| sign)
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a name can be written without quotes.
pub(crate) fn is_plain(name: &str) -> bool {
    name.starts_with(starts_word) && name.chars().all(is_in_word) && keyword(name).is_none()
}

/// Tokens with the bytes that they span.
pub(super) type Tokens = Vec<(Token, Range<usize>)>;

/// The tokens, ending with [`Token::End`], or the offset and cause of an error.
pub(super) fn tokens(text: &str) -> Result<Tokens, (usize, String)> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    loop {
        let rest = text[at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        at = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            let end = text.trim_end().len();
            tokens.push((Token::End, end..end));
            return Ok(tokens);
        };
        let (token, len) = if first.is_ascii_digit() {
            let len = number_length(rest);
            (Token::Number(rest[..len].into()), len)
        } else if first == '"' || first == '\'' {
            unquote(rest, first).ok_or((at, "this quote is never closed".into()))?
        } else if starts_word(first) {
            let word = rest.split(|c| !is_in_word(c)).next().unwrap_or(rest);
            let sign = keyword(word).map(Token::Sign);
            (sign.unwrap_or_else(|| Token::Word(word.into())), word.len())
        } else {
            sign(rest).ok_or_else(|| (at, format!("{first:?} has no meaning here")))?
        };
        tokens.push((token, at..at + len));
        at += len;
    }
}

fn sign(rest: &str) -> Option<(Token, usize)> {
    SIGNS.iter().find_map(|(spellings, token)| {
        let found = spellings.split(' ').find(|sign| rest.starts_with(sign))?;
        Some((token.clone(), found.len()))
    })
}

fn number_length(rest: &str) -> usize {
    let digits = |from: usize| rest[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(0);
    for marks in [&["."][..], &["e-", "e+", "e", "E-", "E+", "E"]] {
        let mark = marks.iter().find(|mark| rest[len..].starts_with(**mark));
        if let Some(start) = mark.map(|mark| len + mark.len())
            && digits(start) > 0
        {
            len = start + digits(start);
        }
    }
    len
}

/// As in SQL, a doubled quote stands for itself.
fn unquote(rest: &str, quote: char) -> Option<(Token, usize)> {
    let (mut content, mut at) = (String::new(), 1);
    loop {
        let end = at + rest[at..].find(quote)?;
        content.push_str(&rest[at..end]);
        if !rest[end + 1..].starts_with(quote) {
            let token = if quote == '"' {
                Token::Quoted
            } else {
                Token::Text
            };
            return Some((token(content), end + 1));
        }
        content.push(quote);
        at = end + 2;
    }
}
