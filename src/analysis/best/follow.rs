//! Moving all the probability through a game whose choices are made, to find what is reported.
//!
//! It flows down the solving order. A cycle with one feedback state sends back the same share each
//! time, so it is summed as a geometric series. Any other is swept until what comes back is faint.
//!
//! A tally is no part of a state, so its values are *levels*: the probability with one value is taken
//! through the whole game, and an edge that adds to it leads to a *gate*, from which its probability
//! goes on to another level. Each report is a marginal, so each tally is followed by itself.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::game::{END, Kind, Labels, START, State, StateId};
use super::part::Part;
use super::real::Real;
use crate::FxIndexMap;
use crate::analysis::budget::{Budget, Interruption};
use crate::components::{Cycle, Order};

/// So many states are left between two looks at the budget.
const BATCH: usize = 4_096;

/// A game with all its choices made. A state's *rank* is its place in the order.
pub(super) struct Chain {
    /// Its edges lead to ranks.
    part: Part,
    /// By state. One that play never reaches is past the last.
    ranks: Vec<u32>,
}

/// Where the probability went.
pub(super) struct Flow<N> {
    /// By rank, the mean number of times that play is there.
    visits: Vec<N>,
    /// To the end, with each value of the tally.
    pub ends: BTreeMap<i64, N>,
    pub lost: N,
}

/// The probability of one level on its way.
struct Front<'c, N> {
    chances: &'c [N],
    part: &'c Part,
    /// Those of the game, as places in `amounts`.
    targets: Cow<'c, [u32]>,
    /// By rank, and then by gate.
    amounts: Vec<N>,
    flow: Flow<N>,
    /// Less than this is not followed round a cycle.
    faint: f64,
}

impl Chain {
    pub(super) fn new(mut part: Part) -> Self {
        let mut ranks = vec![u32::MAX; part.game.states.len()];
        (0..).zip(&part.order.nodes).for_each(|(rank, &state)| ranks[state as usize] = rank);
        part.game.targets.iter_mut().for_each(|it| *it = ranks[*it as usize]);
        Self { part, ranks }
    }

    pub(super) fn has_cycles(&self) -> bool {
        !self.part.order.cycles.is_empty()
    }

    pub(super) fn follow<N: Real>(
        &self,
        labels: &Labels,
        chances: &[N],
        tally: Option<usize>,
        faint: f64,
        budget: &mut Budget,
    ) -> Result<Flow<N>, Interruption> {
        let (Self { part, ranks }, count) = (self, self.part.order.nodes.len());
        let (targets, gates) = match tally.map(|it| self.gated(labels, it)) {
            Some((targets, gates)) => (targets.into(), gates),
            None => (part.game.targets[..].into(), FxIndexMap::default()),
        };
        let zeros = |count| vec![N::default(); count];
        let flow = Flow { visits: zeros(count), ends: BTreeMap::new(), lost: N::default() };
        let amounts = zeros(count + gates.len());
        let mut front = Front { chances, part, targets, amounts, flow, faint };
        let start = (ranks[START as usize], N::of(&true.into()));
        let (mut levels, mut level) = (BTreeMap::from([(0, vec![start])]), i64::MIN);
        // A tally that also falls is gone over in rounds, from its least value to its most.
        while let Some((&next, _)) = levels.range(level..).chain(&levels).next() {
            level = next;
            let mut top = 0;
            for (rank, amount) in levels.remove(&level).unwrap_or_default() {
                budget.waiting_bytes = budget.waiting_bytes.saturating_sub(16);
                top = top.max(rank as usize + 1);
                front.amounts[rank as usize].add(&amount);
            }
            for Cycle { span, feedback } in self.part.order.cycles.iter().rev() {
                if span.start < top {
                    front.sweep(span.end..top, budget)?;
                    let feedback = feedback.iter().map(|&it| ranks[it as usize] as usize);
                    front.settle(span, feedback, budget)?;
                    top = span.start;
                }
            }
            front.sweep(0..top, budget)?;
            let ended = front.flow.visits.get_mut(ranks[END as usize] as usize).map(std::mem::take);
            if let Some(ended) = ended.filter(|it| !it.is_zero()) {
                front.flow.ends.entry(level).or_default().add(&ended);
            }
            budget.spend(100 + gates.len());
            let waiting = gates.iter().zip(&mut front.amounts[count..]);
            for ((&(rank, added), &recurs), amount) in waiting.filter(|it| !it.1.is_zero()) {
                let amount = std::mem::take(amount);
                if recurs && amount.float() < faint {
                    front.flow.lost.add(&amount);
                } else {
                    budget.hold(16);
                    levels.entry(level + added).or_default().push((rank, amount));
                }
            }
        }
        let mut flow = front.flow;
        for (&state, amount) in self.part.order.nodes.iter().zip(&flow.visits) {
            if self.part.game.at(state).0.kind == Kind::Open {
                flow.lost.add(amount);
            }
        }
        Ok(flow)
    }

