//! Exact odds and simulation: two ways of driving the interpreter.
//!
//! Both run on a `graph` of the machine's stops, built as play reaches them. A `plan` first picks
//! the values, such as hit points and a count of rounds, to keep out of the machine as counters, so
//! that one stretch of the graph serves every round of a fight. Exact odds then `spread` whole
//! distributions of the counters over the graph, and a simulation walks it.

mod alias;
mod amount;
mod budget;
mod changes;
mod findings;
mod graph;
mod line;
mod loops;
mod mass;
mod plan;
mod products;
mod rows;
mod sample;
mod spread;
mod trial;
mod walk;
mod witness;

use std::sync::atomic::AtomicBool;

use dashu_int::UBig;
use dashu_ratio::RBig;

pub(crate) use changes::explain_refusal;
pub(crate) use findings::{Column, Findings, Report};
pub(crate) use sample::Sampling;

use crate::compile::Inquiry;
use crate::diagnostic::Diagnostic;
use crate::vm::{Engine, Machine, Value, World};

/// A script to be played in every way, from a given state.
#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub engine: &'a Engine,
    pub inquiry: &'a Inquiry,
    pub world: World,
    pub variables: Vec<Value>,
    pub interrupt: Option<&'a AtomicBool>,
}

/// Why playing under one plan did not finish.
enum Halt {
    Mistake(Box<Diagnostic>),
    /// Time passed the plan's horizon.
    Beyond,
    /// The counters that were to be stored densely are spread too thinly, or are entangled.
    Unsuited,
}

impl From<Box<Diagnostic>> for Halt {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::Mistake(diagnostic)
    }
}

impl<'a> Query<'a> {
    /// For a machine that has stopped at a `chance` or `mean` block.
    pub(crate) fn at(machine: &Machine<'a>, inquiry: &'a Inquiry) -> Self {
        let (world, variables) = (machine.world.clone(), machine.captured());
        Self { engine: machine.engine, inquiry, world, variables, interrupt: machine.interrupt }
    }
}

/// The distribution of all that a script reports, in fractions or in floats.
pub(crate) fn odds(query: &Query, exact: bool) -> Result<Findings, Box<Diagnostic>> {
    match exact {
        true => plan::attempt(query, |strategy| spread::spread::<UBig>(query, strategy)),
        false => plan::attempt(query, |strategy| spread::spread::<f64>(query, strategy)),
    }
}

/// The same by sampling. If it is interrupted, it gives what it has.
pub(crate) fn simulate(query: &Query, sampling: &Sampling) -> Result<Findings, Box<Diagnostic>> {
    plan::attempt(query, |strategy| sample::sample(query, strategy, sampling))
}

/// The value of the `chance` or `mean` block that a machine has stopped at.
///
/// Where some of the probability was cut off, it is the simplest fraction within 1e-11.
pub(crate) fn measure(machine: &Machine, inquiry: &Inquiry) -> Result<Value, Box<Diagnostic>> {
    let findings = odds(&Query::at(machine, inquiry), true)?;
    let mean = findings.reports.into_iter().next().and_then(|it| it.exact_mean).unwrap_or_default();
    if findings.unresolved == 0.0 {
        return Ok(mean.into());
    }
    let slack = RBig::from_parts(1.into(), UBig::from(100_000_000_000u64));
    Ok(RBig::simplest_in(&mean - &slack, mean + slack).into())
}
