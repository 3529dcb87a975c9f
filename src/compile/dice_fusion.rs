//! Dice joined with what consumes them, where no log needs them apart. Exact odds then fork over
//! the few results, and not over the many ways of reaching them.

use super::builder::Builder;
use super::{Arg, Dice, Op, Yield};
use crate::check::typed::{Arithmetic, Builtin, Comparison, Comprehension, Expr, ExprKind, Type};
use crate::dice::{End, Keep, Term};

impl<'a> Builder<'a> {
    pub(super) fn fused(&mut self, expr: &'a Expr) -> Option<Arg> {
        if self.unfused || (expr.ty != Type::Int && expr.ty != Type::Bool) {
            return None;
        }
        match &expr.kind {
            ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..) => {
                self.sum_of_dice(expr)
            }
            ExprKind::Compare(comparison, left, right) => {
                self.opposed(expr, *comparison, left, right)
            }
            ExprKind::Builtin(builtin, arguments) => match (builtin, &arguments[..]) {
                (_, [Expr { kind: ExprKind::Comprehension(it), .. }]) => {
                    self.folded(expr, *builtin, it)
                }
                (_, [Expr { kind: ExprKind::Faces(term), .. }]) => {
                    self.of_faces(expr, *builtin, term)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Joined dice cannot give a check or a save its natural roll, so while one is awaited `expr`
    /// runs as written.
    fn unless_armed(&mut self, expr: &'a Expr, fuse: impl FnOnce(&mut Self) -> Arg) -> Option<Arg> {
        let (result, apart, done) = (self.register(), self.mark(), self.mark());
        self.branch(Op::IfArmed, [], apart);
        let fused = fuse(self);
        self.assign(result, fused);
        self.jump(done);
        self.place(apart);
        self.unfused = true;
        let plain = self.expr(expr);
        self.unfused = false;
        self.assign(result, plain);
        self.place(done);
        Some(Arg::Register(result))
    }

    fn sum_of_dice(&mut self, sum: &'a Expr) -> Option<Arg> {
        let mut terms = Vec::new();
        signed(sum, 1, &mut terms);
        self.can_join(&terms).then(|| self.unless_armed(sum, |this| this.joined(terms)))?
    }

    /// `a >= b` with dice on both sides is `a - b >= 0`.
    fn opposed(
        &mut self,
        expr: &'a Expr,
        comparison: Comparison,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Option<Arg> {
        let mut terms = Vec::new();
        signed(left, 1, &mut terms);
        signed(right, -1, &mut terms);
        self.can_join(&terms).then(|| {
            self.unless_armed(expr, |this| {
                let margin = this.joined(terms);
                this.value(Op::Compare(comparison), [margin, Arg::Int(0)])
            })
        })?
    }

    fn can_join(&self, terms: &[(i64, &Expr)]) -> bool {
        terms.iter().filter(|(_, term)| matches!(term.kind, ExprKind::Dice(_))).count() > 1
            && terms.iter().all(|(_, term)| term.ty == Type::Int && !self.may_change(term))
    }

    fn joined(&mut self, terms: Vec<(i64, &'a Expr)>) -> Arg {
        let dice = terms.iter().filter_map(|(sign, term)| match &term.kind {
            ExprKind::Dice(dice) => Some((*sign, &**dice)),
            _ => None,
        });
        let mut total = self.roll(dice, Yield::Total, false);
        for (sign, term) in
            terms.into_iter().filter(|(_, term)| !matches!(term.kind, ExprKind::Dice(_)))
        {
            let value = self.expr(term);
            let operator = if sign > 0 { Arithmetic::Add } else { Arithmetic::Subtract };
            total = self.arithmetic(operator, total, value, &Type::Int);
        }
        total
    }

    fn of_faces(&mut self, expr: &'a Expr, builtin: Builtin, term: &'a Term<Expr>) -> Option<Arg> {
        let some_dice = matches!(term.count.kind, ExprKind::Int(1..)) && term.keep.is_none();
        let end = match builtin {
            _ if term.successes.is_some() => return None,
            Builtin::Sum => return Some(self.roll([(1, term)], Yield::Total, false)),
            Builtin::Max if some_dice => End::Highest,
            Builtin::Min if some_dice => End::Lowest,
            _ => return None,
        };
        self.unless_armed(expr, |this| {
            let mut args = vec![Arg::Int(1)];
            let term = Term {
                keep: Some(Keep { drop: false, end, count: 0 }),
                ..this.numbers(term, &mut args)
            };
            this.value(dice(term, Yield::Total), args)
        })
    }

    fn folded(&mut self, expr: &'a Expr, builtin: Builtin, it: &'a Comprehension) -> Option<Arg> {
        use Builtin::{All, Any, Count, Max, Min, Sum};
        let mut parts = it.filter.iter().chain([&it.item]);
        match (&it.over.kind, builtin) {
            (ExprKind::Faces(term), Sum | Count | Any | All)
                if term.successes.is_none()
                    && !parts.any(|part| self.may_roll(part) || self.may_change(part)) =>
            {
                self.unless_armed(expr, |this| {
                    let total = this.scored(builtin, it, term);
                    match builtin {
                        Any => this.value(Op::Compare(Comparison::Greater), [total, Arg::Int(0)]),
                        All => this.value(Op::Not, [total]),
                        _ => total,
                    }
                })
            }
            (_, Sum | Count) => Some(self.running_total(it, builtin == Count)),
            (_, Min | Max | Any | All) if self.rolls_for_each(it) => {
                Some(self.running(builtin, it))
            }
            _ => None,
        }
    }

    /// `min`, `max`, `any` or `all`, keeping a list of only the item that decides it so far.
    fn running(&mut self, builtin: Builtin, it: &'a Comprehension) -> Arg {
        let (kept, fold) = (self.register(), || Op::Builtin { builtin, whole: true });
        self.instruction(Op::List, [], kept, None);
        self.each_value(it, |this, value| {
            this.instruction(Op::Push, [Arg::Register(kept), value], kept, None);
            let deciding = this.value(fold(), [Arg::Register(kept)]);
            this.instruction(Op::List, [deciding], kept, None);
        });
        self.fold(it, self.length());
        self.value(fold(), [Arg::Register(kept)])
    }

    /// Scores each face that a die can show, and rolls for the sum of the scores. If the faces
    /// cannot be listed, it scores those that are rolled.
    fn scored(&mut self, builtin: Builtin, it: &'a Comprehension, term: &'a Term<Expr>) -> Arg {
        let mut args = Vec::new();
        let term = self.numbers(term, &mut args);
        let (total, faces, unlisted, done) =
            (self.register(), self.register(), self.mark(), self.mark());
        self.instruction(dice(term.clone(), Yield::Possible), args.clone(), faces, Some(unlisted));
        let scores = self.scores(builtin, it, Arg::Register(faces));
        self.instruction(
            dice(term.clone(), Yield::Score),
            args.iter().copied().chain([scores]),
            total,
            None,
        );
        self.jump(done);
        self.place(unlisted);
        let faces = self.value(dice(term, Yield::Faces), args);
        let scores = self.scores(builtin, it, faces);
        self.instruction(Op::Builtin { builtin: Builtin::Sum, whole: true }, [scores], total, None);
        self.place(done);
        Arg::Register(total)
    }

    fn scores(&mut self, builtin: Builtin, it: &'a Comprehension, faces: Arg) -> Arg {
        let scores = self.register();
        self.instruction(Op::List, [], scores, None);
        self.for_items(faces, false, |this, face, _| {
            let (score, rejected) = (this.copy(Arg::Int(0)), this.mark());
            let value = this.comprehended(it, face, rejected);
            let value = match builtin {
                Builtin::Count => Arg::Int(1),
                Builtin::All => this.value(Op::Not, [value]),
                _ => value,
            };
            this.assign(score, value);
            this.place(rejected);
            this.instruction(Op::Push, [Arg::Register(scores), Arg::Register(score)], scores, None);
        });
        Arg::Register(scores)
    }
}

fn dice(term: Term<usize>, yields: Yield) -> Op {
    Op::Roll(Box::new(Dice { terms: vec![(1, term)], yields, in_sum: false }))
}

/// The terms of a sum, each with its sign.
fn signed<'a>(sum: &'a Expr, sign: i64, terms: &mut Vec<(i64, &'a Expr)>) {
    match &sum.kind {
        ExprKind::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract), left, right) => {
            signed(left, sign, terms);
            signed(right, if *operator == Arithmetic::Add { sign } else { -sign }, terms);
        }
        _ => terms.push((sign, sum)),
    }
}
