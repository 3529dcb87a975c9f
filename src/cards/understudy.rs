//! Copies of powers for rehearsals to play. Each keeps the real steps, cost and `before` included,
//! as far as some point, and does nothing after it.
//!
//! An engine costs as much as its whole program, so one holds the copies of every power: each is a
//! mode of the power, and a hidden input chooses it. A use that does not give that input is whole.

use std::sync::Arc;

use crate::check::typed::{
    Body, Clause, ClauseKind, Context, Expr, ExprKind, Heading, Local, Mode, Power, PowerId,
    Program, Stage, Step, Targeting, Type, UseVarId, contexts_used,
};
use crate::source::Span;
use crate::vm::Engine;

/// The last stage that each copy plays. Only the first heeds `needs`, `where` and `frequency`, and
/// the last fails unless the target saves.
const CUTS: [Stage; 4] = [Stage::Paying, Stage::Before, Stage::Each, Stage::Save];

pub(super) struct Understudies {
    pub engine: Engine,
    /// The hidden input: 0 for the whole power, and then one number for each cut.
    pub selector: UseVarId,
}

impl Understudies {
    /// Of the powers that have no trigger.
    pub(super) fn new(engine: &Engine) -> Self {
        let mut program = (*engine.program).clone();
        let var = Local { heading: Heading::default(), ty: Type::Int, mutable: false };
        let selector = program.use_vars.push(var);
        let (default, read) = (ExprKind::Int(0), ExprKind::Context(Context::UseVar(selector)));
        let input = ClauseKind::Input { var: selector, within: None, default: Some(body(default)) };
        let choosing = [(Stage::Input, input), (Stage::Field, ClauseKind::Modes(body(read)))].map(
            |(stage, kind)| Arc::new(Clause { kind, stage, span: Span::default(), doc: None }),
        );
        for (id, _) in engine.program.declared_powers().filter(|(_, it)| it.cues().is_empty()) {
            let cuts = [None].into_iter().chain(CUTS.map(Some));
            let all = cuts.map(|it| add_mode(&mut program, &engine.program, id, id, it)).collect();
            let power = program.powers.get_mut(id);
            power.modes = all;
            power.inputs.push(selector);
            power.clauses.retain(|it| !matches!(it.kind, ClauseKind::Modes(_)));
            power.clauses.extend(choosing.clone());
        }
        Self { engine: engine.with_program(program), selector }
    }
}

/// Adds a copy of a power of `real`, and of its own modes, as a mode of `of`.
fn add_mode(
    program: &mut Program,
    real: &Program,
    id: PowerId,
    of: PowerId,
    cut: Option<Stage>,
) -> PowerId {
    let power = &real.powers[id];
    let mut clauses = cut.map_or_else(|| power.clauses.clone(), |cut| cut_down(power, cut));
    clauses.retain(|it| it.is_of_a_mode());
    let mode = Some(Mode { of, label: String::new(), doc: None });
    let copy = program.powers.push(Power { action: false, clauses, mode, ..power.clone() });
    let modes = power.modes.iter().map(|&it| add_mode(program, real, it, copy, cut)).collect();
    program.powers.get_mut(copy).modes = modes;
    copy
}

/// A trigger cannot be taken from just one mode, so its power is cut down in a program of its own.
pub(super) fn untriggered(real: &Program, mode: PowerId, cut: Stage) -> Program {
    let mut program = real.clone();
    for id in real.lineage(mode) {
        program.powers.get_mut(id).clauses = cut_down(&real.powers[id], cut);
    }
    program
}

/// Among the cuts.
pub(super) fn position(cut: Stage) -> usize {
    CUTS.partition_point(|&it| it < cut)
}

/// Whether it is given a target. One that comes from the event that it answers may be anyone.
pub(super) fn takes_target(power: &Power) -> bool {
    let is_anyone = reads_event(&power.clauses, |it| it.stage == Stage::Aiming);
    power.targeting().is_some_and(|it| is_anyone || !matches!(it, Targeting::Fixed(_)))
}

/// The clauses of a power that stops after `cut`.
fn cut_down(power: &Power, cut: Stage) -> Vec<Arc<Clause>> {
    let span = power.heading.span;
    let clause = |stage, kind| Arc::new(Clause { kind, stage, span, doc: None });
    let anyone = clause(Stage::Aiming, ClauseKind::Target(Targeting::One { filter: None }));
    let kept = |it: &Arc<Clause>| match &it.kind {
        _ if it.stage > cut && it.stage <= Stage::After => None,
        _ if cut == Stage::Paying => Some(it.clone()),
        ClauseKind::Needs(_) | ClauseKind::Frequency { .. } => None,
        ClauseKind::Target(_) if takes_target(power) => Some(anyone.clone()),
        _ => Some(it.clone()),
    };
    let mut clauses: Vec<_> = power.clauses.iter().filter_map(kept).collect();
    // No sheet tells what event a power answers, so one that reads it stays unusable.
    if !reads_event(&clauses, |it| (Stage::Input..=Stage::After).contains(&it.stage)) {
        clauses.retain(|it| it.stage != Stage::Trigger);
    }
    let saved = Box::new(expr(ExprKind::Context(Context::Saved)));
    let resisted = body(ExprKind::Or(saved, Box::new(expr(ExprKind::Fail(None)))));
    let effect = clause(Stage::Effect, ClauseKind::Step(Step::Effect, resisted));
    clauses.extend((cut == Stage::Save).then_some(effect));
    clauses
}

pub(super) fn expr(kind: ExprKind) -> Expr {
    Expr { kind, ty: Type::Bool, span: Span::default() }
}

pub(super) fn body(kind: ExprKind) -> Body {
    Body { locals: Vec::new(), expr: expr(kind) }
}

/// Whether the chosen clauses read or assign the event that their power answers.
fn reads_event(clauses: &[Arc<Clause>], is_chosen: fn(&Clause) -> bool) -> bool {
    contexts_used(clauses, is_chosen).iter().any(|it| matches!(it, Context::Event(..)))
}
