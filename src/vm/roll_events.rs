//! What the `rolling` and `rolled` events know, and how their fields follow each other.

use super::machine::CallFrame;
use super::number::Operator;
use super::{Machine, PowerValue, Value};
use crate::check::typed::{Arithmetic, Comparison, RollField};
use crate::compile::{PowerFrame, Role, StatusFrame};
use crate::diagnostic::run::RunMistake;

impl<'a> Machine<'a> {
    /// The frame of the power whose code is running, through any functions that it has called.
    pub(super) fn running(&self) -> Option<(&CallFrame<'a>, PowerValue)> {
        let frame = self.frames().rfind(|frame| !matches!(frame.code.role, Role::Formula { .. }));
        self.world.tape().inspect(|tape| tape.read_frame(frame));
        let frame = frame?;
        let (Role::Use(_) | Role::Power(_)) = frame.code.role else { return None };
        let mut places = [PowerFrame::THIS, StatusFrame::THIS].into_iter();
        places.find_map(|at| {
            if let Value::Power(this) = self.register_of(frame, at) {
                Some((frame, *this))
            } else {
                None
            }
        })
    }

    /// For a user's own check, the target in hand or the only one. For any other roll, the user.
    pub(super) fn opponent(&self, roller: Value, is_save: bool) -> Value {
        let Some((frame, this)) = self.running() else { return Value::NOBODY };
        if is_save || roller.creature() != Some(this.owner) {
            return this.owner.into();
        }
        let Role::Use(_) = frame.code.role else { return Value::NOBODY };
        match (
            self.register_of(frame, PowerFrame::TARGET),
            self.register_of(frame, PowerFrame::TARGETS).one_or_many(),
        ) {
            (target, _) | (_, [target]) if target.creature().is_some() => target.clone(),
            _ => Value::NOBODY,
        }
    }
}

/// Sets a field of `rolled`, and those that follow from it.
pub(super) fn revise(fields: &mut [Value], field: usize, value: Value) -> Result<(), RunMistake> {
    let [total, difficulty, margin, decided, passed] = [
        RollField::Total,
        RollField::Difficulty,
        RollField::Margin,
        RollField::Decided,
        RollField::Passed,
    ]
    .map(|it| it as usize);
    if field == RollField::Natural as usize || field == RollField::Bonus as usize {
        let change = value.operate(Operator::Whole(Arithmetic::Subtract), &fields[field])?;
        fields[total] = fields[total].operate(Operator::Whole(Arithmetic::Add), &change)?;
    }
    fields[field] = value;
    fields[margin] =
        fields[total].operate(Operator::Whole(Arithmetic::Subtract), &fields[difficulty])?;
    if field == passed {
        fields[decided] = true.into();
    } else if !fields[decided].is_true() {
        fields[passed] =
            fields[total].holds(Comparison::GreaterOrEqual, &fields[difficulty]).into();
    }
    Ok(())
}
