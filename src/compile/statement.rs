//! Statements: assignments, and what scripts and blocks say and do.

use super::builder::Builder;
use super::{Arg, Cell, NONE, Note, Op, Piece, PowerFrame, StatusFrame, builder};
use crate::check::typed::{
    Arithmetic, Assign, Builtin, Context, Expr, ExprKind, Id, LocalId, Place, Type,
};

impl<'a> Builder<'a> {
    pub(super) fn fail(&mut self, why: Option<&'a Expr>) {
        self.tell(Note::Fail, why);
        self.exit(self.exits.failure);
    }

    pub(super) fn drop_holder(&mut self) {
        let holder = if self.power.is_some() { PowerFrame::THIS } else { StatusFrame::APPLICATION };
        self.emit(Op::Drop, [Arg::Register(holder)]);
    }

    pub(super) fn perform(&mut self, op: Op, operands: impl IntoIterator<Item = &'a Expr>) {
        let args = self.exprs(operands);
        self.emit(op, args);
    }

    pub(super) fn exit(&mut self, to: Option<builder::Mark>) {
        match to {
            Some(mark) => self.jump(mark),
            None => self.emit(Op::Broken, []),
        }
    }

    /// A name gets a register of its own, so that the value's temporaries can be used again.
    pub(super) fn bind(&mut self, id: LocalId, value: &'a Expr) {
        let register =
            if self.variable(id).is_some() { self.variable_register() } else { self.register() };
        self.temporary(|this| {
            let value = this.handed_on(value);
            this.assign(register, value);
        });
        self.scope.places[id.index()] = Arg::Register(register);
        self.name_local(id);
    }

    pub(super) fn tell(&mut self, note: Note, words: Option<&'a Expr>) {
        let Some(words) = words else { return self.note(note, []) };
        if !self.logged {
            return self.discard(words);
        }
        let value = self.expr(words);
        let text = self.value(Op::Text(Box::new([Piece::Value(words.ty.clone())])), [value]);
        self.note(note, [text]);
    }

    /// Evaluates as much of an unheard expression as could roll, change something or go wrong.
    pub(super) fn discard(&mut self, expr: &'a Expr) {
        use ExprKind as K;
        match &expr.kind {
            K::Int(_)
            | K::Number(_)
            | K::Bool(_)
            | K::Literal(_)
            | K::Variant(..)
            | K::Creature(_) => {}
            K::Local(_) | K::Const(_) => {}
            K::Context(context) if !matches!(context, Context::Member(_)) => {}
            K::Read(slot) if self.is_cell(expr) => self.temporary(|this| {
                let cell = this.slot(slot);
                this.emit(Op::Touch(slot.attribute), cell);
            }),
            K::Text(_) | K::Duration(..) | K::Not(_) | K::Compare(..) => {
                expr.children(&mut |child| self.discard(child));
            }
            _ => self.temporary(|this| _ = this.expr(expr)),
        }
    }

    pub(super) fn assignment(&mut self, place: &'a Place, operator: Assign, value: &'a Expr) {
        let (plain, done) = (self.mark(), self.mark());
        if let Some(whole) = self.spelled_out(place, operator, value) {
            self.branch(Op::UnlessDeferred, [], plain);
            self.assign_to(place, Assign::Set, whole);
            self.jump(done);
        }
        self.place(plain);
        self.assign_to(place, operator, value);
        self.place(done);
        self.keep_sorted(place, operator);
    }

    fn assign_to(&mut self, place: &'a Place, operator: Assign, value: &'a Expr) {
        match place {
            Place::Slot(slot) => {
                let cell = self.slot(slot);
                self.update(place, Cell::Slot(slot.attribute), &cell, operator, value);
            }
            Place::Local(id) => {
                let cell = self.variable(*id).unwrap_or(Cell::Variable { whole: false });
                self.update(place, cell, &[self.scope.places[id.index()]], operator, value);
            }
            Place::Context(context) => {
                let mut amount = self.handed_on(value);
                if let Some(arithmetic) = arithmetic(operator) {
                    let old = self.context(*context);
                    let ty = match context {
                        Context::UseVar(id) => &self.program.use_vars[*id].ty,
                        // Storing it finds out whether an `int` field has overflowed.
                        _ => &Type::Number,
                    };
                    amount = self.arithmetic(arithmetic, old, amount, ty);
                }
                self.set_context(*context, amount);
            }
        }
    }

