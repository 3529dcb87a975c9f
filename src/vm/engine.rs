//! A program that is ready to run.

use std::sync::{Arc, OnceLock};

use super::{Value, World};
use crate::check::typed::Program;
use crate::compile::{Image, Layout, Mode};
use crate::source::Sources;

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
}

impl Engine {
    /// One whose `start` is still empty.
    pub(super) fn blank(program: Arc<Program>, sources: Sources, covering: bool) -> Self {
        let layout = Arc::new(Layout::new(&program));
        Self {
            logged: Image::new(program.clone(), layout.clone(), Mode::Logged, covering),
            quiet: Image::new(program.clone(), layout.clone(), Mode::Quiet, false),
            start: World::default(),
            consts: (0..program.consts.len()).map(|_| OnceLock::new()).collect(),
            round: OnceLock::new(),
            empty: Value::list([]),
            program,
            layout,
            sources,
        }
    }
}
