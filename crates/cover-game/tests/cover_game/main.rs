//! The games against their definitions, the brute-force cases and the paper's families.

mod cases;
mod evidence;
mod families;
mod literal;
mod properties;
mod support;
mod width;
