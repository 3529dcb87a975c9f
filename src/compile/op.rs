//! The instruction set. Each variant's comment lists its arguments in brackets.

use std::sync::Arc;

use dashu_ratio::RBig;
use smallvec::SmallVec;

use super::{QueryCode, Region};
use crate::check::typed::{
    Arithmetic, AttributeId, Builtin, ChoiceId, Comparison, ConditionId, ConstId, Context, EventId,
    FunctionId, Given, Guard, Member, PowerId, RollKind, ScenarioId, TraitId, Type, UseVarId, Verb,
};
use crate::dice::Term;
use crate::source::Span;

/// A register of the running frame. Register 0 is always `self`.
pub(crate) type Register = u32;

pub(crate) const SELF: Arg = Arg::Register(0);
pub(crate) const NOBODY: Arg = Arg::Int(-1);
/// Stands for a register or a jump target that an instruction does not have.
pub(crate) const NONE: u32 = u32::MAX;

/// Booleans, variants and creatures are small numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    Register(Register),
    Int(i32),
}

/// Operands stand outside the `Op`, so that liveness needs to know nothing about any of them.
#[derive(Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub args: SmallVec<[Arg; 3]>,
    pub out: Register,
    pub target: u32,
}

#[derive(Debug)]
pub(crate) enum Op {
    // Values.
    /// `[value]`
    Move,
    Int(i64),
    Number(Arc<RBig>),
    Literal(Arc<String>),
    /// `[one for each Piece::Value]`
    Text(Box<[Piece]>),
    /// `[items...]`
    List,
    /// `[list, item]`, where the list is `out`.
    Push,
    /// `[list, position from 1]`: the list without that item.
    Without,
    /// `[first, last]`
    Range,
    Creatures,
    /// `[creature]`: whether it is one of them.
    InPlay,
    /// `[list, position from 1]`
    Item,
    /// `[list, item]`
    Contains,
    /// `[left, right]`, failing on overflow.
    Whole(Arithmetic),
    /// `[left, right]`: fractions, or lists and texts to join.
    Exact(Arithmetic),
    /// `[left, right]`: `floor` or `ceil` of a quotient of `int`s, with no fraction in between.
    Quotient {
        up: bool,
    },
    /// `[left, right]`
    Compare(Comparison),
    /// `[value]`
    Not,
    /// `[values...]`; `whole` if the result must fit an `int`.
    Builtin {
        builtin: Builtin,
        whole: bool,
    },
    /// The length of a round.
    RoundLength,
    Const(ConstId),
    /// `[value]`
    Remember(ConstId),

    // Control.
    Jump,
    /// `[condition]`: jumps if it is false.
    Unless,
    /// `[value]`: jumps if the register has been given one.
    IfGiven,
    /// Jumps back to the top of a loop that may roll. Exact odds merge here.
    Loop,
    /// `[list, position from 0]`: yields the item, or jumps if there is none.
    Next,
    /// `[self, arguments...]`
    Call(FunctionId),
    /// `[nobody, arguments...]`
    Scenario(ScenarioId),
    /// `[value]`
    Return,
    /// Code in which the checker found a mistake.
    Broken,
    /// Stands for a default that is past the limit.
    DeepDefaults,

    // State. A cell is `[creature, index]` or `[register]`.
    /// `[cell]`
    Load(Cell),
    /// `[creature, index]`: fails as a read would, and reads nothing.
    Touch(AttributeId),
    /// `[value, cell]`
    Store(Cell),
    /// `[amount, cell]`: adds without reading, which lets exact odds treat the cell as a counter.
    Add {
        cell: Cell,
        subtract: bool,
    },
    /// `[bound, cell]`: raises the cell to at least the bound, or lowers it to at most.
    Bound {
        cell: Cell,
        raise: bool,
    },
    /// `[right, cell]`: compares without reading, for the same reason.
    Test(Cell, Comparison),
    /// `[creature, index]`: a derived value or a roll, before modifiers.
    Formula(AttributeId),
    /// `[creature, index]`
    Maximum(AttributeId),
    /// `[creature, index]`: yields the `=` modifier in force, or jumps if there is none.
    Replacement(AttributeId),
    /// `[creature, index, amounts so far]`: rolls the next modifier that has dice, or jumps.
    NextModifier(AttributeId),
    /// `[creature, index, base, amounts rolled?]`
    Modify(AttributeId),
    Now,
    Acting,
    Outcome,
    EventField(EventId, u32),
    /// `[value]`
    SetEventField(EventId, u32),
    /// Whether this is the event in hand.
    Answering(EventId),
    /// `[template, index]`
    OfTemplate {
        attribute: AttributeId,
        maximum: bool,
    },

