//! A tape's steps in the form that is walked. A node is 16 bytes, so that the trees stay in the cache,
//! and the commonest steps and pairs of steps have their own.

use super::probe::Probe;
use super::tape::{Operand, Step, Totals};
use crate::FxIndexSet;
use crate::check::typed::{Arithmetic, CreatureId, EventId};
use crate::compile::Bit;
use crate::dice::Die;
use crate::vm::PendingRoll;
use crate::vm::number::Operator;

/// The most registers of one segment.
pub(super) const WINDOW: usize = 256;
/// The registers that one node keeps.
const KEEPS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub op: Op,
    /// Where a join leads, or the other answer of a guard that has two. Of a checkpoint, its effects.
    pub link: Link,
}

const _: () = assert!(size_of::<Node>() == 16);

/// A place, or else how often the branch has been met unrecorded.
#[derive(Clone, Copy)]
pub(super) struct Link(u32);

/// A `u64` that needs no more alignment than a `u32`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Wide([u32; 2]);

/// A segment's `Totals`, with the nodes that it takes to walk it taken from its worth.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    steps: u16,
    items_made: u16,
    worth: i32,
}

/// A guard falls through to the next node on the answer that it holds.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum Op {
    Constant {
        out: u8,
        value: Wide,
    },
    Load {
        out: u8,
        creature: u16,
        offset: u32,
    },
    Dice {
        out: u8,
        count: u16,
        sides: u32,
    },
    Roll {
        out: u8,
        roll: u32,
    },
    /// The first `count` of these.
    Keep {
        out: u8,
        count: u8,
        from: [u8; KEEPS],
    },
    Add {
        out: u8,
        left: u8,
        right: u8,
    },
    Subtract {
        out: u8,
        left: u8,
        right: u8,
    },
    Linear {
        out: u8,
        of: u8,
        times: i32,
        plus: i32,
    },
    /// Gives two registers: the value raised, and that lowered.
    Clamp {
        out: u8,
        of: u8,
        least: i32,
        most: i32,
    },
    Operate {
        out: u8,
        operator: Operator,
        left: Operand,
        right: Operand,
    },

    LoadBelow {
        holds: bool,
        out: u8,
        creature: u16,
        offset: u16,
        bound: i32,
    },
    LinearBelow {
        holds: bool,
        out: u8,
        of: u8,
        times: i16,
        plus: i16,
        bound: i32,
    },
    Below {
        holds: bool,
        of: u8,
        bound: i32,
    },
    Less {
        holds: bool,
        left: u8,
        right: u8,
    },
    Equal {
        holds: bool,
        left: Operand,
        right: Operand,
    },
    Bears {
        holds: bool,
        feature: Bit,
        bearer: CreatureId,
    },
    Acted {
        holds: bool,
        who: CreatureId,
    },
    Regains {
        holds: bool,
        subject: CreatureId,
        event: EventId,
    },
    Exactly {
        of: u8,
        answer: Wide,
    },
    Row {
        bearer: u16,
        answer: Wide,
    },
    Uses {
        answer: Wide,
    },
    Turn {
        answer: Wide,
    },
    Probe {
        probe: u16,
        answer: Wide,
    },

    Checkpoint {
        trust: u8,
        counted: Counted,
    },
    /// The next segment's registers start so many further on, with those that are kept.
    Join {
        passed: u8,
        kept: u8,
        counted: Counted,
    },
    End,
    /// Stands where the first node of a tree was, if that has been dropped.
    Moved,
}

/// What is too large for a node.
#[derive(Default)]
pub(super) struct Tables {
    pub rolls: FxIndexSet<PendingRoll>,
    pub probes: FxIndexSet<Probe>,
}

impl Link {
    pub(super) const UNRECORDED: Self = Self(1 << 31);

    #[inline(always)]
    pub(super) fn to(place: usize) -> Self {
        Self(place as u32)
    }

    #[inline(always)]
    pub(super) fn place(self) -> Option<usize> {
        (self.0 < Self::UNRECORDED.0).then_some(self.0 as usize)
    }

