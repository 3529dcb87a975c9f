//! What the interpreter must know about a whole program before it runs any of it: where each
//! value is stored, and who listens to each event.

use std::ops::Range;
use std::sync::OnceLock;

use super::Features;
use crate::check::typed::{
    Attribute, AttributeId, AttributeKind, Body, ClauseKind, ConditionId, Conduct, Context, Cue,
    Domain, EventId, Expr, ExprKind, HandlerId, Id, LocalId, Modification, Parts, Period, Place,
    Power, PowerId, Program, RollField, Side, StatusOrigin, Type,
};
use crate::check::{Follow, Footprint};
use rustc_hash::FxHashMap;

/// The most keys that an indexed stat stores side by side. A larger one stores only those it changes.
const DENSE_KEYS: u64 = 256;

pub(crate) struct Layout {
    pub attributes: Vec<Storage>,
    /// How many slots each creature has.
    pub slots: u64,
    pub statuses: Vec<Status>,
    pub events: Vec<Listeners>,
    /// Each power's passives.
    pub passives: Vec<Vec<StatusId>>,
    /// Of each power.
    pub maintenance: Vec<Maintenance>,
    pub actions: Vec<PowerId>,
    /// Whether any status has a `highest`, or a `becomes`.
    pub has_ranks: bool,
    pub has_forms: bool,
    /// Resources whose bounds can move.
    pub bounded: Vec<AttributeId>,
    /// What those bounds depend on.
    pub bounds: Footprint,
    /// The slots of the stats that can hold a power.
    pub power_slots: Vec<Range<usize>>,
    /// Those that can hold a creature, if only as a power's owner.
    pub creature_slots: Vec<Range<usize>>,
    reactions_refuse: OnceLock<bool>,
    functions_move_clock: OnceLock<bool>,
    reads_difficulty: OnceLock<bool>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Storage {
    /// The slot of its first key. Derived values and rolls have none.
    pub offset: u64,
    pub first_key: i64,
    pub keys: u64,
    /// Whether its one slot holds the default, and keys that differ are kept apart.
    pub sparse: bool,
    /// Whether it is indexed by creature. The keys of spawned ones are kept apart.
    pub by_creature: bool,
    /// Whether a form can give it another value.
    pub lendable: bool,
    pub resource: bool,
    /// Whether it holds an `int`, and so can overflow.
    pub whole: bool,
    /// Every modifier on it: a status, and a position among its modifiers.
    pub modifiers: Vec<(StatusId, u32)>,
    pub moves_bounds: bool,
}

/// A place among `Program::statuses`. A condition keeps its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StatusId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Status {
    pub origin: StatusOrigin,
    pub stacks: bool,
    pub ranked: bool,
    /// Whether it has an `=` modifier or a form, so that it matters when it was applied.
    pub replaces: bool,
    /// Its place in the order declared.
    pub order: u32,
    pub features: Features,
}

