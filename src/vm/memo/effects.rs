//! All that a root has changed, in a form that fits any world that reaches the same checkpoint.

use smallvec::SmallVec;

use super::edits::Edits;
use super::probe::Probe;
use super::tape::Totals;
use crate::check::typed::CreatureId;
use crate::compile::Register;
use crate::vm::{Flow, Handle, Machine, PowerValue, Shared, Slot, Spent, Value};

/// Stands for the outcome in a dry run, until a use sets it.
pub(super) const NO_OUTCOME: u32 = u32::MAX;

#[derive(Hash)]
pub(super) struct Effects {
    /// The ticks between two rounds, if one has ended.
    pub passed: Option<i64>,
    /// The frame's next instruction, and what it can still read of the registers written.
    pub at: u32,
    pub registers: Box<[(Register, Residue)]>,
    pub writes: SmallVec<[(Slot, Residue); 1]>,
    pub outcome: u32,
    /// Whose turn it is, and those who have had one in the trace, since any new round.
    pub turns: Option<(Option<CreatureId>, SmallVec<[CreatureId; 4]>)>,
    pub spent: Option<Shared<Vec<Spent>>>,
    pub edits: Option<Box<Edits>>,
}

/// A value in terms of a trace's registers.
#[derive(Hash)]
pub(super) enum Residue {
    Fixed(Value),
    Register(Register),
    List(Box<[Residue]>),
}

/// Whether a value means the same in another world: it holds no handle and no counter.
pub(in crate::vm) fn is_portable(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().all(is_portable),
        Value::Power(power) => power.active == Handle::NONE,
        Value::Application(_) | Value::Counter(_) => false,
        _ => true,
    }
}

/// A value with its symbols pinned, and its handles renamed.
pub(super) fn pinned(value: &Value, rename: &mut impl FnMut(Handle) -> Handle) -> Value {
    match value {
        Value::Symbol(symbol) => Value::Int(symbol.pin()),
        Value::List(items) if !is_portable(value) || has_symbols(value) => {
            Value::list(items.iter().map(|it| pinned(it, rename)))
        }
        Value::Power(power) => PowerValue { active: rename(power.active), ..*power }.into(),
        Value::Application(handle) => Value::Application(rename(*handle)),
        _ => value.clone(),
    }
}

fn has_symbols(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(has_symbols),
        _ => matches!(value, Value::Symbol(_)),
    }
}

impl Residue {
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Symbol(symbol) => Self::Register(symbol.register()),
            Value::List(items) if has_symbols(value) => {
                Self::List(items.iter().map(Self::of).collect::<Option<_>>()?)
            }
            _ => Self::Fixed(is_portable(value).then(|| value.clone())?),
        })
    }

    #[inline(always)]
    fn value(&self, registers: &[i64]) -> Value {
        match self {
            Self::Fixed(value) => value.copy(),
            Self::Register(register) => Value::Int(registers[*register as usize]),
            Self::List(items) => Self::list(items, registers),
        }
    }

    fn list(items: &[Self], registers: &[i64]) -> Value {
        Value::list(items.iter().map(|it| it.value(registers)))
    }
}

impl<'a> Machine<'a> {
    /// What the time between two rounds does by itself.
    #[inline(never)]
    fn end_round(&mut self, ticks: i64) -> Flow<'a> {
        self.move_clock(ticks)?;
        self.count_down(ticks);
        self.world.restart_beats();
        self.world.acted.clear();
        Ok(())
    }
}

impl Effects {
    pub(super) fn between(start: &Machine, end: &Machine, written: &[Register]) -> Option<Self> {
        let (before, after, frame) = (&start.world, &end.world, end.stack.frame);
        let live = frame.code.live(frame.at as usize);
        let registers = written.iter().filter(|&&it| live(it as usize));
        let writes = after.history.overlay.iter().flat_map(|it| &it.writes);
        let edits = Edits::between(before, after)?;
        let spent = (!before.spent.is_same(&after.spent)).then(|| after.spent.clone());
        spent.iter().for_each(|_| after.probe(Probe::Spent));
        Some(Self {
            passed: None,
            at: frame.at,
            registers: registers
                .map(|&at| Some((at, Residue::of(end.register(at))?)))
                .collect::<Option<_>>()?,
            writes: writes
                .map(|(slot, it)| Some((*slot, Residue::of(it)?)))
                .collect::<Option<_>>()?,
            outcome: after.outcome,
            turns: None,
            spent,
            edits: Some(edits).filter(|it| !it.is_empty()).map(Box::new),
        })
    }

    #[inline(always)]
    pub(super) fn apply<'a>(
        &self,
        machine: &mut Machine<'a>,
        registers: &[i64],
        totals: &Totals,
    ) -> Flow<'a> {
        if let Some(ticks) = self.passed {
            machine.end_round(ticks)?;
        }
        let (layout, world) = (machine.layout(), &mut machine.world);
        for (slot, value) in &self.writes {
            match *value {
                Residue::Register(it) => world.set_int(*slot, registers[it as usize], layout),
                _ => world.set(*slot, value.value(registers), layout),
            }
        }
        if self.outcome != NO_OUTCOME {
            world.outcome = self.outcome;
        }
        if let Some((turn, acted)) = &self.turns {
            world.turn = *turn;
            acted.iter().for_each(|&who| world.add_acted(who));
        }
        if let Some(spent) = &self.spent {
            spent.iter().for_each(|it| it.note(&mut world.history.features));
            world.spent = spent.clone();
        }
        self.edits.iter().for_each(|edits| edits.apply(machine));
        if machine.has_task() {
            machine.tasks.pop();
        } else {
            machine.stack.frame.at = self.at;
        }
        self.registers.iter().for_each(|(at, value)| machine.put(*at, value.value(registers)));

        machine.items_made += totals.items_made as usize;
        machine.charge(totals.steps as usize)
    }
}
