//! What the code after a region asks of it.
//!
//! Each largest part of that code that could as well have been worked out at the region's end is a
//! question, and is rewritten to take its value from the answers if there are any. A local of the
//! region that is read in any other way is needed whole.

use super::Question;
use super::survey::{self, Locals, is_list};
use crate::check::Footprint;
use crate::check::typed::{Builtin, Comparison, Conduct, Expr, ExprKind, LocalId, Place, Type};
use crate::compile::builder::Builder;

struct Asking<'s, 'a> {
    builder: &'s Builder<'a>,
    declared: &'s Locals,
    /// The locals whose values are not known before the region.
    inner: Locals,
    /// The local that holds the answers.
    answers: LocalId,
    questions: Vec<Question>,
    needed: Locals,
    /// The locals that are declared or may have been assigned since the region.
    stale: Locals,
    /// Whether anything in play may have changed since then.
    has_changed: bool,
    when: Vec<(Expr, bool)>,
    is_in_loop: bool,
    /// Whether a decision of best play may come up, which must not see the dice after it.
    may_decide: bool,
}

impl Builder<'_> {
    /// Rewrites the statements `after` a region, which has `declared` and `changed` some locals.
    /// Gives their questions, and the declared locals that they need whole. The region may not know
    /// what its `totals` come to, so no question reads them.
    pub(super) fn questions(
        &self,
        declared: &Locals,
        (changed, totals): (&Locals, &Locals),
        answers: LocalId,
        after: &mut [Expr],
    ) -> (Vec<Question>, Locals) {
        let asks = |it: &Expr| {
            let footprint = Footprint::of_expr(self.program, it);
            footprint.asks || footprint.provokes
        };
        let mut asking = Asking {
            builder: self,
            declared,
            inner: declared | changed,
            answers,
            questions: Vec::new(),
            needed: Locals::new(),
            stale: totals.clone(),
            has_changed: false,
            when: Vec::new(),
            is_in_loop: false,
            may_decide: self.decides && after.iter().any(asks),
        };
        asking.statements(after);
        (asking.questions, asking.needed)
    }
}

impl Asking<'_, '_> {
    fn statements(&mut self, statements: &mut [Expr]) {
        let outer = self.when.len();
        for statement in statements {
            // What follows `if ... { break }` is asked only if the condition fails.
            let exit = match &statement.kind {
                ExprKind::If { condition, then, otherwise: None } if leaves(then) => {
                    self.condition(condition, false)
                }
                _ => None,
            };
            self.visit(statement);
            self.when.extend(exit);
        }
        self.when.truncate(outer);
    }

    /// If an expression could have been worked out at the region's end: whether it takes anything
    /// besides the region's own locals and constants.
    fn askable(&self, expr: &Expr) -> Option<bool> {
        let (builder, bound) = (self.builder, survey::bound([expr]));
        let inner = &self.inner | &bound;
        let mut survey = builder.survey(&inner, false);
        let fits = survey.admits(expr, false)
            && survey::assigned([expr]).is_subset(&bound)
            && (&survey::mentioned([expr]) - &bound).is_disjoint(&self.stale);
        let reads_play = !survey.readings.is_empty()
            || survey.looks_up
            || survey.outer.iter().any(|&id| builder.variable(id).is_some());
        let rolls = builder.may_roll(expr);
        (fits
            && !(reads_play && self.has_changed)
            && !(rolls && (self.is_in_loop || self.may_decide)))
            .then_some(reads_play || rolls)
    }

    /// It must not roll, nor make a counter of the interpreter's give up its value.
    fn condition(&self, condition: &Expr, holds: bool) -> Option<(Expr, bool)> {
        (self.askable(condition) == Some(false)).then(|| (condition.clone(), holds))
    }

    fn visit(&mut self, expr: &mut Expr) {
        let own = |it: &Expr| &survey::mentioned([it]) & self.declared;
        let read = own(expr);
        let mut reads_list = false;
        expr.children(&mut |child| reads_list |= is_list(&child.ty) && !own(child).is_empty());
        let is_value = !matches!(expr.ty, Type::Nothing | Type::Any)
            && !matches!(expr.kind, ExprKind::Local(_));
        if read.is_empty() {
            self.pass(expr);
        } else if is_value && self.askable(expr).is_some_and(|takes_more| reads_list || !takes_more)
        {
            self.ask(expr);
        } else if !self.descend(expr) {
            self.needed.extend(read);
            self.pass(expr);
        }
    }

    /// Notes what some code may do, without looking for questions in it.
    fn pass(&mut self, expr: &Expr) {
        self.stale.extend(survey::bound([expr]).union(&survey::assigned([expr])));
        self.has_changed =
            self.has_changed || Footprint::of_expr(self.builder.program, expr).changes;
    }

