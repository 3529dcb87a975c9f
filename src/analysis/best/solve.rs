//! The value of every state, and the choice that gives it.
//!
//! A value is the reward still to come, with the aim's sign, so `Side::For` always wants more. States
//! outside loops take one step of backward induction. A `Cycle` takes strategy iteration: it starts
//! from choices under which play ends, and switches a choice only for a strict gain. Such a switch can
//! keep play from ending only if going round gains something, so ways of playing that never end are
//! never weighed. With two sides, the inner makes its best reply before the outer switches. The outer
//! starts from choices that end play whatever the inner does, so it is the one to break a stand-off.
//!
//! Choices are evaluated by sound value iteration. A sweep also finds each state's chance `e` of having
//! left the cycle. If the sweeps so far have moved the feedback states by `d`, their true distances
//! from where they began all lie between the least and the most of `d / e`. That bounds the error, and
//! with one feedback state it is the answer at once.

use super::game::{Game, Kind, Labels, Side, StateId};
use super::real::Real;
use crate::analysis::budget::{Budget, Interruption};
use crate::components::{Cycle, Order};

/// The choice at a state from which play never ends.
const TRAPPED: u32 = u32::MAX;

/// The error that an evaluation may leave, relative to the values.
const PRECISION: f64 = 1e-14;

/// What the aim makes of a game.
pub(super) struct Payoffs<N> {
    /// For each of the game's edges.
    pub chances: Vec<N>,
    pub rewards: Vec<N>,
    /// For each shape, the mean reward of its edges.
    expected: Vec<N>,
    /// The size of the largest reward, and the same if rewards can cancel or else 0.
    pub largest: f64,
    cancelling: f64,
    /// The side that gains by going round, or if neither does, the one that wants a higher score.
    outer: Side,
}

pub(super) struct Solver<'g, N> {
    game: &'g Game,
    payoffs: &'g Payoffs<N>,
    /// What play is taken to be worth where it is not explored, or never ends.
    unknown: N,
    pub values: Vec<N>,
    pub choices: Vec<u32>,
    /// By state: 1 outside the cycle in hand.
    escapes: Vec<f64>,
    /// A state from which play never ends.
    pub trap: Option<StateId>,
}

pub(super) enum Unsolved {
    /// Going round through this choice gains without limit.
    Unbounded(StateId),
    Interrupted(Interruption),
}

impl From<Interruption> for Unsolved {
    fn from(interruption: Interruption) -> Self {
        Self::Interrupted(interruption)
    }
}

/// The cycle in hand.
struct Iteration<'c, 'b> {
    states: &'c [StateId],
    feedback: &'c [StateId],
    budget: &'c mut Budget<'b>,
    /// Each choice that the last improvement switched, with what it was.
    switched: Vec<(StateId, u32)>,
    scale: f64,
}

impl<N: Real> Payoffs<N> {
    /// `rewards` has one for each of the game's effects.
    pub(super) fn new(game: &Game, labels: &Labels, rewards: &[N], raising: Side) -> Self {
        let (chances, sizes) = (labels.chances::<N>(), rewards.iter().map(N::float));
        let (least, most) =
            sizes.clone().fold((0f64, 0f64), |(low, high), it| (low.min(it), high.max(it)));
        let repeated = sizes.zip(&labels.effects.all).filter(|(_, it)| it.reports.is_empty());
        let outer = match repeated.map(|(size, _)| size).sum::<f64>() {
            0.0 => raising,
            ..0.0 => Side::Against,
            _ => Side::For,
        };
        let rewards: Vec<_> =
            labels.edges.iter().map(|it| rewards[it.effect as usize].clone()).collect();
        let expected = game.shapes.iter().map(|shape| {
            let mut sum = N::default();
            shape.edges.clone().for_each(|edge| sum.add(&chances[edge].times(&rewards[edge])));
            sum
        });
        let (expected, largest) = (expected.collect(), most.max(-least));
        Self { chances, rewards, expected, largest, cancelling: most.min(-least), outer }
    }
}

