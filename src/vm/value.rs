//! Values at run time. They carry no types: the checker has already matched those.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_ratio::RBig;

use super::Deferred;
use super::estimate::Interval;
use super::memo::Symbol;
use crate::check::typed::{Comparison, CreatureId, PowerId};
use crate::dice::DiceFormula;

/// With no weak count, a list is made, changed and dropped in fewer atomic steps.
pub(crate) type Items = triomphe::Arc<Vec<Value>>;

#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    /// In a register that holds nothing, or a slot that is not yet worked out.
    #[default]
    Void,
    /// Also a boolean, a variant, a creature (-1 is `nobody`), a condition, a template, a whole
    /// number or duration, and `dice` with no dice in them.
    Int(i64),
    /// A number, or a duration in seconds, that no `Int` can hold.
    Ratio(Arc<RBig>),
    /// A number, or a duration in seconds, that is not known exactly.
    Estimate(Arc<Interval>),
    Text(Arc<String>),
    Dice(Arc<DiceFormula>),
    /// Also an event, a record or a scenario's reports.
    List(Items),
    Power(PowerValue),
    /// The application that a condition's code is running for.
    Application(Handle),
    /// A cell whose value the driver keeps. See `counter`.
    Counter(u8),
    /// A creature that may be renamed. See `symmetry`.
    Member(CreatureId),
    /// An `int` that a dry run follows. See `memo`.
    Symbol(Arc<Symbol>),
    /// A list whose dice exact odds have not looked at. See `pools::ledger`.
    Deferred(Deferred),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PowerValue {
    /// `u32::MAX` if it has none.
    pub owner: CreatureId,
    pub power: PowerId,
    /// The mode of the use that it stands for, whose code runs; else `power`.
    pub mode: PowerId,
    /// Which of the owner's copies of a `repeatable` power.
    pub copy: u16,
    /// The use that it stands for, if any.
    pub active: Handle,
}

/// Names one application or one use. Which number it is never matters, so it adds nothing to a
/// hash; `identity` hashes which handles are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Handle(pub u32);

impl Handle {
    pub(crate) const NONE: Self = Self(0);
}

