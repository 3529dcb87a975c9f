//! Typed expressions. A statement is an expression whose type is `Nothing`.
//!
//! An `int` is a `number` and a `dice` as it stands, and a power is each of its traits, so nothing converts.

use std::sync::Arc;

use compact_str::CompactString;
use dashu_ratio::RBig;

use super::{
    Arithmetic, Assign, AttributeId, Body, ChoiceId, Comparison, ConditionId, ConstId, CreatureId,
    EnumId, EventId, Extreme, FieldId, FunctionId, LocalId, PowerId, RecordId, RollKind,
    ScenarioId, TemplateId, TraitId, Type, Unit, UseVarId,
};
use crate::dice::Term;
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Int(i64),
    Number(Box<RBig>),
    Bool(bool),
    Literal(Arc<str>),
    /// Each piece is shown as its type shows it, and the results are joined.
    Text(Vec<Expr>),
    Duration(Box<Expr>, Unit),
    Variant(EnumId, u32),
    Creature(CreatureId),
    Condition(ConditionId),
    Template(TemplateId),
    Record(RecordId, Arguments),
    Nobody,
    /// `creatures`.
    Creatures,
    /// An enum's variants, as a list.
    Variants(EnumId),
    List(Vec<Expr>),
    Range(Box<Expr>, Box<Expr>),
    Comprehension(Box<Comprehension>),

    Local(LocalId),
    Const(ConstId),
    Context(Context),
    /// An attribute's value with its modifiers; a roll is rolled.
    Read(Box<Access>),
    /// `base(x)`: without modifiers.
    Base(Box<Access>),
    Maximum(Box<Access>),
    /// `Wolf.might`: what one that was spawned now would have.
    OfTemplate {
        slot: Box<Access>,
        maximum: bool,
    },
    /// `x.Blessed.amount`.
    Argument {
        of: Box<Expr>,
        condition: ConditionId,
        parameter: u32,
    },
    /// A power's name as a value. `owner` is `x` in `x.Lull`; else `self`, or `nobody` if there is none.
    Power {
        owner: Box<Expr>,
        power: PowerId,
    },
    /// `p.range`, `p.foe`, `p.training`.
    Member(Box<Expr>, Member),
    /// A field of an `Event`, a `Record` or a `Reports` value, by position.
    Item(Box<Expr>, u32),
    /// `xs[1]`.
    Index(Box<Expr>, Box<Expr>),

    Dice(Box<Term<Expr>>),
    /// `faces(...)`.
    Faces(Box<Term<Expr>>),
    /// Dice as a value of the type `dice`.
    KeptDice(Box<Term<Expr>>),
    /// `x saves ...` or `x checks ...`.
    Contest(Box<Contest>),
    /// Whether the `rolling` or `rolled` in hand is of this roll.
    IsRoll(NamedRoll),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// On `int`s if its own type is `int`; else on numbers, a duration being its seconds.
    /// `Add` also joins lists, texts and dice, and `Subtract` takes lists and dice.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `x not in xs` is a `Not` of this.
    In(Box<Expr>, Box<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// `x.f()` runs the function with `x` as its `self`.
    Call {
        function: FunctionId,
        receiver: Option<Box<Expr>>,
        arguments: Arguments,
    },
    Scenario(ScenarioId, Arguments),

    Has {
        who: Box<Expr>,
        condition: Box<Expr>,
        by: Option<Box<Expr>>,
    },
    Stacks {
        who: Box<Expr>,
        condition: Box<Expr>,
        by: Option<Box<Expr>>,
    },
    /// `p has Fatiguing`: whether a power has a trait.
    HasTrait(Box<Expr>, TraitId),
    /// `known(Trait)`; the filter is a `Type::Trait` or a `Type::Power`.
    Known(Box<Expr>, Type),
    Maintained(Box<Expr>, Type),

    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    /// Exhaustive.
    Match(Box<Expr>, Vec<Arm>),
    /// Yields its last expression's value, unless its own type is `Nothing`.
    Block(Vec<Expr>),
    Let(LocalId, Box<Expr>),
    Assign(Box<Place>, Assign, Box<Expr>),
    For {
        item: LocalId,
        over: Box<Expr>,
        body: Box<Expr>,
    },
    While {
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    Repeat {
        times: Box<Expr>,
        body: Box<Expr>,
    },
    Break,
    /// Only in a power's `each` or `effect`.
    Skip,
    /// Only in a power's `before`, `each` or `effect`.
    Fail(Option<Box<Expr>>),
    Refuse(Option<Box<Expr>>),
    /// Only in a handler or `every` of a condition or a `maintain`, or in a maintained power's `after`.
    Drop,

    /// Of any type that can be shown.
    Say(Box<Expr>),
    Apply(Box<Apply>),
    Spawn(Box<Spawn>),
    /// A creature or a list of them.
    Dismiss(Box<Expr>),
    /// `from` is a creature or a list of them.
    Remove {
        condition: Box<Expr>,
        from: Box<Expr>,
        by: Option<Box<Expr>>,
    },
    /// Yields the event if `on` is one creature; it may also be a list.
    Fire {
        event: EventId,
        arguments: Arguments,
        on: Option<Box<Expr>>,
    },
    Command(Box<Command>),
    Ask {
        question: Box<Expr>,
        otherwise: Box<Expr>,
    },

    Pick {
        question: Box<Expr>,
        options: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Turn(Box<Expr>),
    Wait(Box<Expr>),
    /// A `dice` line.
    Supply(Vec<Expr>),
    Answers(Vec<Expr>),
    /// By position in `Scenario::reports`.
    Report(u32, Box<Expr>),
    /// With `within`, the condition is an `==` of numbers or of durations.
    Expect {
        condition: Box<Expr>,
        within: Option<Box<Expr>>,
    },
    /// `chance` or `mean`. The block shares the locals around it, and no `break` leaves it.
    Odds(Box<Expr>, Option<Box<Goal>>),
    Broken,
}

/// The `highest` or `lowest` of a `chance` or a `mean`.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub extreme: Extreme,
    /// Those after `for`, and those after `against`: creatures, templates, or lists of either.
    pub sides: [Vec<Expr>; 2],
}

/// What the place where code stands gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Context {
    SelfCreature,
    Now,
    /// Whose turn it is.
    Acting,
    Outcome,
    /// In a condition or a `passive`.
    Source,
    /// A condition's own parameter, by position.
    Argument(u32),
    /// In an `end`.
    Reason,
    /// In a handler, or in a triggered power outside its `maintain`: a field by position, the
    /// subject coming after the last.
    Event(EventId, u32),
    /// In a power with several triggers: whether this is the event in hand.
    Answering(EventId),
    /// In a power's clauses, as are all that follow.
    This,
    Member(Member),
    UseVar(UseVarId),
    Target,
    Targets,
    Saved,
    Check(Figure),
    Save(Figure),
    /// In a `maintain`.
    Elapsed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Member {
    Field(FieldId),
    Choice(ChoiceId),
    Training,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Figure {
    Total,
    Difficulty,
    Margin,
    Natural,
}

/// An attribute of a creature. For a bare name, `of` is `SelfCreature` with an empty span.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub of: Expr,
    pub attribute: AttributeId,
    pub index: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Local(LocalId),
    /// A `UseVar`, an `Event` field, an `Argument` or `Target`.
    Context(Context),
    /// A stat or a resource.
    Slot(Access),
}

/// Arguments in the order written, each with its parameter's position. The rest have defaults.
pub(crate) type Arguments = Vec<(u32, Expr)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Floor,
    Ceil,
    Round,
    Abs,
    Clamp,
    /// Of one list, or of several values.
    Min,
    Max,
    Sum,
    Count,
    Any,
    All,
    /// `round(x, places)`.
    RoundTo,
    Sorted,
    /// These three take a list of `[item, key]`, and give items.
    SortedBy,
    HighestBy,
    LowestBy,
    First,
    Last,
    Matches,
    /// Of a list, and perhaps a count.
    Draw,
    Roll,
    Repeated,
    Average,
    Maximum,
    Templates,
}

