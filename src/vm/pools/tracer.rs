//! Tracing a region.

use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::Call;
use super::answers::Asked;
use super::deals::Deals;
use super::dice::Die;
use super::lookups::{Finding, Lookup, as_odds};
use super::paths::Paths;
use super::symbol::Symbol;
use crate::FxIndexMap;
use crate::check::Footprint;
use crate::check::typed::{Expr, ExprKind, Id, LocalId, Place, Type};
use crate::compile::address;
use crate::dice::circuit::{Circuit, Source, Wire};
use crate::dice::{DiceOdds, Term, TooLarge};
use crate::vm::{Machine, Value, World};

/// The most expressions inside each other, through all calls.
const DEEPEST: u32 = 160;
/// The most effort for tracing one circuit. Code that needs more is mostly loops, which suit the interpreter.
const MOST_TRACING: u64 = 150_000_000;

pub(super) enum Halt {
    Declined,
    /// Every roll that comes this way makes a mistake.
    Mistake,
}

/// What is in an expression.
struct Survey {
    rolls: bool,
    /// Whether a reading is of a deferred list.
    is_open: bool,
    /// Each with whether it is assigned.
    locals: Rc<[(LocalId, bool)]>,
}

pub(super) type Traced<T> = Result<T, Halt>;

impl From<TooLarge> for Halt {
    fn from(_: TooLarge) -> Self {
        Self::Declined
    }
}

pub(super) struct Tracer<'t> {
    /// Works out whatever does not depend on the dice, so that those rules are written once.
    pub machine: Machine<'t>,
    /// The one that has stopped at the region.
    waiting: &'t Machine<'t>,
    /// Whether the call in hand was made earlier in play, so that the machine cannot answer its lookups.
    is_replaying: bool,
    findings: FxIndexMap<Lookup, Finding>,
    /// What each name stands for.
    pub deferred: FxHashMap<u8, Symbol>,
    /// `self`, if a call has changed it.
    pub me: Option<Value>,
    pub circuit: Circuit,
    pub sources: Vec<Source>,
    pub frame: Frame,
    /// The conditions of coming this way.
    pub path: Vec<Wire>,
    /// The conditions of each mistake.
    pub mistakes: Vec<Wire>,
    pub deals: Deals,
    pub paths: Paths,
    pub cut_off: f64,
    pub terms: FxHashMap<Vec<(i64, Term)>, Rc<Die>>,
    readings: FxHashMap<usize, Value>,
    /// By the address of an expression.
    surveys: FxHashMap<usize, Survey>,
    /// By that, `me`, and the values of the locals that it reads.
    dice: FxHashMap<(usize, Vec<Value>), Rc<Die>>,
    pub allowance: u64,
    /// The effort at which the tracing of this circuit must end.
    deadline: u64,
    pub depth: u32,
}

#[derive(Clone)]
pub(super) struct Frame {
    /// `Symbol::NOTHING` outside their scope.
    pub locals: Vec<Symbol>,
    /// The condition of not having left the innermost loop.
    pub is_going: Wire,
}

impl Frame {
    pub(super) fn of(locals: Vec<Symbol>) -> Self {
        Self { locals, is_going: Wire::ONE }
    }

    pub(super) fn get(&self, id: LocalId) -> &Symbol {
        self.locals.get(id.index()).unwrap_or(&Symbol::NOTHING)
    }

    pub(super) fn set(&mut self, id: LocalId, value: Symbol) {
        self.locals.resize(self.locals.len().max(id.index() + 1), Symbol::NOTHING);
        self.locals[id.index()] = value;
    }
}

impl<'t> Tracer<'t> {
    pub(super) fn new(waiting: &'t Machine<'t>, cut_off: f64, allowance: u64) -> Self {
        let engine = waiting.engine;
        Self {
            machine: Machine::new(
                engine,
                &engine.quiet,
                engine.quiet.idle(),
                World::default(),
                &[],
            ),
            waiting,
            is_replaying: false,
            findings: FxIndexMap::default(),
            deferred: FxHashMap::default(),
            me: None,
            circuit: Circuit::default(),
            sources: Vec::new(),
            frame: Frame::of(Vec::new()),
            path: Vec::new(),
            mistakes: Vec::new(),
            deals: Deals::default(),
            paths: Paths::default(),
            cut_off,
            terms: FxHashMap::default(),
            readings: FxHashMap::default(),
            surveys: FxHashMap::default(),
            dice: FxHashMap::default(),
            allowance,
            deadline: allowance.min(MOST_TRACING),
            depth: 0,
        }
    }

