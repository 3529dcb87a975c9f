//! What checking turns up on the way.

use super::lint::Doubt;
use super::notes::Obligation;
use super::{Item, Reference};
use crate::diagnostic::{Diagnostic, nearest, shortened_to};
use crate::source::Span;

/// How many names may be compared in search of suggestions, so that many mistakes in a large
/// program still take linear time.
const COMPARISON_LIMIT: usize = 500_000;

#[derive(Default)]
pub(super) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub obligations: Vec<Obligation>,
    pub doubts: Vec<Doubt>,
    /// Code that could not be understood, around which no warning can be trusted.
    pub broken: Vec<Span>,
    /// Kept only for an editor.
    pub references: Option<Vec<Reference>>,
    /// Declarations whose types were wanted before they were known.
    pub awaited: Vec<Item>,
    comparisons: usize,
}

/// How much had been found at some point.
#[derive(Clone, Copy)]
pub(super) struct Mark([usize; 5]);

impl Findings {
    pub(super) fn with_references() -> Self {
        Self { references: Some(Vec::new()), ..Self::default() }
    }

    pub(super) fn mark(&self) -> Mark {
        let references = self.references.as_ref().map_or(0, Vec::len);
        Mark([
            self.diagnostics.len(),
            self.obligations.len(),
            self.doubts.len(),
            self.broken.len(),
            references,
        ])
    }

    /// Forgets all that was found since the mark, before the same code is checked again.
    pub(super) fn rewind(
        &mut self,
        Mark([diagnostics, obligations, doubts, broken, references]): Mark,
    ) {
        self.diagnostics.truncate(diagnostics);
        self.obligations.truncate(obligations);
        self.doubts.truncate(doubts);
        self.broken.truncate(broken);
        self.references.iter_mut().for_each(|all| all.truncate(references));
    }

    /// The candidate that `name` is most likely a slip for.
    pub(super) fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Option<String> {
        if self.comparisons > COMPARISON_LIMIT {
            return None;
        }
        let candidates: Vec<_> = candidates.into_iter().filter(|&it| it != name).collect();
        self.comparisons += candidates.len();
        let near = nearest(name, candidates.iter().copied());
        near.or_else(|| shortened_to(name, candidates)).map(String::from)
    }
}
