//! The powers that a creature has: learned, granted or common to all.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::uses::{OnRefusal, TransactionKind};
use super::{Applied, Creature, Flow, Handle, Known, Machine, Order, PowerValue, Value, World};
use crate::check::typed::{
    ChoiceId, Context, CreatureId, FieldId, Id, Member, PowerId, StatusOrigin, Type,
};

use crate::compile::{Feature, NONE, Register};
use crate::diagnostic::run::RunMistake;

type CopyNumbers = SmallVec<[u16; 2]>;

impl Creature {
    /// Where each copy of a power stands in `known`.
    pub(crate) fn copies(&self, power: PowerId) -> impl Iterator<Item = usize> {
        self.known.copies(power)
    }

    /// A standing order replaces the one for the same copy, or for any copy.
    pub(crate) fn ready(&mut self, order: Order) {
        let overlaps = |it: &Order| {
            it.choices.iter().all(|(choice, value)| {
                order.choices.iter().all(|other| other.0 != *choice || other.1 == *value)
            })
        };
        self.readied.retain(|it| it.power != order.power || !overlaps(it));
        self.readied
            .insert(self.readied.partition_point(|it| it.power <= order.power), Arc::new(order));
    }

    pub(crate) fn copy(&self, this: PowerValue) -> Option<&Known> {
        self.copies(this.power).nth(this.copy.into()).map(|at| &self.known[at])
    }
}

impl World {
    /// One for each entry of the creature's `known`.
    pub(crate) fn learned_powers(&self, owner: CreatureId) -> Vec<PowerValue> {
        let mut counts = rustc_hash::FxHashMap::<PowerId, u16>::default();
        let copy = |known: &Known| {
            let count = counts.entry(known.power).or_default();
            *count = count.saturating_add(1);
            PowerValue::new(owner, known.power, *count - 1)
        };
        self.creature(owner).known.iter().map(copy).collect()
    }
}

impl<'a> Machine<'a> {
    /// Whether a power is the one that a type names, or has its trait.
    pub(super) fn fits(&self, power: PowerId, filter: &Type) -> bool {
        match filter {
            Type::Power(named) => *named == power,
            Type::Trait(id) => self.program().powers[power].traits.contains(id),
            _ => true,
        }
    }

    fn has_action(&self, who: CreatureId, power: PowerId) -> bool {
        self.program().powers[power].action
            && (who.tag().is_some() || !self.program().creatures[who].is_object())
    }

    /// Each power that something a creature bears grants it, with where that application stands.
    fn grants(&self, who: CreatureId) -> impl Iterator<Item = (usize, PowerId)> {
        let granted = |at: usize| {
            self.image
                .status(self.world.conditions[at].status)
                .grants
                .iter()
                .map(move |&it| (at, it))
        };
        let form = self.form(who).into_iter().flat_map(|(at, form, _)| {
            self.program().templates[form].knows.iter().map(move |it| (at, it.power))
        });
        self.world.bearing(who, Feature::Grants).flat_map(granted).chain(form)
    }

    /// For coverage: a use is a test of the passives that grant its power.
    pub(super) fn reach_granters(&self) {
        let this = self.this();
        for (at, _) in self.grants(this.owner).filter(|&(_, it)| it == this.power) {
            if let StatusOrigin::Passive(granter, _) =
                self.layout().status(self.world.conditions[at].status).origin
            {
                self.engine.reach_passive(granter);
            }
        }
    }

    /// As `knows`, without judging whether a grant is in force.
    pub(super) fn might_know(&self, who: CreatureId, power: PowerId) -> bool {
        self.world.creature(who).copies(power).next().is_some()
            || self.has_action(who, power)
            || self.grants(who).any(|(_, granted)| granted == power)
    }