    /// Starts another circuit.
    pub(super) fn restart(&mut self) {
        let effort = self.circuit.effort;
        *self = Self::new(self.waiting, self.cut_off, self.allowance);
        (self.circuit.effort, self.deadline) = (effort, self.allowance.min(effort + MOST_TRACING));
    }

    /// Traces the call that the machine waits for, and adds any new lookups to it.
    pub(super) fn trace(&mut self, call: &mut Call) -> Traced<Asked> {
        self.is_replaying = false;
        let asked = self.run(call);
        call.findings.extend(self.findings.drain(call.findings.len()..));
        asked
    }

    pub(super) fn replay(&mut self, call: &Call) -> Traced<Asked> {
        self.is_replaying = true;
        self.run(call)
    }

    fn run(&mut self, Call { region, inputs, findings, .. }: &Call) -> Traced<Asked> {
        let (locals, readings) = inputs.split_at(region.locals.len());
        self.findings = findings.iter().cloned().collect();
        self.readings = region.readings.iter().copied().zip(readings.iter().cloned()).collect();
        (self.frame, self.surveys, self.dice) =
            (Frame::of(Vec::new()), <_>::default(), <_>::default());
        for (&id, value) in region.locals.iter().zip(locals) {
            let value = self.input(value.clone())?;
            self.frame.set(id, value);
        }
        region.statements.iter().try_for_each(|statement| self.value(statement).map(drop))?;
        region.questions.iter().map(|question| self.answer(question)).collect()
    }

    fn input(&mut self, value: Value) -> Traced<Symbol> {
        match value {
            Value::Deferred(it) => self.deferred.get(&it.name).cloned().ok_or(Halt::Declined),
            _ => Ok(self.symbol(value)),
        }
    }

    pub(super) fn spend(&mut self, nanoseconds: usize) -> Traced<()> {
        self.circuit.effort += nanoseconds as u64;
        if self.circuit.effort > self.deadline || self.circuit.has_overflowed {
            Err(Halt::Declined)
        } else {
            Ok(())
        }
    }

    /// What play answers. A named roll is rolled anew.
    pub(super) fn look_up(&mut self, lookup: Lookup) -> Traced<Symbol> {
        if self.is_replaying && !self.findings.contains_key(&lookup) {
            return Err(Halt::Declined);
        }
        let find = || lookup.find(self.waiting, self.cut_off, &mut self.circuit.effort);
        let finding = self.findings.entry(lookup).or_insert_with(find);
        match &finding[..] {
            [] => Err(Halt::Declined),
            [(value, chance)] if chance.is_one() => {
                let value = value.clone();
                Ok(self.symbol(value))
            }
            _ => {
                let die = Die::new(as_odds(finding))?;
                self.roll_one(&die)
            }
        }
    }

    /// Notes that coming this way is a mistake if a condition holds.
    pub(super) fn mistake_if(&mut self, condition: Wire) {
        let mistake = self.circuit.all(&[&self.path[..], &[condition]].concat());
        self.mistakes.extend((mistake != Wire::ZERO).then_some(mistake));
    }

    /// Traces what happens only on a condition. It gives nothing if that never holds, or is a mistake.
    pub(super) fn under<T>(
        &mut self,
        condition: Wire,
        trace: impl FnOnce(&mut Self) -> Traced<T>,
    ) -> Traced<Option<T>> {
        if condition == Wire::ZERO {
            return Ok(None);
        }
        self.path.push(condition);
        let traced = trace(self);
        self.path.pop();
        if let Err(Halt::Mistake) = traced {
            self.mistake_if(condition);
            return Ok(None);
        }
        traced.map(Some)
    }

