//! Exact odds and simulation: two ways of driving the interpreter. `docs/odds-engine.md` has the
//! glossary, a worked example and the invariants.
//!
//! A `plan` picks what to leave out, and which values to keep out of the machine as counters. The
//! `graph` is then the Markov chain of the machine's stops, built as play reaches them. Exact odds
//! `propagate` a `state_distribution` of the counters through it, and a `sampler` walks it.

mod alias;
mod audit;
pub(crate) mod best;
mod budget;
mod changes;
mod commutation;
mod crowds;
mod dense_vector;
mod frequencies;
mod graph;
mod kernel;
mod loops;
mod packed_weight;
mod plan;
mod products;
mod propagate;
mod ranking;
mod rows;
mod sample;
mod sampler;
mod scores;
mod shared_dice;
mod solution;
mod state_distribution;
mod summaries;
mod tail;
mod trial;
mod vector_pool;
mod witness;

use std::sync::atomic::AtomicBool;

use dashu_int::UBig;
use dashu_ratio::RBig;

pub use audit::audit_plans;
pub(crate) use changes::explain_refusal;
pub(crate) use frequencies::Frequencies;
pub(crate) use sample::Sampling;
pub(crate) use scores::{STEP_WORK, estimate, exact_mean, trial_scores};
pub(crate) use solution::{Marginal, Observable, Solution};
pub(crate) use tail::Moments;

use plan::Options;
use tail::DEPTHS;

use crate::check::typed::Type;
use crate::compile::{QueryCode, Reported};
use crate::diagnostic::odds::OddsMistake;
use crate::diagnostic::{Diagnostic, Evaluated, Mistake};
use crate::vm::{Engine, Machine, Omitted, Value, World};

/// A script to be played in every way, from a given state.
#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub engine: &'a Engine,
    pub compiled: &'a QueryCode,
    pub world: World,
    pub variables: Vec<Value>,
    pub interrupt: Option<&'a AtomicBool>,
}

/// Why playing under one plan did not finish.
enum Abort {
    Mistake(Box<Diagnostic>),
    /// Play needed something that the plan left out.
    Missed(Omitted),
}

impl From<Box<Diagnostic>> for Abort {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::Mistake(diagnostic)
    }
}

/// The distribution of all that a script reports, in fractions or in floats. Dice and loops with
/// no limit are followed until every mean has settled.
pub(crate) fn odds(query: &Query, exact: bool) -> Evaluated<Solution> {
    settled(query, Options { exact, ..Options::PROPAGATING })
}

fn settled(query: &Query, options: Options) -> Evaluated<Solution> {
    let cut_off = DEPTHS[usize::from(!query.compiled.is_linear)];
    let mut options = Options { cut_off, ..options };
    loop {
        let solution = audited(query, options)?;
        let deeper = DEPTHS.into_iter().find(|&it| it < options.cut_off.min(solution.unresolved));
        match (solution.unsettled(), deeper) {
            (None, _) => return Ok(solution),
            (Some(_), Some(cut_off)) => {
                let allowance = options.allowance.saturating_sub(solution.effort);
                options = Options { cut_off, allowance, ..options };
            }
            (Some(report), None) => {
                let name = matches!(query.compiled.subject, Reported::Reports(_));
                let name = name.then(|| report.name.clone());
                return Err(Box::new(OddsMistake::UnsettledMean(name).at(query.compiled.span)));
            }
        }
    }
}

fn audited(query: &Query, options: Options) -> Evaluated<Solution> {
    let answer = follow(query, options);
    audit::audit(options, &answer, |other| follow(query, other));
    if audit::is_on() && answer.is_ok() {
        audit::play_some_trials(query);
    }
    answer
}

fn follow(query: &Query, options: Options) -> Evaluated<Solution> {
    // One allowance serves for every plan that is tried.
    let mut spent = 0;
    plan::attempt_hopefully(query, options, |strategy| match options.exact {
        true => propagate::propagate::<UBig>(query, strategy, &mut spent),
        false => propagate::propagate::<f64>(query, strategy, &mut spent),
    })
}

/// What some trials report. If it is interrupted, it gives what it has.
pub(crate) fn simulate(query: &Query, sampling: &Sampling) -> Evaluated<Frequencies> {
    let mut missed = Vec::new();
    let counted = plan::attempt(query, Options::USUAL, |strategy| {
        sample::sample(query, strategy, sampling).inspect_err(|abort| {
            if let Abort::Missed(part) = abort {
                missed.push(*part);
            }
        })
    })?;
    Ok(Frequencies { missed, ..counted })
}

/// The value of the `chance` or `mean` block that a machine has stopped at: a fraction, or an
/// estimate if some of the probability was cut off.
pub(crate) fn measure(machine: &mut Machine, compiled: &QueryCode) -> Evaluated<Value> {
    let (mut world, variables, interrupt) =
        (machine.world.clone(), machine.captured(), machine.interrupt);
    world.close_agenda();
    let query = Query { engine: machine.engine, compiled, world, variables, interrupt };
    if let Some(goal) = &compiled.goal {
        return best::measure(&query, goal, machine);
    }
    let mut solution = audited(&query, Options { exact: true, ..Options::PROPAGATING })?;
    machine.add_nested_effort(solution.effort);
    if let Some(mean) = solution.reports.first_mut().and_then(|it| it.exact_mean.take()) {
        return Ok(mean.into());
    }
    let exactly = |float: f64| RBig::try_from(float).unwrap_or_default();
    if let Reported::Value(Type::Bool) = compiled.subject {
        let chance = |wanted: bool| {
            let mut outcomes = solution.reports.iter().flat_map(|it| &it.outcomes);
            let exact =
                outcomes.find(|it| it.value.is_true() == wanted).and_then(|it| it.exact.clone());
            exact.map_or(RBig::ZERO, |(ways, all)| RBig::from_parts(ways.into(), all))
        };
        // Rounding outwards keeps the ends short enough to reckon with.
        let [low, high] = [chance(true), RBig::ONE - chance(false)].map(|it| it.to_f64().value());
        return Ok(Value::between(
            exactly(low.next_down().max(0.0)),
            exactly(high.next_up().min(1.0)),
        ));
    }
    if !compiled.is_linear || solution.unsettled().is_some() {
        solution = odds(&query, false)?;
    }
    let Some(moments) =
        solution.reports.first().and_then(|it| Moments::of(it, solution.unresolved))
    else {
        return Ok(Value::Int(0));
    };
    let (mean, error) = (moments.mean, moments.error(solution.unresolved, compiled.is_linear));
    Ok(Value::between(exactly(mean - error), exactly(mean + error)))
}
