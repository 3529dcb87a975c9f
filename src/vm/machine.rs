//! The interpreter's state, and its loop.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::counter::Counters;
use super::events::Firing;
use super::pools::Ledger;
use super::roll::NaturalRoll;
use super::uses::Transaction;
use super::{CounterQuery, Engine, Log, Omitted, PowerValue, Task, Value, World, Written};
use crate::check::typed::{CreatureId, Program, Type, UseVarId};
use crate::compile::{Arg, Code, Image, Instruction, Layout, NONE, Op, QueryCode, Register};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::run::{RunLimit, RunMistake};
use crate::source::Span;

/// The most steps that one line of a script, one trial or one path may take.
pub(crate) const MAX_STEPS: u64 = 100_000_000;
const MAX_CALLS: usize = 10_000;
/// The most formulas that the engine itself may have under way, each needing the next.
pub(super) const MAX_NESTING: u32 = 64;
/// Steps between looks at the interrupt.
const STRIDE: i64 = 1 << 16;

#[derive(Clone)]
pub(crate) struct Machine<'a> {
    pub engine: &'a Engine,
    pub world: World,
    pub log: Option<Box<Log>>,
    /// Whether someone is there to answer for triggers that are not readied.
    pub attended: bool,
    pub interrupt: Option<&'a AtomicBool>,
    /// Is set when quiet code leaves a decision to its `else`.
    pub took_else: Option<&'a AtomicBool>,
    pub(super) image: &'a Image,
    pub(super) stack: Stack<'a>,
    pub(super) tasks: Vec<Task>,
    pub(super) events: Vec<Firing>,
    pub(super) transactions: Vec<Transaction>,
    /// The worlds that scenarios have set aside.
    pub(super) outer: Vec<World>,
    /// The power whose requirements are being judged, and which cannot help to meet them.
    pub(super) judging: Option<PowerValue>,
    pub(super) counters: Counters<'a>,
    pub(super) items_made: usize,
    /// Whether forms are being passed over, as they are for the bounds of resources.
    pub(super) unshaped: bool,
    pub(super) nesting: u32,
    /// What the frame that `evaluate` started has yielded.
    result: Value,
    pub(super) stride: i64,
    pub(super) steps: u64,
}

#[derive(Hash)]
pub(crate) struct Stack<'a> {
    pub(super) frame: CallFrame<'a>,
    pub(super) callers: Vec<CallFrame<'a>>,
    pub(super) registers: Vec<Value>,
    /// One for each check or save being rolled.
    pub(super) naturals: Vec<NaturalRoll>,
    pub(super) ledger: Ledger,
}

#[derive(Clone, Copy)]
pub(super) struct CallFrame<'a> {
    pub code: &'a Code,
    /// The next instruction.
    pub at: u32,
    /// Its first register.
    pub base: u32,
    /// The caller's register for its result.
    pub out: Register,
    /// How many tasks were waiting when it began. Later ones run before it goes on.
    pub tasks: u32,
}

/// Why the machine has stopped. It stays at that instruction until it is answered.
#[derive(Clone, Debug)]
pub(crate) enum Stop<'a> {
    Done(Value),
    /// See `Machine::request`.
    Roll,
    /// The end of a pass through a loop that may roll.
    Loop,
    /// Any of several like creatures may be next. See `symmetry`.
    Order,
    CounterQuery(CounterQuery),
    /// Play needs something that the plan has left out.
    Missed(Omitted),
    Report(u32, Value),
    Odds(&'a QueryCode),
    Line(Span),
    Supply(Vec<i64>),
    Answers(Vec<(Value, Type)>),
    Prompt(Box<Prompt>),
}

/// A decision for a person. `Machine::decline` is a no, or no answer.
#[derive(Clone, Debug)]
pub(crate) enum Prompt {
    Ask(String),
    /// The options are a list that is not empty.
    Pick {
        question: String,
        options: Value,
        ty: Type,
    },
    /// Whether to use a triggered power. Any answer is a yes.
    Confirm {
        offer: String,
    },
    Input {
        offer: String,
        input: UseVarId,
    },
    /// A creature, or a list of them.
    Targets {
        offer: String,
    },
}

pub(super) enum Signal<'a> {
    Stop(Stop<'a>),
    Fault(Box<RunMistake>),
}

pub(super) type Flow<'a, T = ()> = Result<T, Signal<'a>>;

/// The registers that a frame starts with.
pub(crate) type Registers = SmallVec<[Value; 8]>;

