//! Names, types, effects, cycles and lints: from syntax trees to a typed program.
//!
//! `declare` goes through the declarations, and hands each piece of code to `body`, which types it
//! and notes what it does. `judge` then weighs those notes across the whole program.

mod body;
mod declare;
mod echoes;
mod facts;
mod files;
mod findings;
mod graph;
mod item;
mod judge;
mod libraries;
mod lint;
mod notes;
mod outline;
mod subtyping;
#[cfg(test)]
mod tests;
pub(crate) mod typed;

use std::sync::{Arc, LazyLock};

use body::{Home, Site, Typer, View};
use facts::Facts;
use findings::Findings;
pub(crate) use item::Item;
pub(crate) use lint::clashes;
use typed::*;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::check::Purpose;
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

/// A checked program, which more files can extend. The default holds only what is built in.
#[derive(Clone)]
pub(crate) struct Checked {
    pub program: Arc<Program>,
    facts: Arc<Facts>,
}

impl Default for Checked {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Checked> = LazyLock::new(|| {
            let (program, facts) = declare::built_in();
            Checked { program: Arc::new(program), facts: Arc::new(facts) }
        });
        BUILT_IN.clone()
    }
}

impl Checked {
    /// Adds files, given in the order declared. The diagnostics are theirs, and those of what they break.
    pub(crate) fn extend(&self, units: &[Unit]) -> (Checked, Vec<Diagnostic>) {
        let (checked, findings) = self.extend_with(units, Findings::default);
        (checked, findings.diagnostics)
    }

    /// As `extend`, and also tells what each name in the new files means.
    pub(crate) fn extend_with_references(
        &self,
        units: &[Unit],
    ) -> (Checked, Vec<Diagnostic>, Vec<Reference>) {
        let (checked, findings) = self.extend_with(units, Findings::with_references);
        let mut references = findings.references.unwrap_or_default();
        references.sort_by_key(|reference| reference.span);
        references.dedup_by_key(|reference| reference.span);
        (checked, findings.diagnostics, references)
    }

    fn extend_with(&self, units: &[Unit], findings: fn() -> Findings) -> (Checked, Findings) {
        let overrides = units.iter().flat_map(|unit| &unit.ast.declarations).any(|it| it.overrides);
        let added = (!overrides).then(|| declare::check(self, units, findings()));
        let mut done = added.filter(|it| !it.disturbs_base).unwrap_or_else(|| {
            let all: Vec<Unit> = self.facts.files.units().chain(units).cloned().collect();
            declare::check(&Checked::default(), &all, findings())
        });
        done.facts.reported.clone_from(&self.facts.reported);
        let diagnostics = &mut done.findings.diagnostics;
        diagnostics.retain(|it| done.facts.reported.insert((it.code, it.span)));
        diagnostics.sort_by_key(|it| it.span);
        if done.program.system.is_none() {
            libraries::suggest_imports(&done.facts.files, diagnostics);
        }
        (Checked { program: Arc::new(done.program), facts: Arc::new(done.facts) }, done.findings)
    }

    /// Checks statements that see every file, and the variables that they are given.
    pub(crate) fn script(
        &self,
        source: &SourceFile,
        statements: &[ast::Statement],
        given: &[Local],
    ) -> (Script, Vec<Diagnostic>) {
        self.in_script(source, Purpose::Play, |typer| typer.script(statements, given))
    }

    /// Checks anew the condition of an `apply ... while` that a script once ran.
    pub(crate) fn guard(
        &self,
        source: &SourceFile,
        condition: &ast::Expr,
        parameters: &[Local],
    ) -> Result<Guard, Vec<Diagnostic>> {
        let (guard, diagnostics) = self
            .in_script(source, Purpose::Guard, |typer| typer.saved_guard(condition, parameters));
        if diagnostics.is_empty() { Ok(guard) } else { Err(diagnostics) }
    }

    fn in_script<T>(
        &self,
        source: &SourceFile,
        purpose: Purpose,
        check: impl FnOnce(Typer) -> T,
    ) -> (T, Vec<Diagnostic>) {
        let mut findings = Findings::default();
        let view = View { program: &self.program, facts: &self.facts, source, sight: None };
        let result = check(Typer::new(view, Site::new(Home::Script, purpose), &mut findings));
        judge::script(view, &mut findings);
        findings.diagnostics.sort_by_key(|it| it.span);
        (result, findings.diagnostics)
    }

    /// The code and place of each mistake found so far.
    pub(crate) fn reported(&self) -> impl Iterator<Item = (&'static str, Option<Span>)> {
        self.facts.reported.iter().copied()
    }

    /// What a top-level name means, in whichever file it is declared.
    pub(crate) fn find(&self, name: &str) -> Option<Item> {
        self.facts.items.get(name)?.last()?.meaning
    }
}
