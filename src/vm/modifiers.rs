//! The modifiers in force on a value, and how they combine.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::number;

use super::{Applied, Flow, Machine, Slot, Value};
use crate::check::typed::{Arithmetic, Builtin, CreatureId, EnumId, Modification};
use crate::compile::{Feature, Instruction, ModifierCode, StatusId};

/// A modifier whose `if` holds, and where its application stands in the world.
#[derive(Clone, Copy)]
struct InForce<'a> {
    at: usize,
    position: u32,
    modifier: &'a ModifierCode,
}

/// What one modifier does to a value.
#[derive(Clone, Debug)]
pub(crate) struct Contribution {
    pub status: StatusId,
    /// Its place among the status's modifiers.
    pub position: u32,
    pub source: CreatureId,
    /// `Void` if it has dice that were not rolled.
    pub amount: Value,
    /// To subtract a number is to add a negative one.
    pub operator: Modification,
    /// Whether it counts, or something else beats it.
    pub counts: bool,
    group: StackingGroup,
}

/// Of one group, only the largest bonus and the worst penalty count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum StackingGroup {
    Label(EnumId, u32),
    /// One modifier, by its address, from several sources.
    Modifier(usize),
    /// All the bases, all the floors or all the caps.
    Extreme,
    Alone,
}

type Contributions = SmallVec<[Contribution; 2]>;

impl<'a> Machine<'a> {
    fn modifiers_on(&mut self, slot: Slot) -> Flow<'a, SmallVec<[InForce<'a>; 4]>> {
        let (mut found, listed) =
            (SmallVec::new(), &self.layout().storage(slot.attribute).modifiers);
        let borne = self.world.bearing(slot.of, Feature::Modifies(slot.attribute));
        self.charge(borne.len())?;
        for at in borne {
            let status = self.world.conditions[at].status;
            let first = listed.partition_point(|&(listed, _)| listed < status);
            for &(_, position) in
                listed[first..].iter().take_while(|&&(listed, _)| listed == status)
            {
                let modifier = &self.image.status(status).modifiers[position as usize];
                if self.is_in_force(at)? && self.applies(modifier, at, slot.key)? {
                    found.push(InForce { at, position, modifier });
                }
            }
        }
        Ok(found)
    }

    fn applies(&mut self, modifier: &'a ModifierCode, at: usize, key: i64) -> Flow<'a, bool> {
        if let Some(index) = &modifier.index
            && self.evaluate_at(index, at)?.int() != key
        {
            return Ok(false);
        }
        modifier.when.as_ref().map_or(Ok(true), |when| Ok(self.evaluate_at(when, at)?.is_true()))
    }

    /// Makes the roll that the latest `=` modifier gives, or jumps.
    pub(super) fn replacement(&mut self, slot: Slot, instruction: &Instruction) -> Flow<'a> {
        let all = self.modifiers_on(slot)?;
        let Some(latest) = all.iter().rfind(|it| it.modifier.operator == Modification::Set) else {
            self.jump_if(true, instruction);
            return Ok(());
        };
        self.narrate(|log| log.replaced(slot, log.world.conditions[latest.at].status));
        self.roll_modifier(latest, instruction)
    }

    /// Rolls the first modifier with dice that has not been, or jumps.
    pub(super) fn next_modifier(&mut self, slot: Slot, instruction: &Instruction) -> Flow<'a> {
        let rolled = self.get(instruction.args[2]).items().len();
        let all = self.modifiers_on(slot)?;
        let Some(next) = all.iter().filter(|it| it.modifier.rolls).nth(rolled) else {
            self.jump_if(true, instruction);
            return Ok(());
        };
        self.roll_modifier(next, instruction)
    }

    fn roll_modifier(&mut self, it: &InForce<'a>, instruction: &Instruction) -> Flow<'a> {
        let amount = &it.modifier.amount;
        self.call(amount, instruction.out, self.frame_for(amount, &self.world.conditions[it.at]))
    }

    /// `rolled` lists the amounts of the modifiers that have dice.
    pub(super) fn contributions(
        &mut self,
        slot: Slot,
        rolled: &[Value],
    ) -> Flow<'a, Contributions> {
        let (whole, mut rolled) = (self.layout().storage(slot.attribute).whole, rolled.iter());
        let mut all = Contributions::new();
        for InForce { at, position, modifier } in self.modifiers_on(slot)? {
            let mut amount = match modifier.rolls {
                true => rolled.next().cloned().unwrap_or_default(),
                false => self.evaluate_at(&modifier.amount, at)?,
            };
            let mut operator = modifier.operator;
            if operator == Modification::Subtract && !matches!(amount, Value::Void | Value::List(_))
            {
                (operator, amount) =
                    (Modification::Add, self.sum(&Value::Int(0), &amount, true, whole)?);
            }
            let Applied { status, source, .. } = self.world.conditions[at];
            let group = match modifier.label {
                _ if matches!(
                    operator,
                    Modification::Base | Modification::AtLeast | Modification::AtMost
                ) =>
                {
                    StackingGroup::Extreme
                }
                Some((of, variant)) => StackingGroup::Label(of, variant),
                None if self.layout().status(status).stacks => StackingGroup::Alone,
                None => StackingGroup::Modifier(std::ptr::from_ref(modifier).addr()),
            };

            all.push(Contribution {
                status,
                position,
                source,
                amount,
                operator,
                counts: true,
                group,
            });
        }
        decide(&mut all);
        all.sort_by_key(|it| it.operator);
        Ok(all)
    }

    pub(super) fn modify(&mut self, slot: Slot, base: Value, rolled: &[Value]) -> Flow<'a, Value> {
        let (whole, all) =
            (self.layout().storage(slot.attribute).whole, self.contributions(slot, rolled)?);
        if !self.is_nested() {
            self.narrate(|log| log.modifiers(slot, &all));
        }
        let (mut value, mut all) = (base, all.iter().filter(|it| it.counts).peekable());
        while let Some(Contribution { operator, amount, .. }) = all.next() {
            value = match operator {
                Modification::Add | Modification::Subtract => {
                    self.sum(&value, amount, *operator == Modification::Subtract, whole)?
                }
                Modification::Multiply => {
                    let product = self.exact(Arithmetic::Multiply, &value, amount)?;
                    // Rounding once, after the last factor, makes their order not matter.
                    let is_last =
                        all.peek().is_none_or(|next| next.operator != Modification::Multiply);
                    if whole && is_last {
                        number::rounded(Builtin::Floor, &product)?.into()
                    } else {
                        product
                    }
                }
                Modification::AtLeast if value.compare(amount).is_ge() => value,
                Modification::AtMost if value.compare(amount).is_le() => value,
                Modification::Base
                | Modification::AtLeast
                | Modification::AtMost
                | Modification::Set => amount.clone(),
            };
        }
        Ok(value)
    }
}

