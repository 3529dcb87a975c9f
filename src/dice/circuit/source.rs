//! Where a circuit's variables come from.

use std::rc::Rc;

use dashu_int::UBig;

use super::{Circuit, Wire};
use crate::dice::Weight;

/// Some like dice, or one deal from a deck.
#[derive(Clone)]
pub(crate) struct Source {
    /// How many dice or cards. It may depend on earlier sources.
    pub size: Wire,
    /// For each face, its place in the order that is shared with other sources.
    pub ranks: Vec<i64>,
    pub supply: Supply,
}

#[derive(Clone)]
pub(crate) enum Supply {
    Dice(Rc<Ways>),
    /// How many there are of each card, which may depend on earlier sources, and their sum.
    Deck(Vec<Wire>, i64),
}

/// The ways in which a die shows each face.
pub(crate) struct Ways {
    pub each: Vec<UBig>,
    /// More than their sum, if explosions were cut off.
    pub total: UBig,
}

impl Source {
    /// The most dice or cards, given its place among a circuit's sources.
    pub(super) fn most(&self, circuit: &Circuit, at: usize) -> i64 {
        self.size.constant().unwrap_or(circuit.groups[at].most)
    }
}

impl Ways {
    /// In lowest terms, so that like dice have equal ways.
    pub(crate) fn new(mut each: Vec<UBig>, total: UBig) -> Self {
        each.push(total);
        UBig::normalize(&mut each);
        Self { total: each.pop().unwrap_or_default(), each }
    }
}
