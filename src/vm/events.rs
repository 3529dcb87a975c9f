//! The five steps of an event.

use std::ops::Range;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::maintained::Key;
use super::memo::Probe;
use super::task::{Holder, Reason};
use super::{Active, Flow, Machine, Spent, Task, Until, Value};
use super::{LogKind, roll_events};
use crate::check::typed::{CreatureId, Event, EventId, HandlerId, Id, RollField, Rule, Type};
use crate::compile::{Arg, Feature, HandlerCode, Listeners, NONE, Register, Trigger};
use crate::diagnostic::run::{RunLimit, RunMistake};

/// The most events under way at once, each fired in answer to the last.
const MAX_EVENTS: usize = 100;

/// An event that is under way on one creature.
#[derive(Clone, Debug, Hash)]
pub(super) struct Firing {
    pub event: EventId,
    pub subject: CreatureId,
    /// With the subject after the last.
    pub fields: SmallVec<[Value; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Billing {
    Charged,
    /// The `round` after a wait, whose upkeep was charged as the rounds went by.
    Prepaid,
}

type Tasks = SmallVec<[Task; 4]>;

impl<'a> Machine<'a> {
    pub(super) fn fire(
        &mut self,
        event: EventId,
        everyone: bool,
        args: &[Arg],
        out: Register,
    ) -> Flow<'a> {
        let count = args.len() - usize::from(!everyone);
        let mut fields: Vec<Value> = self.values(&args[..count]);
        let subject = args.get(count).map(|&subject| self.creature(subject)).transpose()?;
        self.put(out, Value::Void);
        // A roll and a condition have their own lines.
        if !event.is_roll()
            && event != EventId::APPLYING
            && !self.program().events[event].heading.hidden
        {
            self.narrate_section(|log| log.open_event(event, subject, &fields));
        }
        if event == EventId::ROLLED {
            roll_events::revise(&mut fields, RollField::Margin as usize, Value::Void)?;
        }
        match subject {
            Some(subject) => {
                self.finish_event(Feature::Awaits(event, subject), |until| {
                    until.is_met(event, subject, &fields)
                });
                self.open_event(event, subject, &fields, Billing::Charged, out)
            }
            None => {
                self.broadcast(event, Arc::new(fields), Billing::Charged);
                Ok(())
            }
        }
    }

    pub(super) fn fire_turn_event(&mut self, event: EventId, subject: CreatureId) {
        self.finish_event(Feature::Awaits(event, subject), |until| {
            until.is_met(event, subject, &[])
        });
        if self.concerns(event, subject) {
            let (fields, billing) = (self.engine.no_fields.clone(), Billing::Charged);
            self.tasks.push(Task::Fire { event, subject, fields, billing, out: NONE });
        }
    }

    pub(super) fn broadcast(&mut self, event: EventId, fields: Arc<Vec<Value>>, billing: Billing) {
        self.finish_event(Feature::Awaits(event, CreatureId::NOBODY), |until| {
            until.event == Some(event)
        });
        self.continue_broadcast(event, 0..self.world.creatures.len(), &fields, billing);
    }

    pub(super) fn continue_broadcast(
        &mut self,
        event: EventId,
        among: Range<usize>,
        fields: &Arc<Vec<Value>>,
        billing: Billing,
    ) {
        let roster = &self.world.roster;
        let remaining = roster[roster.partition_point(|it| it.index() < among.start)..]
            .iter()
            .take_while(|it| it.index() < among.end);
        if let Some(subject) = remaining.copied().find(|&id| self.concerns(event, id)) {
            if subject.is_member() && among.len() > 1 {
                let task =
                    |among| Task::Broadcast { event, among, fields: fields.clone(), billing };
                return self.schedule(self.shares(subject, among).map(task));
            }
            // A member's share leaves nothing that would tell where it stood.
            self.tasks.extend((!subject.is_member()).then(|| Task::Broadcast {
                event,
                among: subject.index() + 1..among.end,
                fields: fields.clone(),
                billing,
            }));
            self.tasks.push(Task::Fire {
                event,
                subject,
                fields: fields.clone(),
                billing,
                out: NONE,
            });
        }
    }

    /// Schedules step 5 now, so that it ends only what is already lasting.
    pub(super) fn finish_event(&mut self, among: Feature, ends: impl Fn(&Until) -> bool) {
        self.tasks.push(Task::Settle);
        let ending = self.world.near(among).filter(|(_, it)| it.until.iter().any(&ends));
        let ending: Tasks = ending.map(|(_, it)| Task::End(it.holder(), Reason::Expired)).collect();
        self.schedule(ending);
    }

    fn listeners(&self, event: EventId) -> &'a Listeners {
        &self.layout().events[event.index()]
    }

