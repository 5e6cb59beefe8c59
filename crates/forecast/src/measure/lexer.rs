//! The words and signs of a measure.

use std::ops::Range;

use crate::error::Mistake;

/// The longer ones come first.
const SIGNS: [&str; 16] = [
    "<=", ">=", "<>", "!=", "==", "=", "<", ">", "+", "-", "*", "/", "(", ")", ",", ".",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// A name or a keyword.
    Word(String),
    /// A name in double quotes or backticks.
    Quoted(String),
    /// Text in single quotes.
    Text(String),
    Number(f64),
    /// A number with letters after it, such as `90d`.
    Span,
    Sign(&'static str),
    End,
}

/// The tokens with their bytes. The last is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>, Mistake> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let fail = |len: usize, cause: &str| Mistake::new(&(start..start + len), cause);
        let is_fraction = first == '.' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
        let (token, len) = match first {
            '\'' | '"' | '`' => {
                let (content, len) =
                    quoted(rest, first).ok_or_else(|| fail(1, "this quote is not closed"))?;
                (
                    if first == '\'' {
                        Token::Text(content)
                    } else {
                        Token::Quoted(content)
                    },
                    len,
                )
            }
            _ if first.is_ascii_digit() || is_fraction => {
                let len = numeral(rest);
                match rest[..len].parse::<f64>() {
                    Ok(number) if number.is_finite() => (Token::Number(number), len),
                    Ok(_) => return Err(fail(len, "this number is too large")),
                    Err(_) => (Token::Span, len),
                }
            }
            _ if is_in_word(first) => {
                let len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                (Token::Word(rest[..len].into()), len)
            }
            _ => match SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
                Some(sign) => (Token::Sign(sign), sign.len()),
                None if "&|!".contains(first) => return Err(fail(1, "write `and`, `or` or `not`")),
                None => {
                    return Err(fail(
                        first.len_utf8(),
                        "this sign has no meaning in a measure",
                    ));
                }
            },
        };
        tokens.push((token, start..start + len));
        rest = rest[len..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// Every word of a measure that may be a name.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let tokens = tokens(text).unwrap_or_default().into_iter();
    tokens.filter_map(|(token, _)| match token {
        Token::Word(word) | Token::Quoted(word) => Some(word),
        _ => None,
    })
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the number or span that `text` starts with.
fn numeral(text: &str) -> usize {
    let is_exponent = |at: usize, c: char| "+-".contains(c) && text[..at].ends_with(['e', 'E']);
    let mut letters = text.char_indices();
    let end = letters.find(|&(at, c)| !is_in_word(c) && c != '.' && !is_exponent(at, c));
    end.map_or(text.len(), |(at, _)| at)
}

/// What stands between the quotes, where two are one, and the length with them.
fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut content, mut at) = (String::new(), 1);
    loop {
        let end = at + text[at..].find(quote)?;
        content += &text[at..end];
        if !text[end + 1..].starts_with(quote) {
            return Some((content, end + 1));
        }
        content.push(quote);
        at = end + 2;
    }
}
