//! The REPL without its terminal: an entry goes in, and a reply comes out.
//!
//! To add a command, write a function of the shape of `commands::CommandFn` and give it a row in
//! `commands::COMMANDS`. Help, completion and near names follow from the row.

mod balance;
mod card;
mod commands;
mod complete;
mod entries;
mod layout;
mod odds;
mod powers;
mod why;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use entries::Entries;

use crate::check::Item;
use crate::check::typed::{Body, CreatureId, Expr, Type};
use crate::diagnostic::run::RunMistake;
use crate::diagnostic::{Diagnosed, Diagnostic, Mistake, listed};
use crate::render::Format;
use crate::session::{CharacterSheet, Person, Played, Prepared, Rules, Runner, Session, as_script};
use crate::state::State;
use crate::study::{Progress, Study};
use crate::vm::{self, LogEntry};

/// How many entries can be undone.
const MOST_UNDOS: usize = 1_000;
/// Each step may hold its own list of all the conditions and uses in play, and one that declares
/// something holds its own layout and starting world. Where those would come to more items than
/// this, fewer steps are kept, down to `FEWEST_UNDOS`.
const MOST_REMEMBERED: usize = 250_000;
const FEWEST_UNDOS: usize = 20;

/// A session that is played an entry at a time, with commands and undo. A clone is a separate
/// play from the same point.
#[derive(Clone)]
pub struct Console {
    pub(crate) session: Session,
    seed: u64,
    /// The latest is last.
    history: VecDeque<Arc<UndoStep>>,
    /// The number of the present entry.
    entry: usize,
    /// Is told how long work is going.
    pub(crate) watcher: Arc<dyn Fn(Progress) + Send + Sync>,
}

/// An entry that changed something, and how things stood before it.
#[derive(Clone)]
struct UndoStep {
    entry: String,
    session: Session,
    seed: u64,
}

/// What came of an entry, in the order that it should be shown.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reply {
    pub log: Vec<LogEntry>,
    /// A script's last value, or what a command says. It has no line end at its end.
    pub text: String,
    /// The answer to `:odds` or `:sim`, for the front end to lay out or chart.
    pub odds: Option<Study>,
    /// Whether every one of its outcomes was asked for.
    pub lists_all: bool,
    /// How they were asked to be printed.
    pub format: Format,
    /// The file that they were asked to be drawn to.
    pub chart: Option<String>,
    /// A confirmation, which only a person needs.
    pub notice: Option<String>,
    /// They point into the sources of the console's rules.
    pub diagnostics: Vec<Diagnostic>,
    pub request: Option<HostRequest>,
}

/// A command that only the front end can carry out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostRequest {
    /// `replace` allows a file that holds another play to be overwritten.
    Save {
        file: Option<String>,
        replace: bool,
    },
    Load {
        file: Option<String>,
    },
    Reload,
    Quit,
}

/// A command's reply, or why it has none.
pub(crate) type Response<T = Reply> = Result<T, Vec<Diagnostic>>;

