//! Leaving out what a creature has left of a resource that its next turn will refill.
//!
//! Whether a hero used its bonus action makes two machines of every one in its foe's turn, though
//! nothing looks until the refill has made them equal. So between its turns the cell holds a mark, as
//! if it were a counter that nobody keeps. Additions to it are skipped, a refill overwrites it, and a
//! read is `Stop::Missed`.

use super::counter::is_safe_shift;
use super::{Omitted, Shift, Signal, Slot, Stop, SymbolicMachine, Value};

/// No plan has this many counters.
pub(super) const LAPSED: u8 = u8::MAX;

#[cold]
pub(super) fn missed_lapsed<'a>(slot: Slot) -> Signal<'a> {
    Stop::Missed(Omitted::Leftovers(slot.attribute)).into()
}

impl SymbolicMachine<'_> {
    /// Marks what the plan lets lapse of each creature whose turn it is not.
    pub(crate) fn lapse(&mut self) {
        let (Some(plan), Some(turn)) = (self.counters.plan, self.world.turn) else { return };
        let (layout, world) = (self.layout(), &mut self.world);
        for &id in plan.omissions.lapsing.iter().filter(|&&it| !layout.storage(it).sparse) {
            for at in 0..world.roster.len() {
                let of = world.roster[at];
                for slot in layout.keys(of, id).filter(|_| of != turn) {
                    if matches!(*world.stored(slot, layout), Value::Int(it) if is_safe_shift(Shift::to(it)))
                    {
                        world.set(slot, Value::Counter(LAPSED), layout);
                    }
                }
            }
        }
    }
}
