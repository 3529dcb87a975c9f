//! Putting a value in the place of some of a circuit's variables.

use super::gates::{Circuit, Kind, Wire, bit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// A variable, which must be the least that is left, has this value.
    Reveal(u32, i32),
    /// Every variable of a group is 0.
    Exhaust(usize),
}

/// Remembers what has become of each gate, since many states share most of theirs.
pub(super) struct Substitution {
    change: Change,
    /// By gate, with the `stamp` of the change that it is for.
    results: Vec<(u32, Wire)>,
    stamp: u32,
    /// By gate: a sum without its first term, which is the same whatever value is revealed.
    tails: Vec<Option<Wire>>,
    /// The new inputs of the gates that are being rebuilt, innermost last.
    inputs: Vec<Wire>,
}

impl Substitution {
    pub(super) fn new() -> Self {
        let (results, tails, inputs) = Default::default();
        Self { change: Change::Exhaust(0), results, stamp: 1, tails, inputs }
    }

    pub(super) fn start(&mut self, change: Change) {
        self.stamp += u32::from(change != self.change);
        self.change = change;
    }

    #[inline]
    pub(super) fn apply(&mut self, circuit: &mut Circuit, wire: Wire) -> Wire {
        if wire.gate == 0 || !self.touches(circuit, wire.gate) {
            return wire;
        }
        let result = match self.results.get(wire.gate as usize) {
            Some(&(stamp, result)) if stamp == self.stamp => result,
            _ => self.rebuild(circuit, wire.gate),
        };
        circuit.plus(result, wire.offset.into())
    }

    #[inline]
    fn touches(&self, circuit: &Circuit, gate: u32) -> bool {
        match self.change {
            Change::Reveal(variable, _) => circuit.facts(gate).first == variable,
            Change::Exhaust(group) => circuit.facts(gate).groups & bit(group) != 0,
        }
    }

    fn rebuild(&mut self, circuit: &mut Circuit, gate: u32) -> Wire {
        let (kind, start) = (circuit.gates.kind(gate), self.inputs.len());
        let result = match (kind, self.change) {
            (Kind::Count(_), Change::Reveal(_, value)) => Wire::small(value),
            (Kind::Count(variable), Change::Exhaust(group)) => {
                if circuit.group_of(variable) == group { Wire::ZERO } else { Wire::of(gate) }
            }
            (Kind::Sum, _) => self.sum(circuit, gate),
            (Kind::Choice, _) => {
                let inputs: [_; 3] = std::array::from_fn(|at| circuit.gates.inputs(gate)[at]);
                match self.apply(circuit, inputs[0]) {
                    Wire::ZERO => self.apply(circuit, inputs[2]),
                    Wire::ONE => self.apply(circuit, inputs[1]),
                    condition => {
                        let [then, otherwise] = [1, 2].map(|at| self.apply(circuit, inputs[at]));
                        circuit.choice(condition, then, otherwise)
                    }
                }
            }
            _ => self.other(circuit, gate, kind),
        };
        self.inputs.truncate(start);
        *slot(&mut self.results, gate, (0, Wire::ZERO)) = (self.stamp, result);
        result
    }

    fn other(&mut self, circuit: &mut Circuit, gate: u32, kind: Kind) -> Wire {
        // One input may settle it, as a false one does an `and`, and spare the rebuilding of the rest.
        let decisive = match (kind, circuit.bounds(Wire::of(gate))) {
            (Kind::Lowest, (bound, _)) | (Kind::Highest, (_, bound)) => Some(bound),
            _ => None,
        };
        let start = self.inputs.len();
        for place in circuit.gates.places(gate) {
            let input = self.apply(circuit, circuit.gates.input(place));
            if decisive.is_some() && input.constant() == decisive {
                return input;
            }
            self.inputs.push(input);
        }
        circuit.build(kind, &self.inputs[start..])
    }

    fn sum(&mut self, circuit: &mut Circuit, gate: u32) -> Wire {
        let (places, start) = (circuit.gates.places(gate), self.inputs.len());
        let first = circuit.gates.input(places.start);
        if let Change::Reveal(_, value) = self.change
            && let Some(tail) = self.tail(circuit, gate)
        {
            return circuit.plus(tail, i64::from(value) * i64::from(first.offset));
        }
        circuit.effort += 8 * places.len() as u64;
        for place in places {
            let term = circuit.gates.input(place);
            let new = self.apply(circuit, Wire::of(term.gate));
            self.inputs.extend([new, Wire::small(term.offset)]);
        }
        circuit.sum(self.inputs[start..].chunks_exact(2).map(|it| (it[0], it[1].offset.into())))
    }

    /// The rest of a sum, if the revealed variable is its first term and is in no other.
    fn tail(&mut self, circuit: &mut Circuit, gate: u32) -> Option<Wire> {
        let (first, rest) = circuit.gates.inputs(gate).split_first()?;
        circuit.counted(first.gate)?;
        if let Some(&Some(tail)) = self.tails.get(gate as usize) {
            return Some(tail);
        }
        if rest.iter().any(|term| self.touches(circuit, term.gate)) {
            return None;
        }
        let start = self.inputs.len();
        self.inputs.extend(rest);
        let tail =
            circuit.sum(self.inputs.drain(start..).map(|it| (Wire::of(it.gate), it.offset.into())));
        Some(*slot(&mut self.tails, gate, None).insert(tail))
    }
}

/// A gate's place in a table, which grows to have one.
#[inline]
fn slot<T: Clone>(table: &mut Vec<T>, gate: u32, blank: T) -> &mut T {
    if table.len() <= gate as usize {
        table.resize(gate as usize + 64, blank);
    }
    &mut table[gate as usize]
}
