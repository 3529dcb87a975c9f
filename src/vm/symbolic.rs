//! A machine that stands for many plays at once, for odds and simulation to drive.
//!
//! It follows a `Plan`: it stops at the end of each pass of a loop, skips what the plan omits, and
//! gives up the plan's counters to its driver. The protocol for counters has three steps.
//!
//! 1. **Hand over.** At each stop, the driver takes the `Shift` that each counter has gathered since
//!    the last, and applies it to the values that it keeps. The cell holds only `Value::Counter`,
//!    so plays that differ in nothing but their counters are one machine.
//! 2. **Learn.** An instruction that must compare or read a counter stops with a `CounterQuery`.
//!    The driver splits its values by the answer, and tells a copy of the machine each answer.
//! 3. **Retry.** The copy runs the same instruction again from its start, and may ask once more.
//!    What it has learned is kept, and nothing is handed over, until the instruction is through.
//!
//! A retry is sound only if the instruction changed nothing before it asked, or nothing that it
//! would change twice. In debug builds, `Graph::waiting` checks that at every question.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::counter::is_safe_shift;
use super::machine::Stack;
use super::symmetry::Crowds;
use super::{Address, Machine, Plan, Profile, Shift, Signal, Value, World};
use crate::compile::{Cell, Op};
use crate::diagnostic::Diagnostic;

#[derive(Clone)]
pub(crate) struct SymbolicMachine<'a>(pub(super) Machine<'a>);

impl<'a> Deref for SymbolicMachine<'a> {
    type Target = Machine<'a>;

    fn deref(&self) -> &Machine<'a> {
        &self.0
    }
}