    /// Whether anything can come of an event.
    pub(super) fn may_be_heard(&self, event: EventId, subject: CreatureId) -> bool {
        self.concerns(event, subject)
            || self.world.bearers(Feature::Awaits(event, subject)).next().is_some()
    }

    /// Whether steps 1 to 4 of an event may have anything to do, as things stand.
    fn concerns(&self, event: EventId, subject: CreatureId) -> bool {
        let Listeners { refills, triggers, held, rules, .. } = self.listeners(event);
        let is_held = || {
            self.world.may_bear(subject, Feature::Handles(event))
                || self.world.bearers(Feature::Overhears(event)).next().is_some()
        };
        !rules.is_empty()
            || !refills.is_empty()
            || self.heeding(event, subject).next().is_some()
            || self.has_spent(subject, event)
            || (*held && is_held())
            || (!triggers.is_empty() && !self.offers(event, subject).is_empty())
    }

    /// The maintained uses that handle an event on a creature, or pay on it.
    #[inline]
    fn heeding(&self, event: EventId, subject: CreatureId) -> impl Iterator<Item = &Active> {
        let heeds = move |it: &&Active| {
            let (code, is_own) =
                (&self.image.using(it.this.mode).maintain, it.this.owner == subject);
            code.parts.handlers.iter().any(|on| on.event == event && (on.any || is_own))
                || (is_own && code.upkeep.iter().any(|it| it.event() == Some(event)))
        };
        let near = || self.world.uses.near([Key::Owner(subject), Key::Overhears]);
        let near = self.world.may_maintain(Feature::Heeded(event)).then(near);
        near.into_iter().flatten().map(|(_, it)| it).filter(heeds)
    }