    /// Counts a meeting with a branch that is unrecorded.
    pub(super) fn meet(&mut self) -> u32 {
        self.0 = self.0.saturating_add(1);
        self.0 - Self::UNRECORDED.0
    }
}

impl Wide {
    fn new(value: u64) -> Self {
        Self([value as u32, (value >> 32) as u32])
    }

    #[inline(always)]
    pub(super) fn get(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }
}

impl Counted {
    fn new(Totals { steps, items_made, worth }: Totals, nodes: usize) -> Option<Self> {
        Some(Self {
            steps: steps.try_into().ok()?,
            items_made: items_made.try_into().ok()?,
            worth: worth as i32 - nodes as i32,
        })
    }

    #[inline(always)]
    pub(super) fn after(self, earlier: Totals) -> Totals {
        let own = Totals {
            steps: self.steps.into(),
            items_made: self.items_made.into(),
            worth: self.worth as u32,
        };
        earlier.with(own, u32::wrapping_add)
    }
}

/// Two runs may judge one segment's worth differently.
impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        (self.steps, self.items_made) == (other.steps, other.items_made)
    }
}

impl Op {
    /// The same step, with another answer or trust.
    pub(super) fn answering(mut self, given: u64) -> Self {
        match &mut self {
            Self::LoadBelow { holds, .. }
            | Self::LinearBelow { holds, .. }
            | Self::Below { holds, .. }
            | Self::Less { holds, .. }
            | Self::Equal { holds, .. }
            | Self::Bears { holds, .. }
            | Self::Acted { holds, .. }
            | Self::Regains { holds, .. } => *holds = given != 0,
            Self::Exactly { answer, .. }
            | Self::Row { answer, .. }
            | Self::Uses { answer }
            | Self::Turn { answer }
            | Self::Probe { answer, .. } => *answer = Wide::new(given),
            Self::Checkpoint { trust, .. } => *trust = given as u8,
            _ => {}
        }
        self
    }

    pub(super) fn has_many_answers(self) -> bool {
        matches!(
            self,
            Self::Exactly { .. }
                | Self::Row { .. }
                | Self::Uses { .. }
                | Self::Turn { .. }
                | Self::Probe { .. }
        )
    }
}

impl Tables {
    /// The steps of a segment that starts with `kept` registers, each with its answer apart. One that
    /// does not fit is an end.
    pub(super) fn lower(&mut self, steps: Vec<(Step, u64)>, kept: u8) -> Vec<(Op, u64)> {
        let (mut all, mut out) = (Vec::<(Op, u64)>::new(), kept);
        for (step, answer) in steps {
            let (gives, has_room) = (step.gives_value(), usize::from(out) + KEEPS < WINDOW);
            let Some((op, answer)) = self.op(step, answer, out, all.len()).filter(|_| has_room)
            else {
                all.push((Op::End, 0));
                break;
            };
            let fused = all.last().and_then(|last| fuse(last.0, op));
            all.truncate(all.len() - usize::from(fused.is_some()));
            all.push((fused.unwrap_or(op), answer));
            out += u8::from(gives);
        }
        all
    }

