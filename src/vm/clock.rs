//! Turns, rounds and waiting.

use smallvec::{SmallVec, smallvec};

use super::counter::is_safe_shift;
use super::events::Billing;
use super::machine::Registers;
use super::maintained::Key;
use super::memo::Probe;
use super::task::{Holder, Reason};
use super::{
    Active, Address, Applied, Beat, Expiry, Flow, LogKind, Machine, Omitted, Recovery, Shift,
    Spent, Task, Timers, UNBOUNDED, Until, Value, World, ticks,
};
use crate::check::typed::{Comparison, CreatureId, EventId, Id};
use crate::compile::{Code, Feature};
use crate::diagnostic::run::{RunLimit, RunMistake};

/// The events that stand for a turn or a round.
pub(super) const EACH_ROUND: [EventId; 3] =
    [EventId::ROUND, EventId::TURN_START, EventId::TURN_END];

/// How often, at the most, a wait looks at what reads the clock. Up to this, it looks every round.
const MAX_LOOKS: i64 = 100_000;

/// Which of the timers that have run out should end now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expiring {
    All,
    Before(CreatureId),
    /// Those that did not begin on a turn.
    Unanchored,
}

/// Where some timers stand: among the uses, or among the conditions. They fall due in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    Use(usize),
    Condition(usize),
}

/// Time that has still to pass.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Passing {
    left: i64,
    /// In a `wait`, the time that has passed. `None` between two rounds.
    waited: Option<i64>,
}

impl Passing {
    /// Its ticks, unless it is part of a `wait`.
    pub(super) fn between_rounds(&self) -> Option<i64> {
        self.waited.is_none().then_some(self.left)
    }
}

impl Until {
    /// Whether a round of a wait ends it.
    fn is_each_round(&self) -> bool {
        self.event.is_none_or(|event| EACH_ROUND.contains(&event))
    }
}

impl Timers {
    pub(super) fn deadlines(&self) -> impl Iterator<Item = i64> {
        self.expiry.iter().map(|expiry| expiry.left).chain(self.beats.iter().map(|beat| beat.left))
    }

    fn is_running(&self) -> bool {
        self.deadlines().any(is_running)
    }

    pub(super) fn running(&mut self) -> impl Iterator<Item = &mut i64> {
        let expiry = self.expiry.iter_mut().map(|expiry| &mut expiry.left);
        let all = expiry.chain(self.beats.iter_mut().map(|beat| &mut beat.left));
        all.filter(|left| is_running(**left))
    }

    fn count_down(&mut self, ticks: i64) {
        self.running().for_each(|left| *left -= ticks);
    }

    pub(super) fn has_run_out(&self, due: Expiring) -> bool {
        self.runs_out_within(0, due)
    }

    pub(super) fn runs_out_within(&self, ticks: i64, due: Expiring) -> bool {
        self.expiry.is_some_and(|Expiry { left, anchor }| {
            left <= ticks
                && (due == Expiring::All
                    || due == anchor.map_or(Expiring::Unanchored, Expiring::Before))
        })
    }
}

pub(super) fn is_running(left: i64) -> bool {
    (1..UNBOUNDED).contains(&left)
}

impl World {
    pub(super) fn timers(&self) -> impl Iterator<Item = (Holder, &Timers)> {
        self.timers_near(Feature::Timed).map(|(_, holder, timers)| (holder, timers))
    }

    /// Those of every use, and of the rows with a feature. A dry run is not told of this search, for
    /// which `Probe::Due` and `Probe::RunOut` stand.
    #[inline]
    pub(super) fn timers_near(
        &self,
        feature: Feature,
    ) -> impl Iterator<Item = (Place, Holder, &Timers)> {
        let (uses, near) = (self.uses.iter().enumerate(), self.conditions.near(feature));
        uses.map(|(at, it)| (Place::Use(at), Holder::Use(it.this.active), &it.timers))
            .chain(near.map(|(at, it)| (Place::Condition(at), it.holder(), &it.timers)))
    }

    /// Starts again each `every` that has fallen due.
    pub(super) fn restart_beats(&mut self) {
        let is_due = |it: &Timers| it.beats.iter().any(|beat| beat.left == 0);
        self.edit_timers(is_due, |timers| {
            let due = timers.beats.iter_mut().filter(|beat| beat.left == 0);
            due.for_each(|beat| beat.left = beat.span);
        });
    }

    /// Where its timers stand, unless it has ended.
    pub(super) fn place(&self, holder: Holder) -> Option<Place> {
        match holder {
            Holder::Use(handle) => self.find_use(handle).map(Place::Use),
            Holder::Condition(bearer, handle) => self.find(bearer, handle).map(Place::Condition),
        }
    }

