//! Finding every reference to a creature. Each structure is taken apart in full, so that a new field
//! must be given its place here.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Crowds;
use crate::check::typed::{CreatureId, Id};
use crate::compile::Layout;
use crate::vm::clock::Expiring;
use crate::vm::events::Firing;
use crate::vm::task::Holder;
use crate::vm::value::Items;
use crate::vm::{Active, Applied, Creature, Machine, Order, Spent, Task, Timers, Value, World};

pub(in crate::vm) trait Visitor {
    fn crowds(&self) -> Crowds<'_>;

    fn one(&mut self, id: &mut CreatureId);

    /// Creatures whose order is unknown.
    fn run(&mut self, ids: &mut [CreatureId]) {
        ids.iter_mut().for_each(|id| self.one(id));
        ids.sort_unstable();
    }

    /// Whether it has business with a creature. What holds no such creature is not copied.
    fn minds(&self, id: CreatureId) -> bool {
        id.is_member()
    }

    fn is_in(&self, value: &Value) -> bool {
        match value {
            Value::Member(_) => true,
            Value::Power(it) => self.minds(it.owner),
            Value::List(items) => items.iter().any(|it| self.is_in(it)),
            _ => false,
        }
    }

    fn is_on_sheet(&self, creature: &Creature, layout: &Layout) -> bool {
        let slots = layout.creature_slots.iter().filter_map(|it| creature.slots.get(it.clone()));
        let mut values = slots.flatten().chain(creature.keyed.values());
        !creature.readied.is_empty() || values.any(|it| self.is_in(it))
    }

    /// One of its runs ends before each of the `cuts`.
    fn value(&mut self, value: &mut Value, cuts: &[usize]) {
        if !self.is_in(value) {
            return;
        }
        match value {
            Value::Member(id) => self.one(id),
            Value::Power(it) => self.one(&mut it.owner),
            Value::List(items) => self.list(&mut Items::make_mut(items)[..], cuts),
            _ => {}
        }
    }

    fn list(&mut self, items: &mut [Value], cuts: &[usize]) {
        let mut at = 0;
        while at < items.len() {
            let end = self.crowds().run(&items[at..], 0).end + at;
            let end = cuts.iter().fold(end, |end, &cut| if cut > at { end.min(cut) } else { end });
            match &mut items[at..end] {
                [item] => self.value(item, &[]),
                run => {
                    let mut ids: SmallVec<[_; 32]> =
                        run.iter().filter_map(Value::creature).collect();
                    self.run(&mut ids);
                    run.iter_mut().zip(ids).for_each(|(item, id)| *item = id.into());
                }
            }
            at = end;
        }
    }

    fn values<'v>(&mut self, values: impl IntoIterator<Item = &'v mut Value>) {
        values.into_iter().for_each(|it| self.value(it, &[]));
    }

    /// All but its own id. The keys of its stats and its choices must name no member.
    fn sheet(&mut self, creature: &mut Creature) {
        let Creature { id: _, sheet: _, gone: _, slots, keyed, known: _, readied } = creature;
        self.values(slots.iter_mut().chain(keyed.values_mut()));
        readied.iter_mut().for_each(|it| self.order(Arc::make_mut(it)));
    }

    fn order(&mut self, Order { power: _, inputs, choices, targets, when }: &mut Order) {
        self.values(inputs.iter_mut().map(|it| &mut it.1).chain([targets]));
        self.values(choices.iter_mut().map(|it| &mut it.1));
        self.values(when.iter_mut().flat_map(|it| &mut it.values));
    }

    fn timers(&mut self, Timers { expiry, beats: _ }: &mut Timers) {
        expiry.iter_mut().flat_map(|it| &mut it.anchor).for_each(|id| self.one(id));
    }

    fn applied(&mut self, applied: &mut Applied) {
        let Applied {
            bearer,
            source,
            arguments,
            timers,
            until,
            guards,
            handle: _,
            status: _,
            rank: _,
            parent: _,
            copy: _,
            tied: _,
        } = applied;
        let awaited = until.iter_mut().map(|it| &mut it.of);
        [bearer, source].into_iter().chain(awaited).for_each(|id| self.one(id));
        self.values(arguments.iter_mut().chain(guards.iter_mut().flat_map(|it| &mut it.values)));
        self.timers(timers);
    }

    fn active(&mut self, Active { this, kept, timers, elapsed: _ }: &mut Active) {
        self.one(&mut this.owner);
        self.values(kept);
        self.timers(timers);
    }

    fn spent(&mut self, Spent { owner, target, power: _, copy: _, recovery: _ }: &mut Spent) {
        self.one(owner);
        self.one(target);
    }

    fn firing(&mut self, Firing { event: _, subject, fields }: &mut Firing) {
        self.one(subject);
        self.values(fields);
    }

    /// All but its sheets, its applications and what it has spent, each of which has an owner.
    fn world(&mut self, world: &mut World) {
        let World {
            uses,
            turn,
            acted,
            creatures: _,
            roster: _,
            conditions: _,
            spent: _,
            now: _,
            outcome: _,
            handles: _,
            written: _,
            history: _,
        } = world;
        turn.iter_mut().for_each(|id| self.one(id));
        self.run(acted);
        if !uses.is_empty() {
            uses.edit().iter_mut().for_each(|it| self.active(it));
        }
    }

    fn task(&mut self, task: &mut Task, world: &World) {
        match task {
            Task::Fire { subject, fields, .. } => {
                self.one(subject);
                self.values(Arc::make_mut(fields));
            }
            Task::Broadcast { among, fields, .. } => {
                if let Some(mut id) = alone(among, world) {
                    self.one(&mut id);
                    *among = id.index()..id.index().wrapping_add(1);
                }
                self.values(Arc::make_mut(fields));
            }
            Task::Retry { who, order, .. } => {
                self.one(who);
                self.order(Arc::make_mut(order));
            }
            Task::Handle(holder, _) | Task::End(holder, _) | Task::Beat(holder, _) => {
                if let Holder::Condition(id, _) = holder {
                    self.one(id);
                }
            }
            Task::Reset(id, _)
            | Task::Offer { owner: id, .. }
            | Task::Rule(_, id)
            | Task::Depart(id)
            | Task::Clamp(Some(id))
            | Task::NextRound(id)
            | Task::StartTurn(id)
            | Task::Expire(Expiring::Before(id)) => self.one(id),
            Task::EndBlock(applied, _) => self.applied(Arc::make_mut(applied)),
            Task::UseEndBlock(active, _) | Task::Linger(active) => {
                self.active(Arc::make_mut(active))
            }
            Task::Charge(..)
            | Task::FindTriggers
            | Task::FindHandlers
            | Task::Close(_)
            | Task::CloseSection
            | Task::Settle
            | Task::Clamp(None)
            | Task::EndTurn
            | Task::LeaveTurn
            | Task::Expire(Expiring::All | Expiring::Unanchored)
            | Task::Pass(_)
            | Task::RoundWaited
            | Task::Announce(..) => {}
        }
    }
}