    /// `out` is the next register, and `nodes` have come before it.
    fn op(&mut self, step: Step, answer: u64, out: u8, nodes: usize) -> Option<(Op, u64)> {
        let (holds, blank) = (false, Wide::default());
        let op = match step {
            Step::Constant(value) => Op::Constant { out, value: Wide::new(value as u64) },
            Step::Load { creature, offset } => {
                Op::Load { out, creature: creature.try_into().ok()?, offset }
            }
            Step::Roll(request) => plain(out, &request).unwrap_or_else(|| Op::Roll {
                out,
                roll: self.rolls.insert_full(*request).0 as u32,
            }),
            Step::Keep(register) => Op::Keep { out, count: 1, from: [register as u8; KEEPS] },
            Step::Operate(operator, left, right) => operation(out, operator, left, right),
            Step::Less(left, right) => match (left.register(), right.register()) {
                (Ok(left), Ok(right)) => Op::Less { holds, left, right },
                (Ok(of), Err(bound)) => Op::Below { holds, of, bound },
                (Err(most), of) => {
                    return Some((Op::Below { holds, of: of.ok()?, bound: most + 1 }, answer ^ 1));
                }
            },
            Step::Equal(left, right) => Op::Equal { holds, left, right },
            Step::Exactly(register) => Op::Exactly { of: register.try_into().ok()?, answer: blank },
            Step::Probe(Probe::Bears(bearer, feature)) => Op::Bears { holds, feature, bearer },
            Step::Probe(Probe::Row(bearer)) => {
                Op::Row { bearer: bearer.try_into().ok()?, answer: blank }
            }
            Step::Probe(Probe::Uses) => Op::Uses { answer: blank },
            Step::Probe(Probe::Turn) => Op::Turn { answer: blank },
            Step::Probe(Probe::Acted(who)) => Op::Acted { holds, who },
            Step::Probe(Probe::Regains(subject, event)) => Op::Regains { holds, subject, event },
            Step::Probe(probe) => Op::Probe {
                probe: self.probes.insert_full(probe).0.try_into().ok()?,
                answer: blank,
            },
            Step::Checkpoint(totals) => {
                Op::Checkpoint { trust: 0, counted: Counted::new(totals, nodes)? }
            }
            Step::Join(kept, totals) => {
                let (kept, counted) = (kept as u8, Counted::new(totals, nodes)?);
                Op::Join { passed: (out - kept).max(1), kept, counted }
            }
            Step::End => Op::End,
        };
        Some((op, answer))
    }
}

/// One node that does the work of two in a row.
fn fuse(first: Op, second: Op) -> Option<Op> {
    Some(match (first, second) {
        (Op::Load { out, creature, offset }, Op::Below { holds, of, bound }) if of == out => {
            Op::LoadBelow { holds, out, creature, offset: offset.try_into().ok()?, bound }
        }
        (Op::Linear { out, of, times, plus }, Op::Below { holds, of: tested, bound })
            if tested == out =>
        {
            let (times, plus) = (times.try_into().ok()?, plus.try_into().ok()?);
            Op::LinearBelow { holds, out, of, times, plus, bound }
        }
        (
            Op::Operate { out, operator: Operator::Max, left: of, right: least },
            Op::Operate { operator: Operator::Min, left: raised, right: most, .. },
        ) if raised.register() == Ok(out) => {
            let (least, most) = (least.register().err()?, most.register().err()?);
            Op::Clamp { out, of: of.register().ok()?, least, most }
        }
        (Op::Keep { out, count, mut from }, Op::Keep { from: [next, ..], .. }) => {
            *from.get_mut(usize::from(count))? = next;
            Op::Keep { out, count: count + 1, from }
        }
        _ => return None,
    })
}

fn plain(out: u8, request: &PendingRoll) -> Option<Op> {
    let PendingRoll::Sum(terms) = request else { return None };
    match &terms[..] {
        [(1, term)] if let (true, &Die::Sides(sides)) = (term.is_plain(), &term.die) => {
            Some(Op::Dice {
                out,
                count: term.count.try_into().ok()?,
                sides: sides.try_into().ok()?,
            })
        }
        _ => None,
    }
}

fn operation(out: u8, operator: Operator, left: Operand, right: Operand) -> Op {
    use Arithmetic::{Add, Multiply, Subtract};
    let (other, linear) = (Op::Operate { out, operator, left, right }, |of, times, plus| {
        Op::Linear { out, of, times, plus }
    });
    let Operator::Whole(arithmetic) = operator else { return other };
    match (arithmetic, left.register(), right.register()) {
        (Add, Ok(left), Ok(right)) => Op::Add { out, left, right },
        (Subtract, Ok(left), Ok(right)) => Op::Subtract { out, left, right },
        (Add, Ok(of), Err(plus)) | (Add, Err(plus), Ok(of)) => linear(of, 1, plus),
        (Subtract, Ok(of), Err(less)) => linear(of, 1, -less),
        (Subtract, Err(plus), Ok(of)) => linear(of, -1, plus),
        (Multiply, Ok(of), Err(times)) | (Multiply, Err(times), Ok(of)) => linear(of, times, 0),
        _ => other,
    }
}
