//! Calls of functions, spelt out or named.

use super::names::{fits, named};
use super::*;
use crate::check::Item;
use crate::check::typed::*;

impl<'a> Reader<'a> {
    /// A function as a statement about its creature, where its name reads as one and has a doc
    /// comment to explain it.
    fn fact(&self, id: FunctionId, me: &Formula, given: &[(u32, Formula)]) -> Option<Formula> {
        let (function, name) = (&self.program.functions[id], self.entry(Item::Function(id)));
        function.heading.doc.as_ref()?;
        match given {
            [] => claims::predicate(me, &name),
            [(0, who)] if function.parameters[0].ty == Type::Creature => {
                claims::relation(me, &name, who).or_else(|| claims::predicate(who, &name))
            }
            _ => None,
        }
    }

    /// A short function is spelt out. Any other is named, with the arguments that were given.
    pub(super) fn call(
        &mut self,
        id: FunctionId,
        me: Formula,
        given: Vec<(u32, Formula)>,
    ) -> Formula {
        let Function { heading, parameters, returns, body } = &self.program.functions[id];
        let fact = self.fact(id, &me, &given).filter(|_| *returns == Type::Bool);
        let mut arguments = Vec::new();
        for (position, parameter) in (0..).zip(parameters) {
            let given = given.iter().find(|(at, _)| *at == position).map(|(_, it)| it.clone());
            let argument = given
                .or_else(|| self.open(parameter.default.as_ref()?, me.clone(), arguments.clone()));
            arguments.push(
                argument.unwrap_or_else(|| named(title(&parameter.heading).into(), &parameter.ty)),
            );
        }
        if is_formula(&body.expr)
            && let Some(formula) = self.open(body, me.clone(), arguments)
            && (formula.value().is_some() || (fact.is_none() && fits(&formula, heading)))
        {
            return formula;
        }
        if let Some(fact) = fact {
            return fact;
        }
        let mut name = self.entry(Item::Function(id));
        if !given.is_empty() {
            name = phrase![
                name,
                " for ",
                Phrase::listed(given.iter().map(|(_, it)| it.operand()), "and")
            ];
        }
        if self.rolls(id) {
            name = name.rolled();
        }
        match (returns, &me) {
            (Type::Bool, _) => claims::flag(&me, name),
            (_, Formula::You(_)) => Formula::Noun(name.definite()),
            _ => Formula::Noun(phrase![me.possessive(), " ", name]),
        }
    }
}

/// Whether code works its value out without loops or assignments, so that words can follow it.
pub(super) fn is_formula(expr: &Expr) -> bool {
    use ExprKind as K;
    !expr.any(|it| {
        matches!(it.kind, K::Assign(..) | K::For { .. } | K::While { .. } | K::Repeat { .. })
    })
}
