//! Conditions declared with `highest`, and arguments that handlers assign.

use super::{Applied, Flow, Handle, Machine, Value};
use crate::check::typed::{ConditionId, Type};
use crate::compile::Arg;
use crate::diagnostic::run::RunMistake;

impl<'a> Machine<'a> {
    pub(super) fn rank(&mut self, all: &mut [Applied]) -> Flow<'a> {
        for applied in all {
            if let Some(code) = &self.image.status(applied.status).rank {
                applied.rank = self.evaluate(code, |this| this.frame_for(code, applied))?;
            }
        }
        Ok(())
    }

    /// Whether it, or something that it came with, is beaten by another application. Of equals, the
    /// latest wins.
    pub(crate) fn is_outranked(&self, applied: &Applied) -> bool {
        if !self.layout().has_ranks {
            return false;
        }
        let leader = || {
            self.world
                .applications(applied.bearer, applied.status)
                .max_by(|a, b| a.rank.compare(&b.rank))
        };
        let parent =
            || self.world.find(applied.bearer, applied.parent).map(|at| &self.world.conditions[at]);
        (self.layout().status(applied.status).ranked
            && leader().is_some_and(|it| it.handle != applied.handle))
            || parent().is_some_and(|it| self.is_outranked(it))
    }

    /// Where the application stands whose code is running, unless it has ended.
    pub(super) fn own_application(&self, holder: Arg) -> Option<usize> {
        let Value::Application(handle) = self.get(holder) else { return None };
        self.world.find(self.register(0).creature()?, handle)
    }

    pub(super) fn set_argument(
        &mut self,
        holder: Arg,
        position: usize,
        value: Value,
    ) -> Flow<'a, Value> {
        let Some(at) = self.own_application(holder) else { return Ok(value) };
        let mut changed = [self.world.conditions[at].clone()];
        let declared = &self.program().conditions[ConditionId(changed[0].status.0)];
        if matches!(value, Value::Ratio(_)) && declared.parameters[position].ty == Type::Int {
            return Err(RunMistake::Overflow.into());
        }
        let old = std::mem::replace(&mut changed[0].arguments[position], value.clone());
        self.rank(&mut changed)?;
        let [applied] = changed;
        self.narrate(|log| log.argument_changed(&applied, position, &old));
        self.statuses_changed(applied.bearer);
        self.world.conditions.set_arguments(at, applied);
        Ok(value)
    }
}

impl Applied {
    /// Whether, from the same source, it leaves an earlier application nothing to do. A weaker one
    /// does not, nor does any that may end sooner. It is not yet in play, so its timer lacks the `lag`.
    pub(super) fn supersedes(&self, earlier: &Self, lag: i64) -> bool {
        let left = |it: &Self| it.timers.expiry.map_or(i64::MAX, |expiry| expiry.left);
        let outlasts = left(self).saturating_add(lag) >= left(earlier)
            && self.tied == Handle::NONE
            && self.guards.is_empty()
            && self.until.iter().all(|it| earlier.until.contains(it));
        self.rank == Value::Void || (self.rank.compare(&earlier.rank).is_ge() && outlasts)
    }
}
