//! A character as it stands, in words and figures for a front end to lay out.

use serde::Serialize;

use super::Session;
use crate::check::typed::{
    Attribute, AttributeId, AttributeKind, Becomes, ConditionId, CreatureId, Expr, Form, Heading,
    Modification, Modifier, PowerId, Program, StatusOrigin, Type, UseVarId,
};
use crate::compile::{PowerFrame, StatusId};
use crate::diagnostic::{Evaluated, listed};
use crate::vm::{
    Active, Applied, Contribution, Engine, Handle, Inspector, Order, PowerValue, Slot, Value,
};

/// The most keys of one attribute that are looked at.
const MOST_KEYS: usize = 1_024;

/// A character, an object or a spawned creature, without what is `hidden`.
#[derive(Clone, Debug, Serialize)]
pub struct CharacterSheet {
    pub name: String,
    pub title: Option<String>,
    pub object: bool,
    pub resources: Vec<SheetFigure>,
    pub stats: Vec<SheetFigure>,
    pub derived: Vec<SheetFigure>,
    /// Each value is the roll's formula, with its modifiers.
    pub rolls: Vec<SheetFigure>,
    pub conditions: Vec<SheetItem>,
    pub maintained: Vec<SheetItem>,
    /// Learned or granted. Actions, which everyone has, are not listed.
    pub powers: Vec<SheetItem>,
    pub readied: Vec<SheetItem>,
}

/// One attribute, or one key of it. Keys at 0, false or empty are left out.
#[derive(Clone, Debug, Serialize)]
pub struct SheetFigure {
    pub name: String,
    pub title: Option<String>,
    pub key: Option<String>,
    /// With its modifiers; "?" if it cannot be worked out.
    pub value: String,
    /// Without them, if that differs.
    pub base: Option<String>,
    pub max: Option<i64>,
}

/// A condition, a power, or a use of one.
#[derive(Clone, Debug, Serialize)]
pub struct SheetItem {
    pub name: String,
    /// Its title or name, with its arguments, targets and limits.
    pub text: String,
}

/// Reads sheets from a copy of the present.
pub(crate) struct SheetReader<'a> {
    pub engine: &'a Engine,
    pub program: &'a Program,
    pub machine: Inspector<'a>,
}

impl Session {
    /// Every creature and object in play as it stands: the declared ones, and then the spawned.
    pub fn sheets(&self) -> Vec<CharacterSheet> {
        self.world.present().map(|id| self.sheet_of(id)).collect()
    }

    pub(crate) fn sheet_of(&self, id: CreatureId) -> CharacterSheet {
        let mut reader = self.reader();
        let heading = reader.engine.heading(id);
        let powers = reader.machine.all_powers(id).unwrap_or_default();
        let powers = powers.into_iter().filter(|it| !reader.program.powers[it.power].action);
        let uses = self.world.uses.iter().filter(|it| it.this.owner == id);
        CharacterSheet {
            name: heading.name.to_string(),
            title: heading.title.clone(),
            object: reader.engine.sheet(id).is_object(),
            powers: powers.map(|this| reader.power(this)).collect(),
            resources: reader.figures(id, |kind| matches!(kind, AttributeKind::Resource(_))),
            stats: reader.figures(id, |kind| matches!(kind, AttributeKind::Stat { .. })),
            derived: reader.figures(id, |kind| matches!(kind, AttributeKind::Derived(_))),
            rolls: reader.figures(id, |kind| matches!(kind, AttributeKind::Roll(_))),
            conditions: reader.conditions(id, |it| !it.hidden),
            maintained: uses.map(|it| reader.active(it)).collect(),
            readied: self.world.creature(id).readied.iter().map(|it| reader.order(it)).collect(),
        }
    }

    pub(crate) fn reader(&self) -> SheetReader<'_> {
        let engine = &*self.rules.engine;
        let mut machine = engine.inspect(self.world.clone());
        machine.interrupt = self.interrupt.as_deref();
        SheetReader { engine, program: &engine.program, machine }
    }
}

impl<'a> SheetReader<'a> {
    pub(crate) fn figures(
        &mut self,
        of: CreatureId,
        wanted: fn(&AttributeKind) -> bool,
    ) -> Vec<SheetFigure> {
        let attributes =
            self.program.attributes.iter().filter(|(_, it)| wanted(&it.kind) && !it.heading.hidden);
        let slots: Vec<_> = attributes.flat_map(|(id, _)| self.slots(of, id)).collect();
        slots.into_iter().filter_map(|slot| self.figure(slot)).collect()
    }

