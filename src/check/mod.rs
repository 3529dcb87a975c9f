//! Names, types, effects, cycles and lints: from syntax trees to a typed program.

pub(crate) mod typed;
