//! A power's code, and the registers that all of it shares.

use super::builder::{Builder, registers};
use super::expr::NOTHING;
use super::flow::Lower;
use super::{
    Arg, Code, Image, Mode, NONE, Op, PartsCode, Register, Role, SELF, StatusFrame, Watched,
};
use crate::check::typed::{
    Arithmetic, AttributeId, Body, ClauseKind, Context, Cost, EventId, FieldId, Figure, Maintain,
    Member, Period, Power, PowerId, Stage, Targeting, Type, UseVarId,
};
use crate::check::{Follow, Footprint};
use crate::source::Span;

/// The registers that a use, and all that it maintains, start with.
pub(crate) struct PowerFrame {
    pub power: PowerId,
    /// Its inputs and then its `let`s, from `VARIABLES` on.
    pub variables: Vec<UseVarId>,
    /// Whether it can have only one target, in which case `TARGETS` holds it and not a list.
    pub single: bool,
    pub maintained: bool,
    pub(super) footprint: Footprint,
}

impl PowerFrame {
    pub(crate) const THIS: Register = 1;
    pub(crate) const TARGETS: Register = 2;
    pub(crate) const TARGET: Register = 3;
    pub(crate) const SAVED: Register = 4;
    /// The total, the difficulty and the natural roll.
    pub(crate) const CHECK: Register = 5;
    pub(crate) const SAVE: Register = 8;
    pub(crate) const VARIABLES: Register = 11;

    fn new(image: &Image, id: PowerId) -> Self {
        let power = &image.program.powers[id];
        let mut frame = Self {
            power: id,
            variables: power.inputs.clone(),
            single: false,
            maintained: false,
            footprint: Footprint::of(&image.program, power.bodies(), Follow::Reads),
        };
        for clause in &power.clauses {
            match &clause.kind {
                ClauseKind::Let(variable, _) => frame.variables.push(*variable),
                ClauseKind::Target(Targeting::One { .. }) => frame.single = true,
                ClauseKind::Target(Targeting::Fixed(body)) => {
                    frame.single = !matches!(body.expr.ty, Type::List(_))
                }
                ClauseKind::Maintain(_) => frame.maintained = true,
                _ => {}
            }
        }
        frame
    }

    pub(crate) fn len(&self) -> usize {
        Self::VARIABLES as usize + self.variables.len()
    }

    pub(crate) fn register(&self, variable: UseVarId) -> Option<Register> {
        self.variables.iter().position(|&had| had == variable).map(|at| Self::VARIABLES + at as u32)
    }

    pub(super) fn builder<'a>(&'a self, image: &'a Image) -> Builder<'a> {
        let mut builder = Builder::new(image, self.len());
        (builder.power, builder.this) = (Some(self), Some((self.power, Self::THIS)));
        builder.name_use_variables(self);
        builder
    }
}

pub(crate) struct UseCode {
    pub frame: PowerFrame,
    /// Yields whether the use was made.
    pub code: Code,
    /// Whether a use must be told apart from other uses of the same power.
    pub needs_id: bool,
    /// Whether it can be refused after it has changed something.
    pub undoable: bool,
    pub fields: Vec<FieldCode>,
    pub maintain: MaintainCode,
}

/// A field, for reading from outside its power.
pub(crate) struct FieldCode {
    pub id: FieldId,
    pub code: Code,
    /// Whether `code` reads the registers of a use.
    pub needs_use: bool,
    /// What stands in for it when no use is under way: the same, with each input at its default.
    pub at_rest: Option<Code>,
}

#[derive(Default)]
pub(crate) struct MaintainCode {
    pub guards: Vec<Watched>,
    pub upkeep: Vec<Upkeep>,
    pub parts: PartsCode,
    pub reads_elapsed: bool,
}

pub(crate) struct Upkeep {
    pub due: Due,
    pub resource: AttributeId,
    /// Pays it, or ends the use.
    pub charge: Code,
    /// Yields `[amount, index]`.
    pub quote: Watched,
}

impl Upkeep {
    /// The one that it is due on, unless it is due by the clock.
    pub(crate) fn event(&self) -> Option<EventId> {
        if let Due::Event(event) = self.due { Some(event) } else { None }
    }
}

pub(crate) enum Due {
    Event(EventId),
    Span(Box<Code>),
}

