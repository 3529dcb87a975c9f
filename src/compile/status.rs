//! What conditions, passives and maintained uses do while they are in force.

use super::builder::{Builder, registers};
use super::expr::NOTHING;
use super::{Arg, Code, Image, Op, Register, Role};
use crate::check::typed::{
    Body, Condition, Context, EnumId, EventId, Expr, ExprKind, Guard, Handler, LocalId,
    Modification, Modifier, Parts, Place, PowerId, Rule, StatusOrigin,
};
use crate::check::{Follow, Footprint};

/// The registers that a condition's or a passive's code starts with, after `self`.
pub(crate) struct StatusFrame;

impl StatusFrame {
    pub(crate) const SOURCE: Register = 1;
    pub(super) const APPLICATION: Register = 2;
    pub(crate) const THIS: Register = 3;
    /// The arguments follow, and then an `end` block's `reason`.
    const ARGUMENTS: Register = 4;
}

pub(crate) struct StatusCode {
    pub when: Option<Code>,
    pub modifiers: Vec<ModifierCode>,
    pub grants: Vec<PowerId>,
    /// The figure after `highest`.
    pub rank: Option<Code>,
    /// For each `prevents`, its `if` and its reason.
    pub prevents: Vec<[Option<Code>; 2]>,
    pub parts: PartsCode,
}

#[derive(Default)]
pub(crate) struct PartsCode {
    pub handlers: Vec<HandlerCode>,
    /// Each `every`: its span, and what it does.
    pub every: Vec<(Code, Code)>,
    pub end: Option<Code>,
}

pub(crate) struct HandlerCode {
    pub event: EventId,
    pub any: bool,
    /// The `when`, and then the body.
    pub code: Code,
}

pub(crate) struct ModifierCode {
    pub operator: Modification,
    pub label: Option<(EnumId, u32)>,
    pub index: Option<Code>,
    pub when: Option<Code>,
    pub amount: Code,
    pub rolls: bool,
}

/// Code whose result is needed again and again as time passes, with what that result depends on.
pub(crate) struct Watched {
    pub code: Code,
    pub footprint: Footprint,
}

impl Watched {
    pub(super) fn of_guard(image: &Image, guard: &Guard) -> Self {
        let mut builder = Builder::new(image, 1 + guard.parameters);
        if let Some(live) = &guard.live {
            for &(LocalId(local), context) in &live.values {
                let args = [1 + local, 1 + live.this.0].map(Arg::Register);
                builder.instruction(Op::Reread(context), args, 1 + local, None);
            }
        }
        let value = builder.body(&guard.body, &registers(1, guard.parameters));
        Self {
            code: builder.finish(
                value,
                Role::Formula { name: format!("while {}", guard.text).into(), hidden: false },
            ),
            footprint: Footprint::of_guard(&image.program, guard),
        }
    }

    pub(super) fn new<'a>(
        image: &'a Image,
        code: Code,
        bodies: impl IntoIterator<Item = &'a Body>,
    ) -> Self {
        Self { code, footprint: Footprint::of(&image.program, bodies, Follow::Reads) }
    }
}

