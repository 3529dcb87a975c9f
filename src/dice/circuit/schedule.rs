//! Which variables a circuit needs, and in what order they are revealed.
//!
//! Faces that stand alike in every sum are one variable: a count of successes needs two, whatever
//! the dice. Dice whose remaining faces are alike then go on as one pool, so twelve `3d6` are one
//! pool from the start, and a d12 that shows neither 12 nor 11 joins the d10s. The variables thus form
//! a forest, each handing the dice that did not show it to the next. A *chain* is a stretch of it
//! that dice enter only at the top.

use std::cmp::Reverse;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::gates::{Circuit, Group, Kind, Wire, bit};
use super::{Source, Supply};
use crate::FxIndexMap;

/// Each sum that a variable is in, with its coefficient.
type Column = Vec<(u32, i32)>;

/// The best order depends on the formula, so `solve` tries each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// All sources together, face by face.
    Descending,
    Ascending,
    BySource,
}

/// Some faces that the circuit cannot tell apart.
pub(super) struct Class {
    pub chain: usize,
    pub next: Option<usize>,
    /// The ways of rolling it, or none if it is a card.
    pub ways: UBig,
    /// The ways of rolling it or any class after it.
    pub onward: UBig,
    /// How many such cards there are.
    pub stock: Wire,
    /// The gate of the one variable that stands for them all.
    pub gate: u32,
    /// Its place among the faces, which is that of its last. Faces that nothing reads come last.
    rank: i64,
    source: usize,
}

pub(super) struct Chain {
    pub top: usize,
    /// The dice that start here.
    pub size: Wire,
    /// The most that start here, and the most that can come here at all.
    pub starting: i64,
    pub most: i64,
    /// How many cards, if it is a deal.
    pub deck: Option<i64>,
    /// The bits of this chain and of those that it flows into.
    pub reach: u64,
}

pub(super) struct Forest {
    pub classes: Vec<Class>,
    /// A chain comes after those that it flows into, or whose dice decide its size.
    pub chains: Vec<Chain>,
    /// The sources that the outputs depend on.
    pub sources: Vec<usize>,
    /// By gate.
    is_needed: Vec<bool>,
    /// By source: how many others must be rolled in turn before its size is known.
    stages: Vec<usize>,
    order: Order,
}

#[derive(Default)]
pub(super) struct Columns {
    is_needed: Vec<bool>,
    pub by_gate: FxHashMap<u32, Column>,
}

impl Columns {
    pub(super) fn need(&mut self, circuit: &Circuit, root: Wire) {
        self.is_needed.resize(circuit.len(), false);
        let mut pending = vec![root.gate];
        while let Some(gate) = pending.pop() {
            if std::mem::replace(&mut self.is_needed[gate as usize], true) {
                continue;
            }
            let (kind, inputs) = circuit.gate(gate);
            if let Kind::Count(_) = kind {
                self.by_gate.entry(gate).or_default().push((gate, 1));
            }
            for input in inputs.iter() {
                match (kind, circuit.gate(input.gate).0) {
                    (Kind::Sum, Kind::Count(_)) => {
                        self.by_gate.entry(input.gate).or_default().push((gate, input.offset))
                    }
                    _ => pending.push(input.gate),
                }
            }
        }
    }
}

impl Forest {
    /// `sources` are those of the circuit's groups.
    pub(super) fn new(
        circuit: &mut Circuit,
        sources: &[Source],
        outputs: &[Wire],
        order: Order,
    ) -> Self {
        let mut columns = Columns::default();
        outputs.iter().for_each(|&output| columns.need(circuit, output));
        // A source's size and stock are among the sums that tell earlier sources' faces apart.
        let mut split = Vec::new();
        for (at, source) in sources.iter().enumerate().rev().filter(|(_, it)| it.size != Wire::ZERO)
        {
            let classes = classes(circuit, &mut columns, at, source, order);
            if classes.iter().any(|(column, _)| !column.is_empty()) {
                let stocks = classes.iter().map(|(_, class)| class.stock);
                stocks.chain([source.size]).for_each(|wire| columns.need(circuit, wire));
                split.push((at, classes));
            }
        }
        let mut forest = Self {
            classes: Vec::new(),
            chains: Vec::new(),
            sources: split.iter().rev().map(|(at, _)| *at).collect(),
            is_needed: columns.is_needed,
            stages: vec![0; sources.len()],
            order,
        };
        let (mut shared, mut tops) = (FxHashMap::default(), Vec::new());
        for (at, classes) in split.into_iter().rev() {
            let Source { size, supply, .. } = &sources[at];
            let is_alone = size.constant().is_none() || matches!(supply, Supply::Deck(..));
            let mut next: Option<usize> = None;
            for (column, class) in classes.into_iter().rev() {
                let key = (column, class.ways.clone(), next, is_alone.then_some(at));
                next = Some(*shared.entry(key).or_insert_with(|| {
                    let onward =
                        next.map_or(&UBig::ZERO, |it| &forest.classes[it].onward) + &class.ways;
                    forest.classes.push(Class { next, onward, ..class });
                    forest.classes.len() - 1
                }));
            }
            tops.extend(next.map(|top| (top, at)));
            let groups = circuit.facts(size.gate).groups;
            let earlier = (0..at).filter(|&it| groups & bit(it) != 0);
            forest.stages[at] = earlier.map(|it| forest.stages[it] + 1).max().unwrap_or(0);
        }
        forest.cut_into_chains(circuit, sources, &tops);
        forest
    }

