//! The parser, printer and evaluator against each other and against the definitions.

mod evaluate;
mod random;
mod syntax;
