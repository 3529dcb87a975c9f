//! Everything in play. Two worlds that would play alike are, as far as possible, equal: lists are
//! kept in one order, and timers hold the time remaining.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::agenda::Agenda;
use super::applications::Applications;
use super::maintained::Maintained;
use super::memo::{Overlay, Probe};
use super::repertoire::Repertoire;
use super::{Handle, PowerValue, Shared, Value, Written, fingerprint};
use crate::check::typed::{
    AttributeId, ChoiceId, CreatureId, EventId, Guard, Id, PowerId, RollField, SheetId, UseVarId,
};
use crate::compile::{Feature, Features, Layout, StatusId};
use crate::shared::Paged;

/// Timers and the clock count milliseconds.
pub(crate) const TICKS_PER_SECOND: i64 = 1_000;

pub(crate) type Creatures = Shared<Paged<Shared<Creature>>>;

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct World {
    /// The declared ones, and then all that have been spawned, whether or not they are still in play.
    pub creatures: Creatures,
    /// The members of the language's `creatures`, sorted.
    pub roster: Shared<Vec<CreatureId>>,
    pub conditions: Applications,
    pub uses: Shared<Maintained>,
    /// Sorted.
    pub spent: Shared<Vec<Spent>>,
    /// An `Int` of ticks.
    pub now: Value,
    pub turn: Option<CreatureId>,
    /// Who has had a turn this round, sorted.
    pub acted: SmallVec<[CreatureId; 12]>,
    /// A variant of `Outcome`.
    pub outcome: u32,
    /// The last handle given out.
    pub handles: Handle,
    pub written: Written,
    pub history: History,
}

/// What has happened to a world, in brief, which spares searches. It is no part of its identity.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// Those of every application that it has had, and the attributes that play has assigned.
    pub features: Features,
    /// A hash of who has come and gone, and of what they have learned.
    pub cast: u64,
    /// A sum of hashes of what each creature has readied.
    pub orders: u64,
    /// In a dry run.
    pub overlay: Option<Box<Overlay>>,
    /// In the middle of a `wait` that is being logged.
    pub agenda: Option<Shared<Agenda>>,
}

impl Hash for History {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Debug)]
pub(crate) struct Creature {
    pub id: CreatureId,
    pub sheet: SheetId,
    /// One that has been dismissed keeps nothing else.
    pub gone: bool,
    /// As `Layout` lays them out.
    pub slots: Vec<Value>,
    /// The keys of sparse stats that differ from the default.
    pub keyed: BTreeMap<(AttributeId, i64), Value>,
    /// In the order learned. Actions and granted powers are not listed.
    pub known: Shared<Repertoire>,
    pub readied: Vec<Arc<Order>>,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Known {
    pub power: PowerId,
    pub training: u32,
    /// One for each of the power's choices.
    pub choices: Vec<Value>,
}

/// A power with its inputs and targets.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Order {
    pub power: PowerId,
    pub inputs: SmallVec<[(UseVarId, Value); 1]>,
    /// Those that say which copy is meant, or that are made in learning it.
    pub choices: Vec<(ChoiceId, Value)>,
    /// A creature, or a list of creatures and of lists of them.
    pub targets: Value,
    /// Of a standing order.
    pub when: Option<Guarded>,
}

/// One application of a condition, or one passive of a power that is known.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Applied {
    pub handle: Handle,
    pub status: StatusId,
    pub bearer: CreatureId,
    pub source: CreatureId,
    pub arguments: SmallVec<[Value; 1]>,
    /// The figure after `highest`, if it has one.
    pub rank: Value,
    /// The application that includes it, or that grants the power whose passive it is.
    pub parent: Handle,
    /// Of a passive, which copy of its power.
    pub copy: u16,
    pub timers: Timers,
    /// The use that it lasts `while maintained` by.
    pub tied: Handle,
    pub until: SmallVec<[Until; 1]>,
    pub guards: Vec<Guarded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Until {
    /// `None` is `next_turn_end`, which becomes `turn_end` when that turn starts.
    pub event: Option<EventId>,
    /// The roll, and perhaps the index, that a `rolling` or a `rolled` must be of.
    pub roll: Option<(AttributeId, Option<i64>)>,
    pub of: CreatureId,
}