/// Each piece is given `[self, this]`.
pub(crate) struct LearnCode {
    pub code: Code,
    /// Where each `requires` stands, and code that yields why it is not met, or 0.
    pub requirements: Vec<(Span, Code)>,
    /// One for each of the power's choices.
    pub defaults: Vec<Option<Code>>,
    pub training: u32,
    pub repeatable: bool,
}

impl UseCode {
    pub(super) fn new(image: &Image, id: PowerId) -> Self {
        let (power, frame) = (&image.program.powers[id], PowerFrame::new(image, id));
        let in_use = |register: &Register| *register > PowerFrame::THIS;
        let fields: Vec<_> = power
            .kinds()
            .filter_map(|clause| {
                let ClauseKind::Field(field, body) = clause else { return None };
                let code = frame.builder(image).formula(body, Role::Power(id));
                let needs_use = code.inputs().any(|register| in_use(&register));
                let at_rest =
                    needs_use.then(|| frame.builder(image).at_rest(power, body)).flatten();
                let at_rest = at_rest.filter(|code| !code.inputs().any(|it| in_use(&it)));
                Some(FieldCode { id: *field, code, needs_use, at_rest })
            })
            .collect();
        // Through `this`, other code reads its fields, and guards its `var`s.
        let shared = || {
            let variables = frame.footprint.watched.iter().filter_map(|&id| frame.register(id));
            fields.iter().flat_map(|it| it.code.inputs()).filter(in_use).chain(variables)
        };
        let maintain = MaintainCode::new(image, &frame);
        // Play keeps everything, since the rules may be edited to need it. Odds keep the least.
        let mut kept: Vec<Register> = match image.mode {
            Mode::Logged => (PowerFrame::TARGETS..frame.len() as u32).collect(),
            Mode::Quiet | Mode::Deciding => {
                maintain.codes().flat_map(Code::inputs).chain(shared()).collect()
            }
        };
        kept.push(PowerFrame::TARGETS);
        kept.retain(|register| in_use(register) && (*register as usize) < frame.len());
        kept.sort_unstable();
        kept.dedup();

        let mut builder = frame.builder(image);
        if has_contest(power, &frame)
            && [EventId::ROLLING, EventId::ROLLED].iter().any(|&it| image.layout.is_answered(it))
        {
            // `Op::Opponent` finds them there.
            builder.pinned = vec![PowerFrame::TARGETS, PowerFrame::TARGET];
        }
        builder.use_steps(power, kept);
        if frame.footprint.shares_this || builder.inlining == 0 {
            builder.pinned.extend(shared());
        }
        let code = builder.finish(Arg::Int(1), Role::Use(id));
        let modes = || power.modes.iter().map(|&mode| image.using(mode));
        let Footprint { ties, shares_this, .. } = frame.footprint;
        let needs_id = frame.maintained || ties || shares_this || modes().any(|it| it.needs_id);
        let undoable = is_undoable(image, power, &frame) || modes().any(|it| it.undoable);
        Self { undoable, frame, code, needs_id, fields, maintain }
    }
}

pub(super) fn maintains(power: &Power) -> impl Iterator<Item = &Maintain> + Clone {
    power.kinds().filter_map(|clause| match clause {
        ClauseKind::Maintain(maintain) => Some(maintain),
        _ => None,
    })
}

fn has_contest(power: &Power, frame: &PowerFrame) -> bool {
    frame.footprint.contests
        || power.clauses.iter().any(|it| matches!(it.stage, Stage::Check | Stage::Save))
}

fn is_undoable(image: &Image, power: &Power, frame: &PowerFrame) -> bool {
    use ClauseKind as K;
    let (program, layout) = (&*image.program, &*image.layout);
    let early = power.kinds().filter(|it| {
        matches!(it, K::Input { .. } | K::Target(_) | K::Let(..) | K::Needs(_) | K::Cost(_))
    });
    frame.footprint.refuses
        || ((frame.footprint.provokes || has_contest(power, frame))
            && layout.reactions_refuse(program))
        || Footprint::of(program, early.flat_map(ClauseKind::bodies), Follow::Reads).changes
}

