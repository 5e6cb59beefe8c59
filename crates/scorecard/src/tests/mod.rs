//! Tests of whole searches and fits, on synthetic databases.

mod contract;
mod honesty;
mod meaning;
mod planted;
mod rules;
mod synthetic;
