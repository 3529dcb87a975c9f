//! Branches, blocks and loops.

use super::builder::{Builder, Mark};
use super::expr::NOTHING;
use super::{Arg, Cell, Op, Register};
use crate::check::Footprint;
use crate::check::typed::{
    Arithmetic, Arm, Body, Comparison, Comprehension, Expr, ExprKind, Id, LocalId, Pattern, Place,
    Type, Verb,
};

/// How a branch's value is compiled.
pub(super) type Lower<'a> = fn(&mut Builder<'a>, &'a Expr) -> Arg;

impl Comprehension {
    /// Whether an expression is just the item in hand.
    pub(super) fn is_item(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(id) if id == self.local)
    }
}

impl<'a> Builder<'a> {
    /// Jumps to `target` if `condition` comes out as `when`, evaluating only what it needs.
    pub(super) fn jump_if(&mut self, condition: &'a Expr, when: bool, target: Mark) {
        match (&condition.kind, when) {
            (ExprKind::Not(inner), _) => self.jump_if(inner, !when, target),
            (ExprKind::And(left, right), false) | (ExprKind::Or(left, right), true) => {
                self.jump_if(left, when, target);
                self.jump_if(right, when, target);
            }
            (ExprKind::And(left, right), true) | (ExprKind::Or(left, right), false) => {
                let settled = self.mark();
                self.jump_if(left, !when, settled);
                self.jump_if(right, when, target);
                self.place(settled);
            }
            _ => self.temporary(|this| {
                let value = this.expr(condition);
                let value = if when { this.value(Op::Not, [value]) } else { value };
                this.branch(Op::Unless, [value], target);
            }),
        }
    }

    /// Jumps to `target` if there is a guard and it does not hold.
    pub(super) fn unless(&mut self, guard: Option<&'a Body>, target: Mark) {
        if let Some(guard) = guard {
            self.within(guard, &[], |this| this.jump_if(&guard.expr, false, target));
        }
    }

    pub(super) fn truth(&mut self, condition: &'a Expr) -> Arg {
        let (result, done) = (self.copy(Arg::Int(0)), self.mark());
        self.jump_if(condition, false, done);
        self.assign(result, Arg::Int(1));
        self.place(done);
        Arg::Register(result)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: Option<&'a Expr>,
        lower: Lower<'a>,
    ) -> Arg {
        let (result, other, done) = (self.register(), self.mark(), self.mark());
        self.jump_if(condition, false, other);
        self.arm(then, otherwise.map(|_| result), lower);
        self.jump(done);
        self.place(other);
        if let Some(otherwise) = otherwise {
            self.arm(otherwise, Some(result), lower);
        }
        self.place(done);
        otherwise.map_or(NOTHING, |_| Arg::Register(result))
    }

    fn arm(&mut self, value: &'a Expr, result: Option<Register>, lower: Lower<'a>) {
        self.temporary(|this| {
            let outer = this.span;
            this.reach(value.span);
            let value = lower(this, value);
            result.inspect(|&result| this.assign(result, value));
            this.span = outer;
        });
    }

    pub(super) fn matching(&mut self, subject: &'a Expr, arms: &'a [Arm], lower: Lower<'a>) -> Arg {
        let (result, done) = (self.register(), self.mark());
        let subject = self.expr(subject);
        for arm in arms {
            let (hit, miss) = (self.mark(), self.mark());
            for pattern in &arm.patterns {
                self.temporary(|this| {
                    let misses = this.misses(pattern, subject);
                    this.branch(Op::Unless, [misses], hit);
                });
            }
            if !arm.patterns.is_empty() {
                self.jump(miss);
            }
            self.place(hit);
            self.arm(&arm.value, Some(result), lower);
            self.jump(done);
            self.place(miss);
        }
        self.emit(Op::Broken, []);
        self.place(done);
        Arg::Register(result)
    }

    fn misses(&mut self, pattern: &'a Pattern, subject: Arg) -> Arg {
        match pattern {
            Pattern::Value(value) => {
                let value = self.expr(value);
                self.value(Op::Compare(Comparison::NotEqual), [subject, value])
            }
            Pattern::Range(first, last) => {
                let first = first.as_ref().map(|end| self.expr(end));
                let last = last.as_ref().map(|end| self.expr(end));
                let inside = self.between(subject, first, last);
                self.value(Op::Not, [inside])
            }
        }
    }

    pub(super) fn block(&mut self, statements: &'a [Expr]) -> Arg {
        let Some(last) = self.steps_to_last(statements) else { return NOTHING };
        let value = self.expr(last);
        self.settle_after(last);
        value
    }

