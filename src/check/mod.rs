//! Names, types, effects, cycles and lints: from syntax trees to a typed program.

mod item;
pub(crate) mod typed;

use std::sync::Arc;

pub(crate) use item::Item;
use typed::*;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::ast;

/// A parsed file, ready to be checked.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub source: Arc<SourceFile>,
    pub ast: Arc<ast::File>,
    /// Its direct imports, with folders expanded.
    pub imports: Vec<FileId>,
    /// An import could not be read, so a name that seems unknown may well be declared.
    pub broken_import: bool,
}

/// A name in the source, and the declaration that it means. A declaration refers to itself.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub span: Span,
    /// Its span is that of the declared name, and is empty for what is built in.
    pub declaration: Heading,
    /// "stat", "field", "variant".
    pub noun: &'static str,
    pub ty: Option<Type>,
    /// Set for a top-level name.
    pub item: Option<Item>,
}

/// A checked program, which more files can extend.
#[derive(Clone, Default)]
pub(crate) struct Checked {
    pub program: Arc<Program>,
}

impl Checked {
    pub(crate) fn extend(&self, _units: &[Unit]) -> (Checked, Vec<Diagnostic>) {
        unimplemented!()
    }

    pub(crate) fn extend_with_references(
        &self,
        _units: &[Unit],
    ) -> (Checked, Vec<Diagnostic>, Vec<Reference>) {
        unimplemented!()
    }

    pub(crate) fn script(
        &self,
        _source: &SourceFile,
        _statements: &[ast::Statement],
        _given: &[Local],
    ) -> (Script, Vec<Diagnostic>) {
        unimplemented!()
    }

    pub(crate) fn guard(
        &self,
        _source: &SourceFile,
        _condition: &ast::Expr,
        _parameters: &[Local],
    ) -> Result<Guard, Vec<Diagnostic>> {
        unimplemented!()
    }

    pub(crate) fn find(&self, _name: &str) -> Option<Item> {
        unimplemented!()
    }
}
