//! What `cargo xtask bench` shares with `workloads`, the optimised program that it builds and runs.

pub mod record;
pub mod shop;