    /// The first keys of an attribute, and any later ones that have been set.
    pub(crate) fn slots(&self, of: CreatureId, attribute: AttributeId) -> Vec<Slot> {
        let storage = self.engine.layout.storage(attribute);
        let world = &self.machine.world;
        let common = || &world.creature(of).slots[storage.offset as usize];
        let is_rest_left_out = storage.sparse
            && storage.modifiers.is_empty()
            && !(storage.by_creature && matches!(common(), Value::Int(..-1 | 1..)));
        let first = if is_rest_left_out { 0 } else { MOST_KEYS };
        let keyed = &world.creature(of).keyed;
        let set = keyed.range((attribute, i64::MIN)..=(attribute, i64::MAX));
        let set = set.map(|(&(_, key), _)| Slot { of, attribute, key });
        let mut slots: Vec<_> =
            self.engine.layout.keys(of, attribute).take(first).chain(set).collect();
        if storage.by_creature {
            let spawned = world.present().filter(|it| first > 0 && it.tag().is_some());
            slots.extend(spawned.map(|it| Slot { of, attribute, key: it.0.into() }));
            slots.retain(|it| world.holds(CreatureId(it.key as u32)));
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    pub(crate) fn figure(&mut self, slot: Slot) -> Option<SheetFigure> {
        let Attribute { heading, ty, index, kind } = &self.program.attributes[slot.attribute];
        let mut figure = SheetFigure {
            name: heading.name.to_string(),
            title: heading.title.clone(),
            key: index.map(|domain| self.engine.show(&Value::Int(slot.key), &domain.ty())),
            value: "?".into(),
            base: None,
            max: None,
        };
        if let AttributeKind::Roll(_) = kind {
            return Some(SheetFigure { value: self.roll(slot).unwrap_or(figure.value), ..figure });
        }
        if let AttributeKind::Resource(_) = kind {
            figure.max = self.machine.bounds_of(slot).ok().map(|(_, most)| most);
        }
        let (Ok(base), Ok(value)) = (self.machine.base_value(slot), self.machine.value_of(slot))
        else {
            return index.is_none().then_some(figure);
        };
        figure.value = self.engine.figure(&value, ty);
        figure.base = (base != value).then(|| self.engine.figure(&base, ty));
        (index.is_none() || !figure.is_blank()).then_some(figure)
    }

    /// The formula of a derived value or a roll, which a sheet or a form may replace.
    pub(crate) fn formula(&self, slot: Slot) -> Option<&'a Expr> {
        let (AttributeKind::Derived(declared) | AttributeKind::Roll(declared)) =
            &self.program.attributes[slot.attribute].kind
        else {
            return None;
        };
        Some(&self.machine.setting(slot).map_or(declared, |setting| &setting.value).expr)
    }

    /// A roll's formula and the modifiers that count.
    pub(crate) fn roll(&mut self, slot: Slot) -> Evaluated<String> {
        let mut text = self.formula(slot).map(|it| self.engine.quote(it.span)).unwrap_or_default();
        let modifiers = self.machine.modifiers_of(slot)?;
        for it in modifiers.into_iter().filter(|it| it.counts || it.amount == Value::Void) {
            let (sign, amount) = self.amount(&it, &Type::Int);
            match sign {
                "=" if it.counts => return Ok(amount),
                "=" => {}
                "base" => text = amount,
                "*" => text = format!("({text}) * {amount}"),
                "+" | "-" => text += &format!(" {sign} {amount}"),
                _ => text += &format!(", {sign} {amount}"),
            }
        }
        Ok(text)
    }

    pub(crate) fn modifier(&self, status: StatusId, position: u32) -> &'a Modifier {
        &self.engine.layout.status(status).origin.parts(self.program).1.modifiers[position as usize]
    }

    /// The sign or the words for what it does, and the amount, which is a formula if it has dice.
    pub(crate) fn amount(&self, it: &Contribution, ty: &Type) -> (&'static str, String) {
        let modifier = self.modifier(it.status, it.position);
        let is_taken = modifier.operator == Modification::Subtract;
        let is_formula =
            it.amount == Value::Void || (is_taken && matches!(it.amount, Value::Dice(_)));
        let amount = match modifier.operator {
            _ if is_formula => self.engine.quote(modifier.amount.expr.span),
            Modification::Multiply => self.engine.figure(&it.amount, &Type::Number),
            _ => self.engine.figure(&it.amount, ty),
        };
        match (modifier.operator, amount.strip_prefix('-')) {
            (Modification::Set, _) => ("=", amount),
            (Modification::Base, _) => ("base", amount),
            (Modification::Multiply, _) => ("*", amount),
            (Modification::AtLeast, _) => ("at least", amount),
            (Modification::AtMost, _) => ("at most", amount),
            _ if is_taken && is_formula && amount.contains(' ') => ("-", format!("({amount})")),
            _ if is_taken && (is_formula || matches!(it.amount, Value::List(_))) => ("-", amount),
            (_, Some(size)) if !is_formula => ("-", size.into()),
            _ => ("+", amount),
        }
    }

