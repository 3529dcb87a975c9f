//! Deciding, from a few trial runs, what to keep as counters and what to leave out altogether.
//! A plan changes how long the work takes, and never its result: see `vm::omissions`.
//!
//! A cell with `n` values multiplies the nodes by `n` if the machine holds it. As a counter it
//! multiplies only the arithmetic, which is far cheaper than running the machine, but each comparison
//! adds a node, and each exact read adds `n` edges. Hence the rules of thumb in `choose`:
//!
//! - A stat that is added to over twice as often as it is read is a counter from `COUNTER_VALUES`
//!   values. One that is read more often needs `WIDE_VALUES`, except in plain odds, where a read
//!   is traced once for many values.
//!   The values between those seen count too, and so do those of the same stat of other creatures.
//! - A `var` that is added to is one if it outlasts rolls, however few its values, since a loop's count
//!   has more than short trials show. In plain odds, one that mostly starts afresh, and is read twice
//!   for each addition, is not: the machine would only have to ask for it back.
//! - The `MAX_COUNTERS` with the most values are kept.
//! - Those that are wide, compact, and differ between trials in one pass are stored densely. If none
//!   is, the widest compact one is. If they prove entangled, those that were only guessed to be wide
//!   are given up first, and then all but one.
//! - A timer over twice as long as the longest trial sets the horizon, and is never counted down.
//!   That spares a node for each time that it could have left. Where other timers may last over two
//!   rounds, plain odds have `TIMER_COUNTERS` more counters for them.
//!
//! What no code in reach can read is always left out. Exact odds also *hope* to do without what the
//! trials changed and did not read, from the point after which they did not. After `DASHED_HOPES`
//! fresh starts they give that up.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::budget::{MAX_EFFORT, MAX_PROPAGATION_EFFORT};
use super::crowds::{Merging, is_of_member};
use super::{Abort, Query, trial};
use crate::check::Footprint;
use crate::check::typed::{AttributeId, EventId, Id};
use crate::compile::Reported;
use crate::diagnostic::Evaluated;
use crate::diagnostic::run::RunMistake;
use crate::dice::{CUT_OFF, Generator};
use crate::vm::{
    Address, CellStatistics, Epoch, Machine, Omissions, Omitted, Phase, Plan, Profile, Stop,
    SymbolicMachine, Value,
};

pub(super) const MAX_COUNTERS: usize = 8;

/// A stat that takes fewer values than this is cheaper as a part of the machine.
const COUNTER_VALUES: usize = 4;
/// With this many, it is a counter even if it is often read, and worth storing side by side.
const WIDE_VALUES: usize = 16;
const PILOT_TRIALS: usize = 16;
const PILOT_STEPS: u64 = 200_000;
/// A trial is given up after this many.
const LONGEST_TRIAL: u64 = 3_000_000;
const TIMER_COUNTERS: usize = 2;
/// Rules whose trials take more steps than this have rare timers that the trials do not show.
const HEAVY_STEPS: u64 = 10_000;
const DASHED_HOPES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Whether to work in fractions.
    pub exact: bool,
    /// The most probability that one cut may lose.
    pub cut_off: f64,
    /// The most effort that one plan may take.
    pub allowance: u64,
    pub planner: Planner,
    /// Whether the driver is `propagate`, for which a counter costs the least.
    pub propagates: bool,
}

/// All but the usual one are for the `audit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Planner {
    Usual,
    /// No omissions and no counters.
    Empty,
    /// Every cell that is added to is a counter.
    CountingAll,
    /// Everything is left out until it is missed.
    OmittingAll,
    /// Like creatures are merged, however few.
    Merging,
}

impl Options {
    pub(super) const USUAL: Self = Self {
        exact: false,
        cut_off: CUT_OFF,
        allowance: MAX_EFFORT,
        planner: Planner::Usual,
        propagates: false,
    };
    pub(super) const PROPAGATING: Self =
        Self { allowance: MAX_PROPAGATION_EFFORT, propagates: true, ..Self::USUAL };
}

