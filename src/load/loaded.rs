//! A checked program, part way and finished.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::store::Store;
use crate::check::Checked;
use crate::diagnostic::check::NameCode;
use crate::diagnostic::run::RunMistake;
use crate::diagnostic::{self, Diagnostic};
use crate::source::{FileId, Sources, Span};
use crate::syntax::ast::{Declaration, DeclarationKind, PowerKind};
use crate::vm::Engine;

/// Files that have been checked together, and that more can be checked on top of.
#[derive(Clone, Default)]
pub(super) struct CheckedPrefix {
    pub checked: Checked,
    has_errors: bool,
    /// What evaluating the consts and sheets found. Later stages share it until one could change it.
    evaluation: Arc<OnceLock<Vec<Diagnostic>>>,
}

impl CheckedPrefix {
    /// Checks `files` on top of this. The diagnostics are theirs alone, from reading onwards.
    pub(super) fn extend(&self, store: &Store, files: &[FileId]) -> (Self, Vec<Diagnostic>) {
        // By themselves, the built-in files at the start are checked sooner.
        let (library, own) = files.split_at(store.built_in_start(files));
        if !library.is_empty() && !own.is_empty() && !store.overrides(own) {
            let (base, earlier) = self.extend(store, library);
            let (stage, later) = base.extend(store, own);
            return (stage, [earlier, later].concat());
        }
        let modules = || files.iter().map(|&file| store.module(file));
        let units: Vec<_> = modules().map(|module| module.unit.clone()).collect();
        let (checked, found) = self.checked.extend(&units);
        let earlier = modules().flat_map(|it| [&it.reading_diagnostics, &it.import_diagnostics]);
        let diagnostics: Vec<_> =
            earlier.flatten().cloned().chain(found).map(|it| checked.at_cell(it)).collect();
        let has_errors = self.has_errors || diagnostics.iter().any(Diagnostic::is_error);
        let is_stale = units.iter().flat_map(|unit| &unit.ast.declarations).any(bears_on_the_start)
            || units.iter().any(|unit| !unit.rosters.is_empty() || !unit.ast.amendments.is_empty());
        let evaluation = if is_stale { Arc::default() } else { self.evaluation.clone() };
        (Self { checked, has_errors, evaluation }, diagnostics)
    }
}

/// Whether a declaration can add to, or change, the consts and sheets of the files before it.
fn bears_on_the_start(declaration: &Declaration) -> bool {
    use DeclarationKind as K;
    match declaration.kind {
        K::System { .. } | K::Const { .. } | K::Character { .. } => true,
        K::Stat { .. } | K::Resource(_) | K::Power { kind: PowerKind::Action, .. } => true,
        _ => declaration.overrides,
    }
}

/// Evaluation runs into what the checker has already reported: a cycle, or a line with a mistake.
fn without_cascades(
    evaluation: &[Diagnostic],
    checked: &Checked,
    sources: &Sources,
) -> Vec<Diagnostic> {
    if evaluation.is_empty() {
        return Vec::new();
    }
    let line = |span: Span| (span.file, sources.position(span).line);
    let has_cycle = checked.reported().any(|(code, _)| code == <&str>::from(NameCode::Cycle));
    let lines: FxHashSet<_> = checked.reported().filter_map(|(_, span)| span.map(line)).collect();
    let is_cascade = |it: &Diagnostic| {
        let mut places = it.span.into_iter().chain(it.related.iter().map(|(span, _)| *span));
        places.any(|span| lines.contains(&line(span))) || (has_cycle && RunMistake::is_circular(it))
    };
    evaluation.iter().filter(|it| !is_cascade(it)).cloned().collect()
}

/// A whole program, checked.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) checked: Checked,
    pub sources: Sources,
    /// Sorted by file and place.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were asked for, as against those that they import.
    pub roots: Vec<FileId>,
    /// A program with an error in any of its files cannot be played.
    pub has_errors: bool,
    stage: CheckedPrefix,
    engine: OnceLock<Arc<Engine>>,
}

impl Loaded {
    /// Every whole program passes through here once, whether it is loaded or only checked.
    pub(super) fn new(
        stage: CheckedPrefix,
        sources: &Sources,
        roots: Vec<FileId>,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let (checked, has_errors) = (stage.checked.clone(), stage.has_errors);
        let mut engine = OnceLock::new();
        let evaluation = stage.evaluation.get_or_init(|| {
            let (built, mut found) = Engine::new(checked.program.clone(), sources.clone(), false);
            engine = Arc::new(built).into();
            found.retain(|it| !checked.allows(it));
            found.into_iter().map(|it| checked.at_cell(it)).collect()
        });
        diagnostics.extend(if has_errors {
            without_cascades(evaluation, &checked, sources)
        } else {
            evaluation.clone()
        });
        let has_errors = has_errors || evaluation.iter().any(Diagnostic::is_error);
        let diagnostics = diagnostic::sorted(diagnostics, sources);
        Self { checked, sources: sources.clone(), diagnostics, roots, has_errors, stage, engine }
    }

    /// The whole program that has `files` after these.
    pub(super) fn extend(&self, store: &Store, files: &[FileId], roots: Vec<FileId>) -> Self {
        let (stage, found) = self.stage.extend(store, files);
        let is_evaluated = |it| self.stage.evaluation.get().is_some_and(|all| all.contains(it));
        let earlier = self.diagnostics.iter().filter(|it| !is_evaluated(it)).cloned();
        Self::new(stage, &store.sources, roots, earlier.chain(found).collect())
    }

    /// The program made ready to run, which is done once.
    pub(crate) fn engine(&self) -> Arc<Engine> {
        self.engine.get_or_init(|| self.new_engine(false)).clone()
    }

    pub(crate) fn new_engine(&self, covering: bool) -> Arc<Engine> {
        Arc::new(Engine::new(self.checked.program.clone(), self.sources.clone(), covering).0)
    }
}
