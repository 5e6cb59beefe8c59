//! The hints in Aleph's modes and Popper's bias. What is not understood is no hint, and no error.

use relsep_core::Mode;

use super::directive::Token::{self, Mark, Name};
use super::directive::split;
use super::parser::Parser;

/// `name(arguments)`.
fn call<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t str, Vec<&'t [Token<'a>]>)> {
    match tokens {
        [Name(name), Mark("("), all @ .., Mark(")")] => Some((name, split(all, &[","]))),
        _ => None,
    }
}

fn in_body(name: &str, arity: &str) -> Option<Mode> {
    let mut mode = Mode::new(name, arity.parse().ok()?);
    mode.in_body = true;
    Some(mode)
}

/// `modeb(*, load(+car, #shape))`, `modeh(1, east(+train))` or `determination(east/1, load/2)`.
pub(super) fn of_directive(tokens: &[Token<'_>]) -> Option<Mode> {
    let (kind, arguments) = call(tokens)?;
    match (kind, &arguments[..]) {
        ("determination", [_, [Name(name), Mark("/"), Name(arity)]]) => in_body(name, arity),
        ("mode" | "modeb" | "modeh", [_, declared]) => {
            let (name, arguments) = call(declared)?;
            let mut mode = Mode::new(name, arguments.len());
            mode.in_body = kind == "modeb";
            for (position, argument) in arguments.into_iter().enumerate() {
                match argument {
                    [Mark("+" | "-"), Name(name)] => mode.types.push(name.to_string()),
                    [Mark("#"), Name(name)] => {
                        mode.types.push(name.to_string());
                        mode.constants.push(position);
                    }
                    [Name(_)] => mode.constants.push(position),
                    _ => {}
                }
            }
            if mode.types.len() < mode.arity {
                mode.types.clear();
            }
            Some(mode)
        }
        _ => None,
    }
}

/// `body_pred(load, 2).` and `type(load, (car, shape)).` The rest is answer set programming.
pub(super) fn of_bias(text: &str) -> Vec<Mode> {
    let (mut parser, mut modes, mut is_listed) = (Parser::new(text), Vec::new(), true);
    while let Ok(tokens) = parser.tokens() {
        let mode = call(&tokens).and_then(|(kind, arguments)| match (kind, &arguments[..]) {
            ("body_pred", [[Name(name)], [Name(arity)]]) => in_body(name, arity),
            ("type", [[Name(name)], [Mark("("), types @ .., Mark(")")]]) => {
                let types = split(types, &[","]).into_iter().filter(|it| !it.is_empty());
                let types = types.map(|tokens| match tokens {
                    [Name(name)] => Some(name.to_string()),
                    _ => None,
                });
                let types: Vec<String> = types.collect::<Option<_>>()?;
                let mut mode = Mode::new(&**name, types.len());
                mode.types = types;
                Some(mode)
            }
            _ => None,
        });
        is_listed &= mode.is_some() || tokens.first() != Some(&Name("body_pred".into()));
        modes.extend(mode);
    }
    // Where a rule adds to the list, or some of the file was not read, any relation may be in it.
    if !is_listed || !parser.rest().is_empty() {
        modes.retain(|mode| !mode.in_body);
    }
    modes
}