/// Most of what is hashed is empty registers and small numbers.
impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Void => state.write_u8(1),
            Self::Int(value) => (2u8, value).hash(state),
            Self::Ratio(ratio) => (3u8, ratio).hash(state),
            Self::Estimate(interval) => (9u8, interval).hash(state),
            Self::Text(text) => (4u8, text).hash(state),
            Self::Dice(dice) => (10u8, dice).hash(state),
            Self::List(items) => (5u8, items).hash(state),
            Self::Power(power) => (6u8, power).hash(state),
            Self::Application(_) => state.write_u8(7),
            Self::Counter(counter) => (8u8, counter).hash(state),
            Self::Member(id) => (12u8, id).hash(state),
            Self::Symbol(symbol) => symbol.hashed().hash(state),
            Self::Deferred(deferred) => (13u8, deferred).hash(state),
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Void, Self::Void) => true,
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Ratio(left), Self::Ratio(right)) => left == right,
            (Self::Estimate(left), Self::Estimate(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::Dice(left), Self::Dice(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Power(left), Self::Power(right)) => left == right,
            (Self::Application(left), Self::Application(right)) => left == right,
            (Self::Counter(left), Self::Counter(right)) => left == right,
            (Self::Deferred(left), Self::Deferred(right)) => left == right,
            (Self::Member(left), Self::Member(right)) => left == right,
            (Self::Int(_) | Self::Symbol(_), Self::Int(_) | Self::Symbol(_)) => {
                self.holds(Comparison::Equal, other)
            }
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl PowerValue {
    pub(crate) fn new(owner: CreatureId, power: PowerId, copy: u16) -> Self {
        Self { owner, power, mode: power, copy, active: Handle::NONE }
    }

    pub(crate) fn unowned(power: PowerId) -> Self {
        Self::new(CreatureId(u32::MAX), power, 0)
    }

    pub(crate) fn without_use(self) -> Self {
        Self::new(self.owner, self.power, self.copy)
    }
}

impl Value {
    pub(crate) const NOBODY: Self = Self::Int(-1);

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(Arc::new(text.into()))
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Items::new(items.into_iter().collect()))
    }

    // Most values own nothing. These keep the code for the others out of line.
    #[inline(always)]
    pub(super) fn copy(&self) -> Self {
        if let Self::Int(value) = self { Self::Int(*value) } else { self.clone() }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, value: Self) {
        if let Self::Int(whole) = value {
            self.set_int(whole);
            value.discard();
        } else {
            std::mem::replace(self, value).discard();
        }
    }

    /// In place, since a value that is built and then moved stalls the processor.
    #[inline(always)]
    pub(super) fn set_int(&mut self, value: i64) {
        match self {
            Self::Void | Self::Int(_) => {
                std::mem::forget(std::mem::replace(self, Self::Int(value)))
            }
            _ => self.overwrite(value),
        }
    }

    #[inline(never)]
    fn overwrite(&mut self, value: i64) {
        *self = Self::Int(value);
    }

    #[inline(always)]
    pub(super) fn discard(self) {
        if matches!(self, Self::Void | Self::Int(_)) {
            std::mem::forget(self)
        }
    }

    #[inline]
    pub(crate) fn int(&self) -> i64 {
        if let Self::Int(value) = self { *value } else { self.pin() }
    }

    #[cold]
    fn pin(&self) -> i64 {
        match self {
            Self::Symbol(symbol) => symbol.pin(),
            Self::Member(id) => id.0.into(),
            _ => self.mismatch("an `int`"),
        }
    }

    pub(super) fn is_int(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Symbol(_))
    }

    #[inline]
    pub(crate) fn power(&self) -> PowerValue {
        if let Self::Power(power) = self { *power } else { self.mismatch("a power") }
    }

    /// The checker has matched every type, so this is a bug, which must not pass for a figure.
    #[cold]
    #[track_caller]
    fn mismatch(&self, wanted: &str) -> ! {
        panic!("{wanted} was expected, but the value is {self:?}")
    }

    pub(crate) fn is_true(&self) -> bool {
        self.int() != 0
    }

    /// `None` for `nobody`.
    #[inline]
    pub(crate) fn creature(&self) -> Option<CreatureId> {
        match self {
            Self::Int(id @ 0..) => Some(CreatureId(*id as u32)),
            Self::Member(id) => Some(*id),
            _ => None,
        }
    }

    pub(crate) fn ratio(&self) -> RBig {
        match self {
            Self::Ratio(ratio) => (**ratio).clone(),
            Self::Estimate(interval) => interval.middle(),
            _ => self.int().into(),
        }
    }

    /// The nearest to a number.
    pub(crate) fn float(&self) -> f64 {
        if let Self::Int(value) = self { *value as f64 } else { self.ratio().to_f64().value() }
    }

    pub(crate) fn as_str(&self) -> &str {
        if let Self::Text(text) = self { text } else { self.mismatch("a text") }
    }

    pub(crate) fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { self.mismatch("a list") }
    }

    /// A list's items, or else the value alone.
    pub(crate) fn one_or_many(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The order of `<` and `==`. A power is the same as any of its uses.
    #[inline]
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            _ => self.compare_others(other),
        }
    }

    #[inline]
    pub(super) fn holds(&self, comparison: Comparison, other: &Self) -> bool {
        match Symbol::either(self, other) {
            Some(tape) => tape.holds(comparison, self, other),
            None => super::execute::holds(comparison, self.compare(other)),
        }
    }

    fn compare_others(&self, other: &Self) -> Ordering {
        match (self, other) {
            _ if let Some(tape) = Symbol::either(self, other) => tape.compare(self, other),
            (Self::Member(_), _) | (_, Self::Member(_)) => self.int().cmp(&other.int()),
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            (Self::List(left), Self::List(right)) => {
                let mut pairs =
                    left.iter().zip(right.iter()).map(|(left, right)| left.compare(right));
                pairs.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
            }
            (Self::Power(left), Self::Power(right)) => left.power.cmp(&right.power),
            (Self::Dice(left), Self::Dice(right)) if left.is_alike(right) => Ordering::Equal,
            // These are told only from equal.
            (Self::Dice(_) | Self::Power(_), _) => Ordering::Greater,
            (_, Self::Dice(_) | Self::Power(_)) => Ordering::Less,
            _ => self.ratio().cmp(&other.ratio()),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Int(i64::from(value))
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<PowerValue> for Value {
    fn from(power: PowerValue) -> Self {
        Self::Power(power)
    }
}

impl From<CreatureId> for Value {
    fn from(id: CreatureId) -> Self {
        match id {
            CreatureId::NOBODY => Self::NOBODY,
            _ if id.is_member() => Self::Member(id),
            _ => Self::Int(i64::from(id.0)),
        }
    }
}

impl From<RBig> for Value {
    fn from(ratio: RBig) -> Self {
        match i64::try_from(ratio.numerator()) {
            Ok(whole) if ratio.denominator().is_one() => Self::Int(whole),
            _ => Self::Ratio(Arc::new(ratio)),
        }
    }
}