    pub(super) fn open_event(
        &mut self,
        event: EventId,
        subject: CreatureId,
        fields: &[Value],
        billing: Billing,
        out: Register,
    ) -> Flow<'a> {
        if self.events.len() >= MAX_EVENTS {
            return Err(RunMistake::NestedTooDeep(RunLimit::Events(MAX_EVENTS)).into());
        }
        let fields = fields.iter().cloned().chain([subject.into()]).collect();
        self.events.push(Firing { event, subject, fields });
        self.tasks.push(Task::Close(out));
        let listeners = self.listeners(event);
        for &rule in listeners.rules.iter().rev().filter(|_| !listeners.overheard) {
            self.tasks.push(Task::Rule(rule, subject));
        }
        if listeners.overheard {
            self.schedule_rules(listeners, subject);
        }
        self.tasks.extend(listeners.held.then_some(Task::FindHandlers));
        self.tasks.extend((!listeners.triggers.is_empty()).then_some(Task::FindTriggers));
        if listeners.upkeep
            && billing == Billing::Charged
            && self.world.may_maintain(Feature::Heeded(event))
        {
            self.schedule_upkeep(Key::Owner(subject), |owner, due| {
                owner == subject && due == event
            });
        }
        if !listeners.refills.is_empty() || self.has_spent(subject, event) {
            self.tasks.push(Task::Reset(subject, event));
        }
        Ok(())
    }

    /// Who may hear an event on `subject`, in the order declared.
    fn audience(&self, overheard: bool, subject: CreatureId) -> SmallVec<[CreatureId; 4]> {
        let mut all = if overheard { self.world.roster[..].into() } else { SmallVec::new() };
        if let Err(at) = all.binary_search(&subject) {
            all.insert(at, subject);
        }
        all
    }

    fn schedule_rules(&mut self, listeners: &Listeners, subject: CreatureId) {
        let any = |rule: HandlerId| self.program().handlers[rule].handler.cue.any;
        let mut tasks = Tasks::new();
        for me in self.audience(listeners.rules.iter().any(|&rule| any(rule)), subject) {
            let heard = listeners.rules.iter().filter(|&&rule| me == subject || any(rule));
            tasks.extend(heard.map(|&rule| Task::Rule(rule, me)));
        }
        self.schedule(tasks);
    }

    pub(super) fn run_rule(&mut self, rule: HandlerId, me: CreatureId) -> Flow<'a> {
        let Rule { heading, handler, .. } = &self.program().handlers[rule];
        if !self.world.holds(me) {
            return Ok(());
        }
        if handler.cue.event.is_roll() && !heading.name.is_empty() {
            self.narrate_section(|log| {
                log.log.open(LogKind::Event, format!("{} takes effect", heading.words()), false)
            });
        }
        self.call(&self.image.rule(rule).code, NONE, smallvec![me.into()])
    }

    pub(super) fn close_event(&mut self, out: Register) {
        if let Some(firing) = self.events.pop()
            && out != NONE
            && self.stack.frame.code.live(self.stack.frame.at as usize)(out as usize)
        {
            self.put(out, Value::list(firing.fields));
        }
    }

    /// Where the event in hand has a field of `event`. With several triggers, it goes by its name.
    #[inline]
    fn field_at(&self, event: EventId, field: u32) -> Flow<'a, usize> {
        let (actual, program) =
            (self.events.last().ok_or(RunMistake::Unchecked)?.event, self.program());
        if actual == event {
            return Ok(field as usize);
        }
        Ok(program.same_field(event, field, actual).ok_or_else(|| RunMistake::NotAnswering {
            field: program.events[event].fields[field as usize].heading.name.to_string(),
            event: program.events[actual].heading.name.to_string(),
        })?)
    }

    pub(super) fn event_field(&self, event: EventId, field: u32) -> Flow<'a, Value> {
        let at = self.field_at(event, field)?;
        Ok(self.events[self.events.len() - 1].fields[at].clone())
    }

    pub(super) fn set_event_field(&mut self, event: EventId, field: u32, value: Value) -> Flow<'a> {
        let (at, last) = (self.field_at(event, field)?, self.events.len() - 1);
        let Event { heading, fields } = &self.program().events[self.events[last].event];
        if matches!(value, Value::Ratio(_)) && fields[at].ty == Type::Int {
            return Err(RunMistake::Overflow.into());
        }
        if !self.events[last].event.lets_assign(at as u32) {
            return Err(RunMistake::NotAnswering {
                field: format!("{} = ...", fields[at].heading.name),
                event: heading.name.to_string(),
            }
            .into());
        }
        self.narrate(|log| log.event_changed(at, &value));
        match &mut self.events[last] {
            Firing { event: EventId::ROLLED, fields, .. } => {
                roll_events::revise(fields, at, value)?
            }
            firing => firing.fields[at] = value,
        }
        Ok(())
    }

    pub(super) fn has_spent(&self, subject: CreatureId, event: EventId) -> bool {
        self.world.tape().inspect(|tape| {
            tape.read_if(Feature::Regained(event).into(), Probe::Regains(subject, event))
        });
        let (spent, is_shared) = (&self.world.spent[..], self.listeners(event).resets_any);
        let from =
            &spent[if is_shared { 0 } else { spent.partition_point(|it| it.owner < subject) }..];
        from.iter()
            .take_while(|it| is_shared || it.owner == subject)
            .any(|it| it.is_regained_by(event, subject))
    }

    /// Step 1, up to the upkeep.
    pub(super) fn reset(&mut self, of: CreatureId, event: EventId) -> Flow<'a> {
        if self.has_spent(of, event) {
            self.recover(|spent| spent.is_regained_by(event, of));
        }
        if !self.world.holds(of) {
            return Ok(());
        }
        self.listeners(event).refills.iter().try_for_each(|&resource| self.refill(of, resource))
    }

    pub(super) fn recover(&mut self, regained: impl Fn(&Spent) -> bool) {
        self.narrate(|log| log.recovered(&regained));
        self.world.probe(Probe::Spent);
        self.world.spent.edit().retain(|spent| !regained(spent));
    }

    /// `due` is given the owner of each maintained use with the key, and an event that it pays on.
    pub(super) fn schedule_upkeep(&mut self, key: Key, due: impl Fn(CreatureId, EventId) -> bool) {
        let mut tasks = Tasks::new();
        for (_, Active { this, .. }) in self.world.uses.near([key]) {
            for (position, upkeep) in self.image.using(this.mode).maintain.upkeep.iter().enumerate()
            {
                if upkeep.event().is_some_and(|event| due(this.owner, event)) {
                    tasks.push(Task::Charge(this.active, position));
                }
            }
        }
        self.schedule(tasks);
    }

    /// Step 2.
    pub(super) fn find_triggers(&mut self) -> Flow<'a> {
        let Some(&Firing { event, subject, .. }) = self.events.last() else { return Ok(()) };
        let triggers = &self.listeners(event).triggers;
        let audience = if triggers.iter().any(|it| it.any) { self.world.roster.len() } else { 1 };
        self.charge(audience * triggers.len())?;
        self.schedule(self.offers(event, subject));
        Ok(())
    }

    fn offers(&self, event: EventId, subject: CreatureId) -> Tasks {
        let (triggers, mut tasks) = (&self.listeners(event).triggers, Tasks::new());
        self.world.read_orders();
        for owner in self.audience(triggers.iter().any(|trigger| trigger.any), subject) {
            let readied = &self.world.creature(owner).readied;
            for trigger in triggers.iter().filter(|trigger| trigger.any || owner == subject) {
                let &Trigger { power, always, .. } = trigger;
                let orders = readied.iter().filter(|it| it.power == power).count();
                let offers = orders.max(usize::from(always || self.attended));
                if offers > 0 && self.might_know(owner, power) {
                    tasks.extend((0..offers).map(|nth| Task::Offer { owner, power, always, nth }));
                }
            }
        }
        tasks
    }

    /// Step 3.
    pub(super) fn find_handlers(&mut self) -> Flow<'a> {
        let Some(&Firing { event, subject, .. }) = self.events.last() else { return Ok(()) };
        let mut found: SmallVec<[(CreatureId, u32, Holder, usize); 4]> = SmallVec::new();
        let mut listen = |me: CreatureId, order: u32, holder: Holder, handlers: &[HandlerCode]| {
            let heard = handlers
                .iter()
                .enumerate()
                .filter(|(_, it)| it.event == event && (it.any || me == subject));
            found.extend(heard.map(|(position, _)| (me, order, holder, position)));
        };
        let (conditions, overheard) = (&self.world.conditions, self.listeners(event).overheard);
        let others =
            self.world.bearers(Feature::Overhears(event)).map(|at| self.world.creatures[at].id);
        let mut steps = 0;
        for applied in (others.filter(|&it| overheard && it != subject).chain([subject]))
            .flat_map(|it| &conditions[self.world.bearing(it, Feature::Handles(event))])
        {
            steps += 1;
            let handlers = &self.image.status(applied.status).parts.handlers;
            if handlers.iter().any(|it| it.event == event) && self.is_heard(applied) {
                listen(
                    applied.bearer,
                    self.layout().status(applied.status).order,
                    applied.holder(),
                    handlers,
                );
            }
        }
        for Active { this, .. } in self.heeding(event, subject) {
            steps += 1;
            let handlers = &self.image.using(this.mode).maintain.parts.handlers;
            listen(
                this.owner,
                self.program().powers[this.power].heading.order,
                Holder::Use(this.active),
                handlers,
            );
        }
        found.sort_by_key(|&(me, order, ..)| (me, order));
        self.schedule(
            found.into_iter().map(|(.., holder, position)| Task::Handle(holder, position)),
        );
        self.charge(steps)
    }
}