/// An `apply ... while`, or a `readies ... when`.
#[derive(Clone, Debug)]
pub(crate) struct Guarded {
    pub guard: Arc<Guard>,
    /// `self`, and then the guard's parameters.
    pub values: Vec<Value>,
}

/// A use that is being maintained.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Active {
    pub this: PowerValue,
    /// The use's registers from `PowerFrame::TARGETS` on.
    pub kept: Vec<Value>,
    /// Its beats are those of its `every`s, and then those of its upkeep per duration.
    pub timers: Timers,
    pub elapsed: i64,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Timers {
    pub expiry: Option<Expiry>,
    pub beats: SmallVec<[Beat; 1]>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Expiry {
    /// At 0 it is waiting for its anchor's turn.
    pub left: i64,
    /// Whose turn it began on.
    pub anchor: Option<CreatureId>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Beat {
    pub left: i64,
    pub span: i64,
}

/// One use that counts against a `frequency`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spent {
    pub owner: CreatureId,
    /// Or the mode that has the `frequency`.
    pub power: PowerId,
    pub copy: u16,
    /// With `per target`; else `CreatureId::NOBODY`.
    pub target: CreatureId,
    pub recovery: Recovery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Recovery {
    On(EventId),
    /// Whoever it happens to.
    OnAny(EventId),
    After(i64),
}

impl Recovery {
    pub(crate) fn event(self) -> Option<EventId> {
        match self {
            Self::On(event) | Self::OnAny(event) => Some(event),
            Self::After(_) => None,
        }
    }
}

impl Spent {
    pub(super) fn note(&self, features: &mut Features) {
        self.recovery.event().into_iter().for_each(|it| features.add(Feature::Regained(it)));
    }

    pub(super) fn is_regained_by(&self, event: EventId, subject: CreatureId) -> bool {
        self.recovery == Recovery::OnAny(event)
            || (self.owner, self.recovery) == (subject, Recovery::On(event))
    }
}

impl Until {
    /// Whether an event with these fields on the subject ends it.
    pub(super) fn is_met(&self, event: EventId, subject: CreatureId, fields: &[Value]) -> bool {
        let is_it = |(roll, key): (AttributeId, Option<i64>)| {
            fields[RollField::Roll as usize].int() == i64::from(roll.0)
                && key.is_none_or(|key| fields[RollField::Key as usize].int() == key)
        };
        (self.event, self.of) == (Some(event), subject) && self.roll.is_none_or(is_it)
    }
}

impl Creature {
    pub(crate) fn new(id: CreatureId, sheet: SheetId, slots: usize) -> Self {
        let (keyed, known, readied) = Default::default();
        Self { id, sheet, gone: false, slots: vec![Value::Void; slots], keyed, known, readied }
    }

    /// As `clone_from`, but quick where most of it is `int`s.
    fn restore(&mut self, from: &Self) {
        let Self { id, sheet, gone, slots, keyed, known, readied } = from;
        (self.id, self.sheet, self.gone) = (*id, *sheet, *gone);
        self.slots.resize(slots.len(), Value::Void);
        for (own, value) in self.slots.iter_mut().zip(slots) {
            match *value {
                Value::Int(whole) => own.set_int(whole),
                _ => own.clone_from(value),
            }
        }
        if !(keyed.is_empty() && self.keyed.is_empty()) {
            self.keyed.clone_from(keyed);
        }
        if !self.known.is_same(known) {
            self.known.clone_from(known);
        }
        self.readied.clone_from(readied);
    }
}

/// Its id follows from where it stands, and would tell like creatures apart.
impl Hash for Creature {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { id: _, sheet, gone, slots, keyed, known, readied } = self;
        (sheet, gone, slots, keyed, known, readied).hash(state);
    }
}

impl Order {
    pub(crate) fn new(power: PowerId, targets: Value) -> Self {
        Self { power, inputs: SmallVec::new(), choices: Vec::new(), targets, when: None }
    }
}

impl Hash for Guarded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.guard).addr() as u64, &self.values).hash(state);
    }
}

