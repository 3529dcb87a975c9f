//! The commonest instructions, decoded ahead for the interpreter's inner loop.

use std::ops::Range;

use super::{Arg, Cell, Instruction, Layout, NONE, Op, Register};
use crate::check::typed::{Arithmetic, AttributeId, Builtin, Comparison};

/// One for each instruction, at the same place.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Quick {
    /// One that has no short way.
    Other,
    Move {
        out: Register,
        from: Arg,
    },
    Whole {
        operator: Arithmetic,
        out: Register,
        left: Arg,
        right: Arg,
    },
    Compare {
        left: Arg,
        right: Arg,
        then: Compared,
    },
    Load {
        out: Register,
        cell: DenseCell,
    },
    Test {
        cell: DenseCell,
        right: Arg,
        then: Compared,
    },
    /// The short way is for a value with no modifiers in play.
    Modify {
        out: Register,
        of: Arg,
        attribute: AttributeId,
        base: Arg,
    },
    /// The short way is for a condition that is not there.
    Stacks {
        out: Register,
        of: Arg,
        condition: Arg,
    },
    Unless {
        condition: Arg,
        target: u32,
    },
    Jump {
        target: u32,
        merges: bool,
    },
    Next(Next),
    /// The `Next` of `[c for c in list if TESTS]`, where each test compares a cell of `c` with
    /// something that the loop leaves alone. The short way is the whole loop, over a short list.
    Filter {
        next: Next,
        into: Register,
    },
    Item {
        out: Register,
        list: Register,
        position: Arg,
    },
    Count {
        out: Register,
        list: Register,
    },
    /// A list of at most one item. The short way is for an `int`.
    List {
        out: Register,
        item: Option<Arg>,
    },
    InPlay {
        out: Register,
        who: Arg,
    },
    /// The short way is for a short list of `int`s.
    Push {
        list: Register,
        item: Arg,
    },
    /// The short way is for a world with no `while` in it.
    Settle,
    /// The addition that ends a pass over a list, the jump back to `top`, and the `Next` there.
    Advance {
        top: u32,
        merges: bool,
        next: Next,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Next {
    pub out: Register,
    pub list: Register,
    pub position: Register,
    pub target: u32,
}

/// A comparison, with the `Unless` that may follow it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compared {
    /// A bit for each of less, equal and greater.
    holds: u8,
    pub out: Register,
    /// `NONE` if no `Unless` follows.
    pub target: u32,
}

/// A stat or a resource whose key is written out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DenseCell {
    pub of: Arg,
    pub attribute: AttributeId,
    pub offset: u32,
}

impl Compared {
    #[inline(always)]
    pub(crate) fn holds(self, left: i64, right: i64) -> bool {
        self.holds >> (left.cmp(&right) as i8 + 1) & 1 == 1
    }
}

pub(super) fn decode(instructions: &[Instruction], layout: &Layout) -> Box<[Quick]> {
    let each = (0..instructions.len()).map(|at| quick(instructions, at, layout));
    let mut all: Box<[_]> = each.map(|it| it.unwrap_or(Quick::Other)).collect();
    for end in 0..all.len() {
        if let Quick::Advance { top, merges: false, next } = all[end]
            && let Some(into) = filtered(&all, instructions, top as usize..end, next)
        {
            all[top as usize] = Quick::Filter { next, into };
        }
    }
    all
}

/// The list that a loop fills, if it is a `Filter`.
fn filtered(
    all: &[Quick],
    instructions: &[Instruction],
    pass: Range<usize>,
    next: Next,
) -> Option<Register> {
    let item = Arg::Register(next.out);
    let [_, ref tests @ .., Quick::Push { list, item: pushed }] = all[pass.clone()] else {
        return None;
    };
    let is_fixed =
        |arg| instructions[pass.start..=pass.end].iter().all(|it| arg != Arg::Register(it.out));
    let mut tests = tests;
    while !tests.is_empty() {
        let loaded = match *tests {
            [Quick::Load { out, cell }, ref rest @ ..] if is_fixed(cell.of) => {
                tests = rest;
                Some(Arg::Register(out))
            }
            _ => None,
        };
        let [Quick::Test { cell, right, then }, _, ref rest @ ..] = *tests else { return None };
        let is_steady = loaded.map_or_else(|| is_fixed(right), |it| it == right);
        (cell.of == item && is_steady && then.target as usize == pass.end).then_some(())?;
        tests = rest;
    }
    (pushed == item).then_some(list)
}