    pub(super) fn timers_at(&self, place: Place) -> &Timers {
        match place {
            Place::Use(at) => &self.uses[at].timers,
            Place::Condition(at) => &self.conditions[at].timers,
        }
    }

    pub(super) fn edit_timers_at(&mut self, place: Place, change: impl FnOnce(&mut Timers)) {
        match place {
            Place::Use(at) => change(&mut self.uses.edit()[at].timers),
            Place::Condition(at) => self.conditions.edit_timers_at(at, change),
        }
    }

    /// Counts down the timers of applications and uses. A use that `ages` grows older.
    pub(super) fn count_down(&mut self, ticks: i64, ages: impl Fn(&Active) -> bool) {
        self.conditions.edit_timers(Timers::is_running, |it| it.count_down(ticks));
        if self.conditions.bearers(Feature::RunOut.into()).next().is_some() {
            self.history.features.add(Feature::RunOut);
        }
        if self.uses.iter().any(|it| it.timers.is_running() || ages(it)) {
            for active in self.uses.edit().iter_mut() {
                active.timers.count_down(ticks);
                active.timers.note(&mut self.history.features);
                active.elapsed += if ages(active) { ticks } else { 0 };
            }
        }
    }

    #[inline]
    pub(super) fn has_acted(&self, who: CreatureId) -> bool {
        match self.acted.spilled() {
            true => self.acted.binary_search(&who).is_ok(),
            false => self.acted.contains(&who),
        }
    }

    pub(super) fn add_acted(&mut self, who: CreatureId) {
        if self.acted.spilled() {
            if let Err(at) = self.acted.binary_search(&who) {
                self.acted.insert(at, who);
            }
        } else if !self.acted.contains(&who) {
            // For so few, a call to move them would cost more than this.
            let last = self
                .acted
                .iter_mut()
                .fold(who, |next, it| std::mem::replace(it, next.min(*it)).max(next));
            self.acted.push(last);
        }
    }

    /// Changes the timers that are `wanted`, and perhaps others.
    fn edit_timers(&mut self, wanted: impl Fn(&Timers) -> bool, change: impl Fn(&mut Timers)) {
        self.conditions.edit_timers(&wanted, &change);
        if self.uses.iter().any(|it| wanted(&it.timers)) {
            self.uses.edit().iter_mut().for_each(|it| change(&mut it.timers));
        }
    }

    /// Drops the deadlines that are further off than this.
    pub(super) fn stop_timers_past(&mut self, horizon: i64) {
        if self.deadlines().all(|left| left <= horizon) {
            return;
        }
        let stop = |timers: &mut Timers| {
            timers.expiry.take_if(|expiry| expiry.left > horizon);
            let far = timers.beats.iter_mut().filter(|it| it.left > horizon);
            far.for_each(|it| it.left = UNBOUNDED);
        };
        self.edit_timers(|it| it.deadlines().any(|left| left > horizon), stop);
        for spent in self.spent.edit() {
            if matches!(spent.recovery, Recovery::After(left) if left > horizon) {
                spent.recovery = Recovery::After(UNBOUNDED);
            }
        }
    }

    /// The time until each deadline.
    pub(crate) fn deadlines(&self) -> impl Iterator<Item = i64> {
        let timers = self.timers().flat_map(|(_, timers)| timers.deadlines());
        timers.filter(|&left| is_running(left)).chain(self.recoveries())
    }

    /// The time until each spent use comes back by itself.
    fn recoveries(&self) -> impl Iterator<Item = i64> {
        self.spent.iter().filter_map(|it| match it.recovery {
            Recovery::After(left) if is_running(left) => Some(left),
            _ => None,
        })
    }
}

