//! Questions that a front end asks about a world, on an idle machine.

use super::*;
use crate::check::typed::*;
use crate::compile::NONE;
use crate::diagnostic::Diagnostic;

type Answer<T> = Result<T, Box<Diagnostic>>;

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

    /// For a world put together from saved parts: gives every power its passives, and then brings
    /// each resource within its bounds. Passives must not be among its conditions yet.
    pub(crate) fn restore_passives(&mut self) -> Answer<()> {
        self.inspect(|machine| {
            let conditions = machine.world.conditions.to_vec();
            (0..machine.world.creatures.len())
                .try_for_each(|id| machine.add_all_passives(CreatureId::new(id)))?;
            for applied in conditions {
                let (bearer, mut all) = (applied.bearer, smallvec::smallvec![applied]);
                machine.complete(&mut all)?;
                all.remove(0);
                machine.put_in_play(bearer, all)?;
            }
            machine.tasks.clear();
            machine.clamp(None)
        })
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
