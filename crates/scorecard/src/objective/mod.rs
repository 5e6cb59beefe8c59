//! What a card is to get right: the losses, and the fit of weights under any of them.

mod amount;
mod kernels;
mod labels;
mod logistic;
mod loss;
mod matrix;
mod regression;

pub(crate) use labels::Objective;
pub(crate) use matrix::{Matrix, dot};
pub(crate) use regression::{Regression, offsets};
