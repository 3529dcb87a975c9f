//! Files, spans, and the one trait through which text is read.

mod file;
mod span;

pub use file::SourceFile;
pub use span::{FileId, Span};
