//! Warnings about a power, or a trait, as a whole.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::{Bounds, Knowledge, Subject};
use crate::check::facts::{Facts, Owner, Shape};
use crate::check::judge::Assembly;
use crate::check::notes::{Note, Want};
use crate::check::typed::*;
use crate::diagnostic::check::Warning;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::Span;

struct Linter<'a> {
    assembly: &'a Assembly,
    program: &'a Program,
    facts: &'a Facts,
    shape: &'a Shape,
    blamed: &'a mut FxHashSet<(Span, Span)>,
    found: Vec<Diagnostic>,
}

pub(super) fn lint(
    assembly: &Assembly,
    program: &Program,
    facts: &Facts,
    blamed: &mut FxHashSet<(Span, Span)>,
) -> Vec<Diagnostic> {
    let shape = facts.shape(assembly.owner);
    let mut linter = Linter { assembly, program, facts, shape, blamed, found: Vec::new() };
    if !shape.incomplete {
        linter.replaced_clauses();
        linter.requirements();
        linter.payment();
        if let Owner::Power(_) = assembly.owner {
            linter.unread();
        }
    }
    linter.found
}

impl<'a> Linter<'a> {
    fn clauses(&self) -> impl Iterator<Item = &'a Clause> + use<'a> {
        self.assembly.pieces.iter().map(|piece| &*piece.clause)
    }

    /// Warns about a clause, or about the power's name if the clause is a trait's.
    fn warn(&mut self, clause: Span, warning: impl FnOnce(String) -> Warning) {
        if let Some(span) = self.assembly.blame(clause, clause, self.program, self.blamed) {
            self.found.push(
                warning(self.program.heading(self.assembly.owner.item()).name.to_string()).at(span),
            );
        }
    }

    fn replaced_clauses(&mut self) {
        let mut later = FxHashMap::default();
        for Clause { kind, span } in self.shape.pieces.iter().rev().map(|piece| &*piece.clause) {
            let Some(later) = kind.unique().and_then(|key| later.insert(key, *span)) else {
                continue;
            };
            let clause =
                self.facts.files.snippet(*span).split([' ', '=']).next().unwrap_or_default();
            // A field's default may be followed by its value.
            if !clause.starts_with("field") {
                self.found.push(Warning::ReplacedClause { clause: clause.into(), later }.at(*span));
            }
        }
    }

    fn requirements(&mut self) {
        let mut knowledge = Knowledge::new(self.program, self.facts, self.shape);
        for clause in self.clauses().filter(|_| self.shape.settled) {
            if let ClauseKind::Training(most) = clause.kind {
                knowledge.learn(
                    Subject::Context(Context::Member(Member::Training)),
                    Bounds(1, most.into()),
                );
            }
        }
        let mut earlier = Vec::new();
        for clause in self.clauses() {
            if let ClauseKind::Requires(demand) = &clause.kind
                && !self.demand("requires", &demand.condition.expr, &mut knowledge, &mut earlier)
            {
                return;
            }
        }
    }

    /// Yields whether the test can hold after the `earlier` ones, which it joins.
    fn demand(
        &mut self,
        keyword: &'static str,
        test: &'a Expr,
        knowledge: &mut Knowledge,
        earlier: &mut Vec<&'a Expr>,
    ) -> bool {
        if knowledge.assume(test, true) {
            earlier.push(test);
            return true;
        }
        let both_hold = |first: Option<&Expr>| {
            let mut knowledge = Knowledge::new(self.program, self.facts, self.shape);
            first.into_iter().chain([test]).all(|it| knowledge.assume(it, true))
        };
        let rival = earlier
            .iter()
            .find(|&&first| both_hold(None) && !both_hold(Some(first)))
            .map(|it| it.span);
        self.warn(test.span, |power| Warning::NeverHolds {
            power,
            keyword,
            test: test.span,
            earlier: rival,
        });
        false
    }

