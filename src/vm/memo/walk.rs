//! Replaying a root: following its tree, and those that it joins, with the real world and dice.

use std::hint::select_unpredictable;

use super::node::{Link, Node, Op, WINDOW};
use super::probe::{self, Signatures};
use super::tape::{Operand, Totals};
use super::tree::{Forest, Fork, ROOT};
use crate::dice::{Die, Generator};
use crate::vm::{Flow, Machine, Value};

/// A walk ends when it has filled these, or has taken so many joins, as it may in a loop.
const REGISTERS: usize = 8 * WINDOW;
const MAX_JOINS: u32 = 1_000;

/// A checkpoint earns 1 for each walk that goes on from it, up to `TRUST`, and loses `WASTE` for
/// each that has to come back to it. At 0 it ends its trace.
pub(super) const TRUST: u16 = 100;
const WASTE: u16 = 3;

/// What the latest walk has left.
pub(super) struct Walker {
    registers: Box<[i64; REGISTERS]>,
    /// The dice as they were before its first roll, and before its first since a checkpoint.
    dice: [Generator; 2],
    pub signatures: Signatures,
}

#[derive(Default)]
pub(super) struct Walk {
    /// The last that it passed. The dice are left as they were there.
    pub checkpoint: Option<Reached>,
    /// The branch at which it stopped, if that is unrecorded.
    pub unrecorded: Option<Fork>,
    pub steps: u32,
    has_rolled: bool,
    /// Which of `Walker::dice` holds them as they were at the checkpoint, if any has been rolled since.
    saved: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    node: usize,
    effects: Link,
    /// The first register of its segment.
    base: usize,
    totals: Totals,
}

impl Walk {
    #[inline(always)]
    fn before_roll(&mut self, dice: &mut [Generator; 2], generator: &Generator) {
        if self.saved.is_none() {
            dice[usize::from(self.has_rolled)].clone_from(generator);
            (self.saved, self.has_rolled) = (Some(self.has_rolled), true);
        }
    }
}

#[inline(always)]
fn linear(value: i64, times: i32, plus: i32) -> Option<i64> {
    value.checked_mul(times.into())?.checked_add(plus.into())
}

fn edit_trust(checkpoint: &mut Node, change: impl FnOnce(u16) -> u16) {
    if let Op::Checkpoint { trust, .. } = &mut checkpoint.op {
        *trust = change(*trust);
    }
}

impl Walker {
    pub(super) fn new() -> Self {
        Self {
            registers: Box::new([0; REGISTERS]),
            dice: [0, 0].map(Generator::new),
            signatures: Signatures::default(),
        }
    }

