//! A tape's steps in the form that is walked. Replay waits mostly on memory and on the choice of the
//! next step, so a node is 16 bytes, and the commonest steps and pairs of steps have their own.

use super::probe::Probe;
use super::tape::{Operand, Step, Totals};
use crate::FxIndexSet;
use crate::check::typed::{Arithmetic, CreatureId, EventId};
use crate::compile::Bit;
use crate::dice::Die;
use crate::vm::PendingRoll;
use crate::vm::number::Operator;

/// The most registers of one segment.
pub(super) const WINDOW: usize = 1_024;
/// The registers that one node keeps.
const KEEPS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub op: Op,
    /// Where a join leads, or the other answer of a guard that has two. Of a checkpoint, its effects.
    pub link: Link,
}

/// A place, or else how often the branch has been met unrecorded.
#[derive(Clone, Copy)]
pub(super) struct Link(u32);

/// A `u64` that needs no more alignment than a `u32`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Wide([u32; 2]);

/// A segment's `Totals`.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    steps: u32,
    items_made: u16,
    worth: u16,
}

/// A guard falls through to the next node on the answer that it holds.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum Op {
    Constant(Wide),
    Load {
        creature: u16,
        offset: u32,
    },
    Dice {
        count: u16,
        sides: u32,
    },
    Roll(u32),
    /// The first `count` of these.
    Keep {
        count: u8,
        from: [u16; KEEPS],
    },
    Add(u16, u16),
    Subtract(u16, u16),
    Linear {
        of: u16,
        times: i32,
        plus: i32,
    },
    /// Gives two registers: the value raised, and that lowered.
    Clamp {
        of: u16,
        least: i32,
        most: i32,
    },
    Operate(Operator, Operand, Operand),

    LoadBelow {
        holds: bool,
        creature: u16,
        offset: u32,
        bound: i32,
    },
    LinearBelow {
        holds: bool,
        of: u16,
        times: i16,
        plus: i16,
        bound: i32,
    },
    Below {
        holds: bool,
        of: u16,
        bound: i32,
    },
    Less {
        holds: bool,
        left: u16,
        right: u16,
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
        of: u16,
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
        trust: u16,
        counted: Counted,
    },
    Join {
        kept: u16,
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
    fn new(Totals { steps, items_made, worth }: Totals) -> Option<Self> {
        Some(Self {
            steps,
            items_made: items_made.try_into().ok()?,
            worth: worth.try_into().unwrap_or(u16::MAX),
        })
    }

    #[inline(always)]
    pub(super) fn after(self, earlier: Totals) -> Totals {
        let own = Totals {
            steps: self.steps,
            items_made: self.items_made.into(),
            worth: self.worth.into(),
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
            Self::Checkpoint { trust, .. } => *trust = given as u16,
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
    pub(super) fn lower(&mut self, steps: Vec<(Step, u64)>, kept: usize) -> Vec<(Op, u64)> {
        let (mut all, mut registers) = (Vec::<(Op, u64)>::new(), kept);
        for (step, answer) in steps {
            let gives = usize::from(step.gives_value());
            let Some((op, answer)) = self.op(step, answer).filter(|_| registers + KEEPS < WINDOW)
            else {
                all.push((Op::End, 0));
                break;
            };
            let is_latest = |of: u16| usize::from(of) + 1 == registers;
            let fused = match (all.last().map(|it| it.0), op) {
                (Some(Op::Load { creature, offset }), Op::Below { holds, of, bound })
                    if is_latest(of) =>
                {
                    Some(Op::LoadBelow { holds, creature, offset, bound })
                }
                (Some(Op::Linear { of, times, plus }), Op::Below { holds, of: result, bound })
                    if let (true, Ok(times), Ok(plus)) =
                        (is_latest(result), times.try_into(), plus.try_into()) =>
                {
                    Some(Op::LinearBelow { holds, of, times, plus, bound })
                }
                (
                    Some(Op::Operate(Operator::Max, of, least)),
                    Op::Operate(Operator::Min, raised, most),
                ) if let (Ok(of), Err(least), Ok(raised), Err(most)) =
                    (of.register(), least.register(), raised.register(), most.register())
                    && is_latest(raised) =>
                {
                    Some(Op::Clamp { of, least, most })
                }
                (Some(Op::Keep { count, mut from }), Op::Keep { from: [next, ..], .. })
                    if usize::from(count) < KEEPS =>
                {
                    from[usize::from(count)] = next;
                    Some(Op::Keep { count: count + 1, from })
                }
                _ => None,
            };
            all.truncate(all.len() - usize::from(fused.is_some()));
            all.push((fused.unwrap_or(op), answer));
            registers += gives;
        }
        all
    }

    fn op(&mut self, step: Step, answer: u64) -> Option<(Op, u64)> {
        let (holds, blank) = (false, Wide::default());
        let op = match step {
            Step::Constant(value) => Op::Constant(Wide::new(value as u64)),
            Step::Load { creature, offset } => {
                Op::Load { creature: creature.try_into().ok()?, offset }
            }
            Step::Roll(request) => plain(&request)
                .unwrap_or_else(|| Op::Roll(self.rolls.insert_full(*request).0 as u32)),
            Step::Keep(register) => Op::Keep { count: 1, from: [register.try_into().ok()?; KEEPS] },
            Step::Operate(operator, left, right) => operation(operator, left, right),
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
            Step::Checkpoint(totals) => Op::Checkpoint { trust: 0, counted: Counted::new(totals)? },
            Step::Join(kept, totals) => {
                Op::Join { kept: kept.try_into().ok()?, counted: Counted::new(totals)? }
            }
            Step::End => Op::End,
        };
        Some((op, answer))
    }
}

fn plain(request: &PendingRoll) -> Option<Op> {
    let PendingRoll::Sum(terms) = request else { return None };
    match &terms[..] {
        [(1, term)] if let (true, &Die::Sides(sides)) = (term.is_plain(), &term.die) => {
            Some(Op::Dice { count: term.count.try_into().ok()?, sides: sides.try_into().ok()? })
        }
        _ => None,
    }
}

fn operation(operator: Operator, left: Operand, right: Operand) -> Op {
    use Arithmetic::{Add, Multiply, Subtract};
    let Operator::Whole(arithmetic) = operator else { return Op::Operate(operator, left, right) };
    match (arithmetic, left.register(), right.register()) {
        (Add, Ok(left), Ok(right)) => Op::Add(left, right),
        (Subtract, Ok(left), Ok(right)) => Op::Subtract(left, right),
        (Add, Ok(of), Err(plus)) | (Add, Err(plus), Ok(of)) => Op::Linear { of, times: 1, plus },
        (Subtract, Ok(of), Err(less)) => Op::Linear { of, times: 1, plus: -less },
        (Subtract, Err(plus), Ok(of)) => Op::Linear { of, times: -1, plus },
        (Multiply, Ok(of), Err(times)) | (Multiply, Err(times), Ok(of)) => {
            Op::Linear { of, times, plus: 0 }
        }
        _ => Op::Operate(operator, left, right),
    }
}