    // Dice.
    /// `[the numbers in the terms]`
    Roll(Box<Dice>),
    /// `[inputs...]`: a list of the region's answers, or `Void` if its code is to be run instead.
    Pools(Arc<Region>),
    /// `[list]`, whose order is never read: exact odds sort it.
    Multiset,
    /// Jumps unless the driver defers lists.
    UnlessDefers,
    /// Jumps unless some list in play is deferred.
    UnlessDeferred,
    /// `[the numbers in the term]`: dice as a value, and whether their count was written.
    KeepDice(Box<Term<usize>>, bool),
    /// `[dice]`: a list of them in the parts that are rolled at one time.
    Parts,
    /// `[advantage, disadvantage]`: makes the next dice term the natural roll.
    Arm,
    /// Jumps if a natural roll is awaited, which must then be rolled by itself.
    IfArmed,
    /// The power whose code is running, through any functions that it has called; or `nobody`.
    Running,
    /// `[roller, is_save]`
    Opponent,
    Natural,
    /// `[the frame's registers]`: a mean, which for a `bool` is its chance.
    Odds(Box<QueryCode>),

    // Conditions.
    /// `[creature, condition, source?]`
    Stacks,
    /// `[creature]`
    Argument(ConditionId, u32),
    /// `[its last value, application]`: an argument that handlers assign.
    OwnArgument(u32),
    /// `[value, application]`
    SetArgument(u32),
    /// `[bearer]`: the source of a condition that is applied with no `by`.
    Source,
    /// `[condition]`: it cannot be applied without arguments.
    NeedsArguments,
    /// `[bearer, source, blocked, each condition's arguments..., each limit's values...]`, where
    /// `blocked` is a list of positions among the conditions, or 0.
    Apply(Box<Application>),
    /// `[condition, creature, source?]`
    Remove,
    /// `[template, a value for each attribute...]`
    Spawn(Box<[AttributeId]>),
    /// `[creature]`
    Dismiss,
    /// `[an application or a power]`
    Drop,

    // Events and time.
    /// `[subject]`: jumps if nothing can come of the event.
    IfUnheard(EventId),
    /// `[fields..., subject?]`
    Fire {
        event: EventId,
        everyone: bool,
    },
    /// `[creature]`
    Turn,
    /// `[duration]`
    Wait,
    /// Ends what lasts `while` something that no longer holds.
    Settle,

    // Powers.
    /// `[owner]`
    Power(PowerId),
    /// `[power]`
    Member(Member),
    /// `[power]`
    HasTrait(TraitId),
    /// `[its last value, power]`: a field or a `var` as it is now, if that can be told.
    Reread(Context),
    /// `[creature]`
    Known(Type),
    /// `[creature]`
    Maintained(Type),
    /// `[who, power, targets, one for each Given..., the guard's parameters...]`
    Command(Verb, Box<[Given]>, Option<Arc<Guard>>),

    // The steps of a use, a learning or a `drops`.
    /// `[position, targets, inputs...]`: starts again in the code of one of the power's modes.
    Mode,
    /// `[uses, targets]`: refuses if that many of this power or mode are spent.
    Allow(PowerId),
    /// `[the values allowed?]`: an input that was not given. Asks for it, or refuses.
    Missing(UseVarId),
    /// `[targets, most?]`: checks the targets that were given.
    Aim {
        aim: Aim,
        repeats: bool,
    },
    /// `[amount, index]` for each resource: refuses, or lets a maintained use lapse and jumps.
    Afford(Box<[AttributeId]>),
    /// `[amount, index]` for each resource.
    Pay(Box<[AttributeId]>),
    /// Asks whether to answer an event.
    Confirm,
    /// `[targets, span?]`: counts the use for each target, until the event or for the span.
    Spend {
        counted: PowerId,
        until: Option<EventId>,
        any: bool,
    },
    /// `[spans..., the registers kept...]`
    Maintain {
        durations: u32,
        kept: Box<[Register]>,
    },
    /// `[register, this]`: takes a shared `var` from the maintained use.
    Recall,
    /// `[register, this]`: gives it back.
    Keep,
    /// `[this]`
    Elapsed,
    /// `[this]`: ends what lasts `while maintained`, unless the use is.
    Release,
    /// `[value]`: for the power being learned.
    Choose(ChoiceId),
    /// Jumps if the power being learned has this choice.
    IfChosen(ChoiceId),
    /// The power being learned has met its requirements.
    Acquire,
    /// `[power, targets]`
    EndUses,
    /// Refuses at once if no one will hear why.
    Unheard,
    /// `[why?]`; with no reason, a trigger simply does not apply.
    Refuse,
    /// `[outcome?]`: the innermost transaction stands.
    Commit,

    // Scripts.
    /// A statement at a script's top level begins.
    Line,
    /// `[faces...]`
    Supply,
    /// `[answers...]`
    Answers(Box<[Type]>),
    /// `[question]`: yields the answer, or jumps if there is no one to give it.
    Ask,
    /// `[question, options]`: likewise.
    Pick(Type),
    /// In quiet code, an `ask` or a `pick` is taking its `else`.
    Otherwise,
    /// `[value]`: one of the things that `odds` and `sim` tabulate.
    Report(u32),
    /// `[what was found]`
    Unexpected,
    /// Sets the world aside, so that a scenario plays on a copy.
    Enter,
    Leave,

    Note(Note),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Slot(AttributeId),
    /// A `var`, whose register is also `out` when it changes.
    Variable {
        whole: bool,
    },
}