/// What a power's `maintain` has: a `while`, an `on any`, and upkeep that is due on an event.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Maintenance {
    pub guarded: bool,
    pub overhears: bool,
    pub billed: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Listeners {
    pub refills: Vec<AttributeId>,
    pub upkeep: bool,
    /// Whether a `frequency` is per anyone's.
    pub resets_any: bool,
    pub triggers: Vec<Trigger>,
    /// Whether any condition, passive or `maintain` has a handler for it.
    pub held: bool,
    pub rules: Vec<HandlerId>,
    /// Whether any of them hears it when it happens to someone else.
    pub overheard: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trigger {
    pub power: PowerId,
    pub any: bool,
    pub always: bool,
}

impl Listeners {
    pub(crate) fn is_answered(&self) -> bool {
        self.held || !self.triggers.is_empty() || !self.rules.is_empty()
    }
}

impl From<ConditionId> for StatusId {
    fn from(id: ConditionId) -> Self {
        Self(id.0)
    }
}

impl Layout {
    pub(crate) fn new(program: &Program) -> Self {
        let mut layout = Self {
            attributes: Vec::new(),
            slots: 0,
            statuses: Vec::new(),
            events: vec![Listeners::default(); program.events.len()],
            passives: vec![Vec::new(); program.powers.len()],
            maintenance: vec![Maintenance::default(); program.powers.len()],
            actions: program.powers.iter().filter(|(_, it)| it.action).map(|(id, _)| id).collect(),
            has_ranks: false,

            has_forms: program.conditions.iter().any(|(_, it)| it.parts.becomes.is_some()),
            bounded: Vec::new(),
            bounds: Footprint::default(),
            power_slots: Vec::new(),
            creature_slots: Vec::new(),

            reactions_refuse: OnceLock::new(),
            functions_move_clock: OnceLock::new(),
            reads_difficulty: OnceLock::new(),
        };
        program.attributes.iter().for_each(|(id, attribute)| layout.store(program, id, attribute));
        program.statuses().for_each(|origin| layout.add_status(program, origin));
        program.powers.iter().for_each(|(id, power)| layout.add_power(id, power));
        for id in ordered_rules(program) {
            let cue = &program.handlers[id].handler.cue;
            let listeners = &mut layout.events[cue.event.index()];
            listeners.rules.push(id);
            listeners.overheard |= cue.any;
        }
        layout.trace_bounds(program);
        layout
    }

    pub(crate) fn status(&self, id: StatusId) -> &Status {
        &self.statuses[id.0 as usize]
    }

    #[inline]
    pub(crate) fn storage(&self, id: AttributeId) -> &Storage {
        &self.attributes[id.index()]
    }

    /// Whether something that answers an event or an ending can `refuse` the use that caused it.
    pub(super) fn reactions_refuse(&self, program: &Program) -> bool {
        *self
            .reactions_refuse
            .get_or_init(|| Footprint::of(program, program.reactions(), Follow::Reads).refuses)
    }

    /// Whether any function has a `turn` or a `wait`.
    pub(super) fn functions_move_clock(&self, program: &Program) -> bool {
        let moves = |expr: &Expr| expr.conduct(program) == Conduct::MovesClock;
        *self
            .functions_move_clock
            .get_or_init(|| program.functions.iter().any(|(_, it)| it.body.expr.any(moves)))
    }

    /// Whether anything reads or assigns `rolling.difficulty`.
    pub(super) fn reads_difficulty(&self, program: &Program) -> bool {
        const DIFFICULTY: Context = Context::Event(EventId::ROLLING, RollField::Difficulty as u32);
        let mentions = |expr: &Expr| match &expr.kind {
            ExprKind::Assign(place, ..) => matches!(**place, Place::Context(DIFFICULTY)),
            kind => matches!(kind, ExprKind::Context(DIFFICULTY)),
        };
        *self.reads_difficulty.get_or_init(|| {
            let triggered = program
                .powers
                .iter()
                .filter(|(_, it)| it.cues().iter().any(|cue| cue.event == EventId::ROLLING));
            program
                .reactions()
                .chain(triggered.flat_map(|(_, it)| it.bodies()))
                .any(|it| it.expr.any(mentions))
        })
    }

    /// Whether any code answers an event.
    pub(super) fn is_answered(&self, event: EventId) -> bool {
        self.events[event.index()].is_answered()
    }

    fn store(&mut self, program: &Program, id: AttributeId, attribute: &Attribute) {
        let (first_key, keys) = match attribute.index {
            None => (0, 1),
            Some(Domain::Enum(id)) => (0, program.enums[id].variants.len() as u64),
            Some(Domain::Range(first, last)) if first > last => (first, 0),
            Some(Domain::Range(first, last)) => (first, last.abs_diff(first).saturating_add(1)),
            Some(Domain::Creature) => (0, program.creatures.len() as u64),
        };
        let whole = attribute.ty == Type::Int;
        let mut storage =
            Storage { offset: self.slots, first_key, keys, whole, ..Storage::default() };
        storage.by_creature = attribute.index == Some(Domain::Creature);
        let slots = match &attribute.kind {
            AttributeKind::Stat { default } => {
                storage.lendable =
                    self.has_forms && !storage.by_creature && !attribute.heading.hidden;
                let large = keys > DENSE_KEYS || storage.by_creature;
                storage.sparse = large && !reads_index(default);
                let slots = if storage.sparse { 1 } else { keys };
                let own = self.slots as usize..self.slots.saturating_add(slots) as usize;
                let is_power = holds_power(program, &attribute.ty);
                if is_power
                    || matches!(attribute.ty.innermost().0, Type::Creature | Type::Record(_))
                {
                    self.creature_slots.push(own.clone());
                }
                self.power_slots.extend(is_power.then_some(own));
                slots
            }
            AttributeKind::Resource(resource) => {
                storage.resource = true;
                resource
                    .refill
                    .iter()
                    .for_each(|event| self.events[event.index()].refills.push(id));
                if resource.bounds().any(|body| !matches!(body.expr.kind, ExprKind::Int(_))) {
                    self.bounded.push(id);
                }
                keys
            }
            AttributeKind::Derived(_) | AttributeKind::Roll(_) => 0,
        };
        self.slots = self.slots.saturating_add(slots);
        self.attributes.push(storage);
    }

    fn add_status(&mut self, program: &Program, origin: StatusOrigin) {
        let id = StatusId(self.statuses.len() as u32);
        let stacks = match origin {
            StatusOrigin::Condition(condition) => program.conditions[condition].stacks,
            StatusOrigin::Passive(power, _) => {
                self.passives[power.index()].push(id);
                true
            }
        };
        let (_, parts) = origin.parts(program);
        let replaces = parts.becomes.is_some()
            || parts.modifiers.iter().any(|it| it.operator == Modification::Set);
        let ranked = matches!(origin, StatusOrigin::Condition(id) if program.conditions[id].highest.is_some());
        self.has_ranks |= ranked;

        self.statuses.push(Status {
            origin,
            stacks,
            ranked,
            replaces,
            order: origin.heading(program).order,
            features: Features::of_status(id, parts),
        });
        for (position, modifier) in parts.modifiers.iter().enumerate() {
            self.attributes[modifier.attribute.index()].modifiers.push((id, position as u32));
        }
        self.add_handlers(parts);
    }

    fn add_handlers(&mut self, parts: &Parts) {
        for handler in &parts.handlers {
            let listeners = &mut self.events[handler.cue.event.index()];
            listeners.held = true;
            listeners.overheard |= handler.cue.any;
        }
    }

    fn add_power(&mut self, power: PowerId, declared: &Power) {
        for clause in declared.kinds() {
            match clause {
                &ClauseKind::Trigger { ref cues, always } if declared.mode.is_none() => {
                    for &Cue { event, any, .. } in cues {
                        let listeners = &mut self.events[event.index()];
                        let earlier = listeners.triggers.pop_if(|it| it.power == power);
                        listeners.triggers.push(Trigger {
                            power,
                            any: any || earlier.is_some_and(|it| it.any),
                            always,
                        });
                        listeners.overheard |= any;
                    }
                }
                ClauseKind::Frequency { per: Period::Event(event), any: true, .. } => {
                    self.events[event.index()].resets_any = true
                }
                ClauseKind::Maintain(maintain) => {
                    self.add_handlers(&maintain.parts);
                    let maintenance = &mut self.maintenance[power.index()];
                    maintenance.guarded |= !maintain.guards.is_empty();
                    maintenance.overhears |= maintain.parts.handlers.iter().any(|it| it.cue.any);
                    for (_, period) in &maintain.upkeep {
                        if let Period::Event(event) = period {
                            maintenance.billed = true;
                            self.events[event.index()].upkeep = true;
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn trace_bounds(&mut self, program: &Program) {
        let bodies = self.bounded.iter().filter_map(|&id| match &program.attributes[id].kind {
            AttributeKind::Resource(resource) => Some(resource.bounds()),
            _ => None,
        });
        self.bounds = Footprint::of(program, bodies.flatten(), Follow::Reads);
        for id in &self.bounds.attributes {
            self.attributes[id.index()].moves_bounds = true;
        }
    }
}

fn reads_index(body: &Body) -> bool {
    body.expr.any(|expr| matches!(expr.kind, ExprKind::Local(LocalId(0))))
}

fn holds_power(program: &Program, ty: &Type) -> bool {
    match ty.innermost().0 {
        Type::Record(_) => program
            .records
            .iter()
            .flat_map(|(_, it)| &it.fields)
            .any(|it| matches!(it.ty.innermost().0, Type::Trait(_) | Type::Power(_))),
        ty => matches!(ty, Type::Trait(_) | Type::Power(_) | Type::Event(_)),
    }
}

/// In the order declared, but with each anchored rule just before or after its anchor.
fn ordered_rules(program: &Program) -> Vec<HandlerId> {
    let mut anchored: FxHashMap<_, Vec<_>> = FxHashMap::default();
    program
        .handlers
        .iter()
        .rev()
        .for_each(|(id, it)| anchored.entry(it.anchor).or_default().push((id, false)));
    let (mut pending, mut order) = (anchored.remove(&None).unwrap_or_default(), Vec::new());
    while let Some((id, is_next)) = pending.pop() {
        if is_next {
            order.push(id);
            continue;
        }
        let [after, before] = [Side::After, Side::Before]
            .map(|side| anchored.remove(&Some((side, id))).unwrap_or_default());
        pending.extend(after.into_iter().chain([(id, true)]).chain(before));
    }
    order
}