impl Applied {
    pub(crate) fn new(
        handle: Handle,
        status: StatusId,
        bearer: CreatureId,
        source: CreatureId,
    ) -> Self {
        let (rank, arguments, parent, timers, tied, until, guards) = Default::default();
        Self {
            handle,
            status,
            bearer,
            source,
            arguments,
            rank,
            parent,
            copy: 0,
            timers,
            tied,
            until,
            guards,
        }
    }
}

impl World {
    #[inline]
    pub(crate) fn creature(&self, id: CreatureId) -> &Creature {
        &self.creatures[id.index()]
    }

    /// Whether a creature or an object is in this play. One from another is not, whatever its position.
    #[inline]
    pub(crate) fn holds(&self, id: CreatureId) -> bool {
        self.held(id).is_some()
    }

    #[inline]
    pub(super) fn held(&self, id: CreatureId) -> Option<&Creature> {
        self.creatures.get(id.index()).map(|it| &**it).filter(|it| it.id == id && !it.gone)
    }

    /// Takes over the memory of the creatures that an earlier copy has changed, so that the same
    /// changes to this one need allocate nothing.
    pub(crate) fn recycle(&mut self, mut spare: Creatures) {
        if spare.len() == self.creatures.len() && !spare.is_same(&self.creatures) {
            let all = spare.edit();
            for (at, own) in self.creatures.iter().enumerate() {
                if !all[at].is_same(own) {
                    all[at].edit().restore(own);
                }
            }
            self.creatures = spare;
        }
    }

    /// Whether a value is one of the language's `creatures`.
    #[inline]
    pub(super) fn is_listed(&self, creature: i64) -> bool {
        self.roster.binary_search(&CreatureId(creature as u32)).is_ok()
    }

    /// Every creature and object in play.
    pub(crate) fn present(&self) -> impl Iterator<Item = CreatureId> {
        self.creatures.iter().filter(|it| !it.gone).map(|it| it.id)
    }

    #[inline(always)]
    pub(crate) fn creature_mut(&mut self, id: CreatureId) -> &mut Creature {
        self.creatures.edit()[id.index()].edit()
    }

