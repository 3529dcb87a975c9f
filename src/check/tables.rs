//! What the checker knows beyond the typed program, kept so that later files need not check it again.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Item;
use super::cascades::Cascades;
use super::effects::{Effect, EffectSummary, Effects, Routine, StagedBody};
use super::files::{FileIndex, ImportGraph};
use super::item::Owner;
use super::typed::{
    AttributeId, ChoiceId, Clause, ClauseKind, ConstId, EnumId, EventId, FieldId, Heading, PowerId,
    Program, RecordId, SheetId, Table, TraitId, Type, UseVarId,
};
use crate::shared::{Layered, Paged};
use crate::source::Span;

#[derive(Clone, Default)]
pub(super) struct Tables {
    pub files: ImportGraph,
    /// `None` is a declaration that could not be read.
    pub items: Namespace<Option<Item>>,
    pub variants: Namespace<(EnumId, u32)>,
    /// How many declarations there are.
    pub declared: u32,
    pub traits: Table<TraitId, Interface>,
    pub powers: Table<PowerId, Interface>,
    /// Constants, derived values, rolls and scenarios whose types are still to be worked out.
    pub untyped: FxHashSet<Item>,
    /// Attributes whose index could not be understood.
    pub unindexable: FxHashSet<AttributeId>,
    /// The constants that are plainly whole numbers or variants.
    pub constants: Layered<ConstId, i64>,
    /// What the formulas of a constant, function or attribute do.
    pub effects: Layered<Item, Effects>,
    /// What the `start` of a resource is worked out from.
    pub starts: Layered<AttributeId, Effects>,
    /// What the length of a round is worked out from.
    pub round: Effects,
    /// Each attribute that has modifiers, with those of them that read anything.
    pub modifiers: FxHashMap<AttributeId, Arc<Vec<AttributeWrite>>>,
    pub sheets: Layered<SheetId, Arc<[AttributeWrite]>>,
    /// How deep each record's lists and records go.
    pub record_depths: FxHashMap<RecordId, usize>,
    pub summaries: Layered<Routine, EffectSummary>,
    /// The `Routine::AnyField`s among those.
    pub any_fields: Paged<(TraitId, FieldId)>,
    pub event_edges: Vec<EventEdge>,
    pub cascades: Cascades,
    /// The code and place of each mistake so far, so that none is reported again.
    pub reported: FxHashSet<(&'static str, Option<Span>)>,
    /// The two ends of each mistake that a trait makes, which its powers are not blamed for.
    pub blamed: FxHashSet<(Span, Span)>,
}

/// Each name has several meanings only if it is a shared variant, or has been declared twice.
pub(super) type Namespace<T> = Layered<CompactString, SmallVec<[NameBinding<T>; 1]>>;

#[derive(Clone, Copy)]
pub(super) struct NameBinding<T> {
    pub meaning: T,
    /// The file to import for it; `None` if it is built in.
    pub file: Option<FileIndex>,
}

/// A modifier or a sheet's setting, as far as cycles are concerned.
#[derive(Clone)]
pub(super) struct AttributeWrite {
    pub attribute: AttributeId,
    pub index: Option<i64>,
    pub effects: Effects,
    /// Whose fields it reads.
    pub power: Option<PowerId>,
}

/// What a power or a trait offers, with all that it takes from its traits.
#[derive(Clone, Default)]
pub(super) struct Interface {
    pub members: FxHashMap<CompactString, PowerMember>,
    /// Its inputs and choices, in order.
    pub given: Vec<PowerMember>,
    /// The inputs that only some of its modes have.
    pub mode_inputs: Vec<(CompactString, PowerMember)>,
    pub aim: TargetArity,
    /// What its own clauses declare, and aim at.
    pub own_members: Vec<(CompactString, PowerMember)>,
    pub own_aim: TargetArity,
    pub maintained: bool,
    /// The events that it answers.
    pub triggers: Vec<EventId>,
    /// It may be learned again, when its choices have already been made.
    pub trained: bool,
    /// It is a power, so nothing can replace its clauses.
    pub settled: bool,
    /// One of its clauses or traits could not be read, so it may have more than it seems to.
    pub incomplete: bool,
    /// One of its traits is unknown, and might have declared any name.
    pub open: bool,
    /// Its own clauses.
    pub clauses: Vec<Arc<CheckedClause>>,
    /// The clause that sets each of its fields.
    pub formulas: FxHashMap<FieldId, Arc<CheckedClause>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum TargetArity {
    #[default]
    None,
    One,
    Many,
    Any,
    Fixed,
    /// It depends on the mode.
    Varied,
}

/// A name that a clause declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PowerMember {
    Field(FieldId),
    Choice(ChoiceId),
    Input { var: UseVarId, required: bool },
    Let(UseVarId),
    Broken,
}

/// A clause, with what each of its formulas needs from the power that has it.
pub(super) struct CheckedClause {
    /// Where it is written.
    pub owner: Owner,
    pub clause: Arc<Clause>,
    pub merge: Merge,
    pub staged_bodies: Vec<StagedBody>,
    pub modifiers: Vec<AttributeWrite>,
    /// What a field's formula does.
    pub formula: Effects,
    /// Those of a `match`.
    pub arms: Vec<CheckedMode>,
}

pub(super) struct CheckedMode {
    pub label: String,
    pub doc: Option<String>,
    pub clauses: Vec<Arc<CheckedClause>>,
}

/// What comes of two clauses of one kind, or for one field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merge {
    All,
    LastWins,
}

