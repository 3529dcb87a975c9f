//! What a dry run writes down, and the values that write it.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::probe::{self, Probe};
use crate::check::typed::{Arithmetic, AttributeId, Comparison, CreatureId, Id};
use crate::compile::{Bit, Feature, Features, Layout, NONE, PowerFrame, Register};
use crate::diagnostic::run::RunMistake;
use crate::vm::machine::CallFrame;
use crate::vm::number::Operator;
use crate::vm::{Active, Machine, PendingRoll, Slot, Value, World};

/// The first five each give the next register its value. The next four are guards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Constant(i64),
    Load {
        creature: u32,
        offset: u32,
    },
    Roll(Box<PendingRoll>),
    Operate(Operator, Operand, Operand),
    /// A register that the next segment starts with.
    Keep(Register),
    Less(Operand, Operand),
    Equal(Operand, Operand),
    Exactly(Register),
    Probe(Probe),
    Checkpoint(Totals),
    /// The last step of a segment that another follows, with the number of `Keep`s before it.
    Join(usize, Totals),
    End,
}

/// What a stretch of play has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Totals {
    pub steps: u32,
    pub items_made: u32,
    /// What a replay saves. See `site`.
    pub worth: u32,
}

impl Totals {
    #[inline(always)]
    pub(super) fn with(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            steps: combine(self.steps, other.steps),
            items_made: combine(self.items_made, other.items_made),
            worth: combine(self.worth, other.worth),
        }
    }
}

/// Twice a small number, or else twice a register and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operand(i32);

impl Operand {
    /// Or else the number.
    #[inline(always)]
    pub(super) fn register(self) -> Result<u8, i32> {
        if self.0 & 1 == 0 { Err(self.0 >> 1) } else { Ok((self.0 >> 1) as u8) }
    }
}

impl Step {
    pub(super) fn gives_value(&self) -> bool {
        matches!(
            self,
            Self::Constant(_)
                | Self::Load { .. }
                | Self::Roll(_)
                | Self::Operate(..)
                | Self::Keep(_)
        )
    }

    pub(super) fn is_guard(&self) -> bool {
        matches!(self, Self::Less(..) | Self::Equal(..) | Self::Exactly(_) | Self::Probe(_))
    }
}

#[derive(Debug)]
pub(crate) struct Symbol {
    value: i64,
    /// Its place in `Recording::registers`.
    id: usize,
    tape: Arc<Tape>,
}

#[derive(Debug)]
pub(crate) struct Tape {
    /// What may be present, and so needs a step.
    varying: Features,
    /// The first register of the root's frames.
    base: u32,
    /// How many events were under way before it.
    pub(super) events: usize,
    recording: Mutex<Recording>,
}

/// The steps from a root or a join to the next join.
#[derive(Debug, Default)]
pub(super) struct Segment {
    /// Stands for the state that it starts from.
    pub key: u64,
    /// Each guard with its answer, but for probes, and each checkpoint with its number.
    pub steps: Vec<(Step, u64)>,
    pub assumed: Features,
}

#[derive(Debug, Default)]
pub(super) struct Recording {
    pub earlier: Vec<Segment>,
    pub segment: Segment,
    /// Whether the run has read what no step can stand for.
    pub is_spoilt: bool,
    /// While a join's key is worked out: the probes whose answers it holds, and the registers that
    /// it has met.
    pub answered: Option<Vec<Probe>>,
    pub kept: Option<Vec<Register>>,
    /// Of each symbol, or `NONE` if a join has left it behind.
    registers: Vec<Register>,
    /// The least and the most that the guards so far allow each register to be.
    ranges: Vec<(i64, i64)>,
    /// Each step that need not be taken twice, with its register.
    taken: FxHashMap<Step, Register>,
}

/// The cells that a dry run has written. It is part of the world, so that a refusal undoes them.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pub(super) tape: Arc<Tape>,
    pub(super) writes: Vec<(Slot, Value)>,
}

impl World {
    #[inline(always)]
    pub(in crate::vm) fn tape(&self) -> Option<&Tape> {
        self.history.overlay.as_ref().map(|it| &*it.tape)
    }

    /// Tells any dry run of a read.
    #[inline(always)]
    pub(in crate::vm) fn probe(&self, probe: Probe) {
        if let Some(tape) = self.tape() {
            tape.probe(probe);
        }
    }

    #[inline(always)]
    pub(in crate::vm) fn read_orders(&self) {
        self.tape().inspect(|tape| tape.read_if(Feature::Readied.into(), Probe::Orders));
    }

