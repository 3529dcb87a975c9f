//! From the line so far to the kinds of name that may come next.

use super::Completion;
use super::offers::Offers;
use super::place::{Frame, Holds};
use super::scope::Operand;
use crate::assist::glossary::{self, Topic};
use crate::assist::tokens::{Token, outermost};
use crate::check::typed::*;
use crate::check::{Item, Reference};
use crate::source::library;
use crate::syntax::{Class, words};

impl Offers<'_> {
    pub(super) fn gather(&mut self) {
        let frame = self.scope.place.innermost();
        let Some((last, before)) = frame.statement().split_last() else {
            self.start_of_line(frame);
            return self.connectives(if frame.follows_if { &["else"] } else { &[] });
        };
        let is_head =
            before.is_empty() && glossary::find(last.text, frame.holds.topics()).is_some();
        if last.text == "." {
            // A number before a dot is the start of a fraction or a range.
            let unknown =
                before.last().filter(|it| it.is_word()).map(|_| Operand::Value(Type::Any));
            self.scope.operand(before).or(unknown).into_iter().for_each(|of| self.members(of));
        } else if is_head {
            self.after_head(frame, last.text);
        } else if last.text == "any" && matches!(frame.head(), "on" | "trigger" | "rule")
            || last.text == "fire"
        {
            self.items(&["event"]);
        } else if last.text == "learning" && before.last().is_some_and(|it| it.text == "tries") {
            self.items(&["power"]);
        } else if last.ends_value() {
            self.after_value(frame, last);
        } else if last.is_word() {
            self.after_keyword(frame, last.text, before);
        } else {
            self.after_sign(frame, last.text, before);
        }
    }

    fn start_of_line(&mut self, frame: &Frame) {
        let scope = self.scope;
        match frame.holds {
            Holds::Values => return self.start_of_argument(),
            Holds::Arms if frame.line.is_empty() => return self.patterns(),
            Holds::Statements | Holds::Arms => return self.statements(),
            Holds::Clauses => {
                self.settings(scope.inner.iter().filter(|it| it.noun == "field").cloned())
            }
            _ => {}
        }
        frame.holds.topics().iter().for_each(|&topic| self.topic(topic));
        match frame.holds {
            Holds::Parts => self.items(&["stat", "derived value", "roll"]),
            Holds::Sheet => self.items(&["stat", "resource", "roll"]),
            _ => {}
        }
    }

    fn statements(&mut self) {
        self.topic(Topic::Statement);
        match self.scope.place.declaration() {
            "test" => {
                self.words(Topic::ScriptStatement, &["expect", "dice", "turn", "wait", "answers"])
            }
            "scenario" => self.words(Topic::ScriptStatement, &["report", "turn", "wait"]),
            "condition" => self.words(Topic::PowerStatement, &["drop", "refuse"]),
            "power" | "trait" | "action" => self.topic(Topic::PowerStatement),
            _ => self.words(Topic::PowerStatement, &["refuse"]),
        }
        self.values(None);
    }

    fn patterns(&mut self) {
        let subject = self.scope.place.enclosing().and_then(Frame::subject);
        match subject.and_then(|subject| self.scope.type_of(subject)) {
            Some(Type::Enum(id)) => self.variants(id),
            None | Some(Type::Any) => self.all_variants(),
            Some(_) => self.items(&["constant"]),
        }
        self.connectives(&["else"]);
    }

    /// After the keyword that opens a line.
    fn after_head(&mut self, frame: &Frame, head: &str) {
        match (frame.holds, head) {
            (_, "import") => {
                self.list.extend(library::names().map(|it| Completion::plain(it, "library")))
            }
            (_, "on" | "trigger") => {
                self.items(&["event"]);
                self.connectives(&["any"]);
            }
            (Holds::Declarations, _) if frame.line.len() > 1 => {
                self.items(&[noun_declared_by(head)])
            }
            (Holds::Declarations, _) => {}
            (_, "let" | "var" | "field" | "choice" | "input" | "card") => {}
            (Holds::Statements | Holds::Arms, "for") => {}
            (_, "target") => {
                self.topic(Topic::Aim);
                self.values(None);
            }
            (_, "save") => self.items(&["roll"]),
            (_, "apply" | "remove") => self.items(&["condition"]),
            (_, "fire") => self.items(&["event"]),
            (_, "knows" | "readies" | "grants") => self.items(&["power"]),
            _ => self.values(None),
        }
    }

    fn after_keyword(&mut self, frame: &Frame, word: &str, before: &[Token]) {
        match (word, frame.head()) {
            ("has", _) => match self.scope.type_of(before) {
                Some(Type::Trait(_) | Type::Power(_)) => self.items(&["trait"]),
                _ => self.items(&["condition"]),
            },
            ("not", _) if before.last().is_some_and(Token::ends_value) => {
                self.words(Topic::Operator, &["in"])
            }
            ("includes", _) => self.items(&["condition"]),
            ("tries", _) => {
                self.powers();
                self.connectives(&["learning"]);
            }
            _ if word == "knows" || words::VERBS.contains(&word) => self.powers(),
            ("on", "rule" | "resource") | ("per", _) => self.items(&["event"]),
            ("until", _) => {
                self.items(&["event"]);
                self.connectives(&["next_turn_end"]);
            }
            ("as", _) => self.all_variants(),
            ("for", head) if head != "apply" => {}
            ("while", "apply") => {
                self.connectives(&["maintained"]);
                self.values(None);
            }
            ("one", _) => self.connectives(&["where"]),
            ("many" | "any", _) => self.connectives(&["max", "where"]),
            ("refill", _) => self.connectives(&["on"]),
            ("stacks", "condition") => self.connectives(&["includes"]),
            ("maintained", _) => self.connectives(continuations(frame)),
            _ => self.values(None),
        }
    }

    fn after_sign(&mut self, frame: &Frame, sign: &str, before: &[Token]) {
        match (sign, frame.holds, frame.head()) {
            (":" | ",", Holds::Declarations, "power" | "trait" | "action") => {
                self.items(&["trait"])
            }
            (":", Holds::Declarations, "character" | "object") => {
                self.items(&["character", "object"])
            }
            (",", Holds::Declarations, "condition") => self.items(&["condition"]),
            (",", Holds::Declarations, "resource") => self.items(&["event"]),
            (",", _, "knows" | "readies" | "grants") => self.items(&["power"]),
            (":" | "->", ..) => self.types(),
            ("|", Holds::Arms, _) => self.patterns(),
            ("=" | "==" | "!=" | "<" | "<=" | ">" | ">=", ..) => {
                let named =
                    |it: &Reference| matches!(before, [name] if it.declaration.name == name.text);
                let parameter = self.parameters().into_iter().find(named).filter(|_| sign == "=");
                self.values(parameter.and_then(|it| it.ty).or_else(|| self.scope.type_of(before)));
            }
            _ => self.values(None),
        }
    }

    fn after_value(&mut self, frame: &Frame, last: &Token) {
        let line = frame.statement();
        let is_resource = |token: &Token| {
            let item = self.scope.checked.find(token.text);
            item.is_some_and(|item| self.scope.checked.program.noun(item) == "resource")
        };
        if frame.head() == "cost" && !outermost(line).skip(2).any(|at| is_resource(&line[at])) {
            return self.items(&["resource"]);
        }
        let is_due = |word: &&&str| !line.iter().any(|token| token.text == **word);
        let due: Vec<_> = continuations(frame).iter().filter(is_due).copied().collect();
        self.connectives(&due);
        self.connectives(&endings(line));
        let holds_code = frame.holds != Holds::Declarations || line.iter().any(|it| it.text == "=");
        if holds_code && matches!(last.class, Class::Number | Class::Dice) {
            self.topic(Topic::Unit);
        }
        let acts = matches!(frame.holds, Holds::Statements | Holds::Arms)
            && line[0].class != Class::Keyword;
        if (acts || frame.head() == "self") && self.scope.type_of(line) == Some(Type::Creature) {
            self.topic(Topic::Verb);
        }
        if holds_code {
            self.topic(Topic::Operator);
        }
    }

    /// After an opening bracket, or a comma within brackets.
    fn start_of_argument(&mut self) {
        let Some(outer) = self.scope.place.enclosing() else { return };
        let (callee, bracket) = (outer.statement(), outer.onward[outer.line.len()].text);
        let is_heading = outer.holds == Holds::Declarations
            && callee.iter().filter(|token| token.class != Class::Text).count() == 2;
        match (bracket, callee.last().map_or("", |token| token.text)) {
            ("(", _) if is_heading => {}
            ("[", _) if is_heading => {
                self.items(&["enum"]);
                self.words(Topic::Type, &["creature"]);
            }
            ("[", ":" | "->") => self.types(),
            ("(", "known" | "maintained") => self.items(&["trait"]),
            ("(", "maximum") => {
                self.items(&["resource"]);
                self.values(None);
            }
            ("(", "stacks") => {
                self.values(None);
                self.items(&["condition"]);
            }
            ("[", _) => self.values(self.index_type(callee)),
            _ => self.arguments(&outer.onward[outer.line.len() + 1..]),
        }
    }

    fn index_type(&self, indexed: &[Token]) -> Option<Type> {
        let Operand::Item(Item::Attribute(id)) = self.scope.operand(indexed)? else { return None };
        let Domain::Enum(id) = self.scope.domain(id)? else { return None };
        Some(Type::Enum(id))
    }

    /// The parameters that have no argument yet, and then a value for the next in line.
    fn arguments(&mut self, inside: &[Token]) {
        let earlier = &inside[..inside.len() - self.scope.place.innermost().onward.len()];
        let position = outermost(earlier).filter(|&at| earlier[at].text == ",").count();
        let is_named =
            |name: &str| earlier.windows(2).any(|it| it[0].text == name && it[1].text == "=");
        let parameters = self.parameters();
        let next = parameters.get(position).and_then(|it| it.ty.clone());
        self.settings(parameters.into_iter().filter(|it| !is_named(&it.declaration.name)));
        self.values(next);
    }

    /// What the call that the cursor is in can be given.
    fn parameters(&self) -> Vec<Reference> {
        let place = self.scope.place;
        let outer = place.enclosing().filter(|_| place.innermost().holds == Holds::Values);
        let Some((callee, before)) = outer.and_then(|it| it.line.split_last()) else {
            return Vec::new();
        };
        let Some(item) = self.scope.checked.find(callee.text) else { return Vec::new() };
        let mut parameters = self.scope.checked.members(item);
        if let Item::Power(id) = item {
            let verb = before.iter().rev().find(|it| {
                it.text == "knows"
                    || words::VERBS.contains(&it.text)
                    || matches!(it.text, "tries" | "learning")
            });
            let learns = verb.is_some_and(|it| matches!(it.text, "knows" | "learns" | "learning"));
            parameters.retain(|it| it.noun == "choice" || it.noun == "input" && !learns);
            let clauses = &self.scope.checked.program.powers[id].clauses;
            if place.is_within(Holds::Sheet)
                && clauses.iter().any(|it| matches!(it.kind, ClauseKind::Training(_)))
            {
                let training = Heading { name: "training".into(), ..Heading::default() };
                parameters.push(Reference::inner(&training, "choice", &Type::Int));
            }
        }
        parameters
    }
}

