//! The kinds of name that can be offered, each gathered into one list with the likeliest first.

use super::Completion;
use super::place::Holds;
use super::scope::{Operand, Scope};
use crate::assist::glossary::{self, Entry, Topic};
use crate::check::typed::*;
use crate::check::{Item, Reference};

/// What can be read from a creature, as `Program::noun` calls it.
const ATTRIBUTES: &[&str] = &["stat", "derived value", "roll", "resource"];

pub(super) struct Offers<'a> {
    pub scope: &'a Scope<'a>,
    pub list: Vec<Completion>,
}

impl Offers<'_> {
    pub(super) fn topic(&mut self, topic: Topic) {
        self.list.extend(glossary::about(topic).map(Completion::from));
    }

    pub(super) fn words(&mut self, topic: Topic, words: &[&str]) {
        let entries = words.iter().filter_map(|word| glossary::find(word, &[topic]));
        self.list.extend(entries.map(Completion::from));
    }

    pub(super) fn connectives(&mut self, words: &[&str]) {
        self.words(Topic::Connective, words);
    }

    pub(super) fn names(&mut self, names: impl IntoIterator<Item = Reference>) {
        self.names_followed_by("", names);
    }

    /// Names that are about to be given a value.
    pub(super) fn settings(&mut self, names: impl IntoIterator<Item = Reference>) {
        self.names_followed_by(" = ", names);
    }

    fn names_followed_by(&mut self, suffix: &str, names: impl IntoIterator<Item = Reference>) {
        let program = &self.scope.checked.program;
        self.list.extend(names.into_iter().map(|Reference { declaration, noun, ty, .. }| {
            let ty = ty.filter(|ty| !matches!(ty, Type::Any | Type::Nothing));
            Completion {
                label: declaration.name.to_string(),
                text: format!("{}{suffix}", declaration.name),
                noun,
                detail: ty.map_or(noun.into(), |ty| format!("{noun}: {}", program.show_type(&ty))),
                doc: declaration.doc,
            }
        }));
    }

    /// The top-level declarations that have one of these nouns, by noun and then by name.
    pub(super) fn items(&mut self, nouns: &[&str]) {
        let (checked, program) = (self.scope.checked, &self.scope.checked.program);
        let rank = |item| Some((nouns.iter().position(|&it| it == program.noun(item))?, item));
        let mut items: Vec<_> = checked.items().filter_map(rank).collect();
        items.sort_by_key(|&(rank, item)| (rank, &program.heading(item).name));
        self.names(items.into_iter().map(|(_, item)| program.reference(item)));
    }

    pub(super) fn types(&mut self) {
        self.topic(Topic::Type);
        self.items(&["enum", "trait"]);
    }

    /// Powers by name, and the names in scope that hold one.
    pub(super) fn powers(&mut self) {
        let is_power = |it: &&Reference| it.ty.as_ref().is_some_and(holds_powers);
        self.names(self.scope.inner.iter().rev().filter(is_power).cloned());
        self.items(&["power"]);
    }

    pub(super) fn variants(&mut self, id: EnumId) {
        self.names(self.scope.checked.members(Item::Enum(id)));
    }

    pub(super) fn all_variants(&mut self) {
        self.scope.checked.program.enums.iter().rev().for_each(|(id, _)| self.variants(id));
    }

    pub(super) fn members(&mut self, of: Operand) {
        if self.scope.is_creature(&of) {
            self.items(ATTRIBUTES);
            self.items(&["function", "condition", "power"]);
            return self.words(Topic::Function, &["known", "maintained"]);
        }
        self.names(self.scope.members(of.clone()));
        let figures: &[&str] = match (self.scope.holder(of.clone()), of) {
            (_, Operand::Roll) => &["total", "difficulty", "margin", "natural"],
            (Some(Item::Event(_)), _) => &["subject"],
            (Some(Item::Trait(_) | Item::Power(_)), _) => &["training"],
            _ => &[],
        };
        self.words(Topic::Figure, figures);
    }

    /// Whatever can begin a value here, led by the variants of the type that is wanted.
    pub(super) fn values(&mut self, wanted: Option<Type>) {
        match wanted {
            Some(Type::Enum(id)) => self.variants(id),
            Some(Type::Bool) => self.words(Topic::Value, &["true", "false"]),
            _ => {}
        }
        self.names(self.scope.inner.iter().rev().cloned());
        self.placed_words();
        self.heard_events();
        let place = self.scope.place;
        let has_self = !matches!(place.declaration(), "test" | "scenario" | "const");
        if has_self {
            self.items(ATTRIBUTES);
        }
        self.items(&["character", "object", "constant", "function", "scenario"]);
        let fits = |entry: &&Entry| match entry.word {
            "self" => has_self,
            "chance" | "mean" => place.declaration() == "test",
            _ => true,
        };
        self.list.extend(glossary::about(Topic::Value).filter(fits).map(Completion::from));
        self.topic(Topic::Function);
        self.all_variants();
        self.items(&["enum", "power"]);
    }

    /// The words that have a value only in some places.
    fn placed_words(&mut self) {
        let place = self.scope.place;
        if place.is_within(Holds::Parts) {
            self.topic(Topic::ConditionValue);
        } else if place.is_within(Holds::Clauses) {
            let fits = |entry: &&Entry| entry.word != "elapsed" || place.is_within(Holds::Upkeep);
            self.list.extend(glossary::about(Topic::PowerValue).filter(fits).map(Completion::from));
        }
        if place.frames.iter().any(|frame| frame.head() == "end") {
            self.topic(Topic::EndValue);
        }
    }

    /// The event that a handler or the power's trigger answers, whose fields can be read.
    fn heard_events(&mut self) {
        let (checked, program) = (self.scope.checked, &self.scope.checked.program);
        let frames = self.scope.place.frames.iter();
        let handlers = frames.filter(|frame| matches!(frame.head(), "on" | "rule" | "trigger"));
        let named = handlers.flat_map(|frame| frame.line).filter_map(|it| checked.find(it.text));
        let clauses = match self.scope.owner {
            Some(Item::Power(id)) => &program.powers[id].clauses[..],
            _ => &[],
        };
        let triggers = clauses.iter().filter_map(|clause| match clause.kind {
            ClauseKind::Trigger { event, .. } => Some(Item::Event(event)),
            _ => None,
        });
        let events = named.chain(triggers).filter(|item| matches!(item, Item::Event(_)));
        self.names(events.map(|event| program.reference(event)));
    }
}

fn holds_powers(ty: &Type) -> bool {
    match ty {
        Type::List(item) => holds_powers(item),
        _ => matches!(ty, Type::Trait(_) | Type::Power(_)),
    }
}

impl From<&Entry> for Completion {
    fn from(entry: &Entry) -> Self {
        let noun = match entry.topic {
            Topic::Function => "function",
            Topic::Figure => "field",
            _ => "keyword",
        };
        let doc = Some(entry.meaning.into());
        Self { detail: entry.form.into(), doc, ..Self::plain(entry.word, noun) }
    }
}
