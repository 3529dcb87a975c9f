//! A character's sheet, or a template's stat block, as a card.

use crate::cards::{Block, Card, Figure, Line, Phrase, Press, Reader, phrase, title};
use crate::check::typed::{
    Attribute, AttributeId, AttributeKind, Context, CreatureId, Domain, Expr, ExprKind, Power,
    SheetId, TemplateId, Type,
};
use crate::check::{Footprint, Item};
use crate::vm::{Slot, Value};

/// The most rolls of one name that a stat block lists.
const MAX_ROLLS: usize = 8;
const ASSUMPTIONS: &str = "The figures on these cards are those of this sheet, before any play. A chance is exact, for \
    a use that is allowed, on one target. To land, a power must succeed and the target must not save.";

impl Press<'_> {
    pub(in crate::cards) fn sheet(&self, who: CreatureId) -> Card {
        let system = self.program.system.as_ref().map(|it| title(&it.heading) + " character");
        let reader = Reader::new(self, Some(Item::Creature(who)), &[]).of(who);
        let parent = self.engine.sheet(who).parent.filter(|it| matches!(it, SheetId::Template(_)));
        let parent = parent.iter().map(|&it| &self.program.sheet(it).heading);
        let mut more = Vec::from_iter(parent.flat_map(|it| reader.prose(it, it.doc.as_deref())));
        more.push(Block::Paragraph(ASSUMPTIONS.into()));
        self.values(Item::Creature(who), who, system.unwrap_or("Character".into()), more)
    }

    /// The sheet of a creature just spawned from a template, and then each power that it knows.
    pub(in crate::cards) fn stat_block(&self, id: TemplateId) -> Card {
        let (item, parent) = (Item::Template(id), self.program.templates[id].parent);
        let kind = parent.map_or("Template".into(), |it| title(&self.program.sheet(it).heading));
        let Ok((world, who)) = self.engine.fresh(SheetId::Template(id)) else {
            let why = vec![Block::Paragraph("It has no figures, since spawning it fails.".into())];
            return Reader::new(self, Some(item), &[]).assemble(item, kind.into(), vec![], why);
        };
        let mut press = self.clone().in_world(world);
        press.rehearses = false;
        let mut block = press.values(item, who, kind, Vec::new());
        let mut hand = press.hand(who, |id| !self.program.powers[id].action);
        let knows = &self.program.templates[id].knows;
        hand.sort_by_key(|card| knows.iter().position(|it| Item::Power(it.power) == card.item));
        for power in hand {
            let name = Phrase::linked(power.title, power.item).restyled(|it| it.strong = true);
            block.blocks.push(Block::Paragraph(name.remarking(power.kind.slanted())));
            // A mode is less than a power here, so it has no heading.
            block.blocks.extend(power.blocks.into_iter().map(|part| match part {
                Block::Heading(mode) => Block::Paragraph(mode.then(":").slanted()),
                part => part,
            }));
        }
        block
    }

    /// What the sheet sets, in order, and then the resources, rolls and derived values that come to something. A
    /// stat block has only those that follow from its own lines.
    fn values(&self, item: Item, who: CreatureId, kind: String, more: Vec<Block>) -> Card {
        let (program, reader) = (self.program, Reader::new(self, Some(item), &[]).of(who));
        let (is_brief, all) = (matches!(item, Item::Template(_)), &self.program.attributes);
        let (sheet, inspector) = (self.engine.sheet(who), self.engine.inspect(self.world.clone()));
        let lineage = Vec::from_iter(program.forebears(sheet).map(|it| program.sheet(it)));
        let settings = || lineage.iter().rev().chain([&sheet]).flat_map(|it| &it.settings);
        let place = |id| settings().position(|it| it.attribute == id);
        let is_unset = |id: &AttributeId| place(*id).is_none();
        // What follows from an enum that the sheet does not set is taken not to concern it.
        let is_unchosen = |id: &_| is_unset(id) && matches!(all[*id].ty, Type::Enum(_));
        let line = |(id, attribute): (AttributeId, &Attribute)| {
            let keys = Vec::from_iter(self.engine.layout.keys(who, id));
            let index = attribute.index_name().map_or("at ".into(), |it| phrase![it, " "]);
            let is_if_set = match &attribute.kind {
                AttributeKind::Stat { .. } => true,
                AttributeKind::Derived(body) | AttributeKind::Roll(body) => {
                    let read = Footprint::of_expr(self.program, &body.expr).attributes;
                    let is_roll = matches!(attribute.kind, AttributeKind::Roll(_));
                    let is_long = keys.len() > if is_roll { MAX_ROLLS } else { 1 };
                    is_brief && (is_long || read.iter().all(is_unset))
                        || read.iter().any(is_unchosen) && (is_brief || self.is_for_others(who, id))
                }
                _ => false,
            };
            let entries = keys.into_iter().filter_map(|slot| {
                let is_set = inspector.setting(slot).is_some();
                (is_set || !is_if_set && attribute.ty != Type::Bool).then_some(())?;
                let (words, is_blank) = reader.slot(slot)?;
                let key = attribute.index.map(|it| reader.value_words(&slot.key.into(), &it.ty()));
                // "Strength d20 + 5", but "2 (level 1)", where two numbers would run together.
                (is_set || !is_blank).then(|| match (attribute.index, key.unwrap_or_default()) {
                    (Some(Domain::Range(..)), key) => words.remarking(phrase![&index, key]),
                    (_, key) => Phrase::joined([key, words], " "),
                })
            });
            Line::of(title(&attribute.heading), entries)
        };
        let mut shown = Vec::from_iter(all.iter().filter(|it| !it.1.heading.hidden));
        shown.sort_by_key(|it| place(it.0).unwrap_or(usize::MAX));
        let lines = Vec::from_iter(shown.into_iter().filter_map(line));
        // Two rows of several entries that are all alike are printed as one: "Save or Check".
        let rows = lines.chunk_by(|a, b| a.value == b.value && a.value.to_string().contains(';'));
        let label = |all: &[Line]| Phrase::listed(all.iter().map(|it| it.label.clone()), "or");
        let rows = rows.map(|all| Line::new(label(all), all[0].value.clone()));
        reader.assemble(item, kind.into(), rows.collect(), more)
    }

    /// Whether some powers name it as their user's own, and the creature has none of them.
    fn is_for_others(&self, who: CreatureId, id: AttributeId) -> bool {
        let is_own = |it: &Expr| matches!(it.kind, ExprKind::Context(Context::SelfCreature));
        let is_it = |it: &Expr| matches!(&it.kind, ExprKind::Read(it) if it.attribute == id && is_own(&it.of));
        let names = |it: &Power| it.kinds().flat_map(|it| it.bodies()).any(|it| it.expr.any(is_it));
        let known = self.engine.inspect(self.world.clone()).all_powers(who).unwrap_or_default();
        let mut known = known.iter().map(|it| &self.program.powers[it.power]);
        self.program.declared_powers().any(|it| names(it.1)) && !known.any(names)
    }
}

