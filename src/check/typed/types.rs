//! Types, and the ids by which declarations refer to each other.

use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use crate::shared::Paged;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Int,
    Number,
    Bool,
    Text,
    Duration,
    Creature,
    Enum(EnumId),
    /// Any power that has the trait.
    Trait(TraitId),
    /// One particular power. It widens to each of its traits.
    Power(PowerId),
    /// Any power at all, or none.
    AnyPower,
    /// Dice that have not been rolled. An `int` is accepted as some.
    Dice,
    Condition,
    Template,
    Record(RecordId),
    List(Arc<Type>),
    /// What `fire ... on x` yields: the event's fields, and then its subject.
    Event(EventId),
    /// What a scenario yields.
    Reports(ScenarioId),
    /// What a statement yields.
    Nothing,
    /// Fits everywhere: `refuse`, the items of `[]`, or something already reported as wrong.
    Any,
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(EnumId, ConstId, FunctionId, AttributeId, EventId, ConditionId, HandlerId, TraitId, PowerId);
ids!(RecordId, TemplateId);
ids!(FieldId, ChoiceId, UseVarId, ScenarioId, TestId, LocalId);

/// A declared creature's is its position. A spawned one's also holds a tag for its name, so that it
/// can be shown without its world, and told from another that a different play put in its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CreatureId(pub u32);

impl CreatureId {
    pub(crate) const NOBODY: Self = Self(u32::MAX);
    const SPAWNED: u32 = 1 << 31;
    const TAG_BITS: u32 = 17;
    /// The tag's top bit marks a member of a crowd: see `vm::symmetry`.
    const MEMBER: u32 = 1 << (Self::TAG_BITS - 1);
    /// How many positions, and how many tags, there is room for.
    pub(crate) const ROOM: (usize, usize) = (16_000, Self::MEMBER as usize);

    pub(crate) fn spawned(index: usize, tag: usize) -> Self {
        Self(Self::SPAWNED | (index << Self::TAG_BITS | tag) as u32)
    }

    pub(crate) fn tag(self) -> Option<usize> {
        (self.0 >= Self::SPAWNED).then_some(self.0 as usize % Self::ROOM.1)
    }

    pub(crate) fn as_member(self) -> Self {
        Self(self.0 | Self::MEMBER)
    }

    #[inline]
    pub(crate) fn is_member(self) -> bool {
        self.0 >= Self::SPAWNED && self.0 & Self::MEMBER != 0 && self != Self::NOBODY
    }
}

impl Id for CreatureId {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    fn index(self) -> usize {
        self.0.checked_sub(Self::SPAWNED).map_or(self.0, |rest| rest >> Self::TAG_BITS) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SheetId {
    Creature(CreatureId),
    Template(TemplateId),
}

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declarations of one kind, in the order declared. They are shared, so that many programs can
/// extend one checked library cheaply.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    items: Paged<Arc<T>>,
    id: PhantomData<I>,
}

impl<I: Id, T> Table<I, T> {
    pub(crate) fn push(&mut self, item: T) -> I {
        self.items.push(Arc::new(item));
        I::new(self.items.len() - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.items.iter().enumerate().map(|(index, item)| (I::new(index), &**item))
    }

    /// An item that can be held while the table changes.
    pub(crate) fn shared(&self, id: I) -> Arc<T> {
        self.items[id.index()].clone()
    }

    pub(crate) fn get_mut(&mut self, id: I) -> &mut T
    where
        T: Clone,
    {
        Arc::make_mut(&mut self.items[id.index()])
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I, T> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), id: PhantomData }
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { items: Paged::default(), id: PhantomData }
    }
}

impl EnumId {
    /// `Done`, `Failed`, `Refused`.
    pub(crate) const OUTCOME: Self = Self(0);
    /// `Expired`, `Removed`, `Dropped`, `Lapsed`.
    pub(crate) const REASON: Self = Self(1);
}

impl EventId {
    pub(crate) const ROUND: Self = Self(0);
    pub(crate) const TURN_START: Self = Self(1);
    pub(crate) const TURN_END: Self = Self(2);
    pub(crate) const ROLLING: Self = Self(3);
    pub(crate) const ROLLED: Self = Self(4);
    /// Its fields are the condition, its source, and whether it is blocked.
    pub(crate) const APPLYING: Self = Self(5);

    pub(crate) fn is_roll(self) -> bool {
        self == Self::ROLLING || self == Self::ROLLED
    }

    /// Whether only the engine fires it.
    pub(crate) fn is_automatic(self) -> bool {
        self.is_roll() || self == Self::APPLYING
    }

    /// Whether handlers may assign one of its declared fields.
    pub(crate) fn lets_assign(self, field: u32) -> bool {
        use RollField::{Advantage, Bonus, Difficulty, Disadvantage, Natural, Passed};
        let is_among = |all: [RollField; 4]| all.iter().any(|&it| it as u32 == field);
        match self {
            Self::ROLLING => is_among([Difficulty, Bonus, Advantage, Disadvantage]),
            Self::ROLLED => is_among([Difficulty, Bonus, Natural, Passed]),
            Self::APPLYING => field == 2,
            _ => true,
        }
    }
}

impl ConditionId {
    /// Holds the limits of a `spawn`, and dismisses its bearer when it ends.
    pub(crate) const SUMMONED: Self = Self(0);
}

/// The fields of `rolled`. Those of `rolling` stop before `Natural`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RollField {
    /// The named roll, or -1. This and the next two have no name in the language.
    Roll,
    Key,
    /// Whether `passed` has been assigned.
    Decided,
    /// After it come `opponent` and `power`.
    IsSave,
    Difficulty = 6,
    Bonus,
    Advantage,
    Disadvantage,
    Natural,
    Total,
    Margin,
    Passed,
}
