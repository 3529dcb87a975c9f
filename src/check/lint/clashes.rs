//! Names that two separately checked files declare for one system, so that they cannot be loaded together.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::allow::is_allowed;
use crate::check::Checked;
use crate::diagnostic::check::Warning;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::{FileId, Span};
use crate::syntax::ast::DeclarationKind::*;

/// A name that a file adds to the rules of a system.
pub(crate) struct Claim {
    system: CompactString,
    /// Where the system is declared: two games may have one title.
    system_span: Span,
    name: CompactString,
    span: Span,
    allowed: bool,
}

impl Checked {
    /// Characters and scenarios are left out: each file may have its own to test with.
    pub(crate) fn claims(&self, roots: &[FileId]) -> Vec<Claim> {
        let (Some(system), files) = (&self.program.system, &self.facts.files) else {
            return Vec::new();
        };
        let units = roots.iter().filter_map(|&root| Some(files.unit(files.position(root)?)));
        let rules = units.flat_map(|unit| &unit.ast.declarations).filter(|it| {
            let private = matches!(
                it.kind,
                System { .. } | Character { .. } | Scenario { .. } | Test { .. } | Broken
            );
            // A name that is declared twice within one program already has its error.
            let alone = self.facts.items.get(&it.heading.name.text).is_some_and(|it| it.len() == 1);
            !private && !it.overrides && alone
        });
        let claims = rules.map(|it| Claim {
            system: system.heading.name.clone(),
            system_span: system.heading.span,
            name: it.heading.name.text.clone(),
            span: it.heading.name.span,
            allowed: is_allowed(files, "name-clash", it.heading.name.span),
        });
        claims.collect()
    }
}

/// Warns of each claim to a name but the first.
pub(crate) fn clashes(claims: impl IntoIterator<Item = Claim>) -> Vec<Diagnostic> {
    let mut claims: Vec<_> = claims.into_iter().filter(|claim| !claim.allowed).collect();
    claims.sort_by_key(|claim| claim.span);
    let mut first = FxHashMap::default();
    let later = claims.iter().filter_map(|Claim { system, system_span, name, span, .. }| {
        let other = *first.entry((system_span, name)).or_insert(*span);
        (other != *span).then(|| {
            Warning::NameClash { name: name.to_string(), other, system: system.to_string() }
                .at(*span)
        })
    });
    later.collect()
}
