//! The words of the log. A `Narrator` sees the world and cannot change it, so play is the same
//! with a log as without.

use super::events::Firing;
use super::log::Bookmark;
use super::task::Reason;
use super::uses::{Transaction, TransactionKind};
use super::{
    Active, Applied, Engine, Handle, Log, LogKind, Machine, Order, PowerValue, Slot, Spent, Task,
    Until, Value, World, uses,
};
use crate::check::typed::{
    Attribute, AttributeId, AttributeKind, Condition, ConditionId, CreatureId, Event, EventId, Id,
    PowerId, RollField, StatusOrigin, Type, UseVarId,
};
use crate::compile::{Arg, Note, Role};
use crate::diagnostic::listed;

pub(super) struct Narrator<'m> {
    pub log: &'m mut Log,
    pub engine: &'m Engine,
    pub world: &'m World,
    /// The innermost event that is under way.
    event: Option<&'m Firing>,
    /// The `self` of the running code.
    pub me: Option<CreatureId>,
}

impl Machine<'_> {
    /// Tells something, if there is a log with room for it.
    #[inline]
    pub(super) fn narrate(&mut self, tell: impl FnOnce(&mut Narrator)) {
        if let Some(log) = self.log.as_deref_mut().filter(|log| log.has_room()) {
            let me = self.stack.registers[self.stack.frame.base as usize].creature();
            tell(&mut Narrator {
                log,
                engine: self.engine,
                world: &self.world,
                event: self.events.last(),
                me,
            });
        }
    }

    /// Opens a section that lasts until the tasks scheduled after this have run.
    pub(super) fn narrate_section(&mut self, open: impl FnOnce(&mut Narrator)) {
        if self.log.is_some() {
            self.narrate(open);
            self.tasks.push(Task::CloseSection);
        }
    }

    /// Whether the code that is running is that of a `hidden fn`.
    pub(super) fn is_in_hidden_function(&self) -> bool {
        let role = self.frames().next_back().map(|it| &it.code.role);
        matches!(role, Some(Role::Formula { hidden: true, .. }))
    }

    pub(super) fn note(&mut self, note: &Note, args: &[Arg]) {
        if let Note::Reach = note {
            self.engine.reached().insert(self.span());
        }
        let values: smallvec::SmallVec<[Value; 3]> = self.values(args);
        let given = self.transactions.last().map_or(0, |transaction| transaction.given);
        self.narrate(|log| match (note, values.first()) {
            (Note::Reach, _) => {}
            (Note::Say, _) => log.write(LogKind::Say, values[0].as_str().into()),
            (Note::Fail, None) => log.write(LogKind::Refusal, "It fails".into()),
            (Note::Fail, Some(why)) => {
                log.write(LogKind::Refusal, format!("It fails: {}", why.as_str()))
            }
            (Note::Begin(power), _) => log.use_admitted(*power, &values, given),
            (Note::Drew(ty), _) => log.drew(&values[0], ty),
            (Note::Revised(kind), _) => log.revised(*kind, &values),
            (Note::Open, _) => log.open_sum(),
            (Note::Term { subtract, label }, _) => log.term(*subtract, label, values[0].int()),
            (Note::Close { purpose, roll, has_key }, _) => {
                let (key, values) = values.split_at(usize::from(*has_key));
                log.close_sum(*purpose, *roll, key.first().map(Value::int), values)
            }
        });
    }
}

impl<'m> Narrator<'m> {
    pub(super) fn write(&mut self, kind: LogKind, text: String) {
        self.log.write(kind, text);
    }

    /// "Ada" and "Lull".
    fn names(&self, this: PowerValue) -> (&'m str, &'m str) {
        (self.engine.name(this.owner), self.engine.power_words(this.power))
    }

    fn on_targets(&self, targets: &[Value]) -> String {
        let names = listed(targets.iter().map(|it| self.engine.prose(it, &Type::Creature)), "and");
        if targets.is_empty() { names } else { format!(" on {names}") }
    }