impl<'g, N: Real> Solver<'g, N> {
    pub(super) fn new(game: &'g Game, payoffs: &'g Payoffs<N>, unknown: N) -> Self {
        let count = game.states.len();
        let (values, choices) = (vec![N::default(); count], vec![0; count]);
        Self { game, payoffs, unknown, values, choices, escapes: Vec::new(), trap: None }
    }

    /// What each option of a choice comes to.
    #[inline(always)]
    fn worths(&self, state: StateId) -> impl Fn(u32) -> N {
        let (shape, targets) = self.game.at(state);
        let (values, rewards) = (&self.values[..], &self.payoffs.rewards[shape.edges.clone()]);
        move |option| {
            let mut worth = values[targets[option as usize] as usize].clone();
            worth.add(&rewards[option as usize]);
            worth
        }
    }

    /// The best option and its worth. A tie goes to `held`, and then to the first.
    #[inline(always)]
    fn best(&self, state: StateId, side: Side, held: u32, scale: f64) -> (u32, N) {
        let worths = self.worths(state);
        let mut best = (held, worths(held));
        for option in 0..self.game.at(state).1.len() as u32 {
            let worth = worths(option);
            let (more, less) =
                if side == Side::For { (&worth, &best.1) } else { (&best.1, &worth) };
            if option != held && more.exceeds(less, scale) {
                best = (option, worth);
            }
        }
        best
    }

    /// Solves states that lead only to solved ones.
    pub(super) fn induce(
        &mut self,
        states: &[StateId],
        budget: &mut Budget,
    ) -> Result<(), Interruption> {
        for &state in states {
            let (shape, targets) = self.game.at(state);
            let (choice, value) = match shape.kind {
                Kind::End => continue,
                Kind::Open => (0, self.unknown.clone()),
                Kind::Choice(side) => self.best(state, side, 0, self.payoffs.cancelling),
                Kind::Chance => {
                    let shape_id = self.game.states[state as usize].shape as usize;
                    let mut sum = self.payoffs.expected[shape_id].clone();
                    for (chance, &target) in
                        self.payoffs.chances[shape.edges.clone()].iter().zip(targets)
                    {
                        sum.add(&chance.times(&self.values[target as usize]));
                    }
                    (0, sum)
                }
            };
            budget.spend(value.effort() * (2 + targets.len()));
            budget.waiting_bytes += value.effort() / 2 - 1;
            budget.check()?;
            (self.choices[state as usize], self.values[state as usize]) = (choice, value);
        }
        Ok(())
    }
}