impl Reader<'_> {
    /// A slot in words, and whether it holds nothing.
    fn slot(&self, slot: Slot) -> Option<(Phrase, bool)> {
        let Attribute { ty, kind, .. } = &self.program.attributes[slot.attribute];
        if let AttributeKind::Roll(_) = kind {
            return Some((self.roll(slot).map_or("varies".into(), |it| self.words(&it)), false));
        }
        let mut sheet = self.press.engine.inspect(self.press.world.clone());
        let value = sheet.value_of(slot).ok()?;
        let is_blank = match ty {
            Type::Creature => value == Value::NOBODY,
            Type::Enum(_) => false,
            _ => [Value::Int(0), Value::list([]), Value::text("")].contains(&value),
        };
        let words = self.value_words(&value, ty);
        let AttributeKind::Resource(resource) = kind else { return Some((words, is_blank)) };
        let (_, most) = sheet.bounds_of(slot).ok()?;
        if matches!(self.item, Some(Item::Template(_))) && (is_blank || value == Value::Int(most)) {
            // A maximum that is a stat has a line of its own.
            return Some((words, is_blank || self.press.reads_stat(&resource.max.expr, false)));
        }
        let is_idle = most == 0 || is_blank && resource.start.is_some();
        Some((phrase![words, " of ", self.words(&Figure::whole(most))], is_idle))
    }
}
