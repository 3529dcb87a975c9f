//! A program that is ready to run.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::{Value, World};
use crate::check::typed::{PowerId, Program};
use crate::compile::{Image, Layout, Mode};
use crate::source::{Sources, Span};

pub(crate) struct Engine {
    pub program: Arc<Program>,
    pub layout: Arc<Layout>,
    pub sources: Sources,
    pub logged: Image,
    pub quiet: Image,
    /// The world of the declared characters.
    pub start: World,
    /// Each is worked out when it is first read.
    pub(super) consts: Box<[OnceLock<Value>]>,
    pub(super) round: OnceLock<Value>,
    /// `[]`.
    pub(super) empty: Value,
    reached: Mutex<FxHashSet<Span>>,
}

impl Engine {
    /// The points of coverage that play and odds have reached, if it was made to record them.
    pub(crate) fn reached(&self) -> MutexGuard<'_, FxHashSet<Span>> {
        self.reached.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A power that is only a passive is never used, so coverage has to be told of it.
    pub(super) fn reach_passive(&self, id: PowerId) {
        let power = &self.program.powers[id];
        if self.logged.covering && power.is_only_passive() {
            self.reached().insert(power.heading.span);
        }
    }

    /// One whose `start` is still empty.
    pub(super) fn blank(program: Arc<Program>, sources: Sources, covering: bool) -> Self {
        let layout = Arc::new(Layout::new(&program));
        Self {
            logged: Image::new(program.clone(), layout.clone(), Mode::Logged, covering),
            quiet: Image::new(program.clone(), layout.clone(), Mode::Quiet, covering),
            start: World::default(),
            consts: (0..program.consts.len()).map(|_| OnceLock::new()).collect(),
            round: OnceLock::new(),
            empty: Value::list([]),
            reached: Mutex::default(),
            program,
            layout,
            sources,
        }
    }
}