impl CheckedClause {
    /// Its formulas, and those of all its arms.
    pub(super) fn all_staged(&self) -> Vec<&StagedBody> {
        let inner = self.arms.iter().flat_map(|arm| &arm.clauses).flat_map(|it| it.all_staged());
        self.staged_bodies.iter().chain(inner).collect()
    }

    /// What it shares with the clauses that it replaces, if it replaces any.
    pub(super) fn unique(&self) -> Option<(Discriminant<ClauseKind>, Option<FieldId>)> {
        (self.merge == Merge::LastWins).then(|| (discriminant(&self.clause.kind), self.field()))
    }

    /// The field that it gives a formula.
    pub(super) fn field(&self) -> Option<FieldId> {
        if let ClauseKind::Field(id, _) = self.clause.kind { Some(id) } else { None }
    }
}

impl Tables {
    pub(super) fn interface(&self, owner: Owner) -> &Interface {
        match owner {
            Owner::Trait(id) => &self.traits[id],
            Owner::Power(id) => &self.powers[id],
        }
    }

    pub(super) fn interface_mut(&mut self, owner: Owner) -> &mut Interface {
        match owner {
            Owner::Trait(id) => self.traits.get_mut(id),
            Owner::Power(id) => self.powers.get_mut(id),
        }
    }

    pub(super) fn formula(&self, owner: Owner, field: FieldId) -> &[(Effect, Span)] {
        self.interface(owner).formulas.get(&field).map_or(&[], |checked| &checked.formula)
    }

    pub(super) fn keep_summaries(&mut self, new: Vec<(Routine, EffectSummary)>) {
        for (routine, summary) in new {
            if let Routine::AnyField(id, field) = routine {
                self.any_fields.push((id, field));
            }
            self.summaries.insert(routine, summary);
        }
    }

    pub(super) fn effects_of(&self, item: Item) -> &[(Effect, Span)] {
        self.effects.get(&item).map_or(&[], |effects| effects)
    }
}

impl PowerMember {
    pub(super) fn declaration(self, program: &Program) -> Option<(&Heading, &Type)> {
        match self {
            Self::Field(id) => Some((&program.fields[id].heading, &program.fields[id].ty)),
            Self::Choice(id) => Some((&program.choices[id].heading, &program.choices[id].ty)),
            Self::Input { var, .. } | Self::Let(var) => {
                Some((&program.use_vars[var].heading, &program.use_vars[var].ty))
            }
            Self::Broken => None,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Field(_) => "field",
            Self::Choice(_) => "choice",
            Self::Input { .. } => "input",
            Self::Let(_) | Self::Broken => "variable",
        }
    }
}

/// One event that always leads to another.
#[derive(Clone, Copy)]
pub(super) struct EventEdge {
    pub heard: EventId,
    pub fired: EventId,
    pub span: Span,
    /// The triggered power, which never answers itself; or `None` for a handler.
    pub power: Option<PowerId>,
}
