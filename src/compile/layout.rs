//! What the interpreter must know about a whole program before it runs any of it: where each
//! value is stored, and who listens to each event.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::footprint::Follow;
use super::*;
use crate::check::typed::*;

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
    pub actions: Vec<PowerId>,
    /// The members of `creatures`.
    pub creatures: Vec<CreatureId>,
    /// Resources whose bounds can move.
    pub bounded: Vec<AttributeId>,
    /// What those bounds depend on.
    pub bounds: Footprint,
    /// Whether a stat can hold a power.
    pub stores_powers: bool,
    /// For each field, a power and a clause for each distinct formula that it has.
    formulas: OnceLock<Vec<Vec<(PowerId, usize)>>>,
    reactions_refuse: OnceLock<bool>,
    reads_natural: OnceLock<bool>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Storage {
    /// The slot of its first key. Derived values and rolls have none.
    pub offset: u64,
    pub first_key: i64,
    pub keys: u64,
    /// Whether its one slot holds the default, and keys that differ are kept apart.
    pub sparse: bool,
    pub resource: bool,
    /// Whether it holds an `int`, and so can overflow.
    pub whole: bool,
    /// Every modifier on it: a status, and a position among its modifiers.
    pub modifiers: Vec<(StatusId, u32)>,
    pub moves_bounds: bool,
}

