//! `match` as a clause.
//!
//! Each arm's clauses are typed once, with the names that the arm declares in scope for that while.
//! Then each mode becomes a power of its own, which has no name: the declared power's clauses, and
//! after them the arm's. All later stages treat it as any other. A use starts in the declared power,
//! which only works out the mode.

use std::sync::Arc;

use super::Checker;
use super::clauses::{ClauseContext, classify};
use super::powers::{formulas, winning};
use crate::check::body::{Enclosing, Site};
use crate::check::item::Owner;
use crate::check::tables::{CheckedClause, CheckedMode, Interface, PowerMember, TargetArity};
use crate::check::typed::{
    Arm, Clause, ClauseKind, Context, ExprKind, Local, Mode, Parameter, Power, PowerId, Stage,
    Type, contexts_used,
};
use crate::check::validate::FlatPower;
use crate::diagnostic::check::Purpose;
use crate::source::Span;
use crate::syntax::ast::{self, ClauseKind as Ast};
use compact_str::CompactString;

/// Each `match` multiplies the modes of the others.
const MODE_LIMIT: usize = 256;

impl Checker {
    /// Takes from the arms what a command needs to know. Inputs of one name are one input.
    pub(super) fn outline_modes(&mut self, arms: &[ast::Mode], interface: &mut Interface) {
        for clause in arms.iter().flat_map(|arm| &arm.clauses) {
            match &clause.kind {
                Ast::Input { parameter, .. } => {
                    let (name, Parameter { heading, ty, .. }) =
                        (&parameter.heading.name, self.parameter(parameter, "input"));
                    let is_alike = |(other, named): &(CompactString, PowerMember)| {
                        *other == name.text
                            && named.declaration(&self.program).is_some_and(|it| *it.1 == ty)
                    };
                    if !interface.mode_inputs.iter().any(is_alike) {
                        let named = PowerMember::Input {
                            var: self.program.use_vars.push(Local { heading, ty, mutable: false }),
                            required: false,
                        };
                        match interface.mode_inputs.iter().find(|it| it.0 == name.text) {
                            Some(&(_, first)) => self.redeclared(name, first, named),
                            None => interface.add_mode_input(&name.text, named),
                        }
                    }
                }
                Ast::Target(_) => {
                    (interface.aim, interface.own_aim) = (TargetArity::Varied, TargetArity::Varied)
                }
                Ast::Maintain(_) => interface.maintained = true,
                Ast::Broken(_) => interface.incomplete = true,
                Ast::Modes { arms, .. } => self.outline_modes(arms, interface),
                _ => {}
            }
        }
    }

    pub(super) fn modes(
        &mut self,
        selector: &ast::Expr,
        arms: &[ast::Mode],
        within: &mut ClauseContext,
    ) -> ClauseKind {
        let checked: Vec<_> = arms.iter().map(|arm| self.arm(arm, within.owner)).collect();
        let site = Site {
            home: Enclosing::Power(within.owner, Stage::Input),
            ..within.site(Purpose::Guard)
        };
        let selector = self.formula(site, selector, &Type::Int);
        if let ExprKind::Match(_, typed) = &selector.expr.kind {
            let modes = typed.iter().zip(arms).zip(checked);
            within.arms = modes
                .map(|((typed, arm), clauses)| CheckedMode {
                    label: self.mode_label(typed),
                    doc: arm.doc.clone(),
                    clauses,
                })
                .collect();
        }
        ClauseKind::Modes(selector)
    }

    fn mode_label(&self, arm: &Arm) -> String {
        arm.label(|part| match part.kind {
            ExprKind::Variant(id, at) => {
                self.program.enums[id].variants[at as usize].words().into()
            }
            _ => self.tables.files.snippet(part.span).into(),
        })
    }

