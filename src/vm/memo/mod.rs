//! Remembering calls in a simulation, as trace trees.
//!
//! Trials repeat themselves. The knight strikes the raider a million times, and the interpreter
//! looks through the same conditions, handlers and modifiers each time, to arrive at "roll a d20,
//! and on 7 or more take d10 + 4 from this cell". The memo finds that residue by watching the
//! interpreter, so it knows no rule, and then runs the residue in the call's place.
//!
//! **Roots.** A trace starts at a call, a use, an event, a turn or a roll. It takes in all that this
//! sets off, and then the instructions that follow in the same frame. Its key is its place in the
//! code, its arguments, and who is in play.
//!
//! **Dry runs.** A root that has been met often enough is played on a copy of the machine and of
//! the dice. Each roll, and each `int` read from a cell, is a `Symbol`: a value that also writes on
//! a `Tape` what is done with it. Arithmetic becomes a step. A comparison becomes a guard, which
//! holds the answer that it gave. Code that needs the number itself pins it, with a guard on its
//! value. All else that is read, such as one creature's conditions, is guarded by a `Probe`. After
//! each call in the frame comes a checkpoint, with the `Effects` so far: the registers and cells
//! written, what has been applied and ended, and the time that has passed.
//!
//! **Trees.** Tapes from one state agree until a guard answers differently, so they form a tree.
//! To replay is to walk it with the real world and dice as far as it goes, and apply the effects of
//! the last checkpoint. A walk changes nothing before then. If it passes no checkpoint, the dice are
//! put back and the interpreter takes the step, whose inner calls are roots in their turn.
//!
//! **Joins.** Who is standing, who is weakest and whether the blow lands would multiply in one tree.
//! So after a few guards, at the next call or use, the tape ends its segment. It forgets all that its
//! guards have told it, and takes for the next segment's key just what play can still read: the live
//! registers of its frames, and its effects so far. All paths that come to "the knight is about to
//! strike the raider" then share one tree, and the trees add where they would have multiplied.
//!
//! **Assumptions.** Most stats are never assigned, and most conditions never applied. Reading those
//! takes no step: a tree lists what it took to be absent, and is dropped when a world first has it.
//!
//! A replay rolls the same dice, leaves the same world and counts the same steps as the
//! interpreter. So what a thread has remembered never changes a result. An instruction that
//! `dry_run` does not list ends a tape, and is left to the interpreter.

mod dry_run;
mod edits;
mod effects;
mod join;
mod node;
mod probe;
mod site;
mod tape;
mod tree;
mod walk;

pub(super) use effects::is_portable;
pub(super) use probe::Probe;
pub(super) use tape::Overlay;
pub(crate) use tape::Symbol;

use node::Link;
use probe::hash;
use site::Site;
use tree::{Forest, Fork};
use walk::{Walk, Walker};

use super::applications::CROWD;
use super::{Flow, Handle, Machine, Signal, Stop, Task, Value};
use crate::compile::{Arg, Features, NONE, Op};
use crate::diagnostic::Evaluated;
use crate::dice::Generator;

/// Places in the code share these, which can only cost time.
const SITES: usize = 4_096;
/// The first trials keep meeting new features, each of which would drop trees. So nothing is
/// recorded until so many looks in a row have met none.
const WARMING: u32 = 20_000;
/// The most values in a key.
const KEY_VALUES: usize = 64;
/// A root may start no deeper than this in calls and events, and go no further than this again,
/// which keeps it within the interpreter's limits.
const MAX_CALLS: usize = 2_000;
const MAX_EVENTS: usize = 40;

/// What one thread has learned about the trials of one query.
pub(crate) struct Memo {
    forest: Forest,
    sites: Box<[Site]>,
    walker: Walker,
    /// The features of the worlds that it has recorded in. It assumes the absence of any other.
    varying: Features,
    /// The looks that are left of `WARMING`.
    warming: u32,
    /// Whether to record all that it meets, however rare.
    is_eager: bool,
}

impl Memo {
    pub(crate) fn new(is_eager: bool) -> Self {
        let (forest, varying) = Default::default();
        Self {
            forest,
            sites: vec![Site::NEW; SITES].into(),
            walker: Walker::new(),
            varying,
            warming: 0,
            is_eager,
        }
    }

    /// Takes the machine's next step and all that it sets off, and perhaps more, if it can.
    #[inline(never)]
    fn replay<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        site: usize,
        generator: &mut Generator,
    ) -> Flow<'a, bool> {
        let features = &machine.world.history.features;
        if !features.is_within(&self.varying) {
            self.varying |= features;
            self.forest.allow_for(features);
            self.warming = if self.forest.nodes.is_empty() && !self.is_eager { WARMING } else { 0 };
        }
        if self.warming > 0 {
            self.warming -= 1;
            return Ok(false);
        }
        let Some(key) = machine.key() else { return Ok(false) };
        self.walker.walk(&mut self.forest, key, machine, generator);
        if let Some(fork) = self.walker.walk.unrecorded
            && self.record(fork, key, machine, site, generator)
        {
            return Ok(false);
        }
        let Walk { checkpoint, base, .. } = &self.walker.walk;
        let Some(reached) = checkpoint else {
            self.sites[site].missed(*base as u32);
            return Ok(false);
        };
        self.sites[site].walked(reached.totals.worth as i32);
        self.walker.apply(&self.forest, reached, machine).map(|()| true)
    }

    /// Takes back the latest walk and records the branch that it stopped at, if that is worth it.
    #[cold]
    fn record(
        &mut self,
        fork: Fork,
        key: u64,
        machine: &Machine,
        site: usize,
        generator: &mut Generator,
    ) -> bool {
        let (site, meetings) = (&mut self.sites[site], self.forest.meet(fork));
        let is_past_checkpoint = self.walker.walk.checkpoint.is_some();
        if meetings == 0
            || !(self.is_eager || site.is_worth_recording(meetings, is_past_checkpoint))
        {
            return false;
        }
        // The run may not reach the branch, which must then earn another.
        *self.forest.link(fork) = Link::UNRECORDED;
        self.walker.rewind(generator);
        let run = machine.dry_run(key, self.varying, generator.clone());
        site.recorded(run.work, run.first_worth);
        self.forest.graft(run, machine, &mut self.walker.signatures);
        true
    }
}

