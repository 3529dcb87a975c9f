//! The interpreter's inner loop: simple instructions on plain values. At anything else, such as a
//! counter, a modifier or an overflow, it leaves the instruction to `execute`.

use super::applications::CROWD;
use super::lists::{SHORT_LIST, STEPS_PER_ITEM, push_int};
use super::memo::{Overlay, is_portable};
use super::value::Items;
use super::{Creature, Machine, Value, World, number};
use crate::check::typed::{AttributeId, CreatureId, Id};
use crate::compile::{Arg, Compared, DenseCell, Feature, NONE, Next, Quick, Register, StatusId};

/// The running frame, in the processor's registers.
struct Frame<'m> {
    registers: &'m mut [Value],
    at: usize,
    /// The steps that may be taken before the limits are looked at.
    stride: i64,
    items_made: &'m mut usize,
}

/// What the loop may read of the world without telling anyone.
trait Reader {
    fn may_load(&self, attribute: AttributeId, value: &Value) -> bool;
    /// Whether it may go by the absence of a feature.
    fn may_miss(&self, feature: Feature) -> bool;
    fn may_settle(&self, world: &World) -> bool;
}

/// All that a plan has not left out.
struct Playing<'m>(&'m [bool]);

/// What a dry run can take to be constant.
struct Recording<'m>(Playing<'m>, &'m Overlay);

impl Reader for Playing<'_> {
    #[inline(always)]
    fn may_load(&self, attribute: AttributeId, _: &Value) -> bool {
        self.0.get(attribute.index()) != Some(&true)
    }

    #[inline(always)]
    fn may_miss(&self, _: Feature) -> bool {
        true
    }

    #[inline(always)]
    fn may_settle(&self, world: &World) -> bool {
        !world.has_guards() && world.conditions.len() <= CROWD
    }
}

impl Reader for Recording<'_> {
    fn may_load(&self, attribute: AttributeId, value: &Value) -> bool {
        self.0.may_load(attribute, value) && is_portable(value) && self.1.is_constant(attribute)
    }

    fn may_miss(&self, feature: Feature) -> bool {
        self.1.is_absent(feature)
    }

    fn may_settle(&self, _: &World) -> bool {
        false
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn run_quick(&mut self) {
        if !matches!(self.stack.frame.code.quick[self.stack.frame.at as usize], Quick::Other) {
            self.quick_loop();
        }
    }

    #[inline(never)]
    fn quick_loop(&mut self) {
        let stops_at_loops = self.counters.is_forking() && !self.is_nested();
        let (code, world) = (&self.stack.frame.code.quick[..], &self.world);
        let playing = Playing(self.counters.plan.map_or(&[], |it| &it.omissions.attributes));
        let frame = Frame {
            registers: &mut self.stack.registers[self.stack.frame.base as usize..],
            at: self.stack.frame.at as usize,
            stride: self.stride,
            items_made: &mut self.items_made,
        };
        (self.stack.frame.at, self.stride) = match &world.history.overlay {
            None => frame.run(code, world, playing, stops_at_loops),
            // Its paths may be joined at each loop.
            Some(overlay) => frame.run(code, world, Recording(playing, overlay), true),
        };
    }
}