    /// Whether neither has changed since one was cloned from the other.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.creatures.is_same(&other.creatures)
            && self.conditions.is_same(&other.conditions)
            && self.uses.is_same(&other.uses)
            && self.spent.is_same(&other.spent)
            && self.written.is_same(&other.written)
            && (&self.now, self.turn, &self.acted, self.outcome)
                == (&other.now, other.turn, &other.acted, other.outcome)
    }

    pub(crate) fn new_handle(&mut self) -> Handle {
        self.handles.0 = self.handles.0.checked_add(1).unwrap_or(1);
        self.handles
    }

    /// Notes that a creature has come or gone, or that its powers have changed.
    pub(super) fn recast(&mut self, id: CreatureId) {
        let creature = &self.creatures[id.index()];
        self.history.cast = fingerprint(&(self.history.cast, id, creature)) as u64;
    }

    pub(super) fn edit_orders(&mut self, who: CreatureId, change: impl FnOnce(&mut Creature)) {
        let hash = |world: &Self| fingerprint(&(who, &world.creature(who).readied)) as u64;
        let others = self.history.orders.wrapping_sub(hash(self));
        change(self.creature_mut(who));
        self.history.orders = others.wrapping_add(hash(self));
        self.history.features.add(Feature::Readied);
    }

    /// Whether any `while` may be in play.
    #[inline]
    pub(super) fn has_guards(&self) -> bool {
        let features = &self.history.features;
        features.has(Feature::GuardedUse) || features.has(Feature::Guarded)
    }

    /// Whether some maintained use may have a feature. A no is certain.
    #[inline]
    pub(super) fn may_maintain(&self, feature: Feature) -> bool {
        self.tape().inspect(|tape| tape.read_if(feature.into(), Probe::Uses));
        self.history.features.has(feature)
    }

    /// Tells how many applications it has moved along.
    pub(super) fn add_application(&mut self, mut applied: Applied, layout: &Layout) -> usize {
        self.enter_timers(applied.holder(), &mut applied.timers);
        self.read_row(applied.bearer.index());
        self.history.features |= &applied.features(layout);
        self.conditions.insert(applied, layout)
    }

    /// Where a creature's applications stand in `conditions`.
    #[inline]
    pub(crate) fn borne(&self, bearer: CreatureId) -> Range<usize> {
        self.read_row(bearer.index());
        self.conditions.borne(bearer)
    }

    /// Whether a creature may bear something with a feature. A no is certain.
    #[inline]
    pub(super) fn may_bear(&self, bearer: CreatureId, feature: Feature) -> bool {
        let bit = feature.into();
        self.tape().inspect(|tape| tape.read_feature(bearer, bit));
        self.history.features.has(bit) && self.conditions.has(bearer, bit)
    }

    /// As `borne`, or nothing if none of them has a feature.
    #[inline]
    pub(super) fn bearing(&self, bearer: CreatureId, feature: Feature) -> Range<usize> {
        if self.may_bear(bearer, feature) { self.borne(bearer) } else { 0..0 }
    }

    /// The bearers that may have a feature which makes a row alert.
    #[inline]
    pub(super) fn bearers(&self, feature: Feature) -> impl Iterator<Item = usize> {
        let bit = feature.into();
        self.tape().inspect(|tape| tape.read_bearers(bit));
        self.history.features.has(bit).then(|| self.conditions.bearers(bit)).into_iter().flatten()
    }

    /// With their positions: all that those `bearers` bear.
    #[inline]
    pub(super) fn near(&self, feature: Feature) -> impl Iterator<Item = (usize, &Applied)> {
        self.bearers(feature)
            .inspect(|&at| self.read_row(at))
            .flat_map(|at| self.conditions.placed(at))
    }

    /// A creature's applications of one status, oldest first.
    pub(crate) fn applications(
        &self,
        bearer: CreatureId,
        status: StatusId,
    ) -> impl DoubleEndedIterator<Item = &Applied> {
        let borne = &self.conditions[self.bearing(bearer, Feature::Is(status))];
        borne.iter().filter(move |it| it.status == status)
    }

    /// Where an application stands, if it has not ended.
    pub(crate) fn find(&self, bearer: CreatureId, handle: Handle) -> Option<usize> {
        if handle == Handle::NONE || self.borne(bearer).is_empty() {
            return None;
        }
        self.conditions.find(bearer, handle)
    }

    pub(crate) fn find_use(&self, handle: Handle) -> Option<usize> {
        if handle == Handle::NONE {
            return None;
        }
        self.probe(Probe::Uses);
        // Handles rise with age, unless one use began within another.
        let likely = self.uses.binary_search_by_key(&handle.0, |it| it.this.active.0).ok();
        likely.or_else(|| self.uses.iter().position(|it| it.this.active == handle))
    }

    pub(crate) fn spend(&mut self, spent: Spent) {
        self.probe(Probe::Spent);
        spent.note(&mut self.history.features);
        let at = self.spent.partition_point(|it| *it <= spent);
        self.spent.edit().insert(at, spent);
    }

    /// The uses of one copy of a power that count against its `frequency`.
    pub(crate) fn spent_on(&self, this: PowerValue) -> &[Spent] {
        self.probe(Probe::Spent);
        let (wanted, key) =
            ((this.owner, this.power, this.copy), |it: &Spent| (it.owner, it.power, it.copy));
        let from = &self.spent[self.spent.partition_point(|it| key(it) < wanted)..];
        &from[..from.partition_point(|it| key(it) == wanted)]
    }
}
