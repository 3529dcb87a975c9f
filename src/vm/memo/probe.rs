//! The questions that a trace asks of the machine, other than the values of `int`s.
//!
//! Most answers are 64-bit hashes. They number each handle by its place, and tell of timers and of
//! sources only when a step depends on them, so that situations which differ only in those are one.

use std::hash::{BuildHasher, Hash, Hasher};

use crate::check::typed::{CreatureId, EventId, Id};
use crate::compile::{Bit, Feature, PowerFrame, Register, Role};
use crate::vm::applications::{Row, SHORT_ROW};
use crate::vm::clock::Expiring;
use crate::vm::identity::Handles;
use crate::vm::maintained::Maintained;
use crate::vm::{Applied, Handle, Machine, PowerValue, Shared, Slot, Value, World};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::vm) enum Probe {
    Cell(Box<Slot>),
    /// One of the root's frame.
    Register(Register),
    Bears(CreatureId, Bit),
    Bearers(Bit),
    /// All that the creature at a position bears, but for timers and sources.
    Row(u32),
    /// The source of each thing that a creature bears, or else which are from one source.
    Sources(CreatureId, Option<CreatureId>),
    /// About how many applications there are.
    Count,
    /// The use that each application lasts by.
    Ties,
    /// The uses and applications that the values in a row stand for.
    Held(u32),
    /// Which uses are maintained, but not what they keep.
    Uses,
    /// What each use of one creature's power keeps, with a bit for each register that is meant.
    Kept(PowerValue, u64),
    Spent,
    /// Whether an event on a creature gives back a spent use.
    Regains(CreatureId, EventId),
    Orders,
    Turn,
    /// The powers whose uses are under way.
    Causes,
    /// The frames of those uses, and the power that is running.
    Callers,
    Now,
    /// Whether a creature has had a turn this round.
    Acted(CreatureId),
    /// Whether any deadline comes sooner than so many ticks, and which beats come just then.
    Due(i64),
    /// Which timers are to end, once so many ticks have passed.
    RunOut(Expiring, i64),
}

/// The signature of the uses that were last asked about. Holding them keeps them from being changed
/// in place.
#[derive(Default)]
pub(super) struct Signatures {
    uses: Shared<Maintained>,
    of_uses: u64,
}

#[inline(always)]
pub(super) fn hasher() -> impl Hasher {
    foldhash::quality::FixedState::default().build_hasher()
}

#[inline(always)]
pub(super) fn hash(value: impl Hash) -> u64 {
    let mut state = hasher();
    value.hash(&mut state);
    state.finish()
}

impl Probe {
    /// Whether it tends to have many answers.
    pub(super) fn is_wide(&self) -> bool {
        use Probe::{Cell, Kept, Row, RunOut, Sources, Spent, Turn, Uses};
        matches!(self, Cell(_) | Row(_) | Sources(..) | Kept(..) | Uses | Spent | Turn | RunOut(..))
    }

    /// The feature of the rows whose timers may be over after some ticks.
    pub(super) fn running_out(ticks: i64) -> Feature {
        if ticks == 0 { Feature::RunOut } else { Feature::Timed }
    }

    #[inline(never)]
    pub(super) fn answer(&self, machine: &Machine, signatures: &mut Signatures) -> u64 {
        let world = &machine.world;
        match self {
            Self::Bears(bearer, feature) => world.conditions.has(*bearer, *feature).into(),
            Self::Row(bearer) => of_row(world, *bearer as usize),
            Self::Uses => signatures.of(world),
            Self::Held(bearer) => hash(held(world, *bearer as usize).0),
            Self::Kept(this, registers) => of_kept(world, *this, *registers),
            Self::Orders => world.history.orders,
            Self::Turn => of_turn(world),
            Self::Sources(bearer, wanted) => of_sources(world, *bearer, *wanted),
            Self::Cell(slot) => {
                let value = world.stored(**slot, machine.layout());
                hash((value, super::effects::is_portable(value)))
            }
            Self::Bearers(feature) => {
                world.conditions.bearers(*feature).fold(0, |all, it| hash((all, it)))
            }
            Self::Count => world.conditions.rough_len() as u64,
            Self::Ties => {
                let near = world.conditions.near(Feature::Tied);
                near.fold(0, |all, (at, it)| hash((all, at, world.find_use(it.tied))))
            }
            Self::Spent => hash(&world.spent),
            Self::Regains(subject, event) => machine.has_spent(*subject, *event).into(),
            Self::Causes => {
                machine.transactions.iter().fold(0, |all, it| hash((all, it.kind, it.this)))
            }
            Self::Callers => of_callers(machine),
            Self::Now => hash(&world.now),
            Self::Register(register) => of_value(machine.register(*register)).unwrap_or(0),
            Self::Acted(who) => world.has_acted(*who).into(),
            Self::Due(ticks) => of_beats(world, *ticks),
            &Self::RunOut(due, ticks) => {
                let all = world.timers_near(Self::running_out(ticks));
                let ending = all.filter(|it| it.2.runs_out_within(ticks, due));
                ending.fold(0, |all, (place, ..)| hash((all, place)))
            }
        }
    }
}

