//! Playing one root on a copy of the machine, and telling which steps a tape can stand for.

use std::sync::Arc;

use super::effects::{Effects, NO_OUTCOME, pinned};
use super::probe::{self, Probe};
use super::site::{LOOK, STEP};
use super::tape::{Overlay, Recording, Segment, Step, Tape, Totals};
use super::{MAX_CALLS, MAX_EVENTS, is_root, join};
use crate::check::typed::{Builtin, CreatureId, Verb};
use crate::compile::{Arg, Features, Instruction, NONE, Op, Register};
use crate::diagnostic::run::RunMistake;
use crate::dice::Generator;
use crate::vm::applications::CROWD;
use crate::vm::clock::Expiring;
use crate::vm::{Flow, Machine, Signal, Stop, Task, Value};

/// The most steps of the interpreter, and of the tape, in one segment. Past a third of either, it
/// starts no further instruction of its frame.
const MAX_WORK: u32 = 15_000;
const MAX_TAPE: usize = 500;
/// The most steps of the interpreter in all.
const MAX_RUN: u32 = 40_000;

/// A segment ends at the next junction once its guards come to this, where a wide probe counts as 1.
const JOIN_BREADTH: u32 = 8;
const GUARD_BREADTH: u32 = 4;

pub(super) struct DryRun {
    pub segments: Vec<Segment>,
    pub checkpoints: Vec<Option<Effects>>,
    /// In steps of the interpreter.
    pub work: u32,
    /// What a replay of its first instruction saves.
    pub first_worth: u32,
}

struct Recorder<'m, 'a> {
    key: u64,
    start: &'m Machine<'a>,
    copy: Machine<'a>,
    tape: Arc<Tape>,
    generator: Generator,
    /// The frame's registers that the tape stands for, and those that it has written.
    known: Vec<Register>,
    written: Vec<Register>,
    checkpoints: Vec<Option<Effects>>,
    /// As they were at the last join.
    joined: Totals,
    /// What it would cost to get this far with only the inner roots replayed.
    worth: u32,
    passed: Option<i64>,
    /// Those whose turn has begun in this round.
    acted: Option<Vec<CreatureId>>,
}

impl<'a> Machine<'a> {
    pub(super) fn dry_run(&self, key: u64, varying: Features, generator: Generator) -> DryRun {
        let tape = Tape::new(varying, self);
        tape.lock().segment.key = key;
        let mut copy = self.clone();
        let overlay = Overlay { tape: tape.clone(), writes: Vec::new() };
        copy.world.history.overlay = Some(Box::new(overlay));
        (copy.world.outcome, copy.interrupt) = (NO_OUTCOME, None);
        copy.take_steps();
        let (known, written, checkpoints, joined, worth, passed, acted) = Default::default();
        let mut recorder = Recorder {
            key,
            joined,
            start: self,
            copy,
            tape,
            generator,
            known,
            written,
            checkpoints,
            worth,
            passed,
            acted,
        };
        let is_through = recorder.play_step(true).is_some();
        let first_worth = if is_through { recorder.worth } else { 0 };
        if is_through && recorder.checkpoint().is_some() && !self.has_task() {
            recorder.play_on();
        }
        let Recording { earlier: mut segments, mut segment, .. } =
            std::mem::take(&mut *recorder.tape.lock());
        // A run that gets there sooner may go further.
        if recorder.totals().steps <= MAX_RUN || segments.is_empty() {
            segment.steps.push((Step::End, 0));
            segments.push(segment);
        }
        DryRun {
            segments,
            checkpoints: recorder.checkpoints,
            work: recorder.copy.take_steps() as u32,
            first_worth,
        }
    }
}

impl Recorder<'_, '_> {
    fn totals(&self) -> Totals {
        Totals {
            steps: self.copy.steps_taken() as u32,
            items_made: (self.copy.items_made - self.start.items_made) as u32,
            worth: self.worth,
        }
    }

