//! A language for tabletop powers: check them, play them against characters, and get their exact odds.
//!
//! Load [`Rules`], and play them in a [`Session`].

mod analysis;
pub mod assist;
pub mod balance;
mod cards;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod components;
mod console;
mod diagnostic;
mod dice;
#[cfg(feature = "cli")]
mod host;
mod load;
#[cfg(feature = "cli")]
mod lsp;
mod parallel;
mod render;
#[cfg(feature = "cli")]
mod repl;
mod session;
mod shared;
mod source;
mod state;
mod study;
mod syntax;
mod table;
mod text;
mod vm;

pub use cards::Card;
pub use console::{Console, Entries, HostRequest, Reply};
pub use diagnostic::{Diagnostic, Fix, JsonDiagnostic, Look, Severity, printable};
pub use load::{LibraryFiles, Licence, PathError, Workspace};
pub use render::Listing;
pub use session::{
    CharacterSheet, LoadError, Person, Played, Rules, Session, SheetFigure, SheetItem, TestResult,
    Value,
};
#[cfg(feature = "supplied-libraries")]
pub use source::library::supply_libraries;
pub use source::{
    Decoded, Entry, EntryKind, FileId, Files, MAX_FILE_BYTES, MemoryFiles, Position, SourceFile,
    Sources, Span, Wanted,
};
pub use state::State;
pub use vm::{LogEntry, LogKind};

/// A map that keeps its keys in the order first met.
type FxIndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type FxIndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// The odds of scripts from a session's present state, which is left as it is.
pub mod odds {
    pub use crate::render::Format;
    pub use crate::study::{
        Advice, BestPlay, Distribution, Explanation, Extreme, Fraction, Gap, Goal, Method, Odds,
        Outcome, Part, Policy, Precision, Progress, Request, Scale, Simulation, Study, Sweep,
        SweepPoint, Tally, Trials, Worker, audit_plans,
    };
}

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