    /// Inputs that are false go without saying.
    fn inputs<'v>(&self, inputs: impl Iterator<Item = (UseVarId, &'v Value)>) -> String
    where
        'm: 'v,
    {
        let inputs = inputs.map(|(id, value)| (&self.engine.program.use_vars[id], value));
        let told = inputs.filter(|(input, value)| input.ty != Type::Bool || value.is_true());
        self.engine.named(told.map(|(input, value)| (&input.heading, &input.ty, value)))
    }

    pub(super) fn began(&mut self, this: PowerValue, kind: TransactionKind) -> Bookmark {
        let (bookmark, (who, power)) = (self.log.bookmark(), self.names(this));
        let verb = if kind == TransactionKind::Ready { "readie" } else { kind.verb() };
        self.log.open(
            LogKind::Use,
            format!("{who} {verb}s {power}"),
            kind != TransactionKind::Drop,
        );
        bookmark
    }

    /// `values` are its inputs and then its targets. The heading names the inputs that were `given`.
    fn use_admitted(&mut self, power: PowerId, values: &[Value], given: u64) {
        let (Some((targets, values)), Some(who)) = (values.split_last(), self.me) else { return };
        let inputs =
            self.engine.program.powers[power].inputs.iter().copied().zip(values).enumerate();
        let inputs =
            self.inputs(inputs.filter(|(at, _)| given >> at.min(&63) & 1 == 1).map(|(_, it)| it));
        let ((who, power), targets) =
            (self.names(PowerValue::new(who, power, 0)), self.on_targets(targets.one_or_many()));
        self.log.retitle(format!("{who} uses {power}{inputs}{targets}"));
    }

    pub(super) fn committed(&mut self, this: PowerValue, has_failed: bool) {
        if has_failed {
            self.write(LogKind::Refusal, format!("{} has failed", self.names(this).1));
        }
        self.log.close();
    }

    /// Once part of it has been told, its refusal is told even if it would go unmentioned.
    pub(super) fn refused(&mut self, transaction: &Transaction, why: Option<&str>, always: bool) {
        let (written, changed) = self.log.abandon(transaction.bookmark);
        let ((who, power), verb) = (self.names(transaction.this), transaction.kind.verb());
        let undone = if changed { " (all that is undone)" } else { "" };
        match why {
            Some(why) if written || always => {
                self.write(LogKind::Refusal, format!("{who} cannot {verb} {power}: {why}{undone}"))
            }
            None if written => {
                self.write(LogKind::Refusal, format!("{who} does not {verb} {power}{undone}"))
            }
            _ => {}
        }
    }

    pub(super) fn learned(&mut self, this: PowerValue) {
        let Some(known) = self.world.creature(this.owner).copy(this) else { return };
        let choices =
            self.engine.program.powers[this.power].choices.iter().copied().zip(&known.choices);
        let ((who, power), choices) = (self.names(this), self.engine.choices(choices));
        self.log.retitle(match known.training {
            1 => format!("{who} learns {power}{choices}"),
            training => format!("{who} reaches training {training} in {power}{choices}"),
        });
    }

    /// "Ada readies Ward (element = Fire) (effort = 2) on Guard".
    pub(super) fn order(&mut self, who: CreatureId, verb: &str, order: &Order) {
        let choices = self.engine.choices(order.choices.iter().map(|(id, value)| (*id, value)));
        let inputs = self.inputs(order.inputs.iter().map(|(input, value)| (*input, value)));
        let targets = self.on_targets(&uses::flattened(&order.targets));
        let (who, power) = self.names(PowerValue::new(who, order.power, 0));
        let typed = order.when.as_ref().filter(|it| it.guard.owner.is_empty());
        let when = typed.map(|it| format!(" when `{}`", it.guard.text)).unwrap_or_default();
        self.write(LogKind::Use, format!("{who} {verb} {power}{choices}{inputs}{targets}{when}"));
    }

    pub(super) fn paid(&mut self, slot: Slot, amount: i64, payment: Payment) {
        if self.engine.program.attributes[slot.attribute].heading.hidden {
            return;
        }
        let (who, what) =
            (self.engine.name(slot.of), self.engine.quantity(amount.unsigned_abs(), slot));
        let purpose = match payment {
            Payment::Cost => String::new(),
            Payment::Upkeep(power) => format!(" to maintain {}", self.engine.power_words(power)),
            Payment::Rounds(rounds) => format!(" for {rounds} rounds of upkeep"),
        };
        let left = self.world.stored(slot, &self.engine.layout).int();
        self.write(LogKind::Cost, format!("{who} pays {what}{purpose}, leaving {left}"));
    }

    pub(super) fn unpaid(&mut self, this: PowerValue, why: &str) {
        let (who, power) = self.names(this);
        self.write(LogKind::Refusal, format!("{who} cannot maintain {power}: {why}"));
    }

    pub(super) fn recovered(&mut self, regained: impl Fn(&Spent) -> bool) {
        let regained = self.world.spent.iter().filter(|it| regained(it));
        let mut powers: Vec<_> =
            regained.map(|it| PowerValue::new(it.owner, it.power, 0)).collect();
        powers.dedup();
        for this in powers {
            let (who, power) = self.names(this);
            self.write(LogKind::Change, format!("{who} can use {power} again"));
        }
    }

    pub(super) fn maintained(&mut self, active: &Active) {
        let lasting =
            active.timers.expiry.map(|it| format!(" for up to {}", self.engine.time(it.left)));
        let ((who, power), lasting) = (self.names(active.this), lasting.unwrap_or_default());
        self.write(LogKind::Condition, format!("{who} maintains {power}{lasting}"));
    }

    pub(super) fn not_maintained(&mut self, this: PowerValue, targets: &[Value]) {
        let ((who, power), targets) = (self.names(this), self.on_targets(targets));
        self.write(LogKind::Refusal, format!("{who} is not maintaining {power}{targets}"));
    }

    pub(super) fn use_ended(&mut self, active: &Active, reason: Reason) {
        let verb = match reason {
            Reason::Expired => "runs out",
            Reason::Lapsed => "lapses",
            Reason::Removed | Reason::Dropped => "ends",
        };
        let ((who, power), targets) = (self.names(active.this), self.on_targets(active.targets()));
        self.write(LogKind::Condition, format!("{who}'s {power}{targets} {verb}"));
    }

    pub(super) fn applied(&mut self, applied: &Applied, again: bool) {
        if self.engine.is_hidden(applied.status) {
            return;
        }
        let (who, verb) =
            (self.engine.name(applied.bearer), if again { "renews" } else { "gains" });
        self.write(
            LogKind::Condition,
            format!("{who} {verb} {}", self.engine.application_words(applied, false)),
        );
    }

    pub(super) fn ended(&mut self, applied: &Applied, reason: Reason) {
        if self.engine.is_hidden(applied.status) {
            return;
        }
        let how = match reason {
            Reason::Expired => ", which has run its course",
            Reason::Lapsed => ", which has lapsed",
            Reason::Removed | Reason::Dropped => "",
        };
        let stays = self.world.applications(applied.bearer, applied.status).next().is_some();
        let one = if stays { "one application of " } else { "" };
        let (who, what) =
            (self.engine.name(applied.bearer), self.engine.status_words(applied.status));
        self.write(LogKind::Condition, format!("{who} loses {one}{what}{how}"));
    }

    /// Before a handler of a condition, a passive or a maintained use.
    pub(super) fn open_held(&mut self, owner: CreatureId, what: &str) {
        self.log.open(
            LogKind::Event,
            format!("{}'s {what} takes effect", self.engine.name(owner)),
            false,
        );
    }

    /// An event that the rules fire among themselves is told only if something comes of it.
    pub(super) fn open_event(
        &mut self,
        event: EventId,
        subject: Option<CreatureId>,
        fields: &[Value],
    ) {
        let stands_alone = self.log.is_at_top() && self.event.is_none();
        self.log.open(
            LogKind::Event,
            self.engine.event_words(event, subject, fields),
            stands_alone,
        );
    }

    pub(super) fn open_wait(&mut self, span: &Value, skips_turns: bool) {
        let handled = |event: EventId| self.engine.layout.events[event.index()].is_answered();
        let skipped = skips_turns && (handled(EventId::TURN_START) || handled(EventId::TURN_END));
        let note = if skipped { " (no one takes a turn, so no turn handler runs)" } else { "" };
        let span = self.engine.show(span, &Type::Duration);
        self.log.open(LogKind::Time, format!("Time passes: {span}{note}"), true);
    }

    /// Heads what happens at one moment of a wait.
    pub(super) fn open_moment(&mut self, waited: i64) {
        self.log.open(LogKind::Time, format!("After {}", self.engine.time(waited)), false);
    }

    pub(super) fn event_changed(&mut self, field: usize, new: &Value) {
        let Some(firing) = self.event.filter(|it| it.fields[field] != *new) else { return };
        let Event { heading, fields } = &self.engine.program.events[firing.event];
        let Some(declared) = fields.get(field).filter(|_| !heading.hidden) else { return };
        if firing.event == EventId::APPLYING {
            let condition =
                &self.engine.program.conditions[ConditionId(firing.fields[0].int() as u32)].heading;
            let (who, verb) = (
                self.engine.name(firing.subject),
                if new.is_true() { "does not gain" } else { "may still gain" },
            );
            if !condition.hidden {
                self.write(LogKind::Refusal, format!("{who} {verb} {}", condition.words()));
            }
            return;
        }
        if firing.event == EventId::ROLLED && field == RollField::Passed as usize {
            return self.write(
                LogKind::Change,
                format!("The roll {}", if new.is_true() { "passes" } else { "fails" }),
            );
        }
        let is_edge = [RollField::Advantage, RollField::Disadvantage].map(|it| it as usize);
        if firing.event == EventId::ROLLING
            && is_edge.contains(&field)
            && matches!(new.int(), 0 | 1)
        {
            let verb = if new.int() == 1 { "has" } else { "has no" };
            let edge = declared.heading.words();
            return self.write(LogKind::Change, format!("The roll {verb} {edge}"));
        }
        let change = self.change(&firing.fields[field], new, &declared.ty);
        self.write(
            LogKind::Change,
            format!("The {}'s {} {change}", heading.words(), declared.heading.words()),
        );
    }

    pub(super) fn slot_changed(&mut self, slot: Slot, new: &Value) {
        if self.engine.program.attributes[slot.attribute].heading.hidden {
            return;
        }
        let (who, what) = (self.engine.name(slot.of), self.engine.slot_words(slot));
        let old = self.world.stored(slot, &self.engine.layout);
        let Attribute { ty, kind, .. } = &self.engine.program.attributes[slot.attribute];
        let text = match (kind, old, new) {
            (AttributeKind::Resource(_), &Value::Int(old), &Value::Int(new)) if new < old => {
                format!(
                    "{who} loses {}, leaving {new}",
                    self.engine.quantity(new.abs_diff(old), slot)
                )
            }
            (AttributeKind::Resource(_), &Value::Int(old), &Value::Int(new)) => {
                format!(
                    "{who} gains {}, making {new}",
                    self.engine.quantity(new.abs_diff(old), slot)
                )
            }
            _ => format!("{who}'s {what} {}", self.change(old, new, ty)),
        };
        self.write(LogKind::Change, text);
    }

    pub(super) fn argument_changed(&mut self, applied: &Applied, position: usize, old: &Value) {
        let Condition { heading, parameters, .. } =
            &self.engine.program.conditions[ConditionId(applied.status.0)];
        let (parameter, new) = (&parameters[position], &applied.arguments[position]);
        if !heading.hidden && old != new {
            let (who, change) =
                (self.engine.name(applied.bearer), self.change(old, new, &parameter.ty));
            self.write(
                LogKind::Condition,
                format!(
                    "The {} of {who}'s {} {change}",
                    parameter.heading.words(),
                    heading.words()
                ),
            );
        }
    }

    fn change(&self, old: &Value, new: &Value, ty: &Type) -> String {
        let show = |value| self.engine.prose(value, ty);
        match ty {
            Type::Int | Type::Number | Type::Duration => {
                let verb = if new.compare(old).is_gt() { "rises" } else { "falls" };
                format!("{verb} from {} to {}", show(old), show(new))
            }
            _ => format!("is now {}", show(new)),
        }
    }
}

