//! Exact odds: moving all the probability through the graph, merging it wherever paths meet.
//!
//! The nodes that are least far through the program go first, so that everything that can meet at
//! a node has arrived before it is left. Waiting there takes a copy, so a distribution goes straight
//! on, as a view, through tests and through rolls where it would meet nothing.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::budget::{Interruption, MAX_PROPAGATION_BYTES};
use super::commutation::Commutation;
use super::graph::{ChanceNode, Edge, Graph, NodeId, NodeKind, ProgramPoint, Stretch};
use super::kernel::Bundles;
use super::loops::Loops;
use super::packed_weight::{PackedWeight, Quotient};
use super::plan::Strategy;
use super::products::Products;
use super::rows::RowTable;
use super::solution::{Accumulator, Solution};
use super::state_distribution::{Split, StateDistribution, StateView, Sweep, ViewShifts, Window};
use super::{Abort, Query, witness};
use crate::FxIndexMap;
use crate::diagnostic::odds::{Growth, OddsMistake};
use crate::diagnostic::run::RunMistake;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::vm::{Address, PendingRoll, Value};

/// The most tests that a view passes through before it stops to merge with others.
const TESTS_IN_A_ROW: usize = 16;

/// The most stretches of a read that a view passes through, as it would through tests.
const FEW_STRETCHES: usize = 6;

const MANY_NODES: usize = 15_000;

/// A distribution of this many bytes is worth adding to another as seldom as can be.
const LARGE_BYTES: usize = 3_000;
/// The most rolls that it passes through before it stops to merge with others.
const ROLLS_IN_A_ROW: usize = 4;

/// Views of one distribution that are yet to be added at their nodes. Those that differ only in
/// their weights are one, as are all the ways in which two dice come to the same damage.
type Parcels<A> = FxIndexMap<(NodeId, Window, ViewShifts), (u32, Quotient<A>)>;

struct Propagation<'g, 'a, A: PackedWeight, M: StateDistribution> {
    graph: &'g mut Graph<'a, A>,
    strategy: &'a Strategy,
    /// Those of the strategy's dense counters that have not proved unsuited.
    dense: &'a [usize],
    waiting: FxHashMap<NodeId, M>,
    queue: BTreeMap<ProgramPoint, Vec<NodeId>>,
    /// Of the rolls with many edges.
    bundles: FxHashMap<NodeId, Option<Rc<Bundles<A>>>>,
    /// While a large distribution leaves a roll.
    parcels: Option<Parcels<A>>,
    memo: M::Memo,
    loops: Loops,
    commutation: Commutation,
    accumulator: Accumulator<A>,
    /// The node being left.
    at: NodeId,
}

/// `spent` is the effort of earlier attempts, to which this one's is added.
pub(super) fn propagate<A: PackedWeight>(
    query: &Query,
    strategy: &Strategy,
    spent: &mut u64,
) -> Result<Solution, Abort> {
    let (mut graph, entry) = Graph::<A>::new(query, strategy);
    graph.budget.effort += *spent;
    graph.budget.most_bytes = MAX_PROPAGATION_BYTES;
    let mut dense = &strategy.dense[..];
    loop {
        let result = match dense.len() {
            0 | 1 => propagate_as::<A, RowTable<A>>(&mut graph, entry, strategy, dense),
            _ => propagate_as::<A, Products<A>>(&mut graph, entry, strategy, dense),
        };
        *spent = graph.budget.effort;
        if let Some(result) = result {
            return result;
        }
        // The graph is the same however the counters are stored.
        let fewer = [strategy.surely_dense, 1].into_iter().find(|it| (1..dense.len()).contains(it));
        (dense, graph.budget.waiting_bytes) = (&dense[..fewer.unwrap_or(0)], 0);
    }
}