    #[inline(always)]
    pub(in crate::vm) fn read_row(&self, bearer: usize) {
        if let Some(tape) = self.tape() {
            tape.read_row(bearer, self);
        }
    }

    /// `wanted` tells which of a use's registers are read.
    #[inline(always)]
    pub(in crate::vm) fn read_kept(&self, active: &Active, wanted: impl Fn(Register) -> bool) {
        if let Some(tape) = self.tape() {
            let read = (0..active.kept.len()).filter(|&at| wanted(PowerFrame::TARGETS + at as u32));
            let registers = read.fold(0, |all, at| all | probe::kept_bit(at));
            if registers != 0 {
                tape.probe(Probe::Kept(active.this.without_use(), registers));
            }
        }
    }
}

impl Symbol {
    /// The tape of whichever is a symbol.
    #[inline(always)]
    pub(in crate::vm) fn either<'v>(left: &'v Value, right: &'v Value) -> Option<&'v Arc<Tape>> {
        match (left, right) {
            (Value::Symbol(symbol), _) | (_, Value::Symbol(symbol)) => Some(&symbol.tape),
            _ => None,
        }
    }

    /// Its value, on which the rest of the tape then depends.
    pub(in crate::vm) fn pin(&self) -> i64 {
        let mut recording = self.tape.lock();
        let register = recording.register(self);
        let range = &mut recording.ranges[register as usize];
        if std::mem::replace(range, (self.value, self.value)) != (self.value, self.value) {
            recording.segment.steps.push((Step::Exactly(register), self.value as u64));
        }
        self.value
    }

    pub(super) fn register(&self) -> Register {
        self.tape.lock().register(self)
    }

    /// As an `Int` is hashed, except that a join's key numbers symbols as it meets them.
    #[cold]
    pub(in crate::vm) fn hashed(&self) -> (u8, i64) {
        let mut recording = self.tape.lock();
        let register = recording.register(self);
        let Some(kept) = &mut recording.kept else {
            drop(recording);
            return (2, self.pin());
        };
        let place = kept.iter().position(|&it| it == register).unwrap_or(kept.len());
        kept.extend((place == kept.len()).then_some(register));
        (11, place as i64)
    }
}

/// The value in this run, which nothing may depend on.
fn peek(value: &Value) -> i64 {
    if let Value::Symbol(symbol) = value { symbol.value } else { value.int() }
}

impl Recording {
    fn register(&mut self, symbol: &Symbol) -> Register {
        match self.registers[symbol.id] {
            NONE => {
                self.is_spoilt = true;
                self.define(Step::Constant(symbol.value))
            }
            register => register,
        }
    }

    /// Ends the segment, and forgets all that it knew but for the values of some registers.
    pub(super) fn join(&mut self, key: u64, kept: &[Register], mut totals: Totals) {
        let mut ended = std::mem::replace(&mut self.segment, Segment { key, ..Segment::default() });
        let mut keeps: Vec<_> = kept.iter().map(|&it| (Step::Keep(it), 0)).collect();
        // This join takes the place of one just before it, as it has forgotten more.
        if let Some(mut last) = self.earlier.pop_if(|_| ended.steps.is_empty())
            && let Some((Step::Join(had, earlier), _)) = last.steps.pop()
        {
            let had = last.steps.split_off(last.steps.len() - had);
            keeps = kept.iter().map(|&it| had[it as usize].clone()).collect();
            totals = totals.with(earlier, u32::saturating_add);
            last.assumed |= &ended.assumed;
            ended = last;
        }
        ended.steps.extend(keeps);
        ended.steps.push((Step::Join(kept.len(), totals), 0));
        self.earlier.push(ended);

        for register in &mut self.registers {
            *register = kept.iter().position(|it| it == register).map_or(NONE, |it| it as Register);
        }
        self.ranges = vec![(i64::MIN, i64::MAX); kept.len()];
        self.taken.clear();
        self.taken
            .extend(self.answered.take().into_iter().flatten().map(|it| (Step::Probe(it), 0)));
    }

    /// Takes a step that gives a value.
    fn define(&mut self, step: Step) -> Register {
        let register = self.ranges.len() as Register;
        if !matches!(step, Step::Roll(_)) {
            let earlier = *self.taken.entry(step.clone()).or_insert(register);
            if earlier != register {
                return earlier;
            }
        }
        self.ranges.push((i64::MIN, i64::MAX));
        self.segment.steps.push((step, 0));
        register
    }

    fn guard(&mut self, step: Step, answer: bool) {
        if self.taken.insert(step.clone(), 0).is_none() {
            self.segment.steps.push((step, answer.into()));
        }
    }