impl<'a> Machine<'a> {
    /// Makes it one play, which has the values of its counters and does not stop at loops.
    pub(crate) fn go_alone(&mut self) {
        (self.counters.is_alone, self.counters.is_retrying) = (true, false);
    }

    /// As `run`, but alone, and with its own dice.
    pub(crate) fn run_alone(
        &mut self,
        memo: &mut Memo,
        generator: &mut Generator,
    ) -> Evaluated<Stop<'a>> {
        self.go_alone();
        loop {
            match self.advance_alone(memo, generator) {
                Ok(()) => {}
                Err(Signal::Stop(Stop::Roll)) => self.roll(generator)?,
                Err(Signal::Stop(stop)) => return Ok(stop),
                Err(Signal::Fault(mistake)) => return Err(self.blame(*mistake)),
            }
        }
    }

    #[inline(always)]
    fn advance_alone(&mut self, memo: &mut Memo, generator: &mut Generator) -> Flow<'a> {
        let site = match self.next_waiting() {
            Some(Task::Fire { event, out: NONE, .. }) => Some(2 + event.0 as usize),
            Some(Task::Clamp(_)) => Some(0),
            Some(Task::Settle) if self.world.has_guards() => Some(1),
            Some(_) => None,
            None => {
                self.run_quick();
                let instruction = self.current();
                (is_root(&instruction.op) || matches!(instruction.op, Op::Roll(_)))
                    .then(|| std::ptr::from_ref(instruction).addr() / 8)
            }
        };
        if let Some(site) = site.map(|it| it % SITES)
            && memo.sites[site].is_awake()
            && memo.replay(self, site, generator)?
        {
            return Ok(());
        }
        self.step()
    }

    #[inline]
    fn next_waiting(&self) -> Option<&Task> {
        self.tasks.last().filter(|_| self.has_task())
    }

    /// Stands for the next step, unless that depends on what no probe looks at.
    #[inline(always)]
    fn key(&self) -> Option<u64> {
        let is_deep = self.stack.callers.len() > MAX_CALLS || self.events.len() > MAX_EVENTS;
        let is_crowded = self.world.conditions.len() > CROWD / 2;
        if is_deep || is_crowded || self.awaited().is_some() || self.judging.is_some() {
            return None;
        }
        let plan = self.counters.plan.map_or(0, |it| std::ptr::from_ref(it).addr());
        let (mut key, mut room) =
            (self.world.history.cast ^ (plan as u64).rotate_left(32), KEY_VALUES);
        if self.has_task() {
            return self.task_key(key);
        }
        let instruction = self.current();
        key ^= std::ptr::from_ref(instruction).addr() as u64;
        for &arg in &instruction.args {
            if let Arg::Register(register) = arg {
                key = feed(key, self.register(register), &mut room)?;
            }
        }
        Some(key)
    }

    #[inline(never)]
    fn task_key(&self, key: u64) -> Option<u64> {
        let mut room = KEY_VALUES;
        match &self.tasks[..] {
            // What a task schedules is merged with a clamp that waits behind it.
            [] | [.., Task::Clamp(_), _] => None,
            [.., task] => {
                if let Task::Fire { fields, .. } = task {
                    fields.iter().try_for_each(|it| feed(key, it, &mut room).map(drop))?;
                }
                Some(hash((key, task)))
            }
        }
    }
}

#[inline(always)]
fn is_root(op: &Op) -> bool {
    matches!(
        op,
        Op::Call(_)
            | Op::Formula(_)
            | Op::Modify(_)
            | Op::Maximum(_)
            | Op::Member(_)
            | Op::Known(_)
            | Op::Command(..)
            | Op::Fire { .. }
            | Op::Apply(_)
            | Op::Turn
            | Op::Creatures
            | Op::Settle
    )
}

/// Adds a value to a hash, unless it is too large or holds a handle, whose number means nothing.
#[inline(always)]
fn feed(key: u64, value: &Value, room: &mut usize) -> Option<u64> {
    if let Value::Int(whole) = value {
        Some(hash((key, whole)))
    } else {
        feed_other(key, value, room)
    }
}

fn feed_other(key: u64, value: &Value, room: &mut usize) -> Option<u64> {
    match value {
        Value::List(items) => {
            *room = room.checked_sub(items.len())?;
            items.iter().try_fold(hash((key, items.len(), 0u8)), |key, item| feed(key, item, room))
        }
        Value::Power(power) if power.active != Handle::NONE => None,
        Value::Application(_) | Value::Counter(_) => None,
        Value::Text(text) if text.len() > 8 * KEY_VALUES => None,
        _ => Some(hash((key, value, 1u8))),
    }
}