impl Frame<'_> {
    /// Gives the next instruction, and what is left of the stride.
    #[inline(always)]
    fn run(
        mut self,
        code: &[Quick],
        world: &World,
        reader: impl Reader,
        stops_at_loops: bool,
    ) -> (u32, i64) {
        while self.step(code, world, &reader, stops_at_loops).is_some() {}
        (self.at as u32, self.stride)
    }

    /// `None` if the instruction at `self.at` must go the long way, and has not begun.
    #[inline(always)]
    fn step(
        &mut self,
        code: &[Quick],
        world: &World,
        reader: &impl Reader,
        stops_at_loops: bool,
    ) -> Option<()> {
        // An `int` goes straight to its register.
        macro_rules! copy {
            ($out:expr, $value:expr) => {
                match $value {
                    &Value::Int(value) => self.give($out, value),
                    value => {
                        self.registers[$out as usize] = plain(value)?;
                        self.jump_if(false, NONE);
                    }
                }
            };
        }
        macro_rules! next {
            ($next:expr, $position:expr) => {
                match self.items($next.list)?.get($position as usize) {
                    Some(item) => copy!($next.out, item),
                    None => self.jump_if(true, $next.target),
                }
            };
        }
        macro_rules! pass {
            ($out:expr, $from:expr) => {
                match $from {
                    Arg::Register(register) => copy!($out, &self.registers[register as usize]),
                    Arg::Int(value) => self.give($out, value.into()),
                }
            };
        }
        match code[self.at] {
            Quick::Other => return None,
            Quick::Move { out, from } => pass!(out, from),
            Quick::Whole { operator, out, left, right } => {
                let value = number::checked(operator, self.int(left)?, self.int(right)?)?;
                self.give(out, value);
            }
            Quick::Compare { left, right, then } => {
                self.decide(then, self.int(left)?, self.int(right)?)
            }
            Quick::Load { out, cell } => copy!(out, self.cell(cell, world, reader)?),
            Quick::Test { cell, right, then } => {
                self.decide(then, int(self.cell(cell, world, reader)?)?, self.int(right)?)
            }
            Quick::Modify { out, of, attribute, base } => {
                lacking(self.int(of)?, Feature::Modifies(attribute), world, reader)?;
                pass!(out, base)
            }
            Quick::Stacks { out, of, condition } => {
                lacking(
                    self.int(of)?,
                    Feature::Is(StatusId(self.int(condition)? as u32)),
                    world,
                    reader,
                )?;
                self.give(out, 0);
            }
            Quick::Unless { condition, target } => self.jump_if(self.int(condition)? == 0, target),
            Quick::Jump { merges, .. } if self.stride <= 0 || (merges && stops_at_loops) => {
                return None;
            }
            Quick::Jump { target, .. } => self.jump_if(true, target),
            Quick::Filter { next, into }
                if let Some(steps) = self.lend().filter(code, next, into, world, reader) =>
            {
                (self.at, self.stride) = (next.target as usize, self.stride - steps);
            }
            Quick::Next(next) | Quick::Filter { next, .. } => {
                next!(next, self.int(Arg::Register(next.position))?)
            }
            Quick::Item { out, list, position } => {
                let at = usize::try_from(self.int(position)?).ok()?.checked_sub(1)?;
                copy!(out, self.items(list)?.get(at)?)
            }
            Quick::InPlay { out, who } => self.give(out, world.is_listed(self.int(who)?).into()),
            Quick::List { out, item } => {
                let item = if let Some(item) = item { Some(self.int(item)?) } else { None };
                let register = &mut self.registers[out as usize];
                let room = if let Value::List(old) = register { Items::get_mut(old) } else { None };
                match room {
                    Some(room) => {
                        while let Some(old) = room.pop() {
                            old.discard();
                        }
                        item.into_iter().for_each(|it| push_int(room, it));
                    }
                    None => *register = Value::list(item.map(Value::Int)),
                }
                if item.is_some() {
                    *self.items_made += 1;
                    self.stride -= STEPS_PER_ITEM as i64;
                }
                self.jump_if(false, NONE);
            }
            Quick::Push { list, item } => {
                let item = self.int(item)?;
                let Value::List(items) = &mut self.registers[list as usize] else { return None };
                let items = Items::get_mut(items).filter(|it| it.len() + 1 < SHORT_LIST)?;
                if items.capacity() == 0 {
                    items.reserve(SHORT_LIST);
                }
                push_int(items, item);
                (self.at, self.stride) = (self.at + 1, self.stride - 2);
            }
            Quick::Advance { top, merges, next: next @ Next { position, .. } } => {
                let at = self.int(Arg::Register(position))?.checked_add(1)?;
                self.give(position, at);
                (self.stride > 0 && !(merges && stops_at_loops)).then_some(())?;
                self.jump_if(true, top);
                next!(next, at)
            }
            Quick::Settle if !reader.may_settle(world) => return None,
            Quick::Settle => (self.at, self.stride) = (self.at + 1, self.stride - 2),
            Quick::Count { out, list } => self.give(out, self.items(list)?.len() as i64),
        }
        Some(())
    }

    /// A copy for a call to take, so that this one can stay out of memory.
    #[inline(always)]
    fn lend(&mut self) -> Frame<'_> {
        Frame { registers: self.registers, items_made: self.items_made, ..*self }
    }

    /// Puts each test to all the items in turn, with no branch on the answers. Gives the steps that
    /// the loop would have taken.
    #[inline(never)]
    fn filter(
        self,
        code: &[Quick],
        next: Next,
        into: Register,
        world: &World,
        reader: &impl Reader,
    ) -> Option<i64> {
        let items =
            self.items(next.list)?.get(self.int(Arg::Register(next.position))? as usize..)?;
        let (mut kept, mut count) = ([0; SHORT_LIST], items.len());
        (count + self.items(into)?.len() < SHORT_LIST).then_some(())?;
        for (kept, item) in kept.iter_mut().zip(items) {
            *kept = int(item)?;
        }
        let (mut steps, mut at, mut loaded) = (3 * count + 1, self.at + 1, None);
        loop {
            match code[at] {
                Quick::Load { cell, .. } => {
                    loaded = Some(int(self.cell(cell, world, reader)?)?);
                    (steps, at) = (steps + count, at + 1);
                }
                Quick::Test { cell, right, then } => {
                    let right = loaded.take().or_else(|| self.int(right))?;
                    (steps, at) = (steps + 2 * count, at + 2);
                    for from in 0..std::mem::take(&mut count) {
                        let value = int(stored(kept[from], cell, world, reader)?)?;
                        kept[count] = kept[from];
                        count += usize::from(then.holds(value, right));
                    }
                }
                _ => break,
            }
        }
        let Value::List(into) = &mut self.registers[into as usize] else { return None };
        let into = Items::get_mut(into)?;
        into.reserve(SHORT_LIST - into.len());
        into.extend(kept[..count].iter().map(|&it| Value::Int(it)));
        Some((steps + 2 * count) as i64)
    }

    #[inline(always)]
    fn int(&self, arg: Arg) -> Option<i64> {
        match arg {
            Arg::Register(register) => int(&self.registers[register as usize]),
            Arg::Int(value) => Some(value.into()),
        }
    }

    #[inline(always)]
    fn items(&self, list: Register) -> Option<&[Value]> {
        if let Value::List(items) = &self.registers[list as usize] { Some(items) } else { None }
    }

    #[inline(always)]
    fn cell<'w>(
        &self,
        cell: DenseCell,
        world: &'w World,
        reader: &impl Reader,
    ) -> Option<&'w Value> {
        stored(self.int(cell.of)?, cell, world, reader)
    }

    #[inline(always)]
    fn give(&mut self, out: Register, value: i64) {
        self.registers[out as usize].set_int(value);
        self.jump_if(false, NONE);
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: bool, target: u32) {
        self.at = if condition { target as usize } else { self.at + 1 };
        self.stride -= 1;
    }

    #[inline(always)]
    fn decide(&mut self, then: Compared, left: i64, right: i64) {
        let holds = then.holds(left, right);
        self.give(then.out, holds.into());
        if then.target != NONE {
            self.jump_if(!holds, then.target);
        }
    }
}

/// A creature that is in play, and bears nothing with a feature.
#[inline(always)]
fn lacking<'w>(
    who: i64,
    feature: Feature,
    world: &'w World,
    reader: &impl Reader,
) -> Option<&'w Creature> {
    let (id, bit) = (CreatureId(who as u32), feature.into());
    let lacks = !world.history.features.has(bit) || !world.conditions.has(id, bit);
    world.held(id).filter(|_| lacks && reader.may_miss(feature))
}

#[inline(always)]
fn stored<'w>(
    who: i64,
    cell: DenseCell,
    world: &'w World,
    reader: &impl Reader,
) -> Option<&'w Value> {
    let value = lacking(who, Feature::Form, world, reader)?.slots.get(cell.offset as usize)?;
    reader.may_load(cell.attribute, value).then_some(value)
}

/// A copy of a value that stands for nothing else. It is kept out of the way of `int`s.
#[inline(never)]
fn plain(value: &Value) -> Option<Value> {
    matches!(value, Value::List(_) | Value::Power(_) | Value::Dice(_)).then(|| value.clone())
}

#[inline(always)]
fn int(value: &Value) -> Option<i64> {
    if let Value::Int(value) = value { Some(*value) } else { None }
}
