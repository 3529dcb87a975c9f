//! Deciding, from a few trial runs, what to keep as counters and what to leave out altogether.
//! A plan changes how long the work takes, and never its result.

use std::cmp::Reverse;

use super::{Halt, Query, trial};
use crate::check::typed::AttributeKind;
use crate::compile::{Footprint, Subject};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::run::RunMistake;
use crate::dice::Generator;
use crate::vm::{Address, Census, Machine, Plan, Sightings};

pub(super) const MAX_COUNTERS: usize = 8;

/// A stat that takes fewer values than this is cheaper as a part of the machine.
const COUNTER_VALUES: usize = 4;
/// With this many, it is a counter even if it is often read, and worth storing side by side.
const WIDE_VALUES: usize = 16;
const PILOT_TRIALS: usize = 16;
const PILOT_STEPS: u64 = 200_000;

pub(super) struct Strategy {
    pub plan: Plan,
    /// The counters whose values are stored side by side, widest first.
    pub dense: Vec<usize>,
    /// About how many steps one trial takes.
    pub steps: u64,
}

impl<'a> Query<'a> {
    /// A machine at the start.
    pub(super) fn start(&self, plan: &'a Plan) -> Machine<'a> {
        let (engine, code) = (self.engine, &self.inquiry.code);
        let mut machine =
            Machine::new(engine, &engine.quiet, code, self.world.clone(), &self.variables);
        machine.interrupt = self.interrupt;
        machine.follow(plan);
        machine
    }

    /// What the script, and the guards already in play, can read.
    fn footprints(&self) -> impl Iterator<Item = &Footprint> {
        let guards = self.world.conditions.iter().flat_map(|applied| &applied.guards);
        guards
            .map(|it| &self.engine.quiet.guard(&it.guard).footprint)
            .chain([&self.inquiry.footprint])
    }
}

/// Plays under a plan, and under a more careful one if that proves too hopeful.
pub(super) fn attempt<T>(
    query: &Query,
    mut play: impl FnMut(&Strategy) -> Result<T, Halt>,
) -> Result<T, Box<Diagnostic>> {
    let lean = omissions(query);
    let (census, steps) = pilot(query, &lean)?;
    // Timers far longer than any trial are taken never to run out, until that proves false.
    let mut timers: Vec<i64> =
        census.timers.iter().copied().filter(|&span| span / 2 > census.latest).collect();
    timers.sort_unstable_by_key(|&span| Reverse(span));
    let mut most_dense = MAX_COUNTERS;
    loop {
        let mut strategy = choose(&census, lean.clone(), timers.last().map(|span| span - 1), steps);
        strategy.dense.truncate(most_dense);
        match play(&strategy) {
            Ok(result) => return Ok(result),
            Err(Halt::Mistake(diagnostic)) => return Err(diagnostic),
            Err(Halt::Beyond) => _ = timers.pop(),
            Err(Halt::Unsuited) => most_dense = usize::from(strategy.dense.len() > 1),
        }
    }
}

/// A plan that leaves out what nothing reads.
fn omissions(query: &Query) -> Plan {
    let (reports_all, reports_outcome) = match query.inquiry.subject {
        Subject::Changes { outcome } => (true, outcome),
        _ => (false, false),
    };
    let stored = query.engine.program.attributes.iter().filter(|(_, attribute)| {
        !reports_all
            && matches!(attribute.kind, AttributeKind::Stat { .. } | AttributeKind::Resource(_))
    });
    Plan {
        counters: Vec::new(),
        forgets_clock: !query.footprints().any(|it| it.now),
        forgets_outcome: !reports_outcome && !query.footprints().any(|it| it.outcome),
        unread: stored
            .map(|(id, _)| id)
            .filter(|id| !query.footprints().any(|it| it.attributes.contains(id)))
            .collect(),
        horizon: None,
        started: query.world.now.int(),
    }
}

/// What some trials show, and their mean length in steps. Their errors are left for the real run.
fn pilot(query: &Query, lean: &Plan) -> Result<(Census, u64), Box<Diagnostic>> {
    let plan = Plan { forgets_clock: false, ..lean.clone() };
    let mut census =
        Box::new(Census { timers: query.world.deadlines().collect(), ..Census::default() });
    let (mut generator, mut trials, mut steps) = (Generator::new(0), 0, 0);
    let is_idle =
        |census: &Census, trials| trials >= 2 && census.cells.is_empty() && census.pass == 0;
    while trials < PILOT_TRIALS && (trials < 2 || steps < PILOT_STEPS) && !is_idle(&census, trials)
    {
        let mut machine = query.start(&plan);
        census.pass = 0;
        *machine.census() = Some(census);
        match trial::play(query, &mut machine, &mut generator, |_, _| ()) {
            Err(Halt::Mistake(diagnostic)) if RunMistake::is_exhaustion(&diagnostic) => {
                return Err(diagnostic);
            }
            _ => (trials, steps) = (trials + 1, steps + machine.take_steps()),
        }
        census = machine.census().take().unwrap_or_default();
    }
    Ok((*census, steps / trials as u64))
}

fn choose(census: &Census, mut plan: Plan, horizon: Option<i64>, steps: u64) -> Strategy {
    let is_clock = |address: &Address| matches!(address, Address::Clock(_));
    let (clocks, mut cells): (Vec<_>, Vec<_>) =
        census.cells.iter().partition(|(address, _)| is_clock(address));
    match clocks[..] {
        [(&clock, _)] if horizon.is_some() => {
            (plan.horizon, plan.forgets_clock) = (horizon, false);
            plan.counters.push(clock);
        }
        _ if !plan.forgets_clock => cells.extend(clocks),
        _ => {}
    }
    // A loop's count is a counter however short the trials were.
    cells.retain(|(address, seen)| {
        let least = if 2 * seen.reads < seen.additions { COUNTER_VALUES } else { WIDE_VALUES };
        !matches!(address, Address::Slot(..)) || seen.values.len() >= least
    });
    cells.sort_unstable_by_key(|&(address, seen)| (Reverse(seen.values.len()), address));
    cells.truncate(MAX_COUNTERS - plan.counters.len());
    let mut dense: Vec<_> =
        (plan.counters.len()..).zip(&cells).filter(|(_, (_, seen))| is_compact(seen)).collect();
    dense.sort_by_key(|(_, (_, seen))| Reverse((seen.varies, seen.values.len())));
    let wide = dense
        .iter()
        .take_while(|(_, (_, seen))| seen.varies && seen.values.len() >= WIDE_VALUES)
        .count();
    let dense = dense.into_iter().take(wide.max(1)).map(|(counter, _)| counter).collect();
    plan.counters.extend(cells.into_iter().map(|(&address, _)| address));
    Strategy { plan, dense, steps }
}

/// Whether its values lie close enough together to be stored side by side.
fn is_compact(seen: &Sightings) -> bool {
    let (least, most) = (seen.values.iter().min(), seen.values.iter().max());
    least
        .zip(most)
        .is_some_and(|(least, most)| most.abs_diff(*least) <= 64 * seen.values.len() as u64)
}
