//! What each step would make of an order that is unknown.

use std::cmp::Ordering;
use std::ops::Range;

use smallvec::SmallVec;

use super::Choice;
use crate::check::typed::{Arithmetic, Builtin, CreatureId, Id};
use crate::compile::{Arg, Feature, Instruction, Op, Yield};
use crate::vm::value::Items;
use crate::vm::{Flow, Machine, Omitted, Signal, Stop, SymbolicMachine, Task, Value};

/// No crowd has enough terms of this size to overflow a sum, in any order.
const LARGEST_TERM: u64 = 1 << 48;

/// What a step costs beyond its own.
const STEPS_OF_MINDING: usize = 3;
const STEPS_OF_COPYING: usize = 60;

/// A loop over a list, which some frame is in.
pub(super) struct OpenLoop {
    /// The register of the list, counting from the bottom of the stack.
    pub list: usize,
    /// How many of its items it has taken.
    pub begun: usize,
}

fn missed<'a, T>() -> Flow<'a, T> {
    Err(Stop::Missed(Omitted::Order).into())
}

fn unless<'a>(is_ordered: bool) -> Flow<'a> {
    if is_ordered { missed() } else { Ok(()) }
}

fn names_member(value: &Value) -> bool {
    match value {
        Value::Member(_) => true,
        Value::Power(it) => it.owner.is_member(),
        Value::List(items) => items.iter().any(names_member),
        _ => false,
    }
}

