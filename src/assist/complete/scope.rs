//! The names in reach of the cursor, and the types of the half-typed expressions before it.

use super::place::{Frame, Holds, Place};
use crate::assist::tokens::{Token, opener, outermost};
use crate::check::typed::*;
use crate::check::{Checked, Item, Reference};
use crate::load::Resolution;
use crate::source::FileId;

/// How many steps of a chain such as `a.b[1].c` are followed.
const LONGEST_CHAIN: usize = 64;

pub(super) struct Scope<'a> {
    pub checked: &'a Checked,
    pub place: &'a Place<'a>,
    /// The declaration that the cursor is in.
    pub owner: Option<Item>,
    /// Locals, and what the owner declares. Innermost last.
    pub inner: Vec<Reference>,
    resolution: &'a Resolution,
    file: FileId,
}

/// What stands before a dot, a bracket or a sign.
#[derive(Clone)]
pub(super) enum Operand {
    Value(Type),
    Item(Item),
    /// `check` or `save`.
    Roll,
}

impl<'a> Scope<'a> {
    pub(super) fn new(resolution: &'a Resolution, file: FileId, place: &'a Place<'a>) -> Self {
        let checked = &resolution.checked;
        let has_members = matches!(place.declaration(), "power" | "trait" | "action" | "condition");
        let name = place.frames[0].statement().get(1).filter(|_| has_members);
        let owner = name.and_then(|name| checked.find(name.text));
        let inner = owner.map(|owner| checked.members(owner)).unwrap_or_default();
        let mut scope = Self { checked, place, owner, inner, resolution, file };
        scope.bind_parameters(place.frames[0].statement());
        place.frames.iter().for_each(|frame| scope.bind_locals(frame));
        scope
    }

    /// Read from the tokens, since a broken formula takes its whole declaration with it.
    fn bind_parameters(&mut self, header: &[Token]) {
        if !matches!(self.place.declaration(), "fn" | "scenario" | "derived" | "roll" | "resource")
        {
            return;
        }
        for colon in (2..header.len()).filter(|&at| header[at].text == ":") {
            let name = header[..colon].iter().rposition(Token::is_word).filter(|&at| at > 1);
            if let Some(name) = name.filter(|&at| matches!(header[at - 1].text, "(" | "[" | ",")) {
                self.bind(&header[name], "parameter", self.written_type(&header[colon + 1..]));
            }
        }
    }

    fn bind_locals(&mut self, frame: &Frame) {
        for line in &frame.bindings {
            if let Some(name) = line.get(1) {
                self.bind(name, "variable", self.type_of(line));
            }
        }
        // A comprehension names its variable after the place that uses it.
        let line = if frame.holds == Holds::Values { frame.onward } else { frame.line };
        let is_loop = |&at: &usize| line[at].text == "for";
        let same_line = |&at: &usize| at <= frame.line.len() || !line[at].opens_line;
        if let Some(at) = outermost(line).take_while(same_line).find(is_loop)
            && let [_, name, among, rest @ ..] = &line[at..]
            && among.text == "in"
        {
            let last = outermost(rest)
                .take_while(|&at| rest[at].text != "if" && !rest[at].opens_line)
                .last();
            let over = last.and_then(|last| self.operand(&rest[..=last]));
            self.bind(name, "variable", over.and_then(|over| self.item_type(over)));
        }
    }

    fn bind(&mut self, name: &Token, noun: &'static str, guess: Option<Type>) {
        let checked = self.resolution.at(self.file, name.start as u32).and_then(|it| it.ty.clone());
        let heading = Heading { name: name.text.into(), ..Heading::default() };
        self.inner.push(Reference::inner(&heading, noun, &checked.or(guess).unwrap_or(Type::Any)));
    }

    fn written_type(&self, tokens: &[Token]) -> Option<Type> {
        let depth = tokens.iter().take(LONGEST_CHAIN).position(|token| token.text != "[")?;
        let innermost = match (tokens[depth].text, self.checked.find(tokens[depth].text)) {
            ("creature", _) => Type::Creature,
            (_, Some(Item::Enum(id))) => Type::Enum(id),
            (_, Some(Item::Trait(id))) => Type::Trait(id),
            (word, _) => [Type::Int, Type::Number, Type::Bool, Type::Text, Type::Duration]
                .into_iter()
                .find(|ty| self.checked.program.show_type(ty) == word)?,
        };
        Some((0..depth).fold(innermost, |item, _| Type::list(item)))
    }

    /// The type of the operand that the tokens end with.
    pub(super) fn type_of(&self, tokens: &[Token]) -> Option<Type> {
        self.value(self.operand(tokens)?)
    }

    pub(super) fn operand(&self, tokens: &[Token]) -> Option<Operand> {
        self.chain(tokens, LONGEST_CHAIN)
    }