    fn update(&mut self, place: &Place, cell: Cell, at: &[Arg], operator: Assign, value: &'a Expr) {
        let out = match (cell, at) {
            (Cell::Variable { .. }, [Arg::Register(register)]) => *register,
            _ => NONE,
        };
        let change = |this: &mut Self, op, value| {
            this.instruction(op, [value].iter().chain(at).copied(), out, None);
        };
        if operator != Assign::Set {
            let amount = self.expr(value);
            return change(self, Op::Add { cell, subtract: operator == Assign::Subtract }, amount);
        }
        if let Some((raise, bound)) = self.bounded(place, value) {
            let bound = self.expr(bound);
            return change(self, Op::Bound { cell, raise }, bound);
        }
        let Some(Shifted { subtract, amount, bound }) = self.shifted(place, value) else {
            let value = self.handed_on(value);
            return if out == NONE {
                change(self, Op::Store(cell), value)
            } else {
                self.assign(out, value)
            };
        };
        let (amount, bound) =
            (self.expr(amount), bound.map(|(raise, bound)| (raise, self.expr(bound))));
        change(self, Op::Add { cell, subtract }, amount);
        if let Some((raise, bound)) = bound {
            change(self, Op::Bound { cell, raise }, bound);
        }
    }

    /// Sees `best = max(best, roll)`, of a `var`, as a bound, which need not read `best`.
    fn bounded(&self, place: &Place, value: &'a Expr) -> Option<(bool, &'a Expr)> {
        let ExprKind::Builtin(builtin @ (Builtin::Min | Builtin::Max), both) = &value.kind else {
            return None;
        };
        let bound = match &both[..] {
            [cell, bound] | [bound, cell] if is_place(cell, place) => bound,
            _ => return None,
        };
        let is_whole = matches!(place, Place::Local(id) if self.variable(*id) == Some(Cell::Variable { whole: true }));
        (is_whole && !self.logged && !self.may_change(value))
            .then_some((*builtin == Builtin::Max, bound))
    }

    /// Sees `hp = max(0, hp - damage)` as `hp -= damage` and a bound, which need not read `hp`.
    fn shifted(&self, place: &Place, value: &'a Expr) -> Option<Shifted<'a>> {
        let is_special = matches!(place, Place::Slot(slot) if { let it = self.image.layout.storage(slot.attribute); it.moves_bounds || it.lendable });
        if self.logged || is_special || value.ty != Type::Int || self.may_change(value) {
            return None;
        }
        let sum = |expr: &'a Expr| match &expr.kind {
            ExprKind::Arithmetic(
                operator @ (Arithmetic::Add | Arithmetic::Subtract),
                cell,
                amount,
            ) => (self.is_cell(cell) && is_place(cell, place))
                .then_some((*operator == Arithmetic::Subtract, &**amount)),
            _ => None,
        };
        let ((subtract, amount), bound) = match &value.kind {
            ExprKind::Builtin(builtin @ (Builtin::Min | Builtin::Max), both) if both.len() == 2 => {
                let (sum, bound) =
                    sum(&both[0]).zip(Some(&both[1])).or(sum(&both[1]).zip(Some(&both[0])))?;
                if self.may_roll(bound) {
                    return None;
                }
                (sum, Some((*builtin == Builtin::Max, bound)))
            }
            _ => (sum(value)?, None),
        };
        Some(Shifted { subtract, amount, bound })
    }
}

struct Shifted<'a> {
    subtract: bool,
    amount: &'a Expr,
    /// Whether the bound raises the value, and the bound.
    bound: Option<(bool, &'a Expr)>,
}

fn arithmetic(operator: Assign) -> Option<Arithmetic> {
    match operator {
        Assign::Set => None,
        Assign::Add => Some(Arithmetic::Add),
        Assign::Subtract => Some(Arithmetic::Subtract),
    }
}

fn is_place(expr: &Expr, place: &Place) -> bool {
    match (&expr.kind, place) {
        (ExprKind::Local(read), Place::Local(written)) => read == written,
        (ExprKind::Read(read) | ExprKind::Base(read), Place::Slot(written)) => {
            read.attribute == written.attribute
                && is_same(&read.of, &written.of)
                && read.index.iter().zip(&written.index).all(|(a, b)| is_same(a, b))
        }
        _ => false,
    }
}

fn is_same(left: &Expr, right: &Expr) -> bool {
    use ExprKind as K;
    match (&left.kind, &right.kind) {
        (K::Context(a), K::Context(b)) => a == b && !matches!(a, Context::Member(_)),
        (K::Local(a), K::Local(b)) => a == b,
        (K::Creature(a), K::Creature(b)) => a == b,
        (K::Variant(_, a), K::Variant(_, b)) => a == b,
        (K::Int(a), K::Int(b)) => a == b,
        _ => false,
    }
}