    fn since_join(&self) -> Totals {
        self.totals().with(self.joined, u32::saturating_sub)
    }

    /// Ends the segment if it has guards enough to be worth merging again, or has only just begun.
    fn join(&mut self) -> Option<()> {
        let recording = self.tape.lock();
        let steps = &recording.segment.steps;
        let breadth = steps.iter().map(|(step, _)| match step {
            Step::Probe(probe) => u32::from(probe.is_wide()),
            _ => GUARD_BREADTH * u32::from(step.is_guard()),
        });
        let is_new = steps.is_empty() && !recording.earlier.is_empty();
        (is_new || breadth.sum::<u32>() >= JOIN_BREADTH).then_some(())?;
        drop(recording);
        let known = |it| self.known.contains(&it).then(|| self.written.contains(&it));
        let turn = self.acted.as_ref().map(|acted| (acted, self.copy.world.turn));
        let (key, kept) = join::key(self.start, &self.copy, known, (self.key, self.passed, turn))?;
        let totals = self.since_join();
        let mut recording = self.tape.lock();
        (!recording.is_spoilt && kept.len() < MAX_TAPE)
            .then(|| recording.join(key, &kept, totals))?;
        self.joined = self.totals();
        Some(())
    }

    /// Takes the instructions that follow the first.
    fn play_on(&mut self) -> Option<()> {
        let mut is_marked = true;
        while self.goes_on() {
            let is_root = is_root(&self.copy.current().op);
            self.play_step(false)?;
            is_marked = is_root && self.is_balanced();
            if is_marked {
                self.checkpoint()?;
            }
        }
        if is_marked { Some(()) } else { self.checkpoint() }
    }

    fn goes_on(&self) -> bool {
        let Self { start, copy, tape, .. } = self;
        let instruction = copy.current();
        let is_outer = matches!(instruction.op, Op::Natural) && self.is_balanced();
        let has_room = self.since_join().steps < MAX_WORK / 3
            && tape.lock().segment.steps.len() < MAX_TAPE / 3;
        // The next pass of an outer loop would bring nothing but more paths.
        copy.stack.frame.at > start.stack.frame.at
            && has_room
            && !is_outer
            && !reads_frame(&instruction.op)
            && copy.read_by(&instruction.op, tape).is_some()
            && self.unknown(instruction).all(|it| probe::of_value(copy.register(it)).is_some())
    }

    fn is_balanced(&self) -> bool {
        self.copy.stack.naturals.len() == self.start.stack.naturals.len()
    }

    /// The registers that an instruction reads, or may leave as they are, and the tape has not met.
    fn unknown(&self, instruction: &Instruction) -> impl Iterator<Item = Register> {
        let &Instruction { ref args, out, target, .. } = instruction;
        let code = self.copy.stack.frame.code;
        let is_kept = out != NONE && target != NONE && code.live(target as usize)(out as usize);
        let all: Vec<_> = registers(args).chain(is_kept.then_some(out)).collect();
        all.into_iter().filter(|it| !self.known.contains(it))
    }

