//! Working out the types of constants, derived values, rolls and reports, in whatever order they
//! are declared.
//!
//! A declaration that meets another whose type is unknown is set aside, and checked again after
//! that one. A list stands in for recursion, so that no chain of them is too long.

use rustc_hash::FxHashSet;

use super::{ActiveDeclaration, Checker, Declarations};
use crate::check::Item;
use crate::check::body::{Enclosing, Site, Typer};
use crate::check::typed::{AttributeKind, Body, Type};
use crate::diagnostic::check::Purpose;
use crate::syntax::ast::{self, DeclarationKind as Ast};

impl Checker {
    pub(super) fn infer(&mut self, declared: &[ActiveDeclaration], by_item: &Declarations) {
        let items = || declared.iter().filter_map(|it| it.item);
        self.settle(items().filter(|item| matches!(item, Item::Const(_))), by_item);
        for it in declared {
            if let Some(Item::Attribute(id)) = it.item {
                self.enter(it.written);
                self.index_bounds(id, it);
            }
        }
        self.settle(items(), by_item);
    }

    fn settle(&mut self, items: impl DoubleEndedIterator<Item = Item>, by_item: &Declarations) {
        let mut waiting: Vec<Item> = items.rev().collect();
        let mut started = FxHashSet::default();
        self.collector.awaited.clear();
        while let Some(item) = waiting.pop() {
            let Some(it) = by_item.get(&item).filter(|_| self.tables.untyped.contains(&item))
            else {
                continue;
            };
            started.insert(item);
            let mark = self.collector.mark();
            self.attempt(item, it);
            // One that has started is waiting for this one: the cycle is reported later.
            self.collector.awaited.retain(|awaited| !started.contains(awaited));
            if self.collector.awaited.is_empty() {
                self.tables.untyped.remove(&item);
            } else {
                self.collector.rewind(mark);
                waiting.push(item);
                waiting.append(&mut self.collector.awaited);
            }
        }
    }

    fn attempt(&mut self, item: Item, it: &ActiveDeclaration) {
        self.enter(it.written);
        if let (Item::Scenario(id), Ast::Scenario { parameters, benchmark, body }) =
            (item, &it.written.ast.kind)
        {
            let defaults =
                if benchmark.is_some() { Purpose::Benchmark } else { Purpose::EventDefault };
            self.scenario(id, parameters, defaults, body);
            return benchmark.iter().for_each(|benchmark| self.benchmark(id, benchmark));
        }
        let was = self.of_original(it, |checker, kind| checker.value_type(item, kind));
        let hint = was.clone().unwrap_or(Type::Any);
        let ((body, mut ty), effects) =
            self.recording(|checker| checker.inferred(item, &it.written.ast.kind, &hint));
        if let Some((original, was)) = it.original.zip(was).filter(|(_, was)| *was != Type::Any) {
            if !self.program.fits(&ty, &was) {
                self.override_mismatch(
                    it.written,
                    original,
                    self.program.show_type(&was),
                    self.program.show_type(&ty),
                );
            }
            ty = was;
        }
        self.tables.effects.insert(item, effects);
        match item {
            Item::Const(id) => {
                let known = self.tables.constant(&body.expr);
                known.inspect(|&value| self.tables.constants.insert(id, value));
                let constant = self.program.consts.get_mut(id);
                (constant.value, constant.ty) = (body, ty);
            }
            Item::Attribute(id) => {
                let attribute = self.program.attributes.get_mut(id);
                attribute.ty = ty;
                if let AttributeKind::Derived(formula) | AttributeKind::Roll(formula) =
                    &mut attribute.kind
                {
                    *formula = body;
                }
            }
            _ => {}
        }
    }

    /// The type that a declaration states, or else that of its formula.
    pub(super) fn value_type(&mut self, item: Item, kind: &Ast) -> Type {
        match kind {
            Ast::Stat { ty, .. } => self.plain().resolve_type(ty),
            Ast::Resource(_) => Type::Int,
            _ => self.inferred(item, kind, &Type::Any).1,
        }
    }

    fn inferred(&mut self, item: Item, kind: &Ast, hint: &Type) -> (Body, Type) {
        let (index, stated, formula, purpose) = match kind {
            Ast::Const { ty, value } => (None, ty.as_ref(), value, Purpose::Const),
            Ast::Derived { index, ty, formula } => {
                (index.as_ref(), ty.as_ref(), formula, Purpose::Derived)
            }
            Ast::Roll { index, formula } => (index.as_ref(), None, formula, Purpose::Roll),
            _ => return (Body::pending(), Type::Any),
        };
        let stated = stated.map(|ty: &ast::Type| self.plain().resolve_type(ty));
        let check = |typer: &mut Typer| match &stated {
            Some(ty) => typer.expect_for(formula, ty, Some(typer.view.program.heading(item))),
            // An override keeps dice unrolled if the original does.
            None if purpose == Purpose::Const && keeps_dice(hint) => typer.expect(formula, hint),
            None => typer.value(formula, hint),
        };
        let body = match item {
            Item::Attribute(id) => self.attribute_body(id, index, purpose, check),
            _ => self.body(Site::new(Enclosing::Nowhere, purpose), check),
        };
        let ty = stated.unwrap_or_else(|| body.expr.ty.clone());
        (body, ty)
    }
}

fn keeps_dice(ty: &Type) -> bool {
    match ty {
        Type::List(item) => keeps_dice(item),
        _ => *ty == Type::Dice,
    }
}
