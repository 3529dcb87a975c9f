//! The time from a keystroke to its diagnostics, through a real `pow lsp`.

#[path = "../tests/suite/lsp/wire.rs"]
mod wire;

fn main() {}