/// `None` if the counters are unsuited to being stored so.
fn propagate_as<'a, A: PackedWeight, M: StateDistribution<PackedWeight = A>>(
    graph: &mut Graph<'a, A>,
    entry: Edge,
    strategy: &'a Strategy,
    dense: &'a [usize],
) -> Option<Result<Solution, Abort>> {
    let (query, loops, at) = (graph.query, Loops::new(strategy), entry.to);
    let (waiting, queue, bundles, memo, accumulator) = Default::default();
    let mut propagation = Propagation::<A, M> {
        graph,
        strategy,
        dense,
        waiting,
        queue,
        bundles,
        parcels: None,
        memo,
        loops,
        commutation: Commutation::default(),
        accumulator,
        at,
    };
    let (start, one) = (M::certain(strategy.plan.counters.len(), dense), A::one());
    let result = propagation
        .send(&mut propagation.whole(&start, &one), entry, 0)
        .and_then(|()| propagation.run());
    if let Err(Interruption::Unsuited) = result {
        return None;
    }
    Some(match (result, propagation.fault(entry)) {
        (Err(Interruption::Abort(abort)), _) => Err(abort),
        (_, Some(fault)) => Err(fault.into()),
        (Err(stopped), None) => {
            Err(propagation.too_much(matches!(stopped, Interruption::Vast)).into())
        }
        (Ok(()), None) => Ok(Solution {
            effort: propagation.graph.budget.effort,
            ..propagation.accumulator.solution(query, None)
        }),
    })
}

impl<A: PackedWeight, M: StateDistribution<PackedWeight = A>> Propagation<'_, '_, A, M> {
    fn whole<'m>(&self, states: &'m M, one: &'m A) -> StateView<'m, M> {
        StateView::of(states, states.parts(), self.strategy.plan.counters.len(), one)
    }

    fn run(&mut self) -> Result<(), Interruption> {
        while let Some((_, nodes)) = self.queue.pop_first() {
            // What a loop sends back to its own nodes belongs to its next pass.
            let recurs = matches!(self.graph.kind(nodes[0]), NodeKind::Loop(_));
            let mut batch: Vec<_> =
                nodes.into_iter().filter_map(|node| self.waiting.remove_entry(&node)).collect();
            for (_, states) in &mut batch {
                self.graph.budget.check()?;
                self.graph.budget.spend(300);
                states.settle(recurs, &mut self.memo, &mut self.graph.budget)?;
            }
            let is_cut = recurs && self.loops.is_spent(self.graph, &batch);
            for (node, states) in batch {
                let bytes = states.bytes();
                self.at = node;
                if is_cut {
                    self.accumulator.unresolved.add(&self.whole(&states, &A::one()).share());
                } else if !states.parts().is_empty() {
                    self.leave(node, states)?;
                }
                self.graph.budget.waiting_bytes -= bytes;
            }
        }
        Ok(())
    }

    fn leave(&mut self, node: NodeId, mut states: M) -> Result<(), Interruption> {
        let (one, counters) = (A::one(), self.strategy.plan.counters.len());
        if let NodeKind::Unrolled = self.graph.kind(node) {
            self.graph.unroll(node, usize::MAX)?;
        }
        match self.graph.kind(node) {
            NodeKind::Roll(roll) => self.roll(node, &roll.clone(), &states),
            NodeKind::Loop(_) => {
                let edge = self.graph.next_pass(node);
                self.send(&mut self.whole(&states, &one), edge, 0)
            }
            NodeKind::Order(contenders) => {
                let mut view = self.whole(&states, &one);
                if contenders.len() > 1 {
                    self.commutation.prove(self.graph, node, view.window.clone())?;
                }
                let edge = self.graph.next_up(node, 0);
                self.send(&mut view, edge, 0)
            }
            &NodeKind::Test { counter, bound, .. } => {
                self.test(&mut self.whole(&states, &one), node, counter, bound, 0)
            }
            &NodeKind::Read { counter, .. } => {
                self.loops.note_read(counter, self.graph.position(node));
                let mut sweep = Sweep::new(&mut states, counters, counter, &one);
                while let Some(value) = sweep.peek() {
                    let Stretch { most, edge, .. } = self.graph.stretch(node, value);
                    self.send(&mut sweep.take(most), edge, 0)?;
                }
                Ok(())
            }
            NodeKind::End(changes) => {
                let (changes, share) = (changes.clone(), self.whole(&states, &one).share());
                for (column, value) in &changes {
                    let &Value::Counter(counter) = value else {
                        self.accumulator.record(*column, value.clone(), &share);
                        continue;
                    };
                    let mut sweep = Sweep::new(&mut states, counters, counter.into(), &one);
                    while let Some(value) = sweep.peek() {
                        let view = sweep.take(value);
                        self.accumulator.record(*column, Value::Int(value), &view.share());
                        self.graph.budget.spend(100 + 4 * view.parts.len());
                        self.graph.budget.check()?;
                    }
                }
                self.accumulator.end(&share, changes.iter().map(|&(column, _)| column));
                Ok(())
            }
            NodeKind::Decision(_) => unreachable!("quiet code asks nothing"),
            NodeKind::Unrolled | NodeKind::Vast | NodeKind::Fault(_) | NodeKind::Missed(_) => {
                Err(Interruption::Vast)
            }
        }
    }

