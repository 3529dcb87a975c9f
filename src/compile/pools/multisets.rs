//! Lists whose order is never read. Exact odds keep such a `var` sorted, so that all the orders in
//! which its items may have come are one situation.

use crate::check::Footprint;
use crate::check::typed::{
    Arithmetic, Assign, Builtin, Expr, ExprKind, Id, LocalId, Place, Program, Type,
};
use crate::compile::builder::Builder;
use crate::compile::{Arg, Op};

use super::survey::{self, is_list};

/// The most calls that a list is followed through.
const DEEPEST: u32 = 3;

struct Search<'p> {
    program: &'p Program,
    list: LocalId,
    calls: u32,
}

impl Builder<'_> {
    pub(super) fn is_multiset(&self, id: LocalId) -> bool {
        let search = Search { program: self.program, list: id, calls: 0 };
        self.defers()
            && self.scope.locals.get(id.index()).is_some_and(|it| self.is_pool(&it.ty))
            && search.is_sortable(&self.scope.locals[id.index()].ty)
            && self.scope.code.is_some_and(|code| search.is_blind(code, false))
    }

    /// After an assignment. Taking items out leaves the rest in order.
    pub(in crate::compile) fn keep_sorted(&mut self, place: &Place, operator: Assign) {
        if let Place::Local(id) = *place
            && let list @ Arg::Register(out) = self.scope.places[id.index()]
            && operator != Assign::Subtract
            && self.is_multiset(id)
        {
            self.instruction(Op::Multiset, [list], out, None);
        }
    }
}

impl Search<'_> {
    /// Whether values that sort alike are the same.
    fn is_sortable(&self, ty: &Type) -> bool {
        let is_simple =
            |ty: &Type| matches!(ty, Type::Int | Type::Bool | Type::Enum(_) | Type::Text);
        match ty.item() {
            Type::Record(id) => self.program.records[*id].fields.iter().all(|it| is_simple(&it.ty)),
            item => is_simple(item),
        }
    }

    /// Whether the list's order can change nothing that some code does, nor its value, but for the
    /// order of that if it `is_multiset`.
    fn is_blind(&self, expr: &Expr, is_multiset: bool) -> bool {
        use Builtin::{All, Any, Count, Draw, Matches, Max, Min, Sorted, Sum};
        use ExprKind as K;
        if !expr.any(|it| matches!(it.kind, K::Local(id) if id == self.list)) {
            return true;
        }
        let footprint = |expr: &Expr| Footprint::of_expr(self.program, expr);
        // Whether only the items of each part matter, by its position.
        let parts = |is_loose: &dyn Fn(usize) -> bool| {
            let (mut at, mut is_blind) = (0, true);
            expr.children(&mut |part| {
                is_blind = is_blind && self.is_blind(part, is_loose(at));
                at += 1;
            });
            is_blind
        };
        match &expr.kind {
            K::Local(_) => is_multiset,
            // These may stop before the item that would be a mistake.
            K::Builtin(Any | All, _) if footprint(expr).fallible => parts(&|_| false),
            K::Builtin(Any | All | Count | Draw | Matches | Max | Min | Sorted | Sum, all) => {
                parts(&|at| at == 0 && is_list(&all[0].ty) && self.is_sortable(&all[0].ty))
            }
            K::In(..) => parts(&|at| at == 1),
            K::Arithmetic(operator, ..) if is_list(&expr.ty) => {
                parts(&|at| is_multiset || (at == 1 && *operator == Arithmetic::Subtract))
            }
            K::Comprehension(it) => {
                let is_pure = it.filter.iter().chain([&it.item]).all(|part| {
                    let Footprint { rolls, changes, refuses, asks, .. } = footprint(part);
                    let leaves = |it: &Expr| matches!(it.kind, K::Break | K::Skip | K::Fail(_));
                    !(rolls || changes || refuses || asks || part.any(leaves))
                        && survey::assigned([part]).is_empty()
                });
                parts(&|at| at == 0 && is_multiset && is_pure)
            }
            K::If { .. } => parts(&|at| at > 0 && is_multiset),
            K::Block(all) => parts(&|at| at + 1 == all.len() && is_multiset),
            K::Assign(place, operator, _) if let Place::Local(id) = **place => {
                parts(&|_| id == self.list || *operator == Assign::Subtract)
            }
            // Code that keeps no log says nothing.
            K::Say(words) if let K::Text(pieces) = &words.kind => {
                pieces.iter().all(|piece| self.is_blind(piece, is_list(&piece.ty)))
            }
            K::Call { function, receiver, arguments } if self.calls < DEEPEST => {
                let function = &self.program.functions[*function];
                let is_loose = |(position, value): &(u32, Expr)| {
                    let list = LocalId::new(*position as usize);
                    let inner = Search { list, calls: self.calls + 1, ..*self };
                    let defaults = function.parameters.iter().flat_map(|it| &it.default);
                    is_list(&value.ty)
                        && defaults
                            .chain([&function.body])
                            .all(|it| inner.is_blind(&it.expr, false))
                };
                let first = usize::from(receiver.is_some());
                parts(&|at| at >= first && is_loose(&arguments[at - first]))
            }
            _ => parts(&|_| false),
        }
    }
}