/// What a resource is paid for.
#[derive(Clone, Copy)]
pub(super) enum Payment {
    Cost,
    Upkeep(PowerId),
    /// All the upkeep of so many rounds.
    Rounds(i64),
}

impl Engine {
    pub(super) fn event_words(
        &self,
        event: EventId,
        subject: Option<CreatureId>,
        values: &[Value],
    ) -> String {
        if let Some(who) = subject.filter(|_| event.is_roll()) {
            let field = |field: RollField| values[field as usize].int();
            let roll = u32::try_from(field(RollField::Roll))
                .map(|id| self.program.attributes[AttributeId(id)].heading.words());
            let (who, roll) = (
                self.name(who),
                roll.unwrap_or(if field(RollField::IsSave) != 0 { "a save" } else { "a check" }),
            );
            return match event {
                EventId::ROLLING => format!("{who} is about to roll {roll}"),
                _ => format!(
                    "{who} has rolled {roll}: {} against Difficulty {}",
                    field(RollField::Total),
                    field(RollField::Difficulty)
                ),
            };
        }
        let Event { heading, fields } = &self.program.events[event];
        let fields =
            self.named(fields.iter().zip(values).map(|(it, value)| (&it.heading, &it.ty, value)));
        let whom = subject.map_or("everyone", |subject| self.name(subject));
        format!("Event: {} on {whom}{fields}", heading.words())
    }

