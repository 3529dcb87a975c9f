//! What a card says, whatever it is shown in.

mod chances;
mod glossary;
mod hand;
mod lasting;
mod power;
mod prose;
#[cfg(feature = "cli")]
mod sheet;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::words::{Phrase, Reader, capitalised, title_of};
use crate::check::Item;
use crate::check::typed::*;
use crate::vm::{Engine, PowerValue, World};
pub(crate) use prose::Block;

/// A power's rules in words, or those of a condition, a trait or a character.
#[derive(Clone, Debug)]
pub struct Card {
    #[cfg(feature = "cli")]
    pub(crate) item: Item,
    pub(crate) title: String,
    /// The type line.
    pub(crate) kind: Phrase,
    pub(crate) lines: Vec<Line>,
    /// The doc comment.
    pub(crate) text: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub label: String,
    pub value: Phrase,
}

/// Makes the cards of one program.
pub(crate) struct Press<'a> {
    engine: &'a Engine,
    program: &'a Program,
    world: &'a World,
    /// Whether the system says which fields show.
    has_card_lines: bool,
    /// What a name in a doc comment can lead to.
    names: FxHashMap<&'a str, Item>,
}

impl Line {
    /// Whether it tells where the power comes from, which goes at the foot of the card.
    pub(crate) fn is_source(&self) -> bool {
        self.label == "Source"
    }

    pub(crate) fn new(label: &str, value: Phrase) -> Self {
        Self { label: capitalised(label), value: value.capitalised() }
    }

    /// One line for several clauses, unless there are none.
    pub(crate) fn of(label: &str, clauses: impl IntoIterator<Item = Phrase>) -> Option<Self> {
        let value = Phrase::joined(clauses.into_iter().filter(|it| !it.is_empty()), "; ");
        (!value.is_empty()).then(|| Self::new(label, value))
    }
}

impl<'a> Press<'a> {
    /// For the characters as they are declared.
    pub(crate) fn new(engine: &'a Engine) -> Self {
        let program = &*engine.program;
        let items = (program.powers.iter().map(|(id, _)| Item::Power(id)))
            .chain(program.conditions.iter().map(|(id, _)| Item::Condition(id)))
            .chain(program.traits.iter().map(|(id, _)| Item::Trait(id)))
            .chain(program.attributes.iter().map(|(id, _)| Item::Attribute(id)))
            .chain(program.events.iter().map(|(id, _)| Item::Event(id)))
            .chain(program.functions.iter().map(|(id, _)| Item::Function(id)));
        let names = items.map(|item| (&*program.heading(item).name, item)).collect();
        let mut clauses = program.powers.iter().flat_map(|(_, power)| &power.clauses);
        let has_card_lines =
            clauses.any(|it| matches!(it.kind, ClauseKind::Card { label: Some(_), .. }));
        Self { engine, program, world: &engine.start, has_card_lines, names }
    }

    /// For the characters as they are in play.
    pub(crate) fn in_world(self, world: &'a World) -> Self {
        Self { world, ..self }
    }

    /// What has this name, or else this name or title but for capitals.
    pub(crate) fn find(&self, name: &str) -> Option<Item> {
        let (lower, heading) = (name.to_lowercase(), |item: &Item| self.program.heading(*item));
        let is_called = |item: &Item| {
            [&*heading(item).name, heading(item).words()]
                .iter()
                .any(|it| it.to_lowercase() == lower)
        };
        let rank = |item: &Item| (!matches!(item, Item::Power(_)), heading(item).order);
        self.names
            .get(name)
            .copied()
            .or_else(|| self.names.values().copied().filter(is_called).min_by_key(rank))
    }

    /// The card of a power, a condition or a trait, or of a term that there is something to say about.
    pub(crate) fn card(&self, item: Item) -> Option<Card> {
        match item {
            Item::Power(id) => Some(self.power(PowerValue::unowned(id))),
            Item::Condition(id) => Some(self.condition(id)),
            Item::Trait(id) => Some(self.of_trait(id)),
            Item::Attribute(_) | Item::Function(_) | Item::Event(_) => self.term(item),
            _ => None,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn reader_of(&self, power: PowerId) -> Reader<'a> {
        self.reader().of_power(PowerValue::unowned(power), super::words::Figures::Named)
    }

    fn reader(&self) -> Reader<'a> {
        Reader::new(self.engine, self.world)
    }

    /// What a power or a condition declares inside itself.
    fn inner_names(&self, item: Item) -> Vec<&'a Heading> {
        let program = self.program;
        let declared = |clause: &Arc<Clause>| match clause.kind {
            ClauseKind::Input { var: id, .. } | ClauseKind::Let(id, _) => {
                Some(&program.use_vars[id].heading)
            }
            ClauseKind::Field(id, _) => Some(&program.fields[id].heading),
            ClauseKind::Choice(id) => Some(&program.choices[id].heading),
            _ => None,
        };
        match item {
            Item::Power(id) => program.powers[id].clauses.iter().filter_map(declared).collect(),
            Item::Condition(id) => {
                program.conditions[id].parameters.iter().map(|it| &it.heading).collect()
            }
            _ => Vec::new(),
        }
    }

    fn assemble(&self, item: Item, kind: Phrase, lines: Vec<Line>) -> Card {
        let heading = self.program.heading(item);
        let text = self.prose(heading.doc.as_deref().unwrap_or_default(), &self.inner_names(item));
        Card {
            #[cfg(feature = "cli")]
            item,
            title: capitalised(&title_of(self.program, item)),
            kind,
            lines,
            text,
        }
    }
}