    /// One instruction or task of the root's frame, with all that it sets off.
    fn play_step(&mut self, is_first: bool) -> Option<()> {
        let start = self.start;
        if !start.has_task() {
            let instruction = self.copy.current();
            for register in self.unknown(instruction).collect::<Vec<_>>() {
                self.known.push(register);
                // The first one's are in the key.
                if !is_first {
                    self.tape.probe(Probe::Register(register));
                }
            }
            if instruction.out != NONE && !self.written.contains(&instruction.out) {
                self.known.push(instruction.out);
                self.written.push(instruction.out);
            }
        }
        let depth = |it: &Machine| (it.stack.callers.len(), it.tasks.len());
        let end = (start.stack.callers.len(), start.tasks.len() - usize::from(start.has_task()));
        // The depth at which the inner root that is under way ends.
        let (mut inner, mut may_nest) = (None, !is_first);
        loop {
            let (before, is_shallow) = (self.copy.steps_taken(), inner.is_none());
            // The root's own frame has registers to keep track of.
            if self.copy.stack.callers.len() > end.0 && !self.copy.has_task() {
                self.copy.run_quick();
            }
            self.worth += u32::from(is_shallow) * STEP * (self.copy.steps_taken() - before) as u32;
            let before = self.copy.steps_taken();
            let is_root = may_nest && !self.copy.has_task() && is_root(&self.copy.current().op);
            inner = inner.or(is_root.then(|| depth(&self.copy)));
            let least = if self.copy.has_task() { 2 * STEP } else { 0 };
            self.advance()?;
            // One step may run whole formulas, which no memo helps.
            let own = least + STEP * (self.copy.steps_taken() - before) as u32;
            self.worth += if !is_shallow {
                0
            } else if is_root {
                2 * LOOK
            } else {
                own
            };
            (inner, may_nest) = (inner.filter(|&it| it != depth(&self.copy)), true);
            if depth(&self.copy) == end {
                return Some(());
            }
        }
    }

    fn advance(&mut self) -> Option<()> {
        if !self.copy.has_task() && is_junction(&self.copy.current().op) {
            self.join();
        }
        let Self { start, copy, tape, generator, passed, acted, .. } = self;
        match copy.next_waiting() {
            Some(&Task::NextRound(who)) => {
                // A refusal would not undo what is noted here.
                (copy.transactions.len() == start.transactions.len()).then_some(())?;
                tape.probe(Probe::Acted(who));
                acted.get_or_insert_default();
            }
            Some(&Task::StartTurn(who)) => acted.as_mut()?.push(who),
            // A replay moves the clock before all else, and in one step.
            Some(Task::Pass(passing)) => {
                let ticks = passing.between_rounds()?;
                acted.as_mut()?.clear();
                tape.probe(Probe::Due(ticks));
                let is_whole = |it: &Machine| it.world.deadlines().all(|left| left >= ticks);
                (passed.replace(ticks).is_none() && is_whole(start) && is_whole(copy))
                    .then_some(())?;
            }
            Some(&Task::Expire(due)) => read_expiry(tape, due, *passed),
            Some(Task::Beat(..)) => read_expiry(tape, Expiring::All, *passed),
            _ => {}
        }
        match copy.advance_by_steps() {
            Ok(()) => {}
            Err(Signal::Stop(Stop::Roll)) => {
                let request = copy.request();
                let Value::Int(total) = request.roll(generator).ok()? else { return None };
                copy.rolled(tape.symbol(Step::Roll(Box::new(request)), total));
            }
            Err(_) => return None,
        }
        let is_astray = copy.transactions.len() < start.transactions.len()
            || copy.stack.callers.len() > 2 * MAX_CALLS
            || copy.events.len() > 2 * MAX_EVENTS
            || copy.world.conditions.len() > start.world.conditions.len() + CROWD / 2;
        let recording = self.tape.lock();
        let is_long = self.totals().steps > MAX_RUN
            || self.since_join().steps > MAX_WORK
            || recording.segment.steps.len() > MAX_TAPE;
        (!is_astray && !is_long && !recording.is_spoilt).then_some(())
    }

    fn checkpoint(&mut self) -> Option<()> {
        let effects = Effects::between(self.start, &self.copy, &self.written)?;
        let mut recording = self.tape.lock();
        if recording.is_spoilt || !self.is_balanced() {
            return None;
        }
        // The last one is of no use if every walk that passes it gets here.
        let steps = &mut recording.segment.steps;
        let last =
            steps.iter().rposition(|(it, _)| it.is_guard() || matches!(it, Step::Checkpoint(_)));
        if let Some(at) = last.filter(|&at| !steps[at].0.is_guard()) {
            steps.remove(at);
        }
        steps.push((Step::Checkpoint(self.since_join()), self.checkpoints.len() as u64));
        let passed = self.passed;
        let turns = self.acted.as_ref().map(|it| (self.copy.world.turn, it[..].into()));
        self.checkpoints.push(Some(Effects { passed, turns, ..effects }));
        Some(())
    }
}