    fn roll(&mut self, node: NodeId, roll: &ChanceNode<A>, states: &M) -> Result<(), Interruption> {
        let (one, total) = (A::one(), states.total().times(&roll.total));
        let whole = StateView { weight: &roll.cut_off, total: &total, ..self.whole(states, &one) };
        if roll.cut_off != A::default() {
            self.accumulator.unresolved.add(&whole.share());
        }
        let faintest = self.fade(states.faintest(), roll);
        let bundles = self.bundles(node, roll);
        for (kernel, edge) in bundles.iter().flat_map(|it| &it.kernels) {
            let sum =
                states.convolved(kernel, &roll.total, &mut self.memo, &mut self.graph.budget)?;
            self.graph.budget.check()?;
            if !sum.parts().is_empty() {
                self.send(&mut self.whole(&sum, &one), *edge, 0)?;
            }
        }
        self.parcels = (states.bytes() >= LARGE_BYTES).then(Parcels::default);
        let mut follow = |at: usize| {
            let (edge, weight, _) = &roll.edges[at];
            self.follow(&mut StateView { weight, ..whole.clone() }, *edge, faintest, 0)
        };
        match &bundles {
            Some(bundles) => bundles.loose.iter().try_for_each(|&at| follow(at))?,
            None => (0..roll.edges.len()).try_for_each(follow)?,
        }
        for ((to, window, shifts), (narrowed, share)) in self.parcels.take().into_iter().flatten() {
            let (weight, total, parts) = (&share.amount, &share.total, states.parts());
            self.graph.budget.check()?;
            self.deposit(
                &StateView { states, parts, window, narrowed, shifts, weight, total },
                to,
            )?;
        }
        Ok(())
    }

    /// What the faintest of some floats may come to after a roll.
    fn fade(&mut self, faintest: f64, roll: &ChanceNode<A>) -> f64 {
        let weights = roll.edges.iter().map(|(_, weight, _)| A::faintest(weight.as_words()));
        let faintest = faintest * weights.fold(1.0, f64::min);
        self.accumulator.has_underflowed |= faintest < f64::MIN_POSITIVE;
        faintest
    }

    /// Takes a view along an edge of a roll, and on through any rolls that only that edge leads to.
    fn follow(
        &mut self,
        view: &mut StateView<M>,
        edge: Edge,
        faintest: f64,
        rolls: usize,
    ) -> Result<(), Interruption> {
        let may_pass = self.parcels.is_some() && rolls < ROLLS_IN_A_ROW && edge.reports == 0;
        let Some(roll) = (if may_pass { self.sole_roll(edge.to)? } else { None }) else {
            return self.send(view, edge, 0);
        };
        view.shift(&self.graph.shifts.all[edge.shifts as usize]);
        let (faintest, total) = (self.fade(faintest, &roll), view.total.times(&roll.total));
        roll.edges.iter().try_for_each(|(edge, weight, _)| {
            let (weight, total) = (&view.weight.times(weight), &total);
            self.follow(
                &mut StateView { weight, total, ..view.clone() },
                *edge,
                faintest,
                rolls + 1,
            )
        })
    }