#[derive(Debug)]
pub(crate) enum Piece {
    Literal(Box<str>),
    Source(Span),
    Value(Type),
    /// A value as it would be written: text in quotes, numbers as fractions.
    Figure(Type),
}

/// Dice whose numbers are the instruction's arguments, by position.
#[derive(Debug)]
pub(crate) struct Dice {
    /// Each with its sign. Only code that keeps no log has several.
    pub terms: Vec<(i64, Term<usize>)>,
    pub yields: Yield,
    /// Whether the log shows it as a part of a sum.
    pub in_sum: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Yield {
    Total,
    Faces,
    /// Every face that a die can show, with nothing rolled. Jumps if they cannot be listed.
    Possible,
    /// The sum of the kept faces' scores. The last argument lists the score of each possible face.
    Score,
    /// There is no term but for its sign in the log: the only argument is one of `Op::Parts`.
    Kept,
    /// The item of the last argument that the die points to, which can be a natural roll if it is an `int`.
    Item {
        is_int: bool,
    },
    /// A place in a list.
    Place,
}

#[derive(Debug)]
pub(crate) struct Application {
    /// The condition and then those it includes, each with the position of the one including it.
    pub conditions: Vec<(ConditionId, Option<usize>)>,

    pub limits: Vec<LimitCode>,
}

#[derive(Clone, Debug)]
pub(crate) enum LimitCode {
    /// `[duration]`
    For,
    /// `[this]`
    WhileMaintained,
    /// `[self, the guard's parameters...]`
    While(Arc<Guard>),
    /// `[creature, index?]`, with any named roll and whether it has the index.
    Until(EventId, Option<(AttributeId, bool)>),
    /// `[creature]`
    UntilNextTurnEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    One,
    Many,
    /// Any number, or none.
    Any,
    /// The power picks its own targets, or has none.
    Unaimed,
    /// What a `target EXPR` list gave.
    Picked,
}

/// What only the log needs. These are left out of code that keeps none.
#[derive(Debug)]
pub(crate) enum Note {
    /// `[text]`
    Say,
    /// `[why?]`
    Fail,
    /// A use has passed the checks on its inputs and targets. `[inputs..., targets?]`
    Begin(PowerId),
    /// A sum with dice in it starts.
    Open,
    /// `[value]`: a part of it that is not dice.
    Term { subtract: bool, label: Label },
    /// `[roller, total, difficulty?]`
    Close {
        purpose: RollKind,
        roll: Option<AttributeId>,
        /// Whether the roll's index comes first.
        has_key: bool,
    },
    /// `[item]`
    Drew(Type),
    /// `[total, difficulty, passed]` as they were rolled, and then as handlers left them.
    Revised(RollKind),
    /// For coverage.
    Reach,
}

#[derive(Clone, Debug)]
pub(crate) enum Label {
    None,
    Words(Box<str>),
    Source(Span),
}

impl Op {
    /// Whether it leaves everything but the registers and the call stack as it was.
    pub(crate) fn only_computes(&self) -> bool {
        matches!(
            self,
            Op::Move
                | Op::Int(_)
                | Op::Number(_)
                | Op::Literal(_)
                | Op::Text(_)
                | Op::List
                | Op::Push
                | Op::Without
                | Op::Range
                | Op::Creatures
                | Op::InPlay
                | Op::Item
                | Op::Contains
                | Op::Whole(_)
                | Op::Exact(_)
                | Op::Quotient { .. }
                | Op::Compare(_)
                | Op::Not
                | Op::Builtin { .. }
                | Op::RoundLength
                | Op::Const(_)
                | Op::Remember(_)
                | Op::Otherwise
                | Op::Jump
                | Op::Unless
                | Op::IfGiven
                | Op::Next
                | Op::Call(_)
                | Op::Return
                | Op::Load(_)
                | Op::Touch(_)
                | Op::Test(..)
                | Op::Formula(_)
                | Op::Maximum(_)
                | Op::Modify(_)
                | Op::Replacement(_)
                | Op::NextModifier(_)
                | Op::EventField(..)
                | Op::Answering(_)
                | Op::OfTemplate { .. }
                | Op::KeepDice(..)
                | Op::Parts
                | Op::Arm
                | Op::IfArmed
                | Op::Multiset
                | Op::UnlessDefers
                | Op::UnlessDeferred
                | Op::Natural
                | Op::Running
                | Op::Opponent
                | Op::Stacks
                | Op::Argument(..)
                | Op::OwnArgument(_)
                | Op::Source
                | Op::IfUnheard(_)
                | Op::Power(_)
                | Op::Member(_)
                | Op::HasTrait(_)
                | Op::Known(_)
                | Op::Maintained(_)
                | Op::Recall
        )
    }

    /// Whether the next instruction can follow this one.
    pub(super) fn falls_through(&self) -> bool {
        !matches!(
            self,
            Op::Jump
                | Op::Loop
                | Op::Return
                | Op::Refuse
                | Op::Broken
                | Op::DeepDefaults
                | Op::Mode
                | Op::NeedsArguments
                | Op::Unexpected
        )
    }
}
