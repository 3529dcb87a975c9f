//! What a top-level name stands for.

use super::typed::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Enum(EnumId),
    Const(ConstId),
    Function(FunctionId),
    Attribute(AttributeId),
    Event(EventId),
    Condition(ConditionId),
    Rule(HandlerId),
    Trait(TraitId),
    Power(PowerId),
    Creature(CreatureId),
    Scenario(ScenarioId),
}

impl Program {
    pub(crate) fn heading(&self, item: Item) -> &Heading {
        match item {
            Item::Enum(id) => &self.enums[id].heading,
            Item::Const(id) => &self.consts[id].heading,
            Item::Function(id) => &self.functions[id].heading,
            Item::Attribute(id) => &self.attributes[id].heading,
            Item::Event(id) => &self.events[id].heading,
            Item::Condition(id) => &self.conditions[id].heading,
            Item::Rule(id) => &self.handlers[id].heading,
            Item::Trait(id) => &self.traits[id].heading,
            Item::Power(id) => &self.powers[id].heading,
            Item::Creature(id) => &self.creatures[id].heading,
            Item::Scenario(id) => &self.scenarios[id].heading,
        }
    }

    /// What sort of thing it is, as a message says it: "stat", "derived value".
    pub(crate) fn noun(&self, item: Item) -> &'static str {
        match item {
            Item::Enum(_) => "enum",
            Item::Const(_) => "constant",
            Item::Function(_) => "function",
            Item::Attribute(id) => match self.attributes[id].kind {
                AttributeKind::Stat { .. } => "stat",
                AttributeKind::Derived(_) => "derived value",
                AttributeKind::Roll(_) => "roll",
                AttributeKind::Resource(_) => "resource",
            },
            Item::Event(_) => "event",
            Item::Condition(_) => "condition",
            Item::Rule(_) => "rule",
            Item::Trait(_) => "trait",
            Item::Power(_) => "power",
            Item::Creature(id) if self.creatures[id].object => "object",
            Item::Creature(_) => "character",
            Item::Scenario(_) => "scenario",
        }
    }

    /// A character to use in an example.
    pub(crate) fn someone(&self) -> Option<&str> {
        let (_, sheet) = self.creatures.iter().rev().find(|(_, sheet)| !sheet.object)?;
        Some(&sheet.heading.name)
    }

    /// The fields of an event or the reports of a scenario, in the order that its value holds them.
    pub(crate) fn parts_of(&self, ty: &Type) -> Vec<(&Heading, &Type)> {
        match *ty {
            Type::Event(id) => {
                self.events[id].fields.iter().map(|it| (&it.heading, &it.ty)).collect()
            }
            Type::Reports(id) => {
                self.scenarios[id].reports.iter().map(|it| (&it.heading, &it.ty)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A type as an author writes it.
    pub(crate) fn show_type(&self, ty: &Type) -> String {
        let name = |item| self.heading(item).name.to_string();
        match ty {
            Type::Int => "int".into(),
            Type::Number => "number".into(),
            Type::Bool => "bool".into(),
            Type::Text => "text".into(),
            Type::Duration => "duration".into(),
            Type::Creature => "creature".into(),
            Type::Enum(id) => name(Item::Enum(*id)),
            Type::Trait(id) => name(Item::Trait(*id)),
            Type::Power(id) => name(Item::Power(*id)),
            Type::List(item) if **item == Type::Any => "[]".into(),
            Type::List(item) => format!("[{}]", self.show_type(item)),
            Type::Event(id) => name(Item::Event(*id)),
            Type::Reports(id) => name(Item::Scenario(*id)),
            Type::Nothing => "nothing".into(),
            Type::Any => "anything".into(),
        }
    }
}
