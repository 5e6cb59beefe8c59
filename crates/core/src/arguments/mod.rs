//! The types that facts do not declare: which arguments join, and which hold things, categories and
//! quantities. No label has a say.

mod column;
mod domains;
mod roles;
#[cfg(test)]
mod tests;
mod typed;