impl Contribution {
    /// Which way it moves a value, if it has a size; of lists and dice, only equal ones are rivals.
    fn direction(&self) -> Option<Ordering> {
        Some(match (self.operator, &self.amount) {
            (_, Value::List(_) | Value::Dice(_)) => return None,
            (Modification::Base | Modification::AtLeast, _) => Ordering::Greater,
            (Modification::AtMost, _) => Ordering::Less,
            (operator, amount) => {
                amount.compare(&Value::Int((operator == Modification::Multiply).into()))
            }
        })
    }

    fn rivals(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.group, it.operator, it.direction());
        key(self) == key(other)
            && (self.direction().is_some() || self.amount.compare(&other.amount).is_eq())
    }
}

/// Marks those that something else beats.
fn decide(all: &mut [Contribution]) {
    if let Some(latest) = all.iter().rposition(|it| it.operator == Modification::Set) {
        return all.iter_mut().enumerate().for_each(|(at, it)| it.counts = at == latest);
    }
    // The best so far among each set of rivals.
    let mut best: SmallVec<[usize; 4]> = SmallVec::new();
    for at in 0..all.len() {
        if all[at].group == StackingGroup::Alone || all[at].amount == Value::Void {
            continue;
        }
        match best.iter_mut().find(|had| all[**had].rivals(&all[at])) {
            Some(had) if Some(all[at].amount.compare(&all[*had].amount)) == all[at].direction() => {
                all[std::mem::replace(had, at)].counts = false
            }
            Some(_) => all[at].counts = false,
            None => best.push(at),
        }
    }
}
