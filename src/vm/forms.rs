//! What is read from templates: their own figures, and those that `becomes` lends.
//!
//! A template's *prototype* is a world in which one creature has just been spawned from it, and
//! nothing else has happened. It is made when it is first needed.

use super::inspector::Inspector;
use super::machine::MAX_NESTING;
use super::{Applied, Flow, Known, Machine, PowerValue, Slot, Value, World, setup};
use crate::check::typed::{
    AttributeId, Becomes, CreatureId, Form, Id, Setting, SheetId, TemplateId, Type,
};
use crate::compile::{Arg, Cell, Feature};
use crate::diagnostic::run::{RunLimit, RunMistake};

/// What a prototype counts for against the limit on nesting, so that a circle of them ends soon.
const PROTOTYPE_NESTING: u32 = 8;

impl World {
    /// Of a prototype.
    pub(super) fn specimen(&self) -> CreatureId {
        self.creatures[self.creatures.len() - 1].id
    }
}

impl<'a> Machine<'a> {
    /// The form that an application lends, with the terms of the loan.
    pub(crate) fn form_of(&self, applied: &Applied) -> Option<(TemplateId, &'a Becomes)> {
        let becomes =
            self.layout().status(applied.status).origin.parts(self.program()).1.becomes.as_ref()?;
        let template = match becomes.form {
            Form::Named(id) => id,
            Form::Argument(at) => TemplateId(applied.arguments[at as usize].int() as u32),
        };
        Some((template, becomes))
    }

    /// A creature's latest form, and where its application stands.
    #[inline]
    pub(crate) fn form(&self, of: CreatureId) -> Option<(usize, TemplateId, &'a Becomes)> {
        let layout = self.layout();

        let mut latest = self
            .world
            .bearing(of, Feature::Form)
            .rev()
            .take_while(|&at| layout.status(self.world.conditions[at].status).replaces);
        latest.find_map(|at| {
            self.form_of(&self.world.conditions[at])
                .map(|(template, becomes)| (at, template, becomes))
        })
    }

    /// The form that a slot is taken from.
    #[inline]
    pub(crate) fn form_for(&self, slot: Slot) -> Option<TemplateId> {
        let (_, template, becomes) = self.form(slot.of)?;
        (!self.unshaped && !becomes.except.contains(&slot.attribute)).then_some(template)
    }