    /// The roll at a node where nothing else would be met, unless it needs a whole distribution.
    fn sole_roll(&mut self, node: NodeId) -> Result<Option<Arc<ChanceNode<A>>>, Interruption> {
        if self.graph.nodes[node as usize].entries > 1 {
            return Ok(None);
        }
        if let NodeKind::Unrolled = self.graph.kind(node) {
            self.graph.unroll(node, usize::MAX)?;
        }
        let NodeKind::Roll(roll) = self.graph.kind(node) else { return Ok(None) };
        let roll = Some(roll.clone()).filter(|it| it.cut_off == A::default());
        Ok(roll.filter(|it| self.bundles(node, it).is_none()))
    }

    /// `None` unless some of a roll's edges make a kernel.
    fn bundles(&mut self, node: NodeId, roll: &ChanceNode<A>) -> Option<Rc<Bundles<A>>> {
        if !Bundles::<A>::may_suit(roll, self.dense) {
            return None;
        }
        let bundle = || {
            let bundles = Bundles::of(self.graph, roll, self.dense);
            (!bundles.kernels.is_empty()).then(|| Rc::new(bundles))
        };
        self.bundles.entry(node).or_insert_with(bundle).clone()
    }

    /// Takes a view through the stretches of a read that are known, and leaves the rest waiting there.
    fn read(
        &mut self,
        view: &mut StateView<M>,
        node: NodeId,
        counter: usize,
        tests: usize,
    ) -> Result<(), Interruption> {
        for at in 0..self.graph.stretches(node).len() {
            let Stretch { least, most, edge } = self.graph.stretches(node)[at];
            match view.split(counter, least - 1) {
                Split::AtMost => break,
                Split::Both(below) => self.deposit(&below, node)?,
                Split::Above => {}
            }
            match view.split(counter, most) {
                Split::AtMost => return self.send(view, edge, tests + 1),
                Split::Both(mut inside) => self.send(&mut inside, edge, tests + 1)?,
                Split::Above => {}
            }
        }
        self.deposit(view, node)
    }

    fn test(
        &mut self,
        view: &mut StateView<M>,
        node: NodeId,
        counter: usize,
        bound: i64,
        tests: usize,
    ) -> Result<(), Interruption> {
        self.loops.note_test(counter, bound);
        let is_above = match view.split(counter, bound) {
            Split::AtMost => false,
            Split::Above => true,
            Split::Both(mut below) => {
                let edge = self.graph.side(node, false);
                self.send(&mut below, edge, tests + 1)?;
                true
            }
        };
        let edge = self.graph.side(node, is_above);
        self.send(view, edge, tests + 1)
    }

    /// Takes a view along an edge, and straight on through tests and the like.
    fn send(
        &mut self,
        view: &mut StateView<M>,
        edge: Edge,
        tests: usize,
    ) -> Result<(), Interruption> {
        self.graph.budget.check()?;
        // A look at each part of a long table misses the processor's cache.
        let each = if view.parts.len() > 10_000 { 10 } else { 2 };
        self.graph.budget.spend(40 + each * view.parts.len() + 4 * view.total.width());
        if edge.shifts != 0 {
            view.shift(&self.graph.shifts.all[edge.shifts as usize]);
        }
        let is_last =
            matches!(self.graph.kind(edge.to), NodeKind::End(changes) if changes.is_empty());
        if edge.reports != 0 || is_last {
            let share = view.share();
            for (column, value) in &self.graph.reports.all[edge.reports as usize] {
                self.accumulator.record(*column, value.clone(), &share);
            }
            if is_last {
                self.accumulator.end(&share, []);
                return Ok(());
            }
        }
        match self.graph.kind(edge.to) {
            &NodeKind::Test { counter, bound, .. } if tests < TESTS_IN_A_ROW => {
                self.test(view, edge.to, counter, bound, tests)
            }
            &NodeKind::Read { counter, .. }
                if tests < TESTS_IN_A_ROW
                    && self.graph.stretches(edge.to).len() <= FEW_STRETCHES =>
            {
                self.read(view, edge.to, counter, tests)
            }
            // What leaves the loop has nothing to wait for.
            &NodeKind::Loop(Some(next))
                if tests < TESTS_IN_A_ROW
                    && self.graph.position(next.to) > self.graph.position(edge.to) =>
            {
                self.send(view, next, tests + 1)
            }
            &NodeKind::Missed(part) => Err(Interruption::Abort(Abort::Missed(part))),
            NodeKind::Fault(fault) if RunMistake::is_exhaustion(fault) => {
                Err(Interruption::Abort(fault.clone().into()))
            }
            NodeKind::Fault(_) => {
                self.accumulator.faults.entry(edge.to).or_default().add(&view.share());
                Ok(())
            }
            _ => self.deposit(view, edge.to),
        }
    }

