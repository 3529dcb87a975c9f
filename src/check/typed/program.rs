//! The declarations of a typed program, other than powers.

use compact_str::CompactString;

use super::{
    AttributeId, ChoiceId, ConditionId, ConstId, CreatureId, Description, EnumId, EventId, Expr,
    Field, FieldId, FunctionId, HandlerId, Modification, Power, PowerId, RecordId, RollField,
    ScenarioId, SheetId, SheetKind, Side, Table, TemplateId, TestId, Trait, TraitId, Type,
    UseVarId,
};
use crate::shared::Paged;
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub system: Option<System>,
    pub enums: Table<EnumId, Enum>,
    pub consts: Table<ConstId, Const>,
    pub functions: Table<FunctionId, Function>,
    pub attributes: Table<AttributeId, Attribute>,
    pub events: Table<EventId, Event>,
    pub records: Table<RecordId, Record>,
    pub conditions: Table<ConditionId, Condition>,
    pub handlers: Table<HandlerId, Rule>,
    pub traits: Table<TraitId, Trait>,
    pub powers: Table<PowerId, Power>,
    pub fields: Table<FieldId, Field>,
    pub choices: Table<ChoiceId, Parameter>,
    pub use_vars: Table<UseVarId, Local>,
    pub creatures: Table<CreatureId, Sheet>,
    pub templates: Table<TemplateId, Sheet>,
    pub scenarios: Table<ScenarioId, Scenario>,
    pub tests: Table<TestId, Test>,
    pub descriptions: Paged<std::sync::Arc<Description>>,
    pub(in crate::check) readers: crate::check::footprint::LazyIndex,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    pub name: CompactString,
    pub title: Option<String>,
    pub doc: Option<String>,
    /// Of the name.
    pub span: Span,
    /// Its place among all top-level declarations, in the order declared.
    pub order: u32,
    /// Whether it is bookkeeping, which logs, sheets and cards leave out.
    pub hidden: bool,
}

impl Heading {
    /// What a log or a card calls it.
    pub(crate) fn words(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }
}

/// Code with its own local names. Where it has parameters, they are its first locals.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub locals: Vec<Local>,
    pub expr: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub heading: Heading,
    pub ty: Type,
    pub mutable: bool,
}

impl Local {
    /// Whether it holds a figure of the latest `saves` or `checks`, and so starts at 0.
    pub(crate) fn is_figure(&self) -> bool {
        self.mutable && self.heading.name.contains('.')
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub heading: Heading,
    pub ty: Type,
    /// The parameters before this one are its first locals; a choice's default reads choices instead.
    pub default: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct System {
    pub heading: Heading,
    /// A constant duration that is not given in rounds.
    pub round: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Enum {
    pub heading: Heading,
    pub variants: Vec<Heading>,
}

/// Neither rolls, nor reads or changes anything in play.
#[derive(Clone, Debug)]
pub(crate) struct Const {
    pub heading: Heading,
    pub ty: Type,
    pub value: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub heading: Heading,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub body: Body,
}

/// A stat, derived value, roll or resource. If it is indexed, the index is the first local of each
/// of its bodies, named or not.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub heading: Heading,
    pub ty: Type,
    pub index: Option<Domain>,
    pub kind: AttributeKind,
}

#[derive(Clone, Debug)]
pub(crate) enum AttributeKind {
    /// The default has a `self` and may read the rest of the sheet, but does not roll.
    Stat {
        default: Body,
    },
    Derived(Body),
    Roll(Body),
    Resource(Box<Resource>),
}

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub max: Body,
    pub min: Option<Body>,
    pub start: Option<Body>,
    pub refill: Vec<EventId>,
}

/// What an attribute is indexed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Enum(EnumId),
    /// Both ends included.
    Range(i64, i64),
    Creature,
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub heading: Heading,
    pub fields: Vec<Parameter>,
}

/// Its defaults are constants, and it does not hold itself.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub heading: Heading,
    pub fields: Vec<Parameter>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Condition {
    pub heading: Heading,
    /// Its parts read these through `Context::Argument`.
    pub parameters: Vec<Parameter>,
    pub stacks: bool,
    /// The figure by which one application beats another. It reads only the parameters.
    pub highest: Option<Body>,
    /// Never circular.
    pub includes: Vec<Include>,
    pub parts: Parts,
}

#[derive(Clone, Debug)]
pub(crate) struct Include {
    pub condition: ConditionId,
    /// One for each parameter, `None` for its default. They read the including condition's
    /// arguments, with the bearer as `self`, and neither roll nor change anything.
    pub arguments: Vec<Option<Body>>,
}