    pub(crate) fn conditions(
        &self,
        of: CreatureId,
        wanted: impl Fn(&Heading) -> bool,
    ) -> Vec<SheetItem> {
        let world = &self.machine.world;
        let origin = |it: &Applied| self.engine.layout.status(it.status).origin;
        let heading = |it: &Applied| origin(it).heading(self.program);
        let latest_form = self.machine.form(of).map(|(at, ..)| world.conditions[at].handle);
        let item = |it: &Applied| {
            let mut text = self.engine.application(it);
            let parent = world.find(of, it.parent).filter(|_| it.parent != Handle::NONE);
            let parent = parent.map(|at| heading(&world.conditions[at]));
            if let Some(parent) = parent.filter(|&it| !it.hidden || wanted(it)) {
                text += &format!(", as part of {}", parent.words());
            }
            match self.machine.form_of(it) {
                _ if self.machine.is_outranked(it) => text += ", outranked",
                Some(_) if latest_form != Some(it.handle) => text += ", under a later form",
                Some((form, Becomes { form: Form::Named(_), .. })) => {
                    text += &format!(
                        ", in the form of {}",
                        self.program.templates[form].heading.words()
                    )
                }
                _ => {}
            }
            // The condition that holds a `spawn`'s limits has only a title.
            let name = if it.status == ConditionId::SUMMONED.into() {
                heading(it).words()
            } else {
                &heading(it).name
            };
            SheetItem { name: name.into(), text }
        };
        let borne = world.conditions[world.borne(of)].iter();
        let borne = borne.filter(|it| matches!(origin(it), StatusOrigin::Condition(_)));
        borne.filter(|it| wanted(heading(it))).map(item).collect()
    }

    pub(crate) fn power(&self, this: PowerValue) -> SheetItem {
        let (power, known) =
            (&self.program.powers[this.power], self.machine.world.creature(this.owner).copy(this));
        let choices = power.choices.iter().map(|&id| &self.program.choices[id]);
        let made = choices
            .zip(known.iter().flat_map(|it| &it.choices))
            .filter(|(_, value)| **value != Value::Void);
        let choices = self.engine.named(made.map(|(it, value)| (&it.heading, &it.ty, value)));
        let how = match known {
            Some(known) if known.training > 1 => format!(" at training {}", known.training),
            None if !power.action => " (granted)".into(),
            _ => String::new(),
        };
        SheetItem {
            name: power.heading.name.to_string(),
            text: format!("{}{choices}{how}", power.heading.name),
        }
    }

    fn active(&self, active: &Active) -> SheetItem {
        let inputs = self.program.powers[active.this.power].inputs.iter().copied();
        let values = &active.kept[(PowerFrame::VARIABLES - PowerFrame::TARGETS) as usize..];
        let mut item = self.aimed(active.this.power, inputs.zip(values), active.targets());
        if active.elapsed > 0 {
            item.text += &format!(", for {} so far", self.engine.time(active.elapsed));
        }
        if let Some(expiry) = active.timers.expiry {
            item.text += &format!(", with {} left", self.engine.time(expiry.left));
        }
        item
    }

    fn order(&self, order: &Order) -> SheetItem {
        let inputs = order.inputs.iter().map(|(id, value)| (*id, value));
        let mut item = self.aimed(order.power, inputs, order.targets.one_or_many());
        item.text.extend(order.when.as_ref().map(|it| format!(" when `{}`", it.guard.text)));
        item
    }

    /// A power with its inputs, but for those that are false, and its targets.
    fn aimed<'v>(
        &self,
        power: PowerId,
        inputs: impl Iterator<Item = (UseVarId, &'v Value)>,
        targets: &[Value],
    ) -> SheetItem
    where
        'a: 'v,
    {
        let inputs = inputs.map(|(id, value)| (&self.program.use_vars[id], value));
        let inputs = inputs.filter(|(it, value)| {
            **value != Value::Void && (it.ty != Type::Bool || value.is_true())
        });
        let inputs = self.engine.named(inputs.map(|(it, value)| (&it.heading, &it.ty, value)));
        let targets = targets
            .iter()
            .flat_map(Value::one_or_many)
            .map(|it| self.engine.prose(it, &Type::Creature));
        let (name, targets) =
            (self.program.powers[power].heading.name.to_string(), listed(targets, "and"));
        let on = if targets.is_empty() { "" } else { " on " };
        SheetItem { text: format!("{name}{inputs}{on}{targets}"), name }
    }
}

impl SheetFigure {
    /// Whether it is 0, false or empty, with nothing that makes it so.
    pub(crate) fn is_blank(&self) -> bool {
        let blanks = ["0", "false", "\"\"", "[]", "nobody", "0 seconds"];
        blanks.contains(&self.value.as_str())
            && self.base.is_none()
            && self.max.is_none_or(|max| max == 0)
    }
}
