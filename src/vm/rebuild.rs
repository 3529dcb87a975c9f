//! Putting a world together from saved parts. Nothing here starts a timer or runs a handler.

use super::inspect::Answer;
use super::*;
use crate::compile::Code;

impl Engine {
    /// What code that neither rolls nor changes anything yields, given its first registers.
    pub(crate) fn work_out(&self, world: &World, code: &Code, given: &[Value]) -> Answer<Value> {
        let mut machine = Machine::idle(self, world.clone());
        machine.inspect(|machine| machine.evaluate(code, |_| given.into()))
    }
}

impl Machine<'_> {
    pub(crate) fn restore_passives(&mut self, this: PowerValue) -> Answer<()> {
        let mut all = self.new_passives(this);
        self.add_granted(&mut all);
        self.inspect(|machine| machine.replace_granted(this, all))
    }

    /// `family` is an application, and then all that it includes.
    pub(crate) fn restore_condition(&mut self, family: Vec<Applied>) -> Answer<()> {
        let (bearer, mut all) = (family[0].bearer, family.into());
        self.add_granted(&mut all);
        self.inspect(|machine| machine.put_in_play(bearer, all))
    }

    /// Brings each resource whose bounds can move within them.
    pub(crate) fn restore_bounds(&mut self) -> Answer<()> {
        self.tasks.clear();
        self.inspect(|machine| machine.clamp(None))
    }
}