/// What a condition, a `passive` or a `maintain` does while it is in force.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    /// Not in a `maintain`.
    pub modifiers: Vec<Modifier>,
    pub handlers: Vec<Handler>,
    pub every: Vec<Every>,
    /// Not in a `maintain`. Each choice of a granted power has a default.
    pub grants: Vec<PowerId>,
    /// Not in a `maintain`.
    pub prevents: Vec<Prevention>,
    /// Only in a condition.
    pub becomes: Option<Becomes>,
    pub end: Vec<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Prevention {
    /// Each is a `Type::Trait` or a `Type::Power`.
    pub powers: Vec<Type>,
    pub when: Option<Body>,
    pub why: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Becomes {
    pub form: Form,
    pub except: Vec<AttributeId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Named(TemplateId),
    Argument(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Modifier {
    pub attribute: AttributeId,
    /// `None` on an indexed attribute modifies every index.
    pub index: Option<Body>,
    pub operator: Modification,
    pub amount: Body,
    pub label: Option<(EnumId, u32)>,
    pub when: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Handler {
    pub cue: Cue,
    pub body: Body,
}

/// What a handler or a trigger answers.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub event: EventId,
    pub any: bool,
    /// It opens with an `IsRoll`, if a roll is named.
    pub when: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Every {
    /// Neither rolls nor changes anything.
    pub span: Body,
    pub body: Body,
}

/// A top-level handler. A bare `on` has an empty name.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub heading: Heading,
    pub handler: Handler,
    /// The rule, of the same event, that it runs just before or after. Never circular.
    pub anchor: Option<(Side, HandlerId)>,
}

/// A character, an object or a template, with all that it takes from its parent folded in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub heading: Heading,
    pub kind: SheetKind,
    pub parent: Option<SheetId>,
    /// The parent's first, without its resources; the last one that fits wins.
    pub settings: Vec<Setting>,
    /// The parent's first. Listing a power again replaces it, unless it is `repeatable`.
    pub knows: Vec<Learned>,
    pub readies: Vec<Readied>,
    /// A line of it has a mistake, so what it lacks proves nothing.
    pub unsound: bool,
}

/// A stat's or resource's value, or a roll's own formula. It has the character as `self`, and only
/// a roll's may roll. Of an indexed attribute, the index is its first local.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub attribute: AttributeId,
    /// A variant's position, a number or a creature's id. `None` sets every index.
    pub index: Option<i64>,
    pub value: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Learned {
    pub power: PowerId,
    /// Within the power's limit.
    pub training: u32,
    /// One for each of `Power::choices`, `None` for its default. No dice.
    pub choices: Vec<Option<Body>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Readied {
    /// A `Verb::Ready` command by `self`. No dice.
    pub command: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    pub heading: Heading,
    pub parameters: Vec<Parameter>,
    /// Each is made on every path through the body.
    pub reports: Vec<Local>,
    pub body: Body,
    pub benchmark: Option<Benchmark>,
}

/// How `pow balance` runs a scenario, whose first parameter is a trait and whose first report is a
/// number or a truth. These formulas neither roll nor change anything.
#[derive(Clone, Debug)]
pub(crate) struct Benchmark {
    /// For each parameter, any list of values to run at. The parameters before it are its first locals.
    pub values: Vec<Option<Body>>,
    /// What peers have in common. This and `fits` have all the parameters as their first locals.
    pub group: Option<Body>,
    pub fits: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub heading: Heading,
    pub body: Body,
}

/// Statements checked against a program: a `-e` script or a line at the REPL.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    /// A `Block`, whose type is that of its last value. The variables that it was given are its
    /// first locals.
    pub body: Body,
    /// How many variables it was given.
    pub given: usize,
}

impl Attribute {
    /// What a resource calls its index. A name of one letter would tell a reader nothing.
    pub(crate) fn index_name(&self) -> Option<&str> {
        let AttributeKind::Resource(resource) = &self.kind else { return None };
        resource
            .max
            .locals
            .first()
            .filter(|it| it.heading.name.len() > 1)
            .map(|it| it.heading.words())
    }

    /// Whether play can write it, as against working it out.
    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.kind, AttributeKind::Stat { .. } | AttributeKind::Resource(_))
    }
}

impl Sheet {
    pub(crate) fn is_object(&self) -> bool {
        self.kind == SheetKind::Object
    }
}

impl Program {
    pub(crate) fn sheet(&self, id: SheetId) -> &Sheet {
        match id {
            SheetId::Creature(id) => &self.creatures[id],
            SheetId::Template(id) => &self.templates[id],
        }
    }

    pub(crate) fn sheets(&self) -> impl Iterator<Item = (SheetId, &Sheet)> {
        let templates = self.templates.iter().map(|(id, it)| (SheetId::Template(id), it));
        self.creatures.iter().map(|(id, it)| (SheetId::Creature(id), it)).chain(templates)
    }

    /// Where `other` has the field of `event` that is at `field`, going by its name and type.
    pub(crate) fn same_field(&self, event: EventId, field: u32, other: EventId) -> Option<usize> {
        let [fields, others] = [event, other].map(|id| &self.events[id].fields);
        match fields.get(field as usize) {
            _ if event == other
                || (event.is_roll() && other.is_roll() && field < RollField::IsSave as u32) =>
            {
                Some(field as usize)
            }
            Some(wanted) => others
                .iter()
                .position(|it| (&it.heading.name, &it.ty) == (&wanted.heading.name, &wanted.ty)),
            None => Some(others.len()),
        }
    }

    /// A sheet's parent, and its parent, and so on.
    pub(crate) fn forebears(&self, sheet: &Sheet) -> impl Iterator<Item = SheetId> + use<'_> {
        std::iter::successors(sheet.parent, |&id| self.sheet(id).parent)
    }
}