impl Solver<'_, f64> {
    pub(super) fn solve(mut self, order: &Order, budget: &mut Budget) -> Result<Self, Unsolved> {
        if !order.cycles.is_empty() {
            self.escapes = vec![1.0; self.values.len()];
        }
        let (mut done, outer) = (0, self.payoffs.outer);
        let has = |side| self.game.shapes.iter().any(|it| it.kind == Kind::Choice(side));
        let sides: Vec<_> = [outer.other(), outer].into_iter().filter(|&it| has(it)).collect();
        for Cycle { span, feedback } in &order.cycles {
            self.induce(&order.nodes[done..span.start], budget)?;
            let (states, switched) = (&order.nodes[span.clone()], Vec::new());
            let mut cycle = Iteration { states, feedback, budget, switched, scale: 0.0 };
            self.iterate(&mut cycle, if sides.is_empty() { &[Side::For] } else { &sides })?;
            states.iter().for_each(|&it| self.escapes[it as usize] = 1.0);
            done = span.end;
        }
        self.induce(&order.nodes[done..], budget)?;
        self.escapes = Vec::new();
        Ok(self)
    }

    fn iterate(&mut self, cycle: &mut Iteration, sides: &[Side]) -> Result<(), Unsolved> {
        if let &[_, outer] = sides {
            self.force_ending(cycle, outer)?;
        }
        while !self.evaluate(cycle, None)? {
            if !self.free(cycle, &[Side::For, Side::Against]) {
                for &state in cycle.feedback.iter().filter(|&&it| self.escapes[it as usize] == 0.0)
                {
                    (self.choices[state as usize], self.trap) = (TRAPPED, Some(state));
                }
            }
        }
        let mut settled = 0;
        while let Some(&side) = sides.get(settled) {
            let mut ends = self.evaluate(cycle, Some(side))?;
            settled = if cycle.switched.is_empty() { settled + 1 } else { 0 };
            while !ends && self.gains_without_end(cycle) {
                if !self.free(cycle, &[side.other()]) {
                    let is_stuck =
                        |&&(state, _): &&(StateId, u32)| self.escapes[state as usize] == 0.0;
                    let (state, _) =
                        cycle.switched.iter().find(is_stuck).unwrap_or(&cycle.switched[0]);
                    return Err(Unsolved::Unbounded(*state));
                }
                ends = self.evaluate(cycle, None)?;
            }
            if !ends {
                // Going round gains nothing, so the switch was one of rounding.
                self.take_back(cycle);
                break;
            }
        }
        self.prefer_else(cycle)
    }

    /// Gives a side the choices that lead out of the cycle whatever the other does, where it has any.
    fn force_ending(&mut self, cycle: &mut Iteration, side: Side) -> Result<(), Interruption> {
        cycle.states.iter().for_each(|&it| self.escapes[it as usize] = 0.0);
        let (mut waiting, mut count) = (cycle.states.to_vec(), usize::MAX);
        while waiting.len() < std::mem::replace(&mut count, waiting.len()) {
            cycle.budget.spend(10 * count);
            cycle.budget.check()?;
            waiting.retain(|&state| {
                let (shape, targets) = self.game.at(state);
                let leads_out = |target: &StateId| self.escapes[*target as usize] > 0.0;
                let way_out = match shape.kind {
                    Kind::Choice(own) if own != side => targets.iter().all(leads_out).then_some(0),
                    _ => targets.iter().position(leads_out),
                };
                if let Some(option) = way_out {
                    (self.choices[state as usize], self.escapes[state as usize]) =
                        (option as u32, 1.0);
                }
                way_out.is_none()
            });
        }
        Ok(())
    }

    /// Gives ties back to the `else`, as far as play then ends.
    fn prefer_else(&mut self, cycle: &mut Iteration) -> Result<(), Unsolved> {
        cycle.switched.clear();
        for &state in cycle.states {
            let held = self.choices[state as usize];
            if held != 0 && held != TRAPPED {
                let (kept, otherwise) = (self.worths(state)(held), self.worths(state)(0));
                if !kept.exceeds(&otherwise, cycle.scale) && !otherwise.exceeds(&kept, cycle.scale)
                {
                    cycle.switched.push((state, std::mem::take(&mut self.choices[state as usize])));
                }
            }
        }
        if !cycle.switched.is_empty() && !self.evaluate(cycle, None)? {
            self.take_back(cycle);
        }
        Ok(())
    }

    /// Undoes the switches at states from which play no longer ends.
    fn take_back(&mut self, cycle: &Iteration) {
        for &(state, held) in cycle.switched.iter().filter(|it| self.escapes[it.0 as usize] == 0.0)
        {
            self.choices[state as usize] = held;
        }
    }

    fn gains_without_end(&self, cycle: &Iteration) -> bool {
        cycle.states.iter().filter(|&&it| self.escapes[it as usize] == 0.0).any(|&state| {
            let shape = self.game.at(state).0;
            let rewards = &self.payoffs.rewards[shape.edges.clone()];
            match shape.kind {
                Kind::Choice(_) => rewards[self.choices[state as usize] as usize] != 0.0,
                _ => rewards.iter().any(|&it| it != 0.0),
            }
        })
    }

    /// Where play is stuck, switches these sides' choices to ones that lead out. Tells whether any did.
    fn free(&mut self, cycle: &Iteration, sides: &[Side]) -> bool {
        let mut has_freed = false;
        for &state in cycle.states {
            let (shape, targets) = self.game.at(state);
            let leads_out = |target: &StateId| self.escapes[*target as usize] > 0.0;
            let way_out = match shape.kind {
                _ if leads_out(&state) => None,
                Kind::Choice(_) if leads_out(&targets[self.choices[state as usize] as usize]) => {
                    Some(self.choices[state as usize] as usize)
                }
                Kind::Choice(side) if !sides.contains(&side) => None,
                _ => targets.iter().position(leads_out),
            };
            if let Some(option) = way_out {
                (self.choices[state as usize], self.escapes[state as usize]) = (option as u32, 1.0);
                has_freed = true;
            }
        }
        has_freed
    }

    /// Finds the values of the feedback states under the present choices, and tells whether play
    /// ends. If it does not, the states that it is stuck in are left with no escape.
    ///
    /// The first sweep switches the choices of any side that is `improving`. If it switches none,
    /// every value is right.
    fn evaluate(
        &mut self,
        cycle: &mut Iteration,
        mut improving: Option<Side>,
    ) -> Result<bool, Interruption> {
        let feedback = cycle.feedback.iter().map(|&it| it as usize);
        loop {
            let before: Vec<_> = feedback.clone().map(|it| self.values[it]).collect();
            feedback.clone().for_each(|it| self.escapes[it] = 0.0);
            let mut were_stuck = before.len();
            let (middle, is_precise) = loop {
                self.sweep(cycle, improving)?;
                if improving.take().is_some() && cycle.switched.is_empty() {
                    return Ok(true);
                }
                let stuck = feedback.clone().filter(|&it| self.escapes[it] == 0.0).count();
                if stuck == were_stuck && stuck > 0 {
                    return Ok(false);
                }
                were_stuck = stuck;
                let (mut low, mut high, mut remaining, mut largest) =
                    (f64::MAX, f64::MIN, 0f64, 0f64);
                for (state, before) in feedback.clone().zip(&before).filter(|_| stuck == 0) {
                    let distance = (self.values[state] - before) / self.escapes[state];
                    (low, high) = (low.min(distance), high.max(distance));
                    remaining = remaining.max(1.0 - self.escapes[state]);
                    largest = largest.max(self.values[state].abs());
                }
                cycle.scale = largest + self.payoffs.cancelling;
                let is_precise = remaining * (high - low) <= PRECISION * cycle.scale;
                // Rounding keeps the last of `remaining` from going, so the sweeps start again from here.
                if stuck == 0 && (is_precise || remaining < 1e-9) {
                    break (low.midpoint(high), is_precise);
                }
            };
            // A small escape magnifies the rounding of `before`, which a start from 0 does not have.
            let is_blurred = matches!(cycle.feedback, &[only] if self.escapes[only as usize] < 0.01 && before[0] != 0.0);
            for state in feedback.clone() {
                let value = self.values[state] + (1.0 - self.escapes[state]) * middle;
                self.values[state] = if is_blurred { 0.0 } else { value };
            }
            if is_precise && !is_blurred {
                return Ok(true);
            }
        }
    }

    fn sweep(
        &mut self,
        cycle: &mut Iteration,
        improving: Option<Side>,
    ) -> Result<(), Interruption> {
        let mut edges = 0;
        if improving.is_some() {
            cycle.switched.clear();
        }
        for &state in cycle.states {
            let (at, (shape, targets)) = (state as usize, self.game.at(state));
            (self.values[at], self.escapes[at]) = match (shape.kind, self.choices[at]) {
                (_, TRAPPED) => (self.unknown, 1.0),
                (Kind::Choice(side), held) => {
                    let (option, worth) = match improving == Some(side) {
                        true => self.best(state, side, held, cycle.scale),
                        false => (held, self.worths(state)(held)),
                    };
                    if option != held {
                        self.choices[at] = option;
                        cycle.switched.push((state, held));
                    }
                    (worth, self.escapes[targets[option as usize] as usize])
                }
                _ => {
                    let mut sums =
                        (self.payoffs.expected[self.game.states[at].shape as usize], 0.0);
                    for (chance, &target) in
                        self.payoffs.chances[shape.edges.clone()].iter().zip(targets)
                    {
                        sums.0 += chance * self.values[target as usize];
                        sums.1 += chance * self.escapes[target as usize];
                    }
                    sums
                }
            };
            edges += 2 + targets.len();
        }
        cycle.budget.spend(20 + 2 * edges);
        cycle.budget.check()
    }
}
