//! Reading and changing stats, resources and variables.

use smallvec::smallvec;

use super::lapses::{LAPSED, missed_lapsed};
use super::machine::Registers;
use super::{Address, Flow, Machine, Omitted, Shift, Task, Value, World, execute, setup};
use crate::check::Footprint;
use crate::check::typed::{
    Attribute, AttributeId, Comparison, ConstId, CreatureId, Domain, SheetId,
};
use crate::compile::{Arg, Cell, Code, Feature, Layout, SheetCode, Storage};
use crate::diagnostic::run::RunMistake;

/// One key of one attribute of one creature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub of: CreatureId,
    pub attribute: AttributeId,
    /// 0 if the attribute has no index.
    pub key: i64,
}

impl World {
    /// The stored value of a stat or a resource.
    #[inline]
    pub(crate) fn stored(&self, slot: Slot, layout: &Layout) -> &Value {
        let (creature, storage) = (self.creature(slot.of), layout.storage(slot.attribute));
        if storage.sparse {
            return creature
                .keyed
                .get(&(slot.attribute, slot.key))
                .unwrap_or(&creature.slots[storage.offset as usize]);
        }
        if storage.is_apart(slot.key) {
            return creature.keyed.get(&(slot.attribute, slot.key)).unwrap_or(&Value::Void);
        }
        &creature.slots[storage.offset as usize + (slot.key - storage.first_key) as usize]
    }

    #[inline]
    pub(crate) fn stored_mut(&mut self, slot: Slot, layout: &Layout) -> &mut Value {
        self.history.features.add(Feature::Assigned(slot.attribute));
        let (creature, storage) = (self.creature_mut(slot.of), layout.storage(slot.attribute));
        if storage.sparse {
            let default = || creature.slots[storage.offset as usize].clone();
            return creature.keyed.entry((slot.attribute, slot.key)).or_insert_with(default);
        }
        if storage.is_apart(slot.key) {
            return creature.keyed.entry((slot.attribute, slot.key)).or_default();
        }
        &mut creature.slots[storage.offset as usize + (slot.key - storage.first_key) as usize]
    }

    /// As `Layout::keys`, with the spawned creatures that are keys of an attribute with no one default.
    pub(crate) fn keys(
        &self,
        layout: &Layout,
        of: CreatureId,
        attribute: AttributeId,
    ) -> impl Iterator<Item = Slot> + use<> {
        let storage = layout.storage(attribute);
        let roster = if storage.by_creature && !storage.sparse { &self.roster[..] } else { &[] };
        let spawned: Vec<_> = roster
            .iter()
            .filter(|it| it.tag().is_some())
            .map(|it| Slot { of, attribute, key: it.0.into() })
            .collect();
        layout.keys(of, attribute).chain(spawned)
    }

    /// Stores a value as it stands, with no clamping.
    #[inline(always)]
    pub(crate) fn set(&mut self, slot: Slot, value: Value, layout: &Layout) {
        match value {
            Value::Int(whole) => self.set_int(slot, whole, layout),
            _ => self.set_other(slot, value, layout),
        }
    }

    #[inline(always)]
    pub(super) fn set_int(&mut self, slot: Slot, value: i64, layout: &Layout) {
        let Some(offset) = layout.storage(slot.attribute).dense(slot.key) else {
            return self.set_other(slot, Value::Int(value), layout);
        };
        if !matches!(self.creature(slot.of).slots[offset], Value::Int(old) if old == value) {
            self.history.features.add(Feature::Assigned(slot.attribute));
            self.creature_mut(slot.of).slots[offset].set_int(value);
        }
    }

    fn set_other(&mut self, slot: Slot, value: Value, layout: &Layout) {
        let storage = layout.storage(slot.attribute);
        if *self.stored(slot, layout) == value {
            return;
        }
        if storage.sparse && self.creature(slot.of).slots[storage.offset as usize] == value {
            self.creature_mut(slot.of).keyed.remove(&(slot.attribute, slot.key));
        } else {
            *self.stored_mut(slot, layout) = value;
        }
    }
}

