//! The text of one file.

use super::{FileId, Span};

#[derive(Debug)]
pub struct SourceFile {
    pub(crate) id: FileId,
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) text: String,
}

impl SourceFile {
    pub(crate) fn snippet(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