impl From<RunMistake> for Signal<'_> {
    #[cold]
    fn from(mistake: RunMistake) -> Self {
        Self::Fault(Box::new(mistake))
    }
}

impl<'a> From<Stop<'a>> for Signal<'a> {
    fn from(stop: Stop<'a>) -> Self {
        Self::Stop(stop)
    }
}

impl Hash for CallFrame<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.code).addr() as u64, self.at, self.tasks).hash(state);
    }
}

impl Clone for Stack<'_> {
    fn clone(&self) -> Self {
        let (callers, registers, naturals) =
            (self.callers.clone(), self.registers.clone(), self.naturals.clone());
        Self { frame: self.frame, callers, registers, naturals, ledger: self.ledger.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.frame = source.frame;
        self.callers.clone_from(&source.callers);
        self.registers.clone_from(&source.registers);
        self.naturals.clone_from(&source.naturals);
        self.ledger.clone_from(&source.ledger);
    }
}

impl<'a> Machine<'a> {
    /// A machine at the start of `code`, which is given `variables`. It calls into `image`.
    pub(crate) fn new(
        engine: &'a Engine,
        image: &'a Image,
        code: &'a Code,
        mut world: World,
        variables: &[Value],
    ) -> Self {
        world.close_agenda();
        if !std::ptr::eq(image, &engine.logged) {
            world.written = Written::default();
            world.history.features.forget_assignments();
        }
        let mut registers: Vec<_> = [Value::NOBODY].iter().chain(variables).cloned().collect();
        registers.resize(code.registers as usize, Value::Void);
        let frame = CallFrame { code, at: 0, base: 0, out: NONE, tasks: 0 };
        Self {
            engine,
            world,
            log: None,
            attended: false,
            interrupt: None,
            took_else: None,
            image,
            stack: Stack {
                frame,
                callers: Vec::new(),
                registers,
                naturals: Vec::new(),
                ledger: Ledger::default(),
            },
            tasks: Vec::new(),
            events: Vec::new(),
            transactions: Vec::new(),
            outer: Vec::new(),
            judging: None,
            counters: Counters::default(),
            items_made: 0,
            unshaped: false,
            nesting: 0,
            result: Value::Void,
            stride: STRIDE,
            steps: 0,
        }
    }

    /// At `Stop::Odds`: the variables that the block starts with.
    pub(crate) fn captured(&self) -> Vec<Value> {
        self.values(&self.current().args[1..])
    }

