//! What a piece of code does and depends on. It is noted while types are checked, and judged
//! once every declaration has been seen.

use std::sync::Arc;

use super::facts::Owner;
use super::typed::*;
use crate::diagnostic::check::Purpose;
use crate::source::Span;

pub(super) type Notes = Arc<[(Note, Span)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Does(Effect),
    /// `own` if it runs with the same `self`.
    Runs {
        routine: Routine,
        own: bool,
    },
    Reads {
        attribute: AttributeId,
        index: At,
        layer: Layer,
        own: bool,
    },
    Const(ConstId),
    /// A duration in rounds.
    Rounds,
    /// A field of the power that the code belongs to.
    OwnField(FieldId),
    Wants(Want),
    /// A call whose value is thrown away, and which must therefore do something.
    Discards(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Rolls,
    Changes,
    Asks,
    NeedsSelf,
    ReadsPlay,
    NeedsUse,
}

/// Code that other code can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    Function(FunctionId),
    Field(Owner, FieldId),
    /// The field of whichever power has the trait.
    AnyField(TraitId, FieldId),
}

/// Which index of an attribute is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum At {
    Fixed(i64),
    /// The index of the attribute whose formula this is.
    Same,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    Modified,
    /// Its `base` or its `maximum`.
    Formula,
}

/// Something that only a use of a power can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
    Var(UseVarId),
    Target,
    /// The target, as the one who makes a `save`.
    Saver,
    Targets,
    Check,
    Save,
    Event(EventId),
    Maintain,
    /// Any use at all.
    Use,
}

/// When a power's formula is worked out. Those of a use are in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stage {
    /// Outside any use.
    Learning,
    Passive,
    Trigger,
    Input,
    Aiming,
    Where,
    /// `let`, `needs` and `cost`.
    Paying,
    Before,
    Check,
    Each,
    Save,
    Effect,
    Failure,
    After,
    Maintain,
    /// Whenever it is read: a field's formula, or a line of the card.
    Field,
}

/// One formula or block of a clause.
#[derive(Clone)]
pub(super) struct Reading {
    pub stage: Stage,
    pub purpose: Purpose,
    pub notes: Notes,
}

/// Code whose effects must suit its place.
pub(super) struct Obligation {
    pub purpose: Purpose,
    /// What to call the place, if it has no `self`.
    pub selfless: Option<&'static str>,
    pub notes: Notes,
}