pub(super) struct Strategy {
    pub options: Options,
    pub plan: Plan,
    /// The counters whose values are stored side by side, widest first.
    pub dense: Vec<usize>,
    /// How many of the first of those were seen to be wide, and not just guessed to be.
    pub surely_dense: usize,
    /// About how many steps one trial takes.
    pub steps: u64,
}

impl Strategy {
    /// With no counters, and no omission that only a rare trial would miss: that would have all
    /// those before it played again.
    pub(super) fn for_lone_trials(&self) -> Self {
        let omissions = Omissions { horizon: None, undoing: false, ..self.plan.omissions.clone() };
        let plan = Plan { omissions, started: self.plan.started, ..Plan::default() };
        Self { plan, dense: Vec::new(), ..*self }
    }
}

impl<'a> Query<'a> {
    /// A machine at the start.
    pub(super) fn start(&self, plan: &'a Plan) -> SymbolicMachine<'a> {
        let (engine, code) = (self.engine, &self.compiled.code);
        let image = if self.compiled.decides { engine.deciding() } else { &engine.quiet };
        let mut machine = Machine::new(engine, image, code, self.world.clone(), &self.variables);
        (machine.attended, machine.took_else) =
            (self.compiled.decides, Some(&self.compiled.took_else));
        machine.interrupt = self.interrupt;
        SymbolicMachine::new(machine, plan)
    }

    /// What the script, and the guards already in play, can read.
    fn footprints(&self) -> impl Iterator<Item = &Footprint> {
        let guards = self.world.conditions.iter().flat_map(|applied| &applied.guards);
        guards
            .map(|it| &self.engine.quiet.guard(&it.guard).footprint)
            .chain([&self.compiled.footprint])
    }
}

/// Plays under a plan, and under a more careful one each time that proves too hopeful.
pub(super) fn attempt<T>(
    query: &Query,
    options: Options,
    play: impl FnMut(&Strategy) -> Result<T, Abort>,
) -> Evaluated<T> {
    attempt_with(query, options, false, play)
}

/// The same, for a driver that soon finds out whatever play can read.
pub(super) fn attempt_hopefully<T>(
    query: &Query,
    options: Options,
    play: impl FnMut(&Strategy) -> Result<T, Abort>,
) -> Evaluated<T> {
    let reports_all = matches!(query.compiled.subject, Reported::Changes { .. });
    attempt_with(query, options, options.planner != Planner::Empty && !reports_all, play)
}

fn attempt_with<T>(
    query: &Query,
    options: Options,
    mut is_hopeful: bool,
    mut play: impl FnMut(&Strategy) -> Result<T, Abort>,
) -> Evaluated<T> {
    let (mut omissions, mut dashed) = (omissions(query, options), Vec::new());
    // The longest timer that must be counted down.
    let mut outlived = if options.planner == Planner::Empty { i64::MAX } else { 0 };
    let pilot_steps = if options.propagates { 3 * PILOT_STEPS } else { PILOT_STEPS };
    let mut merging = Merging::default();
    loop {
        let mut timer = None;
        let result = pilot(query, &omissions, pilot_steps).and_then(|(profile, steps)| {
            // Timers far longer than any trial are taken never to run out.
            let is_far =
                |span: i64| span / 2 > profile.latest || options.planner == Planner::OmittingAll;
            timer = profile.timers.iter().copied().filter(|&it| it > outlived && is_far(it)).min();
            let mut omissions =
                Omissions { horizon: timer.map(|span| span - 1), ..omissions.clone() };
            let hopes = if is_hopeful { hopes(&profile, &dashed) } else { Vec::new() };
            let (at_once, later) = hopes.split_at(hopes.partition_point(|it| it.0.is_none()));
            at_once.iter().for_each(|&(_, part)| omit(&mut omissions, part));
            merging.attempt(query, &profile, options, |crowds, options| {
                // A renaming would not reach a deferred list's ledger, or tell what has lapsed.
                let is_plain = crowds.is_empty();
                let omissions =
                    Omissions { lists: omissions.lists && is_plain, ..omissions.clone() };
                let mut strategy = choose(query, &profile, omissions, crowds, options, steps);
                if is_hopeful && options.propagates && is_plain {
                    strategy.plan.omissions.lapsing = lapsing(query, &profile, &strategy, &dashed);
                }
                add_phases(&mut strategy.plan, later);
                play(&strategy)
            })
        });
        match result {
            Ok(result) => return Ok(result),
            Err(Abort::Mistake(diagnostic)) => return Err(diagnostic),
            Err(Abort::Missed(Omitted::Deadlines)) => outlived = timer.unwrap_or(i64::MAX),
            Err(Abort::Missed(Omitted::Anything)) => {
                (outlived, is_hopeful) = (i64::MAX, false);
                omissions.restore(Omitted::Anything);
            }
            Err(Abort::Missed(part)) if omissions.contains(part) => omissions.restore(part),
            Err(Abort::Missed(part)) => {
                dashed.push(part);
                is_hopeful &= dashed.len() < DASHED_HOPES;
            }
        }
    }
}

/// What nothing seems to read.
fn omissions(query: &Query, Options { planner, propagates, .. }: Options) -> Omissions {
    if planner == Planner::Empty {
        return Omissions::default();
    }
    let (reports_all, reports_outcome) = match query.compiled.subject {
        Reported::Changes { outcome } => (true, outcome),
        _ => (false, false),
    };
    let is_unread = |reads: &dyn Fn(&Footprint) -> bool| {
        planner == Planner::OmittingAll || !query.footprints().any(reads)
    };
    let attributes = query.engine.program.attributes.iter();
    Omissions {
        attributes: attributes
            .map(|(id, _)| !reports_all && is_unread(&|it| it.attributes.contains(&id)))
            .collect(),
        clock: is_unread(&|it| it.now),
        outcome: !reports_outcome,
        ages: true,
        undoing: true,
        lists: propagates,
        ..Omissions::default()
    }
}

/// What the trials changed and had done with before their last roll, by how late they read it.
fn hopes<'p>(profile: &'p Profile, dashed: &[Omitted]) -> Vec<(Option<&'p Epoch>, Omitted)> {
    let changed = profile.cells.keys().filter_map(|it| it.part()).chain(profile.stored.clone());
    let mut hopes: Vec<_> = changed
        .filter(|part| !dashed.contains(part))
        .map(|part| (profile.last_reads.get(&part), part))
        .filter(|&(read, part)| {
            read.is_none_or(|it| part != Omitted::Clock && *it < profile.last_roll)
        })
        .collect();
    hopes.sort_by_key(|&(read, _)| read);
    hopes
}

