//! Whole numbers as functions of how many dice show each face, and their joint odds.
//!
//! A [`Source`] is a pool of like dice or a deal from a deck, with one variable for each of its
//! faces. A [`Circuit`] is a hash-consed graph of `gates` over those variables. To `solve` it, the
//! variables are revealed one at a time, in an order that `schedule` works out. Each value is put
//! into the circuit, which simplifies, and all the rolls that leave the same circuit go on as one.
//! So a state remembers just what the rest of the formula can still tell apart.

mod absorb;
mod gates;
mod join;
mod schedule;
mod solve;
mod source;
mod store;
mod substitution;

pub(crate) use gates::{Circuit, Wire};
pub(crate) use solve::solve;
pub(crate) use source::{Source, Supply, Ways};
