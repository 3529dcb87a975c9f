//! Stats, resources, derived values and rolls that no sheet has settled.

use super::{Figure, Reader, Shape, Sum};
use crate::cards::{Phrase, phrase};
use crate::check::Item;
use crate::check::typed::{Attribute, AttributeId, AttributeKind, Domain, Modification, Type};
use crate::vm::{Slot, Value};

impl<'a> Reader<'a> {
    /// `parts` are whose it is, and any index.
    pub(super) fn attribute(&self, id: AttributeId, parts: &[Figure]) -> Option<Figure> {
        let Attribute { heading, ty, kind, .. } = &self.program.attributes[id];
        let (who, index) = (parts.first()?, parts.get(1));
        let is_fixed = self.press.is_fixed(id);
        let spelt = match (kind, self.character, index.map_or(Some(0), Figure::int)) {
            // A `before` may have put a modifier on it.
            _ if !is_fixed && self.rehearsal.is_some_and(|it| it.before.provokes) => None,
            (AttributeKind::Roll(_), Some(of), Some(key)) if *who == Figure::You => {
                self.roll(Slot { of, attribute: id, key })
            }
            (AttributeKind::Derived(body), ..) if is_fixed && heading.title.is_none() => {
                let spelt = self.open(body, who.clone(), parts[1..].to_vec());
                spelt.filter(|it| self.can_replace(it, heading.doc.is_none()))
            }
            _ => None,
        };
        let name = self.indexed(id, index);
        let rolled = *ty == Type::Dice || matches!(kind, AttributeKind::Roll(_));
        let shape = if rolled { Shape::Simple } else { Shape::Variable };
        spelt.or_else(|| match ty {
            _ if heading.hidden => None,
            Type::Bool => index.is_none().then(|| self.flag(who, &name)),
            _ => Some(Sum::term(self.possessive(who).then(name), shape, true, rolled).into()),
        })
    }

    /// "your ", "the target’s ".
    pub(super) fn possessive(&self, who: &Figure) -> Phrase {
        if *who == Figure::You { "your ".into() } else { self.operand(who).then("’s ") }
    }

    /// "Stealth skill", "slots (3)", "score for approach".
    pub(crate) fn indexed(&self, id: AttributeId, index: Option<&Figure>) -> Phrase {
        let name = self.press.entry(Item::Attribute(id));
        match (index, self.program.attributes[id].index) {
            (None, _) => name,
            (Some(index), Some(Domain::Range(..))) => name.remarking(self.words(index)),
            (Some(index @ Figure::Known(..)), _) => phrase![self.words(index), " ", name],
            (Some(index), _) => phrase![name, " for ", self.operand(index)],
        }
    }

    /// A character's own formula for a roll, with its modifiers, if they only add numbers.
    pub(crate) fn roll(&self, slot: Slot) -> Option<Figure> {
        let (engine, attribute) = (self.press.engine, &self.program.attributes[slot.attribute]);
        let AttributeKind::Roll(usual) = &attribute.kind else { return None };
        let mut sheet = engine.inspect(self.press.world.clone());
        let own = sheet.setting(slot).map_or(usual, |it| &it.value);
        let index = attribute.index.iter().map(|it| Figure::Known(slot.key.into(), it.ty()));
        let own = engine.layout.has_key(slot).then(|| self.read_with(own, index.collect()))?;
        let mut sum = self.sum(&own);
        for it in sheet.modifiers_of(slot).ok()? {
            let (Value::Int(by), Modification::Add) = (it.amount, it.operator) else { return None };
            sum = sum.plus(self.sum(&Figure::whole(if it.counts { by } else { 0 })), false);
        }
        Some(sum.into())
    }
}