impl MaintainCode {
    fn new(image: &Image, frame: &PowerFrame) -> Self {
        let role = Role::Power(frame.power);
        let all = maintains(&image.program.powers[frame.power]);
        let guard =
            |body| Watched::new(image, frame.builder(image).formula(body, role.clone()), [body]);
        let parts: Vec<_> = all.clone().map(|it| &it.parts).collect();
        Self {
            guards: all.clone().flat_map(|it| &it.guards).map(guard).collect(),
            upkeep: all
                .flat_map(|it| &it.upkeep)
                .map(|(cost, per)| Upkeep::new(image, frame, cost, per))
                .collect(),
            parts: PartsCode::new(&parts, || frame.builder(image), &role),
            reads_elapsed: frame.footprint.elapsed,
        }
    }

    /// The span of each `every`, and then of each upkeep per duration.
    pub(crate) fn spans(&self) -> impl Iterator<Item = &Code> {
        let upkeep = self.upkeep.iter().filter_map(|upkeep| match &upkeep.due {
            Due::Span(code) => Some(&**code),
            Due::Event(_) => None,
        });
        self.parts.every.iter().map(|(span, _)| span).chain(upkeep)
    }

    pub(super) fn codes(&self) -> impl Iterator<Item = &Code> {
        let charges = self.upkeep.iter().map(|upkeep| &upkeep.charge);
        self.guards
            .iter()
            .map(|guard| &guard.code)
            .chain(self.spans())
            .chain(charges)
            .chain(self.parts.codes())
    }
}

impl Upkeep {
    fn new(image: &Image, frame: &PowerFrame, cost: &Cost, per: &Period) -> Self {
        let role = Role::Power(frame.power);
        let mut charge = frame.builder(image);

        let (price, lapsed) = (charge.price(cost), charge.mark());
        charge.branch(Op::Afford(Box::new([cost.resource])), price, lapsed);
        charge.emit(Op::Pay(Box::new([cost.resource])), price);
        charge.place(lapsed);

        let mut quote = frame.builder(image);
        let price = quote.price(cost);
        let price = quote.value(Op::List, price);
        Self {
            due: match per {
                Period::Event(event) => Due::Event(*event),
                Period::Span(body) => {
                    Due::Span(frame.builder(image).formula(body, role.clone()).into())
                }
            },
            resource: cost.resource,
            charge: charge.finish(NOTHING, role.clone()),
            quote: Watched::new(image, quote.finish(price, role), cost.bodies()),
        }
    }
}

impl LearnCode {
    pub(super) fn new(image: &Image, id: PowerId) -> Self {
        let (program, role) = (&*image.program, Role::Power(id));
        let power = &program.powers[id];
        let start = || {
            let mut builder = Builder::new(image, 2);
            builder.this = Some((id, PowerFrame::THIS));
            builder
        };
        let requirement = |clause: &ClauseKind| {
            let ClauseKind::Requires(demand) = clause else { return None };
            let mut builder = start();
            builder.reach(demand.condition.expr.span);
            builder.demand(demand, |builder| {
                let why = builder.reason("requires", demand);
                builder.emit(Op::Return, [why]);
            });
            Some((demand.condition.expr.span, builder.finish(Arg::Int(0), role.clone())))
        };
        let default = |&choice| {
            program.choices[choice].default.as_ref().map(|it| start().formula(it, role.clone()))
        };
        let mut builder = start();

        builder.learning_steps(power);
        let training = power
            .kinds()
            .filter_map(|it| if let ClauseKind::Training(most) = it { Some(*most) } else { None });
        Self {
            code: builder.finish(Arg::Int(1), role.clone()),
            requirements: power.kinds().filter_map(requirement).collect(),
            defaults: power.choices.iter().map(default).collect(),
            training: training.last().unwrap_or(1),
            repeatable: power.kinds().any(|clause| matches!(clause, ClauseKind::Repeatable)),
        }
    }
}