    /// Goes through the inputs, `let`s, `needs` and costs, as a use does.
    fn payment(&mut self) {
        let mut knowledge = Knowledge::new(self.program, self.facts, self.shape);
        let (mut earlier, mut owed) = (Vec::new(), FxHashMap::default());
        for clause in self.clauses() {
            match &clause.kind {
                ClauseKind::Input {
                    var,
                    within: Some(Body { expr: Expr { kind: ExprKind::Range(from, to), .. }, .. }),
                    ..
                } => {
                    knowledge.learn(
                        Subject::Context(Context::UseVar(*var)),
                        Bounds(knowledge.bounds(from).0, knowledge.bounds(to).1),
                    );
                }
                ClauseKind::Let(var, value) => knowledge
                    .learn(Subject::Context(Context::UseVar(*var)), knowledge.bounds(&value.expr)),
                ClauseKind::Needs(demand)
                    if !self.demand(
                        "needs",
                        &demand.condition.expr,
                        &mut knowledge,
                        &mut earlier,
                    ) =>
                {
                    return;
                }
                ClauseKind::Cost(cost) => self.cost(cost, clause.span, &knowledge, &mut owed),
                ClauseKind::Maintain(maintain) => {
                    for (cost, _) in &maintain.upkeep {
                        self.cost(
                            cost,
                            cost.amount.expr.span,
                            &knowledge,
                            &mut FxHashMap::default(),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// `owed` is the least that earlier costs take of each resource.
    fn cost(
        &mut self,
        cost: &Cost,
        span: Span,
        knowledge: &Knowledge,
        owed: &mut FxHashMap<AttributeId, i64>,
    ) {
        let Attribute { heading, kind: AttributeKind::Resource(resource), .. } =
            &self.program.attributes[cost.resource]
        else {
            return;
        };
        let before =
            if cost.index.is_none() { owed.get(&cost.resource).copied().unwrap_or(0) } else { 0 };
        let least = before.saturating_add(knowledge.bounds(&cost.amount.expr).0.max(0));
        let most = knowledge.capacity(cost.resource).1;
        if cost.when.is_none() {
            owed.insert(cost.resource, least);
        }
        if least > most && before <= most && least > 0 {
            let (limit, resource) = (resource.max.expr.span, heading.name.to_string());
            self.warn(span, |power| Warning::UnpayableCost {
                power,
                resource,
                least,
                most,
                cost: span,
                limit,
            });
        }
    }

    /// What a power works out and never looks at. A trait's names are on offer, and need not be taken up.
    fn unread(&mut self) {
        let readings = self.assembly.pieces.iter().flat_map(|piece| &piece.readings);
        let wants = readings.flat_map(|reading| reading.notes.iter()).filter_map(
            |&(note, span)| match note {
                Note::Wants(want) => Some((want, span)),
                _ => None,
            },
        );
        let wanted: FxHashMap<Want, Span> = wants.collect();
        for clause in self.clauses() {
            match clause.kind {
                ClauseKind::Save { .. } if !wanted.contains_key(&Want::Save) => {
                    self.warn(clause.span, |power| Warning::UnreadSave {
                        power,
                        save: clause.span,
                    });
                }
                ClauseKind::Input { var, .. } | ClauseKind::Let(var, _)
                    if !wanted.contains_key(&Want::Var(var)) =>
                {
                    let Heading { name, span, .. } = &self.program.use_vars[var].heading;
                    if self.assembly.span.contains(*span) && !name.starts_with('_') {
                        let input = matches!(clause.kind, ClauseKind::Input { .. });
                        self.found
                            .push(Warning::UnusedName { name: name.to_string(), input }.at(*span));
                    }
                }
                _ => {}
            }
        }
        if let Some(&cause) = wanted.get(&Want::Use).filter(|_| !self.shape.maintained) {
            self.warn(cause, |power| Warning::NeverMaintained { power, cause });
        }
    }
}
