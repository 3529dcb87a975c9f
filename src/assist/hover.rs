//! What to say about the word under the pointer.

use super::Assistant;
use super::complete::place::Place;
use super::dice::Reckoner;
use super::glossary::{self, Entry, Topic};
use super::tokens::{Token, tokens};
use crate::check::typed::Type;
use crate::check::{Checked, Item, Reference};
use crate::diagnostic::check::indefinite;
use crate::render::Press;
use crate::source::{FileId, Span};
use crate::syntax::Class;
use crate::syntax::ast::DeclarationKind;
use crate::vm::Engine;

/// A longer declaration is shown by its first line.
const MOST_LINES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

impl Assistant {
    pub fn hover(&mut self, file: FileId, offset: u32) -> Option<Hover> {
        let resolution = self.resolution(file);
        let source = self.source(file);
        let cursor = source.text.floor_char_boundary(offset as usize);
        let mut tokens =
            tokens(&source.text, self.declaration_start(file, cursor)..source.text.len());
        tokens.retain(|token| token.class != Class::Comment);
        let is_meant = |token: &Token| {
            token.start <= cursor && (token.is_word() || token.class == Class::Dice)
        };
        let at = tokens.iter().rposition(is_meant).filter(|&at| cursor <= tokens[at].end());
        if let Some(at) = at.filter(|&at| tokens[at].class == Class::Dice) {
            let (span, markdown) =
                Reckoner { source, resolution: &resolution }.describe(&tokens, at);
            return Some(Hover { span, markdown });
        }
        if let Some(reference) = resolution.at(file, offset) {
            let markdown = self.describe(&resolution.checked, reference);
            return Some(Hover { span: reference.span, markdown });
        }
        if let Some((span, imported)) = self.imported_at(file, offset)
            && let Some(doc) = &self.workspace.unit(imported).ast.doc
        {
            return Some(Hover { span, markdown: doc.clone() });
        }
        let (entry, word) = (entry(&tokens, at?)?, tokens[at?]);
        let markdown = format!("{}\n\n{}", fenced(entry.form), entry.meaning);
        Some(Hover { span: Span::new(file, word.start..word.end()), markdown })
    }

    /// How it is declared, what it is, and its doc comment.
    fn describe(&self, checked: &Checked, reference: &Reference) -> String {
        let Reference { declaration, noun, ty, item, .. } = reference;
        let ty = ty.as_ref().filter(|ty| !matches!(ty, Type::Any | Type::Nothing));
        let ty = ty.map(|ty| checked.program.show_type(ty));
        let written = item.and_then(|_| self.written(declaration.span));
        let signature = match (written, &ty) {
            (Some(written), _) => written,
            (None, Some(ty)) => format!("{}: {ty}", declaration.name),
            (None, None) => declaration.name.to_string(),
        };
        let mut what = indefinite(noun);
        if let Some(ty) = ty.filter(|_| item.is_some()) {
            what += &format!(" that gives `{ty}`");
        }
        let home = declaration.span.file;
        if declaration.span.range().is_empty() {
            what += ", built in";
        } else if home != reference.span.file {
            what += &format!(", from `{}`", self.library(home).unwrap_or(self.short_name(home)));
        }
        let about =
            item.and_then(|item| self.card(checked, item)).or_else(|| declaration.doc.clone());
        let parts = [Some(fenced(&signature)), Some(what), about];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    fn card(&self, checked: &Checked, item: Item) -> Option<String> {
        let Item::Power(_) = item else { return None };
        let (engine, _) =
            Engine::new(checked.program.clone(), self.workspace.sources().clone(), false);
        Press::new(&engine).card(item).map(|card| card.markdown())
    }

    /// The text of the top-level declaration that has its name at `name`.
    fn written(&self, name: Span) -> Option<String> {
        let unit = Some(name)
            .filter(|it| !it.range().is_empty())
            .map(|it| self.workspace.unit(it.file))?;
        let declaration = unit.ast.declarations.iter().find(|it| it.heading.name.span == name)?;
        let lines: Vec<_> = unit.source.snippet(declaration.span).lines().collect();
        let is_whole =
            lines.len() <= MOST_LINES && !matches!(declaration.kind, DeclarationKind::Power { .. });
        Some(if is_whole {
            lines.join("\n")
        } else {
            lines.first()?.trim_end_matches([' ', '{']).into()
        })
    }
}

/// The glossary's entry for a word, in the sense that it has where it stands.
fn entry(tokens: &[Token], at: usize) -> Option<&'static Entry> {
    use Topic::*;
    let (word, place) = (tokens[at], Place::after(tokens, at, tokens[at].opens_line));
    let (frame, next) = (place.innermost(), tokens.get(at + 1).map_or("", |token| token.text));
    let values = [PowerValue, ConditionValue, EndValue, Value, Type];
    let find = |topics: &[Topic]| glossary::find(word.text, topics);
    match (word.class, frame.statement().last()) {
        (Class::Number, _) => {
            find(&[Value]).or(glossary::about(Unit).find(|it| it.word.starts_with(word.text)))
        }
        (_, Some(dot)) if dot.text == "." => find(&[if next == "(" { Function } else { Figure }]),
        (_, None) if next != "." && find(frame.holds.topics()).is_some() => {
            find(frame.holds.topics())
        }
        (_, Some(not)) if not.text == "not" && word.text == "in" => {
            glossary::find("not", &[Operator])
        }
        (Class::Name, _) if next == "(" => find(&[Function]),
        (Class::Name, _) => find(&values),
        (_, Some(last)) if last.ends_value() => find(&[Verb, Operator, Connective]),
        _ => find(&[Value, Connective, Statement]),
    }
}

/// A block of code that no backticks inside it can end.
fn fenced(code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}pow\n{code}\n{fence}")
}
