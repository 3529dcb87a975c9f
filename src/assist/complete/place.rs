//! Where the cursor stands: the brackets around it, and the line so far within each.

use crate::assist::glossary::Topic;
use crate::assist::tokens::{Token, opener, outermost};
use crate::syntax::Class;

/// What a pair of brackets holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::assist) enum Holds {
    Declarations,
    Clauses,
    /// The body of a condition or a `passive`.
    Parts,
    /// The body of a `maintain`.
    Upkeep,
    Sheet,
    Statements,
    Arms,
    /// An enum's variants, or a system's settings.
    NewNames,
    /// Round or square brackets, or the braces in a text.
    Values,
}

pub(in crate::assist) struct Frame<'a> {
    pub holds: Holds,
    /// The unfinished line, up to the cursor or to the bracket of the next frame.
    pub line: &'a [Token<'a>],
    /// Its finished lines that begin with `let` or `var`.
    pub bindings: Vec<&'a [Token<'a>]>,
    /// The line before has an `if`, which an `else` on this one would carry on.
    pub follows_if: bool,
    /// From the start of `line` to the end of the text.
    pub onward: &'a [Token<'a>],
}

pub(in crate::assist) struct Place<'a> {
    /// Outermost first, and never empty.
    pub frames: Vec<Frame<'a>>,
}

impl Holds {
    /// The words that open a line here.
    pub(in crate::assist) fn topics(self) -> &'static [Topic] {
        match self {
            Self::Declarations => &[Topic::Declaration],
            Self::Clauses => &[Topic::Clause],
            Self::Parts => &[Topic::Part],
            Self::Upkeep => &[Topic::Upkeep],
            Self::Sheet => &[Topic::Sheet],
            Self::Statements | Self::Arms => {
                &[Topic::Statement, Topic::PowerStatement, Topic::ScriptStatement]
            }
            Self::NewNames | Self::Values => &[],
        }
    }
}

impl<'a> Frame<'a> {
    fn new(holds: Holds, onward: &'a [Token<'a>]) -> Self {
        Self { holds, line: &[], bindings: Vec::new(), follows_if: false, onward }
    }

    /// The first word of the line, past any `override` or an arm's `=>`.
    pub(super) fn head(&self) -> &'a str {
        self.statement().first().map_or("", |token| token.text)
    }

    /// The line, past any `override` or an arm's `=>`.
    pub(in crate::assist) fn statement(&self) -> &'a [Token<'a>] {
        let skipped = match self.holds {
            Holds::Declarations => self.line.first().filter(|it| it.text == "override").map(|_| 0),
            Holds::Arms => outermost(self.line).find(|&at| self.line[at].text == "=>"),
            _ => None,
        };
        &self.line[skipped.map_or(0, |at| at + 1)..]
    }

    /// What follows the `match` whose arms a `{` here would open.
    pub(super) fn subject(&self) -> Option<&'a [Token<'a>]> {
        let mut rest = self.line;
        while let Some((last, before)) = rest.split_last() {
            rest = match last.text {
                "match" => return Some(&self.line[rest.len()..]),
                "}" | "=>" => return None,
                _ if last.closes() => &rest[..opener(rest)?],
                _ => before,
            };
        }
        None
    }

    fn opened_by(&self, bracket: &Token) -> Holds {
        match (self.holds, self.head()) {
            _ if bracket.text != "{" => Holds::Values,
            _ if self.subject().is_some() => Holds::Arms,
            (Holds::Declarations, "power" | "trait" | "action") => Holds::Clauses,
            (Holds::Declarations, "condition") | (Holds::Clauses, "passive") => Holds::Parts,
            (Holds::Declarations, "character" | "object") => Holds::Sheet,
            (Holds::Declarations, "enum" | "system") => Holds::NewNames,
            (Holds::Clauses, "maintain") => Holds::Upkeep,
            _ => Holds::Statements,
        }
    }

    /// Whether the line would go on past a line end here.
    fn runs_on(&self) -> bool {
        let awaits_more = |last: &Token| {
            last.class == Class::Operator || matches!(last.text, "," | "and" | "or" | "then")
        };
        self.holds == Holds::Values || self.line.last().is_some_and(awaits_more)
    }

    fn is_separator(&self, token: &Token) -> bool {
        token.text == ";" || token.text == "," && matches!(self.holds, Holds::Arms | Holds::Values)
    }

    fn begin_line(&mut self, onward: &'a [Token<'a>]) {
        if matches!(self.head(), "let" | "var") && self.holds == Holds::Statements {
            self.bindings.push(self.line);
        }
        self.follows_if = outermost(self.line).any(|at| self.line[at].text == "if");
        (self.line, self.onward) = (&[], onward);
    }

    /// Takes into the line everything before `rest`.
    fn reach(&mut self, rest: &[Token]) {
        self.line = &self.onward[..self.onward.len() - rest.len()];
    }
}

impl<'a> Place<'a> {
    /// The place after the first `count` tokens, which start at a declaration and hold no comment.
    pub(in crate::assist) fn after(
        tokens: &'a [Token<'a>],
        count: usize,
        on_new_line: bool,
    ) -> Self {
        let mut place = Self { frames: vec![Frame::new(Holds::Declarations, tokens)] };
        (0..count).for_each(|at| place.read(&tokens[at..]));
        if on_new_line && !place.innermost().runs_on() {
            place.innermost_mut().begin_line(&tokens[count..]);
        }
        place
    }

    pub(in crate::assist) fn innermost(&self) -> &Frame<'a> {
        &self.frames[self.frames.len() - 1]
    }

    /// The frame whose line opened the innermost one.
    pub(super) fn enclosing(&self) -> Option<&Frame<'a>> {
        self.frames.iter().rev().nth(1)
    }

    /// The keyword of the declaration that the cursor is in.
    pub(super) fn declaration(&self) -> &'a str {
        self.frames[0].head()
    }

    pub(super) fn is_within(&self, holds: Holds) -> bool {
        self.frames.iter().any(|frame| frame.holds == holds)
    }

    fn innermost_mut(&mut self) -> &mut Frame<'a> {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Takes in the first of `onward`.
    fn read(&mut self, onward: &'a [Token<'a>]) {
        let (token, rest) = (&onward[0], &onward[1..]);
        if token.closes() {
            self.close(token);
        }
        let frame = self.innermost_mut();
        let carries_on = token.closes() || matches!(token.text, "then" | "else" | "{");
        if token.opens_line && !carries_on && !frame.runs_on() {
            frame.begin_line(onward);
        }
        if frame.is_separator(token) {
            frame.begin_line(rest);
        } else if token.opens() {
            frame.reach(onward);
            let holds = frame.opened_by(token);
            self.frames.push(Frame::new(holds, rest));
        } else {
            frame.reach(rest);
        }
    }

    /// A `}` also closes any round brackets left open, and a stray `)` closes nothing.
    fn close(&mut self, bracket: &Token) {
        let is_curly = |frame: &Frame| frame.holds != Holds::Values;
        let closed = match bracket.text {
            "}" => self.frames.iter().rposition(is_curly),
            _ => Some(self.frames.len() - 1).filter(|_| !is_curly(self.innermost())),
        };
        self.frames.truncate(closed.unwrap_or(usize::MAX).max(1));
    }
}