fn jump(Instruction { op, args, target, .. }: &Instruction) -> Option<Quick> {
    let merges = matches!(op, Op::Loop);
    (matches!(op, Op::Jump | Op::Loop) && args.is_empty())
        .then_some(Quick::Jump { target: *target, merges })
}

fn quick(instructions: &[Instruction], at: usize, layout: &Layout) -> Option<Quick> {
    let (&Instruction { ref op, ref args, out, target }, next) =
        (&instructions[at], instructions.get(at + 1));
    let compared = |comparison| {
        let holds = match comparison {
            Comparison::Less => 0b001,
            Comparison::Equal => 0b010,
            Comparison::LessOrEqual => 0b011,
            Comparison::Greater => 0b100,
            Comparison::NotEqual => 0b101,
            Comparison::GreaterOrEqual => 0b110,
        };
        let branch =
            next.filter(|it| matches!(it.op, Op::Unless) && it.args[0] == Arg::Register(out));
        Compared { holds, out, target: branch.map_or(NONE, |it| it.target) }
    };
    let dense = |attribute, of, key: i32| {
        let storage = layout.storage(attribute);
        let key = u64::try_from(i64::from(key).checked_sub(storage.first_key)?).ok()?;
        let offset = storage.offset.checked_add(key)?.try_into().ok()?;
        (!storage.sparse && key < storage.keys).then_some(DenseCell { of, attribute, offset })
    };
    Some(match (op, &args[..]) {
        (Op::Unless, &[condition]) => Quick::Unless { condition, target },
        (Op::Jump | Op::Loop, _) => jump(&instructions[at])?,
        (Op::Settle, _) => Quick::Settle,
        _ if out == NONE => return None,
        (Op::Whole(Arithmetic::Add), &[Arg::Register(position), Arg::Int(1)])
            if position == out
                && let Some(Quick::Jump { target: top, merges }) = next.and_then(jump)
                && (top as usize) < at
                && let Some(Quick::Next(next)) = quick(instructions, top as usize, layout)
                && next.position == position =>
        {
            Quick::Advance { top, merges, next }
        }
        (Op::InPlay, &[who]) => Quick::InPlay { out, who },
        (Op::List, [] | [_]) => Quick::List { out, item: args.first().copied() },
        (Op::Push, &[_, item]) => Quick::Push { list: out, item },
        (Op::Move | Op::Load(Cell::Variable { .. }), &[from]) => Quick::Move { out, from },
        (&(Op::Whole(operator) | Op::Exact(operator)), &[left, right])
            if operator != Arithmetic::Divide =>
        {
            Quick::Whole { operator, out, left, right }
        }
        (&Op::Add { cell: Cell::Variable { .. }, subtract }, &[right, left]) => {
            let operator = if subtract { Arithmetic::Subtract } else { Arithmetic::Add };
            Quick::Whole { operator, out, left, right }
        }
        (&Op::Compare(how), &[left, right])
        | (&Op::Test(Cell::Variable { .. }, how), &[right, left]) => {
            Quick::Compare { left, right, then: compared(how) }
        }
        (Op::Not, &[left]) => {
            Quick::Compare { left, right: Arg::Int(0), then: compared(Comparison::Equal) }
        }
        (&Op::Load(Cell::Slot(id)), &[of, Arg::Int(key)]) => {
            Quick::Load { out, cell: dense(id, of, key)? }
        }
        (&Op::Test(Cell::Slot(id), how), &[right, of, Arg::Int(key)]) => {
            Quick::Test { cell: dense(id, of, key)?, right, then: compared(how) }
        }
        (&Op::Modify(attribute), &[of, _, base]) => Quick::Modify { out, of, attribute, base },
        (Op::Stacks, &[of, condition, ..]) => Quick::Stacks { out, of, condition },
        (Op::Next, &[Arg::Register(list), Arg::Register(position)]) => {
            Quick::Next(Next { out, list, position, target })
        }
        (Op::Item, &[Arg::Register(list), position]) => Quick::Item { out, list, position },
        (Op::Builtin { builtin: Builtin::Count, .. }, &[Arg::Register(list)]) => {
            Quick::Count { out, list }
        }
        _ => return None,
    })
}
