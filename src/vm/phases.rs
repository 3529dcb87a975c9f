//! Leaving a stat out from the point at which play has done with it, such as an `initiative` once
//! the order is settled. Like any omission, that is a guess which the next read would expose.

use smallvec::SmallVec;

use super::counter::is_safe_shift;
use super::{Address, Machine, Omitted, Plan, Shift, SymbolicMachine, Value};
use crate::compile::Role;

/// How far through the script play is. Unlike a program point, it is the same throughout a loop, so
/// it never falls.
pub(crate) type Epoch = SmallVec<[u32; 4]>;

/// A plan that omits more, and takes over at the first stop past an epoch.
#[derive(Clone, Debug)]
pub(crate) struct Phase {
    pub after: Epoch,
    pub plan: Plan,
}

impl Machine<'_> {
    /// At a stop, or else during an instruction.
    pub(super) fn epoch(&self, is_stopped: bool) -> Epoch {
        let mut epoch = Epoch::new();
        for (depth, frame) in self.frames().enumerate() {
            if !matches!(frame.code.role, Role::Script | Role::Formula { .. }) {
                break;
            }
            let is_ahead = is_stopped && depth == self.stack.callers.len() && !self.has_task();
            let at = (frame.at + u32::from(is_ahead)).saturating_sub(1);
            let end = frame.code.loops_around(at).next_back();
            epoch.push(end.unwrap_or(at));
            if end.is_some() {
                break;
            }
        }
        epoch
    }

    /// Tells a trial run's profile of a read.
    #[cold]
    pub(super) fn profile_read(&mut self, address: Address) {
        let Some(part) = address.part() else { return };
        let epoch = self.epoch(false);
        let turn = self.world.turn;
        if let Some(profile) = &mut self.counters.profile {
            if let Address::Slot(_, slot) = address
                && turn != Some(slot.of)
            {
                profile.read_off_turn.insert(slot.attribute);
            }
            let last = profile.last_reads.entry(part).or_default();
            if epoch > *last {
                *last = epoch;
            }
        }
    }
}

impl SymbolicMachine<'_> {
    /// Takes up each later plan that is due, and wipes the `int`s that it omits.
    pub(crate) fn enter_phases(&mut self) {
        while let Some(Phase { after, plan }) =
            self.counters.plan.and_then(|it| it.later.as_deref())
            && self.epoch(true) > *after
        {
            let (layout, omitted) = (self.layout(), &plan.omissions.attributes);
            let attributes = self.program().attributes.iter().zip(omitted);
            let fresh = attributes.filter(|&((id, _), &is_omitted)| {
                let storage = layout.storage(id);
                is_omitted
                    && !self.omits(Omitted::Attribute(id))
                    && storage.whole
                    && !storage.sparse
            });
            let world = &self.world;
            let slots: Vec<_> = fresh
                .flat_map(|((id, _), _)| world.present().map(move |of| (of, id)))
                .flat_map(|(of, id)| world.keys(layout, of, id))
                .collect();
            for slot in slots {
                match *self.world.stored(slot, layout) {
                    Value::Int(value) if !is_safe_shift(Shift::to(value)) => {}
                    Value::Int(_) | Value::Counter(_) => {
                        self.world.set(slot, Value::Int(0), layout)
                    }
                    _ => {}
                }
            }
            self.counters.plan = Some(plan);
        }
    }
}