impl<'a> Machine<'a> {
    /// Before each step of a dry run: takes the probe that it needs, or fails if none will do.
    #[inline(never)]
    pub(in crate::vm) fn observe(&mut self) -> Flow<'a> {
        let Some(tape) = self.world.tape() else { return Ok(()) };
        let reads = match self.next_waiting() {
            Some(task) => read_by_task(task),
            None => self.read_by(&self.current().op, tape),
        };
        reads.ok_or(RunMistake::Unchecked)?.iter().for_each(|it| tape.probe(it.clone()));
        if !self.has_task() && !takes_symbols(&self.current().op) {
            let Instruction { op, args, .. } = self.current();
            let kept = if let Op::Maintain { kept, .. } = op { &kept[..] } else { &[] };
            for register in registers(args).chain(kept.iter().copied()) {
                self.put(register, pinned(self.register(register), &mut |handle| handle));
            }
        }
        Ok(())
    }

    /// What an instruction reads, apart from cells, frames, applications and most of uses, which
    /// tell the tape themselves.
    fn read_by(&self, op: &Op, tape: &Tape) -> Option<&'static [Probe]> {
        Some(match op {
            Op::Move
            | Op::Int(_)
            | Op::Number(_)
            | Op::Literal(_)
            | Op::Text(_)
            | Op::List
            | Op::Push
            | Op::Without
            | Op::Range
            | Op::Creatures
            | Op::InPlay
            | Op::Item
            | Op::Contains
            | Op::Whole(_)
            | Op::Exact(_)
            | Op::Quotient { .. }
            | Op::Compare(_)
            | Op::Not
            | Op::Builtin { .. }
            | Op::RoundLength
            | Op::Const(_)
            | Op::Jump
            | Op::Unless
            | Op::IfGiven
            | Op::Loop
            | Op::Next
            | Op::Call(_)
            | Op::Return
            | Op::Load(_)
            | Op::Touch(_)
            | Op::Store(_)
            | Op::Add { .. }
            | Op::Bound { .. }
            | Op::Test(..)
            | Op::Formula(_)
            | Op::Maximum(_)
            | Op::Replacement(_)
            | Op::NextModifier(_)
            | Op::Modify(_)
            | Op::OfTemplate { .. }
            | Op::Roll(_)
            | Op::KeepDice(..)
            | Op::Parts
            | Op::Arm
            | Op::IfArmed
            | Op::Pools(_)
            | Op::Multiset
            | Op::UnlessDefers
            | Op::UnlessDeferred
            | Op::Running
            | Op::Opponent
            | Op::Natural
            | Op::Stacks
            | Op::Argument(..)
            | Op::OwnArgument(_)
            | Op::SetArgument(_)
            | Op::Source
            | Op::Power(_)
            | Op::Member(_)
            | Op::HasTrait(_)
            | Op::Reread(_)
            | Op::Known(_)
            | Op::Command(Verb::Knows | Verb::Use | Verb::Try | Verb::Drop, ..)
            | Op::Apply(_)
            | Op::Remove
            | Op::Drop
            | Op::Settle
            | Op::Mode
            | Op::Allow(_)
            | Op::Missing(_)
            | Op::Aim { .. }
            | Op::Afford(_)
            | Op::Pay(_)
            | Op::Spend { .. }
            | Op::Recall
            | Op::Keep
            | Op::Release
            | Op::Unheard
            | Op::Refuse
            | Op::Commit
            | Op::IfUnheard(_)
            | Op::Fire { .. }
            | Op::Turn
            // The run that records it is then played, so its flag is set before any replay.
            | Op::Otherwise
            | Op::Note(_) => &[],
            Op::EventField(..) | Op::SetEventField(..) | Op::Answering(_)
                if self.events.len() > tape.events =>
            {
                &[]
            }
            Op::Outcome if self.world.outcome != NO_OUTCOME => &[],
            Op::Now => &[Probe::Now],
            Op::Acting => &[Probe::Turn],
            Op::Maintained(_) | Op::Maintain { .. } | Op::EndUses => &[Probe::Uses],
            _ => return None,
        })
    }
}

