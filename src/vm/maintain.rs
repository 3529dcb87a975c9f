//! Uses that stay active: their start, upkeep, guards and end.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::clock::EACH_ROUND;
use super::machine::Registers;
use super::maintained::Key;
use super::memo::Probe;
use super::narrator::Payment;
use super::task::{Holder, Reason};
use super::{
    Active, Flow, Guarded, Handle, Machine, Omitted, PowerValue, Signal, Slot, Task, Timers, Value,
    costs, seconds, uses,
};
use crate::check::Footprint;
use crate::check::typed::{AttributeId, CreatureId, Id, Type};
use crate::compile::{Arg, Code, Due, Feature, MaintainCode, NONE, PowerFrame, Register, Upkeep};
use crate::diagnostic::run::{RunLimit, RunMistake};

/// The most uses being maintained at once.
const MAX_USES: usize = 100_000;

/// The upkeep of many rounds, to be paid at once.
pub(super) struct Bill {
    pub rounds: i64,
    /// What each round takes from each resource.
    each_round: Vec<(Slot, i64)>,
}

impl Active {
    /// The registers of `PowerFrame`.
    pub(crate) fn frame(&self) -> Registers {
        let mut given: Registers = smallvec![self.this.owner.into(), Value::Power(self.this)];
        given.reserve_exact(self.kept.len());
        self.kept.iter().for_each(|it| given.push(it.copy()));
        given
    }

    pub(crate) fn targets(&self) -> &[Value] {
        self.kept[0].one_or_many()
    }
}