    /// A condition with its arguments, its source and all that will end it.
    pub(crate) fn application(&self, applied: &Applied) -> String {
        self.application_words(applied, true)
    }

    /// A `while` is code. Unless it `quotes_rules`, it gives only one that a script has typed.
    fn application_words(&self, applied: &Applied, quotes_rules: bool) -> String {
        let origin = self.layout.status(applied.status).origin;
        let mut text = origin.heading(&self.program).words().to_string();
        if let StatusOrigin::Condition(id) = origin {
            let parameters = self.program.conditions[id].parameters.iter().zip(&applied.arguments);
            text += &self.named(parameters.map(|(it, value)| (&it.heading, &it.ty, value)));
        }
        if applied.source != applied.bearer {
            text += &format!(" from {}", self.name(applied.source));
        }
        let until = |&Until { event, roll, of }: &Until| {
            let whose =
                if of == applied.bearer { "its".into() } else { format!("{}'s", self.name(of)) };
            match event {
                None => format!("until the end of {whose} next turn"),
                Some(EventId::TURN_START) => format!("until the start of {whose} next turn"),
                Some(EventId::TURN_END) => format!("until the end of {whose} turn"),
                Some(_) if let Some((attribute, key)) = roll => {
                    let words = key.map(|key| self.slot_words(Slot { of, attribute, key }));
                    format!(
                        "until {whose} next {} roll",
                        words
                            .as_deref()
                            .unwrap_or(self.program.attributes[attribute].heading.words())
                    )
                }
                Some(event) => {
                    format!("until {whose} next {}", self.program.events[event].heading.words())
                }
            }
        };
        let (quoted, untold): (Vec<_>, Vec<_>) =
            applied.guards.iter().partition(|it| quotes_rules || it.guard.owner.is_empty());
        let opening = if untold.is_empty() { "for" } else { "for up to" };
        let lasting = applied.timers.expiry.map(|it| format!("{opening} {}", self.time(it.left)));
        let tied = (applied.tied != Handle::NONE).then(|| "while maintained".into());
        let guards = quoted.iter().map(|it| format!("while `{}`", it.guard.text));
        let limits: Vec<_> = lasting
            .into_iter()
            .chain(tied)
            .chain(guards)
            .chain(applied.until.iter().map(until))
            .collect();
        if limits.is_empty() { text } else { format!("{text} {}", listed(limits, "or")) }
    }
}
