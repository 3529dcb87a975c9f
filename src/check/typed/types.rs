//! Types, and the ids by which declarations refer to each other.

use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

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

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(EnumId, ConstId, FunctionId, AttributeId, EventId, ConditionId, HandlerId, TraitId, PowerId);
ids!(FieldId, ChoiceId, UseVarId, CreatureId, ScenarioId, TestId, LocalId);

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declarations of one kind, in the order declared. They are shared, so that many programs can
/// extend one checked library cheaply.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    items: Vec<Arc<T>>,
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
        Self { items: Vec::new(), id: PhantomData }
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
}