impl<'a> Builder<'a> {
    /// What the place where the code stands gives it.
    pub(super) fn context(&mut self, context: Context) -> Arg {
        match (context, self.this, self.power) {
            (Context::SelfCreature, ..) => SELF,
            (Context::Now, ..) => self.value(Op::Now, []),
            (Context::Acting, ..) => self.value(Op::Acting, []),
            (Context::Outcome, ..) => self.value(Op::Outcome, []),
            (Context::Source, ..) => Arg::Register(StatusFrame::SOURCE),
            (Context::Argument(position), ..) if self.arguments_change => self.value(
                Op::OwnArgument(position),
                [self.arguments[position as usize], Arg::Register(StatusFrame::APPLICATION)],
            ),
            (Context::Argument(position), ..) => self.arguments[position as usize],
            (Context::Reason, ..) if self.reason != NONE => Arg::Register(self.reason),
            (Context::Event(event, field), ..) => self.value(Op::EventField(event, field), []),
            (Context::Answering(event), ..) => self.value(Op::Answering(event), []),
            (Context::This, Some((_, this)), _) => Arg::Register(this),
            (Context::Member(Member::Field(field)), Some(_), _) => self.field(field, Self::expr),
            (Context::Member(member), Some((_, this)), _) => {
                self.value(Op::Member(member), [Arg::Register(this)])
            }
            (_, _, Some(frame)) => self.use_context(context, frame),
            _ => self.value(Op::Broken, []),
        }
    }

    fn use_context(&mut self, context: Context, frame: &PowerFrame) -> Arg {
        match context {
            Context::Target => Arg::Register(self.copy(Arg::Register(PowerFrame::TARGET))),
            Context::Targets if frame.single => {
                self.value(Op::List, [Arg::Register(PowerFrame::TARGETS)])
            }
            Context::Targets => Arg::Register(PowerFrame::TARGETS),
            Context::Saved => Arg::Register(PowerFrame::SAVED),
            Context::Check(figure) => self.figure(PowerFrame::CHECK, figure),
            Context::Save(figure) => self.figure(PowerFrame::SAVE, figure),
            Context::Elapsed => self.value(Op::Elapsed, [Arg::Register(PowerFrame::THIS)]),
            Context::UseVar(id) => match frame.register(id) {
                Some(register) if self.program.use_vars[id].mutable => {
                    if frame.maintained {
                        self.instruction(Op::Recall, shared(register), register, None);
                    }
                    Arg::Register(self.copy(Arg::Register(register)))
                }
                Some(register) => Arg::Register(register),
                None => self.value(Op::Broken, []),
            },
            _ => self.value(Op::Broken, []),
        }
    }

    pub(super) fn set_context(&mut self, context: Context, value: Arg) {
        match (context, self.power) {
            (Context::Event(event, field), _) => {
                self.emit(Op::SetEventField(event, field), [value])
            }
            (Context::Argument(position), _)
                if let Arg::Register(out) = self.arguments[position as usize] =>
            {
                self.instruction(
                    Op::SetArgument(position),
                    [value, Arg::Register(StatusFrame::APPLICATION)],
                    out,
                    None,
                )
            }
            (Context::Target, Some(_)) => self.assign(PowerFrame::TARGET, value),
            (Context::UseVar(id), Some(frame)) if let Some(register) = frame.register(id) => {
                self.assign(register, value);
                if frame.maintained {
                    self.emit(Op::Keep, shared(register));
                }
            }
            _ => self.emit(Op::Broken, []),
        }
    }

    fn figure(&mut self, first: Register, figure: Figure) -> Arg {
        match figure {
            Figure::Total => Arg::Register(first),
            Figure::Difficulty => Arg::Register(first + 1),
            Figure::Natural => Arg::Register(first + 2),
            Figure::Margin => self.value(Op::Whole(Arithmetic::Subtract), registers(first, 2)),
        }
    }

    pub(super) fn field_formula(&self, field: FieldId) -> Option<(Register, &'a Body)> {
        let (power, this) = self.this?;
        Some((this, self.image.field_formula(power, field)?))
    }

    /// A field's formula is copied to where it is read, unless fields of fields make that too long.
    pub(super) fn field(&mut self, field: FieldId, lower: Lower<'a>) -> Arg {
        let Some((_, body)) = self.field_formula(field).filter(|_| self.may_inline()) else {
            let this = self.this.map(|(_, this)| Arg::Register(this));
            return self.value(Op::Member(Member::Field(field)), this);
        };
        let span = self.span;
        self.open_fields += 1;
        let value = self.within(body, &[], |builder| lower(builder, &body.expr));
        self.open_fields -= 1;
        self.span = span;
        value
    }
}

/// The arguments of `Recall` and `Keep`.
fn shared(register: Register) -> [Arg; 2] {
    [Arg::Register(register), Arg::Register(PowerFrame::THIS)]
}
