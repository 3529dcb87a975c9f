//! The proof that a sweep over like creatures comes to the same whoever is next. See `vm::symmetry`.
//!
//! An *anchor* is a node at which no sweep is under way. Play from any node comes to a distribution
//! over anchors, the counters' values there and the reports on the way. If every edge out of a
//! `NodeKind::Order` leads to the same distribution, and so at each such node that any of them reaches,
//! then by induction every order does, the real one among them. So propagation may follow any one.
//!
//! The nodes of a sweep differ in how many of each kind have been and are left, so all the orders of
//! a crowd of n with k kinds have about n^(2k-1) between them.
//!
//! Distributions are not built, but compared by a *digest*: their generating function at a fixed
//! random point, modulo a prime. It has a variable for each anchor, report and counter, the last raised to
//! the counter's change. The digest of a node is the weighted sum of those that its edges lead to, so one
//! memoised search finds them all. Two that differ agree with a chance of about their degree in 2^61.
//! A digest is kept for the values of only those counters that a test, a read or a bound made it depend on.

use std::hash::Hash;
use std::rc::Rc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::Abort;
use super::budget::Interruption;
use super::graph::{Edge, Graph, NodeId, NodeKind};
use super::packed_weight::PackedWeight;
use super::state_distribution::{Key, Window};
use crate::shared::fingerprint;
use crate::vm::{Omitted, Shift};

const PRIME: u64 = (1 << 61) - 1;
/// The most nodes on the way to an anchor. A loop with no limit would have more.
const DEEPEST: usize = 2_000;

/// A bit for each counter.
type Counters = u32;

#[derive(Default)]
pub(super) struct Commutation {
    /// The counters that each node's digest has been found to depend on.
    dependence: FxHashMap<NodeId, Counters>,
    digests: FxHashMap<(NodeId, Counters, Key), u64>,
    /// For each `NodeKind::Order`, the latest values for which it has been proved.
    proved: FxHashMap<NodeId, Window>,
    /// The chance of each edge of a roll.
    rolls: FxHashMap<NodeId, Rc<[(Edge, u64)]>>,
    /// Each counter's variable, raised to a change.
    powers: FxHashMap<(usize, i64), u64>,
    /// By the bits of a float.
    chances: FxHashMap<u64, u64>,
    depth: usize,
}

impl Commutation {
    /// Fails unless the edges of a `NodeKind::Order` agree for all the values in a window.
    pub(super) fn prove<A: PackedWeight>(
        &mut self,
        graph: &mut Graph<A>,
        node: NodeId,
        window: Window,
    ) -> Result<(), Interruption> {
        let mut values: Key = window.iter().map(|it| it.0).collect();
        let mut varied = self.dependence.get(&node).copied().unwrap_or(0);
        let is_within = |proved: &Window| {
            let holds = |at: usize| proved[at].0 <= window[at].0 && window[at].1 <= proved[at].1;
            each(varied).all(holds)
        };
        if self.proved.get(&node).is_some_and(is_within) {
            return Ok(());
        }
        loop {
            let (_, counters) = self.digest(graph, node, &values)?;
            if counters & !varied != 0 {
                (varied, values) = (varied | counters, window.iter().map(|it| it.0).collect());
            }
            let Some(next) = each(varied).find(|&at| values[at] < window[at].1) else { break };
            each(varied).take_while(|&at| at < next).for_each(|at| values[at] = window[at].0);
            values[next] += 1;
        }
        // What is proved of one value of any other counter holds for all.
        let whole = |(at, &range)| if varied >> at & 1 == 1 { range } else { (i64::MIN, i64::MAX) };
        self.proved.insert(node, window.iter().enumerate().map(whole).collect());
        Ok(())
    }

    /// With the counters that it depends on.
    fn digest<A: PackedWeight>(
        &mut self,
        graph: &mut Graph<A>,
        node: NodeId,
        values: &[i64],
    ) -> Result<(u64, Counters), Interruption> {
        graph.budget.spend(80);
        match graph.kind(node) {
            &NodeKind::Missed(part) => return Err(Abort::Missed(part).into()),
            NodeKind::End(_) | NodeKind::Fault(_) => return Ok((variable(node), 0)),
            _ if graph.anchors.contains(&node) => return Ok((variable(node), 0)),
            _ => {}
        }
        let key = |counters| (node, counters, each(counters).map(|at| values[at]).collect());
        let known = self.dependence.get(&node).copied();
        if let Some((digest, counters)) = known.and_then(|it| self.digests.get(&key(it)).zip(known))
        {
            return Ok((*digest, counters));
        }
        graph.budget.graph_bytes += 150;
        graph.budget.spend(200);
        graph.budget.check()?;
        if self.depth == DEEPEST {
            return Err(Abort::Missed(Omitted::Order).into());
        }
        self.depth += 1;
        let mut counters = known.unwrap_or(0);
        let digest = self.expand(graph, node, values, &mut counters)?;
        self.depth -= 1;
        self.dependence.insert(node, counters);
        self.digests.insert(key(counters), digest);
        Ok((digest, counters))
    }

