//! Where a circuit keeps its gates. Solving is mostly looking gates up, so all their inputs lie in
//! one array, and the table that finds them holds only numbers.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::gates::{Facts, Kind, Wire};

struct Gate {
    kind: Kind,
    inputs: Range<u32>,
    facts: Facts,
}

pub(super) struct Store {
    gates: Vec<Gate>,
    inputs: Vec<Wire>,
    /// Open addressing, at most half full: a hash and a gate, which is 0 where there is none.
    table: Vec<(u32, u32)>,
}

/// The hash of a gate that was not found.
pub(super) struct Absent(u32);

impl Store {
    /// With gate 0.
    pub(super) fn new(facts: Facts) -> Self {
        let gates = vec![Gate { kind: Kind::Zero, inputs: 0..0, facts }];
        Self { gates, inputs: Vec::new(), table: vec![(0, 0); 64] }
    }

    pub(super) fn len(&self) -> usize {
        self.gates.len()
    }

    #[inline]
    pub(super) fn kind(&self, gate: u32) -> Kind {
        self.gates[gate as usize].kind
    }

    #[inline]
    pub(super) fn facts(&self, gate: u32) -> &Facts {
        &self.gates[gate as usize].facts
    }

    /// Where a gate's inputs are, for reading them while the store grows.
    #[inline]
    pub(super) fn places(&self, gate: u32) -> Range<usize> {
        let Range { start, end } = self.gates[gate as usize].inputs;
        start as usize..end as usize
    }

    #[inline]
    pub(super) fn input(&self, place: usize) -> Wire {
        self.inputs[place]
    }

    #[inline]
    pub(super) fn inputs(&self, gate: u32) -> &[Wire] {
        &self.inputs[self.places(gate)]
    }

    #[inline]
    pub(super) fn find(&self, kind: Kind, inputs: &[Wire]) -> Result<u32, Absent> {
        let (hash, mask) = (FxBuildHasher.hash_one((kind, inputs)) as u32, self.table.len() - 1);
        let mut at = hash as usize;
        loop {
            match self.table[at & mask] {
                (_, 0) => return Err(Absent(hash)),
                (had, gate)
                    if had == hash && self.kind(gate) == kind && self.inputs(gate) == inputs =>
                {
                    return Ok(gate);
                }
                _ => at += 1,
            }
        }
    }

    /// A gate that is never looked for.
    #[inline]
    pub(super) fn push(&mut self, kind: Kind, inputs: &[Wire], facts: Facts) -> u32 {
        let start = self.inputs.len() as u32;
        self.inputs.extend_from_slice(inputs);
        self.gates.push(Gate { kind, inputs: start..self.inputs.len() as u32, facts });
        self.gates.len() as u32 - 1
    }

    pub(super) fn insert(&mut self, at: Absent, kind: Kind, inputs: &[Wire], facts: Facts) -> u32 {
        let gate = self.push(kind, inputs, facts);
        if 2 * self.gates.len() > self.table.len() {
            let larger = vec![(0, 0); (3 * self.gates.len()).next_power_of_two()];
            let entries = std::mem::replace(&mut self.table, larger);
            entries.into_iter().filter(|it| it.1 != 0).for_each(|entry| self.enter(entry));
        }
        self.enter((at.0, gate));
        gate
    }

    #[inline]
    fn enter(&mut self, entry: (u32, u32)) {
        let (mut at, mask) = (entry.0 as usize, self.table.len() - 1);
        while self.table[at & mask].1 != 0 {
            at += 1;
        }
        self.table[at & mask] = entry;
    }
}