/// Which of the timers that the root began with have run out by now.
fn read_expiry(tape: &Tape, due: Expiring, passed: Option<i64>) {
    let ticks = passed.unwrap_or(0);
    tape.read_if(Probe::running_out(ticks).into(), Probe::RunOut(due, ticks));
}

fn read_by_task(task: &Task) -> Option<&'static [Probe]> {
    Some(match task {
        Task::Clamp(_)
        | Task::Reset(..)
        | Task::Charge(..)
        | Task::FindTriggers
        | Task::Retry { .. }
        | Task::Handle(..)
        | Task::Rule(..)
        | Task::Close(_)
        | Task::End(..)
        | Task::EndBlock(..)
        | Task::UseEndBlock(..)
        | Task::Linger(_)
        | Task::LeaveTurn
        | Task::Expire(_)
        | Task::Fire { .. }
        | Task::Broadcast { .. }
        | Task::FindHandlers
        | Task::Settle
        | Task::StartTurn(_)
        | Task::Announce(..)
        | Task::NextRound(_) => &[],
        Task::Offer { .. } => &[Probe::Causes],
        Task::Beat(..) => &[Probe::Ties],
        Task::EndTurn => &[Probe::Turn],
        Task::Pass(_) => &[Probe::Uses, Probe::Spent, Probe::Count],
        _ => return None,
    })
}

fn registers(args: &[Arg]) -> impl Iterator<Item = Register> {
    args.iter().filter_map(|it| if let Arg::Register(it) = it { Some(*it) } else { None })
}

/// Whether paths may be merged just before an instruction.
fn is_junction(op: &Op) -> bool {
    matches!(
        op,
        Op::Call(_)
            | Op::Command(Verb::Use | Verb::Try, ..)
            | Op::Fire { .. }
            | Op::Turn
            | Op::Loop
    )
}

/// Whether an instruction ends its frame or its use, or reads registers that are not its arguments.
fn reads_frame(op: &Op) -> bool {
    matches!(
        op,
        Op::Return
            | Op::Commit
            | Op::Refuse
            | Op::Unheard
            | Op::Mode
            | Op::Allow(_)
            | Op::Missing(_)
            | Op::Aim { .. }
            | Op::Afford(_)
            | Op::Pay(_)
            | Op::Spend { .. }
            | Op::Maintain { .. }
            | Op::Recall
            | Op::Drop
            | Op::OwnArgument(_)
            | Op::SetArgument(_)
            | Op::Keep
    )
}

/// Whether an instruction only moves its arguments, or works on them through `Value`'s methods.
fn takes_symbols(op: &Op) -> bool {
    match op {
        Op::Builtin { builtin, .. } => matches!(
            builtin,
            Builtin::Count
                | Builtin::First
                | Builtin::Last
                | Builtin::Min
                | Builtin::Max
                | Builtin::Sum
                | Builtin::Abs
                | Builtin::Clamp
                | Builtin::Sorted
                | Builtin::SortedBy
                | Builtin::HighestBy
                | Builtin::LowestBy
        ),
        _ => matches!(
            op,
            Op::Move
                | Op::List
                | Op::Push
                | Op::Item
                | Op::Next
                | Op::Whole(_)
                | Op::Exact(_)
                | Op::Quotient { .. }
                | Op::Compare(_)
                | Op::IfGiven
                | Op::Call(_)
                | Op::Return
                | Op::Load(_)
                | Op::Store(_)
                | Op::Add { .. }
                | Op::Test(..)
                | Op::NextModifier(_)
                | Op::Modify(_)
                | Op::SetEventField(..)
                | Op::Fire { .. }
                | Op::Command(..)
                | Op::Note(_)
        ),
    }
}
