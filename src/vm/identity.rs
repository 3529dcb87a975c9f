//! Telling when two machines will play alike from here on, and which of two is further along.
//!
//! The **identity** is a 128-bit hash of all that play can still read, taken after dead registers
//! are cleared. Handles name applications and uses by arbitrary numbers, so they hash as nothing,
//! and the pattern of which are equal is hashed in their place.
//!
//! The **position** orders the stops of one pass: for each frame from the outermost, how far it has
//! come, and then how few tasks it has waiting. Code jumps back only at the end of a loop, so
//! between loops running on raises it. Taking nodes in this order lets all the probability that can
//! meet at a node arrive before it is left. A wrong order would lose merges, and nothing else.

use std::ops::Range;

use smallvec::SmallVec;

use super::task::Holder;
use super::{
    Active, Applied, Creature, Handle, Machine, Omitted, Order, SymbolicMachine, Task, Value, World,
};
use crate::compile::Op;
use crate::shared::fingerprint;

/// Numbers handles as they are first met, so that equal structures get equal numbers.
#[derive(Default)]
pub(super) struct Handles {
    pub seen: SmallVec<[Handle; 16]>,
    pub met: SmallVec<[u32; 32]>,
    /// A bit for each deferred list.
    pub deferred: u64,
}

impl Handles {
    fn handle(&mut self, handle: Handle) {
        let position = self.seen.iter().position(|&seen| seen == handle).unwrap_or_else(|| {
            self.seen.push(handle);
            self.seen.len() - 1
        });
        self.met.push(if handle == Handle::NONE { u32::MAX } else { position as u32 });
    }

    pub(super) fn values<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        for value in values {
            match value {
                Value::Power(power) => self.handle(power.active),
                Value::Application(handle) => self.handle(*handle),
                Value::List(items) => self.values(items.iter()),
                Value::Deferred(list) => self.deferred |= list.bit(),
                _ => {}
            }
        }
    }

    pub(super) fn applied(&mut self, applied: &Applied) {
        [applied.handle, applied.parent, applied.tied]
            .into_iter()
            .for_each(|handle| self.handle(handle));
        self.values(
            applied.guards.iter().flat_map(|guard| &guard.values).chain(&applied.arguments),
        );
    }

    pub(super) fn active(&mut self, active: &Active) {
        self.handle(active.this.active);
        self.values(&active.kept);
    }

    pub(super) fn order(&mut self, order: &Order) {
        self.values(
            order
                .inputs
                .iter()
                .map(|(_, value)| value)
                .chain(order.when.iter().flat_map(|it| &it.values)),
        );
    }

    fn world(&mut self, world: &World, power_slots: &[Range<usize>]) {
        world.uses.iter().for_each(|active| self.active(active));
        world.conditions.iter().for_each(|applied| self.applied(applied));
        for creature in world.creatures.iter().filter(|_| !power_slots.is_empty()) {
            self.creature(creature, power_slots);
        }
    }

    pub(super) fn creature(&mut self, creature: &Creature, power_slots: &[Range<usize>]) {
        let slots = power_slots.iter().filter_map(|it| creature.slots.get(it.clone()));
        self.values(slots.flatten().chain(creature.keyed.values()));
    }

    pub(super) fn task(&mut self, task: &Task) {
        match task {
            Task::Handle(holder, _) | Task::End(holder, _) | Task::Beat(holder, _) => {
                let (Holder::Condition(_, handle) | Holder::Use(handle)) = holder;
                self.handle(*handle);
            }
            Task::Charge(handle, _) => self.handle(*handle),
            Task::Fire { fields, .. } | Task::Broadcast { fields, .. } => {
                self.values(fields.iter())
            }
            Task::Retry { order, .. } => self.order(order),
            Task::EndBlock(applied, _) => self.applied(applied),
            Task::UseEndBlock(active, _) | Task::Linger(active) => self.active(active),
            _ => {}
        }
    }
}

impl Machine<'_> {
    /// Clears the registers that will not be read again.
    pub(super) fn forget_registers(&mut self) {
        let stack = &mut self.stack;
        for frame in stack.callers.iter().chain([&stack.frame]) {
            let live = frame.code.live(frame.at as usize);
            let registers =
                &mut stack.registers[frame.base as usize..][..frame.code.registers as usize];
            for (at, value) in registers.iter_mut().enumerate() {
                if !matches!(value, Value::Void) && !live(at) {
                    *value = Value::Void;
                }
            }
        }
    }
}

impl SymbolicMachine<'_> {
    /// Clears all that will not be read again.
    pub(crate) fn forget(&mut self) {
        self.forget_registers();
        if self.omits(Omitted::Outcome) {
            self.world.outcome = 0;
        }
        if !self.stack.ledger.is_empty() {
            let mut handles =
                self.handles(std::slice::from_ref(&(0..self.layout().slots as usize)));
            let events = self.transactions.iter().filter_map(|it| it.earlier_event());
            handles.values(events.flat_map(|it| &it.fields));
            self.stack.ledger.keep(handles.deferred);
        }
    }

    /// Equal for two runs from one machine that differ only in their stacks, if those are alike.
    pub(crate) fn stack_identity(&mut self) -> u128 {
        self.forget_registers();
        let mut handles = Handles::default();
        handles.values(&self.stack.registers);
        fingerprint(&(
            &self.stack,
            handles.met,
            handles.seen.iter().map(|it| it.0).collect::<SmallVec<[_; 16]>>(),
        ))
    }

    /// Of all that is in play, looking only at some of each creature's slots.
    fn handles(&self, slots: &[Range<usize>]) -> Handles {
        let mut handles = Handles::default();
        let earlier = self.transactions.iter().filter_map(|it| it.earlier_world());
        for world in [&self.world].into_iter().chain(&self.outer).chain(earlier) {
            handles.world(world, slots);
        }
        handles.values(
            self.stack.registers.iter().chain(self.events.iter().flat_map(|it| &it.fields)),
        );
        self.tasks.iter().for_each(|task| handles.task(task));
        self.transactions.iter().filter_map(|it| it.order()).for_each(|order| handles.order(order));
        handles
    }

    /// Equal for two machines that will play alike, once each has been made to `forget`.
    pub(crate) fn identity(&self) -> u128 {
        let handles = self.handles(&self.layout().power_slots);
        let play =
            (&self.world, &self.outer, &self.stack, &self.tasks, &self.events, &self.transactions);
        fingerprint(&(
            play,
            (self.judging, self.counters.choice),
            self.counters.plan.map(|plan| std::ptr::from_ref(plan).addr() as u64),
            &self.counters.shifts,
            &self.counters.learned,
            handles.met,
        ))
    }

    /// How far through the program it is. Within one pass of a loop, running on only raises this.
    pub(crate) fn position(&self) -> SmallVec<[u32; 8]> {
        let mut position = SmallVec::new();
        let later = self
            .frames()
            .skip(1)
            .map(|frame| (frame.tasks, true))
            .chain([(self.tasks.len() as u32, false)]);
        for (frame, (tasks, calling)) in self.frames().zip(later) {
            let waiting = tasks - frame.tasks;
            let next = &frame.code.instructions[frame.at as usize];
            position.push(match next.op {
                // A frame that waits for a call or a task is just short of its next instruction.
                _ if calling || waiting > 0 => 2 * frame.at,
                // A `Stop::Order` stands for the end of the pass before.
                Op::Next => 2 * next.target - 1,
                _ => 2 * frame.at + 1,
            });
            position.push(u32::MAX - waiting);
        }
        position
    }
}