impl<'a> Machine<'a> {
    pub(super) fn round_length(&mut self) -> Flow<'a, Value> {
        if let Some(length) = self.engine.round.get() {
            return Ok(length.clone());
        }
        let length = self.evaluate(self.image.round(), |_| smallvec![Value::NOBODY])?;
        if ticks(&length)? <= 0 {
            return Err(RunMistake::BadDuration { needs: "a round must last some time" }.into());
        }
        Ok(self.engine.round.get_or_init(|| length).clone())
    }

    fn round_ticks(&mut self) -> Flow<'a, i64> {
        Ok(ticks(&self.round_length()?)?)
    }

    /// The ticks until a deadline. One past the plan's horizon never comes.
    pub(super) fn deadline(&mut self, span: &Value) -> Flow<'a, i64> {
        let ticks = ticks(span)?.max(0);
        if let Some(profile) = &mut self.counters.profile {
            profile.timers.insert(ticks);
        }
        let horizon = self.counters.plan.and_then(|plan| plan.omissions.horizon);
        Ok(if horizon.is_some_and(|horizon| ticks > horizon) { UNBOUNDED } else { ticks })
    }

    /// Of several durations, the shortest counts.
    pub(super) fn expire_after(&mut self, timers: &mut Timers, span: &Value) -> Flow<'a> {
        let left = self.deadline(span)?;
        if left < timers.expiry.map_or(UNBOUNDED, |expiry| expiry.left) {
            self.world.probe(Probe::Turn);
            timers.expiry = Some(Expiry { left, anchor: self.world.turn });
        }
        Ok(())
    }

    pub(super) fn beats(
        &mut self,
        spans: impl Iterator<Item = &'a Code>,
        given: &Registers,
    ) -> Flow<'a, SmallVec<[Beat; 1]>> {
        let beat = |code| {
            let span = self.evaluate(code, |_| given.clone())?;
            match self.deadline(&span)? {
                0 => Err(RunMistake::BadDuration {
                    needs: "something that repeats needs some time between",
                }
                .into()),
                span => Ok(Beat { left: span, span }),
            }
        };
        spans.map(beat).collect()
    }

    pub(super) fn turn(&mut self, of: CreatureId) -> Flow<'a> {
        if self.engine.sheet(of).is_object() {
            return Err(RunMistake::ObjectTurn { name: self.engine.name(of).into() }.into());
        }
        self.schedule([
            Task::EndTurn,
            Task::NextRound(of),
            Task::Expire(Expiring::Before(of)),
            Task::StartTurn(of),
        ]);
        Ok(())
    }

    pub(super) fn end_turn(&mut self) {
        if let Some(of) = self.world.turn {
            self.tasks.push(Task::LeaveTurn);
            self.fire_turn_event(EventId::TURN_END, of);
        }
    }

    pub(super) fn next_round(&mut self, of: CreatureId) -> Flow<'a> {
        if self.world.has_acted(of) {
            let round = Passing { left: self.round_ticks()?, waited: None };
            self.world.acted.clear();
            self.schedule([
                Task::Expire(Expiring::All),
                Task::Pass(round),
                Task::Announce(EventId::ROUND, Billing::Charged),
            ]);
        }
        Ok(())
    }

    pub(super) fn start_turn(&mut self, of: CreatureId) {
        if !self.world.holds(of) {
            return;
        }
        self.world.turn = Some(of);
        self.world.add_acted(of);
        let awaited = Until { event: None, roll: None, of };
        let waiting = self
            .world
            .near(Feature::Awaits(EventId::TURN_END, of))
            .filter(|(_, it)| it.until.contains(&awaited));
        for at in waiting.map(|(at, _)| at).collect::<SmallVec<[_; 2]>>() {
            self.world.conditions.edit_until(at, |all| {
                let begun = all.iter_mut().filter(|until| **until == awaited);
                begun.for_each(|until| until.event = Some(EventId::TURN_END));
            });
        }
        if self.log.is_some() && !self.is_in_hidden_function() {
            self.narrate(|log| {
                log.write(LogKind::Time, format!("{}'s turn begins", log.engine.name(of)))
            });
        }
        self.fire_turn_event(EventId::TURN_START, of);
        self.world_changed(|it| it.acting);
    }

    pub(super) fn leave_turn(&mut self) {
        self.world.turn = None;
        self.world_changed(|it| it.acting);
    }

    pub(super) fn expire(&mut self, due: Expiring) {
        if !self.world.history.features.has(Feature::RunOut) {
            return;
        }
        let mut ends = SmallVec::new();
        let ending = self.world.timers_near(Feature::RunOut).filter(|it| it.2.has_run_out(due));
        ending.for_each(|(_, holder, _)| ends.push(Task::End(holder, Reason::Expired)));
        self.schedule_ends(ends);
    }

    pub(super) fn schedule_ends(&mut self, ends: SmallVec<[Task; 2]>) {
        if !ends.is_empty() {
            self.tasks.push(Task::Settle);
            self.schedule(ends);
        }
    }

    pub(super) fn wait(&mut self, span: &Value) -> Flow<'a> {
        let left = ticks(span)?;
        if left < 0 {
            return Err(RunMistake::BadDuration { needs: "time cannot run backwards" }.into());
        }
        let whole_round = left >= self.round_ticks()?;
        self.world.acted.clear();
        self.narrate_section(|log| log.open_wait(span, whole_round));
        self.tasks.extend(whole_round.then_some(Task::Announce(EventId::ROUND, Billing::Prepaid)));
        self.schedule([
            Task::EndTurn,
            Task::Expire(Expiring::All),
            Task::Pass(Passing { left, waited: Some(0) }),
        ]);
        Ok(())
    }

    /// Moves the clock to the next deadline, and schedules what falls due there and the rest.
    pub(super) fn pass(&mut self, Passing { left, waited }: Passing) -> Flow<'a> {
        let round = self.round_ticks()?;
        self.pin_timers(left)?;
        self.counters.profile.iter_mut().for_each(|profile| profile.round = round);
        if self.log.is_some() && waited.is_some_and(|waited| waited > 0) {
            self.world.open_agenda();
        }
        let mut step = match self.world.next_on_agenda() {
            Some(next) => self.world.recoveries().fold(left.min(next), i64::min),
            None => self.world.deadlines().fold(left, i64::min),
        };
        let mut paid = None;
        if let Some(waited) = waited {
            let is_pending = waited < round || self.is_round_pending()?;
            // The last round before the deadline is always played out.
            if !is_pending && waited % round == 0 {
                paid = self.steady_upkeep(step / round - 1)?;
            }
            step = match &paid {
                Some(bill) => bill.rounds * round,
                None if is_pending || self.has_upkeep_each_round() => {
                    step.min(round - waited % round)
                }
                None if self.watches_clock() => {
                    let stride = ((waited + left) / round / MAX_LOOKS + 1) * round;
                    step.min(stride - waited % stride)
                }
                None => step,
            };
        }
        let rest = Passing { left: left - step, waited: waited.map(|waited| waited + step) };
        let told = rest.waited.filter(|_| self.log.is_some());
        told.inspect(|&waited| self.narrate(|log| log.open_moment(waited)));
        if rest.left == 0 {
            self.world.close_agenda();
        }
        self.advance(step)?;
        if rest.left > 0 {
            self.tasks.push(Task::Pass(rest));
        }
        self.tasks.extend(told.map(|_| Task::CloseSection));
        if let Some(bill) = paid {
            return self.pay_bill(bill);
        }
        if waited.is_some_and(|waited| step > 0 && (waited + step) % round == 0) {
            self.tasks.push(Task::RoundWaited);
        }
        self.tasks.push(Task::Settle);
        let ends_round = waited.is_none() && rest.left == 0;
        if self.world.history.agenda.is_some() {
            self.schedule_due();
        } else {
            self.schedule_beats();
            let due = if ends_round { Expiring::Unanchored } else { Expiring::All };
            self.tasks.push(Task::Expire(due));
        }
        if ends_round {
            self.narrate(|log| log.write(LogKind::Time, "A new round begins".into()));
        }
        self.world_changed(|it| it.now);
        Ok(())
    }

    /// Whether the end of a round in a wait has anything to do, other than upkeep and its refills.
    fn is_round_pending(&mut self) -> Flow<'a, bool> {
        let recovers = |it: &Spent| it.recovery.event().is_some_and(|on| EACH_ROUND.contains(&on));
        let mut untils = self.world.near(Feature::Alert).flat_map(|(_, it)| &it.until);
        if untils.any(Until::is_each_round) || self.world.spent.iter().any(recovers) {
            return Ok(true);
        }
        drop(untils);
        let layout = self.layout();
        for &resource in EACH_ROUND.iter().flat_map(|it| &layout.events[it.index()].refills) {
            for &of in self.world.roster.clone().iter() {
                if self.omits(Omitted::Attribute(resource)) || self.pays_each_round(of, resource) {
                    continue;
                }
                for slot in self.world.keys(layout, of, resource) {
                    let (_, most) = self.bounds(slot)?;
                    self.charge(4)?;
                    if self.test(self.address(slot), Comparison::Less, most)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Whether a `while` or a bound can change by the mere passing of time.
    fn watches_clock(&self) -> bool {
        self.standing_reads().any(|it| it.now || it.elapsed)
    }

    fn advance(&mut self, ticks: i64) -> Flow<'a> {
        self.move_clock(ticks)?;
        let World { conditions, uses, spent, history, .. } = &mut self.world;
        if let Some(agenda) = &mut history.agenda {
            let steps = 4 + agenda.edit().advance(ticks) + spent.len();
            self.count_recoveries_down(ticks);
            return self.charge(steps);
        }
        let steps = 4 + conditions.rough_len() + uses.len() + spent.len();
        self.charge(steps)?;
        self.count_down(ticks);
        self.count_timers_down(ticks);
        Ok(())
    }

    pub(super) fn count_down(&mut self, ticks: i64) {
        let (image, all_age) = (self.image, !self.omits(Omitted::Ages));
        let ages = |it: &Active| all_age || image.using(it.this.mode).maintain.reads_elapsed;
        self.world.count_down(ticks, ages);
        self.count_recoveries_down(ticks);
    }

    fn count_recoveries_down(&mut self, ticks: i64) {
        if self.world.recoveries().next().is_some() {
            for spent in self.world.spent.edit() {
                match &mut spent.recovery {
                    Recovery::After(left) if is_running(*left) => *left -= ticks,
                    _ => {}
                }
            }
            self.recover(|spent| spent.recovery == Recovery::After(0));
        }
    }

    pub(super) fn move_clock(&mut self, ticks: i64) -> Flow<'a> {
        let (plan, clock) = (self.counters.plan, Address::Clock(self.outer.len()));
        let started = plan.map_or(0, |plan| plan.started);
        if let Some(horizon) = plan.and_then(|plan| plan.omissions.horizon)
            && self.test(clock, Comparison::Greater, started + (horizon - ticks))?
        {
            self.require(Omitted::Deadlines)?;
        }
        if !is_safe_shift(Shift { add: ticks, ..Shift::NONE })
            || matches!(self.world.now, Value::Int(now) if now >= UNBOUNDED - ticks)
        {
            self.load(clock)?
                .int()
                .checked_add(ticks)
                .filter(|&now| now < UNBOUNDED)
                .ok_or(RunMistake::TooLarge(RunLimit::Time))?;
        }
        self.shift(clock, ticks, (i64::MIN, i64::MAX))?;
        if let Some(profile) = &mut self.counters.profile {
            profile.latest = profile.latest.max(self.world.now.int() - started);
        }
        Ok(())
    }

    fn schedule_beats(&mut self) {
        let mut due = SmallVec::<[Task; 2]>::new();
        for (holder, timers) in self.world.timers() {
            let beats = timers.beats.iter().enumerate().filter(|(_, beat)| beat.left == 0);
            due.extend(beats.map(|(position, _)| Task::Beat(holder, position)));
        }
        if !due.is_empty() {
            self.world.restart_beats();
            self.schedule(due);
        }
    }

    /// Whether it, or what it lasts by, has run out and is only waiting for a turn.
    fn is_expiring(&self, holder: Holder) -> bool {
        match holder {
            Holder::Use(handle) => self
                .world
                .find_use(handle)
                .is_some_and(|at| self.world.uses[at].timers.has_run_out(Expiring::All)),
            Holder::Condition(bearer, handle) => {
                self.world.find(bearer, handle).is_some_and(|at| {
                    let Applied { timers, parent, tied, .. } = &self.world.conditions[at];
                    timers.has_run_out(Expiring::All)
                        || self.is_expiring(Holder::Condition(bearer, *parent))
                        || self.is_expiring(Holder::Use(*tied))
                })
            }
        }
    }

    pub(super) fn beat(&mut self, holder: Holder, beat: usize) -> Flow<'a> {
        if self.is_expiring(holder) {
            return Ok(());
        }
        match holder {
            Holder::Condition(bearer, handle) => {
                if !self
                    .world
                    .find(bearer, handle)
                    .is_some_and(|at| self.is_heard(&self.world.conditions[at]))
                {
                    return Ok(());
                }
            }
            Holder::Use(handle) => {
                if let Some(upkeep) = self.upkeep_of_beat(handle, beat) {
                    return self.charge_upkeep(handle, upkeep);
                }
            }
        }
        self.run_held(holder, |parts| &parts.every[beat].1)
    }

    /// A round of a wait: no one takes a turn, but what lasts for one is over, and upkeep is due.
    pub(super) fn round_waited(&mut self) {
        self.tasks.push(Task::Settle);
        self.schedule_upkeep(Key::Billed, |_, event| EACH_ROUND.contains(&event));
        self.finish_event(Feature::Alert, Until::is_each_round);
        let refills = |event: &EventId| !self.layout().events[event.index()].refills.is_empty();
        let named =
            |event: &EventId| self.world.spent.iter().any(|it| it.recovery.event() == Some(*event));
        let events: SmallVec<[EventId; 3]> =
            EACH_ROUND.into_iter().filter(|it| refills(it) || named(it)).collect();
        let creatures = self.world.roster.iter().filter(|_| !events.is_empty());
        let resets: Vec<_> = creatures
            .flat_map(|&of| events.iter().map(move |&event| Task::Reset(of, event)))
            .collect();
        self.schedule(resets);
    }
}
