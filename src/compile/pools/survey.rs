//! What a region can hold: code that only rolls and computes, readings of play that can be made
//! before it, and lookups of stats, named rolls and conditions, which are made as it is traced.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::check::Footprint;
use crate::check::typed::{
    Assign, Builtin, Context, Expr, ExprKind, FunctionId, LocalId, Member, Parameter, Place,
    Program, Type,
};
use crate::compile::builder::Builder;

pub(super) type Locals = BTreeSet<LocalId>;

pub(super) struct Survey<'s, 'e> {
    program: &'e Program,
    /// The locals whose values are not known before the region.
    inner: &'s Locals,
    /// The other locals that it needs.
    pub outer: Locals,
    pub readings: Vec<&'e Expr>,
    pub looks_up: bool,
    /// Whether a list that is held must be an input itself, and no mere part of a reading.
    is_lazy: bool,
    /// Whether there is only one event that the code can be answering.
    knows_event: bool,
    functions: FxHashSet<FunctionId>,
    /// Whether a function is being surveyed, whose locals are its own.
    is_called: bool,
    is_in_loop: bool,
}

pub(super) fn is_list(ty: &Type) -> bool {
    matches!(ty, Type::List(_))
}

/// Whether it reads a list from where one can be kept.
pub(super) fn is_held(expr: &Expr) -> bool {
    use ExprKind as K;
    is_list(&expr.ty)
        && (matches!(expr.kind, K::Local(_) | K::Context(_) | K::Read(_) | K::Base(_))
            || is_of_event(expr))
}

fn is_of_event(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Item(of, _) if matches!(of.ty, Type::Event(_)))
}

fn gather<'e>(
    exprs: impl IntoIterator<Item = &'e Expr>,
    pick: impl Fn(&ExprKind) -> Option<LocalId>,
) -> Locals {
    let mut found = Locals::new();
    exprs.into_iter().for_each(|expr| expr.walk(&mut |it| found.extend(pick(&it.kind))));
    found
}

fn assignee(kind: &ExprKind) -> Option<LocalId> {
    match kind {
        ExprKind::Assign(place, ..) if let Place::Local(id) = **place => Some(id),
        _ => None,
    }
}

/// The locals that some code declares.
pub(super) fn bound<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Locals {
    gather(exprs, |kind| match kind {
        ExprKind::Let(id, _) | ExprKind::For { item: id, .. } => Some(*id),
        ExprKind::Comprehension(it) => Some(it.local),
        ExprKind::Contest(it) => Some(it.roller),
        _ => None,
    })
}

pub(super) fn assigned<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Locals {
    gather(exprs, assignee)
}

/// The `int`s from outside that some statements only add to, and do not read once they have begun to.
pub(super) fn totals(statements: &[Expr]) -> Locals {
    let mut totals = &assigned(statements) - &bound(statements);
    let mut begun = Locals::new();
    for statement in statements {
        begun.extend(assigned([statement]));
        statement.walk(&mut |it| match &it.kind {
            ExprKind::Local(id) if begun.contains(id) => _ = totals.remove(id),
            ExprKind::Assign(_, operator, amount)
                if let Some(id) = assignee(&it.kind)
                    && (*operator == Assign::Set || amount.ty != Type::Int) =>
            {
                totals.remove(&id);
            }
            _ => {}
        });
    }
    totals
}

/// The locals that some code reads or assigns.
pub(super) fn mentioned<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Locals {
    gather(exprs, |kind| if let ExprKind::Local(id) = kind { Some(*id) } else { assignee(kind) })
}

impl<'a> Builder<'a> {
    pub(super) fn survey<'s>(&self, inner: &'s Locals, is_lazy: bool) -> Survey<'s, 'a> {
        let (outer, readings, looks_up, functions, is_called, is_in_loop) = Default::default();
        let (program, knows_event) = (self.program, self.power.is_none());
        Survey {
            program,
            inner,
            outer,
            readings,
            looks_up,
            is_lazy,
            knows_event,
            functions,
            is_called,
            is_in_loop,
        }
    }
}