impl DerefMut for SymbolicMachine<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a> SymbolicMachine<'a> {
    pub(crate) fn new(mut machine: Machine<'a>, plan: &'a Plan) -> Self {
        (machine.counters.plan, machine.counters.crowds) = (Some(plan), Crowds(&plan.crowds));
        machine.counters.shifts = plan.counters.iter().map(|_| Shift::NONE).collect();
        plan.omissions.horizon.inspect(|&horizon| machine.world.stop_timers_past(horizon));
        Self(machine)
    }

    pub(crate) fn profile(&mut self) -> &mut Option<Box<Profile>> {
        &mut self.counters.profile
    }

    /// Answers a `Stop::CounterQuery`: the value before the shift is from `least` to `most`.
    pub(crate) fn learn(&mut self, counter: usize, least: i64, most: i64) {
        let known = self.counters.range(counter);
        self.counters.is_retrying = true;
        self.counters.learned.push((counter, least.max(known.0), most.min(known.1)));
    }

    /// Gives the driver the shifts to apply to its counters. One that is stored nowhere goes to 0.
    ///
    /// Nothing is handed over while a refusal could take it back, or while one step is part way
    /// through its questions.
    pub(crate) fn hand_over(&mut self, asking: bool) -> SmallVec<[Shift; 2]> {
        let addresses = self.counters.plan.map_or(&[][..], |plan| &plan.counters);
        let mut shifts: SmallVec<_> = addresses.iter().map(|_| Shift::NONE).collect();
        if asking && self.counters.is_retrying {
            return shifts;
        }
        self.counters.learned.clear();
        if self.transactions.iter().any(|transaction| transaction.is_undoable()) {
            return shifts;
        }
        for (counter, &address) in addresses.iter().enumerate() {
            let pending = std::mem::replace(&mut self.counters.shifts[counter], Shift::NONE);
            shifts[counter] = match self.cell(address) {
                Some(Value::Counter(_)) => pending,
                Some(&Value::Int(value))
                    if is_safe_shift(Shift::to(value)) && self.may_count(address) =>
                {
                    *self.cell_mut(address) = Value::Counter(counter as u8);
                    Shift::to(value)
                }
                _ if let Address::Timer(shortest) = address => {
                    self.world.hand_over_timer(counter, shortest, pending)
                }
                _ => Shift::to(0),
            };
        }
        shifts
    }

    /// A place on the stack that held a `var` may since have gone to another frame.
    fn may_count(&self, address: Address) -> bool {
        let Address::Register(register) = address else { return true };
        let frame = self.frames().rfind(|frame| frame.base <= register);
        frame.is_some_and(|frame| {
            frame.code.variables.binary_search(&(register - frame.base)).is_ok()
        })
    }

    /// Takes the counters back, with the values that they had at the last `hand_over`.
    pub(crate) fn take_back(&mut self, values: &[i64]) {
        for (counter, &value) in values.iter().enumerate().take(self.counters.shifts.len()) {
            self.counters.learned.push((counter, value, value));
        }
        _ = self.pin_counters(|_| true);
        let addresses = self.counters.plan.map_or(&[][..], |plan| &plan.counters);
        let layout = self.layout();
        self.transactions.iter_mut().for_each(|it| it.pin(addresses, values, layout));
    }

    /// About how many values it takes to copy or compare.
    pub(crate) fn size(&self) -> usize {
        let World { conditions, uses, .. } = &self.world;
        let items = |it: &Value| if let Value::List(items) = it { 1 + items.len() } else { 1 };
        let stack: usize = self.stack.registers.iter().map(items).sum();
        stack + 4 * self.tasks.len() + 8 * (conditions.len() + uses.len())
    }

    /// Runs on for as long as only the stack changes, and the counters' shifts. Gives those shifts,
    /// as `hand_over` would, if there are any.
    pub(crate) fn run_pure(&mut self) -> Result<Option<SmallVec<[Shift; 2]>>, Box<Diagnostic>> {
        let mut has_shifted = false;
        while !self.has_task() {
            if !self.current().op.only_computes() {
                if !self.only_shifts() {
                    break;
                }
                has_shifted = true;
            }
            match self.step() {
                Ok(()) => {}
                Err(Signal::Stop(_)) => break,
                Err(Signal::Fault(mistake)) => {
                    has_shifted.then(|| self.take_shifts());
                    return Err(self.blame(*mistake));
                }
            }
        }
        Ok(has_shifted.then(|| self.take_shifts()))
    }

    fn take_shifts(&mut self) -> SmallVec<[Shift; 2]> {
        self.counters.shifts.iter_mut().map(|it| std::mem::replace(it, Shift::NONE)).collect()
    }

    /// Whether the next instruction does nothing but shift a counter that could be handed over.
    fn only_shifts(&self) -> bool {
        let instruction = self.current();
        let (Op::Add { cell, .. } | Op::Bound { cell, .. }) = instruction.op else { return false };
        let held = self.locate(cell, &instruction.args[1..]).ok().and_then(|it| self.cell(it));
        // One whose value is known would be written, if the step were too large for a shift.
        let is_open = |shift: &Shift| shift.low < shift.high;
        matches!(held, Some(&Value::Counter(it)) if self.counters.shifts.get(usize::from(it)).is_some_and(is_open))
            && !matches!(cell, Cell::Slot(id) if self.layout().storage(id).moves_bounds)
            && !self.transactions.iter().any(|it| it.is_undoable())
    }

    /// At `Stop::Loop`: what tells the loop from others, if it goes through a list and so must end.
    pub(crate) fn list_loop(&self) -> Option<usize> {
        let top = &self.stack.frame.code.instructions[self.current().target as usize];
        matches!(top.op, Op::Next).then_some(std::ptr::from_ref(top).addr())
    }

    /// Tells the profile of a roll in a trial run.
    pub(crate) fn profile_roll(&mut self) {
        let Some(mut profile) = self.counters.profile.take() else { return };
        profile.last_roll = self.epoch(true).max(profile.last_roll);
        for (&address, seen) in &mut profile.cells {
            if let Address::Register(register) = address {
                // The place may since have gone to another frame.
                let is_kept = self.cell(address) == Some(&Value::Int(seen.latest));
                seen.rolls += u64::from(is_kept && self.is_live(register));
            }
        }
        self.counters.profile = Some(profile);
    }

    pub(crate) fn stack(&self) -> &Stack<'a> {
        &self.stack
    }

    pub(crate) fn restore_stack(&mut self, stack: &Stack<'a>) {
        self.stack.clone_from(stack);
    }
}