    fn survey(&mut self, expr: &Expr) -> &Survey {
        self.surveys.entry(address(expr)).or_insert_with(|| {
            let (mut locals, mut is_open) = (Vec::new(), false);
            expr.walk(&mut |it| match &it.kind {
                _ if let Some(Value::Deferred(_)) = self.readings.get(&address(it)) => {
                    is_open = true
                }
                ExprKind::Local(id) => locals.push((*id, false)),
                ExprKind::Assign(place, ..) if let Place::Local(id) = **place => {
                    locals.push((id, true))
                }
                _ => {}
            });
            let rolls = Footprint::of_expr(self.machine.program(), expr).rolls;
            Survey { rolls, is_open, locals: locals.into() }
        })
    }

    pub(super) fn rolls(&mut self, expr: &Expr) -> bool {
        self.survey(expr).rolls
    }

    pub(super) fn wire(&mut self, expr: &Expr) -> Traced<Wire> {
        self.value(expr)?.wire()
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Traced<Symbol> {
        match &expr.kind {
            ExprKind::Local(id) => Ok(self.frame.get(*id).clone()),
            ExprKind::Int(whole) => Ok(Symbol::Int(self.circuit.number(*whole))),
            _ if let Some(die) = self.as_die(expr)? => self.roll_one(&die),
            _ => self.inline(expr),
        }
    }

    pub(super) fn inline(&mut self, expr: &Expr) -> Traced<Symbol> {
        self.spend(60)?;
        if let Some(value) = self.readings.get(&address(expr)) {
            return self.input(value.clone());
        }
        if self.depth >= DEEPEST {
            return Err(Halt::Declined);
        }
        self.depth += 1;
        let value = self.evaluate(expr);
        self.depth -= 1;
        value
    }

    /// An expression that rolls, and depends on no other dice, is as good as one die with its odds.
    /// Those are worked out once, by themselves.
    pub(super) fn as_die(&mut self, expr: &Expr) -> Traced<Option<Rc<Die>>> {
        if matches!(expr.ty, Type::List(_) | Type::Nothing | Type::Any)
            || !self.rolls(expr)
            || self.survey(expr).is_open
        {
            return Ok(None);
        }
        let mut given = vec![self.me.clone().unwrap_or_default()];
        for &(id, is_assigned) in self.survey(expr).locals.clone().iter() {
            match self.frame.get(id).known() {
                Some(Value::Void) => {}
                Some(value) if !is_assigned => given.push(value),
                _ => return Ok(None),
            }
        }
        let key = (address(expr), given);
        if let Some(die) = self.dice.get(&key) {
            return Ok(Some(die.clone()));
        }
        let die = match &expr.kind {
            ExprKind::Dice(term) if let Some(term) = term.map(literal).known() => {
                self.summed(vec![(1, term)])?
            }
            _ => Rc::new(Die::new(self.apart(expr)?)?),
        };
        self.dice.insert(key, die.clone());
        Ok(Some(die))
    }

    /// The odds of an expression, in a circuit of its own.
    fn apart(&mut self, expr: &Expr) -> Traced<DiceOdds<Value, UBig>> {
        use std::mem::take;
        let mut outer = (take(&mut self.circuit), take(&mut self.sources), take(&mut self.path));
        let (mistakes, deals, frame) =
            (take(&mut self.mistakes), take(&mut self.deals), self.frame.clone());
        (self.circuit.effort, self.frame.is_going) = (outer.0.effort, Wire::ONE);
        let odds = self.inline(expr).and_then(|value| {
            let (value, traced) = (self.exported(value, Wire::ONE)?, self.circuit.effort);
            let odds = self.solve(&value);
            self.deadline = self.allowance.min(self.deadline + self.circuit.effort - traced);
            odds
        });
        outer.0.effort = self.circuit.effort;
        (self.circuit, self.sources, self.path) = outer;
        (self.mistakes, self.deals, self.frame) = (mistakes, deals, frame);
        odds
    }
}

fn literal(expr: &Expr) -> Option<i64> {
    if let ExprKind::Int(whole) = expr.kind { Some(whole) } else { None }
}