    /// The line that sets a slot, on the creature's sheet or on that of its form.
    pub(crate) fn setting(&self, slot: Slot) -> Option<&'a Setting> {
        let form = self.form_for(slot).map(SheetId::Template);
        let sheet = self.program().sheet(form.unwrap_or(self.world.creature(slot.of).sheet));
        let mut lines = sheet.settings.iter();
        lines.rfind(|it| it.attribute == slot.attribute && it.index.is_none_or(|it| it == slot.key))
    }

    #[inline]
    pub(super) fn lent_to(&mut self, cell: Cell, args: &[Arg]) -> Flow<'a, Option<Value>> {
        match cell {
            Cell::Slot(id) if self.layout().storage(id).lendable => self.lent(self.slot(id, args)?),
            _ => Ok(None),
        }
    }

    /// A stat's value in its owner's form.
    pub(super) fn lent(&mut self, slot: Slot) -> Flow<'a, Option<Value>> {
        let Some(template) =
            self.form_for(slot).filter(|_| self.layout().storage(slot.attribute).lendable)
        else {
            return Ok(None);
        };
        let world = self.prototype(template)?;
        let value = world.stored(Slot { of: world.specimen(), ..slot }, self.layout());
        Ok(Some(self.borrowed(
            value,
            &self.program().attributes[slot.attribute].ty,
            world,
            slot.of,
        )))
    }

    /// A prototype's value, with the borrower wherever it names the prototype's creature.
    fn borrowed(&self, value: &Value, ty: &Type, world: &World, borrower: CreatureId) -> Value {
        let within = |(item, ty)| self.borrowed(item, ty, world, borrower);
        match (value, ty) {
            (Value::Power(it), _) if it.owner == world.specimen() => {
                PowerValue { owner: borrower, ..*it }.into()
            }
            (_, Type::Creature) if value.creature() == Some(world.specimen()) => borrower.into(),
            (Value::List(items), Type::List(ty)) => {
                Value::list(items.iter().map(|it| (it, &**ty)).map(within))
            }
            (Value::List(items), Type::Record(id)) => {
                let types = self.program().records[*id].fields.iter().map(|it| &it.ty);
                Value::list(items.iter().zip(types).map(within))
            }
            _ => value.clone(),
        }
    }

    /// A choice of a power, as its owner's form made it.
    pub(super) fn lent_choice(
        &mut self,
        this: PowerValue,
        position: usize,
    ) -> Flow<'a, Option<Value>> {
        let Some((known, world)) = self.lent_power(this)? else { return Ok(None) };
        let ty = &self.program().choices[self.program().powers[this.power].choices[position]].ty;
        Ok(Some(self.borrowed(&known.choices[position], ty, world, this.owner)))
    }

    /// A power as its owner's form knows it, and that form's prototype.
    pub(super) fn lent_power(
        &mut self,
        this: PowerValue,
    ) -> Flow<'a, Option<(&'a Known, &'a World)>> {
        let Some((_, template, _)) =
            self.world.holds(this.owner).then(|| self.form(this.owner)).flatten()
        else {
            return Ok(None);
        };
        let world = self.prototype(template)?;
        Ok(world.creature(world.specimen()).copy(this).map(|known| (known, world)))
    }

    fn apart(&self, world: World) -> Flow<'a, Inspector<'a>> {
        if self.nesting + PROTOTYPE_NESTING > MAX_NESTING {
            return Err(RunMistake::NestedTooDeep(RunLimit::Formulas(MAX_NESTING as usize)).into());
        }
        let mut inspector = self.engine.inspect(world);
        inspector.nesting = self.nesting + PROTOTYPE_NESTING;
        Ok(inspector)
    }

    pub(super) fn prototype(&mut self, template: TemplateId) -> Flow<'a, &'a World> {
        let made = &self.engine.prototypes[template.index()];
        if let Some(world) = made.get() {
            return Ok(world);
        }
        let mut machine = self.apart(setup::blank_world(self.engine))?.0;
        machine.spawn(template, &[], &[])?;
        Ok(made.get_or_init(|| machine.world))
    }

    /// `Wolf.might`, or `maximum(Wolf.hp)`.
    pub(super) fn of_template(
        &mut self,
        template: TemplateId,
        attribute: AttributeId,
        key: i64,
        maximum: bool,
    ) -> Flow<'a, Value> {
        let world = self.prototype(template)?;
        let (slot, mut machine) =
            (self.keyed(world.specimen(), attribute, key)?, self.apart(world.clone())?.0);
        let value =
            if maximum { machine.bounds(slot)?.1.into() } else { machine.modified(slot)? };
        self.charge(20 + machine.take_steps() as usize)?;
        Ok(value)
    }

    /// Those that start from a template, however indirectly.
    pub(super) fn templates(&mut self, root: TemplateId) -> Flow<'a, Value> {
        let program = self.program();
        let heirs = program
            .templates
            .iter()
            .filter(|(_, it)| program.forebears(it).any(|id| id == SheetId::Template(root)));
        self.charge(program.templates.len())?;
        self.list(heirs.map(|(id, _)| Value::Int(id.0.into())).collect())
    }

    /// A stat, resource or derived value before its modifiers.
    pub(super) fn unmodified(&mut self, slot: Slot) -> Flow<'a, Value> {
        match self.lent(slot)? {
            Some(value) => Ok(value),
            None if self.program().attributes[slot.attribute].is_stored() => {
                self.load(self.address(slot))
            }
            None => self.evaluate_for(self.formula(slot), slot),
        }
    }

    pub(super) fn modified(&mut self, slot: Slot) -> Flow<'a, Value> {
        let base = self.unmodified(slot)?;
        self.modify(slot, base, &[])
    }
}
