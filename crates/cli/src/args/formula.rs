//! A formula as an argument.

use std::io;

use anyhow::{Context as _, Result};
use relsep::logic::Formula;

pub(crate) const HELP: &str =
    "A formula such as '#(y).E(x,y) >= 3', or - to read it from standard input";

pub(crate) fn read(argument: &str) -> Result<Formula> {
    let text = match argument {
        "-" => io::read_to_string(io::stdin()).context("cannot read the formula")?,
        text => text.into(),
    };
    text.parse().context("cannot read the formula")
}
