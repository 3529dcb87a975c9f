//! Lists whose dice are not looked at until something is asked of them.
//!
//! A region's questions are those that the compiler can see. A list that is named by a `let` clause,
//! fired in an event or stored in a stat is read by code that it cannot. So the region answers with a
//! `Deferred`, a mere name for the list, which play passes around as it would the list. A later region
//! that is given one is answered with its odds *given* all that has been answered about those dice so
//! far (see `archive`). This is the principle of deferred decisions: the dice might as well be
//! rolled a question at a time.
//!
//! The machine's `Ledger` has a line for each region that gave or took a name. It is no part of the
//! world, so dice stay rolled through a refusal, and all copies of a list agree. Lines that no name in
//! play is tied to are forgotten, and machines that differed only in them meet again.
//!
//! Deferring is an omission. Any instruction that would do more with a name than move it is stopped,
//! and the work starts again with the list from that place in the source rolled whole.

use crate::check::typed::{Builtin, Type};
use crate::compile::{Arg, Cell, Instruction, Op, Question, Region};
use crate::source::Span;
use crate::vm::{Flow, Machine, Omitted, Stop, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Deferred {
    /// Less than 64.
    pub(super) name: u8,
    /// The question that it is the answer to.
    pub site: Span,
}

/// Oldest first.
#[derive(Clone, Default, Hash)]
pub(in crate::vm) struct Ledger(Vec<Line>);

#[derive(Clone, Copy, Hash)]
struct Line {
    /// The region, its inputs and its answers, by their number in the `Archive`.
    entry: u32,
    /// A bit for each name that it took or gave.
    names: u64,
}

impl Deferred {
    pub(in crate::vm) fn bit(self) -> u64 {
        1 << self.name
    }
}

impl Value {
    /// A deferred list that it is, or holds, as an event may.
    pub(crate) fn deferred(&self) -> Option<Deferred> {
        match self {
            Self::Deferred(deferred) => Some(*deferred),
            Self::List(items) => items.iter().find_map(Self::deferred),
            _ => None,
        }
    }
}

/// The names among some values.
fn names(values: &[Value]) -> u64 {
    let bit = |it: &Value| if let Value::Deferred(it) = it { it.bit() } else { 0 };
    values.iter().fold(0, |names, it| names | bit(it))
}

impl Ledger {
    #[inline]
    pub(in crate::vm) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Some names, with all that a chain of lines ties to them.
    fn tied_to(&self, mut names: u64) -> u64 {
        while let Some(line) =
            self.0.iter().find(|it| it.names & names != 0 && it.names & !names != 0)
        {
            names |= line.names;
        }
        names
    }

    /// Forgets the lines that tell nothing about these names.
    pub(in crate::vm) fn keep(&mut self, names: u64) {
        let names = self.tied_to(names);
        self.0.retain(|line| line.names & names != 0);
    }

    /// The entries that tell something about some inputs.
    pub(super) fn history(&self, inputs: &[Value]) -> Vec<u32> {
        let names = self.tied_to(names(inputs));
        self.0.iter().filter(|line| line.names & names != 0).map(|line| line.entry).collect()
    }
}

impl<'a> Machine<'a> {
    /// Stops an instruction that would look into a deferred list.
    #[cold]
    pub(in crate::vm) fn screen(&self, instruction: &Instruction) -> Flow<'a> {
        let is_shallow = match instruction.op {
            // `Handles` must look wherever these can put a value.
            Op::Move | Op::IfGiven | Op::Call(_) | Op::Scenario(_) | Op::Return => return Ok(()),
            Op::Load(Cell::Variable { .. }) | Op::Store(_) | Op::Pools(_) | Op::Multiset => {
                return Ok(());
            }
            Op::Fire { .. } | Op::SetEventField(..) => return Ok(()),
            Op::Maintain { .. } | Op::Recall | Op::Keep => return Ok(()),
            // An event or a region's answers may hold one.
            Op::Item | Op::Builtin { builtin: Builtin::Count, .. } => true,
            _ => false,
        };
        instruction.args.iter().try_for_each(|&arg| match arg {
            Arg::Register(register) => match self.register(register) {
                Value::List(_) if is_shallow => Ok(()),
                value => self.require_rolled(value),
            },
            Arg::Int(_) => Ok(()),
        })
    }

    /// For whatever else takes a value that may be a list.
    #[inline]
    pub(in crate::vm) fn require_rolled(&self, value: &Value) -> Flow<'a> {
        match (!self.stack.ledger.is_empty()).then(|| value.deferred()).flatten() {
            Some(Deferred { site, .. }) => Err(Stop::Missed(Omitted::List(site)).into()),
            None => Ok(()),
        }
    }

    /// Whether the plan defers any list.
    pub(in crate::vm) fn defers(&self) -> bool {
        self.counters.is_forking() && self.counters.plan.is_some_and(|it| it.omissions.lists)
    }

    pub(super) fn may_defer(&self, Question { value, .. }: &Question) -> bool {
        matches!(value.ty, Type::List(_)) && self.omits(Omitted::List(value.span))
    }

    /// A free name for each of a region's answers that may be deferred.
    pub(super) fn offered_names(&self, region: &Region) -> Vec<Option<Deferred>> {
        let taken = self.stack.ledger.0.iter().fold(0, |names, line| names | line.names);
        let mut free = (0..64).filter(|name| taken >> name & 1 == 0);
        let offer = |question: &Question| {
            let name = self.may_defer(question).then(|| free.next())??;
            Some(Deferred { name, site: question.value.span })
        };
        region.questions.iter().map(offer).collect()
    }

    /// At `Op::Pools`. The number of an entry follows the answers, if there is one to be noted.
    pub(in crate::vm) fn note_answers(&mut self, region: &Region, answers: &Value) {
        if let Value::List(answers) = answers
            && let Some(entry) = answers.get(region.questions.len())
        {
            let names = names(answers) | names(&self.values::<Vec<_>>(&self.current().args));
            self.stack.ledger.0.push(Line { entry: entry.int() as u32, names });
        }
    }
}