/// The one creature that some positions hold.
fn alone(among: &Range<usize>, world: &World) -> Option<CreatureId> {
    world.creatures.get(among.start).filter(|_| among.len() == 1).map(|it| it.id)
}

impl Task {
    /// The member that it is for, if the engine makes such tasks for each creature in their order.
    pub(super) fn member(&self, world: &World) -> Option<CreatureId> {
        match *self {
            Self::Broadcast { ref among, .. } => alone(among, world),
            Self::Handle(Holder::Condition(id, _), _)
            | Self::End(Holder::Condition(id, _), _)
            | Self::Beat(Holder::Condition(id, _), _)
            | Self::Reset(id, _)
            | Self::Offer { owner: id, .. }
            | Self::Rule(_, id) => Some(id),
            _ => None,
        }
        .filter(|id| id.is_member())
    }
}

impl Machine<'_> {
    /// Visits the stack, the events and the uses under way.
    pub(super) fn visit(&mut self, visitor: &mut impl Visitor) {
        let loops: SmallVec<[_; 4]> = self.open_loops().collect();
        for (register, value) in self.stack.registers.iter_mut().enumerate() {
            if visitor.is_in(value) {
                let own = loops.iter().filter(|it| it.list == register);
                visitor.value(value, &own.map(|it| it.begun).collect::<SmallVec<[_; 2]>>());
            }
        }
        self.events.iter_mut().for_each(|it| visitor.firing(it));
        self.transactions.iter_mut().for_each(|it| it.visit(visitor));
        self.judging.iter_mut().for_each(|it| visitor.one(&mut it.owner));
    }

    /// The present one, and those that a scenario or a refusal would go back to.
    pub(super) fn worlds(&mut self) -> impl Iterator<Item = &mut World> {
        let earlier = self.transactions.iter_mut().filter_map(|it| it.earlier_world_mut());
        [&mut self.world].into_iter().chain(&mut self.outer).chain(earlier)
    }

    /// The places of each run of tasks. Any task that is not for a member is a run by itself.
    pub(super) fn task_runs(&self) -> SmallVec<[Range<usize>; 8]> {
        let kind = |task: &Task| {
            Some((std::mem::discriminant(task), self.counters.crowds.of(task.member(&self.world)?)))
        };
        let mut runs = SmallVec::<[Range<usize>; 8]>::new();
        for (at, task) in self.tasks.iter().enumerate() {
            let joins = |last: &&mut Range<usize>| {
                kind(task).is_some_and(|it| Some(it) == kind(&self.tasks[last.start]))
                    && self.frames().all(|frame| frame.tasks as usize != at)
            };
            match runs.last_mut().filter(joins) {
                Some(last) => last.end += 1,
                None => runs.push(at..at + 1),
            }
        }
        runs
    }
}
