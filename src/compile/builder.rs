//! Emitting instructions: registers, labels, and the scope that names are read in.

use std::sync::OnceLock;

use super::power::PowerFrame;
use super::{
    Arg, Binding, Code, Image, Instruction, Mode, NONE, Note, Op, Register, Role, quick, script,
};
use crate::check::typed::{Body, Expr, Local, LocalId, PowerId, Program};
use crate::source::Span;

/// A place in the code that jumps can name before it is reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark(u32);

pub(super) struct Builder<'a> {
    pub image: &'a Image,
    pub program: &'a Program,
    /// Whether the code keeps a log.
    pub logged: bool,
    /// Whether it is for best play.
    pub decides: bool,
    /// See `Code::bindings`.
    pub bindings: Vec<Binding>,
    /// The span that instructions are blamed on.
    pub span: Span,
    pub scope: Scope<'a>,
    /// The power whose registers the frame starts with.
    pub power: Option<&'a PowerFrame>,
    /// `this`, in a power or a passive.
    pub this: Option<(PowerId, Register)>,
    /// The arguments of the condition that the code belongs to.
    pub arguments: Vec<Arg>,
    /// Where an `end` block finds its `reason`.
    pub reason: Register,
    pub exits: Exits,
    /// In scripts, tests and scenarios, guards are checked after each statement.
    pub scripted: bool,
    /// Where each of a scenario's reports goes.
    pub reports: Vec<script::Destination>,
    pub pinned: Vec<Register>,
    /// See `Code::variables`.
    pub variables: Vec<Register>,
    /// See `Code::folds`.
    pub folds: Vec<u32>,
    /// How many more bodies may be copied in place of a call.
    pub inlining: u32,
    /// How many fields' formulas are being copied, one inside another.
    pub open_fields: u32,
    /// How many defaults have been copied for the one that is being copied, counting itself.
    pub defaults: usize,
    /// Whether a function is being copied in place of its call, for the sake of the log.
    pub in_call: bool,
    /// Whether dice are being left apart, for when a natural roll is awaited.
    pub unfused: bool,
    /// The parts of the region in hand that are already worked out, by their addresses.
    pub readings: Vec<(usize, Arg)>,
    /// Whether a region's own code is being compiled, which runs only once that has declined.
    pub in_region: bool,
    /// Whether the handlers of the condition that the code belongs to assign its arguments.
    pub arguments_change: bool,
    instructions: Vec<Instruction>,
    spans: Vec<Span>,
    marks: Vec<u32>,
    free: Register,
    registers: u32,
}

/// The locals of the body being compiled.
#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    pub locals: &'a [Local],
    /// All the code that can read them, if that is known.
    pub code: Option<&'a Expr>,
    pub places: Vec<Arg>,
    /// The variable of each `for` that is open, with its list.
    pub loops: Vec<(LocalId, &'a Expr)>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(body: &'a Body, given: &[Arg]) -> Self {
        let mut places = given.to_vec();
        places.resize(body.locals.len().max(given.len()), Arg::Int(0));
        Self { locals: &body.locals, code: Some(&body.expr), places, loops: Vec::new() }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub leave_loop: Option<Mark>,
    pub next_target: Option<Mark>,
    pub failure: Option<Mark>,
}

impl<'a> Builder<'a> {
    /// A builder for a frame that is given its first `given` registers, `self` included.
    pub(super) fn new(image: &'a Image, given: usize) -> Self {
        Self {
            image,
            program: &image.program,
            logged: image.mode == Mode::Logged,
            decides: image.mode == Mode::Deciding,
            bindings: Vec::new(),
            span: Span::default(),
            scope: Scope::default(),
            power: None,
            this: None,
            arguments: Vec::new(),
            reason: NONE,
            exits: Exits::default(),
            scripted: false,
            reports: Vec::new(),
            pinned: Vec::new(),
            variables: Vec::new(),
            folds: Vec::new(),
            inlining: 2_000,
            open_fields: 0,
            defaults: 0,
            in_call: false,
            unfused: false,
            readings: Vec::new(),
            in_region: false,
            arguments_change: false,
            instructions: Vec::new(),
            spans: Vec::new(),
            marks: Vec::new(),
            free: given as u32,
            registers: given as u32,
        }
    }

    /// Code for one body, whose parameters follow `self`.
    pub(super) fn routine(image: &'a Image, body: &'a Body, parameters: usize, role: Role) -> Code {
        let mut builder = Self::new(image, 1 + parameters);
        let value = builder.body(body, &registers(1, parameters));
        builder.finish(value, role)
    }

