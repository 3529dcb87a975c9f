//! The counts of some trials, in a form that can be sent to another process.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::{Frequencies, Observable};
use crate::check::Checked;
use crate::check::typed::{AttributeId, ConditionId, CreatureId, PowerId};
use crate::state::read_dice;
use crate::vm::{PowerValue, Slot, Value};

/// What [`Trials::tally`](super::Trials::tally) counted. Its serialised form is only for the same
/// build of `pow`, with the same rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    /// Of the script and its dice.
    pub(super) question: String,
    /// Parts that differ in this were played under different plans.
    pub(super) missed: String,
    trials: u64,
    counts: Vec<(Column, Sent, u64)>,
}

/// An `Observable`, by its ids.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Column {
    Report(u32),
    Outcome,
    Creatures,
    Slot(u32, u32, i64),
    Condition(u32, u32),
    Maintains(u32, u32),
    Knows(u32, u32),
}

/// A `Value`. Numbers are text, since JavaScript would round the long ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Sent {
    Void,
    Int(String),
    Between(String, String),
    Text(String),
    Dice(String),
    List(Vec<Sent>),
    Power(u32, u32, u16),
}

impl Tally {
    /// How many were played.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    pub(super) fn new(question: String, counted: &Frequencies) -> Self {
        let each = counted.counts.iter();
        let counts =
            each.map(|((column, it), &count)| (Column::new(*column), Sent::new(it), count));
        let missed = format!("{:?}", counted.missed);
        Self { question, missed, trials: counted.trials, counts: counts.collect() }
    }

    pub(super) fn frequencies(&self, checked: &Checked) -> Option<Frequencies> {
        let mut counted = Frequencies { trials: self.trials, ..Frequencies::default() };
        for (column, value, count) in &self.counts {
            counted.record(column.observable(), value.value(checked)?, *count);
        }
        Some(counted)
    }
}

impl Column {
    fn new(observable: Observable) -> Self {
        match observable {
            Observable::Report(position) => Self::Report(position),
            Observable::Outcome => Self::Outcome,
            Observable::Creatures => Self::Creatures,
            Observable::Slot(Slot { of, attribute, key }) => Self::Slot(of.0, attribute.0, key),
            Observable::Condition(of, id) => Self::Condition(of.0, id.0),
            Observable::Maintains(of, id) => Self::Maintains(of.0, id.0),
            Observable::Knows(of, id) => Self::Knows(of.0, id.0),
        }
    }

    fn observable(self) -> Observable {
        match self {
            Self::Report(position) => Observable::Report(position),
            Self::Outcome => Observable::Outcome,
            Self::Creatures => Observable::Creatures,
            Self::Slot(of, id, key) => {
                Observable::Slot(Slot { of: CreatureId(of), attribute: AttributeId(id), key })
            }
            Self::Condition(of, id) => Observable::Condition(CreatureId(of), ConditionId(id)),
            Self::Maintains(of, id) => Observable::Maintains(CreatureId(of), PowerId(id)),
            Self::Knows(of, id) => Observable::Knows(CreatureId(of), PowerId(id)),
        }
    }
}

impl Sent {
    fn new(value: &Value) -> Self {
        match value {
            Value::Void
            | Value::Application(_)
            | Value::Counter(_)
            | Value::Symbol(_)
            | Value::Deferred(_) => Self::Void,
            Value::Int(whole) => Self::Int(whole.to_string()),
            Value::Member(_) => unreachable!("no report names a member of a crowd"),
            Value::Ratio(ratio) => Self::Between(ratio.to_string(), ratio.to_string()),
            Value::Estimate(it) => Self::Between(it.low.to_string(), it.high.to_string()),
            Value::Text(text) => Self::Text(text.to_string()),
            Value::Dice(dice) => Self::Dice(dice.to_string()),
            Value::List(items) => Self::List(items.iter().map(Self::new).collect()),
            Value::Power(it) => Self::Power(it.owner.0, it.power.0, it.copy),
        }
    }

    fn value(&self, checked: &Checked) -> Option<Value> {
        Some(match self {
            Self::Void => Value::Void,
            Self::Int(whole) => Value::Int(whole.parse().ok()?),
            Self::Between(low, high) => Value::between(low.parse().ok()?, high.parse().ok()?),
            Self::Text(text) => Value::text(text),
            Self::Dice(dice) => Value::Dice(Arc::new(read_dice(checked, dice)?)),
            Self::List(items) => {
                Value::list(items.iter().map(|it| it.value(checked)).collect::<Option<Vec<_>>>()?)
            }
            &Self::Power(owner, power, copy) => {
                Value::Power(PowerValue::new(CreatureId(owner), PowerId(power), copy))
            }
        })
    }
}