    fn chain(&self, tokens: &[Token], steps: usize) -> Option<Operand> {
        let (steps, (last, before)) = (steps.checked_sub(1)?, tokens.split_last()?);
        if last.closes() {
            let at = opener(tokens)?;
            let (callee, inside) = (&tokens[..at], before.get(at + 1..)?);
            let is_applied = callee.last().is_some_and(Token::ends_value);
            let ty = match (last.text, is_applied) {
                (")", true) => self.result(callee.last()?.text, inside),
                (")", false) => return self.chain(inside, steps),
                ("]", true) => self.item_type(self.chain(callee, steps)?),
                ("]", false) => self.value(self.chain(inside, steps)?).map(Type::list),
                _ => None,
            };
            return ty.map(Operand::Value);
        }
        match before.split_last() {
            Some((dot, receiver)) if dot.text == "." => {
                self.member(self.chain(receiver, steps)?, last.text)
            }
            _ => self.name(last.text),
        }
    }

    fn name(&self, name: &str) -> Option<Operand> {
        if let Some(found) = self.inner.iter().rfind(|it| it.declaration.name == name) {
            return found.ty.clone().map(Operand::Value);
        }
        let in_power = self.place.is_within(Holds::Clauses);
        Some(match (name, self.checked.find(name)) {
            ("check" | "save", _) if in_power => Operand::Roll,
            ("this", _) if in_power => Operand::Value(self.value(Operand::Item(self.owner?))?),
            ("self" | "target" | "source", _) => Operand::Value(Type::Creature),
            (_, Some(item)) => Operand::Item(item),
            ("targets" | "creatures", _) => Operand::Value(Type::list(Type::Creature)),
            ("acting", _) => Operand::Value(Type::Creature),
            ("outcome", _) => Operand::Value(Type::Enum(EnumId::OUTCOME)),
            ("reason", _) => Operand::Value(Type::Enum(EnumId::REASON)),
            _ => return None,
        })
    }

    fn member(&self, of: Operand, name: &str) -> Option<Operand> {
        if self.is_creature(&of) {
            return self.checked.find(name).map(Operand::Item);
        }
        let found = self.members(of).into_iter().find(|it| it.declaration.name == name);
        let ty = found.and_then(|it| it.ty).or((name == "subject").then_some(Type::Creature));
        ty.map(Operand::Value)
    }

    /// What is not known may well be a creature, since most things before a dot are.
    pub(super) fn is_creature(&self, operand: &Operand) -> bool {
        matches!(self.value(operand.clone()), Some(Type::Creature | Type::Any))
    }

    /// The declaration whose members follow a dot after the operand.
    pub(super) fn holder(&self, operand: Operand) -> Option<Item> {
        match (self.value(operand.clone()), operand) {
            (Some(Type::Trait(id)), _) => Some(Item::Trait(id)),
            (Some(Type::Power(id)), _) => Some(Item::Power(id)),
            (Some(Type::Event(id)), _) => Some(Item::Event(id)),
            (Some(Type::Reports(id)), _) => Some(Item::Scenario(id)),
            (None, Operand::Item(item)) => Some(item),
            _ => None,
        }
    }

    /// What can follow a dot after anything but a creature.
    pub(super) fn members(&self, of: Operand) -> Vec<Reference> {
        let Some(holder) = self.holder(of) else { return Vec::new() };
        if let Item::Scenario(id) = holder {
            let reports = self.checked.program.scenarios[id].reports.iter();
            return reports.map(|it| Reference::inner(&it.heading, "report", &it.ty)).collect();
        }
        let mut members = self.checked.members(holder);
        members.retain(|it| !matches!(it.noun, "input" | "variable"));
        members
    }

    fn value(&self, operand: Operand) -> Option<Type> {
        match operand {
            Operand::Value(ty) => Some(ty),
            Operand::Item(Item::Creature(_)) => Some(Type::Creature),
            Operand::Item(Item::Power(id)) => Some(Type::Power(id)),
            Operand::Item(Item::Trait(id)) => Some(Type::Trait(id)),
            Operand::Item(item) => self.checked.program.reference(item).ty,
            Operand::Roll => None,
        }
    }

    /// The type of one of a list's items, one of an enum's variants, or an attribute at one index.
    fn item_type(&self, of: Operand) -> Option<Type> {
        match of {
            Operand::Item(Item::Enum(id)) => Some(Type::Enum(id)),
            Operand::Item(Item::Attribute(id)) if self.domain(id).is_some() => self.value(of),
            _ => match self.value(of)? {
                Type::List(item) => Some((*item).clone()),
                _ => None,
            },
        }
    }

    pub(super) fn domain(&self, attribute: AttributeId) -> Option<Domain> {
        self.checked.program.attributes[attribute].index
    }

    fn result(&self, callee: &str, arguments: &[Token]) -> Option<Type> {
        match (callee, self.checked.find(callee)) {
            (_, Some(Item::Scenario(id))) => Some(Type::Reports(id)),
            (_, Some(Item::Event(id))) => Some(Type::Event(id)),
            (_, Some(item @ Item::Function(_))) => self.value(Operand::Item(item)),
            ("known" | "maintained", _) => self.written_type(arguments).map(Type::list),
            _ => None,
        }
    }
}
