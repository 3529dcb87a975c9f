//! Validating what each piece of code does against where it stands, once all of it has been typed.

mod cycles;
mod effects;
mod uses;

use std::sync::Arc;

use effects::Inference;
use rustc_hash::FxHashSet;

use super::Item;
use super::body::View;
use super::collector::Collector;
use super::effects::Effect;
use super::item::Owner;
use super::tables::{CheckedClause, Tables};
use super::typed::{AttributeId, Program};
use crate::source::Span;

/// What new files have added, besides their obligations.
#[derive(Default)]
pub(super) struct Pending {
    /// Traits first, and parents before their children.
    pub flattened: Vec<FlatPower>,
    pub modified: Vec<(AttributeId, Option<i64>)>,
}

/// A trait or a power with all its clauses in order.
pub(super) struct FlatPower {
    pub owner: Owner,
    /// Of the whole declaration.
    pub span: Span,
    pub clauses: Vec<Arc<CheckedClause>>,
}

impl FlatPower {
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

/// Validates the new declarations. Yields whether they overturn what was concluded of the old.
pub(super) fn program(
    program: &Program,
    tables: &mut Tables,
    items: &[Item],
    pending: &Pending,
    collector: &mut Collector,
) -> bool {
    let mut blamed = std::mem::take(&mut tables.blamed);
    let mut inference = Inference::new(program, tables);
    for obligation in std::mem::take(&mut collector.obligations) {
        inference.enforce(
            &obligation,
            |span| tables.files.snippet(span),
            &mut collector.diagnostics,
        );
    }
    for flat in &pending.flattened {
        collector.diagnostics.extend(uses::validate(flat, &mut inference, &mut blamed));
    }
    collector.diagnostics.extend(cycles::find(program, tables, items, pending));
    let disturbs = inference.overturns_base(&pending.flattened);
    let lasting = inference.into_lasting(items);
    tables.keep_summaries(lasting);
    tables.blamed = blamed;
    disturbs
}

/// As `program`, for declarations known to be sound: works out only what later files are held against.
pub(super) fn library(
    program: &Program,
    tables: &mut Tables,
    items: &[Item],
    pending: &Pending,
    collector: &Collector,
) -> bool {
    let mut inference = Inference::new(program, tables);
    for &(effect, _) in collector.obligations.iter().flat_map(|it| it.effects.iter()) {
        if let Effect::Runs { routine, .. } = effect {
            inference.summary(routine);
        }
    }
    let disturbs = inference.overturns_base(&pending.flattened);
    let lasting = inference.into_lasting(items);
    tables.keep_summaries(lasting);
    disturbs
}

pub(super) fn script(view: View, collector: &mut Collector) {
    let mut inference = Inference::new(view.program, view.tables);
    for obligation in &collector.obligations {
        inference.enforce(obligation, |span| view.source.snippet(span), &mut collector.diagnostics);
    }
}
