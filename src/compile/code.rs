//! A run of instructions, and which of its registers still matter at each.

use std::sync::OnceLock;

use compact_str::CompactString;

use super::{Arg, Binding, Instruction, NONE, Quick, Register};
use crate::check::typed::PowerId;
use crate::source::Span;

#[derive(Debug)]
pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    pub quick: Box<[Quick]>,
    pub spans: Vec<Span>,
    pub registers: u32,
    pub role: Role,
    /// Its result, if that is always the same small number.
    pub constant: Option<i64>,
    /// The registers of its `var`s, in order. They are read only as cells, so may be counters.
    pub variables: Vec<Register>,
    /// Where each loop over creatures ends that comes to the same in any order: the instruction after it.
    pub folds: Vec<u32>,
    /// In code for best play, what its registers are called.
    pub bindings: Vec<Binding>,
    /// Registers that other frames read, and so are never dead.
    pub(super) pinned: Vec<Register>,
    pub(super) liveness: OnceLock<Liveness>,
    /// The first and the last instruction of each loop, by their ends.
    pub(super) loops: OnceLock<Vec<(u32, u32)>>,
}

/// What a piece of code is for, as a run-time error's trace tells it.
#[derive(Clone, Debug)]
pub(crate) enum Role {
    Script,
    /// A function, a scenario, a const or an attribute.
    Formula {
        name: CompactString,
        hidden: bool,
    },
    /// A handler, `every` or `end` that belongs to no power.
    Handler(CompactString),
    Use(PowerId),
    /// Any other code of a power.
    Power(PowerId),
}

/// For each instruction, a bit for each register that may be read before it is next written.
#[derive(Debug)]
pub(super) struct Liveness {
    words: usize,
    bits: Vec<u64>,
}

impl Code {
    /// Tells which registers matter when instruction `at` is about to run.
    pub(crate) fn live(&self, at: usize) -> impl Fn(usize) -> bool + '_ {
        let liveness = self.liveness.get_or_init(|| Liveness::of(self));
        let row = liveness.row(at);
        move |register| row[register / 64] >> (register % 64) & 1 == 1
    }

    pub(crate) fn is_pinned(&self, register: Register) -> bool {
        self.pinned.contains(&register)
    }

    /// The last instruction of each loop that an instruction is in, from the innermost.
    pub(crate) fn loops_around(&self, at: u32) -> impl DoubleEndedIterator<Item = u32> {
        let loops = self.loops.get_or_init(|| {
            let jumps = self.instructions.iter().zip(0..).map(|(it, end)| (it.target, end));
            jumps.filter(|(start, end)| start <= end).collect()
        });
        loops.iter().filter(move |it| (it.0..=it.1).contains(&at)).map(|it| it.1)
    }

    /// The registers that it reads before it writes them: those that it takes from its caller.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Register> + '_ {
        (0..self.registers).filter(|&register| self.takes(register))
    }

    /// Whether a register is one of its `inputs`.
    pub(crate) fn takes(&self, register: Register) -> bool {
        register < self.registers && self.live(0)(register as usize)
    }
}

impl Liveness {
    fn of(code: &Code) -> Self {
        let words = (code.registers as usize).div_ceil(64);
        let mut liveness = Self { words, bits: vec![0; words * (code.instructions.len() + 1)] };
        let mut row = vec![0; words];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (at, instruction) in code.instructions.iter().enumerate().rev() {
                liveness.before(at, instruction, &mut row);
                code.pinned.iter().chain(&[0]).for_each(|&register| set(&mut row, register));
                changed |= liveness.row(at) != row;
                liveness.bits[at * words..][..words].copy_from_slice(&row);
            }
        }
        liveness
    }

    fn before(&self, at: usize, instruction: &Instruction, row: &mut [u64]) {
        row.fill(0);
        if instruction.op.falls_through() {
            row.copy_from_slice(self.row(at + 1));
        }
        if instruction.out != NONE {
            row[instruction.out as usize / 64] &= !(1 << (instruction.out % 64));
        }
        // An instruction that jumps has written nothing.
        if instruction.target != NONE {
            let there = self.row(instruction.target as usize);
            row.iter_mut().zip(there).for_each(|(word, other)| *word |= other);
        }
        for arg in &instruction.args {
            if let Arg::Register(register) = arg {
                set(row, *register);
            }
        }
    }

    fn row(&self, at: usize) -> &[u64] {
        &self.bits[at * self.words..][..self.words]
    }
}

fn set(row: &mut [u64], register: Register) {
    row[register as usize / 64] |= 1 << (register % 64);
}
