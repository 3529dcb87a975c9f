//! Regions: stretches of code that roll lists, whose odds can be found without listing every roll.
//!
//! A region is some statements that only roll and compute, and the *questions* that later code asks
//! of what they leave. `Op::Pools` stands before it, and exact odds answer that with the joint odds
//! of the questions (see `vm::pools`). The code then skips the statements, and takes each question's
//! value from the answers. Any driver may decline, and the code runs as it was written.
//!
//! `survey` says what a region can hold, `extent` where one starts and ends, and `questions` what is
//! asked of it. `deferral` makes the regions for lists that are read where no question can be seen, and
//! `multisets` finds the lists whose order is not read at all.

mod deferral;
mod extent;
mod multisets;
mod questions;
mod survey;

use std::sync::Arc;

use super::builder::Builder;
use super::{Arg, Cell, Op};
use crate::check::Footprint;
use crate::check::typed::{Builtin, Expr, ExprKind, Id, LocalId, Type};
use survey::{Locals, is_list};

#[derive(Debug)]
pub(crate) struct Region {
    pub statements: Vec<Expr>,
    pub questions: Vec<Question>,
    /// The instruction's first arguments.
    pub locals: Vec<LocalId>,
    /// The rest: the `address` of each part that is worked out beforehand, as all that reads play is.
    pub readings: Vec<usize>,
    pub rolls: bool,
    /// Whether it is worth solving only to take or to give a deferred list.
    pub is_lazy: bool,
}

/// What is wanted of a region's code.
enum Asked {
    /// It is one expression.
    Value,
    After(Vec<Question>),
}

#[derive(Debug)]
pub(crate) struct Question {
    /// How some conditions must come out for it to be asked.
    pub when: Vec<(Expr, bool)>,
    pub value: Expr,
}

/// Names one expression, for as long as it is not moved.
pub(crate) fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

impl<'a> Builder<'a> {
    fn solves_pools(&self) -> bool {
        !self.logged && !self.unfused
    }

    /// An expression that reads a list as soon as it is rolled is a region by itself.
    pub(super) fn pooled(&mut self, expr: &'a Expr) -> Option<Arg> {
        if let Some(&(_, value)) = self.readings.iter().find(|(it, _)| *it == address(expr)) {
            return Some(value);
        }
        if !self.solves_pools() || !self.reads_rolled_list(expr) {
            return self.probed(expr);
        }
        self.by_itself(expr, None, Self::unpooled)
    }

