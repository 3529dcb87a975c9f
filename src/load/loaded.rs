//! A checked program, part way and finished.

use super::store::Store;
use crate::check::Checked;
use crate::diagnostic::{self, Diagnostic};
use crate::source::{FileId, Sources};

/// Files that have been checked together, and that more can be checked on top of.
#[derive(Clone, Default)]
pub(super) struct Stage {
    checked: Checked,
    has_errors: bool,
}

impl Stage {
    /// Checks `files` on top of this. The diagnostics are theirs alone, from reading onwards.
    pub(super) fn extend(&self, store: &Store, files: &[FileId]) -> (Self, Vec<Diagnostic>) {
        let modules = || files.iter().map(|&file| store.module(file));
        let units: Vec<_> = modules().map(|module| module.unit.clone()).collect();
        let (checked, found) = self.checked.extend(&units);
        let earlier = modules().flat_map(|it| [&it.reading_diagnostics, &it.import_diagnostics]);
        let diagnostics: Vec<_> = earlier.flatten().cloned().chain(found).collect();
        let has_errors = self.has_errors || diagnostics.iter().any(Diagnostic::is_error);
        (Self { checked, has_errors }, diagnostics)
    }
}

/// A whole program, checked.
#[derive(Clone)]
pub struct Loaded {
    pub(crate) checked: Checked,
    pub sources: Sources,
    /// Sorted by file and place.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were asked for, as against those that they import.
    pub roots: Vec<FileId>,
    has_errors: bool,
}

impl Loaded {
    /// Every whole program passes through here once, whether it is loaded or only checked.
    pub(super) fn new(
        stage: Stage,
        sources: &Sources,
        roots: Vec<FileId>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let Stage { checked, has_errors } = stage;
        let diagnostics = diagnostic::sorted(diagnostics, sources);
        Self { checked, sources: sources.clone(), diagnostics, roots, has_errors }
    }

    /// A program with an error in any of its files cannot be played.
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }
}
