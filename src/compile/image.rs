//! A program's bytecode, made a declaration at a time as play needs it.

use std::sync::{Arc, OnceLock};

use elsa::sync::{FrozenMap, FrozenVec};
use rustc_hash::FxHashMap;

use super::attribute::{AttributeCode, SheetCode};
use super::builder::Builder;
use super::power::{LearnCode, UseCode};
use super::status::StatusCode;
use super::{Arg, Cells, Code, HandlerCode, Layout, Op, Role, StatusId, Watched, builder, script};
use crate::check::Footprint;
use crate::check::typed::{
    AttributeId, Body, ClauseKind, ConstId, Expr, FieldId, Function, FunctionId, Guard, HandlerId,
    Heading, PowerId, Program, ScenarioId, SheetId, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// For play: every roll and change is told.
    Logged,
    /// For odds and simulation: nothing is told, and dice are combined where that gives the same odds.
    Quiet,
    /// For best play: as quiet, but it stops at each decision, and moves no die past one.
    Deciding,
}

pub(crate) struct Image {
    pub program: Arc<Program>,
    pub layout: Arc<Layout>,
    pub mode: Mode,
    /// Whether the code records which clauses and branches it reaches.
    pub covering: bool,
    consts: Lazy<Code>,
    functions: Lazy<Code>,
    scenarios: Lazy<Code>,
    attributes: Lazy<AttributeCode>,
    readers: Lazy<Code>,
    sheets: Lazy<SheetCode>,
    rules: Lazy<HandlerCode>,
    statuses: Lazy<StatusCode>,
    learnings: Lazy<LearnCode>,
    uses: Lazy<UseCode>,
    /// For each power, the position of the clause that sets each field.
    fields: Lazy<FxHashMap<FieldId, usize>>,
    dropping: OnceLock<Code>,
    idle: OnceLock<Code>,
    round: OnceLock<Code>,
    /// By address: holding each guard keeps its address from being used again.
    guards: FrozenMap<usize, Box<(Arc<Guard>, Watched)>>,
    /// Statements that the compiler has rewritten, which must last as long as those it was given.
    pub(super) rewritten: FrozenVec<Vec<Expr>>,
    /// The types of the lists that the program draws from.
    pub(super) dealt: OnceLock<Vec<Type>>,
}

struct Lazy<T>(Cells<Box<T>>);

impl<T> Lazy<T> {
    fn new(len: usize) -> Self {
        Self(Cells::new(len))
    }

    #[inline]
    fn get(&self, index: u32, make: impl FnOnce() -> T) -> &T {
        self.0[index as usize].get_or_init(|| Box::new(make()))
    }
}

impl Image {
    pub(crate) fn new(
        program: Arc<Program>,
        layout: Arc<Layout>,
        mode: Mode,
        covering: bool,
    ) -> Self {
        Self {
            consts: Lazy::new(program.consts.len()),
            functions: Lazy::new(program.functions.len()),
            scenarios: Lazy::new(program.scenarios.len()),
            attributes: Lazy::new(program.attributes.len()),
            readers: Lazy::new(program.attributes.len()),
            sheets: Lazy::new(program.creatures.len() + program.templates.len()),
            rules: Lazy::new(program.handlers.len()),
            statuses: Lazy::new(layout.statuses.len()),
            learnings: Lazy::new(program.powers.len()),
            uses: Lazy::new(program.powers.len()),
            fields: Lazy::new(program.powers.len()),
            dropping: OnceLock::new(),
            idle: OnceLock::new(),
            round: OnceLock::new(),
            guards: FrozenMap::new(),
            rewritten: FrozenVec::new(),
            dealt: OnceLock::new(),
            program,
            layout,
            mode,
            covering,
        }
    }