impl<'a> Machine<'a> {
    /// A step of a machine that merges.
    #[cold]
    pub(in crate::vm) fn step_in_any_order(&mut self) -> Flow<'a> {
        if self.counters.choice != Choice::Made || self.is_nested() {
            if (self.has_task() || matches!(self.current().op, Op::Next))
                && self.contenders().len() > 1
            {
                return match self.pass_idly()? {
                    true => Ok(()),
                    false if self.is_nested() => missed(),
                    false => Err(Stop::Order.into()),
                };
            }
            match self.has_task() {
                // One creature's bounds could follow from what is left of another's.
                true => unless(
                    matches!(self.tasks.last(), Some(Task::Clamp(None)))
                        && self.layout().bounds.others,
                )?,
                false if self.stands_in() => return self.charge(1),
                false => self.mind(self.current())?,
            }
        }
        self.charge(STEPS_OF_MINDING)?;
        self.step_in_order()?;
        if !self.is_nested() {
            self.counters.choice = Choice::Unasked;
        }
        Ok(())
    }

    /// Innermost last.
    pub(super) fn open_loops(&self) -> impl Iterator<Item = OpenLoop> {
        self.frames().flat_map(move |frame| {
            frame.code.loops_around(frame.at).rev().filter_map(move |end| {
                let top = frame.code.instructions[end as usize].target;
                let Instruction { op: Op::Next, args, .. } = &frame.code.instructions[top as usize]
                else {
                    return None;
                };
                let [Arg::Register(list), Arg::Register(position)] = args[..] else { return None };
                // A frame that is sure to leave the loop has forgotten its place.
                let &Value::Int(position) = self.register_of(frame, position) else { return None };
                let begun = position as usize + usize::from(frame.at != top && frame.at != end);
                Some(OpenLoop { list: (frame.base + list) as usize, begun })
            })
        })
    }

    /// If an instruction takes a pass of a sweep: the places of those left in the run.
    fn rest_of_run(&self, next: &Instruction) -> Option<Range<usize>> {
        let (Op::Next, &[Arg::Register(list), position]) = (&next.op, &next.args[..]) else {
            return None;
        };
        let (items, at) = (self.register(list).items(), self.int(position) as usize);
        let is_swept = matches!(items.get(at)?, Value::Member(_)) && !self.is_fold(next);
        is_swept.then(|| at..at + self.counters.crowds.run(&items[at..], 0).end)
    }

    /// Whether an instruction that leaves a loop, or may, belongs to one that any order suits.
    fn is_fold(&self, exit: &Instruction) -> bool {
        let code = self.stack.frame.code;
        // The first die of a check is its natural roll.
        let rolls = || matches!(code.instructions[exit.target as usize - 1].op, Op::Loop);
        code.folds.contains(&exit.target) && !(self.awaited().is_some() && rolls())
    }

    /// The members that the next step could be for, each with its place in the list or the tasks.
    fn contenders(&self) -> Vec<(CreatureId, usize)> {
        let mut all = Vec::new();
        if self.has_task() {
            let top = self.tasks.last().and_then(|it| it.member(&self.world));
            for at in top.and_then(|_| self.task_runs().pop()).into_iter().flatten().rev() {
                all.extend(self.tasks[at].member(&self.world).map(|id| (id, at)));
            }
        } else if let Some(rest) = self.rest_of_run(self.current()) {
            let list = self.get(self.current().args[0]);
            all.extend(rest.filter_map(|at| Some((list.items()[at].creature()?, at))));
        }
        // The sort is stable, so each keeps the first of its tasks.
        all.sort_by_key(|it| it.0);
        all.dedup_by_key(|it| it.0);
        all
    }

    /// Goes past the rest of a run if none of it changes anything, as when each member overhears an
    /// event and lets it go. Then each finds things as they are now, whatever the order.
    fn pass_idly(&mut self) -> Flow<'a, bool> {
        // A read that is being traced must see each step.
        if self.counters.reading.is_some() || self.counters.choice == Choice::Asked {
            return Ok(false);
        }
        let rest = self.rest_of_run(self.current()).filter(|_| !self.has_task());
        let passes = rest.or_else(|| self.task_runs().pop()).map_or(0, |run| run.len());
        let mut copy = self.clone();
        copy.take_steps();
        let is_idle = (0..passes).all(|_| copy.take_pass().is_some() && copy.is_back_at(self));
        let steps = copy.take_steps() as usize;
        if is_idle {
            (self.stack, self.tasks) = (copy.stack, copy.tasks);
        }
        self.charge(steps + STEPS_OF_COPYING)?;
        Ok(is_idle)
    }

    /// Plays the next task, or the next pass of a loop, unless that stops or leaves the loop.
    fn take_pass(&mut self) -> Option<()> {
        let (depth, frame) = (self.stack.callers.len(), self.stack.frame);
        let (tasks, end) = match self.has_task() {
            true => (self.tasks.len() - 1, frame.at + 1),
            false => (self.tasks.len(), self.current().target),
        };
        let mut stepped = self.step_in_order();
        loop {
            match stepped {
                Err(Signal::Stop(Stop::Loop)) => self.answer(Value::Void),
                other => other.ok()?,
            }
            let own = self.frames().nth(depth).filter(|_| self.tasks.len() >= tasks)?;
            (frame.at..end).contains(&own.at).then_some(())?;
            if (self.stack.callers.len(), self.tasks.len(), own.at) == (depth, tasks, frame.at) {
                return Some(());
            }
            stepped = self.step();
        }
    }

    /// Whether a pass has left all as it was at the start of a sweep.
    fn is_back_at(&self, start: &Self) -> bool {
        let (frame, next) = (self.stack.frame, self.current());
        let position = next.args.get(1).filter(|_| !start.has_task());
        let live = frame.code.live(frame.at as usize);
        let mut kept = (0..frame.code.registers)
            .filter(|&it| live(it as usize) && position != Some(&Arg::Register(it)));
        self.world.is_same(&start.world)
            && self.counters.shifts == start.counters.shifts
            && self.events.iter().map(|it| &it.fields).eq(start.events.iter().map(|it| &it.fields))
            && kept.all(|it| self.register(it) == start.register(it))
    }

    /// Takes the steps that differ for a machine that merges. Tells whether the next was one.
    fn stands_in(&mut self) -> bool {
        let (instruction, frame) = (self.current(), self.stack.frame);
        let blurs = |value: &Value| self.counters.crowds.blur(value);
        self.stack.frame.at = match instruction.op {
            // The `Stop::Order` that follows is as good a place to meet.
            Op::Loop
                if self
                    .rest_of_run(&frame.code.instructions[instruction.target as usize])
                    .is_some_and(|rest| rest.len() > 1) =>
            {
                instruction.target
            }
            // `any` and `all` go on to the end, since another order could have met a mistake first.
            Op::Jump
                if self.is_fold(instruction)
                    && frame.code.loops_around(frame.at).next() == Some(instruction.target - 1)
                    && (self.open_loops().last())
                        .is_some_and(|it| blurs(&self.stack.registers[it.list])) =>
            {
                frame.at + 1
            }
            Op::Pools(_) if instruction.args.iter().any(|&it| blurs(&self.get(it))) => {
                self.put(instruction.out, Value::Void);
                frame.at + 1
            }
            _ => return false,
        };
        true
    }

    /// Of the applications whose `while` fails, that of the first bearer ends first.
    pub(in crate::vm) fn mind_lapse(&mut self, first: CreatureId) -> Flow<'a> {
        let (crowds, mut lapsed) = (self.counters.crowds, Vec::new());
        let guarded = self.world.near(Feature::Guarded);
        let guarded = guarded.filter(|(_, it)| crowds.of(it.bearer) == crowds.of(first));
        for (at, bearer) in guarded.map(|(at, it)| (at, it.bearer)).collect::<Vec<_>>() {
            lapsed.extend(self.has_lapsed(at)?.then_some(Value::Member(bearer)));
        }
        self.interchange(&lapsed, None)
    }

    fn mind(&mut self, instruction: &Instruction) -> Flow<'a> {
        let (crowds, frame) = (self.counters.crowds, self.stack.frame);
        let arg = |at: usize| self.get(instruction.args[at]);
        let mut args = instruction.args.iter().map(|&it| self.get(it));
        let run_at = |place: i64| {
            let (list, place) = (arg(0), usize::try_from(place).unwrap_or(usize::MAX));
            let run = (place < list.items().len()).then(|| crowds.run(list.items(), place));
            run.map_or(Ok(()), |run| self.interchange(&list.items()[run], None))
        };
        match instruction.op {
            // Lists are compared item by item, so none may hold a list with a run.
            Op::List => unless(args.any(|it| crowds.blur(&it))),
            Op::Push => unless(crowds.blur(&arg(1))),
            Op::Compare(_) => unless(match (arg(0), arg(1)) {
                (Value::List(left), Value::List(right)) if left.len() == right.len() => {
                    args.any(|it| crowds.blur(&it))
                }
                _ => false,
            }),
            Op::Item => match &frame.code.instructions[..frame.at as usize] {
                [.., Instruction { op: Op::Roll(dice), .. }] if dice.yields == Yield::Place => {
                    Ok(())
                }
                _ => run_at(arg(1).int().saturating_sub(1)),
            },
            Op::Builtin { builtin: builtin @ (Builtin::First | Builtin::Last), .. } => {
                let (list, count) = (arg(0), arg(1).int());
                let (items, count) = (list.items(), count.clamp(0, list.items().len() as i64));
                let cut =
                    if builtin == Builtin::First { count } else { items.len() as i64 - count };
                match items.split_at(cut as usize) {
                    ([.., left], [right, ..]) if crowds.adjoin(left, right) => run_at(cut),
                    _ => Ok(()),
                }
            }
            Op::Builtin { builtin: Builtin::HighestBy, .. } => self.mind_ties(Ordering::Greater),
            Op::Builtin { builtin: Builtin::LowestBy, .. } => self.mind_ties(Ordering::Less),
            Op::Whole(Arithmetic::Add) | Op::Add { .. } => unless(
                args.any(|it| matches!(it, Value::Int(term) if term.unsigned_abs() > LARGEST_TERM)),
            ),
            Op::Text(_) => unless(args.any(|it| names_member(&it)) && !self.is_wording_refusal()),
            Op::Report(_) => unless(names_member(&arg(0))),
            // The order of uses would tell that of their owners.
            Op::Maintain { .. } => unless(self.this().owner.is_member()),
            Op::Odds(_) => missed(),
            // A member that outlived its scenario could be mistaken for a later one.
            Op::Leave => {
                self.forget_registers();
                unless(self.stack.registers[frame.base as usize..].iter().any(names_member))
            }
            _ => Ok(()),
        }
    }

    /// Whether the text in hand is the reason of a `prevents`, which only a mistake would show.
    fn is_wording_refusal(&self) -> bool {
        let frame = self.stack.frame;
        let statuses = self.world.conditions.iter().map(|it| self.image.status(it.status));
        let mut reasons = statuses.flat_map(|it| &it.prevents).flat_map(|[_, why]| why);
        matches!(frame.code.instructions[frame.at as usize + 1].op, Op::Return)
            && reasons.any(|why| std::ptr::eq(why, frame.code))
    }

    /// At `highest` or `lowest`, which takes the first of those with the best key.
    fn mind_ties(&self, better: Ordering) -> Flow<'a> {
        let Arg::Register(register) = self.current().args[0] else { return Ok(()) };
        let pairs = self.register(register).items().iter().map(Value::items);
        let best = pairs.clone().reduce(|a, b| if b[1].compare(&a[1]) == better { b } else { a });
        let Some([first @ Value::Member(_), key]) = best else { return Ok(()) };
        // Which of two estimates is the better has no sure answer.
        unless(pairs.clone().any(|it| it[1].is_estimate()))?;
        let tied = pairs.filter(|it| it[1].compare(key).is_eq()).map(|it| it[0].clone());
        let tied: Vec<_> = tied.filter(|it| self.counters.crowds.adjoin(first, it)).collect();
        self.interchange(&tied, Some((self.stack.frame.base + register) as usize))
    }

    /// Requires that it makes no difference which of some members of a crowd is taken.
    fn interchange(&self, members: &[Value], spent: Option<usize>) -> Flow<'a> {
        if members.iter().all(|it| *it == members[0]) {
            return Ok(());
        }
        // A formula that the engine is working out may have a member in hand that no register shows.
        let likeness = self.likeness(members, spent).filter(|_| !self.is_nested());
        unless(likeness.is_none_or(|it| it[1..].contains(&false)))
    }

    /// For each item, whether it is a member that is interchangeable with the one before. The `spent`
    /// register, counting from the bottom of the stack, will not be read again.
    pub(in crate::vm) fn likeness(
        &self,
        items: &[Value],
        spent: Option<usize>,
    ) -> Option<Vec<bool>> {
        let mut likeness = vec![false; items.len()];
        if self.merges() {
            let mut copy = self.clone();
            spent.inspect(|&register| copy.stack.registers[register] = Value::Void);
            let signatures = copy.into_signatures()?;
            let signature = |it: &Value| it.creature().map(|id| &signatures[id.index()]);
            for (at, pair) in (1..).zip(items.windows(2)) {
                likeness[at] = self.counters.crowds.adjoin(&pair[0], &pair[1])
                    && signature(&pair[0]) == signature(&pair[1]);
            }
        }
        Some(likeness)
    }
}

