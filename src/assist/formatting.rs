//! Formatting as one edit, which spares the lines at either end that stay as they are.

use super::{Assistant, Edit};
use crate::source::{FileId, Span};
use crate::syntax;

impl Assistant {
    /// `None` if the file is already laid out, has a syntax error or is built in.
    pub fn format(&self, file: FileId) -> Option<Edit> {
        let source = self.source(file);
        let is_legible = self.workspace.reading_diagnostics(file).is_empty();
        let (old, new) = (source.text(), syntax::format(source).ok()?);
        if old == new || !is_legible || self.library(file).is_some() {
            return None;
        }
        let start = shared_length(lines(old), lines(&new));
        let tail = shared_length(lines(&old[start..]).rev(), lines(&new[start..]).rev());
        Some((Span::new(file, start..old.len() - tail), new[start..new.len() - tail].into()))
    }
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

fn shared_length<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
}
