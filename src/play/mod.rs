//! A program and a world in play: scripts, their log, tests, and saved state.

mod console;
#[cfg(feature = "cli")]
mod coverage;
mod declared;
pub mod odds;
mod performance;
mod person;
mod rules;
mod saving;
mod session;
mod sheet;
mod state;
mod supply;
mod testing;
mod value;
mod variables;

pub use console::{Console, Entries, Reply, Request};
#[cfg(feature = "cli")]
pub(crate) use coverage::{Coverage, Place};
pub use person::Person;
pub use rules::{LoadError, Rules};
pub use session::{Played, Session};
pub use sheet::{Figure, Item as SheetItem, Sheet};
pub use state::State;
pub use testing::TestResult;
pub use value::Value;
