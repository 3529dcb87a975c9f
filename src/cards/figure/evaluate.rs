//! Asking the interpreter for the value of one operation whose operands are known.

use super::{Figure, Reader, Scope};
use crate::check::Footprint;
use crate::check::typed::{Body, Context, Expr, ExprKind, Id, Local, LocalId, Type, Verb};
use crate::vm::Value;

/// The operands of the operations whose operands can be put in, in the order of `Expr::children`.
pub(super) fn operands(kind: &mut ExprKind) -> Vec<&mut Expr> {
    use ExprKind as K;
    match kind {
        K::Negate(a) | K::Not(a) | K::Duration(a, _) | K::Item(a, _) | K::HasTrait(a, _) => vec![a],
        K::Known(a, _) | K::Match(a, _) | K::Has { who: a, by: None, .. } => vec![a],
        K::Arithmetic(_, a, b) | K::Compare(_, a, b) | K::In(a, b) => vec![a, b],
        K::Index(a, b) | K::Range(a, b) => vec![a, b],
        K::List(all) | K::Builtin(_, all) => all.iter_mut().collect(),
        K::Read(slot) | K::Base(slot) | K::Maximum(slot) | K::OfTemplate { slot, .. } => {
            [&mut slot.of].into_iter().chain(&mut slot.index).collect()
        }
        K::Call { receiver, arguments, .. } => {
            let arguments = arguments.iter_mut().map(|(_, it)| it);
            receiver.as_deref_mut().into_iter().chain(arguments).collect()
        }
        K::Record(_, arguments) => arguments.iter_mut().map(|(_, it)| it).collect(),
        K::Command(it) if it.verb == Verb::Knows && it.arguments.is_empty() => vec![&mut it.who],
        _ => Vec::new(),
    }
}

/// Reads a new local.
pub(crate) fn local(locals: &mut Vec<Local>, ty: &Type) -> Expr {
    locals.push(Local { heading: Default::default(), ty: ty.clone(), mutable: false });
    let kind = ExprKind::Local(LocalId::new(locals.len() - 1));
    Expr { kind, ty: ty.clone(), span: Default::default() }
}

impl Reader<'_> {
    /// The value, unless it is rolled, or play could change it in a way that no sheet tells.
    pub(super) fn evaluate(&self, expr: &Expr, known: &[Figure], scope: &Scope) -> Option<Figure> {
        let value = |figure: &Figure| match figure {
            Figure::You => self.character.map(Value::from),
            _ => figure.value().cloned(),
        };
        let mut given: Vec<_> = scope.bound.iter().map(|it| value(it.as_ref()?)).collect();
        let mut body = Body { locals: scope.locals.to_vec(), expr: expr.clone() };
        for (operand, figure) in operands(&mut body.expr.kind).into_iter().zip(known) {
            given.push(Some(value(figure)?));
            *operand = local(&mut body.locals, &operand.ty);
        }
        let is_inner = |id: LocalId| expr.span.contains(body.locals[id.index()].heading.span);
        let is_open = body.expr.any(|part| match part.kind {
            ExprKind::Local(id) => given[id.index()].is_none() && !is_inner(id),
            // Unless it is written, `self` is only the owner of a power or of a stat.
            ExprKind::Context(it) => it != Context::SelfCreature || !part.span.range().is_empty(),
            // Conditions come and go, so a card says "if" of them.
            ExprKind::Has { .. } | ExprKind::Broken => true,
            _ => false,
        });
        let read = (!is_open).then(|| Footprint::of_expr(self.program, &body.expr))?;
        let reads_sheet = read.statuses || read.others || !read.attributes.is_empty();
        let is_passing = read.rolls || read.changes || read.now || read.acting || read.outcome;
        (!is_passing && (!reads_sheet || known.first() == Some(&Figure::You))).then_some(())?;

        let (engine, given) = (self.press.engine, given.into_iter().map(Option::unwrap_or_default));
        let found = match self.rehearsal.filter(|_| reads_sheet).map(|it| (it, it.prices(&read))) {
            Some((rehearsal, prices)) if rehearsal.disturbs(self, &read) || !prices.is_empty() => {
                // What is left of a resource is known only if its price is.
                let is_known = |it| matches!(self.unpaid().plainly(it), Some(Figure::Known(..)));
                prices.into_iter().all(is_known).then_some(())?;
                rehearsal.value(self, body, given.collect())
            }
            _ => {
                let code = engine.quiet.probe(&body.locals, &body.expr);
                let given = [Value::NOBODY].into_iter().chain(given).collect();
                engine.probe(&code, self.press.world.clone(), given)
            }
        };
        Some(Figure::Known(found?, expr.ty.clone()))
    }
}