impl<'a> Machine<'a> {
    fn maintain_code(&self, active: &Active) -> &'a MaintainCode {
        &self.image.using(active.this.mode).maintain
    }

    /// Step 5 of the running use.
    pub(super) fn maintain(&mut self, durations: &[Arg], kept: &[Register]) -> Flow<'a> {
        if self.world.uses.len() >= MAX_USES {
            return Err(RunMistake::TooLarge(RunLimit::Applications(MAX_USES)).into());
        }
        let this = self.this();
        if !self.world.holds(this.owner) {
            return Ok(());
        }
        let kept_or_void = |register| {
            if kept.contains(&register) { self.register(register).clone() } else { Value::Void }
        };
        let kept = (PowerFrame::TARGETS..self.image.using(this.mode).frame.len() as u32)
            .map(kept_or_void)
            .collect();
        let mut active = Active { this, kept, timers: Timers::default(), elapsed: 0 };
        active.timers.beats = self.beats(self.maintain_code(&active).spans(), &active.frame())?;
        for &span in durations {
            self.expire_after(&mut active.timers, &self.get(span))?;
        }
        self.narrate(|log| log.maintained(&active));
        if active.timers.expiry.is_some_and(|expiry| expiry.left == 0) {
            self.tasks.push(Task::End(Holder::Use(this.active), Reason::Expired));
        }
        self.world.enter_timers(Holder::Use(this.active), &mut active.timers);
        active.elapsed -= self.world.lag();
        self.add_use(active);
        self.statuses_changed(this.owner);
        Ok(())
    }

    pub(crate) fn add_use(&mut self, active: Active) {
        let MaintainCode { guards, upkeep, parts, .. } = self.maintain_code(&active);
        let features = &mut self.world.history.features;
        let events =
            parts.handlers.iter().map(|it| it.event).chain(upkeep.iter().filter_map(Upkeep::event));
        events.for_each(|event| features.add(Feature::Heeded(event)));
        if !guards.is_empty() {
            features.add(Feature::GuardedUse);
        }
        active.timers.note(features);
        self.world.uses.edit().push(active, &self.engine.layout);
    }

    /// A use's frame, for code that is about to run. A dry run is told what that may read of it.
    pub(super) fn kept_for(&self, code: &Code, active: &Active) -> Registers {
        self.world.read_kept(active, |register| code.takes(register));
        active.frame()
    }

    /// One register of a use, if that is maintained and keeps it.
    fn kept_register(&self, this: PowerValue, register: Register) -> Option<(usize, &Value)> {
        let at = self.world.find_use(this.active)?;
        self.world.read_kept(&self.world.uses[at], |it| it == register);
        Some((at, &self.world.uses[at].kept[kept_at(register)])).filter(|it| *it.1 != Value::Void)
    }

    /// A shared `var` as the use has it, or once the use has ended, as this block last saw it.
    pub(super) fn recall(&self, register: Register, this: PowerValue) -> Value {
        self.kept_register(this, register).map_or(self.register(register), |it| it.1).clone()
    }

    pub(super) fn keep(&mut self, variable: Arg, this: PowerValue) {
        if let Arg::Register(register) = variable
            && let Some((at, _)) = self.kept_register(this, register)
        {
            self.world.uses.edit()[at].kept[kept_at(register)] = self.get(variable);
        }
    }

    /// A use that has ended lingers, for its `end` block, just under that block's frame.
    pub(super) fn elapsed(&self, this: PowerValue) -> Flow<'a, Value> {
        if !self.image.using(this.mode).maintain.reads_elapsed {
            self.require(Omitted::Ages)?;
        }
        let ended = self.tasks.iter().rev().find_map(|task| match task {
            Task::Linger(active) if active.this == this => Some(&**active),
            _ => None,
        });
        let active = self.world.find_use(this.active).map(|at| &self.world.uses[at]).or(ended);
        Ok(seconds(active.map_or(0, |active| active.elapsed + self.world.lag())))
    }

    pub(super) fn maintained_list(&mut self, of: CreatureId, filter: &Type) -> Flow<'a, Value> {
        let uses = self.world.uses.of(of).filter(|it| self.fits(it.this.power, filter));
        let uses = uses.map(|it| Value::Power(it.this)).collect();
        self.charge(self.world.uses.near([Key::Owner(of)]).count())?;
        self.list(uses)
    }

    /// Ends what lasts while a use is maintained, unless it is.
    pub(super) fn release(&mut self, handle: Handle) {
        if self.world.find_use(handle).is_none() {
            self.world.probe(Probe::Ties);
            let tied = self
                .world
                .near(Feature::Tied)
                .filter(|(_, it)| it.tied == handle && handle != Handle::NONE);
            let ends: SmallVec<[Task; 2]> =
                tied.map(|(_, it)| Task::End(it.holder(), Reason::Lapsed)).collect();
            self.schedule(ends);
        }
    }

    /// `drops`: one use, or each use of a power that has one of the targets.
    pub(super) fn end_uses(&mut self, power: PowerValue, targets: &Value) {
        let targets = uses::flattened(targets);
        let chosen = |it: &&Active| match power.active {
            Handle::NONE => it.this.power == power.power,
            handle => it.this.active == handle,
        };
        let aimed = |it: &&Active| {
            self.world.read_kept(it, |register| register == PowerFrame::TARGETS);
            targets.is_empty() || it.targets().iter().any(|target| targets.contains(target))
        };
        let uses = self.world.uses.of(power.owner).filter(chosen).filter(aimed);
        let ends: SmallVec<[Task; 2]> =
            uses.map(|it| Task::End(Holder::Use(it.this.active), Reason::Dropped)).collect();
        if ends.is_empty() && power.active == Handle::NONE {
            self.narrate(|log| log.not_maintained(power, &targets));
        }
        self.schedule(ends);
    }

    pub(super) fn end_use(&mut self, handle: Handle, reason: Reason) {
        let Some(at) = self.world.find_use(handle) else { return };
        let active = self.world.uses.edit().remove(at);
        let owner = active.this.owner;
        self.narrate(|log| log.use_ended(&active, reason));
        if self.maintain_code(&active).parts.end.is_some() {
            self.tasks.push(Task::UseEndBlock(Arc::new(active), reason));
        }
        self.release(handle);
        self.statuses_changed(owner);
    }

    pub(super) fn run_use_end(&mut self, active: &Arc<Active>, reason: Reason) -> Flow<'a> {
        let Some(code) = &self.maintain_code(active).parts.end else { return Ok(()) };
        let mut given = self.kept_for(code, active);
        given.push(Value::Int(reason as i64));
        self.tasks.push(Task::Linger(active.clone()));
        self.call(code, NONE, given)
    }

    /// Which upkeep one of a use's beats stands for, if it is not an `every`.
    pub(super) fn upkeep_of_beat(&self, handle: Handle, beat: usize) -> Option<usize> {
        let code = self.maintain_code(&self.world.uses[self.world.find_use(handle)?]);
        let mut timed =
            code.upkeep.iter().enumerate().filter(|(_, it)| matches!(it.due, Due::Span(_)));
        timed.nth(beat.checked_sub(code.parts.every.len())?).map(|(position, _)| position)
    }

    pub(super) fn charge_upkeep(&mut self, handle: Handle, upkeep: usize) -> Flow<'a> {
        let Some(at) = self.world.find_use(handle) else { return Ok(()) };
        let active = &self.world.uses[at];
        let code = &self.maintain_code(active).upkeep[upkeep].charge;
        self.call(code, NONE, self.kept_for(code, active))
    }

    /// Ends the oldest thing whose `while` fails, and then looks again.
    pub(super) fn settle(&mut self) -> Flow<'a> {
        if let Some(holder) = self.lapsed()? {
            if let Holder::Condition(bearer, _) = holder
                && bearer.is_member()
            {
                self.mind_lapse(bearer)?;
            }
            self.schedule([Task::End(holder, Reason::Lapsed), Task::Settle]);
        }
        self.charge(self.world.conditions.watching_steps() + self.world.uses.watching_steps())
    }

    pub(super) fn holds(&mut self, when: &Guarded) -> Flow<'a, bool> {
        self.test_guard(&self.image.guard(&when.guard).code, |_| when.values[..].into())
    }

    /// One that reads a creature who has left play does not hold.
    #[inline]
    fn test_guard(
        &mut self,
        code: &'a Code,
        given: impl FnOnce(&Self) -> Registers,
    ) -> Flow<'a, bool> {
        let depth = self.stack.callers.len();
        match self.evaluate(code, given) {
            Err(Signal::Fault(mistake)) if matches!(*mistake, RunMistake::NotInPlay { .. }) => {
                self.unwind(depth);
                Ok(false)
            }
            value => Ok(value?.is_true()),
        }
    }

    fn lapsed(&mut self) -> Flow<'a, Option<Holder>> {
        let mut from = 0;
        let is_wanted = self.world.may_maintain(Feature::GuardedUse);
        while is_wanted && let Some(at) = self.world.uses.next(&[Key::Guarded], from) {
            from = at + 1;
            for guard in &self.maintain_code(&self.world.uses[at]).guards {
                let given = |this: &Self| this.kept_for(&guard.code, &this.world.uses[at]);
                if !self.test_guard(&guard.code, given)? {
                    return Ok(Some(Holder::Use(self.world.uses[at].this.active)));
                }
            }
        }
        let near = self.world.near(Feature::Guarded);
        let guarded = near.filter(|(_, it)| !it.guards.is_empty());
        for at in guarded.map(|(at, _)| at).collect::<SmallVec<[_; 8]>>() {
            if self.has_lapsed(at)? {
                return Ok(Some(self.world.conditions[at].holder()));
            }
        }
        Ok(None)
    }

    /// Whether a `while` of the application at a position fails.
    pub(super) fn has_lapsed(&mut self, at: usize) -> Flow<'a, bool> {
        for position in 0..self.world.conditions[at].guards.len() {
            let code = &self.image.guard(&self.world.conditions[at].guards[position].guard).code;
            let given = |this: &Self| this.world.conditions[at].guards[position].values[..].into();
            if !self.test_guard(code, given)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each upkeep that is due every turn or round, with where its use stands.
    fn upkeep_each_round(&self) -> impl Iterator<Item = (usize, &'a Upkeep)> {
        let all = self.world.uses.near([Key::Billed]);
        all.flat_map(|(at, active)| {
            self.maintain_code(active).upkeep.iter().map(move |upkeep| (at, upkeep))
        })
        .filter(|(_, upkeep)| upkeep.event().is_some_and(|it| EACH_ROUND.contains(&it)))
    }

    pub(super) fn has_upkeep_each_round(&self) -> bool {
        self.upkeep_each_round().next().is_some()
    }

    pub(super) fn pays_each_round(&self, owner: CreatureId, resource: AttributeId) -> bool {
        let mut all = self.upkeep_each_round();
        all.any(|(at, it)| (self.world.uses[at].this.owner, it.resource) == (owner, resource))
    }

    /// What every `while` in play reads, and every bound.
    pub(super) fn standing_reads(&self) -> impl Iterator<Item = &Footprint> {
        let of_uses =
            self.world.uses.near([Key::Guarded]).flat_map(|(_, it)| &self.maintain_code(it).guards);
        let guards = self.world.near(Feature::Guarded).flat_map(|(_, it)| &it.guards);
        let all = of_uses.chain(guards.map(|it| self.image.guard(&it.guard)));
        all.map(|it| &it.footprint).chain([&self.layout().bounds])
    }

    /// The upkeep of as many of the next `rounds` as can be paid, if paying it changes nothing
    /// that any upkeep, guard or bound depends on. This keeps a long wait short.
    pub(super) fn steady_upkeep(&mut self, mut rounds: i64) -> Flow<'a, Option<Bill>> {
        // It reads what it pays from, which costs odds more than a few rounds do.
        let fewest = if self.counters.is_forking() { 100 } else { 2 };
        if rounds < fewest || !self.has_upkeep_each_round() || !self.is_upkeep_steady() {
            return Ok(None);
        }
        let mut each_round = costs::Prices::new();
        for (at, upkeep) in self.upkeep_each_round().collect::<Vec<_>>() {
            let price = self.evaluate(&upkeep.quote.code, |this| this.world.uses[at].frame())?;
            let (owner, price) = (self.world.uses[at].this.owner, price.items());
            self.add_price(
                &mut each_round,
                owner,
                upkeep.resource,
                price[0].int(),
                price[1].int(),
            )?;
        }
        // A resource that is refilled each round pays for ever, if it pays at all.
        let refilled = |slot: Slot| {
            EACH_ROUND
                .iter()
                .any(|it| self.engine.layout.events[it.index()].refills.contains(&slot.attribute))
        };
        let (renewed, each_round): (Vec<_>, Vec<_>) =
            each_round.into_iter().partition(|&(slot, _)| refilled(slot));
        for (slot, amount) in renewed {
            rounds = if self.bounds(slot)?.1.saturating_sub(self.floor(slot)?) < amount {
                0
            } else {
                rounds
            };
        }
        for &(slot, amount) in &each_round {
            rounds = rounds.min(self.spare(slot)? / amount);
        }
        Ok((rounds >= 2).then_some(Bill { rounds, each_round }))
    }

    fn is_upkeep_steady(&self) -> bool {
        let mut paid: Vec<_> =
            self.upkeep_each_round().map(|(_, upkeep)| upkeep.resource).collect();
        paid.sort_unstable();
        paid.dedup();
        let steady = |it: &Footprint| {
            !(it.rolls
                || it.changes
                || it.now
                || it.elapsed
                || paid.iter().any(|id| it.attributes.contains(id)))
        };
        let quotes = self.upkeep_each_round().map(|(_, upkeep)| &upkeep.quote.footprint);
        self.standing_reads().chain(quotes).all(steady)
    }

    pub(super) fn pay_bill(&mut self, Bill { rounds, each_round }: Bill) -> Flow<'a> {
        each_round.into_iter().try_for_each(|(slot, amount)| {
            self.deduct(slot, amount * rounds, Payment::Rounds(rounds))
        })
    }
}

fn kept_at(register: Register) -> usize {
    (register - PowerFrame::TARGETS) as usize
}
