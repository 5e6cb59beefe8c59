//! A password that was typed in the wrong place may be repeated in a message.

use std::ffi::OsString;
use std::fmt::Display;

/// Each password in a URL or connection string among the arguments, with the `:` or `=` before it.
#[derive(Clone)]
pub(crate) struct Passwords(Vec<String>);

impl Passwords {
    pub(crate) fn of(args: &[OsString]) -> Self {
        let mut found = Vec::new();
        for argument in args.iter().map(|argument| argument.to_string_lossy()) {
            let user = (argument.split_once("://")).and_then(|(_, rest)| rest.rsplit_once('@'));
            found.extend(user.and_then(|(user, _)| Some(user[user.find(':')?..].to_owned())));
            let named = (argument.find("password=")).map(|at| &argument[at + "password".len()..]);
            found.extend(named.and_then(|rest| Some(rest.split(['&', ' ']).next()?.to_owned())));
        }
        found.retain(|password| password.len() > 1);
        Self(found)
    }

    /// The text with `***` for each.
    pub(crate) fn hide(&self, text: impl Display) -> String {
        let hide = |text: String, it: &String| text.replace(it, &format!("{}***", &it[..1]));
        self.0.iter().fold(text.to_string(), hide)
    }
}
