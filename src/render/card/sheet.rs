//! One character's sheet, and their own cards.

use super::chances::Chances;
use super::{Card, Line, Press};
use crate::check::Item;
use crate::check::typed::*;
use crate::render::words::{Formula, Phrase, phrase, title};
use crate::vm::{Machine, PowerValue, Slot, Value};

impl Press<'_> {
    fn machine(&self) -> Machine<'_> {
        Machine::idle(self.engine, self.world.clone())
    }

    /// Every copy of each wanted power that a character has, with their numbers and their chances.
    pub(crate) fn hand(&self, who: CreatureId, is_wanted: impl Fn(PowerId) -> bool) -> Vec<Card> {
        let mut powers = self.machine().all_powers(who).unwrap_or_default();
        powers.retain(|it| is_wanted(it.power));
        let chances = Chances::new(self.engine, self.world, &powers);
        let card = |&this: &PowerValue| {
            let mut card = self.power(this);
            chances.add_to(&mut card.lines, this);
            card
        };
        powers.iter().map(card).collect()
    }

    /// What the sheet sets, every resource and roll, and the derived values that come to something.
    pub(crate) fn sheet(&self, who: CreatureId) -> Card {
        let (sheet, mut machine) = (&self.program.creatures[who], self.machine());
        let line = |(id, attribute): (AttributeId, &Attribute)| {
            let is_set = |key| {
                sheet
                    .settings
                    .iter()
                    .any(|it| it.attribute == id && it.index.is_none_or(|it| it == key))
            };
            let entries = self.engine.layout.keys(who, id).filter_map(|slot| {
                let (words, is_blank) = self.figure(&mut machine, slot)?;
                let is_stat = matches!(attribute.kind, AttributeKind::Stat { .. });
                (is_set(slot.key) || !(is_stat || is_blank)).then(|| match attribute.index {
                    Some(domain) => phrase![
                        self.reader().known(Value::Int(slot.key), &domain.ty()).words(),
                        ": ",
                        words
                    ],
                    None => words,
                })
            });
            Line::of(&title(&attribute.heading), entries)
        };
        let lines = self.program.attributes.iter().filter_map(line).collect();
        let system = self.program.system.as_ref().map(|it| title(&it.heading) + " character");
        self.assemble(Item::Creature(who), system.unwrap_or("Character".into()).into(), lines)
    }

    /// A roll's formula with the modifiers that count.
    fn roll(&self, machine: &mut Machine, slot: Slot) -> Option<Formula> {
        let mut reader = self.reader().of_character(slot.of);
        let mut terms = vec![(false, reader.roll(slot)?)];
        for it in machine.modifiers_of(slot).ok()? {
            let origin = self.engine.layout.status(it.status).origin;
            let modifier = &origin.parts(self.program).1.modifiers[it.position as usize];
            let term = match it.amount {
                Value::Void => {
                    (modifier.operator == Assign::Subtract, reader.read(&modifier.amount))
                }
                amount if it.counts => (false, reader.known(amount, &Type::Int)),
                _ => continue,
            };
            match (it.replaces, it.counts) {
                (true, true) => return Some(term.1),
                (true, false) => {}
                (false, _) => terms.push(term),
            }
        }
        Some(Formula::sum(terms))
    }

    /// A slot in words, and whether it holds nothing.
    fn figure(&self, machine: &mut Machine, slot: Slot) -> Option<(Phrase, bool)> {
        let Attribute { ty, kind, .. } = &self.program.attributes[slot.attribute];
        if let AttributeKind::Roll(_) = kind {
            return Some((self.roll(machine, slot)?.words(), false));
        }
        let value = machine.value_of(slot).ok()?;
        let is_blank = match ty {
            Type::Creature => value == Value::NOBODY,
            Type::Enum(_) => false,
            _ => value == Value::Int(0) || value == Value::list([]) || value == Value::text(""),
        };
        let words = self.reader().known(value, ty).words();
        let AttributeKind::Resource(_) = kind else { return Some((words, is_blank)) };
        let (_, most) = machine.bounds_of(slot).ok()?;
        Some((phrase![words, " of ", Formula::whole(most).words()], most == 0))
    }
}