    pub(crate) fn run(&mut self) -> Result<Stop<'a>, Box<Diagnostic>> {
        loop {
            match self.advance_by_steps() {
                Ok(()) => self.counters.is_retrying = false,
                Err(Signal::Stop(stop)) => return Ok(stop),
                Err(Signal::Fault(mistake)) => return Err(self.blame(*mistake)),
            }
        }
    }

    /// Answers a stop with a value, or with `Void` if it takes none.
    pub(crate) fn answer(&mut self, value: Value) {
        let instruction = self.current();
        self.stack.frame.at += 1;
        match instruction.op {
            // A list of targets is checked like any other.
            Op::Aim { .. } => self.stack.frame.at -= 1,
            Op::Loop => self.stack.frame.at = instruction.target,
            _ => {}
        }
        if let (Op::Aim { .. } | Op::Missing(_), Some(transaction)) =
            (&instruction.op, self.transactions.last_mut())
        {
            transaction.accept();
        }
        self.put(instruction.out, value);
    }

    /// Answers a prompt with a no, or leaves an `ask` to its `else`.
    pub(crate) fn decline(&mut self) -> Result<(), Box<Diagnostic>> {
        let instruction = self.current();
        if let Op::Ask | Op::Pick(_) = instruction.op {
            self.stack.frame.at = instruction.target;
            return Ok(());
        }
        self.inspect(|machine| machine.refuse(None))
    }

    /// Runs something that cannot stop, with its faults as diagnostics.
    pub(super) fn inspect<T>(
        &mut self,
        f: impl FnOnce(&mut Self) -> Flow<'a, T>,
    ) -> Result<T, Box<Diagnostic>> {
        let depth = self.stack.callers.len();
        f(self).map_err(|signal| {
            let diagnostic = self.blame(match signal {
                Signal::Fault(mistake) => *mistake,
                Signal::Stop(_) => RunMistake::Unchecked,
            });
            self.unwind(depth);
            diagnostic
        })
    }

    /// A register of the running frame.
    #[inline]
    pub(crate) fn get(&self, arg: Arg) -> Value {
        match arg {
            Arg::Register(register) => self.register(register).copy(),
            Arg::Int(value) => Value::Int(i64::from(value)),
        }
    }

    /// One of a script's variables, whatever is running.
    pub(crate) fn variable(&self, place: Arg) -> Value {
        match place {
            Arg::Register(register) => self.stack.registers[register as usize].clone(),
            Arg::Int(value) => Value::Int(i64::from(value)),
        }
    }

    /// The steps taken since this was last called.
    pub(crate) fn take_steps(&mut self) -> u64 {
        let steps = self.steps_taken();
        (self.steps, self.stride) = (0, STRIDE);
        steps
    }

    pub(super) fn steps_taken(&self) -> u64 {
        self.steps + (STRIDE - self.stride) as u64
    }

    #[inline]
    pub(super) fn has_task(&self) -> bool {
        self.tasks.len() > self.stack.frame.tasks as usize
    }

    #[inline]
    pub(super) fn current(&self) -> &'a Instruction {
        &self.stack.frame.code.instructions[self.stack.frame.at as usize]
    }

    #[inline(always)]
    pub(super) fn step(&mut self) -> Flow<'a> {
        if self.merges() { self.step_in_any_order() } else { self.step_in_order() }
    }

    #[inline(always)]
    pub(super) fn step_in_order(&mut self) -> Flow<'a> {
        self.charge(1)?;
        if self.has_task() {
            return self.next_task();
        }
        let instruction = self.current();
        if !self.stack.ledger.is_empty() {
            self.screen(instruction)?;
        }
        self.stack.frame.at += 1;
        let result = self.execute(instruction);
        if let Err(Signal::Stop(_)) = result {
            self.stack.frame.at -= 1;
        }
        result
    }

    /// At least one step, and all but the last of them in the running frame.
    #[inline(always)]
    pub(super) fn advance_by_steps(&mut self) -> Flow<'a> {
        if self.world.tape().is_some() {
            // Elsewhere the recorder must see which instruction is next.
            if self.is_nested() && !self.has_task() {
                self.run_quick();
            }
            self.observe()?;
        } else if !self.has_task() && !self.is_watched() {
            self.run_quick();
        }
        self.step()
    }

    /// Whether a driver needs every instruction to go the long way.
    #[inline]
    fn is_watched(&self) -> bool {
        self.counters.profile.is_some()
            || self.counters.reading.is_some()
            || self.counters.is_retrying
            || self.counters.touched.is_some()
            || self.merges()
    }

    /// Counts work towards the limit on steps.
    #[inline]
    pub(super) fn charge(&mut self, steps: usize) -> Flow<'a> {
        self.stride -= steps as i64;
        if self.stride > 0 { Ok(()) } else { self.look_up() }
    }

    #[cold]
    fn look_up(&mut self) -> Flow<'a> {
        self.steps = self.take_steps();
        if self.steps > MAX_STEPS {
            return Err(RunMistake::NeverEnds { steps: MAX_STEPS }.into());
        }
        match self.interrupt {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(RunMistake::Interrupted.into()),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn call(&mut self, code: &'a Code, out: Register, mut given: Registers) -> Flow<'a> {
        self.call_taking(code, out, &mut given)
    }

    fn call_taking(&mut self, code: &'a Code, out: Register, given: &mut [Value]) -> Flow<'a> {
        self.enter(code, out, |registers| registers.extend(given.iter_mut().map(std::mem::take)))
    }

    /// A call that is given the caller's values.
    #[inline]
    pub(super) fn call_with(&mut self, code: &'a Code, out: Register, args: &[Arg]) -> Flow<'a> {
        let base = self.stack.frame.base as usize;
        self.enter(code, out, |registers| {
            for &arg in args {
                registers.push(match arg {
                    Arg::Register(at) => registers[base + at as usize].copy(),
                    Arg::Int(value) => Value::Int(value.into()),
                });
            }
        })
    }

    #[inline(always)]
    fn enter(
        &mut self,
        code: &'a Code,
        out: Register,
        give: impl FnOnce(&mut Vec<Value>),
    ) -> Flow<'a> {
        if self.stack.callers.len() >= MAX_CALLS {
            return Err(RunMistake::NestedTooDeep(RunLimit::Calls(MAX_CALLS)).into());
        }
        let base = self.stack.registers.len();
        give(&mut self.stack.registers);
        self.put(out, Value::Void);
        let stack = &mut self.stack;
        stack.registers.resize_with(base + code.registers as usize, || Value::Void);
        let frame =
            CallFrame { code, at: 0, base: base as u32, out, tasks: self.tasks.len() as u32 };
        stack.callers.push(std::mem::replace(&mut stack.frame, frame));
        self.charge(code.registers as usize / 8)
    }

    pub(super) fn leave(&mut self, value: Value) -> Flow<'a> {
        let Some(caller) = self.stack.callers.pop() else { return Err(Stop::Done(value).into()) };
        let frame = std::mem::replace(&mut self.stack.frame, caller);
        self.stack.registers.drain(frame.base as usize..).for_each(Value::discard);
        if frame.out == NONE {
            self.result = value;
        } else {
            self.put(frame.out, value);
        }
        Ok(())
    }

    /// Leaves frames until `depth` callers remain.
    pub(super) fn unwind(&mut self, depth: usize) {
        while self.stack.callers.len() > depth {
            self.tasks.truncate(self.stack.frame.tasks as usize);
            _ = self.leave(Value::Int(0));
        }
    }

    /// Runs code that neither rolls nor changes anything, there and then.
    #[inline]
    pub(super) fn evaluate(
        &mut self,
        code: &'a Code,
        given: impl FnOnce(&Self) -> Registers,
    ) -> Flow<'a, Value> {
        match code.constant {
            Some(value) => Ok(Value::Int(value)),
            None => self.run_nested(code, &mut given(self)),
        }
    }

    fn run_nested(&mut self, code: &'a Code, given: &mut [Value]) -> Flow<'a, Value> {
        if self.nesting >= MAX_NESTING {
            return Err(RunMistake::NestedTooDeep(RunLimit::Formulas(MAX_NESTING as usize)).into());
        }
        let depth = self.stack.callers.len();
        self.nesting += 1;
        let mut result = self.call_taking(code, NONE, given);
        while result.is_ok() && self.stack.callers.len() > depth {
            result = self.advance_by_steps();
        }
        self.nesting -= 1;
        match result {
            Ok(()) => self.require_rolled(&self.result).map(|()| self.take_result()),
            Err(Signal::Stop(stop @ (Stop::CounterQuery(_) | Stop::Missed(_)))) => {
                self.unwind(depth);
                Err(stop.into())
            }
            Err(Signal::Stop(_)) => Err(RunMistake::Unchecked.into()),
            Err(fault) => Err(fault),
        }
    }

    /// What the latest call with no register for it has yielded.
    pub(super) fn take_result(&mut self) -> Value {
        std::mem::take(&mut self.result)
    }

    pub(super) fn is_nested(&self) -> bool {
        self.nesting > 0
    }

    #[inline]
    pub(super) fn program(&self) -> &'a Program {
        &self.engine.program
    }

    #[inline]
    pub(super) fn layout(&self) -> &'a Layout {
        &self.engine.layout
    }

    #[inline]
    pub(super) fn register(&self, register: Register) -> &Value {
        &self.stack.registers[(self.stack.frame.base + register) as usize]
    }

    #[inline(always)]
    pub(super) fn put(&mut self, register: Register, value: Value) {
        if register != NONE {
            self.stack.registers[(self.stack.frame.base + register) as usize].set(value);
        }
    }

    #[inline]
    pub(super) fn int(&self, arg: Arg) -> i64 {
        match arg {
            Arg::Register(register) => self.register(register).int(),
            Arg::Int(value) => i64::from(value),
        }
    }

    #[inline]
    pub(super) fn creature(&self, arg: Arg) -> Flow<'a, CreatureId> {
        let id = CreatureId(self.int(arg) as u32);
        if self.world.holds(id) { Ok(id) } else { Err(self.absent(id).into()) }
    }

    #[cold]
    pub(super) fn absent(&self, id: CreatureId) -> RunMistake {
        if id == CreatureId::NOBODY {
            RunMistake::NobodyThere
        } else {
            RunMistake::NotInPlay { name: self.engine.name(id).into() }
        }
    }

    pub(super) fn values<T: FromIterator<Value>>(&self, args: &[Arg]) -> T {
        args.iter().map(|&arg| self.get(arg)).collect()
    }

    /// Every frame, outermost first.
    pub(super) fn frames(&self) -> impl DoubleEndedIterator<Item = &CallFrame<'a>> {
        self.stack.callers.iter().chain([&self.stack.frame])
    }

    pub(super) fn register_of(&self, frame: &CallFrame, register: Register) -> &Value {
        &self.stack.registers[(frame.base + register) as usize]
    }
}