/// The words that can carry on a line after a value.
fn continuations(frame: &Frame) -> &'static [&'static str] {
    let has = |word| frame.line.iter().any(|token| token.text == word);
    match (frame.holds, frame.head()) {
        (Holds::Declarations, "resource") => &["max", "min", "start", "refill"],
        (Holds::Declarations, "condition") => &["stacks", "includes"],
        (Holds::Declarations, "rule") => &["on", "when"],
        (_, "on" | "passive") => &["when"],
        (Holds::Clauses, "check" | "save") => &["vs", "if"],
        (Holds::Clauses, "needs" | "requires") => &["else"],
        (Holds::Clauses, "frequency") => &["per"],
        (Holds::Clauses, "trigger") => &["when", "always"],
        (Holds::Clauses, "target") => &["where"],
        (Holds::Clauses, "cost" | "card") => &["if"],
        (Holds::Upkeep, "cost") => &["per", "if"],
        (Holds::Parts, _) => &["as", "if"],
        (_, "apply") if has("until") => &["of", "by", "for", "while"],
        (_, "apply") if has("to") => &["for", "while", "until", "by"],
        (_, "apply") => &["to"],
        (_, "remove") => &["from", "by"],
        (_, "expect") => &["within"],
        _ => &[],
    }
}

/// The words that can carry on an expression in the line.
fn endings(line: &[Token]) -> Vec<&'static str> {
    let ending = |token: &Token| match token.text {
        "fire" | "uses" | "tries" | "drops" | "readies" => Some("on"),
        "has" => Some("by"),
        "if" | "ask" => Some("else"),
        "until" => Some("until"),
        _ => None,
    };
    line.iter().rev().filter_map(ending).collect()
}

/// What `Program::noun` calls the thing that a keyword declares.
fn noun_declared_by(keyword: &str) -> &str {
    match keyword {
        "const" => "constant",
        "fn" => "function",
        "derived" => "derived value",
        "action" => "power",
        _ => keyword,
    }
}
