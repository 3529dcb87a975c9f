//! Every text that has been read, by number.

use std::sync::{Arc, Mutex, PoisonError};

use elsa::sync::FrozenVec;

use super::{FileId, Position, SourceFile, Span};

/// An append-only list of files. Clones share it, on any thread.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Arc<FrozenVec<Arc<SourceFile>>>,
    /// Held from choosing a file's number until it is in the list.
    adding: Arc<Mutex<()>>,
}

impl Sources {
    pub fn add(&self, name: impl Into<String>, text: impl Into<String>) -> Arc<SourceFile> {
        let _turn = self.adding.lock().unwrap_or_else(PoisonError::into_inner);
        let file = Arc::new(SourceFile::new(FileId(self.files.len() as u32), name, text));
        self.files.push(file.clone());
        file
    }

    /// Gives a file new text under its old number. Earlier clones keep the old text, so that the
    /// spans made from it stay true.
    pub(crate) fn replace(&mut self, id: FileId, text: String) -> Arc<SourceFile> {
        let file = Arc::new(SourceFile::new(id, self.get(id).name(), text));
        Arc::make_mut(&mut self.files).as_mut()[id.0 as usize] = file.clone();
        file
    }

    /// # Panics
    /// If the number came from other sources.
    pub fn get(&self, id: FileId) -> &SourceFile {
        self.files.get(id.0 as usize).expect("a span is read from the sources that it came from")
    }

    pub(crate) fn snippet(&self, span: Span) -> &str {
        self.get(span.file).snippet(span)
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.get(span.file).position(span.start)
    }
}