    fn expand<A: PackedWeight>(
        &mut self,
        graph: &mut Graph<A>,
        node: NodeId,
        values: &[i64],
        counters: &mut Counters,
    ) -> Result<u64, Interruption> {
        if let NodeKind::Unrolled = graph.kind(node) {
            graph.unroll(node, usize::MAX)?;
        }
        let edge = match graph.kind(node) {
            NodeKind::Roll(roll) => {
                let edges = self.rolls.get(&node).cloned().unwrap_or_else(|| {
                    let all = roll.edges.iter().map(|it| (it.0, self.chance(&it.1, &roll.total)));
                    all.collect()
                });
                self.rolls.entry(node).or_insert_with(|| edges.clone());
                return edges.iter().try_fold(0, |sum, &(edge, chance)| {
                    Ok((sum + times(chance, self.along(graph, edge, values, counters)?)) % PRIME)
                });
            }
            NodeKind::Order(contenders) => {
                let mut agreed = None;
                for contender in 0..contenders.len() {
                    let edge = graph.next_up(node, contender);
                    let digest = self.along(graph, edge, values, counters)?;
                    if *agreed.get_or_insert(digest) != digest {
                        return Err(Abort::Missed(Omitted::Order).into());
                    }
                }
                return Ok(agreed.unwrap_or(0));
            }
            NodeKind::Loop(_) => graph.next_pass(node),
            &NodeKind::Test { counter, bound, .. } => {
                *counters |= 1 << counter;
                graph.side(node, values[counter] > bound)
            }
            &NodeKind::Read { counter, .. } => {
                *counters |= 1 << counter;
                graph.stretch(node, values[counter]).edge
            }
            _ => return Err(Interruption::Vast),
        };
        self.along(graph, edge, values, counters)
    }

    fn along<A: PackedWeight>(
        &mut self,
        graph: &mut Graph<A>,
        edge: Edge,
        values: &[i64],
        counters: &mut Counters,
    ) -> Result<u64, Interruption> {
        let reports = graph.reports.all[edge.reports as usize].iter();
        let mut factor = reports.fold(1, |factor, report| times(factor, variable(report)));
        let mut values = Key::from_slice(values);
        for (counter, &shift) in graph.shifts.all[edge.shifts as usize].iter().enumerate() {
            *counters |= Counters::from(Shift { add: 0, ..shift } != Shift::NONE) << counter;
            let change = shift.apply(values[counter]) - values[counter];
            if change != 0 {
                let raise =
                    || power(variable([counter]), change.rem_euclid(PRIME as i64 - 1) as u64);
                factor = times(factor, *self.powers.entry((counter, change)).or_insert_with(raise));
                values[counter] += change;
            }
        }
        let (digest, dependence) = self.digest(graph, edge.to, &values)?;
        *counters |= dependence;
        Ok(times(factor, digest))
    }

    /// A float is taken for the simplest fraction that it could have been rounded from.
    fn chance<A: PackedWeight>(&mut self, weight: &A, total: &A) -> u64 {
        let over =
            |weight: &UBig, total: &UBig| times(weight % PRIME, power(total % PRIME, PRIME - 2));
        if let Some((weight, total)) = weight.exact().zip(total.exact()) {
            return over(weight, total);
        }
        let float = weight.over(total);
        *self.chances.entry(float.to_bits()).or_insert_with(|| {
            let [low, high] =
                [1.0 - 1e-14, 1.0 + 1e-14].map(|it| RBig::try_from(float * it).unwrap_or_default());
            let (weight, total) = RBig::simplest_in(low, high).into_parts();
            over(&weight.into_parts().1, &total)
        })
    }
}

fn each(counters: Counters) -> impl Iterator<Item = usize> {
    (0..(Counters::BITS - counters.leading_zeros()) as usize)
        .filter(move |at| counters >> at & 1 == 1)
}

fn variable(of: impl Hash) -> u64 {
    1 + fingerprint(&of) as u64 % (PRIME - 1)
}

fn times(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    ((product >> 61) as u64 + (product as u64 & PRIME)) % PRIME
}

fn power(base: u64, exponent: u64) -> u64 {
    let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
    bits.fold(1, |it, bit| times(times(it, it), if exponent >> bit & 1 == 1 { base } else { 1 }))
}