    fn range(&mut self, value: &Value) -> (i64, i64) {
        match value {
            Value::Symbol(symbol) => {
                let register = self.register(symbol);
                self.ranges[register as usize]
            }
            _ => (value.int(), value.int()),
        }
    }

    fn narrow(&mut self, value: &Value, least: i64, most: i64) {
        if let Value::Symbol(symbol) = value {
            let register = self.register(symbol);
            let range = &mut self.ranges[register as usize];
            *range = (range.0.max(least), range.1.min(most));
        }
    }

    fn operand(&mut self, value: &Value) -> Operand {
        let register = match (value, self.range(value)) {
            (Value::Symbol(symbol), (least, most)) if least < most => self.register(symbol),
            (_, (only, _)) if only.unsigned_abs() < 1 << 30 => return Operand(2 * only as i32),
            (_, (only, _)) => self.define(Step::Constant(only)),
        };
        Operand(2 * register as i32 + 1)
    }

    fn is_less(&mut self, left: &Value, right: &Value) -> bool {
        let (answer, lower, upper) =
            (peek(left) < peek(right), self.range(left), self.range(right));
        if lower.1 >= upper.0 && lower.0 < upper.1 {
            let step = Step::Less(self.operand(left), self.operand(right));
            self.guard(step, answer);
            if answer {
                self.narrow(left, i64::MIN, upper.1 - 1);
                self.narrow(right, lower.0 + 1, i64::MAX);
            } else {
                self.narrow(left, upper.0, i64::MAX);
                self.narrow(right, i64::MIN, lower.1);
            }
        }
        answer
    }

    fn is_equal(&mut self, left: &Value, right: &Value) -> bool {
        let (answer, one, other) = (peek(left) == peek(right), self.range(left), self.range(right));
        if one.0 <= other.1 && other.0 <= one.1 && (one.0 < one.1 || other.0 < other.1) {
            let step = Step::Equal(self.operand(left), self.operand(right));
            self.guard(step, answer);
            if answer {
                self.narrow(left, other.0, other.1);
                self.narrow(right, one.0, one.1);
            }
        }
        answer
    }
}

