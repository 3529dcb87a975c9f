//! Explains a line that the grammar could not read.

use super::grammar::{Failure, Rule};
use super::token::{Kind, Token};
use super::words;
use crate::diagnostic::syntax::SyntaxMistake;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::{SourceFile, Span};

/// What kind of line was due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    File,
    Script,
    Settings,
    Variants,
    Sheet,
    Clauses,
    Parts,
    Statements,
    Arms,
}

impl Place {
    pub(super) fn lone_rule(self) -> Rule {
        match self {
            Self::File | Self::Script => Rule::lone_top,
            Self::Settings => Rule::lone_setting,
            Self::Variants => Rule::lone_variant,
            Self::Sheet => Rule::lone_sheet,
            Self::Clauses => Rule::lone_clause,
            Self::Parts => Rule::lone_part,
            Self::Statements => Rule::lone_statement,
            Self::Arms => Rule::lone_arm,
        }
    }

    pub(super) fn body_rule(self) -> Rule {
        match self {
            Self::Clauses => Rule::clauses,
            Self::Parts => Rule::parts,
            Self::Sheet => Rule::sheet,
            Self::Arms => Rule::arms,
            _ => Rule::block,
        }
    }
}

pub(super) struct Line<'a> {
    source: &'a SourceFile,
    tokens: &'a [Token],
    place: Place,
}

impl<'a> Line<'a> {
    pub(super) fn new(source: &'a SourceFile, tokens: &'a [Token], place: Place) -> Self {
        Self { source, tokens, place }
    }

    fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text(&self.source.text))
    }

    pub(super) fn overrides(&self) -> bool {
        self.word(0) == "override"
    }

    pub(super) fn is_declaration(&self) -> bool {
        words::DECLARATIONS.contains(&self.word(0))
    }

    pub(super) fn declared(&self) -> Option<Span> {
        let declares = self.is_declaration()
            || matches!(self.word(0), "let" | "var" | "input" | "field" | "choice");
        let name = self.tokens.get(1 + usize::from(self.overrides()))?;
        (declares && name.kind == Kind::Word).then(|| Span::new(self.source.id, name.range()))
    }

    pub(super) fn body_place(&self) -> Option<Place> {
        (self.place == Place::File && self.word(0) == "power").then_some(Place::Clauses)
    }

    pub(super) fn explain_stray(&self) -> Diagnostic {
        SyntaxMistake::StrayStatement.at(Span::new(self.source.id, self.tokens[0].range()))
    }

    pub(super) fn explain(&self, failure: &Failure, _laid: &[u8]) -> Diagnostic {
        let index = self
            .tokens
            .partition_point(|token| (token.end as usize) <= failure.at)
            .min(self.tokens.len() - 1);
        let span = Span::new(self.source.id, self.tokens[index].range());
        SyntaxMistake::Unexpected { found: self.word(index).into() }.at(span)
    }
}
