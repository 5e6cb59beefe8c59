//! What a directive does to the facts. Nothing is run, so one whose effect is unclear is an error.

use std::borrow::Cow;

use crate::limits;

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// An atom, number or string, without its quotes.
    Name(Cow<'a, str>),
    Variable(&'a str),
    /// A bracket, a comma or a run of symbols.
    Mark(&'a str),
}

use Token::{Mark, Name};

/// Goals whose first argument is a file, or a list of files, in SWI-Prolog, YAP, SICStus or XSB.
const LOADING: &[&str] = &[
    "autoload",
    "compile",
    "consult",
    "ensure_loaded",
    "include",
    "load_db",
    "load_dyn",
    "load_dync",
    "load_files",
    "qcompile",
    "reconsult",
    "reexport",
    "use_module",
];
/// Goals that add or remove facts in some other way.
const CHANGING: &[&str] = &[
    "assert",
    "asserta",
    "assertz",
    "db_attach",
    "read_all",
    "retract",
];
/// Goals that empty a relation, as files often do before they state it.
const CLEARING: &[&str] = &["abolish", "retractall"];
/// Goals that run their first argument.
const CALLING: &[&str] = &["call", "catch", "ignore", "initialization", "once", "time"];
/// Goals that only describe relations, which may have any name.
const DECLARING: &[&str] = &["mode", "modeb", "modeh", "module", "op", "table"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Effect {
    /// The files that it loads, as they are written.
    pub(super) files: Vec<String>,
    pub(super) clears: bool,
    /// 1 for `if`, and -1 for `endif`.
    pub(super) nesting: isize,
}

pub(super) const CONDITIONAL: &str =
    "this depends on a condition, and directives are not run; remove the condition";

impl Effect {
    pub(super) fn of(directive: &[Token<'_>]) -> Result<Self, String> {
        let mut effect = Self::default();
        match directive {
            [Name(name), ..] if name == "if" => effect.nesting = 1,
            [Name(name)] if name == "endif" => effect.nesting = -1,
            _ => effect.goal(directive, 0)?,
        }
        Ok(effect)
    }

    fn goal(&mut self, goal: &[Token<'_>], depth: usize) -> Result<(), String> {
        if depth > limits::NESTING {
            return Err(limits::passed(limits::NESTING, "levels of brackets"));
        }
        let known = self.files.len();
        let parts = split(goal, &[",", ";", "|", "->", "*->"]);
        if parts.len() > 1 {
            for part in &parts {
                self.goal(part, depth + 1)?;
            }
            let has_choice = parts.len() > split(goal, &[","]).len();
            return match has_choice && self.files.len() > known {
                true => Err(CONDITIONAL.into()),
                false => Ok(()),
            };
        }
        let is = |name: &str, kind: &[&str]| kind.contains(&name);
        match goal {
            [Mark("("), inner @ .., Mark(")")]
            | [Name(_), Mark(":"), inner @ ..]
            | [Mark("\\+"), inner @ ..] => self.goal(inner, depth + 1),
            [Mark("["), ..] => self.load(goal),
            [Name(name), rest @ ..] if is(name, CALLING) => self.goal(first(rest), depth + 1),
            [Name(name), Mark("/"), ..] if is(name, LOADING) => Ok(()),
            [Name(name), rest @ ..] if is(name, LOADING) => self.load(first(rest)),
            [Name(name), ..] if is(name, DECLARING) => Ok(()),
            _ => self.other(goal),
        }
    }

    /// Any goal may call what it is given, as `maplist(consult, Files)` does.
    fn other(&mut self, goal: &[Token<'_>]) -> Result<(), String> {
        for (at, token) in goal.iter().enumerate() {
            let Name(name) = token else { continue };
            if goal.get(at + 1) == Some(&Mark("/")) {
                continue;
            }
            self.clears |= CLEARING.contains(&&**name);
            if LOADING.contains(&&**name) || CHANGING.contains(&&**name) {
                return Err(format!(
                    "this directive changes the facts through {name}, and directives are not run; \
                     write the facts out, or load their file with :- [FILE]."
                ));
            }
        }
        Ok(())
    }

    fn load(&mut self, files: &[Token<'_>]) -> Result<(), String> {
        let files = match files {
            [Mark("["), list @ .., Mark("]")] => split(list, &[","]),
            one => vec![one],
        };
        for file in files {
            let file = match file {
                [Name(_), Mark(":"), file @ ..] | [Mark("-"), file @ ..] => file,
                file => file,
            };
            match file {
                [] => {}
                // A library has rules for a program to use, and no data.
                [Name(alias), Mark("("), ..] if alias == "library" => {}
                _ => self.files.push(path(file).ok_or(
                    "this directive loads a file whose name is not written out; give its path in \
                     single quotes",
                )?),
            }
        }
        Ok(())
    }
}

/// `'data/more.pl'` or `data/more`.
fn path(tokens: &[Token<'_>]) -> Option<String> {
    let piece = |token: &Token<'_>| match token {
        Name(name) => Some(name.to_string()),
        Mark(mark) if mark.chars().all(|c| "./-".contains(c)) => Some(mark.to_string()),
        _ => None,
    };
    tokens.iter().map(piece).collect()
}

/// The first argument, or the operand of a prefix operator.
fn first<'t, 'a>(arguments: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match arguments {
        [Mark("("), all @ .., Mark(")")] => split(all, &[","])[0],
        operand => operand,
    }
}

/// The pieces between those of the `marks` that are in no bracket.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>], marks: &[&str]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0isize;
    let is_cut = |token: &Token<'_>| {
        match token {
            Mark("(" | "[" | "{") => depth += 1,
            Mark(")" | "]" | "}") => depth -= 1,
            _ => {}
        }
        depth == 0 && matches!(token, Mark(mark) if marks.contains(mark))
    };
    tokens.split(is_cut).collect()
}