/// The resources that each turn refills, which the trials spent and read only in their owner's turn.
fn lapsing(
    query: &Query,
    profile: &Profile,
    Strategy { plan, options, .. }: &Strategy,
    dashed: &[Omitted],
) -> Vec<AttributeId> {
    let refilled = query.engine.layout.events[EventId::TURN_START.index()].refills.iter();
    let lapses = |&id: &AttributeId| {
        let is_own = |address: &Address| address.part() == Some(Omitted::Attribute(id));
        profile.cells.keys().any(is_own)
            && !plan.counters.iter().any(is_own)
            && !plan.omissions.contains(Omitted::Attribute(id))
            && !dashed.contains(&Omitted::Leftovers(id))
            && (options.planner == Planner::OmittingAll || !profile.read_off_turn.contains(&id))
    };
    refilled.copied().filter(lapses).collect()
}

fn omit(omissions: &mut Omissions, part: Omitted) {
    match part {
        Omitted::Attribute(id) => omissions.attributes[id.index()] = true,
        _ => omissions.clock = true,
    }
}

/// Follows a plan with one for each epoch after which more is left out.
fn add_phases(mut plan: &mut Plan, hopes: &[(Option<&Epoch>, Omitted)]) {
    for alike in hopes.chunk_by(|a, b| a.0 == b.0) {
        let mut next = Phase { after: alike[0].0.cloned().unwrap_or_default(), plan: plan.clone() };
        alike.iter().for_each(|&(_, part)| omit(&mut next.plan.omissions, part));
        plan = &mut plan.later.insert(Box::new(next)).plan;
    }
}