impl Signatures {
    #[inline(always)]
    pub(super) fn of(&mut self, world: &World) -> u64 {
        if !world.uses.is_empty() && !self.uses.is_same(&world.uses) {
            (self.uses, self.of_uses) = (world.uses.clone(), of_uses(world));
        }
        if world.uses.is_empty() { 0 } else { self.of_uses }
    }
}

pub(super) fn of_value(value: &Value) -> Option<u64> {
    super::feed(0, value, &mut { super::KEY_VALUES })
}

#[inline(always)]
pub(super) fn of_turn(world: &World) -> u64 {
    world.turn.map_or(u64::MAX, |it| it.0.into())
}

fn of_sources(world: &World, bearer: CreatureId, wanted: Option<CreatureId>) -> u64 {
    let all = world.conditions.placed(bearer.index());
    all.filter(|(_, it)| wanted.is_none_or(|wanted| it.source == wanted)).fold(
        0,
        |all, (at, it)| {
            // Of applications with a rank from one source, the longer lasting may replace the other.
            let left = it.timers.expiry.filter(|_| it.rank != Value::Void).map(|it| it.left);
            hash((all, at, it.source, left))
        },
    )
}

fn of_beats(world: &World, ticks: i64) -> u64 {
    let is_sooner = world.deadlines().any(|left| left < ticks);
    world.timers_near(Feature::Timed).fold(is_sooner.into(), |all, (place, _, timers)| {
        let due = timers.beats.iter().enumerate().filter(|(_, it)| it.left == ticks);
        due.fold(all, |all, (at, _)| hash((all, place, at)))
    })
}

#[inline(always)]
pub(super) fn of_row(world: &World, bearer: usize) -> u64 {
    world.conditions.row(bearer).map_or(0, |row| *row.signature.get_or_init(|| sign(row)))
}

fn sign(row: &Row) -> u64 {
    let mut state = hasher();
    // Other features follow from the list.
    let lost = (row.list.len() > SHORT_ROW).then_some(&row.features);
    (row.features.has(Feature::Holds), lost).hash(&mut state);
    for applied in &row.list {
        let Applied { status, arguments, rank, copy, until, guards, tied, .. } = applied;
        let parent = (applied.parent != Handle::NONE)
            .then(|| row.list.iter().position(|it| it.handle == applied.parent));
        let is_tied = *tied != Handle::NONE;
        (status, arguments, rank, copy, until, guards, parent, is_tied).hash(&mut state);
    }
    state.finish()
}

#[inline(never)]
pub(super) fn of_uses(world: &World) -> u64 {
    world.uses.iter().fold(world.uses.is_indexed().into(), |all, it| hash((all, it.this)))
}

/// The bit that stands for a position among a use's registers.
pub(super) fn kept_bit(at: usize) -> u64 {
    1 << at.min(63)
}

fn of_kept(world: &World, this: PowerValue, registers: u64) -> u64 {
    let uses = world.uses.of(this.owner).filter(|it| it.this.without_use() == this);
    let kept = uses.flat_map(|it| it.kept.iter().enumerate());
    kept.filter(|&(at, _)| registers & kept_bit(at) != 0).fold(0, |all, (_, value)| {
        match super::effects::is_portable(value) {
            true => hash((all, value)),
            false => hash((all, value, places(world, [].iter(), [value]).0)),
        }
    })
}

/// As `places`, of the values in a row.
pub(super) fn held(world: &World, bearer: usize) -> (Vec<u32>, bool) {
    let row = world.conditions.row(bearer).map_or(&[][..], |it| &it.list);
    places(world, row.iter(), row.iter().flat_map(Applied::values))
}

/// Numbers the handles in some values by their places among the uses and some applications, and
/// tells whether each has one.
fn places<'w>(
    world: &World,
    applications: impl Iterator<Item = &'w Applied>,
    values: impl IntoIterator<Item = &'w Value>,
) -> (Vec<u32>, bool) {
    let (mut handles, uses) = (Handles::default(), world.uses.iter().map(|it| it.this.active));
    let known = [Handle::NONE].into_iter().chain(uses).chain(applications.map(|it| it.handle));
    handles.seen.extend(known);
    let count = handles.seen.len();
    handles.values(values);
    (handles.met.to_vec(), handles.seen.len() == count)
}

fn of_callers(machine: &Machine) -> u64 {
    let mut state = hasher();
    let known =
        |this: PowerValue| (this, this.active == Handle::NONE, machine.world.find_use(this.active));
    for frame in machine.frames().filter(|it| matches!(it.code.role, Role::Use(_))) {
        if let Value::Power(this) = machine.register_of(frame, PowerFrame::THIS) {
            known(*this).hash(&mut state);
        }
    }
    if let Some((frame, this)) = machine.running() {
        let opponent = machine.opponent(this.owner.into(), false);
        (known(this), machine.register_of(frame, 0), opponent).hash(&mut state);
    }
    state.finish()
}
