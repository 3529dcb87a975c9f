//! The names that a checked program offers, for an editor to list.

use super::facts::Owner;
use super::typed::*;
use super::{Checked, Item, Reference};

impl Reference {
    /// A declaration below the top level, as it refers to itself.
    pub(crate) fn inner(heading: &Heading, noun: &'static str, ty: &Type) -> Self {
        let (declaration, ty) = (heading.clone(), Some(ty.clone()));
        Self { span: heading.span, declaration, noun, ty, item: None }
    }
}

impl Program {
    /// A top-level declaration, as it refers to itself.
    pub(crate) fn reference(&self, item: Item) -> Reference {
        let ty = match item {
            Item::Const(id) => Some(self.consts[id].ty.clone()),
            Item::Attribute(id) => Some(self.attributes[id].ty.clone()),
            Item::Function(id) => Some(self.functions[id].returns.clone()),
            _ => None,
        };
        let (declaration, noun) = (self.heading(item).clone(), self.noun(item));
        Reference { span: declaration.span, declaration, noun, ty, item: Some(item) }
    }
}

impl Checked {
    /// Everything that has a top-level name, in no particular order.
    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        self.facts.items.values().filter_map(|meanings| meanings.last()?.meaning)
    }

    /// The names that a declaration holds, those of its traits included.
    pub(crate) fn members(&self, item: Item) -> Vec<Reference> {
        let program = &*self.program;
        let listed = |parameters: &[Parameter], noun| {
            parameters.iter().map(|it| Reference::inner(&it.heading, noun, &it.ty)).collect()
        };
        match item {
            Item::Enum(id) => {
                let variant = |heading| Reference::inner(heading, "variant", &Type::Enum(id));
                program.enums[id].variants.iter().map(variant).collect()
            }
            Item::Function(id) => listed(&program.functions[id].parameters, "parameter"),
            Item::Scenario(id) => listed(&program.scenarios[id].parameters, "parameter"),
            Item::Condition(id) => listed(&program.conditions[id].parameters, "parameter"),
            Item::Event(id) => listed(&program.events[id].fields, "field"),
            Item::Trait(id) => self.clause_names(Owner::Trait(id)),
            Item::Power(id) => self.clause_names(Owner::Power(id)),
            Item::Const(_) | Item::Attribute(_) | Item::Rule(_) | Item::Creature(_) => Vec::new(),
        }
    }

    /// The value of a constant that is plainly a whole number.
    pub(crate) fn plain_constant(&self, id: ConstId) -> Option<i64> {
        self.facts.constants.get(&id).copied().filter(|_| self.program.consts[id].ty == Type::Int)
    }

    fn clause_names(&self, owner: Owner) -> Vec<Reference> {
        let members = self.facts.shape(owner).members.values().filter_map(|named| {
            let (heading, ty) = named.declaration(&self.program)?;
            Some(Reference::inner(heading, named.noun(), ty))
        });
        let mut members: Vec<_> = members.collect();
        members.sort_by_key(|it| it.span);
        members
    }
}
