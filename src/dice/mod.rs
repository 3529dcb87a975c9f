//! A dice term: how to roll it, and its distribution.

mod term;

pub(crate) use term::{Condition, Die, End, Explode, Keep, Relation, Reroll, Term};
