//! Stepping through `sorted(x for x in LIST by KEY)` a key at a time, for `analysis::ranking`.

use super::{Signal, Stop, SymbolicMachine, Value};
use crate::check::typed::Builtin;
use crate::compile::{Arg, Instruction, Op};

/// A sort whose keys are being worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sorting {
    /// How many callers its frame has.
    depth: usize,
    /// The instruction that sorts. The one before ends a pass.
    at: u32,
    /// Holds each item so far with its key. It counts from the bottom of the stack.
    register: u32,
}

/// What working out a key has come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keying {
    Roll,
    /// The key is known, and there may be more.
    Passed,
    Finished,
}

impl SymbolicMachine<'_> {
    /// The innermost sort that the roll in hand is for.
    pub(crate) fn sorting(&self) -> Option<Sorting> {
        let frames = self.frames().enumerate();
        let sorts = frames.filter_map(|(depth, frame)| {
            let running = frame.at - u32::from(depth < self.stack.callers.len() && frame.at > 0);
            frame.code.loops_around(running).find_map(|end| {
                let [Instruction { op: Op::Loop, .. }, sort, ..] =
                    &frame.code.instructions[end as usize..]
                else {
                    return None;
                };
                match (&sort.op, &sort.args[..]) {
                    (Op::Builtin { builtin: Builtin::SortedBy, .. }, [Arg::Register(list)]) => {
                        Some(Sorting { depth, at: end + 1, register: frame.base + list })
                    }
                    _ => None,
                }
            })
        });
        sorts.last()
    }

    /// Runs on within one key, or from the end of one into the next. `None` if anything else happens.
    pub(crate) fn run_key(&mut self, sorting: Sorting) -> Option<Keying> {
        loop {
            let (depth, at) = (self.stack.callers.len(), self.stack.frame.at);
            let is_own = depth == sorting.depth && !self.has_task();
            if depth < sorting.depth || (is_own && at >= sorting.at) {
                return (is_own && at == sorting.at).then_some(Keying::Finished);
            }
            match self.step() {
                Ok(()) => {}
                Err(Signal::Stop(Stop::Roll)) => return Some(Keying::Roll),
                Err(Signal::Stop(Stop::Loop)) if is_own && at + 1 == sorting.at => {
                    return Some(Keying::Passed);
                }
                Err(Signal::Stop(Stop::Loop)) => self.answer(Value::Void),
                Err(_) => return None,
            }
        }
    }

    pub(crate) fn keys(&self, sorting: Sorting) -> impl Iterator<Item = &Value> {
        self.stack.registers[sorting.register as usize].items().iter().map(|it| &it.items()[1])
    }

    /// For each item, whether it is interchangeable with the one before. See `symmetry`.
    pub(crate) fn like_items(&self, sorting: Sorting) -> Option<Vec<bool>> {
        let pairs = self.stack.registers[sorting.register as usize].items();
        let items: Vec<_> = pairs.iter().map(|it| it.items()[0].clone()).collect();
        self.likeness(&items, Some(sorting.register as usize))
    }

    /// Gives the items other keys, by their places.
    pub(crate) fn rekey(&mut self, sorting: Sorting, key: impl Fn(usize) -> i64) {
        let list = &mut self.stack.registers[sorting.register as usize];
        let pair = |(at, it): (usize, &Value)| Value::list([it.items()[0].clone(), key(at).into()]);
        *list = Value::list(list.items().iter().enumerate().map(pair));
    }
}
