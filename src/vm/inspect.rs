//! Questions that a front end asks about a world, on an idle machine.

use super::*;
use crate::check::typed::*;
use crate::compile::NONE;
use crate::diagnostic::Diagnostic;

pub(super) type Answer<T> = Result<T, Box<Diagnostic>>;

impl Machine<'_> {
    /// A stat, resource or derived value before its modifiers.
    pub(crate) fn base_value(&mut self, slot: Slot) -> Answer<Value> {
        self.inspect(|machine| match machine.program().attributes[slot.attribute].kind {
            AttributeKind::Stat { .. } | AttributeKind::Resource(_) => {
                machine.load(machine.address(slot))
            }
            _ => machine.evaluate_for(machine.formula(slot), slot),
        })
    }

    /// A stat, resource or derived value as play reads it.
    pub(crate) fn value_of(&mut self, slot: Slot) -> Answer<Value> {
        let base = self.base_value(slot)?;
        self.inspect(|machine| machine.modify(slot, base, &Value::Void))
    }

    /// The modifiers in force on any attribute.
    pub(crate) fn modifiers_of(&mut self, slot: Slot) -> Answer<Vec<Contribution>> {
        self.inspect(|machine| Ok(machine.contributions(slot, &Value::Void)?.into_vec()))
    }

    /// A resource's minimum and maximum.
    pub(crate) fn bounds_of(&mut self, slot: Slot) -> Answer<(i64, i64)> {
        self.inspect(|machine| machine.bounds(slot))
    }

    /// Every copy of every power that a creature has: learned, granted, or an action.
    pub(crate) fn all_powers(&mut self, who: CreatureId) -> Answer<Vec<PowerValue>> {
        self.inspect(|machine| machine.powers_of(who, &Type::Any))
    }

    pub(crate) fn const_value(&mut self, id: ConstId) -> Answer<Value> {
        self.inspect(|machine| machine.constant(id))
    }

    /// Starts a use that `run` then plays, ending in `Stop::Done` or in the error of its refusal.
    pub(crate) fn start_use(&mut self, who: CreatureId, order: Order, copy: u16) {
        let order = std::sync::Arc::new(order);
        self.tasks.push(Task::Retry {
            who,
            order,
            first: copy,
            manner: uses::Manner::Insist,
            out: NONE,
        });
    }
}
