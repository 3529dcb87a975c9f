//! Playing a character's power part of the way, in every way that the dice can fall.

use std::cell::{Cell, OnceCell, RefCell};

use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::figure::local;
use super::understudy::{Understudies, body, expr, position, takes_target, untriggered};
use super::{Press, Reader};
use crate::analysis::{self, Query};
use crate::check::typed::{
    Body, Clause, ClauseKind, Command, Context, CreatureId, Expr, ExprKind, Given, Member, Power,
    PowerId, Stage, Type, Verb, contexts_used,
};
use crate::check::{Follow, Footprint};
use crate::source::Span;
use crate::vm::{Engine, PowerValue, Value};

/// How many of the other characters are tried as the target, and how many values for an input.
const MAX_TRIED: usize = 8;
const DONE: i64 = 0;
const REFUSED: i64 = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Use {
    /// The inputs and choices that are known.
    pub given: Vec<(Context, Value)>,
    /// A value that is tried for an input that has no default.
    pub tried: Option<(Context, Value)>,
    pub target: Option<CreatureId>,
}

type Question = (Span, Vec<Value>, Use);
type Outcomes = Option<Vec<(i64, Value, RBig)>>;

pub(super) struct Rehearsal<'a> {
    press: &'a Press<'a>,
    this: PowerValue,
    /// The mode that is played, or else the power itself.
    mode: PowerId,
    power: &'a Power,
    /// Of its `before` blocks.
    pub before: Footprint,
    /// For a power that has a trigger, one for each cut.
    engines: [OnceCell<Engine>; 4],
    values: RefCell<FxHashMap<Question, Option<Value>>>,
    /// Work that is too large takes seconds to refuse, so it is not tried again.
    is_given_up: Cell<bool>,
    /// Whether some dice had no bound, so that a chance is only very nearly right.
    pub is_cut_off: Cell<bool>,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn new(press: &'a Press<'a>, this: PowerValue, mode: PowerId) -> Self {
        let power = &press.program.powers[mode];
        let blocks = power.clauses.iter().filter(|it| it.stage == Stage::Before);
        let before = blocks.flat_map(|it| it.kind.bodies());
        let before = Footprint::of(press.program, before, Follow::Reads);
        let (engines, values, is_cut_off) = Default::default();
        let is_given_up = Cell::new(!press.rehearses);
        Self { press, this, mode, power, before, engines, values, is_given_up, is_cut_off }
    }

    /// Whether `before` can change what code reads. Unless a use gets through it, what other rules
    /// do in answer to it is not counted.
    pub(super) fn disturbs(&self, reader: &Reader, read: &Footprint) -> bool {
        let Footprint { changes, assigns, applies, .. } = &self.before;
        let applies = read.statuses && !applies.is_empty();
        let passes = || self.value(reader, body(ExprKind::Int(0)), Vec::new()).is_some();
        let is_played = || self.press.rehearses && (passes() || self.is_given_up.get());
        *changes && (applies || !assigns.is_disjoint(&read.attributes) || is_played())
    }

    /// The formulas of the costs that are paid from something that code reads.
    pub(super) fn prices(&self, read: &Footprint) -> Vec<&'a Body> {
        let is_read =
            |it: &&_| matches!(it, ClauseKind::Cost(it) if read.attributes.contains(&it.resource));
        self.power.kinds().filter(is_read).flat_map(ClauseKind::bodies).collect()
    }

    /// A use on each of the other characters, with each value of an input that has no default.
    pub(super) fn uses(&self, reader: &Reader) -> Vec<Use> {
        let (owner, all) = (self.this.owner, self.press.engine.start.roster.iter());
        let others: Vec<_> = all.filter(|&&id| id != owner).map(|&id| Some(id)).collect();
        let targets = match (takes_target(self.power), others.is_empty()) {
            (false, _) => vec![None],
            (true, true) => vec![Some(owner)],
            (true, false) => others,
        };
        let mut tried = vec![None];
        if let Some(input) = reader.unbound().find(|it| reader.formula(it.context).is_none()) {
            let some = (1..=3).filter(|_| input.ty == Type::Int).map(Value::Int).collect();
            let values = input.values.clone().unwrap_or(some).into_iter().take(MAX_TRIED);
            tried = values.map(|value| Some((input.context, value))).collect();
        }
        let mut uses = Vec::new();
        for tried in tried {
            let on = |&target| Use { given: reader.bound.clone(), tried: tried.clone(), target };
            uses.extend(targets.iter().take(MAX_TRIED).map(on));
        }
        uses
    }

    /// What code comes to just before the check, if the dice make no difference to it.
    pub(super) fn value(&self, reader: &Reader, code: Body, given: Vec<Value>) -> Option<Value> {
        let is_early = |it: &Clause| matches!(it.stage, Stage::Paying | Stage::Before);
        let matters = contexts_used(&self.power.clauses, is_early);
        let mut sample = self.uses(reader).into_iter().next()?;
        sample.given.retain(|it| matters.contains(&it.0) || reader.formula(it.0).is_none());
        let ask = |(_, given, how): &Question| {
            let outcomes = self.play(Stage::Before, how, code.clone(), given.clone())?;
            let mut values = outcomes.into_iter().filter(|it| it.0 == DONE);
            Some(values.next().filter(|_| values.next().is_none())?.1)
        };
        let question = (code.expr.span, given, sample);
        self.values.borrow_mut().entry(question).or_insert_with_key(ask).clone()
    }

    /// The chance that the use is `Done`, given that it is not refused, unless it always is.
    pub(super) fn chance(&self, cut: Stage, how: &Use) -> Option<RBig> {
        let outcomes = self.play(cut, how, body(ExprKind::Int(0)), Vec::new())?;
        let total = |is_counted: fn(i64) -> bool| {
            outcomes.iter().filter(|it| is_counted(it.0)).fold(RBig::ZERO, |sum, it| sum + &it.2)
        };
        let made = total(|outcome| outcome != REFUSED);
        (!made.is_zero()).then(|| total(|outcome| outcome == DONE) / made)
    }

    /// Each outcome of the use and value of `then` after it, with its chance.
    fn play(&self, cut: Stage, how: &Use, mut then: Body, mut variables: Vec<Value>) -> Outcomes {
        (!self.is_given_up.get()).then_some(())?;
        let (program, mut arguments) = (self.press.program, Vec::new());
        for (context, value) in how.given.iter().chain(&how.tried) {
            let (given, ty) = match *context {
                Context::UseVar(id) => (Given::Input(id), &program.use_vars[id].ty),
                Context::Member(Member::Choice(id)) => (Given::Choice(id), &program.choices[id].ty),
                _ => continue,
            };
            arguments.push((given, local(&mut then.locals, ty)));
            variables.push(value.clone());
        }
        let engine = if program.powers[self.this.power].cues().is_empty() {
            let Understudies { engine, selector } = self.press.understudies();
            let mode = expr(ExprKind::Int(position(cut) as i64 + 1));
            arguments.push((Given::Input(*selector), mode));
            engine
        } else {
            let alone = || self.press.engine.with_program(untriggered(program, self.mode, cut));
            self.engines[position(cut)].get_or_init(alone)
        };
        let creature = |id| Expr { ty: Type::Creature, ..expr(ExprKind::Creature(id)) };
        let (who, id) = (creature(self.this.owner), self.this.power);
        let power = expr(ExprKind::Power { owner: Box::new(who.clone()), power: id });
        let power = Expr { ty: Type::Power(id), ..power };
        let targets = how.target.map(creature).into_iter().collect();
        let command = Command { who, verb: Verb::Try, power, arguments, targets, when: None };
        let pair = expr(ExprKind::List(vec![expr(ExprKind::Context(Context::Outcome)), then.expr]));
        let steps = vec![expr(ExprKind::Command(Box::new(command))), pair];
        then.expr = Expr { ty: Type::list(Type::Any), ..expr(ExprKind::Block(steps)) };

        let compiled = &engine.quiet.query_code(&then, variables.len());
        let world = self.press.world.clone();
        let query = Query { engine, compiled, world, variables, interrupt: None };
        let odds = analysis::odds(&query, true).inspect_err(|_| self.is_given_up.set(true)).ok()?;
        self.is_cut_off.set(self.is_cut_off.get() || odds.unresolved > 0.0);
        let outcomes = odds.reports.into_iter().flat_map(|it| it.outcomes).map(|it| {
            let ((ways, all), pair) = (it.exact?, it.value.items());
            Some((pair[0].int(), pair[1].clone(), RBig::from_parts(ways.into(), all)))
        });
        outcomes.collect()
    }
}
