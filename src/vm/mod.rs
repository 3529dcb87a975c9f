//! The world, and the one interpreter.
//!
//! A `Machine` runs until it needs something from outside, such as a die or an answer, and then
//! stops. Whoever drives it supplies that and runs it again. It can be copied at any stop, which is
//! how exact odds try every face.
//!
//! Two conventions keep that true. What the engine does between instructions (the steps of an
//! event, the passing of time) is a stack of `Task`s, and never the Rust call stack. And an
//! instruction or a task reads all that it needs before it changes anything, since reading a
//! counter may stop the machine, after which that step starts again.
//!
//! `Machine` only interprets. Beside it, a `Narrator` words the log, `setup` builds the sheets, an
//! `Inspector` answers questions about a world, and a `SymbolicMachine` serves odds.

mod agenda;
mod applications;
mod clock;
mod conditions;
mod costs;
mod countdowns;
mod counter;
mod decisions;
mod dice_values;
mod engine;
mod estimate;
mod events;
mod execute;
mod forms;
mod identity;
mod inspector;
mod lapses;
mod learned_powers;
mod lists;
mod log;
mod machine;
mod maintain;
mod maintained;
mod memo;
mod modifiers;
mod narrator;
mod number;
mod omissions;
mod ordering;
mod phases;
mod pools;
mod quick;
mod ranking;
mod ranks;
mod repertoire;
mod roll;
mod roll_events;
mod roll_log;
mod segments;
mod setup;
mod show;
mod slots;
mod spawning;
mod symbolic;
mod symmetry;
mod task;
mod trace;
mod tracing;
mod uses;
mod value;
mod world;
mod written;

pub(crate) use counter::{Address, CellStatistics, CounterQuery, Plan, Profile, Shift, UNBOUNDED};
pub(crate) use decisions::Decision;
pub(crate) use engine::Engine;
pub(crate) use inspector::Inspector;
pub(crate) use log::Log;
pub use log::{LogEntry, LogKind};
pub(crate) use machine::{MAX_STEPS, Machine, Prompt, Stop};
pub(crate) use memo::Memo;
pub(crate) use modifiers::Contribution;
pub(crate) use number::{MAX_DIGITS, seconds, ticks};
pub(crate) use omissions::{Omissions, Omitted};
pub(crate) use phases::{Epoch, Phase};
pub(crate) use pools::{Deferred, PendingPools, PoolSolver, Solving};
pub(crate) use ranking::{Keying, Sorting};
pub(crate) use roll::PendingRoll;
pub(crate) use segments::Segment;
pub(crate) use slots::Slot;
pub(crate) use symbolic::SymbolicMachine;
pub(crate) use tracing::CLOCK_REACH;
pub(crate) use uses::REFUSED;
pub(crate) use value::{Handle, PowerValue, Value};
pub(crate) use world::{
    Active, Applied, Beat, Creature, Creatures, Expiry, Guarded, Known, Order, Recovery, Spent,
    TICKS_PER_SECOND, Timers, Until, World,
};
pub(crate) use written::{Lesson, Written};

use machine::{Flow, Signal};
use task::Task;

pub(crate) use crate::shared::{Shared, fingerprint};
