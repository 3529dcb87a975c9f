//! Running a stretch of play that only works something out, and telling what it depended on.
//!
//! A *segment* starts at a roll. It ends when the world changes, when play returns from its *floor*
//! (the frame of the innermost power or handler), or at any stop but dice and the passes of a list.
//! Until then, it can read nothing of the frames below its floor but their pinned registers, and every
//! stat or resource that it reads or writes is noted. So two machines that agree on all else go through
//! the segment alike, whatever their other stats and their outer frames hold. `analysis::summaries`
//! makes use of that.

use super::{
    Address, Creature, Machine, Shared, Signal, Stop, SymbolicMachine, Value, fingerprint,
};
use crate::check::typed::AttributeId;
use crate::compile::{Op, Role};

/// A run of more steps than this is left to the graph, which looks out for one that never ends.
const LONGEST_RUN: u64 = 10_000;

/// A machine at the start of a segment, with its outer frames blanked.
pub(crate) struct Segment<'a> {
    pub start: SymbolicMachine<'a>,
    /// How many callers its floor has.
    floor: usize,
}

/// What a run within a segment came to.
pub(crate) struct Leg {
    /// How many ends of a pass through a list it went by.
    pub passes: u32,
    /// Whether it stopped at dice that are still in the segment.
    pub rolls_on: bool,
}

impl Machine<'_> {
    /// Notes a read or a write, in a segment.
    #[inline]
    pub(super) fn touch(&mut self, address: Address) {
        if let (Some(touched), Address::Slot(_, slot)) = (&mut self.counters.touched, address)
            && !touched.contains(&slot.attribute)
        {
            touched.push(slot.attribute);
        }
    }
}

impl SymbolicMachine<'_> {
    /// At `Stop::Roll`: whether it waits for dice that are neither a region's nor a sort's. A deferred list
    /// rules a segment out, since it may be named only in the frames that are blanked. So does a crowd.
    pub(crate) fn rolls_plainly(&self) -> bool {
        matches!(self.current().op, Op::Roll(_))
            && self.sorting().is_none()
            && self.stack.ledger.is_empty()
            && !self.merges()
    }
}

impl<'a> Segment<'a> {
    pub(crate) fn at(machine: &SymbolicMachine<'a>) -> Self {
        let frames = machine.frames().enumerate();
        let owned =
            frames.filter(|(_, it)| !matches!(it.code.role, Role::Script | Role::Formula { .. }));
        let floor = owned.last().map_or(machine.stack.callers.len().saturating_sub(1), |it| it.0);
        let mut start = machine.clone();
        let stack = &mut start.stack;
        for frame in &stack.callers[..floor] {
            for register in (1..frame.code.registers).filter(|&it| !frame.code.is_pinned(it)) {
                stack.registers[(frame.base + register) as usize] = Value::Void;
            }
        }
        Self { start, floor }
    }

    /// Equal for segments that go alike, if they touch no other attributes than these.
    pub(crate) fn identity(&self, touched: &[AttributeId]) -> u128 {
        let (mut machine, layout) = (self.start.clone(), self.start.layout());
        let (world, mut keyed) = (&self.start.world, Vec::new());
        let bare = world.creatures.iter().map(|it| {
            let dense = touched.iter().map(|&id| layout.storage(id)).flat_map(|storage| {
                let (first, keys) = (storage.offset as usize, storage.keys as usize);
                it.slots.get(first..first + if storage.sparse { 1 } else { keys }).unwrap_or(&[])
            });
            let apart = it.keyed.iter().filter(|((id, _), _)| touched.contains(id));
            keyed.extend(apart.clone().map(|(key, _)| (it.id, *key)));
            // On the stack, the values have their handles numbered along with all the others.
            machine.stack.registers.extend(dense.chain(apart.map(|(_, value)| value)).cloned());
            let (known, readied) = (it.known.clone(), it.readied.clone());
            Shared::new(Creature {
                known,
                readied,
                gone: it.gone,
                ..Creature::new(it.id, it.sheet, 0)
            })
        });
        machine.world.creatures = Shared::new(bare.collect());
        fingerprint(&(machine.identity(), touched, keyed))
    }

    /// Runs on a copy of the start that has been given some dice, unless it makes a mistake.
    pub(crate) fn run(
        &self,
        machine: &mut SymbolicMachine<'a>,
        touched: &mut Vec<AttributeId>,
    ) -> Option<Leg> {
        machine.counters.touched = Some(std::mem::take(touched));
        let mut passes = 0;
        let rolls_on = loop {
            if machine.stack.callers.len() < self.floor
                || !machine.world.is_same(&self.start.world)
                || machine.steps_taken() > LONGEST_RUN
            {
                break Some(false);
            }
            match machine.step() {
                Ok(()) => {}
                Err(Signal::Stop(Stop::Loop)) if machine.list_loop().is_some() => {
                    machine.answer(Value::Void);
                    passes += 1;
                }
                // A counter is better shifted by the driver than told apart here.
                Err(Signal::Stop(Stop::Roll)) => {
                    let is_unshifted = machine.counters.shifts == self.start.counters.shifts;
                    break Some(is_unshifted && machine.rolls_plainly());
                }
                Err(Signal::Stop(_)) => break Some(false),
                Err(Signal::Fault(_)) => break None,
            }
        };
        *touched = machine.counters.touched.take().unwrap_or_default();
        machine.forget();
        Some(Leg { passes, rolls_on: rolls_on? })
    }
}
