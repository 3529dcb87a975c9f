//! What a plan leaves out of play, and the checks that make that safe.
//!
//! An omission is a guess that nothing will depend on some part of the world. Whatever would read
//! that part calls `require` first, which stops the machine with `Stop::Missed`, and the driver
//! starts again with that part restored. So a wrong guess costs time, and never changes a result.

use super::counter::is_safe_shift;
use super::{Address, Flow, Machine, Shift, Stop};
use crate::check::typed::{AttributeId, Id, PowerId};
use crate::compile::{Arg, Cell, Op, Register};
use crate::source::Span;

/// The default leaves nothing out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Omissions {
    /// By attribute: the stats and resources whose writes are skipped.
    pub attributes: Vec<bool>,
    pub clock: bool,
    pub outcome: bool,
    /// The ages of maintained uses, but for those of powers that read `elapsed`.
    pub ages: bool,
    /// The most ticks that may pass, by the clock that is then the first counter. No later deadline
    /// is counted down.
    pub horizon: Option<i64>,
    /// Whether a use gives up the world that a refusal would go back to, once dice are rolled in it.
    pub undoing: bool,
    /// The powers that keep it all the same.
    pub refused_late: Vec<PowerId>,
    /// The resources that are kept up only for the creature whose turn it is. See `lapses`.
    pub lapsing: Vec<AttributeId>,
    /// Whether a rolled list may be deferred.
    pub lists: bool,
    /// The places whose lists are rolled all the same.
    pub needed_whole: Vec<Span>,
}

/// One thing that may have been left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Omitted {
    Attribute(AttributeId),
    Clock,
    Outcome,
    Ages,
    /// The deadlines past the horizon.
    Deadlines,
    /// The means to undo a use of this power after dice have been rolled.
    Undoing(PowerId),
    /// What a creature has left of this resource between its turns.
    Leftovers(AttributeId),
    /// The items of the list that is rolled here.
    List(Span),
    /// The order and the names of the like creatures that are merged.
    Order,
    /// For what hands the whole world to other code.
    Anything,
}

impl Omissions {
    #[inline]
    pub(crate) fn contains(&self, part: Omitted) -> bool {
        match part {
            Omitted::Attribute(id) => self.attributes.get(id.index()).is_some_and(|&it| it),
            Omitted::Clock => self.clock,
            Omitted::Outcome => self.outcome,
            Omitted::Ages => self.ages,
            Omitted::Deadlines => self.horizon.is_some(),
            Omitted::Undoing(power) => self.undoing && !self.refused_late.contains(&power),
            Omitted::Leftovers(id) => self.lapsing.contains(&id),
            Omitted::List(site) => self.lists && !self.needed_whole.contains(&site),
            Omitted::Order => false,
            Omitted::Anything => *self != Self::default(),
        }
    }

    pub(crate) fn restore(&mut self, part: Omitted) {
        match part {
            Omitted::Attribute(id) => self.attributes[id.index()] = false,
            Omitted::Clock => self.clock = false,
            Omitted::Outcome => self.outcome = false,
            Omitted::Ages => self.ages = false,
            Omitted::Deadlines => self.horizon = None,
            Omitted::Undoing(power) => self.refused_late.push(power),
            Omitted::Leftovers(id) => self.lapsing.retain(|&it| it != id),
            Omitted::List(site) => self.needed_whole.push(site),
            Omitted::Order => {}
            Omitted::Anything => *self = Self::default(),
        }
    }
}

impl Address {
    /// What a plan would call it in leaving it out.
    #[inline]
    pub(crate) fn part(self) -> Option<Omitted> {
        match self {
            Self::Slot(_, slot) => Some(Omitted::Attribute(slot.attribute)),
            Self::Clock(_) => Some(Omitted::Clock),
            Self::Register(_) | Self::Timer(_) => None,
        }
    }
}

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn omits(&self, part: Omitted) -> bool {
        self.counters.plan.is_some_and(|plan| plan.omissions.contains(part))
    }

    #[inline]
    pub(super) fn require(&self, part: Omitted) -> Flow<'a> {
        if self.omits(part) { Err(Stop::Missed(part).into()) } else { Ok(()) }
    }

    /// Whether a time that the running instruction gives goes only into a stat that is omitted.
    pub(super) fn is_stored_unread(&self, out: Register) -> bool {
        let (next, frame) = (self.current(), &self.stack.frame);
        let Op::Store(Cell::Slot(id)) = next.op else { return false };
        self.counters.is_forking()
            && self.omits(Omitted::Attribute(id))
            && !self.layout().storage(id).whole
            && next.args[0] == Arg::Register(out)
            && !frame.code.live(frame.at as usize + 1)(out as usize)
    }

    /// Lets an omitted `int` go without an addition, if no run of such additions could overflow.
    pub(super) fn skip_shift(&self, part: Omitted, stale: i64, shift: Shift) -> Flow<'a> {
        let is_safe = is_safe_shift(Shift::to(stale)) && is_safe_shift(shift);
        if is_safe { Ok(()) } else { self.require(part) }
    }
}
