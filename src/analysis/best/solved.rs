//! A game with its values: its score, and the reports under its best choices.
//!
//! If states are left unexplored, it is solved twice: with those worth far more than any reward, and
//! far less. The score lies between the two, and the game counts as solved only when they meet.

use std::cell::{OnceCell, RefCell};

use dashu_ratio::RBig;

use super::explore::Explorer;
use super::follow::{Chain, Flow};
use super::game::{CUT, Game, Kind, Labels, START, StateId};
use super::goal::{Aim, Goal};
use super::part::Part;
use super::real::{Ratio, Real};
use super::refusals;
use super::solve::{Payoffs, Solver, Unsolved};
use crate::analysis::budget::{Budget, Interruption};
use crate::analysis::solution::Accumulator;
use crate::analysis::{Abort, Observable, Solution};
use crate::check::typed::Type;
use crate::components::Order;
use crate::vm::Value;

/// What a state that is not explored may be worth, in largest rewards.
const FAR: f64 = 1e3;
/// How near the two solutions must come.
const GAP: f64 = 1e-10;
/// The most probability that is dropped at once, rather than followed round a loop again.
const FAINT: f64 = 1e-17;

pub(super) struct Solved<'e, 'a, 's> {
    pub explorer: &'e Explorer<'a, 's>,
    pub aim: Aim,
    pub order: Order,
    pub payoffs: Payoffs<f64>,
    pub values: Vec<f64>,
    pub choices: Vec<u32>,
    /// The game under those choices.
    chain: OnceCell<Chain>,
    /// How far the value at the start may be from the truth, for what is not explored.
    gap: f64,
    pub budget: RefCell<Budget<'a>>,
}

impl<'e, 'a, 's> Solved<'e, 'a, 's> {
    /// `None` if what is not explored still matters.
    pub(super) fn new(
        explorer: &'e Explorer<'a, 's>,
        goal: &Goal,
    ) -> Result<Option<Self>, Interruption> {
        let Explorer { game, labels, stops, .. } = explorer;
        let query = stops.graph.query;
        let mut changed: Vec<_> =
            labels.effects.all.iter().flat_map(|it| &it.reports).map(|it| it.0).collect();
        changed.sort_unstable();
        changed.dedup();
        let aim = match Aim::find(query, goal, &changed) {
            Err(_) if !explorer.is_complete() => return Ok(None),
            found => found.map_err(Abort::Mistake)?,
        };
        let payoffs = aim.payoffs(explorer);
        let budget =
            Budget::new(2 * explorer.stops.strategy.options.allowance, query.interrupt).into();
        let (order, (values, choices, chain)) = (game.order(), Default::default());
        let mut solved =
            Self { explorer, aim, order, payoffs, values, choices, chain, gap: 0.0, budget };
        let bounds = solved.bounds(game, &solved.order).map_err(|it| match it {
            Unsolved::Unbounded(state) => refusals::unbounded(explorer, state, &solved.aim).into(),
            Unsolved::Interrupted(why) => solved.refusal(why),
        });
        let (Solver { values, choices, trap, .. }, gap) = bounds?;
        if let Some(trap) = trap {
            return Err(refusals::endless(explorer, trap).into());
        }
        (solved.values, solved.choices, solved.gap) = (values, choices, gap);
        Ok((explorer.is_complete() || is_closed(solved.values[START as usize], gap))
            .then_some(solved))
    }

