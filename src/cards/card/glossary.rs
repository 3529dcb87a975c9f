//! The cards of what powers refer to: conditions, traits and a system's terms.

use super::lasting::effects;
use super::{Card, Line, Press};
use crate::cards::words::{Phrase, phrase};
use crate::check::Item;
use crate::check::typed::*;

impl Press<'_> {
    pub(super) fn condition(&self, id: ConditionId) -> Card {
        let (condition, mut reader) = (&self.program.conditions[id], self.reader());
        reader.parameters = &condition.parameters;
        let included =
            condition.includes.iter().map(|it| reader.entry(Item::Condition(it.condition)));
        let included = Line::of("Includes", [Phrase::listed(included, "and")]);
        let lines =
            included.into_iter().chain(Line::of("Effect", effects(&mut reader, &condition.parts)));
        let kind = if condition.stacks { "Condition that stacks" } else { "Condition" };
        self.assemble(Item::Condition(id), kind.into(), lines.collect())
    }

    pub(super) fn of_trait(&self, id: TraitId) -> Card {
        let reader = self.reader();
        let parents = self.program.traits[id].traits.iter().filter(|&&it| it != id);
        let parents = Phrase::listed(parents.map(|&it| reader.entry(Item::Trait(it))), "and");
        self.assemble(
            Item::Trait(id),
            "Trait".into(),
            Line::of("Includes", [parents]).into_iter().collect(),
        )
    }

    /// A stat, a resource, a function or an event that has a doc comment or a formula.
    pub(super) fn term(&self, item: Item) -> Option<Card> {
        let (heading, mut reader) = (self.program.heading(item), self.reader());
        let lines = match item {
            Item::Attribute(id) => match &self.program.attributes[id].kind {
                AttributeKind::Stat { .. } => [None, None],
                AttributeKind::Derived(body) => [Line::of("Value", reader.spell_out(body)), None],
                AttributeKind::Roll(body) => [Line::of("Roll", reader.spell_out(body)), None],
                AttributeKind::Resource(resource) => {
                    let events = resource.refill.iter().map(|&it| reader.entry(Item::Event(it)));
                    let refill = Line::of("Refills on", [Phrase::listed(events, "or")]);
                    [Line::of("Maximum", reader.spell_out(&resource.max)), refill]
                }
            },
            _ => [None, None],
        };
        let lines: Vec<_> = lines.into_iter().flatten().collect();
        let is_built_in = heading.span.start == heading.span.end;
        let kind = if let Item::Function(_) = item { "rule" } else { self.program.noun(item) };
        (!is_built_in && (heading.doc.is_some() || !lines.is_empty()))
            .then(|| self.assemble(item, phrase![kind].capitalised(), lines))
    }
}