/// A condition, or a `passive`, which is in play as a condition with no name. Conditions come first
/// and keep their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StatusId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Status {
    pub origin: Origin,
    pub stacks: bool,
    /// Whether it has an `=` modifier, so that it matters when it was applied.
    pub replaces: bool,
    /// Its place in the order declared.
    pub order: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Condition(ConditionId),
    /// By position among the power's clauses.
    Passive(PowerId, usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Listeners {
    pub refills: Vec<AttributeId>,
    pub upkeep: bool,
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

impl From<ConditionId> for StatusId {
    fn from(id: ConditionId) -> Self {
        Self(id.0)
    }
}

impl Origin {
    pub(crate) fn heading(self, program: &Program) -> &Heading {
        match self {
            Origin::Condition(id) => &program.conditions[id].heading,
            Origin::Passive(id, _) => &program.powers[id].heading,
        }
    }

    /// Its `when`, if it is a passive that has one, and its parts.
    pub(crate) fn parts(self, program: &Program) -> (Option<&Body>, &Parts) {
        match self {
            Origin::Condition(id) => (None, &program.conditions[id].parts),
            Origin::Passive(id, clause) => match &program.powers[id].clauses[clause].kind {
                ClauseKind::Passive { when, parts } => (when.as_ref(), parts),
                _ => unreachable!("a passive's origin is a `passive` clause"),
            },
        }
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
            actions: program.powers.iter().filter(|(_, it)| it.action).map(|(id, _)| id).collect(),
            creatures: program
                .creatures
                .iter()
                .filter(|(_, it)| !it.object)
                .map(|(id, _)| id)
                .collect(),
            bounded: Vec::new(),
            bounds: Footprint::default(),
            stores_powers: false,
            formulas: OnceLock::new(),
            reactions_refuse: OnceLock::new(),
            reads_natural: OnceLock::new(),
        };
        program.attributes.iter().for_each(|(id, attribute)| layout.store(program, id, attribute));
        for (id, condition) in program.conditions.iter() {
            layout.add_status(program, Origin::Condition(id), condition.stacks);
        }
        program.powers.iter().for_each(|(id, power)| layout.add_power(program, id, power));
        for (id, rule) in program.handlers.iter() {
            let listeners = &mut layout.events[rule.handler.event.index()];
            listeners.rules.push(id);
            listeners.overheard |= rule.handler.any;
        }
        layout.trace_bounds(program);
        layout
    }

    pub(crate) fn status(&self, id: StatusId) -> &Status {
        &self.statuses[id.0 as usize]
    }

    pub(crate) fn storage(&self, id: AttributeId) -> &Storage {
        &self.attributes[id.index()]
    }

    /// The formulas that powers give a field.
    pub(super) fn formulas<'a>(
        &'a self,
        program: &'a Program,
        field: FieldId,
    ) -> impl Iterator<Item = &'a Body> {
        let all = self.formulas.get_or_init(|| {
            let mut all = vec![Vec::new(); program.fields.len()];
            let mut seen = FxHashSet::default();
            for (id, power) in program.powers.iter() {
                for (position, clause) in power.clauses.iter().enumerate() {
                    if let ClauseKind::Field(field, body) = &clause.kind
                        && !is_literal(&body.expr)
                        && seen.insert(body.expr.span)
                    {
                        all[field.index()].push((id, position));
                    }
                }
            }
            all
        });
        let clauses =
            all[field.index()].iter().map(|&(power, at)| &program.powers[power].clauses[at].kind);
        clauses.flat_map(ClauseKind::bodies)
    }

    /// Whether something that answers an event or an ending can `refuse` the use that caused it.
    pub(super) fn reactions_refuse(&self, program: &Program) -> bool {
        *self.reactions_refuse.get_or_init(|| {
            Footprint::of(program, self, footprint::reactions(program, self), Follow::Reads).refuses
        })
    }

    /// Whether a dice term may have to be told apart from those added to it.
    pub(super) fn reads_natural(&self, program: &Program) -> bool {
        *self.reads_natural.get_or_init(|| {
            let bodies = program.powers.iter().flat_map(|(_, power)| power.bodies());
            Footprint::of(program, self, bodies, Follow::Reads).natural
        })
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
        let slots = match &attribute.kind {
            AttributeKind::Stat { default } => {
                let large = keys > DENSE_KEYS || attribute.index == Some(Domain::Creature);
                storage.sparse = large && !reads_index(default);
                self.stores_powers |= holds_power(&attribute.ty);
                if storage.sparse { 1 } else { keys }
            }
            AttributeKind::Resource(resource) => {
                storage.resource = true;
                resource
                    .refill
                    .iter()
                    .for_each(|event| self.events[event.index()].refills.push(id));
                if bounds(resource).any(|body| !matches!(body.expr.kind, ExprKind::Int(_))) {
                    self.bounded.push(id);
                }
                keys
            }
            AttributeKind::Derived(_) | AttributeKind::Roll(_) => 0,
        };
        self.slots = self.slots.saturating_add(slots);
        self.attributes.push(storage);
    }

    fn add_status(&mut self, program: &Program, origin: Origin, stacks: bool) -> StatusId {
        let id = StatusId(self.statuses.len() as u32);
        let (_, parts) = origin.parts(program);
        let replaces = parts.modifiers.iter().any(|modifier| modifier.operator == Assign::Set);
        self.statuses.push(Status {
            origin,
            stacks,
            replaces,
            order: origin.heading(program).order,
        });
        for (position, modifier) in parts.modifiers.iter().enumerate() {
            self.attributes[modifier.attribute.index()].modifiers.push((id, position as u32));
        }
        self.add_handlers(parts);
        id
    }

    fn add_handlers(&mut self, parts: &Parts) {
        for handler in &parts.handlers {
            let listeners = &mut self.events[handler.event.index()];
            listeners.held = true;
            listeners.overheard |= handler.any;
        }
    }

    fn add_power(&mut self, program: &Program, power: PowerId, declared: &Power) {
        for (position, clause) in declared.clauses.iter().enumerate() {
            match &clause.kind {
                ClauseKind::Passive { .. } => {
                    let status = self.add_status(program, Origin::Passive(power, position), true);
                    self.passives[power.index()].push(status);
                }
                &ClauseKind::Trigger { event, any, always, .. } => {
                    let listeners = &mut self.events[event.index()];
                    listeners.triggers.push(Trigger { power, any, always });
                    listeners.overheard |= any;
                }
                ClauseKind::Maintain(maintain) => {
                    self.add_handlers(&maintain.parts);
                    for (_, period) in &maintain.upkeep {
                        if let Period::Event(event) = period {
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
            AttributeKind::Resource(resource) => Some(bounds(resource)),
            _ => None,
        });
        self.bounds = Footprint::of(program, self, bodies.flatten(), Follow::Reads);
        for id in &self.bounds.attributes {
            self.attributes[id.index()].moves_bounds = true;
        }
    }
}

pub(super) fn bounds(resource: &Resource) -> impl Iterator<Item = &Body> {
    [&resource.max].into_iter().chain(&resource.min)
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind as K;
    matches!(expr.kind, K::Int(_) | K::Bool(_) | K::Variant(..) | K::Literal(_))
}

fn reads_index(body: &Body) -> bool {
    body.expr.any(|expr| matches!(expr.kind, ExprKind::Local(LocalId(0))))
}

fn holds_power(ty: &Type) -> bool {
    match ty {
        Type::List(item) => holds_power(item),
        _ => matches!(ty, Type::Trait(_) | Type::Power(_) | Type::Event(_)),
    }
}