    /// Looks for questions among the parts of an expression, if it is known when they are evaluated.
    fn descend(&mut self, expr: &mut Expr) -> bool {
        use ExprKind as K;
        if let K::For { .. } | K::While { .. } | K::Repeat { .. } = expr.kind {
            self.pass(expr);
        }
        let is_computed = expr.conduct(self.builder.program) == Conduct::Computes
            && !matches!(expr.kind, K::Call { .. });
        match &mut expr.kind {
            K::Block(statements) => self.statements(statements),
            K::If { condition, then, otherwise } => {
                let [holds, fails] = [true, false].map(|holds| self.condition(condition, holds));
                self.visit(condition);
                self.visit_when(holds, then);
                otherwise.iter_mut().for_each(|it| self.visit_when(fails.clone(), it));
            }
            K::And(left, right) => self.visit_pair(left, true, right),
            K::Or(left, right) => self.visit_pair(left, false, right),
            K::Match(subject, arms) => {
                self.visit(subject);
                for arm in arms {
                    self.needed.extend(
                        &survey::mentioned(arm.patterns.iter().flat_map(|it| it.parts()))
                            & self.declared,
                    );
                    self.visit(&mut arm.value);
                }
            }
            K::For { over: head, body, .. }
            | K::While { condition: head, body }
            | K::Repeat { times: head, body } => {
                let outer = std::mem::replace(&mut self.is_in_loop, true);
                self.visit(head);
                self.visit(body);
                self.is_in_loop = outer;
            }
            K::Let(id, value) => {
                self.visit(value);
                self.stale.insert(*id);
            }
            K::Assign(place, _, value) => {
                if let Place::Slot(slot) = &mut **place {
                    [&mut slot.of].into_iter().chain(&mut slot.index).for_each(|it| self.visit(it));
                }
                self.visit(value);
                if let Place::Local(id) = **place {
                    self.needed.extend(self.declared.get(&id));
                    self.stale.insert(id);
                }
            }
            // Code that keeps no log says nothing.
            K::Say(words) => self.hush(words),
            K::Report(_, one) | K::Negate(one) | K::Not(one) | K::Duration(one, _) => {
                self.visit(one)
            }
            K::Arithmetic(_, left, right)
            | K::Compare(_, left, right)
            | K::In(left, right)
            | K::Range(left, right)
            | K::Index(left, right) => {
                self.visit(left);
                self.visit(right);
            }
            K::Builtin(_, all) | K::List(all) | K::Text(all) => {
                all.iter_mut().for_each(|it| self.visit(it))
            }
            K::Dice(term) | K::Faces(term) => {
                self.visit(&mut term.count);
                let mut others = Vec::new();
                term.map(|number| others.push(number));
                self.needed.extend(&survey::mentioned(others.into_iter().skip(1)) & self.declared);
            }
            K::Call { receiver: last, arguments, .. } | K::Fire { on: last, arguments, .. }
                if last.iter().all(|it| survey::mentioned([&**it]).is_disjoint(self.declared)) =>
            {
                last.iter().for_each(|it| self.pass(it));
                arguments.iter_mut().for_each(|(_, it)| self.visit(it));
            }
            _ => return false,
        }
        if !is_computed {
            self.pass(expr);
        }
        true
    }

    fn visit_pair(&mut self, left: &mut Expr, holds: bool, right: &mut Expr) {
        let condition = self.condition(left, holds);
        self.visit(left);
        self.visit_when(condition, right);
    }

    fn visit_when(&mut self, condition: Option<(Expr, bool)>, expr: &mut Expr) {
        let outer = self.when.len();
        self.when.extend(condition);
        self.visit(expr);
        self.when.truncate(outer);
    }

    fn hush(&mut self, words: &mut Expr) {
        match &mut words.kind {
            ExprKind::Text(pieces) => pieces.iter_mut().for_each(|piece| self.hush(piece)),
            ExprKind::Local(_) => words.kind = ExprKind::Int(0),
            _ => self.visit(words),
        }
    }

    /// Makes it `if count(answers) > 0 then answers[n] else ...`.
    fn ask(&mut self, expr: &mut Expr) {
        self.questions.push(Question { when: self.when.clone(), value: expr.clone() });
        let part = |kind, ty| Box::new(Expr { kind, ty, span: expr.span });
        let answers = || part(ExprKind::Local(self.answers), Type::List(Type::Any.into()));
        let number = |value: usize| part(ExprKind::Int(value as i64), Type::Int);
        let count = part(ExprKind::Builtin(Builtin::Count, vec![*answers()]), Type::Int);
        expr.kind = ExprKind::If {
            condition: part(ExprKind::Compare(Comparison::Greater, count, number(0)), Type::Bool),
            then: part(ExprKind::Index(answers(), number(self.questions.len())), expr.ty.clone()),
            otherwise: Some(Box::new(expr.clone())),
        };
    }
}

/// Whether a block always ends by leaving the code around it.
fn leaves(block: &Expr) -> bool {
    match &block.kind {
        ExprKind::Block(statements) => statements.last().is_some_and(leaves),
        kind => matches!(
            kind,
            ExprKind::Break | ExprKind::Skip | ExprKind::Fail(_) | ExprKind::Refuse(_)
        ),
    }
}
