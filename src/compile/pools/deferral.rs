//! Code for lists whose dice exact odds have deferred: see `vm::pools::ledger`.
//!
//! A rolled list that is handed on, to a `let` clause, an event or a stat, gets a *lazy* region, whose
//! answer may be deferred. What reads a list that was handed on gets another, a *probe*. Each stands
//! behind a jump that other drivers take. Where none is compiled, the machine finds that it needs the
//! list itself, so these rules decide only how fast the answer comes.

use rustc_hash::FxHashSet;

use super::survey::{self, is_held, is_list};
use crate::check::typed::{
    Arithmetic, Assign, Body, Builtin, Expr, ExprKind, Place, Program, Type,
};
use crate::compile::builder::Builder;
use crate::compile::{Arg, Op};

impl<'a> Builder<'a> {
    pub(super) fn defers(&self) -> bool {
        !self.logged && !self.decides
    }

    /// Whether dice or cards can make a list of this type.
    pub(super) fn is_pool(&self, ty: &Type) -> bool {
        match ty {
            Type::List(item) if let Type::Enum(_) | Type::Record(_) | Type::Text = **item => {
                self.image.dealt.get_or_init(|| dealt(self.program)).contains(ty)
            }
            Type::List(item) => **item == Type::Int,
            _ => false,
        }
    }

    /// A value that is kept for other code to read.
    pub(in crate::compile) fn handed_on(&mut self, expr: &'a Expr) -> Arg {
        let is_lazy = self.defers()
            && !self.in_region
            && is_list(&expr.ty)
            && self.may_roll(expr)
            && self.is_pool(&expr.ty)
            && !self.reads_rolled_list(expr)
            && !self.reads_held_list(expr);
        let lazy = is_lazy.then(|| self.by_itself(expr, Some(Op::UnlessDefers), Self::expr));
        lazy.flatten().unwrap_or_else(|| self.expr(expr))
    }

    pub(super) fn probed(&mut self, expr: &'a Expr) -> Option<Arg> {
        let is_probe = self.defers() && self.reads_held_list(expr) && !self.reads_rolled_list(expr);
        is_probe.then(|| self.by_itself(expr, Some(Op::UnlessDeferred), Self::unpooled))?
    }

    fn reads_held_list(&self, expr: &Expr) -> bool {
        use ExprKind as K;
        let holds = |part: &Expr| {
            part.any(|it| is_held(it) && self.is_pool(&it.ty)) && {
                let own = survey::bound([expr]);
                let is_own = |it: &Expr| matches!(it.kind, K::Local(id) if own.contains(&id));
                part.any(|it| is_held(it) && !is_own(it) && self.is_pool(&it.ty))
            }
        };
        match &expr.kind {
            K::Comprehension(_) => holds(expr),
            // A test tells less than the figure, and so leaves fewer situations.
            K::Compare(_, figure, bound) if let K::Int(_) = bound.kind => {
                self.reads_held_list(figure)
            }
            K::For { over, .. } if holds(over) => true,
            K::For { .. } | K::While { .. } | K::Repeat { .. } => {
                holds(expr) && !self.may_roll(expr)
            }
            K::Builtin(..)
            | K::Call { .. }
            | K::Index(..)
            | K::In(..)
            | K::Compare(..)
            | K::Arithmetic(..) => {
                let mut found = false;
                expr.children(&mut |child| found = found || (is_list(&child.ty) && holds(child)));
                found
            }
            _ => false,
        }
    }

    /// `place + value`, or `-`, if an assignment changes a list that may be deferred, and can as well be
    /// written with `=`.
    pub(in crate::compile) fn spelled_out(
        &self,
        place: &Place,
        operator: Assign,
        value: &Expr,
    ) -> Option<&'a Expr> {
        let operator = match operator {
            _ if !self.defers() || !self.is_pool(&value.ty) || self.may_change(value) => {
                return None;
            }
            Assign::Set => return None,
            Assign::Add => Arithmetic::Add,
            Assign::Subtract => Arithmetic::Subtract,
        };
        let old = match place {
            Place::Local(id) => ExprKind::Local(*id),
            Place::Context(context) => ExprKind::Context(*context),
            Place::Slot(slot) if self.image.layout.storage(slot.attribute).lendable => return None,
            Place::Slot(slot) => ExprKind::Base(Box::new(slot.clone())),
        };
        let expr = |kind| Expr { kind, ty: value.ty.clone(), span: self.span };
        let old = Some(expr(old)).filter(|old| !self.may_roll(old) && !self.may_change(old))?;
        let new = expr(ExprKind::Arithmetic(operator, old.into(), value.clone().into()));
        Some(&self.image.rewritten.push_get(vec![new])[0])
    }
}

/// The types of the lists that a program draws from.
fn dealt(program: &Program) -> Vec<Type> {
    let (mut seen, mut types) = (FxHashSet::default(), Vec::new());
    let clauses = program.powers.iter().flat_map(|(_, power)| &power.clauses);
    let clauses = clauses.filter(|it| seen.insert(std::sync::Arc::as_ptr(it)));
    let bodies = (clauses.flat_map(|it| it.kind.bodies()))
        .chain(program.functions.iter().map(|(_, it)| &it.body))
        .chain(program.scenarios.iter().map(|(_, it)| &it.body))
        .chain(program.reactions());
    for Body { expr, .. } in bodies {
        expr.walk(&mut |it| {
            if let ExprKind::Builtin(Builtin::Draw, arguments) = &it.kind {
                types.push(arguments[0].ty.clone());
            }
        });
    }
    types
}
