//! Weighing what each piece of code does against where it stands, once all of it has been typed.

mod cycles;
mod effects;
mod uses;

use std::sync::Arc;

pub(super) use effects::Effects;
use effects::Inference;
use rustc_hash::FxHashSet;

use super::Item;
use super::body::View;
use super::facts::{Facts, Owner, Piece};
use super::findings::Findings;
use super::typed::*;
use crate::source::Span;

/// What new files have added, besides their obligations.
#[derive(Default)]
pub(super) struct Docket {
    /// Traits first, and parents before their children.
    pub assemblies: Vec<Assembly>,
    pub modified: Vec<(AttributeId, Option<i64>)>,
}

/// A trait or a power with all its clauses in order.
pub(super) struct Assembly {
    pub owner: Owner,
    /// Of the whole declaration.
    pub span: Span,
    pub pieces: Vec<Arc<Piece>>,
}

impl Assembly {
    /// Where in this declaration to report a mistake, unless a trait has already been blamed for it.
    pub(super) fn blame(
        &self,
        site: Span,
        cause: Span,
        program: &Program,
        blamed: &mut FxHashSet<(Span, Span)>,
    ) -> Option<Span> {
        let fresh = match self.owner {
            Owner::Trait(_) => blamed.insert((site, cause)),
            Owner::Power(_) => !blamed.contains(&(site, cause)),
        };
        let own = [site, cause].into_iter().find(|&span| self.span.contains(span));
        fresh.then(|| own.unwrap_or(program.heading(self.owner.item()).span))
    }
}

/// Judges the new declarations. Yields whether they overturn what was concluded of the old.
pub(super) fn program(
    program: &Program,
    facts: &mut Facts,
    items: &[Item],
    docket: &Docket,
    findings: &mut Findings,
) -> bool {
    let mut blamed = std::mem::take(&mut facts.blamed);
    let mut inference = Inference::new(program, facts);
    for obligation in std::mem::take(&mut findings.obligations) {
        inference.judge(&obligation, |span| facts.files.snippet(span), &mut findings.diagnostics);
    }
    for assembly in &docket.assemblies {
        findings.diagnostics.extend(uses::judge(assembly, &mut inference, &mut blamed));
    }
    findings.diagnostics.extend(cycles::find(program, facts, items, docket));
    let disturbs = inference.overturns_base(&docket.assemblies);
    let lasting = inference.into_lasting(items);
    facts.effects.extend(lasting);
    facts.blamed = blamed;
    disturbs
}

pub(super) fn script(view: View, findings: &mut Findings) {
    let mut inference = Inference::new(view.program, view.facts);
    for obligation in &findings.obligations {
        inference.judge(obligation, |span| view.source.snippet(span), &mut findings.diagnostics);
    }
}