impl<'e> Survey<'_, 'e> {
    /// Whether a region can hold an expression. `is_sure` if it is evaluated on every path.
    pub(super) fn admits(&mut self, expr: &'e Expr, is_sure: bool) -> bool {
        use ExprKind as K;
        let is_always_whole = match &expr.kind {
            K::Local(id) => return self.local(*id),
            K::Break => return self.is_in_loop,
            _ if is_sure && self.is_settled(expr) && self.admits_reading(expr, true) => {
                return true;
            }
            K::Assign(..) if assignee(&expr.kind).is_some() => true,
            // A reading can be of a counter, which a lookup cannot.
            _ if self.reads_play(expr) && self.admits_reading(expr, is_sure) => return true,
            K::Read(_)
            | K::Has { by: None, .. }
            | K::Stacks { by: None, .. }
            | K::Context(Context::SelfCreature) => {
                self.looks_up = true;
                true
            }
            K::Call { function, .. } if self.admits_function(*function) => true,
            K::Record(id, _) if self.admits_defaults(&self.program.records[*id].fields) => true,
            // An order that dice decide is one roll already: see `analysis::ranking`.
            K::Builtin(Builtin::SortedBy, list) if self.rolls_keys(&list[0]) => return false,
            K::Builtin(builtin, _) if *builtin != Builtin::Templates => true,
            K::Int(_) | K::Number(_) | K::Bool(_) | K::Literal(_) | K::Variant(..) => true,
            K::Creature(_) | K::Condition(_) | K::Template(_) | K::Nobody | K::Const(_) => true,
            K::Variants(_) | K::List(_) | K::Range(..) | K::Item(..) | K::Index(..) => true,
            K::Dice(_) | K::Faces(_) | K::KeptDice(_) | K::Negate(_) | K::Not(_) | K::Let(..) => {
                true
            }
            K::Arithmetic(..) | K::Compare(..) | K::In(..) | K::Block(_) => true,
            K::And(..) | K::Or(..) | K::If { .. } | K::Match(..) => false,
            K::For { .. } | K::While { .. } | K::Repeat { .. } => false,
            // Like items are worked out once for all, which must not show.
            K::Comprehension(_) if assigned([expr]).is_subset(&bound([expr])) => false,
            _ => return self.admits_reading(expr, is_sure),
        };
        let is_loop = matches!(expr.kind, K::For { .. } | K::While { .. } | K::Repeat { .. });
        // A `break` may leave statements, but nothing that has a value.
        let is_statement = matches!(expr.ty, Type::Nothing | Type::Any)
            && matches!(expr.kind, K::Block(_) | K::If { .. } | K::Match(..));
        let (outer, mut is_first, mut fits) = (self.is_in_loop, true, true);
        expr.children(&mut |child| {
            self.is_in_loop = if is_loop { !is_first } else { outer && is_statement };
            fits = fits && self.admits(child, is_sure && (is_always_whole || is_first));
            is_first = false;
        });
        self.is_in_loop = outer;
        fits
    }

    /// Whether it is a figure that outer locals decide. As a reading it lets plays that differ in
    /// those, and not in it, share their odds.
    fn is_settled(&self, expr: &Expr) -> bool {
        matches!(expr.ty, Type::Int | Type::Bool) && {
            let free = &mentioned([expr]) - &bound([expr]);
            !free.is_empty() && free.is_disjoint(self.inner)
        }
    }

    /// Of a list of `[item, key]`.
    fn rolls_keys(&self, list: &Expr) -> bool {
        matches!(&list.kind, ExprKind::Comprehension(it)
            if matches!(&it.item.kind, ExprKind::List(pair)
                if Footprint::of_expr(self.program, &pair[1]).rolls))
    }

    fn reads_play(&self, expr: &Expr) -> bool {
        use ExprKind as K;
        match expr.kind {
            K::Call { .. } if !self.is_called => {
                let footprint = Footprint::of_expr(self.program, expr);
                footprint.statuses || !footprint.attributes.is_empty()
            }
            K::Read(_) | K::Has { .. } | K::Stacks { .. } | K::Context(_) => true,
            _ => is_of_event(expr),
        }
    }

    fn local(&mut self, id: LocalId) -> bool {
        if !self.is_called && !self.inner.contains(&id) {
            self.outer.insert(id);
        }
        true
    }

    fn admits_function(&mut self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        if !self.functions.insert(id) {
            return true;
        }
        let earlier = self.functions.clone();
        let fits =
            self.admits_defaults(&function.parameters) && self.admits_called(&function.body.expr);
        if !fits {
            // Those that it calls were admitted on the hope that it would be.
            self.functions = earlier;
            self.functions.remove(&id);
        }
        fits
    }

    fn admits_defaults(&mut self, parameters: &'e [Parameter]) -> bool {
        parameters.iter().flat_map(|it| &it.default).all(|it| self.admits_called(&it.expr))
    }

    fn admits_called(&mut self, body: &'e Expr) -> bool {
        let outer = (self.is_called, self.is_in_loop);
        (self.is_called, self.is_in_loop) = (true, false);
        let fits = self.admits(body, false);
        (self.is_called, self.is_in_loop) = outer;
        fits
    }

    /// A reading is made beforehand, so unless it is sure to be made, it must not be able to fail.
    fn admits_reading(&mut self, expr: &'e Expr, is_sure: bool) -> bool {
        use ExprKind as K;
        let is_odd = |it: &Expr| {
            matches!(it.kind, K::Odds(..) | K::Scenario(..) | K::Report(..) | K::Expect { .. })
                || matches!(
                    it.kind,
                    K::Ask { .. } | K::Pick { .. } | K::Say(_) | K::Supply(_) | K::Answers(_)
                )
                || matches!(it.kind, K::Break | K::Skip | K::Fail(_) | K::Assign(..) | K::Broken)
        };
        let hides_list = self.is_lazy && !is_held(expr) && expr.any(is_held);
        if self.is_called || expr.ty == Type::Nothing || expr.any(is_odd) || hides_list {
            return false;
        }
        let may_be_missing = |it: &Expr| match it.kind {
            K::Context(Context::Event(..)) => !self.knows_event,
            _ => matches!(it.kind, K::Context(Context::Member(Member::Choice(_)))),
        };
        let footprint = Footprint::of_expr(self.program, expr);
        let fits = !(footprint.rolls || footprint.asks || footprint.changes || footprint.refuses)
            && (is_sure || !(footprint.fallible || expr.any(may_be_missing)))
            && (&mentioned([expr]) - &bound([expr])).is_disjoint(self.inner);
        self.readings.extend(fits.then_some(expr));
        fits
    }
}