#[derive(Clone, Debug)]
pub(crate) struct Contest {
    pub kind: RollKind,
    pub who: Expr,
    /// Stands for `who` in `roll`.
    pub roller: LocalId,
    pub roll: Expr,
    pub against: Expr,
    /// The first of three locals that take the total, the difficulty and the natural roll.
    pub figures: LocalId,
}

#[derive(Clone, Debug)]
pub(crate) struct NamedRoll {
    pub roll: AttributeId,
    pub index: Option<Box<Expr>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    pub count: Option<Expr>,
    pub template: Expr,
    /// Each sets every index of a stat or a resource.
    pub lines: Vec<(AttributeId, Expr)>,
    pub lasting: Lasting,
}

#[derive(Clone, Debug)]
pub(crate) struct Comprehension {
    pub item: Expr,
    pub local: LocalId,
    pub over: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    /// Empty for `else`.
    pub patterns: Vec<Pattern>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Value(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Apply {
    /// Unless it is an `ExprKind::Condition`, there are no arguments.
    pub condition: Expr,
    pub arguments: Arguments,
    /// A creature or a list of them.
    pub to: Expr,
    pub lasting: Lasting,
}

#[derive(Clone, Debug)]
pub(crate) struct Lasting {
    pub by: Option<Expr>,
    pub limits: Vec<Limit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Limit {
    For(Expr),
    /// Only in a power's clauses.
    WhileMaintained,
    /// With the value of each of the guard's parameters.
    While(Arc<Guard>, Vec<Expr>),
    Until(EventId, Option<NamedRoll>, Option<Expr>),
    UntilNextTurnEnd(Option<Expr>),
}

/// The condition of `apply ... while`, which outlives the code around it. Each local, and each
/// `Context` but `SelfCreature`, `Now`, `Acting` and `Outcome`, that it mentions has become a parameter.
#[derive(Debug)]
pub(crate) struct Guard {
    /// The declaration that it stands in; empty in a script.
    pub owner: CompactString,
    /// As written, which is how a state file names it.
    pub text: String,
    /// How many of the body's locals are parameters. Each is named as it was written: `hit.attacker`.
    pub parameters: usize,
    pub live: Option<Live>,
    pub body: Body,
}

/// A guard's parameters that stand for a field or a `var`, and are read again at each check. One
/// that needs its use keeps the value that it was given once that use is over.
#[derive(Debug)]
pub(crate) struct Live {
    pub this: LocalId,
    pub values: Vec<(LocalId, Context)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub who: Expr,
    pub verb: Verb,
    /// An `ExprKind::Power` if it is named; else any trait value.
    pub power: Expr,
    /// In the order written. Inputs that are left out have defaults, unless the power is not named.
    pub arguments: Vec<(Given, Expr)>,
    /// Each is a creature or a list of them.
    pub targets: Vec<Expr>,
    /// The `when` of a `readies`, with the value of each of its parameters.
    pub when: Option<(Arc<Guard>, Vec<Expr>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Given {
    Input(UseVarId),
    Choice(ChoiceId),
    /// In `x knows P(training = 2)`, at least that much.
    Training,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Use,
    /// Yields a `bool`, as do `TryLearn` and `Knows`.
    Try,
    Learn,
    TryLearn,
    Knows,
    Drop,
    Ready,
    Unready,
}

impl Expr {
    /// Calls `visit` on each expression directly inside this one, in the order they are evaluated.
    pub(crate) fn children<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        use ExprKind as K;
        match &self.kind {
            K::Int(_) | K::Number(_) | K::Bool(_) | K::Literal(_) | K::Variant(..) => {}
            K::Condition(_) | K::Template(_) => {}
            K::Creature(_) | K::Nobody | K::Creatures | K::Variants(_) | K::Local(_) => {}
            K::Const(_) | K::Context(_) | K::Break | K::Skip | K::Drop | K::Broken => {}
            K::Text(all) | K::List(all) | K::Builtin(_, all) | K::Block(all) => {
                all.iter().for_each(visit)
            }
            K::Supply(all) | K::Answers(all) => all.iter().for_each(visit),
            K::Duration(a, _) | K::Member(a, _) | K::Item(a, _) | K::Negate(a) | K::Not(a) => {
                visit(a)
            }
            K::HasTrait(a, _) | K::Known(a, _) | K::Maintained(a, _) | K::Let(_, a) => visit(a),
            K::Say(a) | K::Turn(a) | K::Wait(a) | K::Report(_, a) => visit(a),
            K::Odds(block, goal) => {
                let sides = goal.iter().flat_map(|it| it.sides.iter().flatten());
                sides.chain([&**block]).for_each(visit)
            }
            K::Dismiss(a) | K::Argument { of: a, .. } | K::Power { owner: a, .. } => visit(a),
            K::Range(a, b)
            | K::Index(a, b)
            | K::Arithmetic(_, a, b)
            | K::Compare(_, a, b)
            | K::And(a, b)
            | K::Or(a, b)
            | K::In(a, b)
            | K::For { over: a, body: b, .. }
            | K::While { condition: a, body: b }
            | K::Repeat { times: a, body: b }
            | K::Ask { question: a, otherwise: b } => [&**a, b].into_iter().for_each(visit),
            K::Has { who: a, condition: b, by }
            | K::Stacks { who: a, condition: b, by }
            | K::Remove { condition: a, from: b, by } => {
                [&**a, b].into_iter().chain(by.as_deref()).for_each(visit)
            }
            K::Pick { question, options, otherwise } => {
                [&**question, options, otherwise].into_iter().for_each(visit)
            }
            K::Contest(it) => [&it.who, &it.roll, &it.against].into_iter().for_each(visit),
            K::IsRoll(it) => it.index.as_deref().into_iter().for_each(visit),
            K::Spawn(it) => it
                .count
                .iter()
                .chain([&it.template])
                .chain(values(&it.lines))
                .chain(it.lasting.parts())
                .for_each(visit),
            K::Expect { condition: a, within: b } => {
                [&**a].into_iter().chain(b.as_deref()).for_each(visit)
            }
            K::Fail(why) | K::Refuse(why) => why.as_deref().into_iter().for_each(visit),
            K::Comprehension(it) => {
                [&it.over].into_iter().chain(&it.filter).chain([&it.item]).for_each(visit)
            }
            K::Read(slot) | K::Base(slot) | K::Maximum(slot) | K::OfTemplate { slot, .. } => {
                slot.parts().for_each(visit)
            }
            K::Dice(term) | K::Faces(term) | K::KeptDice(term) => drop(term.map(visit)),
            K::Call { receiver, arguments, .. } => {
                receiver.as_deref().into_iter().chain(values(arguments)).for_each(visit);
            }
            K::Scenario(_, arguments) | K::Record(_, arguments) => {
                values(arguments).for_each(visit)
            }
            K::Fire { arguments, on, .. } => values(arguments).chain(on.as_deref()).for_each(visit),
            K::If { condition, then, otherwise } => {
                [&**condition, then].into_iter().chain(otherwise.as_deref()).for_each(visit);
            }
            K::Match(subject, arms) => {
                visit(subject);
                for arm in arms {
                    arm.patterns
                        .iter()
                        .flat_map(Pattern::parts)
                        .chain([&arm.value])
                        .for_each(&mut *visit);
                }
            }
            K::Assign(place, _, value) => {
                if let Place::Slot(slot) = &**place {
                    slot.parts().for_each(&mut *visit);
                }
                visit(value);
            }
            K::Apply(it) => {
                [&it.condition]
                    .into_iter()
                    .chain(values(&it.arguments))
                    .chain([&it.to])
                    .chain(it.lasting.parts())
                    .for_each(visit);
            }
            K::Command(it) => {
                [&it.who, &it.power]
                    .into_iter()
                    .chain(values(&it.arguments))
                    .chain(&it.targets)
                    .chain(it.when.iter().flat_map(|(_, captured)| captured))
                    .for_each(visit);
            }
        }
    }

    /// The condition that it names, if it does not work one out.
    pub(crate) fn as_condition(&self) -> Option<ConditionId> {
        if let ExprKind::Condition(id) = self.kind { Some(id) } else { None }
    }

    /// Calls `visit` on this expression and on everything inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// Whether this expression, or anything inside it, passes the test.
    pub(crate) fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }
}

fn values<K>(arguments: &[(K, Expr)]) -> impl Iterator<Item = &Expr> {
    arguments.iter().map(|(_, value)| value)
}

impl Access {
    fn parts(&self) -> impl Iterator<Item = &Expr> {
        [&self.of].into_iter().chain(&self.index)
    }
}

impl Arm {
    /// Its patterns, given the words for each value in them: "up to 4", "5 to 10".
    pub(crate) fn label(&self, words: impl Fn(&Expr) -> String) -> String {
        let each = self.patterns.iter().map(|pattern| match pattern {
            Pattern::Range(Some(from), None) => format!("{} or more", words(from)),
            Pattern::Range(None, Some(to)) => format!("up to {}", words(to)),
            _ => pattern.parts().map(&words).collect::<Vec<_>>().join(" to "),
        });
        if self.patterns.is_empty() {
            "otherwise".into()
        } else {
            crate::diagnostic::listed(each, "or")
        }
    }
}

impl Pattern {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self {
            Pattern::Value(value) => (Some(value), None),
            Pattern::Range(from, to) => (from.as_ref(), to.as_ref()),
        };
        first.into_iter().chain(second)
    }
}

impl Lasting {
    fn parts(&self) -> impl Iterator<Item = &Expr> {
        let limits = self.limits.iter().flat_map(|limit| {
            let (index, rest) = match limit {
                Limit::For(span) => (None, std::slice::from_ref(span)),
                Limit::WhileMaintained => (None, &[][..]),
                Limit::While(_, captured) => (None, &captured[..]),
                Limit::Until(_, roll, of) => {
                    (roll.as_ref().and_then(|it| it.index.as_deref()), of.as_slice())
                }
                Limit::UntilNextTurnEnd(of) => (None, of.as_slice()),
            };
            index.into_iter().chain(rest)
        });
        self.by.iter().chain(limits)
    }
}
