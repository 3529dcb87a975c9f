//! Lines that the grammar could not read: one report each, and what can be saved from them.

use super::Builder;
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::grammar::{self, Node, Rule};
use crate::syntax::layout::REPORTED;
use crate::syntax::slips::{Line, Place};
use crate::syntax::token::{Kind, Token};

impl<'a> Builder<'a> {
    /// Reports a line, and gives the name that it seems to declare.
    pub(super) fn junk(&mut self, node: Node, place: Place) -> Option<Name> {
        let line = self.explain(node, place);
        line.declared().map(|span| self.name_at(span))
    }

    pub(super) fn top_junk(&mut self, node: Node, file: &mut File) {
        let line = self.explain(node, self.top_place());
        let (name, span) = (line.declared().map(|span| self.name_at(span)), node.span());
        if self.top_place() == Place::Script && !line.is_declaration() {
            file.statements.push(Statement { kind: StatementKind::Broken(name), span });
        } else {
            file.declarations.push(broken_declaration(name, line.overrides(), span));
        }
    }

    pub(super) fn stray_statement(&mut self, node: Node, file: &mut File) {
        let line = self.line(node, Place::File);
        self.diagnostics.push(line.explain_stray());
        if let Some(name) = line.declared() {
            file.declarations.push(broken_declaration(
                Some(self.name_at(name)),
                false,
                node.span(),
            ));
        }
    }

    fn line(&self, node: Node, place: Place) -> Line<'a> {
        Line::new(self.source, self.tokens_in(node.span()), place)
    }

    fn explain(&mut self, node: Node, place: Place) -> Line<'a> {
        let line = self.line(node, place);
        let laid = &self.layout.text.as_bytes()[node.laid()];
        if !outside_braces(laid).any(|(_, byte)| byte == REPORTED) {
            let failure = grammar::read(place.lone_rule(), self.source, self.layout, node.laid());
            self.diagnostics.extend(failure.err().map(|failure| line.explain(&failure, laid)));
        }
        if let Some(inside) = line.body_place() {
            self.bodies(node, inside);
        }
        line
    }

    /// Looks for more mistakes in the braces of a line whose own words are wrong.
    fn bodies(&mut self, node: Node, place: Place) {
        let laid = node.laid();
        let bytes = &self.layout.text.as_bytes()[laid.clone()];
        let mut in_text = false;
        for (at, byte) in outside_braces(bytes) {
            in_text ^= byte == b'"';
            if byte != b'{' || in_text || !bytes[..at].ends_with(b" ") {
                continue;
            }
            let stretch = laid.start + at..laid.end;
            let Ok(tree) = grammar::read(place.body_rule(), self.source, self.layout, stretch)
            else {
                continue;
            };
            let body = tree.nodes().presume();
            match body.rule() {
                Rule::clauses => drop(self.clauses(body)),
                Rule::parts => drop(self.parts(body)),
                Rule::sheet => drop(self.sheet(body)),
                Rule::arms => drop(self.arms(body)),
                _ => drop(self.block(body)),
            }
        }
    }

    /// The tokens that lie in `span`, if only in part.
    pub(super) fn tokens_in(&self, span: Span) -> &'a [Token] {
        let tokens = &self.layout.tokens;
        let first = tokens.partition_point(|token| token.end <= span.start);
        &tokens[first..tokens.partition_point(|token| token.start < span.end).max(first)]
    }

    pub(super) fn words_in(&self, span: Span) -> impl Iterator<Item = Name> {
        let words = self.tokens_in(span).iter().filter(|token| token.kind == Kind::Word);
        words.map(move |token| self.name_at(Span::new(span.file, token.range())))
    }
}

fn broken_declaration(name: Option<Name>, overrides: bool, span: Span) -> Declaration {
    let name = name.unwrap_or(Name { text: "".into(), span });
    let heading = Heading { name, title: None, doc: None };
    Declaration { heading, overrides, kind: DeclarationKind::Broken, span }
}

/// The bytes of a line that no `{ }` holds, with each outermost `{`.
fn outside_braces(laid: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0usize;
    laid.iter().copied().enumerate().filter(move |&(_, byte)| {
        let outside = depth == 0;
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        outside
    })
}
