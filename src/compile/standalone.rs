//! Code for values that are worked out away from the place where play gives them: for a saved play
//! whose rules have been edited, and for trying a power out.

use super::builder::{Builder, Scope, registers};
use super::power::UseCode;
use super::{Arg, Code, Image, Op, Register, Role};
use crate::check::typed::{Body, ClauseKind, Expr, Local, PowerId, UseVarId};
use crate::check::{Follow, Footprint};

impl Image {
    /// Code for a condition's argument, given `self`, the arguments of the condition that includes
    /// it, and its own earlier ones. `None` if it would roll or change something.
    pub(crate) fn argument(&self, body: &Body, including: usize, earlier: usize) -> Option<Code> {
        let mut builder = Builder::new(self, 1 + including + earlier);
        builder.arguments = registers(1, including);
        let value = builder.body(body, &registers(1 + including as Register, earlier));
        self.is_pure(body).then(|| builder.finish(value, Role::Script))
    }

    /// Code for a `let` or an input's default, given the use's frame. `None` if there is no formula,
    /// or it would roll, change something, or read the event that triggered the use.
    pub(crate) fn variable(&self, power: PowerId, variable: UseVarId) -> Option<Code> {
        let body = self.program.powers[power].kinds().find_map(|clause| match clause {
            ClauseKind::Let(id, body) if *id == variable => Some(body),
            ClauseKind::Input { var, default, .. } if *var == variable => default.as_ref(),
            _ => None,
        })?;
        self.use_formula(power, body)
    }

    /// As `variable`, for any formula among a power's clauses.
    pub(crate) fn use_formula(&self, power: PowerId, body: &Body) -> Option<Code> {
        let code = self.using(power).frame.builder(self).formula(body, Role::Power(power));
        let hears = code
            .instructions
            .iter()
            .any(|it| matches!(it.op, Op::EventField(..) | Op::Answering(_)));
        (self.is_pure(body) && !hears).then_some(code)
    }

    /// Code for one expression out of the middle of a declaration, so that a card can ask its value.
    /// It is given `self`, and then each of `locals`.
    pub(crate) fn probe(&self, locals: &[Local], expr: &Expr) -> Code {
        let mut builder = Builder::new(self, 1);
        let places = locals.iter().map(|_| Arg::Register(builder.register())).collect();
        builder.scope = Scope { locals, places, ..Scope::default() };
        let value = builder.expr(expr);
        builder.finish(value, Role::Script)
    }

    fn is_pure(&self, body: &Body) -> bool {
        let footprint = Footprint::of(&self.program, [body], Follow::Reads);
        !footprint.rolls && !footprint.changes
    }
}

impl UseCode {
    /// Whether anything may read a register once the use is being maintained.
    pub(crate) fn still_reads(&self, register: Register) -> bool {
        let fields = self.fields.iter().map(|it| &it.code);
        self.maintain.codes().chain(fields).flat_map(Code::inputs).any(|read| read == register)
    }
}