    pub(super) fn finish(mut self, value: Arg, role: Role) -> Code {
        let constant = match value {
            Arg::Int(value) if self.instructions.is_empty() => Some(i64::from(value)),
            _ => None,
        };
        self.emit(Op::Return, [value]);
        // `Op::Running` finds it there.
        self.pinned.extend(self.this.map(|(_, register)| register));
        for instruction in self.instructions.iter_mut().filter(|it| it.target != NONE) {
            instruction.target = self.marks[instruction.target as usize];
        }
        let Self { instructions, spans, registers, pinned, variables, bindings, image, .. } = self;
        Code {
            quick: quick::decode(&instructions, &image.layout),
            instructions,
            spans,
            registers,
            role,
            constant,
            variables,
            folds: self.folds,
            bindings,
            pinned,
            liveness: OnceLock::new(),
            loops: OnceLock::new(),
        }
    }

    /// Compiles a body in place, with its first locals standing for `given`.
    pub(super) fn body(&mut self, body: &'a Body, given: &[Arg]) -> Arg {
        self.within(body, given, |this| this.expr(&body.expr))
    }

    pub(super) fn within<T>(
        &mut self,
        body: &'a Body,
        given: &[Arg],
        f: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.enter(body, given);
        self.span = body.expr.span;
        let result = f(self);
        self.scope = outer;
        result
    }

    /// Brings a body's locals into scope, and yields the scope that was.
    pub(super) fn enter(&mut self, body: &'a Body, given: &[Arg]) -> Scope<'a> {
        let mut scope = Scope::new(body, given);
        body.locals.iter().zip(given).for_each(|(local, &place)| self.name(local, place));
        for (at, _) in
            body.locals.iter().enumerate().skip(given.len()).filter(|(_, it)| it.is_figure())
        {
            scope.places[at] = Arg::Register(self.copy(Arg::Int(0)));
        }
        std::mem::replace(&mut self.scope, scope)
    }

    /// Runs `f`, and then takes back the registers that it used.
    pub(super) fn temporary(&mut self, f: impl FnOnce(&mut Self)) {
        let (free, named) = (self.free, self.bindings.len());
        f(self);
        let end = self.length();
        self.bindings[named..].iter_mut().for_each(|it| it.scope.end = it.scope.end.min(end));
        self.free = self.variables.last().map_or(free, |&last| free.max(last + 1));
    }

    pub(super) fn register(&mut self) -> Register {
        self.free += 1;
        self.registers = self.registers.max(self.free);
        self.free - 1
    }

    /// A register that nothing else in the code uses, before or after.
    pub(super) fn variable_register(&mut self) -> Register {
        self.free = self.registers;
        let register = self.register();
        self.variables.push(register);
        register
    }

    pub(super) fn registers_in_use(&self) -> usize {
        self.free as usize
    }

    /// How many instructions there are so far.
    pub(super) fn length(&self) -> u32 {
        self.instructions.len() as u32
    }

    pub(super) fn mark(&mut self) -> Mark {
        self.marks.push(NONE);
        Mark(self.marks.len() as u32 - 1)
    }

    pub(super) fn place(&mut self, mark: Mark) {
        self.marks[mark.0 as usize] = self.instructions.len() as u32;
    }

    pub(super) fn here(&mut self) -> Mark {
        let mark = self.mark();
        self.place(mark);
        mark
    }

    pub(super) fn instruction(
        &mut self,
        op: Op,
        args: impl IntoIterator<Item = Arg>,
        out: Register,
        target: Option<Mark>,
    ) {
        let target = target.map_or(NONE, |mark| mark.0);
        self.instructions.push(Instruction { op, args: args.into_iter().collect(), out, target });
        self.spans.push(self.span);
    }

    pub(super) fn emit(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.instruction(op, args, NONE, None);
    }

    /// Emits an instruction whose result goes to a new register.
    pub(super) fn value(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) -> Arg {
        let out = self.register();
        self.instruction(op, args, out, None);
        Arg::Register(out)
    }

    pub(super) fn branch(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, target: Mark) {
        self.instruction(op, args, NONE, Some(target));
    }

    pub(super) fn jump(&mut self, target: Mark) {
        self.branch(Op::Jump, [], target);
    }

    pub(super) fn assign(&mut self, out: Register, value: Arg) {
        if value != Arg::Register(out) {
            self.instruction(Op::Move, [value], out, None);
        }
    }

    /// A new register that starts with `value`.
    pub(super) fn copy(&mut self, value: Arg) -> Register {
        let out = self.register();
        self.assign(out, value);
        out
    }

    pub(super) fn int(&mut self, value: i64) -> Arg {
        i32::try_from(value).map_or_else(|_| self.value(Op::Int(value), []), Arg::Int)
    }

    pub(super) fn note(&mut self, note: Note, args: impl IntoIterator<Item = Arg>) {
        if self.logged {
            self.emit(Op::Note(note), args);
        }
    }

    /// Records, for coverage, that play got to `span`.
    pub(super) fn reach(&mut self, span: Span) {
        self.span = span;
        if self.image.covering {
            self.emit(Op::Note(Note::Reach), []);
        }
    }
}

/// `count` registers in a row.
pub(super) fn registers(first: Register, count: usize) -> Vec<Arg> {
    (first..).take(count).map(Arg::Register).collect()
}