impl Storage {
    /// Where a key stands among a creature's slots, unless it is kept apart.
    #[inline]
    pub(super) fn dense(&self, key: i64) -> Option<usize> {
        let is_dense = !self.sparse && !self.is_apart(key);
        is_dense.then(|| self.offset as usize + (key - self.first_key) as usize)
    }

    /// Whether a key is a spawned creature.
    #[inline]
    fn is_apart(&self, key: i64) -> bool {
        self.by_creature && key as u64 >= self.keys
    }
}

impl Layout {
    #[inline]
    pub(crate) fn has_key(&self, slot: Slot) -> bool {
        let storage = self.storage(slot.attribute);
        slot.key >= storage.first_key
            && (slot.key.abs_diff(storage.first_key) < storage.keys || storage.by_creature)
    }

    /// Every key of one of a creature's attributes.
    pub(crate) fn keys(
        &self,
        of: CreatureId,
        attribute: AttributeId,
    ) -> impl Iterator<Item = Slot> + use<> {
        let storage = self.storage(attribute);
        let first = storage.first_key;
        (0..storage.keys).map(move |offset| Slot {
            of,
            attribute,
            key: first.wrapping_add_unsigned(offset),
        })
    }
}

impl<'a> Machine<'a> {
    /// The slot that `[creature, index]` name.
    #[inline]
    pub(super) fn slot(&self, attribute: AttributeId, args: &[Arg]) -> Flow<'a, Slot> {
        self.keyed(self.creature(args[0])?, attribute, self.int(args[1]))
    }

    #[inline]
    pub(super) fn keyed(&self, of: CreatureId, attribute: AttributeId, key: i64) -> Flow<'a, Slot> {
        let slot = Slot { of, attribute, key };
        if self.layout().has_key(slot) {
            return Ok(slot);
        }
        Err(self.no_such_key(attribute, key).into())
    }

    #[cold]
    fn no_such_key(&self, attribute: AttributeId, key: i64) -> RunMistake {
        let Attribute { heading, index, .. } = &self.program().attributes[attribute];
        match *index {
            Some(Domain::Range(first, last)) => {
                RunMistake::NoSuchKey { name: heading.name.to_string(), key, first, last }
            }
            _ => RunMistake::NobodyThere,
        }
    }

    #[inline]
    pub(super) fn locate(&self, cell: Cell, args: &[Arg]) -> Flow<'a, Address> {
        match (cell, args[0]) {
            (Cell::Slot(attribute), _) => Ok(self.address(self.slot(attribute, args)?)),
            (Cell::Variable { .. }, Arg::Register(register)) => {
                Ok(Address::Register(self.stack.frame.base + register))
            }
            (Cell::Variable { .. }, Arg::Int(_)) => Err(RunMistake::Unchecked.into()),
        }
    }

    #[inline]
    pub(super) fn address(&self, slot: Slot) -> Address {
        Address::Slot(self.outer.len(), slot)
    }

    #[inline]
    pub(super) fn cell(&self, address: Address) -> Option<&Value> {
        let world = |depth| {
            if depth == self.outer.len() { Some(&self.world) } else { self.outer.get(depth) }
        };
        match address {
            Address::Slot(depth, slot) => {
                Some(world(depth).filter(|it| it.holds(slot.of))?.stored(slot, self.layout()))
            }
            Address::Clock(depth) => Some(&world(depth)?.now),
            Address::Register(register) => self.stack.registers.get(register as usize),
            Address::Timer(_) => None,
        }
    }

    /// Of a cell that exists.
    pub(super) fn cell_mut(&mut self, address: Address) -> &mut Value {
        let layout = self.layout();
        match address {
            Address::Slot(depth, slot) => {
                self.outer.get_mut(depth).unwrap_or(&mut self.world).stored_mut(slot, layout)
            }
            Address::Clock(depth) => &mut self.outer.get_mut(depth).unwrap_or(&mut self.world).now,
            Address::Register(register) => &mut self.stack.registers[register as usize],
            Address::Timer(_) => unreachable!("a timer has no cell"),
        }
    }

    #[inline]
    pub(super) fn load(&mut self, address: Address) -> Flow<'a, Value> {
        self.require_cell(address)?;
        match (self.cell(address), address) {
            (Some(stored), Address::Slot(_, slot))
                if let Some(overlay) = &self.world.history.overlay =>
            {
                Ok(overlay.read(slot, stored, self.layout())?)
            }
            (Some(&Value::Int(value)), _) => Ok(Value::Int(value)),
            (Some(&Value::Counter(LAPSED)), Address::Slot(_, slot)) => Err(missed_lapsed(slot)),
            (Some(&Value::Counter(counter)), _) => {
                Ok(Value::Int(self.counters.exactly(counter.into())?))
            }
            (Some(Value::Void | Value::Application(_)), Address::Slot(_, slot)) => {
                setup::initialise(self, slot)
            }
            (value, _) => Ok(value.cloned().unwrap_or_default()),
        }
    }

    #[inline]
    pub(super) fn test(
        &mut self,
        address: Address,
        comparison: Comparison,
        with: i64,
    ) -> Flow<'a, bool> {
        self.require_cell(address)?;
        let value = match self.cell(address) {
            Some(&Value::Int(value)) if self.world.tape().is_none() => value,
            Some(&Value::Counter(counter)) if counter != LAPSED => {
                return Ok(self.counters.compare(counter.into(), comparison, with)?);
            }
            _ => return Ok(self.load(address)?.holds(comparison, &with.into())),
        };
        Ok(execute::holds(comparison, value.cmp(&with)))
    }

    pub(super) fn constant(&mut self, id: ConstId) -> Flow<'a, Value> {
        self.evaluate(self.image.constant(id), |_| smallvec![Value::NOBODY])
    }

    /// A derived value's or a roll's formula, which a sheet may replace.
    pub(super) fn formula(&self, slot: Slot) -> &'a Code {
        let form = self.form_for(slot).map(SheetId::Template);
        let own = self
            .image
            .sheet(form.unwrap_or(self.world.creature(slot.of).sheet))
            .setting(slot.attribute, slot.key);
        own.unwrap_or_else(|| &self.image.attribute(slot.attribute).main)
    }

    pub(super) fn sheet_code(&self, of: CreatureId) -> &'a SheetCode {
        self.image.sheet(self.world.creature(of).sheet)
    }

    pub(super) fn evaluate_for(&mut self, code: &'a Code, slot: Slot) -> Flow<'a, Value> {
        self.evaluate(code, |this| this.slot_frame(slot))
    }

    /// The registers that an attribute's formula starts with.
    pub(super) fn slot_frame(&self, Slot { of, attribute, key }: Slot) -> Registers {
        let is_creature = self.layout().storage(attribute).by_creature;
        smallvec![of.into(), if is_creature { CreatureId(key as u32).into() } else { key.into() }]
    }

    /// The least and the most that a slot may hold.
    pub(super) fn bounds(&mut self, slot: Slot) -> Flow<'a, (i64, i64)> {
        if !self.layout().storage(slot.attribute).resource {
            return Ok((i64::MIN, i64::MAX));
        }
        let outer = std::mem::replace(&mut self.unshaped, true);
        let bounds = self.own_bounds(slot);
        self.unshaped = outer;
        bounds
    }

    fn own_bounds(&mut self, slot: Slot) -> Flow<'a, (i64, i64)> {
        let code = self.image.attribute(slot.attribute);
        let least =
            code.min.as_ref().map_or(Ok(Value::Int(0)), |min| self.evaluate_for(min, slot))?.int();
        Ok((least, self.evaluate_for(&code.main, slot)?.int().max(least)))
    }

    pub(super) fn store(&mut self, address: Address, value: Value) -> Flow<'a> {
        let Address::Slot(_, slot) = address else {
            *self.cell_mut(address) = value;
            return Ok(());
        };
        self.touch(address);
        let value = if value.is_int() { value.clamped(self.bounds(slot)?) } else { value };
        if self.omits(Omitted::Attribute(slot.attribute)) {
            self.moved(slot);
            let shift = if value.is_int() { Shift::to(value.int()) } else { Shift::NONE };
            return self.skip_shift(Omitted::Attribute(slot.attribute), 0, shift);
        }
        if let Some(profile) = &mut self.counters.profile {
            profile.stored.insert(Omitted::Attribute(slot.attribute));
        }
        self.write(slot, value);
        Ok(())
    }

    #[inline]
    fn require_cell(&mut self, address: Address) -> Flow<'a> {
        if self.counters.profile.is_some() {
            self.profile_read(address);
        }
        self.touch(address);
        address.part().map_or(Ok(()), |part| self.require(part))
    }

    /// Stores a value that is within bounds, and tells of it.
    fn write(&mut self, slot: Slot, value: Value) {
        if self.log.is_some() && *self.world.stored(slot, self.layout()) != value {
            self.world.written.figure(slot);
            self.narrate(|log| log.slot_changed(slot, &value));
        }
        match &mut self.world.history.overlay {
            Some(overlay) => overlay.write(slot, value),
            None => self.world.set(slot, value, self.layout()),
        }
        self.moved(slot);
    }

    fn moved(&mut self, slot: Slot) {
        if self.layout().storage(slot.attribute).moves_bounds {
            self.clamp_later(slot.of);
        }
    }

    pub(super) fn add(
        &mut self,
        cell: Cell,
        at: &[Arg],
        amount: Value,
        subtract: bool,
    ) -> Flow<'a> {
        let address = self.locate(cell, at)?;
        let (whole, bounds) = match (cell, address) {
            (_, Address::Slot(_, slot)) => {
                (self.layout().storage(slot.attribute).whole, self.bounds(slot)?)
            }
            (cell, _) => (cell == Cell::Variable { whole: true }, (i64::MIN, i64::MAX)),
        };
        let is_kept = || address.part().is_none_or(|part| !self.omits(part));
        if whole && matches!(amount, Value::Symbol(_)) && is_kept() {
            return self.shift_value(address, &amount, subtract, bounds);
        }
        if whole
            && let Some(amount) =
                if subtract { amount.int().checked_neg() } else { Some(amount.int()) }
        {
            return self.shift(address, amount, bounds);
        }
        let old = self.load(address)?;
        self.require_rolled(&old)?;
        let new = self.sum(&old, &amount, subtract, whole)?;
        self.store(address, new)
    }

    pub(super) fn bound(&mut self, address: Address, bound: i64, raise: bool) -> Flow<'a> {
        let (least, most) = match address {
            Address::Slot(_, slot) => self.bounds(slot)?,
            _ => (i64::MIN, i64::MAX),
        };
        let bound = bound.clamp(least, most);
        self.shift(address, 0, if raise { (bound, most) } else { (least, bound) })
    }

    /// Adds to an `int` and clamps it.
    pub(super) fn shift(
        &mut self,
        address: Address,
        amount: i64,
        (least, most): (i64, i64),
    ) -> Flow<'a> {
        self.touch(address);
        if let Some(part) = address.part().filter(|&part| self.omits(part)) {
            if let Address::Slot(_, slot) = address {
                self.moved(slot);
            }
            let stale = match self.cell(address) {
                // A spawned creature's key is blank until its default is first worked out.
                Some(Value::Void) => return self.require(part),
                // A later phase may omit a counter, which is never near an overflow.
                Some(Value::Counter(_)) => 0,
                cell => cell.map_or(0, Value::int),
            };
            return self.skip_shift(part, stale, Shift { add: amount, low: least, high: most });
        }
        if let Some(&Value::Counter(counter)) = self.cell(address)
            && self.counters.shift(counter.into(), amount, least, most)
        {
            if let Address::Slot(_, slot) = address {
                self.moved(slot);
            }
            return Ok(());
        }
        self.shift_value(address, &amount.into(), false, (least, most))
    }

    /// The same, reading the value.
    fn shift_value(
        &mut self,
        address: Address,
        amount: &Value,
        subtract: bool,
        bounds: (i64, i64),
    ) -> Flow<'a> {
        // Adding to a number is no read of it, as far as a profile goes.
        let old = match self.cell(address) {
            Some(&Value::Int(old)) if self.world.tape().is_none() => Value::Int(old),
            _ => self.load(address)?,
        };
        let is_added = !matches!(amount, Value::Int(0));
        let is_within = || {
            old.holds(Comparison::GreaterOrEqual, &bounds.0.into())
                && old.holds(Comparison::LessOrEqual, &bounds.1.into())
        };
        let value = match is_added || !is_within() {
            true => self.sum(&old, amount, subtract, true)?.clamped(bounds),
            false => old.clone(),
        };
        let is_folded = matches!(address, Address::Register(_)) && bounds != (i64::MIN, i64::MAX);
        if let (true, &Value::Int(old), &Value::Int(value)) = (is_added || is_folded, &old, &value)
        {
            self.counters.record(address, old, value);
        }
        match address {
            Address::Slot(_, slot) => self.write(slot, value),
            _ => *self.cell_mut(address) = value,
        }
        Ok(())
    }

    /// After something that a bound depends on has changed for a creature.
    pub(super) fn clamp_later(&mut self, of: CreatureId) {
        let task = Task::Clamp(Some(of).filter(|_| !self.layout().bounds.others));
        let repeats = self.tasks.len() > self.stack.frame.tasks as usize
            && matches!((self.tasks.last(), &task), (Some(Task::Clamp(had)), Task::Clamp(new)) if had == new);
        if !repeats {
            self.tasks.push(task);
        }
    }

    /// After a creature's conditions or powers have changed.
    pub(super) fn statuses_changed(&mut self, of: CreatureId) {
        if self.layout().bounds.statuses {
            self.clamp_later(of);
        }
    }

    /// After something of the whole world has changed, if any bound `reads` it.
    pub(super) fn world_changed(&mut self, reads: impl Fn(&Footprint) -> bool) {
        if reads(&self.layout().bounds) {
            self.tasks.push(Task::Clamp(None));
        }
    }

    /// Brings one creature's resources, or everyone's, within their bounds.
    pub(super) fn clamp(&mut self, of: Option<CreatureId>) -> Flow<'a> {
        let layout = self.layout();
        let (world, everyone) = (&self.world, of.is_none().then(|| self.world.present()));
        let creatures =
            of.filter(|&of| world.holds(of)).into_iter().chain(everyone.into_iter().flatten());
        // One resource's bound may depend on another's value.
        let passes =
            1 + layout.bounded.iter().filter(|&&id| layout.storage(id).moves_bounds).count();
        let tasks = self.tasks.len();
        let slots = creatures
            .flat_map(|of| layout.bounded.iter().flat_map(move |&id| world.keys(layout, of, id)));
        let slots: Vec<_> = slots.collect();
        let result = slots.iter().cycle().take(slots.len() * passes).try_for_each(|&slot| {
            let bounds = self.bounds(slot)?;
            self.charge(4)?;
            self.shift(self.address(slot), 0, bounds)
        });
        self.tasks.truncate(tasks);
        result
    }

    /// Fills every key of a resource.
    pub(super) fn refill(&mut self, of: CreatureId, resource: AttributeId) -> Flow<'a> {
        for slot in self.world.keys(self.layout(), of, resource) {
            self.store(self.address(slot), Value::Int(i64::MAX))?;
        }
        Ok(())
    }
}
