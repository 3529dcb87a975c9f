//! The seeded source of faces. A seed gives the same dice on every machine and in every version.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::Die;

/// Dice whose sides differ by a multiple of this count as one kind. No two common dice do.
const KINDS: usize = 29;

#[derive(Debug)]
pub(crate) struct Generator(Xoshiro256PlusPlus, Option<Box<SharedRolls>>);

/// A simulation saves its dice often, so `clone_from` allocates nothing.
impl Clone for Generator {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0 = source.0.clone();
        if self.1.is_some() || source.1.is_some() {
            self.copy_shared(source);
        }
    }
}

/// Common random numbers: a trial's third roll of d20s has one stream, whatever else was rolled.
#[derive(Clone, Debug)]
struct SharedRolls {
    key: u64,
    /// How many of each kind there have been.
    rolls: [u32; KINDS],
}

impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed), None)
    }

    /// For one trial, whose dice are shared with the same trial of other questions.
    pub(crate) fn for_trial(seed: u64, trial: u64) -> Self {
        let mut stream = Self::for_block(seed, trial).0;
        let shared = SharedRolls { key: stream.next_u64(), rolls: [0; KINDS] };
        Self(stream, Some(Box::new(shared)))
    }

    /// Says that the next faces are of a new roll of such dice.
    #[inline]
    pub(crate) fn begin_roll(&mut self, die: &Die) {
        if self.1.is_some() {
            self.seek(die.sides() as usize);
        }
    }

    #[inline(never)]
    fn copy_shared(&mut self, source: &Self) {
        self.1.clone_from(&source.1);
    }

    /// One roll of plain dice.
    #[inline(always)]
    pub(crate) fn total(&mut self, count: u16, sides: u32) -> i64 {
        if self.1.is_some() {
            self.seek(sides as usize);
        }
        let mut total = u64::from(count);
        for _ in 0..count {
            total += self.below(sides.into());
        }
        total as i64
    }

    /// Moves to the stream for the next roll of such dice.
    #[inline(never)]
    fn seek(&mut self, sides: usize) {
        if let Some(shared) = &mut self.1 {
            let kind = sides % KINDS;
            shared.rolls[kind] = shared.rolls[kind].wrapping_add(1);
            let roll = u64::from(shared.rolls[kind]) << 8 | kind as u64;
            self.0 = Xoshiro256PlusPlus::seed_from_u64(shared.key ^ roll);
        }
    }

    /// From 0 to 1. It is high where a die would have been.
    #[inline]
    pub(crate) fn fraction(&mut self) -> f64 {
        self.next_u64() as f64 / u64::MAX as f64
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
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.next_u64()) * u128::from(bound);
            let fraction = product as u64;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}