    /// A statement whose value is not used. Only a `let` keeps its registers.
    pub(super) fn step(&mut self, statement: &'a Expr) {
        if matches!(statement.kind, ExprKind::Let(..)) {
            self.expr(statement);
        } else {
            self.temporary(|this| _ = this.expr(statement));
        }
        self.settle_after(statement);
    }

    fn settle_after(&mut self, statement: &Expr) {
        if self.scripted && !self.is_settled(statement) {
            self.emit(Op::Settle, []);
        }
    }

    /// Uses, events and time settle for themselves, and a block's statements each do.
    fn is_settled(&self, statement: &Expr) -> bool {
        use ExprKind as K;
        match &statement.kind {
            K::Command(command) => matches!(command.verb, Verb::Use | Verb::Try),
            K::Assign(place, _, value) if matches!(**place, Place::Local(_)) => {
                !self.may_change(value)
            }
            K::Fire { .. } | K::Turn(_) | K::Wait(_) | K::Block(_) => true,
            K::For { over: head, .. }
            | K::While { condition: head, .. }
            | K::Repeat { times: head, .. } => !self.may_change(head),
            K::If { condition, then, otherwise } => {
                !self.may_change(condition)
                    && otherwise.iter().chain([then]).all(|it| self.is_settled(it))
            }
            _ => !self.may_change(statement),
        }
    }

    /// Runs `each` on every item of a list, or of a range without listing it.
    pub(super) fn for_each(
        &mut self,
        over: &'a Expr,
        merges: bool,
        each: impl FnOnce(&mut Self, Arg, Mark),
    ) {
        let ExprKind::Range(first, last) = &over.kind else {
            let list = self.expr(over);
            return self.for_items(list, merges, each);
        };
        let (first, last) = (self.expr(first), self.expr(last));
        let (item, next, done) = (Arg::Register(self.copy(first)), self.mark(), self.mark());
        let any = self.value(Op::Compare(Comparison::LessOrEqual), [item, last]);
        self.branch(Op::Unless, [any], done);
        let top = self.here();
        self.looping(done, |this| each(this, item, next));
        self.place(next);
        let more = self.value(Op::Compare(Comparison::Less), [item, last]);
        self.branch(Op::Unless, [more], done);
        self.advance(item);
        self.close_loop(top, done, merges);
    }

    /// `each` is given the item, and the mark that passes to the next.
    pub(super) fn for_items(
        &mut self,
        list: Arg,
        merges: bool,
        each: impl FnOnce(&mut Self, Arg, Mark),
    ) {
        let (position, item) = (Arg::Register(self.copy(Arg::Int(0))), self.register());
        let (top, next, done) = (self.here(), self.mark(), self.mark());
        self.instruction(Op::Next, [list, position], item, Some(done));
        self.looping(done, |this| each(this, Arg::Register(item), next));
        self.place(next);
        self.advance(position);
        self.close_loop(top, done, merges);
    }

    fn advance(&mut self, position: Arg) {
        if let Arg::Register(out) = position {
            self.instruction(Op::Whole(Arithmetic::Add), [position, Arg::Int(1)], out, None);
        }
    }

    fn looping(&mut self, done: Mark, body: impl FnOnce(&mut Self)) {
        let outer = self.exits.leave_loop.replace(done);
        self.temporary(body);
        self.exits.leave_loop = outer;
    }

    /// The jump back comes last, so that exact odds finish one pass everywhere before the next.
    pub(super) fn close_loop(&mut self, top: Mark, done: Mark, merges: bool) {
        self.branch(if merges { Op::Loop } else { Op::Jump }, [], top);
        self.place(done);
    }

    /// Whether running an expression may roll dice, here or in code that answers it. To best play,
    /// a decision is a fork as a roll is.
    pub(super) fn may_roll(&self, expr: &Expr) -> bool {
        let footprint = Footprint::of_expr(self.program, expr);
        footprint.rolls || footprint.provokes || (self.decides && footprint.asks)
    }

    pub(super) fn for_loop(&mut self, item: LocalId, over: &'a Expr, body: &'a Expr) {
        self.for_each(over, self.may_roll(body), |this, value, _| {
            this.scope.places[item.index()] = value;
            this.name_local(item);
            this.scope.loops.push((item, over));
            this.arm(body, None, Self::expr);
            this.scope.loops.pop();
        });
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expr, body: &'a Expr) {
        let (top, done) = (self.here(), self.mark());
        self.jump_if(condition, false, done);
        self.looping(done, |this| this.arm(body, None, Self::expr));
        self.close_loop(top, done, self.may_roll(condition) || self.may_roll(body));
    }

