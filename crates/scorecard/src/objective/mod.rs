//! What a card is to get right: the losses, and the fit of weights under any of them.

mod amount;
mod kernels;
mod labels;
mod logistic;
mod loss;
mod matrix;
mod regression;
mod softmax;

pub(crate) use labels::Objective;
pub(crate) use matrix::{Few, Matrix, dot};
pub(crate) use regression::Regression;
pub(crate) use softmax::Softmax;