impl Tape {
    pub(super) fn new(varying: Features, start: &Machine) -> Arc<Self> {
        Arc::new(Self {
            varying,
            base: start.stack.registers.len() as u32,
            events: start.events.len(),
            recording: Mutex::default(),
        })
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The value that a step gives.
    pub(super) fn symbol(self: &Arc<Self>, step: Step, value: i64) -> Value {
        let mut recording = self.lock();
        let (register, id) = (recording.define(step), recording.registers.len());
        recording.registers.push(register);
        Value::Symbol(Arc::new(Symbol { value, id, tape: self.clone() }))
    }

    #[cold]
    pub(in crate::vm) fn operate(
        self: &Arc<Self>,
        operator: Operator,
        left: &Value,
        right: &Value,
    ) -> Result<Value, RunMistake> {
        let mut recording = self.lock();
        let result = operator.apply(peek(left), peek(right));
        // An `int` that overflows may go on as a `number`.
        recording.is_spoilt |= result.is_err();
        let (value, one, other) = (result?, recording.range(left), recording.range(right));
        Ok(match operator {
            _ if one.0 == one.1 && other.0 == other.1 => Value::Int(value),
            Operator::Whole(Arithmetic::Add | Arithmetic::Subtract) if other == (0, 0) => {
                left.clone()
            }
            Operator::Whole(Arithmetic::Add) if one == (0, 0) => right.clone(),
            Operator::Min if one.1 <= other.0 => left.clone(),
            Operator::Max if one.0 >= other.1 => left.clone(),
            _ => {
                let step =
                    Step::Operate(operator, recording.operand(left), recording.operand(right));
                drop(recording);
                self.symbol(step, value)
            }
        })
    }

    #[cold]
    pub(in crate::vm) fn holds(&self, comparison: Comparison, left: &Value, right: &Value) -> bool {
        if !left.is_int() || !right.is_int() {
            return crate::vm::execute::holds(comparison, self.compare(left, right));
        }
        let mut recording = self.lock();
        match comparison {
            Comparison::Equal => recording.is_equal(left, right),
            Comparison::NotEqual => !recording.is_equal(left, right),
            Comparison::Less => recording.is_less(left, right),
            Comparison::GreaterOrEqual => !recording.is_less(left, right),
            Comparison::Greater => recording.is_less(right, left),
            Comparison::LessOrEqual => !recording.is_less(right, left),
        }
    }

    /// At least one of the two is a symbol.
    #[cold]
    pub(in crate::vm) fn compare(&self, left: &Value, right: &Value) -> Ordering {
        match right {
            _ if !left.is_int() => self.compare(right, left).reverse(),
            Value::Ratio(ratio) if let Ok(ceiling) = i64::try_from(ratio.ceil()) => {
                let is_less = self.holds(Comparison::Less, left, &ceiling.into());
                if is_less { Ordering::Less } else { Ordering::Greater }
            }
            _ if !right.is_int() => Value::Int(left.int()).compare(right),
            _ if self.holds(Comparison::Less, left, right) => Ordering::Less,
            _ if self.holds(Comparison::Greater, left, right) => Ordering::Greater,
            _ => Ordering::Equal,
        }
    }

    #[cold]
    pub(super) fn probe(&self, probe: Probe) {
        let mut recording = self.lock();
        recording.answered.iter_mut().for_each(|it| it.push(probe.clone()));
        recording.guard(Step::Probe(probe), false);
    }

    /// Whether something may be present. If not, the tape assumes that it is absent.
    fn varies(&self, feature: Bit) -> bool {
        let varies = self.varying.has(feature);
        if !varies {
            self.lock().segment.assumed.add(feature);
        }
        varies
    }

    /// A read that finds nothing in a world without the feature.
    #[cold]
    pub(in crate::vm) fn read_if(&self, feature: Bit, probe: Probe) {
        if self.varies(feature) {
            self.probe(probe);
        }
    }

    #[cold]
    fn read_row(&self, bearer: usize, world: &World) {
        self.probe(Probe::Row(bearer as u32));
        if world.conditions.row(bearer).is_some_and(|it| it.features.has(Feature::Holds)) {
            self.probe(Probe::Held(bearer as u32));
            // A use that has no place may be under way, or over.
            let (_, are_placed) = probe::held(world, bearer);
            self.lock().is_spoilt |= !are_placed;
        }
    }

    #[cold]
    pub(in crate::vm) fn read_bearers(&self, feature: Bit) {
        self.read_if(feature, Probe::Bearers(feature));
    }

    #[cold]
    pub(in crate::vm) fn read_feature(&self, bearer: CreatureId, feature: Bit) {
        if !self.lock().taken.contains_key(&Step::Probe(Probe::Row(bearer.index() as u32))) {
            self.read_if(feature, Probe::Bears(bearer, feature));
        }
    }

    /// After a search for the running power, which found this frame.
    #[cold]
    pub(in crate::vm) fn read_frame(&self, found: Option<&CallFrame>) {
        if found.is_none_or(|frame| frame.base < self.base) {
            self.probe(Probe::Callers);
        }
    }

    /// After a search for a use, whose registers will be read.
    #[cold]
    pub(in crate::vm) fn read_use(&self, found: Option<&CallFrame>) {
        self.lock().is_spoilt |= found.is_some_and(|frame| frame.base < self.base);
        self.read_frame(found);
    }
}

impl Overlay {
    /// Whether no creature can bear a feature, which the tape then assumes.
    pub(in crate::vm) fn is_absent(&self, feature: Feature) -> bool {
        !self.tape.varies(feature.into())
    }

    /// Whether an attribute is what it was at the start of play, which the tape then assumes.
    pub(in crate::vm) fn is_constant(&self, attribute: AttributeId) -> bool {
        self.is_absent(Feature::Assigned(attribute))
            && self.writes.iter().all(|(slot, _)| slot.attribute != attribute)
    }

    #[cold]
    pub(in crate::vm) fn read(
        &self,
        slot: Slot,
        stored: &Value,
        layout: &Layout,
    ) -> Result<Value, RunMistake> {
        if let Some((_, written)) = self.writes.iter().find(|(it, _)| *it == slot) {
            return Ok(written.clone());
        }
        if *stored == Value::Void || !super::effects::is_portable(stored) {
            return Err(RunMistake::Unchecked);
        }
        let storage = layout.storage(slot.attribute);
        match (storage.dense(slot.key), stored) {
            (Some(_), _) if !self.tape.varies(Feature::Assigned(slot.attribute).into()) => {}
            (Some(offset), &Value::Int(value)) => {
                let load = Step::Load { creature: slot.of.index() as u32, offset: offset as u32 };
                let symbol = self.tape.symbol(load, value);
                // A creature or a variant is told from others by its number.
                return Ok(if storage.whole { symbol } else { symbol.int().into() });
            }
            _ => self.tape.probe(Probe::Cell(Box::new(slot))),
        }
        Ok(stored.clone())
    }

    #[cold]
    pub(in crate::vm) fn write(&mut self, slot: Slot, value: Value) {
        self.writes.retain(|(it, _)| *it != slot);
        self.writes.push((slot, value));
    }
}
