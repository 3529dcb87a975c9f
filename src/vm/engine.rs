//! A program that is ready to run.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use elsa::sync::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Value, World};
use crate::check::typed::{CreatureId, Heading, PowerId, Program, Sheet, SheetId, TemplateId};
use crate::compile::{Cells, Image, Layout, Mode};
use crate::source::{Sources, Span};

pub(crate) struct Engine {
    pub program: Arc<Program>,
    pub layout: Arc<Layout>,
    pub sources: Sources,
    pub logged: Image,
    pub quiet: Image,
    deciding: OnceLock<Image>,
    /// The world of the declared characters.
    pub start: World,
    /// Each is worked out when it is first read.
    pub(super) consts: Cells<Value>,
    pub(super) round: OnceLock<Value>,
    /// `[]`.
    pub(super) empty: Value,
    pub(super) no_fields: Arc<Vec<Value>>,
    pub(super) prototypes: Cells<World>,
    /// By tag: the template and the name of each creature that any play has spawned.
    spawned: FrozenVec<Box<(TemplateId, Heading)>>,
    tags: Mutex<FxHashMap<(TemplateId, usize), usize>>,
    reached: Mutex<FxHashSet<Span>>,
}

impl Engine {
    /// The id of "Wolf 2" at some position, unless there is no room for another.
    pub(crate) fn spawned_id(
        &self,
        template: TemplateId,
        number: usize,
        index: usize,
    ) -> Option<CreatureId> {
        let mut tags = self.tags.lock().unwrap_or_else(PoisonError::into_inner);
        let tag = *tags.entry((template, number)).or_insert_with(|| {
            let own = &self.program.templates[template].heading;
            let (name, title) = (
                format!("{} {number}", own.name).into(),
                Some(format!("{} {number}", own.words())),
            );
            self.spawned
                .push_get_index(Box::new((template, Heading { name, title, ..own.clone() })))
        });
        (index < CreatureId::ROOM.0 && tag < CreatureId::ROOM.1)
            .then(|| CreatureId::spawned(index, tag))
    }

    /// Of any creature but `nobody`, whether or not it is in play.
    pub(crate) fn heading(&self, id: CreatureId) -> &Heading {
        id.tag()
            .and_then(|tag| self.spawned.get(tag))
            .map_or_else(|| &self.program.creatures[id].heading, |it| &it.1)
    }

    /// Its own sheet, or the template that it was spawned from.
    pub(crate) fn sheet(&self, id: CreatureId) -> &Sheet {
        self.program.sheet(self.sheet_id(id))
    }

    pub(crate) fn sheet_id(&self, id: CreatureId) -> SheetId {
        let template = id.tag().and_then(|tag| self.spawned.get(tag));
        template.map_or(SheetId::Creature(id), |it| SheetId::Template(it.0))
    }

    /// The code that best play runs.
    pub(crate) fn deciding(&self) -> &Image {
        self.deciding.get_or_init(|| {
            let (program, layout) = (self.program.clone(), self.layout.clone());
            Image::new(program, layout, Mode::Deciding, self.quiet.covering)
        })
    }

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
            deciding: OnceLock::new(),
            start: World::default(),
            consts: Cells::new(program.consts.len()),
            round: OnceLock::new(),
            empty: Value::list([]),
            no_fields: Arc::default(),
            prototypes: Cells::new(program.templates.len()),
            spawned: FrozenVec::new(),
            tags: Mutex::default(),
            reached: Mutex::default(),
            program,
            layout,
            sources,
        }
    }
}