    pub(super) fn repeat(&mut self, times: &'a Expr, body: &'a Expr) {
        let cell = Cell::Variable { whole: true };
        let times = self.expr(times);
        let left = self.variable_register();
        self.assign(left, times);
        self.name_repeats(left);
        let (top, done) = (self.here(), self.mark());
        let more =
            self.value(Op::Test(cell, Comparison::Greater), [Arg::Int(0), Arg::Register(left)]);
        self.branch(Op::Unless, [more], done);
        self.instruction(
            Op::Add { cell, subtract: true },
            [Arg::Int(1), Arg::Register(left)],
            left,
            None,
        );
        self.looping(done, |this| this.arm(body, None, Self::expr));
        self.close_loop(top, done, self.may_roll(body));
    }

    pub(super) fn rolls_for_each(&self, it: &Comprehension) -> bool {
        it.filter.iter().chain([&it.item]).any(|part| self.may_roll(part))
    }

    /// Runs `each` on the value of every item that passes the filter.
    pub(super) fn each_value(&mut self, it: &'a Comprehension, each: impl FnOnce(&mut Self, Arg)) {
        self.for_each(&it.over, self.rolls_for_each(it), |this, item, next| {
            let value = this.comprehended(it, item, next);
            each(this, value);
        });
    }

    /// Notes that nothing reads the order of a comprehension's values, whose loop ends just before `end`.
    pub(super) fn fold(&mut self, it: &Comprehension, end: u32) {
        let is_inert = |part: &Expr| {
            !part.any(|it| {
                matches!(it.kind, ExprKind::Break | ExprKind::Skip | ExprKind::Report(..))
            }) && !self.may_change(part)
        };
        if *it.over.ty.item() == Type::Creature && it.filter.iter().chain([&it.item]).all(is_inert)
        {
            self.folds.push(end);
        }
    }

    /// A comprehension's value for one item; jumps to `skip` if the filter rejects it.
    pub(super) fn comprehended(&mut self, it: &'a Comprehension, item: Arg, skip: Mark) -> Arg {
        self.scope.places[it.local.index()] = item;
        self.name_local(it.local);
        it.filter.iter().for_each(|filter| self.jump_if(filter, false, skip));
        self.expr(&it.item)
    }

    pub(super) fn comprehension(&mut self, it: &'a Comprehension) -> Arg {
        let list = self.register();
        self.instruction(Op::List, [], list, None);
        self.each_value(it, |this, value| {
            this.instruction(Op::Push, [Arg::Register(list), value], list, None)
        });
        // Its creatures stand as they did, and whatever reads their order is checked then.
        if it.is_item(&it.item) {
            self.fold(it, self.length());
        }
        Arg::Register(list)
    }

    /// `sum` or `count` of a comprehension, keeping only the total so far.
    pub(super) fn running_total(&mut self, it: &'a Comprehension, counting: bool) -> Arg {
        // A total that dice add to is a `var`, so that exact odds can keep it as a counter.
        let cell = self.rolls_for_each(it).then_some(Cell::Variable { whole: true });
        let out = if cell.is_some() { self.variable_register() } else { self.register() };
        let total = Arg::Register(out);
        self.assign(out, Arg::Int(0));
        self.each_value(it, |this, value| {
            let add =
                cell.map_or(Op::Whole(Arithmetic::Add), |cell| Op::Add { cell, subtract: false });
            this.instruction(add, [if counting { Arg::Int(1) } else { value }, total], out, None);
        });
        self.fold(it, self.length());
        cell.map_or(total, |cell| self.value(Op::Load(cell), [total]))
    }

    /// `any` or `all` of a comprehension, stopping at the first item that decides it.
    pub(super) fn quantifier(&mut self, it: &'a Comprehension, all: bool) -> Arg {
        let (result, decided) = (self.copy(Arg::Int(i32::from(all))), self.mark());
        self.each_value(it, |this, value| {
            let (decides, open) =
                (if all { this.value(Op::Not, [value]) } else { value }, this.mark());
            this.branch(Op::Unless, [decides], open);
            this.assign(result, Arg::Int(i32::from(!all)));
            this.jump(decided);
            this.place(open);
        });
        self.fold(it, self.length());
        self.place(decided);
        Arg::Register(result)
    }
}
