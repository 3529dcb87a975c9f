//! Best play: the odds when decisions are made for an aim. `docs/odds-engine.md` has the outline.
//!
//! The `stops` of the interpreter are a graph, as for any odds. With the counters in their `roles`,
//! `explore` unfolds it into a `game`. That is put in order by its strongly connected components, and `solve` finds every
//! state's value. Then `follow` gives the reports from the `part` that the best choices reach, and a
//! `summary` puts those into words.

mod explore;
mod features;
mod follow;
mod game;
mod goal;
mod part;
mod real;
mod refusals;
mod roles;
mod rule_list;
mod solve;
mod solved;
mod stops;
mod summary;

use dashu_ratio::RBig;

pub use goal::Goal;
pub use summary::{Advice, Explanation, Policy};

use explore::{Explorer, Halt};
use game::Kind;
use goal::{Aim, Sides};
use roles::Roles;
use solved::Solved;
use stops::Stops;

use super::budget::Interruption;
use super::plan::{self, Options, Strategy};
use super::{Abort, Query, Solution, audit};
use crate::check::typed::Type;
use crate::compile::{GoalCode, Reported};
use crate::diagnostic::Evaluated;
use crate::dice::Generator;
use crate::vm::{Machine, Value};

/// The most probability that exploding dice may lose at one roll.
const CUT_OFF: f64 = 1e-20;
/// How many states are explored before the rest may be cut off, in floats and in fractions.
const FIRST_CUT: [usize; 2] = [2_000, 100_000];
/// The most edges of a game whose value a test is given as a fraction.
const EXACT_EDGES: usize = 1_000_000;

/// What goes with the odds under best play.
pub(crate) struct Findings {
    /// The name of the report that was aimed at.
    pub report: String,
    pub ty: Type,
    pub score: f64,
    /// Whether any decision came up that is on either side.
    pub has_decisions: bool,
    /// `None` unless it was asked for and could be finished.
    pub explanation: Option<Explanation>,
}

/// Is told now and then how many states have been explored.
pub(crate) type Watcher<'w> = &'w dyn Fn(u64);

pub(crate) fn odds(
    query: &Query,
    goal: &Goal,
    exact: bool,
    watcher: Watcher,
) -> Evaluated<(Solution, Findings)> {
    let question = Question { query, goal, sides: &Sides::named(query, goal)?, watcher };
    let options = Options { exact, cut_off: CUT_OFF, ..Options::USUAL };
    let (solution, findings) = question.answer(options, |solved| {
        let (solution, Aim { name, ty, .. }) = (solved.reports(exact)?, &solved.aim);
        Ok((
            solution,
            Findings {
                report: name.clone(),
                ty: ty.clone(),
                score: solved.score().0,
                has_decisions: solved.has_decisions(),
                explanation: goal.explains.then(|| summary::explain(solved).ok()).flatten(),
            },
        ))
    })?;
    let solution = Ok(solution);
    audit::audit(options, &solution, |other| question.answer(other, |it| it.reports(exact)));
    Ok((solution?, findings))
}

/// The value of the `highest` or `lowest` block that a machine has stopped at.
pub(super) fn measure(query: &Query, written: &GoalCode, machine: &Machine) -> Evaluated<Value> {
    let goal = Goal { extreme: written.extreme, ..Goal::highest("value") };
    let sides = Sides::written(machine, written)?;
    let question = Question { query, goal: &goal, sides: &sides, watcher: &|_| () };
    question.answer(Options { exact: true, cut_off: CUT_OFF, ..Options::USUAL }, |solved| {
        if solved.explorer.game.targets.len() <= EXACT_EDGES
            && let Some(score) = solved.exact_score()?
        {
            return Ok(score.into());
        }
        let (score, error) = solved.score();
        let end = |end: f64| RBig::try_from(solved.within_scale(end)).unwrap_or_default();
        Ok(Value::between(end(score - error), end(score + error)))
    })
}

struct Question<'q> {
    query: &'q Query<'q>,
    goal: &'q Goal,
    sides: &'q Sides,
    watcher: Watcher<'q>,
}

impl Question<'_> {
    /// Solves the game, and gives what `finish` makes of it.
    fn answer<T>(
        &self,
        options: Options,
        finish: impl Fn(&Solved) -> Result<T, Interruption>,
    ) -> Evaluated<T> {
        if !matches!(self.query.compiled.subject, Reported::Changes { .. }) {
            Aim::find(self.query, self.goal, &[])?;
        }
        plan::attempt_hopefully(self.query, options, |strategy| self.under(strategy, &finish))
    }

    fn under<T>(
        &self,
        strategy: &Strategy,
        finish: &impl Fn(&Solved) -> Result<T, Interruption>,
    ) -> Result<T, Abort> {
        let mut stops = Stops::new(self.query, strategy, self.sides);
        let mut roles = Roles::new(strategy.plan.counters.len(), stops.clock());
        let seen = stops.scout().map_err(|it| refusals::unscouted(&stops, it))?;
        let mut is_dense = true;
        loop {
            roles.hold(&stops.graph);
            let dense = explore::densest(&roles, &seen).filter(|_| is_dense);
            let mut explorer = Explorer::new(&mut stops, &mut roles, dense);
            match self.explored(&mut explorer, finish) {
                Ok(answer) => return Ok(answer),
                Err(Halt::Recast) => roles.changes += 1,
                Err(Halt::Scattered) => is_dense = false,
                Err(Halt::Fault(state, node)) => {
                    return Err(refusals::fault(&explorer, state, node));
                }
                Err(Halt::Interrupted(why)) => return Err(refusals::unexplored(&explorer, why)),
            }
        }
    }

    /// Explores until no state is left, or until what is left cannot move the score.
    fn explored<T>(
        &self,
        explorer: &mut Explorer,
        finish: &impl Fn(&Solved) -> Result<T, Interruption>,
    ) -> Result<T, Halt> {
        const BATCH: usize = 100_000;
        let (mut count, mut next_cut) =
            (0, FIRST_CUT[usize::from(explorer.stops.strategy.options.exact)]);
        loop {
            count = next_cut.min(count + BATCH);
            explorer.explore(count)?;
            (self.watcher)(explorer.game.states.len() as u64);
            if (explorer.is_complete() || (count == next_cut && !is_frontier_near(explorer)))
                && let Some(solved) = Solved::new(explorer, self.goal)?
            {
                return Ok(finish(&solved).map_err(|why| solved.refusal(why))?);
            }
            next_cut *= if count == next_cut { 3 } else { 1 };
        }
    }
}

/// Whether random play soon comes to a state that is not explored, so that it is too early to cut.
fn is_frontier_near(explorer: &Explorer) -> bool {
    let (game, mut dice) = (&explorer.game, Generator::new(0));
    let (chances, mut state) = (explorer.labels.chances::<f64>(), game::START);
    for _ in 0..game.states.len() {
        let (shape, targets) = game.at(state);
        state = match shape.kind {
            Kind::Open if state != game::CUT => return true,
            Kind::Open | Kind::End => game::START,
            Kind::Choice(_) => targets[dice.below(targets.len() as u64) as usize],
            Kind::Chance => {
                let mut left = dice.fraction();
                let at = chances[shape.edges.clone()].iter().position(|chance| {
                    left -= chance;
                    left < 0.0
                });
                targets[at.unwrap_or(0)]
            }
        };
    }
    false
}
