//! Exact odds and simulation: two ways of driving the interpreter.

use crate::check::typed::Measure;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::run::RunMistake;
use crate::vm::{Machine, Value};

/// The value of a `chance` or `mean` block, from a machine at its start.
pub(crate) fn measure(machine: Machine, _: Measure) -> Result<Value, Box<Diagnostic>> {
    Err(machine.blame(RunMistake::Unchecked))
}
