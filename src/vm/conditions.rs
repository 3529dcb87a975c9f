//! Applying and ending conditions, and the passives that are kept as conditions.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::applications::MAX_BEARERS;
use super::machine::Registers;
use super::memo::Probe;
use super::task::{Holder, Reason};
use super::{Applied, Flow, Guarded, Handle, Machine, PowerValue, Task, Until, Value};
use crate::check::typed::{ConditionId, CreatureId, Id, PowerId, StatusOrigin};
use crate::compile::{Application, Arg, Code, Feature, LimitCode, NONE, PartsCode, StatusFrame};
use crate::diagnostic::run::{RunLimit, RunMistake};

/// The most applications in play at once.
const MAX_APPLICATIONS: usize = 200_000;
/// About how long it takes to apply a condition and, later, to end it.
const APPLYING_STEPS: usize = 24;

impl<'a> Machine<'a> {
    /// The registers of `StatusFrame`.
    pub(crate) fn status_frame(&self, applied: &Applied) -> Registers {
        let this = self.passive_of(applied).map_or(Value::Void, Value::Power);
        let mut given: Registers = smallvec![
            applied.bearer.into(),
            applied.source.into(),
            Value::Application(applied.handle),
            this
        ];
        applied.arguments.iter().for_each(|it| given.push(it.copy()));
        given
    }

    /// As `status_frame`, for an application that has been in play. A dry run is told if the code
    /// may read its source.
    pub(super) fn frame_for(&self, code: &Code, applied: &Applied) -> Registers {
        if self.world.tape().is_some() && code.takes(StatusFrame::SOURCE) {
            self.world.probe(Probe::Sources(applied.bearer, None));
        }
        self.status_frame(applied)
    }

    fn is_from(&self, applied: &Applied, source: CreatureId) -> bool {
        self.world.probe(Probe::Sources(applied.bearer, Some(source)));
        applied.source == source
    }

    /// Whether an application is from the source that an instruction names, if it names one.
    fn is_by(&self, applied: &Applied, source: Option<&Arg>) -> bool {
        source.is_none_or(|&it| self.is_from(applied, CreatureId(self.int(it) as u32)))
    }

    pub(crate) fn passive_of(&self, applied: &Applied) -> Option<PowerValue> {
        match self.layout().status(applied.status).origin {
            StatusOrigin::Passive(power, _) => {
                Some(PowerValue::new(applied.bearer, power, applied.copy))
            }
            StatusOrigin::Condition(_) => None,
        }
    }

    pub(super) fn evaluate_at(&mut self, code: &'a Code, at: usize) -> Flow<'a, Value> {
        self.evaluate(code, |this| this.frame_for(code, &this.world.conditions[at]))
    }

    /// Whether its `when`, and that of whatever granted it, holds.
    pub(super) fn is_in_force(&mut self, at: usize) -> Flow<'a, bool> {
        let applied = &self.world.conditions[at];
        if self.is_outranked(applied) {
            return Ok(false);
        }
        let Some(power) = self.passive_of(applied) else { return Ok(true) };
        let (when, parent) = (&self.image.status(applied.status).when, applied.parent);
        if self.judging == Some(power) {
            return Ok(false);
        }
        if let Some(when) = when
            && !self.evaluate_at(when, at)?.is_true()
        {
            return Ok(false);
        }
        self.world.find(power.owner, parent).map_or(Ok(true), |parent| self.is_in_force(parent))
    }