impl Reply {
    pub(crate) fn says(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn has_error(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl Console {
    /// Takes a session over, and starts its dice from `seed`.
    pub fn new(mut session: Session, seed: u64) -> Self {
        session.reseed(seed);
        Self { session, seed, history: VecDeque::new(), entry: 1, watcher: Arc::new(|_| ()) }
    }

    /// Has `watcher` told how long work is going, from any thread.
    pub fn watch(&mut self, watcher: impl Fn(Progress) + Send + Sync + 'static) {
        self.watcher = Arc::new(watcher);
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// As [`Session::sheets`].
    pub fn sheets(&self) -> Vec<CharacterSheet> {
        self.session.sheets()
    }

    /// Takes a command, or statements and declarations. With no `person`, no question is asked.
    pub fn enter(&mut self, entry: &str, person: Option<&mut dyn Person>) -> Reply {
        self.session.interrupt.iter().for_each(|flag| flag.store(false, Ordering::Relaxed));
        let answer = match entry.trim().strip_prefix(':') {
            Some(command) => commands::obey(self, command),
            None => self.play(entry, person),
        };
        self.entry += 1;
        answer.unwrap_or_else(|diagnostics| Reply { diagnostics, ..Reply::default() })
    }

    /// As [`Session::load`]. Undoing it is told as undoing `entry`.
    pub fn load(&mut self, entry: &str, state: &State) -> Diagnosed {
        let before = self.step(entry);
        self.session.load(state).inspect(|_| self.remember(before))
    }

    /// As [`Session::reload`]. Earlier entries can still be undone, under the new rules.
    pub fn reload(&mut self, rules: &Rules) -> Diagnosed {
        self.session.reload(rules)
    }

    /// Whether dice have been rolled by chance, and the seed is still this one.
    #[cfg(feature = "cli")]
    pub(crate) fn has_drawn_from(&self, seed: u64) -> bool {
        self.seed == seed && self.session.dice.has_drawn
    }

    /// What messages call the present entry.
    pub(crate) fn source_name(&self) -> String {
        format!("<entry {}>", self.entry)
    }

    fn play(&mut self, entry: &str, person: Option<&mut dyn Person>) -> Response {
        let before = self.step(entry);
        let Played { log, value, diagnostics } =
            self.session.run_named(&self.source_name(), entry, person);
        if self.session.is_interrupted() {
            // Dice that were rolled stay rolled.
            let generator = self.session.dice.generator.take();
            self.session = before.session;
            self.session.dice.generator = generator;
            return Err(vec![
                RunMistake::Interrupted.at(None).help("all that the line did is undone"),
            ]);
        }
        let text = value.map(|value| value.to_string()).unwrap_or_default();
        let reply = Reply {
            log,
            text,
            notice: self.newly_declared(&before.session),
            diagnostics,
            ..Reply::default()
        };
        if self.has_changed_since(&before.session) {
            self.remember(before);
        } else if let Some(slip) =
            commands::missing_colon(self, entry).filter(|_| reply.has_error())
        {
            return Err(vec![slip]);
        }
        Ok(reply)
    }

    fn newly_declared(&self, before: &Session) -> Option<String> {
        if self.session.rules.is_same(&before.rules) {
            return None;
        }
        let (checked, program) =
            (&self.session.rules.loaded.checked, &self.session.rules.engine.program);
        let each = self.session.declared.latest().filter_map(|(name, replaces)| {
            let again = if replaces { " again" } else { "" };
            Some(format!("the {} `{name}`{again}", program.noun(checked.find(name)?)))
        });
        Some(listed(each, "and")).filter(|all| !all.is_empty()).map(|all| format!("declared {all}"))
    }

    fn has_changed_since(&self, before: &Session) -> bool {
        !self.session.has_same_state(before)
            || self.session.variables.changes != before.variables.changes
            || self.session.dice.waiting() != before.dice.waiting()
    }

    fn step(&self, entry: &str) -> UndoStep {
        UndoStep { entry: entry.trim().into(), session: self.session.clone(), seed: self.seed }
    }

    fn remember(&mut self, step: UndoStep) {
        let Session { world, rules, .. } = &step.session;
        let mut size = 1 + world.conditions.len() + world.uses.len();
        if !rules.is_same(&self.session.rules) {
            let vm::Engine { layout, program, .. } = &*rules.engine;
            size += layout.statuses.len() + program.powers.len() + program.creatures.len();
        }
        let room = (MOST_REMEMBERED / size).clamp(FEWEST_UNDOS, MOST_UNDOS);
        self.history.push_back(Arc::new(step));
        self.history.drain(..self.history.len().saturating_sub(room));
    }

    /// Takes back the latest entry that changed something, and yields it with any warnings.
    fn undo(&mut self) -> Response<Option<(String, Vec<Diagnostic>)>> {
        let files = &self.session.declared.files;
        let warnings = match self.history.back_mut() {
            Some(step) if !step.session.declared.files.is_same(files) => {
                Arc::make_mut(step).session.reload(files)?
            }
            _ => Vec::new(),
        };
        Ok(self.history.pop_back().map(Arc::unwrap_or_clone).map(|step| {
            (self.session, self.seed) = (step.session, step.seed);
            (step.entry, warnings)
        }))
    }

    /// Checks a command's argument as a script.
    pub(crate) fn check(&self, text: &str) -> Response<Prepared> {
        self.session.prepare(&self.source_name(), text)
    }

    /// The value of part of a checked script, in a copy of the present.
    fn evaluate(&self, prepared: &Prepared, part: &Expr) -> Response<vm::Value> {
        let Session { rules, world, dice, interrupt, .. } =
            prepared.extended.as_ref().unwrap_or(&self.session);
        let body = Body { locals: prepared.script.body.locals.clone(), expr: part.clone() };
        let (dice, interrupt) = (&mut dice.clone(), interrupt.as_deref());
        let runner = Runner { engine: &rules.engine, dice, prompter: None, interrupt };
        runner.play(&body, world.clone(), &prepared.given).result.map_err(|error| vec![*error])
    }

    /// As `check`, where a spawned creature may be given by its name.
    fn check_naming(&self, text: &str) -> Response<Prepared> {
        self.check(&as_script(&self.session.rules.engine, &self.session.world, text))
    }

    /// The creature in play that a command's argument stands for, by its name, its title or a script.
    pub(crate) fn creature(&self, command: &'static str, text: &str) -> Response<CreatureId> {
        let (id, Session { rules, world, .. }) = (self.any_creature(command, text)?, &self.session);
        let gone = || {
            vec![Diagnostic {
                help: None,
                ..RunMistake::NotInPlay { name: rules.engine.name(id).into() }.at(None)
            }]
        };
        world.holds(id).then_some(id).ok_or_else(gone)
    }

    fn any_creature(&self, command: &'static str, text: &str) -> Response<CreatureId> {
        let Session { rules, world, variables, .. } = &self.session;
        let is_called = |name: &str| name.to_lowercase() == text.trim_matches('"').to_lowercase();
        let mut called = world.creatures.iter().map(|it| it.id).filter(|&id| {
            is_called(&rules.engine.heading(id).name) || is_called(rules.engine.name(id))
        });
        if let (Some(id), None, None) = (called.next(), called.next(), variables.get(text)) {
            return Ok(id);
        }
        if let Some((template, number)) = text.split_once(' ')
            && let (Some(Item::Template(_)), Ok(0u32..)) =
                (rules.loaded.checked.find(template), number.parse())
        {
            let wants = "a creature that is in play, as `:sheet` alone lists them";
            return Err(commands::wrong_argument(command, wants, self.someone()));
        }
        let prepared = self.check_naming(text)?;
        let script = &prepared.script.body.expr;
        let is_creature = script.ty == Type::Creature && prepared.extended.is_none();
        let found = if is_creature { self.evaluate(&prepared, script)?.creature() } else { None };
        found.ok_or_else(|| commands::wrong_argument(command, "a character", self.someone()))
    }

    /// A character to use in an example.
    fn someone(&self) -> &str {
        self.session.rules.engine.program.someone().unwrap_or("NAME")
    }
}