    fn cut_into_chains(
        &mut self,
        circuit: &mut Circuit,
        sources: &[Source],
        tops: &[(usize, usize)],
    ) {
        let mut entries = vec![0; self.classes.len()];
        self.classes.iter().filter_map(|class| class.next).for_each(|next| entries[next] += 1);
        tops.iter().for_each(|&(top, _)| entries[top] += 2);
        for at in 0..self.classes.len() {
            let below = self.classes[at].next.map(|next| (self.classes[next].chain, entries[next]));
            let chain = match below {
                Some((chain, 1)) => chain,
                _ => {
                    let onward = below.map_or(0, |(chain, _)| self.chains[chain].reach);
                    let (reach, size) = (bit(self.chains.len()) | onward, Wire::ZERO);
                    self.chains.push(Chain {
                        top: at,
                        size,
                        starting: 0,
                        most: 0,
                        deck: None,
                        reach,
                    });
                    self.chains.len() - 1
                }
            };
            (self.classes[at].chain, self.chains[chain].top) = (chain, at);
        }
        for &(top, at) in tops {
            let (source, most) = (&sources[at], sources[at].most(circuit, at));
            let chain = &mut self.chains[self.classes[top].chain];
            chain.size = circuit.add(chain.size, source.size);
            chain.starting += most;
            if let Supply::Deck(_, cards) = source.supply {
                chain.deck = Some(cards);
            }
            let mut chains: Vec<_> = self.path(top).map(|it| self.classes[it].chain).collect();
            chains.dedup();
            chains.into_iter().for_each(|chain| self.chains[chain].most += most);
        }
    }

    fn path(&self, top: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(top), |&class| self.classes[class].next)
    }

    /// The classes in the order of their revealing.
    pub(super) fn sequence(&self) -> Vec<usize> {
        let key = |class: &Class| match self.order {
            Order::BySource => (class.source, class.rank, 0),
            _ => (self.stages[class.source], class.rank, class.source),
        };
        let mut keys: Vec<_> = self.classes.iter().map(key).collect();
        // A class waits for all that flow into it, which were made after it.
        for (at, class) in self.classes.iter().enumerate().rev() {
            class.next.inspect(|&next| keys[next] = keys[next].max(keys[at]));
        }
        let mut classes: Vec<_> = (0..self.classes.len()).collect();
        classes.sort_by_key(|&class| (keys[class], Reverse(class)));
        classes
    }

    /// A circuit with a variable for each class, numbered in order, and what each gate has become.
    pub(super) fn transfer(&self, from: &Circuit, order: &[usize]) -> (Circuit, Vec<Wire>) {
        let mut circuit = Circuit::default();
        circuit.groups =
            self.chains.iter().map(|it| Group { most: it.most, whole: None }).collect();
        let mut wires = vec![Wire::ZERO; self.is_needed.len()];
        for class in order.iter().map(|&class| &self.classes[class]) {
            let chain = &self.chains[class.chain];
            let is_limited = chain.deck.is_some() && class.next.is_some();
            let limit = if is_limited { from.bounds(class.stock).1 } else { i64::MAX };
            wires[class.gate as usize] = circuit.variable(class.chain, limit.min(chain.most));
        }
        for gate in (1..wires.len()).filter(|&gate| self.is_needed[gate]) {
            if from.counted(gate as u32).is_none() {
                wires[gate] = circuit.copy(from, gate as u32, &wires);
            }
        }
        (circuit, wires)
    }
}

/// A source's classes in order, each with its column.
fn classes(
    circuit: &mut Circuit,
    columns: &mut Columns,
    at: usize,
    source: &Source,
    order: Order,
) -> Vec<(Column, Class)> {
    let gates = circuit.variables(at);
    let mut alike = FxIndexMap::<Column, Vec<usize>>::default();
    for (face, gate) in gates.clone().enumerate() {
        alike.entry(columns.by_gate.remove(&gate).unwrap_or_default()).or_default().push(face);
    }
    let class = |(column, faces): (Column, Vec<usize>)| {
        let sign = if order == Order::Ascending { 1 } else { -1 };
        let rank = faces.iter().map(|&face| source.ranks[face].saturating_mul(sign)).max();
        let rank = rank.filter(|_| !column.is_empty()).unwrap_or(i64::MAX);
        let (ways, stock) = match &source.supply {
            Supply::Dice(die) => (faces.iter().map(|&face| &die.each[face]).sum(), Wire::ZERO),
            // The last class is whatever is left of the deck.
            Supply::Deck(..) if column.is_empty() => (UBig::ZERO, Wire::ZERO),
            Supply::Deck(stocks, _) => {
                (UBig::ZERO, circuit.sum(faces.iter().map(|&face| (stocks[face], 1))))
            }
        };
        let (gate, onward) = (gates.start + faces[0] as u32, UBig::ZERO);
        (column, Class { chain: 0, next: None, ways, onward, stock, gate, rank, source: at })
    };
    let mut classes: Vec<_> = alike.into_iter().map(class).collect();
    classes.sort_by_key(|(column, class)| (column.is_empty(), class.rank));
    classes
}
