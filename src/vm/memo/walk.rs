//! Replaying a root: following its tree, and those that it joins, with the real world and dice.
//!
//! The loop is bound by the instructions that each node takes. So it keeps only its place, its
//! registers and the creatures in hand, and all else stays in memory, in `Context`.

use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;

use super::node::{Link, Node, Op, Tables, WINDOW};
use super::probe::{self, Signatures};
use super::tape::{Operand, Totals};
use super::tree::{Forest, Fork, ROOT};
use crate::dice::Generator;
use crate::vm::{Flow, Machine, Value};

/// A walk ends when it has filled these, as it may in a loop. Each join takes at least one.
const REGISTERS: usize = 32 * WINDOW;

/// A checkpoint earns 1 for each walk that goes on from it, up to `TRUST`, and loses `WASTE` for
/// each that has to come back to it. At 0 it ends its trace.
pub(super) const TRUST: u8 = 100;
const WASTE: u8 = 3;

/// What the latest walk has left.
pub(super) struct Walker {
    registers: Box<[i64; REGISTERS]>,
    pub walk: Walk,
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
    /// Up to its last join.
    joined: Totals,
    /// The first register of its last segment, which also tells about how far it went.
    pub base: usize,
    has_rolled: bool,
    /// Which of `Walker::dice` holds them as they were at the checkpoint, if any has been rolled since.
    saved: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    node: u32,
    effects: Link,
    /// The first register of its segment.
    base: usize,
    pub totals: Totals,
}

struct Context<'w, 'a> {
    machine: &'w Machine<'a>,
    generator: &'w mut Generator,
    branches: &'w FxHashMap<Fork, Link>,
    tables: &'w Tables,
    walk: &'w mut Walk,
    dice: &'w mut [Generator; 2],
    signatures: &'w mut Signatures,
}

impl Context<'_, '_> {
    #[inline(always)]
    fn roller(&mut self) -> &mut Generator {
        let Self { walk, dice, generator, .. } = self;
        if walk.saved.is_none() {
            dice[usize::from(walk.has_rolled)].clone_from(generator);
            (walk.saved, walk.has_rolled) = (Some(walk.has_rolled), true);
        }
        generator
    }

    #[inline(never)]
    fn dice(&mut self, count: u16, sides: u32) -> i64 {
        self.roller().total(count, sides)
    }

    #[inline(never)]
    fn roll(&mut self, roll: u32) -> Option<i64> {
        let request = &self.tables.rolls[roll as usize];
        request.total(self.roller())
    }

    #[inline(never)]
    fn probe(&mut self, probe: u16) -> u64 {
        self.tables.probes[usize::from(probe)].answer(self.machine, self.signatures)
    }

    /// Where a guard leads on an answer that it does not hold.
    #[inline(never)]
    fn branch(&mut self, fork: Fork) -> Option<usize> {
        let place = self.branches.get(&fork).and_then(|it| it.place());
        self.walk.unrecorded = place.is_none().then_some(fork);
        place
    }
}

#[inline(always)]
fn linear(value: i64, times: i32, plus: i32) -> Option<i64> {
    value.checked_mul(times.into())?.checked_add(plus.into())
}

#[inline(always)]
fn edit_trust(nodes: &mut [Node], checkpoint: Reached, change: impl FnOnce(u8) -> u8) {
    if let Op::Checkpoint { trust, .. } = &mut nodes[checkpoint.node as usize].op {
        *trust = change(*trust);
    }
}

impl Walker {
    pub(super) fn new() -> Self {
        Self {
            registers: Box::new([0; REGISTERS]),
            walk: Walk::default(),
            dice: [0, 0].map(Generator::new),
            signatures: Signatures::default(),
        }
    }

    /// Goes as far as it can, as things stand.
    #[inline(always)]
    pub(super) fn walk(
        &mut self,
        forest: &mut Forest,
        key: u64,
        machine: &Machine,
        generator: &mut Generator,
    ) {
        let Self { registers, walk, dice, signatures } = self;
        let Forest { nodes, branches, roots, tables, .. } = forest;
        *walk = Walk::default();
        let Some(&first) = roots.get(&key) else { return walk.unrecorded = Some((ROOT, key)) };
        let mut context = Context { machine, generator, branches, tables, walk, dice, signatures };
        if follow(nodes, first, registers, &mut context).is_none() {
            walk.saved.inspect(|&it| generator.clone_from(&dice[usize::from(it)]));
            walk.checkpoint.inspect(|&it| edit_trust(nodes, it, |it| it.saturating_sub(WASTE)));
        }
    }

    /// Puts the dice back as they were before the latest walk.
    pub(super) fn rewind(&self, generator: &mut Generator) {
        if self.walk.has_rolled {
            generator.clone_from(&self.dice[0]);
        }
    }

    /// Applies a checkpoint of the latest walk.
    #[inline(always)]
    pub(super) fn apply<'a>(
        &self,
        forest: &Forest,
        reached: &Reached,
        machine: &mut Machine<'a>,
    ) -> Flow<'a> {
        let effects = &forest.effects[reached.effects.place().expect("a checkpoint has effects")];
        effects.apply(machine, &self.registers[reached.base..], &reached.totals)
    }
}