/// What some trials show, and their mean length in steps. Their errors are left for the real run.
fn pilot(query: &Query, omissions: &Omissions, most_steps: u64) -> Result<(Profile, u64), Abort> {
    let (omissions, started) =
        (Omissions { clock: false, ..omissions.clone() }, query.world.now.int());
    let plan = Plan { omissions, started, ..Plan::default() };
    let mut profile =
        Box::new(Profile { timers: query.world.deadlines().collect(), ..Profile::default() });
    let (mut generator, mut trials, mut steps) = (Generator::new(0), 0, 0);
    let is_idle =
        |profile: &Profile, trials| trials >= 2 && profile.cells.is_empty() && profile.pass == 0;
    while trials < PILOT_TRIALS && (trials < 2 || steps < most_steps) && !is_idle(&profile, trials)
    {
        let mut machine = query.start(&plan);
        profile.pass = 0;
        *machine.profile() = Some(profile);
        match pilot_trial(&mut machine, &mut generator, &mut steps) {
            Err(Abort::Mistake(diagnostic)) if RunMistake::is_exhaustion(&diagnostic) => {
                return Err(diagnostic.into());
            }
            Err(missed @ Abort::Missed(_)) => return Err(missed),
            _ => trials += 1,
        }
        profile = machine.profile().take().unwrap_or_default();
    }
    Ok((*profile, steps / trials as u64))
}

fn pilot_trial(
    machine: &mut SymbolicMachine,
    generator: &mut Generator,
    steps: &mut u64,
) -> Result<(), Abort> {
    let limit = *steps + LONGEST_TRIAL;
    loop {
        let stop = trial::run(machine, &mut |_, _| ());
        *steps += machine.take_steps() + machine.take_nested_effort() / 8;
        match stop? {
            Stop::Roll | Stop::Loop | Stop::Prompt(_) if *steps > limit => return Ok(()),
            Stop::Roll => {
                machine.profile_roll();
                machine.forgo_undoing();
                machine.roll(generator)?;
            }
            Stop::Loop => {
                machine.profile().iter_mut().for_each(|profile| profile.pass += 1);
                machine.answer(Value::Void);
            }
            Stop::Prompt(prompt) => {
                machine.profile_roll();
                machine.decide_at_random(&prompt, generator)?;
                // Such answers may never bring play to an end, so they bring the limit on sooner.
                *steps += 200;
            }
            Stop::Missed(part) => return Err(Abort::Missed(part)),
            _ => return Ok(()),
        }
    }
}