    pub(super) fn stacks(&self, args: &[Arg]) -> Flow<'a, i64> {
        let condition = ConditionId(self.int(args[1]) as u32);
        let from = |it: &&Applied| self.is_by(it, args.get(2));
        Ok(self.world.applications(self.creature(args[0])?, condition.into()).filter(from).count()
            as i64)
    }

    pub(super) fn argument(
        &self,
        of: CreatureId,
        condition: ConditionId,
        position: u32,
    ) -> Flow<'a, Value> {
        let latest = self
            .world
            .applications(of, condition.into())
            .max_by_key(|it| !self.is_outranked(it))
            .ok_or_else(|| {
                let condition = self.program().conditions[condition].heading.name.to_string();
                RunMistake::NotApplied { creature: self.engine.name(of).into(), condition }
            })?;
        Ok(latest.arguments[position as usize].clone())
    }

    pub(super) fn apply(&mut self, application: &Application, args: &[Arg]) -> Flow<'a> {
        let bearer = self.creature(args[0])?;
        let (source, blocked) = (CreatureId(self.int(args[1]) as u32), self.get(args[2]));
        if source == CreatureId::NOBODY {
            return Err(RunMistake::NobodyThere.into());
        }
        let is_blocked = |at: usize| matches!(&blocked, Value::List(all) if all.contains(&Value::Int(at as i64)));
        if is_blocked(0) {
            return Ok(());
        }
        let values: SmallVec<[Value; 4]> = self.values(&args[3..]);
        let (mut values, mut all) = (values.into_iter(), SmallVec::<[Applied; 1]>::new());
        for &(condition, parent) in &application.conditions {
            let mut applied =
                Applied::new(self.world.new_handle(), condition.into(), bearer, source);
            let parameters = self.program().conditions[condition].parameters.len();
            applied.arguments = values.by_ref().take(parameters).collect();
            applied.parent = parent.map_or(Handle::NONE, |parent| all[parent].handle);
            all.push(applied);
        }
        let mut positions = 0..;
        all.retain(|_| positions.next().is_some_and(|at| !is_blocked(at)));
        for ending in &application.limits {
            self.limit(&mut all[0], ending, &mut values)?;
        }
        self.complete(&mut all)?;

        let (status, handle, lag) = (all[0].status, all[0].handle, self.world.lag());
        let replaced = match self.layout().status(status).stacks {
            true => None,
            false => {
                self.charge(self.world.borne(bearer).len())?;
                let is_same = |it: &&Applied| {
                    it.parent == Handle::NONE
                        && self.is_from(it, source)
                        && all[0].supersedes(it, lag)
                };
                self.world.applications(bearer, status).find(is_same).map(|it| it.handle)
            }
        };
        replaced.inspect(|&earlier| _ = self.take_family(bearer, earlier));
        self.narrate(|log| log.applied(&all[0], replaced.is_some()));
        if all[0].timers.expiry.is_some_and(|expiry| expiry.left == 0) {
            self.tasks.push(Task::End(Holder::Condition(bearer, handle), Reason::Expired));
        }
        self.put_in_play(bearer, all)
    }

    fn limit(
        &mut self,
        applied: &mut Applied,
        ending: &LimitCode,
        values: &mut impl Iterator<Item = Value>,
    ) -> Flow<'a> {
        let value = values.next().unwrap_or_default();
        let of = || value.creature().ok_or(RunMistake::NobodyThere);
        match ending {
            LimitCode::For => self.expire_after(&mut applied.timers, &value)?,
            LimitCode::WhileMaintained => {
                applied.tied =
                    if let Value::Power(this) = value { this.active } else { Handle::NONE };
            }
            LimitCode::While(guard) => {
                let values = [value].into_iter().chain(values.take(guard.parameters)).collect();
                applied.guards.push(Guarded { guard: guard.clone(), values });
            }
            &LimitCode::Until(event, roll) => {
                let roll = roll.map(|(roll, has_key)| {
                    (roll, has_key.then(|| values.next().unwrap_or_default().int()))
                });
                applied.until.push(Until { event: Some(event), roll, of: of()? });
            }
            LimitCode::UntilNextTurnEnd => {
                applied.until.push(Until { event: None, roll: None, of: of()? })
            }
        }
        Ok(())
    }

    /// Adds the passives of the powers that they grant, and starts every `every`.
    pub(super) fn complete(&mut self, all: &mut SmallVec<[Applied; 1]>) -> Flow<'a> {
        self.add_granted(all);
        self.rank(all)?;
        for applied in all {
            let spans = self.image.status(applied.status).parts.every.iter().map(|(span, _)| span);
            applied.timers.beats = self.beats(spans, &self.status_frame(applied))?;
        }
        Ok(())
    }

    pub(super) fn add_granted(&mut self, all: &mut SmallVec<[Applied; 1]>) {
        let mut next = 0;
        while let Some(&Applied { status, bearer, handle, .. }) = all.get(next) {
            let form = self
                .form_of(&all[next])
                .into_iter()
                .flat_map(|(form, _)| &self.engine.program.templates[form].knows);
            let grants = self.image.status(status).grants.iter().chain(form.map(|it| &it.power));
            grants.clone().for_each(|&power| self.engine.reach_passive(power));
            for &status in grants.flat_map(|power| &self.engine.layout.passives[power.index()]) {
                // A power that is known already has its passives in play.
                let known =
                    self.world.applications(bearer, status).any(|it| it.parent == Handle::NONE);
                if !known && all.iter().all(|it| it.status != status) {
                    all.push(Applied {
                        parent: handle,
                        ..Applied::new(self.world.new_handle(), status, bearer, bearer)
                    });
                }
            }
            next += 1;
        }
    }

    pub(super) fn put_in_play(
        &mut self,
        bearer: CreatureId,
        all: SmallVec<[Applied; 1]>,
    ) -> Flow<'a> {
        if self.world.conditions.len() >= MAX_APPLICATIONS {
            return Err(RunMistake::TooLarge(RunLimit::Applications(MAX_APPLICATIONS)).into());
        }
        if bearer.index() >= MAX_BEARERS {
            return Err(RunMistake::TooLarge(RunLimit::Creatures(CreatureId::ROOM.0)).into());
        }
        let moved = all.into_iter().map(|it| self.world.add_application(it, &self.engine.layout));
        let steps = APPLYING_STEPS + moved.sum::<usize>() / 4;
        self.statuses_changed(bearer);
        self.charge(steps)
    }

    /// Takes out an application, and after it all that came with it.
    fn take_family(&mut self, bearer: CreatureId, handle: Handle) -> SmallVec<[Applied; 1]> {
        let mut family: SmallVec<[Applied; 1]> = SmallVec::new();
        let mut next = self.world.find(bearer, handle);
        while let Some(at) = next {
            family.push(self.world.conditions.remove(at, &self.engine.layout));
            let is_child =
                |&at: &usize| family.iter().any(|it| it.handle == self.world.conditions[at].parent);
            next = self.world.borne(bearer).find(is_child);
        }
        family
    }

    /// A condition that is included in another stays for as long as that one does.
    pub(super) fn remove(&mut self, condition: ConditionId, args: &[Arg]) -> Flow<'a> {
        let bearer = self.creature(args[0])?;
        let chosen = |it: &&Applied| it.parent == Handle::NONE && self.is_by(it, args.get(1));
        let ends = self.world.applications(bearer, condition.into()).filter(chosen);
        let ends: SmallVec<[Task; 2]> =
            ends.map(|it| Task::End(it.holder(), Reason::Removed)).collect();
        self.schedule(ends);
        Ok(())
    }

    /// `drop`: in an included condition, it ends the one that was applied.
    pub(super) fn drop_holder(&mut self, holder: &Value) {
        let holder = match (holder, self.register(0).creature()) {
            (Value::Power(this), _) => Holder::Use(this.active),
            (&Value::Application(mut handle), Some(bearer)) => {
                let parent =
                    |handle| Some(self.world.conditions[self.world.find(bearer, handle)?].parent);
                while let Some(parent) = parent(handle).filter(|&parent| parent != Handle::NONE) {
                    handle = parent;
                }
                Holder::Condition(bearer, handle)
            }
            _ => return,
        };
        self.tasks.push(Task::End(holder, Reason::Dropped));
    }

    pub(super) fn end_condition(&mut self, bearer: CreatureId, handle: Handle, reason: Reason) {
        let family = self.take_family(bearer, handle);
        let Some(ended) = family.first() else { return };
        self.narrate(|log| log.ended(ended, reason));
        let lingers = |it: &Applied| {
            it.handle != handle && self.world.applications(bearer, it.status).next().is_some()
        };
        let blocks = family
            .into_iter()
            .filter(|it| self.image.status(it.status).parts.end.is_some() && !lingers(it));
        let blocks: SmallVec<[Task; 1]> =
            blocks.map(|it| Task::EndBlock(Arc::new(it), reason)).collect();
        self.schedule(blocks);
        self.statuses_changed(bearer);
    }

    pub(super) fn run_end(&mut self, applied: &Applied, reason: Reason) -> Flow<'a> {
        let Some(code) = &self.image.status(applied.status).parts.end else { return Ok(()) };
        if !self.world.holds(applied.bearer) {
            return Ok(());
        }
        let mut given = self.frame_for(code, applied);
        given.push(Value::Int(reason as i64));
        self.call(code, NONE, given)
    }

    /// Of several applications that do not stack, only the latest one's handlers run.
    pub(super) fn is_heard(&self, applied: &Applied) -> bool {
        let status = self.layout().status(applied.status);
        let counts_alone =
            status.stacks && (applied.parent == Handle::NONE || self.passive_of(applied).is_none());
        let latest = || {
            self.world
                .applications(applied.bearer, applied.status)
                .rfind(|it| !self.is_outranked(it))
        };
        counts_alone || latest().is_some_and(|latest| latest.handle == applied.handle)
    }

    /// Why something that a creature bears keeps it from using a power.
    pub(super) fn prevention(
        &mut self,
        who: CreatureId,
        power: PowerId,
    ) -> Flow<'a, Option<String>> {
        for at in self.world.bearing(who, Feature::Prevents) {
            let status = self.world.conditions[at].status;
            let declared = &self.layout().status(status).origin.parts(self.program()).1.prevents;
            for (position, _) in declared
                .iter()
                .enumerate()
                .filter(|(_, it)| it.powers.iter().any(|filter| self.fits(power, filter)))
                .collect::<SmallVec<[_; 1]>>()
            {
                let [when, why] = &self.image.status(status).prevents[position];
                if self.is_in_force(at)?
                    && when.as_ref().map_or(Ok(true), |when| {
                        self.evaluate_at(when, at).map(|it| it.is_true())
                    })?
                {
                    return Ok(Some(match why {
                        Some(why) => self.evaluate_at(why, at)?.as_str().into(),
                        None => format!("{} prevents it", self.engine.status_words(status)),
                    }));
                }
            }
        }
        Ok(None)
    }

    /// Runs a handler or an `every` of something that is still in force.
    pub(super) fn run_held(
        &mut self,
        holder: Holder,
        pick: impl Fn(&'a PartsCode) -> &'a Code,
    ) -> Flow<'a> {
        match holder {
            Holder::Condition(bearer, handle) => {
                let Some(at) = self.world.find(bearer, handle) else { return Ok(()) };
                if !self.is_in_force(at)? {
                    return Ok(());
                }
                let applied = &self.world.conditions[at];
                let (status, code) =
                    (applied.status, pick(&self.image.status(applied.status).parts));
                let given = self.frame_for(code, applied);
                if !self.engine.is_hidden(status) {
                    self.narrate_section(|log| {
                        log.open_held(bearer, log.engine.status_words(status))
                    });
                }
                self.call(code, NONE, given)
            }
            Holder::Use(handle) => {
                let Some(at) = self.world.find_use(handle) else { return Ok(()) };
                let this = self.world.uses[at].this;
                let code = pick(&self.image.using(this.mode).maintain.parts);
                let given = self.kept_for(code, &self.world.uses[at]);
                self.narrate_section(|log| {
                    log.open_held(this.owner, log.engine.power_words(this.power))
                });
                self.call(code, NONE, given)
            }
        }
    }
}

impl Applied {
    pub(super) fn holder(&self) -> Holder {
        Holder::Condition(self.bearer, self.handle)
    }
}