    fn deposit(&mut self, view: &StateView<M>, node: NodeId) -> Result<(), Interruption> {
        if let Some(parcels) = &mut self.parcels {
            let share = Quotient { amount: view.weight.clone(), total: view.total.clone() };
            let key = (node, view.window.clone(), view.shifts.clone());
            self.graph.budget.spend(100 + 20 * view.total.width());
            let parcel = parcels.entry(key).and_modify(|(_, sum)| sum.add(&share));
            parcel.or_insert((view.narrowed, share));
            return Ok(());
        }
        let states = self.waiting.entry(node).or_insert_with(|| {
            self.queue.entry(self.graph.position(node).clone()).or_default().push(node);
            M::empty(view.total, self.dense)
        });
        states.add(view, &mut self.graph.budget)
    }

    /// The likeliest mistake that some path makes, with the chance of making one there.
    fn fault(&self, entry: Edge) -> Option<Box<Diagnostic>> {
        let faults = self.accumulator.faults.iter().filter_map(|(&node, share)| {
            let NodeKind::Fault(diagnostic) = self.graph.kind(node) else { return None };
            Some((node, diagnostic, share))
        });
        let (node, fault, _) =
            faults.clone().max_by(|a, b| a.2.probability().total_cmp(&b.2.probability()))?;
        let mut share = Quotient::<A>::default();
        faults
            .filter(|(_, it, _)| (it.code, it.span) == (fault.code, fault.span))
            .for_each(|(.., it)| share.add(it));
        let is_complete = self.queue.is_empty();
        Some(witness::explained(self.graph, entry, node, (**fault).clone(), &share, is_complete))
    }

    fn too_much(&self, is_vast: bool) -> Box<Diagnostic> {
        let node = &self.graph.nodes[self.at as usize];
        let mut span = node.span;
        let widest = self.waiting.values().max_by_key(|states| states.bytes());
        // Among many situations, it is they that took the work and not the totals.
        let widest = widest.filter(|_| self.graph.nodes.len() < MANY_NODES);
        let growth = match (&node.machine, widest, self.loops.longest()) {
            _ if is_vast
                && let Some((_, items)) = self.graph.ranked.filter(|it| it.0 == self.at) =>
            {
                Growth::Orders(items)
            }
            (Some(machine), ..) if is_vast => {
                let request = machine.request();
                Growth::Dice {
                    dice: request.notation(),
                    listed: matches!(request, PendingRoll::Faces(_)),
                }
            }
            (.., Some((passes @ 1_000.., span))) => {
                return Box::new(OddsMistake::TooMuchWork(Growth::Loop(passes)).at(span));
            }
            (_, Some(states), _) if states.bytes() > 10_000 => Growth::Counters {
                names: self.counter_names(states),
                exact: states.total().width() > 4,
            },
            _ => {
                let (growth, widest) = witness::situations(self.graph, &self.strategy.plan);
                span = widest.unwrap_or(span);
                growth
            }
        };
        Box::new(
            OddsMistake::TooMuchWork(growth).at(Some(span).filter(|span| span.start != span.end)),
        )
    }

    /// The counters that take several values at once.
    fn counter_names(&self, states: &M) -> Vec<String> {
        let one = A::one();
        let ranges = self.whole(states, &one).window.into_iter().zip(&self.strategy.plan.counters);
        let name = |((least, most), address): ((i64, i64), &Address)| {
            let name = witness::counter_name(self.graph.query.engine, *address);
            // The ticks of a time are no guide to how many values it has.
            (least < most).then(|| match address {
                Address::Clock(_) | Address::Timer(_) => name,
                _ => format!("{name} (about {} values)", most - least + 1),
            })
        };
        ranges.filter_map(name).collect()
    }
}