    /// Makes a region of an expression, or of a loop that assigns outer `var`s, if one can hold it.
    /// `otherwise` compiles it as it is written. With a `gate` to jump over it, the region is lazy.
    fn by_itself(
        &mut self,
        expr: &'a Expr,
        gate: Option<Op>,
        otherwise: fn(&mut Self, &'a Expr) -> Arg,
    ) -> Option<Arg> {
        let (bound, assigned) = (survey::bound([expr]), survey::assigned([expr]));
        let (changed, is_lazy) = (&assigned - &bound, gate.is_some());
        let asked = match (expr.ty == Type::Nothing, changed.is_empty()) {
            (false, true) => Asked::Value,
            (true, false) => Asked::After(changed.iter().map(|&id| self.whole(id)).collect()),
            _ => return None,
        };
        if !self.survey(&(&bound | &assigned), is_lazy).admits(expr, true) {
            return None;
        }
        let (result, plain, solved, done) =
            (self.register(), self.mark(), self.mark(), self.mark());
        gate.into_iter().for_each(|gate| self.branch(gate, [], plain));
        let outer = self.readings.len();
        let (answers, gains) = self.region(std::slice::from_ref(expr), asked, is_lazy);
        self.branch(Op::IfGiven, [answers], solved);
        self.place(plain);
        let value = if is_lazy {
            self.readings.truncate(outer);
            otherwise(self, expr)
        } else {
            self.declined(|this| otherwise(this, expr))
        };
        self.readings.truncate(outer);
        self.assign(result, value);
        self.jump(done);
        self.place(solved);
        for (at, id) in changed.iter().enumerate() {
            self.take_answer(answers, at, *id, gains.contains(id));
        }
        self.instruction(Op::Item, [answers, Arg::Int(1)], result, None);
        self.place(done);
        Some(Arg::Register(result))
    }

    fn unpooled(&mut self, expr: &'a Expr) -> Arg {
        self.fused(expr).unwrap_or_else(|| self.plain(expr))
    }

    /// Compiles a region's own code.
    fn declined<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_region, true);
        let result = compile(self);
        self.in_region = outer;
        result
    }

    fn reads_rolled_list(&self, expr: &Expr) -> bool {
        use ExprKind as K;
        let is_rolled = |list: &Expr| is_list(&list.ty) && self.may_roll(list);
        let is_plain = |list: &Expr| matches!(list.kind, K::Faces(_));
        match &expr.kind {
            K::Builtin(builtin, arguments) => match (builtin, &arguments[..]) {
                // `dice_fusion` does these as well, and at any size.
                (Builtin::Sum | Builtin::Min | Builtin::Max, [list]) if is_plain(list) => false,
                (Builtin::Sum | Builtin::Count, [Expr { kind: K::Comprehension(it), .. }])
                    if !self.may_roll(&it.over) =>
                {
                    false
                }
                (
                    Builtin::Sum | Builtin::Count | Builtin::Any | Builtin::All,
                    [Expr { kind: K::Comprehension(it), .. }],
                ) if is_plain(&it.over) && !self.rolls_for_each(it) => false,
                _ => arguments.iter().any(is_rolled),
            },
            K::Call { arguments, .. } => arguments.iter().any(|(_, it)| is_rolled(it)),
            K::Index(list, _) | K::In(_, list) => is_rolled(list),
            K::For { over, .. } => is_rolled(over) && !self.rolls_endlessly(expr),
            K::Compare(_, left, right) | K::Arithmetic(_, left, right) => {
                is_rolled(left) || is_rolled(right)
            }
            _ => false,
        }
    }

    /// Compiles all of a block's statements but the last, and gives that as it now stands.
    pub(super) fn steps_to_last(&mut self, mut statements: &'a [Expr]) -> Option<&'a Expr> {
        loop {
            let (first, rest) = statements.split_first()?;
            if rest.is_empty() {
                return Some(first);
            }
            statements = self
                .solves_pools()
                .then(|| self.pooled_steps(statements))
                .flatten()
                .unwrap_or_else(|| {
                    self.step(first);
                    rest
                });
        }
    }

    /// Compiles the region that some statements start with, if they do, and gives those after it.
    fn pooled_steps(&mut self, statements: &'a [Expr]) -> Option<&'a [Expr]> {
        let seed = self.seed(statements)?;
        let (inside, after) = statements.split_at(self.extent(statements));
        let declared = inside
            .iter()
            .filter_map(|it| if let ExprKind::Let(id, _) = it.kind { Some(id) } else { None });
        let declared: Locals = declared.collect();
        let changed = &survey::assigned(inside) - &survey::bound(inside);
        let (name, mut after) = (LocalId::new(self.scope.places.len()), after.to_vec());
        let totals = self.totals(inside);
        let (mut questions, needed) =
            self.questions(&declared, (&changed, &totals), name, &mut after);
        if inside.is_empty() || needed.contains(&seed) {
            return None;
        }
        let kept: Vec<_> = needed.union(&changed).copied().collect();
        let (first, lasting) = (questions.len(), self.lasting(&questions, &after));
        questions.extend(kept.iter().map(|&id| self.whole(id)));

        let (solved, done) = (self.mark(), self.mark());
        let outer = self.readings.len();
        let (answers, gains) = self.region(inside, Asked::After(questions), false);
        self.scope.places.push(answers);
        lasting.iter().for_each(|(at, value)| self.name_answer(answers, *at, value));
        self.branch(Op::IfGiven, [answers], solved);
        self.declined(|this| inside.iter().for_each(|statement| this.step(statement)));
        self.readings.truncate(outer);
        // The questions find an empty list where there are no answers.
        if let Arg::Register(answers) = answers {
            self.instruction(Op::List, [], answers, None);
        }
        self.jump(done);
        self.place(solved);
        // Even what is not needed is written, or it would seem to be live before the region.
        for id in declared.union(&changed) {
            let Arg::Register(out) = self.scope.places[id.index()] else { continue };
            match kept.iter().position(|it| it == id) {
                Some(at) => self.take_answer(answers, first + at, *id, gains.contains(id)),
                None => {
                    self.assign(out, Arg::Int(0));
                    self.displace_name(out, answers);
                }
            }
        }
        self.place(done);
        if after.is_empty() {
            after.push(Expr {
                kind: ExprKind::Block(Vec::new()),
                ty: Type::Nothing,
                span: self.span,
            });
        }
        Some(self.image.rewritten.push_get(after))
    }

    /// The question of what a local holds.
    fn whole(&self, id: LocalId) -> Question {
        let local = &self.scope.locals[id.index()];
        let expr = |kind| Expr { kind, ty: local.ty.clone(), span: local.heading.span };
        let mut value = expr(ExprKind::Local(id));
        if self.is_multiset(id) {
            value = expr(ExprKind::Builtin(Builtin::Sorted, vec![value]));
        }
        Question { when: Vec::new(), value }
    }

    /// Gives a local the answer at a place, or adds that to it.
    fn take_answer(&mut self, answers: Arg, at: usize, id: LocalId, is_gain: bool) {
        let place @ Arg::Register(out) = self.scope.places[id.index()] else { return };
        let args = [answers, Arg::Int(at as i32 + 1)];
        if !is_gain {
            return self.instruction(Op::Item, args, out, None);
        }
        let (gain, cell) = (self.value(Op::Item, args), Cell::Variable { whole: true });
        self.instruction(Op::Add { cell, subtract: false }, [gain, place], out, None);
    }

    /// The outer `var`s for which a region need only tell what it adds.
    fn totals(&self, code: &[Expr]) -> Locals {
        let mut totals = survey::totals(code);
        totals.retain(|&id| self.variable(id) == Some(Cell::Variable { whole: true }));
        totals
    }

    /// For best play, the questions whose answers stay true through the code `after`, with their places.
    fn lasting(&self, questions: &[Question], after: &[Expr]) -> Vec<(usize, Expr)> {
        let is_lasting = |value: &Expr| {
            let (read, footprint) =
                (survey::mentioned([value]), Footprint::of_expr(self.program, value));
            read.is_disjoint(&survey::assigned(after))
                && footprint.attributes.is_empty()
                && !(footprint.statuses || footprint.now)
        };
        let values = questions.iter().map(|it| &it.value).enumerate();
        let lasting = values.filter(|(_, value)| self.decides && is_lasting(value));
        lasting.map(|(at, value)| (at, value.clone())).collect()
    }

    /// Emits `Op::Pools` for some code, after working out what it reads. Gives the answers, and the
    /// totals that the region starts at 0, so that one set of odds serves whatever they hold.
    fn region(&mut self, code: &'a [Expr], asked: Asked, is_lazy: bool) -> (Arg, Locals) {
        let (statements, questions) = match asked {
            Asked::Value => {
                (Vec::new(), vec![Question { when: Vec::new(), value: code[0].clone() }])
            }
            Asked::After(questions) => (code.to_vec(), questions),
        };
        let asked =
            questions.iter().flat_map(|it| it.when.iter().map(|it| &it.0).chain([&it.value]));
        let parts: Vec<_> = statements.iter().chain(asked).collect();
        let (bound, assigned) = (survey::bound(parts.iter().copied()), survey::assigned(code));
        let totals = self.totals(code);
        let inner = &(&bound | &assigned) - &totals;
        let (mut own, mut original) = (self.survey(&inner, is_lazy), self.survey(&inner, is_lazy));
        (0..).zip(&parts).for_each(|(at, part)| _ = own.admits(part, at < code.len()));
        code.iter().for_each(|part| _ = original.admits(part, true));

        let locals: Vec<_> = own.outer.union(&(&assigned - &bound)).copied().collect();
        let gains = &totals - &original.outer;
        let start = |id: &LocalId| if gains.contains(id) { Arg::Int(0) } else { self.local(*id) };
        let mut args: Vec<_> = locals.iter().map(start).collect();
        // The code takes these as they are, so that what went into them is no longer live.
        for &reading in &original.readings {
            let value = self.expr(reading);
            args.push(value);
            self.readings.push((address(reading), value));
        }
        let later = own.readings[original.readings.len()..].iter().map(|&it| it.clone()).collect();
        args.extend(self.exprs(self.image.rewritten.push_get(later)));
        let readings = own.readings.iter().map(|it| address(it)).collect();
        let rolls = parts.iter().any(|it| self.may_roll(it));
        let region = Region { statements, questions, locals, readings, rolls, is_lazy };
        (self.value(Op::Pools(Arc::new(region)), args), gains)
    }
}