    /// Leads each edge that adds to a tally to a gate. A gate has the rank that it leads on to and what
    /// it adds, and whether that rank is in a cycle.
    fn gated(&self, labels: &Labels, tally: usize) -> (Vec<u32>, FxIndexMap<(u32, i64), bool>) {
        let Part { game, order: Order { nodes: states, cycles }, .. } = &self.part;
        let effects = labels.edges.iter().map(|it| &labels.effects.all[it.effect as usize]);
        let added: Vec<_> = effects.map(|it| it.added_to(tally)).collect();
        let (mut targets, mut gates) = (game.targets.clone(), FxIndexMap::default());
        for State { shape, first } in &game.states {
            let added = &added[game.shapes[*shape as usize].edges.clone()];
            let edges = targets[*first as usize..].iter_mut().zip(added);
            for (target, &added) in edges.filter(|(_, added)| **added != 0) {
                let rank = *target as usize;
                let cycle = cycles.get(cycles.partition_point(|it| it.span.end <= rank));
                let recurs = cycle.is_some_and(|it| it.span.contains(&rank));
                *target = (states.len() + gates.insert_full((*target, added), recurs).0) as u32;
            }
        }
        (targets, gates)
    }

    /// How much went through each of the effects.
    pub(super) fn effects<N: Real>(
        &self,
        labels: &Labels,
        chances: &[N],
        flow: &Flow<N>,
    ) -> Vec<N> {
        let mut by_shape = vec![N::default(); self.part.game.shapes.len()];
        for (&state, amount) in self.part.order.nodes.iter().zip(&flow.visits) {
            by_shape[self.part.game.states[state as usize].shape as usize].add(amount);
        }
        let mut effects = vec![N::default(); labels.effects.all.len()];
        for (shape, amount) in self.part.game.shapes.iter().zip(&by_shape) {
            for edge in shape.edges.clone().filter(|&it| labels.edges[it].effect != 0) {
                effects[labels.edges[edge].effect as usize].add(&amount.times(&chances[edge]));
            }
        }
        effects
    }

    /// Each state of the whole game that play can come to, with how often it does.
    pub(super) fn visits(&self, flow: &Flow<f64>) -> impl Iterator<Item = (StateId, f64)> {
        let origins = self.part.order.nodes.iter().map(|&it| self.part.origins[it as usize]);
        origins.zip(flow.visits.iter().copied())
    }
}

impl<N: Real> Front<'_, N> {
    /// Moves on what is at each of these ranks, from the highest.
    fn sweep(&mut self, ranks: Range<usize>, budget: &mut Budget) -> Result<(), Interruption> {
        let (amounts, visits) = (&mut self.amounts[..], &mut self.flow.visits[..]);
        let (Part { game, order, .. }, targets) = (self.part, &self.targets[..]);
        for first in ranks.clone().step_by(BATCH).rev() {
            let batch = first..ranks.end.min(first + BATCH);
            let mut effort = 10 + batch.len();
            for rank in batch.rev() {
                if amounts[rank].is_zero() {
                    continue;
                }
                let amount = std::mem::take(&mut amounts[rank]);
                let State { shape, first } = game.states[order.nodes[rank] as usize];
                let chances = &self.chances[game.shapes[shape as usize].edges.clone()];
                for (&target, chance) in targets[first as usize..].iter().zip(chances) {
                    amounts[target as usize].add(&amount.times(chance));
                }
                visits[rank].add(&amount);
                effort += amount.effort() * (2 + chances.len());
            }
            budget.spend(effort);
            budget.check()?;
        }
        Ok(())
    }

    /// Empties a cycle.
    fn settle(
        &mut self,
        span: &Range<usize>,
        feedback: impl ExactSizeIterator<Item = usize> + Clone,
        budget: &mut Budget,
    ) -> Result<(), Interruption> {
        // What the last sweep began with, if it was all at the one feedback state.
        let (mut sent, last) = (None, span.end - 1);
        loop {
            self.sweep(span.clone(), budget)?;
            let mut back = N::default();
            feedback.clone().for_each(|rank| back.add(&self.amounts[rank]));
            if back.is_zero() {
                return Ok(());
            }
            if let Some(all) = sent.as_ref().and_then(|sent| back.series(sent)) {
                self.amounts[last] = all;
                self.sweep(span.clone(), budget)?;
                self.amounts[last] = N::default();
                return Ok(());
            }
            if back.float() < self.faint && (sent.is_some() || feedback.len() > 1) {
                feedback.for_each(|rank| self.amounts[rank] = N::default());
                self.flow.lost.add(&back);
                return Ok(());
            }
            sent = (feedback.len() == 1).then_some(back);
        }
    }
}