/// `None` unless it stops just at a checkpoint. A fault is an end too, and is left for the
/// interpreter to tell.
#[inline(never)]
fn follow(
    nodes: &mut [Node],
    mut at: usize,
    all: &mut [i64; REGISTERS],
    context: &mut Context,
) -> Option<()> {
    let creatures = context.machine.world.creatures.first_page();
    let mut registers: &mut [i64; WINDOW] = all.first_chunk_mut()?;
    loop {
        let node = nodes.get(at)?;
        let get = |it: u8| registers[usize::from(it)];
        let int = |it: Operand| it.register().map_or_else(i64::from, get);
        macro_rules! load {
            ($creature:expr, $offset:expr) => {{
                let creature = match creatures.get(usize::from($creature)) {
                    Some(creature) => creature,
                    None => &context.machine.world.creatures[usize::from($creature)],
                };
                let &Value::Int(value) = creature.slots.get($offset as usize)? else { return None };
                value
            }};
        }
        macro_rules! give {
            ($out:expr, $value:expr) => {{
                let value = $value;
                registers[usize::from($out)] = value;
                value
            }};
        }
        macro_rules! turn {
            ($link:expr) => {{
                let Some(next) = Link::place($link) else {
                    context.walk.unrecorded = Some((at as u32, 0));
                    return None;
                };
                at = next;
                continue;
            }};
        }
        macro_rules! expect {
            ($holds:expr, $test:expr) => {
                if $holds != $test {
                    turn!(node.link)
                }
            };
        }
        macro_rules! look_up {
            ($expected:expr, $answer:expr) => {{
                let answer = $answer;
                if answer != $expected.get() {
                    at = context.branch((at as u32, answer))?;
                    continue;
                }
            }};
        }
        match node.op {
            Op::Constant { out, value } => _ = give!(out, value.get() as i64),
            Op::Load { out, creature, offset } => _ = give!(out, load!(creature, offset)),
            Op::Dice { out, count: 1, sides } => _ = give!(out, context.roller().total(1, sides)),
            Op::Dice { out, count, sides } => _ = give!(out, context.dice(count, sides)),
            Op::Roll { out, roll } => _ = give!(out, context.roll(roll)?),
            // To copy them all costs less than to count.
            Op::Keep { out, from: [a, b, c, d], .. } => {
                let kept = [get(a), get(b), get(c), get(d)];
                *registers[usize::from(out)..].first_chunk_mut()? = kept;
            }
            Op::Add { out, left, right } => _ = give!(out, get(left).checked_add(get(right))?),
            Op::Subtract { out, left, right } => _ = give!(out, get(left).checked_sub(get(right))?),
            Op::Linear { out, of, times, plus } => _ = give!(out, linear(get(of), times, plus)?),
            Op::Clamp { out, of, least, most } => {
                let raised = give!(out, get(of).max(least.into()));
                give!(out.wrapping_add(1), raised.min(most.into()));
            }
            Op::Operate { out, operator, left, right } => {
                give!(out, operator.checked(int(left), int(right))?);
            }
            Op::LoadBelow { holds, out, creature, offset, bound } => {
                let value = give!(out, load!(creature, offset));
                expect!(holds, (value < i64::from(bound)))
            }
            Op::LinearBelow { holds, out, of, times, plus, bound } => {
                let value = give!(out, linear(get(of), times.into(), plus.into())?);
                expect!(holds, (value < i64::from(bound)))
            }
            Op::Below { holds, of, bound } => expect!(holds, (get(of) < i64::from(bound))),
            // No processor can guess which of two values is the less.
            Op::Less { holds, left, right } => {
                let agrees = holds == (get(left) < get(right));
                turn!(select_unpredictable(agrees, Link::to(at + 1), node.link))
            }
            Op::Equal { holds, left, right } => expect!(holds, (int(left) == int(right))),
            Op::Bears { holds, feature, bearer } => {
                expect!(holds, context.machine.world.conditions.has(bearer, feature))
            }
            Op::Acted { holds, who } => expect!(holds, context.machine.world.has_acted(who)),
            Op::Regains { holds, subject, event } => {
                let machine = context.machine;
                expect!(
                    holds,
                    (!machine.world.spent.is_empty() && machine.has_spent(subject, event))
                )
            }
            Op::Exactly { of, answer } => look_up!(answer, get(of) as u64),
            Op::Row { bearer, answer } => {
                look_up!(answer, probe::of_row(&context.machine.world, bearer.into()))
            }
            Op::Uses { answer } => look_up!(answer, context.signatures.of(&context.machine.world)),
            Op::Turn { answer } => look_up!(answer, probe::of_turn(&context.machine.world)),
            Op::Probe { probe, answer } => look_up!(answer, context.probe(probe)),
            Op::Moved => turn!(node.link),
            Op::Join { passed, counted, .. } => {
                let walk = &mut *context.walk;
                walk.base += usize::from(passed);
                walk.joined = counted.after(walk.joined);
                registers = all.get_mut(walk.base..)?.first_chunk_mut()?;
                turn!(node.link)
            }
            Op::Checkpoint { trust, counted } => {
                let walk = &mut *context.walk;
                let (effects, totals) = (node.link, counted.after(walk.joined));
                let reached = Reached { node: at as u32, effects, base: walk.base, totals };
                if let Some(earlier) = walk.checkpoint.replace(reached) {
                    edit_trust(nodes, earlier, |it| TRUST.min(it + 1));
                }
                walk.saved = None;
                if trust == 0 || matches!(nodes.get(at + 1)?.op, Op::End) {
                    return Some(());
                }
            }
            Op::End => return None,
        }
        at += 1;
    }
}
