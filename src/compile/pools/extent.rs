//! Which of a block's statements make a region.

use super::survey::{self, Locals, is_list};
use crate::check::typed::{Expr, ExprKind, Id, LocalId, Type};
use crate::compile::builder::Builder;

impl Builder<'_> {
    /// The list that the first statement declares, if dice go into it.
    pub(super) fn seed(&self, statements: &[Expr]) -> Option<LocalId> {
        let (Expr { kind: ExprKind::Let(id, value), .. }, rest) = statements.split_first()? else {
            return None;
        };
        let local = &self.scope.locals[id.index()];
        let deals = |it: &Expr| survey::mentioned([it]).contains(id) && self.may_roll(it);
        let is_item = |it: &Expr| matches!(it.kind, ExprKind::Local(item) if item == *id);
        let lists = |it: &Expr| matches!(&it.kind, ExprKind::List(all) if all.iter().any(is_item));
        let is_seed = match is_list(&local.ty) {
            true => self.may_roll(value) || (local.mutable && rest.iter().any(deals)),
            false => matches!(value.kind, ExprKind::Dice(_)) && rest.iter().any(|it| it.any(lists)),
        };
        is_seed.then_some(*id)
    }

    /// Whether it holds a `while` that rolls.
    pub(super) fn rolls_endlessly(&self, code: &Expr) -> bool {
        code.any(|it| matches!(it.kind, ExprKind::While { .. }) && self.may_roll(it))
    }

    /// How many statements the region takes. It leaves to the interpreter what that does better:
    /// loops of unknown length, and adding to a `var` from outside, which may be a counter.
    pub(super) fn extent(&self, statements: &[Expr]) -> usize {
        let is_loop = |it: &Expr| {
            matches!(
                it.kind,
                ExprKind::For { .. } | ExprKind::Repeat { .. } | ExprKind::While { .. }
            )
        };
        let (mut inner, mut own, mut lists) = (Locals::new(), Locals::new(), Locals::new());
        for (at, statement) in statements.iter().enumerate() {
            let (bound, assigned) = (survey::bound([statement]), survey::assigned([statement]));
            own.extend(&bound);
            inner.extend(bound.union(&assigned));
            let reads_list = |code: &[Expr]| !survey::mentioned(code).is_disjoint(&lists);
            let works_through_list = || statement.any(is_loop) && reads_list(&statements[at..=at]);
            let is_a_list = |id: &LocalId| is_list(&self.scope.locals[id.index()].ty);
            let declared = if let ExprKind::Let(id, _) = statement.kind { Some(id) } else { None };
            let is_worth_rolling = || {
                let is_rolled_loop = |it: &Expr| is_loop(it) && self.may_roll(it);
                !self.rolls_endlessly(statement)
                    && (!statement.any(is_rolled_loop) || works_through_list())
                    && (lists.is_empty()
                        || declared.iter().any(is_a_list)
                        || reads_list(&statements[at..]))
            };
            let mut survey = self.survey(&inner, false);
            let fits = (at + 1 < statements.len()
                || works_through_list() && statement.ty == Type::Nothing)
                && (assigned.difference(&own).all(is_a_list) || works_through_list())
                && survey.admits(statement, true)
                // A lookup may decline the whole region, which only a list is worth.
                && (!survey.looks_up
                    || declared.iter().chain(&assigned).any(is_a_list)
                    || reads_list(&statements[at..=at]))
                && (!self.may_roll(statement) || is_worth_rolling());
            if !fits {
                return at;
            }
            lists.extend(declared.into_iter().chain(assigned).filter(is_a_list));
        }
        statements.len()
    }
}