    fn copies(&mut self, who: CreatureId, power: PowerId) -> Flow<'a, CopyNumbers> {
        let learned = (0..).zip(self.world.creature(who).copies(power)).map(|(copy, _)| copy);
        let learned: CopyNumbers = learned
            .filter(|&copy| self.judging != Some(PowerValue::new(who, power, copy)))
            .collect();
        self.charge(learned.len() / 4)?;
        if !learned.is_empty() {
            return Ok(learned);
        }
        let mut has = self.has_action(who, power);
        let grantors: SmallVec<[usize; 2]> =
            self.grants(who).filter(|&(_, it)| it == power).map(|(at, _)| at).collect();
        for at in grantors {
            has = has || self.is_in_force(at)?;
        }
        Ok(if has { smallvec![0] } else { CopyNumbers::new() })
    }

    pub(super) fn matching_copies(
        &mut self,
        who: CreatureId,
        order: &Order,
    ) -> Flow<'a, CopyNumbers> {
        let mut copies = self.copies(who, order.power)?;
        for (choice, wanted) in &order.choices {
            for copy in std::mem::take(&mut copies) {
                if self
                    .choice(PowerValue::new(who, order.power, copy), *choice)?
                    .compare(wanted)
                    .is_eq()
                {
                    copies.push(copy);
                }
            }
        }
        Ok(copies)
    }

    pub(super) fn why_unknown(&mut self, who: CreatureId, order: &Order) -> Flow<'a, String> {
        let name = self.engine.name(who);
        if self.copies(who, order.power)?.is_empty() {
            return Ok(format!("{name} does not know it"));
        }
        let choices = self.engine.choices(order.choices.iter().map(|(id, value)| (*id, value)));
        Ok(format!("{name} does not know it with those choices{choices}"))
    }

    pub(super) fn knows(
        &mut self,
        who: CreatureId,
        order: &Order,
        training: Option<i64>,
    ) -> Flow<'a, bool> {
        let copies = self.matching_copies(who, order)?;
        let trained = |&copy: &u16| {
            self.training(PowerValue::new(who, order.power, copy)) >= training.unwrap_or(1)
        };
        Ok(copies.iter().any(trained))
    }

    /// Every copy of every power that a creature has, in the order declared.
    pub(super) fn powers_of(
        &mut self,
        who: CreatureId,
        filter: &Type,
    ) -> Flow<'a, Vec<PowerValue>> {
        let learned = self.world.creature(who).known.iter().map(|known| known.power);
        let others =
            self.grants(who).map(|(_, power)| power).chain(self.layout().actions.iter().copied());
        let mut powers: Vec<_> =
            learned.chain(others).filter(|&power| self.fits(power, filter)).collect();
        powers.sort_unstable();
        powers.dedup();
        self.charge(self.world.creature(who).known.len())?;
        let mut all = Vec::new();
        for power in powers {
            all.extend(
                self.copies(who, power)?.into_iter().map(|copy| PowerValue::new(who, power, copy)),
            );
        }
        Ok(all)
    }

    pub(super) fn known_list(&mut self, who: CreatureId, filter: &Type) -> Flow<'a, Value> {
        let powers = self.powers_of(who, filter)?;
        self.list(powers.into_iter().map(Value::Power).collect())
    }

    fn learned(&self, this: PowerValue) -> Option<&Known> {
        self.world.holds(this.owner).then(|| self.world.creature(this.owner).copy(this))?
    }

    /// 0 for a power that is not known.
    fn training(&self, this: PowerValue) -> i64 {
        if let Some(known) = self.learned(this) {
            return known.training.into();
        }
        if !self.world.holds(this.owner) {
            return 0;
        }
        let mut lent = self
            .form(this.owner)
            .into_iter()
            .flat_map(|(_, form, _)| &self.program().templates[form].knows);
        lent.find(|it| it.power == this.power)
            .map_or_else(|| self.might_know(this.owner, this.power).into(), |it| it.training.into())
    }

    fn choice_position(&self, power: PowerId, choice: ChoiceId) -> Flow<'a, usize> {
        Ok(self.program().powers[power]
            .choices
            .iter()
            .position(|&it| it == choice)
            .ok_or(RunMistake::Unchecked)?)
    }

    /// A power that was not learned has its defaults.
    pub(super) fn choice(&mut self, this: PowerValue, choice: ChoiceId) -> Flow<'a, Value> {
        let position = self.choice_position(this.power, choice)?;
        if let Some(value) =
            self.learned(this).map(|it| &it.choices[position]).filter(|it| **it != Value::Void)
        {
            return Ok(value.clone());
        }
        if self.learned(this).is_none()
            && let Some(value) = self.lent_choice(this, position)?
        {
            return Ok(value);
        }
        let Some(default) = &self.image.learning(this.power).defaults[position] else {
            let choice = self.program().choices[choice].heading.name.to_string();
            return Err(RunMistake::NotChosen {
                choice,
                power: self.engine.power_words(this.power).into(),
            }
            .into());
        };
        self.evaluate(default, |_| smallvec![this.owner.into(), Value::Power(this)])
    }

    pub(super) fn member(&mut self, of: &Value, member: Member, out: Register) -> Flow<'a> {
        let engine = self.engine;
        let lacks = |field: FieldId| RunMistake::NoSuchField {
            field: engine.program.fields[field].heading.name.to_string(),
            power: matches!(of, Value::Power(_)).then(|| engine.prose(of, &Type::AnyPower)),
        };
        let this = match (of, member) {
            (Value::Int(_), Member::Field(field)) => return Err(lacks(field).into()),
            _ => of.power(),
        };
        let value = match member {
            Member::Training => Value::Int(self.training(this)),
            Member::Choice(choice) => self.choice(this, choice)?,
            Member::Field(field) => {
                let fields = &self.image.using(this.mode).fields;
                let found = fields.iter().find(|it| it.id == field).ok_or_else(|| lacks(field))?;
                let outside = || smallvec![this.owner.into(), Value::Power(this)];
                let frame = || self.use_frame(this, |register| found.code.takes(register));
                let (code, given) = match found.needs_use.then(frame) {
                    None => (&found.code, outside()),
                    Some(Some(frame)) => (&found.code, frame),
                    Some(None) => {
                        let unavailable = || RunMistake::NoUseUnderWay {
                            field: self.program().fields[field].heading.name.to_string(),
                            power: self.engine.power_words(this.power).into(),
                        };
                        (found.at_rest.as_ref().ok_or_else(unavailable)?, outside())
                    }
                };
                return self.call(code, out, given);
            }
        };
        self.put(out, value);
        Ok(())
    }

    /// Leaves `out` as it is if the value needs a use that is over.
    pub(super) fn reread(&mut self, this: PowerValue, context: Context, out: Register) -> Flow<'a> {
        let code = self.image.using(this.mode);
        let variable =
            if let Context::UseVar(id) = context { code.frame.register(id) } else { None };
        let frame = self.use_frame(this, |register| Some(register) == variable);
        let needs_use =
            |member| code.fields.iter().any(|it| it.needs_use && member == Member::Field(it.id));
        match (context, frame) {
            (Context::Member(member), frame) if frame.is_some() || !needs_use(member) => {
                self.member(&this.into(), member, out)?
            }
            (_, Some(frame)) if let Some(register) = variable => {
                self.put(out, frame[register as usize].clone());
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn learn_power(
        &mut self,
        who: CreatureId,
        order: &Order,
        training: Option<i64>,
        on_refusal: OnRefusal,
        out: Register,
    ) -> Flow<'a> {
        let (code, power) = (self.image.learning(order.power), order.power);
        let count = self.world.creature(who).copies(power).count();
        self.charge(count * count / 16)?;
        let current = |this: &Self, copy| this.training(PowerValue::new(who, power, copy));
        let raised = match (count, code.repeatable) {
            (0, _) => None,
            (_, false) => Some(0),
            (_, true) => self
                .matching_copies(who, order)?
                .into_iter()
                .find(|&it| current(self, it) < code.training.into()),
        };
        let had = raised.map_or(0, |copy| current(self, copy));
        let (wanted, most) = (training.unwrap_or(had + 1), i64::from(code.training));
        let this = PowerValue::new(who, power, raised.unwrap_or(count as u16));
        self.begin(this, TransactionKind::Learn, on_refusal, out, true);
        let name = self.engine.name(who);
        let why = match () {
            _ if self.has_action(who, power) => Some("it is an action, which everyone has".into()),
            _ if count >= usize::from(u16::MAX) => {
                Some(format!("{name} has as many copies as can be kept"))
            }
            _ if had >= most && most == 1 => Some(format!("{name} already knows it")),
            _ if had >= most => Some(format!("{name} already has its highest training, {most}")),
            _ if wanted <= had || wanted > most => {
                Some(format!("the training must be from {} to {most}", had + 1))
            }
            _ => None,
        };
        if why.is_some() {
            return self.refuse(why);
        }
        self.enrol(this, order, wanted as u32);
        self.record_lesson(this, raised.is_none());
        self.judging = raised.is_none().then_some(this);
        self.call(&code.code, out, smallvec![who.into(), Value::Power(this)])
    }

    /// Adds a copy with the order's choices, or raises one and keeps its own.
    fn enrol(&mut self, this: PowerValue, order: &Order, training: u32) {
        let given = |choice: &ChoiceId| {
            order.choices.iter().find(|(it, _)| it == choice).map(|(_, value)| value.clone())
        };
        let choices = self.program().powers[this.power]
            .choices
            .iter()
            .map(|it| given(it).unwrap_or_default())
            .collect();
        let creature = self.world.creature_mut(this.owner);
        let at = creature.copies(this.power).nth(this.copy.into());
        match at {
            Some(at) => creature.known.edit().at_mut(at).training = training,
            None => creature.known.edit().push(Known { power: this.power, training, choices }),
        }
        self.world.recast(this.owner);
    }

    pub(super) fn is_chosen(&self, choice: ChoiceId) -> Flow<'a, bool> {
        let this = self.this();
        let position = self.choice_position(this.power, choice)?;
        Ok(self.learned(this).is_some_and(|known| known.choices[position] != Value::Void))
    }

    pub(super) fn set_choice(
        &mut self,
        this: PowerValue,
        choice: ChoiceId,
        value: Value,
    ) -> Flow<'a> {
        let position = self.choice_position(this.power, choice)?;
        let creature = self.world.creature_mut(this.owner);
        let at = creature.copies(this.power).nth(this.copy.into()).ok_or(RunMistake::Unchecked)?;
        creature.known.edit().at_mut(at).choices[position] = value;
        self.world.recast(this.owner);
        Ok(())
    }

    pub(super) fn acquire(&mut self) -> Flow<'a> {
        let this = self.this();
        if self.judging == Some(this) {
            self.add_passives(this)?;
            self.judging = None;
        }
        self.narrate(|log| log.learned(this));
        self.statuses_changed(this.owner);
        Ok(())
    }

    /// Puts a copy's passives in play, in place of any that a grant gave.
    pub(super) fn add_passives(&mut self, this: PowerValue) -> Flow<'a> {
        let mut all = self.new_passives(this);
        self.complete(&mut all)?;
        self.replace_granted(this, all)
    }

    pub(super) fn new_passives(&mut self, this: PowerValue) -> SmallVec<[Applied; 1]> {
        self.engine.reach_passive(this.power);
        let passives = self.layout().passives[this.power.index()].iter();
        let passive = |&status| Applied {
            copy: this.copy,
            ..Applied::new(self.world.new_handle(), status, this.owner, this.owner)
        };
        passives.map(passive).collect()
    }

    pub(super) fn replace_granted(
        &mut self,
        this: PowerValue,
        all: SmallVec<[Applied; 1]>,
    ) -> Flow<'a> {
        let (owner, passives) = (this.owner, &self.layout().passives[this.power.index()]);
        if passives.is_empty() {
            return Ok(());
        }
        for at in self.world.borne(owner).rev() {
            let Applied { parent, status, .. } = &self.world.conditions[at];
            if *parent != Handle::NONE && passives.contains(status) {
                self.world.conditions.remove(at, &self.engine.layout);
            }
        }
        self.put_in_play(owner, all)
    }

    pub(super) fn ready(&mut self, who: CreatureId, order: Order) -> Flow<'a> {
        if self.matching_copies(who, &order)?.is_empty() {
            let why = self.why_unknown(who, &order)?;
            self.begin(
                PowerValue::new(who, order.power, 0),
                TransactionKind::Ready,
                OnRefusal::Insist,
                NONE,
                false,
            );
            return self.refuse(Some(why));
        }
        self.narrate(|log| log.order(who, "readies", &order));
        self.world.edit_orders(who, |it| it.ready(order));
        Ok(())
    }

    pub(crate) fn unready(&mut self, who: CreatureId, order: &Order) {
        let &Order { power, ref choices, .. } = order;
        let is_meant = |it: &Order| {
            it.power == power && choices.iter().all(|choice| it.choices.contains(choice))
        };
        self.world.edit_orders(who, |creature| creature.readied.retain(|it| !is_meant(it)));
        if self.log.is_some() {
            self.world.written.unready(who, order);
        }
        self.narrate(|log| log.order(who, "no longer readies", order));
    }
}
