//! A Bloom filter of what statuses do, so that most searches through conditions end at one bit.

use std::ops::BitOrAssign;

use super::StatusId;
use crate::check::typed::{AttributeId, CreatureId, EventId, Parts};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Feature {
    Is(StatusId),
    Modifies(AttributeId),
    Handles(EventId),
    /// It has a handler for this event on other creatures.
    Overhears(EventId),
    Form,
    Grants,
    Prevents,
    /// What happens to other creatures can concern it.
    Alert,
    /// Of an application: it lasts until an event on a creature. `NOBODY` stands for any.
    Awaits(EventId, CreatureId),
    /// Of an application: it lasts while a use is maintained.
    Tied,
    /// Of an application: it has a `while`.
    Guarded,
    /// Of an application: it has a duration or an `every`.
    Timed,
    /// Of an application: its time is up, and it waits for a turn.
    RunOut,
    /// Of an application: one of its values stands for a use.
    Holds,
    /// Of a world: a maintained use has had a `while`.
    GuardedUse,
    /// Of a world: a maintained use has handled this event, or paid on it.
    Heeded(EventId),
    /// Of a world: a use has been spent until this event.
    Regained(EventId),
    /// Of a world: play has assigned the attribute.
    Assigned(AttributeId),
    /// Of a world: play has changed a standing order.
    Readied,
}

/// The place of a feature. Features of one kind may share a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bit(u16);

#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Features([u64; 16]);

const FIRST_ASSIGNED: u32 = 768;

impl From<Feature> for Bit {
    #[inline]
    fn from(feature: Feature) -> Self {
        Self(match feature {
            Feature::Alert => 0,
            Feature::Form => 1,
            Feature::Grants => 2,
            Feature::Prevents => 3,
            Feature::Tied => 4,
            Feature::Guarded => 5,
            Feature::Timed => 6,
            Feature::RunOut => 7,
            Feature::Holds => 8,
            Feature::GuardedUse => 9,
            Feature::Handles(event) => 10 + event.0 % 54,
            Feature::Overhears(event) => 512 + event.0 % 64,
            Feature::Awaits(event, of) => 576 + (event.0 % 128 * 23 + of.0 % 127) % 128,
            Feature::Heeded(event) => 704 + event.0 % 32,
            Feature::Regained(event) => 736 + event.0 % 32,
            Feature::Modifies(attribute) => 64 + attribute.0 % 192,
            Feature::Is(status) => 256 + status.0 % 256,
            Feature::Assigned(attribute) => FIRST_ASSIGNED + attribute.0 % 255,
            Feature::Readied => FIRST_ASSIGNED + 255,
        } as u16)
    }
}

impl Features {
    pub(super) fn of_status(id: StatusId, parts: &Parts) -> Self {
        let flags = [
            (Feature::Alert, parts.handlers.iter().any(|it| it.cue.any)),
            (Feature::Form, parts.becomes.is_some()),
            (Feature::Grants, !parts.grants.is_empty()),
            (Feature::Prevents, !parts.prevents.is_empty()),
            (Feature::Is(id), true),
        ];
        let mut all = Self::default();
        flags.into_iter().filter(|it| it.1).for_each(|(feature, _)| all.add(feature));
        parts.modifiers.iter().for_each(|it| all.add(Feature::Modifies(it.attribute)));
        for cue in parts.handlers.iter().map(|it| &it.cue) {
            all.add(Feature::Handles(cue.event));
            if cue.any {
                all.add(Feature::Overhears(cue.event));
            }
        }
        all
    }

    #[inline]
    pub(crate) fn add(&mut self, feature: impl Into<Bit>) {
        let Bit(bit) = feature.into();
        self.0[usize::from(bit / 64)] |= 1 << (bit % 64);
    }

    /// A no is certain.
    #[inline]
    pub(crate) fn has(&self, feature: impl Into<Bit>) -> bool {
        let Bit(bit) = feature.into();
        self.0[usize::from(bit / 64)] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (own, other)| common | own & other) != 0
    }

    #[inline]
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |extra, (own, other)| extra | own & !other) == 0
    }

    pub(crate) fn forget_assignments(&mut self) {
        self.0[FIRST_ASSIGNED as usize / 64..].fill(0);
    }
}

impl BitOrAssign<&Self> for Features {
    fn bitor_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}
