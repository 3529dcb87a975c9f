//! The seeded source of faces. A seed gives the same dice on every machine and in every version.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::Die;

#[derive(Clone, Debug)]
pub(crate) struct Generator(Xoshiro256PlusPlus);

impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// The stream for one block of trials, whichever thread runs it.
    pub(crate) fn for_block(seed: u64, index: u64) -> Self {
        // The seed is scrambled first, so that neighbouring seeds share no block.
        Self::new(Self::new(seed).next_u64() ^ index)
    }

    #[inline]
    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    pub(crate) fn face(&mut self, die: &Die) -> i64 {
        die.face(self.below(die.sides() as u64) as i64)
    }

    /// Lemire's unbiased multiply-and-shift. `rand`'s own ranges change between its versions.
    #[inline]
    fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.next_u64()) * u128::from(bound);
            let fraction = product as u64;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}
