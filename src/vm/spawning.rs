//! Creatures that come into play and leave it.

use super::task::{Holder, Reason};
use super::{
    Applied, Creature, Flow, Handle, LogKind, Machine, Shared, Signal, Task, Value, World, setup,
};
use crate::check::typed::{AttributeId, ConditionId, CreatureId, SheetId, TemplateId};
use crate::compile::Feature;
use crate::diagnostic::run::{RunLimit, RunMistake};

impl<'a> Machine<'a> {
    /// Makes a creature whose sheet has `values` for `attributes`, and then a template's lines.
    pub(super) fn spawn(
        &mut self,
        template: TemplateId,
        attributes: &[AttributeId],
        values: &[Value],
    ) -> Flow<'a, CreatureId> {
        let (index, slots, sheet) =
            (self.world.creatures.len(), self.layout().slots as usize, SheetId::Template(template));
        self.charge(20 * slots + index / 4)?;
        let number = 1 + self.world.creatures.iter().filter(|it| it.sheet == sheet).count();
        let id = self.recruit(self.next_id(template, number)?, sheet);
        self.counters
            .profile
            .iter_mut()
            .for_each(|it| _ = it.spawned.entry(index).or_insert(sheet));
        // A line of the sheet may ask for a counter, after which this starts again.
        let (before, tasks, log) = (self.world.clone(), self.tasks.len(), self.log.take());
        self.world.creatures.edit().push(Shared::new(Creature::new(id, sheet, slots)));
        self.world.roster.edit().push(id);
        let made = setup::furnish(self, id, attributes, values);
        self.log = log;
        self.tasks.truncate(tasks);
        // Filling in a new sheet is no assignment.
        self.world.history.features.forget_assignments();
        self.world.history.features |= &before.history.features;
        self.world.recast(id);
        if let Err(Signal::Stop(_)) = made {
            self.world = before;
        }
        made?;
        self.narrate(|log| {
            log.write(LogKind::Change, format!("{} enters play", log.engine.name(id)))
        });
        self.world_changed(|it| it.others);
        Ok(id)
    }

    /// The id of the next creature to be spawned, if there is room for it.
    pub(super) fn next_id(&self, template: TemplateId, number: usize) -> Flow<'a, CreatureId> {
        let index = self.world.creatures.len();
        if self.layout().slots.saturating_mul(index as u64 + 1) > setup::MAX_SLOTS {
            return Err(RunMistake::TooLarge(RunLimit::Slots(setup::MAX_SLOTS as usize)).into());
        }
        let id = self.engine.spawned_id(template, number, index);
        Ok(id.ok_or(RunMistake::TooLarge(RunLimit::Creatures(CreatureId::ROOM.0)))?)
    }

    /// Ends what it maintains, what it bears, and what waits for an event on it. One that has gone
    /// already is left alone.
    pub(super) fn dismiss(&mut self, who: CreatureId) -> Flow<'a> {
        if who == CreatureId::NOBODY {
            return Err(RunMistake::NobodyThere.into());
        }
        if !self.world.holds(who) {
            return Ok(());
        }
        let World { uses, conditions, .. } = &self.world;
        let uses = uses.of(who).map(|it| Task::End(Holder::Use(it.this.active), Reason::Lapsed));
        let is_applied = |it: &&Applied| {
            it.parent == Handle::NONE
                && self.passive_of(it).is_none()
                && it.status != ConditionId::SUMMONED.into()
        };
        let borne = conditions[self.world.borne(who)]
            .iter()
            .filter(is_applied)
            .map(|it| Task::End(it.holder(), Reason::Removed));
        let waiting = self
            .world
            .near(Feature::Alert)
            .filter(|(_, it)| it.bearer != who && it.until.iter().any(|until| until.of == who));
        let ends: Vec<_> = uses
            .chain(borne)
            .chain(waiting.map(|(_, it)| Task::End(it.holder(), Reason::Expired)))
            .collect();
        self.schedule(ends.into_iter().chain([Task::Depart(who)]));
        self.charge(self.world.creatures.len() / 4 + self.world.conditions.watching_steps())
    }

    pub(super) fn depart(&mut self, who: CreatureId) {
        if !self.world.holds(who) {
            return;
        }
        self.narrate(|log| {
            log.write(LogKind::Change, format!("{} leaves play", log.engine.name(who)))
        });
        let world = &mut self.world;
        world.borne(who).rev().for_each(|at| _ = world.conditions.remove(at, &self.engine.layout));
        while let Some(at) = world.uses.iter().position(|it| it.this.owner == who) {
            world.uses.edit().remove(at);
        }
        world.spent.edit().retain(|it| it.owner != who && it.target != who);
        world.roster.edit().retain(|&it| it != who);
        world.acted.retain(|it| *it != who);
        world.turn.take_if(|it| *it == who);
        let creature = world.creature_mut(who);
        *creature = Creature { gone: true, ..Creature::new(who, creature.sheet, 0) };
        world.recast(who);
        self.world_changed(|it| it.others || it.acting);
    }
}