impl SymbolicMachine<'_> {
    /// At a stop: becomes the one machine that stands for all its renamings, if it can. At a
    /// `Stop::Order`, gives the place of one of each kind that may be next.
    pub(crate) fn merge(&mut self) -> Option<SmallVec<[usize; 4]>> {
        self.forget_registers();
        let signatures = self.canonicalise()?;
        let mut contenders = self.contenders();
        if !self.has_task()
            && let Some(rest) = self.rest_of_run(self.current())
        {
            // To reorder the list would disturb any other loop that is part way through the run.
            let loops: SmallVec<[_; 4]> = self.open_loops().collect();
            let own = loops.last()?.list;
            let is_within = |it: &OpenLoop| rest.start < it.begun && it.begun < rest.end;
            if loops.iter().any(|it| it.list == own && is_within(it)) {
                return None;
            }
        }
        if !contenders.is_empty() {
            self.counters.choice = Choice::Asked;
        }
        contenders.dedup_by_key(|it| &signatures[it.0.index()]);
        Some(contenders.into_iter().map(|it| it.1).collect())
    }

    /// Answers a `Stop::Order`.
    pub(crate) fn go_next(&mut self, place: usize) {
        self.counters.choice = Choice::Made;
        if self.has_task() {
            return self.tasks[place..].rotate_left(1);
        }
        let (args, base) = (&self.current().args, self.stack.frame.base);
        let next = self.int(args[1]) as usize;
        if let Arg::Register(list) = args[0]
            && let Value::List(items) = &mut self.stack.registers[(base + list) as usize]
        {
            Items::make_mut(items).swap(next, place);
        }
    }

    /// Whether it may yet matter who went first in a sweep. A turn lasts until the next begins.
    pub(crate) fn is_sweeping(&self) -> bool {
        let is_member = |value: Option<&Value>| matches!(value, Some(Value::Member(_)));
        let in_hand = |it: OpenLoop| {
            let Value::List(items) = &self.stack.registers[it.list] else { return false };
            is_member(it.begun.checked_sub(1).and_then(|at| items.get(at)))
        };
        self.world.turn.is_some_and(CreatureId::is_member)
            || self.open_loops().any(in_hand)
            || self.frames().any(|frame| is_member(Some(self.register_of(frame, 0))))
            || self.events.iter().any(|it| it.subject.is_member())
            || self.tasks.iter().any(|it| it.member(&self.world).is_some())
    }
}
