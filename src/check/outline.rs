//! The names that a checked program offers, for an editor to list.

use super::item::Owner;
use super::typed::{Expr, Parameter, Type};
use super::{Checked, Item, Reference};

impl Checked {
    /// Everything that has a top-level name, in no particular order.
    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        self.tables.items.iter().filter_map(|(_, meanings)| meanings.last()?.meaning)
    }

    /// The names that a declaration holds, those of its traits included.
    pub(crate) fn members(&self, item: Item) -> Vec<Reference> {
        let program = &*self.program;
        let listed = |parameters: &[Parameter], noun| {
            parameters
                .iter()
                .filter(|it| !it.heading.hidden)
                .map(|it| Reference::inner(&it.heading, noun, &it.ty))
                .collect()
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
            Item::Record(id) => listed(&program.records[id].fields, "field"),
            Item::Trait(id) => self.clause_names(Owner::Trait(id)),
            Item::Power(id) => self.clause_names(Owner::Power(id)),
            Item::Const(_)
            | Item::Attribute(_)
            | Item::Rule(_)
            | Item::Creature(_)
            | Item::Template(_) => Vec::new(),
        }
    }

    /// The whole number that an expression plainly is.
    pub(crate) fn constant(&self, expr: &Expr) -> Option<i64> {
        self.tables.constant(expr).filter(|_| expr.ty == Type::Int)
    }

    fn clause_names(&self, owner: Owner) -> Vec<Reference> {
        let members = self.tables.interface(owner).members.values().filter_map(|named| {
            let (heading, ty) = named.declaration(&self.program)?;
            Some(Reference::inner(heading, named.noun(), ty))
        });
        let mut members: Vec<_> = members.collect();
        members.sort_by_key(|it| it.span);
        members
    }
}