    /// Goes as far as it can, as things stand. A fault is an end too, and is left for the
    /// interpreter to tell.
    #[inline(never)]
    pub(super) fn walk(
        &mut self,
        forest: &mut Forest,
        key: u64,
        machine: &Machine,
        generator: &mut Generator,
    ) -> Walk {
        let Some(mut at) = forest.roots.get(&key).copied() else {
            return Walk { unrecorded: Some((ROOT, key)), ..Walk::default() };
        };
        let Self { registers: all, dice, signatures } = self;
        let (nodes, world) = (&mut forest.nodes[..], &machine.world);
        let (mut walk, mut totals, mut joins) = (Walk::default(), Totals::default(), 0);
        let (creatures, mut first, mut base, mut top) = (&*world.creatures, at, 0, 0);
        let mut registers: &mut [i64; WINDOW] =
            all.first_chunk_mut().expect("there is room for a segment");
        loop {
            let node = &nodes[at];
            let get = |it: u16| registers[usize::from(it) % WINDOW];
            let int = |it: Operand| it.register().map_or_else(i64::from, get);
            let load = |creature: u16, offset: u32| match creatures[usize::from(creature)].slots
                [offset as usize]
            {
                Value::Int(value) => Some(value),
                _ => None,
            };
            macro_rules! give {
                ($value:expr) => {{
                    let Some(value) = $value else { break };
                    registers[top % WINDOW] = value;
                    top += 1;
                    value
                }};
            }
            macro_rules! turn {
                ($answer:expr, $link:expr) => {{
                    let Some(next) = Link::place($link) else {
                        walk.unrecorded = Some((at as u32, $answer));
                        break;
                    };
                    walk.steps += (at - first) as u32;
                    (at, first) = (next, next);
                    continue;
                }};
            }
            macro_rules! expect {
                ($holds:expr, $test:expr) => {
                    if $holds != $test {
                        turn!(0, node.link)
                    }
                };
            }
            macro_rules! look_up {
                ($expected:expr, $answer:expr) => {{
                    let answer = $answer;
                    if answer != $expected.get() {
                        turn!(
                            answer,
                            *forest.branches.get(&(at as u32, answer)).unwrap_or(&Link::UNRECORDED)
                        )
                    }
                }};
            }
            match node.op {
                Op::Constant(value) => _ = give!(Some(value.get() as i64)),
                Op::Load { creature, offset } => _ = give!(load(creature, offset)),
                Op::Dice { count, sides } => {
                    let die = Die::Sides(sides.into());
                    walk.before_roll(dice, generator);
                    generator.begin_roll(&die);
                    give!(Some((0..count).map(|_| generator.face(&die)).sum::<i64>()));
                }
                Op::Roll(roll) => {
                    walk.before_roll(dice, generator);
                    give!(forest.tables.rolls[roll as usize].total(generator));
                }
                Op::Keep { count, from } => {
                    // To copy them all costs less than to count.
                    for (to, value) in (top..).zip(from.map(get)) {
                        registers[to % WINDOW] = value;
                    }
                    top += usize::from(count);
                }
                Op::Add(left, right) => _ = give!(get(left).checked_add(get(right))),
                Op::Subtract(left, right) => _ = give!(get(left).checked_sub(get(right))),
                Op::Linear { of, times, plus } => _ = give!(linear(get(of), times, plus)),
                Op::Clamp { of, least, most } => {
                    let raised = give!(Some(get(of).max(least.into())));
                    give!(Some(raised.min(most.into())));
                }
                Op::Operate(operator, left, right) => {
                    _ = give!(operator.checked(int(left), int(right)))
                }
                Op::LoadBelow { holds, creature, offset, bound } => {
                    let value = give!(load(creature, offset));
                    expect!(holds, (value < i64::from(bound)))
                }
                Op::LinearBelow { holds, of, times, plus, bound } => {
                    let value = give!(linear(get(of), times.into(), plus.into()));
                    expect!(holds, (value < i64::from(bound)))
                }
                Op::Below { holds, of, bound } => expect!(holds, (get(of) < i64::from(bound))),
                Op::Less { holds, left, right } => {
                    // No processor can guess which of two values is the less.
                    let next = select_unpredictable(
                        holds == (get(left) < get(right)),
                        Link::to(at + 1),
                        node.link,
                    );
                    walk.steps += 1;
                    turn!(0, next)
                }
                Op::Equal { holds, left, right } => expect!(holds, (int(left) == int(right))),
                Op::Bears { holds, feature, bearer } => {
                    expect!(holds, world.conditions.has(bearer, feature))
                }
                Op::Acted { holds, who } => expect!(holds, world.has_acted(who)),
                Op::Regains { holds, subject, event } => {
                    expect!(holds, (!world.spent.is_empty() && machine.has_spent(subject, event)))
                }
                Op::Exactly { of, answer } => look_up!(answer, get(of) as u64),
                Op::Row { bearer, answer } => look_up!(answer, probe::of_row(world, bearer.into())),
                Op::Uses { answer } => look_up!(answer, signatures.of(world)),
                Op::Turn { answer } => look_up!(answer, probe::of_turn(world)),
                Op::Probe { probe, answer } => {
                    look_up!(
                        answer,
                        forest.tables.probes[usize::from(probe)].answer(machine, signatures)
                    )
                }
                Op::Moved => turn!(0, node.link),
                Op::Join { kept, counted } => {
                    (base, top, joins) = (base + top - usize::from(kept), kept.into(), joins + 1);
                    let Some(window) = all[base..].first_chunk_mut().filter(|_| joins < MAX_JOINS)
                    else {
                        break;
                    };
                    (registers, totals) = (window, counted.after(totals));
                    turn!(0, node.link)
                }
                Op::Checkpoint { trust, counted } => {
                    let reached = Reached {
                        node: at,
                        effects: node.link,
                        base,
                        totals: counted.after(totals),
                    };
                    if let Some(earlier) = walk.checkpoint.replace(reached) {
                        edit_trust(&mut nodes[earlier.node], |it| TRUST.min(it + 1));
                    }
                    walk.saved = None;
                    if trust == 0 || matches!(nodes[at + 1].op, Op::End) {
                        walk.steps += (at - first) as u32;
                        return walk;
                    }
                }
                Op::End => break,
            }
            at += 1;
        }
        walk.steps += (at - first) as u32;
        walk.saved.inspect(|&it| generator.clone_from(&dice[usize::from(it)]));
        walk.checkpoint
            .inspect(|it| edit_trust(&mut nodes[it.node], |it| it.saturating_sub(WASTE)));
        walk
    }

    /// Puts the dice back as they were before the latest walk.
    pub(super) fn rewind(&self, walk: &Walk, generator: &mut Generator) {
        if walk.has_rolled {
            generator.clone_from(&self.dice[0]);
        }
    }

    /// Applies a checkpoint of the latest walk, and tells what that saved.
    #[inline]
    pub(super) fn apply<'a>(
        &self,
        forest: &Forest,
        reached: Reached,
        machine: &mut Machine<'a>,
    ) -> Flow<'a, u32> {
        let Reached { effects, base, totals, .. } = reached;
        let effects = &forest.effects[effects.place().expect("a checkpoint has effects")];
        effects.apply(machine, &self.registers[base..], totals).map(|()| totals.worth)
    }
}