impl StatusCode {
    pub(super) fn new(image: &Image, origin: StatusOrigin) -> Self {
        let program = &*image.program;
        let (when, parts) = origin.parts(program);
        let (parameters, this, role) = match origin {
            StatusOrigin::Condition(id) => {
                let Condition { heading, parameters, .. } = &program.conditions[id];
                (parameters.len(), None, Role::Handler(heading.name.clone()))
            }
            StatusOrigin::Passive(power, _) => {
                (0, Some((power, StatusFrame::THIS)), Role::Power(power))
            }
        };
        let assigns = |expr: &Expr| matches!(&expr.kind, ExprKind::Assign(place, ..) if matches!(**place, Place::Context(Context::Argument(_))));
        let arguments_change = parameters > 0 && parts.bodies().any(|it| it.expr.any(assigns));
        let start = || {
            let mut builder = Builder::new(image, StatusFrame::ARGUMENTS as usize + parameters);
            builder.arguments = registers(StatusFrame::ARGUMENTS, parameters);
            (builder.this, builder.arguments_change) = (this, arguments_change);
            builder
        };
        let formula = |body| start().formula(body, role.clone());
        let modifier = |it: &'_ Modifier| {
            let mut builder = start();
            builder.reach(it.span);
            // The checker lets no other modifier roll.
            let rolls = program.is_roll(it.attribute) && builder.may_roll(&it.amount.expr);
            let amount = builder.within(&it.amount, &[], |builder| match it.operator {
                Modification::Set if builder.program.is_roll(it.attribute) => {
                    builder.terms(&it.amount.expr)
                }
                _ => builder.expr(&it.amount.expr),
            });
            ModifierCode {
                operator: it.operator,
                label: it.label,
                index: it.index.as_ref().map(|body| start().formula(body, role.clone())),
                when: it.when.as_ref().map(|body| start().formula(body, role.clone())),
                amount: builder.finish(amount, role.clone()),
                rolls,
            }
        };
        Self {
            when: when.map(formula),
            modifiers: parts.modifiers.iter().map(modifier).collect(),
            grants: parts.grants.clone(),
            rank: match origin {
                StatusOrigin::Condition(id) => {
                    program.conditions[id].highest.as_ref().map(|body| {
                        let mut builder = start();
                        builder.arguments_change = false;
                        builder.formula(body, role.clone())
                    })
                }
                StatusOrigin::Passive(..) => None,
            },
            prevents: parts
                .prevents
                .iter()
                .map(|it| [&it.when, &it.why].map(|it| it.as_ref().map(formula)))
                .collect(),
            parts: PartsCode::new(&[parts], start, &role),
        }
    }
}

impl PartsCode {
    pub(super) fn new<'a>(all: &[&'a Parts], start: impl Fn() -> Builder<'a>, role: &Role) -> Self {
        let blocks = |mut builder: Builder<'a>, bodies: &[&'a Body]| {
            for body in bodies {
                builder.reach(body.expr.span);
                builder.temporary(|builder| _ = builder.body(body, &[]));
            }
            builder.finish_block(role.clone())
        };
        let handlers = all.iter().flat_map(|parts| &parts.handlers);
        let every = all.iter().flat_map(|parts| &parts.every);
        let ends: Vec<_> = all.iter().flat_map(|parts| &parts.end).collect();
        Self {
            handlers: handlers
                .map(|handler| HandlerCode::new(start(), handler, role.clone()))
                .collect(),
            every: every
                .map(|it| (start().formula(&it.span, role.clone()), blocks(start(), &[&it.body])))
                .collect(),
            end: (!ends.is_empty()).then(|| {
                let mut builder = start();
                builder.reason = builder.register();
                blocks(builder, &ends)
            }),
        }
    }

    pub(super) fn codes(&self) -> impl Iterator<Item = &Code> {
        let every = self.every.iter().flat_map(|(span, body)| [span, body]);
        self.handlers.iter().map(|handler| &handler.code).chain(every).chain(&self.end)
    }
}

impl HandlerCode {
    pub(super) fn of_rule(image: &Image, rule: &Rule) -> Self {
        let name = match &*rule.heading.name {
            "" => {
                format!("on {}", image.program.events[rule.handler.cue.event].heading.name).into()
            }
            _ => rule.heading.name.clone(),
        };
        Self::new(Builder::new(image, 1), &rule.handler, Role::Handler(name))
    }

    fn new<'a>(mut builder: Builder<'a>, handler: &'a Handler, role: Role) -> Self {
        let done = builder.mark();
        builder.unless(handler.cue.when.as_ref(), done);
        builder.reach(handler.body.expr.span);
        builder.body(&handler.body, &[]);
        builder.place(done);
        Self { event: handler.cue.event, any: handler.cue.any, code: builder.finish_block(role) }
    }
}

impl<'a> Builder<'a> {
    /// Finishes with one body's value.
    pub(super) fn formula(mut self, body: &'a Body, role: Role) -> Code {
        let value = self.body(body, &[]);
        self.finish(value, role)
    }

    /// A block may drop its own use, and then apply something `while maintained`.
    fn finish_block(mut self, role: Role) -> Code {
        self.release();
        self.finish(NOTHING, role)
    }
}