fn choose(
    query: &Query,
    profile: &Profile,
    omissions: Omissions,
    crowds: Vec<Range<usize>>,
    options: Options,
    steps: u64,
) -> Strategy {
    let mut plan = Plan { omissions, crowds, started: query.world.now.int(), ..Plan::default() };
    let is_clock = |address: &Address| matches!(address, Address::Clock(_));
    let (clocks, mut cells): (Vec<_>, Vec<_>) =
        profile.cells.iter().partition(|(address, _)| is_clock(address));
    match (&clocks[..], plan.omissions.horizon.take()) {
        (&[(&clock, _)], horizon @ Some(_)) => {
            (plan.omissions.horizon, plan.omissions.clock) = (horizon, false);
            plan.counters.push(clock);
        }
        _ if !plan.omissions.clock => cells.extend(clocks),
        _ => {}
    }
    cells.retain(|(address, _)| address.part().is_none_or(|it| !plan.omissions.contains(it)));
    cells.retain(|(address, _)| !is_of_member(address, &plan.crowds));
    let mut breadths = FxHashMap::default();
    for (address, seen) in &cells {
        let most = breadths.entry(address.part()).or_default();
        *most = own_breadth(seen).max(*most);
    }
    let breadth = |address: &Address, seen: &CellStatistics| match address {
        Address::Slot(..) => breadths[&address.part()],
        _ => own_breadth(seen),
    };
    cells.retain(|(address, seen)| {
        let is_cheap = options.propagates || 2 * seen.reads < seen.additions;
        let least = if is_cheap { COUNTER_VALUES } else { WIDE_VALUES };
        match (options.planner, address) {
            (Planner::Empty, _) => false,
            (Planner::CountingAll, _) | (_, Address::Clock(_)) => true,
            (_, Address::Slot(..)) => breadth(address, seen) >= least,
            (_, Address::Register(_) | Address::Timer(_)) => {
                let is_scratch = options.propagates
                    && seen.reads >= 2 * seen.additions
                    && 2 * seen.accumulations <= seen.additions;
                2 * (seen.rolls + 1) >= seen.additions && !is_scratch
            }
        }
    });
    cells.sort_unstable_by_key(|&(address, seen)| {
        (Reverse((breadth(address, seen), seen.values.len())), address)
    });
    cells.truncate(MAX_COUNTERS - plan.counters.len());
    let mut dense: Vec<_> =
        (plan.counters.len()..).zip(&cells).filter(|(_, (_, seen))| is_compact(seen)).collect();
    let is_wide = |address, seen: &CellStatistics| {
        let is_broad = breadth(address, seen) >= WIDE_VALUES;
        seen.varies && (is_broad || options.planner == Planner::CountingAll)
    };
    let is_sure = |seen: &CellStatistics| seen.varies && seen.values.len() >= WIDE_VALUES;
    dense.sort_by_key(|&(_, &(address, seen))| {
        Reverse((is_sure(seen), is_wide(address, seen), seen.varies))
    });
    let surely_dense = dense.iter().filter(|(_, (_, seen))| is_sure(seen)).count();
    let wide = dense.iter().filter(|&&(_, &(address, seen))| is_wide(address, seen)).count();
    let dense = dense.into_iter().take(wide.max(1)).map(|(counter, _)| counter).collect();
    plan.counters.extend(cells.into_iter().map(|(&address, _)| address));
    let mut strategy = Strategy { options, plan, dense, surely_dense, steps };
    strategy.plan.counters.extend(timer_counters(profile, &strategy));
    strategy
}

fn timer_counters(profile: &Profile, strategy: &Strategy) -> Vec<Address> {
    let (shortest, horizon) = (2 * profile.round, strategy.plan.omissions.horizon);
    let is_long = |&span: &i64| span > shortest && horizon.is_none_or(|it| span <= it);
    let is_likely = strategy.steps > HEAVY_STEPS || profile.timers.iter().any(is_long);
    let shortest = match strategy.options.planner {
        _ if !strategy.options.propagates || profile.latest == 0 => None,
        // Its mark would tell a creature apart.
        _ if !strategy.plan.crowds.is_empty() => None,
        Planner::Empty => None,
        Planner::CountingAll => Some(0),
        Planner::Usual | Planner::OmittingAll | Planner::Merging => is_likely.then_some(shortest),
    };
    shortest.map_or(Vec::new(), |it| vec![Address::Timer(it); TIMER_COUNTERS])
}

/// About how many values it can have. Dice leave gaps in a few trials that they fill in others.
fn own_breadth(seen: &CellStatistics) -> usize {
    let (least, most) = (seen.values.iter().min(), seen.values.iter().max());
    let between = least.zip(most).map_or(0, |(least, most)| most.abs_diff(*least));
    let is_spread = seen.values.len() >= 3 && seen.varies && is_compact(seen);
    if is_spread { between as usize + 1 } else { seen.values.len() }
}

/// Whether its values lie close enough together to be stored side by side.
fn is_compact(seen: &CellStatistics) -> bool {
    let (least, most) = (seen.values.iter().min(), seen.values.iter().max());
    least
        .zip(most)
        .is_some_and(|(least, most)| most.abs_diff(*least) <= 64 * seen.values.len() as u64)
}