    /// Solves the game or a part of it, and gives how much more the start may be worth.
    fn bounds<'g>(
        &'g self,
        game: &'g Game,
        order: &Order,
    ) -> Result<(Solver<'g, f64>, f64), Unsolved> {
        let solve = |unknown: f64| {
            Solver::new(game, &self.payoffs, unknown).solve(order, &mut self.budget.borrow_mut())
        };
        let far = FAR * self.payoffs.largest.max(1.0);
        if self.explorer.is_complete() {
            let solver = solve(0.0)?;
            if solver.trap.is_none() {
                return Ok((solver, 0.0));
            }
        }
        let most = solve(far)?.values[START as usize];
        let solver = solve(-far)?;
        let gap = most - solver.values[START as usize];
        Ok((solver, gap))
    }

    /// The score with some choices made, and play with the best of the others. `None` if it may then
    /// never end.
    pub(super) fn with_made(
        &self,
        choose: impl Fn(StateId) -> Option<u32>,
    ) -> Result<Option<(f64, Part)>, Interruption> {
        let part = Part::of(&self.explorer.game, &self.order, choose);
        let (Solver { values, choices, .. }, gap) = match self.bounds(&part.game, &part.order) {
            Ok(bounds) => bounds,
            Err(Unsolved::Unbounded(_)) => return Ok(None),
            Err(Unsolved::Interrupted(why)) => return Err(why),
        };
        let value = values[START as usize] + gap / 2.0;
        let score = self.within_scale(self.aim.score(&value));
        Ok(is_closed(value, gap / FAR).then(|| (score, part.decided(&choices))))
    }

    /// Under the best choices.
    pub(super) fn chain(&self) -> &Chain {
        self.chain.get_or_init(|| self.chain_under(&self.choices))
    }

    fn chain_under(&self, choices: &[u32]) -> Chain {
        Chain::new(Part::of(&self.explorer.game, &self.order, |it| Some(choices[it as usize])))
    }

    /// Says so, if solving was too much work.
    pub(super) fn refusal(&self, why: Interruption) -> Interruption {
        match why {
            Interruption::Abort(_) => why,
            _ => refusals::unsolved(self.explorer, !self.order.cycles.is_empty()).into(),
        }
    }

    pub(super) fn has_decisions(&self) -> bool {
        self.explorer.game.shapes.iter().any(|it| matches!(it.kind, Kind::Choice(_)))
    }

    /// With the most that it can be out by.
    pub(super) fn score(&self) -> (f64, f64) {
        let score = self.aim.score(&(self.values[START as usize] + self.gap / 2.0));
        (
            self.within_scale(score),
            self.gap / 2.0 + 1e-11 * score.abs() + 1e-14 * self.payoffs.largest,
        )
    }

    /// Keeps rounding from taking a chance past 0 or 1.
    pub(super) fn within_scale(&self, score: f64) -> f64 {
        if self.aim.ty == Type::Bool { score.clamp(0.0, 1.0) } else { score }
    }

    /// Whether every play ends within a bound, with figures that are known exactly.
    fn is_finite(&self) -> bool {
        let mut reports = self.explorer.labels.effects.all.iter().flat_map(|it| &it.reports);
        self.explorer.is_complete()
            && self.order.cycles.is_empty()
            && !self.order.nodes.contains(&CUT)
            && !reports.any(|(_, value)| value.is_estimate())
    }

    /// Of a finite game, the value at the start and the choices, found in fractions.
    fn exactly(&self) -> Result<(Ratio, Vec<u32>), Interruption> {
        let game = &self.explorer.game;
        let payoffs = self.aim.payoffs(self.explorer);
        let mut solver = Solver::new(game, &payoffs, Ratio::default());
        solver.induce(&self.order.nodes, &mut self.budget.borrow_mut())?;
        self.budget.borrow_mut().waiting_bytes = 0;
        Ok((solver.values.swap_remove(START as usize), solver.choices))
    }

    pub(super) fn exact_score(&self) -> Result<Option<RBig>, Interruption> {
        let value = self.is_finite().then(|| self.exactly()).transpose()?;
        Ok(value.map(|(value, _)| self.aim.score(&value).reduced()))
    }

    /// In fractions if those are wanted and nothing is cut off.
    pub(super) fn reports(&self, exact: bool) -> Result<Solution, Interruption> {
        let labels = &self.explorer.labels;
        if exact && self.is_finite() {
            return self
                .tabulate(&self.chain_under(&self.exactly()?.1), &labels.chances::<Ratio>());
        }
        let floats = self.tabulate(self.chain(), &self.payoffs.chances)?;
        if exact && floats.unresolved == 0.0 && !self.chain().has_cycles() {
            self.tabulate(self.chain(), &labels.chances::<Ratio>())
        } else {
            Ok(floats)
        }
    }

    fn tabulate<N: Real>(&self, chain: &Chain, chances: &[N]) -> Result<Solution, Interruption> {
        let Explorer { labels, tallies, stops, .. } = self.explorer;
        let budget = &mut *self.budget.borrow_mut();
        let mut accumulator = Accumulator::default();
        let mut most_lost = N::default();
        let passes = tallies.iter().map(Some).chain(tallies.is_empty().then_some(None));
        for (pass, tally) in passes.enumerate() {
            let flow = chain.follow(labels, chances, tally.map(|it| *it.1), FAINT, budget)?;
            if pass == 0 {
                record(&mut accumulator, labels, &chain.effects(labels, chances, &flow), &flow);
            }
            if let Some((&column, _)) = tally {
                for (&value, amount) in &flow.ends {
                    accumulator.record(
                        Observable::Report(column),
                        Value::Int(value),
                        &amount.share(),
                    );
                }
            }
            if flow.lost.exceeds(&most_lost, 0.0) {
                most_lost = flow.lost;
            }
        }
        accumulator.unresolved.add(&most_lost.share());
        let mut solution = accumulator.solution(stops.graph.query, None);
        // Better choices than these may lie beyond what was explored.
        solution.unresolved =
            solution.unresolved.max(self.gap / FAR / self.payoffs.largest.max(1.0));
        solution.effort = stops.graph.budget.effort + budget.effort;
        Ok(solution)
    }
}

fn is_closed(value: f64, gap: f64) -> bool {
    gap <= GAP * value.abs().max(1.0)
}

/// What the edges report, and how much came to the end.
fn record<N: Real>(
    accumulator: &mut Accumulator<N::Weight>,
    labels: &Labels,
    effects: &[N],
    flow: &Flow<N>,
) {
    let (mut ended, mut changed) = (N::default(), N::default());
    flow.ends.values().for_each(|amount| ended.add(amount));
    for (effect, amount) in labels.effects.all.iter().zip(effects).filter(|it| !it.1.is_zero()) {
        let share = amount.share();
        effect
            .reports
            .iter()
            .for_each(|(column, value)| accumulator.record(*column, value.clone(), &share));
        if effect.reports.iter().any(|(column, _)| !matches!(column, Observable::Report(_))) {
            accumulator.end(&share, effect.reports.iter().map(|it| it.0));
            changed.add(amount);
        }
    }
    if ended.exceeds(&changed, 0.0) {
        ended.add(&changed.negated());
        accumulator.end(&ended.share(), []);
    }
}
