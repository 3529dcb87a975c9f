//! Text to syntax tree, and back again through the formatter.

pub(crate) mod ast;