    pub(crate) fn constant(&self, id: ConstId) -> &Code {
        self.consts.get(id.0, || {
            let declared = &self.program.consts[id];
            let mut builder = Builder::new(self, 1);
            let value = builder.body(&declared.value, &[]);
            builder.emit(Op::Remember(id), [value]);
            builder.finish(value, formula(&declared.heading))
        })
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Code {
        self.functions.get(id.0, || {
            let Function { heading, parameters, body, .. } = &self.program.functions[id];
            let mut builder = Builder::new(self, 1 + parameters.len());
            builder.scripted = self.layout.functions_move_clock(&self.program)
                && Footprint::of_expr(&self.program, &body.expr).moves_clock;
            let value = builder.body(body, &builder::registers(1, parameters.len()));
            builder.finish(value, formula(heading))
        })
    }

    pub(crate) fn scenario(&self, id: ScenarioId) -> &Code {
        self.scenarios.get(id.0, || script::scenario(self, &self.program.scenarios[id]))
    }

    pub(crate) fn attribute(&self, id: AttributeId) -> &AttributeCode {
        self.attributes.get(id.0, || AttributeCode::new(self, &self.program.attributes[id]))
    }

    /// Reads an attribute as play does, given `[creature, index]`.
    pub(crate) fn reader(&self, id: AttributeId) -> &Code {
        self.readers.get(id.0, || {
            let mut builder = Builder::new(self, 2);
            let value = builder.modified(id, [0, 1].map(Arg::Register));
            builder.finish(value, formula(&self.program.attributes[id].heading))
        })
    }

    pub(crate) fn sheet(&self, id: SheetId) -> &SheetCode {
        let at = match id {
            SheetId::Creature(id) => id.0,
            SheetId::Template(id) => self.program.creatures.len() as u32 + id.0,
        };
        self.sheets.get(at, || SheetCode::new(self, self.program.sheet(id)))
    }

    pub(crate) fn rule(&self, id: HandlerId) -> &HandlerCode {
        self.rules.get(id.0, || HandlerCode::of_rule(self, &self.program.handlers[id]))
    }

    pub(crate) fn status(&self, id: StatusId) -> &StatusCode {
        self.statuses.get(id.0, || StatusCode::new(self, self.layout.status(id).origin))
    }

    pub(crate) fn learning(&self, id: PowerId) -> &LearnCode {
        self.learnings.get(id.0, || LearnCode::new(self, id))
    }

    pub(crate) fn using(&self, id: PowerId) -> &UseCode {
        self.uses.get(id.0, || UseCode::new(self, id))
    }

    pub(super) fn field_formula(&self, power: PowerId, field: FieldId) -> Option<&Body> {
        let clauses = &self.program.powers[power].clauses;
        let formula = |at: usize| match &clauses[at].kind {
            ClauseKind::Field(id, body) => Some((*id, body)),
            _ => None,
        };
        let positions = self.fields.get(power.0, || {
            (0..clauses.len()).filter_map(|at| Some((formula(at)?.0, at))).collect()
        });
        Some(formula(*positions.get(&field)?)?.1)
    }

    /// The transaction of a `drops`, which is given `[self, power, targets]`.
    pub(crate) fn dropping(&self) -> &Code {
        self.dropping.get_or_init(|| {
            let mut builder = Builder::new(self, 3);
            builder.emit(Op::EndUses, builder::registers(1, 2));
            builder.emit(Op::Commit, []);
            builder.emit(Op::Settle, []);
            builder.finish(Arg::Int(1), Role::Script)
        })
    }

    /// Code that does nothing, for a machine that is only asked questions.
    pub(crate) fn idle(&self) -> &Code {
        self.idle.get_or_init(|| Builder::new(self, 1).finish(Arg::Int(0), Role::Script))
    }

    /// The length of a round, in seconds.
    pub(crate) fn round(&self) -> &Code {
        self.round.get_or_init(|| {
            match self.program.system.as_ref().and_then(|it| it.round.as_ref()) {
                Some(body) => Builder::routine(
                    self,
                    body,
                    0,
                    Role::Formula { name: "round".into(), hidden: false },
                ),
                None => Builder::new(self, 1).finish(Arg::Int(6), Role::Script),
            }
        })
    }

    pub(crate) fn guard(&self, guard: &Arc<Guard>) -> &Watched {
        let address = Arc::as_ptr(guard).addr();
        let compile = || Box::new((guard.clone(), Watched::of_guard(self, guard)));
        &self.guards.get(&address).unwrap_or_else(|| self.guards.insert(address, compile())).1
    }
}

pub(super) fn formula(heading: &Heading) -> Role {
    Role::Formula { name: heading.name.clone(), hidden: heading.hidden }
}
