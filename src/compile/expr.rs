//! Every kind of expression: the plain ones here, and where the others are compiled.

use std::sync::Arc;

use super::builder::{Builder, registers};
use super::{Arg, Cell, MAX_DEFAULTS, NOBODY, Note, Op, Piece, QueryCode, SELF, Yield};
use crate::check::Footprint;
use crate::check::typed::{
    Arguments, Arithmetic, Body, Builtin, Comparison, ConditionId, Expr, ExprKind, Goal, Id,
    LocalId, Parameter, TemplateId, Type, Unit,
};

/// What a statement yields.
pub(super) const NOTHING: Arg = Arg::Int(0);

impl From<()> for Arg {
    fn from((): ()) -> Self {
        NOTHING
    }
}

impl<'a> Builder<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Arg {
        let outer = self.span;
        if expr.span.start != expr.span.end {
            self.span = expr.span;
        }
        let value = match self.combined(expr) {
            Some(value) => value,
            None => self.plain(expr),
        };
        self.span = outer;
        value
    }

    pub(super) fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Arg> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// Evaluates `operands` in order, and then `op` on them.
    pub(super) fn apply_op(&mut self, op: Op, operands: impl IntoIterator<Item = &'a Expr>) -> Arg {
        let args = self.exprs(operands);
        self.value(op, args)
    }

    /// Dice that are told, or rolled, together with the expression around them.
    fn combined(&mut self, expr: &'a Expr) -> Option<Arg> {
        if self.logged {
            self.logged_sum(expr)
        } else {
            self.pooled(expr).or_else(|| self.fused(expr))
        }
    }

    #[expect(clippy::unit_arg, reason = "a statement yields `NOTHING`")]
    pub(super) fn plain(&mut self, expr: &'a Expr) -> Arg {
        use ExprKind as K;
        match &expr.kind {
            K::Int(value) => self.int(*value),
            K::Number(value) => self.value(Op::Number(Arc::new((**value).clone())), []),
            K::Bool(value) => Arg::Int(i32::from(*value)),
            K::Literal(text) => self.value(Op::Literal(Arc::new(text.to_string())), []),
            K::Text(pieces) => self.text(pieces),
            K::Duration(count, unit) => self.duration(count, *unit),
            K::Variant(_, position) => Arg::Int(*position as i32),
            K::Creature(id) => Arg::Int(id.0 as i32),
            K::Condition(ConditionId(id)) | K::Template(TemplateId(id)) => Arg::Int(*id as i32),
            K::Record(id, arguments) => {
                let fields = self.arguments(&self.program.records[*id].fields, arguments);
                self.value(Op::List, fields)
            }
            K::Nobody => NOBODY,
            K::Creatures => self.value(Op::Creatures, []),
            K::Variants(id) => {
                let last = self.program.enums[*id].variants.len() as i32 - 1;
                self.value(Op::Range, [Arg::Int(0), Arg::Int(last)])
            }
            K::List(items) => self.apply_op(Op::List, items),
            K::Range(first, last) => self.apply_op(Op::Range, [&**first, last]),
            K::Comprehension(comprehension) => self.comprehension(comprehension),
            K::Local(id) => self.local(*id),
            K::Const(id) => match self.program.consts[*id].value.expr.kind {
                K::Int(_) | K::Bool(_) | K::Variant(..) => {
                    self.plain(&self.program.consts[*id].value.expr)
                }
                _ => self.value(Op::Const(*id), []),
            },
            K::Context(context) => self.context(*context),
            K::Read(slot) => self.read(slot),
            K::Base(slot) => {
                let cell = self.slot(slot);
                self.base(slot.attribute, cell)
            }
            K::Maximum(slot) => {
                let cell = self.slot(slot);
                self.value(Op::Maximum(slot.attribute), cell)
            }
            K::OfTemplate { slot, maximum } => {
                let cell = self.slot(slot);
                self.value(Op::OfTemplate { attribute: slot.attribute, maximum: *maximum }, cell)
            }
            K::Argument { of, condition, parameter } => {
                self.apply_op(Op::Argument(*condition, *parameter), [&**of])
            }
            K::Power { owner, power } => self.apply_op(Op::Power(*power), [&**owner]),
            K::Member(power, member) => self.apply_op(Op::Member(*member), [&**power]),
            K::Item(record, position) => {
                let record = self.expr(record);
                self.value(Op::Item, [record, Arg::Int(*position as i32 + 1)])
            }
            K::Index(list, position) => self.apply_op(Op::Item, [&**list, position]),
            K::Dice(term) => self.roll([(1, &**term)], Yield::Total, false),
            K::Faces(term) => self.roll([(1, &**term)], Yield::Faces, false),
            K::KeptDice(term) => self.keep(term),
            K::Contest(contest) => self.contest_value(contest),
            K::IsRoll(named) => self.is_roll(named),
            K::Negate(operand) => {
                let operand = self.expr(operand);
                self.arithmetic(Arithmetic::Subtract, Arg::Int(0), operand, &expr.ty)
            }
            K::Not(operand) => self.apply_op(Op::Not, [&**operand]),
            K::Arithmetic(operator, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.arithmetic(*operator, left, right, &expr.ty)
            }
            K::Compare(comparison, left, right) => self.compare(*comparison, left, right),
            K::And(..) | K::Or(..) => self.truth(expr),
            K::In(item, list) => {
                let item = self.expr(item);
                self.contains(list, item)
            }
            K::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, &expr.ty),
            K::Call { function, receiver, arguments } => {
                let me = receiver.as_ref().map_or(SELF, |receiver| self.expr(receiver));
                let arguments =
                    self.arguments(&self.program.functions[*function].parameters, arguments);
                self.value(Op::Call(*function), [me].into_iter().chain(arguments))
            }
            K::Scenario(id, arguments) => {
                let arguments = self.arguments(&self.program.scenarios[*id].parameters, arguments);
                self.value(Op::Scenario(*id), [NOBODY].into_iter().chain(arguments))
            }
            K::Has { who, condition, by } | K::Stacks { who, condition, by } => {
                let stacks =
                    self.apply_op(Op::Stacks, [&**who, condition].into_iter().chain(by.as_deref()));
                if expr.ty == Type::Int {
                    stacks
                } else {
                    self.value(Op::Compare(Comparison::Greater), [stacks, Arg::Int(0)])
                }
            }
            K::HasTrait(power, id) => self.apply_op(Op::HasTrait(*id), [&**power]),
            K::Known(who, filter) => self.apply_op(Op::Known(filter.clone()), [&**who]),
            K::Maintained(who, filter) => self.apply_op(Op::Maintained(filter.clone()), [&**who]),
            K::If { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise.as_deref(), Self::expr)
            }
            K::Match(subject, arms) => self.matching(subject, arms, Self::expr),
            K::Block(statements) => self.block(statements),
            K::Fire { event, arguments, on } => self.fire(*event, arguments, on.as_deref()),
            K::Command(command) => self.command(command, command.verb),
            K::Ask { question, otherwise } => self.ask(Op::Ask, question, None, otherwise),
            K::Pick { question, options, otherwise } => {
                self.ask(Op::Pick(expr.ty.clone()), question, Some(options), otherwise)
            }
            K::Spawn(spawn) => self.spawn(spawn),
            K::Dismiss(who) => self.dismiss(who).into(),
            K::Odds(block, goal) => self.odds(block, goal.as_deref()),

            K::Let(id, value) => self.bind(*id, value).into(),
            K::Assign(place, operator, value) => self.assignment(place, *operator, value).into(),
            K::For { item, over, body } => self.for_loop(*item, over, body).into(),
            K::While { condition, body } => self.while_loop(condition, body).into(),
            K::Repeat { times, body } => self.repeat(times, body).into(),
            K::Break => self.exit(self.exits.leave_loop).into(),
            K::Skip => self.exit(self.exits.next_target).into(),
            K::Fail(why) => self.fail(why.as_deref()).into(),
            K::Refuse(why) => self.refuse_for(why.as_deref()).into(),
            K::Drop => self.drop_holder().into(),
            K::Say(words) => self.tell(Note::Say, Some(words)).into(),
            K::Apply(apply) => self.apply(apply).into(),
            K::Remove { condition, from, by } => self.remove(condition, from, by.as_deref()).into(),
            K::Turn(who) => self.perform(Op::Turn, [&**who]).into(),
            K::Wait(span) => self.perform(Op::Wait, [&**span]).into(),
            K::Supply(faces) => self.perform(Op::Supply, faces).into(),
            K::Answers(answers) => self
                .perform(Op::Answers(answers.iter().map(|it| it.ty.clone()).collect()), answers)
                .into(),
            K::Report(position, value) => self.report(*position, value).into(),
            K::Expect { condition, within } => self.expect(condition, within.as_deref()).into(),
            K::Broken => self.emit(Op::Broken, []).into(),
        }
    }

    fn text(&mut self, pieces: &'a [Expr]) -> Arg {
        let mut args = Vec::new();
        let piece = |expr: &'a Expr| match &expr.kind {
            ExprKind::Literal(text) => Piece::Literal((**text).into()),
            _ => {
                args.push(self.expr(expr));
                Piece::Value(expr.ty.clone())
            }
        };
        let pieces = pieces.iter().map(piece).collect();
        self.value(Op::Text(pieces), args)
    }

    fn duration(&mut self, count: &'a Expr, unit: Unit) -> Arg {
        let count = self.expr(count);
        let seconds = match unit.seconds() {
            Some(seconds) => Arg::Int(seconds),
            None => self.value(Op::RoundLength, []),
        };
        self.arithmetic(Arithmetic::Multiply, count, seconds, &Type::Duration)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Arg,
        right: Arg,
        ty: &Type,
    ) -> Arg {
        if let (Arg::Int(left), Arg::Int(right)) = (left, right) {
            let (left, right) = (i64::from(left), i64::from(right));
            match operator {
                Arithmetic::Add => return self.int(left + right),
                Arithmetic::Subtract => return self.int(left - right),
                Arithmetic::Multiply => return self.int(left * right),
                Arithmetic::Divide | Arithmetic::Mod => {}
            }
        }
        self.value(
            if *ty == Type::Int { Op::Whole(operator) } else { Op::Exact(operator) },
            [left, right],
        )
    }

    /// A `var` is copied, since the rest of the expression may assign it.
    pub(super) fn local(&mut self, id: LocalId) -> Arg {
        let place = self.scope.places[id.index()];
        match self.variable(id) {
            Some(cell) => self.value(Op::Load(cell), [place]),
            None => place,
        }
    }

    pub(super) fn variable(&self, id: LocalId) -> Option<Cell> {
        let local = self.scope.locals.get(id.index()).filter(|local| local.mutable)?;
        Some(Cell::Variable { whole: local.ty == Type::Int })
    }

    fn compare(&mut self, comparison: Comparison, left: &'a Expr, right: &'a Expr) -> Arg {
        let ints = left.ty == Type::Int && right.ty == Type::Int;
        // A cell is tested after the other side is evaluated, so that side must not change it.
        if ints && self.is_cell(left) && !self.may_change(right) {
            return self.test(comparison, left, right);
        }
        if ints && self.is_cell(right) && !self.may_change(right) {
            let left = self.expr(left);
            let (cell, place) = self.cell(right);
            return self
                .value(Op::Test(cell, comparison.mirrored()), [left].into_iter().chain(place));
        }
        let tested = (self.tested_sum(comparison, left, right))
            .or_else(|| self.tested_sum(comparison.mirrored(), right, left));
        tested.unwrap_or_else(|| self.apply_op(Op::Compare(comparison), [left, right]))
    }

    fn test(&mut self, comparison: Comparison, left: &'a Expr, right: &'a Expr) -> Arg {
        let (cell, place) = self.cell(left);
        let right = self.expr(right);
        self.value(Op::Test(cell, comparison), [right].into_iter().chain(place))
    }

    /// Whether an expression reads a stored value as it stands.
    pub(super) fn is_cell(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(id) => self.variable(*id).is_some(),
            ExprKind::Read(slot) => {
                self.is_stored(slot.attribute) && !self.is_modified(slot.attribute)
            }
            ExprKind::Base(slot) => self.is_stored(slot.attribute),
            _ => false,
        }
    }

    pub(super) fn cell(&mut self, expr: &'a Expr) -> (Cell, Vec<Arg>) {
        match &expr.kind {
            ExprKind::Read(slot) | ExprKind::Base(slot) => {
                (Cell::Slot(slot.attribute), self.slot(slot).to_vec())
            }
            ExprKind::Local(id) => {
                (Cell::Variable { whole: true }, vec![self.scope.places[id.index()]])
            }
            _ => unreachable!("only a cell is tested"),
        }
    }

    /// Whether evaluating an expression might assign something, or stop for best play to decide.
    /// Nothing may be moved past one that does. It errs towards yes.
    pub(super) fn may_change(&self, expr: &Expr) -> bool {
        expr.any(|inner| matches!(inner.kind, ExprKind::Assign(..))) || {
            let footprint = Footprint::of_expr(self.program, expr);
            footprint.changes || (self.decides && footprint.asks)
        }
    }

    /// A range is compared with its ends, and never listed.
    pub(super) fn contains(&mut self, list: &'a Expr, item: Arg) -> Arg {
        if let ExprKind::Creatures = list.kind {
            return self.value(Op::InPlay, [item]);
        }
        let ExprKind::Range(first, last) = &list.kind else {
            let list = self.expr(list);
            return self.value(Op::Contains, [list, item]);
        };
        let (first, last) = (self.expr(first), self.expr(last));
        self.between(item, Some(first), Some(last))
    }

    pub(super) fn between(&mut self, item: Arg, first: Option<Arg>, last: Option<Arg>) -> Arg {
        let mut side = |comparison, end: Option<Arg>| {
            end.map_or(Arg::Int(1), |end| self.value(Op::Compare(comparison), [item, end]))
        };
        let sides = [side(Comparison::GreaterOrEqual, first), side(Comparison::LessOrEqual, last)];
        self.value(Op::Whole(Arithmetic::Multiply), sides)
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &'a [Expr], ty: &Type) -> Arg {
        match (builtin, arguments) {
            (Builtin::Roll, [dice]) => return self.roll_kept(dice, None),
            (Builtin::Draw, [list]) => return self.draw_one(list),
            (Builtin::Draw, [list, count]) => return self.draw_several(list, count),
            _ => {}
        }
        if let (Builtin::Floor | Builtin::Ceil, [argument]) = (builtin, arguments)
            && let ExprKind::Arithmetic(Arithmetic::Divide, left, right) = &argument.kind
            && (&left.ty, &right.ty) == (&Type::Int, &Type::Int)
        {
            return self.apply_op(Op::Quotient { up: builtin == Builtin::Ceil }, [&**left, right]);
        }
        if let (Builtin::Any | Builtin::All, [argument]) = (builtin, arguments)
            && let ExprKind::Comprehension(comprehension) = &argument.kind
            && !Footprint::of_expr(self.program, &comprehension.item).rolls
            && !self.may_change(argument)
        {
            return self.quantifier(comprehension, builtin == Builtin::All);
        }
        let (start, args) = (self.length(), self.exprs(arguments));
        if let [Expr { kind: ExprKind::Comprehension(it), .. }] = arguments
            && self.length() > start
            && match builtin {
                Builtin::SortedBy | Builtin::HighestBy | Builtin::LowestBy => {
                    matches!(&it.item.kind, ExprKind::List(pair) if it.is_item(&pair[0]))
                }
                other => {
                    use Builtin::{All, Any, Matches, Max, Min, Sorted};
                    matches!(other, Min | Max | Any | All | Sorted | Matches)
                }
            }
        {
            self.fold(it, self.length());
        }
        self.value(Op::Builtin { builtin, whole: *ty == Type::Int }, args)
    }

    /// One value for each parameter: those given, in the order written, and then the defaults.
    pub(super) fn arguments(
        &mut self,
        parameters: &'a [Parameter],
        given: &'a Arguments,
    ) -> Vec<Arg> {
        let mut values = vec![None; parameters.len()];
        for (position, expr) in given {
            values[*position as usize] = Some(self.handed_on(expr));
        }
        self.with_defaults(parameters, values)
    }

    pub(super) fn with_defaults(
        &mut self,
        parameters: &'a [Parameter],
        given: Vec<Option<Arg>>,
    ) -> Vec<Arg> {
        let span = self.span;
        let mut values = Vec::with_capacity(given.len());
        for (parameter, value) in parameters.iter().zip(given) {
            let value = value.unwrap_or_else(|| match &parameter.default {
                Some(default) => self.default(default, &values),
                None => self.value(Op::Broken, []),
            });
            values.push(value);
        }
        self.span = span;
        values
    }

    /// A default is copied to where it is needed, with any that it needs in turn.
    fn default(&mut self, default: &'a Body, earlier: &[Arg]) -> Arg {
        let outer = self.defaults;
        if outer >= MAX_DEFAULTS {
            return self.value(Op::DeepDefaults, []);
        }
        self.defaults += 1;
        let value = self.body(default, earlier);
        if outer == 0 {
            self.defaults = 0;
        }
        value
    }

    /// Each field of a chain is compiled for itself too, so copying all of it would cost its square.
    pub(super) fn may_inline(&mut self) -> bool {
        const DEEPEST: u32 = 32;
        self.inlining = self.inlining.saturating_sub(1);
        self.inlining > 0 && self.open_fields < DEEPEST
    }

    /// The block runs in a frame of its own, on a copy of this one's registers.
    fn odds(&mut self, block: &'a Expr, goal: Option<&'a Goal>) -> Arg {
        let goal = goal.map(|goal| self.goal(goal));
        let given = self.registers_in_use();
        let compiled = QueryCode::new(block, || {
            let mut inner = Builder::new(self.image, given);
            (inner.scope, inner.span) = (self.scope.clone(), self.span);
            inner.variables.clone_from(&self.variables);
            inner.decides = goal.is_some();
            inner
        });
        self.value(Op::Odds(Box::new(QueryCode { goal, ..compiled })), registers(0, given))
    }
}
