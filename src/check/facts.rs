//! What the checker knows beyond the typed program, kept so that later files need not check it again.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Item;
use super::echoes::Echoes;
use super::files::{Files, Position};
use super::judge::Effects;
use super::lint::Feed;
use super::notes::{Note, Notes, Reading, Routine};
use super::typed::*;
use crate::source::Span;

#[derive(Clone, Default)]
pub(super) struct Facts {
    pub files: Files,
    /// `None` is a declaration that could not be read.
    pub items: Namespace<Option<Item>>,
    pub variants: Namespace<(EnumId, u32)>,
    /// How many declarations there are.
    pub declared: u32,
    pub traits: Table<TraitId, Shape>,
    pub powers: Table<PowerId, Shape>,
    /// Constants, derived values, rolls and scenarios whose types are still to be worked out.
    pub untyped: FxHashSet<Item>,
    /// Attributes whose index could not be understood.
    pub unindexable: FxHashSet<AttributeId>,
    /// The constants that are plainly whole numbers or variants.
    pub constants: FxHashMap<ConstId, i64>,
    /// What the formulas of a constant, function or attribute do.
    pub notes: FxHashMap<Item, Notes>,
    /// What the `start` of a resource is worked out from.
    pub starts: FxHashMap<AttributeId, Notes>,
    /// What the length of a round is worked out from.
    pub round: Notes,
    /// Each attribute that has modifiers, with those of them that read anything.
    pub modifiers: FxHashMap<AttributeId, Arc<Vec<Influence>>>,
    pub sheets: Table<CreatureId, Vec<Influence>>,
    pub effects: FxHashMap<Routine, Effects>,
    pub feeds: Vec<Feed>,
    pub echoes: Echoes,
    /// The code and place of each mistake so far, so that none is reported again.
    pub reported: FxHashSet<(&'static str, Option<Span>)>,
    /// The two ends of each mistake that a trait makes, which its powers are not blamed for.
    pub blamed: FxHashSet<(Span, Span)>,
}

/// Each name has several meanings only if it is a shared variant, or has been declared twice.
pub(super) type Namespace<T> = FxHashMap<CompactString, SmallVec<[Entry<T>; 1]>>;

#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub meaning: T,
    /// The file to import for it; `None` if it is built in.
    pub file: Option<Position>,
}

/// A modifier or a sheet's setting, as far as cycles are concerned.
#[derive(Clone)]
pub(super) struct Influence {
    pub attribute: AttributeId,
    pub index: Option<i64>,
    pub notes: Notes,
    /// Whose fields it reads.
    pub power: Option<PowerId>,
}

/// Something that has clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Trait(TraitId),
    Power(PowerId),
}

/// What a power or a trait offers, with all that it takes from its traits.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub members: FxHashMap<CompactString, Named>,
    /// Its inputs and choices, in order.
    pub given: Vec<Named>,
    pub aim: Aim,
    /// What its own clauses declare, and aim at.
    pub own_members: Vec<(CompactString, Named)>,
    pub own_aim: Aim,
    pub maintained: bool,
    pub triggered: bool,
    /// It may be learned again, when its choices have already been made.
    pub trained: bool,
    /// It is a power, so nothing can replace its clauses.
    pub settled: bool,
    /// One of its clauses or traits could not be read, so it may have more than it seems to.
    pub incomplete: bool,
    /// One of its traits is unknown, and might have declared any name.
    pub open: bool,
    /// Its own clauses.
    pub pieces: Vec<Arc<Piece>>,
    /// The clause that sets each of its fields.
    pub formulas: FxHashMap<FieldId, Arc<Piece>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Aim {
    #[default]
    None,
    One,
    Many,
    Any,
    Fixed,
}

/// A name that a clause declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Named {
    Field(FieldId),
    Choice(ChoiceId),
    Input { var: UseVarId, required: bool },
    Let(UseVarId),
    Broken,
}

/// A clause, with what each of its formulas needs from the power that has it.
pub(super) struct Piece {
    /// Where it is written.
    pub owner: Owner,
    pub clause: Arc<Clause>,
    pub readings: Vec<Reading>,
    pub modifiers: Vec<Influence>,
    /// What a field's formula does.
    pub formula: Notes,
}

impl Facts {
    pub(super) fn shape(&self, owner: Owner) -> &Shape {
        match owner {
            Owner::Trait(id) => &self.traits[id],
            Owner::Power(id) => &self.powers[id],
        }
    }

    pub(super) fn shape_mut(&mut self, owner: Owner) -> &mut Shape {
        match owner {
            Owner::Trait(id) => self.traits.get_mut(id),
            Owner::Power(id) => self.powers.get_mut(id),
        }
    }

    pub(super) fn formula(&self, owner: Owner, field: FieldId) -> &[(Note, Span)] {
        self.shape(owner).formulas.get(&field).map_or(&[], |piece| &piece.formula)
    }

    pub(super) fn notes_of(&self, item: Item) -> &[(Note, Span)] {
        self.notes.get(&item).map_or(&[], |notes| notes)
    }

    /// The whole number, variant's position or creature's id that an expression plainly is.
    pub(super) fn constant(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Int(value) => Some(*value),
            ExprKind::Bool(value) => Some(i64::from(*value)),
            ExprKind::Variant(_, position) => Some(i64::from(*position)),
            ExprKind::Creature(id) => Some(i64::from(id.0)),
            ExprKind::Const(id) => self.constants.get(id).copied(),
            ExprKind::Negate(operand) => self.constant(operand)?.checked_neg(),
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (self.constant(left)?, self.constant(right)?);
                match operator {
                    Arithmetic::Add => left.checked_add(right),
                    Arithmetic::Subtract => left.checked_sub(right),
                    Arithmetic::Multiply => left.checked_mul(right),
                    Arithmetic::Divide | Arithmetic::Mod => None,
                }
            }
            _ => None,
        }
    }
}

impl Owner {
    pub(super) fn of(ty: &Type) -> Option<Self> {
        match *ty {
            Type::Trait(id) => Some(Self::Trait(id)),
            Type::Power(id) => Some(Self::Power(id)),
            _ => None,
        }
    }

    pub(super) fn item(self) -> Item {
        match self {
            Self::Trait(id) => Item::Trait(id),
            Self::Power(id) => Item::Power(id),
        }
    }

    pub(super) fn ty(self) -> Type {
        match self {
            Self::Trait(id) => Type::Trait(id),
            Self::Power(id) => Type::Power(id),
        }
    }

    /// Parents first, and without the owner itself.
    pub(super) fn traits(self, program: &Program) -> &[TraitId] {
        match self {
            Self::Trait(id) => &program.traits[id].traits,
            Self::Power(id) => &program.powers[id].traits,
        }
    }
}

impl Named {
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