    fn arm(&mut self, arm: &ast::Mode, owner: Owner) -> Vec<Arc<CheckedClause>> {
        let (outer, mut clauses) = (self.tables.interface(owner).members.clone(), Vec::new());
        for clause in &arm.clauses {
            let is_of_use =
                classify(&clause.kind).0 >= Stage::Input && !matches!(clause.kind, Ast::Field(_));
            if !is_of_use && !matches!(clause.kind, Ast::Frequency { .. }) {
                let word = self
                    .tables
                    .files
                    .snippet(clause.span)
                    .split([' ', '{'])
                    .next()
                    .unwrap_or_default();
                let what = format!("`{word}`");
                self.plain().out_of_place(
                    &what,
                    "outside the `match`, since it holds for the power in every mode",
                    clause.span,
                );
                continue;
            }
            let interface = self.tables.interface(owner);
            let declared = match &clause.kind {
                Ast::Input { parameter: ast::Parameter { heading, .. }, .. } => interface
                    .mode_inputs
                    .iter()
                    .find(|it| it.0 == heading.name.text)
                    .map(|it| (&heading.name, it.1)),
                Ast::Let(ast::Binding { heading, .. }) => {
                    self.outline(clause, &mut Interface::default()).map(|it| (&heading.name, it))
                }
                _ => None,
            };
            if let Some((name, named)) = declared
                && let Some(first) =
                    self.tables.interface_mut(owner).members.insert(name.text.clone(), named)
            {
                self.redeclared(name, first, named);
            }
            clauses.push((clause, declared.map(|(_, named)| named)));
        }
        let checked = self.own_clauses(owner, &clauses);
        self.tables.interface_mut(owner).members = outer;
        checked
    }

    /// Makes a power for each arm of the next `match`, after the first `settled`, and so on down.
    pub(super) fn specialise(
        &mut self,
        id: PowerId,
        flat: FlatPower,
        settled: usize,
        made: &mut usize,
    ) {
        let Some(choice) = flat.clauses.iter().filter(|it| !it.arms.is_empty()).nth(settled) else {
            self.unset_fields(id);
            return self.pending.flattened.push(flat);
        };
        self.check_selector(id, &choice.clause);
        for CheckedMode { label, doc, clauses } in &choice.arms {
            *made += 1;
            if *made > MODE_LIMIT {
                let belongs =
                    format!("in another power: one can have no more than {MODE_LIMIT} modes");
                self.plain().out_of_place("this `match`", &belongs, choice.clause.span);
                return;
            }
            let clauses = winning(flat.clauses.iter().chain(clauses));
            let mut chosen =
                clauses.iter().filter(|it| !it.arms.is_empty()).take(settled + 1).peekable();
            let is_played = |it: &&Arc<CheckedClause>| {
                it.clause.is_of_a_mode() && chosen.next_if(|next| Arc::ptr_eq(next, it)).is_none()
            };
            let power = Power {
                action: false,
                clauses: clauses.iter().filter(is_played).map(|it| it.clause.clone()).collect(),
                modes: Vec::new(),
                mode: Some(Mode { of: id, label: label.clone(), doc: doc.clone() }),
                ..self.program.powers[id].clone()
            };
            let interface =
                Interface { formulas: formulas(&clauses), ..self.tables.powers[id].clone() };
            let mode = self.program.powers.push(power);
            self.tables.powers.push(interface);
            self.program.powers.get_mut(id).modes.push(mode);
            self.specialise(
                mode,
                FlatPower { owner: Owner::Power(mode), span: flat.span, clauses },
                settled + 1,
                made,
            );
        }
    }

    /// The mode comes before the targets and the `let`s, since it may have its own.
    fn check_selector(&mut self, id: PowerId, selector: &Clause) {
        let power = &self.program.powers[id];
        let is_late = |it: &Context| match it {
            Context::UseVar(var) => !power.inputs.contains(var),
            _ => matches!(it, Context::Target | Context::Targets),
        };
        if contexts_used(&power.clauses, |it| std::ptr::eq(it, selector)).iter().any(is_late) {
            let belongs =
                "inside `effect`: a power's mode is settled before its targets and its `let`s";
            let span = Span { end: selector.span.start + "match".len() as u32, ..selector.span };
            self.plain().out_of_place(
                "a `match` that depends on a target or a `let`",
                belongs,
                span,
            );
            self.program.powers.get_mut(id).clauses.retain(|it| it.stage != Stage::Input);
        }
    }
}
